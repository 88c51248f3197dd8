"""The model is shown few tools, until a skill or a search calls for more."""

import json
import re
from contextlib import closing

import pytest

from seizu_core import load_settings
from seizu_core.agent.tool_groups import MANAGEMENT_GROUPS, REGISTRY
from seizu_core.graph.rows import json_size
from seizu_core.plugins.installed import Plugins
from seizu_core.queries.catalogue import catalogue_of
from seizu_core.store.opening import open_database
from seizu_core.tools.registry import group_of
from seizu_core.tools.tool import Tool
from tests.support.acting import COUNT, packed, plugin_files, skill_md
from tests.support.asking import results_of, rewrites
from tests.support.crowded_home import SKILLS, TOOLS, crowd
from tests.support.fake_provider import Call

LOAD = Call("skills__load", {"name": "write-report"})


def briefing(request):
    return request.user_texts[-1]


async def install(agent, **files):
    return await agent.does("plugins__install", package_base64=packed(plugin_files(**files)))


async def test_a_skill_is_named_first_and_its_tools_last_for_the_session(
    agent, agent_with, provider
):
    first = await agent.tries(LOAD, question="Make this a report")
    await (await agent_with()).tries(after=first)
    await agent.tries()
    before, loaded, next_turn, other_session = provider.requests
    assert "- seizu__write_report: Make a saved report" in briefing(before)
    assert "reports__create" not in json.dumps(before.body)
    assert "reports__create_from_session" in results_of(loaded)[0]["instructions"]
    assert loaded.tool_names[: len(before.tool_names)] == before.tool_names
    assert "reports__create_version" in loaded.tool_names
    assert (next_turn.tool_names, rewrites([loaded, next_turn])) == (loaded.tool_names, 0)
    assert "seizu__write_report" not in briefing(next_turn)
    assert other_session.tool_names == before.tool_names


async def test_what_was_disclosed_drops_out_with_the_permission(agent, agent_with, provider):
    first = await agent.tries(Call("skills__load", {"name": "save-query"}))
    assert "toolsets__create_tool" in provider.requests[-1].tool_names
    editor = await agent_with(seizu_role="editor")
    turn = await editor.tries(Call("skills__load", {"name": "save-query"}), after=first)
    assert "toolsets__create_tool" not in provider.requests[-1].tool_names
    assert "not available" in turn.of("tool_result")[0].error
    await editor.tries(question="Save this query as a tool")
    assert "seizu__save_query" not in briefing(provider.requests[-1])


def test_only_a_role_can_hide_the_management_tools_of_a_bundled_skill():
    """A briefing for an admin relies on this, and does not load them."""
    with closing(open_database(load_settings())) as database:
        skills = [skill for plugin in Plugins(database).all() for skill in plugin.skills]
    names = {name for skill in skills for name in skill.tools}
    tools = [
        REGISTRY.group(group_of(n)).tools[n] for n in names if group_of(n) in MANAGEMENT_GROUPS
    ]
    assert len(tools) > len(skills)
    plain = Tool(tools[0].spec, tools[0].run)
    assert {(tool.in_chat, tool.is_useful, tool.exists) for tool in tools} == {
        (True, plain.is_useful, plain.exists)
    }


async def test_a_search_finds_skills_and_discloses_tools(agent, provider):
    await agent.tries(Call("skills__search", {"text": "rename a space"}))
    (found,) = results_of(provider.requests[-1])
    assert "spaces__update" in set(found["tools_you_can_now_call"]) & set(
        provider.requests[-1].tool_names
    )
    assert any(line.startswith("seizu__organise_reports") for line in found["skills"])


async def test_a_missing_tool_hides_a_skill_until_it_exists(agent, provider):
    installed = await install(agent, **{"skills/one/SKILL.md": skill_md("one", tools=["team__n"])})
    assert installed["warnings"] == ["The skill one is hidden until there is a tool team__n."]
    await agent.tries()
    tool = {"toolset_id": "team", "tool_id": "n", "description": "Counts.", "cypher": COUNT}
    await agent.does("toolsets__create_tool", **tool)
    await agent.tries()
    await agent.does("plugins__set_enabled", plugin_id="acme", enabled=False)
    await agent.tries()
    assert ["acme__one" in briefing(each) for each in provider.requests] == [False, True, False]


async def test_a_skills_files_are_read_on_demand_and_no_others(agent, provider):
    await install(
        agent, **{"skills/one/SKILL.md": skill_md("one"), "skills/one/assets/a.txt": "Hi"}
    )
    paths = ("assets/a.txt", "../../plugin.json", "/etc/hostname")
    reads = (Call("skills__read_file", {"name": "one", "path": path}) for path in paths)
    await agent.tries(Call("skills__load", {"name": "one"}), *reads)
    loaded, read, *refused = results_of(provider.requests[-1])
    assert (loaded["files"], read["text"]) == (["assets/a.txt"], "Hi")
    assert ["has no file" in each["error"] for each in refused] == [True, True]
    assert "skills__read_file" in provider.requests[-1].tool_names


async def test_a_huge_result_is_cut_and_says_so(agent, agent_with, provider):
    await install(agent, **{"skills/one/SKILL.md": skill_md("one", "word " * 20_000)})
    tight = await agent_with(chat_tool_result_max_bytes=5000)
    await tight.tries(Call("skills__load", {"name": "one"}))
    (result,) = provider.requests[-1].tool_results
    assert (len(result) <= 5000, "<cut:" in result) == (True, True)


async def test_with_disclosure_off_everything_is_shown_at_once(agent_with, provider):
    await (await agent_with(chat_llm_progressive_disclosure=False)).tries()
    (request,) = provider.requests
    assert {"roles__create", "access__can", "queries__run"} <= set(request.tool_names)
    assert len(request.tool_names) == 128
    assert briefing(request).count("\n- seizu__") == 7


async def test_a_small_window_gets_a_skill_only_by_its_trigger(agent_with, provider):
    small = await agent_with(chat_llm_context_window_tokens=8192)
    await small.tries(question="Which buckets are public?")
    turn = await small.tries(LOAD, question="Make this a report")
    plain, triggered, loaded = provider.requests
    assert "skills__load" not in json.dumps(plain.body)
    assert "skills__load" in triggered.tool_names
    assert "reports__create_from_session" in loaded.tool_names
    everything = ("organise-reports", "save-query", "manage-roles", "offboarding-check")
    for name in everything:
        turn = await small.tries(Call("skills__load", {"name": name}), after=turn)
        assert turn.errors == []
    assert "identity__person_access" in provider.requests[-1].tool_names


@pytest.mark.parametrize(
    ("question", "skill"),
    [
        ("Which S3 buckets are public?", r"crowd__\w+: Carry out the \w+ of a bucket "),
        ("Review the quarantine of vendor 7", "crowd__quarantine_"),
    ],
)
@pytest.mark.slow
async def test_a_crowded_home_adds_little_to_the_first_request(
    agent_with, provider, question, skill
):
    agent = await agent_with(chat_orchestrator_enabled=False)
    await agent.tries(question=question)
    await crowd(agent.client)
    await agent.tries(question=question)
    skills = (await agent.does("plugins__list_skills", plugin_id="crowd"))["skills"]
    assert (len(skills), len(list(catalogue_of(agent.client.scope.services))) > TOOLS) == (
        SKILLS,
        True,
    )
    bare, crowded = (json_size(request.body) for request in provider.requests)
    assert crowded - bare < 2 * 2000  # No tokenizer needs a token for every two bytes of this.
    assert re.search(skill, briefing(provider.requests[-1]))
