//! One detached tmux session, and its panes.

use std::process::Command;
use std::time::Duration;

use crate::base::process;

const BORDER: &str = "#{?@done,#[fg=green],} #{pane_title} ";
const PANE_FORMAT: &str = "#{pane_id}|#{@agent}|#{@done}|#{pane_title}";

pub struct Tmux {
    /// Empty for the user's default server.
    pub socket: String,
    pub session: String,
}

pub struct Pane {
    pub id: String,
    pub agent: String,
    pub is_done: bool,
    pub title: String,
}

pub struct Opened {
    pub pane: String,
    /// The session was made for it.
    pub is_first: bool,
}

impl Tmux {
    fn call(&self, arguments: &[&str]) -> Option<String> {
        let mut command = Command::new("tmux");
        command.arg("-u");
        if !self.socket.is_empty() {
            command.args(["-L", &self.socket]);
        }
        let finished = process::run(command.args(arguments), b"", Duration::from_secs(3)).ok()?;
        if !finished.succeeded() {
            return None;
        }
        Some(finished.stdout.trim().into())
    }

    fn window(&self) -> String {
        format!("={}:", self.session)
    }

    pub fn attach_command(&self) -> String {
        if self.socket.is_empty() {
            return format!("tmux attach -t {}", self.session);
        }
        format!("tmux -L {} attach -t {}", self.socket, self.session)
    }

    pub fn panes(&self) -> Vec<Pane> {
        let listed = self.call(&["list-panes", "-t", &self.window(), "-F", PANE_FORMAT]);
        let pane = |line: &str| {
            let mut fields = line.splitn(4, '|');
            Some(Pane {
                id: fields.next()?.into(),
                agent: fields.next()?.into(),
                is_done: !fields.next()?.is_empty(),
                title: fields.next()?.into(),
            })
        };
        listed
            .unwrap_or_default()
            .lines()
            .filter_map(pane)
            .collect()
    }

    /// Given several words, tmux runs the program itself, with no shell.
    pub fn open(&self, agent: &str, program: &[&str]) -> Option<Opened> {
        let window = self.window();
        let print_id = ["-P", "-F", "#{pane_id}"];
        let create = [
            "new-session",
            "-d",
            "-s",
            &self.session,
            "-x",
            "200",
            "-y",
            "60",
        ];
        let split = ["split-window", "-d", "-t", &window];
        // Agents start side by side, and splits alone would halve one pane until none fits.
        let tile = [";", "select-layout", "-t", &window, "tiled"];
        let opened = match self.call(&[&create[..], &print_id, program].concat()) {
            Some(pane) => Opened {
                pane,
                is_first: true,
            },
            None => Opened {
                pane: self.call(&[&split[..], &print_id, program, &tile].concat())?,
                is_first: false,
            },
        };

        let set = |scope, name, value| ["set-option", scope, "-t", &opened.pane, name, value, ";"];
        let options = [
            set("-p", "@agent", agent),
            set("-w", "pane-border-status", "top"),
            set("-w", "pane-border-format", BORDER),
        ];
        self.call(options.as_flattened());
        Some(opened)
    }

    /// tmux would run `#(…)` in a title, and take a final `;` for the end of the command.
    pub fn set_title(&self, pane: &str, title: &str) {
        let title = title.replace(|c: char| c.is_control() || "#;".contains(c), " ");
        self.call(&["select-pane", "-t", pane, "-T", &title]);
    }

    pub fn mark_done(&self, pane: &Pane) {
        self.call(&["set-option", "-p", "-t", &pane.id, "@done", "1"]);
        self.set_title(&pane.id, &format!("done: {}", pane.title));
    }

    pub fn close(&self, pane: &Pane) {
        self.call(&["kill-pane", "-t", &pane.id]);
    }

    pub fn end(&self) {
        self.call(&["kill-session", "-t", &format!("={}", self.session)]);
    }
}
