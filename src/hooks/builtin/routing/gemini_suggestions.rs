//! Suggests Gemini for research, as opposed to a quick lookup.

use anyhow::Result;

use super::suggest;
use crate::clients::ClientId;
use crate::hooks::context::Context;
use crate::model::reply::Reply;
use crate::routing::words::occurs;

const RESEARCH: [&str; 15] = [
    "documentation",
    "compar*",
    "vs",
    "versus",
    "alternative*",
    "librar*",
    "framework*",
    "migrat*",
    "best practice*",
    "architecture",
    "tutorial",
    "比較",
    "調査",
    "移行",
    "ライブラリ",
];
const LOOKUP: [&str; 7] = [
    "version",
    "changelog",
    "release notes",
    "error",
    "exception",
    "エラー",
    "バージョン",
];

/// A longer query is research, whatever its words.
const LONGEST_LOOKUP: usize = 100;
const ADVICE: &str = "This looks like research. \
    `orchex delegate researcher --tool gemini` reads the sources outside your context.";

pub fn run(context: &Context) -> Result<Reply> {
    let event = context.event;
    // A subagent reads outside the main context already, and has been told its route.
    if !event.agent_id.is_empty() {
        return Ok(Reply::default());
    }
    let asked = format!("{} {} {}", event.query, event.tool_prompt, event.url).to_lowercase();
    let mentions = |words: &[&str]| words.iter().any(|word| occurs(word, &asked));

    let is_research = mentions(&RESEARCH) || event.query.chars().count() > LONGEST_LOOKUP;
    if !is_research || mentions(&LOOKUP) {
        return Ok(Reply::default());
    }
    Ok(suggest(context, gemini(), "gemini research", ADVICE))
}

fn gemini() -> ClientId {
    ClientId::named("gemini").expect("Gemini is a client")
}
