//! Git commands that may lose work which exists nowhere else. The repository is asked whether it does.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::git::pushes_to_main_branch;
use crate::base::git;
use crate::guard::protected::is_secret_file;
use crate::guard::shell::{CHANGED_FILES, Simple};
use crate::guard::{Breach, RuleId};

/// How far back in a line a command is looked for that makes or applies a stash.
const EARLIER_LOOKED_AT: usize = 256;

pub fn judge(command: &Simple, earlier: &[Simple]) -> Option<Breach> {
    let earlier = &earlier[earlier.len().saturating_sub(EARLIER_LOOKED_AT)..];
    let git = command.git().filter(|git| !git.has("-h"))?;
    let action = git.operands().next().unwrap_or_default();
    let folder = git.cwd.as_deref();
    let is_forced = git.has_flag("f", "force");
    let lost = match (git.program(), action) {
        ("push", _) if pushes_to_main_branch(&git) => {
            return Some(Breach::new(
                RuleId::PushToMain,
                "goes straight to the main branch. Push a branch of your own",
            ));
        }
        ("add" | "commit", _) if adds_secret(&git) => {
            return Some(Breach::new(
                RuleId::EnvLoss,
                "puts a .env file into git. Add it to .gitignore instead",
            ));
        }
        ("checkout" | "restore", _) if git.has(CHANGED_FILES) && !git.only_unstages() => {
            "every uncommitted change"
        }
        ("read-tree", _) if git.has("--reset") && git.has("-u") => "every uncommitted change",
        ("checkout-index", _) if is_forced && git.has_flag("a", "all") => {
            "every uncommitted change"
        }
        ("stash", "drop")
            if !earlier.iter().any(applies_stash)
                && (earlier.iter().any(makes_stash) || stash_is_unique(&git, folder?)) =>
        {
            "a stash whose changes are nowhere else"
        }
        ("branch" | "update-ref", _) if deletes_unique_branch(&git, folder?) => {
            "commits that no other branch, tag or remote has"
        }
        ("worktree", "remove") if is_forced && worktree_has_work(&git) => {
            "the uncommitted work in that worktree"
        }
        _ => return None,
    };
    Some(Breach::new(
        RuleId::GitLoseWork,
        format!("throws away {lost}"),
    ))
}

fn adds_secret(git: &Simple) -> bool {
    let git = git.without_options(&["-m", "-F", "-C", "-c", "--message"]);
    if git.has_flag("n", "dry-run") && git.program() == "add" {
        return false;
    }
    if git.operands().any(|word| is_secret_file(Path::new(word))) {
        return true;
    }
    let adds_all = git.program() == "add" && (git.has(".") || git.has_flag("A", "all"));
    let Some(folder) = git
        .cwd
        .as_deref()
        .filter(|it| adds_all && it.join(".env").is_file())
    else {
        return false;
    };
    // Most projects say so themselves, and then no git has to be started.
    let ignored = fs::read_to_string(folder.join(".gitignore")).unwrap_or_default();
    let is_ignored = ignored
        .lines()
        .any(|line| matches!(line.trim(), ".env" | "/.env" | ".env*" | "*.env"));
    git.has_flag("f", "force")
        || (!is_ignored
            && prints(
                folder,
                &["ls-files", "--others", "--exclude-standard", "--", ".env"],
            ))
}

fn prints(folder: &Path, arguments: &[&str]) -> bool {
    git::ask_quickly(folder, arguments).is_some_and(|output| !output.is_empty())
}

/// A word of the command must not become an option of a question.
fn is_plain(word: &str) -> bool {
    !word.starts_with('-') && !word.contains(['$', '`'])
}

fn applies_stash(command: &Simple) -> bool {
    command
        .git()
        .is_some_and(|git| git.program() == "stash" && (git.has("apply") || git.has("pop")))
}

fn makes_stash(command: &Simple) -> bool {
    command.git().is_some_and(|git| {
        git.program() == "stash" && !["list", "show", "drop"].iter().any(|it| git.has(it))
    })
}

