//! Runs a [`Plugin`] in `cargo test`, against a fake host, with no WebAssembly involved.
//!
//! The fake keeps storage, jobs and timers, and records commands. It enforces no grants, schemas or
//! budgets, and parses no shell line; `patchbay test` does.

mod world;

use std::cell::{RefCell, RefMut};
use std::rc::Rc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::Serialize;

use crate::guest::Guest;
use crate::message::{decode, Message, Reply, Status};
use crate::{json, Bridge, Error, Json, OnPromptReply, OnToolCallReply, Plugin, Result, ShellCommand, Tool, ToolKind, Value};
pub use world::World;

/// The fake's one board.
pub const DEVICE_ID: &str = "virtual";
/// The fake's one assistant.
pub const AGENT_ID: &str = "echo";

/// A fake host with one plugin.
pub struct Host<P> {
    guest: Guest<P>,
    world: Rc<RefCell<World>>,
}

/// A hook or operation, which may still be pending.
#[derive(Clone, Default)]
pub struct Answer {
    id: i64,
    progress: Rc<RefCell<Progress>>,
}

#[derive(Default)]
struct Progress {
    end: Option<Result<()>>,
    text: String,
    output: Option<Json>,
    values: Vec<Json>,
}

impl Answer {
    pub fn is_pending(&self) -> bool {
        self.progress.borrow().end.is_none()
    }

    /// How it ended. One that is still pending has timed out.
    pub fn result(&self) -> Result<()> {
        let pending = || Err(Error::with_code("TIMEOUT", "the call is still pending; advance the clock"));
        self.progress.borrow().end.clone().unwrap_or_else(pending)
    }

    /// The text as the hook left it.
    pub fn text(&self) -> Result<String> {
        self.result().map(|()| self.progress.borrow().text.clone())
    }

    /// An operation's output, a verdict, or the [`Advice`](crate::Advice) beside a result.
    pub fn output<T: DeserializeOwned>(&self) -> Result<T> {
        self.result()?;
        self.progress.borrow().output.clone().unwrap_or_else(Json::object).parse()
    }

    /// What a stream has emitted so far.
    pub fn values<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        self.progress.borrow().values.iter().map(Json::parse).collect()
    }
}

impl<P: Plugin> Host<P> {
    pub fn new(plugin: P) -> Self {
        let world = Rc::new(RefCell::new(World::default()));
        Self { guest: Guest::new(plugin, Bridge(world.clone())), world }
    }

    pub fn plugin(&mut self) -> &mut P {
        &mut self.guest.plugin
    }

