"""OpenCode, with an OpenAI-compatible provider."""

import json
from collections.abc import Sequence
from typing import ClassVar

from .api import BASE_URL, DUMMY_KEY, Post
from .client import Client
from .completions import ChatCompletionsApi
from .project import Project
from .script import Call, Turn, add_file_patch
from .transcript import Run

PROVIDER = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{BASE_URL}/v1", "apiKey": DUMMY_KEY}}


class OpenCodeApi(ChatCompletionsApi):
    def subagent(self, post: Post) -> str | None:
        return post.headers["x-session-id"] if post.headers["x-parent-session-id"] else None


class OpenCode(Client):
    """There is no trust step. An MCP tool is named `SERVER_TOOL`."""

    name = "opencode"
    _api = OpenCodeApi
    _env: ClassVar = {
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "npm_config_offline": "true",
    }

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.model = "scripted"
        """`gpt-5.4` gets `apply_patch` in place of `write` and `edit`."""

    def chat(self, prompt: str, *, script: Sequence[Turn] = (), args: Sequence[str] = ()) -> Run:
        return self.run("opencode", "run", "--format=json", *args, stdin=prompt, script=script)

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command})

    def write_file(self, path: str, content: str) -> Call:
        if self.model.startswith("gpt-5"):
            return self.apply_patch(add_file_patch(path, content))
        return Call("write", {"filePath": str(self.project.root / path), "content": content})

    def apply_patch(self, patch: str) -> Call:
        return Call("apply_patch", {"patchText": patch})

    def _environment(self) -> dict[str, str]:
        config = {
            "model": f"scripted/{self.model}",
            "enabled_providers": ["scripted"],
            "provider": {"scripted": {**PROVIDER, "models": {self.model: {}}}},
        }
        return super()._environment() | {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}
