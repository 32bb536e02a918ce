//! What the log can say. Users' scripts read these keys, and `docs/reference/reports.md` lists them.
//!
//! Text that came from a person, a model or a program must have been through `excerpt`.

use serde::Serialize;
use strum::{EnumDiscriminants, EnumString, VariantNames};

use crate::base::json;
use crate::model::event_name::EventName;
use crate::routing::Tool;

#[derive(Serialize, EnumDiscriminants)]
#[serde(tag = "type", rename_all = "snake_case")]
#[strum_discriminants(
    name(RecordKind),
    derive(EnumString, VariantNames),
    strum(serialize_all = "snake_case")
)]
pub enum Record<'a> {
    SessionStart {
        client: &'a str,
        source: &'a str,
    },
    SessionEnd {
        reason: &'a str,
    },
    /// All that could be used in a session, each by its `inventory::key`.
    Inventory {
        items: Vec<&'a str>,
    },
    Prompt {
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        expected_agent: Option<String>,
        /// The skill that the hint named.
        #[serde(skip_serializing_if = "Option::is_none")]
        skill: Option<String>,
        expected_tool: Tool,
    },
    /// Work was handed on. `ok` says whether that was as expected, and is absent for a helper.
    Route {
        name: String,
        expected: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        ok: Option<bool>,
    },
    CliCall {
        name: Tool,
        #[serde(skip_serializing_if = "Option::is_none")]
        agent: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        model: Option<String>,
        duration_ms: u64,
        ok: bool,
        #[serde(flatten)]
        failure: Option<FailedCall>,
    },
    QualityGate {
        name: Gate,
        ok: bool,
        #[serde(flatten)]
        failure: Option<FailedCommand>,
    },
    /// A shell command failed that is no quality gate.
    Failure {
        ok: bool,
        #[serde(flatten)]
        failure: FailedCommand,
    },
    Guard {
        name: &'a str,
        decision: &'a str,
        event: &'a EventName,
        #[serde(skip_serializing_if = "Option::is_none")]
        tool: Option<&'a str>,
        reason: String,
    },
    Hook {
        name: &'a EventName,
        #[serde(skip_serializing_if = "Option::is_none")]
        tool: Option<&'a str>,
        /// The microseconds of the whole call.
        us: u64,
        /// The microseconds of each handler, in the order in which they ran.
        ran: json::Map,
        #[serde(flatten)]
        failure: Option<FailedHandlers>,
    },
    Skill {
        name: &'a str,
        by: Invoker,
    },
    Agent {
        name: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a str>,
    },
    AgentEnd {
        name: &'a str,
        id: &'a str,
    },
    Rule {
        name: &'a str,
        reason: &'a str,
    },
    Mcp {
        name: &'a str,
        tool: &'a str,
        ok: bool,
    },
}

#[derive(Serialize)]
pub struct FailedCall {
    pub error_class: ErrorClass,
    pub prompt: String,
    pub output: String,
}

#[derive(Serialize)]
pub struct FailedCommand {
    pub command: String,
    pub output: String,
}

#[derive(Serialize)]
pub struct FailedHandlers {
    /// Always false: a call without a failure has no `ok`, which keeps the commonest line short.
    pub ok: bool,
    pub failures: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorClass {
    Timeout,
    RateLimit,
    Auth,
    NotFound,
    Unknown,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    Test,
    Lint,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Invoker {
    User,
    Model,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_has_its_type_first_and_no_nulls() {
        let failure = FailedCommand {
            command: "tsc".into(),
            output: "no".into(),
        };
        let cases = [
            (
                Record::Agent {
                    name: "a",
                    id: None,
                },
                r#"{"type":"agent","name":"a"}"#,
            ),
            (
                Record::QualityGate {
                    name: Gate::Test,
                    ok: true,
                    failure: None,
                },
                r#"{"type":"quality_gate","name":"test","ok":true}"#,
            ),
            (
                Record::Failure { ok: false, failure },
                r#"{"type":"failure","ok":false,"command":"tsc","output":"no"}"#,
            ),
        ];
        for (record, expected) in cases {
            assert_eq!(serde_json::to_string(&record).unwrap(), expected);
        }
    }
}
