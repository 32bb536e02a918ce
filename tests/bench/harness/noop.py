"""A sync with nothing to do, beside the floor: a program that only stats the same files and folders."""

import sys
from collections.abc import Iterable
from pathlib import Path

from . import floors
from .scratch import Scratch
from .table import Table
from .timing import Series, measure

RUNS = 200


def add_noop_sync(
    table: Table,
    scratch: Scratch,
    case: str,
    project: Path,
    catalog: Path | None = None,
    beside: Iterable[Series] = (),
    at_most: float = 2,
) -> Series:
    """`catalog` is None for the built-in one, which has no files to stat. `beside` is measured in the same rounds."""
    paths = floors.paths_of(project, catalog)
    floor = Series(floors.stat_each(scratch, project, paths), runs=RUNS)
    command = scratch.orchex(project, "sync")
    sync = Series(command, runs=RUNS)

    command.run()  # The first sync may still have a stat cache to write.
    watched = [project, scratch.home, *([catalog] if catalog else [])]
    before = _snapshot(watched)
    measure(floor, sync, *beside)
    written = sorted({path for path, *_ in before ^ _snapshot(watched)})
    for path in written[:10]:
        print(f"a sync with nothing to do wrote {path}", file=sys.stderr)

    table.add(f"{case}: floor, {len(paths):,} paths", floor)
    table.add(f"{case}: `orchex sync`, nothing to do", sync, against=("floor", floor), at_most=at_most, rss=True)
    table.add_count(f"{case}: paths that it wrote", len(written))
    return sync


def _snapshot(roots: list[Path]) -> set[tuple[Path, int, int, int]]:
    """Folders are included, so that a file that came and went shows too."""
    stats = ((path, path.lstat()) for root in roots for path in [root, *root.rglob("*")])
    return {(path, stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns) for path, stat in stats}
