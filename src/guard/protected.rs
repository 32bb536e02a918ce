//! Files that the agent must leave alone: the harness that checks it, secrets, and what orchex
//! builds.

use std::path::Path;

use anyhow::Result;

use super::own::Home;
use super::shell::Simple;
use super::{Breach, PACKAGE, RuleId, name_matches};
use crate::base::disk::Reader;
use crate::base::edit::block;
use crate::base::path::RelPath;
use crate::clients;
use crate::model::ids::PackageId;
use crate::project::Project;
use crate::project::lock::Lock;

/// The usual names, for deny rules, which cannot make an exception for `.env.example`.
/// The hook knows the other names too.
pub const ENV_FILES: [&str; 7] = [
    ".env",
    ".env.local",
    ".env.*.local",
    ".env.development",
    ".env.test",
    ".env.staging",
    ".env.production",
];
/// An `.env.*` file with one of these in its name holds no secrets.
const SHAREABLE: [&str; 8] = [
    "example", "sample", "template", "dist", "defaults", "schema", "d", "md",
];
/// Where orchex keeps its own files, whichever clients a project has.
const OWN_FOLDER: &str = ".claude/";
/// Protected like the clients' paths. They are apart from those, which every project has in its
/// settings.
const OWN_PATHS: [&str; 2] = [".claude/guards/", ".claude/patches/"];
const CONFIG_FOLDER: &str = ".claude/config/";

/// What a call does to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Write,
    /// It also takes everything below the path.
    Removal,
}

/// A change to a file by which hooks or guards could be switched off, in the project or in one of
/// its scopes. The path may hold a `*`.
pub fn changes_harness(path: &RelPath, change: Change, scopes: &[&str]) -> Option<Breach> {
    let path = RelPath::new(&path.to_lowercase()).ok()?;
    let is_reached = |protected: &str| {
        let takes_along = change == Change::Removal && protected.starts_with(OWN_FOLDER);
        let in_scope = |scope: &&str| format!("{}/{protected}", scope.to_lowercase());
        reaches(&path, protected, takes_along)
            || scopes
                .iter()
                .any(|scope| reaches(&path, &in_scope(scope), takes_along))
    };
    if is_state_of_a_hook(&path) || !clients::protected_paths().chain(OWN_PATHS).any(is_reached) {
        return None;
    }
    let reason = format!(
        "changes {path}, which is part of the harness that checks you. \
         Ask the user to make the change"
    );
    Some(Breach::new(RuleId::ProtectHarness, reason))
}

/// What a hand-made hook notes beside itself is no code.
fn is_state_of_a_hook(path: &RelPath) -> bool {
    const DATA: [&str; 8] = [
        "log", "jsonl", "state", "pid", "lock", "tmp", "stamp", "flag",
    ];
    const SIGNS: [&str; 6] = ["state", "cache", "last", "count", "logs/", "session"];
    let Some(inner) = path
        .inside(".claude/hooks")
        .filter(|it| !it.contains(['*', ',']))
    else {
        return false;
    };
    let extension = path.extension();
    let may_be_data = matches!(&*extension, "json" | "txt") || path.name().rfind('.') == Some(0);
    DATA.contains(&&*extension) || (may_be_data && SIGNS.iter().any(|sign| inner.contains(sign)))
}

fn reaches(path: &RelPath, protected: &str, takes_along: bool) -> bool {
    // Few projects have such a file, and where one does, a star is also looked up on the disk.
    if !protected.contains("/.") && !protected.starts_with('.') {
        return **path == *protected;
    }
    let names = protected.split_terminator('/');
    let is_inside = path.split('/').count() >= names.clone().count();
    (is_inside || takes_along)
        && path
            .split('/')
            .zip(names)
            .all(|(given, name)| name_matches(given, name))
}

/// The orchex commands that would do what an edit of the harness may not.
/// Adding a guard is allowed, since that only tightens it.
pub fn loosens_harness(command: &Simple, has_guards: impl Fn(&str) -> bool) -> Option<Breach> {
    if command.program() != "orchex" || command.has("--dry-run") || command.has("--help") {
        return None;
    }
    let action = command.subcommand_after(&["--project"]);
    let loosens = match action.program() {
        "disable" | "uninstall" => names_guards(&action, has_guards) || action.has("--all"),
        "config" => action.has("set") && (action.has(PACKAGE) || action.has("block_paths")),
        _ => false,
    };
    if !loosens {
        return None;
    }
    Some(Breach::new(
        RuleId::ProtectHarness,
        "loosens the harness that checks you. Ask the user to run it",
    ))
}

/// Whether an argument is a package with guards, or the one that enforces them or one of its hooks.
fn names_guards(action: &Simple, has_guards: impl Fn(&str) -> bool) -> bool {
    action.words.windows(2).any(|pair| {
        let id = PackageId::from(pair[1].as_str());
        pair[0] != "--project"
            && !pair[1].starts_with('-')
            && (id.name == PACKAGE || id.source.as_deref() == Some(PACKAGE) || has_guards(&id.name))
    })
}

