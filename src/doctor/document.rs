//! A JSON file under examination: the line of each value, and repairs written back as splices.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions, ast};
use serde_json::Value;

use super::files::File;
use super::{At, Exam};
use crate::base::edit::{self, Found};
use crate::base::json;
use crate::base::text::{self, BOM};
use crate::model::place::Place;

pub struct Document {
    pub at: At,
    /// What a fault that is fatal to the file costs.
    pub dropped: String,
    /// Strict JSON, and its value before any repair.
    source: String,
    original: Value,
    has_bom: bool,
    was_loose: bool,
    lines: HashMap<String, usize>,
}

impl Document {
    /// The document and its value, if it is an object that needs no more than its comments and trailing commas removed.
    pub fn parse(exam: &Exam, file: &File, dropped: String) -> Option<(Self, Value)> {
        let given = file.text.trim_start_matches(BOM);
        // The client takes an empty file for one that sets nothing.
        let given = if given.trim().is_empty() {
            "{}\n"
        } else {
            given
        };
        let mut at = file.at.clone();
        let loose = loose_parts(given);
        let source = without(given, &loose);
        let parsed = json::parse::<json::Map>(&source, "").ok();
        if let Err(error) = json::parse::<json::Map>(given, "") {
            let error = error.to_string();
            let (line, cause) = error
                .trim_start_matches(':')
                .split_once(": ")
                .unwrap_or_default();
            let line = loose
                .first()
                .filter(|_| parsed.is_some())
                .map_or(line.parse().unwrap_or(1), |part| {
                    text::line_at(given, part.start)
                });
            let cause = cause.split("; ").next().unwrap_or_default();
            let fix = if parsed.is_some() {
                "remove the comments and trailing commas"
            } else {
                "correct the JSON"
            };
            at.is_repairable &= exam.offer(
                "json-syntax",
                &at.line(line),
                parsed.is_some(),
                format!("not strict JSON ({cause}): {dropped}"),
                fix,
            );
        }
        let original = Value::Object(parsed?);
        let mut document = Self {
            at,
            dropped,
            source,
            original: original.clone(),
            has_bom: file.text.starts_with(BOM),
            was_loose: !loose.is_empty(),
            lines: HashMap::new(),
        };
        if let Ok(tree) = edit::json::syntax_tree("", given) {
            let breaks: Vec<usize> = given.match_indices('\n').map(|(at, _)| at).collect();
            document.index(exam, &tree, "", &|offset| {
                breaks.partition_point(|at| *at < offset) + 1
            });
        }
        if !document.at.is_repairable {
            exam.findings
                .borrow_mut()
                .iter_mut()
                .filter(|finding| finding.path == file.at.path)
                .for_each(|finding| finding.fixable = false);
        }
        Some((document, original))
    }

    fn index(
        &mut self,
        exam: &Exam,
        node: &ast::Value,
        pointer: &str,
        line_at: &dyn Fn(usize) -> usize,
    ) {
        self.lines.insert(pointer.into(), line_at(node.start()));
        let mut seen = HashSet::new();
        for pair in node.as_object().iter().flat_map(|map| &map.properties) {
            let key = pair.name.as_str();
            if !seen.insert(key) && !is_remark(key) {
                let message = format!("`{key}` is given twice: Claude Code drops all but the last");
                exam.report(
                    "duplicate-key",
                    &self.at.line(line_at(pair.start())),
                    message,
                    "merge them into one",
                );
                // A repair could lose the hidden one for good.
                self.at.is_repairable = false;
            }
            self.index(exam, &pair.value, &format!("{pointer}/{key}"), line_at);
        }
        for (index, item) in node
            .as_array()
            .iter()
            .flat_map(|list| &list.elements)
            .enumerate()
        {
            self.index(exam, item, &format!("{pointer}/{index}"), line_at);
        }
    }

    /// The place of a value, or of the nearest one around it that the file had before its repairs.
    pub fn locate(&self, pointer: &str) -> At {
        let mut around =
            std::iter::successors(Some(pointer), |pointer| Some(pointer.rsplit_once('/')?.0));
        self.at.line(
            around
                .find_map(|pointer| self.lines.get(pointer).copied())
                .unwrap_or(1),
        )
    }

