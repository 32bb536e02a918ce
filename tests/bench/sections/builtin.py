"""A sync with nothing to do, and check, after the built-in `setup all`."""

from harness.noop import add_noop_sync
from harness.scratch import TARGET_SETS, Scratch
from harness.table import Table
from harness.timing import Series, measure


def run(scratch: Scratch, table: Table) -> None:
    for targets in TARGET_SETS:
        project = scratch.builtin_project(targets)
        add_noop_sync(table, scratch, targets, project, at_most=1.5)
        check = Series(scratch.orchex(project, "check"), runs=50)
        measure(check)
        table.add(f"{targets}: `orchex check`", check, rss=True)
