"""Hooks, syncs and check where teams are: all built-in packages, and a source of 3,000 outputs.

The peers get the same source, without the built-in packages. Of the six targets, rulesync lacks Gemini.
"""

import itertools
from dataclasses import replace

from harness import content, events, floors
from harness.command import BenchError
from harness.peers import LIMIT, peers_for, slow_series
from harness.scratch import TARGET_SETS, Scratch, append
from harness.table import Table
from harness.timing import Series, measure

SIZE = 3000
HOOKS_AT_MOST = {"PreToolUse-Bash": 2, "SessionStart": 4}
HOOK_RUNS = 100
RUNS = 10


def run(scratch: Scratch, table: Table) -> None:
    items = content.items(SIZE)
    for targets in TARGET_SETS:
        workload = Workload(scratch, items, targets)
        workload.add_hooks(table)
        workload.add_syncs_and_check(table)
        workload.add_conflict(table)
    Workload(scratch, items, "Claude", from_git=True).add_hooks(table)


class Workload:
    def __init__(self, scratch: Scratch, items: list[content.Item], targets: str, from_git: bool = False) -> None:
        self._case = f"{targets}, {'git' if from_git else 'folder'}"
        self._scratch = scratch
        self._items = items
        self._targets = TARGET_SETS[targets]
        self._catalog = content.write_catalog(scratch.project("catalog"), items)
        if from_git:
            scratch.commit(self._catalog)
        self._project = scratch.builtin_project(targets)
        address = self._catalog.as_uri() if from_git else self._catalog
        scratch.orchex(self._project, "add", address, content.PACKAGE, "--yes").run()
        content.verify_outputs(self._project, items)
        self._sync = scratch.orchex(self._project, "sync")
        self._sync.run()  # The first sync may still have a stat cache to write.
        self._edited = items[0]
        self._source = content.instruction_file(self._catalog, self._edited)
        self._revisions = itertools.count(1)

    def add_hooks(self, table: Table) -> None:
        calls = {name: events.hook_call(self._scratch, self._project, name) for name in HOOKS_AT_MOST}
        hooks = {name: Series(call, runs=HOOK_RUNS) for name, call in calls.items()}
        empty = Series(floors.empty(self._scratch, calls["PreToolUse-Bash"]), runs=HOOK_RUNS)
        measure(empty, *hooks.values())
        table.add(f"{self._case}: empty program", empty)
        for name, series in hooks.items():
            events.require_success(calls[name])
            case = f"{self._case}: {name.replace('-', ' ')}"
            table.add(case, series, against=("empty", empty), at_most=HOOKS_AT_MOST[name], rss=True)

    def add_syncs_and_check(self, table: Table) -> None:
        paths = floors.paths_of(self._project, self._catalog)
        files = [path for path in paths if (self._project / path).is_file()]
        stat = Series(floors.stat_each(self._scratch, self._project, paths), runs=RUNS)
        read = Series(floors.read_each(self._scratch, self._project, files), runs=RUNS)
        changed = Series(self._sync, runs=RUNS, prepare=self._change_source, verify=lambda _: self._verify_change())
        touched = Series(self._sync, runs=RUNS, prepare=self._source.touch)
        check = Series(self._scratch.orchex(self._project, "check"), runs=RUNS)

        peers = peers_for(self._scratch, self._items, self._targets)
        for peer in peers:
            peer.cold.sample()
        finished = [peer for peer in peers if not peer.cold.timed_out]
        their_checks = {peer: slow_series(peer.check) for peer in finished}
        their_syncs = {peer: slow_series(peer.sync) for peer in finished}
        measure(stat, read, changed, touched, check, *their_checks.values())
        for peer, series in their_syncs.items():
            peer.write([self._edited])
            series.sample()
            if not series.timed_out:
                content.verify_outputs(peer.project, [self._edited, *self._items[1:]])

        at_stat, at_read = ("stat", stat), ("read", read)
        table.add(f"{self._case}: stat of {len(paths):,} paths", stat)
        table.add(f"{self._case}: `orchex sync`, one source changed", changed, against=at_stat, at_most=6, rss=True)
        for peer, series in their_syncs.items():
            table.add(f"{self._case}: `{peer.sync}`, one source changed", series, against=("orchex", changed), rss=True)
        table.add(f"{self._case}: `orchex sync`, one source touched", touched, against=at_stat)
        table.add(f"{self._case}: read of {len(files):,} files", read)
        table.add(f"{self._case}: `orchex check`", check, against=at_read, at_most=2, rss=True)
        for peer, series in their_checks.items():
            table.add(f"{self._case}: `{peer.check}`", series, against=("orchex", check), rss=True)
        for peer in peers:
            if peer.cold.timed_out:
                table.add(f"{self._case}: `{peer.sync}`, cold; left out after {LIMIT} s", peer.cold)

    def add_conflict(self, table: Table) -> None:
        """Comes last, since the conflict stays."""
        append(content.output_file(self._project, self._edited), "A hand edit.\n")
        self._change_source()
        paths = floors.paths_of(self._project, self._catalog)
        stat = Series(floors.stat_each(self._scratch, self._project, paths), runs=RUNS)
        sync = Series(replace(self._sync, exit_codes=(1,)), runs=RUNS, verify=self._verify_conflict)
        measure(stat, sync)
        table.add(f"{self._case}: `orchex sync`, a standing conflict", sync, against=("stat", stat))

    def _change_source(self) -> None:
        self._edited = replace(self._edited, revision=next(self._revisions))
        content.write_instruction(self._catalog, self._edited)

    def _verify_change(self) -> None:
        content.verify_outputs(self._project, [self._edited])

    def _verify_conflict(self, printed: str) -> None:
        if self._edited.name not in printed:
            raise BenchError(f"`{self._sync}` did not name {self._edited.name}, which was edited by hand")