/// A read of an `.env` file.
pub fn secret(path: &Path) -> Option<Breach> {
    if !is_secret_file(path) {
        return None;
    }
    let name = path.file_name()?.to_str()?.to_lowercase();
    let reason = format!("reads {name}, which holds secrets. Read .env.example, or ask the user");
    Some(Breach::new(RuleId::ProtectEnv, reason))
}

pub fn is_secret_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // A virtual environment of Python is often a folder named `.env`.
    is_secret_name(&name.to_lowercase()) && !path.is_dir()
}

fn is_secret_name(name: &str) -> bool {
    if name.starts_with(".env.") {
        return !name.split('.').any(|part| SHAREABLE.contains(&part));
    }
    matches!(name, ".env" | ".env*")
}

/// The path as seen from the root, and from each scope that holds it.
fn spellings<'a>(path: &'a RelPath, scopes: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let inner = scopes.iter().filter_map(|scope| path.inside(scope));
    inner.chain([&**path])
}

/// An edit of the text `old`, where that stands only in orchex's block of a client's instructions.
pub fn generated_block(
    path: &RelPath,
    old: &str,
    scopes: &[&str],
    project: &Project,
    reader: &Reader,
) -> Option<Breach> {
    let old = old.trim();
    if old.is_empty() || !spellings(path, scopes).any(clients::is_instruction_file) {
        return None;
    }

    let source = reader.text(&project.path(path)).ok().flatten()?;
    let is_inside = block::read(path, &source).ok()?.as_str()?.contains(old);
    if !is_inside || block::outside(path, &source).ok()?.contains(old) {
        return None;
    }

    let reason = format!(
        "changes the block that orchex generates in {path}. Edit the rule's facet instead; \
         `orchex why {path}` names them. Your own text goes outside the block"
    );
    Some(Breach::new(RuleId::ProtectGenerated, reason))
}

/// An edit of a file that orchex builds as a whole.
pub fn generated(
    path: &RelPath,
    scopes: &[&str],
    project: &Project,
    reader: &Reader,
) -> Result<Option<Breach>> {
    // The lock is read only for the few edits that could concern it.
    // The files in the project's root are shared with the user.
    let is_in_client_folder = |path: &str| {
        path.starts_with(OWN_FOLDER)
            || path.contains('/') && RelPath::new(path).is_ok_and(|path| clients::may_own(&path))
    };
    if !spellings(path, scopes).any(is_in_client_folder) {
        return Ok(None);
    }
    let Some(mut lock) = Lock::load(project, reader)? else {
        return Ok(None);
    };
    let Some(record) = lock.files.remove(path) else {
        return Ok(None);
    };

    let advice = if path.starts_with(CONFIG_FOLDER) {
        let package = record.package.unwrap_or_default();
        format!("Use `orchex config set {package} KEY VALUE`")
    } else if let Some(home) = Home::installed_at(path) {
        let package = home.package.unwrap_or_default();
        format!(
            "The user relaxes a guard with `orchex config set {PACKAGE} rules.{package}/ID ask`"
        )
    } else {
        edit_the_source(path, &record.from)
    };
    let reason = format!("changes {path}, which orchex generates. {advice}");
    Ok(Some(Breach::new(RuleId::ProtectGenerated, reason)))
}

/// `from` is as the lock records it, and may be empty.
fn edit_the_source(path: &RelPath, from: &str) -> String {
    let origin = if from.is_empty() {
        String::new()
    } else {
        format!(" It is built from {from}.")
    };
    format!(
        "Edit its facet or source instead.{origin} `orchex why {path}` names them by line, \
         `orchex facet eject FACET` copies one into .claude/facets/, and `orchex sync` rebuilds. \
         To change it in this project alone, ask the user to edit it and run `orchex patch {path}`"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_removal_reaches_the_harness_from_above() {
        for (path, change, expected) in [
            (".claude/settings.json", Change::Write, true),
            (".Claude/Hooks/mine.sh", Change::Write, true),
            (".claude/*.json", Change::Write, true),
            (".claude", Change::Write, false),
            (".claude", Change::Removal, true),
            (".*", Change::Removal, true),
            ("*", Change::Removal, true),
            ("src", Change::Removal, false),
            (".claude/rules", Change::Removal, false),
            (".claude/patches/a.patch", Change::Write, true),
            ("apps/Web/.claude/guards/web.yaml", Change::Write, true),
            ("apps/*/.codex/hooks.json", Change::Write, true),
            ("apps/Web", Change::Removal, true),
            ("apps/Web/*", Change::Removal, false),
            ("apps/api/.claude/settings.json", Change::Write, false),
        ] {
            let breach = changes_harness(&RelPath::known(path), change, &["apps/Web"]);
            assert_eq!(breach.is_some(), expected, "{change:?} of {path}");
        }
    }

    #[test]
    fn examples_of_env_files_are_no_secret() {
        for (name, expected) in [
            (".env", true),
            (".env*", true),
            (".env.production", true),
            (".env.local.example", false),
            (".envrc", false),
        ] {
            assert_eq!(is_secret_name(name), expected, "{name}");
        }
    }
}
