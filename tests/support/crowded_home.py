"""A home with far more saved queries and skills than a team would write."""

from itertools import cycle, product

from tests.support.acting import packed, plugin_files, skill_md

TOOLS, SKILLS = 1000, 100
_SUBJECTS = "bucket instance role user key image pod repository database volume".split()
_TRAITS = "public stale unencrypted untagged privileged orphaned shared costly exposed idle".split()
_TASKS = (
    "quarantine audit rotation handover review cleanup migration backup rollout recovery".split()
)


async def crowd(client):
    for team in range(TOOLS // 100):
        tools = [_tool(subject, trait, team) for subject, trait in product(_SUBJECTS, _TRAITS)]
        toolset = {"toolset_id": f"team{team}", "tools": tools}
        await client.call("toolsets__import", {"toolset": toolset})
    files = {}
    for number, task, subject in zip(range(SKILLS), cycle(_TASKS), sorted(_SUBJECTS * 10)):
        name, tools = f"{task}-{number}", [f"team0__{trait}_{subject}" for trait in _TRAITS[:3]]
        about = f"Carry out the {task} of a {subject} for vendor {number}, and list what is left. "
        text = skill_md(name, "Run each tool, and compare the rows.\n" * 50, tools, about * 3)
        files[f"skills/{name}/SKILL.md"] = text
    await client.call(
        "plugins__install", {"package_base64": packed(plugin_files("crowd", **files))}
    )


def _tool(subject, trait, team):
    return {
        "tool_id": f"{trait}_{subject}",
        "description": f"Each {trait} {subject} that team {team} owns, by account and region.",
        "examples": [f"Which {subject}s of team {team} are {trait}?", f"List {trait} {subject}s"],
        "cypher": f"MATCH (a:AWSAccount)-[:RESOURCE]->(n:S3Bucket)\nWHERE n.{trait} = true AND "
        "($account IS NULL OR a.name = $account)\nRETURN n.name AS name, a.name AS account, "
        "n.region AS region ORDER BY name",
        "parameters": [{"name": "account", "type": "string", "required": False}],
    }
