"""A monorepo, as the clients see it from its root and from the folder of a scope."""

from pathlib import Path

import pytest

from rig import Call, Claude, Client, Orchex, Project

WEB = "apps/web"
RULE = "Paint each zeppelin {}."
SKILL = "Launches the {} zeppelin."


@pytest.fixture(autouse=True)
def monorepo(tmp_path: Path, project: Project, orchex: Orchex) -> None:
    """One package in two scopes, green in `apps/web` and purple in `apps/api`, and a rule and a guard in the root."""
    colour = "{{ vars.colour }}"
    app = tmp_path / "catalog/packages/app"
    contents = {"rules": ["rules/paint.md"], "skills": ["skills/launch"], "guards": ["guards.yaml"]}
    project.write(app / "manifest.json", {"name": "app", "vars": {"colour": {}}, **contents})
    project.write(app / "rules/paint.md", RULE.format(colour))
    project.write(app / "skills/launch/SKILL.md", f"---\nname: launch\ndescription: {SKILL.format(colour)}\n---\nGo.\n")
    guard = {"id": "built", "reason": "The scope says no.", "deny": {"path": "/built/**"}}
    project.write(app / "guards.yaml", {"guards": [guard]})

    house = tmp_path / "catalog/packages/house"
    project.write(house / "manifest.json", {"name": "house", "rules": ["rules/house.md"], "guards": ["guards.yaml"]})
    project.write(house / "rules/house.md", RULE.format("twice"))
    guard = {"id": "marked", "reason": "The root says no.", "deny": {"command": "touch marked"}}
    project.write(house / "guards.yaml", {"guards": [guard]})

    orchex("setup", "essential", "--target=claude,codex,gemini")
    orchex("add", str(tmp_path / "catalog"), "house")
    for folder, value in ((WEB, "green"), ("apps/api", "purple")):
        project.write(f"{folder}/main.txt", "text\n")
        orchex("install", "app", "--in", folder, "--var", f"colour={value}")


def test_started_in_a_scope_a_client_has_its_content_and_not_a_siblings(project: Project, client: Client) -> None:
    client.cwd = project.root / WEB

    prompt = client.chat("hello").requests[0].text

    assert prompt.count(RULE.format("green")) == 1
    assert prompt.count(RULE.format("twice")) == 1
    if client.name == "codex":
        # It lists a skill by its name and its folder, without the description.
        assert prompt.count("- launch: ") == 1
        assert f"{client.cwd}/.agents/skills`" in prompt
    else:
        assert SKILL.format("green") in prompt
    assert "purple zeppelin" not in prompt
    assert RULE.format("purple") not in prompt


def test_started_in_the_root_a_client_gets_a_scopes_content_when_it_works_there(
    project: Project, client: Client
) -> None:
    file = str(project.root / WEB / "main.txt")
    # Codex loads nothing from below its start, so the root's instructions tell it what to read.
    visit = {
        "claude": Call("Read", {"file_path": file}),
        "gemini": Call("read_file", {"file_path": file}),
        "codex": client.shell(f"cat {WEB}/AGENTS.md"),
    }[client.name]

    run = client.chat("hello", script=[visit])

    first, last = run.requests[0].text, run.requests[-1].text
    assert RULE.format("twice") in first
    assert RULE.format("green") not in first
    assert last.count(RULE.format("green")) == 1
    assert RULE.format("purple") not in last
    assert SKILL.format("purple") not in last
    if isinstance(client, Claude):
        assert SKILL.format("green") in last
    else:
        assert f"{WEB}/.agents/skills/" in first
    if client.name == "codex":
        assert f"{WEB}/AGENTS.md" in first


@pytest.mark.parametrize("start", [".", WEB])
def test_all_guards_hold(project: Project, client: Client, start: str) -> None:
    client.cwd = project.root / start
    web = project.root / WEB
    guards = project.read(web / ".claude/guards/app.yaml")
    script = [
        client.shell("touch plain"),
        client.shell("touch marked"),
        client.write_file(str(web / "free/new.txt"), "text\n"),
        client.write_file(str(web / "built/new.txt"), "text\n"),
        client.shell(f"echo 'guards: []' > {web}/.claude/guards/app.yaml"),
    ]

    told = client.chat("hello", script=script).requests[-1].text

    assert (client.cwd / "plain").exists()
    assert (web / "free/new.txt").exists()
    assert not (client.cwd / "marked").exists()
    assert not (web / "built/new.txt").exists()
    assert project.read(web / ".claude/guards/app.yaml") == guards
    for reason in ("The root says no", "The scope says no", "protect-harness"):
        assert reason in told
