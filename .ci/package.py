#!/usr/bin/env python3
"""Compiles the checkout in the current folder once, and writes its archive, its wheel and their checksums.

The files go to RELEASES/vVERSION/, which is the layout that the action reads. Needs cargo and maturin on PATH.
"""

import argparse
import hashlib
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import tomllib
import zipfile
from pathlib import Path

STATIC = "-C target-feature=+crt-static"
SYSTEMS = {"linux": "linux", "darwin": "macos", "windows": "windows"}


def system_of(target: str) -> str:
    for part in target.split("-"):
        if part in SYSTEMS:
            return SYSTEMS[part]
    sys.exit(f"package: {target} is not a target for Linux, macOS or Windows")


def build_wheel(target: str, profile: str, out: Path) -> Path:
    system = system_of(target)
    env = dict(os.environ)
    if system != "macos" and STATIC not in env.get("RUSTFLAGS", ""):
        env["RUSTFLAGS"] = f"{env.get('RUSTFLAGS', '')} {STATIC}".strip()

    command = ["maturin", "build", "--target", target, "--profile", profile]
    if system == "linux":
        # A static binary runs with any libc, but maturin allows the second tag only for a musl target.
        command += ["--auditwheel", "check", "--compatibility", "manylinux2014"]
        if target.endswith("-musl"):
            command.append("musllinux_1_1")

    with tempfile.TemporaryDirectory() as scratch:
        if subprocess.run([*command, "--out", scratch], env=env).returncode:
            sys.exit("package: the build failed")
        (wheel,) = Path(scratch).glob("*.whl")
        return Path(shutil.copy(wheel, out))


def write_archive(wheel: Path, target: str, version: str) -> None:
    """The binary comes out of the wheel, so both hold the same bytes."""
    system = system_of(target)
    program = "orchex.exe" if system == "windows" else "orchex"
    with zipfile.ZipFile(wheel) as source:
        (member,) = (name for name in source.namelist() if name.endswith(f".data/scripts/{program}"))
        files = [(program, source.read(member), 0o755), ("LICENSE", Path("LICENSE").read_bytes(), 0o644)]

    stem = f"orchex-{version}-{system}-{target.partition('-')[0]}"
    if system == "windows":
        with zipfile.ZipFile(wheel.with_name(f"{stem}.zip"), "w", zipfile.ZIP_DEFLATED) as zipped:
            for name, content, _ in files:
                zipped.writestr(name, content)
        return
    with tarfile.open(wheel.with_name(f"{stem}.tar.gz"), "w:gz", compresslevel=6) as tar:
        for name, content, mode in files:
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode, entry.mtime = len(content), mode, int(time.time())
            tar.addfile(entry, io.BytesIO(content))


def write_checksums(out: Path) -> None:
    lines = (f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in sorted(out.glob("orchex-*")))
    (out / "SHA256SUMS").write_bytes("".join(lines).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", type=Path, metavar="RELEASES")
    parser.add_argument("--target", help="a Rust target; this machine's by default")
    parser.add_argument("--profile", default="release", help="a Cargo profile; release by default")
    parser.add_argument("--tag", help="fail before compiling unless this is the tag of the crate's version")
    args = parser.parse_args()

    for tool in ("cargo", "maturin"):
        if not shutil.which(tool):
            sys.exit(f"package: {tool} is needed and is not on PATH")
    version = tomllib.loads(Path("Cargo.toml").read_text(encoding="utf-8"))["package"]["version"]
    if args.tag and args.tag != f"v{version}":
        sys.exit(f"package: the tag is {args.tag}, and Cargo.toml has version {version}")
    target = args.target or subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()

    out = args.releases / f"v{version}"
    out.mkdir(parents=True, exist_ok=True)
    write_archive(build_wheel(target, args.profile, out), target, version)
    write_checksums(out)
    print(out)


if __name__ == "__main__":
    main()
