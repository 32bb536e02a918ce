//! The hooks of package `quality-gates`.

pub mod context_hints;
pub mod lint_on_save;
pub mod reminders;
pub mod stop_summary;
pub mod tampering;
pub mod test_result;

use serde::Deserialize;

use crate::base::path::RelPath;
use crate::hooks::context::Context;

pub const PACKAGE: &str = "quality-gates";

const CODE_EXTENSIONS: [&str; 17] = [
    "py", "js", "jsx", "mjs", "ts", "tsx", "go", "rs", "java", "kt", "rb", "php", "c", "cc", "cpp",
    "cs", "swift",
];

/// A threshold of 0 switches its hint off.
#[derive(Default, Deserialize)]
struct Settings {
    lint_on_save: bool,
    read_line_threshold: usize,
    review_file_threshold: usize,
    review_line_threshold: usize,
    test_file_threshold: usize,
    test_line_threshold: usize,
    block_on_failed_test: bool,
}

impl Settings {
    fn of(context: &Context) -> Self {
        context.resolved.config(PACKAGE)
    }
}

pub fn is_code(file: &str) -> bool {
    file.rsplit_once('.')
        .is_some_and(|(_, extension)| CODE_EXTENSIONS.contains(&extension))
}

/// A test, a folder of tests, or a glob over them.
pub fn is_test_path(path: &RelPath) -> bool {
    let by_name = path.name().starts_with("test_")
        || ["_test", ".test", ".spec", "_spec", "Test"]
            .iter()
            .any(|end| path.stem().ends_with(end));
    let in_folder = path
        .split('/')
        .any(|part| matches!(part, "test" | "tests" | "__tests__" | "spec"));
    let is_scratch = path.split('/').any(|part| {
        matches!(part, "__pycache__" | "node_modules" | "target" | "tmp") || part.starts_with('.')
    });
    (by_name || in_folder) && !is_scratch
}
