"""Which of its maker's rules a model is under. This goes by its name alone, and not by Seizu."""

import re


def _version(model: str, start: str) -> tuple[int, int]:
    found = re.search(start + r"(\d+)(?:[-.](\d)(?!\d))?", model)
    return (int(found[1]), int(found[2] or 0)) if found else (0, 0)


def is_new_claude(model: str) -> bool:
    """It takes no sampling parameters and no thinking budget, and hides its thinking."""
    return _version(model, "claude-[a-z]+-") >= (4, 7)


def binds_thinking(model: str) -> bool:
    return _version(model, "claude-[a-z]+-") >= (5, 1)


def always_thinks(model: str) -> bool:
    return binds_thinking(model) and "haiku" not in model


def is_reasoning_gpt(model: str) -> bool:
    return _version(model, "gpt-") >= (5, 0) or bool(re.fullmatch(r"o\d.*|gpt-\w+-latest", model))


def needs_responses(model: str) -> bool:
    return _version(model, "gpt-") >= (5, 4)


def default_effort(model: str) -> str:
    return "none" if (5, 1) <= _version(model, "gpt-") <= (5, 4) else "medium"


def is_new_gemini(model: str) -> bool:
    return _version(model, "gemini-") >= (3, 0)
