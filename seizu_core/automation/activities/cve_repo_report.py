"""Implements `cve_repo_report`: a session for each repo, whose answer becomes its report."""

import asyncio
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from seizu_core.automation.activities import sessions
from seizu_core.automation.activities.cve_report_saving import require_may_save, save_report
from seizu_core.automation.context import ActivityContext, InputRows, remark_of
from seizu_core.types.results import Evidence, Remark
from seizu_core.types.turn_result import Outcome, TurnResult
from seizu_core.util.errors import BlockedError, SeizuError, UsageError
from seizu_core.util.text import compact_json, counted, shorten
from seizu_core.workflows.activity_types import CveRepoReportParameters
from seizu_core.workflows.runs import ActivityResult, Runs
from seizu_core.workflows.state import digest

COLUMNS = ["repo", "status", "is_new", "report_id", "version", "thread_id", "error"]
_HARMLESS = {"stale_data", "stale_aggregate", "null_excluded", "masked", "context_cut"}
_PROMPT = "Its input `repo` is the repo in the piped data."


class _Repo(Struct):
    name: str
    known: dict[str, Any]
    """Earlier runs saved the `handled` rows here, the report's id and version, and `tried`."""
    rows: list[dict[str, Any]] = []
    keys: set[str] = set()
    is_new: bool = True
    status: str = "left_out"
    session_id: str | None = None
    error: Remark | None = None

    def row(self) -> list[Any]:
        report = [self.known.get(name) for name in ("report_id", "version")]
        error = self.error and self.error.message
        return [self.name, self.status, self.is_new, *report, self.session_id, error]


async def report_on_repos(context: ActivityContext) -> ActivityResult:
    given, source = context.activity.parameters, context.input_rows()
    assert isinstance(given, CveRepoReportParameters)
    assert source, "it was saved with one"
    if source.proves_nothing:
        return source.not_run()
    return await _RepoReporter(context, given, source).run()


def _could_find(evidence: Evidence) -> bool:
    """Return True if this read could have shown a finding, unlike the time of the last sync."""
    is_of_the_graph = evidence.query or evidence.kind == "analysis"
    return bool(is_of_the_graph) and not evidence.tool.startswith("freshness__")


def _status_of(result: TurnResult) -> Outcome:
    """Count an answer on a cut result as a success, since another try would be cut too."""
    codes = {caveat.code for caveat in result.caveats} - _HARMLESS
    is_only_cut = (
        codes == {"truncated"} and result.basis.status == "rows" and not result.unsupported
    )
    return "success" if result.outcome == "partial" and is_only_cut else result.outcome


