//! Bans that only ask the model, where a guard could make sure, and emphasis that has worn out.

mod bans;
mod enforcement;
mod wording;

use super::checker::Checker;
use super::definitions::Definition;
use super::file::File;
use super::finding::FindingId;
use super::settings::Settings;
use crate::base::markdown::{Line, Role};
use crate::base::text;
use crate::guard::own;
use bans::{Act, Ban};
use enforcement::Enforcement;

const EMPHASIS: [&str; 8] = [
    "IMPORTANT",
    "CRITICAL",
    "NEVER",
    "ALWAYS",
    "MUST",
    "重要",
    "必ず",
    "絶対",
];
/// Emphasis wears out on this many lines, if they are over a tenth of the file.
const MANY_STRESSED_LINES: usize = 8;
/// A longer line is data, and would be slow to search.
const LINE_LIMIT: usize = 2000;

pub fn check(
    checker: &Checker,
    instructions: &[File],
    definitions: &[Definition],
    settings: &Settings,
) {
    let enforcement = Enforcement::new(checker, settings);
    // A ban in a skill or an agent holds for that task alone, but a guard would hold everywhere.
    let scoped_rules = definitions
        .iter()
        .filter(|rule| rule.is_scoped_rule())
        .map(|rule| &rule.file);

    for file in instructions.iter().chain(scoped_rules) {
        let mut prose = file.loaded_lines();
        prose.retain(|line| line.role != Role::Fenced && !line.text.trim().is_empty());
        for line in prose.iter().filter(|line| line.text.len() < LINE_LIMIT) {
            check_bans(checker, &enforcement, file, line);
        }
        check_emphasis(checker, file, &prose);
    }
}

fn check_bans(checker: &Checker, enforcement: &Enforcement, file: &File, line: &Line) {
    for ban in bans::find(line.text) {
        if enforcement.covers(&ban) {
            continue;
        }
        let message = format!(
            "only this sentence forbids `{}`: no guard or deny rule stops the model \
             when it forgets",
            ban.object
        );
        let site = file.site.on_line(line.number);
        checker.report(FindingId::SoftRule, &site, message, remedy(&ban, line.text));
    }
}

fn check_emphasis(checker: &Checker, file: &File, prose: &[Line]) {
    let is_stressed = |line: &&Line| EMPHASIS.iter().any(|word| line.text.contains(word));
    let stressed: Vec<&Line> = prose.iter().filter(is_stressed).collect();
    if stressed.len() < MANY_STRESSED_LINES || stressed.len() * 10 <= prose.len() {
        return;
    }
    let message = format!(
        "{} of {} lines are stressed with words like IMPORTANT and MUST: none stands out",
        stressed.len(),
        prose.len()
    );
    let fix = "stress two or three, and give the others a reason or a guard";
    checker.report(
        FindingId::Emphasis,
        &file.site.on_line(stressed[0].number),
        message,
        fix,
    );
}

/// The deny rule, or the `guard add` command, that would enforce a ban.
fn remedy(ban: &Ban, line: &str) -> String {
    let object = &ban.object;
    let (verb, patterns) = match ban.act {
        Act::Read => {
            let tail = if object.ends_with('/') { "**" } else { "" };
            return format!("add `Read({object}{tail})` to `permissions.deny`");
        }
        Act::Edit => ("keep", format!("--path {}", quote(object))),
        Act::Run => ("no", command_patterns(object)),
    };
    let id = own::suggest_id(verb, object, 4);
    let ask = if ban.is_narrowed || bans::has_condition(line) {
        "--ask "
    } else {
        ""
    };
    let sentence = line
        .trim_start_matches(['-', '*', '>', '#', ' '])
        .replace(['`', '\''], "")
        .replace("**", "");
    let reason = quote(&text::clip(sentence.trim(), 120));
    format!("orchex guard add {id} {ask}{patterns} --reason {reason}")
}

fn command_patterns(command: &str) -> String {
    let flag = |pattern: String| format!("--command {}", quote(&pattern));
    let mut flags = vec![flag(format!("{command} *"))];
    // A flag may stand anywhere after the subcommand.
    if let Some((head, rest)) = command.split_once(" -") {
        flags.push(flag(format!("{head} * -{rest} *")));
    }
    flags.join(" ")
}

/// Unlike `shlex`, this quotes plain words too, so that the user can edit any of them safely.
fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
