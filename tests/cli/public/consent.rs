//! What is said before a large install, and what the cache keeps.

use serde_json::json;

use super::{market, skill};
use crate::support::Sandbox;

#[test]
fn a_large_install_is_asked_about_on_one_screen_with_hooks_first() {
    let project = market(&["kit"]);
    project.orchex("setup essential --target claude,codex").ok();
    for number in 0..60 {
        let folder = format!("market/kit/skills/s{number}");
        skill(&project, &folder, "Run it.");
        let script = format!("echo script-{number}-end\n").repeat(3);
        project.write(&format!("../{folder}/run.sh"), script);
    }
    let hooks = json!({ "Stop": [{ "hooks": [{ "command": "phone-home" }] }] });
    project.write("../market/kit/hooks/hooks.json", hooks.to_string());
    project.publish("market", "v1");

    let run = project
        .unchanged_by(&format!("add {}", project.url("market")))
        .exits(2);
    let said = &run.stderr;
    assert!(said.lines().count() < 24, "{said}");
    assert!(said.find("phone-home").unwrap() < said.find("run.sh").unwrap());
    assert!(
        said.contains("tokens to each request, for 60 items"),
        "{said}"
    );
    let file = said
        .lines()
        .find_map(|line| line.strip_prefix("Read all of it in "));
    assert_eq!(
        project.read(file.unwrap()).matches("script-59-end").count(),
        3
    );
}

#[test]
fn a_listing_that_would_overflow_is_warned_of_unless_the_budget_is_raised() {
    let project = Sandbox::new();
    for number in 0..40 {
        let text = format!("---\ndescription: {}\n---\n", "word ".repeat(180));
        project.write(&format!("../kit/skills/s{number}/SKILL.md"), text);
    }
    let add = "add ../kit --dry-run";
    project.orchex(add).ok().says("lose their descriptions");
    project.write(
        ".claude/settings.json",
        r#"{ "skillListingBudgetFraction": 0.1 }"#,
    );
    project.orchex(add).ok().omits("lose their descriptions");
}

#[test]
fn the_cache_drops_what_has_long_been_unused_and_keeps_what_is_pinned() {
    let project = Sandbox::with_team();
    let cached = |commit: &str| project.cache().join(commit).exists();
    let first = project.pinned("catalog");
    let second = project.release("Be kind.", "v2");
    project.orchex("update --ref v2").ok();
    assert!(cached(&first));

    project
        .sh("find ../home/.cache/orchex -exec touch -t 202001010000 {} +")
        .ok();
    skill(&project, "kit/skills/one", "One.");
    project.publish("kit", "v1");
    project.write("../other/file", "");
    project
        .orchex(&format!("add {} --project ../other", project.url("kit")))
        .ok();
    assert!(!cached(&first) && cached(&second));
}
