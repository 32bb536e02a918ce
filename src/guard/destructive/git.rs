//! Git commands that throw away work or rewrite shared history.

use std::fs;

use crate::guard::Breach;
use crate::guard::RuleId;
use crate::guard::shell::Simple;

pub fn judge(command: &Simple) -> Option<Breach> {
    let git = command
        .git()
        .filter(|git| !git.has("-h"))?
        .without("-b -B -o -e --push-option --exclude");
    let is_everything = |word: &str| matches!(word, "." | "./" | ":/" | "*" | "..");
    let is_forced = git.has_flag("f", "force");
    let breach = |rule, what: &str| Some(Breach::new(rule, what));
    let discards = || {
        breach(
            RuleId::GitDiscard,
            "discards every uncommitted change in its reach. Name the files, or use `git stash`",
        )
    };
    match git.program() {
        "push" if !git.has_flag("n", "dry-run") => push(&git),
        "reset" if git.has("--hard") => breach(
            RuleId::GitResetHard,
            "throws away uncommitted work. Use `git stash`, or `git reset --keep`",
        ),
        "clean" if is_forced && !git.has_flag("ni", "dry-run") => {
            let paths: Vec<&str> = git.operands().collect();
            breach(
                RuleId::GitClean,
                "deletes for good every untracked file where it runs. Preview with `-n`, then name the paths",
            )
            .filter(|_| paths.is_empty() || paths.into_iter().any(is_everything))
        }
        "checkout" | "restore"
            if git.has_flag("p", "patch") || git.has("--ours") || git.has("--theirs") =>
        {
            None
        }
        "restore" if git.has_flag("S", "staged") && !git.has_flag("W", "worktree") => None,
        "checkout" | "restore" if git.operands().any(is_everything) => discards(),
        "checkout" | "switch" if (is_forced || git.has("--discard-changes")) && !git.has("--") => {
            discards()
        }
        "stash" if git.operands().next() == Some("clear") => breach(
            RuleId::GitDiscard,
            "deletes every stash. Drop the one that you mean",
        ),
        _ => None,
    }
}

fn push(git: &Simple) -> Option<Breach> {
    let refspecs: Vec<&str> = git.operands().skip(1).collect();
    if git.has_flag("f", "force")
        || git.has("--mirror")
        || refspecs.iter().any(|refspec| refspec.starts_with('+'))
    {
        return Some(Breach::new(
            RuleId::GitForcePush,
            "overwrites the remote's history. On a branch of your own, use `--force-with-lease`",
        ));
    }
    let rewrites_all = git.has_flag("d", "delete") || git.has_flag("", "force-with-lease");
    let hits_trunk = |refspec: &&str| {
        let named = refspec.rsplit(':').next().unwrap_or_default();
        let branch = if named == "HEAD" {
            current_branch(git).unwrap_or_default()
        } else {
            named.into()
        };
        matches!(branch.trim_start_matches("refs/heads/"), "main" | "master")
    };
    let pushed = if refspecs.is_empty() {
        vec!["HEAD"]
    } else {
        refspecs
    };
    let rewrites_trunk = pushed
        .iter()
        .filter(|refspec| rewrites_all || refspec.starts_with(':'))
        .any(hits_trunk);
    rewrites_trunk.then(|| {
        Breach::new(
            RuleId::GitForcePush,
            "rewrites or deletes the main branch. Push a revert or another branch instead",
        )
    })
}

fn current_branch(git: &Simple) -> Option<String> {
    let root = git
        .cwd
        .as_ref()?
        .ancestors()
        .find(|folder| folder.join(".git").exists())?;
    // In a linked work tree, `.git` is a file that names the real folder.
    let link = fs::read_to_string(root.join(".git")).unwrap_or_default();
    let head = root
        .join(link.trim().strip_prefix("gitdir: ").unwrap_or(".git"))
        .join("HEAD");
    Some(
        fs::read_to_string(head)
            .ok()?
            .trim()
            .strip_prefix("ref: ")?
            .into(),
    )
}