    /// What is outside the plugin, to set before a call and to read after it.
    pub fn world(&mut self) -> RefMut<'_, World> {
        self.world.borrow_mut()
    }

    /// Delivers any hook, with `input` as its JSON and `text` as its body.
    pub fn hook(&mut self, name: &str, input: &impl Serialize, text: &str) -> Answer {
        let answer = self.world().begin_call(text);
        let mut members = serde_json::to_value(input).expect("a hook's input must be JSON");
        members["callId"] = answer.id.into();
        let (status, reply) = self.deliver(name, &members, text);
        let mut progress = answer.progress.borrow_mut();
        match (status, reply) {
            (Status::Failed, Reply::Json(error)) => progress.end = Some(Err(decode(&error).unwrap_or_default())),
            (_, Reply::Json(output)) => progress.output = decode(&output).ok(),
            (_, Reply::Text(text)) => progress.text = text,
            (_, Reply::Advice(advice, text)) => {
                if !text.is_empty() || decode(&advice).is_ok_and(|advice: crate::Advice| advice.text.is_some()) {
                    progress.text = text;
                }
                progress.output = decode(&advice).ok();
            }
            (_, Reply::None) => {}
        }
        if status == Status::Done {
            progress.end.get_or_insert(Ok(()));
        }
        answer.clone()
    }

    /// Delivers `onEvent` from the fake's board.
    pub fn raise(&mut self, event: &str) -> Result<()> {
        self.hook("onEvent", &json!({ "deviceId": DEVICE_ID, "event": { "name": event, "fields": {} } }), "").result()
    }

    pub fn turn_input(&mut self, instruction: &str) -> Answer {
        self.hook("onTurnInput", &json!({ "agentId": AGENT_ID }), instruction)
    }

    pub fn turn_output(&mut self, result: &str) -> Answer {
        self.hook("onTurnOutput", &json!({ "agentId": AGENT_ID, "status": "completed" }), result)
    }

    /// Delivers `onPrompt`, from a session in the folder `/project`.
    pub fn prompt(&mut self, text: &str) -> Result<OnPromptReply> {
        self.hook("onPrompt", &json!({ "session": session() }), text).output()
    }

    /// Delivers `onToolCall` with `tool` as it is given.
    pub fn tool_call(&mut self, tool: &Tool) -> Result<OnToolCallReply> {
        self.hook("onToolCall", &json!({ "session": session(), "tool": tool }), "").output()
    }

    /// Delivers `onToolCall` for a shell line of one command, which is opaque. Each word that begins with `-`
    /// is an option with no value. To give effects or edits, use [`Host::tool_call`].
    pub fn shell(&mut self, argv: &[&str]) -> Result<OnToolCallReply> {
        let line = argv.join(" ");
        self.tool_call(&Tool {
            name: "Bash".into(),
            kind: ToolKind::Shell,
            input: json!({ "command": line }).into(),
            command: Some(line),
            commands: vec![command_of(argv)],
            opaque: true,
            ..Default::default()
        })
    }

    pub fn tool_result(&mut self, tool: &Tool, text: &str) -> Answer {
        self.hook("onToolResult", &json!({ "session": session(), "tool": tool }), text)
    }

    /// Delivers `onToolResult` again, as after the command that it asked for.
    pub fn tool_result_after(&mut self, ran: &crate::Ran, tool: &Tool, text: &str) -> Answer {
        self.hook("onToolResult", &json!({ "session": session(), "tool": tool, "ran": ran }), text)
    }

    /// Delivers `onSessionStart`. The source is `startup`, `resume` or `compact`.
    pub fn session_start(&mut self, source: &str) -> Result<crate::OnSessionStartReply> {
        self.hook("onSessionStart", &json!({ "session": session(), "source": source }), "").output()
    }

    /// Delivers `onStop`. The fake runs nothing: after a reply with `run`, deliver it again with `ran`.
    pub fn stop(&mut self, input: &crate::OnStopInput) -> Result<crate::OnStopReply> {
        let mut members = json!(input);
        if input.session.id.is_empty() {
            members["session"] = session();
        }
        self.hook("onStop", &members, &input.text).output()
    }

    /// Calls one of the plugin's operations, once or stream, as the owner.
    pub fn invoke(&mut self, operation: &str, input: &impl Serialize) -> Answer {
        self.hook(&format!("op:{operation}"), &json!({ "caller": { "kind": "owner" }, "input": input }), "")
    }

    /// Has the caller of a pending call leave.
    pub fn cancel(&mut self, answer: &Answer) {
        answer.progress.borrow_mut().end = Some(Err(Error::with_code("CANCELLED", "the call was cancelled")));
        self.deliver("onCancel", &json!({ "callId": answer.id }), "");
    }

    /// Moves the clock, delivering timers and results as they come due. It stops at the first that fails.
    pub fn advance(&mut self, by: Duration) -> Result<()> {
        let end = self.world().now + by;
        loop {
            let Some((hook, members)) = self.world().step_towards(end) else { return Ok(()) };
            self.hook(hook, &members, "").result()?;
        }
    }

    fn deliver(&mut self, name: &str, members: &Value, body: &str) -> (Status, Reply) {
        let json = members.to_string();
        let bytes = [name, &json, body].concat().into_bytes();
        self.guest.deliver(|message| *message = Message { bytes, name_len: name.len(), json_len: json.len() })
    }
}

fn command_of(argv: &[&str]) -> ShellCommand {
    let argv: Vec<String> = argv.iter().map(|&word| word.into()).collect();
    let (options, operands): (Vec<_>, Vec<_>) = argv.iter().skip(1).cloned().partition(|word| word.starts_with('-'));
    ShellCommand {
        program: argv.first().and_then(|name| name.rsplit('/').next()).map(str::to_lowercase),
        options: options.into_iter().map(|option| (option, String::new())).collect(),
        operands,
        argv,
        ..Default::default()
    }
}

fn session() -> Value {
    json!({ "id": "session", "assistant": AGENT_ID, "cwd": "/project", "root": "/project", "workspace": "/project" })
}
