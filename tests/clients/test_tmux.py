"""The panes of `tmux-monitor`, in a real tmux on a socket in a private folder."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig import Call, Claude, Client, Codex, Orchex, Project, Say

SOCKET = "orchex-test"
Tmux = Callable[..., str]


@pytest.fixture
def tmux(project: Project, orchex: Orchex) -> Iterator[Tmux]:
    def call(*args: str) -> str:
        command = ["tmux", "-u", "-L", SOCKET, *args]
        return subprocess.run(command, env=project.env, capture_output=True, encoding="utf-8").stdout

    # A socket's path must be short, and pytest's folders are not.
    with tempfile.TemporaryDirectory() as folder:
        project.env["TMUX_TMPDIR"] = folder
        project.write(".claude/orchestra.json", {"targets": ["claude", "codex"]})
        orchex("install", "tmux-monitor")
        orchex("config", "set", "tmux-monitor", "socket", SOCKET)
        yield call
        call("kill-server")


def titles(tmux: Tmux) -> list[str]:
    return sorted(tmux("list-panes", "-a", "-F", "#{pane_title}").splitlines())


def screen(tmux: Tmux, showing: str) -> str:
    deadline = time.monotonic() + 20
    while showing not in (text := tmux("capture-pane", "-p", "-J")):
        assert time.monotonic() < deadline, text
        time.sleep(0.05)
    return text


def send(project: Project, orchex: Orchex, event: str, agent: str = "", **fields: object) -> str:
    common = {"session_id": "s", "transcript_path": str(project.home / "s.jsonl"), "agent_type": "scout"}
    return orchex("hook", event, stdin=json.dumps({**common, "agent_id": agent, **fields})).stdout


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_pane_follows_a_real_subagent(
    request: pytest.FixtureRequest, project: Project, orchex: Orchex, tmux: Tmux, name: str
) -> None:
    client: Client = request.getfixturevalue(name)
    work = [client.shell("echo sigh''ted"), Say("Land ahead.")]
    if isinstance(client, Claude):
        task = {"subagent_type": "general-purpose", "description": "survey", "prompt": "Go", "run_in_background": False}
        script = [Call("Agent", task, subagent=work)]
    else:
        assert isinstance(client, Codex)
        task = {"task_name": "survey", "message": "Go", "fork_turns": "none"}
        script = [Call("collaboration.spawn_agent", task, subagent=work), Call("collaboration.wait_agent", {})]
    # Without the client's SessionEnd, the panes stay to be looked at.
    file = ".claude/settings.json" if name == "claude" else ".codex/hooks.json"
    intent = json.loads(project.read(".claude/orchestra.json"))
    project.write(".claude/orchestra.json", intent | {"exclude": [f"{file}#/hooks/SessionEnd[orchex hook SessionEnd]"]})
    orchex("sync")

    client.chat("hello", script=script)

    *prompt, call, result, answer = map(str.strip, screen(tmux, showing="Land ahead.").strip().splitlines())
    assert prompt == (["> Go"] if name == "claude" else [])
    assert call.endswith(" echo sigh''ted")
    assert result.endswith(" sighted")
    assert answer == "Land ahead."
    [title] = titles(tmux)
    assert title.startswith("done: survey (")


def test_a_pane_shows_what_is_appended_and_goes_with_the_session(project: Project, orchex: Orchex, tmux: Tmux) -> None:
    task = {"subagent_type": "scout", "description": "見る #(touch ran);"}
    send(project, orchex, "PreToolUse", tool_name="Agent", tool_input=task)
    assert f"tmux -L {SOCKET} attach" in send(project, orchex, "SubagentStart", "a1")
    assert titles(tmux) == ["見る  (touch ran)  (scout a1)"]

    with project.write(project.home / "s/subagents/agent-a1.jsonl", "not JSON\n").open("a") as transcript:
        for said in ("first", "\x1b[2Jsecond"):
            print(json.dumps({"type": "assistant", "message": {"content": said}}), file=transcript, flush=True)
            assert screen(tmux, showing=said[-5:]).startswith("first")

    send(project, orchex, "SessionEnd")
    assert titles(tmux) == []


def test_agents_that_start_together_each_get_a_pane(project: Project, orchex: Orchex, tmux: Tmux) -> None:
    agents = [f"a{number}" for number in range(8)]
    with ThreadPoolExecutor(len(agents)) as pool:
        list(pool.map(lambda agent: send(project, orchex, "SubagentStart", agent), agents))
    assert titles(tmux) == [f"(scout {agent})" for agent in agents]


@pytest.mark.parametrize("limit", [1, 2])
def test_a_finished_pane_makes_room(project: Project, orchex: Orchex, tmux: Tmux, limit: int) -> None:
    orchex("config", "set", "tmux-monitor", "max_panes", str(limit))
    for agent in ("a1", "a2", "a3"):
        send(project, orchex, "SubagentStart", agent)
        send(project, orchex, "SubagentStop", agent)
    assert titles(tmux) == ["done: (scout a2)", "done: (scout a3)"][-limit:]
