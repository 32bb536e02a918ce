//! The format of the plan file: projects, their phases, and tasks with a status.

use serde::Deserialize;

use crate::base::markdown::{self, Role};

const CHECKBOXES: [(&str, Status); 4] = [
    ("[ ] ", Status::Todo),
    ("[/] ", Status::Wip),
    ("[x] ", Status::Done),
    ("[X] ", Status::Done),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Wip,
    Todo,
    Blocked,
    Done,
}

/// The words that give a task its status, where they stand in backticks.
#[derive(Default, Deserialize)]
pub struct Markers {
    todo: String,
    wip: String,
    done: String,
    blocked: String,
}

pub struct Task {
    pub status: Status,
    pub text: String,
}

/// A plan in two parts. Every line is in exactly one of them.
#[derive(Default)]
pub struct Split {
    pub kept: String,
    pub finished: String,
}

impl Markers {
    pub fn tasks(&self, source: &str) -> Vec<Task> {
        self.lines(source)
            .into_iter()
            .filter_map(|line| match line.kind {
                LineKind::Task(task) => Some(task),
                _ => None,
            })
            .collect()
    }

    /// Separates the finished projects. Decisions and notes go with the last of them.
    pub fn split_finished(&self, source: &str) -> Split {
        let lines = self.lines(source);
        let sections: Vec<Section> = lines
            .chunk_by(|_, next| next.section_title().is_none())
            .map(Section::new)
            .collect();

        // A fence that is never closed hides whatever follows it, open projects included.
        if !sections.iter().any(|section| section.is_finished) || markdown::is_left_open(source) {
            return Split {
                kept: source.into(),
                finished: String::new(),
            };
        }

        let work_remains = lines.iter().any(Line::is_open_task)
            || sections
                .iter()
                .any(|section| section.is_project && !section.is_finished);
        let mut split = Split::default();
        for section in sections {
            let part = if section.is_finished || (section.is_notes && !work_remains) {
                &mut split.finished
            } else {
                &mut split.kept
            };
            part.extend(section.lines.iter().map(|line| line.raw));
        }
        split
    }

    /// Fenced code and comments hold no headings or tasks. An indented bullet is a task however
    /// deep it stands, although Markdown may take it for code.
    fn lines<'a>(&self, source: &'a str) -> Vec<Line<'a>> {
        let prose = markdown::prose(source);
        let mut lines = Vec::new();
        for (line, visible) in markdown::lines(source).into_iter().zip(prose.split('\n')) {
            let is_hidden = match line.role {
                Role::Fenced | Role::Comment => true,
                // A comment can also lie among other HTML.
                Role::Prose => visible.trim().is_empty(),
                Role::Indented | Role::Frontmatter => false,
            };
            let kind = if is_hidden {
                LineKind::Other
            } else {
                self.classify(line.text)
            };
            lines.push(Line {
                raw: line.text,
                kind,
            });
        }
        lines
    }

    fn classify<'a>(&self, line: &'a str) -> LineKind<'a> {
        let Some((mark, text)) = line.trim().split_once([' ', '\t']) else {
            return LineKind::Other;
        };
        let text = text.trim();
        match mark {
            "#" | "##" => LineKind::Section(text),
            "###" => LineKind::Phase(self.task(text).map(|task| task.status)),
            "-" | "*" | "+" => self
                .task(text)
                .map_or(LineKind::PlainBullet, LineKind::Task),
            _ if is_list_number(mark) => self.task(text).map_or(LineKind::Other, LineKind::Task),
            _ => LineKind::Other,
        }
    }

    /// A marker wins over a checkbox, and the first marker over later ones.
    fn task(&self, item: &str) -> Option<Task> {
        let (checkbox, text) = strip_checkbox(item);
        let first_marker = self
            .table()
            .into_iter()
            .filter_map(|(marker, status)| {
                let (before, after) = text.split_once(&format!("`{marker}`"))?;
                Some((before, after, status))
            })
            // After a checkbox, a marker in mid-sentence is only being talked about.
            .filter(|(before, after, _)| {
                checkbox.is_none() || before.is_empty() || after.is_empty()
            })
            .min_by_key(|(before, ..)| before.len());

        if let Some((before, after, status)) = first_marker {
            let text = format!("{before}{}", after.trim_start()).trim().into();
            return Some(Task { status, text });
        }
        Some(Task {
            status: checkbox?,
            text: text.into(),
        })
    }

    /// Markers that are empty or alike cannot tell tasks apart, so the usual ones stand in.
    fn table(&self) -> [(&str, Status); 4] {
        let given = [&*self.wip, &self.todo, &self.blocked, &self.done];
        let are_distinct = given
            .iter()
            .enumerate()
            .all(|(index, marker)| !marker.is_empty() && !given[..index].contains(marker));
        let [wip, todo, blocked, done] = if are_distinct {
            given
        } else {
            ["cc:WIP", "cc:TODO", "cc:blocked", "cc:done"]
        };
        [
            (wip, Status::Wip),
            (todo, Status::Todo),
            (blocked, Status::Blocked),
            (done, Status::Done),
        ]
    }
}

