//! The built-in catalog, as `orchex setup all` builds it: whatever its text names must exist.
//!
//! Each check must find nothing in the catalog, and must find each of the mistakes planted for it.

mod allow_rules;
mod wording;

use std::path::Path;

use crate::support::{BINARY, Run, Sandbox};
use regex_lite::Regex;

/// The names in the catalog of the Python tool, which its users type and their files refer to.
const ORIGINAL_PACKAGES: &str =
    "core agent-routing quality-gates codex-suggestions gemini-suggestions cli-logging route-audit
    issue-workflow cocoindex tmux-monitor";
const ORIGINAL_SKILLS: &str =
    "preflight startproject checkpointing task-state design review tdd design-tracker
    release-readiness codex-system gemini-system issue-create issue-fix pr-create handoff";
const ORIGINAL_RULES: &str =
    "config-loading coding-principles task-memory-usage context-sharing escalation-strategy
    orchestra-usage agent-routing-policy skill-review-policy codex-delegation gemini-delegation
    codex-suggestion-compliance gemini-suggestion-compliance cocoindex-usage";
const ORIGINAL_AGENTS: &str =
    "ai-dev backend-go-dev backend-python-dev debugger frontend-dev rag-engineer spec-writer
    tester researcher ai-architect general-purpose api-designer architect architecture-reviewer
    auth-designer code-reviewer data-modeler docs-writer performance-reviewer planner
    prompt-engineer requirements security-reviewer spec-reviewer specialized-mcp-builder
    support-executive-summary-generator testing-reality-checker ux-reviewer";

/// Not there after setup, but read by orchex once someone has made them.
const READ_IF_PRESENT: [&str; 3] = [".claude/Plans.md", ".claude/guards.yaml", ".claude/facets/"];
const MADE_BY_SKILLS: [&str; 2] = ["docs/checkpoints/", "docs/handoffs/"];

/// Words in backticks that look like the name of a skill, agent or package, and are something else.
const OTHER_WORDS: &str =
    "accepted append assert await cancel cocoindex-code codex date echo enabled error false flags
    from gemini gh go gofmt httptest main make model nonce null omitempty proposed refresh remove
    requests rm rows search state switch tail timeout true tx unused unwrap window";

/// One built Markdown file.
struct Page {
    path: String,
    text: String,
}

impl Page {
    fn all(&self, pattern: &str) -> Vec<String> {
        Regex::new(pattern)
            .unwrap()
            .captures_iter(&self.text)
            .map(|found| found[1].into())
            .collect()
    }

    /// What stands in backticks, outside fenced blocks.
    fn spans(&self) -> Vec<&str> {
        self.text
            .split("```")
            .step_by(2)
            .flat_map(|prose| prose.split('`').skip(1).step_by(2))
            .collect()
    }

    /// The words after `orchex` in each span, and in each line of a fenced block.
    fn commands(&self) -> Vec<Vec<String>> {
        let joined = self.text.replace("\\\n", " ");
        let fenced = joined.split("```").skip(1).step_by(2).flat_map(str::lines);
        let lines = self.spans().into_iter().chain(fenced).filter_map(|line| {
            line.trim_start()
                .strip_prefix("orchex ")
                .or_else(|| Some(line.split_once("| orchex ")?.1))
        });
        lines.map(|line| shlex::split(line).expect(line)).collect()
    }

    fn field(&self, key: &str) -> Option<String> {
        let (frontmatter, _) = self.text.strip_prefix("---\n")?.split_once("\n---")?;
        Some(
            serde_yaml::from_str::<serde_yaml::Value>(frontmatter).ok()?[key]
                .as_str()?
                .into(),
        )
    }

    fn is_agent(&self) -> bool {
        self.path.starts_with(".claude/agents/")
    }
}

fn built() -> Sandbox {
    let project = Sandbox::new();
    project.orchex("setup all").ok();
    project
}

/// `check` gives a page's faults. Each of `mistakes` is the path and text of a page that has one.
#[track_caller]
fn holds(check: fn(&Sandbox, &Page) -> Vec<String>, mistakes: &[(&str, &str)]) {
    let project = built();
    let files = project
        .snapshot()
        .into_iter()
        .filter(|(path, _)| Path::new(path).extension() == Some("md".as_ref()));
    let pages: Vec<Page> = files.map(|(path, text)| Page { path, text }).collect();
    assert!(pages.len() > 60, "only {} pages were built", pages.len());
    let faults = pages.iter().map(|page| (&page.path, check(&project, page)));
    let faults: Vec<_> = faults.filter(|(_, faults)| !faults.is_empty()).collect();
    assert!(faults.is_empty(), "{faults:#?}");
    for &(path, text) in mistakes {
        assert!(
            !check(
                &project,
                &Page {
                    path: path.into(),
                    text: text.into()
                }
            )
            .is_empty(),
            "not noticed: {text}"
        );
    }
}

const SKILL: &str = ".claude/skills/review/SKILL.md";
const AGENT: &str = ".claude/agents/planner.md";

