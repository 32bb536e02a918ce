"""Measures orchex beside its peers and the floor, and prints Markdown.

    cargo build --release && tests/bench/install-peers && python3 tests/bench/run.py [SECTION...]

A missed target is shown and is not an error. A command that fails, or that did not do its work, fails its section;
the other sections still run, and the exit status is 1. ORCHEX_BIN names the binary, and TMPDIR the disk to work on.
"""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness.command import BenchError
from harness.scratch import Scratch
from harness.table import Table
from sections import builtin, doctor, fleet, git, hook, report, scaling, scopes, snapshot, source, sync

SECTIONS: dict[str, Callable[[Scratch, Table], None]] = {
    "sync": sync.run,
    "builtin": builtin.run,
    "source": source.run,
    "hook": hook.run,
    "snapshot": snapshot.run,
    "doctor": doctor.run,
    "report": report.run,
    "git": git.run,
    "scopes": scopes.run,
    "fleet": fleet.run,
    "scaling": scaling.run,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--no-peers", action="store_true", help="measure only orchex and the floors")
    options = parser.parse_args()
    names = options.sections or list(SECTIONS)
    if unknown := [name for name in names if name not in SECTIONS]:
        parser.error(f"there is no section `{unknown[0]}`; choose from {', '.join(SECTIONS)}")

    print(machine(), flush=True)
    succeeded = [run_section(name, with_peers=not options.no_peers) for name in names]
    return 0 if all(succeeded) else 1


def run_section(name: str, with_peers: bool) -> bool:
    print(f"\n## {name}\n", flush=True)
    with tempfile.TemporaryDirectory(prefix="orchex-bench-") as folder:
        try:
            SECTIONS[name](Scratch(Path(folder).resolve(), with_peers), Table())
        except BenchError as error:
            print("\n**Failed.**", flush=True)
            print(f"error in section `{name}`: {error}", file=sys.stderr)
            return False
    return True


def machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    model = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), None)
    system = f"{platform.system()} {platform.release()}"
    return f"{model or platform.machine()}, {os.cpu_count()} cores, {system}, load {os.getloadavg()[0]:.1f}."


if __name__ == "__main__":
    sys.exit(main())
