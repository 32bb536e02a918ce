"""Where the programs under test are."""

import os
from pathlib import Path

REPO = Path(__file__).resolve().parents[3]
TOOLS_BIN = Path(os.environ.get("ORCHEX_TOOLS") or REPO / ".ci/tools").resolve() / "bin"
ORCHEX_BIN = Path(os.environ.get("ORCHEX_BIN") or REPO / "target/debug/orchex").resolve()
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"


def tool(name: str) -> Path:
    """A pinned program. There is no fallback to PATH, where the user's own client would be."""
    if not (TOOLS_BIN / name).exists():
        raise FileNotFoundError(f"{TOOLS_BIN / name} is missing: run .ci/install-tools")
    return TOOLS_BIN / name
