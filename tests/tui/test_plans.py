"""A plan in the thinking pane."""

from tests.support.acting import new_space
from tests.support.analyst import analyst_at
from tests.support.fake_provider import Reply
from tests.support.planning import COMPLEX, Planning, as_json, finding, step


async def test_a_step_holds_its_thinking_calls_and_verdicts_and_is_replayed(model):
    planning = Planning(model, step("a", "a"), step("b", for_each="a", goal="Do [/]b"))
    planning.workers["Do a"] = finding(thinking="Pondering.")
    verdicts = [{"passed": False, "reason": "Too thin."}]
    planning.verifier = lambda r: as_json(
        r, verdicts.pop() if verdicts else {"passed": True, "reason": "Good."}
    )
    shown = (
        "Plan · 4 of 4 steps passed",
        "Repaired: a depends on itself",
        "✓ larkspur-web-assets",
        "Do [/]b",
    )
    async with analyst_at(size=(100, 50)) as user:
        await user.asks(COMPLEX, *shown, "Thinking · 4 tool calls", "▸ ✓ a · try 2", "In sum [E1]")
        assert "Pondering" not in user.screen
        await user.presses("tab", *["up"] * 5, "enter")
        await user.sees("Pondering.", "▸ ✓ E1 · 3 rows", "Rejected: Too thin.", "Passed: Good.")
    async with analyst_at(size=(100, 50), resumes=True) as user:
        await user.sees(*shown)
        await user.presses("tab", *["up"] * 5, "enter")
        await user.sees("▸ ✓ E1 · 3 rows", "Found it [E1].", "Passed: Good.")
        assert "Pondering" not in user.screen


async def test_an_approval_inside_a_step_goes_on_with_the_same_plan(model):
    planning = Planning(model, step("a"), step("b"))
    planning.workers["Do a"] = lambda r: (
        Reply("Made.") if r.tool_results else Reply(calls=[new_space()])
    )
    async with analyst_at() as user:
        await user.says(COMPLEX, "Approve: Create the space Cloud")
        await user.presses("escape")
        await user.sees("? a · waiting", "✓ b")
        await user.presses("ctrl+y")
        await user.approves()
        await user.sees("Plan · 2 of 2 steps passed", "Changed Create the space Cloud")
        assert user.words.count("Plan ·") == 1
