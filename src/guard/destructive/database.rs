//! Statements that destroy data, where they are handed to a database client.

use crate::guard::Breach;
use crate::guard::RuleId;
use crate::guard::shell::Simple;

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

pub fn judge(command: &Simple) -> Option<Breach> {
    let texts = || {
        command
            .arguments()
            .iter()
            .map(|word| without_flag(word))
            .chain([&*command.stdin])
    };
    let destroys = match command.program() {
        "dropdb" => true,
        "mysqladmin" | "mariadb-admin" => command.has("drop"),
        "redis-cli" | "valkey-cli" => {
            let first = command
                .after_flags("-h -p -n -a -u -s --user --pass")
                .first()
                .map(String::as_str);
            let mut verbs = first.into_iter().chain(
                command
                    .stdin
                    .lines()
                    .filter_map(|line| line.split_whitespace().next()),
            );
            verbs.any(|verb| {
                verb.eq_ignore_ascii_case("flushall") || verb.eq_ignore_ascii_case("flushdb")
            })
        }
        "mongo" | "mongosh" => texts().map(|script| code(script, true)).any(|code| {
            [".dropDatabase(", ".drop()", ".deleteMany({})"]
                .iter()
                .any(|call| code.contains(call))
        }),
        program => {
            SQL_CLIENTS.contains(&program)
                && !command.has(":memory:")
                && texts().any(|sql| {
                    code(sql, matches!(program, "mysql" | "mariadb" | "mycli"))
                        .split(';')
                        .any(is_destructive)
                })
        }
    };
    destroys.then(|| {
        Breach::new(
            RuleId::SqlDestroy,
            "destroys data for good. Write a migration, or ask the user to run it",
        )
    })
}

/// The text in `--command=TEXT` or `-cTEXT`.
fn without_flag(word: &str) -> &str {
    match word.strip_prefix("--") {
        Some(long) if !long.starts_with(' ') => long.split_once('=').map_or("", |(_, value)| value),
        None if word.starts_with('-') => word.get(2..).unwrap_or_default(),
        _ => word,
    }
}

/// A text without its string literals and comments. `escapes` says whether a backslash hides a closing quote.
fn code(text: &str, escapes: bool) -> String {
    let (mut code, mut rest) = (String::new(), text);
    while let Some(next) = rest.chars().next() {
        let opened = [
            ("'", "'"),
            ("\"", "\""),
            ("--", "\n"),
            ("/*", "*/"),
            ("\\", "\n"),
        ]
        .into_iter()
        .find(|(open, _)| rest.starts_with(open));
        let dollars = dollar_quote(rest).filter(|_| !escapes);
        let Some((open, close)) = opened.or(dollars.map(|tag| (tag, tag))) else {
            rest = &rest[next.len_utf8()..];
            code.push(next);
            continue;
        };
        let body = &rest[open.len()..];
        let is_escaped =
            |at: usize| escapes && (at - body[..at].trim_end_matches('\\').len()) % 2 == 1;
        let end = body
            .match_indices(close)
            .map(|(at, _)| at)
            .find(|&at| !is_escaped(at))
            .unwrap_or(body.len());
        rest = body.get(end + close.len()..).unwrap_or_default();
        // The body of `DO $$ … $$` runs at once.
        if dollars.is_some()
            && code
                .split_whitespace()
                .next_back()
                .is_some_and(|word| word.eq_ignore_ascii_case("do"))
        {
            code.extend([";", &self::code(&body[..end].replace('$', "_"), false), ";"]);
        }
        code.push_str(if open == close { " _ " } else { " " });
    }
    code
}

/// The `$$` or `$tag$` with which a Postgres string starts.
fn dollar_quote(text: &str) -> Option<&str> {
    let after = text
        .strip_prefix('$')?
        .trim_start_matches(|c: char| c.is_alphabetic() || c == '_')
        .strip_prefix('$')?;
    Some(&text[..text.len() - after.len()])
}

fn is_destructive(statement: &str) -> bool {
    let statement = statement.to_lowercase();
    match statement
        .split_whitespace()
        .skip_while(|word| *word == "begin")
        .collect::<Vec<_>>()[..]
    {
        [
            "drop",
            "database" | "schema" | "table" | "keyspace" | "owned",
            ..,
        ]
        | ["truncate", _, ..] => true,
        ["delete", "from", ref rest @ ..] => !rest
            .iter()
            .any(|word| word.starts_with("where") || *word == "limit"),
        _ => false,
    }
}
