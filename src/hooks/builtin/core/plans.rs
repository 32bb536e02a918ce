//! The format of the plan file.

use serde::Deserialize;

use crate::base::text::BOM;

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Wip,
    Todo,
    Blocked,
    Done,
}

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

enum Line<'a> {
    Heading(usize, &'a str),
    Bullet(&'a str),
    Numbered(&'a str),
    /// In fenced code or a comment that goes on after this line.
    Quoted,
    Other,
}

/// Each line as it stands, with what it is. Fenced code and comments hold no headings or tasks.
fn lines(source: &str) -> impl Iterator<Item = (&str, Line<'_>)> {
    let mut closer: Option<&str> = None;
    source.split_inclusive('\n').map(move |raw| {
        let line = raw.trim_start_matches(BOM).trim();
        let was_quoted = closer.is_some();
        closer = match closer {
            Some("-->") if line.contains("-->") => None,
            Some(open) if line.starts_with(open) && fence(line) == Some(line) => None,
            None if line.starts_with("<!--") && !line.contains("-->") => Some("-->"),
            open => open.or_else(|| fence(line)),
        };
        let kind = match line.split_once([' ', '\t']) {
            _ if closer.is_some() => Line::Quoted,
            _ if was_quoted => Line::Other,
            Some((hashes, title)) if hashes.bytes().all(|byte| byte == b'#') => {
                Line::Heading(hashes.len(), title.trim())
            }
            Some(("-" | "*" | "+", text)) => Line::Bullet(text.trim()),
            Some((number, text))
                if number
                    .strip_suffix(['.', ')'])
                    .is_some_and(|n| n.parse::<u32>().is_ok()) =>
            {
                Line::Numbered(text.trim())
            }
            _ => Line::Other,
        };
        (raw, kind)
    })
}

/// The run of marks with which a line opens or closes fenced code. More backticks after it make it inline code.
fn fence(line: &str) -> Option<&str> {
    let mark = line
        .chars()
        .next()
        .filter(|mark| matches!(mark, '`' | '~'))?;
    let (run, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (run.len() >= 3 && !rest.contains('`')).then_some(run)
}

impl Markers {
    /// Markers that are empty or alike cannot tell tasks apart, so the usual ones stand in.
    fn table(&self) -> [(&str, Status); 4] {
        let given = [&*self.wip, &self.todo, &self.blocked, &self.done];
        let is_sound = given
            .iter()
            .enumerate()
            .all(|(index, marker)| !marker.is_empty() && !given[..index].contains(marker));
        let [wip, todo, blocked, done] = if is_sound {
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

    fn task(&self, text: &str) -> Option<Task> {
        let boxes = [
            ("[ ] ", Status::Todo),
            ("[/] ", Status::Wip),
            ("[x] ", Status::Done),
            ("[X] ", Status::Done),
        ];
        let boxed = boxes
            .into_iter()
            .find_map(|(mark, status)| Some((text.strip_prefix(mark)?.trim(), status)));
        let text = boxed.map_or(text, |(rest, _)| rest);
        let marked = self
            .table()
            .into_iter()
            .filter_map(|(marker, status)| Some((text.split_once(&format!("`{marker}`"))?, status)))
            // After a box, a marker in mid-sentence is only being talked about.
            .filter(|((before, after), _)| {
                boxed.is_none() || before.is_empty() || after.is_empty()
            });
        match marked.min_by_key(|((before, _), _)| before.len()) {
            Some(((before, after), status)) => Some(Task {
                status,
                text: format!("{before}{}", after.trim_start()).trim().into(),
            }),
            None => boxed.map(|(text, status)| Task {
                status,
                text: text.into(),
            }),
        }
    }

    pub fn tasks(&self, source: &str) -> Vec<Task> {
        let tasks = lines(source).filter_map(|(_, line)| match line {
            Line::Bullet(text) | Line::Numbered(text) => self.task(text),
            _ => None,
        });
        tasks.collect()
    }

    /// What stays and what goes to the archive. Every line is in exactly one of the two.
    pub fn split_finished(&self, source: &str) -> (String, String) {
        // A fence that is never closed hides whatever follows it, open projects included.
        if matches!(lines(source).last(), Some((_, Line::Quoted))) {
            return (source.into(), String::new());
        }
        let (bom, source) = source.split_at(source.len() - source.trim_start_matches(BOM).len());
        let mut sections = vec![("", bom.to_owned())];
        for (raw, line) in lines(source) {
            if let Line::Heading(1 | 2, title) = line {
                sections.push((title, String::new()));
            }
            sections
                .last_mut()
                .into_iter()
                .for_each(|(_, text)| *text += raw);
        }
        let is_project = |title: &str| title.starts_with("Project:");
        let finished: Vec<bool> = sections
            .iter()
            .map(|(title, text)| is_project(title) && self.is_finished(text))
            .collect();
        let none_remains = finished.contains(&true)
            && self
                .tasks(source)
                .iter()
                .all(|task| task.status == Status::Done)
            && sections
                .iter()
                .zip(&finished)
                .all(|((title, _), finished)| *finished || !is_project(title));
        let (mut kept, mut archived) = (String::new(), String::new());
        for ((title, text), finished) in sections.iter().zip(finished) {
            let follows = none_remains && matches!(*title, "Decisions" | "Notes");
            *(if finished || follows {
                &mut archived
            } else {
                &mut kept
            }) += text;
        }
        (kept, archived)
    }

    /// It has phases, each either marked done or unmarked with bullets that are all done, and no open task.
    fn is_finished(&self, project: &str) -> bool {
        let status = |text: &str| self.task(text).map(|task| task.status);
        let mut phases: Vec<(Option<Status>, Vec<Option<Status>>)> = Vec::new();
        for (_, line) in lines(project) {
            match (line, phases.last_mut()) {
                (Line::Heading(3, title), _) => phases.push((status(title), Vec::new())),
                (Line::Bullet(text) | Line::Numbered(text), _)
                    if status(text).is_some_and(|status| status != Status::Done) =>
                {
                    return false;
                }
                (Line::Bullet(text), Some((_, bullets))) => bullets.push(status(text)),
                (Line::Numbered(text), Some((_, bullets))) => {
                    bullets.extend(status(text).map(Some))
                }
                _ => {}
            }
        }
        let is_done = |status: &Option<Status>| *status == Some(Status::Done);
        let is_over = |(marked, bullets): &(_, Vec<_>)| {
            is_done(marked)
                || marked.is_none() && !bullets.is_empty() && bullets.iter().all(is_done)
        };
        !phases.is_empty() && phases.iter().all(is_over)
    }
}
