"""Runs inside the namespace: reads a pickled job, serves its script while its program runs, and pickles the outcome."""

import contextlib
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence

from .api import serving
from .job import Job, Message
from .transcript import Run


def play(job: Job) -> Run:
    api = job.api(job.script)
    with serving(api), tempfile.TemporaryFile() as errors:
        program = subprocess.Popen(
            job.command,
            cwd=job.cwd,
            env=job.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        )
        timed_out = threading.Event()

        def expire() -> None:
            timed_out.set()
            kill_group(program)

        watchdog = threading.Timer(job.timeout, expire)
        watchdog.start()
        try:
            stdout = converse(program, job.stdin)
            exit_code = program.wait()
        finally:
            watchdog.cancel()
            kill_group(program)
        errors.seek(0)
        stderr = errors.read().decode(errors="replace")
    if timed_out.is_set():
        raise TimeoutError(f"{job.command} ran for over {job.timeout} s\nstdout:\n{stdout}\nstderr:\n{stderr}")
    return Run(exit_code, stdout, stderr, api.requests)


def converse(program: subprocess.Popen[bytes], messages: Sequence[Message]) -> str:
    assert program.stdin
    assert program.stdout
    lines = []
    with contextlib.suppress(BrokenPipeError), program.stdin:
        for message in messages:
            program.stdin.write(message.text.encode())
            program.stdin.flush()
            while message.until and (line := program.stdout.readline()):
                lines.append(line)
                if re.search(message.until.encode(), line):
                    break
    return b"".join([*lines, program.stdout.read()]).decode(errors="replace")


def kill_group(program: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(program.pid, signal.SIGKILL)


def main() -> None:
    outcome: Run | OSError
    try:
        outcome = play(pickle.load(sys.stdin.buffer))
    except OSError as error:
        outcome = error
    pickle.dump(outcome, sys.stdout.buffer)


if __name__ == "__main__":
    main()
