//! What every project gets besides its packages: a block in `.gitignore`, and a first `CLAUDE.md`.

use anyhow::Result;

use super::Inputs;
use crate::base::edit::block;
use crate::base::path::RelPath;
use crate::model::output::{Content, Origin, Output};
use crate::model::place::Place;

const IGNORED: &str = "\
.claude/state/
.claude/logs/
.claude/settings.local.json
.claude/config/**/*.local.*
";

const CLAUDE_MD: &str = "\
# Project instructions

<!-- This file is yours: orchex wrote it once and never changes it. It loads with every request, so keep it short. -->
<!-- Worth adding: the commands that build, test and lint; where things live; what a newcomer would get wrong. -->

orchex builds the skills, rules and agents under `.claude/`. Before changing one, run `orchex why PATH` to find its source.
";

pub fn outputs(inputs: &Inputs) -> Result<Vec<Output>> {
    let mut outputs = vec![Output::entry(
        ".gitignore",
        Place::Block,
        IGNORED.into(),
        Origin::default(),
    )];
    let reader = &inputs.catalog.reader;
    if reader
        .stat(&inputs.project.path(".claude/CLAUDE.md"))?
        .is_none()
    {
        // A CLAUDE.md switches AGENTS.md off, unless it imports it.
        let agents = reader.blob(
            &inputs.project.path("AGENTS.md"),
            crate::base::disk::TEXT_LIMIT,
        )?;
        let agents = agents.map(|blob| {
            block::outside(
                &RelPath::known("AGENTS.md"),
                &String::from_utf8_lossy(&blob.bytes),
            )
        });
        let import = if agents
            .transpose()?
            .is_some_and(|own| !own.trim().is_empty())
        {
            "\n@AGENTS.md\n"
        } else {
            ""
        };
        let content = Content::Seed(format!("{CLAUDE_MD}{import}").into());
        outputs.push(Output {
            slot: RelPath::known("CLAUDE.md").into(),
            content,
            origin: Origin::default(),
        });
    }
    Ok(outputs)
}
