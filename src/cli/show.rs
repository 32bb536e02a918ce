//! `show`: a package, skill, agent, rule or command, with its context cost and what it runs.

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::json;

use super::Exit;
use super::args::Common;
use super::list::{self, About};
use crate::base::diagnostic::Diagnostic;
use crate::base::{json, ui};
use crate::catalog::manifest::command_line;
use crate::catalog::package::Package;
use crate::hooks::handler::{Action, Handler};
use crate::model::item::{Body, Item, Kind};
use crate::ops::offer::{Entry, Shelf};
use crate::ops::workspace::Workspace;
use crate::render::preview;
use crate::routing::{self, Routes};

#[derive(Serialize)]
struct ShowJson<'a> {
    packages: &'a [Shown<'a>],
    items: &'a [Entry],
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    about: About<'a>,
    installed: bool,
    context_tokens: usize,
    items: Vec<Entry>,
    runs: Vec<Runnable>,
    permissions: &'a json::Map,
    vars: Vec<ShownVariable<'a>>,
}

#[derive(Serialize)]
struct ShownVariable<'a> {
    name: &'a str,
    description: &'a str,
    /// `None` for a required one.
    default: Option<String>,
}

#[derive(Serialize)]
struct Runnable {
    kind: &'static str,
    /// For a hook, the `PACKAGE/HOOK` that `disable` takes.
    name: String,
    events: Vec<String>,
    command: String,
}

impl Runnable {
    fn new(kind: &'static str, name: &str, command: String) -> Self {
        Self {
            kind,
            name: name.into(),
            events: Vec::new(),
            command,
        }
    }
}

pub fn run(common: &Common, name: &str) -> Result<Exit> {
    let workspace = Workspace::open(&common.project()?)?;
    let mut shelf = Shelf::open(&workspace)?;
    let offer = shelf.resolved.catalog.offer();
    let all = shelf.entries(&offer.packages);
    let items: Vec<Entry> = all
        .iter()
        .filter(|it| it.answers_to(name))
        .cloned()
        .collect();

    let mut packages = Vec::new();
    for package in &offer.packages {
        let has_hook = Handler::of([package], None)
            .flatten()
            .any(|it| it.id == name);
        if package.name == name || package.id().to_string() == name || has_hook {
            packages.push(describe(package, &mut shelf)?);
        }
    }
    list::warn_of_faults(&workspace, &offer);
    if packages.is_empty() && items.is_empty() {
        let known = offer.packages.iter().map(|it| &it.name);
        let known = known.chain(all.iter().map(|it| &it.name));
        let mut fault = Diagnostic::unknown("package, skill, agent or rule", name, known);
        // `skills/NAME`, `PACKAGE/NAME` and `SOURCE/PACKAGE` have a slash too.
        let start = name.split('/').next().unwrap_or_default();
        let is_known = Kind::ALL.into_iter().any(|kind| kind.folder() == start)
            || offer
                .packages
                .iter()
                .any(|it| it.name == start || it.source.name == start);
        if !is_known && let Some(hint) = list::hint_for_address(name) {
            fault = fault.help(hint);
        }
        bail!(fault);
    }

    if common.json {
        ui::json(&ShowJson {
            packages: &packages,
            items: &items,
        });
        return Ok(Exit::DONE);
    }
    for package in &packages {
        print_package(package);
    }
    for item in &items {
        print_item(item, &shelf);
    }
    Ok(Exit::DONE)
}

fn describe<'a>(package: &'a Package, shelf: &mut Shelf) -> Result<Shown<'a>> {
    let items = shelf.of(package);
    let installed = shelf.has(package);
    let loading = items.iter().filter(|item| item.installed || !installed);
    let mut runs = hooks(package)?;
    for item in servers(package, shelf)? {
        if let Body::Server(server) = &item.body {
            let definition = &server.definition;
            let command = definition.url.clone();
            let command = command.unwrap_or_else(|| command_line(&json!(definition)));
            runs.push(Runnable::new("mcp server", &item.name, command));
        }
    }
    for script in package.manifest.scripts.iter() {
        let command = "only with `orchex run`".into();
        runs.push(Runnable::new("script", &script.path, command));
    }
    let vars = package.manifest.vars.iter();
    let vars = vars.map(|(name, variable)| ShownVariable {
        name,
        description: &variable.description,
        default: variable.default.as_ref().map(ToString::to_string),
    });
    Ok(Shown {
        vars: vars.collect(),
        about: About::package(package),
        installed,
        context_tokens: loading.map(|item| item.context_tokens).sum(),
        items,
        runs,
        permissions: &package.manifest.permissions,
    })
}

