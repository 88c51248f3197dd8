"""Queries and model calls produce these. The field names are JSON that scripts depend on."""

from operator import not_
from typing import Any, Literal, TypeAlias, get_args

from pydantic import Field, model_validator

from seizu_core.types.frozen import Frozen
from seizu_core.util.text import counted

_WrongRows: TypeAlias = Literal[
    "inflated_aggregate",
    "optional_match_counted",
    "optional_match_filter",
    "limit_hid_rows",
    "limit_before_filter",
    "nulls_first",
    "compared_as_text",
    "unit_mismatch",
    "all_traffic_missed",
]
WarningCode: TypeAlias = Literal[
    "unknown_label",
    "unknown_relationship",
    "unknown_property",
    "wrong_direction",
    "value_not_found",
    "type_mismatch",
    "missed_flag",
    "null_excluded",
    "stale_data",
    "costly_plan",
    "unchecked",
    "keyword_only",
    _WrongRows,
    "stale_aggregate",
    "unseen_data",
    "one_provider",
]
EvidenceKind: TypeAlias = Literal["cypher", "passage", "analysis", "external", "code"]
_WRONG_ASSUMPTIONS = (
    "unknown_label",
    "unknown_relationship",
    "unknown_property",
    "wrong_direction",
    "type_mismatch",
    "missed_flag",
)


class QueryWarning(Frozen):
    code: WarningCode
    message: str
    suggestions: list[str] = []
    subject: str = Field(default="", exclude=True)
    """This is the label or value that was not found. It is not stored."""

    @property
    def casts_doubt(self) -> bool:
        """Return True if an empty result with this warning may be due to a wrong query."""
        near_value = self.code == "value_not_found" and bool(self.suggestions)
        return near_value or self.spoils_rows or self.code in _WRONG_ASSUMPTIONS

    @property
    def spoils_rows(self) -> bool:
        """Return True if the query gave other rows than its author can have meant."""
        return self.code in get_args(_WrongRows)

    def __str__(self) -> str:
        if not self.suggestions:
            return self.message
        heading = "Try" if self.spoils_rows or self.code == "stale_aggregate" else "Closest"
        return f"{self.message} {heading}: {', '.join(self.suggestions)}"


class Coverage(Frozen):
    """This says what a read examined, and what it could not see."""

    labels: list[str] = []
    """The examined things have these labels."""
    noun: str = ""
    """This names one such thing in plain words, such as "bucket" or "IAM role"."""
    examined: int | None = None
    """The read looked at this many things."""
    matched: int | None = None
    """This many of them are in the result for certain, where that can be told."""
    gaps: list[str] = []
    """Each clause says what could hide a finding, as in "3 of 5 volumes have no `encrypted`"."""
    remedy: str = ""
    """This sentence says what would close the gaps."""


class Basis(Frozen):
    """This says what a result rests on. Code works it out, and never a model."""

    status: Literal["rows", "none", "unknown", "no_query"]
    summary: str


NO_QUERY = Basis(status="no_query", summary="No query: this says nothing about your estate")
UNFINISHED = Basis(status="unknown", summary="Cannot tell: the turn did not finish.")


class QueryResult(Frozen):
    columns: list[str] = []
    rows: list[list[Any]] = []
    truncated: bool = False
    warnings: list[QueryWarning] = []
    coverage: Coverage | None = Field(default=None, exclude_if=not_)


class ResultFile(Frozen):
    """This says where the sandbox has a result's rows."""

    path: str
    rows: int
    size: int
    truncated: bool


