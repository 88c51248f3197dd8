"""Build the nodes and relationships that Cartography would write for authorization details."""

import json
import re
from collections.abc import Mapping
from typing import Any, TypeAlias

from msgspec import Struct

from seizu_core.graph.files.iam import documents
from seizu_core.graph.files.iam.details import AuthorizationDetails, Item, account_of
from seizu_core.types.graph_records import Property

Key: TypeAlias = tuple[str, str]
"""A key is a label that every node of its kind has, and the node's `id`."""

ACCOUNT = "AWSAccount"
PRINCIPAL = "AWSPrincipal"
POLICY = "AWSPolicy"
STATEMENT = "AWSPolicyStatement"
PROFILE = "AWSInstanceProfile"
TAG = "AWSTag"
MEMBERSHIPS = ("MEMBER_AWS_GROUP", "MEMBER_OF")

_LABELS = {
    "user": ("AWSUser", "UserAccount"),
    "group": ("AWSGroup", "UserGroup"),
    "role": ("AWSRole", "PermissionRole"),
}
_ROOT = re.compile(r"(?:arn:[\w-]+:iam::)?(\d{12})(?::root)?")


class Node(Struct):
    labels: tuple[str, ...]
    properties: dict[str, Property]
    """These replace what a graph already has. None removes a property."""
    defaults: dict[str, Property] = {}
    """These properties give way to what a graph already has."""
    account: str = ""


class Subgraph:
    def __init__(
        self, details: AuthorizationDetails, known_groups: Mapping[tuple[str, str], str]
    ) -> None:
        """`known_groups` has the ARN of each group of the graph, by its account and name."""
        self.nodes: dict[Key, Node] = {}
        self.links: dict[tuple[Key, str, Key], None] = {}
        self._groups = dict(known_groups)
        self._groups |= {(account_of(arn), _name(arn)): arn for arn in details.items["group"]}
        for account, partition in details.accounts.items():
            self._add_account(account, partition, {"inscope": True, "foreign": None})
        for arn, policy in sorted(details.items["policy"].items()):
            self._add_managed_policy(arn, policy)
        for kind in _LABELS:
            for arn, item in sorted(details.items[kind].items()):
                self._add_principal(kind, arn, item)

    def _add(self, key: Key, node: Node) -> Key:
        node.properties["id"] = key[1]
        self.nodes.setdefault(key, node)
        return key

    def _link(self, start: Key, type_: str, end: Key) -> None:
        self.links[start, type_, end] = None

    def _add_account(self, account: str, partition: str, properties: dict[str, Property]) -> Key:
        """Return the key of its root principal."""
        own = Node((ACCOUNT, "Tenant"), properties, {"name": account, "_ont_source": "aws"})
        self._add((ACCOUNT, account), own if properties else Node((ACCOUNT,), {}))
        arn = f"arn:{partition}:iam::{account}:root"
        root = Node((PRINCIPAL, "AWSRootPrincipal"), {"arn": arn}, account=account)
        return self._add((PRINCIPAL, arn), root)

    def _add_managed_policy(self, arn: str, policy: Item) -> None:
        versions = policy["PolicyVersionList"]
        default = policy.get("DefaultVersionId") or next(
            (version["VersionId"] for version in versions if version.get("IsDefaultVersion")), None
        )
        others = {v["VersionId"]: documents.decoded(v.get("Document")) for v in versions}
        document = others.pop(str(default), None)
        self._add_policy(arn, "managed", _name(arn), document, others)

    def _add_policy(
        self,
        id_: str,
        type_: str,
        name: str,
        document: Any = None,
        others: dict[str, Any] | None = None,
    ) -> Key:
        """Add a policy and its statements. With no document, it is known only by name."""
        properties: dict[str, Property] = {"name": name, "type": type_}
        if type_ == "managed":
            properties["arn"] = id_
        if document is not None:
            properties["document"] = documents.as_text(document)
            properties["other_versions"] = documents.as_text(others or None)
        account = account_of(id_) if type_ == "inline" else ""
        labels = (POLICY, f"AWS{type_.title()}Policy")
        key = self._add((POLICY, id_), Node(labels, properties, account=account))
        for statement_id, own in documents.statement_nodes(id_, document).items():
            blank = dict.fromkeys(("action", "notaction", "resource", "notresource", "condition"))
            statement = self._add((STATEMENT, statement_id), Node((STATEMENT,), blank | own))
            self._link(key, "STATEMENT", statement)
        return key

    def _add_principal(self, kind: str, arn: str, item: Item) -> None:
        key = self._add((PRINCIPAL, arn), _principal(kind, arn, item))
        for inline in item[f"{kind.title()}PolicyList"]:
            name, document = inline["PolicyName"], documents.decoded(inline.get("PolicyDocument"))
            policy = self._add_policy(f"{arn}/inline_policy/{name}", "inline", name, document)
            self._link(key, "POLICY", policy)
        for attached in item["AttachedManagedPolicies"]:
            policy_arn = attached["PolicyArn"]
            self._link(key, "POLICY", self._add_policy(policy_arn, "managed", _name(policy_arn)))
        for tag in item["Tags"]:
            pair = {"key": tag["Key"], "value": str(tag.get("Value") or "")}
            node = Node((TAG, "Tag"), dict(pair), {"_ont_source": "aws"})
            self._link(key, "TAGGED", self._add((TAG, ":".join(pair.values())), node))
        for name in item["GroupList"]:
            group = self._group(arn, name)
            for type_ in MEMBERSHIPS:
                self._link(key, type_, group)
        for profile in item["InstanceProfileList"]:
            self._link(
                self._add((PROFILE, profile["Arn"]), _profile(profile)), "ASSOCIATED_WITH", key
            )
        trust = documents.decoded(item.get("AssumeRolePolicyDocument"))
        for type_, name in documents.trusted_principals(trust):
            self._link(key, "TRUSTS_AWS_PRINCIPAL", self._trusted(type_, name, arn))

    def _group(self, user: str, name: str) -> Key:
        """Return a user's group. One that nothing describes gets a policy with no document."""
        account = account_of(user)
        if arn := self._groups.get((account, name)):
            return PRINCIPAL, arn
        arn = f"{user.partition(':user/')[0]}:group/{name}"
        node = Node((PRINCIPAL, *_LABELS["group"]), {"arn": arn, "name": name}, account=account)
        key = self._add((PRINCIPAL, arn), node)
        unknown = self._add_policy(f"{arn}/inline_policy/unknown", "inline", f"policies of {name}")
        self._link(key, "POLICY", unknown)
        return key

    def _trusted(self, type_: str, name: str, role: str) -> Key:
        """Return the key of a principal. As in Cartography, `*` and strangers get no node."""
        properties: dict[str, Property] = {"arn": name, "type": type_}
        if type_ == "Service":
            labels = (PRINCIPAL, "AWSServicePrincipal", "ServiceAccount")
            self._add((PRINCIPAL, name), Node(labels, properties))
        elif type_ == "Federated":
            node = Node((PRINCIPAL, "AWSFederatedPrincipal"), properties, account=account_of(role))
            self._add((PRINCIPAL, name), node)
        elif root := _ROOT.fullmatch(name):
            return self._add_account(root[1], role.split(":")[1], {})
        return PRINCIPAL, name


