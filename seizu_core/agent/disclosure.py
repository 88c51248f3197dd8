"""Choose which tools the model is shown. The gate decides which it may call."""

from collections.abc import Iterable, Sequence

from msgspec.structs import asdict

from seizu_core.agent.transcript import Transcript
from seizu_core.graph.rows import json_size
from seizu_core.models.port import ToolSpec
from seizu_core.tools.registry import Toolbox
from seizu_core.types.frozen import Frozen

# Limit (turns): Past {} tools shown to the model, the oldest go.
MAX_TOOLS = 128  # The most that every provider accepts.


class _Disclosed(Frozen):
    names: list[str] = []


class Disclosure:
    """A tool that a skill or a search discloses stays shown for the session, or for the step."""

    def __init__(
        self, toolbox: Toolbox, transcript: Transcript, usual: Sequence[ToolSpec], max_bytes: int
    ) -> None:
        step_id = transcript.step_id
        self._key = f"disclosed:{transcript.turn_id}:{step_id}" if step_id else "disclosed"
        self._toolbox = toolbox
        self._state = transcript.working_state
        self._usual = usual
        self._max_bytes = max_bytes
        self._names = (self._state.get(self._key, _Disclosed) or _Disclosed()).names

    def add(self, names: Iterable[str]) -> None:
        # Those that are shown keep their places: any other order would void more of the cache.
        shown = {spec.name for spec in self.specs()}
        if new := [name for name in dict.fromkeys(names) if name not in shown]:
            self._names = [*(name for name in self._names if name not in new), *new][-MAX_TOOLS:]
            self._state.put(self._key, _Disclosed(names=self._names))

    @property
    def names(self) -> list[str]:
        """Return the names of the tools that are shown beyond the usual ones."""
        return [spec.name for spec in self.specs()[len(self._usual) :]]

    def specs(self) -> list[ToolSpec]:
        """Return the tools to show, without any that is gone or that the role has lost."""
        usual = {spec.name for spec in self._usual}
        tools = (self._toolbox.offer(name) for name in self._names)
        # A skill may know an external tool by another name than the model does.
        more = [*{t.spec.name: t.spec for t in tools if t and t.spec.name not in usual}.values()]
        sizes = [json_size(asdict(spec)) for spec in more]
        while more and (sum(sizes) > self._max_bytes or len(usual) + len(more) > MAX_TOOLS):
            del more[0], sizes[0]
        return [*self._usual, *more]
