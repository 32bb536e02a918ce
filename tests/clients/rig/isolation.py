"""Starts programs in a network namespace that has only loopback."""

import functools
import pickle
import subprocess
import sys
from pathlib import Path

from .job import Job
from .paths import SYSTEM_PATH
from .transcript import Run


def run_isolated(job: Job) -> Run:
    worker = subprocess.run(
        [*namespace_prefix(), sys.executable, "-m", "rig.worker"],
        cwd=Path(__file__).parents[1],
        env={"PATH": SYSTEM_PATH},
        input=pickle.dumps(job),
        stdout=subprocess.PIPE,
        check=True,
    )
    outcome: Run | Exception = pickle.loads(worker.stdout)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


@functools.cache
def namespace_prefix() -> list[str]:
    """Put this before a command to run it in a new namespace."""
    # Root needs no user namespace; anyone else does.
    for flags in ("-n", "-rn"):
        prefix = ["unshare", flags, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        probe = subprocess.run([*prefix, "true"], env={"PATH": SYSTEM_PATH}, capture_output=True, text=True)
        if probe.returncode == 0:
            return prefix
    raise RuntimeError(f"cannot create a network namespace, and clients never run without one: {probe.stderr}")
