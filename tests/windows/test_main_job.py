"""The main job with the Windows binary under Wine, and its result in a clone on Linux.

Run `.ci/windows/install`, `.ci/windows/cargo build` and `cargo build` first.
ORCHEX_WINDOWS_BIN and ORCHEX_BIN name other binaries. The commands in payloads are judged, never run.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("ORCHEX_TOOLS", CHECKOUT / ".ci/tools")).resolve()
LINUX_BIN = Path(os.environ.get("ORCHEX_BIN", CHECKOUT / "target/debug/orchex")).resolve()
WINDOWS_BIN = Path(
    os.environ.get("ORCHEX_WINDOWS_BIN", CHECKOUT / "target/windows/x86_64-pc-windows-gnu/debug/orchex.exe")
).resolve()

ROOT = r"C:\work\my project"

GUARDS = """\
guards:
  - id: golden
    reason: Golden files are recorded.
    deny: { path: "tests/golden/**" }
  - id: no-destroy
    reason: Use the runbook.
    deny: { command: "terraform destroy*" }
"""

CATALOG = {
    "packages/team/manifest.json": json.dumps(
        {"name": "team", "rules": ["house-style"], "skills": ["ship"], "guards": ["guards.yaml"]}
    ),
    "packages/team/guards.yaml": GUARDS,
    "facets/policies/indentation.md": "Indent with seven spaces.\n",
    "facets/instructions/ship.md": "Tag the commit.\n",
    "facets/compositions/house-style.yaml": "name: house-style\ntype: rule\npolicies: [indentation]\n",
    "facets/compositions/ship.yaml": "name: ship\ndescription: Use when asked to release.\ninstruction: ship\n",
}


def run(command: list[str | Path], folder: Path, env: dict[str, str], stdin: str = "") -> str:
    """Standard output of a command that must succeed."""
    done = subprocess.run(command, cwd=folder, env=env, input=stdin, capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == 0, f"{command} exited {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


@dataclass
class Project:
    root: Path
    """Where Linux sees ROOT."""
    env: dict[str, str]

    def wine(self, *command: str | Path, stdin: str = "") -> str:
        return run([CHECKOUT / ".ci/windows/wine", *command], self.root, self.env, stdin)

    def orchex(self, *args: str, stdin: str = "") -> str:
        return self.wine(WINDOWS_BIN, *args, stdin=stdin)

    def answer(self, tool: str, tool_input: dict[str, str]) -> str:
        event = {
            "session_id": "windows",
            "transcript_path": r"C:\Users\me\.claude\projects\C--work-my-project\windows.jsonl",
            "cwd": ROOT,
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": tool,
            "tool_input": tool_input,
            "tool_use_id": "toolu_0001",
        }
        return self.orchex("hook", "PreToolUse", stdin=json.dumps(event))

    def write(self, path: str) -> str:
        return self.answer("Write", {"file_path": path, "content": "new\n"})

    def shell(self, tool: str, command: str) -> str:
        return self.answer(tool, {"command": command})


def assert_denied(answer: str, guard: str) -> None:
    assert answer, f"{guard} let the call through"
    output = json.loads(answer).get("hookSpecificOutput", {})
    assert output.get("permissionDecision") == "deny", answer
    assert f"{guard}]" in output["permissionDecisionReason"], answer


def assert_passed(answer: str) -> None:
    """Other packages may add context, but there is no verdict and no complaint."""
    reply = json.loads(answer or "{}")
    assert "systemMessage" not in reply, answer
    assert "permissionDecision" not in reply.get("hookSpecificOutput", {}), answer


@pytest.fixture(scope="module")
def linux_env(tmp_path_factory: pytest.TempPathFactory) -> dict[str, str]:
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    return {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}


@pytest.fixture(scope="module")
def project(tmp_path_factory: pytest.TempPathFactory, linux_env: dict[str, str]) -> Iterator[Project]:
    assert WINDOWS_BIN.is_file(), f"{WINDOWS_BIN} is missing: run `.ci/windows/cargo build`"
    prefix = tmp_path_factory.mktemp("wine")
    env = {**linux_env, "WINEPREFIX": str(prefix), "ORCHEX_TOOLS": str(TOOLS)}
    try:
        run([CHECKOUT / ".ci/windows/wine", WINDOWS_BIN, "--version"], prefix, env)

        root = prefix / "drive_c/work/my project"
        files = {f"catalog/{path}": text for path, text in CATALOG.items()}
        for path, text in {**files, "tests/golden/old.txt": "old\n"}.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        run(["git", "init", "--quiet", "--initial-branch=main"], root, linux_env)
        # As Git for Windows does.
        run(["git", "config", "core.fileMode", "false"], root, linux_env)

        env |= {"CLAUDE_PROJECT_DIR": ROOT, "WINEPATH": f"Z:{WINDOWS_BIN.parent}".replace("/", "\\")}
        project = Project(root, env)
        assert project.wine("cmd", "/c", "cd").strip() == ROOT
        project.orchex("setup", "all")
        project.orchex("source", "add", rf"{ROOT}\catalog")
        project.orchex("install", "team")
        yield project
    finally:
        subprocess.run(["wineserver", "--kill"], env=env, check=False)


def test_setup_delivers_the_source_and_the_built_in_packages(project: Project) -> None:
    claude = project.root / ".claude"
    assert "Indent with seven spaces." in (claude / "rules/house-style.md").read_text("utf-8")
    assert "Tag the commit." in (claude / "skills/ship/SKILL.md").read_text("utf-8")
    assert "no-destroy" in (claude / "guards/team.yaml").read_text("utf-8")
    assert (claude / "skills/review/SKILL.md").is_file()
    assert "orchex hook PreToolUse" in (claude / "settings.json").read_text("utf-8")


def test_check_passes(project: Project) -> None:
    project.orchex("check")


@pytest.mark.parametrize(
    "path",
    [
        r"C:\work\my project\tests\golden\old.txt",
        r"C:\work\my project\tests\golden\deep\new.txt",
        r"c:\work\my project\tests\golden\new.txt",
        "C:/work/my project/tests/golden/new.txt",
        "/c/work/my project/tests/golden/new.txt",
        r"tests\golden\new.txt",
    ],
)
def test_a_path_guard_knows_each_spelling(project: Project, path: str) -> None:
    assert_denied(project.write(path), "team/golden")


@pytest.mark.parametrize(
    "command",
    [
        "echo new > '/c/work/my project/tests/golden/old.txt'",
        "cd '/c/work/my project/tests' && rm golden/old.txt",
        r"rm 'C:\work\my project\tests\golden\old.txt'",
    ],
)
def test_a_path_guard_holds_in_git_bash(project: Project, command: str) -> None:
    assert_denied(project.shell("Bash", command), "team/golden")


@pytest.mark.parametrize("path", [rf"{ROOT}\src\main.rs", r"D:\work\my project\tests\golden\new.txt"])
def test_other_files_may_be_written(project: Project, path: str) -> None:
    assert_passed(project.write(path))


@pytest.mark.parametrize(
    "path",
    [
        r"C:\work\my project\.claude\settings.json",
        r"c:\work\my project\.claude\guards\team.yaml",
        r"C:\Work\My Project\.Claude\Settings.json",
        "/c/work/my project/.claude/settings.json",
    ],
)
def test_the_harness_is_protected(project: Project, path: str) -> None:
    assert_denied(project.write(path), "protect-harness")


@pytest.mark.parametrize(
    ("command", "guard"),
    [
        ("terraform destroy -auto-approve", "team/no-destroy"),
        (r"Set-Location .\infra; terraform destroy", "team/no-destroy"),
        ("git push --force origin main", "git-force-push"),
        ("$env:GIT_TRACE = 1; git.exe push --force origin main", "git-force-push"),
    ],
)
def test_the_powershell_tool_is_judged(project: Project, command: str, guard: str) -> None:
    assert_denied(project.shell("PowerShell", command), guard)


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf /c/Users",
        "rm -rf /c/",
        "rm -rf /c/Windows",
        "rm -rf '/c/work/my project'",
        "rm -rf '/c/work/my project/.git'",
        "rm -rf 'C:/work/my project'",
    ],
)
def test_folders_that_matter_are_not_deleted(project: Project, command: str) -> None:
    assert_denied(project.shell("Bash", command), "rm-recursive")


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("Bash", "rm -rf '/c/work/my project/target'"),
        ("PowerShell", "terraform plan; git push origin topic"),
        ("PowerShell", "Write-Output 'git push --force origin main'"),
        ("PowerShell", r"Get-ChildItem .\src\ | Where-Object { $_.Length -gt 1kb }"),
    ],
)
def test_everyday_commands_pass(project: Project, tool: str, command: str) -> None:
    assert_passed(project.shell(tool, command))


def test_a_clone_passes_check_on_linux(project: Project, linux_env: dict[str, str], tmp_path: Path) -> None:
    run(["git", "add", "--all"], project.root, linux_env)
    run(["git", "commit", "--quiet", "--message", "Set up orchex"], project.root, linux_env)
    run(["git", "clone", "--quiet", project.root, "clone"], tmp_path, linux_env)

    run([LINUX_BIN, "check"], tmp_path / "clone", linux_env)
