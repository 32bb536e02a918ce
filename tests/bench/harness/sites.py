"""Projects and catalogs that grow in one dimension, for the section `scaling`."""

import itertools
import json
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from . import content, events, prose
from .command import Command
from .scratch import Scratch, append, write

SKILL = content.items(3)[0]
SKILL_FILE = f".claude/skills/{SKILL.name}/SKILL.md"
OUTPUTS_EACH = 10
"""For each pattern or patch. Both grow, or a comparison of each with each would look linear."""


class Site:
    """A `project` and a `catalog`, side by side in a folder. The functions below fill and change them."""

    def __init__(self, scratch: Scratch, name: str, size: int) -> None:
        self.scratch = scratch
        self.size = size
        self.project = scratch.project(f"{name}/project")
        self.catalog = scratch.project(f"{name}/catalog")
        self.revisions = itertools.count(1)

    def command(self, line: str, in_catalog: bool = False) -> Command:
        """`hook NAME` names a captured payload."""
        words = shlex.split(line)
        if words[0] == "hook":
            return events.hook_call(self.scratch, self.project, words[1])
        return self.scratch.orchex(self.catalog if in_catalog else self.project, *words)

    def run(self, line: str) -> None:
        self.command(line).run()

    def declare(self, **keys: object) -> None:
        file = self.project / ".claude/orchestra.json"
        write(file, json.dumps(json.loads(file.read_text("utf-8")) | keys, indent=2))


SETUP = "setup all --source ../catalog --target claude --target codex"


def outputs(site: Site) -> None:
    content.write_catalog(site.catalog, content.items(site.size))
    _write_package(site.catalog, "small", [])
    site.run(SETUP)


def git_outputs(site: Site) -> None:
    content.write_catalog(site.catalog, content.items(site.size))
    site.scratch.commit(site.catalog)
    site.run(f"add {site.catalog.as_uri()} --yes")


def logged_outputs(site: Site) -> None:
    content.write_catalog(site.catalog, content.items(site.size))
    site.run("install route-audit")
    site.run("add ../catalog")
    for name in ("SessionStart", *events.TURN):
        events.hook_call(site.scratch, site.project, name)
    # Each session's line names every output, so the log grows tenfold with the same number of lines.
    events.grow_to_lines(events.todays_log(site.project), 3000)


def hand_made(site: Site) -> None:
    for item in content.items(site.size):
        write(content.output_file(site.project, item), content.markdown(item.identity, item.body))


def packages(site: Site) -> None:
    _write_package(site.catalog, "base", [])
    _write_package(site.catalog, "small", ["base"])
    for number in range(site.size - 2):
        _write_package(site.catalog, f"package-{number}", ["base"])
    site.run(SETUP)


def guards(site: Site) -> None:
    site.run("install guardrails")
    write_guards(site)


def excludes(site: Site) -> None:
    _set_up(site, site.size * OUTPUTS_EACH)
    forms = ["skills/skill-{:04}", "rules/*-{:04}.md", "bench:agents/agent-{:04}.md"]
    site.declare(exclude=[forms[number % len(forms)].format(number + 1) for number in range(site.size)])
    site.run("sync")


def patches(site: Site) -> None:
    _set_up(site, site.size * OUTPUTS_EACH)
    edit_outputs(site)
    site.run("patch")


def scopes(site: Site) -> None:
    content.write_catalog(site.catalog, content.items(15))
    site.run("setup essential --target claude --target codex")
    site.run("source add ../catalog")
    folders = [f"apps/app-{number}" for number in range(site.size)]
    for folder in folders:
        write(site.project / folder / "README.md", "")
    site.declare(format=2, scopes={folder: {"installed_packages": [content.PACKAGE]} for folder in folders})
    site.run("sync")


def snapshots(site: Site) -> None:
    site.run("install guardrails")
    for _ in range(site.size):
        _snapshot_drafts(site, 5)


def saved_files(site: Site) -> None:
    site.run("install guardrails")
    _snapshot_drafts(site, site.size)


