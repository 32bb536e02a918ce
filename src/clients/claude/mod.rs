//! Claude Code.

pub mod imports;
pub mod layout;

pub const MCP_FILE: &str = ".mcp.json";
pub const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
pub const PERMISSION_KEYS: [&str; 7] = [
    "allow",
    "ask",
    "deny",
    "additionalDirectories",
    "defaultMode",
    "disableBypassPermissionsMode",
    "disableAutoMode",
];