def _name(arn: str) -> str:
    return arn.rpartition("/")[2]


def _principal(kind: str, arn: str, item: Item) -> Node:
    name = _name(arn)
    created = documents.moment(item.get("CreateDate"))
    boundary = item.get("PermissionsBoundary")
    if isinstance(boundary, dict):
        boundary = boundary.get("PermissionsBoundaryArn")
    properties: dict[str, Property] = {
        "arn": arn,
        "details_complete": True,
        "permissions_boundary": documents.as_text(boundary),
        "tags_json": json.dumps({tag["Key"]: tag.get("Value") or "" for tag in item["Tags"]}),
        "trust_policy": documents.as_text(documents.decoded(item.get("AssumeRolePolicyDocument"))),
    }
    defaults: dict[str, Property] = {
        "name": name,
        "path": arn.partition(f":{kind}")[2].removesuffix(name),
        f"{kind}id": documents.as_text(item.get(f"{kind.title()}Id")),
        "createdate": str(created) if created else None,
        "createdate_dt": created,
        "_ont_source": "aws",
        "_ont_username" if kind == "user" else "_ont_name": name,
    }
    return Node((PRINCIPAL, *_LABELS[kind]), properties, defaults, account_of(arn))


def _profile(profile: Item) -> Node:
    arn = profile["Arn"]
    defaults: dict[str, Property] = {
        "instance_profile_name": _name(arn),
        "instance_profile_id": documents.as_text(profile.get("InstanceProfileId")),
        "path": documents.as_text(profile.get("Path")),
        "createdate": documents.moment(profile.get("CreateDate")),
    }
    return Node((PROFILE,), {"arn": arn}, defaults, account_of(arn))
