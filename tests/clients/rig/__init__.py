"""Drives the real Claude Code, Codex, Gemini, Copilot CLI and OpenCode clients against a scripted model.

    def test_a_rule_reaches_the_model(project: Project, orchex: Orchex, codex: Codex) -> None:
        orchex("setup", "essential", "--target", "codex")
        run = codex.chat("hello", script=[codex.shell("touch marker"), Say("done")])
        assert "a phrase from the rule" in run.requests[0].text
        assert (project.root / "marker").exists()

A client gets an environment built from scratch, a throwaway HOME, a dummy key and a network that is only loopback.
Its files are not confined and scripted commands really run, so script only what is harmless when a guard fails.
"""

from .claude import Claude
from .client import Client
from .codex import Codex
from .copilot import Copilot
from .gemini import Gemini
from .mcp import mcp_server
from .opencode import OpenCode
from .orchex import Orchex
from .project import Project
from .script import Call, Fail, Json, Say, Turn
from .transcript import Request, Run

__all__ = [
    "Call",
    "Claude",
    "Client",
    "Codex",
    "Copilot",
    "Fail",
    "Gemini",
    "Json",
    "OpenCode",
    "Orchex",
    "Project",
    "Request",
    "Run",
    "Say",
    "Turn",
    "mcp_server",
]
