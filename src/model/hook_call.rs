//! The command lines by which a client calls orchex.
//!
//! Users' settings hold them, so they never change.

/// Starts the call that is made at the start of each session.
pub const SYNC: &str = "orchex sync --hook";

/// Starts the call for one event, which is spelt as the client spells it.
pub fn for_event(event: &str) -> String {
    format!("orchex hook {event}")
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
