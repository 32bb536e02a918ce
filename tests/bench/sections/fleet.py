"""`fleet check` over many projects, beside checking them one after another."""

import os
import shutil
from pathlib import Path

from harness.command import BenchError
from harness.scratch import Scratch
from harness.table import Table
from harness.timing import Series, measure

SMALL, LARGE = 100, 1000


def run(scratch: Scratch, table: Table) -> None:
    model = scratch.project("model")
    scratch.orchex(model, "setup", "essential").run()
    few, many = scratch.root / "few", scratch.root / "many"
    few_projects, many_projects = clones(model, few, SMALL), clones(model, many, LARGE)

    singly = Series(*(scratch.orchex(project, "check") for project in few_projects), runs=5)
    small = Series(scratch.orchex(scratch.root, "fleet", "check", few), runs=5)
    large = Series(scratch.orchex(scratch.root, "fleet", "check", many), runs=5)
    measure(singly, small, large)

    table.add(f"{SMALL} projects: `orchex check` in each", singly)
    table.add(f"{SMALL} projects: `orchex fleet check`", small, against=("single checks", singly), at_most=1, rss=True)
    at_small = (f"fleet of {SMALL}", small)
    table.add(f"{LARGE:,} projects: `orchex fleet check`", large, against=at_small, at_most=12, rss=True)
    require_drift_is_found(scratch, few_projects[-1])
    require_drift_is_found(scratch, many_projects[-1])


def clones(model: Path, folder: Path, count: int) -> list[Path]:
    """Without local state, as after `git clone`. Files are hard links, to spare the disk: a check only reads."""
    projects = [folder / f"project-{number:04}" for number in range(count)]
    for project in projects:
        shutil.copytree(model, project, ignore=shutil.ignore_patterns("state", "logs"), copy_function=os.link)
    return projects


def require_drift_is_found(scratch: Scratch, project: Path) -> None:
    shutil.rmtree(project / ".claude/agents")
    command = scratch.orchex(scratch.root, "fleet", "check", project.parent, exit_codes=(1,))
    if project.name not in command.run().stdout:
        raise BenchError(f"`{command}` did not name {project.name}, which has lost its agents")
