//! Files that the agent must leave alone: the harness that checks it, secrets, and what orchex builds.

use std::path::Path;

use anyhow::Result;

use super::Breach;
use crate::base::disk::Reader;
use crate::base::edit::block;
use crate::base::path::RelPath;
use crate::base::wildcard::wildcard;
use crate::guard::RuleId;
use crate::guard::shell::Simple;
use crate::project::Project;
use crate::project::lock::Lock;

/// A deny rule cannot make an exception for `.env.example`, so the usual names are listed; the hook knows the rest.
pub const ENV_FILES: [&str; 7] = [
    ".env",
    ".env.local",
    ".env.*.local",
    ".env.development",
    ".env.test",
    ".env.staging",
    ".env.production",
];
const SHAREABLE: [&str; 8] = [
    "example", "sample", "template", "dist", "defaults", "schema", "d", "md",
];

/// `whole` is for a removal, which also takes everything below the path.
pub fn harness(path: &RelPath, whole: bool) -> Option<Breach> {
    let path = RelPath::new(&path.to_lowercase()).ok()?;
    let is_hit = |guarded: &&str| {
        let names = guarded.split_terminator('/');
        // As in the shell, `*` does not match a leading dot.
        let is_same = |(given, name): (&str, &str)| {
            wildcard(given, name) && given.starts_with('.') == name.starts_with('.')
        };
        let is_inside = path.split('/').count() >= names.clone().count();
        path.split('/').zip(names).all(is_same)
            && (is_inside || whole && guarded.starts_with(".claude/"))
    };
    let reason = format!(
        "changes {path}, which is part of the harness that checks you. Ask the user to make the change"
    );
    crate::clients::protected_paths()
        .any(|guarded| is_hit(&guarded))
        .then_some(Breach::new(RuleId::ProtectHarness, reason))
}

/// The orchex commands that would do what an edit of the harness may not. Adding a guard only tightens it.
pub fn loosens_harness(command: &Simple) -> Option<Breach> {
    let action =
        (command.program() == "orchex" && !command.has("--dry-run") && !command.has("--help"))
            .then(|| command.subcommand("--project"))?;
    let loosens = match action.program() {
        "disable" | "uninstall" => action.has("guardrails") || action.has("--all"),
        "config" => action.has("set") && (action.has("guardrails") || action.has("block_paths")),
        _ => false,
    };
    loosens.then(|| {
        Breach::new(
            RuleId::ProtectHarness,
            "loosens the harness that checks you. Ask the user to run it",
        )
    })
}

pub fn secret(path: &Path) -> Option<Breach> {
    let name = path.file_name()?.to_str()?.to_lowercase();
    let is_env = name == ".env"
        || name == ".env*"
        || name.starts_with(".env.") && !name.split('.').any(|part| SHAREABLE.contains(&part));
    (is_env && !path.is_dir()).then(|| {
        Breach::new(
            RuleId::ProtectEnv,
            format!("reads {name}, which holds secrets. Read .env.example, or ask the user"),
        )
    })
}

/// An edit of text that stands only in orchex's block of another client's instructions.
pub fn generated_block(
    path: &RelPath,
    old: &str,
    project: &Project,
    reader: &Reader,
) -> Option<Breach> {
    let is_shared = matches!(&**path, "AGENTS.md" | "GEMINI.md") && !old.trim().is_empty();
    let source = is_shared.then(|| reader.text(&project.path(path)).ok().flatten())??;
    let is_ours = block::read(path, &source)
        .ok()?
        .as_str()?
        .contains(old.trim())
        && !block::outside(path, &source).ok()?.contains(old.trim());
    let way = format!(
        "Edit the rule's facet instead; `orchex why {path}` names them. Your own text goes outside the block"
    );
    is_ours.then(|| {
        Breach::new(
            RuleId::ProtectGenerated,
            format!("changes the block that orchex generates in {path}. {way}"),
        )
    })
}

pub fn generated(path: &RelPath, project: &Project, reader: &Reader) -> Result<Option<Breach>> {
    // The lock is read only for the few edits that could concern it.
    if ![".claude/", ".agents/", ".codex/", ".gemini/"]
        .iter()
        .any(|folder| path.starts_with(folder))
    {
        return Ok(None);
    }
    let Some(record) = Lock::load(project, reader)?.and_then(|mut lock| lock.files.remove(path))
    else {
        return Ok(None);
    };
    let way = if path.starts_with(".claude/config/") {
        format!(
            "Use `orchex config set {} KEY VALUE`",
            record.package.unwrap_or_default()
        )
    } else {
        let from = if record.from.is_empty() {
            String::new()
        } else {
            format!(" It is built from {}.", record.from)
        };
        format!(
            "Edit its facet or source instead.{from} `orchex why {path}` names them by line, `orchex facet eject FACET` copies one into .claude/facets/, and `orchex sync` rebuilds"
        )
    };
    Ok(Some(Breach::new(
        RuleId::ProtectGenerated,
        format!("changes {path}, which orchex generates. {way}"),
    )))
}
