//! Why `check` would fail in another checkout of this project.
//!
//! Only the files that a plan writes are looked at, so a run with nothing to do starts no git.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::transaction::Outcome;
use super::workspace::Workspace;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::{FileData, Shebang};
use crate::base::path::{self, RelPath};
use crate::base::{git, text};
use crate::project::INTENT;
use crate::source::repository::{Index, Mode};

const NAMED_AT_MOST: usize = 3;

/// The files that a plan writes into one work tree, by the names that git has for them.
struct Written<'a> {
    top: &'a Path,
    files: BTreeMap<String, &'a FileData>,
    /// The files of the same work tree that they are made from, and whether each is executable.
    inputs: BTreeMap<String, bool>,
}

pub fn add_warnings(workspace: &Workspace, outcome: &mut Outcome) {
    let mut found = warnings(workspace, outcome);
    outcome.warnings.append(&mut found);
}

fn warnings(workspace: &Workspace, outcome: &Outcome) -> Vec<Diagnostic> {
    let writes = &outcome.plan.writes;
    if writes.is_empty() || workspace.is_leaving() || workspace.project.is_user_tier() {
        return Vec::new();
    }
    let kept = writes.iter().filter(|write| write.data.is_some());
    let outputs = outcome.desired.outputs.keys().map(|slot| &slot.path);
    let mut warnings = path::unportable(kept.map(|write| &write.path), outputs, str::to_owned);

    let root = path::resolve(&workspace.project.root);
    let Some(top) = git::top_of(&root) else {
        return warnings;
    };
    let mut written = Written {
        top,
        files: BTreeMap::new(),
        inputs: BTreeMap::new(),
    };
    let mut folders = HashMap::new();
    for write in writes {
        if let Some(data) = &write.data
            && let Some(name) = name_in_git(top, &root.join(&*write.path), &mut folders)
        {
            written.files.insert(name, data);
        }
    }

    let paths: BTreeSet<_> = writes.iter().map(|write| &write.path).collect();
    let outputs = outcome.desired.outputs.values();
    for output in outputs.filter(|output| paths.contains(&output.slot.path)) {
        let is_executable = output.data().is_some_and(FileData::is_executable);
        for file in output.origin.parts.iter().map(|it| root.join(&it.from)) {
            if let Some(name) = name_in_git(top, &file, &mut folders)
                && file.is_file()
            {
                written.inputs.insert(name, is_executable);
            }
        }
    }
    warnings.extend(new_links(workspace, &paths));

    let intent = name_in_git(top, &root.join(INTENT), &mut folders);
    let mut ignored = written.ignored(intent.as_deref());
    // Whoever keeps the whole harness out of git hears of it once.
    let mut names = ignored.values().flatten();
    if workspace.is_set_up() && names.any(|name| Some(name) == intent.as_ref()) {
        return warnings;
    }
    for ((rule, pattern), names) in &mut ignored {
        names.retain(|name| {
            written.files.remove(name).is_some() || written.inputs.remove(name).is_some()
        });
        let message = format!(
            "`{pattern}` makes git ignore {}, so `orchex check` will fail in a clone",
            text::first_few(names, NAMED_AT_MOST)
        );
        let help = "narrow that rule, or commit the files with `git add --force`";
        let warning = Diagnostic::new(Code::Caution, message).help(help);
        warnings.push(warning.at(rule.clone()));
    }
    warnings.extend(written.altered_by_git(&root));
    warnings
}

/// Settings that orchex writes through a link for the first time.
fn new_links(workspace: &Workspace, paths: &BTreeSet<&RelPath>) -> Vec<Diagnostic> {
    let lock = workspace.recorded.lock.as_ref();
    let mut warnings = Vec::new();
    for &path in paths {
        let is_new = lock.is_none_or(|lock| !lock.entries.contains_key(path));
        let is_settings = matches!(&*path.extension(), "json" | "toml");
        if is_new && is_settings && workspace.project.path(path).is_symlink() {
            let message = "it is a link, so `orchex check` will fail in a clone that has \
                           `core.symlinks=false`, as most on Windows do";
            warnings.push(Diagnostic::new(Code::Caution, message).at(Location::file(path)));
        }
    }
    warnings
}

