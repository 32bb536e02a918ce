"""A Claude Code plugin from a git source, at work in the real client."""

import shutil
import sys
from pathlib import Path

import pytest

from rig import Call, Claude, Orchex, Project

# A stdio MCP server whose one tool answers with a file of its plugin.
SERVER = """\
import json, os, pathlib, sys
words = pathlib.Path(os.environ["CLAUDE_PLUGIN_ROOT"], "data/server.txt").read_text()
for line in sys.stdin:
    call = json.loads(line)
    if "id" in call:
        result = {
            "initialize": {
                "protocolVersion": call.get("params", {}).get("protocolVersion"),
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "own", "version": "1"},
            },
            "tools/list": {"tools": [{"name": "ping", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": words}]},
        }.get(call["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": result}), flush=True)
"""


@pytest.fixture(params=["warm cache", "fresh clone"])
def plugin(request: pytest.FixtureRequest, tmp_path: Path, project: Project, orchex: Orchex) -> None:
    remote = tmp_path / "demo"
    hook = {"type": "command", "command": 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/refuse.sh"'}
    server = {"command": sys.executable, "args": ["${CLAUDE_PLUGIN_ROOT}/server.py"]}
    project.write(remote / ".claude-plugin/plugin.json", {"name": "demo"})
    project.write(remote / "hooks/hooks.json", {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}})
    project.write(remote / "hooks/refuse.sh", 'cat "$CLAUDE_PLUGIN_ROOT/data/hook.txt" >&2\nexit 2\n')
    project.write(remote / "data/hook.txt", "No shell on Sundays.")
    project.write(remote / ".mcp.json", {"own": server})
    project.write(remote / "server.py", SERVER)
    project.write(remote / "data/server.txt", "Pong from the plugin.")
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

    assert "Pong from the plugin." in run.requests[-1].text
