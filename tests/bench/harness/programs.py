"""Finds or builds the programs that are measured."""

import os
import shutil
import subprocess
from pathlib import Path

from .command import BenchError

REPO = Path(__file__).resolve().parents[3]
TOOLS_BIN = Path(os.environ.get("ORCHEX_TOOLS") or REPO / ".ci/tools").resolve() / "bin"
ORCHEX_BIN = Path(os.environ.get("ORCHEX_BIN") or REPO / "target/release/orchex").resolve()
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def orchex() -> Path:
    return _existing(ORCHEX_BIN, "run `cargo build --release`, or set ORCHEX_BIN")


def peer(name: str) -> Path:
    return _existing(TOOLS_BIN / name, "run tests/bench/install-peers")


def system_program(name: str) -> Path:
    found = shutil.which(name)
    if not found:
        raise BenchError(f"`{name}` is needed and is not on PATH")
    return Path(found)


def build(name: str, folder: Path) -> Path:
    """Compiles `programs/NAME.rs` into `folder`, once."""
    binary = folder / name
    if not binary.exists():
        source = REPO / "tests/bench/programs" / f"{name}.rs"
        subprocess.run([system_program("rustc"), "-O", "--edition=2024", source, "-o", binary], check=True)
    return binary


def _existing(program: Path, remedy: str) -> Path:
    if not program.is_file():
        raise BenchError(f"{program} is missing: {remedy}")
    return program
