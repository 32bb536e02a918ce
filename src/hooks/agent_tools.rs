//! Keeps a subagent to its list of tools, in a client that has no such lists.

use super::context::Context;
use crate::guard::own::Target;
use crate::guard::shell::Simple;
use crate::model::document::ToolAccess;
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;

const GUARD: &str = "agent-tools";
/// Such a client reads and searches only through its shell, so these stand for `Read` and `Grep`.
const READERS: [&str; 16] = [
    "cat", "head", "tail", "nl", "wc", "ls", "pwd", "cd", "rg", "grep", "find", "sed", "sort",
    "cut", "echo", "stat",
];
/// With one of these, a reader starts a program or writes a file.
const ACTING_OPTIONS: [&str; 7] = [
    "-exec",
    "-ok",
    "-delete",
    "-fprint",
    "-fls",
    "--pre",
    "--compress",
];

pub fn enforce(context: &Context) -> Reply {
    let event = context.event;
    if event.name != EventName::PreToolUse || event.agent_type.is_empty() {
        return Reply::default();
    }
    let read = |file: &str| {
        context
            .resolved
            .reader
            .text(&context.resolved.tier.path(file))
    };
    match context.client.unenforced_tools(&event.agent_type, &read) {
        Some(access) if !permits(&access, context) => {
            let reason = format!(
                "[orchex guard {GUARD}] The agent {} may not use {} in this way. \
                 Report what is needed to your caller.",
                event.agent_type,
                event.tool.as_str()
            );
            Reply::verdict(GUARD, Level::Deny, reason)
        }
        _ => Reply::default(),
    }
}

fn permits(access: &ToolAccess, context: &Context) -> bool {
    let tool = &context.event.tool;
    match tool {
        _ if access.allows(tool) => true,
        ToolName::Bash => {
            let patterns = Target::of_bash_rules(access.patterns(tool));
            let may_read = [ToolName::Read, ToolName::Grep, ToolName::Glob]
                .iter()
                .any(|it| access.allows(it));
            let is_permitted = |command: &Simple| {
                let writes = command
                    .written()
                    .iter()
                    .any(|path| !path.starts_with("/dev"));
                !writes && (patterns.matches_command(command) || (may_read && only_reads(command)))
            };
            context.parsed().is_ok() && context.commands().iter().all(is_permitted)
        }
        // The client's own tools, such as the one for its plan, have no name in such a list.
        ToolName::Other(name) => !name.starts_with("mcp__"),
        _ => false,
    }
}

fn only_reads(command: &Simple) -> bool {
    let arguments = command.arguments();
    let acts = |word: &String| ACTING_OPTIONS.iter().any(|option| word.starts_with(option));
    let is_range = |script: &str| {
        script
            .chars()
            .all(|c| c.is_ascii_digit() || ",$p;".contains(c))
    };
    match command.program() {
        // Its scripts can write files and start programs.
        "sed" => {
            command.has("-n")
                && arguments.get(1).is_some_and(|it| is_range(it))
                && !command.has("-e")
        }
        "sort" => !command.has_flag("o", "--output") && !arguments.iter().any(acts),
        program => READERS.contains(&program) && !arguments.iter().any(acts),
    }
}
