//! `outdated`: the git sources that have something newer than their pins.

use anyhow::Result;
use serde::Serialize;

use super::Exit;
use super::args::Common;
use crate::base::ui;
use crate::ops::pins::{self, Standing};
use crate::ops::workspace::Workspace;
use crate::source::spec::range;
use crate::source::upstream::Newer;

#[derive(Serialize)]
struct OutdatedJson<'a> {
    sources: Vec<SourceJson<'a>>,
}

#[derive(Serialize)]
struct SourceJson<'a> {
    name: &'a str,
    #[serde(rename = "ref")]
    reference: Option<&'a str>,
    /// The tag that a range chose.
    #[serde(skip_serializing_if = "Option::is_none")]
    tag: Option<&'a str>,
    commit: &'a str,
    outdated: bool,
    newer: Option<&'a Newer>,
    error: Option<String>,
}

impl<'a> SourceJson<'a> {
    fn of(standing: &'a Standing) -> Self {
        let newer = standing.newer.as_ref();
        Self {
            name: &standing.name,
            reference: standing.pin.reference.as_deref(),
            tag: standing.pin.tag.as_deref(),
            commit: &standing.pin.commit,
            outdated: standing.latest().is_some(),
            newer: newer.ok(),
            error: newer.err().map(|error| format!("{error:#}")),
        }
    }
}

pub fn run(common: &Common) -> Result<Exit> {
    let workspace = Workspace::open(&common.project()?)?;
    workspace.require_setup()?;
    let standings = pins::standings(&workspace.project, workspace.pins());

    let rows: Vec<_> = standings.iter().flat_map(rows).collect();
    let mut exit = Exit::unless(!rows.is_empty());
    for standing in &standings {
        if let Err(error) = &standing.newer {
            ui::error(error);
            exit = Exit::FAILED;
        }
    }

    if common.json {
        let sources = standings.iter().map(SourceJson::of).collect();
        ui::json(&OutdatedJson { sources });
    } else if !rows.is_empty() {
        ui::table(&["SOURCE", "PINNED", "NEWER", "GET IT WITH"], &rows);
    } else if standings.is_empty() {
        ui::say("Nothing is pinned: this project has no git source.");
    } else if exit == Exit::DONE {
        ui::say("Every pin is current.");
    }
    Ok(exit)
}

/// Only a source that is behind has a row. A range may have two: within it, and beyond it.
fn rows(standing: &Standing) -> Vec<Vec<String>> {
    let Standing { name, pin, newer } = standing;
    let Ok(newer) = newer else {
        return Vec::new();
    };
    let row = |latest: String, flags: &str| {
        // The ref of a brought source is its packages' choice.
        let command = if flags.is_empty() || pin.brought_by.is_empty() {
            format!("orchex update {name}{flags}")
        } else {
            format!("a newer {}", pin.brought_by.join(" and "))
        };
        vec![name.clone(), pin.describe(), latest, command]
    };

    let mut rows = Vec::new();
    if let Some(tag) = &newer.within {
        rows.push(row(format!("{tag}, within the range"), ""));
    }
    if let Some(tag) = &newer.beyond {
        let flags = format!(" --ref '{}'", range::starting_at(tag));
        rows.push(row(format!("{tag}, beyond the range"), &flags));
    }
    if rows.is_empty()
        && let Some(latest) = newer.describe()
    {
        let flags = newer.tag.as_ref().map(|tag| format!(" --ref {tag}"));
        rows.push(row(latest, &flags.unwrap_or_default()));
    }
    rows
}
