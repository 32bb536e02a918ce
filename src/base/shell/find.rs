//! What `find` hands to other commands. Without a filter, that is everything below its start.

use super::Simple;

const UNFILTERING: [&str; 8] = ["-type", "-mindepth", "-maxdepth", "-depth", "-xdev", "-mount", "-print", "-print0"];

fn is_action(word: &str) -> bool {
    matches!(word, "-exec" | "-execdir" | "-delete")
}

/// `START/**` for each start; nothing if there is a filter.
pub fn everything_below(find: &Simple) -> Vec<String> {
    let words = find.arguments().iter().map(String::as_str).skip_while(|word| matches!(*word, "-L" | "-H" | "-P"));
    let mut tests = words.clone().take_while(|word| !is_action(word)).filter(|word| word.starts_with('-'));
    if find.value("-type") == Some("l") || !tests.all(|test| UNFILTERING.contains(&test)) {
        return Vec::new();
    }
    let starts: Vec<String> =
        words.take_while(|word| !word.starts_with(['-', '(', '!'])).map(|start| format!("{start}/**")).collect();
    if starts.is_empty() { vec!["./**".into()] } else { starts }
}

/// The commands behind `-exec` and `-delete`.
pub fn actions(find: &Simple) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut found) = (Vec::new(), find.arguments().iter(), everything_below(find));
    while let Some(action) = words.find(|word| is_action(word)) {
        let given = words.by_ref().take_while(|word| !matches!(&***word, ";" | "+")).cloned();
        let mut command: Vec<String> = if action == "-delete" { vec!["rm".into()] } else { given.collect() };
        if command.first().is_some_and(|program| program == "rm") {
            command.append(&mut found);
        }
        commands.push(as_recursive(command));
    }
    commands
}

/// An `rm` of every file that was found does what `rm -r` does.
pub fn as_recursive(mut words: Vec<String>) -> Vec<String> {
    if words.first().is_some_and(|program| program == "rm") && words.iter().any(|word| word.ends_with("/**")) {
        words.insert(1, "-r".into());
    }
    words
}
