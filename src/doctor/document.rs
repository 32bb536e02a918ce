//! A JSON file that is being checked: the line of each value, and the way back to its text.

use std::collections::{HashMap, HashSet};

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;

use super::checker::Checker;
use super::file::File;
use super::finding::{FindingId, Site};
use super::json_repair;
use crate::base::decode::Text;
use crate::base::diagnostic::Diagnostic;
use crate::base::{edit, json, text};

/// A document and its value, which the checks repair.
pub struct JsonFile {
    pub document: Document,
    pub value: Value,
}

pub struct Document {
    pub site: Site,
    /// What is lost when a fault makes the client drop the file.
    pub if_dropped: String,
    text: Text,
    /// The text without comments and trailing commas.
    strict: String,
    was_strict: bool,
    /// The value before any repair.
    original: Value,
    /// The line of each value, by its JSON pointer.
    lines: HashMap<String, usize>,
}

impl JsonFile {
    /// `None` unless the file is an object, at least once its comments and trailing commas are cut.
    pub fn parse(checker: &Checker, file: &File, if_dropped: String) -> Option<Self> {
        // The client takes an empty file for one that sets nothing.
        let given = if file.content().trim().is_empty() {
            "{}\n"
        } else {
            file.content()
        };
        let extras = json_repair::non_strict_parts(given);
        let strict = json_repair::without(given, &extras);
        let parsed = json::parse::<json::Map>(&strict, "").ok();

        let mut site = file.site.clone();
        if let Err(error) = json::parse::<json::Map>(given, "") {
            let fault = Diagnostic::from(error);
            let line = match extras.first() {
                Some(first) if parsed.is_some() => text::line_at(given, first.start),
                _ => fault.at.and_then(|at| at.line).unwrap_or(1),
            };
            let message = format!("not strict JSON ({}): {if_dropped}", fault.message);
            let fix = match parsed {
                Some(_) => "remove the comments and trailing commas",
                None => "correct the JSON",
            };
            let repair = checker.offer(
                FindingId::JsonSyntax,
                &site.on_line(line),
                parsed.as_ref(),
                message,
                fix,
            );
            site.is_repairable &= repair.is_some();
        }

        let value = Value::Object(parsed?);
        let mut document = Document {
            site,
            if_dropped,
            text: file.text.clone(),
            strict,
            was_strict: extras.is_empty(),
            original: value.clone(),
            lines: HashMap::new(),
        };
        if let Ok(tree) = edit::json::syntax_tree("", given) {
            let breaks: Vec<usize> = given.match_indices('\n').map(|(at, _)| at).collect();
            document.index(checker, &tree, "", &breaks);
        }
        if !document.site.is_repairable {
            checker.withdraw_offers(&file.site.path);
        }
        Some(Self { document, value })
    }

    /// Keeps the repaired file for `--fix`.
    pub fn save(&self, checker: &Checker) {
        let Self { document, value } = self;
        let is_changed = !document.was_strict || *value != document.original;
        if is_changed && document.site.is_repairable {
            let repaired = json_repair::rewrite(&document.strict, &document.original, value);
            checker.save(&document.site, document.text.encode(&repaired).into());
        }
    }
}

impl Document {
    /// Notes the line of each value, and reports repeated keys. `breaks` are where lines end.
    fn index(&mut self, checker: &Checker, node: &ast::Value, pointer: &str, breaks: &[usize]) {
        let line_at = |offset| breaks.partition_point(|at| *at < offset) + 1;
        self.lines.insert(pointer.into(), line_at(node.start()));

        if let Some(map) = node.as_object() {
            let mut seen = HashSet::new();
            for pair in &map.properties {
                let key = pair.name.as_str();
                if !seen.insert(key) && !is_remark(key) {
                    checker.report(
                        FindingId::DuplicateKey,
                        &self.site.on_line(line_at(pair.start())),
                        format!("`{key}` is given twice: Claude Code drops all but the last"),
                        "merge them into one",
                    );
                    // A repair could lose the hidden value for good.
                    self.site.is_repairable = false;
                }
                self.index(checker, &pair.value, &format!("{pointer}/{key}"), breaks);
            }
        } else if let Some(list) = node.as_array() {
            for (index, item) in list.elements.iter().enumerate() {
                self.index(checker, item, &format!("{pointer}/{index}"), breaks);
            }
        }
    }

    /// The site of a value, or of the nearest one around it that the file had before its repairs.
    pub fn locate(&self, pointer: &str) -> Site {
        if let Some(line) = self.lines.get(pointer) {
            return self.site.on_line(*line);
        }
        match pointer.rsplit_once('/') {
            Some((parent, _)) => self.locate(parent),
            None => self.site.on_line(1),
        }
    }
}

/// Whether a key is one that people use in place of a comment.
pub fn is_remark(key: &str) -> bool {
    key.starts_with(['$', '_', '/', '#']) || matches!(key, "comment" | "description")
}
