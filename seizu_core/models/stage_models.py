"""Choose the model and effort of each stage, from the settings or from a profile."""

from typing import cast, get_args

from seizu_core.settings import Settings
from seizu_core.types.efforts import Effort, checked_effort
from seizu_core.types.profiles import (
    USUAL_EFFORT,
    Override,
    Phase,
    Profile,
    StageModel,
    StageModels,
)
from seizu_core.util.errors import SettingsError, UsageError

_MODEL_PARENTS = {"router": "planner", "worker_summary": "worker", "sandbox_subagent": "worker"}
_EFFORT_PARENTS = {"worker_summary": "worker", "sandbox_subagent": "worker"}


def from_settings(settings: Settings, model: str | None, effort: str | None) -> StageModels | None:
    """Return None if no model is configured. A key in the environment never selects one."""
    chosen = checked_effort(effort) if effort else settings.chat_llm_reasoning_effort
    cap = settings.chat_run_cost_budget_usd or None
    name = (model or "").strip() or settings.chat_llm_model
    if name == "mock" or (settings.chat_llm_provider == "mock" and not model):
        echo = StageModel(model="mock")
        return StageModels(stages=dict.fromkeys(get_args(Phase), echo), cost_cap_usd=cap)
    if not name:
        _refuse_half_a_model(settings)
        return None

    def setting(stage: str | None, suffix: str, parents: dict[str, str]) -> str | None:
        value = getattr(settings, f"chat_llm_{stage}_{suffix}", "").removesuffix("inherit")
        return value or (setting(parents[stage], suffix, parents) if stage in parents else None)

    stages = {
        stage: StageModel(
            model=setting(stage, "model", _MODEL_PARENTS) or name,
            effort=cast(Effort, setting(stage, "reasoning_effort", _EFFORT_PARENTS) or chosen),
        )
        for stage in get_args(Phase)
    }
    economy = settings.chat_llm_economy_model
    return StageModels(
        stages=stages,
        economy=StageModel(model=economy, effort=chosen) if economy else None,
        chosen_efforts=[
            stage
            for stage, each in stages.items()
            if each.effort != "default" and not _has_usual_effort(settings, stage)
        ],
        cost_cap_usd=cap,
    )


def from_profile(settings: Settings, profile: Profile, effort: str | None) -> StageModels:
    chosen = checked_effort(effort) if effort else profile.default_reasoning_effort
    if chosen not in profile.user_reasoning_efforts:
        raise UsageError(
            f"The profile {profile.name} does not offer the effort {chosen}.",
            hint=f"Choose one of {', '.join(profile.user_reasoning_efforts)}.",
        )
    overrides = {stage: profile.stage_overrides.get(stage, Override()) for stage in get_args(Phase)}
    stages = {
        stage: StageModel(
            model=override.model_id or profile.primary.model_id,
            effort=override.reasoning_effort or chosen,
        )
        for stage, override in overrides.items()
    }
    # A profile always has an effort, whether or not anyone chose one.
    is_asked = bool(effort) or chosen != USUAL_EFFORT
    economy = profile.economy
    return StageModels(
        stages=stages,
        chosen_efforts=[
            stage
            for stage, each in stages.items()
            if each.effort != "default" and (is_asked or overrides[stage].reasoning_effort)
        ],
        economy=StageModel(model=economy.model_id, effort=economy.reasoning_effort)
        if economy
        else None,
        cost_cap_usd=profile.cost_cap(settings.chat_run_cost_budget_usd),
        profile_id=profile.id,
        profile=profile.name,
        profile_version=profile.version,
    )


def _has_usual_effort(settings: Settings, stage: Phase) -> bool:
    name = f"chat_llm_{stage}_reasoning_effort"
    return name not in settings.model_fields_set and getattr(settings, name, "inherit") != "inherit"


def _refuse_half_a_model(settings: Settings) -> None:
    if settings.chat_llm_provider != "auto":
        cause = f"CHAT_LLM_PROVIDER is {settings.chat_llm_provider}"
    elif settings.chat_llm_base_url:
        cause = "CHAT_LLM_BASE_URL is set"
    else:
        return
    raise SettingsError(
        f"{cause}, but no model is named.", hint="Set CHAT_LLM_MODEL, or run `seizu init`."
    )
