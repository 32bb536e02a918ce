"""A run of the real Claude Code, as `orchex report` tells it."""

import json

from rig import Call, Claude, Orchex, Project, Say


def test_a_scripted_run_ends_up_in_the_reports(project: Project, orchex: Orchex, claude: Claude) -> None:
    orchex("install", "route-audit", "guardrails")
    orchex("guard", "add", "no-marker", "--command", "touch marker")
    for name in ("typed", "chosen", "idle"):
        project.write(f".claude/skills/{name}/SKILL.md", "---\ndescription: Works.\n---\nWork.\n")
    project.write(".claude/agents/scout.md", "---\nname: scout\ndescription: Looks.\n---\nYou are the scout.\n")
    project.write(".claude/rules/brief.md", "Be brief.\n")
    project.write("pytest", "#!/bin/sh\necho '1 failed, password=otter'\nexit 1\n").chmod(0o755)
    task = {"subagent_type": "scout", "description": "Look", "prompt": "look", "run_in_background": False}
    script = [
        Call("Skill", {"skill": "chosen"}),
        Call("Agent", task, subagent=[Say("seen")]),
        claude.shell("touch marker"),
        claude.shell("./pytest"),
        Say("done"),
    ]

    claude.chat("/typed now", script=script)

    kpi, usage, log = (json.loads(orchex("report", name, "--json").stdout) for name in ("kpi", "usage", "log"))
    assert (kpi["sessions"], kpi["skipped_lines"], kpi["failed_hook_calls"]) == (1, 0, 0)
    assert kpi["blocks_by_guard"] == {"no-marker": 1}
    assert kpi["subagents"] == {"scout": 1}
    assert kpi["gates"] == {"run": 1, "passed": 0, "pass_rate": 0}
    assert kpi["routes"]["decisions"] == 1
    uses = {item["name"]: item["uses"] for item in usage["items"]}
    assert [uses[name] for name in ("typed", "chosen", "scout", "brief", "idle")] == [1, 1, 1, 1, 0]
    assert usage["unused"] == []
    skills = [(event["name"], event["by"]) for event in log["events"] if event["type"] == "skill"]
    assert skills == [("typed", "user"), ("chosen", "model")]
    [gate] = [event for event in log["events"] if event["type"] == "quality_gate"]
    assert "1 failed, password=[masked]" in gate["output"]
