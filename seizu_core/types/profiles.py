"""A model profile is a named choice of models, efforts and a cost cap."""

from typing import Annotated, Literal, Self, TypeAlias

from pydantic import ConfigDict, Field, StringConstraints, computed_field, model_validator

from seizu_core.types.efforts import Effort
from seizu_core.types.frozen import Frozen

Stage: TypeAlias = Literal[
    "router", "planner", "worker", "worker_summary", "sandbox_subagent", "verifier", "synthesizer"
]
Phase: TypeAlias = Literal["assistant", Stage]
# Limit (models): A model's name of over {max_length} characters is refused in a profile.
ModelId: TypeAlias = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)
]
USUAL_EFFORT: Effort = "medium"


class Primary(Frozen):
    model_id: ModelId


class Economy(Frozen):
    model_id: ModelId
    reasoning_effort: Effort = "default"


class Override(Frozen):
    """This overrides one stage. None keeps the profile's model, or the user's effort."""

    model_id: ModelId | None = None
    reasoning_effort: Effort | None = None


class ProfileSettings(Frozen):
    """Each version of a profile holds these settings."""

    model_config = ConfigDict(allow_inf_nan=False)

    # Limit (models): A profile's name of over {max_length} characters is refused.
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
    # Limit (models): A profile's description of over {max_length} characters is refused.
    description: str = Field("", max_length=1000)
    enabled: bool = True
    primary: Primary
    economy: Economy | None = None
    stage_overrides: dict[Stage, Override] = {}
    user_reasoning_efforts: list[Effort] = Field(["low", "medium", "high"], min_length=1)
    default_reasoning_effort: Effort = USUAL_EFFORT
    run_cost_budget_usd: float | None = Field(None, gt=0)

    @model_validator(mode="after")
    def _offers_its_default(self) -> Self:
        if self.default_reasoning_effort not in self.user_reasoning_efforts:
            offered = ", ".join(self.user_reasoning_efforts)
            raise ValueError(
                f"the default effort, {self.default_reasoning_effort}, is not one of {offered}"
            )
        return self

    def settings(self) -> "ProfileSettings":
        """Return the settings alone, without the fields that a subclass adds."""
        return ProfileSettings(**self.model_dump(include=set(ProfileSettings.model_fields)))

    def cost_cap(self, ceiling: float) -> float | None:
        """Return the lower of its own cap and the global one, where 0 is no cap."""
        return min(filter(None, (self.run_cost_budget_usd, ceiling)), default=None)


class Profile(ProfileSettings):
    id: str
    version: int
    is_default: bool = False
    author: str
    comment: str
    saved_at: str

    @computed_field  # type: ignore[prop-decorator]
    @property
    def profile_id(self) -> str:
        return self.id

    @computed_field  # type: ignore[prop-decorator]
    @property
    def current_version(self) -> int:
        return self.version


class StageModel(Frozen):
    model: str
    effort: Effort = "default"


class StageModels(Frozen):
    """These are one turn's models. They are fixed when it is admitted, and saved with it."""

    stages: dict[Phase, StageModel]
    economy: StageModel | None = None
    chosen_efforts: list[Phase] = []
    """Someone chose the efforts of these stages. The others have Seizu's usual ones."""
    cost_cap_usd: float | None = None
    token_cap: int | None = None
    """The user asked for this cap on the turn. The settings may allow less."""
    profile_id: str | None = None
    profile: str | None = None
    profile_version: int | None = None

    @property
    def base(self) -> StageModel:
        return self.stages["assistant"]

    def models(self, *phases: Phase) -> list[str]:
        """Return the models of these stages, or else of all stages, and the economy model."""
        used = (*(self.stages[phase] for phase in phases or self.stages), self.economy)
        return [*dict.fromkeys(each.model for each in used if each)]

    def has_own_choice(self, phase: Phase, called: StageModel) -> bool:
        """Return True if someone chose this call's effort, and none for the same base model."""
        if called.model == self.base.model and "assistant" in self.chosen_efforts:
            return False
        return called is self.economy or phase in self.chosen_efforts

    def with_only(self, model: StageModel) -> Self:
        """Return a copy that uses this model for every stage, and has no economy model."""
        stages = dict.fromkeys(self.stages, model)
        return self.model_copy(update={"stages": stages, "economy": None})
