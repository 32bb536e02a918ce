//! `config get` and `config set`.

use anyhow::Result;
use serde::Serialize;

use super::args::{Common, Writing};
use super::{Exit, changes, converge};
use crate::author::config::{self, Layered, Lookup, Setting};
use crate::base::ui;
use crate::resolve::config::Layer;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show merged values, and the layer that each came from
    #[command(after_help = "Example: orchex config get core markers")]
    Get {
        /// An installed package [default: all of them]
        package: Option<String>,
        /// Keys joined by dots
        key: Option<String>,
    },
    /// Set a value in the project layer, which is committed
    #[command(after_help = "Example: orchex config set core plans_file MEMORY.md")]
    Set {
        /// An installed package
        package: String,
        /// Keys joined by dots
        key: String,
        /// JSON, such as true, 3 or a list; anything else is text. `null` removes the override
        #[arg(allow_hyphen_values = true)]
        value: String,
        #[command(flatten)]
        writing: Writing,
    },
}

pub fn run(common: &Common, command: Command) -> Result<Exit> {
    match command {
        Command::Get { package, key } => match package {
            Some(package) => get(common, &package, key.as_deref()),
            None => get_all(common),
        },
        Command::Set {
            package,
            key,
            value,
            writing,
        } => converge::run(common, writing, |workspace| {
            config::set(workspace, &package, &key, &value)?;
            Ok(String::new())
        }),
    }
}

fn get(common: &Common, package: &str, key: Option<&str>) -> Result<Exit> {
    let config = Layered::load(&common.project()?, package)?;
    changes::warn(&config.warnings);

    let lookup = config.get(key)?;
    if common.json {
        ui::json(&lookup);
    } else {
        for setting in &lookup.values {
            ui::out(line(setting));
        }
    }
    Ok(Exit::DONE)
}

#[derive(Serialize)]
struct AllJson<'a> {
    packages: Vec<Lookup<'a>>,
}

fn get_all(common: &Common) -> Result<Exit> {
    let configs = Layered::load_all(&common.project()?)?;
    let mut warnings: Vec<_> = configs.iter().flat_map(|it| it.warnings.clone()).collect();
    warnings.sort();
    warnings.dedup();
    changes::warn(&warnings);

    let mut packages = Vec::new();
    for config in &configs {
        let lookup = config.get(None)?;
        if !common.json {
            for setting in &lookup.values {
                ui::out(format_args!("{} {}", config.package, line(setting)));
            }
        }
        packages.push(lookup);
    }
    if common.json {
        ui::json(&AllJson { packages });
    }
    Ok(Exit::DONE)
}

fn line(setting: &Setting) -> String {
    let origin = if setting.layer == Layer::Package {
        setting.layer.to_string()
    } else {
        format!("{}: {}", setting.layer, setting.file)
    };
    format!("{} = {}  ({origin})", setting.key, setting.value)
}
