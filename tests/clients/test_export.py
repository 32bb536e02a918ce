"""What `orchex export` builds, installed by each client's own commands, with no orchex on PATH."""

import sys
from pathlib import Path

import pytest

from rig import Call, Claude, Codex, Copilot, Gemini, Orchex, Project, mcp_server

RULES = [f"Rule {number} of the hangar.\n" + "Keep the doors shut.\n" * 300 + f"End {number}." for number in range(3)]


@pytest.fixture
def market(tmp_path: Path, project: Project, orchex: Orchex) -> Path:
    catalog, out = tmp_path / "acme", tmp_path / "out"
    package = catalog / "packages/team"
    manifest = {
        "name": "team",
        "depends": ["base"],
        "skills": ["launch"],
        "rules": ["./rules"],
        "agents": ["agents/pilot.md"],
        "commands": ["commands/go.md"],
        "assets": ["tools/server.py"],
        "mcp_servers": {"docs": {"command": sys.executable, "args": [".claude/tools/server.py"]}},
        "hooks": {"PreToolUse": [{"file": "refuse.sh", "matcher": "Bash"}]},
    }
    project.write(package / "manifest.json", manifest)
    for number, rule in enumerate(RULES):
        project.write(package / f"rules/r{number}.md", rule)
    project.write(package / "agents/pilot.md", "---\nname: pilot\ndescription: Flies it.\n---\nFly.\n")
    project.write(package / "commands/go.md", "---\ndescription: Goes.\n---\nGo far.\n")
    project.write(package / "tools/server.py", mcp_server('"from the export"'))
    project.write(package / "hooks/refuse.sh", "echo 'No shell on Sundays.' >&2\nexit 2\n")
    project.write(catalog / "packages/base/manifest.json", {"name": "base", "rules": ["base.md"]})
    project.write(catalog / "packages/base/base.md", "The base rule.\n")
    composition = "name: launch\nfrontmatter: { description: Launches the zeppelin. }\npolicies: [mast]\n"
    project.write(catalog / "facets/compositions/launch.yaml", composition)
    project.write(catalog / "facets/policies/mast.md", "Leave the mast.\n")
    orchex("export", "--project", str(catalog), "--into", str(out))
    project.take_off_path("orchex")
    return out


def succeed(client, *command, stdin=""):
    run = client.run(*command, stdin=stdin)
    assert run.exit_code == 0, run.stdout + run.stderr


def has_all_rules(text):
    return all(text.count(f"End {number}.") == 1 for number in range(len(RULES)))


def test_claude_finds_it_valid(market: Path, claude: Claude) -> None:
    for folder in (market, market / "plugins/team", market / "plugins/base"):
        succeed(claude, "claude", "plugin", "validate", "--strict", str(folder))


def test_claude_installs_it(market: Path, claude: Claude) -> None:
    succeed(claude, "claude", "plugin", "marketplace", "add", str(market))
    succeed(claude, "claude", "plugin", "install", "team@acme")
    tool = "mcp__plugin_team_docs__ping"
    script = [Call("Skill", {"skill": "team:launch"}), Call(tool, {}), claude.shell("touch marker")]

    run = claude.chat("hello", script=script, args=[f"--allowedTools={tool}"])

    assert has_all_rules(run.requests[0].text)
    for text in ("The base rule.", "team:pilot", "Leave the mast.", "from the export", "No shell on Sundays."):
        assert text in run.requests[-1].text


def test_codex_installs_it(market: Path, codex: Codex) -> None:
    succeed(codex, "codex", "plugin", "marketplace", "add", str(market))
    succeed(codex, "codex", "plugin", "add", "team@acme")

    run = codex.chat("hello", script=[codex.shell("touch marker")])

    assert "team:launch" in run.requests[0].text
    assert has_all_rules(run.requests[0].text)
    assert "No shell on Sundays" in run.requests[-1].text
    assert not (codex.project.root / "marker").exists()


def test_copilot_installs_it(market: Path, copilot: Copilot) -> None:
    succeed(copilot, "copilot", "plugin", "marketplace", "add", str(market))
    succeed(copilot, "copilot", "plugin", "install", "team@acme")

    run = copilot.chat("hello", script=[copilot.shell("touch marker")])

    assert has_all_rules(run.requests[0].text)
    assert "Launches the zeppelin." in run.requests[0].text
    assert not (copilot.project.root / "marker").exists()


def test_gemini_links_it(market: Path, gemini: Gemini) -> None:
    folder = str(market / "plugins/team")
    succeed(gemini, "gemini", "extensions", "validate", folder)
    succeed(gemini, "gemini", "extensions", "link", folder, "--consent", stdin="y\n")

    run = gemini.chat("hello", script=[Call("mcp_docs_ping", {})])

    assert has_all_rules(run.requests[0].text)
    for text in ("Launches the zeppelin.", "Flies it.", "from the export"):
        assert text in run.requests[-1].text
