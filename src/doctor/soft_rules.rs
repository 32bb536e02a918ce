//! Prohibitions that only ask the model, where a guard could make sure; and emphasis that has worn out.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::definitions::Definition;
use super::files::File;
use super::settings::Settings;
use super::{Exam, instructions, permissions};
use crate::base::lenient::List;
use crate::base::path::RelPath;
use crate::base::text;
use crate::guard::own::{self, GuardSet, Target};
use crate::guard::shell;
use crate::guard::{Levels, destructive, protected};
use crate::model::level::Level;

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
const PROGRAMS: &str = "git gh rm mv chmod chown sudo dd curl wget ssh scp npm npx pnpm yarn bun pip pip3 uv poetry cargo \
    docker kubectl helm terraform aws gcloud az psql mysql prisma rails make go python python3 node";
/// Also words of English, or of what is said about them; they count only as code.
const AMBIGUOUS: [&str; 5] = ["make", "go", "python", "python3", "node"];
/// Words around a banned thing that do not narrow the ban.
const PLAIN: &str = "the a an any anything or and nor file files code generated in inside under within of to contents folder directory \
    command commands directly manually by hand yourself ever here this repo repository project at all";

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern")
}

/// What follows a ban in English: its verb, and the rest.
static VERB: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^[*_:,\s]*(?:(?:ever|directly|manually)\s+)*(?:(?:(run|execute|use|call|do)|((?:hand-)?edit|modify|change|touch|write|overwrite|delete|remove)|(read|open))\b)?(.*)",
    )
});
/// Where a ban ends, and its reason or the alternative begins.
static END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)[.;:!] |[—–(]| - |,? (?:use|prefer|instead|always|but|because|since|except|other than|outside|with|to run)\b",
    )
});
static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i) (?:without|unless|until|before|if|when|while)\b|なしに|なしで|無断|勝手に")
});

enum Banned {
    /// With whether the ban holds only in some cases.
    Command(String, bool),
    Edit(String),
    Read(String),
}

struct Backing<'a> {
    exam: &'a Exam<'a>,
    settings: &'a Settings,
    guards: GuardSet,
    /// `None` where the built-in rules do not run.
    levels: Option<Levels>,
}

pub fn check(exam: &Exam, always: &[File], definitions: &[Definition], settings: &Settings) {
    let levels = exam
        .resolved
        .is_enabled("guardrails")
        .then(|| exam.resolved.config("guardrails"));
    let backing = Backing {
        exam,
        settings,
        guards: exam.guards(),
        levels,
    };
    // A ban in a skill or an agent holds for that task alone, and a guard would hold everywhere.
    for file in always.iter().chain(
        definitions
            .iter()
            .filter(|rule| instructions::is_scoped(rule))
            .map(|rule| &rule.file),
    ) {
        let prose: Vec<_> = file
            .loaded_lines()
            .filter(|(_, line, is_code)| !is_code && !line.trim().is_empty())
            .collect();
        for (number, line, _) in prose.iter().filter(|(_, line, _)| line.len() < 2000) {
            for banned in bans(line)
                .into_iter()
                .filter(|banned| !backing.backs(banned))
            {
                let (Banned::Command(what, _) | Banned::Edit(what) | Banned::Read(what)) = &banned;
                let message = format!(
                    "only this sentence forbids `{what}`: no guard or deny rule stops the model when it forgets"
                );
                exam.report(
                    "soft-rule",
                    &file.at.line(*number),
                    message,
                    remedy(&banned, line),
                );
            }
        }
        let loud: Vec<_> = prose
            .iter()
            .filter(|(_, line, _)| EMPHASIS.iter().any(|word| line.contains(word)))
            .collect();
        if let Some((first, ..)) = loud
            .first()
            .filter(|_| loud.len() >= 8 && loud.len() * 10 > prose.len())
        {
            let message = format!(
                "{} of {} lines are stressed with words like IMPORTANT and MUST: none stands out",
                loud.len(),
                prose.len()
            );
            exam.report(
                "emphasis",
                &file.at.line(*first),
                message,
                "stress two or three, and give the others a reason or a guard",
            );
        }
    }
}

