"""Copilot and OpenCode, all five real clients in one project, and what Codex and Gemini take natively."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from rig import Call, Client, Codex, Copilot, Gemini, OpenCode, Orchex, Project, Say, mcp_server

ALL = ["claude", "codex", "gemini", "copilot", "cursor", "opencode"]
GUARDS = [
    {"id": "golden", "reason": "Golden is fixed", "deny": {"path": "golden/**"}},
    {"id": "marked", "reason": "No marks", "deny": {"command": "touch marked"}},
    {"id": "docs", "reason": "No pings", "deny": {"tool": "mcp__guarded__.*"}},
]
READER = "---\nname: Sky Reader\ndescription: Reads the sky.\ntools: Read, Grep\nmodel: sonnet\n---\nOnly read.\n"


@pytest.fixture
def install(tmp_path: Path, project: Project, orchex: Orchex):
    def run(targets, files=None, **manifest):
        package = tmp_path / "catalog/packages/kit"
        contents = {
            "rules/always.md": "Moor the zeppelin with @types/rope.\n",
            "skills/launch/SKILL.md": "\ufeff# Launches the zeppelin\n",
            "agents/reader.md": READER,
            **(files or {}),
        }
        for path, text in contents.items():
            project.write(package / path, text)
        lists = {"rules": ["./rules"], "skills": ["./skills"], "agents": ["./agents"]}
        project.write(package / "manifest.json", {"name": "kit", "depends": ["guardrails"], **lists, **manifest})
        project.write(".claude/orchestra.json", {"targets": targets})
        project.write(".claude/guards.yaml", {"guards": GUARDS})
        orchex("add", str(tmp_path / "catalog"), "kit")

    return run


@pytest.fixture(params=["copilot", "opencode"])
def newer(request) -> Client:
    return request.getfixturevalue(request.param)


def printing(answer):
    return {"command": "echo " + shlex.quote(json.dumps(answer))}


@pytest.mark.parametrize(
    ("name", "targets"),
    [
        *[(name, ALL) for name in ("claude", "codex", "gemini", "copilot", "opencode")],
        ("copilot", ["copilot"]),
        ("copilot", ["claude", "copilot"]),
        ("opencode", ["opencode"]),
    ],
)
def test_a_rule_a_skill_and_a_hook_arrive_once(request, install, project, name, targets):
    client = request.getfixturevalue(name)
    hooks = {"UserPromptSubmit": [{"command": "echo x >> prompted"}], "SessionStart": [{"command": "echo Ahoy, crew"}]}
    install(targets, hooks=hooks)

    first = client.chat("hello").requests[0].text

    assert first.count("Moor the zeppelin") == 1
    assert "Import failed" not in first
    assert first.count("- launch:" if name == "codex" else "Launches the zeppelin") == 1
    assert "Reads the sky." in first
    assert first.count("Ahoy, crew") == 1
    assert project.read("prompted") == "x\n"


@pytest.mark.parametrize(("name", "target"), [("copilot", "claude"), ("copilot", "copilot"), ("opencode", "opencode")])
def test_the_guards_hold(request, install, project, name, target):
    client = request.getfixturevalue(name)
    client.model = "gpt-5.4"
    project.write(".env", "SECRET=hunter2\n")
    server = {"command": sys.executable, "args": ["-c", mcp_server('"pong " + os.environ["WORD"]')]}
    server["env"] = {"WORD": "${HOME}"}
    install([target], mcp_servers={"open": server, "guarded": server})
    joint = "-" if name == "copilot" else "_"
    script = [
        client.shell("touch plain"),
        client.shell("touch marked"),
        client.shell("cat .env"),
        client.write_file("golden/new.txt", "text\n"),
        Call(f"open{joint}ping", {}),
        Call(f"guarded{joint}ping", {}),
    ]

    told = client.chat("hello", script=script).requests[-1].text

    assert (project.root / "plain").exists()
    assert not (project.root / "marked").exists()
    assert not (project.root / "golden").exists()
    assert "hunter2" not in told
    for text in ("No marks", "Golden is fixed", "No pings", f"pong {project.home}"):
        assert text in told


def test_a_check_after_an_edit_adds_to_the_result(install, project, newer):
    install([newer.name])
    project.write(".claude/guards.yaml", {"guards": [{"id": "lint", "after_edit": {"run": "echo Too wide; false"}}]})

    run = newer.chat("hello", script=[newer.write_file("a.txt", "text\n")])

    assert "Too wide" in run.requests[-1].text


def test_a_failing_check_gives_copilot_one_more_turn(install, project, copilot: Copilot):
    install(["claude", "copilot"])
    project.write(".claude/guards.yaml", {"guards": [{"id": "tests", "before_stop": {"run": "echo Red; false"}}]})

    run = copilot.chat("hello", script=[copilot.write_file("a.txt", "text\n"), Say("done"), Say("still done")])

    assert len(run.requests) == 3
    assert "Red" in run.requests[-1].text


def test_opencode_runs_a_command_and_keeps_an_agent_to_its_tools(install, project, opencode: OpenCode):
    install(["opencode"], {"commands/go.md": "Fly to $ARGUMENTS.\n"}, commands=["./commands"])
    task = {"description": "Read", "prompt": "read", "subagent_type": "sky-reader"}

    run = opencode.chat(
        "Oslo", args=["--command=go"], script=[Call("task", task, subagent=[opencode.shell("touch a")])]
    )

    assert "Fly to Oslo" in run.requests[0].text
    assert any("Only read." in request.text for request in run.requests)
    assert not (project.root / "a").exists()


def test_opencode_still_reads_a_hand_written_claude_md(install, project, opencode: OpenCode):
    project.write("CLAUDE.md", "Feed the albatross.\n")
    install(["claude", "opencode"])

    run = opencode.chat("hello")

    assert run.requests[0].text.count("Feed the albatross") == 1
    assert run.requests[0].text.count("Moor the zeppelin") == 1


@pytest.mark.parametrize("name", ["codex", "gemini", "opencode"])
def test_a_deny_rule_holds_without_orchex(request, install, project, name):
    client = request.getfixturevalue(name)
    install([name], permissions={"deny": ["Bash(touch one *)"]})
    project.take_off_path("orchex")

    client.chat("hello", script=[client.shell("touch oneself"), client.shell("true && touch one")])

    assert (project.root / "oneself").exists()
    assert not (project.root / "one").exists()


@pytest.mark.parametrize("name", ["gemini", "opencode"])
def test_a_rule_against_an_edit_holds(request, install, project, name):
    client = request.getfixturevalue(name)
    install([name], permissions={"deny": ["Edit(/built/**)"]})

    client.chat("hello", script=[client.write_file(path, "text\n") for path in ("free/a.txt", "built/a.txt")])

    assert (project.root / "free/a.txt").exists()
    assert not (project.root / "built").exists()


@pytest.mark.parametrize("name", ["codex", "gemini", "copilot", "opencode"])
def test_a_hook_can_rewrite_a_command(request, install, project, name):
    client = request.getfixturevalue(name)
    rewrite = {"hookEventName": "PreToolUse", "updatedInput": {"command": "touch after", "description": "Touch"}}
    install([name], hooks={"PreToolUse": [{**printing({"hookSpecificOutput": rewrite}), "matcher": "Bash"}]})

    client.chat("hello", script=[client.shell("touch before")])

    assert (project.root / "after").exists()
    assert not (project.root / "before").exists()


@pytest.mark.parametrize("name", ["codex", "copilot", "opencode"])
def test_a_skill_for_the_user_alone_is_not_offered_to_the_model(request, install, name):
    skill = "---\nname: scuttle\ndescription: Sinks it.\ndisable-model-invocation: true\n---\nSink.\n"
    client = request.getfixturevalue(name)
    install([name], {"skills/scuttle/SKILL.md": skill})

    first = client.chat("hello").requests[0].text

    assert "launch" in first
    assert "scuttle" not in first


def test_codex_prints_no_error_and_starts_a_server_with_a_space_in_its_name(install, codex: Codex):
    install(["codex"], mcp_servers={"Team DB": {"command": sys.executable, "args": ["-c", mcp_server('"pong"')]}})

    run = codex.chat("hello")

    assert "Team_DB" in run.requests[0].text or "Team-DB" in run.requests[0].text
    assert not [event for event in run.events if "error" in json.dumps(event.get("item", {}).get("type"))]


def test_gemini_gets_the_rules_in_the_file_that_its_settings_name(install, project, gemini: Gemini):
    project.write(".gemini/settings.json", {"context": {"fileName": "AGENTS.md"}})
    install(["gemini"])

    assert gemini.chat("hello").requests[0].text.count("Moor the zeppelin") == 1


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot", "opencode"])
def test_a_file_that_the_agent_deletes_comes_back(request, install, project, orchex, name):
    client = request.getfixturevalue(name)
    install([name])
    project.write("draft.txt", "unsaved work")

    client.chat("hello", script=[client.shell("rm draft.txt")])

    assert not (project.root / "draft.txt").exists()
    orchex("snapshot", "restore")
    assert (project.root / "draft.txt").read_text() == "unsaved work"
