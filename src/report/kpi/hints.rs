//! Pairs each routing hint with what its session did before the next prompt.

use std::collections::HashMap;

use crate::log::read::Line;
use crate::log::record::RecordKind;
use crate::report::span::day_of;

/// By session, the hint that still waits to be followed.
#[derive(Default)]
pub struct OpenHints(HashMap<String, Hint>);

/// A name is empty where the hint has none.
struct Hint {
    agent: String,
    skill: String,
    day: i64,
}

impl OpenHints {
    /// Ends the session's last turn. Returns whether this prompt has a hint.
    pub fn start_turn(&mut self, prompt: &Line) -> bool {
        self.0.remove(&*prompt.session);
        let agent = prompt.expected_agent.as_deref().unwrap_or_default();
        let skill = prompt.skill.as_deref().unwrap_or_default();
        if agent.is_empty() && skill.is_empty() {
            return false;
        }
        let hint = Hint {
            agent: agent.into(),
            skill: skill.into(),
            day: day_of(prompt.second),
        };
        self.0.insert(prompt.session.to_string(), hint);
        true
    }

    /// The day of the hint that this event follows. A hint is followed only once.
    pub fn close_by(&mut self, line: &Line) -> Option<i64> {
        if !self.0.get(&*line.session)?.is_followed_by(line) {
            return None;
        }
        Some(self.0.remove(&*line.session)?.day)
    }
}

impl Hint {
    fn is_followed_by(&self, line: &Line) -> bool {
        let name = &*line.name;
        match line.kind {
            Some(RecordKind::Skill) => name == self.skill && &*line.by != "user",
            _ if self.agent.is_empty() => false,
            Some(RecordKind::Route) => {
                line.ok == Some(true) || name.strip_prefix("task:") == Some(&self.agent)
            }
            // A subagent in the background starts long before its route is logged.
            Some(RecordKind::Agent) => name == self.agent,
            Some(RecordKind::CliCall) => *line.agent == self.agent,
            _ => false,
        }
    }
}
