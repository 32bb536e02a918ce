//! What a subagent's transcript shows, whichever client wrote it.

use serde_json::Value;

pub enum Step {
    Asked(String),
    Said(String),
    Called { tool: String, input: Value },
    Returned { text: String, is_error: bool },
}

/// A message's content is one text or block, or a list of blocks.
pub(super) fn blocks(content: &Value) -> &[Value] {
    content
        .as_array()
        .map_or(std::slice::from_ref(content), Vec::as_slice)
}

pub(super) fn text_of(block: &Value) -> Option<String> {
    block.as_str().or(block["text"].as_str()).map(str::to_owned)
}

pub(super) fn first_text(content: &Value) -> String {
    blocks(content)
        .first()
        .and_then(text_of)
        .unwrap_or_default()
}
