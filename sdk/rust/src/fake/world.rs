//! The fake's answers to a plugin's calls.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

use super::{Answer, AGENT_ID, DEVICE_ID};
use crate::bridge::Transport;
use crate::message::decode;
use crate::{json, Command, Error, Job, JobSource, JobStatus, Result, Value};

/// What is outside the plugin.
#[derive(Default)]
pub struct World {
    pub settings: BTreeMap<String, String>,
    pub storage: BTreeMap<String, Value>,
    /// The time since the epoch, which only `Host::advance` moves.
    pub now: Duration,
    /// What the plugin has made, oldest first.
    pub jobs: Vec<Job>,
    pub commands: Vec<Command>,
    pub logs: Vec<String>,

    handlers: BTreeMap<String, Handler>,
    calls: BTreeMap<i64, Answer>,
    /// By when each is due, and its id.
    agenda: BTreeMap<(Duration, i64), WakeUp>,
    last_id: i64,
}

type Handler = Box<dyn FnMut(Value) -> Result<Value>>;

#[derive(Clone)]
struct WakeUp {
    hook: &'static str,
    members: Value,
    period: Option<Duration>,
}

impl Transport for RefCell<World> {
    fn call(&self, operation: &str, json: &[u8], body: &[u8]) -> Result<Vec<u8>> {
        let output = self.borrow_mut().run(operation, decode(json)?, body)?;
        Ok(output.to_string().into_bytes())
    }

    fn since_epoch(&self) -> Duration {
        self.borrow().now
    }
}

impl World {
    /// Sets how an operation is answered, in place of any built-in answer. Name another plugin's as
    /// `plugin.id/operation`.
    pub fn handle(&mut self, operation: &str, answer: impl FnMut(Value) -> Result<Value> + 'static) {
        self.handlers.insert(operation.into(), Box::new(answer));
    }

    pub(super) fn begin_call(&mut self, text: &str) -> Answer {
        let answer = Answer { id: self.next_id(), ..Answer::default() };
        answer.progress.borrow_mut().text = text.into();
        self.calls.insert(answer.id, answer.clone());
        answer
    }

    /// Moves the clock to the next wake-up and returns that, or else moves it to `end`.
    pub(super) fn step_towards(&mut self, end: Duration) -> Option<(&'static str, Value)> {
        let Some(next) = self.agenda.first_entry().filter(|next| next.key().0 <= end) else {
            self.now = end;
            return None;
        };
        let ((due, id), wake_up) = next.remove_entry();
        self.now = due;
        if let Some(period) = wake_up.period {
            self.agenda.insert((due + period, id), wake_up.clone());
        }
        Some((wake_up.hook, wake_up.members))
    }

    fn run(&mut self, operation: &str, input: Value, body: &[u8]) -> Result<Value> {
        if let Some(handler) = self.handlers.get_mut(operation) {
            return handler(input);
        }
        let text = |key: &str| input[key].as_str().unwrap_or_default().to_string();
        let mut output = json!({});
        match operation {
            "log" => self.logs.push(text("text")),
            "settings.get" => output = json!({ "settings": self.settings }),
            "boards.list" => output = json!({ "devices": [DEVICE_ID], "online": [DEVICE_ID] }),
            "boards.send" => self.commands.push(serde_json::from_value(input["command"].clone())?),
            "storage.get" => output = json!({ "found": self.storage.contains_key(&text("key")), "value": self.storage.get(&text("key")) }),
            "storage.set" => drop(self.storage.insert(text("key"), input["value"].clone())),
            "storage.remove" => output = json!({ "removed": self.storage.remove(&text("key")).is_some() }),
            "storage.keys" => output = json!({ "keys": self.keys(&text("prefix")) }),
            "jobs.create" => output = json!({ "job": self.create_job(text("instruction")) }),
            "jobs.list" => output = json!({ "jobs": self.jobs.iter().rev().collect::<Vec<_>>() }),
            "jobs.get" => output = json!(self.job(&text("id"), None)?),
            "jobs.confirm" => output = json!(self.job(&text("id"), Some(JobStatus::Queued))?),
            "jobs.cancel" => output = json!(self.job(&text("id"), Some(JobStatus::Cancelled))?),
            "timers.set" => output = self.set_timer(&input),
            "timers.clear" => self.agenda.retain(|&(_, id), _| input["id"] != id),
            "call.start" => output = self.start(&text("name"), input["input"].clone(), body),
            "call.complete" | "stream.emit" | "stream.end" => self.continue_call(&input, body)?,
            _ => {
                let message = format!("the fake host has no answer for {operation}; give it one with World::handle");
                return Err(Error::with_code("OPERATION_NOT_FOUND", message));
            }
        }
        Ok(output)
    }

    fn next_id(&mut self) -> i64 {
        self.last_id += 1;
        self.last_id
    }

    fn keys(&self, prefix: &str) -> Vec<&String> {
        self.storage.keys().filter(|key| key.starts_with(prefix)).collect()
    }

    fn create_job(&mut self, instruction: String) -> Job {
        let number = self.jobs.len() + 1;
        let job = Job {
            id: format!("job-{number}"),
            vibe_session_id: format!("session-{number}"),
            instruction,
            provider: AGENT_ID.into(),
            source: JobSource::Plugin,
            status: JobStatus::WaitingConfirmation,
            ..Job::default()
        };
        self.jobs.push(job.clone());
        job
    }

    /// Finds a job, the newest if `id` is empty, and gives it any new status.
    fn job(&mut self, id: &str, status: Option<JobStatus>) -> Result<&Job> {
        let found = self.jobs.iter_mut().rfind(|job| id.is_empty() || job.id == id);
        let job = found.ok_or_else(|| Error::with_code("INVALID_INPUT", format!("there is no job {id:?}")))?;
        job.status = status.unwrap_or(job.status);
        Ok(job)
    }

    fn set_timer(&mut self, input: &Value) -> Value {
        let id = self.next_id();
        let delay = Duration::from_millis(input["delayMs"].as_u64().unwrap_or(0).max(1));
        let period = (input["repeat"] == true).then_some(delay);
        self.agenda.insert((self.now + delay, id), WakeUp { hook: "onTimer", members: json!({ "id": id }), period });
        json!({ "id": id })
    }

    fn start(&mut self, operation: &str, input: Value, body: &[u8]) -> Value {
        let ticket = self.next_id();
        let members = match self.run(operation, input, body) {
            Ok(result) => json!({ "ticket": ticket, "result": result }),
            Err(error) => json!({ "ticket": ticket, "error": error }),
        };
        self.agenda.insert((self.now, ticket), WakeUp { hook: "onResult", members, period: None });
        json!({ "ticket": ticket })
    }

    fn continue_call(&mut self, input: &Value, body: &[u8]) -> Result<()> {
        let id = input["callId"].as_i64().unwrap_or(0);
        let pending = self.calls.get(&id).filter(|answer| answer.is_pending());
        let answer = pending.ok_or_else(|| Error::with_code("CANCELLED", format!("call {id} is not pending")))?;
        let mut progress = answer.progress.borrow_mut();
        if let Some(value) = input.get("value") {
            progress.values.push(value.clone().into());
            return Ok(());
        }
        if let Some(reply) = input.get("reply") {
            progress.output = Some(reply.clone().into());
            progress.text = String::from_utf8_lossy(body).into();
        }
        progress.end = Some(match input.get("error") {
            Some(error) => Err(decode(error.to_string().as_bytes())?),
            None => Ok(()),
        });
        Ok(())
    }
}
