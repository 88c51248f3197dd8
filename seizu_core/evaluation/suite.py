"""A suite: questions, each with the rows that answer it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from seizu_core.errors import InputFileError, UsageError
from seizu_core.evidence.caveats import answering_evidence
from seizu_core.extensions.plugins import bundled_folder
from seizu_core.frozen import Frozen
from seizu_core.settings.config_file import describe_problem
from seizu_core.store.sessions import Session
from seizu_core.store.turns import StoredTurn
from seizu_core.text import closest, did_you_mean
from seizu_core.yaml_file import YamlFile
from seizu_core.yaml_text import as_yaml

_STRICT = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [] if value is None else [value]


Texts = Annotated[list[str], BeforeValidator(_listed)]


class Case(Frozen):
    model_config = _STRICT

    id: str = ""
    question: str = Field(min_length=1)
    tags: Texts = []
    note: str | None = None
    cypher: Texts = []
    """Reference queries. The rows of any one are a right answer."""
    params: dict[str, Any] = {}
    rows: list[Annotated[list[Any], BeforeValidator(_listed)]] | None = None
    unanswerable: bool = False

    @model_validator(mode="after")
    def _has_one_answer(self) -> Self:
        if bool(self.cypher) + (self.rows is not None) + self.unanswerable != 1:
            raise ValueError("give exactly one of `cypher`, `rows` and `unanswerable: true`")
        if len({len(row) for row in self.rows or ()}) > 1 or [] in (self.rows or ()):
            raise ValueError("every row must have the same columns")
        return self


class Suite(Frozen):
    model_config = _STRICT

    name: str = ""
    description: str | None = None
    graph: str | None = None
    cases: list[Case] = Field(min_length=1)


def load_suite(reference: str) -> Suite:
    """From a file, or by the name of a bundled suite."""
    bundled = {path.stem: path for path in bundled_folder().glob("*/evals/*.yaml")}
    path = Path(reference) if Path(reference).is_file() else bundled.get(reference)
    if path is None:
        raise InputFileError(
            f"There is no suite file {reference}.",
            hint=f"Name a YAML file, or a bundled suite: {', '.join(sorted(bundled))}.",
        )
    file = YamlFile(path)
    try:
        suite = Suite.model_validate(
            {"cases": file.data} if isinstance(file.data, list) else file.data
        )
    except ValidationError as error:
        raise _explained(file, error) from None
    cases = [c.model_copy(update={"id": c.id or str(n)}) for n, c in enumerate(suite.cases, 1)]
    ids = [case.id for case in cases]
    for index, id_ in enumerate(ids):
        if ids.index(id_) != index:
            where = file.place(("cases", index))
            raise InputFileError(f"{where}: the id {id_!r} is used twice.", hint="Rename one.")
    return suite.model_copy(update={"name": suite.name or path.stem, "cases": cases})


def suite_from_session(session: Session, turns: Sequence[StoredTurn]) -> str:
    """YAML with a case for each answered turn, whose reference is the query that it rested on."""
    cases = []
    for number, turn in enumerate(turns, start=1):
        found = [e for e in answering_evidence(turn.result) if e.query] if turn.result else []
        if found:
            last, case = found[-1], {"id": f"{session.id}-{number}", "question": turn.question}
            reference = {"cypher": last.query} | ({"params": last.params} if last.params else {})
            cases.append(case | ({"unanswerable": True} if last.inconclusive else reference))
    if not cases:
        raise UsageError(f"No answer in session {session.id} rests on a query.")
    suite = {"name": session.title, "graph": session.graph, "cases": cases}
    return as_yaml(suite)


def _explained(file: YamlFile, error: ValidationError) -> InputFileError:
    problems = error.errors()
    problem = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
    field = next((part for part in reversed(problem["loc"]) if isinstance(part, str)), "the file")
    near = closest(field, [*Case.model_fields, *Suite.model_fields], limit=1)
    unknown = problem["type"] == "extra_forbidden"
    cause = (
        "it is not a field"
        if unknown
        else describe_problem(problem["msg"]).partition(" or instance")[0]
    )
    return InputFileError(
        f"{file.place(problem['loc'])}: {field}: {cause}.",
        hint=did_you_mean(near * unknown)
        or "A suite has `cases`, each with a `question` and its `cypher`.",
    )
