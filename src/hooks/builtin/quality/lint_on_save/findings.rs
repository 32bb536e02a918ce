//! Reads what the linters print.

use std::path::PathBuf;

use regex_lite::Regex;
use serde_json::Value;

/// How the messages of ruff, biome and shellcheck mark a syntax error.
const SYNTAX_MARKS: [&str; 6] = [
    "invalid-syntax",
    "SyntaxError:",
    "parse: ",
    "[SC1009]",
    "[SC1072]",
    "[SC1073]",
];

#[derive(Clone, Copy)]
pub enum Report {
    /// `FILE:LINE:COLUMN: MESSAGE`
    Lines,
    /// The annotations of GitHub Actions.
    Annotations,
    EslintJson,
}

pub struct Finding {
    /// Absolute, or from the folder in which the linter ran.
    pub file: PathBuf,
    pub line: usize,
    pub message: String,
    pub is_syntax_error: bool,
}

impl Finding {
    pub fn shown_in(&self, name: &str) -> String {
        format!("{name}:{}: {}", self.line, self.message)
    }
}

pub fn read(report: Report, output: &str) -> Vec<Finding> {
    match report {
        Report::Lines => matching(r"^(?<file>.+?):(?<line>\d+):\d+: (?<text>.*)", output),
        Report::Annotations => matching(
            r"^::\w+ title=(?<rule>[^,]*),file=(?<file>.+?),line=(?<line>\d+).*?::(?<text>.*)",
            output,
        ),
        Report::EslintJson => of_eslint(output),
    }
}

fn matching(pattern: &str, output: &str) -> Vec<Finding> {
    let pattern = Regex::new(pattern).expect("the pattern is a constant");
    let mut findings = Vec::new();
    for parts in output.lines().filter_map(|line| pattern.captures(line)) {
        let message = match parts.name("rule") {
            Some(rule) => format!("{}: {}", rule.as_str(), &parts["text"]),
            None => parts["text"].to_owned(),
        };
        findings.push(Finding {
            file: parts["file"].into(),
            line: parts["line"].parse().unwrap_or(0),
            is_syntax_error: SYNTAX_MARKS
                .iter()
                .any(|mark| message.starts_with(mark) || message.ends_with(mark)),
            message,
        });
    }
    findings
}

fn of_eslint(output: &str) -> Vec<Finding> {
    let files: Vec<Value> = serde_json::from_str(output).unwrap_or_default();
    let mut findings = Vec::new();
    for file in &files {
        for entry in file["messages"].as_array().into_iter().flatten() {
            // The remark that a file is ignored has no line.
            let Some(line) = entry["line"].as_u64() else {
                continue;
            };
            let text = entry["message"].as_str().unwrap_or_default();
            findings.push(Finding {
                file: file["filePath"].as_str().unwrap_or_default().into(),
                line: line.try_into().unwrap_or(0),
                message: match entry["ruleId"].as_str() {
                    Some(rule) => format!("{rule}: {text}"),
                    None => text.into(),
                },
                is_syntax_error: entry["fatal"] == true,
            });
        }
    }
    findings
}
