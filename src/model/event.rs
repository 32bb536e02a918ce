//! A hook's input, in Claude Code's terms.

use std::path::PathBuf;

use serde_json::Value;

use super::event_name::EventName;
use super::tool_name::ToolName;
use crate::base::path;

const EDIT_TOOLS: [&str; 4] = ["Edit", "Write", "MultiEdit", "NotebookEdit"];

pub struct Event {
    pub name: EventName,
    pub session_id: String,
    pub tool: ToolName,
    /// The shell command of a tool call.
    pub command: String,
    pub prompt: String,
    /// Empty in the main conversation.
    pub agent_id: String,
    pub agent_type: String,
    /// Why a session starts: `startup`, `resume`, `clear` or `compact`.
    pub source: String,
    /// Why a session ends.
    pub reason: String,
    pub transcript_path: PathBuf,
    /// The slash command that the user typed.
    pub command_name: String,
    /// The instructions that were loaded, and why.
    pub loaded_file: PathBuf,
    pub load_reason: String,
    pub duration_ms: u64,
    /// Of a call of the tools that have them.
    pub description: String,
    pub skill: String,
    pub query: String,
    pub url: String,
    pub tool_prompt: String,
    pub runs_in_background: bool,
    // TRANSITION: becomes private.
    pub payload: Value,
}

impl Event {
    /// A field that is absent, or of another type, is empty: odd input must not carry a call past the guards.
    pub fn new(name: EventName, payload: Value) -> Self {
        let text = |key: &str| payload[key].as_str().unwrap_or_default().to_owned();
        let input = |key: &str| {
            payload["tool_input"][key]
                .as_str()
                .unwrap_or_default()
                .to_owned()
        };
        let tool = match ToolName::from(text("tool_name")) {
            ToolName::Task => ToolName::Agent,
            tool => tool,
        };
        Self {
            name,
            session_id: text("session_id"),
            tool,
            command: input("command"),
            prompt: text("prompt"),
            agent_id: text("agent_id"),
            agent_type: text("agent_type"),
            source: text("source"),
            reason: text("reason"),
            transcript_path: text("transcript_path").into(),
            command_name: text("command_name"),
            loaded_file: text("file_path").into(),
            load_reason: text("load_reason"),
            duration_ms: payload["duration_ms"].as_u64().unwrap_or(0),
            description: input("description"),
            skill: input("skill"),
            query: input("query"),
            url: input("url"),
            tool_prompt: input("prompt"),
            runs_in_background: payload["tool_input"]["run_in_background"] == true,
            payload,
        }
    }

    #[deprecated = "use the typed field"]
    pub fn text(&self, key: &str) -> &str {
        self.payload[key].as_str().unwrap_or_default()
    }

    #[deprecated = "use the typed field"]
    pub fn input(&self, key: &str) -> &str {
        self.payload["tool_input"][key].as_str().unwrap_or_default()
    }

    #[deprecated = "use the typed field"]
    pub fn tool(&self) -> &str {
        Some(self.text("tool_name"))
            .filter(|tool| *tool != "Task")
            .unwrap_or("Agent")
    }

    /// What a matcher is held against; `None` where the event has no such thing.
    pub fn subject(&self) -> Option<&str> {
        let key = match &*self.name {
            "SessionStart" | "ConfigChange" => "source",
            "SessionEnd" => "reason",
            "PreCompact" | "PostCompact" | "Setup" => "trigger",
            "SubagentStart" | "SubagentStop" => "agent_type",
            "Notification" => "notification_type",
            "InstructionsLoaded" => "load_reason",
            name => {
                return (name.contains("ToolUse") || !self.tool().is_empty()).then(|| self.tool());
            }
        };
        self.payload[key].as_str()
    }

    pub fn cwd(&self) -> PathBuf {
        Some(PathBuf::from(self.text("cwd")))
            .filter(|cwd| cwd.is_absolute())
            .or_else(|| std::env::current_dir().ok())
            .unwrap_or_default()
    }

    /// The file that a tool reads or writes.
    pub fn file(&self) -> Option<PathBuf> {
        let given = ["file_path", "notebook_path", "path"]
            .into_iter()
            .map(|key| self.input(key))
            .find(|path| !path.is_empty())?;
        Some(path::normalize(&self.cwd().join(given)))
    }

    pub fn is_edit(&self) -> bool {
        EDIT_TOOLS.contains(&self.tool())
    }

    /// The text that an edit takes out, and the text that it puts in.
    pub fn replacement(&self) -> (String, String) {
        let input = &self.payload["tool_input"];
        let edits =
            || std::iter::once(input).chain(input["edits"].as_array().into_iter().flatten());
        let gather = |keys: &[&str]| {
            edits()
                .flat_map(|edit| keys.iter().filter_map(|key| edit[key].as_str()))
                .collect::<Vec<_>>()
                .join("\n")
        };
        let overwritten = self.payload["tool_response"]["originalFile"]
            .as_str()
            .filter(|_| self.tool() == "Write");
        (
            overwritten.map_or_else(|| gather(&["old_string"]), str::to_owned),
            gather(&["new_string", "content", "new_source"]),
        )
    }

    /// What a shell command printed.
    pub fn output(&self) -> String {
        let response = &self.payload["tool_response"];
        [
            &self.payload["error"],
            &response["stdout"],
            &response["stderr"],
            response,
        ]
        .map(|text| text.as_str().unwrap_or_default())
        .join("\n")
        .trim()
        .into()
    }

    pub fn is_failure(&self) -> bool {
        self.name == "PostToolUseFailure" && self.payload["is_interrupt"] != true
    }

    /// A background agent's end arrives as a prompt, but no person has spoken.
    pub fn is_task_notification(&self) -> bool {
        self.text("prompt")
            .trim_start()
            .starts_with("<task-notification>")
    }

    pub fn is_reentrant_stop(&self) -> bool {
        self.payload["stop_hook_active"] == true
    }

    /// Stop also fires while background agents are still at work.
    pub fn has_background_agents(&self) -> bool {
        let mut tasks = self.payload["background_tasks"]
            .as_array()
            .into_iter()
            .flatten();
        tasks.any(|task| {
            task["type"] != "shell"
                && task["status"]
                    .as_str()
                    .is_none_or(|status| status == "running")
        })
    }

    /// The type and answer of a subagent that has just finished, from either event that can bring them.
    pub fn finished_agent(&self) -> Option<(&str, String)> {
        let response = &self.payload["tool_response"];
        let (agent, answer) = match &*self.name {
            "SubagentStop" => (
                self.text("agent_type"),
                self.text("last_assistant_message").into(),
            ),
            "PostToolUse" if response["status"] == "completed" => {
                let blocks = response["content"].as_array().into_iter().flatten();
                (
                    self.subagent_type(),
                    blocks
                        .filter_map(|block| block["text"].as_str())
                        .collect::<Vec<_>>()
                        .join("\n"),
                )
            }
            _ => return None,
        };
        // Compaction ends as a subagent without a type.
        (!agent.is_empty()).then_some((agent, answer))
    }

    pub fn subagent_type(&self) -> &str {
        Some(self.input("subagent_type"))
            .filter(|agent| !agent.is_empty())
            .unwrap_or("general-purpose")
    }
}
