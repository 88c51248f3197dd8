"""Read the users, groups, roles and policies of any number of accounts, pages and files."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any, TypeAlias

from msgspec import Struct, field

from seizu_core.graph.files.json_stream import JsonStream
from seizu_core.graph.files.source import Source
from seizu_core.graph.files.values import shown

Item: TypeAlias = dict[str, Any]

COMMAND = "aws iam get-account-authorization-details --output json > iam.json"
SAVE_AGAIN = f"Save it again with: {COMMAND}"
# Limit (imports): A page of IAM details is not found inside more than {} arrays and objects.
MAX_WRAPPING = 3
"""A page may be wrapped in this many arrays and objects, such as a map of accounts."""

_KINDS = {
    "UserDetailList": "user",
    "GroupDetailList": "group",
    "RoleDetailList": "role",
    "Policies": "policy",
}
_LISTS_OF_OBJECTS = {
    "UserPolicyList": "PolicyName",
    "GroupPolicyList": "PolicyName",
    "RolePolicyList": "PolicyName",
    "AttachedManagedPolicies": "PolicyArn",
    "InstanceProfileList": "Arn",
    "PolicyVersionList": "VersionId",
    "Tags": "Key",
}
"""An item may hold these lists. Each comes with the key that names its members."""
_CHANGING = ("RoleLastUsed", "AttachmentCount", "PermissionsBoundaryUsageCount")
_OWN_KEY = re.compile(r'"(UserDetailList|GroupDetailList|RoleDetailList|PolicyVersionList)"\s*:')
_FIRST_KEY = re.compile(r'[\s\[]*\{\s*"(\w+)"')
_ARN = re.compile(r"arn:[\w-]+:iam::(\d{12}|aws):(user|group|role|policy)/.+")


class AuthorizationDetails(Struct):
    """This holds each user, group, role and policy by its ARN."""

    items: dict[str, dict[str, Item]] = field(
        default_factory=lambda: {kind: {} for kind in _KINDS.values()}
    )

    @property
    def accounts(self) -> dict[str, str]:
        """Return the partition of each account."""
        arns = (arn.split(":") for items in self.items.values() for arn in items)
        return dict(sorted((arn[4], arn[1]) for arn in arns if arn[4] != "aws"))


class _Page(Struct):
    source: Source
    items: list[tuple[int, str, Item]] = []
    """Each item comes with its line and its kind."""
    has_more: bool = False

    @property
    def accounts(self) -> set[str]:
        return {account_of(item["Arn"]) for _, _, item in self.items} - {"aws"}


def account_of(arn: str) -> str:
    parts = arn.split(":")
    return parts[4] if len(parts) > 5 else ""


def holds_details(source: Source) -> bool:
    """Return True if the file starts as authorization details do, and not as a graph export."""
    if source.first_char not in "{[":
        return False
    with closing(source.chunks(0, 0)) as chunks:
        head = next(chunks)
    first_key = found[1] if (found := _FIRST_KEY.match(head)) else ""
    is_export = first_key in ("type", "id", "labels", "properties", "nodes", "rels")
    return first_key in _KINDS or (bool(_OWN_KEY.search(head)) and not is_export)


def read_details(sources: Sequence[Source]) -> AuthorizationDetails:
    pages: list[_Page] = []
    for source in sources:
        stream = JsonStream(source, hint=f"The file may be cut off. {SAVE_AGAIN}")
        while stream.peek():
            pages += _pages(stream, source, depth=0)
        source.advance(1)
    _refuse_missing_pages(pages)
    details = AuthorizationDetails()
    first_seen: dict[str, _Page] = {}
    for page in pages:
        for line, kind, item in page.items:
            arn = item["Arn"]
            earlier = first_seen.setdefault(arn, page)
            is_one_listing = earlier is page or earlier.has_more or page.has_more
            combined = _combined(details.items[kind].get(arn, item), item, is_one_listing)
            if combined is None:
                problem = f"{arn} differs from the one in {earlier.source.name}"
                raise page.source.error(line, problem, "Give only the newest file of each account.")
            details.items[kind][arn] = combined
    if not details.accounts:
        problem = "holds no user, group, role or policy of an account"
        raise sources[0].error(None, problem, SAVE_AGAIN)
    return details


def _pages(stream: JsonStream, source: Source, depth: int) -> Iterator[_Page]:
    """Step into a value, one item at a time, since a large account's file is too long to hold."""
    if stream.peek() not in ("[", "{") or depth > MAX_WRAPPING:
        stream.take()
        return
    page, is_page = _Page(source), False
    for key in stream.members():
        if key in _KINDS:
            is_page = True
            page.items += _items(stream, source, key)
        elif key in ("IsTruncated", "NextToken"):
            page.has_more |= stream.take() not in (False, None, "", "false", "False")
        else:
            yield from _pages(stream, source, depth + 1)
    if is_page:
        yield page


