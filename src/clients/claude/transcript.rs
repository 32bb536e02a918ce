//! The lines of a subagent's transcript.

use serde_json::Value;

use crate::base::json;
use crate::clients::transcript::{self, Step};

pub fn steps(line: &Value) -> Vec<Step> {
    // The client's own records hold messages too, such as whole system prompts.
    let is_user = line["type"] == "user";
    if !(is_user || line["type"] == "assistant") || line["isMeta"] == true {
        return Vec::new();
    }
    let blocks = transcript::blocks(&line["message"]["content"]);
    blocks
        .iter()
        .filter_map(|block| step(block, is_user))
        .collect()
}

fn step(block: &Value, is_user: bool) -> Option<Step> {
    if let Some(text) = transcript::text_of(block) {
        return Some(if is_user {
            Step::Asked(text)
        } else {
            Step::Said(text)
        });
    }
    match block["type"].as_str()? {
        "tool_use" => Some(Step::Called {
            tool: json::plain(&block["name"]),
            input: block["input"].clone(),
        }),
        "tool_result" => Some(Step::Returned {
            text: transcript::first_text(&block["content"]),
            is_error: block["is_error"] == true,
        }),
        _ => None,
    }
}
