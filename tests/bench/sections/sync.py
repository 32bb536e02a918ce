"""Cold setup, a sync with nothing to do, and check, beside rulesync and APM on the same content."""

from dataclasses import replace
from pathlib import Path

from harness import content
from harness.noop import add_noop_sync
from harness.scratch import Scratch
from harness.table import Table
from harness.timing import Series, measure

SMALL, LARGE = 300, 3000
PEER_RUNS = {SMALL: 3, LARGE: 1}
PEER_LIMIT = 90
"""Seconds. A peer that cannot produce the outputs within it is left out of the rest at that size."""


def run(scratch: Scratch, table: Table) -> None:
    small, large = Workload(scratch, SMALL), Workload(scratch, LARGE)
    measure(small.setup, large.setup, *(peer.cold for peer in small.peers + large.peers))
    table.add(f"{small.case}: `orchex setup`, cold", small.setup, rss=True)
    small.compare(table)
    at_small = (f"setup at {SMALL}", small.setup)
    table.add(f"{large.case}: `orchex setup`, cold", large.setup, against=at_small, at_most=12, under_mb=64)
    large.compare(table)


class Peer:
    """Another tool, in a project that holds its sources."""

    def __init__(self, scratch: Scratch, project: Path, name: str, verb: str) -> None:
        scratch.peer(name, project, "--version").run()  # Brings the program itself into the page cache.
        self.project = project
        self.command = replace(scratch.peer(name, project, verb), limit=PEER_LIMIT)
        self.cold = self.series(runs=1)

    def series(self, *flags: str, runs: int) -> Series:
        return Series(replace(self.command, argv=[*self.command.argv, *flags]), runs=runs, may_time_out=True)


class Workload:
    def __init__(self, scratch: Scratch, size: int) -> None:
        self.case = f"{size:,} outputs"
        self._scratch = scratch
        self._peer_runs = PEER_RUNS[size]
        self._items = content.items(size)
        self._catalog = content.write_catalog(scratch.root / f"catalog-{size}", self._items)
        self._project = scratch.project(f"orchex-{size}")
        setup = scratch.orchex(self._project, "setup", "all", "--source", self._catalog)
        self.setup = Series(setup, runs=7, prepare=lambda: scratch.project(self._project.name))
        rulesync = content.write_for_rulesync(scratch.project(f"rulesync-{size}"), self._items)
        apm = content.write_for_apm(scratch.project(f"apm-{size}"), self._items)
        self._rulesync = Peer(scratch, rulesync, "rulesync", "generate")
        self.peers = [self._rulesync, Peer(scratch, apm, "apm", "install")]

    def compare(self, table: Table) -> None:
        """Follows the measurement of the cold runs."""
        finished = [peer for peer in self.peers if not peer.cold.timed_out]
        for project in (self._project, *(peer.project for peer in finished)):
            content.verify_outputs(project, self._items)
        for peer in self.peers:
            table.add(f"{self.case}: `{peer.command}`, cold", peer.cold, against=("orchex", self.setup), rss=True)

        reruns = {peer: peer.series(runs=self._peer_runs) for peer in finished}
        sync = add_noop_sync(table, self._scratch, self.case, self._project, self._catalog, reruns.values())
        for peer, series in reruns.items():
            table.add(f"{self.case}: `{peer.command}`, nothing to do", series, against=("orchex", sync), rss=True)

        self._add_check(table)

    def _add_check(self, table: Table) -> None:
        check = Series(self._scratch.orchex(self._project, "check"), runs=20)
        against = None
        if self._rulesync.cold.timed_out:
            measure(check)
        else:
            theirs = self._rulesync.series("--check", runs=self._peer_runs)
            measure(check, theirs)
            table.add(f"{self.case}: `rulesync generate --check`", theirs, rss=True)
            against = ("rulesync", theirs)
        table.add(f"{self.case}: `orchex check`", check, against=against, at_most=1 / 50, rss=True)
