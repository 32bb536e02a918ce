//! Wrappers that simply stand in front of a command, such as `sudo`, `timeout` and `xargs`.

use super::limits::Budget;
use super::wrappers::{Run, Wrapped};
use super::{Simple, find};

struct Prefix {
    programs: &'static [&'static str],
    /// The flags that take a value.
    options: &'static [&'static str],
    /// How many operands come before the command.
    operands: usize,
}

const PREFIXES: &[Prefix] = &[
    Prefix {
        programs: &["sudo", "doas"],
        options: &[
            "-u", "-g", "-h", "-p", "-C", "-D", "-R", "-T", "-U", "--user", "--group", "--chdir",
        ],
        operands: 0,
    },
    Prefix {
        programs: &["env"],
        options: &["-u", "-C", "--unset", "--chdir"],
        operands: 0,
    },
    Prefix {
        programs: &["xargs", "parallel"],
        options: &[
            "-I",
            "-n",
            "-P",
            "-L",
            "-d",
            "-E",
            "-s",
            "-a",
            "-j",
            "--max-args",
            "--max-procs",
            "--delimiter",
            "--arg-file",
        ],
        operands: 0,
    },
    Prefix {
        programs: &["timeout"],
        options: &["-s", "-k", "--signal", "--kill-after"],
        operands: 1,
    },
    Prefix {
        programs: &["nice", "ionice"],
        options: &["-n", "-c", "-p", "--adjustment"],
        operands: 0,
    },
    Prefix {
        programs: &["time"],
        options: &["-f", "-o", "--format", "--output"],
        operands: 0,
    },
    Prefix {
        programs: &["stdbuf"],
        options: &["-i", "-o", "-e"],
        operands: 0,
    },
    Prefix {
        programs: &["exec"],
        options: &["-a"],
        operands: 0,
    },
    Prefix {
        programs: &[
            "nohup",
            "setsid",
            "command",
            "builtin",
            "busybox",
            "caffeinate",
            "unbuffer",
        ],
        options: &[],
        operands: 0,
    },
    Prefix {
        programs: &["flock"],
        options: &["-w", "-E", "--timeout"],
        operands: 1,
    },
    Prefix {
        programs: &["chroot", "taskset"],
        options: &[],
        operands: 1,
    },
    Prefix {
        programs: &["npx", "bunx", "uvx"],
        options: &["-p", "--package", "--from", "--with"],
        operands: 0,
    },
    Prefix {
        programs: &["dotenv", "cross-env"],
        options: &["-e", "-f", "-v"],
        operands: 0,
    },
    Prefix {
        programs: &["watch"],
        options: &["-n", "--interval"],
        operands: 0,
    },
];

pub fn wrapped_by(command: &Simple, budget: &Budget) -> Option<Wrapped> {
    let program = command.program();
    let prefix = PREFIXES
        .iter()
        .find(|prefix| prefix.programs.contains(&program))?;
    let rest = command.after_options(prefix.options);
    let wrapper = Simple::from_words(command.words[..command.words.len() - rest.len()].into());

    let is_assignment = |word: &&String| word.contains('=') && !word.starts_with(['/', '.']);
    let words = rest.get(prefix.operands..)?.iter();
    let words: Vec<String> = words.skip_while(is_assignment).cloned().collect();

    let run = match (program, &words[..]) {
        (_, []) => return None,
        ("watch", _) => Run::Script(words.join(" ")),
        ("flock", [flag, script]) if flag == "-c" => Run::Script(script.clone()),
        ("xargs" | "parallel", _) => {
            let filled = with_input(&wrapper, words, &command.stdin, budget);
            Run::Words(find::as_recursive(filled))
        }
        _ => Run::Words(words),
    };
    let is_elsewhere = wrapper.has_flag("", "chdir") || (program == "env" && wrapper.has("-C"));
    Some(Wrapped { run, is_elsewhere })
}

/// The command that `xargs` builds: its input goes where the mark of `-I` is, or else at the end.
fn with_input(xargs: &Simple, mut words: Vec<String>, input: &str, budget: &Budget) -> Vec<String> {
    let attached = || xargs.words.iter().find_map(|word| word.strip_prefix("-I"));
    let mark = xargs.option_value(&["-I"]).or_else(attached);
    let Some(mark) = mark.filter(|mark| !mark.is_empty()) else {
        words.extend(input.split_whitespace().map(str::to_owned));
        return words;
    };
    if input.is_empty() {
        return words;
    }

    let mut filled = Vec::new();
    for word in words {
        let marks = word.matches(mark).count();
        // This overestimates the copies, so that their memory is granted before they are made.
        if marks > 0 && budget.spend(marks * (word.len() + 32) * input.len()) {
            filled.extend(
                input
                    .split_whitespace()
                    .map(|item| word.replace(mark, item)),
            );
        } else {
            filled.push(word);
        }
    }
    filled
}
