//! The commands that build, test and lint a project, as the manifests in its root give them.
//!
//! A manifest only chooses among fixed commands, so none of its text reaches the model. One that
//! cannot be read gives none.

use serde_json::Value;

use crate::base::edit::toml;
use crate::base::json;
use crate::clients::ProjectView;

#[derive(Clone, Copy, PartialEq)]
enum Job {
    Build,
    Test,
    Lint,
}

impl Job {
    const ALL: [Self; 3] = [Self::Build, Self::Test, Self::Lint];

    fn title(self) -> &'static str {
        match self {
            Self::Build => "Build",
            Self::Test => "Test",
            Self::Lint => "Lint",
        }
    }

    /// What a script or a target for it is usually called.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Build => &["build"],
            Self::Test => &["test", "tests", "test:unit"],
            Self::Lint => &["lint", "typecheck", "type-check"],
        }
    }
}

type Commands = Vec<(Job, String)>;

/// A Markdown list, which is empty where nothing is known.
pub fn list(project: &dyn ProjectView) -> String {
    let root = Root(project);
    let mut found = root.make();
    // A target of the Makefile wraps the language's own command, with the flags that it needs.
    let mut by_language = [root.node(), root.cargo(), root.python(), root.go()].concat();
    by_language.retain(|(job, _)| found.iter().all(|(wrapped, _)| wrapped != job));
    found.extend(by_language);

    let mut lines = Vec::new();
    for job in Job::ALL {
        let own = found.iter().filter(|(its_job, _)| *its_job == job);
        let own: Vec<String> = own.map(|(_, command)| format!("`{command}`")).collect();
        if !own.is_empty() {
            lines.push(format!("- {}: {}\n", job.title(), own.join(", ")));
        }
    }
    lines.concat()
}

struct Root<'a>(&'a dyn ProjectView);

impl Root<'_> {
    fn has(&self, file: &str) -> bool {
        matches!(self.0.reader().stat(&self.0.path(file)), Ok(Some(_)))
    }

    fn text(&self, file: &str) -> Option<String> {
        self.0.reader().text(&self.0.path(file)).ok()?
    }

    fn toml(&self, file: &str) -> Option<Value> {
        toml::read(file, &self.text(file)?).ok()
    }

    fn make(&self) -> Commands {
        let files = ["GNUmakefile", "makefile", "Makefile"];
        let text = files.iter().find_map(|file| self.text(file));
        let mut targets = Vec::new();
        for line in text.as_deref().unwrap_or_default().lines() {
            if let Some((names, rest)) = line.split_once(':')
                && !line.starts_with('\t')
                && !names.contains(['=', '#'])
                && !rest.trim_start_matches(':').starts_with('=')
            {
                targets.extend(names.split_whitespace());
            }
        }
        named("make", |name| targets.contains(&name))
    }

    fn node(&self) -> Commands {
        let text = self.text("package.json").unwrap_or_default();
        let manifest: Value = serde_json::from_str(&text).unwrap_or_default();
        if manifest.is_null() {
            return Vec::new();
        }
        let managers = [
            ("pnpm", "pnpm-lock.yaml"),
            ("pnpm", "pnpm-workspace.yaml"),
            ("yarn", "yarn.lock"),
            ("bun", "bun.lock"),
            ("bun", "bun.lockb"),
            ("npm", "package-lock.json"),
        ];
        let stated = manifest["packageManager"].as_str().unwrap_or_default();
        let manager = managers
            .iter()
            .find(|(name, _)| stated.split('@').next() == Some(name))
            .or_else(|| managers.iter().find(|(_, file)| self.has(file)))
            .map_or("npm", |(name, _)| name);

        let has_script = |name: &str| {
            // `npm init` writes a test script that only fails.
            let script = manifest["scripts"][name].as_str();
            script.is_some_and(|script| !script.contains("no test specified"))
        };
        let mut commands = named(&format!("{manager} run"), has_script);
        // `bun test` would start bun's own runner instead of the script.
        for (_, command) in &mut commands {
            if manager != "bun" && command.ends_with(" run test") {
                *command = format!("{manager} test");
            }
        }
        commands
    }

    fn cargo(&self) -> Commands {
        let Some(manifest) = self.toml("Cargo.toml") else {
            return Vec::new();
        };
        let all = manifest.get("workspace").map_or("", |_| " --workspace");
        vec![
            (Job::Build, format!("cargo build{all}")),
            (Job::Test, format!("cargo test{all}")),
            (Job::Lint, format!("cargo clippy{all}")),
        ]
    }

    fn python(&self) -> Commands {
        let Some(manifest) = self.toml("pyproject.toml") else {
            return Vec::new();
        };
        let configures = |tool: &str| manifest["tool"].get(tool).is_some();
        let manager = ["uv", "poetry", "pdm"]
            .into_iter()
            .find(|name| self.has(&format!("{name}.lock")) || configures(name));
        let run = manager.map_or(String::new(), |name| format!("{name} run "));

        let mut commands = Vec::new();
        if manifest.get("build-system").is_some() {
            let builder = manager.unwrap_or("python -m");
            commands.push((Job::Build, format!("{builder} build")));
        }
        for (job, tool, arguments, own_file) in [
            (Job::Test, "pytest", "", "pytest.ini"),
            (Job::Lint, "ruff", " check .", "ruff.toml"),
            (Job::Lint, "flake8", "", ".flake8"),
            (Job::Lint, "mypy", " .", "mypy.ini"),
        ] {
            if configures(tool) || depends_on(&manifest, tool) || self.has(own_file) {
                commands.push((job, format!("{run}{tool}{arguments}")));
            }
        }
        commands
    }

    fn go(&self) -> Commands {
        if !self.has("go.mod") {
            return Vec::new();
        }
        let is_configured = |ending: &&str| self.has(&format!(".golangci.{ending}"));
        let lint = if ["yml", "yaml", "toml", "json"].iter().any(is_configured) {
            "golangci-lint run"
        } else {
            "go vet ./..."
        };
        vec![
            (Job::Build, "go build ./...".into()),
            (Job::Test, "go test ./...".into()),
            (Job::Lint, lint.into()),
        ]
    }
}

/// `RUNNER NAME` for each usual name that the project defines.
fn named(runner: &str, is_defined: impl Fn(&str) -> bool) -> Commands {
    let mut commands = Vec::new();
    for job in Job::ALL {
        for name in job.names().iter().filter(|name| is_defined(name)) {
            commands.push((job, format!("{runner} {name}")));
        }
    }
    commands
}

/// Each tool has its own tables of dependencies: lists of requirements, or Poetry's maps by name.
fn depends_on(pyproject: &Value, package: &str) -> bool {
    let is_it = |requirement: &str| {
        let ends_name = |c: char| !c.is_alphanumeric() && !"-_".contains(c);
        requirement.split(ends_name).next() == Some(package)
    };
    json::leaves(pyproject).iter().any(|(keys, value)| {
        let mut listed = value.as_array().into_iter().flatten();
        keys.iter().any(|key| key.contains("dependenc"))
            && (keys.iter().any(|key| key == package)
                || listed.any(|entry| entry.as_str().is_some_and(is_it)))
    })
}
