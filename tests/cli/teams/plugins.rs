//! Claude Code plugins, marketplaces and plain repositories of skills, as they stand.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::remotes::{INTENT, LOCK};

/// `folder` lies beside the project. The skill's text names it.
fn skill(project: &Sandbox, folder: &str) {
    project.write(
        &format!("../{folder}/SKILL.md"),
        format!("---\ndescription: Helps.\n---\nFrom {folder}.\n"),
    );
}

fn add(project: &Sandbox, repository: &str) {
    project.publish(repository, "v1");
    project
        .orchex(&format!("source add {}", project.url(repository)))
        .ok();
}

fn list(project: &Sandbox, plugins: &Value) {
    project.write(
        "../market/.claude-plugin/marketplace.json",
        json!({ "name": "m", "plugins": plugins }).to_string(),
    );
}

fn skills(project: &Sandbox) -> String {
    project
        .sh("cd .claude/skills && echo *")
        .ok()
        .stdout
        .trim()
        .into()
}

/// The repository `demo` is one plugin with these files.
fn with_plugin(files: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::new();
    project.write(
        "../demo/.claude-plugin/plugin.json",
        r#"{ "name": "demo" }"#,
    );
    for (path, text) in files {
        project.write(&format!("../demo/{path}"), text);
    }
    add(&project, "demo");
    project
}

#[test]
fn plugins_that_share_a_tree_get_only_what_they_list() {
    let project = Sandbox::new();
    for folder in ["skills/a", "skills/b", "ja/skills/c", "template"] {
        skill(&project, &format!("market/{folder}"));
    }
    let entry =
        |name: &str, skill: &str| json!({ "name": name, "source": "./", "skills": [skill] });
    let elsewhere = json!({ "name": "npm", "source": { "source": "npm", "package": "x" } });
    list(
        &project,
        &json!([
            entry("one", "./skills/a"),
            entry("two", "./skills/b"),
            elsewhere
        ]),
    );
    add(&project, "market");
    project.orchex("install one").ok();
    assert_eq!(skills(&project), "a");
    project.orchex("install npm").exits(2).says("not in git");
    project.orchex("check").ok();
}

#[test]
fn a_plain_repository_of_skills_installs_whole_or_by_skill() {
    let project = Sandbox::new();
    for folder in &["kit/skills/a", "kit/skills/b"] {
        skill(&project, folder);
    }
    add(&project, "kit");
    project.orchex("install b").ok();
    assert_eq!(skills(&project), "b");
    project.orchex("install kit").ok();
    assert_eq!(skills(&project), "a b");
}

#[test]
fn remote_entries_are_pinned_and_follow_their_marketplace() {
    let project = Sandbox::new();
    for folder in &["far/skills/a", "hub/skills/b", "mono/in/skills/c"] {
        skill(&project, folder);
    }
    let [far, _, mono] = ["far", "hub", "mono"].map(|repository| project.publish(repository, "v1"));
    project.git(&format!(
        "config --global url.{}.insteadOf https://github.com/acme/hub.git",
        project.url("hub")
    ));
    project.git("config --global protocol.https.allow never");
    let entries = |sha: &str| {
        json!([
            {
                "name": "by-url",
                "source": { "source": "url", "url": project.url("far"), "sha": sha },
            },
            { "name": "by-repo", "source": { "source": "github", "repo": "acme/hub" } },
            {
                "name": "by-path",
                "source": {
                    "source": "git-subdir",
                    "url": project.url("mono"),
                    "path": "in",
                    "sha": mono,
                },
            },
        ])
    };
    list(&project, &entries(&far));
    skill(&project, "far/skills/later");
    let later = project.publish("far", "v2");
    add(&project, "market");
    project.orchex("install by-url market/by-repo by-path").ok();
    project.orchex("install market/by-repo").ok();
    project.orchex("update").ok();
    assert_eq!(
        (skills(&project), project.pinned("by-url")),
        ("a b c".into(), far)
    );

    list(&project, &entries(&later));
    project.publish("market", "v2");
    project.orchex("update").ok();
    assert_eq!(skills(&project), "a b c later");
    project.as_fresh_clone();
    project.orchex("check").ok();
    project.orchex("uninstall by-url").ok();
    assert!(!project.read(INTENT).contains("by-url") && !project.read(LOCK).contains("by-url"));
}

#[test]
fn servers_come_with_or_without_the_wrapper_and_a_token_stays_a_reference() {
    let server = json!({
        "type": "http",
        "url": "https://mcp.invalid",
        "headers": { "Authorization": "Bearer ${TOKEN}" },
    });
    for file in [
        json!({ "docs": server }),
        json!({ "mcpServers": { "docs": server } }),
    ] {
        let project = with_plugin(&[(".mcp.json", &file.to_string())]);
        project
            .sh("TOKEN=s3cret orchex install demo --yes")
            .ok()
            .omits("s3cret");
        assert_eq!(project.json(".mcp.json")["mcpServers"]["docs"], server);
        project.sh("grep -r s3cret . ../home").exits(1);
    }
}