def log_events(site: Site) -> None:
    site.run("install route-audit")
    for name in ("SessionStart", *events.TURN, "PostToolUseFailure-Bash"):
        events.hook_call(site.scratch, site.project, name)
    log = events.todays_log(site.project)
    turn = [json.loads(line) for line in log.read_text("utf-8").splitlines()]
    lines = (turn[number % len(turn)] | {"sid": f"session-{number // len(turn)}"} for number in range(site.size))
    write(log, "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))


def plugin_skills(site: Site) -> None:
    write(site.catalog / ".claude-plugin/plugin.json", json.dumps({"name": "kit"}))
    names = [f"skill-{number:04}" for number in range(site.size)]
    for name, other in zip(names, [*names[1:], names[0]], strict=True):
        references = f"Use kit:{other}, run `/{other}`, and read [it](../{other}/SKILL.md)."
        write(site.catalog / f"skills/{name}/SKILL.md", _document(name, references))
    site.run("add ../catalog")


def empty_project(site: Site) -> None:
    site.scratch.project(str(site.project.relative_to(site.scratch.root)))


def remove_result(site: Site) -> None:
    shutil.rmtree(site.project.parent / "result", ignore_errors=True)


def change_source(site: Site) -> None:
    content.write_instruction(site.catalog, replace(SKILL, revision=next(site.revisions)))


def commit_change(site: Site) -> None:
    change_source(site)
    site.scratch.commit(site.catalog)


def edit_output(site: Site) -> None:
    append(site.project / SKILL_FILE, f"Edit {next(site.revisions)}.\n")


def edit_outputs(site: Site) -> None:
    for item in content.items(site.size * OUTPUTS_EACH)[: site.size]:
        append(content.output_file(site.project, item), f"Edit {next(site.revisions)}.\n")


def remove_context(site: Site) -> None:
    (site.project / "AGENTS.md").unlink()


def remove_drafts(site: Site) -> None:
    shutil.rmtree(site.project / "drafts")


def write_guards(site: Site) -> None:
    entries = []
    for number in range(site.size):
        kinds = [
            ("command", f"tool-{number} publish*", f"cd app && tool-{number} publish", f"tool-{number} build"),
            ("path", f"app-{number}/dist/**", f"app-{number}/dist/main.js", f"app-{number}/src/main.js"),
            ("tool", f"mcp__db-{number}__drop", f"mcp__db-{number}__drop", f"mcp__db-{number}__query"),
        ]
        key, pattern, blocks, allows = kinds[number % len(kinds)]
        examples = {"blocks": [blocks], "allows": [allows]}
        entries.append({"id": f"guard-{number}", "deny": {key: pattern}, "examples": examples})
    write(site.project / ".claude/guards.yaml", "guards:\n" + "".join(f"  - {json.dumps(e)}\n" for e in entries))


def _set_up(site: Site, count: int) -> None:
    content.write_catalog(site.catalog, content.items(count))
    site.run(SETUP)


def _snapshot_drafts(site: Site, count: int) -> None:
    for number in range(count):
        write(site.project / f"drafts/{number}.txt", f"{next(site.revisions)}\n" * 500)
    events.deleting_call(site.scratch, site.project).run()


def _write_package(catalog: Path, name: str, depends: list[str]) -> None:
    folder = catalog / "packages" / name
    manifest = {
        "name": name,
        "depends": depends,
        "skills": [f"skills/{name}"],
        "agents": [f"agents/{name}.md"],
        "config": ["config/settings.yaml"],
        "scripts": ["scripts/run.sh"],
        "hooks": {"PostToolUse": [{"matcher": "WebFetch", "command": "true"}]},
        "permissions": {"deny": [f"Bash({name} publish *)"]},
    }
    write(folder / "manifest.json", json.dumps(manifest))
    write(folder / f"skills/{name}/SKILL.md", _document(name))
    write(folder / f"agents/{name}.md", _document(name))
    write(folder / "config/settings.yaml", "level: 0\n")
    write(folder / "scripts/run.sh", "#!/bin/sh\necho ran\n").chmod(0o755)


def _document(name: str, ending: str = "") -> str:
    frontmatter: dict[str, object] = {"name": name, "description": prose.description(name)}
    return content.markdown(frontmatter, f"{prose.section(name, 3000)}\n\n{ending}")
