"""Each of doctor's errors about settings is a real fault in Claude Code, and its fix cures it."""

import json
from dataclasses import dataclass

import pytest

from rig import Claude, Json, Orchex, Project

SETTINGS = ".claude/settings.json"
DENY: Json = {"permissions": {"deny": ["Bash(touch marker)"]}}
IDLE: Json = {"type": "command", "command": "true"}
FIRE: Json = {"type": "command", "command": "touch fired"}
SCRIPT: Json = {"type": "command", "command": '"$CLAUDE_PROJECT_DIR"/hook.sh'}


@dataclass(frozen=True)
class Fault:
    id: str
    settings: Json | str
    by_hand: Json | None = None
    """The settings as the finding says to write them, where `--fix` cannot know."""


def hook(group: Json, event: str = "PreToolUse") -> Json:
    return {"hooks": {event: [group]}}


def deny(rule: str) -> Json:
    return {"permissions": {"deny": [rule]}}


def cure(project: Project, orchex: Orchex, fault: Fault) -> None:
    findings = json.loads(orchex("doctor", "--strict", "--json", expect=1).stdout)["findings"]
    assert fault.id in [finding["id"] for finding in findings]
    if fault.by_hand:
        project.write(SETTINGS, fault.by_hand)
    orchex("doctor", "--fix")


LOST_DENIES = [
    Fault("json-syntax", "// why\n" + json.dumps(DENY)),
    Fault("json-syntax", json.dumps(DENY)[:-1] + ",}"),
    Fault("duplicate-key", json.dumps(DENY)[:-1] + ', "permissions": {}}', by_hand=DENY),
    Fault("setting-type", DENY | {"cleanupPeriodDays": "30"}),
    Fault("setting-type", {"permissions": {"deny": "Bash(touch marker)"}}),
    Fault("setting-type", {"permissions": DENY["permissions"] | {"defaultMode": "accept-edits"}}),
    Fault(
        "agent-permissions",
        DENY
        | {
            "agent": {
                "permissions": {
                    "allowedCommands": ["git"],
                    "allowedDomains": ["a.example"],
                    "allowedDirectories": ["."],
                }
            }
        },
    ),
    Fault("hook-flat", DENY | hook(IDLE | {"matcher": "Edit"})),
    Fault("hook-flat", DENY | hook(IDLE, "PermissionRequest")),
    Fault("hook-misplaced", DENY | {"PreToolUse": [IDLE]}),
    Fault("hook-malformed", DENY | hook({"hooks": [IDLE | {"timeout": "5"}]})),
    Fault("hook-malformed", DENY | hook({"matcher": ["Edit"], "hooks": {"command": "true"}})),
    Fault("deny-malformed", deny("bash(touch marker)")),
    Fault("deny-malformed", deny("Bash(touch marker")),
    Fault("deny-exact", deny("Bash(touch)")),
    Fault("deny-write", deny("Write(/marker)")),
]
LOST_HOOKS = [
    Fault("hook-flat", hook(FIRE, "PostToolUse")),
    Fault("hook-misplaced", {"Stop": [{"hooks": [FIRE]}]}),
    Fault("hook-malformed", hook({"hooks": [FIRE | {"timeout": "5"}]}, "Stop")),
    Fault("matcher-dead", hook({"matcher": "bash", "hooks": [FIRE]})),
    Fault("matcher-dead", hook({"matcher": "Bash(touch marker:*)", "hooks": [FIRE]})),
    Fault(
        "matcher-dead", hook({"matcher": "(Bash", "hooks": [FIRE]}), by_hand=hook({"matcher": "Bash", "hooks": [FIRE]})
    ),
    Fault("hook-script-not-executable", hook({"hooks": [SCRIPT]})),
    Fault(
        "hook-script-missing", hook({"hooks": [SCRIPT | {"command": "./gone.sh"}]}), by_hand=hook({"hooks": [SCRIPT]})
    ),
]


@pytest.mark.parametrize("fault", LOST_DENIES, ids=lambda fault: fault.id)
def test_a_deny_rule_holds_only_after_the_fix(project: Project, orchex: Orchex, claude: Claude, fault: Fault) -> None:
    marker = project.root / "marker"
    call = claude.write_file("marker", "x") if fault.id == "deny-write" else claude.shell("touch marker")
    project.write(SETTINGS, fault.settings)
    claude.chat("go", script=[call])
    assert marker.exists()

    marker.unlink()
    cure(project, orchex, fault)
    claude.chat("go", script=[call, claude.write_file("other", "x")])
    assert not marker.exists()
    assert (project.root / "other").exists()


@pytest.mark.parametrize("fault", LOST_HOOKS, ids=lambda fault: fault.id)
def test_a_hook_fires_only_after_the_fix(project: Project, orchex: Orchex, claude: Claude, fault: Fault) -> None:
    project.write("hook.sh", "#!/bin/sh\ntouch fired\n")
    project.write(SETTINGS, fault.settings)
    claude.chat("go", script=[claude.shell("touch marker")])
    assert (project.root / "marker").exists()
    assert not (project.root / "fired").exists()

    cure(project, orchex, fault)
    claude.chat("go", script=[claude.shell("touch marker")])
    assert (project.root / "fired").exists()


def test_a_server_in_settings_starts_only_after_the_fix(project: Project, orchex: Orchex, claude: Claude) -> None:
    fault = Fault("mcp-in-settings", {"mcpServers": {"docs": {"command": "touch", "args": ["started"]}}})
    project.write(SETTINGS, fault.settings)
    claude.chat("go")
    assert not (project.root / "started").exists()

    cure(project, orchex, fault)
    claude.chat("go")
    assert (project.root / "started").exists()


@pytest.mark.parametrize("above", ["<!-- licence -->\n", "# Otter\n", "\n"])
def test_an_agent_loads_only_with_its_frontmatter_first(
    project: Project, orchex: Orchex, claude: Claude, above: str
) -> None:
    project.write(".claude/agents/a.md", above + "---\nname: otter\ndescription: Counts river otters.\n---\nCount.\n")
    assert "Counts river otters." not in claude.chat("go").requests[0].text

    cure(project, orchex, Fault("frontmatter-not-first", ""))
    assert "Counts river otters." in claude.chat("go").requests[0].text
