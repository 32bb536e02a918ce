"""A Claude Code plugin from a git source, at work in the real client."""

import shutil
import sys
from pathlib import Path

import pytest

from rig import Call, Claude, Orchex, Project, mcp_server

SERVER = mcp_server('open(os.environ["CLAUDE_PLUGIN_ROOT"] + "/data/server.txt").read()')
COMMAND = """\
---
allowed-tools: ["Bash(${CLAUDE_PLUGIN_ROOT}/say.sh:*)"]
---
Inline: !`${CLAUDE_PLUGIN_ROOT}/say.sh one`

```!
"${CLAUDE_PLUGIN_ROOT}/say.sh" two
```
"""


@pytest.fixture(params=["warm cache", "fresh clone"])
def plugin(request: pytest.FixtureRequest, tmp_path: Path, project: Project, orchex: Orchex) -> None:
    remote = tmp_path / "demo"
    hook = {"type": "command", "command": 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/refuse.sh"'}
    server = {"command": sys.executable, "args": ["${CLAUDE_PLUGIN_ROOT}/server.py"]}
    project.write(remote / ".claude-plugin/plugin.json", {"name": "demo"})
    groups = [{"matcher": matcher, "hooks": [hook]} for matcher in ("Bash", "mcp__plugin_demo_guarded__.*")]
    project.write(remote / "hooks/hooks.json", {"hooks": {"PreToolUse": groups}})
    project.write(remote / "commands/go.md", COMMAND)
    project.write(remote / "say.sh", '#!/bin/sh\necho "said $1"\n')
    (remote / "say.sh").chmod(0o755)
    project.write(remote / "hooks/refuse.sh", 'cat "$CLAUDE_PLUGIN_ROOT/data/hook.txt" >&2\nexit 2\n')
    project.write(remote / "data/hook.txt", "No shell on Sundays.")
    project.write(remote / ".mcp.json", {"own": server, "guarded": server})
    project.write(remote / "server.py", SERVER)
    project.write(remote / "data/server.txt", "from the plugin")
    for step in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message=plugin"]):
        project.git("-C", str(remote), *step)
    orchex("source", "add", remote.as_uri())
    orchex("install", "demo", "--yes")
    if request.param == "fresh clone":
        shutil.rmtree(project.home / ".cache/orchex")
        shutil.rmtree(project.root / ".claude/state")


@pytest.mark.usefixtures("plugin")
def test_its_hook_blocks_a_call(project: Project, claude: Claude) -> None:
    run = claude.chat("hello", script=[claude.shell("touch marker")])

    assert "No shell on Sundays." in run.requests[-1].text
    assert not (project.root / "marker").exists()


@pytest.mark.usefixtures("plugin")
def test_its_server_starts_from_the_plugins_folder(claude: Claude) -> None:
    run = claude.chat("hello", script=[Call("mcp__own__ping", {})], args=["--allowedTools=mcp__own__ping"])

    assert "pong from the plugin" in run.requests[-1].text


@pytest.mark.usefixtures("plugin")
def test_its_hook_sees_the_tools_of_its_server(claude: Claude) -> None:
    run = claude.chat("hello", script=[Call("mcp__guarded__ping", {})], args=["--allowedTools=mcp__guarded__ping"])

    assert "No shell on Sundays." in run.requests[-1].text


@pytest.mark.usefixtures("plugin")
def test_its_command_runs_inline_shell(claude: Claude) -> None:
    text = claude.chat("/go").requests[-1].text

    assert "said one" in text
    assert "said two" in text
