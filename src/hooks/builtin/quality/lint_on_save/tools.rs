//! The formatters and linters that can run, and how a project shows that it uses one.

use std::fs;
use std::path::Path;

use regex_lite::Regex;

use super::findings::Report;
use super::ignored::List;
use Sign::{Holding, Named, Runs};

/// In an argument, these stand for the file's path and for its Rust edition.
pub const FILE: &str = "{file}";
pub const EDITION: &str = "{edition}";

pub struct Tool<Job> {
    pub program: &'static str,
    /// In groups, so that several tools can share one.
    extensions: &'static [&'static [&'static str]],
    /// Each shows that the project uses it for this job.
    pub signs: &'static [Sign],
    /// Each shows that it does not, whatever lies further up.
    pub off: &'static [Sign],
    pub ignores: &'static [List],
    pub arguments: &'static [&'static str],
    pub job: Job,
}

/// A formatter reads stdin and prints the result. Given a path, it could not judge the former text,
/// and rustfmt would also rewrite every module below the file.
pub struct Format {
    /// These count only where no formatter has a clearer sign, and none of `unless` is found.
    pub hints: &'static [Sign],
    pub unless: &'static [Sign],
    /// For a tool that heeds its own list of files only when it is given a path: the arguments that
    /// succeed if it would leave that file as it is.
    pub check: &'static [&'static str],
}

/// A linter gets the files after its arguments.
pub struct Lint {
    pub report: Report,
}

pub enum Sign {
    /// Any file whose name starts with this.
    Named(&'static str),
    /// Such a file, where it also matches the regular expression.
    Holding(&'static str, &'static str),
    /// A match in one of the files that hold a project's commands.
    Runs(&'static str),
}

const COMMAND_FILES: [&str; 10] = [
    "Makefile",
    "justfile",
    "Justfile",
    "Taskfile.",
    "tox.ini",
    "noxfile.py",
    "pyproject.toml",
    "package.json",
    ".pre-commit-config.",
    "lefthook.",
];

impl Sign {
    pub fn is_in(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let holds = |pattern| {
            let text = fs::read_to_string(file).unwrap_or_default();
            Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(&text))
        };
        match *self {
            Named(start) => name.starts_with(start) && file.is_file(),
            Holding(start, pattern) => name.starts_with(start) && file.is_file() && holds(pattern),
            Runs(pattern) => {
                let is_workflow = file.parent().is_some_and(|it| it.ends_with("workflows"));
                (is_workflow || COMMAND_FILES.iter().any(|start| name.starts_with(start)))
                    && file.is_file()
                    && holds(pattern)
            }
        }
    }
}

impl<Job> Tool<Job> {
    pub fn handles(&self, extension: &str) -> bool {
        self.extensions.iter().any(|it| it.contains(&extension))
    }
}

pub fn any_handles(extension: &str) -> bool {
    FORMATTERS.iter().any(|tool| tool.handles(extension))
}

const PYTHON: &[&str] = &["py", "pyi"];
const JAVASCRIPT: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];
const JSON: &[&str] = &["json", "jsonc"];
const SHELL: &[&str] = &["sh", "bash"];

const RUFF_CONFIGS: &[Sign] = &[
    Named("ruff.toml"),
    Named(".ruff.toml"),
    Holding("pyproject.toml", r"(?m)^\s*\[tool\.ruff"),
];
const RUFF_LINT_KEY: &str = r"(?m)^\s*(\[?lint\b|(extend-)?(select|ignore)\s*=)";
const RUFF_TABLE_WITH_LINT_KEY: &str =
    r"\[tool\.ruff\].*\n(([^\[\n].*)?\n)*(lint\.|(extend-)?(select|ignore)\b)";
const RUFF_EXCLUDES: &[List] = &[
    List::Globs("pyproject.toml", "/tool/ruff/exclude"),
    List::Globs("pyproject.toml", "/tool/ruff/extend-exclude"),
    List::Globs("ruff.toml", "/exclude"),
    List::Globs("ruff.toml", "/extend-exclude"),
    List::Globs(".ruff.toml", "/exclude"),
    List::Globs(".ruff.toml", "/extend-exclude"),
];

