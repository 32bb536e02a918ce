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

// The lines below are valid in `sh` and in PowerShell 5.1, which has no `||`. They block nothing
// where orchex is missing, crashes, or is the Python tool, whose usage error would mean "block".

/// The line for a call that answers on its output. The space keeps the call apart from the rest.
pub fn line(call: &str) -> String {
    format!("{call} ; exit 0")
}

/// The line for a call that answers with a script's exit code.
pub fn line_with_code(call: &str) -> String {
    let sh = format!("exit $(($? > {CODE_OFFSET} ? $? - {CODE_OFFSET} : 0))");
    let powershell = format!("exit [Math]::Max($LASTEXITCODE - {CODE_OFFSET}, 0)");
    in_both_shells(call, &sh, &powershell)
}

/// The line for a call, and the message that the user gets if it fails.
pub fn line_with_message(call: &str, message: &str) -> String {
    // Only characters that mean nothing to a shell, or to a client that expands variables.
    let mut text = String::new();
    for c in message.chars() {
        if c.is_ascii_alphanumeric() || " .,:;/-_=()@+".contains(c) {
            text.push(c);
        } else {
            let units = c.encode_utf16(&mut [0; 2]).to_vec();
            text.extend(units.iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    let answer = format!(r#"'{{"systemMessage":"{text}"}}'"#);
    let sh = format!("if [ $? != 0 ]; then printf %s {answer}; fi; exit 0");
    in_both_shells(call, &sh, &format!("if (-not $?) {{ {answer} }}; exit 0"))
}

/// To `sh`, each pair of backticks holds a comment. To PowerShell, the first gives the call this one
/// more argument, and all from `<#` to `#>` is a comment.
pub const POWERSHELLS_ARGUMENT: &str = "#";

fn in_both_shells(call: &str, sh: &str, powershell: &str) -> String {
    format!("{call} `{POWERSHELLS_ARGUMENT} <#`; {sh}; : `#>; {powershell} #`")
}

/// The line as 0.3.0 wrote it, for `sh` alone.
pub fn former_line(line: &str) -> Option<String> {
    const WARNING: &str = r#"{"systemMessage":"orchex is not installed, so the guards and hooks of this project are off and its harness is not updated. To install it, run in a checkout of orchex: cargo install --locked --path ."}"#;
    match line.strip_suffix(" ; exit 0") {
        Some(call) => Some(format!("{call} 2>/dev/null || true")),
        None if line.starts_with(SYNC) => {
            let (call, _) = line.split_once(" `")?;
            Some(format!("{call} 2>/dev/null || echo '{WARNING}'"))
        }
        None => None,
    }
}
