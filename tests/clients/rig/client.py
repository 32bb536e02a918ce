"""What the clients have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from .api import ScriptedApi
from .isolation import run_isolated
from .job import Job, Message
from .paths import TOOLS_BIN, tool
from .project import Project
from .script import Call, Turn
from .transcript import Run


class Client(ABC):
    """A real client, signed in to the scripted API."""

    name: ClassVar[str]
    _api: ClassVar[type[ScriptedApi]]
    _env: ClassVar[dict[str, str]]

    def __init__(self, project: Project) -> None:
        tool(self.name)
        self.project = project
        self.cwd = project.root
        self.timeout = 90.0
        """Seconds after which a run is killed and raises TimeoutError."""

    @abstractmethod
    def chat(self, prompt: str, *, script: Sequence[Turn] = (), args: Sequence[str] = ()) -> Run:
        """One non-interactive session that may run commands and edit files, so that only a hook or rule stops it."""

    @abstractmethod
    def shell(self, command: str) -> Call:
        """The turn in which the model runs a shell command."""

    @abstractmethod
    def write_file(self, path: str, content: str) -> Call:
        """The turn in which the model creates a file, given relative to the project."""

    def run(self, *command: str, stdin: str = "", script: Sequence[Turn] = ()) -> Run:
        """Any command line that is or starts this client: `codex mcp list`, `orchex delegate ...`."""
        return self._play(command, [Message(stdin)], script)

    def _environment(self) -> dict[str, str]:
        # The pinned clients come first, ahead of any that the system has.
        return self.project.env | self._env | {"PATH": f"{TOOLS_BIN}:{self.project.env['PATH']}"}

    def _play(self, command: Sequence[str], stdin: Sequence[Message], script: Sequence[Turn] = ()) -> Run:
        return run_isolated(Job(command, self.cwd, self._environment(), stdin, self._api, script, self.timeout))
