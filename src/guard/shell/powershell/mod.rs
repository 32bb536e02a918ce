//! Rewrites a line of PowerShell as the `sh` that would run the same programs on the same paths.
//!
//! It knows words, quotes and where a statement ends. Every block and subexpression counts as run.

mod statement;

use std::iter::Peekable;
use std::str::Chars;

use statement::Word;

/// Stands for the value of a subexpression.
const UNKNOWN: &str = "$_";
/// How many words may stand before the `=` of an assignment. Each `=` looks at them all.
const MOST_ASSIGNED: usize = 16;

#[derive(Default)]
struct Reader {
    lines: Vec<String>,
    words: Vec<Word>,
    word: Option<Word>,
    /// For each open bracket, the statement that goes on after it.
    outer: Vec<Vec<Word>>,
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
            ';' | '\n' | '\r' | '|' | '&' => self.end_statement(),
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
        self.words.len() <= MOST_ASSIGNED
            && words.next().is_some_and(|it| it.starts_with(['$', '[']))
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
        let words = std::mem::take(&mut self.words);
        self.lines.extend(statement::as_sh(words));
    }
}
