//! `config get` and `config set`.

use anyhow::Result;

use super::args::{Common, Writing};
use super::{Exit, converge};
use crate::author::config::{self, Layered, Setting};
use crate::base::ui;
use crate::resolve::config::Layer;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show merged values, and the layer that each came from
    #[command(after_help = "Example: orchex config get core markers")]
    Get {
        /// An installed package
        package: String,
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
        Command::Get { package, key } => get(common, &package, key.as_deref()),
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
    for warning in &config.warnings {
        ui::warn(warning);
    }

    let lookup = config.get(key)?;
    if common.json {
        ui::json(&lookup);
    } else {
        for setting in &lookup.values {
            print(setting);
        }
    }
    Ok(Exit::DONE)
}

fn print(setting: &Setting) {
    let origin = if setting.layer == Layer::Package {
        setting.layer.to_string()
    } else {
        format!("{}: {}", setting.layer, setting.file)
    };
    ui::out(format_args!(
        "{} = {}  ({origin})",
        setting.key, setting.value
    ));
}
