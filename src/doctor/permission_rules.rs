//! Permission rules that never match.

use serde_json::Value;
use strum::{AsRefStr, Display};

use super::checker::Checker;
use super::document::Document;
use super::finding::FindingId;
use crate::base::json;
use crate::base::wildcard::wildcard;
use crate::model::permission_rule::PermissionRule;
use crate::model::place::Place;
use crate::model::tool_name::ToolName;
use crate::project::SETTINGS;

/// Commands that nobody means to forbid only when they have no operand.
const TAKE_OPERANDS: &[&str] = &[
    "rm",
    "rmdir",
    "mv",
    "cp",
    "touch",
    "chmod",
    "chown",
    "dd",
    "sudo",
    "curl",
    "wget",
    "ssh",
    "kill",
    "git reset",
    "git clean",
    "git commit",
    "git rebase",
    "git merge",
    "gh pr merge",
    "gh release create",
    "docker rm",
    "docker rmi",
    "helm install",
    "helm upgrade",
    "helm uninstall",
    "pulumi up",
    "prisma migrate reset",
    "scp",
    "rsync",
    "pkill",
];
/// The same holds for any program whose last word is one of these: one more flag does as much.
const FINAL_ACTS: &[&str] = &[
    "publish",
    "unpublish",
    "upload",
    "push",
    "deploy",
    "release",
    "apply",
    "destroy",
    "delete",
    "prune",
];

#[derive(Clone, Copy, PartialEq, AsRefStr, Display)]
#[strum(serialize_all = "lowercase")]
enum RuleList {
    Deny,
    Ask,
    Allow,
}

struct Fault {
    id: FindingId,
    consequence: &'static str,
    /// The rule that was plainly meant.
    meant: Option<String>,
}

pub fn check(checker: &Checker, document: &Document, permissions: &mut json::Map) {
    for list in [RuleList::Deny, RuleList::Ask, RuleList::Allow] {
        if let Some(Value::Array(rules)) = permissions.get_mut(list.as_ref()) {
            check_list(checker, document, list, rules);
        }
    }
}

fn check_list(checker: &Checker, document: &Document, list: RuleList, rules: &mut [Value]) {
    let given: Vec<String> = rules
        .iter()
        .map(|rule| json::plain(rule).replace(":*)", " *)"))
        .collect();
    for (index, rule) in rules.iter_mut().enumerate() {
        let site = document.locate(&format!("/permissions/{list}/{index}"));
        // One repair may bring out another fault: `write(/a)` is `Write(/a)`, then `Edit(/a)`.
        while let Some(fault) = find_fault(&json::plain(rule), list) {
            let fix = match &fault.meant {
                // A working form beside this rule does the job.
                Some(meant) if is_covered(meant, &given) => break,
                Some(meant) => format!("write `{meant}`"),
                None => "write `Tool` or `Tool(pattern)`, with any `:*` last".into(),
            };
            let text = json::plain(rule);
            let place = Place::item(&["permissions", list.as_ref()], &text);
            let (id, repair) = if list == RuleList::Allow {
                // Bringing an `allow` to life loosens the harness, which is for the user to do.
                (FindingId::PermissionDead, None)
            } else if site.path == SETTINGS && checker.is_generated(SETTINGS, &place) {
                (fault.id, None)
            } else {
                (fault.id, fault.meant)
            };
            let message = format!("{list} `{text}` {}", fault.consequence);
            match checker.offer(id, &site, repair, message, fix) {
                Some(meant) => *rule = meant.into(),
                None => break,
            }
        }
    }
}

fn is_covered(rule: &str, others: &[String]) -> bool {
    let is_wider =
        |other: &str| other.starts_with("Bash(") && other.ends_with("*)") && wildcard(other, rule);
    others.iter().any(|other| other == rule || is_wider(other))
}

fn find_fault(rule: &str, list: RuleList) -> Option<Fault> {
    let malformed = |meant| Fault {
        id: FindingId::DenyMalformed,
        consequence: "is malformed: Claude Code skips it",
        meant,
    };
    let PermissionRule { tool, pattern } = PermissionRule::parse(rule);
    let name = tool.as_str();
    let in_any_case = ToolName::known().find(|real| real.as_str().eq_ignore_ascii_case(name));
    if let Some(real) = in_any_case
        && real != tool
    {
        return Some(malformed(Some(rule.replacen(name, real.as_str(), 1))));
    }

    let fault = match (&tool, pattern) {
        (_, Some("")) => malformed(None),
        (_, None) if rule.matches('(').count() == 1 && !rule.contains(')') => {
            malformed(Some(format!("{rule})")))
        }
        (_, None) if rule.is_empty() || rule.contains(['(', ')', ' ', '{']) => malformed(None),
        (ToolName::Bash, Some(command)) if command.contains(":* ") => Fault {
            id: FindingId::DenyMalformed,
            consequence: "never matches: `:*` works only at the end",
            meant: None,
        },
        (ToolName::Write, Some(path)) if path != "*" => Fault {
            id: FindingId::DenyWrite,
            consequence: "has no effect: Claude Code checks paths against `Edit` rules only",
            meant: Some(format!("Edit({path})")),
        },
        (ToolName::Bash, Some(command)) if list != RuleList::Allow && lacks_operand(command) => {
            Fault {
                id: FindingId::DenyExact,
                consequence: "matches only that exact text: \
                    with one more argument the command runs",
                meant: Some(format!("Bash({} *)", command.trim())),
            }
        }
        _ => return None,
    };
    Some(fault)
}

fn lacks_operand(command: &str) -> bool {
    let words: Vec<&str> = command
        .split_whitespace()
        .filter(|word| !word.starts_with('-'))
        .collect();
    let ends_in_act = match words[..] {
        // In `rm release` and `git checkout release`, the last word is an operand.
        ["git", _, _] => false,
        [program, last] | [program, _, last] => {
            !TAKE_OPERANDS.contains(&program) && FINAL_ACTS.contains(&last)
        }
        _ => false,
    };
    !command.contains('*') && (ends_in_act || TAKE_OPERANDS.contains(&words.join(" ").as_str()))
}
