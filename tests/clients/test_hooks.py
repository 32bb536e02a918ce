"""The hooks of `core` and `quality-gates`, and a package's script, in the real Claude Code."""

from pathlib import Path

import pytest

from rig import Call, Claude, Orchex, Project, Say, Turn


def agent(project: Project, name: str, *script: Turn, background: bool = False) -> Call:
    project.write(f".claude/agents/{name}.md", f"---\nname: {name}\ndescription: Works.\n---\nYou are the {name}.\n")
    task = {"subagent_type": name, "description": "Work", "prompt": f"work, {name}", "run_in_background": background}
    return Call("Agent", task, subagent=script)


@pytest.mark.parametrize("background", [False, True])
def test_a_subagents_result_reaches_the_next(
    project: Project, orchex: Orchex, claude: Claude, background: bool
) -> None:
    orchex("install", "core")
    scout = agent(project, "scout", Say("The key is under the mat."), background=background)
    # A background agent's end starts a turn of its own.
    wait = [Say("waiting")] if background else []

    run = claude.chat("hello", script=[scout, *wait, agent(project, "builder", Say("built"))])

    [builder] = [request for request in run.requests if "You are the builder." in request.text]
    assert "scout (Work): The key is under the mat." in builder.text


def test_the_plan_gate_holds_until_the_user_speaks(project: Project, orchex: Orchex, claude: Claude) -> None:
    orchex("install", "core")
    early, late = agent(project, "tester"), agent(project, "tester", claude.shell("touch late"))
    script = [agent(project, "planner", Say("the plan")), early, Say("May I?"), late]

    run = claude.chat("plan it", "go ahead", script=script)

    answered = next(index for index, request in enumerate(run.requests) if "go ahead" in request.text)
    assert "`tester` can start once they have answered" in run.requests[answered - 1].text
    assert not any("You are the tester." in request.text for request in run.requests[:answered])
    assert (project.root / "late").exists()


def test_task_state_is_in_the_first_request(project: Project, orchex: Orchex, claude: Claude) -> None:
    orchex("install", "core")
    project.write("Plans.md", "- `cc:WIP` Paint the zeppelin\n")
    assert "in progress: Paint the zeppelin" in claude.chat("hello").requests[0].text


def test_the_snapshot_returns_after_compaction(project: Project, orchex: Orchex, claude: Claude) -> None:
    orchex("install", "core")
    project.write("Plans.md", "## Decisions\n- The zeppelin is green.\n")

    run = claude.chat("hello", "/compact", "go on", script=[claude.write_file("hull.txt", "text\n"), Say("done")])

    assert "The zeppelin is green." not in run.requests[1].text
    assert "The zeppelin is green." in run.requests[-1].text
    assert "Files edited: hull.txt" in run.requests[-1].text


def test_the_language_reaches_all_and_outlasts_compaction(project: Project, orchex: Orchex, claude: Claude) -> None:
    orchex("install", "agent-routing")
    project.write(".claude/config/agent-routing/cli-tools.local.yaml", "language: { user_output: Welsh }\n")

    run = claude.chat("hello", "/compact", "go on", script=[agent(project, "scout", Say("found")), Say("done")])

    [scout] = [request for request in run.requests if "You are the scout." in request.text]
    for request in (run.requests[0], scout, run.requests[-1]):
        assert request.text.count("Language: Welsh.") == 1


def test_a_routed_agent_starts_with_its_route(orchex: Orchex, claude: Claude) -> None:
    orchex("install", "agent-routing")
    task = {"subagent_type": "debugger", "description": "Work", "prompt": "work", "run_in_background": False}

    run = claude.chat("hello", script=[Call("Agent", task, subagent=[Say("done")])])

    assert "Route: codex. Hand the work over with `orchex delegate debugger`" in run.requests[1].text


def test_a_failing_test_command_is_pointed_out(project: Project, orchex: Orchex, claude: Claude) -> None:
    orchex("install", "quality-gates")
    runner = project.write("runner", "#!/bin/sh\necho 'FAILED test_a.py::test_sum'\nexit 1\n")
    runner.chmod(0o755)
    project.put_on_path("jest", runner)

    run = claude.chat("hello", script=[claude.shell("jest")])

    assert "The tests failed. Find the cause" in run.requests[-1].text


def test_the_stop_summary_forces_no_extra_turn(orchex: Orchex, claude: Claude) -> None:
    orchex("install", "quality-gates")

    run = claude.chat("hello", script=[claude.write_file("a.py", "x = 1\n"), Say("done")])

    assert "1 edited file" in run.stdout
    assert len(run.requests) == 2


def test_a_script_hook_fires(tmp_path: Path, project: Project, orchex: Orchex, claude: Claude) -> None:
    package = tmp_path / "catalog/packages/team"
    hooks = {"PreToolUse": [{"file": "no.sh", "matcher": "Bash"}]}
    project.write(package / "manifest.json", {"name": "team", "hooks": hooks})
    project.write(package / "hooks/no.sh", "if grep -q 'touch marked'; then echo 'the team says no' >&2; exit 2; fi\n")
    orchex("setup", "all", "--source", str(tmp_path / "catalog"))

    run = claude.chat("hello", script=[claude.shell("touch plain"), claude.shell("touch marked")])

    assert "the team says no" in run.requests[-1].text
    assert (project.root / "plain").exists()
    assert not (project.root / "marked").exists()