fn bans(line: &str) -> Vec<Banned> {
    let mut found = Vec::new();
    for (at, ban) in BANS.iter().flat_map(|ban| line.match_indices(ban)) {
        let Some(parts) = VERB.captures(&line[at + ban.len()..]) else {
            continue;
        };
        let rest = parts.get(4).map_or("", |rest| rest.as_str());
        let ends = END
            .find_iter(rest)
            .chain(CONDITION.find_iter(rest))
            .map(|end| end.start());
        let rest = &rest[..ends
            .filter(|end| rest[..*end].matches('`').count() % 2 == 0)
            .min()
            .unwrap_or(rest.len())];
        let (edits, reads) = (parts.get(2).is_some(), parts.get(3).is_some());
        // "NEVER forget to run `git pull`" bans no command: one must follow the verb, or the ban, at once.
        let first = rest
            .split([' ', '`', '*'])
            .find(|word| !matches!(*word, "" | "the" | "a"))
            .unwrap_or_default();
        let runs = is_program(first)
            || rest.trim_start().starts_with('`')
                && parts
                    .get(1)
                    .is_some_and(|verb| verb.as_str().eq_ignore_ascii_case("run"));
        let mut prose = rest
            .split('`')
            .step_by(2)
            .flat_map(|prose| prose.split(|c: char| !c.is_alphabetic()));
        let is_qualified = rest.contains('`')
            && prose.any(|word| {
                !word.is_empty()
                    && !PLAIN
                        .split(' ')
                        .any(|plain| plain.eq_ignore_ascii_case(word))
            });
        // A guard cannot tell "tests in `src/`" from the rest of it, nor "`go` statements" from the program.
        found.extend(objects(rest, runs, edits, reads).into_iter().filter_map(
            |banned| match banned {
                _ if !is_qualified => Some(banned),
                Banned::Command(command, _) if !AMBIGUOUS.contains(&&*command) => {
                    Some(Banned::Command(command, true))
                }
                _ => None,
            },
        ));
    }
    // In Japanese the ban ends the sentence, and an alternative stands in a clause of its own.
    for clause in line
        .split(['。', '、', '（'])
        .filter(|clause| JAPANESE_BANS.iter().any(|ban| clause.contains(ban)))
    {
        let has = |words: &[&str]| words.iter().any(|word| clause.contains(word));
        if has(&["禁止", "厳禁", "はいけ", "はなら", "ない", "ません"])
            && !has(&["忘れ", "なくては", "なければ"])
        {
            let (edits, reads) = (
                has(&["編集", "変更", "書き", "修正", "削除", "触"]),
                has(&["読", "開い", "開か"]),
            );
            let spaced: String = clause
                .chars()
                .map(|c| {
                    if c.is_ascii() || clause.contains('`') {
                        c
                    } else {
                        ' '
                    }
                })
                .collect();
            let runs = has(&["実行"]) || spaced.split([' ', '`']).any(is_program);
            found.extend(objects(&spaced, runs, edits, reads));
        }
    }
    found
}

fn is_program(word: &str) -> bool {
    PROGRAMS.split(' ').any(|program| program == word)
}

/// The commands or paths in a clause: its code spans, or without any, what looks like one.
fn objects(clause: &str, runs: bool, edits: bool, reads: bool) -> Vec<Banned> {
    let mut spans: Vec<String> = clause
        .split('`')
        .skip(1)
        .step_by(2)
        .map(|span| span.trim().into())
        .collect();
    let words = clause.split_whitespace().map(|word| {
        word.trim_end_matches(['.', ',', '!'])
            .trim_start_matches("**")
    });
    if spans.is_empty() && (edits || reads) {
        spans.extend(
            words
                .filter(|word| {
                    word.starts_with('.')
                        || word.ends_with(['/', '*'])
                        || word.contains('.') && word.len() > 4
                })
                .map(str::to_owned),
        );
    } else if spans.is_empty() {
        let mut words = words
            .map(|word| word.trim_end_matches('*'))
            .skip_while(|word| !is_program(word) || AMBIGUOUS.contains(word))
            .enumerate();
        let is_part = |(index, word): &(usize, &str)| {
            *index == 0
                || word.starts_with('-')
                || *index == 1
                    && ![
                        "in", "on", "to", "for", "or", "and", "here", "commands", "directly",
                    ]
                    .contains(word)
        };
        spans.push(
            words
                .by_ref()
                .take_while(is_part)
                .map(|(_, word)| word)
                .collect::<Vec<_>>()
                .join(" "),
        );
    }
    let banned = |span: String| {
        let is_path = span.contains(['/', '.'])
            && !span.contains([' ', '(', ':', '<', '$'])
            && !span.starts_with(['~', '@']);
        let first = span.split(' ').next().unwrap_or_default();
        match (is_path, edits, reads) {
            (true, true, _) => Some(Banned::Edit(span.trim_start_matches("./").into())),
            (true, _, true) => Some(Banned::Read(span.trim_start_matches("./").into())),
            _ => (runs
                && !edits
                && !reads
                && first.starts_with(|c: char| c.is_ascii_lowercase() || c == '.')
                && !span.contains(['(', '|', '&', ';']))
            .then(|| {
                Banned::Command(
                    span.split(" <")
                        .next()
                        .unwrap_or_default()
                        .trim_end_matches([' ', '*'])
                        .into(),
                    false,
                )
            }),
        }
    };
    // In "`git push` on `main`", the second is no command.
    let spans = spans.into_iter().enumerate().filter(|(index, span)| {
        *index == 0 || edits || reads || is_program(span.split(' ').next().unwrap_or_default())
    });
    spans.filter_map(|(_, span)| banned(span)).collect()
}

