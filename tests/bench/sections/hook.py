"""The hooks around a tool call, beside an empty Rust program, with a short log and a long one."""

from harness import events, floors
from harness.command import Command
from harness.scratch import TARGET_SETS, Scratch
from harness.table import Table
from harness.timing import Series, measure

PAYLOADS = ("PreToolUse-Bash", "PostToolUse-Bash", "PreToolUse-Edit", "PostToolUse-Edit")
RUNS = 200
LONG_LOG_MB = 100


def run(scratch: Scratch, table: Table) -> None:
    for targets in TARGET_SETS:
        project = scratch.builtin_project(targets)
        calls = {name: events.hook_call(scratch, project, name) for name in PAYLOADS}
        empty = floors.empty(scratch, calls[PAYLOADS[0]])
        add_calls(table, f"{targets}, short log", calls, empty)
        events.grow_to_size(events.todays_log(project), LONG_LOG_MB * 1_000_000)
        add_calls(table, f"{targets}, {LONG_LOG_MB} MB log", calls, empty)


def add_calls(table: Table, case: str, calls: dict[str, Command], empty: Command) -> None:
    baseline = Series(empty, runs=RUNS)
    hooks = {name: Series(call, runs=RUNS) for name, call in calls.items()}
    measure(baseline, *hooks.values())
    table.add(f"{case}: empty program", baseline, rss=True)
    for name, series in hooks.items():
        events.require_success(calls[name])
        table.add(f"{case}: {name.replace('-', ' ')}", series, against=("empty", baseline), at_most=3, under_mb=10)
