//! Small inputs, and what each of the readers makes of them.

use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::markdown::{self, Role};
use crate::base::wildcard::wildcard;
use crate::base::{json, locate, table, text};

#[test]
fn only_a_star_is_wild() {
    for (pattern, line, expected) in [
        ("a", "a", true),
        ("a", "ab", false),
        ("*", "", true),
        ("git *", "git push a/b", true),
        ("git *", "git", false),
        ("*a*b*", "xaybz", true),
        ("*a*b*", "ba", false),
        ("ab*ba", "aba", false),
        ("a**b", "ab", true),
        ("a?[c]", "abc", false),
        ("a?[c]", "a?[c]", true),
        ("設*書", "設計書", true),
    ] {
        assert_eq!(wildcard(pattern, line), expected, "{pattern:?} on {line:?}");
    }
}

#[test]
fn a_path_has_the_same_line_in_json_and_yaml() {
    let json = r#"{ "note": "list inner",
      "map": {
        "list": 1,
        "inner": null },
      "list": [
        { "id": "a",
          "inner": [true] },
        7,
        "text",
        "2024" ],
      "404": "last" }"#;
    let yaml = "\
note: list inner
map:
  list: 1
  inner:
list:
  - id: a
    inner: [true]
  - 7
  - text
  - '2024'
404: last
";
    let cases: [(&[&str], usize); 14] = [
        (&[], 1),
        (&["absent"], 1),
        (&["map"], 2),
        (&["map", "inner"], 4),
        (&["map", "absent"], 2),
        (&["map", "inner", "deeper"], 4),
        (&["list"], 5),
        (&["list", "0"], 6),
        (&["list", "0", "inner"], 7),
        (&["list", "1"], 8),
        (&["list", "text"], 9),
        (&["list", "2024"], 10),
        (&["list", "9"], 5),
        (&["404"], 11),
    ];
    for (path, line) in cases {
        assert_eq!(locate::in_json(json, path), line, "JSON {path:?}");
        assert_eq!(locate::in_yaml(yaml, path), line, "YAML {path:?}");
    }
}

#[test]
fn a_text_without_values_is_located_at_its_start() {
    for source in ["", "{"] {
        assert_eq!(locate::in_json(source, &["a"]), 1);
    }
    assert_eq!(locate::in_yaml("", &["a"]), 1);
}

#[test]
fn a_json_error_has_a_code_and_a_line() {
    let deep = format!("\n{}", "[".repeat(100));
    for (source, code, line) in [
        (" ", Code::Syntax, 1),
        ("{\n// a\n}", Code::Syntax, 2),
        ("{\n\n<<<<<<< ours\n}", Code::MergeConflict, 3),
        (&deep, Code::Limit, 2),
    ] {
        let fault = Diagnostic::from(json::parse::<json::Map>(source, "f").unwrap_err());
        assert_eq!(fault.code, code, "{source:?}");
        assert_eq!(fault.at.unwrap().line, Some(line), "{source:?}");
    }
}

#[test]
fn each_line_of_markdown_has_a_role() {
    let letter = |role| match role {
        Role::Frontmatter => 'm',
        Role::Prose => '.',
        Role::Fenced => 'f',
        Role::Indented => 'i',
        Role::Comment => 'c',
    };
    for (source, expected) in [
        ("", ""),
        ("---\na: 1\n---\ntext", "mmm."),
        ("---\nnever closed\n", ".."),
        ("a\n```\nb\n```\nc\n", ".fff."),
        ("a\r\n~~~\r\n```\r\n~~~\r\nc\r\n", ".fff."),
        ("````\n```\nb\n````\nc\n", "ffff."),
        ("```\nnever closed\n", "ff"),
        ("- a\n  ```\n  b\n  ```\n- c\n", ".fff."),
        ("- a\n  ```\n  b\nc\n", ".ff."),
        ("a\n\n    code\nb\n", "..i."),
        ("- a\n\n    more of the item\n", "..."),
        ("<!--\na\n\n-->\nb\n", "cccc."),
        ("<!-- a --> b\n", "."),
        ("<!-- a --> b <!-- c -->\n", "."),
        ("<!-- a --> <!-- c -->\n", "c"),
        ("> <!-- a\n> b -->\nc\n", "cc."),
    ] {
        let lines = markdown::lines(source);
        let roles: String = lines.iter().map(|line| letter(line.role)).collect();
        assert_eq!(roles, expected, "{source:?}");
    }
}

#[test]
fn prose_keeps_its_offsets_and_loses_code_and_comments() {
    for (source, expected) in [
        ("a `é` b", "a b"),
        ("---\nx: 1\n---\na\n~~~\nx\n~~~\nb\n", "a b"),
        ("a <!-- x --> b\n", "a b"),
        ("<!-- x --> a <!-- x -->\nb\n", "a b"),
        ("<div>\n<!-- x -->\na\n", ""),
        ("**@a** _b_c_ \\@d\n", "@a b_c \\@d"),
        ("a ` b\n", "a ` b"),
    ] {
        let prose = markdown::prose(source);
        let words: Vec<&str> = prose.split_whitespace().collect();
        assert_eq!(words.join(" "), expected, "{source:?}");
        assert_eq!(prose.len(), source.len());
        assert_eq!(prose.lines().count(), source.lines().count());
    }
}

#[test]
fn an_open_fence_or_comment_would_swallow_more_text() {
    for (source, expected) in [
        ("", false),
        ("```\na\n```", false),
        ("    code", false),
        ("<!-- a -->", false),
        ("```\na", true),
        ("~~~\n```\n", true),
        ("<!-- a", true),
    ] {
        assert_eq!(markdown::is_left_open(source), expected, "{source:?}");
    }
}

#[test]
fn text_is_saved_as_it_was_read() {
    let cases: [(&[u8], bool); 4] = [
        (b"\xc3\xa9\r\n", true),
        (b"\xef\xbb\xbf\xc3\xa9\r\n", true),
        (b"\xff\xfe\xe9\0\r\0\n\0", false),
        (b"\xfe\xff\0\xe9\0\r\0\n", false),
    ];
    for (bytes, is_utf8) in cases {
        let text = Text::decode(bytes, "f").unwrap();
        assert_eq!(text.content, "é\r\n");
        assert_eq!(text.encode(&text.content), bytes);
        assert_eq!(text.clone().require_utf8("f").is_ok(), is_utf8);
        assert_eq!(text::hash(bytes) == text::hash("é\n".as_bytes()), is_utf8);
        assert_eq!(text.into_lf(), "é\n");
    }
}

#[test]
fn a_stray_byte_is_reported_on_its_line() {
    let cases: [(&[u8], usize); 4] = [
        (b"a\n\xff", 2),
        (b"\xef\xbb\xbf\xff\n\n\n", 1),
        (b"\xef\xbf\xbd\n\n\xff", 3),
        (b"\xff\xfe\n\0\0\xd8", 2),
    ];
    for (bytes, line) in cases {
        let fault = Diagnostic::from(Text::decode(bytes, "f").err().unwrap());
        assert_eq!(fault.at.unwrap().line, Some(line), "{bytes:?}");
    }
    assert_eq!(Text::lossy(b"a\xffb").content, "a\u{fffd}b");
}

#[test]
fn columns_are_as_wide_as_a_terminal_shows_them() {
    let rows = [vec!["試験版".into(), "a\tb".into()], vec!["1".into()]];
    assert_eq!(table::lay_out(&rows, 80), [["試験版  a b"], ["1"]]);
    assert_eq!(
        table::wrap("試験版。 a/long/path b", 6),
        ["試験", "版。", "a/long/path", "b"]
    );
}
