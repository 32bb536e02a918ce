//! A working day after `setup all`: a plan, a failing test, the fix, a review and a commit.
//!
//! The snapshots hold every message of every hook. Before you accept a new one, ask whether its
//! reader can act on it, and whether it tells them something new.

use std::fs;
use std::os::unix::fs::symlink;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{BINARY, Sandbox};

/// What differs between the days.
struct Stack {
    manifest: (&'static str, &'static str),
    /// On PATH besides git and orchex. None of them is run.
    programs: &'static [&'static str],
    implementer: &'static str,
    test_command: &'static str,
    test: (&'static str, &'static str),
    source: &'static str,
    /// Each version of the source, with what the test run prints before the next is written.
    attempts: [(&'static str, &'static str); 3],
    fix: &'static str,
    pass: &'static str,
    caller: (&'static str, &'static str),
}

const PYTHON: Stack = Stack {
    manifest: ("pyproject.toml", "[project]\nname = \"shop\"\n"),
    programs: &[],
    implementer: "backend-python-dev",
    test_command: "pytest -q",
    test: (
        "tests/test_cart.py",
        "from shop.cart import total\n\n\ndef test_discount():\n    assert total([50], 10) == 45\n",
    ),
    source: "shop/cart.py",
    attempts: [
        (
            "",
            "E   ImportError: cannot import name 'total'\n1 error in 0.04s",
        ),
        (
            "def total(prices, percent):\n    return sum(prices)\n",
            "FAILED tests/test_cart.py::test_discount - assert 50 == 45\n1 failed in 0.02s",
        ),
        (
            "def total(prices, percent):\n    return sum(prices) - percent\n",
            "FAILED tests/test_cart.py::test_discount - assert 40 == 45\n1 failed in 0.03s",
        ),
    ],
    fix: "def total(prices, percent):\n    return sum(prices) * (100 - percent) / 100\n",
    pass: "1 passed in 0.01s",
    caller: (
        "shop/checkout.py",
        "from shop.cart import total\n\nDUE = total([], 0)\n",
    ),
};

