//! Rewrites a line of PowerShell as the `sh` that would run the same programs on the same paths.
//!
//! It knows words, quotes and where a statement ends. Every block and subexpression counts as run.

use std::iter::Peekable;
use std::str::Chars;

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
/// Stands for the value of a subexpression.
const UNKNOWN: &str = "$_";

#[derive(Default)]
struct Reader {
    lines: Vec<String>,
    words: Vec<Word>,
    word: Option<Word>,
    /// For each open bracket, the statement that goes on after it.
    outer: Vec<Vec<Word>>,
}

#[derive(Default)]
struct Word {
    text: String,
    is_quoted: bool,
}

pub fn as_sh(line: &str) -> String {
    let mut reader = Reader::default();
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        reader.take(c, &mut chars);
    }
    reader.end_statement();
    while let Some(words) = reader.outer.pop() {
        reader.words = words;
        reader.end_statement();
    }
    reader.lines.join("\n")
}

fn until(chars: &mut Peekable<Chars>, end: &str) -> String {
    let mut text = String::new();
    for c in chars.by_ref() {
        text.push(c);
        if let Some(inner) = text.strip_suffix(end) {
            return inner.into();
        }
    }
    text
}

impl Reader {
    fn take(&mut self, c: char, chars: &mut Peekable<Chars>) {
        match c {
            '#' if self.word.is_none() => {
                until(chars, "\n");
                self.end_statement();
            }
            '<' if chars.next_if_eq(&'#').is_some() => _ = until(chars, "#>"),
            '@' if matches!(chars.peek(), Some('\'' | '"')) => {
                let quote = chars.next().unwrap_or_default();
                let text = until(chars, &format!("\n{quote}@"));
                self.add_quoted(&text);
            }
            '$' if chars.next_if_eq(&'{').is_some() => {
                let name = until(chars, "}");
                self.word.get_or_insert_default().text.extend(["$", &name]);
            }
            '\'' | '"' => self.quoted(c, chars),
            '`' => match chars.next() {
                Some('\r') => _ = chars.next(),
                Some('\n') | None => {}
                Some(escaped) => self.word.get_or_insert_default().text.push(escaped),
            },
            '>' => {
                // A number before it names a stream.
                self.word.take_if(|word| {
                    word.text.len() == 1 && !word.text.contains(char::is_alphabetic)
                });
                self.end_word();
                chars.next_if_eq(&'>');
                if chars.next_if_eq(&'&').is_some() {
                    chars.next();
                } else {
                    self.words.push(Word {
                        text: ">".into(),
                        is_quoted: false,
                    });
                }
            }
            '(' | '{' => {
                // A block ends its statement, unless it is part of a word, as in `HEAD@{1}`.
                if c == '{' && self.word.is_none() {
                    self.end_statement();
                }
                self.word = None;
                self.outer.push(std::mem::take(&mut self.words));
            }
            ')' | '}' => {
                self.end_statement();
                self.words = self.outer.pop().unwrap_or_default();
                if !self.words.is_empty() {
                    self.add_quoted(UNKNOWN);
                }
            }
            ';' | '\n' | '|' | '&' => self.end_statement(),
            '=' if self.assigns() => {
                self.word = None;
                self.words.clear();
            }
            _ if c.is_whitespace() || c == ',' => self.end_word(),
            _ => self.word.get_or_insert_default().text.push(c),
        }
    }

    /// Whether all of the statement so far is one variable, perhaps with a type or an operator.
    fn assigns(&self) -> bool {
        let mut words = self.words.iter().chain(&self.word).map(|it| &it.text);
        words.next().is_some_and(|it| it.starts_with(['$', '[']))
            && words.all(|it| it.starts_with(['$', '+', '-', '?']))
    }

    fn quoted(&mut self, quote: char, chars: &mut Peekable<Chars>) {
        let mut text = String::new();
        while let Some(c) = chars.next() {
            match c {
                _ if c == quote && chars.next_if_eq(&quote).is_none() => break,
                '`' if quote == '"' => text.extend(chars.next()),
                '$' if quote == '"' && chars.next_if_eq(&'(').is_some() => {
                    // Without a parenthesis of its own, this cannot recurse any deeper.
                    self.lines.push(as_sh(&until(chars, ")").replace('(', ";")));
                }
                _ => text.push(c),
            }
        }
        self.add_quoted(&text);
    }

    fn add_quoted(&mut self, text: &str) {
        let word = self.word.get_or_insert_default();
        word.text += text;
        word.is_quoted = true;
    }

    fn end_word(&mut self) {
        self.words.extend(self.word.take());
    }

    fn end_statement(&mut self) {
        self.end_word();
        let mut words = command_in(std::mem::take(&mut self.words)).into_iter();
        let Some(first) = words.next() else {
            return;
        };
        let name = first
            .text
            .rsplit(['\\', '/'])
            .next()
            .unwrap_or_default()
            .to_lowercase();
        let name = [".exe", ".cmd", ".bat"]
            .iter()
            .find_map(|it| name.strip_suffix(it))
            .unwrap_or(&name);
        let cmdlet = CMDLETS.iter().find(|(_, names)| names.contains(&name));
        let program = match cmdlet {
            Some((program, _)) => (*program).to_owned(),
            None if first.text.starts_with('.') => first.text.replace('\\', "/"),
            None => name.to_owned(),
        };

        let mut line = vec![spelt(&program)];
        let mut destination = None;
        let takes_text = matches!(name, "set-content" | "add-content");
        while let Some(word) = words.next() {
            let lower = word.text.to_lowercase();
            if word.text == ">" && !word.is_quoted {
                line.push(word.text);
            } else if program == "rm" && matches!(&*lower, "/s" | "/q" | "/f") {
                // The switches of `cmd`, whose lines are near enough to be read here too.
                line.push(if lower == "/s" { "-r" } else { "-f" }.into());
            } else if cmdlet.is_none() || word.is_quoted || !lower.starts_with('-') {
                if !(takes_text && line.len() > 1) {
                    line.push(spelt(&word.text));
                }
            } else if let Some((parameter, value)) = word.text.split_once(':') {
                if parameter.to_lowercase().ends_with("path") {
                    line.push(spelt(value));
                }
            } else if lower.len() > 2 && "-destination".starts_with(&lower) {
                destination = words.next();
            } else if "-recurse".starts_with(&lower) || lower == "-rf" {
                line.push("-r".into());
            } else if lower == "-whatif" {
                return;
            } else if OTHER_VALUES.contains(&&*lower) {
                words.next();
            }
        }
        line.extend(destination.map(|word| spelt(&word.text)));
        self.lines.push(line.join(" "));
    }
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
