//! The form of a permission rule, which a hook's `if` shares.

use super::tool_name::ToolName;

/// `Tool` or `Tool(pattern)`.
pub struct PermissionRule<'a> {
    pub tool: ToolName,
    pub pattern: Option<&'a str>,
}

impl<'a> PermissionRule<'a> {
    /// Text of any other form is taken for the name of a tool.
    pub fn parse(rule: &'a str) -> Self {
        let (tool, pattern) = match rule.strip_suffix(')').and_then(|rule| rule.split_once('(')) {
            Some((tool, pattern)) => (tool, Some(pattern)),
            None => (rule, None),
        };
        Self {
            tool: tool.to_owned().into(),
            pattern,
        }
    }
}