class _RepoReporter:
    def __init__(
        self, context: ActivityContext, given: CveRepoReportParameters, source: InputRows
    ) -> None:
        self._context, self._given, self._source = context, given, source
        self._known = context.state.read()
        self._repos: dict[str, _Repo] = {}
        self._nameless = 0
        for row in source.rows:
            self._add(row)
        for repo in self._repos.values():
            if repo.keys and repo.keys.issubset(repo.known.get("handled", ())):
                repo.is_new, repo.status = False, "success"
        # Those that were tried in vain come last, so that they cannot keep out the others.
        new = (repo for repo in self._repos.values() if repo.is_new)
        self._new = sorted(new, key=lambda repo: repo.known.get("tried", 0))

    async def run(self) -> ActivityResult:
        if self._source.is_whole:  # A row that goes and comes back is new again.
            for repo in self._repos.values():
                repo.known["handled"] = sorted(repo.keys & {*repo.known.get("handled", ())})
            self._known = {name: repo.known for name, repo in self._repos.items()}
            self._context.save_state(self._known)
        if chosen := self._new[: self._given.max_repos]:
            cap, queue = sessions.session_cap(self._context), enumerate(chosen)
            workers = min(self._given.concurrency, len(chosen))
            share = (self._context.budget_usd or 0) / workers
            async with asyncio.TaskGroup() as group:
                for _ in range(workers):
                    group.create_task(self._work(queue, share, cap))
        return self._result()

    def _add(self, row: dict[str, Any]) -> None:
        for column in (c for c in ("repo", *self._given.once_per) if c not in row):
            raise UsageError(
                f"{self._source.name} has no column {column}.", hint=f"Return one `AS {column}`."
            )
        if not isinstance(name := row["repo"], str) or not name.strip():
            self._nameless += 1
            return
        repo = self._repos.setdefault(name, _Repo(name, self._known.setdefault(name, {})))
        repo.rows.append(row)
        if key := [row[column] for column in self._given.once_per]:
            # Else all rows that lack a value would pass for the first, which has been handled.
            repo.keys.add(digest(row if None in key else key))

    async def _work(
        self, queue: Iterator[tuple[int, _Repo]], left: float, cap: float | None
    ) -> None:
        """Take repos from the queue. Each worker has its own budget, so none is spent twice."""
        while left >= sessions.LEAST_USD and (following := next(queue, None)):
            number, repo = following
            repo.known["tried"] = self._context.run.number
            self._context.save_state(self._known)
            try:
                await self._report(repo, number, left)
            except Exception as error:
                repo.status = "blocked" if isinstance(error, BlockedError) else "failure"
                repo.error = remark_of(error, self._context.run)
            if repo.status == "budget_exhausted" and left <= (cap or left):
                return
            left -= Runs(self._context.scope.database).spent_usd([repo.session_id or ""])

    async def _report(self, repo: _Repo, number: int, budget: float) -> None:
        require_may_save(self._context, repo.name)
        data = {"repo": repo.name, "complete": self._source.is_whole, "rows": repo.rows}
        title = f"CVE findings: {shorten(repo.name, 60)}"
        request = sessions.SessionRequest(_PROMPT, compact_json(data), title, budget, number=number)
        result = await sessions.run_session(self._context, self._given, request)
        repo.session_id, repo.status = result.session_id, _status_of(result)
        if repo.status != "success":
            why = " ".join(each.message for each in result.errors or result.caveats)
            code = result.errors[0].code if result.errors else result.outcome
            repo.error = Remark(code=code, message=shorten(why or result.basis.summary, 500))
        elif not (result.answer and any(map(_could_find, result.evidence))):
            raise SeizuError("The answer rests on no query for findings, so it was not saved.")
        else:
            saved = await save_report(self._context, repo.name, result)
            handled = sorted({*repo.keys, *repo.known.get("handled", ())})
            repo.known.update(report_id=saved["id"], version=saved["version"], handled=handled)
            del repo.known["tried"]
            self._context.save_state(self._known)  # At once, in case this process dies.

    def _result(self) -> ActivityResult:
        new, limit = self._new, self._given.max_repos
        saved = [repo for repo in new if repo.status == "success"]
        failed = [repo for repo in new if repo.error]
        unpaid = [repo for repo in new[:limit] if repo.status == "left_out"]
        earlier = len(self._repos) - len(new)
        parts = (
            f"Reported on {len(saved)} of {counted(len(new), 'repo')}." if new else "No new repo.",
            earlier and f"{earlier} had been handled before.",
            failed and f"{len(failed)} got no report.",
            new[limit:] and f"{len(new[limit:])} left out by max_repos.",
            unpaid and f"{len(unpaid)} left out, since budget_usd is used up.",
            self._nameless and f"{counted(self._nameless, 'row')} named no repo.",
            self._source.caveat,
        )
        is_whole = len(saved) == len(new) and self._source.is_whole and not self._nameless
        status: Outcome = "success" if is_whole else "partial"
        if unpaid or any(repo.status == "budget_exhausted" for repo in failed):
            status = "budget_exhausted"
        elif failed and not saved and all(r.status in ("failure", "blocked") for r in failed):
            status = "failure" if any(r.status == "failure" for r in failed) else "blocked"
        errors = [
            Remark(code=r.error.code, message=f"{shorten(r.name, 100)}: {r.error.message}")
            for r in new
            if r.error
        ]
        output = {"columns": COLUMNS, "rows": [repo.row() for repo in self._repos.values()]}
        summary = " ".join(part for part in parts if isinstance(part, str) and part)
        return ActivityResult(status=status, summary=summary, errors=errors, output=output)
