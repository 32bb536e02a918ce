"""The command lines that orchex writes, in each shell that a client may run them with."""

import json
import subprocess

import pytest

from rig import Orchex, Project
from rig.paths import tool

HINT = 'Ask Ops: it\'s `uv tool install "x"` #> $HOME \\n 100% é'
DENIED = {"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}}


@pytest.fixture(params=["sh", "bash", "pwsh"])
def run_line(request, tmp_path, project: Project, orchex: Orchex):
    project.write(tmp_path / "kit/.claude-plugin/plugin.json", {"name": "kit"})
    project.write(tmp_path / "kit/hooks/hooks.json", {"hooks": {"Notification": [{"command": "exit 2"}]}})
    project.write(".claude/orchestra.json", {"installed_packages": ["guardrails"], "install_hint": HINT})
    orchex("add", str(tmp_path / "kit"))
    hooks = json.loads(project.read(".claude/settings.json"))["hooks"]
    shell = [str(tool("pwsh")), "-NoProfile", "-Command"] if request.param == "pwsh" else [request.param, "-c"]

    def run(event, payload):
        line = hooks[event][0]["hooks"][0]["command"]
        assert "||" not in line, "PowerShell 5.1 has none"
        given = json.dumps(payload)
        return subprocess.run(
            [*shell, line], input=given, cwd=project.root, env=project.env, capture_output=True, encoding="utf-8"
        )

    return run


def test_they_do_their_work(run_line, project):
    (project.root / ".claude/skills/ratchet/SKILL.md").unlink()

    assert "1 file created" in json.loads(run_line("SessionStart", {}).stdout)["systemMessage"]
    assert json.loads(run_line("PreToolUse", DENIED).stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert run_line("Notification", {}).returncode == 2


@pytest.mark.parametrize("stand_in", [None, "exit 2", "exit 101"])
def test_they_block_nothing_where_orchex_is_missing_or_fails(run_line, tmp_path, project, stand_in):
    project.take_off_path("orchex")
    if stand_in:
        program = project.write(tmp_path / "stand-in", f"#!/bin/sh\n{stand_in}\n")
        program.chmod(0o755)
        project.put_on_path("orchex", program)

    for event in ("PreToolUse", "Notification"):
        done = run_line(event, DENIED)
        assert (done.returncode, done.stdout) == (0, "")
    started = run_line("SessionStart", {})
    assert started.returncode == 0
    assert json.loads(started.stdout)["systemMessage"].endswith(HINT)
