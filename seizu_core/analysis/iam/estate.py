"""An estate holds the principals and resources of the AWS accounts in a graph."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from seizu_core.analysis.answers import ANYONE, AwsEntity
from seizu_core.analysis.iam.arns import account_of, is_account_id, last_name, root_arn
from seizu_core.analysis.iam.patterns import OTHER
from seizu_core.analysis.iam.policy import Policy, PolicyStatement
from seizu_core.util.caching import cached

UNKNOWN_ACCOUNT = "unknown"
_FEDERATED_ACTIONS = {"saml": "sts:AssumeRoleWithSAML", "oidc": "sts:AssumeRoleWithWebIdentity"}


class AttachedPolicy(NamedTuple):
    policy: Policy
    group: str = ""
    """A user has the policy through the group of this name."""


class Principal(Struct, eq=False):
    """A principal is someone who makes requests.

    Its kind is `user`, `role`, `group`, `root`, `account` (someone in another account),
    `service`, `saml`, `oidc`, `canonical_user` or `anonymous`.
    """

    arn: str
    name: str
    kind: str
    account: str = ""
    unique_id: str = ""
    attachments: tuple[AttachedPolicy, ...] | None = None
    """This is None if its policies are not in the graph, and so are taken to allow anything."""
    boundary: Policy | None = None
    groups: tuple[str, ...] = ()
    tags: Mapping[str, str] | None = None
    """The keys are in lower case. This is None if the tags are not known."""
    is_complete: bool = False
    """This is True if its boundary, tags and trust policy were imported."""
    session: str = ""

    @property
    def policies(self) -> list[Policy]:
        """Return its identity policies, with those of its groups."""
        return [policy for policy, _ in self.attachments or ()]

    @property
    def is_provider(self) -> bool:
        return self.kind in _FEDERATED_ACTIONS

    @property
    def assuming_action(self) -> str:
        return _FEDERATED_ACTIONS.get(self.kind, "sts:AssumeRole")

    def entity(self) -> AwsEntity:
        if self.account == OTHER or self.kind == "anonymous":
            return AwsEntity(id=ANYONE, name=self.name, kind="anyone")
        return AwsEntity(id=self.arn, name=self.name, kind=self.kind, account=self.account)


ANONYMOUS = Principal(ANYONE, "anyone", "anonymous")


class Resource(Struct, eq=False):
    arn: str
    name: str
    kind: str
    account: str
    id: str = ""
    """This is its `id` in the graph. It is empty for one that the graph lacks."""
    tags: Mapping[str, str] | None = None
    policy: Policy | None = None
    """This is its own policy, which for a role is the trust policy."""
    is_policy_whole: bool = True
    """This is False if the graph lacks its policy, or has only what Cartography keeps of one."""
    acl: Policy | None = None
    is_restricted: bool = False
    """This is True if Block Public Access keeps other accounts from using its policy."""
    blocked: str = ""
    """This clause says what Block Public Access makes void."""

    @property
    def statements(self) -> tuple[PolicyStatement, ...]:
        return self.policy.statements if self.policy else ()

    def entity(self) -> AwsEntity:
        return AwsEntity(id=self.arn, name=self.name, kind=self.kind, account=self.account)


class Estate(Struct, dict=True):
    accounts: dict[str, str] = {}
    """This has the name of each account that was synced or imported, by id."""
    organizations: dict[str, str] = {}
    principals: dict[str, Principal] = {}
    """These are the users, roles and groups, by ARN."""
    resources: dict[str, Resource] = {}
    """The keys are ARNs. Users, roles, groups and managed policies are resources too."""
    policies: dict[str, Policy] = {}
    other_versions: dict[str, list[Policy]] = {}
    """These are a managed policy's versions other than the default, if they were imported."""
    synced: set[tuple[str, str]] = set()
    """Cartography recorded a sync for each of these pairs of account and label."""
    missing: dict[str, list[str]] = {}
    """This lists what each account's authorization details left out, such as `roles`."""
    partition: str = "aws"

    def of_kind(self, kind: str, account: str | None = None) -> list[Resource]:
        return self._by_kind.get((kind, account), [])

    def actors(self, account: str | None = None) -> list[Principal]:
        """Return the users and roles."""
        found = (*self.of_kind("role", account), *self.of_kind("user", account))
        return [self.principals[resource.arn] for resource in found]

    def has_iam(self, account: str) -> bool:
        return bool(self.of_kind("role", account) or self.of_kind("user", account))

    def stranger(self) -> Principal:
        """Return someone in an AWS account that no policy names."""
        return Principal(root_arn(OTHER, self.partition), "any AWS account", "account", OTHER)

    def principal_named(self, text: str) -> Principal:
        """Return whom a policy means by this text, whether or not the graph has them."""
        if text in self.principals:
            return self.principals[text]
        account = text if is_account_id(text) else account_of(text)
        if is_account_id(text) or text.endswith(":root"):
            name = f"account {self.accounts.get(account, account)}"
            return Principal(root_arn(account, self.partition), name, "account", account)
        resource = text.split(":", 5)[-1]
        type_, _, rest = resource.partition("/")
        if type_ == "assumed-role":
            return self._role_of_session(account, rest.partition("/")[0])
        if type_ in ("saml-provider", "oidc-provider"):
            return Principal(text, rest, type_.removesuffix("-provider"), account)
        if account:
            return Principal(text, last_name(text), "role" if type_ == "role" else "user", account)
        return Principal(text, text, _kind_of_host(text))

    def _role_of_session(self, account: str, name: str) -> Principal:
        for role in self.of_kind("role", account):
            if role.name == name:
                return self.principals[role.arn]
        return Principal(f"arn:{self.partition}:iam::{account}:role/{name}", name, "role", account)

    @cached
    def _by_kind(self) -> dict[tuple[str, str | None], list[Resource]]:
        found: defaultdict[tuple[str, str | None], list[Resource]] = defaultdict(list)
        for _, resource in sorted(self.resources.items()):
            found[resource.kind, None].append(resource)
            found[resource.kind, resource.account].append(resource)
        return dict(found)


def _kind_of_host(text: str) -> str:
    if "." not in text:
        return "canonical_user"
    is_aws = text.endswith((".amazonaws.com", ".amazonaws.com.cn", ".aws.internal"))
    return "service" if is_aws and text != "cognito-identity.amazonaws.com" else "oidc"
