//! The format of the `apply_patch` tool, which some models edit with.

use serde_json::json;

use super::hook_io::FileCall;
use crate::model::tool_name::ToolName;

struct PatchedFile<'a> {
    path: &'a str,
    is_new: bool,
    removed: String,
    added: String,
}

/// One `Write` or `Edit` for each file that the patch adds, changes, moves to or deletes.
pub fn calls(patch: &str) -> Vec<FileCall> {
    let mut files: Vec<PatchedFile> = Vec::new();
    for line in patch.lines() {
        let header = line
            .trim()
            .strip_prefix("*** ")
            .and_then(|header| header.split_once(": "));
        if let Some((action @ ("Add File" | "Update File" | "Delete File" | "Move to"), path)) =
            header
        {
            files.push(PatchedFile {
                path: path.trim(),
                is_new: action == "Add File",
                removed: String::new(),
                added: String::new(),
            });
        } else if let Some(file) = files.last_mut() {
            if let Some(text) = line.strip_prefix('-') {
                file.removed.extend([text, "\n"]);
            } else if let Some(text) = line.strip_prefix('+') {
                file.added.extend([text, "\n"]);
            }
        }
    }
    files.iter().map(call).collect()
}

fn call(file: &PatchedFile) -> FileCall {
    if file.is_new {
        let input = json!({ "file_path": file.path, "content": file.added });
        return FileCall {
            tool: ToolName::Write,
            input,
        };
    }
    let input =
        json!({ "file_path": file.path, "old_string": file.removed, "new_string": file.added });
    FileCall {
        tool: ToolName::Edit,
        input,
    }
}
