//! Small projects, each with the findings that it has before `--fix` and after.

use super::SETTINGS;

pub struct Case {
    pub before: &'static str,
    pub after: &'static str,
    pub files: Vec<(&'static str, String)>,
}

const SKILL: &str = ".claude/skills/a/SKILL.md";
const AGENT: &str = ".claude/agents/a.md";
const RULE: &str = ".claude/rules/a.md";
const ABOUT: &str = "description: Formats SQL migrations. Use when one is added.";
const SERVER: &str = r#"{"mcpServers": {"docs": {"command": "sh"}}}"#;

fn file(before: &'static str, after: &'static str, path: &'static str, text: &str) -> Case {
    Case {
        before,
        after,
        files: vec![(path, text.into())],
    }
}

fn settings(before: &'static str, after: &'static str, text: &str) -> Case {
    file(before, after, SETTINGS, text)
}

fn deny(before: &'static str, after: &'static str, rules: &str) -> Case {
    settings(
        before,
        after,
        &format!(r#"{{"permissions": {{"deny": [{rules}]}}}}"#),
    )
}

fn group(before: &'static str, after: &'static str, group: &str) -> Case {
    settings(
        before,
        after,
        &format!(r#"{{"hooks": {{"PreToolUse": [{group}]}}}}"#),
    )
}

fn matcher(before: &'static str, after: &'static str, matcher: &str) -> Case {
    group(
        before,
        after,
        &format!(
            r#"{{"matcher": "{matcher}", "hooks": [{{"type": "command", "command": "true"}}]}}"#
        ),
    )
}

fn command(before: &'static str, after: &'static str, line: &str) -> Case {
    let hooks = serde_json::json!({ "hooks": [{ "type": "command", "command": line }] });
    group(before, after, &hooks.to_string()).with("hook.sh", "#!/bin/sh\n")
}

fn missing(line: &str) -> Case {
    command("hook-script-missing", "hook-script-missing", line)
}

/// One that `--fix` leaves as it is.
fn stays(ids: &'static str, path: &'static str, text: &str) -> Case {
    file(ids, ids, path, text)
}

fn head(fields: &str) -> String {
    format!("---\n{fields}\n---\nBody.\n")
}

impl Case {
    fn with(mut self, path: &'static str, text: &str) -> Self {
        self.files.push((path, text.into()));
        self
    }
}

pub fn all() -> Vec<Case> {
    [
        of_settings(),
        of_hooks(),
        of_hook_commands(),
        of_definitions(),
        of_instructions(),
        of_servers(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn of_settings() -> Vec<Case> {
    vec![
        settings("", "", ""),
        settings(
            "",
            "",
            "\u{feff}{\"$schema\": \"x\", \"env\": {\"URL\": \"http://a/*,]\", \"N\": 1}, \
             \"agent\": \"lead\"}",
        ),
        settings(
            "json-syntax",
            "",
            "{\n// why\n\"model\": \"opus\", /* and */\n}",
        ),
        stays("json-syntax", SETTINGS, r#"{"model": "opus""#),
        stays("json-syntax", SETTINGS, "[]"),
        stays(
            "deny-write duplicate-key",
            SETTINGS,
            r#"{"permissions": {"deny": ["Bash"], "deny": ["Write(a)"]}}"#,
        ),
        settings(
            "setting-type setting-type",
            "",
            r#"{"cleanupPeriodDays": "30", "sandbox": {"enabled": "true"}}"#,
        ),
        settings(
            "deny-exact setting-type",
            "",
            r#"{"permissions": {"deny": "Bash(rm -rf)"}}"#,
        ),
        settings(
            "setting-type",
            "",
            r#"{"permissions": {"defaultMode": "accept-edits"}}"#,
        ),
        stays(
            "setting-type",
            SETTINGS,
            r#"{"permissions": {"defaultMode": "ask"}}"#,
        ),
        stays("setting-type", SETTINGS, r#"{"agent": {"name": "lead"}}"#),
        settings(
            "agent-permissions",
            "",
            r#"{"agent": {"permissions": {"allowedCommands": ["git"]}}}"#,
        ),
        stays(
            "agent-permissions",
            SETTINGS,
            r#"{"agent": {"permissions": {}, "model": "opus"}}"#,
        ),
        settings(
            "unknown-key",
            "",
            r#"{"permissions": {"allowedDomains": ["a.example"]}}"#,
        ),
        stays(
            "unknown-key unknown-key",
            SETTINGS,
            r#"{"observability": {}, "permission": {}}"#,
        ),
        stays("unrecognised-key", SETTINGS, r#"{"brandNewFeature": true}"#),
        deny("deny-write", "", r#""Write(/dir/**)""#),
        deny(
            "",
            "",
            concat!(
                r#""Write(/dir/**)", "Edit(/dir/**)", "Write", "#,
                r#""Bash(rm -rf /)", "Bash(npm test)", "mcp__a__*""#
            ),
        ),
        deny(
            "deny-exact deny-exact",
            "",
            r#""Bash(rm -rf)", "Bash(git push --force)""#,
        ),
        deny("", "", r#""Bash(rm -rf)", "Bash(rm:*)""#),
        deny(
            "deny-malformed deny-malformed deny-write",
            "",
            r#""write(/a)", "Read(b""#,
        ),
        deny(
            "deny-malformed deny-malformed",
            "deny-malformed deny-malformed",
            r#""Bash()", "Bash(git:* main)""#,
        ),
        stays(
            "permission-dead",
            SETTINGS,
            r#"{"permissions": {"allow": ["bash(ls)", "Bash(rm -rf)"]}}"#,
        ),
        stays("claudeignore", ".claudeignore", "# secrets\nvault/\n"),
        deny("", "", r#""Read(vault/**)""#).with(".claudeignore", "vault/\n"),
        stays("doctor-config", ".claude/doctor.yaml", "max_hook: 3"),
        stays("doctor-config", ".claude/doctor.yaml", "ignore: drfit"),
        stays(
            "guard-off",
            ".claude/guards.yaml",
            "guards: [{id: a, deny: {command: b}}]",
        ),
    ]
}

fn of_hooks() -> Vec<Case> {
    let hook =
        |number| format!(r#"{{"hooks": [{{"type": "command", "command": "echo {number}"}}]}}"#);
    vec![
        group(
            "hook-flat matcher-dead",
            "",
            r#"{"type": "command", "command": "true", "matcher": "edit"}"#,
        ),
        group("hook-flat", "hook-flat", r#"{"matcher": "Edit"}"#),
        settings(
            "hook-flat hook-misplaced",
            "",
            r#"{"Stop": [{"type": "command", "command": "true"}]}"#,
        ),
        group(
            "hook-malformed",
            "",
            r#"{"hooks": [{"type": "command", "command": "true", "timeout": "5"}]}"#,
        ),
        group(
            "hook-malformed hook-malformed hook-malformed",
            "",
            r#"{"matcher": ["Edit"], "hooks": {"command": "true"}}"#,
        ),
        group(
            "hook-malformed",
            "hook-malformed",
            r#"{"hooks": [{"type": "prompt"}]}"#,
        ),
        group(
            "",
            "",
            concat!(
                r#"{"hooks": [{"type": "prompt", "prompt": "Safe?"}, "#,
                r#"{"type": "http", "url": "http://localhost"}]}"#
            ),
        ),
        stays(
            "unknown-event",
            SETTINGS,
            r#"{"hooks": {"preToolUse": []}}"#,
        ),
        stays(
            "hooks-disabled",
            SETTINGS,
            &format!(
                r#"{{"disableAllHooks": true, "hooks": {{"Stop": [{}]}}}}"#,
                hook(0)
            ),
        ),
        group(
            "too-many-hooks",
            "too-many-hooks",
            &(0..21).map(hook).collect::<Vec<_>>().join(","),
        ),
        group(
            "",
            "",
            &(0..21)
                .map(|number| hook(number % 20))
                .collect::<Vec<_>>()
                .join(","),
        ),
        matcher("matcher-dead", "", "Bash(git push:*)"),
        matcher("matcher-dead", "", "Edit(*.ts)"),
        matcher("matcher-dead", "", "Edit|mcp__docs"),
        matcher("matcher-dead", "matcher-dead", "(Edit"),
        matcher("matcher-unknown-tool", "matcher-unknown-tool", "Bas"),
        matcher("", "", "Task(Create|Update)"),
        matcher("", "", "^(?!Read).*"),
        matcher("", "", "Edit, Task|mcp__docs__find|SomeNewTool"),
    ]
}

fn of_hook_commands() -> Vec<Case> {
    vec![
        command("hook-unquoted-dir", "", "sh $CLAUDE_PROJECT_DIR/hook.sh"),
        command("hook-relative-path", "", "sh hook.sh"),
        missing(r#"python3 "${CLAUDE_PROJECT_DIR}/gone.py""#),
        #[cfg(unix)]
        command(
            "hook-relative-path hook-script-not-executable",
            "",
            "./hook.sh --now",
        ),
        #[cfg(unix)]
        command(
            "hook-script-not-executable",
            "",
            r#""$CLAUDE_PROJECT_DIR"/dos.sh"#,
        )
        .with("dos.sh", "#!/bin/sh\r\n"),
        command("", "", r#"cd "$CLAUDE_PROJECT_DIR" && sh hook.sh"#),
        command("", "", r#"uv run "$CLAUDE_PROJECT_DIR/hook.py""#).with("hook.py", ""),
        missing(r#"cd "$CLAUDE_PROJECT_DIR" && python3 -u gone.py"#),
        missing(r#"npx tsx "$CLAUDE_PROJECT_DIR/gone.ts""#),
        missing(r#""$CLAUDE_PROJECT_DIR/gone.sh" || exit 2"#),
        missing("sh '$CLAUDE_PROJECT_DIR/hook.sh'"),
        command(
            "",
            "",
            r#"[ -x "$CLAUDE_PROJECT_DIR/opt.sh" ] && "$CLAUDE_PROJECT_DIR"/opt.sh"#,
        ),
        command(
            "",
            "",
            r#"python3 -m tool; echo '$CLAUDE_PROJECT_DIR'; sh "$OTHER/x.sh""#,
        ),
        command(
            "python-hook",
            "python-hook",
            r#"python3 "$AI_ORCHESTRA_DIR/packages/core/hooks/load.py""#,
        ),
    ]
}

fn of_definitions() -> Vec<Case> {
    let agent = |name: &str, about: &str| head(&format!("name: {name}\n{about}\ntools: Read"));
    let prose = |step: usize| {
        (0..200)
            .map(|number| format!("w{}", number * step))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let other = head("description: Reviews pull requests for risk.");
    vec![
        stays(
            "",
            SKILL,
            "\u{feff}---\r\ndescription: Tidy imports. Flags: --all\r\n\
             argument-hint: [a] [b]\r\n---\r\n",
        ),
        stays(
            "",
            SKILL,
            &head("description: データベースの移行を確認する"),
        )
        .with(".claude/skills/a/more/SKILL.md", ""),
        stays("", ".claude/skills/README.md", "Ours.").with(".claude/agents/README.md", "Ours."),
        stays("", ".claude/commands/go.md", "Do it."),
        file(
            "frontmatter-not-first",
            "",
            SKILL,
            &format!("<!-- licence -->\n{}", head(ABOUT)),
        ),
        file(
            "frontmatter-not-first",
            "",
            AGENT,
            &format!("\n{}", agent("a", ABOUT)),
        ),
        stays("", RULE, "# Title\n\n---\nNote: this is prose.\n---\n"),
        stays(
            "frontmatter-invalid",
            SKILL,
            &head("description: fine\n  - a: [\nb"),
        ),
        stays(
            "frontmatter-invalid",
            SKILL,
            &head(r#"description: "Formats "new" migrations""#),
        ),
        stays(
            "",
            SKILL,
            &head(&format!("{ABOUT}\nmetadata:\n\towner: me")),
        ),
        stays("", SKILL, &head(&format!("{ABOUT}\n{ABOUT}"))),
        file("rule-globs", "", RULE, &head("applyTo: src/**")),
        stays(
            "frontmatter-key",
            SKILL,
            &head(&format!("{ABOUT}\nallowed_tools: Read")),
        ),
        stays("skill-misplaced", ".claude/skills/a.md", &head(ABOUT)),
        stays(
            "skill-misplaced",
            ".claude/skills/team/a/SKILL.md",
            &head(ABOUT),
        ),
        stays("description-missing", SKILL, "Body."),
        stays(
            "description-vague",
            SKILL,
            &head("description: Helps with various things"),
        ),
        stays(
            "description-too-long",
            SKILL,
            &head(&format!("description: {}", "word ".repeat(400))),
        ),
        stays("skill-listing-over-budget", SKILL, &head(ABOUT))
            .with(".claude/doctor.yaml", "skill_listing_budget: 20"),
        stays("skill-listing-tight", SKILL, &head(ABOUT))
            .with(SETTINGS, r#"{"skillListingBudgetFraction": 0.00003}"#),
        stays("agent-incomplete", AGENT, &head(ABOUT)),
        stays(
            "agent-all-tools",
            AGENT,
            &head(&format!("name: a\n{ABOUT}\ntools: *")),
        ),
        stays("agent-name-taken", AGENT, &agent("a", ABOUT))
            .with(".claude/agents/x/a.md", &agent("a", ABOUT)),
        stays("near-duplicate", AGENT, &agent("a", ABOUT))
            .with(".claude/agents/b.md", &agent("b", ABOUT)),
        stays("near-duplicate", SKILL, &(head(ABOUT) + &prose(1))).with(
            ".claude/skills/b/SKILL.md",
            &(other.clone() + &prose(1).replace("w50", "else")),
        ),
        stays("", SKILL, &(head(ABOUT) + &prose(1)))
            .with(".claude/skills/b/SKILL.md", &(other + &prose(2))),
        file(
            "frontmatter-not-first rule-globs",
            "",
            RULE,
            &format!("<!-- x -->\n{}", head("globs: **/*.rs")),
        ),
        stays("", RULE, &head("globs: \"*.rs\"\nalwaysApply: true")),
        stays("file-not-loaded", ".claude/rules/a.mdc", "Text."),
    ]
}

fn of_instructions() -> Vec<Case> {
    vec![
        stays("", "CLAUDE.md", &"Line.\n".repeat(60)),
        stays("claude-md-long", "CLAUDE.md", &"Line.\n".repeat(61)),
        stays("claude-md-too-long", "CLAUDE.md", &"Line.\n".repeat(201)),
        stays("", "CLAUDE.md", &"Line.\n".repeat(61))
            .with(".claude/doctor.yaml", "claude_md_note_lines: 80"),
        stays("", "CLAUDE.md", &"Line.\n".repeat(61))
            .with(".claude/doctor.yml", "ignore: claude-md-long"),
        stays("emphasis", "CLAUDE.md", &"IMPORTANT: be kind.\n".repeat(8)),
        stays("soft-rule", "CLAUDE.md", "NEVER run `npm publish`."),
        deny("deny-exact", "", r#""Bash(terraform destroy)""#)
            .with("CLAUDE.md", "NEVER run `terraform destroy`."),
        stays("import-missing", "CLAUDE.md", "@docs/a.md")
            .with("docs/a.md", "@../CLAUDE.md and @gone.md"),
        stays(
            "",
            "CLAUDE.md",
            "Ask @alice about @types/node, `@a.md` and @~/mine.md.\n<!-- @old.md -->",
        ),
        stays("file-not-loaded", ".claude/CLAUDE.local.md", "Mine."),
        stays("", "AGENTS.md", "Use tabs."),
        file("agents-md-not-imported", "", "AGENTS.md", "Use tabs.").with("CLAUDE.md", "Be brief."),
        file("agents-md-not-imported", "", "AGENTS.md", "Use tabs.")
            .with(".claude/CLAUDE.md", "Be brief.\n"),
        stays("agents-md-not-imported", "AGENTS.md", "Use tabs.")
            .with("CLAUDE.local.md", "Be brief."),
        stays("", "AGENTS.md", "Use tabs.").with("CLAUDE.md", "Use tabs."),
    ]
}

fn of_servers() -> Vec<Case> {
    let allowed = r#"{"permissions": {"allow": ["mcp__docs__find"]}}"#;
    vec![
        settings("mcp-in-settings mcp-uncovered", "mcp-uncovered", SERVER),
        stays("mcp-in-settings mcp-uncovered", SETTINGS, SERVER)
            .with(".mcp.json", &SERVER.replace("sh", "git")),
        stays("mcp-uncovered", "../home/.claude.json", SERVER),
        stays("", ".mcp.json", SERVER).with(SETTINGS, allowed),
        matcher("", "", "mcp__.*").with(".mcp.json", SERVER),
        stays(
            "mcp-launcher-missing",
            ".mcp.json",
            &SERVER.replace("sh", "no-such-launcher"),
        )
        .with(SETTINGS, allowed),
        stays(
            "mcp-invalid",
            ".mcp.json",
            &SERVER.replace("command", "url"),
        )
        .with(SETTINGS, allowed),
        stays("mcp-invalid", ".mcp.json", r#"{"servers": {}}"#),
        file("json-syntax", "", ".mcp.json", r#"{"mcpServers": {},}"#),
    ]
}
