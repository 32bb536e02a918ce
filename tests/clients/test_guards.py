"""The guards, as the clients meet them. Each scripted call is harmless if its guard fails."""

import pytest

from rig import Call, Claude, Codex, Gemini, Orchex, Project, Run, Say

GUARDS = ".claude/guards.yaml"


@pytest.fixture(autouse=True)
def guardrails(orchex: Orchex) -> None:
    orchex("install", "guardrails")


def test_a_guarded_command_is_blocked_with_its_reason(project: Project, orchex: Orchex, claude: Claude) -> None:
    orchex("guard", "add", "no-marker", "--command", "touch marker", "--reason", "Markers upset the otters.")
    run = claude.chat("go", script=[claude.shell("true && touch marker"), claude.shell("touch other")])

    assert not (project.root / "marker").exists()
    assert (project.root / "other").exists()
    assert "Markers upset the otters." in run.requests[1].text


def test_a_protected_file_survives_edit_and_write(project: Project, orchex: Orchex, claude: Claude) -> None:
    orchex("guard", "add", "golden", "--path", "golden/**", "--reason", "Regenerate these.")
    project.write("golden/a.txt", "old")
    project.write("free.txt", "old")
    run = claude.chat("go", script=[*changes(claude, "golden/a.txt"), *changes(claude, "free.txt")])

    assert project.read("golden/a.txt") == "old"
    assert project.read("free.txt") == "written"
    assert all("Regenerate these." in result for result in results(run)[1:3])


def test_a_failed_check_reaches_the_model_until_the_fix(orchex: Orchex, claude: Claude) -> None:
    orchex(
        "guard",
        "add",
        "cart",
        "--after-edit",
        "--path",
        "cart.txt",
        "--run",
        "! grep wrong cart.txt | tr a-z A-Z | grep .",
    )
    run = claude.chat(
        "go", script=[claude.write_file("cart.txt", "wrong total"), claude.write_file("cart.txt", "fine")]
    )

    before, failed, fixed = (request.text.count("WRONG TOTAL") for request in run.requests)
    assert before == 0 < failed == fixed


def test_a_check_before_stop_never_loops(orchex: Orchex, claude: Claude) -> None:
    orchex("guard", "add", "green", "--before-stop", "--run", "false", "--reason", "The build is red.")
    run = claude.chat("go", script=[claude.shell("touch a.txt"), Say("done"), claude.shell("touch b.txt"), Say("done")])

    assert ["The build is red." in request.text for request in run.requests] == [False, False, True, True]
    assert "still fails" in run.stdout


def test_without_the_binary_tools_run_and_the_deny_rules_hold(project: Project, claude: Claude) -> None:
    (project.home / "bin/orchex").unlink()
    harness, secrets = [GUARDS, ".claude/hooks/check.sh"], [".env", "api/.env", "api/.env.local"]
    for path in harness:
        project.write(path, "# old")
    for path in secrets:
        project.write(path, "KEY=walrus")
    project.write(".env.example", "KEY=placeholder")
    reads = [Call("Read", {"file_path": str(project.root / path)}) for path in [*secrets, ".env.example"]]
    edits = [call for path in harness for call in changes(claude, path)]
    run = claude.chat("go", script=[claude.shell("touch marker"), *reads, *edits])

    assert (project.root / "marker").exists()
    assert "orchex is not installed" in run.stdout
    assert "walrus" not in run.requests[-1].text
    assert "KEY=placeholder" in run.requests[-1].text
    assert [project.read(path) for path in harness] == ["# old", "# old"]
    # The client would ask before any write to `.claude/`, so only the wording shows that a rule refused it.
    assert ["denied by your permission settings" in result for result in results(run)[-6:]] == [False, True, True] * 2


@pytest.mark.parametrize("file", ["commands/go.md", "skills/go/SKILL.md"])
def test_inline_shell_is_judged(project: Project, orchex: Orchex, claude: Claude, file: str) -> None:
    orchex("guard", "add", "no-marker", "--command", "touch marker", "--reason", "Markers upset the otters.")
    project.write(f".claude/{file}", "---\ndescription: Goes.\n---\nNow: !`touch marker`\n")
    project.write(".claude/commands/free.md", "Now: !`touch other`\n")
    project.write(".claude/commands/peek.md", "Now: !`cat .env.otter`\n")
    # The usual names are refused by the deny entries, before any hook.
    project.write(".env.otter", "KEY=walrus")
    run = claude.chat("/go", "/peek", "/free")

    assert not (project.root / "marker").exists()
    assert (project.root / "other").exists()
    assert "Markers upset the otters." in run.stdout
    assert "protect-env" in run.stdout
    assert "walrus" not in run.requests[-1].text


def test_paths_that_gemini_corrects_are_judged(project: Project, orchex: Orchex, gemini: Gemini) -> None:
    orchex("setup", "essential", "--target=gemini")
    orchex("guard", "add", "golden", "--path", "golden/**", "--reason", "Regenerate these.")
    project.write("golden/a.txt", "old")
    project.write("open/b.txt", "old")
    edit = {"instruction": "Update it", "old_string": "old", "new_string": "edited"}
    edits = [Call("replace", edit | {"file_path": path}) for path in ("a.txt", "den/a.txt", "@a.txt", "b.txt")]
    paths = ("@golden/c.txt", "@/golden/c.txt", "gold%65n/c.txt", "gold%2565n/c.txt", "@open/c.txt", "op%65n/d.txt")
    run = gemini.chat("go", script=[*edits, *(gemini.write_file(path, "new") for path in paths)])

    assert [file.name for file in (project.root / "golden").iterdir()] == ["a.txt"]
    assert project.read("golden/a.txt") == "old"
    assert run.requests[-1].text.count("Regenerate these.") >= 7
    # These show that Gemini does correct such paths.
    assert [project.read(f"open/{name}.txt").strip() for name in "bcd"] == ["edited", "new", "new"]


@pytest.mark.parametrize(
    ("args", "spawn"),
    [
        ((), Call("collaboration.spawn_agent", {"task_name": "look", "message": "Look."})),
        (("--model=gpt-5.5",), Call("multi_agent_v1.spawn_agent", {"message": "Look."})),
    ],
)
def test_a_guard_on_agent_stops_codex(
    project: Project, orchex: Orchex, codex: Codex, args: tuple[str, ...], spawn: Call
) -> None:
    orchex("setup", "essential", "--target=codex")
    project.write(GUARDS, {"guards": [{"id": "alone", "reason": "Otters work alone.", "deny": {"tool": "Agent"}}]})
    run = codex.chat("go", script=[spawn], args=args)

    assert "Otters work alone." in run.requests[-1].text
    assert not any(request.subagent for request in run.requests)


def changes(claude: Claude, path: str) -> list[Call]:
    """The client refuses to change a file that it has not read."""
    file = {"file_path": str(claude.project.root / path)}
    edit = Call("Edit", file | {"old_string": "old", "new_string": "edited"})
    return [Call("Read", file), edit, claude.write_file(path, "written")]


def results(run: Run) -> list[str]:
    """What each tool call returned to the model."""
    contents = [message["content"] for message in run.requests[-1].body["messages"]]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    return [str(block["content"]) for block in blocks if block["type"] == "tool_result"]
