"""Find the names in a question, and put a typed placeholder in the place of each."""

import re

from msgspec import Struct

from seizu_core.analysis.iam.arns import is_account_id, root_arn
from seizu_core.analysis.iam.catalog import action_named
from seizu_core.questions.directory import Directory, Thing, joined
from seizu_core.questions.parsing import words
from seizu_core.questions.vocabulary import data, rules

_NAME_SHAPE = re.compile(r"\w[-_./:@]+\w|[a-z]\d|^\d{12}$")
_SHORT_FORMS = {"prod": "production", "dev": "development", "stage": "staging"}
_FREELY_NAMED = ("instance", "user", "role", "bucket", "function", "database")
_LONGEST_NAME = 3


class Mention(Struct, frozen=True):
    text: str
    things: list[Thing]
    """It is empty if the graph has nothing of that name."""
    suffix: str = ""
    """This is the path of an object in a bucket."""

    @property
    def keys(self) -> list[str]:
        return [thing.key + self.suffix for thing in self.things] or [self.text]

    @property
    def is_ambiguous(self) -> bool:
        return len({thing.name for thing in self.things}) > 1


class Mentions:
    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self.found: list[Mention] = []
        self.corrections: dict[str, str] = {}
        self._typed: dict[str, str] = {}

    def replaced(self, typed: list[str]) -> str:
        """Return the words in lower case, with symbols for names and values, and typos mended."""
        self._typed |= {word.lower(): word for word in typed}
        text = words.respelt(" ".join(typed).lower())
        rest, done = words.rewritten(text, rules("literals")).split(), list[str]()
        while rest:
            symbols, used = self._next(done, rest)
            done += symbols
            del rest[:used]
        return " ".join(done)

    def _next(self, done: list[str], rest: list[str]) -> tuple[list[str], int]:
        word = rest[0]
        if word != word.lower() or (word.isdigit() and not is_account_id(word)):
            return [word], 1
        if ":" in word and action_named(word).is_listed:
            return [f"V:{word}"], 1
        for size in range(min(_LONGEST_NAME, len(rest)), 0, -1):
            if found := self._name(done, rest[:size], rest[size:]):
                symbol, more = found
                return [symbol], size + more
        if word in words.known_words():
            return [word], 1
        parts = re.split("[-/]", word)
        if len(parts) > 1 and _is_a_phrase(parts):
            return parts, 1
        if _NAME_SHAPE.search(word):
            return [self._placeholder(Mention(self._typed.get(word, word), []))], 1
        if (mended := words.corrected(word)) != word:
            self.corrections[word] = mended
        return [mended], 1

    def _name(self, done: list[str], span: list[str], rest: list[str]) -> tuple[str, int] | None:
        """Return the symbol for these words if they are a name, and how many more it takes in."""
        text = " ".join(span)
        if not re.fullmatch(r"\w[^A-Z,']*", text):
            return None
        is_plain = all(word in words.known_words() for word in span)
        if symbol := self._place_or_owner(text, is_plain, done[-1:] + rest[:1]):
            return symbol, 0
        if mention := self._by_address(text) or self._in_a_names_place(done, text):
            return self._placeholder(mention), 0
        if any(_is_never_a_name(word, is_alone=len(span) == 1) for word in (span[0], span[-1])):
            return None
        whole = self._directory.called(text)
        if not whole and "-" in text and _is_a_phrase(re.split("[-/]", text)):
            return None
        if found := self._before_its_kind(text, rest, is_plain):
            return found
        things = whole or (self._directory.partly_called(text) if len(text) > 2 else [])
        if not whole and text.isalpha() and not self._is_expected(done, rest):
            # "Expired keys" are not those of a user called heidi-expired.
            things = [each for each in things if joined(each.name).startswith(joined(text))]
        if fitting := self._after_its_kind(done, whole if is_plain else things):
            return self._placeholder(Mention(text, fitting)), 0
        if is_plain:  # "The db password" is made of common words, as a secret's name often is.
            things = _of_kind(things, "secret") if len(span) > 1 else []
        return (self._placeholder(Mention(text, things)), 0) if things else None

    def _before_its_kind(
        self, text: str, rest: list[str], is_plain: bool
    ) -> tuple[str, int] | None:
        """Read "the logs bucket" as one bucket, and "legacy hosts" as those that are named so."""
        for size in (2, 1):
            if len(rest) < size or not (after := words.kind_called(" ".join(rest[:size]))):
                continue
            kind, is_plural = after
            if whole := _of_kind(self._directory.called(text), kind):
                return self._placeholder(Mention(text, whole)), size
            partly = _of_kind(self._directory.partly_called(text), kind)
            if partly and not is_plural:
                return self._placeholder(Mention(text, partly)), size
            if partly and not is_plain:
                return f"C:named=*{text.replace(' ', '?')}*", 0
        return None

    def _is_expected(self, done: list[str], rest: list[str]) -> bool:
        is_before_a_kind = bool(rest and words.kind_called(rest[0]))
        after = {"the", *words.listed("before_names")} - {"with", "is", "if"}
        return (
            bool(done)
            and not is_before_a_kind
            and (done[-1] in after or bool(words.kind_called(done[-1])))
        )

    def unknown(self, word: str) -> None:
        self.found.append(Mention(self._typed.get(word, word), []))

    def _in_a_names_place(self, done: list[str], text: str) -> Mention | None:
        """Take a common word for a name where one is expected, as in "can store read X?"."""
        is_expected = not done or done[-1] in words.listed("before_names")
        if (
            not is_expected
            or text in words.listed("never_names")
            or text not in words.known_words()
        ):
            return None
        things = [each for each in self._directory.called(text) if each.kind in _FREELY_NAMED]
        return Mention(text, things) if things else None

    def _after_its_kind(self, done: list[str], things: list[Thing]) -> list[Thing]:
        """Return those of the kind that was just named, as in "the role X", and drop that word."""
        end = len(done) - (done[-1:] in (["named"], ["called"]))
        for size in (2, 1):
            before = words.kind_called(" ".join(done[end - size : end])) if end >= size else None
            if before and not before[1] and (fitting := _of_kind(things, before[0])):
                del done[end - size :]
                return fitting
        return []

    def _place_or_owner(self, text: str, is_plain: bool, beside: list[str]) -> str | None:
        directory, is_marked = self._directory, bool({"team", "by", "account"} & {*beside})
        if is_plain and not is_marked and not text.endswith(" team"):
            return None
        for id_, name in directory.accounts.items():
            if name.lower() in (text, _SHORT_FORMS.get(text)) or text == id_:
                return f"C:account={id_}"
        for owner in sorted(directory.owners):
            is_short = joined(f"{text} team") == joined(owner) and not directory.called(text)
            if joined(text) == joined(owner) or (is_short and "by" in beside):
                return f"C:owner={owner.replace(' ', '_')}"
        return None

    def _by_address(self, text: str) -> Mention | None:
        """Read an account that is not ours, or a path in a bucket."""
        directory = self._directory
        if is_account_id(text):
            thing = directory.get(root_arn(text, directory.estate.partition))
            return Mention(text, [thing] if thing else [])
        typed = re.sub(r"(?i)^(?:s3://|arn:[\w-]+:s3:::)", "", self._typed.get(text, text))
        name, slash, path = typed.partition("/")
        buckets = _of_kind(directory.called(name), "bucket")
        if not buckets or typed.lower() == text == name.lower() or " " in text:
            return None
        suffix = slash + path + ("*" if path.endswith("/") else "") if path else ""
        return Mention(text, buckets, suffix)

    def _placeholder(self, mention: Mention) -> str:
        found = {thing.kind for thing in mention.things}
        self.found.append(mention)
        kind = found.pop() if len(found) == 1 else "mixed" if found else "unknown"
        return f"N:{kind}:{len(self.found) - 1}"


def _of_kind(things: list[Thing], kind: str) -> list[Thing]:
    alike = ("key", "access_key") if kind == "access_key" else (kind,)
    alike = ("group", "security_group") if kind == "group" else alike
    return [thing for thing in things if thing.kind in alike]


def _is_never_a_name(word: str, *, is_alone: bool) -> bool:
    is_empty = word in words.listed("glue") or bool(
        words.whole_words(data("wording")["filler"]).fullmatch(word)
    )
    return is_empty or (is_alone and word in words.listed("never_names"))


def _is_a_phrase(parts: list[str]) -> bool:
    """Return True for words that are only hyphenated, such as "internet-facing"."""
    if not all(part in words.known_words() for part in parts):
        return False
    symbols = [each for each in words.as_symbols(" ".join(parts)) if each not in ("NOT", "CAN")]
    return len(symbols) == 1 or parts[-1] in ("only", "owned", "enabled", "exposed", "open")
