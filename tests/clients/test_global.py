"""The user tier, as Claude Code meets it. Each scripted call is harmless if its guard fails."""

import pytest

from rig import Call, Claude, Orchex, Project


@pytest.mark.parametrize("in_both_tiers", [False, True])
def test_a_global_guard_fires_once(project: Project, orchex: Orchex, claude: Claude, in_both_tiers: bool) -> None:
    orchex("guard", "add", "no-marker", "--global", "--command", "touch marker", "--reason", "It upsets the otters.")
    if in_both_tiers:
        orchex("install", "guardrails")
    run = claude.chat("go", script=[claude.shell("touch marker"), claude.shell("touch other")])

    assert not (project.root / "marker").exists()
    assert (project.root / "other").exists()
    assert "It upsets the otters." in run.requests[1].text
    answers = [event["stdout"] for event in run.events if event.get("subtype") == "hook_response"]
    assert "".join(answers).count("[orchex guard no-marker]") == 1


def test_without_the_binary_the_deny_rule_holds(project: Project, orchex: Orchex, claude: Claude) -> None:
    orchex("install", "guardrails", "--global")
    (project.home / "bin/orchex").unlink()
    files = {".env": "KEY=walrus", "api/.env": "KEY=walrus", ".env.example": "KEY=placeholder"}
    reads = [Call("Read", {"file_path": str(project.write(path, text))}) for path, text in files.items()]
    run = claude.chat("go", script=reads)

    assert "orchex is not installed" in run.stdout
    assert "walrus" not in run.requests[-1].text
    assert "KEY=placeholder" in run.requests[-1].text


def install_counting_hooks(project: Project, orchex: Orchex) -> None:
    """A package that notes each of its events in `~/count`, a guard, and the user tier."""
    events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"]
    hooks = {event: [{"command": f'echo {event} >> "$HOME/count"'}] for event in events}
    project.write("harness/packages/team/manifest.json", {"name": "team", "hooks": hooks})
    project.write("api/file", "")
    orchex("source", "add", "harness")
    orchex("install", "team")
    orchex("guard", "add", "no-marker", "--command", "touch marker", "--reason", "It upsets the otters.")
    orchex("install", "guardrails", "--global")


@pytest.mark.parametrize("start", [".", "api"])
def test_each_start_runs_the_projects_hooks_once(project: Project, orchex: Orchex, claude: Claude, start: str) -> None:
    install_counting_hooks(project, orchex)
    claude.cwd = project.root / start
    run = claude.chat("go", script=[claude.shell("touch marker"), claude.shell("touch other")])

    assert not (claude.cwd / "marker").exists()
    assert "It upsets the otters." in run.requests[1].text
    ran = project.read(project.home / "count").split()
    assert ran == ["SessionStart", "UserPromptSubmit", "PreToolUse", "PreToolUse", "PostToolUse", "Stop"]


def test_a_subfolder_of_a_clone_gets_guards_and_no_code(project: Project, orchex: Orchex, claude: Claude) -> None:
    install_counting_hooks(project, orchex)
    project.git("add", "-A")
    project.git("commit", "-qm", "harness")
    project.git("clone", "-q", ".", str(project.home / "clone"))
    claude.cwd = project.home / "clone/api"
    run = claude.chat("go", script=[claude.shell("touch marker"), claude.shell("touch other")])

    assert not (claude.cwd / "marker").exists()
    assert (claude.cwd / "other").exists()
    assert not (project.home / "count").exists()
    answers = [event["stdout"] for event in run.events if event.get("subtype") == "hook_response"]
    assert "".join(answers).count("held back") == 1
