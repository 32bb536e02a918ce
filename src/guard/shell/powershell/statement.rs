//! Rewrites the words of one statement of PowerShell as a command of `sh`.

/// Cmdlets and their aliases, and the program that does the same to a file.
const CMDLETS: [(&str, &[&str]); 8] = [
    (
        "rm",
        &["remove-item", "ri", "rm", "del", "erase", "rd", "rmdir"],
    ),
    ("cat", &["get-content", "gc", "cat", "type"]),
    (
        "cd",
        &[
            "set-location",
            "sl",
            "cd",
            "chdir",
            "push-location",
            "pushd",
        ],
    ),
    ("cp", &["copy-item", "cpi", "cp", "copy"]),
    (
        "mv",
        &["move-item", "mi", "mv", "move", "rename-item", "ren"],
    ),
    (
        "tee",
        &[
            "set-content",
            "add-content",
            "out-file",
            "tee-object",
            "clear-content",
            "new-item",
            "ni",
        ],
    ),
    ("grep", &["select-string", "sls"]),
    ("eval", &["invoke-expression", "iex"]),
];
/// Parameters of those whose value is no path.
const OTHER_VALUES: [&str; 9] = [
    "-value",
    "-encoding",
    "-erroraction",
    "-ea",
    "-filter",
    "-include",
    "-exclude",
    "-itemtype",
    "-inputobject",
];
/// What may stand before the command that a statement runs.
const STARTERS: [&str; 5] = [".", "return", "start-process", "saps", "-filepath"];
/// The parameters of `Start-Process` that are no argument of its program.
const OF_START: [&str; 4] = ["-argumentlist", "-args", "-wait", "-nonewwindow"];

#[derive(Default)]
pub struct Word {
    pub text: String,
    pub is_quoted: bool,
}

/// `None` for a statement that runs nothing.
pub fn as_sh(words: Vec<Word>) -> Option<String> {
    let mut words = command_in(words).into_iter();
    let first = words.next()?.text;
    let name = name_of(&first);

    let mut arguments = Vec::new();
    let mut redirections = Vec::new();
    while let Some(word) = words.next() {
        if word.text != ">" || word.is_quoted {
            arguments.push(word);
        } else if let Some(target) = words.next() {
            redirections.push(format!("> {}", spelt(&target.text)));
        }
    }

    let mut line = Vec::new();
    if let Some((program, _)) = CMDLETS.iter().find(|(_, names)| names.contains(&&*name)) {
        line.push(spelt(program));
        line.extend(cmdlet_arguments(&name, program, arguments)?);
    } else {
        let is_relative = first.starts_with('.');
        line.push(spelt(if is_relative { &first } else { &name }));
        line.extend(arguments.iter().map(|word| spelt(&word.text)));
    }
    line.extend(redirections);
    Some(line.join(" "))
}

/// A program's name in lower case, without its folder and its extension.
fn name_of(path: &str) -> String {
    let file = path.rsplit(['\\', '/']).next().unwrap_or_default();
    let file = file.to_lowercase();
    let stem = [".exe", ".cmd", ".bat"]
        .into_iter()
        .find_map(|extension| file.strip_suffix(extension));
    stem.unwrap_or(&file).to_owned()
}

/// The arguments of `program`, which stands for the cmdlet. `None` for a run that is only a trial.
fn cmdlet_arguments(cmdlet: &str, program: &str, words: Vec<Word>) -> Option<Vec<String>> {
    // What follows the path of these is the text to write.
    let takes_text = matches!(cmdlet, "set-content" | "add-content");
    let mut arguments = Vec::new();
    let mut destination = None;
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        // PowerShell takes a typographic dash for a hyphen.
        let lower = word.text.to_lowercase().replace(['–', '—'], "-");
        let lower = lower.strip_suffix(":$true").unwrap_or(&lower);
        if program == "rm" && matches!(lower, "/s" | "/q" | "/f") {
            // The switches of `cmd`, whose lines are near enough to be read here too.
            arguments.push(String::from(if lower == "/s" { "-r" } else { "-f" }));
        } else if word.is_quoted || !lower.starts_with('-') {
            if !takes_text || arguments.is_empty() {
                arguments.push(spelt(&word.text));
            }
        } else if "-recurse".starts_with(lower) || lower == "-rf" {
            arguments.push("-r".into());
        } else if lower == "-whatif" {
            return None;
        } else if "-destination".starts_with(lower) && lower.len() > 2 {
            destination = words.next();
        } else if OTHER_VALUES.contains(&lower) {
            words.next();
        } else if let Some((parameter, value)) = word.text.split_once(':')
            && parameter.to_lowercase().ends_with("path")
        {
            arguments.push(spelt(value));
        }
    }
    arguments.extend(destination.map(|word| spelt(&word.text)));
    Some(arguments)
}

/// The words of a statement from its program on.
fn command_in(mut words: Vec<Word>) -> Vec<Word> {
    let is_among = |word: &Word, list: &[&str]| list.contains(&&*word.text.to_lowercase());
    let start = words
        .iter()
        .take_while(|it| is_among(it, &STARTERS))
        .count();
    let starts_process = words.drain(..start).any(|it| is_among(&it, &STARTERS[2..]));
    if !starts_process {
        return words;
    }
    // Its arguments are one text, which the program splits.
    let arguments = words.split_off(words.len().min(1));
    for argument in arguments.iter().filter(|it| !is_among(it, &OF_START)) {
        words.extend(argument.text.split_whitespace().map(|text| Word {
            text: text.into(),
            is_quoted: true,
        }));
    }
    words
}

/// One word of `sh`, in which the home folder, the current one and a star still expand.
fn spelt(word: &str) -> String {
    let word = word.replace('\\', "/");
    let (start, rest) = word.split_at(word.find('/').unwrap_or(word.len()));
    let (variable, rest) = match &*start.to_lowercase() {
        "~" | "$home" | "$env:userprofile" | "$env:home" | "%userprofile%" => ("\"$HOME\"", rest),
        "$env:temp" | "$env:tmp" | "%temp%" | "%tmp%" => ("/tmp", rest),
        "$pwd" => ("\"$PWD\"", rest),
        "$null" => return "/dev/null".into(),
        _ => ("", &*word),
    };
    let quote = |piece: &str| match piece {
        "" => String::new(),
        _ => format!("'{}'", piece.replace('\'', r"'\''")),
    };
    match variable.to_owned() + &rest.split('*').map(quote).collect::<Vec<_>>().join("*") {
        spelt if spelt.is_empty() => "''".into(),
        spelt => spelt,
    }
}
