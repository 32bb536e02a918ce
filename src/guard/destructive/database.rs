//! Statements that destroy data, where they are handed to a database client.

use crate::base::shell::Simple;
use crate::guard::Breach;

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
    let texts = || command.arguments().iter().map(|word| without_flag(word)).chain([&*command.stdin]);
    let destroys = match command.program() {
        "dropdb" => true,
        "mysqladmin" | "mariadb-admin" => command.has("drop"),
        "redis-cli" | "valkey-cli" => {
            let first = command.after_flags("-h -p -n -a -u -s --user --pass").first().map(String::as_str);
            let mut verbs =
                first.into_iter().chain(command.stdin.lines().filter_map(|line| line.split_whitespace().next()));
            verbs.any(|verb| verb.eq_ignore_ascii_case("flushall") || verb.eq_ignore_ascii_case("flushdb"))
        }
        "mongo" | "mongosh" => texts()
            .map(code)
            .any(|code| [".dropDatabase(", ".drop()", ".deleteMany({})"].iter().any(|call| code.contains(call))),
        program => {
            SQL_CLIENTS.contains(&program)
                && !command.has(":memory:")
                && texts().any(|sql| code(sql).split(';').any(is_destructive))
        }
    };
    destroys.then(|| ("sql-destroy", "destroys data for good. Write a migration, or ask the user to run it".into()))
}

/// The text in `--command=TEXT` or `-cTEXT`.
fn without_flag(word: &str) -> &str {
    match word.strip_prefix("--") {
        Some(long) if !long.starts_with(' ') => long.split_once('=').map_or("", |(_, value)| value),
        None if word.starts_with('-') => word.get(2..).unwrap_or_default(),
        _ => word,
    }
}

/// A text without its string literals and comments.
fn code(text: &str) -> String {
    let (mut code, mut rest) = (String::new(), text);
    while let Some(next) = rest.chars().next() {
        let opened = [("'", "'"), ("\"", "\""), ("--", "\n"), ("/*", "*/"), ("\\", "\n")]
            .into_iter()
            .find(|(open, _)| rest.starts_with(open));
        if let Some((open, close)) = opened {
            rest = rest[open.len()..].split_once(close).map_or("", |(_, after)| after);
            code.push_str(if open == close { " _ " } else { " " });
        } else {
            rest = &rest[next.len_utf8()..];
            code.push(next);
        }
    }
    code
}

fn is_destructive(statement: &str) -> bool {
    let statement = statement.to_lowercase();
    match statement.split_whitespace().collect::<Vec<_>>()[..] {
        ["drop", "database" | "schema" | "table" | "keyspace" | "owned", ..] | ["truncate", _, ..] => true,
        ["delete", "from", ref rest @ ..] => !rest.iter().any(|word| word.starts_with("where") || *word == "limit"),
        _ => false,
    }
}
