"""The hook before a command that would delete 15 uncommitted files, beside an empty Rust program."""

import itertools
import json
from pathlib import Path

from harness import events, floors
from harness.command import BenchError
from harness.scratch import Scratch, write
from harness.table import Table
from harness.timing import Series, measure

AT_MOST = {1_000: 10, 50_000: 30}
SAVED = 15
RUNS = 60


def run(scratch: Scratch, table: Table) -> None:
    for size, at_most in AT_MOST.items():
        add_case(scratch, table, committed_project(scratch, size), f"{size:,} files", at_most)


def committed_project(scratch: Scratch, size: int) -> Path:
    project = scratch.project(f"files-{size}")
    scratch.orchex(project, "setup", "essential").run()
    for number in range(size):
        write(project / f"src/{number // 50}/{number}.txt", f"{number}\n")
    scratch.commit(project)
    return project


def add_case(scratch: Scratch, table: Table, project: Path, case: str, at_most: int) -> None:
    versions = itertools.count()

    def edit_drafts() -> None:
        """Equal content would be stored only once."""
        for number in range(SAVED):
            write(project / f"drafts/{number}.txt", f"{next(versions)}\n" * 500)

    hook = events.deleting_call(scratch, project)
    saving = Series(hook, runs=RUNS, prepare=edit_drafts)
    empty = Series(floors.empty(scratch, hook), runs=RUNS)
    measure(empty, saving)

    snapshots = json.loads(scratch.orchex(project, "snapshot", "list", "--json").run().stdout)["snapshots"]
    if len(snapshots) < RUNS or len(snapshots[0]["files"]) != SAVED:
        raise BenchError(f"`{hook}` did not save {SAVED} files each time")
    table.add(f"{case}: empty program", empty)
    table.add(f"{case}: snapshot of {SAVED}", saving, against=("empty", empty), at_most=at_most)
