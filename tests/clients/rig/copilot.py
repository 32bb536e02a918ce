"""GitHub Copilot CLI, offline with a custom model provider."""

import json
from collections.abc import Sequence
from typing import ClassVar

from .api import BASE_URL, DUMMY_KEY, Post
from .client import Client
from .completions import ChatCompletionsApi
from .paths import TOOLS_BIN
from .project import Project
from .script import Call, Turn, add_file_patch
from .transcript import Run


class CopilotApi(ChatCompletionsApi):
    def __init__(self, script: Sequence[Turn]) -> None:
        super().__init__(script)
        self._subagents: set[str] = set()

    def subagent(self, post: Post) -> str | None:
        # The header is not on every request, and there is no id, so a subagent is known by its first prompt.
        opening = json.dumps(next(message for message in post.body["messages"] if message["role"] == "user"))
        if post.headers["x-interaction-type"] == "conversation-subagent":
            self._subagents.add(opening)
        return opening if opening in self._subagents else None


class Copilot(Client):
    """The project is trusted. An MCP tool is named `SERVER-TOOL`."""

    name = "copilot"
    _api = CopilotApi
    _env: ClassVar = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
        "COPILOT_PROVIDER_BASE_URL": f"{BASE_URL}/v1",
        # The program unpacks itself on its first run, which would otherwise put over 200 MB in every HOME.
        "COPILOT_PKG_CACHE_HOME": str(TOOLS_BIN.parent / "npm_extra/cache"),
    }

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.model = "scripted"
        """`gpt-5.4` gets `apply_patch` and `rg` in place of `create`, `edit` and `grep`."""
        self.user_config = project.write(project.home / ".copilot/config.json", {"trustedFolders": [str(project.root)]})

    def chat(self, prompt: str, *, script: Sequence[Turn] = (), args: Sequence[str] = ()) -> Run:
        return self.run("copilot", "--output-format=json", "--allow-all-tools", *args, "-p", prompt, script=script)

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run a command"})

    def write_file(self, path: str, content: str) -> Call:
        if self.model.startswith("gpt-5"):
            return self.apply_patch(add_file_patch(path, content))
        return Call("create", {"path": str(self.project.root / path), "file_text": content})

    def apply_patch(self, patch: str) -> Call:
        return Call("apply_patch", patch)

    def _environment(self) -> dict[str, str]:
        return super()._environment() | {"COPILOT_MODEL": self.model}