    /// Offers the repaired file to `--fix`. What has not changed keeps its layout.
    pub fn save(&self, exam: &Exam, value: &Value) {
        if !self.at.is_repairable || !self.was_loose && *value == self.original {
            return;
        }
        let (mut source, mut splices) = (self.source.clone(), Vec::new());
        if let Ok(tree) = &edit::json::syntax_tree("", &self.source) {
            scalars(tree, &self.original, value, &mut splices);
        }
        splices
            .into_iter()
            .rev()
            .for_each(|(range, text)| source.replace_range(range, &text));
        let read = |source: &str| json::parse::<Value>(source, "").unwrap_or_default();
        let spliced = set_keys(source.clone(), &[], &read(&source), value)
            .filter(|source| read(source) == *value);
        let source = spliced.unwrap_or_else(|| format!("{value:#}\n"));
        exam.save(
            &self.at,
            format!("{}{source}", if self.has_bom { BOM } else { "" }).into(),
        );
    }
}

/// A key that people use in place of a comment.
pub fn is_remark(key: &str) -> bool {
    key.starts_with(['$', '_', '/', '#']) || matches!(key, "comment" | "description")
}

/// Comments and trailing commas, in order.
fn loose_parts(source: &str) -> Vec<Range<usize>> {
    let (mut scanner, mut parts, mut comma) = (
        Scanner::new(source, &ScannerOptions::default()),
        Vec::new(),
        None,
    );
    while let Ok(Some(token)) = scanner.scan() {
        let range = scanner.token_start()..scanner.token_end();
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => parts.push(range),
            Token::Comma => comma = Some(range),
            Token::CloseBrace | Token::CloseBracket => parts.extend(comma.take()),
            _ => comma = None,
        }
    }
    parts.sort_by_key(|part| part.start);
    parts
}

/// Cuts the parts, and each line that held nothing else.
fn without(source: &str, parts: &[Range<usize>]) -> String {
    let (mut kept, mut rest) = (String::new(), 0);
    for part in parts {
        kept += source
            .get(rest..part.start)
            .unwrap_or_default()
            .trim_end_matches([' ', '\t']);
        rest = part.start + source[part.clone()].trim_end_matches('\r').len();
        if kept.is_empty() || kept.ends_with('\n') {
            rest += ["\n", "\r\n"]
                .iter()
                .find(|end| source[rest..].starts_with(**end))
                .map_or(0, |end| end.len());
        }
    }
    kept + &source[rest..]
}

/// The changed strings, numbers and switches, so that a list on one line stays on one line.
fn scalars(node: &ast::Value, old: &Value, new: &Value, splices: &mut Vec<(Range<usize>, String)>) {
    match node {
        _ if old == new => {}
        ast::Value::Object(map) => map.properties.iter().for_each(|pair| {
            scalars(
                &pair.value,
                &old[pair.name.as_str()],
                &new[pair.name.as_str()],
                splices,
            )
        }),
        ast::Value::Array(list) => {
            list.elements
                .iter()
                .enumerate()
                .for_each(|(at, item)| scalars(item, &old[at], &new[at], splices));
        }
        _ if new.is_null() || new.is_object() => {}
        _ => splices.push((node.start()..node.end(), new.to_string())),
    }
}

fn set_keys(mut source: String, keys: &[&str], old: &Value, new: &Value) -> Option<String> {
    let set = |source: &str, keys: &[&str], value| {
        edit::json::set(
            "",
            Some(source),
            &Place::key(keys),
            value,
            &mut Found::new(),
        )
        .ok()?
    };
    let (Some(before), Some(after)) = (old.as_object(), new.as_object()) else {
        return set(&source, keys, Some(new));
    };
    for (key, value) in after
        .iter()
        .filter(|(key, value)| before.get(*key) != Some(value))
    {
        source = set_keys(source, &[keys, &[key.as_str()]].concat(), &old[key], value)?;
    }
    for key in before.keys().filter(|key| !after.contains_key(*key)) {
        source = set(&source, &[keys, &[key.as_str()]].concat(), None)?;
    }
    Some(source)
}
