"""This module finds everything in an answer that its evidence does not support."""

from collections.abc import Sequence

from msgspec import Struct

from seizu_core.evidence.prose.claims import unqueried_claims
from seizu_core.evidence.prose.counts import WrongCount, wrong_counts
from seizu_core.evidence.prose.grounds import Grounds
from seizu_core.evidence.prose.ids import unheld_ids
from seizu_core.evidence.prose.names import unheld_names
from seizu_core.evidence.prose.questions import asks_about_estate
from seizu_core.evidence.prose.sentences import sentences_of, unescaped
from seizu_core.types.results import Remark
from seizu_core.util.text import shorten

_MOST_NAMED = 3


class ProseReview(Struct, frozen=True):
    claims: list[str] = []
    """No query stands behind these sentences about the estate."""
    counts: list[WrongCount] = []
    unsupported: list[str] = []
    """These are citations that point nowhere, and identifiers that no evidence holds."""
    abstains: bool = False
    """This is True if it says that it cannot tell about the estate. That is no fault."""

    @property
    def has_faults(self) -> bool:
        return bool(self.claims or self.counts or self.unsupported)

    @property
    def caveats(self) -> list[Remark]:
        found = []
        for claim in self.claims[:_MOST_NAMED]:
            message = f"No query stands behind “{shorten(claim, 160)}”"
            found.append(Remark(code="unqueried_claim", message=message))
        for count in self.counts[:_MOST_NAMED]:
            given = f"{count.evidence.id} does not give ({count.evidence.basis.summary})"
            message = f"The answer says “{shorten(count.phrase, 160)}”, which {given}."
            found.append(Remark(code="wrong_count", message=message))
        return found

    @property
    def objection(self) -> str:
        """Return the faults as one text, which is empty if there are none."""
        faults = [caveat.message for caveat in self.caveats]
        if self.unsupported:
            faults.append(shorten(f"No evidence holds {', '.join(self.unsupported)}.", 600))
        return " ".join(faults)


def review_prose(answer: str, grounds: Grounds, dangling: Sequence[str] = ()) -> ProseReview:
    sentences = sentences_of(answer)
    is_about_estate = asks_about_estate(grounds.question, grounds)
    unsupported = [*dangling]
    if grounds.used or is_about_estate:  # General knowledge has its own examples.
        unsupported += unheld_ids(unescaped(answer), sentences, grounds)
        unsupported += unheld_names(sentences, grounds)
    return ProseReview(
        claims=[sentence.text for sentence in unqueried_claims(sentences, grounds)],
        counts=list(wrong_counts(sentences, grounds)),
        unsupported=[*dict.fromkeys(unsupported)],
        abstains=is_about_estate and any(sentence.abstains for sentence in sentences),
    )
