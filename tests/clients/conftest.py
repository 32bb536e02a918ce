"""Fixtures for tests against the real clients. `rig/__init__.py` shows how to use them."""

from pathlib import Path

import pytest

from rig import Claude, Client, Codex, Copilot, Gemini, OpenCode, Orchex, Project


@pytest.fixture
def home(tmp_path: Path) -> Path:
    folder = tmp_path / "home"
    folder.mkdir()
    return folder


@pytest.fixture
def project(tmp_path: Path, home: Path) -> Project:
    return Project(tmp_path / "project", home)


@pytest.fixture
def orchex(project: Project) -> Orchex:
    return Orchex(project)


@pytest.fixture
def claude(project: Project) -> Claude:
    return Claude(project)


@pytest.fixture
def codex(project: Project) -> Codex:
    return Codex(project)


@pytest.fixture
def gemini(project: Project) -> Gemini:
    return Gemini(project)


@pytest.fixture
def copilot(project: Project) -> Copilot:
    return Copilot(project)


@pytest.fixture
def opencode(project: Project) -> OpenCode:
    return OpenCode(project)


@pytest.fixture(params=["claude", "codex", "gemini"])
def client(request: pytest.FixtureRequest) -> Client:
    """Runs the test once with each of Claude Code, Codex and Gemini."""
    chosen: Client = request.getfixturevalue(request.param)
    return chosen
