"""What came of running a client."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from .script import Json


@dataclass(frozen=True)
class Request:
    """One request to the model."""

    body: Json
    subagent: str | None = None
    """Tells subagents apart; None in the main conversation."""

    @property
    def text(self) -> str:
        """Every string in the request, unescaped, for asserting on what the model was told."""
        return "\n".join(_strings(self.body))


@dataclass(frozen=True)
class Run:
    exit_code: int
    stdout: str
    stderr: str
    requests: list[Request]
    """In order of arrival, without the client's housekeeping (titles, routing, token counts)."""

    @property
    def events(self) -> list[Json]:
        """The JSON lines on stdout, which is how `chat` has each client report."""
        return [json.loads(line) for line in self.stdout.split("\n") if line.startswith("{")]


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
