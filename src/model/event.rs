//! A hook's input, in Claude Code's terms.

use std::path::PathBuf;

use serde_json::Value;

use super::event_name::EventName;
use super::tool_name::ToolName;
use crate::base::path;

/// The subagent that is started when a call names none.
pub const DEFAULT_AGENT: &str = "general-purpose";

/// A text field is empty where the client did not send it.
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
    payload: Value,
}

/// What an edit takes out of a file, and what it puts in.
pub struct Replacement {
    pub old: String,
    pub new: String,
}

impl Event {
    /// A field of the wrong type counts as absent: odd input must not carry a call past the guards.
    pub fn new(name: EventName, payload: Value) -> Self {
        let field = |key: &str| text(&payload[key]).to_owned();
        let input = |key: &str| text(&payload["tool_input"][key]).to_owned();
        let tool = match ToolName::from(field("tool_name")) {
            ToolName::Task => ToolName::Agent,
            tool => tool,
        };
        Self {
            name,
            session_id: field("session_id"),
            tool,
            command: input("command"),
            prompt: field("prompt"),
            agent_id: field("agent_id"),
            agent_type: field("agent_type"),
            source: field("source"),
            reason: field("reason"),
            transcript_path: field("transcript_path").into(),
            command_name: field("command_name"),
            loaded_file: field("file_path").into(),
            load_reason: field("load_reason"),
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

    /// The whole input, to pass on to a script.
    pub fn payload(&self) -> &Value {
        &self.payload
    }

    fn tool_input(&self) -> &Value {
        &self.payload["tool_input"]
    }

    fn tool_response(&self) -> &Value {
        &self.payload["tool_response"]
    }

    /// What a matcher is compared with; `None` where the event has no such thing.
    pub fn subject(&self) -> Option<&str> {
        let key = match self.name {
            EventName::SessionStart | EventName::ConfigChange => "source",
            EventName::SessionEnd => "reason",
            EventName::PreCompact | EventName::PostCompact | EventName::Setup => "trigger",
            EventName::SubagentStart | EventName::SubagentStop => "agent_type",
            EventName::Notification => "notification_type",
            EventName::InstructionsLoaded => "load_reason",
            EventName::UserPromptExpansion => "command_name",
            EventName::StopFailure => "error",
            EventName::Elicitation | EventName::ElicitationResult => "mcp_server_name",
            EventName::FileChanged => return self.loaded_file.file_name()?.to_str(),
            _ if self.name.is_tool_use() || !self.tool.as_str().is_empty() => {
                return Some(self.tool.as_str());
            }
            _ => return None,
        };
        self.payload[key].as_str()
    }

    pub fn cwd(&self) -> PathBuf {
        let given = text(&self.payload["cwd"]);
        let given = path::on_drive(given).unwrap_or_else(|| given.into());
        if given.is_absolute() {
            given
        } else {
            std::env::current_dir().unwrap_or_default()
        }
    }

    /// The file that a tool reads or writes.
    pub fn file(&self) -> Option<PathBuf> {
        let given = ["file_path", "notebook_path", "path"]
            .into_iter()
            .map(|key| text(&self.tool_input()[key]))
            .find(|path| !path.is_empty())?;
        path::on_drive(given).or_else(|| Some(path::normalize(&self.cwd().join(given))))
    }

    pub fn is_edit(&self) -> bool {
        self.tool.is_edit()
    }

    /// The file that an edit tool writes; `None` for any other tool.
    pub fn edited_file(&self) -> Option<PathBuf> {
        if self.is_edit() { self.file() } else { None }
    }

    /// The whole file before an edit, where the client sends it.
    pub fn original_file(&self) -> Option<&str> {
        self.tool_response()["originalFile"].as_str()
    }

    /// What a call of an edit tool does to the file's text.
    pub fn edit(&self) -> Replacement {
        let old = match self.original_file() {
            Some(overwritten) if self.tool == ToolName::Write => overwritten.to_owned(),
            _ => self.edit_texts(&["old_string"]),
        };
        Replacement {
            old,
            new: self.edit_texts(&["new_string", "content", "new_source"]),
        }
    }

    /// The texts under these keys, from the call itself and from each edit of a `MultiEdit`.
    fn edit_texts(&self, keys: &[&str]) -> String {
        let input = self.tool_input();
        let texts: Vec<&str> = std::iter::once(input)
            .chain(items(&input["edits"]))
            .flat_map(|edit| keys.iter().filter_map(|key| edit[key].as_str()))
            .collect();
        texts.join("\n")
    }

    /// The pattern of the files that a search is limited to.
    pub fn glob(&self) -> &str {
        text(&self.tool_input()["glob"])
    }

    pub fn reads_whole_file(&self) -> bool {
        let input = self.tool_input();
        self.tool == ToolName::Read && input["limit"].is_null() && input["offset"].is_null()
    }

    /// Whether it is a search that prints every matching line, however many there are.
    pub fn is_unbounded_search(&self) -> bool {
        let input = self.tool_input();
        self.tool == ToolName::Grep
            && input["output_mode"] == "content"
            && input["head_limit"].is_null()
    }

    /// What a shell command printed.
    pub fn output(&self) -> String {
        let response = self.tool_response();
        let parts = [
            &self.payload["error"],
            &response["stdout"],
            &response["stderr"],
            response,
        ];
        parts.map(text).join("\n").trim().into()
    }

    pub fn is_failure(&self) -> bool {
        self.name == EventName::PostToolUseFailure && self.payload["is_interrupt"] != true
    }

    pub fn was_interrupted(&self) -> bool {
        self.payload["is_interrupt"] == true || self.tool_response()["interrupted"] == true
    }

    /// The client may also send a command there unasked, when it takes long.
    pub fn went_to_background(&self) -> bool {
        self.runs_in_background || !self.tool_response()["backgroundTaskId"].is_null()
    }

    /// A background agent's end arrives as a prompt, but no person has spoken.
    pub fn is_task_notification(&self) -> bool {
        self.prompt.trim_start().starts_with("<task-notification>")
    }

    /// Whether a hook has already blocked the end of this turn once.
    pub fn is_reentrant_stop(&self) -> bool {
        self.payload["stop_hook_active"] == true
    }

    /// The answer with which a turn or a subagent ends.
    pub fn last_message(&self) -> &str {
        text(&self.payload["last_assistant_message"])
    }

    /// Stop also fires while background agents are still at work.
    pub fn has_background_agents(&self) -> bool {
        items(&self.payload["background_tasks"]).iter().any(|task| {
            let status = task["status"].as_str();
            task["type"] != "shell" && status.is_none_or(|status| status == "running")
        })
    }

    /// The type and the answer of a subagent that has just finished. Two events can bring them.
    pub fn finished_agent(&self) -> Option<(&str, String)> {
        let response = self.tool_response();
        match self.name {
            // Compaction ends as a subagent without a type.
            EventName::SubagentStop if !self.agent_type.is_empty() => {
                Some((&self.agent_type, self.last_message().into()))
            }
            EventName::PostToolUse if response["status"] == "completed" => {
                let blocks: Vec<&str> = items(&response["content"])
                    .iter()
                    .filter_map(|block| block["text"].as_str())
                    .collect();
                Some((self.subagent_type(), blocks.join("\n")))
            }
            _ => None,
        }
    }

    /// The subagent that this call has started, or else the one that the event comes from.
    pub fn subagent_id(&self) -> &str {
        let started = self.tool_response()["agentId"].as_str();
        started.unwrap_or(&self.agent_id)
    }

    /// The type of subagent that a call of `Agent` asks for.
    pub fn subagent_type(&self) -> &str {
        match text(&self.tool_input()["subagent_type"]) {
            "" => DEFAULT_AGENT,
            given => given,
        }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_event_has_its_own_subject() {
        let cases = [
            ("PreToolUse", json!({ "tool_name": "Task" }), Some("Agent")),
            ("PreToolUse", json!({ "tool_name": 1 }), Some("")),
            ("Newer", json!({ "tool_name": "Bash" }), Some("Bash")),
            ("SessionStart", json!({ "source": "clear" }), Some("clear")),
            ("SessionStart", json!({}), None),
            ("Stop", json!({ "source": "clear" }), None),
        ];
        for (name, payload, subject) in cases {
            let event = Event::new(name.to_owned().into(), payload);
            assert_eq!(event.subject(), subject, "{name}");
        }
    }
}
