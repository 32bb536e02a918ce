//! A hook's `if`, for the calls where no client has applied it.

use super::context::Context;
use super::handler::Handler;
use crate::base::lenient::List;
use crate::guard::own::{self, Target};
use crate::model::permission_rule::PermissionRule;
use crate::model::tool_name::ToolName;

/// A pattern that cannot be judged holds, as it does in the client: the hook may be a guard.
pub fn holds(handler: &Handler, context: &Context) -> bool {
    let options = handler.script.as_ref().map(|script| &script.options);
    let Some(condition) = options.and_then(|options| options.condition.as_deref()) else {
        return true;
    };
    let event = context.event;
    let rule = PermissionRule::parse(condition.trim());
    let tool = Target {
        tool: List(vec![rule.tool.as_str().replace('*', ".*")]),
        ..Target::default()
    };
    // A rule for `Edit` covers every tool that edits.
    if !(tool.matches_tool(event.tool.as_str()) || rule.tool == ToolName::Edit && event.is_edit()) {
        return false;
    }
    let Some(pattern) = rule.pattern else {
        return true;
    };

    if event.tool == ToolName::Bash {
        let target = Target::of_bash_rules([pattern]);
        let commands = context.commands();
        return commands.is_empty() || commands.iter().any(|it| target.matches_command(it));
    }
    let is_in_project = !pattern.starts_with("//") && !pattern.starts_with('~');
    match event.file() {
        Some(file) if is_in_project => {
            let file = context.project.relative(&file);
            file.is_some_and(|file| own::covers(&[pattern.into()], &file))
        }
        _ => true,
    }
}
