"""Hands every distinct shell block in some folders of Markdown to the guards, as text, and prints those they stop.

    python3 tests/bench/precision.py FOLDER...

Nothing in a block is run. ORCHEX_BIN names the binary.
"""

import json
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from harness.scratch import Scratch, write

BLOCK = re.compile(r"^[ \t]*```(?:bash|sh|shell|zsh)[ \t]*\n(.*?)^[ \t]*```", re.MULTILINE | re.DOTALL)


def blocks_in(folders: list[str]) -> list[str]:
    files = (file for folder in folders for file in Path(folder).rglob("*.md") if file.is_file())
    return sorted({block.strip() for file in files for block in BLOCK.findall(file.read_text(errors="replace"))})


def main() -> None:
    blocks = blocks_in(sys.argv[1:])
    stopped = 0
    with tempfile.TemporaryDirectory(prefix="orchex-precision-") as folder:
        scratch = Scratch(Path(folder).resolve())
        project = scratch.project("project")
        scratch.orchex(project, "install", "guardrails").run()
        hook = scratch.orchex(project, "hook", "PreToolUse")
        for block in blocks:
            call = {"cwd": str(project), "tool_name": "Bash", "tool_input": {"command": block}}
            payload = write(scratch.root / "call.json", json.dumps(call))
            answer = json.loads(replace(hook, stdin=payload).run().stdout or "{}")
            if reason := answer.get("hookSpecificOutput", {}).get("permissionDecisionReason"):
                stopped += 1
                print(json.dumps({"reason": reason, "block": block}), flush=True)
    print(f"{stopped} of {len(blocks)} blocks stopped", file=sys.stderr)


if __name__ == "__main__":
    main()
