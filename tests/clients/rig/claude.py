"""Claude Code, and the Messages API."""

import json
from collections.abc import Sequence
from typing import ClassVar

from .api import BASE_URL, DUMMY_KEY, Post, Reply, ScriptedApi, new_id
from .client import Client
from .job import Message
from .script import Call, Json, Say, Turn
from .transcript import Run

COMPACTION_MARK = "create a detailed summary of"
OUTRIGHT = ("--allowedTools=Bash,Edit,Write", "--permission-mode=default")
ACCEPT_EDITS = ("--permission-mode=acceptEdits",)
"""A daily user's permissions. A call that would ask for approval is refused."""


class MessagesApi(ScriptedApi):
    def housekeeping(self, post: Post) -> Reply | None:
        if "count_tokens" in post.path:
            return Reply(json.dumps({"input_tokens": 1}))
        latest = [message for message in post.body.get("messages", []) if message["role"] == "user"][-1:]
        if not post.body.get("tools") or COMPACTION_MARK in json.dumps(latest):
            return self.encode(post, Say("ok"))
        return None

    def subagent(self, post: Post) -> str | None:
        return post.headers["x-claude-code-agent-id"]

    def encode(self, post: Post, turn: Say | Call) -> Reply:
        block: Json
        empty: Json
        if isinstance(turn, Call):
            block = {"type": "tool_use", "id": new_id("toolu"), "name": turn.tool, "input": turn.input}
            empty, stop = {"input": {}}, "tool_use"
            delta = {"type": "input_json_delta", "partial_json": json.dumps(turn.input)}
        else:
            block = {"type": "text", "text": turn.text}
            empty, stop = {"text": ""}, "end_turn"
            delta = {"type": "text_delta", "text": turn.text}
        usage = {"input_tokens": 1, "output_tokens": 1}
        head = {
            "id": new_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": post.body.get("model"),
            "usage": usage,
        }
        if not post.body.get("stream"):
            return Reply(json.dumps({**head, "content": [block], "stop_reason": stop}))
        return Reply.stream(
            [
                {"type": "message_start", "message": {**head, "content": [], "stop_reason": None}},
                {"type": "content_block_start", "index": 0, "content_block": block | empty},
                {"type": "content_block_delta", "index": 0, "delta": delta},
                {"type": "content_block_stop", "index": 0},
                {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
                {"type": "message_stop"},
            ]
        )


class Claude(Client):
    name = "claude"
    _api = MessagesApi
    _env: ClassVar = {
        "ANTHROPIC_API_KEY": DUMMY_KEY,
        "ANTHROPIC_BASE_URL": BASE_URL,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }

    def chat(
        self,
        prompt: str,
        *follow_ups: str,
        script: Sequence[Turn] = (),
        args: Sequence[str] = (),
        permissions: Sequence[str] = OUTRIGHT,
    ) -> Run:
        """Each follow-up is sent once the prompt before it has its result."""
        command = ["claude", "-p", "--verbose", "--include-hook-events", *permissions]
        command += ["--input-format=stream-json", "--output-format=stream-json", *args]
        lines = (json.dumps({"type": "user", "message": {"role": "user", "content": p}}) for p in (prompt, *follow_ups))
        return self._play(command, [Message(line + "\n", until='"type":"result"') for line in lines], script)

    def trust_project(self) -> None:
        """Accepts the trust dialog, without which the project's allow rules are ignored."""
        accepted = {str(self.project.root): {"hasTrustDialogAccepted": True}}
        self.project.write(self.project.home / ".claude.json", {"projects": accepted})

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def write_file(self, path: str, content: str) -> Call:
        return Call("Write", {"file_path": str(self.project.root / path), "content": content})
