"""What the scripted model does, one turn for each request. Once a script is used up, the model says "ok"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Say:
    """Answer with text, which ends the model's turn."""

    text: str


@dataclass(frozen=True)
class Call:
    """Call a tool by the client's own name for it."""

    tool: str
    input: Json | str
    """Text is for free-form tools, such as the `apply_patch` of Codex and Copilot."""
    subagent: Sequence[Turn] = ()
    """The script of the subagent that this call starts."""


@dataclass(frozen=True)
class Fail:
    """Answer this request, and every retry of it, with an HTTP error."""

    status: int
    message: str = "scripted failure"


Turn = Say | Call | Fail


def add_file_patch(path: str, content: str) -> str:
    """The text with which `apply_patch` creates a file."""
    added = "".join(f"+{line}\n" for line in content.splitlines())
    return f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n"
