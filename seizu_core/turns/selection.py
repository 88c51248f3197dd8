"""Choose the profile, models and effort that a turn gets."""

import math

from seizu_core.agent.budget.limits import run_limits
from seizu_core.models.choice import context_window, facts_of
from seizu_core.models.profiles import Profiles
from seizu_core.models.stage_models import from_profile, from_settings
from seizu_core.turns.user_scope import UserScope
from seizu_core.types.profiles import Profile, StageModels
from seizu_core.types.sessions import Session
from seizu_core.types.turn_requests import ModelStatus, Selection
from seizu_core.util.errors import UsageError


class ProfileUnavailableError(UsageError):
    code = "profile_unavailable"


def model_status(scope: UserScope, wanted: Selection, session: Session | None) -> ModelStatus:
    if (stage_models := select_models(scope, wanted, session)) is None:
        return ModelStatus()
    facts = facts_of(scope.settings, stage_models.base.model)
    efforts = ["default", *facts.efforts] if facts.efforts else []
    if stage_models.profile_id:
        efforts = [*scope.profiles.get(stage_models.profile_id).user_reasoning_efforts]
    steps = 1 if scope.settings.chat_orchestrator_enabled else None
    tokens = run_limits(scope.settings, stage_models, steps).tokens
    return ModelStatus(
        model=stage_models.base.model,
        profile=stage_models.profile,
        is_locked=bool(session and session.profile_id),
        effort=stage_models.base.effort,
        efforts=efforts,
        cost_cap_usd=stage_models.cost_cap_usd,
        token_cap=int(tokens) if tokens < math.inf else None,
        window=context_window(scope.settings, facts),
    )


def select_models(
    scope: UserScope, wanted: Selection, session: Session | None = None
) -> StageModels | None:
    """Return the model and effort of each stage, or None if no model is configured."""
    settings, profiles, effort = scope.settings, scope.profiles, wanted.effort
    if wanted.model and wanted.profile is not None:
        raise UsageError("--model and --profile cannot be used together.", hint="Choose one.")
    if wanted.model:
        scope.allow_model(wanted.model)
    if session and session.profile_id:
        profile = _locked_profile(profiles, session.id, session.profile_id, wanted)
        effort = effort or _last_effort(scope, session.id, profile)
        return from_profile(settings, profile, effort)
    if wanted.profile is not None:
        if not (profile := profiles.get(wanted.profile)).enabled:
            raise ProfileUnavailableError(
                f"The profile {profile.name} is disabled.", hint="Choose another."
            )
        return from_profile(settings, profile, effort)
    if not wanted.model and settings.chat_llm_provider != "mock" and (usual := profiles.default()):
        return from_profile(settings, usual, effort)
    return from_settings(settings, wanted.model, effort)


def _locked_profile(
    profiles: Profiles, session_id: str, profile_id: str, wanted: Selection
) -> Profile:
    profile = profiles.find(profile_id)
    if profile is None or not profile.enabled:
        state = f", {profile.name}, is disabled" if profile else " was deleted"
        raise ProfileUnavailableError(
            f"The profile of session {session_id}{state}.",
            hint="Start a new session.",
        )
    other = wanted.profile is not None and profiles.get(wanted.profile).id != profile.id
    if wanted.model or other:
        raise ProfileUnavailableError(
            f"Session {session_id} is locked to the profile {profile.name}.",
            hint="Leave out --model and --profile to go on with it, or start a new session.",
        )
    return profile


def _last_effort(scope: UserScope, session_id: str, profile: Profile) -> str | None:
    """Return the session's last effort if it is not the default. A change can void the cache."""
    stage_models = scope.turns.latest_stage_models(session_id)
    effort = StageModels(**stage_models).base.effort if stage_models else None
    is_own = effort in profile.user_reasoning_efforts and effort != profile.default_reasoning_effort
    return effort if is_own else None
