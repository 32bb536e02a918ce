//! Suggests Gemini for research, as opposed to a quick lookup.

use anyhow::Result;

use crate::hooks::context::Context;
use crate::model::reply::Reply;
use crate::routing::Tool;
use crate::routing::keywords::occurs;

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

pub fn run(context: &Context) -> Result<Reply> {
    let query = ["query", "prompt", "url"]
        .map(|key| context.event.input(key))
        .join(" ")
        .trim()
        .to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| occurs(word, &query));
    if has(&LOOKUP) || !has(&RESEARCH) && context.event.input("query").chars().count() <= 100 {
        return Ok(Reply::default());
    }
    let advice = "This looks like research. `orchex delegate researcher --tool gemini` reads the sources outside your context.";
    Ok(super::suggest(
        context,
        Tool::Gemini,
        "gemini research",
        advice,
    ))
}