const TYPESCRIPT: Stack = Stack {
    manifest: ("package.json", r#"{ "scripts": { "test": "vitest run" } }"#),
    programs: &["codex", "gemini", "uvx"],
    implementer: "frontend-dev",
    test_command: "npm test",
    test: (
        "src/cart.test.ts",
        "import { total } from './cart';\n\ntest('discount', () => expect(total(50, 10)).toBe(45));\n",
    ),
    source: "src/cart.ts",
    attempts: [
        (
            "",
            "TypeError: total is not a function\n Tests  1 failed (1)",
        ),
        (
            "export const total = (sum: number, percent: number) => sum;\n",
            "AssertionError: expected 50 to be 45\n Tests  1 failed (1)",
        ),
        (
            "export const total = (sum: number, percent: number) => sum - percent;\n",
            "AssertionError: expected 40 to be 45\n Tests  1 failed (1)",
        ),
    ],
    fix: "export const total = (sum: number, percent: number) => sum * (1 - percent / 100);\n",
    pass: " Tests  1 passed (1)",
    caller: (
        "src/checkout.ts",
        "import { total } from './cart';\n\nexport const due = total(0, 0);\n",
    ),
};

struct Day {
    sandbox: Sandbox,
    /// The subagent that is at work, if any.
    agent: Option<&'static str>,
    calls: usize,
    messages: Vec<String>,
}

impl Day {
    fn begin(stack: &Stack) -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.write(stack.manifest.0, stack.manifest.1);
        sandbox.write(stack.source, stack.attempts[0].0);
        fs::create_dir(sandbox.path("../bin")).unwrap();
        symlink(which::which("git").unwrap(), sandbox.path("../bin/git")).unwrap();
        symlink(BINARY, sandbox.path("../bin/orchex")).unwrap();
        for program in stack.programs {
            sandbox.program(&format!("../bin/{program}"), "");
        }
        sandbox.programs = Some(sandbox.path("../bin"));
        sandbox.orchex("setup all").ok();
        sandbox.commit();
        Self {
            sandbox,
            agent: None,
            calls: 0,
            messages: Vec::new(),
        }
    }

    /// Sends a recorded payload, and notes all that comes back.
    fn send(&mut self, payload: &str, about: &str, mut fields: Value) {
        if let Some(agent) = self.agent {
            fields["agent_id"] = agent.into();
            fields["agent_type"] = agent.into();
        }
        let run = self.sandbox.replay_with(payload, fields);
        assert_eq!(run.stderr, "");
        self.calls += 1;

        let answer = run.answer();
        let model = self.agent.unwrap_or("the model");
        for (reader, pointer) in [
            ("the user", "/systemMessage"),
            (model, "/hookSpecificOutput/additionalContext"),
            (model, "/hookSpecificOutput/permissionDecisionReason"),
            (model, "/reason"),
        ] {
            let text = answer.pointer(pointer).and_then(Value::as_str);
            for message in text.into_iter().flat_map(|text| text.split("\n\n")) {
                let call = format!("{payload} {about}");
                self.messages
                    .push(format!("{}, to {reader}:\n{}", call.trim(), message.trim()));
            }
        }
    }

    fn event(&mut self, payload: &str) {
        self.send(payload, "", json!({}));
    }

    fn prompt(&mut self, prompt: &str) {
        self.send("UserPromptSubmit", prompt, json!({ "prompt": prompt }));
    }

    fn write(&mut self, file: &str, content: &str) {
        let path = self.sandbox.path(file);
        let response = json!({ "originalFile": fs::read_to_string(&path).ok() });
        let input = json!({ "file_path": path, "content": content });
        self.send("PreToolUse-Write", file, json!({ "tool_input": input }));
        self.sandbox.write(file, content);
        let call = json!({ "tool_input": input, "tool_response": response });
        self.send("PostToolUse-Write", file, call);
    }

    fn shell(&mut self, command: &str, outcome: Result<&str, &str>) {
        let mut call = json!({ "tool_input": { "command": command } });
        self.send("PreToolUse-Bash", command, call.clone());
        match outcome {
            Ok(output) => {
                call["tool_response"] = json!({ "stdout": output });
                self.send("PostToolUse-Bash", command, call);
            }
            Err(output) => {
                call["error"] = format!("Exit code 1\n{output}").into();
                self.send("PostToolUseFailure-Bash", command, call);
            }
        }
    }

    fn subagent(
        &mut self,
        agent: &'static str,
        task: &str,
        answer: &str,
        work: impl Fn(&mut Self),
    ) {
        let input = json!({ "subagent_type": agent, "description": task, "prompt": task });
        self.send("PreToolUse-Agent", agent, json!({ "tool_input": input }));
        self.agent = Some(agent);
        self.event("SubagentStart");
        work(self);
        self.send(
            "SubagentStop",
            "",
            json!({ "last_assistant_message": answer }),
        );
        self.agent = None;
        let content = json!([{ "type": "text", "text": answer }]);
        let response = json!({ "status": "completed", "agentId": agent, "content": content });
        let call = json!({ "tool_input": input, "tool_response": response });
        self.send("PostToolUse-Agent", agent, call);
    }
}

fn play(stack: &Stack) -> String {
    let mut day = Day::begin(stack);
    day.event("SessionStart");
    day.prompt("Plan a percentage discount for the cart");
    day.shell("grep -rn total .", Ok(""));
    day.subagent(
        "planner",
        "Plan the discount",
        "Test total, then call it.",
        |_| {},
    );
    day.write(
        "Plans.md",
        "- [ ] Discount the total\n- [ ] Use it at checkout\n",
    );
    day.event("Stop");

    day.prompt("Yes, go ahead");
    day.write(stack.test.0, stack.test.1);
    for (source, failure) in stack.attempts {
        if !source.is_empty() {
            day.write(stack.source, source);
        }
        day.shell(stack.test_command, Err(failure));
    }
    day.write(stack.source, stack.fix);
    day.shell(stack.test_command, Ok(stack.pass));
    day.subagent(stack.implementer, "Use it at checkout", "Done.", |day| {
        day.write(stack.caller.0, stack.caller.1);
        day.shell(stack.test_command, Ok(stack.pass));
    });
    day.event("Stop");

    day.prompt("Review my changes");
    day.subagent(
        "code-reviewer",
        "Review the discount",
        "No findings.",
        |_| {},
    );
    day.event("Stop");

    day.prompt("Commit it");
    day.write(
        "Plans.md",
        "- [x] Discount the total\n- [x] Use it at checkout\n",
    );
    day.sandbox.commit();
    day.shell("git add -A && git commit -m 'Add a discount'", Ok(""));
    day.event("Stop");
    day.event("SessionEnd");

    day.send(
        "SessionStart",
        "next morning",
        json!({ "session_id": "two" }),
    );
    let Day {
        calls, messages, ..
    } = day;
    format!(
        "{calls} calls, {} messages\n\n{}",
        messages.len(),
        messages.join("\n\n")
    )
}

#[test]
fn python() {
    assert_snapshot!(play(&PYTHON));
}

#[test]
fn typescript() {
    assert_snapshot!(play(&TYPESCRIPT));
}
