"""Gemini CLI, and the Gemini API behind a base-URL override."""

import hashlib
import json
from collections.abc import Sequence
from typing import ClassVar

from .api import BASE_URL, DUMMY_KEY, Post, Reply, ScriptedApi
from .client import Client
from .project import Project
from .script import Call, Json, Say, Turn
from .transcript import Run

SETTINGS: Json = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "maxAttempts": 1},
}
# Satisfies the model router, and the check for who speaks next.
HOUSEKEEPING_ANSWER = {"complexity_reasoning": "ok", "complexity_score": 1, "reasoning": "ok", "next_speaker": "user"}


class GenerateContentApi(ScriptedApi):
    def housekeeping(self, post: Post) -> Reply | None:
        if ":countTokens" in post.path:
            return Reply(json.dumps({"totalTokens": 1}))
        if not post.body.get("tools") or ":streamGenerateContent" not in post.path:
            return self.encode(post, Say(json.dumps(HOUSEKEEPING_ANSWER)))
        return None

    def subagent(self, post: Post) -> str | None:
        # No header marks a subagent, but only a subagent is offered this tool.
        tools = [tool["name"] for group in post.body["tools"] for tool in group.get("functionDeclarations", [])]
        return json.dumps(post.body["contents"][0]) if "complete_task" in tools else None

    def encode(self, post: Post, turn: Say | Call) -> Reply:
        part: Json
        if isinstance(turn, Say):
            part = {"text": turn.text}
        else:
            part = {"functionCall": {"name": turn.tool, "args": turn.input}}
        response = {
            "candidates": [{"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
        }
        return Reply.stream([response]) if "alt=sse" in post.path else Reply(json.dumps(response))


class Gemini(Client):
    """The project is trusted."""

    name = "gemini"
    _api = GenerateContentApi
    _env: ClassVar = {"GEMINI_API_KEY": DUMMY_KEY, "GOOGLE_GEMINI_BASE_URL": BASE_URL}

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.user_config = project.write(project.home / ".gemini/settings.json", SETTINGS)
        project.write(project.home / ".gemini/trustedFolders.json", {str(project.root): "TRUST_FOLDER"})

    def chat(self, prompt: str, *, script: Sequence[Turn] = (), args: Sequence[str] = ()) -> Run:
        self.acknowledge_agents()
        command = ["gemini", "--output-format=stream-json", "--approval-mode=yolo", *args]
        return self.run(*command, stdin=prompt, script=script)

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def write_file(self, path: str, content: str) -> Call:
        return Call("write_file", {"file_path": path, "content": content})

    def acknowledge_agents(self) -> None:
        """What a user does in the start-up dialog. Until then Gemini hides a new or changed agent. `chat` does this.

        An agent's file must be named after it.
        """
        files = (self.project.root / ".gemini/agents").glob("*.md")
        hashes = {file.stem: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
        self.project.write(self.project.home / ".gemini/acknowledgments/agents.json", {str(self.project.root): hashes})
