"""Open the archive of XML parts that Word, Excel and PowerPoint save, within the limits.

Names are matched without their namespaces, since strict files have their own.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import unquote

from lxml import etree  # type: ignore[import-untyped]
from msgspec import Struct

from seizu_core.vaults.reading import limits
from seizu_core.vaults.reading.draft import Draft
from seizu_core.vaults.reading.limits import UnreadableError

_SAFELY = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}


class Relation(Struct, frozen=True):
    kind: str  # The last word of its type, such as `worksheet`.
    target: str  # The name of a part, or the address of a link.


class Package:
    def __init__(self, content: bytes, most_tags: int) -> None:
        limits.check_count(content.count(b"PK\x01\x02"), limits.MAX_PARTS, "parts")
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._packed, self._most_tags = len(content), most_tags
        self._tags = self._unpacked = 0
        parts = self._archive.infolist()
        self._parts = {part.filename.replace("\\", "/").lower(): part for part in parts}
        limits.check_unpacked(sum(part.file_size for part in parts), len(content))
        for name, part in self._parts.items():
            if name.endswith(".xml"):
                limits.check_unpacked(part.file_size, part.compress_size, limits.MAX_PART_BYTES)

    def main_part(self, pattern: str, what: str, draft: Draft) -> str:
        """Return the name of the part that holds the document, and read its title and date."""
        if not (main := next((name for name in self._parts if re.fullmatch(pattern, name)), "")):
            raise UnreadableError(
                f"is an archive, but not {what}", "Unpack it, or save it as DOCX, XLSX or PPTX."
            )
        properties = self.xml("docProps/core.xml")
        draft.offer_title(properties.findtext("{*}title", ""))
        draft.offer_date(properties.findtext("{*}modified", ""))
        draft.offer_date(properties.findtext("{*}created", ""))
        if any(name.endswith("/vbaproject.bin") for name in self._parts):
            draft.notes.append("Its macros were not read.")
        return main

    def has(self, name: str) -> bool:
        return name.lower() in self._parts

    def xml(self, name: str, *, is_sloppy: bool = False) -> Any:
        """Return a part's root. A missing part reads as an empty one."""
        if not self.has(name):
            return etree.Element("missing")
        data = self._data(name)
        limits.check_count(data.count(b"<"), limits.MAX_ELEMENTS, "tags")
        root = etree.fromstring(data, etree.XMLParser(recover=is_sloppy, **_SAFELY))
        _refuse_dtd(root)
        return root

    def stream(self, name: str, tag: str) -> Iterator[Any]:
        """Yield a large part's elements of one name, each emptied after use, and then its root."""
        events = etree.iterparse(io.BytesIO(self._data(name)), tag=f"{{*}}{tag}", **_SAFELY)
        for _, element in events:
            _refuse_dtd(element)
            yield element
            element.clear()
        yield events.root

    def relations(self, part: str) -> dict[str, Relation]:
        folder, name = posixpath.split(part)
        found = {}
        for each in self.xml(f"{folder}/_rels/{name}.rels"):
            target = each.get("Target", "")
            if each.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/", folder, unquote(target)))[1:]
            found[each.get("Id", "")] = Relation(each.get("Type", "").rpartition("/")[2], target)
        return found

    def _data(self, name: str) -> bytes:
        part = self._parts[name.lower()]
        if part.flag_bits & 1:
            raise UnreadableError("is encrypted", "Save a copy without the password.")
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("Office only deflates, and zipfile sets no bound on other methods")
        limits.check_unpacked(part.file_size, part.compress_size, limits.MAX_PART_BYTES)
        self._unpacked += part.file_size  # A file can refer to one part again and again.
        limits.check_unpacked(self._unpacked, self._packed)
        with self._archive.open(part) as file:
            data = file.read(part.file_size)  # With a size, since the stated one may be false.
        self._tags += data.count(b"<")
        limits.check_count(self._tags, self._most_tags, "tags")
        return data


def _refuse_dtd(element: Any) -> None:
    if element.getroottree().docinfo.doctype:
        raise ValueError("Office writes no DTD")


def targets(relations: dict[str, Relation], kind: str) -> list[str]:
    return [relation.target for relation in relations.values() if relation.kind == kind]


def name_of(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Any, name: str) -> str:
    """Return an attribute that has a namespace, or nothing."""
    ending = f"}}{name}"
    return next((str(value) for key, value in element.items() if key.endswith(ending)), "")


def value_at(element: Any, path: str) -> str:
    found = element.find(path)
    return "" if found is None else attribute(found, "val") or found.get("val", "")


def switch_at(element: Any, path: str) -> bool | None:
    """Return the state of a switch such as `<strike/>`, or None if it is not stated."""
    if element.find(path) is None:
        return None
    return value_at(element, path) not in ("0", "false", "off")


def is_true(text: str | None) -> bool:
    return text in ("1", "true", "on")


def whole(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.removeprefix("-").isdecimal() else default


def nearest(element: Any, names: Collection[str]) -> Iterator[Any]:
    """Yield the nearest descendants with these names, whatever else wraps them."""
    for child in element:
        if name_of(child) in names:
            yield child
        else:
            yield from nearest(child, names)
