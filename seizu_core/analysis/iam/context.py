"""A request's context keys are given, or follow from who asks for what."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Self

from msgspec import Struct, field
from msgspec.structs import replace

from seizu_core.analysis.iam.arns import account_of, parse_arn
from seizu_core.analysis.iam.conditions import as_number
from seizu_core.analysis.iam.estate import Principal, Resource
from seizu_core.analysis.iam.patterns import OTHER
from seizu_core.analysis.iam.variables import Like, Value

_PRINCIPAL_TYPES = {"user": "User", "role": "AssumedRole", "root": "Account"}
_SIGNS_IN_AN_ACCOUNT = ("user", "role", "group", "root", "account")
_SET_BY_SERVICES = (
    "aws:sourcearn",
    "aws:sourceaccount",
    "aws:sourceowner",
    "aws:sourceorgid",
    "aws:sourceorgpaths",
)

DIRECT_CALL: Mapping[str, Value] = {
    "aws:securetransport": ("true",),
    "s3:tlsversion": ("1.3",),
    "aws:viaawsservice": ("false",),
    "aws:calledvia": (),
    "aws:calledviafirst": (),
    "aws:calledvialast": (),
    "kms:viaservice": (),
}
"""These values hold for any request that a caller sends to AWS in the ordinary way."""

_OUTSIDE: Mapping[str, Value] = {
    **DIRECT_CALL,
    **dict.fromkeys(_SET_BY_SERVICES, ()),
    "s3:dataaccesspointaccount": (),
    "s3:dataaccesspointarn": (),
    "s3:accesspointnetworkorigin": (),
}
_VPC_KEYS = {
    "aws:sourcevpc": f"vpc-{OTHER}",
    "aws:sourcevpce": f"vpce-{OTHER}",
    "aws:sourcevpcarn": f"arn:aws:ec2:{OTHER}:{OTHER}:vpc/vpc-{OTHER}",
    "aws:vpceaccount": OTHER,
    "aws:vpceorgid": f"o-{OTHER}",
    "aws:vpceorgpaths": f"o-{OTHER}/",
}
FROM_OUTSIDE: tuple[Mapping[str, Value], ...] = (
    {**_OUTSIDE, **dict.fromkeys(_VPC_KEYS, ()), "aws:sourceip": (OTHER,), "aws:vpcsourceip": ()},
    {**_OUTSIDE, **{key: (value,) for key, value in _VPC_KEYS.items()}, "aws:sourceip": ()},
)
"""An outsider can call from two places: the internet, and a VPC of their own."""


class RequestContext(Struct, frozen=True):
    given: Mapping[str, Value] = {}
    """The keys are in lower case."""
    is_complete: bool = False
    """If this is set, a key that is neither given nor derived is absent, and not open."""
    is_direct: bool = False
    """If this is set, a user or role sends the request itself, to the resource's region."""
    organizations: Mapping[str, str] = {}
    now: datetime = field(default_factory=lambda: datetime.now(UTC))

    def having(self, values: Mapping[str, Value]) -> Self:
        return replace(self, given={**self.given, **values}) if values else self

    def value(self, principal: Principal, resource: Resource, key: str) -> Value:
        if key in self.given:
            return self.given[key]
        found = self._derived(principal, resource, key)
        return () if found is None and self.is_complete else found

    def _derived(self, principal: Principal, resource: Resource, key: str) -> Value:
        prefix, slash, tag = key.partition("/")
        if slash and prefix == "aws:principaltag":
            return _tag(principal.tags, tag) if principal.kind != "anonymous" else ()
        if slash and prefix.endswith((":resourcetag", ":buckettag")):
            return _tag(resource.tags, tag)
        if key in ("aws:resourceaccount", "s3:resourceaccount"):
            return (account_of(resource.arn) or resource.account,)
        if key == "aws:resourceorgid":
            return self._organization(resource.account)
        if self.is_direct and key == "aws:requestedregion":
            return _region(resource.arn)
        if self.is_direct and key in _SET_BY_SERVICES and principal.kind != "service":
            return ()
        if key in ("aws:currenttime", "aws:epochtime"):
            return self._time(key)
        if self.is_direct and key == "aws:tokenissuetime" and _uses_a_new_session(principal):
            return self._time("aws:currenttime")
        if key in ("aws:principalorgid", "aws:principalorgpaths"):
            return self._principal_organization(principal, key)
        return _of_principal(principal, key)

    def _time(self, key: str) -> Value:
        if key == "aws:epochtime":
            given = self.given.get("aws:currenttime")
            seconds = as_number("date", given[0]) if given and isinstance(given, tuple) else None
            return (str(int(self.now.timestamp() if seconds is None else seconds)),)
        return self.given.get("aws:epochtime") or (self.now.strftime("%Y-%m-%dT%H:%M:%SZ"),)

    def _organization(self, account: str) -> Value:
        return (self.organizations[account],) if account in self.organizations else None

    def _principal_organization(self, principal: Principal, key: str) -> Value:
        if principal.kind not in _SIGNS_IN_AN_ACCOUNT:
            return ()
        if principal.account == OTHER:
            return (f"o-{OTHER}",)
        return self._organization(principal.account) if key == "aws:principalorgid" else None


