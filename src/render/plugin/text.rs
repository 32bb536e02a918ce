//! A plugin's Markdown, for use outside the plugin. Nothing sets its root variable there, and the
//! path of its root cannot be committed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;

use super::links::path_at;
use crate::base::decode::Text;
use crate::base::disk::{FileData, Reader};
use crate::base::path::RelPath;
use crate::base::{frontmatter, markdown, yaml};
use crate::catalog::package::Package;
use crate::catalog::plugin::{self, DATA_MARK, DATA_VARIABLE, ROOT_MARK, ROOT_VARIABLE};
use crate::clients::claude::layout;
use crate::model::item::Item;
use crate::source::marketplace::Shape;
use crate::source::tree::Node;

/// The client checks the command that follows one of these, and refuses a `$(…)` in it.
const INLINE_SHELL: [&str; 3] = ["!`", "```!\n", "```!\r\n"];
const ALLOW_RULE: &str = "Bash(";
pub(super) const ROOT_CALL: &str = "$(orchex root ";
/// Words that may stand before a command: the shell's own, a prompt, and the dash of a list.
const LEADS: [&str; 11] = [
    "if", "then", "elif", "else", "while", "until", "do", "!", "{", "$", "-",
];
/// In a sentence, nothing but such a word shows that the path after it is an argument.
const TAKE_A_PATH: [&str; 8] = [
    "bash", "sh", "zsh", "source", "cat", "node", "python", "python3",
];
/// The client ignores these in a plugin's agent, and would obey them in a project's.
const INERT_IN_AGENT: [&str; 3] = ["hooks", "mcpServers", "permissionMode"];

/// A plugin's agent needs neither a name nor a description, while a project's is not loaded without.
pub fn complete_agent(agent: String, file: &RelPath, plugin: &str) -> Result<String> {
    let mut agent = without_inert_fields(agent)?;
    // Markdown in a subfolder that has no head is there for an agent to read.
    if frontmatter::split(&agent).0.is_none() && file.split('/').count() == 2 {
        agent = format!("---\n---\n{agent}");
    }
    let fields = frontmatter::fields(&agent);
    let description = format!("Agent from {plugin} plugin");
    for (key, value) in [("name", file.stem()), ("description", &description)] {
        if fields.get(key).is_none_or(serde_json::Value::is_null) {
            agent = frontmatter::set(&agent, key, value);
        }
    }
    Ok(agent)
}

/// Copilot's instructions say `applyTo` where a rule says `paths`.
pub fn with_paths(rule: String) -> String {
    let globs = frontmatter::fields(&rule)
        .get("applyTo")
        .map(frontmatter::list);
    match globs {
        Some(globs) if !globs.is_empty() && !globs.iter().any(|it| it == "**" || it == "**/*") => {
            frontmatter::set(&rule, "paths", globs)
        }
        _ => rule,
    }
}

fn without_inert_fields(agent: String) -> Result<String> {
    let mut fields = frontmatter::fields(&agent);
    let count = fields.len();
    fields.retain(|key, _| !INERT_IN_AGENT.contains(&key.as_str()));
    if fields.len() == count {
        return Ok(agent);
    }
    let head = yaml::to_string(&serde_json::Value::Object(fields))?;
    Ok(format!("---\n{head}---\n{}", frontmatter::split(&agent).1))
}

