"""The schemas in docs/schemas agree with the parsers. A sample is JSON, which is also YAML."""

import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from rig import Json, Orchex, Project

CHECKOUT = Path(__file__).parents[2]
FILES = {
    "manifest": "packages/team/manifest.json",
    "presets": "presets.json",
    "composition": "facets/compositions/ship.yaml",
    "orchestra": ".claude/orchestra.json",
    "guards": ".claude/guards.yaml",
}
TEAM, SHIP = {"name": "team"}, {"description": "Ship it", "instruction": "Tag.\nPush.\n"}
HANDLERS = [{"type": "command", "command": "true"}]
DENY = {"id": "a", "deny": {"command": "deploy *"}}

VALID: dict[str, list[Json]] = {
    "manifest": [
        TEAM | {"$schema": "x", "version": 1, "depends": "core", "skills": None, "files": [], "context_files": {}},
        TEAM | {"hooks": {"Stop": "a.sh", "PreToolUse": [{"command": "true", "matcher": "Bash", "timeout": 9}]}},
        TEAM | {"scripts": ["hooks/a.sh", {"path": "hooks/a.sh", "description": "A"}], "assets": ["hooks"]},
        TEAM | {"permissions": {"deny": "Read(.env)", "defaultMode": "plan"}, "sandbox": {"enabled": True}},
        TEAM | {"mcp_servers": {"a": {"command": "sh", "args": []}, "b": {"url": "https://example.com", "oauth": {}}}},
        TEAM | {"settings_hooks": {"Stop": [{"hooks": HANDLERS, "unless_present": "sh old.sh"}]}},
    ],
    "presets": [{"a": {"packages": "__all__"}, "b": {"description": "B", "packages": ["team"]}}],
    "composition": [
        SHIP | {"name": "ship", "type": "agent", "frontmatter": {"tools": "Read"}, "policies": None},
        SHIP | {"target": "rule", "policies": "code-quality"},
    ],
    "orchestra": [
        {},
        {"format": 1, "installed_packages": "core", "disabled": ["core"], "exclude": ["rules/*"], "targets": "claude"},
        {"sources": {"team": {"dir": ".", "replaces_builtin": True}}, "installed_packages": ["team"]},
        {"installed_packages": ["core"], "config": {"core": {"max_display_tasks": 3}}},
    ],
    "guards": [
        {"guards": DENY | {"reason": "No.", "examples": {"blocks": "deploy now", "allows": ["ls"]}}},
        {"guards": [{"id": 7, "ask": {"path": ["a/**"], "tool": "WebFetch"}}]},
        {"guards": [{"id": "a", "after_edit": {"path": "*.py", "run": "true"}, "before_stop": {"run": "true"}}]},
    ],
}
INVALID: dict[str, list[Json]] = {
    "manifest": [
        {},
        {"name": "a/b"},
        TEAM | {"skils": []},
        TEAM | {"depends": [1]},
        TEAM | {"hooks": {"Stop": [{"file": "a.sh", "command": "true"}]}},
        TEAM | {"hooks": {"Stop": [{"file": "a.sh", "timeout": "9"}]}},
        TEAM | {"hooks": {"Pre Tool": ["a.sh"]}},
        TEAM | {"scripts": [{"description": "A"}]},
        TEAM | {"permissions": {"denny": []}},
        TEAM | {"permissions": {"deny": [1]}},
        TEAM | {"mcp_servers": {"a": {}}},
        TEAM | {"settings_hooks": {"Stop": HANDLERS}},
    ],
    "presets": [{"a": {}}, {"a": ["team"]}, {"a": {"packages": [1]}}],
    "composition": [
        SHIP | {"type": "hook"},
        SHIP | {"type": "rule", "target": "rule"},
        SHIP | {"paths": ["src/**"]},
        SHIP | {"frontmatter": ["a"]},
        SHIP | {"name": "a/b"},
    ],
    "orchestra": [
        {"format": 3},
        {"packages": []},
        {"targets": ["vim"]},
        {"sources": {"a": {}}},
        {"sources": {"a": {"dir": ".", "branch": "main"}}},
        {"installed_packages": ["core"], "config": {"core": 3}},
    ],
    "guards": [
        {"rules": []},
        {"guards": [{"id": "a"}]},
        {"guards": [DENY | {"why": "No."}]},
        {"guards": [{"deny": {"tool": "Bash"}}]},
        {"guards": [{"id": "a", "deny": {}}]},
        {"guards": [{"id": "a", "before_stop": {"timeout": 9}}]},
    ],
}
SAMPLES = [
    (name, sample, table is VALID) for table in (VALID, INVALID) for name, some in table.items() for sample in some
]


def schema(name: str) -> Json:
    loaded: Json = json.loads((CHECKOUT / f"docs/schemas/{name}.schema.json").read_text("utf-8"))
    return loaded


@pytest.mark.parametrize(("name", "sample", "is_valid"), SAMPLES)
def test_schema_and_binary_agree(project: Project, orchex: Orchex, name: str, sample: Json, is_valid: bool) -> None:
    """The binary objects with an error, or with a warning that it ignored a key."""
    project.write(FILES["manifest"], TEAM)
    project.write("packages/team/hooks/a.sh", "true\n")
    if name == "guards":
        orchex("install", "guardrails")
    project.write(FILES[name], sample)
    command = {"orchestra": ["sync"], "guards": ["guard", "test"]}.get(name, ["check"])
    try:
        objection = "".join(re.findall(r"warning: .*ignored.*", orchex(*command).stderr))
    except AssertionError as failure:
        objection = str(failure)

    assert (not objection) == is_valid, objection
    assert Draft202012Validator(schema(name)).is_valid(sample) == is_valid


@pytest.mark.parametrize("path", sorted(CHECKOUT.glob("packages/*/manifest.json")), ids=lambda path: path.parent.name)
def test_the_built_in_manifests_are_valid(path: Path) -> None:
    assert Draft202012Validator(schema("manifest")).is_valid(json.loads(path.read_text("utf-8")))
