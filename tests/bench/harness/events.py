"""Hook calls made from captured payloads, and the event log that they leave."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from .command import BenchError, Command
from .programs import REPO
from .scratch import Scratch, write

BASH_COMMAND = (
    'cd "$(git rev-parse --show-toplevel)" && git status --short | head -20; '
    "grep -rn 'TODO' src 2>/dev/null | sort > todo.txt && RUST_BACKTRACE=1 cargo test --quiet 2>&1 | tail -n 30"
)
"""Only ever parsed, never run."""
DELETING_COMMAND = "rm -rf drafts"
"""Only ever parsed, never run."""
TOOL_CALLS = [f"{when}ToolUse-{tool}" for tool in ("Bash", "Edit", "Skill", "Agent") for when in ("Pre", "Post")]
TURN = ["UserPromptSubmit", *TOOL_CALLS]


def hook_call(scratch: Scratch, project: Path, name: str) -> Command:
    """The call for `tests/payloads/claude/NAME.json`, already made once to see that it is let through.

    The edited file is plain text, so that no external formatter is timed.
    """
    text = (REPO / f"tests/payloads/claude/{name}.json").read_text("utf-8")
    payload = json.loads(text.replace('"/project', f'"{project}').replace('"/home/user', f'"{scratch.home}'))
    if payload.get("tool_name") == "Bash":
        payload["tool_input"]["command"] = BASH_COMMAND
    write(project / "a.txt", "two\n")
    command = replace(
        scratch.orchex(project, "hook", payload["hook_event_name"]),
        env=scratch.env | {"CLAUDE_PROJECT_DIR": str(project)},
        stdin=write(
            scratch.root / "payloads" / project.relative_to(scratch.root) / f"{name}.json", json.dumps(payload)
        ),
    )
    require_success(command)
    return command


def deleting_call(scratch: Scratch, project: Path) -> Command:
    """The call before a command that would delete `drafts/`, which takes a snapshot of it."""
    call = {"cwd": str(project), "tool_name": "Bash", "tool_input": {"command": DELETING_COMMAND}}
    payload = write(scratch.root / "call.json", json.dumps(call))
    return replace(scratch.orchex(project, "hook", "PreToolUse"), stdin=payload)


def require_success(hook: Command) -> None:
    """A hook always exits 0, so a failure or a refusal shows only in what it prints."""
    outcome = hook.run()
    if outcome.stderr or any(mark in outcome.stdout for mark in ('"systemMessage"', '"deny"', '"block"')):
        raise BenchError(f"`{hook}` objected to {hook.stdin.name}\n{outcome.stdout}{outcome.stderr}")


def todays_log(project: Path) -> Path:
    log = project / f".claude/logs/events-{datetime.now(UTC):%Y-%m-%d}.jsonl"
    if not log.is_file() or log.stat().st_size == 0:
        raise BenchError(f"the hooks logged nothing in {log}")
    return log


def grow_to_size(log: Path, size: int) -> None:
    text = log.read_bytes()
    with log.open("ab") as file:
        while file.tell() < size:
            file.write(text)


def grow_to_lines(log: Path, count: int) -> None:
    lines = log.read_bytes().splitlines(keepends=True)
    with log.open("ab") as file:
        file.writelines(lines[number % len(lines)] for number in range(len(lines), count))
