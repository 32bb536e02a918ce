"""Cold setup, a sync with nothing to do, and check, beside rulesync and APM on the same content.

A check of 3,000 outputs is in the section `source`, and the growth of a setup in `scaling`.
"""

from harness import content
from harness.noop import add_noop_sync
from harness.peers import peers_for, slow_series
from harness.scratch import Scratch
from harness.table import Table
from harness.timing import Series, measure

SMALL, LARGE = 300, 3000
PEER_RUNS = {SMALL: 3, LARGE: 1}


def run(scratch: Scratch, table: Table) -> None:
    small, large = Workload(scratch, SMALL), Workload(scratch, LARGE)
    measure(small.setup, large.setup, *(peer.cold for peer in small.peers + large.peers))
    table.add(f"{small.case}: `orchex setup`, cold", small.setup, rss=True)
    small.compare(table)
    small.add_check(table)
    table.add(f"{large.case}: `orchex setup`, cold", large.setup, under_mb=64)
    large.compare(table)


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
        self.peers = peers_for(scratch, self._items)

    def compare(self, table: Table) -> None:
        """Follows the measurement of the cold runs."""
        finished = [peer for peer in self.peers if not peer.cold.timed_out]
        for project in (self._project, *(peer.project for peer in finished)):
            content.verify_outputs(project, self._items)
        for peer in self.peers:
            table.add(f"{self.case}: `{peer.sync}`, cold", peer.cold, against=("orchex", self.setup), rss=True)

        reruns = {peer: slow_series(peer.sync, self._peer_runs) for peer in finished}
        sync = add_noop_sync(table, self._scratch, self.case, self._project, self._catalog, reruns.values())
        for peer, series in reruns.items():
            table.add(f"{self.case}: `{peer.sync}`, nothing to do", series, against=("orchex", sync), rss=True)

    def add_check(self, table: Table) -> None:
        check = Series(self._scratch.orchex(self._project, "check"), runs=20)
        theirs = {peer: slow_series(peer.check, self._peer_runs) for peer in self.peers if not peer.cold.timed_out}
        measure(check, *theirs.values())
        table.add(f"{self.case}: `orchex check`", check, rss=True)
        for peer, series in theirs.items():
            table.add(f"{self.case}: `{peer.check}`", series, against=("orchex", check), rss=True)
