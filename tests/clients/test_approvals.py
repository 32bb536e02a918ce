"""The catalog's own steps run under a daily user's permissions, with no stop for approval.

The steps are read from the installed files, so a new one is played without being listed here.
"""

import re

import pytest

from rig import Call, Claude, Json, Orchex, Project, Run, Say, mcp_server
from rig.claude import ACCEPT_EDITS

# These write or start a program, and so should ask.
ASKING = re.compile(r"orchex (delegate|guard add|config set|facet eject|sync|disable|snapshot restore)\b")
READING = re.compile(r"orchex |(ba)?sh |date$|mktemp|mkdir |git (status|diff|log|branch|merge-base|remote)\b")
PLACE = re.compile(r"(\.claude|\.scratch|docs)/[^ ]*|Plans\.md")
# Named as places to read or to leave alone.
NOT_WRITTEN = {".claude/guards.yaml"}
EXAMPLES = {
    "PACKAGE [KEY]": "core markers",
    "PATH": ".claude/rules/coding-principles.md",
    "BASE": "main",
    "FORK": "HEAD",
    "COMMIT": "HEAD",
    "log -S": "log -S word",
}


@pytest.fixture(autouse=True)
def trusted_project(project: Project, orchex: Orchex, claude: Claude) -> None:
    orchex("setup", "all")
    project.git("add", "--all")
    project.git("commit", "--quiet", "--message=Set up")
    claude.trust_project()


def test_no_step_of_a_skill_asks_for_approval(project: Project, claude: Claude) -> None:
    harness = project.root / ".claude"
    skills = [Call("Skill", {"skill": folder.name}) for folder in sorted((harness / "skills").iterdir())]
    references = [Call("Read", {"file_path": str(file)}) for file in sorted(harness.glob("skills/*/references/*"))]
    commands = sorted({filled(code) for code in code_in(project, "skills", "agents", "rules") if is_reading(code)})
    for page in harness.glob("skills/*/SKILL.md"):
        commands += [f"sh {page.parent / path}" for path in re.findall(r"scripts/[\w.-]*\w", page.read_text("utf-8"))]
    places = {file_in(code) for code in code_in(project, "skills") if PLACE.fullmatch(code)} - NOT_WRITTEN
    writes = [claude.write_file(place, "A note.\n") for place in sorted(places)]
    assert {"orchex report failures", "orchex doctor --json", "git merge-base main HEAD"} <= set(commands)
    assert {"Plans.md", ".scratch/body.md", "docs/handoffs/YYYY-MM-DD-HHMM-topic.md"} <= places

    script = [*skills, *references, *writes, *map(claude.shell, commands)]
    claude.timeout = 240
    run = claude.chat("work", script=script, permissions=ACCEPT_EDITS)

    assert refused(run) == []
    assert len(run.requests) > len(script)
    assert [place for place in places if not (project.root / place).exists()] == []
    assert "unrecognized subcommand" not in run.requests[-1].text


def test_what_writes_or_runs_still_asks(claude: Claude) -> None:
    commands = ["orchex doctor --fix", "orchex report kpi --html out.html", "orchex run x y", "orchex delegate x y"]
    script = [*map(claude.shell, commands), claude.write_file(".claude/handoffs/note.md", "A note.\n")]

    run = claude.chat("work", script=script, permissions=ACCEPT_EDITS)

    assert refused(run) == [call.input for call in script]


def test_implementers_and_researchers_reach_skills_and_code_search(project: Project, claude: Claude) -> None:
    server = project.write("search.py", mcp_server("'from the index'"))
    project.write(".mcp.json", {"mcpServers": {"cocoindex-code": {"command": "python3", "args": [str(server)]}}})
    work = [Call("Skill", {"skill": "tdd"}), Call("mcp__cocoindex-code__ping", {}), Say("done")]
    agents = ["general-purpose", "backend-dev", "researcher"]
    starts = [{"subagent_type": name, "description": name, "prompt": f"Be {name}."} for name in agents]
    script = [Call("Agent", start | {"run_in_background": False}, subagent=work) for start in starts]

    run = claude.chat("work", script=script, args=["--allowedTools=mcp__cocoindex-code"], permissions=ACCEPT_EDITS)

    latest = {request.subagent: request.text for request in run.requests if request.subagent}
    assert len(latest) == len(agents)
    for text in latest.values():
        assert "# Test-driven development" in text
        assert "pong from the index" in text
        assert text.count("## Standard for code") == 1


def code_in(project: Project, *folders: str) -> list[str]:
    """What stands in backticks, and each line of a shell block."""
    found = []
    for folder in folders:
        for page in (project.root / ".claude" / folder).rglob("*.md"):
            parts = page.read_text("utf-8").split("```")
            for prose in parts[::2]:
                found += prose.split("`")[1::2]
            for block in parts[1::2]:
                if block.startswith("sh\n"):
                    found += [line.strip() for line in block.splitlines()[1:]]
    return found


def is_reading(code: str) -> bool:
    return bool(READING.match(code)) and not ASKING.match(code)


def filled(command: str) -> str:
    for placeholder, example in EXAMPLES.items():
        command = command.replace(placeholder, example)
    return command


def file_in(place: str) -> str:
    place = re.sub(r"[<>]", "", place)
    return f"{place}note.md" if place.endswith("/") else place


def refused(run: Run) -> list[Json]:
    assert run.exit_code == 0, run.stderr
    results = [event for event in run.events if event["type"] == "result"]
    return [denial["tool_input"] for result in results for denial in result["permission_denials"]]
