//! Git commands that throw away work or rewrite shared history.

use std::fs;

use crate::base::git;
use crate::guard::shell::Simple;
use crate::guard::{Breach, RuleId};

pub fn judge(command: &Simple) -> Option<Breach> {
    let git = command.git()?;
    if git.has("-h") {
        return None;
    }
    let git = git.without_options(&[
        "-b",
        "-B",
        "-c",
        "-C",
        "-s",
        "-o",
        "-e",
        "--push-option",
        "--exclude",
    ]);

    let (rule, reason) = match git.program() {
        "push" if git.has_flag("n", "dry-run") => return None,
        "push" if is_force_push(&git) => (
            RuleId::GitForcePush,
            "overwrites the remote's history. Rebase on its commits and push without force, or ask the user",
        ),
        "push" if rewrites_main_branch(&git) => (
            RuleId::GitForcePush,
            "rewrites or deletes the main branch. Push a revert or another branch instead",
        ),
        "reset" if git.has("--hard") => (
            RuleId::GitResetHard,
            "throws away uncommitted work. Use `git stash`, which keeps it",
        ),
        "clean" if cleans_everything(&git) => (
            RuleId::GitClean,
            "deletes for good every untracked file where it runs. \
             Use `git stash --include-untracked`, or `git stash --all` to keep ignored files too",
        ),
        "checkout" | "restore" | "switch" if discards_everything(&git) => (
            RuleId::GitDiscard,
            "discards every uncommitted change in its reach. Use `git stash`, which keeps them",
        ),
        "stash" if git.operands().next() == Some("clear") => (
            RuleId::GitDiscard,
            "deletes every stash. Leave them, or ask the user",
        ),
        _ => return None,
    };
    Some(Breach::new(rule, reason))
}

fn is_everything(pathspec: &str) -> bool {
    matches!(pathspec, "." | "./" | ":/" | "*" | "..")
}

fn cleans_everything(git: &Simple) -> bool {
    if !git.has_flag("f", "force") || git.has_flag("ni", "dry-run") {
        return false;
    }
    git.operands().next().is_none() || git.operands().any(is_everything)
}

fn discards_everything(git: &Simple) -> bool {
    let is_selective = git.has_flag("p", "patch") || git.has("--ours") || git.has("--theirs");
    let names_everything = git.operands().any(is_everything);
    // After `--` come paths, and the force applies only to those.
    let forces_switch = git.overrides_changes() && !git.has("--");

    match git.program() {
        "checkout" => !is_selective && (names_everything || forces_switch),
        "restore" => !is_selective && !git.only_unstages() && names_everything,
        "switch" => forces_switch,
        _ => false,
    }
}

/// The operands of a push after the remote.
fn refspecs(git: &Simple) -> impl Iterator<Item = &str> {
    git.operands().skip(1)
}

fn is_force_push(git: &Simple) -> bool {
    git.has_flag("f", "force")
        || git.has("--mirror")
        || refspecs(git).any(|refspec| refspec.starts_with('+'))
}

fn pushed(git: &Simple) -> Vec<&str> {
    let named: Vec<&str> = refspecs(git).collect();
    // Git deletes only a branch that is named.
    if named.is_empty() && !git.has_flag("d", "delete") {
        vec!["HEAD"]
    } else {
        named
    }
}

pub fn pushes_to_main_branch(git: &Simple) -> bool {
    let git = git.without_options(&["-o", "--push-option"]);
    let is_real = git.program() == "push" && !git.has_flag("n", "dry-run") && !git.has("--tags");
    is_real && (git.has("--all") || pushed(&git).iter().any(|it| goes_to_main_branch(&git, it)))
}

fn rewrites_main_branch(git: &Simple) -> bool {
    let rewrites_all = git.has_flag("d", "delete") || git.has_flag("", "force-with-lease");
    pushed(git)
        .into_iter()
        .filter(|refspec| rewrites_all || refspec.starts_with(':'))
        .any(|refspec| goes_to_main_branch(git, refspec))
}

fn goes_to_main_branch(git: &Simple, refspec: &str) -> bool {
    let branch = match refspec.rsplit(':').next().unwrap_or_default() {
        "HEAD" => current_branch(git).unwrap_or_default(),
        named => named.into(),
    };
    matches!(branch.trim_start_matches("refs/heads/"), "main" | "master")
}

fn current_branch(git: &Simple) -> Option<String> {
    let top = git::top_of(git.cwd.as_ref()?)?;
    let head = fs::read_to_string(git::folder_of(top).join("HEAD")).ok()?;
    head.trim().strip_prefix("ref: ").map(str::to_owned)
}
