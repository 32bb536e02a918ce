//! Statements that destroy data, where they are handed to a database client.

use crate::guard::shell::Simple;
use crate::guard::{Breach, RuleId};

const SQL_CLIENTS: [&str; 13] = [
    "psql",
    "pgcli",
    "mysql",
    "mariadb",
    "mycli",
    "sqlite3",
    "duckdb",
    "sqlcmd",
    "sqlplus",
    "clickhouse-client",
    "cockroach",
    "cqlsh",
    "snowsql",
];
const MONGO_CALLS: [&str; 3] = [".dropDatabase(", ".drop()", ".deleteMany({})"];
/// How a string or a comment opens and closes. A backslash starts a command of the client itself.
const DELIMITERS: [(&str, &str); 5] = [
    ("'", "'"),
    ("\"", "\""),
    ("--", "\n"),
    ("/*", "*/"),
    ("\\", "\n"),
];

/// How a language writes its strings.
#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    /// A backslash hides a closing quote.
    Backslash,
    /// A backslash is an ordinary character, and `$$` or `$tag$` is a quote too.
    Standard,
}

pub fn judge(command: &Simple) -> Option<Breach> {
    if !destroys_data(command) {
        return None;
    }
    Some(Breach::new(
        RuleId::SqlDestroy,
        "destroys data for good. Write a migration, or ask the user to run it",
    ))
}

fn destroys_data(command: &Simple) -> bool {
    match command.program() {
        "dropdb" => true,
        "mysqladmin" | "mariadb-admin" => command.has("drop"),
        "redis-cli" | "valkey-cli" => flushes_redis(command),
        "mongo" | "mongosh" => scripts(command).any(is_destructive_mongo),
        program if !SQL_CLIENTS.contains(&program) || command.has(":memory:") => false,
        "mysql" | "mariadb" | "mycli" => has_destructive_sql(command, Quoting::Backslash),
        _ => has_destructive_sql(command, Quoting::Standard),
    }
}

/// Every text that the client might run: its arguments and its input.
fn scripts(command: &Simple) -> impl Iterator<Item = &str> {
    let arguments = command.arguments().iter().map(|word| without_flag(word));
    arguments.chain([&*command.stdin])
}

/// The text in `--command=TEXT` or `-cTEXT`.
fn without_flag(word: &str) -> &str {
    match word.strip_prefix("--") {
        Some(long) if !long.starts_with(' ') => long.split_once('=').map_or("", |(_, value)| value),
        None if word.starts_with('-') => word.get(2..).unwrap_or_default(),
        _ => word,
    }
}

fn flushes_redis(command: &Simple) -> bool {
    let is_flush =
        |verb: &str| verb.eq_ignore_ascii_case("flushall") || verb.eq_ignore_ascii_case("flushdb");
    let operands = command.after_options(&["-h", "-p", "-n", "-a", "-u", "-s", "--user", "--pass"]);
    let mut input_verbs = command
        .stdin
        .lines()
        .filter_map(|line| line.split_whitespace().next());

    operands.first().is_some_and(|verb| is_flush(verb)) || input_verbs.any(is_flush)
}

/// For a tool that hands its input or its arguments to a database.
pub fn is_given_destructive_sql(command: &Simple) -> bool {
    has_destructive_sql(command, Quoting::Standard)
}

fn is_destructive_mongo(script: &str) -> bool {
    let code = code_of(script, Quoting::Backslash);
    MONGO_CALLS.iter().any(|call| code.contains(call))
}

fn has_destructive_sql(command: &Simple, quoting: Quoting) -> bool {
    scripts(command).any(|sql| code_of(sql, quoting).split(';').any(is_destructive))
}

fn is_destructive(statement: &str) -> bool {
    let statement = statement.to_lowercase();
    let words: Vec<&str> = statement
        .split_whitespace()
        .skip_while(|word| *word == "begin")
        .collect();
    match words.as_slice() {
        ["drop", what, ..] => ["database", "schema", "table", "keyspace", "owned"].contains(what),
        ["truncate", _, ..] => true,
        ["delete", "from", rest @ ..] => !rest
            .iter()
            .any(|word| word.starts_with("where") || *word == "limit"),
        _ => false,
    }
}

/// A text without its comments, and with `_` for each string.
fn code_of(text: &str, quoting: Quoting) -> String {
    let mut code = String::new();
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        let Some((open, close)) = delimiters_at(rest, quoting) else {
            code.push(next);
            rest = &rest[next.len_utf8()..];
            continue;
        };
        let (body, after) = split_at_close(&rest[open.len()..], close, quoting);
        rest = after;

        // The body of `DO $$ … $$` runs at once. Its dollars are hidden to bound the recursion.
        if open.starts_with('$') && ends_with_do(&code) {
            code.extend([";", &code_of(&body.replace('$', "_"), quoting), ";"]);
        }
        let is_string = open == close;
        code.push_str(if is_string { " _ " } else { " " });
    }
    code
}

/// How the string or comment at the start of `text` opens and closes.
fn delimiters_at(text: &str, quoting: Quoting) -> Option<(&str, &str)> {
    if quoting == Quoting::Standard
        && let Some(tag) = dollar_quote(text)
    {
        return Some((tag, tag));
    }
    DELIMITERS
        .into_iter()
        .find(|(open, _)| text.starts_with(open))
}

/// The `$$` or `$tag$` with which a Postgres string starts.
fn dollar_quote(text: &str) -> Option<&str> {
    let after = text
        .strip_prefix('$')?
        .trim_start_matches(|c: char| c.is_alphabetic() || c == '_')
        .strip_prefix('$')?;
    Some(&text[..text.len() - after.len()])
}

/// What stands before `close`, and what follows it. An unclosed string runs to the end.
fn split_at_close<'a>(text: &'a str, close: &str, quoting: Quoting) -> (&'a str, &'a str) {
    for (at, _) in text.match_indices(close) {
        let body = &text[..at];
        if quoting == Quoting::Standard || !ends_with_escape(body) {
            return (body, &text[at + close.len()..]);
        }
    }
    (text, "")
}

fn ends_with_escape(text: &str) -> bool {
    let backslashes = text.len() - text.trim_end_matches('\\').len();
    backslashes % 2 == 1
}

fn ends_with_do(code: &str) -> bool {
    code.split_whitespace()
        .next_back()
        .is_some_and(|word| word.eq_ignore_ascii_case("do"))
}
