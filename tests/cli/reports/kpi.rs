//! `report kpi` on a known log.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::log::days_ago;

#[test]
fn every_figure() {
    let (sandbox, time) = (Sandbox::new(), "2020-03-01T10:00:00Z");
    let events = json!([
        { "type": "route", "ok": true },
        { "type": "route", "ok": true },
        { "type": "route", "ok": false },
        { "type": "route" },
        { "type": "cli_call", "name": "codex", "ok": true, "duration_ms": 1000 },
        {
            "type": "cli_call",
            "name": "codex",
            "ok": false,
            "duration_ms": 2000,
            "error_class": "auth",
        },
        { "type": "quality_gate", "ok": true },
        { "type": "guard", "name": "a", "decision": "deny" },
        { "type": "guard", "name": "b", "decision": "ask" },
    ]);
    for event in events.as_array().unwrap() {
        sandbox.log(time, event);
    }
    for ms in 1..=20 {
        sandbox.log(
            time,
            &json!({ "type": "hook", "name": "Stop", "us": ms * 1000, "ok": ms > 1 }),
        );
    }
    sandbox.log(
        "2020-03-03T01:00:00Z",
        &json!({ "type": "agent", "name": "scout", "sid": "two" }),
    );

    let expected = json!({
        "events": 30,
        "days_covered": 3,
        "skipped_lines": 0,
        "sessions": 2,
        "routes": { "decisions": 3, "matched": 2, "match_rate": 66.7 },
        "hints": { "given": 0, "followed": 0, "follow_rate": 0.0 },
        "cli": {
            "calls": 2,
            "succeeded": 1,
            "success_rate": 50.0,
            "by_error_class": { "auth": 1 },
            "by_tool": { "codex": { "calls": 2, "succeeded": 1, "mean_ms": 1500 } },
        },
        "gates": { "run": 1, "passed": 1, "pass_rate": 100.0 },
        "blocks_by_guard": { "a": 1 },
        "asks_by_guard": { "b": 1 },
        "subagents": { "scout": 1 },
        "hook_latency": {
            "Stop": { "runs": 20, "median_ms": 10.0, "p95_ms": 19.0, "max_ms": 20.0 },
        },
        "failed_hook_calls": 1,
    });
    let mut report = sandbox.report("kpi");
    let by_day = report.as_object_mut().unwrap().remove("by_day").unwrap();
    assert_eq!(report, expected);
    assert_eq!(by_day["2020-03-01"]["routes"], expected["routes"]);
    assert_eq!(by_day["2020-03-01"]["blocks"], 1);
    assert_eq!(by_day["2020-03-03"]["events"], 1);
    sandbox
        .orchex("report kpi")
        .ok()
        .says("66.7%")
        .says("1.5")
        .says("failed in 1 hook call");
}

#[test]
fn days_narrow_it_down_to_nothing() {
    let sandbox = Sandbox::new();
    for days in &[10, 3] {
        sandbox.log(
            &days_ago(*days),
            &json!({ "type": "route", "ok": *days == 3 }),
        );
    }
    assert_eq!(
        sandbox.report("kpi --days 7")["routes"]["match_rate"],
        100.0
    );
    sandbox
        .orchex("report kpi --days 1")
        .ok()
        .says("covers 0 days")
        .says("no data")
        .omits("%");
}
