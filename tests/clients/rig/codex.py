"""Codex, and the Responses API behind a custom model provider."""

import json
from collections.abc import Sequence
from typing import ClassVar

from .api import BASE_URL, DUMMY_KEY, Post, Reply, ScriptedApi, new_id
from .client import Client
from .job import Message
from .project import Project
from .script import Call, Json, Say, Turn, add_file_patch
from .transcript import Run

CONFIG = f"""\
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "{BASE_URL}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

# In each writable folder the sandbox makes an empty `.git`, which a killed run leaves behind for every later test.
[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true
"""


class ResponsesApi(ScriptedApi):
    def housekeeping(self, post: Post) -> Reply | None:
        return None if post.path.endswith("/responses") else Reply("{}", status=404)

    def subagent(self, post: Post) -> str | None:
        return post.headers["thread-id"] if post.headers["x-openai-subagent"] else None

    def encode(self, post: Post, turn: Say | Call) -> Reply:
        response = {"id": new_id("resp"), "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
        return Reply.stream(
            [
                {"type": "response.created", "response": response},
                {"type": "response.output_item.done", "item": _output_item(turn)},
                {"type": "response.completed", "response": response},
            ]
        )


def _output_item(turn: Say | Call) -> Json:
    if isinstance(turn, Say):
        content = [{"type": "output_text", "text": turn.text}]
        return {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
    namespace, _, name = turn.tool.rpartition(".")
    call = {"call_id": new_id("call"), "name": name} | ({"namespace": namespace} if namespace else {})
    if isinstance(turn.input, str):
        return {"type": "custom_tool_call", **call, "input": turn.input}
    return {"type": "function_call", **call, "arguments": json.dumps(turn.input)}


class Codex(Client):
    """The project is trusted. Name a tool in a namespace with a dot: `Call("mcp__docs.ping", {})`."""

    name = "codex"
    _api = ResponsesApi
    _env: ClassVar = {"SCRIPTED_API_KEY": DUMMY_KEY}

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        trust = f'\n[projects.{json.dumps(str(project.root))}]\ntrust_level = "trusted"\n'
        self.user_config = project.write(project.home / ".codex/config.toml", CONFIG + trust)

    def chat(self, prompt: str, *, script: Sequence[Turn] = (), args: Sequence[str] = ()) -> Run:
        self.trust_hooks()
        command = ["codex", "exec", "--json", "--sandbox", "workspace-write", *args, "-"]
        return self.run(*command, stdin=prompt, script=script)

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command})

    def write_file(self, path: str, content: str) -> Call:
        return Call("apply_patch", add_file_patch(path, content))

    def trust_hooks(self) -> None:
        """What a user does in `/hooks`. Until then Codex skips a new or changed hook in silence. `chat` does this."""
        hooks = self.ask_app_server("hooks/list", {"cwds": [str(self.cwd)]})["data"][0]["hooks"]
        trust = {
            hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks if hook["trustStatus"] != "trusted"
        }
        if trust:
            # Codex has to write it: the hash of a plugin's hook has two parts, which are stored under separate keys.
            edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": trust}
            self.ask_app_server("config/batchWrite", {"edits": [edit]})

    def ask_app_server(self, method: str, params: Json) -> Json:
        """One call to `codex app-server`, which tells what Codex has loaded: `hooks/list`, `skills/list`."""
        hello = {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "rig", "version": "0"}}}
        messages = [
            Message(json.dumps(call) + "\n", until=f'^{{"id":{call["id"]},|"id":{call["id"]}}}$')
            for call in (hello, {"id": 2, "method": method, "params": params})
        ]
        run = self._play(["codex", "app-server"], messages)
        results: list[Json] = [event["result"] for event in run.events if event.get("id") == 2 and "result" in event]
        assert results, f"{method} failed\n{run.stdout}{run.stderr}"
        return results[0]
