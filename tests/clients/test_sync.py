"""What a sync delivers to Claude Code, and what that costs on every request."""

import json
import re
from pathlib import Path

import pytest

from rig import Claude, Orchex, Project, Request

MAX_ADDED_BYTES = 16_000
MAX_RULE_LINES = 150


def test_an_edit_to_the_source_is_in_the_next_first_request(
    tmp_path: Path, project: Project, orchex: Orchex, claude: Claude
) -> None:
    catalog = tmp_path / "catalog"
    manifest = catalog / "packages/team/manifest.json"
    policy = catalog / "facets/policies/indentation.md"
    project.write(manifest, {"name": "team", "rules": ["house-style"]})
    project.write(policy, "Indent with seven spaces.\n")
    project.write(
        catalog / "facets/compositions/house-style.yaml", "name: house-style\ntype: rule\npolicies: [indentation]\n"
    )
    orchex("setup", "all", "--source", str(catalog))
    assert "Indent with seven spaces." in first_request(claude).text

    project.write(policy, "Indent with three spaces.\n")
    project.write(manifest, {"name": "team", "rules": ["house-style"], "skills": ["ship"]})
    project.write(catalog / "facets/instructions/ship.md", "Tag the commit.\n")
    project.write(
        catalog / "facets/compositions/ship.yaml",
        "name: ship\ndescription: Use when asked to launch the zeppelin.\ninstruction: ship\n",
    )
    text = first_request(claude).text

    assert "Indent with three spaces." in text
    assert "Indent with seven spaces." not in text
    assert "Use when asked to launch the zeppelin." in text
    orchex("check")


def test_setup_all_adds_little_to_a_request(orchex: Orchex, claude: Claude, capsys: pytest.CaptureFixture[str]) -> None:
    bare = first_request(claude)
    orchex("setup", "all")
    equipped = first_request(claude)

    added = size(equipped) - size(bare)
    with capsys.disabled():
        print(f"\n`setup all` adds {added:,} bytes to a first request of {size(bare):,}")
    assert 0 < added <= MAX_ADDED_BYTES


def test_few_lines_of_rules_are_always_loaded(
    project: Project, orchex: Orchex, claude: Claude, capsys: pytest.CaptureFixture[str]
) -> None:
    orchex("setup", "all")
    text = first_request(claude).text

    rules = [file.read_text("utf-8") for file in (project.root / ".claude/rules").rglob("*.md")]
    loaded = [body for body in map(without_frontmatter, rules) if body in text]
    lines = sum(len(body.splitlines()) for body in loaded)
    with capsys.disabled():
        print(f"\n{len(loaded)} of {len(rules)} rules are always loaded, {lines} lines in all")
    # A rule that the client reworded would go uncounted.
    assert len(loaded) == sum(not re.search(r"^paths:", rule, re.MULTILINE) for rule in rules)
    assert 0 < lines <= MAX_RULE_LINES


def first_request(claude: Claude) -> Request:
    run = claude.chat("hello")
    assert run.exit_code == 0, run.stderr
    return run.requests[0]


def size(request: Request) -> int:
    return len(json.dumps(request.body, ensure_ascii=False, separators=(",", ":")).encode())


def without_frontmatter(text: str) -> str:
    return re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.DOTALL).strip()
