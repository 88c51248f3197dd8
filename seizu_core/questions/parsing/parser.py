"""Read a question: set its asides apart, find its names, and make a Reading of the rest."""

import re

from msgspec import Struct

from seizu_core.questions.directory import Directory
from seizu_core.questions.parsing import words
from seizu_core.questions.parsing.grammar import reading_of
from seizu_core.questions.parsing.mentions import Mention, Mentions
from seizu_core.questions.parsing.moods import Mood, in_mood, mood_of
from seizu_core.questions.reading import DeclinedError, Reading, Selection
from seizu_core.questions.vocabulary import data

_CLAUSE_END = re.compile(r"[?!;()—–…]+|[.:,]+(?=\s|$)|\s-+\s|\s(?=because\b)")
_SINCE_A_GRAPH = re.compile(
    r"(?:since|against|vs|versus|compared (?:to|with)) (?:graph )?([\w-]+)\W*$"
)
_CONCLUSION = re.compile(
    r"(?i),? so it(?:['’]?s| is)(?: not|n['’]?t)? ([^,?]+),? (?:right|correct)\W*$"
)
_EITHER_WAY = re.compile(r"(?:running|stopped|attached|archived) (?:or not|ones too|included)")
_MEANINGFUL = re.compile(r"[CKNSV]:|SEV|TOP|WORLD|A:(?!new)")
_UNKNOWN_NAME = re.compile(
    r"^(?:is|does|CAN) ([a-z]+) (?:have |CAN )*C:|(?:named|called) ([a-z]+)\b|^S:owner ([a-z]+)$"
)
_UNREAD_SHOWN = 4


class Parsed(Struct, frozen=True):
    reading: Reading
    mood: Mood
    """With "any", a row means yes. With "all", a row is a counterexample, and means no."""
    remarks: list[str]
    """These sentences say what was mended, set aside or ambiguous."""


def parse(question: str, directory: Directory, graphs: list[str]) -> Parsed:
    """Raises DeclinedError unless every word is accounted for."""
    mentions, remarks, since = Mentions(directory), list[str](), ""
    if (found := _SINCE_A_GRAPH.search(question)) and found[1] in graphs:
        question, since = question[: found.start()], found[1]
    question = _CONCLUSION.sub(r", is it \1", question)
    kept = _without_premise(_clauses(question, mentions, remarks), remarks)
    for text in kept:
        words.refuse_if_out_of_reach(text)
    text = " , ".join(kept)
    symbols = words.as_symbols(text)
    if found := _UNKNOWN_NAME.search(" ".join(symbols)):
        word = next(filter(None, found.groups()))
        if word not in words.known_words():
            symbols.remove(word)
            mentions.unknown(word)
    _require_all_read(symbols)
    remarks += [f"It took “{typed}” for “{word}”." for typed, word in mentions.corrections.items()]
    remarks += [_ambiguity(mention) for mention in mentions.found if mention.is_ambiguous]
    if unknown := [mention.text for mention in mentions.found if not mention.things]:
        return Parsed(Reading(ask="verdict", about=Selection(names=unknown)), "open", remarks)
    mood = mood_of(text)
    reading, mood = in_mood(reading_of(symbols, mentions.found, mood != "open"), mood)
    if since and reading.ask != "changes":
        raise DeclinedError(f"It cannot take “since {since}”.")
    return Parsed(reading.model_copy(update={"since": since}), mood, remarks)


def _clauses(question: str, mentions: Mentions, remarks: list[str]) -> list[str]:
    """Return the clauses that ask something, with symbols for their names."""
    clauses = [clause.strip() for clause in _CLAUSE_END.split(question) if clause.strip()]
    kept: list[str] = []
    for number, clause in enumerate(clauses, start=1):
        mended = {**mentions.corrections}
        text = mentions.replaced(words.tokens_of(clause))
        if len(clauses) > 1 and _is_aside(text, is_opening=not kept and number < len(clauses)):
            remarks.append(f"It set aside “{clause}”.")
            mentions.corrections = mended
        elif words.as_symbols(text):
            kept.append(text)
    return kept


def tidied(question: str) -> str:
    """Return the question without its chat and typos, for a saved query's phrasings to match."""
    clauses = [
        words.respelt(" ".join(words.tokens_of(c)).lower()) for c in _CLAUSE_END.split(question)
    ]
    text = words.rewritten(" ".join(clauses), [(data("wording")["filler"], "")])
    return " ".join(
        word if word in words.known_words() else words.corrected(word) for word in text.split()
    )


def _is_aside(text: str, *, is_opening: bool) -> bool:
    """Return True for a clause that sets no condition, such as "I have standup soon"."""
    symbols = words.as_symbols(text)
    if not is_opening and _EITHER_WAY.fullmatch(text):
        return True
    if not symbols or any(map(_MEANINGFUL.match, symbols)) or words.has("conditional", text):
        return False
    if words.whole_words(data("wording")["asides"]).match(text):
        return True
    # A word or two before the question, or "in Europe", may narrow it.
    first, *others = text.split()
    return is_opening and len(others) > 1 and first not in words.listed("glue")


def _without_premise(clauses: list[str], remarks: list[str]) -> list[str]:
    """Turn "X has this and that, is it public?" into "is X public?"."""
    if len(clauses) == 2 and re.match(
        r"(?:(?:so|but) )?(?:is|can|does|who|what)\b.*\bit\b", clauses[1]
    ):
        names = re.findall(r"N:\S+", clauses[0])
        if len(names) == 1 and "N:" not in clauses[1] and not clauses[0].startswith(("if ", "is ")):
            remarks.append("It took the first part as given, and did not check it.")
            return [re.sub(r"\bit\b", names[0], clauses[1], count=1)]
    return clauses


def _is_symbol(word: str) -> bool:
    return word[0].isupper()


def _require_all_read(symbols: list[str]) -> None:
    glue = words.listed("glue") | {"'s"}
    if "A:" in " ".join(symbols):
        glue |= {"did", "was", "were", "been"}
    if unread := [word for word in symbols if not _is_symbol(word) and word not in glue]:
        shown = ", ".join(f"“{word}”" for word in [*dict.fromkeys(unread)][:_UNREAD_SHOWN])
        raise DeclinedError(f"It cannot take {shown}.")


def _ambiguity(mention: Mention) -> str:
    names = ", ".join(dict.fromkeys(thing.name for thing in mention.things[:10]))
    return f"“{mention.text}” fits several things: {names}."
