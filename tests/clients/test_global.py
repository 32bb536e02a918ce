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
