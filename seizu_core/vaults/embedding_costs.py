"""Pay for embeddings outside a turn."""

from seizu_core.access.permissions import LOCAL_USER
from seizu_core.access.users import Users
from seizu_core.settings import Settings
from seizu_core.store.calls import Calls
from seizu_core.store.database import Database
from seizu_core.store.records import named
from seizu_core.tools.context import ToolContext
from seizu_core.types.results import Usage
from seizu_core.util.errors import BudgetExhaustedError
from seizu_core.util.text import dollars, timestamp

_NO_SESSION = "vaults"
_DAY_SECONDS = 86_400


class CommandAccount:
    """This records a user's spending for `usage`. A command may spend as much as a turn."""

    def __init__(
        self, database: Database, settings: Settings, user_id: str, spent_usd: float = 0
    ) -> None:
        self.spent_usd = spent_usd
        self._calls = Calls(database, user_id)
        self._cap = settings.chat_run_cost_budget_usd

    @classmethod
    def of(cls, context: ToolContext, spent_usd: float = 0) -> "CommandAccount":
        return cls(context.database, context.settings, context.actor.id, spent_usd)

    @classmethod
    def of_uploader(cls, database: Database, settings: Settings, name: str) -> "CommandAccount":
        """Return the account for work in the background, which has one budget for each day."""
        found = named(Users(database).all(), name)
        user_id = found[0].id if found else LOCAL_USER
        spent = Calls(database, user_id).cost_since(
            timestamp(in_seconds=-_DAY_SECONDS), _NO_SESSION
        )
        return cls(database, settings, user_id, spent)

    def require_room(self, estimate: Usage) -> None:
        if self._cap and self.spent_usd + estimate.known_cost_usd > self._cap:
            raise BudgetExhaustedError(
                f"The budget of {dollars(self._cap)} has too little left to embed more.",
                hint="`seizu vault reindex` goes on. CHAT_RUN_COST_BUDGET_USD sets the budget.",
            )

    def charge(self, model: str, usage: Usage) -> None:
        self.spent_usd += usage.known_cost_usd
        self._calls.add(_NO_SESSION, "", model, "embedding", usage)