fn is_placeholder(word: &str) -> bool {
    !word.contains(char::is_lowercase)
}

/// The help of the subcommand that `words` begin with, if there is such a subcommand.
fn help(project: &Sandbox, words: &[String]) -> Option<String> {
    let mut depth = 0;
    loop {
        let run = project.orchex(&format!("{} --help", words[..depth].join(" ")));
        let usage = run.stdout.lines().find(|line| line.starts_with("Usage:"))?;
        if run.code != Some(0) {
            return None;
        }
        if !usage.contains("COMMAND") || words.get(depth).is_none_or(|word| word.starts_with('-')) {
            return Some(run.stdout);
        }
        depth += 1;
    }
}

fn offers(help: &str, flag: &str) -> bool {
    let options = help
        .lines()
        .map(str::trim_start)
        .filter(|line| line.starts_with('-'));
    options
        .flat_map(|line| line.split([' ', ',']).take(3))
        .any(|word| Some(word) == flag.split('=').next())
}

fn unknown_commands(project: &Sandbox, page: &Page) -> Vec<String> {
    let (mut faults, mut helps) = (Vec::new(), String::new());
    for words in page.commands() {
        let Some(help) = help(project, &words) else {
            faults.push(words.join(" "));
            continue;
        };
        faults.extend(
            words
                .into_iter()
                .filter(|word| word.starts_with('-') && !offers(&help, word)),
        );
        helps += &help;
    }
    // On a page about orchex commands, flags that stand alone belong to one of them.
    let alone = page
        .spans()
        .into_iter()
        .filter(|span| span.starts_with("--") && !helps.is_empty());
    let flags = alone
        .flat_map(str::split_whitespace)
        .filter(|word| word.starts_with("--"));
    faults.extend(flags.filter(|flag| !offers(&helps, flag)).map(String::from));
    faults
}

#[test]
fn subcommands_and_flags_exist() {
    let mistakes = [
        "`orchex resync`",
        "`orchex guard remove x`",
        "`orchex doctor --dry`",
        "```sh\norchex guard add x \\\n  --forbid\n```",
        "```sh\ngit diff | orchex delegate tester --cli codex\n```",
        "`orchex guard add ID` takes `--deny --glob GLOB`",
    ];
    holds(unknown_commands, &mistakes.map(|text| (SKILL, text)));
}

fn unknown_keys(project: &Sandbox, page: &Page) -> Vec<String> {
    let commands = page
        .commands()
        .into_iter()
        .filter(|words| words[0] == "config");
    let keys = commands.map(|words| {
        words
            .into_iter()
            .skip(2)
            .take(2)
            .take_while(|word| !is_placeholder(word))
            .collect::<Vec<_>>()
            .join(" ")
    });
    keys.filter(|key| {
        !key.is_empty() && project.orchex(&format!("config get {key}")).code != Some(0)
    })
    .collect()
}

#[test]
fn config_keys_exist() {
    let mistakes = [
        "`orchex config get core plan`",
        "`orchex config set core markers.open x`",
        "`orchex config get audit KEY`",
    ];
    holds(unknown_keys, &mistakes.map(|text| (SKILL, text)));
}

fn failing_recipes(project: &Sandbox, page: &Page) -> Vec<String> {
    let recipes = page.commands().into_iter().filter(|words| {
        words.starts_with(&["guard".into(), "add".into()])
            && !words.iter().any(|word| word == "...")
    });
    let runs = recipes.map(|words| Run::of(project.command(BINARY).args(words)));
    runs.filter(|run| run.code != Some(0))
        .map(|run| run.stderr)
        .collect()
}

#[test]
fn guard_recipes_pass_their_own_examples() {
    holds(
        failing_recipes,
        &[(
            SKILL,
            "`orchex guard add x --command 'deploy *' --blocks 'make' --dry-run`",
        )],
    );
}

fn broken_links(project: &Sandbox, page: &Page) -> Vec<String> {
    let folder = project.path(&page.path).with_file_name("");
    let mut targets = page.all(r"\]\(([^)#:]+)[)#]");
    targets.extend(page.all(r"\b((?:references|scripts)/[\w./-]*\w)"));
    targets.retain(|target| !folder.join(target).exists());
    targets
}

#[test]
fn links_references_and_scripts_exist() {
    let mistakes = [
        "[a](gone.md#top)",
        "Read references/gh-usage.md.",
        "`sh scripts/gone.sh`",
    ];
    holds(broken_links, &mistakes.map(|text| (SKILL, text)));
}

/// A path is checked up to its first `*` or `<placeholder>`.
fn unknown_paths(project: &Sandbox, page: &Page) -> Vec<String> {
    let mut paths = page.all(r"(\.claude/[\w./-]*[\w/])");
    let is_listed = |path: &str| READ_IF_PRESENT.iter().any(|known| path.starts_with(known));
    paths.retain(|path| !project.exists(path) && !is_listed(path));
    paths
}

