//! The format of the plan file.

use serde::Deserialize;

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
    Other,
}

/// Each line as it stands, with what it is. Fenced code holds no headings or tasks.
fn lines(source: &str) -> impl Iterator<Item = (&str, Line<'_>)> {
    let mut fence: Option<&str> = None;
    source.split_inclusive('\n').map(move |raw| {
        let line = raw.trim_start_matches(crate::base::text::BOM).trim();
        let was_fenced = fence.is_some();
        if let Some(mark) =
            ["```", "~~~"].into_iter().find(|mark| line.starts_with(mark) && fence.is_none_or(|open| open == *mark))
        {
            fence = if was_fenced { None } else { Some(mark) };
        }
        let kind = match line.split_once(' ') {
            _ if was_fenced => Line::Other,
            Some((hashes, title)) if hashes.bytes().all(|byte| byte == b'#') => {
                Line::Heading(hashes.len(), title.trim())
            }
            Some(("-" | "*" | "+", text)) => Line::Bullet(text.trim()),
            _ => Line::Other,
        };
        (raw, kind)
    })
}

impl Markers {
    /// Markers that are empty or alike cannot tell tasks apart, so the usual ones stand in.
    fn table(&self) -> [(&str, Status); 4] {
        let given = [&*self.wip, &self.todo, &self.blocked, &self.done];
        let is_sound =
            given.iter().enumerate().all(|(index, marker)| !marker.is_empty() && !given[..index].contains(marker));
        let [wip, todo, blocked, done] = if is_sound { given } else { ["cc:WIP", "cc:TODO", "cc:blocked", "cc:done"] };
        [(wip, Status::Wip), (todo, Status::Todo), (blocked, Status::Blocked), (done, Status::Done)]
    }

    fn task(&self, text: &str) -> Option<Task> {
        let marked = self
            .table()
            .into_iter()
            .filter_map(|(marker, status)| Some((text.split_once(&format!("`{marker}`"))?, status)));
        let boxes = [("[ ] ", Status::Todo), ("[/] ", Status::Wip), ("[x] ", Status::Done), ("[X] ", Status::Done)];
        match marked.min_by_key(|((before, _), _)| before.len()) {
            Some(((before, after), status)) => {
                Some(Task { status, text: format!("{before}{}", after.trim_start()).trim().into() })
            }
            None => boxes
                .into_iter()
                .find_map(|(mark, status)| Some(Task { status, text: text.strip_prefix(mark)?.trim().into() })),
        }
    }

    pub fn tasks(&self, source: &str) -> Vec<Task> {
        lines(source)
            .filter_map(|(_, line)| if let Line::Bullet(text) = line { self.task(text) } else { None })
            .collect()
    }

    /// What stays and what goes to the archive. Every line is in exactly one of the two.
    pub fn split_finished(&self, source: &str) -> (String, String) {
        let mut sections = vec![("", String::new())];
        for (raw, line) in lines(source) {
            if let Line::Heading(1 | 2, title) = line {
                sections.push((title, String::new()));
            }
            sections.last_mut().into_iter().for_each(|(_, text)| *text += raw);
        }
        let is_project = |title: &str| title.starts_with("Project:");
        let finished: Vec<bool> =
            sections.iter().map(|(title, text)| is_project(title) && self.is_finished(text)).collect();
        let none_remains = finished.contains(&true)
            && sections.iter().zip(&finished).all(|((title, _), finished)| *finished || !is_project(title));
        let (mut kept, mut archived) = (String::new(), String::new());
        for ((title, text), finished) in sections.iter().zip(finished) {
            let has_open_task = || self.tasks(text).iter().any(|task| task.status != Status::Done);
            let follows = none_remains && matches!(*title, "Decisions" | "Notes") && !has_open_task();
            *(if finished || follows { &mut archived } else { &mut kept }) += text;
        }
        (kept, archived)
    }

    /// It has phases, each either marked done or unmarked with bullets that are all done, and no open task outside them.
    fn is_finished(&self, project: &str) -> bool {
        let status = |text: &str| self.task(text).map(|task| task.status);
        let mut phases: Vec<(Option<Status>, Vec<Option<Status>>)> = Vec::new();
        for (_, line) in lines(project) {
            match (line, phases.last_mut()) {
                (Line::Heading(3, title), _) => phases.push((status(title), Vec::new())),
                (Line::Bullet(text), Some((_, bullets))) => bullets.push(status(text)),
                (Line::Bullet(text), None) if status(text).is_some_and(|status| status != Status::Done) => {
                    return false;
                }
                _ => {}
            }
        }
        let is_done = |status: &Option<Status>| *status == Some(Status::Done);
        let is_over = |(marked, bullets): &(_, Vec<_>)| {
            is_done(marked) || marked.is_none() && !bullets.is_empty() && bullets.iter().all(is_done)
        };
        !phases.is_empty() && phases.iter().all(is_over)
    }
}
