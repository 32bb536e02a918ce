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

/// `START/**` for each start; nothing if there is a filter.
pub fn everything_below(find: &Simple) -> Vec<String> {
    let mut tests = find
        .arguments()
        .iter()
        .take_while(|word| !is_action(word))
        .filter(|word| word.starts_with('-'));
    let is_filtered = find.option_value(&["-type"]) == Some("l")
        || !tests.all(|test| UNFILTERING.contains(&test.as_str()));
    if is_filtered {
        Vec::new()
    } else {
        below_starts(find, "**")
    }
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
        if command.first().is_some_and(|program| program == "rm") {
            command.append(&mut everything);
        }
        commands.push(as_recursive(command));
    }
    commands
}

/// An `rm` of every file that was found does what `rm -r` does.
pub fn as_recursive(mut words: Vec<String>) -> Vec<String> {
    if words.first().is_some_and(|program| program == "rm")
        && words.iter().any(|word| word.ends_with("/**"))
    {
        words.insert(1, "-r".into());
    }
    words
}
