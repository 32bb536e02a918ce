//! What a file held before an edit. Not every client says.

use std::collections::HashSet;

use super::saved_file::SavedFile;
use super::turn;
use crate::base::{git, text};
use crate::hooks::context::Context;

/// Empty for a new file.
pub fn text(context: &Context, file: &SavedFile, source: &str) -> String {
    if let Some(original) = context.event.original_file() {
        // The client may have taken the carriage returns out.
        if text::line_ending(source) == "\r\n" && !original.contains('\r') {
            return original.replace('\n', "\r\n");
        }
        return original.into();
    }

    let edit = context.event.edit();
    let is_partial = !edit.new.is_empty() && edit.new != source;
    if (is_partial || !edit.old.is_empty()) && source.matches(&edit.new).count() == 1 {
        return source.replacen(&edit.new, &edit.old, 1);
    }

    let staged = format!(":./{}", file.name);
    let known = turn::first_text(context, file)
        .or_else(|| git::ask_quickly(&context.project.root, &["cat-file", "blob", &staged]));
    known.unwrap_or_else(|| {
        let written: HashSet<&str> = edit.new.lines().collect();
        let lines = source.split_inclusive('\n');
        lines
            .filter(|line| !written.contains(line.trim_end_matches(['\r', '\n'])))
            .collect()
    })
}
