//! Commands that destroy what cannot be had back. This catches accidents; it is no sandbox.

mod database;
mod files;
mod git;
mod history;
mod reach;
mod tools;

use std::path::Path;

use super::shell::{FORK_BOMB, Simple};
use super::{Breach, RuleId};

pub fn judge(command: &Simple, project: &Path) -> Option<Breach> {
    if only_informs(command) {
        return None;
    }
    files::judge(command, project)
        .or_else(|| git::judge(command))
        .or_else(|| database::judge(command))
        .or_else(|| judge_halt(command))
}

/// The rules that stop what may be right. `earlier` are the commands of the line before this one.
pub fn question(command: &Simple, earlier: &[Simple], project: &Path) -> Option<Breach> {
    if only_informs(command) {
        return None;
    }
    tools::judge(command)
        .or_else(|| reach::judge(command, project))
        .or_else(|| history::judge(command, earlier))
}

fn only_informs(command: &Simple) -> bool {
    command.has("--help") || command.has("--version")
}

fn judge_halt(command: &Simple) -> Option<Breach> {
    if !halts_machine(command) {
        return None;
    }
    Some(Breach::new(
        RuleId::MachineHalt,
        "takes the machine down. Ask the user to do it",
    ))
}

fn halts_machine(command: &Simple) -> bool {
    let first = command.operands().next().unwrap_or_default();
    match command.program() {
        "shutdown" => !command.has_flag("ck", "show"),
        "reboot" | "halt" | "poweroff" | "killall5" | FORK_BOMB => true,
        "systemctl" => matches!(first, "reboot" | "halt" | "poweroff" | "kexec"),
        "init" | "telinit" => matches!(first, "0" | "6"),
        // After a signal, `-1` means every process. By itself it is a signal.
        "kill" => matches!(command.arguments(), [_, .., target] if target == "-1"),
        _ => false,
    }
}
