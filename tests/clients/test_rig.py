"""The rig itself, without orchex. When a client's pin moves, these say whether the rig or orchex needs attention."""

import json

import pytest

from rig import Call, Claude, Client, Codex, Copilot, Fail, Gemini, OpenCode, Project, Say

HOOK_FILES = {
    "claude": (".claude/settings.json", "PreToolUse"),
    "codex": (".codex/hooks.json", "PreToolUse"),
    "gemini": (".gemini/settings.json", "BeforeTool"),
}
MODELS = ["scripted", "gpt-5.4"]
OPENCODE_GUARD = """\
export const Guard = async () => ({
  "tool.execute.before": async (_, { args }) => {
    if (args.command === "touch marked") throw new Error("stopped by the hook")
  },
})
"""


def test_scripted_tools_run_unless_a_hook_blocks_them(project: Project, client: Client) -> None:
    file, event = HOOK_FILES[client.name]
    guard = "if grep -q 'touch marked'; then echo 'stopped by the hook' >&2; exit 2; fi"
    project.write(file, {"hooks": {event: [{"hooks": [{"type": "command", "command": guard}]}]}})
    assert_only_the_marked_command_is_stopped(project, client)


@pytest.mark.parametrize("model", MODELS)
def test_copilot_runs_scripted_tools_unless_a_hook_blocks_them(project: Project, copilot: Copilot, model: str) -> None:
    denial = json.dumps({"permissionDecision": "deny", "permissionDecisionReason": "stopped by the hook"})
    guard = {"type": "command", "command": f"if grep -q 'touch marked'; then echo '{denial}'; fi"}
    project.write(".github/hooks/guard.json", {"version": 1, "hooks": {"PreToolUse": [guard]}})
    copilot.model = model
    assert_only_the_marked_command_is_stopped(project, copilot)


@pytest.mark.parametrize("model", MODELS)
def test_opencode_runs_scripted_tools_unless_a_plugin_blocks_them(
    project: Project, opencode: OpenCode, model: str
) -> None:
    project.write(".opencode/plugins/guard.js", OPENCODE_GUARD)
    opencode.model = model
    assert_only_the_marked_command_is_stopped(project, opencode)


def assert_only_the_marked_command_is_stopped(project: Project, client: Client) -> None:
    script = [client.shell("touch plain"), client.shell("touch marked"), client.write_file("note.txt", "text\n")]

    run = client.chat("the prompt", script=[*script, Say("the answer")])

    assert run.exit_code == 0, run.stderr
    assert len(run.requests) == 4
    assert "the prompt" in run.requests[0].text
    assert "stopped by the hook" in run.requests[-1].text
    assert "the answer" in json.dumps(run.events)
    assert (project.root / "plain").exists()
    assert not (project.root / "marked").exists()
    assert project.read("note.txt") == "text\n"


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini, Copilot, OpenCode])
def test_an_api_error_fails_the_client(project: Project, kind: type[Client]) -> None:
    client = kind(project)
    run = client.chat("hello", script=[Fail(400, "the complaint")])
    assert run.exit_code != 0
    assert "the complaint" in run.stdout + run.stderr


def test_a_run_sees_neither_our_environment_nor_a_network(claude: Claude, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("OUTER_VARIABLE", "1")
    assert "OUTER_VARIABLE" not in claude.run("env").stdout
    links = json.loads(claude.run("ip", "-json", "link", "show", "up").stdout)
    assert [link["ifname"] for link in links if link] == ["lo"]


def test_a_run_that_hangs_is_killed(claude: Claude) -> None:
    claude.timeout = 0.2
    with pytest.raises(TimeoutError, match="started"):
        claude.run("sh", "-c", "printf start; echo ed; sleep 60")


def test_claude_takes_follow_ups(claude: Claude) -> None:
    first, second = claude.chat("one", "the follow-up").requests
    assert "the follow-up" not in first.text
    assert "the follow-up" in second.text


def test_claude_subagents_follow_their_own_script(project: Project, claude: Claude) -> None:
    project.write(".claude/agents/scout.md", "---\nname: scout\ndescription: Looks.\n---\nYou are the scout.\n")
    task = {"subagent_type": "scout", "description": "Look", "prompt": "look", "run_in_background": False}
    assert_scout_ran(claude, Call("Agent", task, subagent=[Say("the findings")]))


def test_codex_subagents_follow_their_own_script(project: Project, codex: Codex) -> None:
    agent = 'name = "scout"\ndescription = "Looks."\ndeveloper_instructions = "You are the scout."\n'
    project.write(".codex/agents/scout.toml", agent)
    task = {"agent_type": "scout", "task_name": "look", "message": "look", "fork_turns": "none"}
    spawn = Call("collaboration.spawn_agent", task, subagent=[Say("the findings")])
    assert_scout_ran(codex, spawn, Call("collaboration.wait_agent", {"timeout_ms": 10_000}))


def test_gemini_subagents_follow_their_own_script(project: Project, gemini: Gemini) -> None:
    project.write(".gemini/agents/scout.md", "---\nname: scout\ndescription: Looks.\n---\nYou are the scout.\n")
    finish = Call("complete_task", {"result": "the findings"})
    assert_scout_ran(gemini, Call("invoke_agent", {"agent_name": "scout", "prompt": "look"}, subagent=[finish]))


def test_copilot_subagents_follow_their_own_script(project: Project, copilot: Copilot) -> None:
    project.write(".github/agents/scout.md", "---\nname: scout\ndescription: Looks.\n---\nYou are the scout.\n")
    task = {"agent_type": "scout", "name": "look", "description": "Look", "prompt": "look", "mode": "sync"}
    assert_scout_ran(copilot, Call("task", task, subagent=[copilot.shell("true"), Say("the findings")]), turns=2)


def test_opencode_subagents_follow_their_own_script(project: Project, opencode: OpenCode) -> None:
    project.write(".opencode/agents/scout.md", "---\nmode: subagent\ndescription: Looks.\n---\nYou are the scout.\n")
    task = {"subagent_type": "scout", "description": "Look", "prompt": "look"}
    assert_scout_ran(opencode, Call("task", task, subagent=[opencode.shell("true"), Say("the findings")]), turns=2)


def assert_scout_ran(client: Client, *script: Call, turns: int = 1) -> None:
    requests = client.chat("hello", script=script).requests
    scout = [request for request in requests if request.subagent]
    assert len(scout) == turns
    assert "You are the scout." in scout[0].text
    assert "the findings" in requests[-1].text
