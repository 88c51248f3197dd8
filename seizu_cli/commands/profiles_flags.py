"""Applies the flags of `seizu profiles create` and `edit` to a profile."""

from typing import Any, get_args

from msgspec import Struct
from pydantic import ValidationError

from seizu_cli.commands.shared.options import parsed_dollars
from seizu_core.types.efforts import checked_effort
from seizu_core.types.profiles import ProfileSettings, Stage
from seizu_core.util.errors import UsageError
from seizu_core.util.text import shorten, valid_unicode
from seizu_core.util.validation import describe_problem


class ProfileFlags(Struct, frozen=True):
    """A field that is None leaves its value as it is, and an empty string removes the value."""

    name: str | None = None
    model: str | None = None
    description: str | None = None
    effort: str | None = None
    efforts: str | None = None
    economy_model: str | None = None
    economy_effort: str | None = None
    budget: str | None = None
    stage_models: list[str] | None = None
    stage_efforts: list[str] | None = None
    enabled: bool | None = None

    def applied_to(self, old: ProfileSettings | None) -> ProfileSettings:
        values = old.model_dump() if old else {}
        texts = {"name": self.name, "description": self.description}
        values |= {key: valid_unicode(text) for key, text in texts.items() if text is not None}
        if self.model is not None:
            values["primary"] = {"model_id": valid_unicode(self.model)}
        if self.enabled is not None:
            values["enabled"] = self.enabled
        if self.budget is not None:
            values["run_cost_budget_usd"] = parsed_dollars(self.budget) if self.budget else None
        values |= self._effort_fields(is_new=old is None)
        values["economy"] = self._economy(values.get("economy"))
        values["stage_overrides"] = self._overrides(values.get("stage_overrides", {}))
        try:
            return ProfileSettings(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            where = "".join(f"{part}: " for part in problem["loc"][:1])
            raise UsageError(
                f"The profile was not saved: {where}{describe_problem(problem['msg'])}.",
                hint="" if where else "Give --effort and --efforts together.",
            ) from None

    def _effort_fields(self, is_new: bool) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if self.efforts is not None:
            named = map(checked_effort, self.efforts.replace(",", " ").split())
            offered = fields["user_reasoning_efforts"] = [*dict.fromkeys(named)]
            if is_new and offered and "medium" not in offered:
                fields["default_reasoning_effort"] = offered[0]
        if self.effort is not None:
            chosen = fields["default_reasoning_effort"] = checked_effort(self.effort)
            if is_new and self.efforts is None:
                fields["user_reasoning_efforts"] = [
                    *dict.fromkeys(("low", "medium", "high", chosen))
                ]
        return fields

    def _economy(self, old: dict[str, Any] | None) -> dict[str, Any] | None:
        economy = dict(old or {})
        if self.economy_model is not None:
            economy["model_id"] = valid_unicode(self.economy_model)
        if self.economy_effort is not None:
            if not economy.get("model_id"):
                raise UsageError("There is no economy model.", hint="Add --economy-model.")
            economy["reasoning_effort"] = checked_effort(self.economy_effort or "default")
        return economy if economy.get("model_id") else None

    def _overrides(self, old: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        overrides = {stage: dict(override) for stage, override in old.items()}
        for stage, model in map(_stage_and_value, self.stage_models or ()):
            overrides.setdefault(stage, {})["model_id"] = model or None
        for stage, effort in map(_stage_and_value, self.stage_efforts or ()):
            fixed = None if effort in ("", "inherit") else checked_effort(effort)
            overrides.setdefault(stage, {})["reasoning_effort"] = fixed
        return {stage: override for stage, override in overrides.items() if any(override.values())}


def _stage_and_value(pair: str) -> tuple[str, str]:
    stage, equals, value = valid_unicode(pair).partition("=")
    stage = stage.strip().lower().replace("-", "_")
    if not equals or stage not in get_args(Stage):
        raise UsageError(
            f"{shorten(pair, 60)!r} is not STAGE=VALUE.",
            hint=f"The stages are {', '.join(get_args(Stage))}.",
        )
    return stage, value.strip()