/// Config can add a server, so they are rendered as if this were the one installed package.
fn servers(package: &Package, shelf: &mut Shelf) -> Result<Vec<Item>> {
    let resolved = &mut shelf.resolved;
    let alone = resolved.catalog.find(&package.id(), None)?;
    let installed = std::mem::replace(&mut resolved.packages, alone);
    let servers = preview::servers(resolved);
    resolved.packages = installed;
    servers
}

fn hooks(package: &Package) -> Result<Vec<Runnable>> {
    let mut hooks: Vec<Runnable> = Vec::new();
    let mut add = |name: &str, event: &str, command: String| {
        let is_same = |it: &Runnable| it.name == name && it.command == command;
        let index = hooks.iter().position(is_same).unwrap_or(hooks.len());
        if index == hooks.len() {
            hooks.push(Runnable::new("hook", name, command));
        }
        let events = &mut hooks[index].events;
        if !events.iter().any(|known| known == event) {
            events.push(event.into());
        }
    };
    for handler in Handler::of([package], None) {
        let handler = handler?;
        let command = match &handler.action {
            Action::Builtin(_) => "built in".into(),
            Action::Script(path) => path.display().to_string(),
            Action::Shell(line) => line.clone(),
        };
        add(&handler.id, handler.event.as_str(), command);
    }
    for (event, groups) in &package.manifest.settings_hooks {
        let lists = groups.iter().filter_map(|it| it.get("hooks")?.as_array());
        for handler in lists.flatten() {
            add("settings.json", event, command_line(handler));
        }
    }
    Ok(hooks)
}

fn print_package(shown: &Shown) {
    let about = &shown.about;
    let title = format!("{} {}", about.name, about.version);
    let (title, state) = (title.trim(), state(shown.installed));
    ui::paragraph(&format!("{title}: package from {}, {state}", about.source));
    let depends: Vec<String> = about.depends.iter().map(ToString::to_string).collect();
    let tokens = shown.context_tokens;
    let mut facts = vec![
        ("About", about.description.into()),
        ("Depends on", depends.join(", ")),
        ("Context", format!("about {tokens} tokens in every request")),
    ];
    for (key, rules) in shown.permissions {
        let rules = match rules.as_array() {
            Some(list) => list.iter().map(json::plain).collect(),
            None => vec![json::plain(rules)],
        };
        facts.push(("Permissions", format!("{key}: {}", rules.join(", "))));
    }
    print_facts(facts);

    let mut items = Vec::new();
    for item in &shown.items {
        let tokens = item.context_tokens.to_string();
        let cells = [&item.name, item.kind, &tokens, &item.description];
        items.push(cells.map(String::from).into());
    }
    print_table(&["NAME", "KIND", "TOKENS", "DESCRIPTION"], &items);
    let mut vars = Vec::new();
    for var in &shown.vars {
        let default = var.default.as_deref().unwrap_or("(required)");
        vars.push(
            [var.name, default, var.description]
                .map(String::from)
                .into(),
        );
    }
    print_table(&["VARIABLE", "DEFAULT", "DESCRIPTION"], &vars);
    let mut runs = Vec::new();
    for one in &shown.runs {
        let events = one.events.join(", ");
        let cells = [&one.name, one.kind, &one.command, &events];
        runs.push(cells.map(String::from).into());
    }
    print_table(&["RUNS", "KIND", "COMMAND", "EVENTS"], &runs);
}

fn print_item(item: &Entry, shelf: &Shelf) {
    let home = item.package.as_deref().unwrap_or("no package");
    let state = state(item.installed);
    ui::paragraph(&format!("{}: {} in {home}, {state}", item.name, item.kind));
    let mut context = format!("about {} tokens in every request", item.context_tokens);
    if item.tokens_on_use > 0 {
        context = format!("{context}, and {} when it is used", item.tokens_on_use);
    }
    let mut facts = vec![
        ("About", item.description.clone()),
        ("Context", context),
        ("Tools", item.tools.join(", ")),
        ("Files", item.files.join(", ")),
    ];
    facts.extend(item.runs.iter().map(|line| ("Runs", line.clone())));
    if item.kind == "agent" && shelf.resolved.is_enabled(routing::PACKAGE) {
        let routes: Routes = shelf.resolved.config(routing::PACKAGE);
        facts.push(("Route", routes.route(&item.name, None).reason));
    }
    print_facts(facts);
}

fn state(installed: bool) -> &'static str {
    if installed {
        "installed"
    } else {
        "not installed"
    }
}

fn print_facts(facts: Vec<(&str, String)>) {
    let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
    let rows = known.map(|(title, value)| vec![format!("{title}:"), value]);
    print_table(&[], &rows.collect::<Vec<_>>());
}

fn print_table(header: &[&str], rows: &[Vec<String>]) {
    if !rows.is_empty() {
        ui::table(header, rows);
        ui::out("");
    }
}
