//! Config in three layers, and the models of agents.

use serde_json::json;

use crate::support::team::*;

const LOCAL: &str = ".claude/config/base/limits.local.yaml";

#[test]
fn maps_merge_by_key_and_each_value_names_its_layer() {
    for (local, text) in [
        (LOCAL, "review:\n  depth: 7\n"),
        (&LOCAL.replace("yaml", "json"), r#"{"review":{"depth":7}}"#),
    ] {
        let project = installed();
        project.orchex("config set base review.depth 2").ok();
        project
            .orchex(r#"config set base review.paths '["lib"]'"#)
            .ok();
        project.commit();
        project.write(local, text);
        for (key, value, layer) in [
            ("retries", json!(3), "package"),
            ("review.paths", json!(["lib"]), "project"),
            ("review.depth", json!(7), "local"),
        ] {
            let got = project
                .orchex(&format!("config get base {key} --json"))
                .ok()
                .json();
            assert_eq!((&got["value"], &got["layer"]), (&value, &json!(layer)));
        }
        project.assert_has(LIMITS, "depth: 2");
        project.assert_settled();
        assert_eq!(project.git("status --porcelain"), "");
        project
            .orchex("config set base review.depth 4")
            .ok()
            .says(local);
        assert_eq!(project.read(local), text);
    }
}

#[test]
fn set_follows_the_type_of_the_default_and_null_undoes_it() {
    let project = installed();
    let before = project.snapshot();
    for (key, given, value) in [
        ("label", "5", json!("5")),
        ("retries", "-1", json!(-1)),
        ("review.paths", "a", json!(["a"])),
    ] {
        project
            .orchex(&format!("config set base {key} {given}"))
            .ok();
        assert_eq!(
            project
                .orchex(&format!("config get base {key} --json"))
                .json()["value"],
            value
        );
        project.orchex(&format!("config set base {key} null")).ok();
        assert_eq!(before, project.snapshot());
    }
    project
        .unchanged_by("config set base retries many")
        .exits(2)
        .says("retries");
    project
        .orchex("config set base retrys 1")
        .says("did you mean `retries`");
}

#[test]
fn a_layer_that_does_not_parse_is_reported() {
    let project = installed();
    project.write(LOCAL, "retries: 1\nlabel: a: b\n");
    project
        .orchex("config get base")
        .exits(2)
        .says("limits.local.yaml:2");
    project.assert_settled();
    project.write(LOCAL, "# nothing yet\n");
    project.orchex("config get base retries").ok().says("3");
    project.set_intent("config", json!({ "base": 3 }));
    project.unchanged_by("sync").exits(2).says("config.base");
}

#[test]
fn config_for_a_mistyped_package_is_not_skipped_in_silence() {
    let project = installed();
    project.set_intent("config", json!({ "bsae": { "retries": 1 } }));
    project.orchex("sync").says("bsae").says("`base`");
}

#[test]
fn models_come_from_the_committed_layers_and_reach_only_owned_agents() {
    let project = offered();
    let source = "---\nname: scout\ndescription: Looks. Flags: --all\ntools: *\n---\nmodel: body\n";
    project.package(
        "agent-routing",
        json!({ "agents": "agents/scout.md", "config": "config/cli-tools.yaml" }),
        &[
            ("agents/scout.md", source),
            (
                "config/cli-tools.yaml",
                "subagent:\n  default_model: inherit\nagents: {}\n",
            ),
        ],
    );
    let (scout, mine) = (".claude/agents/scout.md", ".claude/agents/mine.md");
    project.write(mine, source);
    let project = project.set_up();
    project.write(
        ".claude/config/agent-routing/cli-tools.local.yaml",
        "subagent:\n  default_model: personal\n",
    );
    project.assert_settled();
    assert!(project.read(scout) == source && !project.read(AGENT).contains("model"));

    project
        .orchex("config set agent-routing subagent.default_model sonnet")
        .ok();
    assert_eq!(
        project.read(scout),
        source.replace("*\n", "*\nmodel: sonnet\n")
    );
    project
        .orchex("config set agent-routing agents.dba.model opus")
        .ok()
        .omits("warning");
    project.assert_has(AGENT, "\nmodel: opus\n");
    project.assert_has(scout, "\nmodel: sonnet\n");
    assert!(project.read(mine) == source && !project.read(SHIP).contains("model"));

    project
        .orchex("config set agent-routing subagent.default_model null")
        .ok();
    assert_eq!(project.read(scout), source);
}

#[test]
fn a_slip_in_an_override_is_reported() {
    let project = installed();
    for text in ["retrys: 5\n", "retries: five\n"] {
        project.write(LOCAL, text);
        let stderr = project.orchex("config get base").stderr;
        assert!(
            stderr.contains("limits.local.yaml") && stderr.contains("`retries`"),
            "{text}: {stderr}"
        );
    }
}
