"""Tell from its words, with no model, what kind of question was asked."""

import re

_OF_PERMISSIONS = re.compile(
    r"\b((can|could|may)(?! (you|i|we)\b)|cannot|able to|allowed|den(y|ies|ied)|permi[st]\w+"
    r"|access(?! keys?\b)|rights?|authori[sz]ed to)\b",
    re.IGNORECASE,
)
_OF_PATHS = re.compile(
    r"\b(paths?|attack\w*|escalat\w+|become|reach|blast radius|pivot|lateral\w*|compromis\w+"
    r"|leak(s|ed)?|stolen|take over|get to)\b",
    re.IGNORECASE,
)
_DOCUMENT_WORD = re.compile(
    r"(?i)\b(?:runbooks?|playbooks?|exceptions?|exemptions?|waivers?|advisor(?:y|ies)|procedures?"
    r"|documents?|docs|guidance|accepted risks?|risk acceptance|how (?:do|should) (?:i|we))\b"
)
_MOST_SIMPLE_WORDS = 40
_ANOTHER_TASK = "find|list|show|check|tell|say|identify|rank|trace|explain|determine|work out"
# At the start of a follow-up, these join it to the last question, and not to a second task.
_LEAD_IN = re.compile(r"(?:\W*\b(?:ok|okay|thanks|so|now|and|also|then)\b)*", re.IGNORECASE)
_SEVERAL_TASKS = re.compile(
    rf"""\b(?: for\ (?:each|every|all\ of) | each\ of | then | afterwards | after\ that | also
             | investigate | compare | correlate | cross-(?:check|reference) | assess | review
             | triage | step\ by\ step | in\ parallel | separately | posture
             | and\ (?:{_ANOTHER_TASK}|who|which|what|whether|how|why|where) )\b
      | \bplan\ (?:this|it|out) | \baudit\ (?!log)
      | \?\s*\S.*(?:\?|,.*\band\b) | ;\s+\S | ^\s*(?:2[.)]|[-*])\s""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)


def is_about_documents(text: str) -> bool:
    return bool(_DOCUMENT_WORD.search(text))


def is_plainly_simple(question: str) -> bool:
    """Return True if the question needs no plan. Only English words are recognised."""
    is_short = len(question.split(maxsplit=_MOST_SIMPLE_WORDS)) <= _MOST_SIMPLE_WORDS
    return is_short and not _SEVERAL_TASKS.search(_LEAD_IN.sub("", question[:4000], count=1))


def access_queries_for(question: str) -> list[str]:
    """Name the access queries that may fit. They take any action, so a search often misses them."""
    names = ["access__can", "access__who_can"] if _OF_PERMISSIONS.search(question) else []
    return [*names, "access__paths"] if _OF_PATHS.search(question) else names
