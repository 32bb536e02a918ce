//! Rules for Codex and Gemini: one marked block in `AGENTS.md` or `GEMINI.md`, which no client gets twice.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Fate, Target};
use crate::base::disk::{Reader, TEXT_LIMIT};
use crate::base::edit::block;
use crate::base::path::{self, RelPath};
use crate::base::{frontmatter, json};
use crate::clients::ClientId;
use crate::clients::claude::imports::imports;
use crate::clients::claude::layout;
use crate::model::item::Kind;
use crate::model::output::{Content, Origin, Output, Part};
use crate::model::place::Place;
use crate::model::slot::Slot;
use crate::project::lock::Lock;
use crate::render::Inputs;
use crate::render::exclude::Excludes;

pub const FILES: [&str; 3] = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"];
/// Codex cuts `AGENTS.md` here, unless `project_doc_max_bytes` says otherwise.
const CODEX_LIMIT: usize = 32_768;
const IMPORT_DEPTH: usize = 5;

/// Who already reads whose file, through an import or a symlink.
#[derive(Default)]
pub struct Readers {
    pub claude_reads_block: bool,
    gemini_reads_agents: bool,
}

impl Readers {
    pub fn of(inputs: &Inputs, claude: &[Output]) -> Result<Self> {
        let (project, reader, clients) = (
            inputs.project,
            &*inputs.catalog.reader,
            inputs.intent.clients(),
        );
        if clients == [ClientId::Claude] {
            return Ok(Self::default());
        }
        let mut loaded = Vec::new();
        for file in ["CLAUDE.md", ".claude/CLAUDE.md"] {
            follow(&project.path(file), 0, reader, &mut loaded)?;
        }
        let agents = path::resolve(&project.path("AGENTS.md"));
        if !loaded.contains(&agents)
            && !["CLAUDE.md", ".claude/CLAUDE.md"]
                .iter()
                .any(|file| project.path(file).exists())
        {
            // Claude Code reads AGENTS.md by itself, unless the starter is about to switch that off.
            let starter = claude
                .iter()
                .find(|output| matches!(output.content, Content::Seed(_)));
            let was_deleted = Lock::load(project, reader)?
                .is_some_and(|lock| lock.files.contains_key(&RelPath::known("CLAUDE.md")));
            if was_deleted
                || starter
                    .and_then(Output::text)
                    .is_none_or(|text| text.contains("\n@AGENTS.md"))
            {
                loaded.push(agents.clone());
            }
        }
        let mut gemini = Vec::new();
        follow(&project.path("GEMINI.md"), 0, reader, &mut gemini)?;
        let has_block = |client| {
            Ok::<_, anyhow::Error>(clients.contains(&client) && !is_excluded(client, inputs)?)
        };
        let gemini_reads_agents = has_block(ClientId::Codex)? && gemini.contains(&agents);
        let blocks = [
            (has_block(ClientId::Codex)?, &agents),
            (
                has_block(ClientId::Gemini)? && !gemini_reads_agents,
                &gemini[0],
            ),
        ];
        Ok(Self {
            claude_reads_block: blocks
                .iter()
                .any(|(is_written, file)| *is_written && loaded.contains(file)),
            gemini_reads_agents,
        })
    }
}

fn file_of(client: ClientId) -> &'static str {
    if client == ClientId::Codex {
        "AGENTS.md"
    } else {
        "GEMINI.md"
    }
}

/// A block that is not written carries no rules, whoever imports its file.
fn is_excluded(client: ClientId, inputs: &Inputs) -> Result<bool> {
    let slot = Slot {
        path: RelPath::known(file_of(client)),
        place: Some(Place::Block),
    };
    Ok(Excludes::new(&inputs.intent.exclude)?.covers(&slot, None))
}

/// Adds a file, and all that it imports, by their real paths.
fn follow(file: &Path, depth: usize, reader: &Reader, loaded: &mut Vec<PathBuf>) -> Result<()> {
    let real = path::resolve(file);
    if depth > IMPORT_DEPTH || loaded.contains(&real) {
        return Ok(());
    }
    loaded.push(real);
    if reader.stat(file)?.is_some_and(|meta| meta.is_file()) {
        let text = reader
            .blob(file, TEXT_LIMIT)?
            .map(|blob| String::from_utf8_lossy(&blob.bytes).into_owned())
            .unwrap_or_default();
        // What lies in the home folder differs between teammates, and must not shape what is committed.
        for (_, import) in imports(&text)
            .iter()
            .map(|import| (0, import.path.as_str()))
            .filter(|(_, import)| !import.starts_with(['~', '/']) && !path::is_local(import))
        {
            follow(
                &file.with_file_name("").join(import),
                depth + 1,
                reader,
                loaded,
            )?;
        }
    }
    Ok(())
}

fn scope(rule: &Output) -> Vec<String> {
    frontmatter::fields(rule.text().unwrap_or_default())
        .get("paths")
        .map(frontmatter::list)
        .unwrap_or_default()
}

fn is_rule(output: &Output) -> bool {
    matches!(layout::item_at(&output.slot.path), Some((Kind::Rule, _)))
}

pub fn is_always_loaded(output: &Output) -> bool {
    is_rule(output) && scope(output).is_empty()
}

pub fn deliver(
    target: &mut Target,
    claude: &[Output],
    readers: &Readers,
    inputs: &Inputs,
) -> Result<()> {
    let (mut bodies, mut pointers, mut origin) = (Vec::new(), Vec::new(), Origin::default());
    let (file, is_imported) = (
        file_of(target.client),
        target.client == ClientId::Gemini && readers.gemini_reads_agents,
    );
    let is_lost = !is_imported && is_excluded(target.client, inputs)?;
    for rule in claude.iter().filter(|output| is_rule(output)) {
        let (path, scope) = (&rule.slot.path, scope(rule));
        if is_lost {
            target.note(
                "rule",
                path.stem(),
                Fate::Dropped,
                &format!("the block in {file} is excluded"),
            );
        } else if scope.is_empty() {
            bodies.push(frontmatter::split(rule.text().unwrap_or_default()).1.trim());
            origin
                .parts
                .extend(rule.origin.parts.iter().map(|part| Part {
                    lines: None,
                    ..part.clone()
                }));
            target.deliver("rule", path.stem(), &[]);
        } else {
            pointers.push(format!(
                "- Before working on `{}`, read `{path}`.",
                scope.join("`, `")
            ));
            target.deliver(
                "rule",
                path.stem(),
                &["the client cannot load a rule by path, so it is told when to read it"],
            );
        }
    }
    let pointers = (!pointers.is_empty())
        .then(|| format!("## Rules for certain files\n\n{}", pointers.join("\n")));
    bodies.extend(pointers.as_deref());
    if bodies.is_empty() || is_imported {
        return Ok(());
    }
    let content = block::content(&RelPath::known(file), &bodies.join("\n\n"));
    let own = block::outside(
        &RelPath::known(file),
        &inputs
            .catalog
            .reader
            .document(&inputs.project.path(file))?
            .unwrap_or_default(),
    )?;
    if target.client == ClientId::Codex && own.len() + json::plain(&content).len() > CODEX_LIMIT {
        let reason = "Codex reads only its first 32 KiB; shorten it, or raise `project_doc_max_bytes` in .codex/config.toml";
        target.note("file", file, Fate::Degraded, reason);
        inputs.catalog.reader.warn(format!("{file}: {reason}"));
    }
    target
        .outputs
        .push(Output::entry(file, Place::Block, content, origin));
    Ok(())
}