const FORMATTER: Tool<Format> = Tool {
    program: "",
    extensions: &[],
    signs: &[],
    off: &[],
    ignores: &[],
    arguments: &[],
    job: Format {
        hints: &[],
        unless: &[],
        check: &[],
    },
};

/// dprint formats only the languages whose plugin its config names.
macro_rules! dprint {
    ($extensions:expr, $plugin:literal) => {
        Tool {
            program: "dprint",
            extensions: &[$extensions],
            signs: &[
                Holding("dprint.json", concat!($plugin, r#"[^"]*\.(wasm|json)"#)),
                Holding(".dprint.json", concat!($plugin, r#"[^"]*\.(wasm|json)"#)),
            ],
            arguments: &["fmt", "--stdin", FILE],
            ..FORMATTER
        }
    };
}

/// A file gets one: that with the nearest sign, and among those the first.
pub const FORMATTERS: &[Tool<Format>] = &[
    dprint!(JAVASCRIPT, "(typescript|biome|prettier|oxc)"),
    dprint!(JSON, "(json|biome|prettier)"),
    dprint!(&["md"], "(markdown|prettier)"),
    dprint!(&["yaml", "yml"], "(yaml|prettier)"),
    dprint!(&["css", "scss"], "(malva|prettier)"),
    dprint!(&["toml"], "toml"),
    dprint!(PYTHON, "ruff"),
    Tool {
        program: "ruff",
        extensions: &[PYTHON],
        signs: &[
            Holding(
                "pyproject.toml",
                r"(?m)^\s*(\[tool\.ruff\.format|format\.[a-z-]+\s*=)",
            ),
            Holding("ruff.toml", r"(?m)^\s*\[?format\b"),
            Holding(".ruff.toml", r"(?m)^\s*\[?format\b"),
            Runs(r#"(?m)^[^#\n]*\bruff[-"', ]+format\b"#),
        ],
        ignores: RUFF_EXCLUDES,
        arguments: &["format", "--force-exclude", "--stdin-filename", FILE],
        job: Format {
            hints: RUFF_CONFIGS,
            unless: &[
                Holding("pyproject.toml", r"\[tool\.(ruff\.lint|yapf|autopep8)"),
                Holding("pyproject.toml", RUFF_TABLE_WITH_LINT_KEY),
                Holding("ruff.toml", RUFF_LINT_KEY),
                Holding(".ruff.toml", RUFF_LINT_KEY),
                Named(".style.yapf"),
                Holding("pyproject.toml", BLACK_DEPENDENCY),
                Holding("requirements", BLACK_DEPENDENCY),
            ],
            check: &[],
        },
        ..FORMATTER
    },
    Tool {
        program: "black",
        extensions: &[PYTHON],
        signs: &[
            Holding("pyproject.toml", r"(?m)^\s*\[tool\.black\]"),
            Runs(r"(?m)^[^#\n]*(\bid: *black\b|\bpsf/black|\bblack +(\.|--check))"),
        ],
        ignores: &[
            List::Pattern("pyproject.toml", "/tool/black/exclude"),
            List::Pattern("pyproject.toml", "/tool/black/extend-exclude"),
            List::Pattern("pyproject.toml", "/tool/black/force-exclude"),
        ],
        arguments: &["--quiet", "--stdin-filename", FILE, "-"],
        job: Format {
            hints: &[
                Holding("pyproject.toml", BLACK_DEPENDENCY),
                Holding("requirements", BLACK_DEPENDENCY),
            ],
            unless: &[],
            check: &[],
        },
        ..FORMATTER
    },
    Tool {
        program: "biome",
        extensions: &[JAVASCRIPT, JSON, &["css"]],
        signs: &[Named("biome.json")],
        off: &[Holding(
            "biome.json",
            r#""formatter"\s*:\s*\{[^{}]*"enabled"\s*:\s*false"#,
        )],
        arguments: &["format", "--colors=off", "--stdin-file-path", FILE],
        job: Format {
            hints: &[],
            unless: &[],
            check: &["format", "--no-errors-on-unmatched"],
        },
        ..FORMATTER
    },
    Tool {
        program: "prettier",
        extensions: &[
            JAVASCRIPT,
            JSON,
            &["css", "scss", "html", "md", "yaml", "yml", "vue"],
        ],
        signs: &[
            Named(".prettierrc"),
            Named("prettier.config."),
            Holding("package.json", r#""prettier"\s*:\s*\{|\bprettier +[-.]"#),
        ],
        ignores: &[List::File(".prettierignore")],
        arguments: &["--stdin-filepath", FILE],
        job: Format {
            hints: &[Holding("package.json", r#""prettier""#)],
            unless: &[],
            check: &[],
        },
        ..FORMATTER
    },
    // Older versions lack the flag, so it is passed only where it matters.
    Tool {
        program: "shfmt",
        extensions: &[SHELL],
        signs: &[Holding(".editorconfig", r"(?m)^\s*ignore\s*=\s*true")],
        arguments: &["--apply-ignore", "--filename", FILE],
        ..FORMATTER
    },
    Tool {
        program: "shfmt",
        extensions: &[SHELL],
        signs: &[Holding(".editorconfig", r"shell_variant|\*\.sh")],
        arguments: &["--filename", FILE],
        ..FORMATTER
    },
    Tool {
        program: "gofmt",
        extensions: &[&["go"]],
        signs: &[Named("go.mod")],
        ..FORMATTER
    },
    Tool {
        program: "rustfmt",
        extensions: &[&["rs"]],
        signs: &[
            Named("rustfmt.toml"),
            Named(".rustfmt.toml"),
            Named("Cargo.toml"),
        ],
        ignores: &[
            List::Globs("rustfmt.toml", "/ignore"),
            List::Globs(".rustfmt.toml", "/ignore"),
        ],
        arguments: &["--edition", EDITION],
        ..FORMATTER
    },
];

/// Not the `profile = "black"` of isort.
const BLACK_DEPENDENCY: &str = r#"(?m)(^\s*|[\[,]\s*)["']?black\s*(["'\[=<>~]|$)"#;

pub const LINTERS: &[Tool<Lint>] = &[
    Tool {
        program: "ruff",
        extensions: &[PYTHON],
        signs: RUFF_CONFIGS,
        off: &[],
        ignores: RUFF_EXCLUDES,
        // A config may turn fixes on.
        arguments: &[
            "check",
            "--no-fix",
            "--no-fix-only",
            "--no-cache",
            "--quiet",
            "--force-exclude",
            "--output-format=concise",
        ],
        job: Lint {
            report: Report::Lines,
        },
    },
    Tool {
        program: "biome",
        extensions: &[JAVASCRIPT, JSON, &["css"]],
        signs: &[Named("biome.json")],
        off: &[],
        ignores: &[],
        arguments: &[
            "lint",
            "--reporter=github",
            "--max-diagnostics=1000",
            "--no-errors-on-unmatched",
        ],
        job: Lint {
            report: Report::Annotations,
        },
    },
    Tool {
        program: "eslint",
        extensions: &[JAVASCRIPT],
        signs: &[
            Named("eslint.config."),
            Named(".eslintrc"),
            Holding("package.json", r#""eslintConfig""#),
        ],
        off: &[],
        ignores: &[List::File(".eslintignore")],
        arguments: &["--format", "json"],
        job: Lint {
            report: Report::EslintJson,
        },
    },
    Tool {
        program: "shellcheck",
        extensions: &[SHELL],
        signs: &[Named(".shellcheckrc"), Named("shellcheckrc")],
        off: &[],
        ignores: &[],
        arguments: &["--format", "gcc"],
        job: Lint {
            report: Report::Lines,
        },
    },
];