fn strip_checkbox(item: &str) -> (Option<Status>, &str) {
    for (checkbox, status) in CHECKBOXES {
        if let Some(rest) = item.strip_prefix(checkbox) {
            return (Some(status), rest.trim());
        }
    }
    (None, item)
}

fn is_list_number(mark: &str) -> bool {
    mark.strip_suffix(['.', ')'])
        .is_some_and(|number| number.parse::<u32>().is_ok())
}

struct Line<'a> {
    /// As it stands in the file, with its line end.
    raw: &'a str,
    kind: LineKind<'a>,
}

enum LineKind<'a> {
    /// A heading of the first or second level, with its title.
    Section(&'a str),
    /// A heading of the third level, with the status that it is marked with.
    Phase(Option<Status>),
    Task(Task),
    /// A bullet without a status.
    PlainBullet,
    Other,
}

impl<'a> Line<'a> {
    fn section_title(&self) -> Option<&'a str> {
        match self.kind {
            LineKind::Section(title) => Some(title),
            _ => None,
        }
    }

    fn is_open_task(&self) -> bool {
        matches!(&self.kind, LineKind::Task(task) if task.status != Status::Done)
    }
}

struct Section<'a> {
    lines: &'a [Line<'a>],
    is_project: bool,
    is_notes: bool,
    is_finished: bool,
}

impl<'a> Section<'a> {
    fn new(lines: &'a [Line<'a>]) -> Self {
        let title = lines.first().and_then(Line::section_title);
        let is_project = title.is_some_and(|title| title.starts_with("Project:"));
        Self {
            lines,
            is_project,
            is_notes: matches!(title, Some("Decisions" | "Notes")),
            is_finished: is_project && is_finished(lines),
        }
    }
}

/// A project is finished when it has no open task, and has phases that are all over.
fn is_finished(project: &[Line]) -> bool {
    if project.iter().any(Line::is_open_task) {
        return false;
    }
    // The first chunk is the project's heading, with whatever stands before its first phase.
    let phases: Vec<&[Line]> = project
        .chunk_by(|_, next| !matches!(next.kind, LineKind::Phase(_)))
        .skip(1)
        .collect();
    !phases.is_empty() && phases.into_iter().all(is_over)
}

/// A phase's own marker decides. Without one it needs tasks, and no bullet that lacks a status.
fn is_over(phase: &[Line]) -> bool {
    let mut has_tasks = false;
    for line in phase {
        match line.kind {
            LineKind::Phase(Some(status)) => return status == Status::Done,
            LineKind::PlainBullet => return false,
            LineKind::Task(_) => has_tasks = true,
            _ => {}
        }
    }
    has_tasks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_fences_and_comments_hide_a_task() {
        let cases = [
            ("- [ ] a", 1),
            ("text\n\n        - [ ] a\n", 1),
            ("1. `cc:WIP` a\n   * [x] b\r\n", 2),
            ("---\n- [ ] a\n---\n", 1),
            ("~~~\n- [ ] a\n~~~\n- [ ] b\n", 1),
            ("- [ ] a\n  ```\n  - [ ] b\n  ```\n", 1),
            ("<!--\n- [ ] a\n-->\n", 0),
            ("<!--\n- [ ] a\n--> text\n", 0),
        ];
        for (source, count) in cases {
            assert_eq!(Markers::default().tasks(source).len(), count, "{source}");
        }
    }

    #[test]
    fn a_project_is_finished_when_all_its_phases_are() {
        let cases = [
            ("### A\n- [x] a\n", true),
            ("### A `cc:done`\n- prose\n", true),
            ("### A\n- [x] a\n1. prose\n", true),
            ("- [x] a\n", false),
            ("### A\n- [x] a\n- prose\n", false),
            ("### A\n- [x] a\n### B\n", false),
            ("### A `cc:done`\n- [ ] a\n", false),
            ("### A\n- [x] a\n```\n", false),
        ];
        for (body, is_finished) in cases {
            let source = format!("# Plans\n## Project: P\n{body}");
            let Split { kept, finished } = Markers::default().split_finished(&source);
            assert_eq!(!finished.is_empty(), is_finished, "{body}");
            assert_eq!(kept + &finished, source);
        }
    }
}