#[test]
fn harness_paths_are_installed_or_read() {
    holds(
        unknown_paths,
        &[
            (SKILL, "`.claude/docs/DESIGN.md`"),
            (SKILL, "Write `.claude/handoffs/<topic>.md`."),
            (SKILL, "`.claude/context/<name>.json`"),
        ],
    );
}

#[test]
fn checkpoints_and_handoffs_can_be_committed() {
    let project = built();
    for folder in MADE_BY_SKILLS {
        project
            .sh(&format!("git check-ignore {folder}note.md"))
            .exits(1);
    }
    project.sh("git check-ignore .claude/state/note.md").ok();
}

fn is_package(project: &Sandbox, name: &str) -> bool {
    project.json(".claude/orchestra.json")["installed_packages"]
        .as_array()
        .unwrap()
        .contains(&name.into())
}

/// A word that is no name belongs in `OTHER_WORDS`.
fn unknown_names(project: &Sandbox, page: &Page) -> Vec<String> {
    let is_agent = |name: &str| project.exists(&format!(".claude/agents/{name}.md"));
    let is_skill = |name: &str| project.exists(&format!(".claude/skills/{name}/SKILL.md"));
    let is_other = |name: &str| OTHER_WORDS.split_whitespace().any(|word| word == name);
    let mut names = page.all("`([a-z][a-z0-9-]*)`");
    names.retain(|name| {
        !(is_agent(name) || is_skill(name) || is_other(name) || is_package(project, name))
    });
    names.extend(
        page.all("`([a-z-]+)` skill")
            .into_iter()
            .filter(|name| !is_skill(name)),
    );
    names.extend(
        page.all("orchex (?:delegate|route --agent) ([a-z][a-z-]*)")
            .into_iter()
            .filter(|name| !is_agent(name)),
    );
    names
}

#[test]
fn agents_and_skills_that_are_named_exist() {
    let mistakes = [
        "Ask `evaluator`.",
        "Ask `test-reviewer`.",
        "the `planner` skill",
        "`orchex delegate review`",
    ];
    holds(unknown_names, &mistakes.map(|text| (SKILL, text)));
}

fn silent_on_when(_: &Sandbox, page: &Page) -> Vec<String> {
    let description = page.field("description").unwrap_or_default();
    let says_when = Regex::new(r"\. Use (when|before|after|for) \S+ \S+")
        .unwrap()
        .is_match(&description);
    let is_listed = page.is_agent() || page.path.ends_with("/SKILL.md");
    if is_listed && !says_when {
        vec![description]
    } else {
        Vec::new()
    }
}

#[test]
fn descriptions_say_when_to_use_the_thing() {
    holds(
        silent_on_when,
        &[
            (SKILL, "---\ndescription: Reviews code.\n---\n"),
            (AGENT, "---\nname: planner\n---\n"),
        ],
    );
}

fn missing_tools(_: &Sandbox, page: &Page) -> Vec<String> {
    // This one replaces the client's own, which has every tool.
    if page.path == ".claude/agents/general-purpose.md" {
        return page.field("tools").into_iter().collect();
    }
    let tools = page.field("tools").unwrap_or_default();
    let runs_and_edits = tools.contains("Bash") && tools.contains("Edit");
    let builds_or_researches =
        tools.contains("WebSearch") || (runs_and_edits && !page.path.ends_with("/spec-writer.md"));
    let needed = [
        ("Read", true),
        ("Bash", !page.commands().is_empty()),
        ("Skill", builds_or_researches),
        ("mcp__cocoindex-code", builds_or_researches),
    ];
    let missing = needed
        .into_iter()
        .filter(|(tool, is_needed)| page.is_agent() && *is_needed && !tools.contains(tool));
    missing
        .map(|(tool, _)| format!("`tools` lacks {tool}"))
        .collect()
}

#[test]
fn agents_have_the_tools_that_their_work_needs() {
    holds(
        missing_tools,
        &[
            (AGENT, "---\nname: planner\n---\n"),
            (AGENT, "---\ntools: Read\n---\nRun `orchex sync`."),
            (AGENT, "---\ntools: Read, Edit, Bash, Skill\n---\n"),
            (
                ".claude/agents/general-purpose.md",
                "---\ntools: Read\n---\n",
            ),
        ],
    );
}

#[test]
fn every_name_of_the_python_tool_is_there() {
    let project = built();
    let kinds = [
        (ORIGINAL_SKILLS, "skills", "/SKILL.md", 15),
        (ORIGINAL_RULES, "rules", ".md", 13),
        (ORIGINAL_AGENTS, "agents", ".md", 28),
    ];
    for (names, folder, ending, count) in kinds {
        assert_eq!(names.split_whitespace().count(), count);
        for name in names.split_whitespace() {
            assert!(
                project.exists(&format!(".claude/{folder}/{name}{ending}")),
                "{name} is not among the {folder}"
            );
        }
    }
    for name in ORIGINAL_PACKAGES.split_whitespace() {
        assert!(
            is_package(&project, name),
            "{name} is not among the packages"
        );
    }
}
