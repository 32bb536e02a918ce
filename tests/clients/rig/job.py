"""What a test hands to the worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .api import ScriptedApi
from .script import Turn


@dataclass(frozen=True)
class Message:
    """Text for the program's stdin."""

    text: str
    until: str | None = None
    """Send nothing more, and keep stdin open, until a line of stdout matches this regular expression."""


@dataclass(frozen=True)
class Job:
    command: Sequence[str]
    cwd: Path
    env: dict[str, str]
    stdin: Sequence[Message]
    api: type[ScriptedApi]
    script: Sequence[Turn]
    timeout: float
