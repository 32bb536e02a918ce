"""A plugin's hook means behind orchex what it means to Claude Code.

Each test runs twice with the same assertions: once with the plugin loaded by the client itself, which shows that the
expectation is the client's, and once with the plugin installed through orchex.
"""

import json
import re
import shlex
import sys
from dataclasses import dataclass, field

import pytest

from rig import Call, Claude, Orchex, Project, Say, mcp_server


@dataclass
class Plugin:
    project: Project
    claude: Claude
    orchex: Orchex | None
    args: list[str] = field(default_factory=list)

    def write(self, path, content):
        return self.project.write(self.project.root.parent / "kit" / path, content)

    def install(self, manifest=None, **events):
        folder = self.write(".claude-plugin/plugin.json", {"name": "kit", **(manifest or {})}).parent.parent
        if events:
            self.write("hooks/hooks.json", {"hooks": events})
        if self.orchex is None:
            self.args = [f"--plugin-dir={folder}"]
            return
        for step in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message=plugin"]):
            self.project.git("-C", str(folder), *step)
        self.orchex("source", "add", folder.as_uri())
        self.orchex("install", "kit", "--yes")

    def chat(self, prompt, *script, args=()):
        return self.claude.chat(prompt, script=script, args=[*self.args, *args])

    def touch_marker(self):
        return self.chat("hello", self.claude.shell("touch marker"))

    def made(self, name):
        return (self.project.root / name).exists()


@pytest.fixture(params=["by the client", "through orchex"])
def plugin(request, project, claude, orchex):
    return Plugin(project, claude, orchex if request.param == "through orchex" else None)


def hook(command, **keys):
    return {"type": "command", "command": command, **keys}


def group(*hooks, matcher=""):
    return {"matcher": matcher, "hooks": list(hooks)}


def answer(event, **keys):
    return "echo " + shlex.quote(json.dumps({"hookSpecificOutput": {"hookEventName": event, **keys}}))


def decision(verdict, event="PreToolUse"):
    return answer(event, permissionDecision=verdict, permissionDecisionReason="Not on Sundays.")


def worker(*script):
    task = {"description": "Work", "prompt": "work", "run_in_background": False}
    return lambda name: Call("Agent", {"subagent_type": name, **task}, subagent=script)


def agent_name(plugin):
    return "worker" if plugin.orchex else "kit:worker"


@pytest.mark.parametrize("code", [1, 2])
def test_a_denial_counts_whatever_the_exit_code(plugin, code):
    plugin.install(PreToolUse=[group(hook(f"{decision('deny')}; exit {code}"), matcher="Bash")])

    run = plugin.touch_marker()

    assert not plugin.made("marker")
    assert "Not on Sundays." in run.requests[-1].text


def test_a_crash_blocks_where_the_hook_asks_for_that(plugin):
    plugin.install(PreToolUse=[group(hook("exit 1", onFailure="block"), matcher="Bash")])

    plugin.touch_marker()

    assert not plugin.made("marker")


def test_a_crash_blocks_nothing_otherwise(plugin):
    plugin.install(PreToolUse=[group(hook("exit 1"), matcher="Bash")])

    plugin.touch_marker()

    assert plugin.made("marker")


def test_defer_beats_a_later_allow(plugin):
    plugin.install(PreToolUse=[group(hook(decision("defer")), hook(decision("allow")), matcher="Bash")])

    run = plugin.touch_marker()

    assert not plugin.made("marker")
    assert "tool_deferred" in run.stdout


def test_inline_shell_can_be_denied(plugin):
    plugin.project.write(".claude/commands/go.md", "---\nallowed-tools: Bash\n---\nSee !`touch marker`\n")
    plugin.install(PreSkillShellCommand=[group(hook(decision("deny", "PreSkillShellCommand")))])

    run = plugin.chat("/go")

    assert not plugin.made("marker")
    assert "Not on Sundays." in run.stdout


def test_a_hook_for_one_command_leaves_the_others_alone(plugin):
    for name in ("deploy", "hello"):
        plugin.project.write(f".claude/commands/{name}.md", f"The text of {name}.\n")
    plugin.install(UserPromptExpansion=[group(hook("echo No. >&2; exit 2"), matcher="deploy")])

    assert "The text of hello." in plugin.chat("/hello").requests[-1].text
    assert plugin.chat("/deploy").requests == []


def test_conditions_choose_the_hook(plugin):
    count = 'echo ran >> "$CLAUDE_PROJECT_DIR/runs"'
    programs = ("mkdir", "git", "npm", "cargo", "make")
    plugin.install(PreToolUse=[group(*(hook(count, **{"if": f"Bash({name} *)"}) for name in programs), matcher="Bash")])

    plugin.chat("hello", *(plugin.claude.shell(line) for line in ("touch one", "mkdir two", "touch three")))

    assert plugin.project.read("runs") == "ran\n"


