//! The command lines by which a client calls orchex.
//!
//! Users' settings hold them, so they never change.

/// Starts the call that is made at the start of each session.
pub const SYNC: &str = "orchex sync --hook";

/// Starts the call for one event, which is spelt as the client spells it.
pub fn for_event(event: &str) -> String {
    format!("orchex hook {event}")
}

/// The dispatcher runs no more scripts than this at a time.
pub const SCRIPTS_AT_ONCE: usize = 16;

/// Tells the call for an event which scripts have entries of their own: `--skip=KEY,KEY`.
pub const SKIP: &str = "--skip";

/// Stands between the event and the key in the call for one script. An orchex that knows no such
/// calls takes the whole for an event without hooks. It would pass over a flag, and run them all.
pub const KEY_SEPARATOR: char = '.';

/// The call for one script adds this to the script's exit code, and its command line takes it off
/// again. So the codes of a missing orchex, or of the Python tool, block nothing.
pub const CODE_OFFSET: u8 = 128;

/// Starts the call for the one script with this key.
pub fn for_script(event: &str, key: &str) -> String {
    format!("{}{KEY_SEPARATOR}{key}", for_event(event))
}

/// Whether a hook's command line is one that orchex wrote.
pub fn is_ours(command: &str) -> bool {
    command.starts_with("orchex hook ") || command.starts_with(SYNC)
}

/// Whether it is one that the Python tool wrote.
pub fn is_python_tools(command: &str) -> bool {
    ["AI_ORCHESTRA_DIR", "sync-orchestra", "ai_orchestra/"]
        .iter()
        .any(|sign| command.contains(sign))
}
