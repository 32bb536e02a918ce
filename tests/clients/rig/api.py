"""The loopback server that plays a script. Each client's module supplies its wire format."""

import contextlib
import json
import threading
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .script import Call, Fail, Json, Say, Turn
from .transcript import Request

# Every run has a network namespace to itself, so the port is always free and can be written into config files.
PORT = 8787
BASE_URL = f"http://127.0.0.1:{PORT}"
DUMMY_KEY = "dummy-key"


@dataclass(frozen=True)
class Post:
    path: str
    headers: Message
    body: Json


@dataclass(frozen=True)
class Reply:
    text: str
    content_type: str = "application/json"
    status: int = 200

    @staticmethod
    def stream(events: Iterable[Json]) -> "Reply":
        frames = (
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            for event in events
        )
        return Reply("".join(frames), "text/event-stream")


class ScriptedApi(ABC):
    """Records each request and answers it from the script of its conversation."""

    def __init__(self, script: Sequence[Turn]) -> None:
        self.requests: list[Request] = []
        self._scripts: dict[str | None, list[Turn]] = {None: list(script)}
        self._unclaimed: list[Call] = []
        self._lock = threading.Lock()

    @abstractmethod
    def housekeeping(self, post: Post) -> Reply | None:
        """The answer to a request that is no part of a conversation, and None to any other."""

    @abstractmethod
    def subagent(self, post: Post) -> str | None:
        """A key for the subagent that is asking, or None for the main conversation."""

    @abstractmethod
    def encode(self, post: Post, turn: Say | Call) -> Reply:
        """The turn in this API's wire format."""

    def answer(self, post: Post) -> Reply:
        with self._lock:
            if reply := self.housekeeping(post):
                return reply
            request = Request(post.body, self.subagent(post))
            self.requests.append(request)
            turns = self._script_for(request)
            turn = turns[0] if turns else Say("ok")
            if isinstance(turn, Fail):
                error = {"code": turn.status, "type": "error", "message": turn.message}
                return Reply(json.dumps({"error": error}), status=turn.status)
            del turns[:1]
            if isinstance(turn, Call) and turn.subagent:
                self._unclaimed.append(turn)
            return self.encode(post, turn)

    def _script_for(self, request: Request) -> list[Turn]:
        """A new subagent claims the pending script whose prompt it carries, else the oldest."""
        if request.subagent not in self._scripts and self._unclaimed:
            self._unclaimed.sort(key=lambda call: _prompt_of(call) not in request.text)
            self._scripts[request.subagent] = list(self._unclaimed.pop(0).subagent)
        return self._scripts.setdefault(request.subagent, [])


def new_id(prefix: str) -> str:
    """Unique across runs, because a resumed session sends its old ids back."""
    return f"{prefix}_{uuid.uuid4().hex[:12]}"


def _prompt_of(call: Call) -> str:
    return call.input if isinstance(call.input, str) else str(call.input.get("prompt") or call.input.get("message"))


@contextlib.contextmanager
def serving(api: ScriptedApi) -> Iterator[None]:
    class Handler(BaseHTTPRequestHandler):
        def log_message(self, format: str, *args: object) -> None:
            pass

        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
            reply = api.answer(Post(self.path, self.headers, body))
            data = reply.text.encode()
            with contextlib.suppress(ConnectionError):
                self.send_response(reply.status)
                self.send_header("content-type", reply.content_type)
                self.send_header("content-length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

    with ThreadingHTTPServer(("127.0.0.1", PORT), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