fn stash_is_unique(git: &Simple, folder: &Path) -> bool {
    let stash = match git.operands().nth(1) {
        None => "stash@{0}".to_owned(),
        Some(number) if number.parse::<u32>().is_ok() => format!("stash@{{{number}}}"),
        Some(name) if is_plain(name) => name.into(),
        Some(_) => return prints(folder, &["stash", "list"]),
    };
    let changed = git::ask_quickly(
        folder,
        &["diff", "--name-only", "-z", &format!("{stash}^"), &stash],
    );
    let Some(changed) = changed else {
        return false;
    };
    let files: Vec<String> = changed
        .split_terminator('\0')
        .map(|it| format!(":(top,literal){it}"))
        .collect();
    let differs_from = |other: &[&str]| {
        let mut question = [&["diff", "--name-only", &stash], other, &["--"]].concat();
        question.extend(files.iter().map(String::as_str));
        !files.is_empty() && prints(folder, &question)
    };
    // Its untracked files are its third parent.
    let untracked = git::ask_quickly(
        folder,
        &["ls-tree", "-r", "-z", "--name-only", &format!("{stash}^3")],
    );
    let is_gone = |file: &str| !folder.join(file).exists();
    untracked.is_some_and(|it| it.split_terminator('\0').any(is_gone))
        || (differs_from(&[]) && differs_from(&["HEAD"]))
}

/// The branches that go whether or not they are merged. Empty if its input names them.
fn deleted_branches(git: &Simple) -> Option<Vec<String>> {
    if git.program() == "update-ref" {
        if !git.has("-d") {
            return None;
        }
        let name = git
            .operands()
            .find_map(|word| word.strip_prefix("refs/heads/"))?;
        return Some(vec![name.into()]);
    }
    let is_forced =
        git.has_flag("D", "") || (git.has_flag("d", "delete") && git.has_flag("f", "force"));
    if !is_forced || git.has_flag("r", "remotes") {
        return None;
    }
    Some(git.operands().map(String::from).collect())
}

fn deletes_unique_branch(git: &Simple, folder: &Path) -> bool {
    let Some(mut names) = deleted_branches(git) else {
        return false;
    };
    // Where the names cannot be known, it may be any but the current one.
    if names.is_empty() || !names.iter().all(|name| is_plain(name)) {
        let listed = git::ask_quickly(
            folder,
            &["branch", "--format=%(refname:short)", "--no-merged"],
        );
        names = listed
            .unwrap_or_default()
            .lines()
            .map(String::from)
            .collect();
    }
    let excluded: Vec<String> = names
        .iter()
        .map(|name| format!("--exclude={name}"))
        .collect();
    names.iter().any(|name| {
        let branch = format!("refs/heads/{name}");
        let mut question = vec!["rev-list", "-1", &branch, "--not"];
        question.extend(excluded.iter().map(String::as_str));
        question.extend(["--branches", "--tags", "--remotes", "HEAD", "--"]);
        prints(folder, &question) && !is_merged_by_content(folder, &branch)
    })
}

/// After a squash or a rebase, merging the branch once more would change nothing.
fn is_merged_by_content(folder: &Path, branch: &str) -> bool {
    let changed = git::ask_quickly(
        folder,
        &["diff", "--name-only", "-z", &format!("HEAD...{branch}")],
    );
    let differing = git::ask_quickly(folder, &["diff", "--name-only", "-z", "HEAD", branch, "--"]);
    changed.zip(differing).is_some_and(|(changed, differing)| {
        let differing: BTreeSet<&str> = differing.split_terminator('\0').collect();
        !changed.is_empty()
            && !changed
                .split_terminator('\0')
                .any(|file| differing.contains(file))
    })
}

fn worktree_has_work(git: &Simple) -> bool {
    let Some(folder) = git.operands().nth(1).and_then(|word| git.resolve(word)) else {
        return true;
    };
    let is_on_no_branch = [
        "rev-list",
        "-1",
        "HEAD",
        "--not",
        "--branches",
        "--tags",
        "--remotes",
    ];
    prints(&folder, &["status", "--porcelain"]) || prints(&folder, &is_on_no_branch)
}
