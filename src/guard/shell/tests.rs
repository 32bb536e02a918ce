//! What the walker finds in a line. The lines are only parsed, and the folders need not exist.

use std::path::{Path, PathBuf};

use super::{FORK_BOMB, Simple, parse};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path::with_slashes;

fn commands(line: &str) -> Vec<Simple> {
    parse(line, Path::new("/p")).unwrap()
}

fn last(line: &str) -> Simple {
    commands(line).pop().unwrap()
}

#[test]
fn every_command_is_found_in_order() {
    for (line, expected) in [
        ("a 1 && b || c; d | e &", "a b c d e"),
        ("a $(b `c`) <(d)", "c b d a"),
        ("if a; then b; else c; fi", "a b c"),
        ("for x in $(a); do b; done", "a b"),
        ("X=$(a) b # c", "a b"),
        ("echo 'a; b' \"c; d\"", "echo"),
        ("cat <<EOF\n  $(a) `b` \\$(c)\nEOF", "cat a b"),
        ("cat <<'EOF'\n$(a)\nEOF", "cat"),
        ("bash -n -c a; bash a.sh -c b", "bash bash"),
        ("command -v a; npm run b", "command npm"),
    ] {
        let commands = commands(line);
        let mut programs: Vec<&str> = commands.iter().map(Simple::program).collect();
        programs.retain(|program| !program.starts_with('$'));
        assert_eq!(programs.join(" "), expected, "{line}");
    }
    assert_eq!(commands("f() { f | f & }")[0].program(), FORK_BOMB);
}

#[test]
fn words_lose_their_quotes_and_gain_known_values() {
    let cases: [(&str, &[&str]); 9] = [
        (r#"a 'b c' "d\"e" f\ g"#, &["b c", "d\"e", "f g"]),
        (r#"a b"c"'d' $'e\nf'"#, &["bcd", "e\nf"]),
        (r#"X=1; X+=2; a $X "${X}-$Y""#, &["12", "12-$Y"]),
        ("X=; a ${X:-b}", &["${X}"]),
        ("X=1; read X; a $X", &["${X}"]),
        ("X=1; for X in 2; do a $X; done", &["${X}"]),
        (r#"a ~ "~" '$HOME'"#, &["~", "./~", "./$HOME"]),
        ("a $(pwd)/b", &["$PWD/b"]),
        ("a > out b", &["b"]),
    ];
    for (line, expected) in cases {
        assert_eq!(last(line).arguments(), expected, "{line}");
    }
}

#[test]
fn wrappers_are_seen_through() {
    for (line, expected, is_here) in [
        ("sudo -Eu me X=1 a b", "a b", true),
        ("timeout -s KILL 5 nice -n 1 a", "a", true),
        ("env -C d a", "a", false),
        ("env -S 'a b'", "a b", true),
        ("bash -o pipefail -ec 'a b'", "a b", true),
        ("echo 'a b' | sh", "a b", true),
        ("eval a b", "a b", true),
        ("trap 'a b' EXIT", "a b", true),
        ("flock f -c 'a b'", "a b", true),
        ("uv run --with x a b", "a b", true),
        ("git rebase -x 'a b' main", "a b", true),
        ("git submodule foreach a b", "a b", false),
        ("ssh -p 22 host a b", "a b", false),
        ("fly ssh console -a app -C 'a b'", "a b", false),
        ("docker compose exec -u me db a b", "a b", false),
        ("echo x y | xargs a", "a x y", true),
        ("echo x y | xargs -I% a %.c", "a x.c y.c", true),
        ("find d -name x -exec a {} +", "a d/{}", true),
        ("find d -type f -delete", "rm -r d/{} d/**", true),
    ] {
        let inner = last(line);
        assert_eq!(inner.words.join(" "), expected, "{line}");
        assert_eq!(inner.cwd.is_some(), is_here, "{line}");
    }
}

#[test]
fn the_folder_is_followed() {
    for (line, expected) in [
        ("cd d && a", Some("/p/d")),
        ("cd d; cd ../e; cd -; a", Some("/p/d")),
        ("pushd /d; popd; a", Some("/p")),
        ("(cd d); a", Some("/p")),
        ("sh -c 'cd d'; a", Some("/p")),
        ("cd \"$X\"; a", None),
    ] {
        assert_eq!(last(line).cwd, expected.map(PathBuf::from), "{line}");
    }
}

#[test]
fn input_is_known_where_the_line_gives_it() {
    for (line, expected) in [
        ("echo x | a", "x"),
        ("echo x | cat | a", "x"),
        ("echo x || a", ""),
        ("a <<< 'x y'", "x y"),
        ("a <<EOF\nx\nEOF", "x\n"),
        ("ssh host a <<EOF\nx\nEOF", "x\n"),
    ] {
        assert_eq!(last(line).stdin, expected, "{line}");
    }
}

#[test]
fn effects_name_their_files() {
    type Effect = fn(&Simple) -> Vec<PathBuf>;
    let cases: [(Effect, &str, &str); 18] = [
        (Simple::removed, "rm -f -- -a {b,c}", "/p/-a /p/b /p/c"),
        (Simple::removed, "git -C d mv a b", "/p/d/a"),
        (Simple::removed, "git rm --cached a", ""),
        (Simple::removed, "rsync --delete a b/", "/p/b/a"),
        (Simple::removed, "rsync -n --delete a b/", ""),
        (Simple::written, "a && b > c 2>&1", "/p/c"),
        (Simple::written, "{ a; b; } >> c", "/p/c"),
        (Simple::written, "cp -t d/ a b", "/p/d/a /p/d/b"),
        (Simple::written, "sed -i s/a/b/ c", "/p/c"),
        (Simple::written, "sed -i -es/a/b/ c", "/p/c"),
        (Simple::written, "perl -Mstrict a b", ""),
        (Simple::written, "dd if=a of=b", "/p/b"),
        (Simple::shown, "cat a < b", "/p/a /p/b"),
        (Simple::shown, "grep -A 3 x a", "/p/a"),
        (Simple::shown, "grep -e x a", "/p/a"),
        (Simple::shown, "grep -q x a", ""),
        (Simple::shown, "awk -F , x a", "/p/a"),
        (Simple::shown, "sed -i x a", ""),
    ];
    for (effect, line, expected) in cases {
        let files = effect(&last(line));
        let files: Vec<String> = files.iter().map(|file| with_slashes(file)).collect();
        assert_eq!(files.join(" "), expected, "{line}");
    }
}

#[test]
fn a_command_has_several_spellings() {
    for (line, spelling, expected) in [
        ("/bin/git push", "git push", true),
        ("git -C d push", "git push", true),
        ("bash ./s/a.sh x", "a.sh x", true),
        ("deno run a.ts", "a.ts", true),
        ("bash -n a.sh", "a.sh", false),
        ("python -m a.py", "a.py", false),
    ] {
        let is_found = last(line).spellings().contains(&spelling.into());
        assert_eq!(is_found, expected, "{line}");
    }
}

#[test]
fn a_line_past_a_limit_is_refused() {
    for line in [
        "a".repeat(300 << 10),
        format!("{}a", "sudo ".repeat(100)),
        format!("X=abcd; {} a $X", "X=$X$X; ".repeat(40)),
    ] {
        let error = parse(&line, Path::new("/p")).err().unwrap();
        assert_eq!(Diagnostic::from(error).code, Code::Limit);
    }
}
