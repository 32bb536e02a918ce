//! Reads what a sentence forbids, in English or Japanese.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::wording;

const BANS: [&str; 6] = [
    "NEVER", "MUST NOT", "Never ", "never ", "must not", "Must not",
];
const JAPANESE_BANS: [&str; 7] = [
    "禁止",
    "厳禁",
    "はいけ",
    "はなら",
    "絶対に",
    "決して",
    "ないでください",
];
const PROGRAMS: &[&str] = &[
    "git",
    "gh",
    "rm",
    "mv",
    "chmod",
    "chown",
    "sudo",
    "dd",
    "curl",
    "wget",
    "ssh",
    "scp",
    "npm",
    "npx",
    "pnpm",
    "yarn",
    "bun",
    "pip",
    "pip3",
    "uv",
    "poetry",
    "cargo",
    "docker",
    "kubectl",
    "helm",
    "terraform",
    "aws",
    "gcloud",
    "az",
    "psql",
    "mysql",
    "prisma",
    "rails",
    "make",
    "go",
    "python",
    "python3",
    "node",
];
/// These programs are also words of prose, so they count only in a code span.
const AMBIGUOUS: [&str; 5] = ["make", "go", "python", "python3", "node"];
/// Words around a banned thing that do not narrow the ban.
const PLAIN: &[&str] = &[
    "the",
    "a",
    "an",
    "any",
    "anything",
    "or",
    "and",
    "nor",
    "file",
    "files",
    "code",
    "generated",
    "in",
    "inside",
    "under",
    "within",
    "of",
    "to",
    "contents",
    "folder",
    "directory",
    "command",
    "commands",
    "directly",
    "manually",
    "by",
    "hand",
    "yourself",
    "ever",
    "here",
    "this",
    "repo",
    "repository",
    "project",
    "at",
    "all",
];
/// Words that follow a program's name and are not its subcommand.
const NOT_SUBCOMMANDS: &[&str] = &[
    "in", "on", "to", "for", "or", "and", "here", "commands", "directly",
];

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern")
}

/// What follows a ban in English: its verb, and the rest.
static VERB: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^[*_:,\s]*(?:(?:ever|directly|manually)\s+)*",
        r"(?:(?:(?<run>run|execute|use|call|do)",
        r"|(?<edit>(?:hand-)?edit|modify|change|touch|write|overwrite|delete|remove)",
        r"|(?<read>read|open))\b)?(?<rest>.*)",
    ))
});
/// Where a ban ends, and its reason or the alternative begins.
static END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)[.;:!](?: |\*\*|__)|[—–(]| - |,? (?:use|prefer|instead|always|but|because|since",
        r"|except|other than|outside|with|to run)\b",
    ))
});
static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i) (?:without|unless|until|before|if|when|while)\b|なしに|なしで|無断|勝手に")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    Run,
    Edit,
    Read,
}

pub struct Ban {
    pub act: Act,
    /// A command line or a path.
    pub object: String,
    /// Whether the words around the object narrow the ban to some cases.
    pub is_narrowed: bool,
}

pub fn find(line: &str) -> Vec<Ban> {
    let mut bans = Vec::new();
    if !may_ban(line) {
        return bans;
    }
    let line = &wording::without_emphasis(line);
    for clause in wording::with_verb_first(line) {
        bans.extend(in_english(&clause));
    }
    for (start, word) in BANS.iter().flat_map(|word| line.match_indices(word)) {
        bans.extend(in_english(&line[start + word.len()..]));
    }
    // In Japanese the ban ends the sentence, and an alternative stands in a clause of its own.
    for clause in line.split(['。', '、', '（']) {
        bans.extend(in_japanese(clause));
    }
    bans
}

/// Spares most lines the patterns.
fn may_ban(line: &str) -> bool {
    let line = line.to_lowercase();
    let signs = ["never", "not", "forbidden", "prohibited", "banned"];
    let mut signs = signs.iter().chain(&JAPANESE_BANS);
    signs.any(|sign| line.contains(sign))
}

/// Whether a line has a word such as "unless".
pub fn has_condition(line: &str) -> bool {
    CONDITION.is_match(line)
}

/// `text` is what follows a word such as "never".
fn in_english(text: &str) -> Vec<Ban> {
    let Some(parts) = VERB.captures(text) else {
        return Vec::new();
    };
    let clause = first_clause(&parts["rest"]);
    let says_run = parts
        .name("run")
        .is_some_and(|verb| matches!(&*verb.as_str().to_lowercase(), "run" | "execute"));
    // A flag or a script's path shows a command, whichever the program is.
    let opens_with_command = clause.trim_start().starts_with('`')
        && code_spans(clause)
            .first()
            .is_some_and(|span| says_run || looks_like_command(span));
    // "NEVER forget to run `git pull`" bans no command: one must follow the verb at once.
    let first_word = clause
        .split([' ', '`', '*'])
        .find(|word| !matches!(*word, "" | "the" | "a"));

    let act = if parts.name("edit").is_some() {
        Act::Edit
    } else if parts.name("read").is_some() {
        Act::Read
    } else if first_word.is_some_and(is_program) || opens_with_command {
        Act::Run
    } else {
        return Vec::new();
    };

    let mut bans = objects(clause, act);
    if is_narrowed(clause) {
        // A guard cannot tell "tests in `src/`" from the rest of that folder, nor "`go` statements"
        // from the program.
        bans.retain(|ban| ban.act == Act::Run && !AMBIGUOUS.contains(&ban.object.as_str()));
        for ban in &mut bans {
            ban.is_narrowed = true;
        }
    }
    bans
}

