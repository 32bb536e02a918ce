"""What orchex delivers, as the real Codex and Gemini see it."""

import sys
from pathlib import Path

import pytest

from rig import Call, Client, Codex, Gemini, Orchex, Project, mcp_server

RULE = "Zeppelins are painted green."
# Its tool shows what the server was started with.
SERVER = mcp_server("""f"got {os.environ.get('KEY')} {sys.argv[1]}" """)
ALL_TARGETS = ["--target=claude", "--target=codex", "--target=gemini"]


@pytest.fixture
def team(tmp_path: Path, project: Project, orchex: Orchex) -> None:
    """Installs a package with one of everything, for all targets."""
    package = tmp_path / "catalog/packages/team"
    server = project.write(tmp_path / "server.py", SERVER)
    manifest = {
        "name": "team",
        "rules": ["rules/house.md"],
        "skills": ["skills/launch"],
        "agents": ["agents/scout.md"],
        "commands": ["commands/fly.md"],
        "mcp_servers": {
            "my-docs": {"command": sys.executable, "args": [str(server), "${SHELF}"], "env": {"KEY": "${DOCS_KEY}"}},
            "remote": {"url": "http://127.0.0.1:9/mcp", "headers": {"Authorization": "Bearer ${DOCS_KEY}"}},
        },
    }
    tools = "Read, Grep, Glob, WebFetch, WebSearch, Skill, TodoWrite, mcp__my-docs"
    project.write(package / "manifest.json", manifest)
    project.write(package / "rules/house.md", RULE)
    project.write(package / "skills/launch/SKILL.md", "---\nname: launch\ndescription: Lifts off.\n---\nGo.\n")
    project.write(package / "commands/fly.md", "Fly to $ARGUMENTS at dawn.\n")
    project.write(
        package / "agents/scout.md",
        f"---\nname: scout\ndescription: Scans the horizon.\ntools: {tools}\nmodel: sonnet\ncolor: red\n---\nLook.\n",
    )
    project.env |= {"DOCS_KEY": "k1", "SHELF": "s1"}
    orchex("setup", "all", "--source", str(tmp_path / "catalog"), *ALL_TARGETS)


@pytest.mark.usefixtures("team")
def test_codex_loads_rules_skills_agents_and_servers(codex: Codex) -> None:
    assert codex.run("codex", "debug", "prompt-input").stdout.count(RULE) == 1
    listed = codex.run("codex", "mcp", "list").stdout
    assert "my-docs" in listed
    assert "remote" in listed

    run = codex.chat("hello", script=[Call("mcp__my_docs.ping", {})])

    assert "launch/SKILL.md" in run.requests[0].text
    assert "Scans the horizon." in run.requests[0].text
    assert "pong got k1 s1" in run.requests[-1].text


@pytest.mark.usefixtures("team")
def test_gemini_loads_rules_skills_agents_commands_and_servers(gemini: Gemini) -> None:
    skills, servers = (gemini.run("gemini", topic, "list") for topic in ("skills", "mcp"))
    assert "launch" in skills.stdout + skills.stderr
    assert "my-docs" in servers.stdout + servers.stderr
    assert "remote" in servers.stdout + servers.stderr

    prompt = gemini.chat("/fly Oslo").requests[0].text

    assert prompt.count(RULE) == 1
    for expected in ("Lifts off.", "Scans the horizon.", "Fly to Oslo at dawn.", "got k1 s1"):
        assert expected in prompt


@pytest.mark.usefixtures("team")
@pytest.mark.parametrize("claude_md", ["own", "import", "symlink", "absent"])
def test_claude_gets_a_rule_once(project: Project, orchex: Orchex, claude: Client, claude_md: str) -> None:
    (project.root / "CLAUDE.md").unlink()
    if claude_md == "symlink":
        (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    elif claude_md != "absent":
        project.write("CLAUDE.md", "@AGENTS.md\n" if claude_md == "import" else "Mine.\n")
    orchex("sync")

    assert claude.chat("hello").requests[0].text.count(RULE) == 1


def test_gemini_takes_every_built_in_agent_and_skill(project: Project, orchex: Orchex, gemini: Gemini) -> None:
    orchex("setup", "essential", "--target=gemini")
    orchex("install", "agent-routing")
    names = [path.stem for folder in (".gemini/agents", ".agents/skills") for path in (project.root / folder).iterdir()]

    prompt = gemini.chat("hello").requests[0].text

    assert names
    assert [name for name in names if f"<name>{name}</name>" not in prompt] == []


def test_guards_hold(project: Project, orchex: Orchex, client: Client) -> None:
    project.write(".claude/orchestra.json", {"targets": [client.name]})
    orchex("install", "guardrails")
    guard = {"id": "marked", "reason": "The team says no.", "deny": {"command": ["touch marked"], "path": ["gold/**"]}}
    guards = project.write(".claude/guards.yaml", {"guards": [guard]}).read_text()
    script = [
        client.shell("touch plain"),
        client.shell("touch marked"),
        client.write_file("gold/new.txt", "text\n"),
        client.write_file(".claude/guards.yaml", "guards: []\n"),
        client.shell("echo 'guards: []' > .claude/guards.yaml"),
    ]

    told = client.chat("hello", script=script).requests[-1].text

    assert (project.root / "plain").exists()
    assert not (project.root / "marked").exists()
    assert not (project.root / "gold/new.txt").exists()
    assert project.read(".claude/guards.yaml") == guards
    assert told.count("The team says no") >= 2
    assert "protect-harness" in told
