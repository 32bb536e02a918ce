//! Programs that run another command: `sudo`, `xargs`, `bash -c`, `ssh` and their like.

use super::limits::Budget;
use super::{Simple, find, powershell, prefixes};

const SSH_OPTIONS: &[&str] = &[
    "-p", "-i", "-l", "-o", "-F", "-J", "-L", "-R", "-D", "-b", "-c", "-E",
];
const RUNNER_OPTIONS: &[&str] = &["--with", "--python", "--group", "--extra"];
const CONTAINER_OPTIONS: &[&str] = &[
    "-e",
    "-u",
    "-w",
    "-v",
    "-p",
    "-f",
    "-c",
    "-n",
    "-H",
    "--env",
    "--user",
    "--workdir",
    "--volume",
    "--name",
    "--file",
    "--env-file",
    "--network",
    "--container",
    "--namespace",
    "--context",
    "--entrypoint",
    "--mount",
    "--platform",
];

/// What a wrapper runs.
pub struct Wrapped {
    pub run: Run,
    /// It runs on another machine, in a container or in another folder.
    pub is_elsewhere: bool,
}

pub enum Run {
    /// One command, already split into words.
    Words(Vec<String>),
    /// Shell code.
    Script(String),
}

impl Run {
    fn here(self) -> Wrapped {
        Wrapped {
            run: self,
            is_elsewhere: false,
        }
    }

    fn elsewhere(self) -> Wrapped {
        Wrapped {
            run: self,
            is_elsewhere: true,
        }
    }
}

pub fn wrapped_by(command: &Simple, budget: &Budget) -> Vec<Wrapped> {
    if command.program() == "find" {
        let actions = find::actions(command).into_iter();
        return actions.map(|words| Run::Words(words).here()).collect();
    }
    match only_wrapped_by(command, budget) {
        Some(Wrapped {
            run: Run::Script(script),
            ..
        }) if script.is_empty() => Vec::new(),
        Some(wrapped) => vec![wrapped],
        None => Vec::new(),
    }
}

fn only_wrapped_by(command: &Simple, budget: &Budget) -> Option<Wrapped> {
    let here = |script: &str| Some(Run::Script(script.into()).here());
    let first_argument = command.arguments().first().map(String::as_str);
    match command.program() {
        "sh" | "bash" | "zsh" | "dash" | "ksh" => here(script_of_shell(command)?),
        "su" => {
            let script = command.option_value(&["-c", "-lc", "--command"]);
            here(script.unwrap_or(&command.stdin))
        }
        "powershell" | "pwsh" => here(&after_switch(command, |it| {
            it.len() > 1 && "-command".starts_with(it)
        })?),
        "cmd" => here(&after_switch(command, |it| {
            matches!(it, "/c" | "//c" | "/k")
        })?),
        // The substitution has been looked at, and what it prints is not known.
        "eval" if matches!(command.arguments(), [only] if only.starts_with("$(") && only.ends_with(')')) => {
            None
        }
        "eval" => here(&command.arguments().join(" ")),
        "trap" => here(command.operands().next()?),
        "env" if first_argument == Some("-S") => here(&command.words[2..].join(" ")),
        "git" => by_git(&command.git()?),
        "ssh" => Some(by_ssh(command)),
        "fly" | "flyctl" if command.has("console") => {
            let script = command.option_value(&["-C", "--command"])?;
            Some(Run::Script(script.into()).elsewhere())
        }
        "docker" | "podman" | "docker-compose" | "podman-compose" | "kubectl" => {
            in_container(command)
        }
        "uv" | "poetry" | "pipenv" | "pdm" | "bundle" | "hatch" | "pixi" | "dotenvx"
        | "railway" | "heroku" | "doppler" => by_runner(command, &["exec", "run"]),
        // To these, `run` names a script of the package.
        "pnpm" | "yarn" | "npm" => by_runner(command, &["exec", "dlx"]),
        // This only looks the program up.
        "command" if matches!(first_argument, Some("-v" | "-V")) => None,
        _ => prefixes::wrapped_by(command, budget),
    }
}

/// The rest of the line of a shell of Windows, as `sh`.
fn after_switch(shell: &Simple, is_it: impl Fn(&str) -> bool) -> Option<String> {
    let at = shell
        .words
        .iter()
        .position(|word| is_it(&word.to_lowercase()))?;
    Some(powershell::as_sh(&shell.words[at + 1..].join(" ")))
}

/// Whether it gives a shell's script a `$1`, as in `sh -c SCRIPT NAME ARGUMENT`.
pub fn passes_arguments(command: &Simple) -> bool {
    command.program().ends_with("sh") && command.operands().count() > 2
}

/// The text behind `-c`, or else what the shell reads from its input.
fn script_of_shell(shell: &Simple) -> Option<&str> {
    let is_cluster = |word: &str| word.starts_with(['-', '+']) && !word.starts_with("--");
    // Whatever follows the first operand belongs to the script, and `-o` takes a name.
    let is_option = |pair: &&[String]| {
        pair[1].starts_with(['-', '+']) || is_cluster(&pair[0]) && pair[0].ends_with(['o', 'O'])
    };
    let (options, operands) = shell
        .arguments()
        .split_at(shell.words.windows(2).take_while(is_option).count());
    let has = |letter| {
        options
            .iter()
            .any(|word| is_cluster(word) && word.contains(letter))
    };
    match operands.first() {
        _ if has('n') => None,
        Some(script) if has('c') => Some(script),
        Some(_) if !has('s') => None,
        _ => Some(&shell.stdin),
    }
}

fn by_git(git: &Simple) -> Option<Wrapped> {
    match git.program() {
        "rebase" => Some(Run::Script(git.option_value(&["-x", "--exec"])?.into()).here()),
        "submodule" => {
            let action = git.subcommand_after(&[]);
            if action.program() != "foreach" {
                return None;
            }
            Some(Run::Script(action.after_options(&[]).join(" ")).elsewhere())
        }
        _ => None,
    }
}

fn by_ssh(ssh: &Simple) -> Wrapped {
    let after_host = ssh.after_options(SSH_OPTIONS).get(1..).unwrap_or_default();
    let line = after_host.join(" ");
    let script = if line.is_empty() {
        ssh.stdin.clone()
    } else {
        line
    };
    Run::Script(script).elsewhere()
}

/// `verbs` are the subcommands of a package manager that run a command.
fn by_runner(manager: &Simple, verbs: &[&str]) -> Option<Wrapped> {
    let action = manager.subcommand_after(&[]);
    if !verbs.contains(&action.program()) {
        return None;
    }
    Some(Run::Words(action.after_options(RUNNER_OPTIONS).into()).here())
}

fn in_container(command: &Simple) -> Option<Wrapped> {
    let mut action = command.subcommand_after(CONTAINER_OPTIONS);
    if matches!(action.program(), "compose" | "container") {
        action = action.subcommand_after(CONTAINER_OPTIONS);
    }
    if !matches!(action.program(), "exec" | "run") {
        return None;
    }
    // The container's name now stands where a program would, with perhaps more flags behind it.
    let container = action.subcommand_after(CONTAINER_OPTIONS);
    Some(Run::Words(container.after_options(CONTAINER_OPTIONS).into()).elsewhere())
}
