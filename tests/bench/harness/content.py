"""The same skills, rules and agents, laid out as each tool takes them.

The peers cannot compose, so they are given each body ready-made.
"""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import prose
from .command import BenchError
from .scratch import write

PACKAGE = "bench"
OUTPUTS = {"skill": "skills/{}/SKILL.md", "rule": "rules/{}.md", "agent": "agents/{}.md"}
RULESYNC_SOURCES = {"skill": "skills/{}/SKILL.md", "rule": "rules/{}.md", "agent": "subagents/{}.md"}
APM_SOURCES = {"skill": "skills/{}/SKILL.md", "rule": "instructions/{}.instructions.md", "agent": "agents/{}.agent.md"}
RULESYNC_TARGETS = {"claude": "claudecode", "codex": "codexcli"} | {n: n for n in ("copilot", "cursor", "opencode")}
"""It has no target for Gemini CLI. APM has all six, under our names."""
POLICIES = {f"policy-{number}": prose.section(f"Policy {number}", 500) for number in range(10)}
RULE_GLOB = "src/**"


@dataclass(frozen=True)
class Item:
    kind: str
    name: str
    policies: Sequence[str]
    revision: int = 0

    @functools.cached_property
    def instruction(self) -> str:
        return prose.section(self.name, 1600) + (f"\n- Revision {self.revision}." if self.revision else "")

    @property
    def body(self) -> str:
        return "\n\n---\n\n".join([*(POLICIES[name] for name in self.policies), self.instruction])

    @property
    def identity(self) -> dict[str, object]:
        return {"name": self.name, "description": prose.description(self.name)}


def items(count: int) -> list[Item]:
    """Equal numbers of each kind, of about 3 KB: an instruction and three of the shared policies."""
    policies = list(POLICIES)
    return [
        Item(kind, f"{kind}-{number:04}", [policies[(number + step) % len(policies)] for step in range(3)])
        for kind in OUTPUTS
        for number in range(count // len(OUTPUTS))
    ]


def write_catalog(root: Path, content: Sequence[Item]) -> Path:
    names = {f"{kind}s": [item.name for item in content if item.kind == kind] for kind in OUTPUTS}
    write(root / "packages" / PACKAGE / "manifest.json", json.dumps({"name": PACKAGE, **names}, indent=2))
    for name, text in POLICIES.items():
        write(root / f"facets/policies/{name}.md", text + "\n")
    for item in content:
        composition = item.identity | {"type": item.kind, "policies": item.policies, "instruction": item.name}
        if item.kind == "rule":
            composition["frontmatter"] = {"paths": [RULE_GLOB]}
        write(root / f"facets/compositions/{item.name}.yaml", _yaml(composition))
        write_instruction(root, item)
    return root


def write_instruction(catalog: Path, item: Item) -> None:
    write(instruction_file(catalog, item), item.instruction + "\n")


def instruction_file(catalog: Path, item: Item) -> Path:
    return catalog / f"facets/instructions/{item.name}.md"


def output_file(project: Path, item: Item) -> Path:
    return project / ".claude" / OUTPUTS[item.kind].format(item.name)


def write_for_rulesync(project: Path, content: Sequence[Item], targets: Sequence[str]) -> Path:
    names = [RULESYNC_TARGETS[target] for target in targets if target in RULESYNC_TARGETS]
    settings = {"targets": names, "features": ["rules", "skills", "subagents"]}
    write(project / "rulesync.jsonc", json.dumps(settings))
    for item in content:
        fields = item.identity | ({"globs": [RULE_GLOB]} if item.kind == "rule" else {})
        write(project / ".rulesync" / RULESYNC_SOURCES[item.kind].format(item.name), markdown(fields, item.body))
    return project


def write_for_apm(project: Path, content: Sequence[Item], targets: Sequence[str]) -> Path:
    write(project / "apm.yml", _yaml({"name": PACKAGE, "version": "1.0.0", "targets": targets}))
    for item in content:
        fields = item.identity | ({"applyTo": RULE_GLOB} if item.kind == "rule" else {})
        write(project / ".apm" / APM_SOURCES[item.kind].format(item.name), markdown(fields, item.body))
    return project


def verify_outputs(project: Path, content: Sequence[Item]) -> None:
    for item in content:
        output = output_file(project, item)
        if not output.is_file() or item.body not in output.read_text("utf-8"):
            raise BenchError(f"{output} is missing, or lacks its body")


def markdown(frontmatter: dict[str, object], body: str) -> str:
    return f"---\n{_yaml(frontmatter)}---\n\n{body}\n"


def _yaml(fields: dict[str, object]) -> str:
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items())