impl Backing<'_> {
    fn backs(&self, banned: &Banned) -> bool {
        let (Banned::Command(what, _) | Banned::Edit(what) | Banned::Read(what)) = banned;
        let mut hooks =
            self.settings.hooks.iter().filter(|hook| {
                hook.event == "PreToolUse" && !hook.action.starts_with("orchex hook")
            });
        // What a script does cannot be told, but one that names the thing is probably about it.
        hooks.any(|hook| {
            what.split([' ', '*'])
                .all(|word| hook.source.contains(word.trim_matches('/')))
        }) || match banned {
            Banned::Command(line, _) => self.stops_command(line),
            Banned::Edit(path) => self.stops_path("Edit", path),
            Banned::Read(path) => self.stops_path("Read", path),
        }
    }

    fn targets(&self) -> impl Iterator<Item = &Target> {
        self.guards
            .guards
            .iter()
            .flat_map(|guard| [&guard.deny, &guard.ask])
            .flatten()
    }

    fn is_on(&self, breach: Option<crate::guard::Breach>) -> bool {
        breach
            .zip(self.levels.as_ref())
            .is_some_and(|(breach, levels)| levels.of(breach.rule) != Level::Off)
    }

    /// The patterns of the deny and ask rules for a tool.
    fn patterns(&self, tool: &str) -> impl Iterator<Item = &str> {
        let rules = self
            .settings
            .limits
            .iter()
            .map(|rule| permissions::parts(rule));
        rules
            .filter(move |(name, _)| *name == tool)
            .map(|(_, pattern)| pattern.unwrap_or("*"))
    }

    fn stops_command(&self, line: &str) -> bool {
        let root = &self.exam.project.root;
        let denied = Target {
            command: List(
                self.patterns("Bash")
                    .map(|pattern| pattern.replace(":*", " *"))
                    .collect(),
            ),
            ..Target::default()
        };
        let commands = [line.into(), format!("{line} x")]
            .map(|line: String| shell::parse(&line, root).unwrap_or_default());
        commands.iter().flatten().any(|command| {
            self.targets()
                .chain([&denied])
                .any(|target| target.matches_command(command))
                || self.is_on(destructive::judge(command, root))
        })
    }

    fn stops_path(&self, tool: &str, path: &str) -> bool {
        let denied: Vec<String> = self.patterns(tool).map(str::to_owned).collect();
        let sample = path.trim_matches('/').replace('*', "x");
        let samples = [format!("{sample}/x"), sample]
            .into_iter()
            .filter_map(|sample| RelPath::new(&sample).ok());
        samples.into_iter().any(|file| {
            let generated = || {
                protected::generated(&file, self.exam.project, &self.exam.reader)
                    .ok()
                    .flatten()
            };
            own::covers(&denied, &file)
                || tool == "Read" && self.is_on(protected::secret(&self.exam.project.path(&file)))
                || tool == "Edit"
                    && (self
                        .targets()
                        .any(|target| own::covers(&target.path, &file))
                        || self.is_on(protected::harness(&file, false).or_else(generated)))
        })
    }
}

fn remedy(banned: &Banned, line: &str) -> String {
    let (verb, what, flag, patterns) = match banned {
        Banned::Read(path) => {
            return format!(
                "add `Read({path}{})` to `permissions.deny`",
                if path.ends_with('/') { "**" } else { "" }
            );
        }
        Banned::Command(command, _) => {
            // A flag may stand anywhere after the subcommand.
            let later = command
                .split_once(" -")
                .map(|(head, flags)| format!("{head} * -{flags} *"));
            (
                "no",
                command,
                "command",
                [format!("{command} *")].into_iter().chain(later).collect(),
            )
        }
        Banned::Edit(path) => ("keep", path, "path", vec![path.clone()]),
    };
    let id = own::suggest_id(verb, what, 4);
    let reason = text::clip(
        line.trim_start_matches(['-', '*', '>', '#', ' '])
            .replace(['`', '\''], "")
            .replace("**", "")
            .trim(),
        120,
    );
    let quote = |word: &str| format!("'{}'", word.replace('\'', r"'\''"));
    format!(
        "orchex guard add {id} {}{} --reason {}",
        if CONDITION.is_match(line) || matches!(banned, Banned::Command(_, true)) {
            "--ask "
        } else {
            ""
        },
        patterns
            .iter()
            .map(|pattern| format!("--{flag} {}", quote(pattern)))
            .collect::<Vec<_>>()
            .join(" "),
        quote(&reason)
    )
}
