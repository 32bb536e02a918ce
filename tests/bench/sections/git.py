"""A sync with nothing to do when the catalog is a pinned git source."""

import shlex

from harness import content, programs
from harness.command import BenchError
from harness.noop import add_noop_sync
from harness.scratch import Scratch, write
from harness.table import Table

SIZE = 300


def run(scratch: Scratch, table: Table) -> None:
    items = content.items(SIZE)
    catalog = content.write_catalog(scratch.project("catalog"), items)
    scratch.commit(catalog)

    starts = write(scratch.root / "git-starts", "")
    real_git = shlex.quote(str(programs.system_program("git")))
    write(scratch.bin / "git", f'#!/bin/sh\necho >>{shlex.quote(str(starts))}\nexec {real_git} "$@"\n').chmod(0o755)

    project = scratch.project("project")
    scratch.orchex(project, "source", "add", catalog.as_uri(), "--yes").run()
    scratch.orchex(project, "install", content.PACKAGE, "--yes").run()
    content.verify_outputs(project, items)
    if not starts.read_text():
        raise BenchError("the fetch did not go through the `git` on PATH, so counting its starts would prove nothing")
    write(starts, "")

    case = f"{SIZE} outputs from git"
    add_noop_sync(table, scratch, case, project, catalog)
    table.add_count(f"{case}: starts of `git`", len(starts.read_text().splitlines()))
