//! Commands that destroy what cannot be had back. This catches accidents; it is no sandbox.

mod database;
mod files;
mod git;

use std::path::Path;

use super::Breach;
use crate::guard::RuleId;
use crate::guard::shell::{FORK_BOMB, Simple};

pub fn judge(command: &Simple, project: &Path) -> Option<Breach> {
    if command.has("--help") || command.has("--version") {
        return None;
    }
    files::judge(command, project)
        .or_else(|| git::judge(command))
        .or_else(|| database::judge(command))
        .or_else(|| halts(command))
}

fn halts(command: &Simple) -> Option<Breach> {
    let first = command.operands().next().unwrap_or_default();
    let halts = match command.program() {
        "shutdown" => !command.has_flag("ck", "show"),
        "reboot" | "halt" | "poweroff" | "killall5" | FORK_BOMB => true,
        "systemctl" => matches!(first, "reboot" | "halt" | "poweroff" | "kexec"),
        "init" | "telinit" => matches!(first, "0" | "6"),
        "kill" => {
            command.arguments().len() > 1
                && command.words.last().is_some_and(|target| target == "-1")
        }
        _ => false,
    };
    halts.then(|| {
        Breach::new(
            RuleId::MachineHalt,
            "takes the machine down. Ask the user to do it",
        )
    })
}