/// `None` for a file behind a link that leaves the work tree, or in a submodule. `folders` keeps
/// the answer for each folder.
fn name_in_git(
    top: &Path,
    file: &Path,
    folders: &mut HashMap<PathBuf, Option<PathBuf>>,
) -> Option<String> {
    let file = if file.is_symlink() {
        &path::resolve(file)
    } else {
        file
    };
    let parent = file.parent()?;
    let folder = folders.entry(parent.into()).or_insert_with(|| {
        Some(path::resolve(parent)).filter(|real| git::top_of(real) == Some(top))
    });
    let inner = folder.as_ref()?.strip_prefix(top).ok()?;
    Some(path::with_slashes(&inner.join(file.file_name()?)))
}

impl Written<'_> {
    /// The untracked files that each rule hides, among these and one more.
    fn ignored(&self, also: Option<&str>) -> BTreeMap<(Location, String), Vec<String>> {
        let names = self.files.keys().chain(self.inputs.keys());
        let names: BTreeSet<&str> = names.map(String::as_str).chain(also).collect();
        let names = names.into_iter();
        let answer = self.ask_of(&["check-ignore", "--verbose", "--stdin", "-z"], names);
        let fields: Vec<&str> = answer.split('\0').collect();

        let mut ignored: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for &[file, line, pattern, name] in fields.as_chunks().0 {
            if !pattern.starts_with('!') {
                let rule = Location::line(file, line.parse().unwrap_or(1));
                let names = ignored.entry((rule, pattern.into())).or_default();
                names.push(name.trim_start_matches("./").into());
            }
        }
        ignored
    }

    fn altered_by_git(&self, root: &Path) -> Vec<Diagnostic> {
        let names_of = |fits: fn(&FileData) -> bool| -> Vec<&str> {
            let files = self.files.iter().filter(|(_, data)| fits(data));
            files.map(|(name, _)| name.as_str()).collect()
        };
        let scripts = names_of(|data| data.shebang() == Shebang::Working);
        let legacy_texts = names_of(is_legacy_text);
        let mut executables = names_of(FileData::is_executable);
        let inputs = self
            .inputs
            .iter()
            .filter(|(_, is_executable)| **is_executable);
        executables.extend(inputs.map(|(name, _)| name.as_str()));

        let mut warnings = Vec::new();
        warnings.extend(self.scripts_with_crlf(&scripts));
        warnings.extend(self.converted_texts(&legacy_texts));
        warnings.extend(self.unrecorded_modes(&executables, root));
        warnings
    }

    fn scripts_with_crlf(&self, scripts: &[&str]) -> Option<Diagnostic> {
        let mut attributes = self.line_end_attributes(scripts)?;
        let has_autocrlf = self.setting("core.autocrlf") == Some(true);
        let has_crlf_as_eol = || {
            git::ask(self.top, &["config", "core.eol"], "").is_some_and(|it| it.trim() == "crlf")
        };
        let converts_text = has_autocrlf
            || attributes.values().any(|it| it.text == Some(true)) && has_crlf_as_eol();
        attributes.retain(|_, it| match (it.text, it.is_crlf) {
            (Some(false), _) => false,
            (_, Some(is_crlf)) => is_crlf,
            (Some(true), None) => converts_text,
            (None, None) => has_autocrlf,
        });
        let names: Vec<String> = attributes.into_keys().collect();
        let message = format!(
            "git will check out {} with CRLF, which breaks a script and fails `orchex check`",
            text::first_few(&names, NAMED_AT_MOST)
        );
        let help = attribute_help(names.first()?, "text eol=lf");
        Some(Diagnostic::new(Code::Caution, message).help(help))
    }

    /// Only UTF-8 is compared without its line ends, so anybody's `core.autocrlf` would do harm.
    fn converted_texts(&self, texts: &[&str]) -> Option<Diagnostic> {
        let mut attributes = self.line_end_attributes(texts)?;
        attributes.retain(|name, it| {
            let has_cr = || {
                let blob = self.files.get(name).and_then(|data| data.load().ok()?);
                blob.is_some_and(|blob| blob.bytes.contains(&b'\r'))
            };
            it.text != Some(false) && (it.is_crlf != Some(false) || has_cr())
        });
        let names: Vec<String> = attributes.into_keys().collect();
        let message = format!(
            "the text of {} is not UTF-8, so `orchex check` will fail where git converts its \
             line ends, as with `core.autocrlf`",
            text::first_few(&names, NAMED_AT_MOST)
        );
        let help = attribute_help(names.first()?, "-text");
        Some(Diagnostic::new(Code::Caution, message).help(help))
    }

    fn unrecorded_modes(&self, executables: &[&str], root: &Path) -> Option<Diagnostic> {
        if executables.is_empty() || self.setting("core.fileMode") != Some(false) {
            return None;
        }
        let index = Index::below(self.top)?;
        let mut names = executables.to_vec();
        names.retain(|name| index.mode(&self.top.join(name)) != Some(Mode::Executable));
        if names.is_empty() {
            return None;
        }

        let message = format!(
            "with `core.fileMode=false`, git will not record {} as executable, so \
             `orchex check` will fail in a clone",
            text::count(names.len(), "file")
        );
        let up = "../".repeat(root.strip_prefix(self.top).ok()?.iter().count());
        let paths: Vec<String> = names.iter().map(|name| format!("{up}{name}")).collect();
        let paths = shlex::try_join(paths.iter().map(String::as_str)).ok()?;
        let help = format!("run `git add --chmod=+x -- {paths}`");
        Some(Diagnostic::new(Code::Caution, message).help(help))
    }

    fn line_end_attributes(&self, names: &[&str]) -> Option<BTreeMap<String, LineEnds>> {
        if names.is_empty() {
            return None;
        }
        let question = ["check-attr", "--stdin", "-z", "text", "eol"];
        let answer = self.ask_of(&question, names.iter().copied());
        let fields: Vec<&str> = answer.split('\0').collect();

        let mut attributes = BTreeMap::new();
        for &[name, _, text, _, _, eol] in fields.as_chunks().0 {
            let line_ends = LineEnds {
                text: match text {
                    "unspecified" => None,
                    "unset" => Some(false),
                    _ => Some(true),
                },
                is_crlf: match eol {
                    "crlf" => Some(true),
                    "lf" => Some(false),
                    _ => None,
                },
            };
            attributes.insert(name.trim_start_matches("./").into(), line_ends);
        }
        Some(attributes)
    }

    /// `None` if it is not set, or is no boolean.
    fn setting(&self, key: &str) -> Option<bool> {
        let value = git::ask(self.top, &["config", "--bool", key], "")?;
        value.trim().parse().ok()
    }

    fn ask_of<'a>(&self, question: &[&str], names: impl Iterator<Item = &'a str>) -> String {
        let mut input = String::new();
        for name in names {
            // After `./`, git takes no name for a pathspec's magic.
            input.extend(["./", name, "\0"]);
        }
        git::ask(self.top, question, &input).unwrap_or_default()
    }
}

/// A file's `text` and `eol` attributes; `None` where one is not given.
struct LineEnds {
    text: Option<bool>,
    is_crlf: Option<bool>,
}

/// Whether git would take it for text with lines, although it is not UTF-8.
fn is_legacy_text(data: &FileData) -> bool {
    let Ok(Some(blob)) = data.load() else {
        return false;
    };
    !blob.bytes.contains(&0) && str::from_utf8(&blob.bytes).is_err() && blob.bytes.contains(&b'\n')
}

fn attribute_help(first: &str, attributes: &str) -> String {
    let pattern = first.replace(' ', "[[:space:]]");
    format!("end .gitattributes with a line such as `{pattern} {attributes}` for each")
}
