"""The floors: programs that only stat, or only read, what orchex has to look at."""

import os
from dataclasses import replace
from pathlib import Path

from . import programs
from .command import Command
from .scratch import Scratch, write

NOT_OUTPUTS = (".git/", ".claude/state/", ".claude/logs/")


def paths_of(project: Path, catalog: Path | None) -> list[str]:
    """The project's files, and the catalog's files and folders. The built-in catalog, None, has none."""
    return _outputs(project) + (_inputs(catalog, project) if catalog else [])


def stat_each(scratch: Scratch, project: Path, paths: list[str]) -> Command:
    return _over(scratch, "floor", project, paths)


def read_each(scratch: Scratch, project: Path, files: list[str]) -> Command:
    return _over(scratch, "read", project, files)


def empty(scratch: Scratch, hook: Command) -> Command:
    """Started as `hook` is, with the same input."""
    return replace(hook, argv=[programs.build("empty", scratch.bin)])


def _over(scratch: Scratch, program: str, project: Path, paths: list[str]) -> Command:
    listing = write(scratch.root / f"{program}.txt", "\n".join(paths))
    return Command([programs.build(program, scratch.bin)], project, scratch.env, listing)


def _outputs(project: Path) -> list[str]:
    files = (path.relative_to(project).as_posix() for path in project.rglob("*") if path.is_file())
    return sorted(file for file in files if not file.startswith(NOT_OUTPUTS))


def _inputs(catalog: Path, project: Path) -> list[str]:
    paths = (path for path in [catalog, *catalog.rglob("*")] if ".git" not in path.relative_to(catalog).parts)
    return sorted(os.path.relpath(path, project) for path in paths)
