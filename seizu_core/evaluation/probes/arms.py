"""An arm is one set of settings that a probe measures."""

import dataclasses
import re
import shlex
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.evaluation.probes.client import ProbeClient
from seizu_core.evaluation.probes.report import Advice
from seizu_core.models.choice import choose_model
from seizu_core.models.facts import ModelFacts
from seizu_core.settings import Settings, load_settings
from seizu_core.settings.config_file import field_named
from seizu_core.settings.secrets import redact, shown_setting
from seizu_core.turns.selection import select_models
from seizu_core.types.profiles import StageModels
from seizu_core.types.turn_requests import Selection
from seizu_core.util.errors import SettingsError, UsageError

CURRENT = "current"
_EXAMPLE = 'Example: --arm "model=openai/gpt-5.4 CHAT_ORCHESTRATOR_MAX_STEPS=4"'
# These act as the flags do. As a setting, another provider's model would get CHAT_LLM_API_KEY.
_FLAGS = {"model": "chat_llm_model", "effort": "chat_llm_reasoning_effort", "profile": "profile"}
_CONNECTION = ("chat_llm_api_key", "chat_llm_base_url", "chat_llm_provider")
_OF_A_TURN = ("chat_", "seizu_inline_result_bytes", "seizu_model_facts")
_SET_BY_A_PROFILE = ("_model", "_reasoning_effort")


class Arm(Struct, frozen=True):
    id: str
    settings: Settings
    selection: Selection
    stage_models: StageModels
    facts: list[ModelFacts]
    """These describe every model that the arm may call."""
    changes: dict[str, str] = {}
    """These are the settings that set the arm apart, with no secret in them."""

    @property
    def is_priced(self) -> bool:
        return all(facts.costs_money for facts in self.facts)


def make_arm(client: ProbeClient, id_: str, settings: Settings, selection: Selection) -> Arm:
    """Build an arm. This raises before anything is spent if a model is missing or has no key."""
    client.use(settings)
    if (stage_models := select_models(client.scope, selection)) is None:
        raise UsageError(
            "A probe needs a model, and none is configured.",
            hint="Give --model, set CHAT_LLM_MODEL, or run `seizu init`.",
        )
    facts = [choose_model(settings, name).facts for name in sorted(stage_models.models())]
    return Arm(id_, settings, selection, stage_models, facts)


def written_arm(client: ProbeClient, id_: str, text: str, usual: Selection) -> Arm:
    """Build an arm from `NAME=VALUE …`, or from `current`."""
    changes = {} if text.strip().lower() == CURRENT else _pairs(id_, text)
    flags = {flag: changes[name] for flag, name in _FLAGS.items() if name in changes}
    plain = {name: value for name, value in changes.items() if name not in _FLAGS.values()}
    if "model" in flags or "profile" in flags:
        usual = Selection(effort=usual.effort)
    try:
        arm = make_arm(client, id_, load_settings(**plain), dataclasses.replace(usual, **flags))
    except UsageError as error:
        message = error.message.replace(" (from flag)", "")
        raise type(error)(f"Arm {id_}: {message}", hint=error.hint) from None
    idle = [name for name in plain if name.endswith(_SET_BY_A_PROFILE)]
    if idle and (profile := arm.stage_models.profile):
        raise UsageError(
            f"Arm {id_}: {idle[0].upper()} has no effect under the profile {profile}.",
            hint="Give --model, or compare profiles with --arm profile=NAME.",
        )
    return replace(arm, changes=shown(changes))


def with_profile_warning(advice: Advice, client: ProbeClient, arms: Sequence[Arm]) -> Advice:
    """Add a warning if a profile would override the settings that the advice names."""
    if not any(name.lower().endswith(_SET_BY_A_PROFILE) for name in advice.settings):
        return advice
    usual, best = client.scope.profiles.default(), next(arm for arm in arms if arm.id == advice.arm)
    if name := best.stage_models.profile or (usual and usual.name):
        return advice.adding(f"The profile {name} overrides these settings, so edit it instead.")
    return advice


def shown(changes: Mapping[str, object]) -> dict[str, str]:
    return {
        name if name == "profile" else name.upper(): redact(str(shown_setting(value)))
        for name, value in changes.items()
    }


def _pairs(id_: str, text: str) -> dict[str, str]:
    """Parse `NAME=VALUE` pairs. An error never repeats a value, which may be a key."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    words.whitespace += ","
    try:
        found = [re.fullmatch(r"([\w-]+)=(.+)", word, re.DOTALL) for word in words]
    except ValueError:
        raise UsageError(f"Arm {id_} has a quote that is not closed.", hint=_EXAMPLE) from None
    if not found or not all(found):
        raise UsageError(f"Arm {id_} is not `{CURRENT}` or NAME=VALUE pairs.", hint=_EXAMPLE)
    pairs: dict[str, str] = {}
    for match in filter(None, found):
        name = _FLAGS.get(match[1].lower()) or _variable(id_, match[1])
        if name in pairs:
            raise UsageError(f"Arm {id_} sets {name.upper()} twice.", hint="Keep one.")
        pairs[name] = match[2]
    return pairs


def _variable(id_: str, written: str) -> str:
    name = field_named(written, where=f" in arm {id_}")
    if name in _CONNECTION:
        raise SettingsError(
            f"Arm {id_} sets {name.upper()}, but all arms share their keys and gateway.",
            hint="Name the provider in the model, as in model=ollama_chat/qwen3.",
        )
    if not name.startswith(_OF_A_TURN):
        raise SettingsError(
            f"Arm {id_} sets {name.upper()}, which all arms share.",
            hint="An arm may set CHAT_*, SEIZU_MODEL_FACTS and SEIZU_INLINE_RESULT_BYTES.",
        )
    return name
