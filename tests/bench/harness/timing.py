"""Repeated runs, interleaved so that a busy machine slows a program and its baseline alike."""

import os
import random
import resource
import statistics
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from .command import Command, TimeLimitError
from .programs import system_program


class Series:
    """The runs of one command, or of several that are timed as their sum."""

    def __init__(
        self,
        *commands: Command,
        runs: int,
        prepare: Callable[[], object] = lambda: None,
        verify: Callable[[str], object] = lambda _: None,
        may_time_out: bool = False,
    ) -> None:
        """`prepare` comes before each run and `verify` after it, with all that it printed. Both are off the clock."""
        self.commands = commands
        self.runs = runs
        self.timed_out = False
        self._prepare = prepare
        self._verify = verify
        self._may_time_out = may_time_out
        self._seconds: list[float] = []
        self._max_rss = 0

    @property
    def median(self) -> float:
        """In seconds. After a timeout it is the limit, and so a lower bound."""
        return self.commands[0].limit if self.timed_out else statistics.median(self._seconds)

    def peak_rss(self) -> float:
        """In MB.

        A spawned child's peak starts at its parent's. So the kernel's figure is the child's own only when it is above
        ours; otherwise the command runs once more under GNU time, which is small.
        """
        kib = self._max_rss
        if kib <= resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1.1:
            self._prepare()
            kib = max(_rss_under_time(command) for command in self.commands)
        return kib * 1024 / 1e6

    def warm_up(self) -> None:
        """A series of under five runs is of a program too slow to run for nothing."""
        for _ in range(self.runs // 5):
            self._run()
        self._seconds.clear()

    def sample(self) -> None:
        try:
            if not self.timed_out:
                self._run()
        except TimeLimitError:
            if not self._may_time_out:
                raise
            self.timed_out = True

    def _run(self) -> None:
        self._prepare()
        outcomes = [command.run() for command in self.commands]
        self._verify("".join(outcome.stdout + outcome.stderr for outcome in outcomes))
        self._seconds.append(sum(outcome.seconds for outcome in outcomes))
        self._max_rss = max(self._max_rss, *(outcome.max_rss for outcome in outcomes))


def measure(*group: Series) -> None:
    """Spreads each series evenly over the rounds, and shuffles each round so that none always follows the same one."""
    os.sync()  # Or the kernel would write the fixtures out while the clock runs.
    for series in group:
        series.warm_up()
    rounds = max(series.runs for series in group)
    order = random.Random(0)
    for turn in range(rounds):
        for series in order.sample(group, len(group)):
            if turn * series.runs % rounds < series.runs:
                series.sample()


def _rss_under_time(command: Command) -> int:
    with tempfile.NamedTemporaryFile("r") as figure:
        time: list[str | Path] = [system_program("time"), "--quiet", "--format=%M", f"--output={figure.name}"]
        replace(command, argv=[*time, *command.argv]).run()
        return int(figure.read())
