"""A sync with nothing to do in a monorepo."""

from harness import content
from harness.noop import add_noop_sync
from harness.scratch import Scratch, write
from harness.table import Table

SCOPES = 20
ITEMS = 15


def run(scratch: Scratch, table: Table) -> None:
    catalog = content.write_catalog(scratch.root / "catalog", content.items(ITEMS))
    project = scratch.project("project")
    scratch.orchex(project, "setup", "essential").run()
    scratch.orchex(project, "source", "add", catalog).run()
    for number in range(SCOPES):
        folder = f"apps/app-{number}"
        write(project / folder / "README.md", "")
        scratch.orchex(project, "install", content.PACKAGE, "--in", folder).run()
    add_noop_sync(table, scratch, f"{SCOPES} scopes", project, catalog, at_most=1.5)
