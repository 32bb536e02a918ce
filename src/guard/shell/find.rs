//! What `find` hands to other commands. Without a filter, that is everything below its start.

use super::Simple;

/// The arguments that leave next to nothing out.
const UNFILTERING: [&str; 11] = [
    "-L",
    "-H",
    "-P",
    "-type",
    "-mindepth",
    "-maxdepth",
    "-depth",
    "-xdev",
    "-mount",
    "-print",
    "-print0",
];
/// The name of a file that passed a filter: it lies below the start, and no more is known.
pub const SOME_FILE: &str = "{}";

/// Stands for all files of a folder but a few.
pub const MOST_FILES: &str = "{most}";

/// What is left of a list of all files once some are taken out.
pub fn most_of(list: &str) -> String {
    let whole = list
        .lines()
        .filter(|line| line.ends_with('*') || line.ends_with(MOST_FILES));
    let folders = whole.map(|line| line.trim_end_matches(MOST_FILES).trim_end_matches('*'));
    folders
        .map(|folder| format!("{folder}{MOST_FILES}\n"))
        .collect::<Vec<_>>()
        .concat()
}

fn is_action(word: &str) -> bool {
    matches!(word, "-exec" | "-execdir" | "-delete")
}

/// `START/NAME` for each start.
fn below_starts(find: &Simple, name: &str) -> Vec<String> {
    let words = find
        .arguments()
        .iter()
        .skip_while(|word| matches!(word.as_str(), "-L" | "-H" | "-P"));
    let starts: Vec<String> = words
        .take_while(|word| !word.starts_with(['-', '(', '!']))
        .map(|start| format!("{start}/{name}"))
        .collect();
    if starts.is_empty() {
        vec![format!("./{name}")]
    } else {
        starts
    }
}

/// `START/**` for each start, or `START/{most}` if every filter only spares some files. Nothing if
/// a filter chooses.
pub fn everything_below(find: &Simple) -> Vec<String> {
    let mut name = "**";
    let tests = find
        .words
        .windows(2)
        .take_while(|pair| !is_action(&pair[1]));
    for pair in tests.filter(|pair| pair[1].starts_with('-')) {
        match (pair[0].as_str(), pair[1].as_str()) {
            (_, "-not" | "-and" | "-a") => {}
            ("!" | "-not", _) => name = MOST_FILES,
            (_, test) if UNFILTERING.contains(&test) => {}
            _ => return Vec::new(),
        }
    }
    if find.option_value(&["-type"]) == Some("l") {
        return Vec::new();
    }
    below_starts(find, name)
}

/// Where the `rm` is in a command that is one.
fn place_of_rm(words: &[String]) -> Option<usize> {
    let at = usize::from(words.first()? == "sudo");
    let program = words.get(at)?;
    if program != "rm" && !program.ends_with("/rm") {
        return None;
    }
    Some(at)
}

/// The commands behind `-exec` and `-delete`.
pub fn actions(find: &Simple) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    let mut words = find.arguments().iter();
    // Each of these goes to the first command that takes it, which keeps the result small.
    let mut everything = everything_below(find);
    let mut some_files = below_starts(find, SOME_FILE);

    while let Some(action) = words.find(|word| is_action(word)) {
        let given = words
            .by_ref()
            .take_while(|word| !matches!(word.as_str(), ";" | "+"))
            .cloned();
        let mut command: Vec<String> = if action == "-delete" {
            vec!["rm".into(), SOME_FILE.into()]
        } else {
            given.collect()
        };
        if let Some(at) = command.iter().position(|word| word == SOME_FILE) {
            command.splice(at..=at, some_files.drain(..));
        }
        if place_of_rm(&command).is_some() {
            command.append(&mut everything);
        }
        commands.push(as_recursive(command));
    }
    commands
}

/// An `rm` of every file that was found does what `rm -r` does.
pub fn as_recursive(mut words: Vec<String>) -> Vec<String> {
    if let Some(at) = place_of_rm(&words)
        && words.iter().any(|word| word.ends_with("/**"))
    {
        words.insert(at + 1, "-r".into());
    }
    words
}