/// The client expands the variables in a file that defines an item, and in no file beside it.
pub fn adapt(text: &str, package: &Package, defines_item: bool, reader: &Reader) -> Result<String> {
    let mut text = plugin::with_plain_tool_names(text, &package.name, &package.manifest);
    // Skills that never were in a plugin only speak of the variables.
    let has_root = package
        .plugin
        .as_ref()
        .is_some_and(|it| it.shape != Shape::Skills);
    if !has_root || (!text.contains(ROOT_VARIABLE) && !text.contains(DATA_VARIABLE)) {
        return Ok(text);
    }
    let call = format!("orchex root {}", shlex::try_quote(&package.name)?);
    if !defines_item {
        return Ok(with_existing_paths(
            &text,
            &format!("$({call})"),
            package,
            reader,
        ));
    }
    // A rule matches no command that holds a `$(…)`, so both start through orchex.
    for command in allowed_commands(&text) {
        text = through_orchex(&text, &command, &call);
    }
    for opening in INLINE_SHELL.into_iter().chain([ALLOW_RULE]) {
        for quote in ["", "\""] {
            text = text.replace(
                &format!("{opening}{quote}{ROOT_VARIABLE}"),
                &format!("{opening}{call} -- {quote}{ROOT_MARK}"),
            );
        }
    }
    let text = text.replace(DATA_VARIABLE, &format!("$({call} -- echo {DATA_MARK})"));
    Ok(text.replace(ROOT_VARIABLE, &format!("$({call})")))
}

/// The start of each command in `allowed-tools`, up to the end of its path in the plugin.
fn allowed_commands(text: &str) -> Vec<String> {
    let written = frontmatter::split(text).0.unwrap_or_default();
    // Within YAML's double quotes, a rule spells its own quotes otherwise than the text does.
    let head = format!("{written}\n{}", written.replace("\\\"", "\""));
    let rules = head
        .split(ALLOW_RULE)
        .skip(1)
        .filter_map(|rest| rest.split(')').next());
    let commands = rules.filter_map(|rule| {
        let (before, after) = rule.split_once(ROOT_VARIABLE)?;
        Some(format!("{before}{ROOT_VARIABLE}{}", path_at(after)))
    });
    let mut commands: Vec<String> = commands.collect();
    // `bash PATH` must go before the `PATH` in it.
    commands.sort_by_key(|command| Reverse(command.len()));
    commands
}

/// Puts `call` before `command` wherever that starts a command, and is not another's argument.
fn through_orchex(text: &str, command: &str, call: &str) -> String {
    let prose = markdown::prose(text);
    let marked = command.replace(ROOT_VARIABLE, ROOT_MARK);
    let mut rewritten = String::new();
    let mut done = 0;
    for (at, _) in text.match_indices(command) {
        let before = &text[..at];
        let unquoted = before.strip_suffix(['"', '\'']).unwrap_or(before);
        let is_in_code = prose.as_bytes().get(at) == Some(&b' ');
        let is_command = if is_in_code {
            ends_before_a_command(unquoted)
        } else {
            let mut words = unquoted.trim_end_matches(' ').rsplit([' ', '\n']);
            !words.next().is_some_and(|word| TAKE_A_PATH.contains(&word))
        };
        if !is_command {
            continue;
        }
        // A quote that opens the path must not take in the call as well.
        let opens_path = command.starts_with(ROOT_VARIABLE) && before.ends_with('"');
        let start = at - usize::from(opens_path);
        rewritten.extend([
            &text[done..start],
            call,
            " -- ",
            &text[start..at],
            marked.as_str(),
        ]);
        done = at + command.len();
    }
    rewritten + &text[done..]
}

/// Whether a shell would take what follows this code for the name of a program.
fn ends_before_a_command(mut code: &str) -> bool {
    // A key in the frontmatter, or a label such as `Usage:`, ends in a colon.
    let is_lead = |word: &str| {
        LEADS.contains(&word)
            || word.ends_with(':')
            || (word.contains('=') && !word.starts_with('-'))
    };
    loop {
        let start = code
            .rfind(['\n', '`', ';', '|', '&', '('])
            .map_or(0, |at| at + 1);
        let (earlier, words) = code.split_at(start);
        let is_within_a_word = words.ends_with(|c: char| !c.is_whitespace());
        if is_within_a_word || !words.split_whitespace().all(is_lead) {
            return false;
        }
        match earlier.trim_end_matches(['\n', '\r']).strip_suffix('\\') {
            Some(continued) => code = continued,
            None => return true,
        }
    }
}