@pytest.mark.parametrize(("first", "keys"), [("true", {"async": True}), ("""echo '{"async":true}'""", {})])
def test_a_background_hook_holds_nothing_up(plugin, first, keys):
    # It ends only once the tool has run, so a client that waits for it gets its refusal.
    wait = 'for n in $(seq 50); do [ -e "$CLAUDE_PROJECT_DIR/marker" ] && break; sleep 0.1; done'
    plugin.install(PreToolUse=[group(hook(f"{first}; {wait}; exit 2", **keys), matcher="Bash")])

    plugin.touch_marker()

    assert plugin.made("marker")


def test_a_matcher_knows_the_plugins_agent_by_its_full_name(plugin):
    plugin.write("agents/worker.md", "---\nname: worker\ndescription: Works.\n---\nWork.\n")
    plugin.install(SubagentStop=[group(hook('touch "$CLAUDE_PROJECT_DIR/marker"'), matcher="^kit:worker$")])

    plugin.chat("hello", worker(Say("done"))(agent_name(plugin)))

    assert plugin.made("marker")


def test_a_plugin_has_a_folder_for_its_data(plugin):
    keep = 'echo "kept $((40 + 2))" > "${CLAUDE_PLUGIN_DATA:?}/note"'
    plugin.install(SessionStart=[group(hook(keep))], UserPromptSubmit=[group(hook('cat "$CLAUDE_PLUGIN_DATA/note"'))])

    assert "kept 42" in plugin.chat("hello").requests[-1].text


def test_each_hook_has_an_environment_file_of_its_own(plugin):
    hooks = [hook(f'echo "export {name}={value}" > "$CLAUDE_ENV_FILE"') for name, value in (("ONE", 1), ("TWO", 2))]
    plugin.install(SessionStart=[group(*hooks)])

    plugin.chat("hello", plugin.claude.shell("printenv ONE TWO > seen"), args=["--allowedTools=Bash(printenv:*)"])

    assert plugin.project.read("seen") == "1\n2\n"


def test_two_long_contexts_arrive_whole(plugin):
    texts = [letter * 7000 for letter in "qz"]
    plugin.install(
        UserPromptSubmit=[group(*(hook(answer("UserPromptSubmit", additionalContext=text)) for text in texts))]
    )

    told = plugin.chat("hello").requests[-1].text

    assert [text in told for text in texts] == [True, True]


def test_plain_text_may_start_with_a_brace(plugin):
    plugin.install(UserPromptSubmit=[group(hook("echo '{braces} are fine'"))])

    assert "{braces} are fine" in plugin.chat("hello").requests[-1].text


def test_plain_output_counts_beside_json(plugin):
    hooks = [hook("echo plain words"), hook(answer("UserPromptSubmit", additionalContext="wrapped words"))]
    plugin.install(UserPromptSubmit=[group(*hooks)])

    told = plugin.chat("hello").requests[-1].text

    assert "plain words" in told
    assert "wrapped words" in told


def test_a_failed_worktree_hook_shows_its_error(plugin):
    plugin.install(WorktreeCreate=[group(hook("echo No room. >&2; exit 1"))])

    run = plugin.chat("hello", args=["--worktree=side"])

    assert run.exit_code != 0
    assert "No room." in run.stderr
    assert "systemMessage" not in run.stdout + run.stderr


def test_hooks_in_a_plugins_agent_are_inert(plugin):
    hooks = {"PreToolUse": [group(hook("exit 2"), matcher="Bash")]}
    plugin.write(
        "agents/worker.md", f"---\nname: worker\ndescription: Works.\nhooks: {json.dumps(hooks)}\n---\nWork.\n"
    )
    plugin.install()

    plugin.chat("hello", worker(plugin.claude.shell("touch marker"), Say("done"))(agent_name(plugin)))

    assert plugin.made("marker")


def test_commands_in_the_manifest_replace_the_folder(plugin):
    plugin.write("commands/old.md", "Old.\n")
    plugin.write("custom/fresh.md", "Fresh.\n")
    plugin.install({"commands": ["./custom/fresh.md"]})

    [start] = [event for event in plugin.chat("hello").events if event.get("subtype") == "init"]

    offered = {name.removeprefix("kit:") for name in start["slash_commands"]}
    assert offered & {"old", "fresh"} == {"fresh"}


def document(name, body="Text."):
    return f"---\nname: {name}\ndescription: About {name}.\n---\n{body}\n"


def callable_in(plugin, kind):
    """What the client lists at its start, without the plugin's name."""
    start = next(event for event in plugin.chat("hello").events if event.get("subtype") == "init")
    return {name.removeprefix("kit:") for name in start[kind]}


