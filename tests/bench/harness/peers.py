"""rulesync and APM, each in a project that holds its sources."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from . import content
from .command import Command
from .scratch import Scratch
from .timing import Series

LIMIT = 90
"""Seconds. A peer that cannot produce the outputs within it is left out of the rest at that size."""


@dataclass(frozen=True)
class Tool:
    name: str
    sync: Sequence[str]
    check: Sequence[str]
    write: Callable[[Path, Sequence[content.Item], Sequence[str]], object]


RULESYNC = Tool("rulesync", ["generate"], ["generate", "--check"], content.write_for_rulesync)
APM = Tool("apm", ["install"], ["audit", "--ci", "--no-policy"], content.write_for_apm)


class Peer:
    def __init__(self, scratch: Scratch, tool: Tool, items: Sequence[content.Item], targets: Sequence[str]) -> None:
        self.project = scratch.project(f"{tool.name}-{len(items)}")
        self._tool = tool
        self._targets = targets
        self.write(items)
        scratch.peer(tool.name, self.project, "--version").run()  # Brings the program itself into the page cache.
        self.sync = replace(scratch.peer(tool.name, self.project, *tool.sync), limit=LIMIT)
        self.check = replace(scratch.peer(tool.name, self.project, *tool.check), limit=LIMIT)
        self.cold = slow_series(self.sync)

    def write(self, items: Sequence[content.Item]) -> None:
        self._tool.write(self.project, items, self._targets)


def peers_for(scratch: Scratch, items: Sequence[content.Item], targets: Sequence[str] = ("claude",)) -> list[Peer]:
    return [Peer(scratch, tool, items, targets) for tool in (RULESYNC, APM) if scratch.with_peers]


def slow_series(command: Command, runs: int = 1) -> Series:
    return Series(command, runs=runs, may_time_out=True)
