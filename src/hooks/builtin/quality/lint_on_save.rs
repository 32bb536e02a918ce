//! Formats and lints an edited file, with the tools that the project has configured and no others.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::Settings;
use crate::base::{disk, process, text};
use crate::hooks::context::Context;
use crate::model::reply::Reply;

const LIMIT: Duration = Duration::from_secs(20);
const SCRIPTS: &str = "js jsx mjs cjs ts tsx mts cts";

struct Tool {
    program: &'static str,
    extensions: &'static [&'static str],
    /// Files that configure it: the start of a name, then perhaps `:` and a text that the file must hold.
    configured_by: &'static [&'static str],
    runs: &'static [&'static str],
}

const TOOLS: [Tool; 8] = [
    Tool {
        program: "ruff",
        extensions: &["py pyi"],
        configured_by: &["ruff.toml", ".ruff.toml", "pyproject.toml:[tool.ruff"],
        // An import is often added one edit before its use, so it is not removed.
        runs: &[
            "format --quiet --force-exclude",
            "check --quiet --force-exclude --fix --unfixable F401",
        ],
    },
    Tool {
        program: "biome",
        extensions: &[SCRIPTS, "json jsonc css"],
        configured_by: &["biome.json"],
        runs: &["check --write --no-errors-on-unmatched"],
    },
    Tool {
        program: "prettier",
        extensions: &[SCRIPTS, "css scss html json md yaml yml vue"],
        configured_by: &[
            ".prettierrc",
            "prettier.config.",
            "package.json:\"prettier\"",
        ],
        runs: &["--write --log-level warn"],
    },
    Tool {
        program: "eslint",
        extensions: &[SCRIPTS],
        configured_by: &[
            "eslint.config.",
            ".eslintrc",
            "package.json:\"eslintConfig\"",
        ],
        runs: &["--fix"],
    },
    Tool {
        program: "shfmt",
        extensions: &["sh bash"],
        configured_by: &[".editorconfig:shell_variant", ".editorconfig:*.sh"],
        runs: &["-w"],
    },
    Tool {
        program: "shellcheck",
        extensions: &["sh bash"],
        configured_by: &[".shellcheckrc", "shellcheckrc"],
        runs: &["--format gcc"],
    },
    Tool {
        program: "gofmt",
        extensions: &["go"],
        configured_by: &["go.mod"],
        runs: &["-w"],
    },
    Tool {
        program: "rustfmt",
        extensions: &["rs"],
        configured_by: &["rustfmt.toml", ".rustfmt.toml", "Cargo.toml"],
        runs: &[""],
    },
];

pub fn run(context: &Context) -> Result<Reply> {
    let Some(file) = context
        .edited()
        .filter(|file| !file.starts_with(".claude/"))
    else {
        return Ok(Reply::default());
    };
    let (path, extension) = (context.project.path(file), file.extension());
    let folders: Vec<&Path> = path
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(&context.project.root))
        .collect();
    let mut tools = TOOLS
        .iter()
        .filter(|tool| {
            tool.extensions
                .iter()
                .any(|list| list.split(' ').any(|known| known == extension))
        })
        .peekable();
    if tools.peek().is_none()
        || !Settings::of(context).lint_on_save
        || !path.is_file()
        || disk::writable(&path).is_err()
    {
        return Ok(Reply::default());
    }
    let nearby: Vec<PathBuf> = folders
        .iter()
        .flat_map(fs::read_dir)
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();

    let mut reply = Reply::default();
    for tool in tools {
        let Some(home) = nearby
            .iter()
            .find(|candidate| configures(tool, candidate))
            .and_then(|config| config.parent())
        else {
            continue;
        };
        let local = folders.iter().flat_map(|folder| {
            ["node_modules/.bin", ".venv/bin"].map(|bin| folder.join(bin).join(tool.program))
        });
        let Some(program) = local
            .chain([tool.program.into()])
            .find_map(|program| which::which(program).ok())
        else {
            if context.session.first_time(tool.program) {
                reply.notices.push(format!(
                    "orchex: this project is set up for {}, which is not installed, so it does not run on save",
                    tool.program
                ));
            }
            continue;
        };
        for arguments in tool.runs {
            let mut command = Command::new(&program);
            command
                .current_dir(home)
                .env("NO_COLOR", "1")
                .args(arguments.split_whitespace());
            let finished = if tool.program == "rustfmt" {
                rustfmt(&mut command, &path, &nearby)?
            } else {
                process::run(command.arg(&path), b"", LIMIT)?
            };
            if !finished.succeeded() {
                let output = text::clip(
                    format!("{}\n{}", finished.stdout, finished.stderr).trim(),
                    3000,
                );
                reply.contexts.push(format!(
                    "[orchex] {} {} on {file}:\n{output}",
                    tool.program,
                    finished.ending()
                ));
                break;
            }
        }
    }
    Ok(reply)
}

fn configures(tool: &Tool, file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    tool.configured_by
        .iter()
        .map(|sign| sign.split_once(':').unwrap_or((sign, "")))
        .any(|(start, needle)| {
            name.starts_with(start)
                && file.is_file()
                && (needle.is_empty()
                    || fs::read_to_string(file).is_ok_and(|text| text.contains(needle)))
        })
}

/// Through stdin: given a path, rustfmt would also rewrite every module below that file.
fn rustfmt(command: &mut Command, path: &Path, nearby: &[PathBuf]) -> Result<process::Finished> {
    let is_manifest = |file: &&PathBuf| {
        ["Cargo.toml", "rustfmt.toml", ".rustfmt.toml"]
            .iter()
            .any(|name| file.ends_with(name))
    };
    let manifests = nearby
        .iter()
        .filter(is_manifest)
        .flat_map(fs::read_to_string)
        .collect::<Vec<_>>()
        .join("\n");
    let edition = manifests
        .lines()
        .filter(|line| line.starts_with("edition"))
        .find_map(|line| line.split(['"', '\'']).nth(1));
    let source = fs::read(path)?;
    let finished = process::run(
        command.args(["--edition", edition.unwrap_or("2021")]),
        &source,
        LIMIT,
    )?;
    let is_usable = finished.succeeded() && finished.is_whole && !finished.stdout.is_empty();
    // A parallel agent may have edited the file meanwhile.
    if is_usable && finished.stdout.as_bytes() != source && fs::read(path)? == source {
        fs::write(path, &finished.stdout)?;
    }
    Ok(finished)
}