class Evidence(Frozen):
    """Evidence is the result of one read. It has rows, or else `detail`, as for the schema."""

    id: str
    kind: EvidenceKind = "cypher"
    tool: str
    arguments: dict[str, Any]
    query: str | None = None
    params: dict[str, Any] = {}
    columns: list[str] = []
    rows: list[list[Any]] = []
    truncated: bool = False
    warnings: list[QueryWarning] = []
    coverage: Coverage | None = Field(default=None, exclude_if=not_)
    detail: dict[str, Any] | None = None
    masked: int = 0
    """This many secrets were hidden in it."""
    inconclusive: bool = False
    """This is True if it is empty for a reason that may be a wrong query or missing data."""
    vault_ids: list[str] = Field(default=[], exclude_if=not_)
    """It was read from these vaults, if it is not from the graph."""
    file: ResultFile | None = Field(default=None, exclude_if=not_)
    """The sandbox has the rows in this file. If it has more than `rows`, `truncated` is set."""
    images: list[str] = Field(default=[], exclude=True)
    """These are for the model, and are stored with its message."""
    basis: Basis = UNFINISHED
    withdrawn: str = Field(default="", exclude_if=not_)
    """If the model took the result back as wrong, this is the reason that it gave."""

    @model_validator(mode="before")
    @classmethod
    def _from_database_version_8(cls, stored: Any) -> Any:
        """Give a kind and a basis to evidence that was stored without them."""
        if not isinstance(stored, dict) or "kind" in stored:
            return stored
        tool, rows = stored.get("tool", ""), stored.get("rows", [])
        kind = "cypher" if stored.get("query") or tool.startswith("graph__") else "external"
        kind = "code" if tool.startswith("sandbox__") else kind
        basis = {"status": "rows", "summary": counted(len(rows), "row")}
        if stored.get("inconclusive"):
            basis = {"status": "unknown", "summary": "Cannot tell: the graph lacked something."}
        elif not rows and stored.get("detail") is None:
            basis = {"status": "none", "summary": "None found"}
        return {"kind": "passage" if stored.get("vault_ids") else kind, "basis": basis} | stored

    @property
    def is_finding(self) -> bool:
        """Return False for a look at the schema or at a query's plan."""
        return self.kind != "cypher" or self.detail is None

    @property
    def is_cut(self) -> bool:
        """Return True if rows were lost. Those in a file of the sandbox are not."""
        return self.file.truncated if self.file else self.truncated

    @property
    def given_params(self) -> dict[str, Any]:
        return {name: value for name, value in self.params.items() if value is not None}

    @property
    def keyed_rows(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    @property
    def numbered_rows(self) -> list[list[Any]]:
        """Return the rows, each starting with the number by which it is cited."""
        return [[number, *row] for number, row in enumerate(self.rows, start=1)]

    @property
    def doubts(self) -> list[QueryWarning]:
        """Return the warnings that make the evidence inconclusive."""
        if not self.inconclusive:
            return []
        wrong = [warning for warning in self.warnings if warning.casts_doubt]
        if wrong or (self.coverage and self.coverage.gaps and self.coverage.examined):
            return wrong
        return [w for w in self.warnings if w.code == "value_not_found"][:1]


class NodeReference(Frozen):
    """This finds a node again on either engine and after a sync, as an engine's id cannot."""

    labels: list[str]
    key: str
    value: str | int


class Citation(Frozen):
    evidence: str
    row: int | None = None
    """Rows are counted from 1. None cites the whole result."""
    record: str | None = Field(default=None, exclude_if=not_)
    """This is the id of the document, if the row is from one."""
    title: str | None = Field(default=None, exclude_if=not_)
    page: int | None = Field(default=None, exclude_if=not_)
    heading: str | None = Field(default=None, exclude_if=not_)
    nodes: list[NodeReference] = Field(default=[], exclude_if=not_)
    """The cited row holds these nodes."""

    @property
    def source(self) -> str:
        within = (self.heading or "").removeprefix(self.title or "").removeprefix(" › ")
        return ", ".join(
            filter(None, (self.title, f"page {self.page}" if self.page else "", within))
        )


class Remark(Frozen):
    """A remark is a caveat or an error."""

    code: str
    message: str


class Usage(Frozen):
    calls: int = 0
    input_tokens: int = 0
    """This counts all input, including what the provider read from or wrote to its cache."""
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float | None = 0.0
    """This is None when some call's model has no known price."""
    partial_cost_usd: float = Field(default=0, exclude_if=not_)
    """When `cost_usd` is None, this is what the calls with a known price cost."""
    estimated: bool = False
    """This is True when the provider did not report the tokens of some call."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def known_cost_usd(self) -> float:
        return self.partial_cost_usd if self.cost_usd is None else self.cost_usd

    def __add__(self, other: "Usage") -> "Usage":
        known = round(self.known_cost_usd + other.known_cost_usd, 10)
        is_whole = self.cost_usd is not None and other.cost_usd is not None
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cache_read_tokens=self.cache_read_tokens + other.cache_read_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
            cost_usd=known if is_whole else None,
            partial_cost_usd=0 if is_whole else known,
            estimated=self.estimated or other.estimated,
        )
