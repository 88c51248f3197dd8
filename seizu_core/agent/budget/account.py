"""Charge what a turn's tools spend on embeddings to the turn's budget and usage."""

from msgspec.structs import replace

from seizu_core.agent.budget.ledger import Ledger
from seizu_core.agent.budget.limits import Amount
from seizu_core.agent.transcript import Transcript
from seizu_core.types.results import Usage


class TurnAccount:
    def __init__(self, ledger: Ledger, transcript: Transcript) -> None:
        self._ledger = ledger
        self._transcript = transcript

    def require_room(self, estimate: Usage) -> None:
        self._ledger.require_room(_amount_of(estimate))

    def charge(self, model: str, usage: Usage) -> None:
        self._ledger.spent += _amount_of(usage)
        self._transcript.add_usage(model, "embedding", usage)


def _amount_of(usage: Usage) -> Amount:
    """The limit on calls is there to end the agent's loop, so an embedding is not one of them."""
    return replace(Amount.of(usage), calls=0)
