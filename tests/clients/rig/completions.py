"""The Chat Completions API, which Copilot CLI and OpenCode both speak."""

import json

from .api import Post, Reply, ScriptedApi, new_id
from .script import Call, Json, Say


class ChatCompletionsApi(ScriptedApi):
    def housekeeping(self, post: Post) -> Reply | None:
        return None if post.body.get("tools") else self.encode(post, Say("ok"))

    def encode(self, post: Post, turn: Say | Call) -> Reply:
        message: Json
        if isinstance(turn, Say):
            message, finish = {"role": "assistant", "content": turn.text}, "stop"
        else:
            message, finish = {"role": "assistant", "content": None, "tool_calls": [_tool_call(turn)]}, "tool_calls"
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        response = {"id": new_id("chatcmpl"), "created": 0, "model": post.body.get("model"), "usage": usage}
        choice = {"index": 0, "finish_reason": finish}
        if not post.body.get("stream"):
            return Reply(
                json.dumps(response | {"object": "chat.completion", "choices": [choice | {"message": message}]})
            )
        return Reply.stream([response | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}])


def _tool_call(call: Call) -> Json:
    head = {"index": 0, "id": new_id("call")}
    if isinstance(call.input, str):
        return {**head, "type": "custom", "custom": {"name": call.tool, "input": call.input}}
    return {**head, "type": "function", "function": {"name": call.tool, "arguments": json.dumps(call.input)}}
