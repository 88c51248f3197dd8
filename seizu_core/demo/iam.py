"""Add IAM principals and policies, and the access that Cartography derives from them."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from seizu_core.demo import labels
from seizu_core.demo.account import DemoAccount
from seizu_core.demo.builder import digest
from seizu_core.types.graph_records import Property


class DemoStatement(Struct, frozen=True):
    actions: Sequence[str]
    resources: Sequence[str] = ("*",)
    effect: str = "Allow"

    def covers(self, action: str, resource: str) -> bool:
        return _matches(action, self.actions) and _matches(resource, self.resources)


class DemoPrincipal(Struct, frozen=True):
    key: str
    arn: str
    statements: Sequence[DemoStatement]

    def may(self, action: str, resource: str) -> bool:
        return {s.effect for s in self.statements if s.covers(action, resource)} == {"Allow"}


_MANAGED_POLICIES = {
    "AdministratorAccess": DemoStatement(["*"]),
    "SecurityAudit": DemoStatement(["ec2:Describe*", "iam:Get*", "iam:List*", "s3:GetBucket*"]),
    "AmazonS3ReadOnlyAccess": DemoStatement(["s3:Get*", "s3:List*"]),
    "CloudWatchAgentServerPolicy": DemoStatement(["cloudwatch:PutMetricData", "logs:PutLogEvents"]),
}


def _matches(value: str, patterns: Sequence[str]) -> bool:
    # Only a trailing wildcard is used here, and fnmatch would cache a regex for every bucket.
    return any(value.startswith(p[:-1]) if p.endswith("*") else value == p for p in patterns)


def on_bucket(bucket: str, *actions: str) -> DemoStatement:
    return DemoStatement(actions, [f"arn:aws:s3:::{bucket}", f"arn:aws:s3:::{bucket}/*"])


class Iam:
    """A policy is the name of an AWS managed policy, or a statement for the inline one."""

    def __init__(self, account: DemoAccount) -> None:
        self._account = account
        self._graph = account.graph
        self._principals: list[DemoPrincipal] = []

    def group(self, name: str, *policies: str | DemoStatement) -> DemoPrincipal:
        return self._principal(labels.GROUP, "group", name, policies)

    def role(
        self, name: str, *policies: str | DemoStatement, trusts: Iterable[str | DemoPrincipal]
    ) -> DemoPrincipal:
        role = self._principal(labels.ROLE, "role", name, policies)
        for trusted in trusts:
            key = trusted.key if isinstance(trusted, DemoPrincipal) else trusted
            self._graph.link(role.key, "TRUSTS_AWS_PRINCIPAL", key)
            # Trust alone is not enough: the caller's own policy must allow the call too.
            if isinstance(trusted, DemoPrincipal) and trusted.may("sts:AssumeRole", role.arn):
                self._graph.link(key, "STS_ASSUMEROLE_ALLOW", role.key)
        return role

    def user(
        self,
        name: str,
        *policies: str | DemoStatement,
        group: DemoPrincipal | None = None,
        signed_in: int | None = None,
        mfa: bool = False,
    ) -> DemoPrincipal:
        """Add a user. `signed_in` is the days since their last console sign-in."""
        password = self._time("passwordlastused", signed_in)
        user = self._principal(labels.USER, "user", name, policies, _ont_has_mfa=mfa, **password)
        if group:
            self._graph.link(user.key, "MEMBER_AWS_GROUP", group.key)
            self._graph.link(user.key, "MEMBER_OF", group.key)
        if mfa:
            serial = self._account.iam_arn(f"mfa/{name}")
            device = self._account.add(
                labels.MFA_DEVICE,
                serial,
                serialnumber=serial,
                username=name,
                user_arn=user.arn,
                **self._time("enabledate", 500),
            )
            self._graph.link(user.key, "MFA_DEVICE", device)
        return user

    def access_key(
        self, user: DemoPrincipal, age: int, used: int | None, status: str = "Active"
    ) -> None:
        # Unlike a real key id on purpose, so that secret scanners stay quiet.
        id = f"demo-key-{digest(f'{user.arn}/{age}', 10)}"
        key = self._account.add(
            labels.ACCESS_KEY,
            id,
            accesskeyid=id,
            status=status,
            lastusedservice="N/A" if used is None else "s3",
            lastusedregion="N/A" if used is None else self._account.region,
            **self._time("createdate", age),
            **self._time("lastuseddate", used, never="None"),
        )
        self._graph.link(user.key, "AWS_ACCESS_KEY", key)
        self._graph.link(key, "OWNED_BY", user.key)

    def service(self, name: str) -> str:
        host = f"{name}.amazonaws.com"
        return self._graph.shared(labels.SERVICE_PRINCIPAL, host, arn=host, type="Service")

    def identity_provider(self, resource: str) -> str:
        arn = self._account.iam_arn(resource)
        return self._account.add(labels.FEDERATED_PRINCIPAL, arn, arn=arn, type="Federated")

    def link_bucket_access(self, buckets: dict[str, str]) -> None:
        """As in Cartography, a group gets the edge and its members do not."""
        for principal in self._principals:
            for name, bucket in buckets.items():
                for action, type in (("s3:GetObject", "CAN_READ"), ("s3:PutObject", "CAN_WRITE")):
                    if principal.may(action, f"arn:aws:s3:::{name}"):
                        self._graph.link(
                            principal.key, type, bucket, has_condition=False, condition_keys=[]
                        )

    def _principal(
        self,
        kind: labels.Labels,
        noun: str,
        name: str,
        policies: Sequence[str | DemoStatement],
        **properties: Property,
    ) -> DemoPrincipal:
        arn = self._account.iam_arn(f"{noun}/{name}")
        properties[f"{noun}id"] = f"{noun}-{digest(arn, 12)}"
        properties |= self._time("createdate", self._graph.random.randint(600, 1400))
        key = self._account.add(kind, arn, arn=arn, name=name, path="/", **properties)
        managed = [policy for policy in policies if isinstance(policy, str)]
        inline = [policy for policy in policies if isinstance(policy, DemoStatement)]
        for policy_name in managed:
            self._graph.link(key, "POLICY", self._managed_policy(policy_name))
        if inline:
            id = f"{arn}/inline_policy/{name}-access"
            policy = self._account.add(
                labels.INLINE_POLICY, id, name=f"{name}-access", type="inline"
            )
            self._graph.link(key, "POLICY", policy)
            self._add_statements(policy, id, inline)
        principal = DemoPrincipal(key, arn, inline + [_MANAGED_POLICIES[each] for each in managed])
        self._principals.append(principal)
        return principal

    def _managed_policy(self, name: str) -> str:
        arn = f"arn:aws:iam::aws:policy/{name}"
        policy = self._graph.shared(labels.MANAGED_POLICY, arn, arn=arn, name=name, type="managed")
        if self._graph.first_time(f"{arn}/statement"):
            self._add_statements(policy, arn, [_MANAGED_POLICIES[name]])
        return policy

    def _add_statements(self, policy: str, policy_id: str, statements: list[DemoStatement]) -> None:
        for number, statement in enumerate(statements, 1):
            node = self._graph.node(
                labels.STATEMENT,
                f"{policy_id}/statement/{number}",
                effect=statement.effect,
                action=[*statement.actions],
                resource=[*statement.resources],
            )
            self._graph.link(policy, "STATEMENT", node)

    def _time(self, name: str, days_ago: int | None, never: str = "") -> dict[str, Property]:
        """Cartography keeps an IAM time twice: as text, and unless it is never, as a datetime."""
        if days_ago is None:
            return {name: never}
        moment = self._graph.ago(days_ago)
        return {name: str(moment), f"{name}_dt": moment}