def _items(stream: JsonStream, source: Source, key: str) -> Iterator[tuple[int, str, Item]]:
    # PowerShell writes a list of one as its only item, and an empty one as null.
    for _ in stream.members() if stream.peek() == "[" else [""]:
        line, item = stream.line, stream.take()
        if item is None:
            continue
        try:
            yield line, _KINDS[key], _checked(item, key)
        except ValueError as error:
            raise source.error(line, str(error), SAVE_AGAIN) from None


def _checked(item: object, list_name: str) -> Item:
    """Return an item with each of its lists in the usual shape, or raise ValueError."""
    arn = item.get("Arn") if isinstance(item, dict) else None
    found = _ARN.fullmatch(arn) if isinstance(arn, str) else None
    if not isinstance(item, dict) or not found or found[2] != _KINDS[list_name]:
        raise ValueError(f"an item of {list_name} lacks the Arn of a {_KINDS[list_name]}")
    checked = {key: value for key, value in item.items() if value not in (None, [])}
    for key, name in _LISTS_OF_OBJECTS.items():
        members = listed(checked.get(key))
        if not all(isinstance(each, dict) and isinstance(each.get(name), str) for each in members):
            raise ValueError(f"in {shown(arn)}, an item of {key} has no {name}")
        checked[key] = sorted(members, key=lambda each: each[name])
    checked["GroupList"] = sorted(map(str, listed(checked.get("GroupList"))))
    if list_name == "Policies" and "PolicyVersionList" not in item:
        raise ValueError(f"{shown(arn)} has no PolicyVersionList, so this is another listing")
    return checked


def listed(value: Any) -> list[Any]:
    """Return a list as it is, and anything else but None as a list of one."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _refuse_missing_pages(pages: list[_Page]) -> None:
    """Raise if an account lacks its last page, since a part would pass for all of it."""
    last_pages = [page for page in pages if not page.has_more]
    finished = {account for page in last_pages for account in page.accounts}
    # A last page may hold only AWS's own policies, which name no account.
    spare = sum(not page.accounts for page in last_pages)
    unfinished = {
        account: page for page in pages if page.has_more for account in page.accounts - finished
    }
    if len(unfinished) > spare:
        account, page = unfinished.popitem()
        problem = f"is only a part of account {account}: it says that more pages follow"
        hint = f"Name the other pages too, or save the whole account with: {COMMAND}"
        raise page.source.error(None, problem, hint)


def _combined(earlier: Item, later: Item, is_one_listing: bool) -> Item | None:
    """Return one item for two with the same ARN, or None if they contradict each other."""
    if earlier is later:
        return later
    if is_one_listing:  # A page may end in the middle of an item's lists.
        lists = {
            key: list({each[name]: each for each in earlier[key] + later[key]}.values())
            for key, name in _LISTS_OF_OBJECTS.items()
        }
        groups = sorted({*earlier["GroupList"], *later["GroupList"]})
        return earlier | later | lists | {"GroupList": groups}
    if account_of(later["Arn"]) == "aws":  # AWS changed it between two accounts' files.
        return max(earlier, later, key=_version)
    return later if _content(earlier) == _content(later) else None


def _version(policy: Item) -> tuple[int, str]:
    version = str(policy.get("DefaultVersionId"))
    return len(version), version


def _content(item: Item) -> str:
    lasting = {key: value for key, value in item.items() if key not in _CHANGING}
    lasting["InstanceProfileList"] = [profile["Arn"] for profile in item["InstanceProfileList"]]
    return json.dumps(lasting, sort_keys=True)
