"""Runs a program once, with no shell or wrapper between the clock and it."""

import contextlib
import os
import shlex
import signal
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO


class BenchError(Exception):
    """The figures would mean nothing."""


class TimeLimitError(BenchError):
    pass


@dataclass(frozen=True)
class Outcome:
    seconds: float
    max_rss: int
    """In KiB. Never less than our own, which the child inherits; see `timing.Series.peak_rss`."""
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Command:
    argv: Sequence[str | Path]
    cwd: Path
    env: Mapping[str, str]
    stdin: Path = Path(os.devnull)
    exit_codes: tuple[int, ...] = (0,)
    limit: float = 300
    """Seconds after which it is killed."""

    def __str__(self) -> str:
        return shlex.join([Path(self.argv[0]).name, *map(str, self.argv[1:])])

    def run(self) -> Outcome:
        with (
            contextlib.chdir(self.cwd),
            self.stdin.open("rb") as stdin,
            tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as stdout,
            tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as stderr,
        ):
            seconds, exit_code, max_rss = self._spawn([stdin.fileno(), stdout.fileno(), stderr.fileno()])
            outcome = Outcome(seconds, max_rss, _written(stdout), _written(stderr))
        if exit_code not in self.exit_codes:
            expected = " or ".join(map(str, self.exit_codes))
            output = outcome.stdout[-2000:] + outcome.stderr[-2000:]
            raise BenchError(f"`{self}` exited {exit_code}, not {expected}\n{output}")
        return outcome

    def _spawn(self, streams: Sequence[int]) -> tuple[float, int, int]:
        def give_up(*_: object) -> None:
            raise TimeLimitError(f"`{self}` took more than {self.limit:g} s")

        argv = [str(word) for word in self.argv]
        actions = [(os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams)]
        signal.signal(signal.SIGALRM, give_up)
        signal.setitimer(signal.ITIMER_REAL, self.limit)
        try:
            start = time.perf_counter()
            pid = os.posix_spawn(argv[0], argv, self.env, file_actions=actions, setpgroup=0)
            try:
                _, status, usage = os.wait4(pid, 0)
            except (TimeLimitError, KeyboardInterrupt):
                os.killpg(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
                raise
            return time.perf_counter() - start, os.waitstatus_to_exitcode(status), usage.ru_maxrss
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)


def _written(file: IO[str]) -> str:
    file.seek(0)
    return file.read()
