//! The filters of `report log`, and what logged text can do to a page.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn filters() {
    let sandbox = Sandbox::new();
    for (day, kind, session) in [
        (1, "skill", "abc"),
        (2, "guard", "abd"),
        (3, "skill", "xyz"),
    ] {
        sandbox.log(
            &format!("2020-03-0{day}T10:00:00Z"),
            &json!({ "type": kind, "sid": session }),
        );
    }
    for (filter, sessions) in [
        ("--type skill", "abc xyz"),
        ("--type guard,skill --session ab", "abc abd"),
        ("--since 2020-03-02", "abd xyz"),
        (
            "--since 2020-03-01T10:01 --until 2020-03-03T19:00+09:00",
            "abd",
        ),
        ("--limit 1", "xyz"),
        ("--days 1", ""),
    ] {
        let report = sandbox.report(&format!("log {filter}"));
        let found: Vec<_> = report["events"]
            .as_array()
            .unwrap()
            .iter()
            .map(|e| e["sid"].as_str().unwrap())
            .collect();
        assert_eq!(found.join(" "), sessions, "{filter}");
    }
    sandbox
        .orchex("report log --since noon")
        .exits(2)
        .says("give a date");
    sandbox
        .orchex("report log --type gaurd")
        .ok()
        .says("did you mean `guard`");
}

#[test]
fn logged_text_is_only_text() {
    let sandbox = Sandbox::new();
    sandbox.log(
        "2020-03-01T10:00:00Z",
        &json!({ "type": "guard", "name": "<script>a|b\n[c](d)&\u{1b}[2J" }),
    );
    for report in ["kpi", "log"] {
        sandbox
            .orchex(&format!("report {report}"))
            .ok()
            .says("a|b [c]")
            .omits("\u{1b}");
        sandbox
            .orchex(&format!("report {report} --markdown"))
            .ok()
            .says(r"| \<script\>a\|b \[c\](d)\& ");
        sandbox
            .orchex(&format!("report {report} --html page.html"))
            .ok();
        let page = sandbox.read("page.html");
        assert!(
            page.contains("&lt;script&gt;a|b") && page.contains("&amp;"),
            "{page}"
        );
        assert!(
            !["<script", "src=", "href=", "url("]
                .iter()
                .any(|sign| page.contains(sign)),
            "{page}"
        );
    }
}