def _uses_a_new_session(principal: Principal) -> bool:
    """Return True for a role, and for a user whose policies never test for a long-term key."""
    if principal.kind != "user":
        return principal.kind == "role"
    policies = [principal.boundary, *principal.policies]
    return not any(
        condition.test == "null" and condition.key == "aws:tokenissuetime"
        for policy in filter(None, policies)
        for statement in policy.statements
        for condition in statement.conditions
    )


def _tag(tags: Mapping[str, str] | None, key: str) -> Value:
    if tags is None:
        return None
    return (tags[key],) if key in tags else ()


def _region(arn: str) -> Value:
    parts = parse_arn(arn)
    if parts and parts.service == "iam" and parts.partition == "aws":
        return ("us-east-1",)
    return (parts.region,) if parts and parts.region not in ("", "*", OTHER) else None


def _of_principal(principal: Principal, key: str) -> Value:
    is_service = principal.kind == "service"
    if key == "aws:principalisawsservice":
        return () if principal.kind == "anonymous" else (str(is_service).lower(),)
    if key in ("aws:principalservicename", "aws:principalservicenameslist"):
        return (principal.arn,) if is_service else ()
    if principal.kind in _SIGNS_IN_AN_ACCOUNT:
        return _of_identity(principal, key)
    if principal.kind == "anonymous" and key == "aws:principaltype":
        return ("Anonymous",)
    if principal.kind == "anonymous" and key in ("aws:userid", "aws:principalaccount"):
        return ("anonymous",)
    lacked = ("aws:principalarn", "aws:principalaccount", "aws:username", "kms:calleraccount")
    return () if key in lacked else None


def _of_identity(principal: Principal, key: str) -> Value:
    if key in ("aws:principalaccount", "kms:calleraccount"):
        return (principal.account,)
    if key == "aws:principalarn":
        if principal.kind in ("account", "group"):
            return Like(f"{principal.arn.rpartition(':')[0]}:*")
        return (principal.arn,)
    if key == "aws:userid":
        return _user_id(principal)
    if principal.kind in ("account", "group"):
        return None
    if key == "aws:principaltype":
        return (_PRINCIPAL_TYPES[principal.kind],)
    if key == "aws:username":
        return (principal.name,) if principal.kind == "user" else ()
    return None


def _user_id(principal: Principal) -> Value:
    if principal.account == OTHER:
        return (f"AIDA{OTHER}",)
    if principal.kind == "root":
        return (principal.account,)
    if not principal.unique_id or principal.kind == "group":
        return None
    if principal.kind == "user":
        return (principal.unique_id,)
    if principal.session:
        return (f"{principal.unique_id}:{principal.session}",)
    return Like(f"{principal.unique_id}:*")