/// Elsewhere the text only speaks of the variable.
fn with_existing_paths(text: &str, root: &str, package: &Package, reader: &Reader) -> String {
    let mut pieces = text.split(ROOT_VARIABLE);
    let mut adapted = pieces.next().unwrap_or_default().to_owned();
    for after in pieces {
        let path = path_at(after)
            .strip_prefix('/')
            .and_then(|it| package.path(it).ok());
        let node = path.and_then(|path| package.source.tree.node(&path, reader).ok());
        adapted += if node == Some(Node::File) {
            root
        } else {
            ROOT_VARIABLE
        };
        adapted += after;
    }
    adapted
}

/// By plugin, what orchex cannot carry.
pub fn uncarried(packages: &[Package], items: &[Item]) -> Result<Vec<(String, String)>> {
    let mut by_package: BTreeMap<&String, Vec<&Item>> = BTreeMap::new();
    for item in items {
        if let Some(package) = &item.origin.package {
            by_package.entry(package).or_default().push(item);
        }
    }

    let mut all = Vec::new();
    for package in packages {
        let Some(plugin) = &package.plugin else {
            continue;
        };
        let mut parts = plugin.uncarried.clone();
        for (event, hooks) in &package.manifest.hooks {
            let matchers = hooks.iter().filter_map(|hook| hook.local_matcher.as_ref());
            for matcher in matchers.filter(|it| it.contains("mcp__plugin_")) {
                parts.push(format!(
                    "the tool names in the {event} matcher `{matcher}`; \
                     here they are mcp__SERVER__TOOL"
                ));
            }
        }
        for item in by_package.remove(&package.name).unwrap_or_default() {
            if let Some(blob) = item.body.data().and_then(FileData::in_memory)
                && let Some(slot) = layout::address(item)?
            {
                parts.extend(loss(&Text::lossy(&blob.bytes).content, &slot.path));
            }
        }
        all.extend(parts.into_iter().map(|part| (package.name.clone(), part)));
    }
    Ok(all)
}

/// What cannot be made to work, such as some uses of the variable.
fn loss(text: &str, path: &RelPath) -> Option<String> {
    if path.contains("/output-styles/") && text.contains("force-for-plugin: true") {
        return Some(format!(
            "the setting that {path} is always on; choose it with /output-style"
        ));
    }
    // The client expands nothing in the files beside a skill.
    if !text.contains(ROOT_CALL) || layout::item_at(path).is_none() {
        return None;
    }
    let after_openings = INLINE_SHELL
        .iter()
        .flat_map(|opening| text.split(opening).skip(1));
    let mut commands = after_openings.filter_map(|rest| rest.split('`').next());
    if commands.any(|command| command.contains(ROOT_CALL)) {
        Some(format!(
            "{ROOT_VARIABLE} as an argument of inline shell, so the client refuses {path}"
        ))
    } else if text.contains(&format!("@{ROOT_CALL}")) {
        Some(format!(
            "the file that {path} attaches with @{ROOT_VARIABLE}"
        ))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowed_command_starts_through_orchex_only_where_it_is_a_command() {
        let path = "${CLAUDE_PLUGIN_ROOT}/x.sh";
        for (given, expected) in [
            ("Run `PATH go`.", "Run `CALL -- MARK go`."),
            ("Run `\"PATH\" go`.", "Run `CALL -- \"MARK\" go`."),
            ("Run PATH now.", "Run CALL -- MARK now."),
            ("`cd a && A=1 PATH`", "`cd a && A=1 CALL -- MARK`"),
            ("`chmod +x PATH; PATH`", "`chmod +x PATH; CALL -- MARK`"),
            ("```\nif PATH\n```", "```\nif CALL -- MARK\n```"),
            ("```\ncp \\\n  PATH .\n```", "```\ncp \\\n  PATH .\n```"),
            ("`cat \"PATH\"`", "`cat \"PATH\"`"),
            ("`SCRIPT=PATH`", "`SCRIPT=PATH`"),
            ("Run bash PATH now.", "Run bash PATH now."),
        ] {
            let rewritten = through_orchex(&given.replace("PATH", path), path, "CALL");
            let expected = expected.replace("PATH", path);
            assert_eq!(rewritten, expected.replace("MARK", "{plugin-root}/x.sh"));
        }
    }
}