/// The text up to the first reason, alternative or condition that is not in a code span.
fn first_clause(text: &str) -> &str {
    let end = END
        .find_iter(text)
        .chain(CONDITION.find_iter(text))
        .map(|end| end.start())
        .filter(|end| text[..*end].matches('`').count().is_multiple_of(2))
        .min();
    &text[..end.unwrap_or(text.len())]
}

/// Whether a clause has code spans, and says more around them than that they are banned.
fn is_narrowed(clause: &str) -> bool {
    let is_plain = |word: &str| PLAIN.iter().any(|plain| plain.eq_ignore_ascii_case(word));
    let mut words = clause
        .split('`')
        .step_by(2)
        .flat_map(|prose| prose.split(|c: char| !c.is_alphabetic()));
    clause.contains('`') && words.any(|word| !word.is_empty() && !is_plain(word))
}

fn in_japanese(clause: &str) -> Vec<Ban> {
    let has = |words: &[&str]| words.iter().any(|word| clause.contains(word));
    let is_negative = has(&["禁止", "厳禁", "はいけ", "はなら", "ない", "ません"]);
    // "Do not forget to" and "must" are negative in form, and demand something.
    let is_demand = has(&["忘れ", "なくては", "なければ"]);
    if !has(&JAPANESE_BANS) || !is_negative || is_demand {
        return Vec::new();
    }

    // Without code spans, a command or a path is what stands between the Japanese.
    let spaced = if clause.contains('`') {
        clause.into()
    } else {
        clause.replace(|c: char| !c.is_ascii(), " ")
    };
    let act = if has(&["編集", "変更", "書き", "修正", "削除", "触"]) {
        Act::Edit
    } else if has(&["読", "開い", "開か"]) {
        Act::Read
    } else if has(&["実行"]) || spaced.split([' ', '`']).any(is_program) {
        Act::Run
    } else {
        return Vec::new();
    };
    objects(&spaced, act)
}

fn looks_like_command(span: &str) -> bool {
    let is_flag = |word: &str| word.starts_with('-') && word.contains(char::is_alphabetic);
    span.split(' ').skip(1).any(is_flag) || span.strip_suffix(".sh").is_some()
}

fn is_program(word: &str) -> bool {
    PROGRAMS.contains(&word)
}

/// The commands or paths in a clause: its code spans, or without any, what looks like one.
fn objects(clause: &str, act: Act) -> Vec<Ban> {
    let objects = match act {
        Act::Run => commands(clause),
        Act::Edit | Act::Read => paths(clause),
    };
    objects
        .into_iter()
        .map(|object| Ban {
            act,
            object,
            is_narrowed: false,
        })
        .collect()
}

fn code_spans(clause: &str) -> Vec<&str> {
    clause
        .split('`')
        .skip(1)
        .step_by(2)
        .map(str::trim)
        .collect()
}

fn words(clause: &str) -> impl Iterator<Item = &str> {
    clause.split_whitespace().map(|word| {
        word.trim_end_matches(['.', ',', '!'])
            .trim_start_matches("**")
    })
}

fn paths(clause: &str) -> Vec<String> {
    let mut spans = code_spans(clause);
    if spans.is_empty() {
        spans.extend(words(clause).filter(|word| {
            word.starts_with('.')
                || word.ends_with(['/', '*'])
                || word.contains('.') && word.len() > 4
        }));
    }
    spans
        .into_iter()
        .filter(|span| is_path(span))
        .map(|path| path.trim_start_matches("./").into())
        .collect()
}

fn is_path(span: &str) -> bool {
    span.contains(['/', '.'])
        && !span.contains([' ', '(', ':', '<', '$'])
        && !span.starts_with(['~', '@'])
}

fn commands(clause: &str) -> Vec<String> {
    let in_prose = command_in_prose(clause);
    let mut spans = code_spans(clause);
    if spans.is_empty() {
        spans.push(&in_prose);
    }

    let mut commands = Vec::new();
    for (index, span) in spans.into_iter().enumerate() {
        let program = span.split(' ').next().unwrap_or_default();
        let is_simple_command = program.starts_with(|c: char| c.is_ascii_lowercase() || c == '.')
            && !span.contains(['(', '|', '&', ';']);
        // In "`git push` on `main`", the second span is no command.
        if is_simple_command && (index == 0 || is_program(program)) {
            let before_placeholder = span.split(" <").next().unwrap_or_default();
            commands.push(before_placeholder.trim_end_matches([' ', '*']).into());
        }
    }
    commands
}

/// The first program that a clause names, with its subcommand and its flags.
fn command_in_prose(clause: &str) -> String {
    let from_program = words(clause)
        .map(|word| word.trim_end_matches('*'))
        .skip_while(|word| !is_program(word) || AMBIGUOUS.contains(word));
    let mut command = Vec::new();
    for word in from_program {
        let is_subcommand = command.len() == 1 && !NOT_SUBCOMMANDS.contains(&word);
        if !command.is_empty() && !is_subcommand && !word.starts_with('-') {
            break;
        }
        command.push(word);
    }
    command.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_bans_what_its_verb_governs() {
        let table: [(&str, &[(Act, &str)]); 7] = [
            ("NEVER run `npm publish`.", &[(Act::Run, "npm publish")]),
            ("Never use git stash here", &[(Act::Run, "git stash")]),
            ("NEVER edit `./dist/`; use `src/`", &[(Act::Edit, "dist/")]),
            ("You must not read .env", &[(Act::Read, ".env")]),
            ("NEVER forget to run `git pull`", &[]),
            ("Never write tests in `src/`", &[]),
            ("`dist/` の編集は禁止", &[(Act::Edit, "dist/")]),
        ];
        for (line, expected) in table {
            let bans = find(line);
            let found: Vec<_> = bans.iter().map(|ban| (ban.act, &*ban.object)).collect();
            assert_eq!(found, expected, "{line}");
        }
    }
}