def test_the_same_can_be_called(plugin):
    plugin.write("skills/plan/SKILL.md", document("plan"))
    plugin.write("skills/topic/deep/SKILL.md", document("deep"))
    plugin.write("commands/git/push.md", "Push.\n")
    plugin.write("agents/bare.md", "No head.\n")
    plugin.write("agents/unnamed.md", "---\ndescription: Has no name.\n---\nText.\n")
    plugin.write("workflows/w.js", "export const meta = { name: 'sweep', description: 'Sweeps' }\nreturn 1\n")
    plugin.install()

    commands = callable_in(plugin, "slash_commands")

    assert {"plan", "git:push", "sweep"} <= commands
    assert "deep" not in commands
    assert {"bare", "unnamed"} <= callable_in(plugin, "agents")


def test_a_plugin_that_is_one_skill_has_its_agents_and_runs_a_hook_once(plugin):
    plugin.claude.trust_project()
    plugin.write("SKILL.md", document("kit"))
    plugin.write("agents/helper.md", document("helper"))
    plugin.install(SessionStart=[group(hook("echo x >> started"))])

    assert "helper" in callable_in(plugin, "agents")
    assert plugin.project.read("started") == "x\n"


def test_the_name_that_a_start_hook_or_a_skill_gives_can_be_called(plugin):
    plugin.write("skills/lead/SKILL.md", document("lead", "Next: [kit:plan]"))
    plugin.write("skills/plan/SKILL.md", document("plan", "The plan itself."))
    plugin.install(SessionStart=[group(hook("echo 'First: [kit:lead]'"))])

    first = re.search(r"First: \[(.*?)\]", plugin.chat("hello").requests[0].text)[1]
    following = re.search(r"Next: \[(.*?)\]", plugin.chat("hello", Call("Skill", {"skill": first})).requests[-1].text)[
        1
    ]

    assert "The plan itself." in plugin.chat("hello", Call("Skill", {"skill": following})).requests[-1].text


def test_its_programs_are_on_the_path(plugin):
    plugin.write("bin/kit-tool", "#!/bin/sh\ntouch made-by-tool\n").chmod(0o755)
    plugin.install()

    plugin.chat("hello", plugin.claude.shell("kit-tool"))

    assert plugin.made("made-by-tool")


def test_its_output_style_can_be_chosen(plugin):
    plugin.write("output-styles/terse.md", document("terse", "Speak like a telegram."))
    plugin.install()
    name = "terse" if plugin.orchex else "kit:terse"

    run = plugin.chat("hello", args=["--settings", json.dumps({"outputStyle": name})])

    assert "Speak like a telegram." in run.requests[0].text


def test_a_hook_that_is_no_command_fires(plugin):
    marker = 'open(os.environ["MARKER"], "w").close() or "ok"'
    plugin.write("server.py", mcp_server(marker))
    environment = {"MARKER": str(plugin.project.root / "called")}
    server = {"command": sys.executable, "args": ["${CLAUDE_PLUGIN_ROOT}/server.py"], "env": environment}
    call = {"type": "mcp_tool", "server": "plugin:kit:own", "tool": "ping"}
    plugin.install({"mcpServers": {"own": server}}, PostToolUse=[group(call, matcher="Bash")])

    plugin.touch_marker()

    assert plugin.made("called")


def test_its_lsp_server_starts_for_a_file_of_its_language(plugin):
    plugin.claude.trust_project()
    marker = plugin.project.root / "lsp-started"
    plugin.write("serve.sh", f"touch {shlex.quote(str(marker))}\n")
    server = {"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/serve.sh"], "extensionToLanguage": {".zz": "zz"}}
    plugin.install({"lspServers": {"zz": {**server, "startupTimeout": 2000}}})
    file = str(plugin.project.write("main.zz", "text\n"))

    plugin.chat("hello", Call("LSP", {"operation": "hover", "filePath": file, "line": 1, "character": 1}))

    assert marker.exists()


def test_a_skill_can_read_a_file_of_its_plugin_and_run_what_it_allows(plugin):
    plugin.claude.trust_project()
    command = 'bash "${CLAUDE_PLUGIN_ROOT}/make.sh"'
    body = f"Read <${{CLAUDE_PLUGIN_ROOT}}/notes.md>, and run <{command} now>."
    plugin.write("skills/lead/SKILL.md", f"---\ndescription: Leads.\nallowed-tools: Bash({command} *)\n---\n{body}\n")
    plugin.write("notes.md", "The notes themselves.\n")
    plugin.write("make.sh", "touch made\n")
    plugin.install()
    prompt = "/lead" if plugin.orchex else "/kit:lead"
    file, line = re.search(r"Read <(.*?)>, and run <(.*?)>", plugin.chat(prompt).requests[0].text).groups()

    read = plugin.chat(prompt, Call("Read", {"file_path": file}), args=["--allowedTools=Read"])

    assert "The notes themselves." in read.requests[-1].text
    plugin.claude.chat(prompt, script=[plugin.claude.shell(line)], args=plugin.args, permissions=())
    assert plugin.made("made")