#[test]
fn hooks_and_servers_run_in_the_whole_tree_and_no_path_is_committed() {
    let inline = "if true; then\n  sh \"${CLAUDE_PLUGIN_ROOT}/scripts/say\"\nfi";
    let hooks = json!({
        "hooks": { "UserPromptSubmit": [{ "hooks": [{ "type": "command", "command": inline }] }] },
    });
    let servers =
        json!({ "own": { "command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/scripts/say"] } });
    let project = with_plugin(&[
        ("hooks/hooks.json", &hooks.to_string()),
        (".mcp.json", &servers.to_string()),
        (
            "scripts/say",
            "cat \"$CLAUDE_PLUGIN_ROOT/data/words.txt\"\n",
        ),
        ("data/words.txt", "ahoy"),
    ]);
    project
        .orchex("install demo --yes")
        .ok()
        .says("script scripts/say");
    project.prompt_hooks().says("ahoy");
    let server = project.json(".mcp.json")["mcpServers"]["own"].clone();
    let arguments = server["args"]
        .as_array()
        .unwrap()
        .iter()
        .map(|word| word.as_str().unwrap());
    assert_eq!(
        project
            .command(server["command"].as_str().unwrap())
            .args(arguments)
            .output()
            .unwrap()
            .stdout,
        b"ahoy"
    );
    assert!(
        !project
            .snapshot()
            .values()
            .any(|text| text.contains("orchex/git"))
    );
}

#[test]
fn a_command_finds_its_plugins_folder_from_either_tier() {
    let project = with_plugin(&[
        ("commands/go.md", "cat \"${CLAUDE_PLUGIN_ROOT}/words\"\n"),
        ("words", "ahoy"),
    ]);
    project.orchex("install demo").ok();
    project.sh("sh .claude/commands/go.md").ok().says("ahoy");
    project.orchex("uninstall --all").ok();
    project
        .orchex(&format!("source add {} --global", project.url("demo")))
        .ok();
    project.orchex("install demo --global").ok();
    project
        .sh("sh ../home/.claude/commands/go.md")
        .ok()
        .says("ahoy");
}

#[test]
fn what_is_not_carried_is_named_and_the_rest_arrives() {
    let ahead =
        json!({ "matcher": "^(?!Read)", "hooks": [{ "type": "command", "command": "true" }] });
    let hooks = json!({
        "Stop": [{ "hooks": [{ "type": "prompt" }] }],
        "PreToolUse": [ahead],
    })
    .to_string();
    let agent = "---\nname: scout\ndescription: Looks.\n---\nLook.\n";
    let project = with_plugin(&[
        ("hooks/hooks.json", &hooks),
        ("settings.json", "{}"),
        ("agents/scout.md", agent),
    ]);
    let run = project
        .orchex("install demo")
        .ok()
        .says("comes without its settings");
    run.says("^(?!Read)").says("a Stop hook of type \"prompt\"");
    assert_eq!(project.read(".claude/agents/scout.md"), agent);
    project.orchex("sync").ok().omits("comes without");
}

#[test]
fn a_skill_that_two_plugins_ship_can_be_excluded_for_one_and_that_lasts() {
    let project = Sandbox::new();
    for folder in [
        "one/skills/analyze",
        "two/skills/analyze",
        "two/skills/plan",
    ] {
        skill(&project, &format!("market/{folder}"));
    }
    list(
        &project,
        &json!([{ "name": "one", "source": "./one" }, { "name": "two", "source": "./two" }]),
    );
    add(&project, "market");
    project.orchex("install one").ok();
    project.orchex("install two --exclude skills/analyze").ok();
    project.write("../market/two/skills/analyze/more.md", "More.");
    project.publish("market", "v2");
    project.orchex("update").ok();
    assert_eq!(skills(&project), "analyze plan");
    assert!(
        project
            .read(".claude/skills/analyze/SKILL.md")
            .contains("market/one")
    );
    assert!(!project.exists(".claude/skills/analyze/more.md"));
}

#[test]
fn one_server_can_be_excluded() {
    let project = with_plugin(&[(
        ".mcp.json",
        r#"{ "a": { "command": "a" }, "b": { "command": "b" } }"#,
    )]);
    project
        .orchex("install demo --yes --exclude '.mcp.json#/mcpServers/a'")
        .ok();
    assert_eq!(
        project.json(".mcp.json")["mcpServers"],
        json!({ "b": { "command": "b" } })
    );
}

#[test]
fn the_tools_of_its_own_server_are_named_as_the_client_will_name_them() {
    let refuse = |matcher| {
        json!({
            "matcher": matcher,
            "hooks": [{ "type": "command", "command": "exit 2" }],
        })
    };
    let hooks = json!({
        "PreToolUse": [refuse("mcp__plugin_demo_db__.*"), refuse("mcp__plugin_other_.*")],
    });
    let project = with_plugin(&[
        (".mcp.json", r#"{ "db": { "command": "sh" } }"#),
        ("hooks/hooks.json", &hooks.to_string()),
        (
            "agents/dba.md",
            "---\nname: dba\ndescription: Tunes.\ntools: mcp__plugin_demo_db__query\n---\n",
        ),
    ]);
    project
        .orchex("install demo --yes")
        .ok()
        .says("comes without the tool names in the PreToolUse matcher `mcp__plugin_o");
    assert!(
        project
            .read(".claude/agents/dba.md")
            .contains("tools: mcp__db__query")
    );
    project
        .orchex_with_stdin("hook PreToolUse", r#"{ "tool_name": "mcp__db__query" }"#)
        .ok()
        .says("deny");
}

#[test]
fn a_use_of_its_folder_that_the_client_would_refuse_is_named() {
    let project = with_plugin(&[
        (
            "commands/start.md",
            "!`${CLAUDE_PLUGIN_ROOT}/say` and `cat ${CLAUDE_PLUGIN_ROOT}/say`\n",
        ),
        ("commands/argument.md", "!`cat ${CLAUDE_PLUGIN_ROOT}/say`\n"),
        ("commands/attach.md", "See @${CLAUDE_PLUGIN_ROOT}/say\n"),
    ]);
    let run = project
        .orchex("install demo --yes")
        .ok()
        .says("refuses .claude/commands/argument.md");
    run.says("attach.md attaches")
        .omits("refuses .claude/commands/start.md");
}
