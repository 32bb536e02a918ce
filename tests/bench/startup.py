"""Prints the functions that hooks and a sync with nothing to do run. `src/build.rs` has the linker keep them together.

    : > src/startup.txt
    CARGO_PROFILE_RELEASE_STRIP=false cargo build --release
    python3 tests/bench/startup.py > src/startup.txt

It needs valgrind, which cannot name a function that the list has already moved. So the list is emptied first. One that
is out of date costs only speed. ORCHEX_BIN names the binary.
"""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from harness import content, events, programs
from harness.command import BenchError, Command
from harness.scratch import Scratch

PAYLOADS = ("PreToolUse-Bash", "PreToolUse-Edit", "PostToolUse-Bash", "PostToolUse-Edit", "SessionStart")


def functions_of(command: Command, scratch: Scratch) -> set[str]:
    profile = scratch.root / "profile"
    options = ["--tool=callgrind", "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={profile}"]
    for _ in range(2):  # The first run may have a cache to write.
        replace(command, argv=[programs.system_program("valgrind"), *options, *command.argv]).run()
    found = set()
    is_ours = False
    for line in profile.read_text().splitlines():
        key, _, value = line.partition("=")
        if key == "ob":
            is_ours = Path(value) == programs.orchex()
        elif key == "fn" and is_ours and re.fullmatch(r"[A-Za-z_][\w.$]*", value):
            found.add(without_hashes(value))
    return found


def without_hashes(symbol: str) -> str:
    """Both of Rust's manglings add hashes, and the linker may add a number. All change from build to build."""
    symbol = re.sub(r"17h[0-9a-f]{16}E.*", "17h*", symbol)
    symbol = re.sub(r"\.\d+$", ".*", symbol)
    return re.sub(r"Cs[0-9A-Za-z]+_", "Cs*_", symbol)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="orchex-startup-") as folder:
        scratch = Scratch(Path(folder).resolve())
        catalog = content.write_catalog(scratch.project("catalog"), content.items(3))
        project = scratch.builtin_project()
        scratch.orchex(project, "add", catalog, content.PACKAGE, "--yes").run()
        sync = scratch.orchex(project, "sync")

        functions: list[str] = []
        for command in [sync, *(events.hook_call(scratch, project, name) for name in PAYLOADS)]:
            functions += sorted(functions_of(command, scratch).difference(functions))
        if "main" not in functions:
            raise BenchError("`main` is not among the functions: build unstripped, with an empty src/startup.txt")
        print(*functions, sep="\n")


if __name__ == "__main__":
    main()
