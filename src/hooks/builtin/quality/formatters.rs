//! The formatters and linters that can run on save, and how a project shows that it uses one.

use std::fs;
use std::path::Path;

const JAVASCRIPT: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];
const SHELL: &[&str] = &["sh", "bash"];

pub struct Formatter {
    pub program: &'static str,
    /// In groups, so that several formatters can share one.
    extensions: &'static [&'static [&'static str]],
    configured_by: &'static [ConfigFile],
    /// The arguments of each run. A run that fails ends them.
    pub runs: &'static [&'static [&'static str]],
    pub input: Input,
}

/// How the file reaches the program.
#[derive(Clone, Copy)]
pub enum Input {
    Path,
    /// Through stdin, with `--edition`. Given a path, rustfmt would also rewrite every module below
    /// that file.
    RustSource,
}

enum ConfigFile {
    /// Any file whose name starts with this.
    Named(&'static str),
    /// Such a file, where it also holds the second text.
    Holding(&'static str, &'static str),
}

use ConfigFile::{Holding, Named};

/// In the order in which they run.
pub const ALL: &[Formatter] = &[
    Formatter {
        program: "ruff",
        extensions: &[&["py", "pyi"]],
        configured_by: &[
            Named("ruff.toml"),
            Named(".ruff.toml"),
            Holding("pyproject.toml", "[tool.ruff"),
        ],
        // An import is often added one edit before its use, so an unused one (F401) stays.
        runs: &[
            &["format", "--quiet", "--force-exclude"],
            &[
                "check",
                "--quiet",
                "--force-exclude",
                "--fix",
                "--unfixable",
                "F401",
            ],
        ],
        input: Input::Path,
    },
    Formatter {
        program: "biome",
        extensions: &[JAVASCRIPT, &["json", "jsonc", "css"]],
        configured_by: &[Named("biome.json")],
        runs: &[&["check", "--write", "--no-errors-on-unmatched"]],
        input: Input::Path,
    },
    Formatter {
        program: "prettier",
        extensions: &[
            JAVASCRIPT,
            &["css", "scss", "html", "json", "md", "yaml", "yml", "vue"],
        ],
        configured_by: &[
            Named(".prettierrc"),
            Named("prettier.config."),
            Holding("package.json", "\"prettier\""),
        ],
        runs: &[&["--write", "--log-level", "warn"]],
        input: Input::Path,
    },
    Formatter {
        program: "eslint",
        extensions: &[JAVASCRIPT],
        configured_by: &[
            Named("eslint.config."),
            Named(".eslintrc"),
            Holding("package.json", "\"eslintConfig\""),
        ],
        runs: &[&["--fix"]],
        input: Input::Path,
    },
    Formatter {
        program: "shfmt",
        extensions: &[SHELL],
        configured_by: &[
            Holding(".editorconfig", "shell_variant"),
            Holding(".editorconfig", "*.sh"),
        ],
        runs: &[&["-w"]],
        input: Input::Path,
    },
    Formatter {
        program: "shellcheck",
        extensions: &[SHELL],
        configured_by: &[Named(".shellcheckrc"), Named("shellcheckrc")],
        runs: &[&["--format", "gcc"]],
        input: Input::Path,
    },
    Formatter {
        program: "gofmt",
        extensions: &[&["go"]],
        configured_by: &[Named("go.mod")],
        runs: &[&["-w"]],
        input: Input::Path,
    },
    Formatter {
        program: "rustfmt",
        extensions: &[&["rs"]],
        configured_by: &[
            Named("rustfmt.toml"),
            Named(".rustfmt.toml"),
            Named("Cargo.toml"),
        ],
        runs: &[&[]],
        input: Input::RustSource,
    },
];

impl Formatter {
    pub fn handles(&self, extension: &str) -> bool {
        self.extensions
            .iter()
            .any(|group| group.contains(&extension))
    }

    pub fn is_configured_by(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        self.configured_by.iter().any(|config| match config {
            Named(start) => name.starts_with(start) && file.is_file(),
            Holding(start, needle) => {
                name.starts_with(start)
                    && file.is_file()
                    && fs::read_to_string(file).is_ok_and(|text| text.contains(needle))
            }
        })
    }
}
