//! `hook EVENT`. It is reached before clap, whose usage errors exit with the 2 that a client takes
//! for "block".

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use regex_lite::Regex;
use serde_json::Value;

use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::ui;
use crate::clients::ClientId;
use crate::hooks::{self, Answer, Origin, Part, caller};
use crate::model::hook_call::{self, CODE_OFFSET, KEY_SEPARATOR};
use crate::model::reply::Reply;
use crate::project::Project;

const PAYLOAD_LIMIT: u64 = 64 << 20;

pub fn run(words: &[OsString]) {
    let mut call = Call::parse(words);
    let answered = panic::catch_unwind(AssertUnwindSafe(|| call.answer()))
        .unwrap_or_else(|_| bail!(Diagnostic::new(Code::Other, "it crashed, which is a bug")));

    let event = call.event.as_deref().unwrap_or_default();
    let mut reply = match answered {
        Ok(Answer::Reply(reply)) => reply,
        Ok(Answer::Given(0)) => return,
        Ok(Answer::Given(code)) => exit_as_script(code),
        // The client would read a notice as the script's own output, and the script as a success.
        Err(error) if matches!(call.part, Part::Only(_)) => {
            ui::say(format_args!(
                "orchex: a {event} hook did not run: {error:#}"
            ));
            exit_as_script(1)
        }
        Err(error) => Reply::notice(format!(
            "orchex: no hook or guard ran for this {event} event: {error:#}"
        )),
    };
    if let Some(warning) = call.unknown_client() {
        reply.notices.push(format!("orchex: {warning}"));
    }

    match call.client().encode(event, &reply) {
        Value::Null => {
            ui::raw(reply.plain.as_bytes());
            for notice in &reply.notices {
                ui::say(notice);
            }
        }
        output => ui::raw(format!("{output}\n").as_bytes()),
    }
}

/// A code that is too large for the offset is a failure like any other.
fn exit_as_script(code: i32) -> ! {
    let shifted = u8::try_from(code)
        .ok()
        .and_then(|code| code.checked_add(CODE_OFFSET));
    std::process::exit(shifted.unwrap_or(CODE_OFFSET + 1).into())
}

#[derive(Default)]
struct Call {
    /// As the client spells it.
    event: Option<String>,
    client_name: Option<String>,
    /// The client that the input shows, where the command line names none.
    recognized: Option<ClientId>,
    project: Option<PathBuf>,
    origin: Origin,
    part: Part,
}

impl Call {
    /// Unknown flags are passed over: they may be meant for a newer orchex.
    fn parse(words: &[OsString]) -> Self {
        let mut call = Self::default();
        let mut words = words.iter().map(|word| word.to_string_lossy()).peekable();
        while let Some(word) = words.next() {
            let (flag, attached) = match word.split_once('=') {
                Some((flag, value)) => (flag, Some(value)),
                None => (&*word, None),
            };
            let mut value = || match attached {
                Some(value) => Some(value.to_owned()),
                None => words.next_if(|next| is_value(next)).map(String::from),
            };
            match flag {
                "--project" => call.project = Some(value().unwrap_or(".".into()).into()),
                "--client" => call.client_name = value(),
                "--global" => call.origin = Origin::User,
                hook_call::SKIP => {
                    let keys = value().unwrap_or_default();
                    call.part = Part::AllBut(keys.split(',').map(String::from).collect());
                }
                "hook" => {}
                event if call.event.is_none() && event.starts_with(char::is_alphabetic) => {
                    call.event = Some(event.into());
                    if let Some((event, key)) = event.split_once(KEY_SEPARATOR) {
                        call.event = Some(event.into());
                        call.part = Part::Only(key.into());
                    }
                }
                _ => {}
            }
        }
        call
    }

    /// An unknown client is treated as the default one, so that the guards still run.
    fn client(&self) -> ClientId {
        let name = self.client_name.as_deref();
        name.and_then(ClientId::named)
            .or(self.recognized)
            .unwrap_or_default()
    }

    fn unknown_client(&self) -> Option<Diagnostic> {
        let name = self.client_name.as_deref()?;
        if ClientId::named(name).is_some() {
            return None;
        }
        let known = ClientId::all().map(|client| client.spec().name);
        let attempt = format!("answering in {}'s protocol", self.client().spec().title);
        Some(Diagnostic::unknown("client", name, known).during(attempt))
    }

    /// Also fills in the event from the input, where the command line names none.
    fn answer(&mut self) -> Result<Answer> {
        let payload = read_payload()?;
        if self.client_name.is_none() {
            self.recognized = ClientId::all().find(|client| client.recognizes(&payload));
        }
        if self.event.is_none() {
            self.event = payload["hook_event_name"].as_str().map(String::from);
        }
        let Some(event) = &self.event else {
            bail!(
                Diagnostic::new(Code::Usage, "no event is named").help("call `orchex hook EVENT`")
            );
        };

        let project = match &self.project {
            Some(folder) => Project::at(folder)?,
            None => Project::discover()?,
        };
        let client = self.client();
        // Such a client runs both Claude Code's entry and its own, and the first gives way.
        let gives_way = self.recognized.is_some()
            && self.origin == Origin::Project
            && event.starts_with(char::is_uppercase)
            && caller::is_wired(&project, client, &client.spec().hooks.our_event(event));
        let events = caller::events(&project, client, event, payload);
        if gives_way || events.is_empty() {
            return Ok(Answer::Reply(Reply::default()));
        }
        hooks::answer(&project, self.origin, client, &events, &self.part)
    }
}

fn is_value(word: &str) -> bool {
    !word.starts_with('-') && word != "hook"
}

fn read_payload() -> Result<Value> {
    let mut bytes = Vec::with_capacity(4096);
    if !io::stdin().is_terminal() {
        io::stdin()
            .take(PAYLOAD_LIMIT + 1)
            .read_to_end(&mut bytes)
            .context("cannot read standard input")?;
    }
    if bytes.len() as u64 > PAYLOAD_LIMIT {
        let limit = PAYLOAD_LIMIT >> 20;
        let fault = format!("its input is larger than the limit of {limit} MiB");
        bail!(Diagnostic::new(Code::Limit, fault));
    }

    // Neither a stray byte nor a broken escape may carry a command past the guards.
    let input = Text::lossy(&bytes).content;
    let mut fields = serde_json::from_str(&input);
    if fields.is_err() {
        fields = serde_json::from_str(&without_lone_surrogates(&input)?);
    }
    let fields = fields.context("standard input is not the JSON object that a client sends")?;
    Ok(Value::Object(fields))
}

/// JavaScript writes half a surrogate pair when it cuts an emoji in two.
fn without_lone_surrogates(json: &str) -> Result<String> {
    // The two groups are kept: a whole pair, and any other escape.
    let escapes = Regex::new(r"(?i)(\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..|(\\.)")?;
    Ok(escapes.replace_all(json, "${1}${2}").into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unknown_client_is_warned_of() {
        let cases = [
            (&["hook", "Stop"][..], false),
            (&["hook", "--client", "Claude", "Stop"], false),
            (&["hook", "Stop", "--client", "--newer"], false),
            (&["hook", "--client", "nobody", "Stop"], true),
            (&["hook", "Stop", "--client=nobody"], true),
        ];
        for (words, is_unknown) in cases {
            let words: Vec<OsString> = words.iter().map(OsString::from).collect();
            let call = Call::parse(&words);
            assert_eq!(call.event.as_deref(), Some("Stop"), "{words:?}");
            assert!(call.client() == ClientId::default(), "{words:?}");
            assert_eq!(call.unknown_client().is_some(), is_unknown, "{words:?}");
        }
    }
}
