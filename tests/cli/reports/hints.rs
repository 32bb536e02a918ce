//! Which routing hints `report kpi` counts as followed, and its figures by day.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn a_hint_is_followed_once_and_only_in_its_own_turn() {
    let sandbox = Sandbox::new();
    let agent = json!({ "type": "prompt", "expected_agent": "tester" });
    let skill = json!({ "type": "prompt", "skill": "tdd" });
    let route = json!({ "type": "route", "name": "task:tester", "ok": true });
    let turns = json!([
        [agent, route, route],
        [agent, { "type": "route", "name": "task:tester", "ok": true, "sid": "two" }],
        [{ "type": "prompt" }, route],
        [skill, route, { "type": "skill", "name": "tdd", "by": "user" }],
        [skill],
    ]);
    for turn in turns.as_array().unwrap() {
        for event in turn.as_array().unwrap() {
            sandbox.log("2020-03-01T23:59:00Z", event);
        }
    }
    let call = json!({ "type": "skill", "name": "tdd", "by": "model" });
    sandbox.log("2020-03-02T00:01:00Z", &call);

    let report = sandbox.report("kpi");
    let expected = json!({ "given": 4, "followed": 2, "follow_rate": 50.0 });
    assert_eq!(report["hints"], expected);
    assert_eq!(report["by_day"]["2020-03-01"]["hints"], expected);
    sandbox.orchex("report kpi").ok().says("Hints followed");
}

#[test]
fn the_page_has_every_day() {
    let sandbox = Sandbox::new();
    for day in 1..=20 {
        let gate = json!({ "type": "quality_gate", "ok": true });
        sandbox.log(&format!("2020-03-{day:02}T10:00:00Z"), &gate);
    }
    sandbox.orchex("report kpi").ok().omits("2020-03-02");
    sandbox.orchex("report kpi --html page.html").ok();
    sandbox.assert_has("page.html", "<td>2020-03-02</td>");
    sandbox.assert_has("page.html", "<td>1 of 1</td>");
}
