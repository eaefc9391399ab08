use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::message::Message;
use crate::{json, Bridge, Error, Json, Pending, Result};

/// One hook or operation in progress. It has every method of [`Bridge`] too.
pub struct Call<P> {
    bridge: Bridge,
    pub(crate) message: Message,
    pub(crate) is_pending: bool,
    pub(crate) advice: Option<crate::Advice>,
    callbacks: Rc<RefCell<Callbacks<P>>>,
}

/// What waits for a timer, a result or a cancellation.
type Callbacks<P> = BTreeMap<WakeUp, Callback<P>>;
type Callback<P> = Box<dyn FnOnce(&mut P, &mut Call<P>) -> Result<()>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum WakeUp {
    Timer(i64),
    Result(i64),
    Cancel(i64),
}

/// The members that tell one timer or result from another.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Ids {
    id: i64,
    ticket: i64,
}

/// Apart from `Ids`, since a hook's own `id` need not be a number.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallId {
    call_id: i64,
}

/// Whoever called an operation.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Caller {
    /// `plugin`, `client` or `owner`.
    pub kind: String,
    pub id: String,
}

/// A callback that the host will wake the plugin for. Dropping it does not stop it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timer(i64);

impl<P> Deref for Call<P> {
    type Target = Bridge;

    fn deref(&self) -> &Bridge {
        &self.bridge
    }
}

impl<P: 'static> Call<P> {
    pub(crate) fn new(bridge: Bridge) -> Self {
        Self { bridge, message: Message::default(), is_pending: false, advice: None, callbacks: Rc::default() }
    }

    pub(crate) fn name(&self) -> &str {
        self.message.name()
    }

    pub(crate) fn unhandled(&self) -> Error {
        let message = format!("plugin.json declares {}, but the Plugin has no function for it", self.name());
        Error::with_code("OPERATION_NOT_FOUND", message)
    }

    /// The message's JSON, for the members of an embedder's hook that its schema does not name.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        self.message.members()
    }

    /// Who called the operation. A hook has nobody.
    pub fn caller(&self) -> Option<Caller> {
        #[derive(Deserialize)]
        struct Members {
            caller: Caller,
        }
        self.message.members().ok().map(|members: Members| members.caller)
    }

    /// Runs `f` once, under a budget of its own, when `delay` has passed.
    pub fn after(&mut self, delay: Duration, f: impl FnOnce(&mut P, &mut Self) -> Result<()> + 'static) -> Result<Timer> {
        let timer = self.set_timer(delay, false)?;
        self.expect(WakeUp::Timer(timer.0), f);
        Ok(timer)
    }

    /// Runs `f` again and again, waiting `period` before each run.
    pub fn every(&mut self, period: Duration, f: impl Fn(&mut P, &mut Self) -> Result<()> + 'static) -> Result<Timer> {
        let timer = self.set_timer(period, true)?;
        self.repeat(timer, Rc::new(f));
        Ok(timer)
    }

    /// Keeps a timer from running again.
    pub fn stop(&mut self, timer: Timer) -> Result<()> {
        self.take(WakeUp::Timer(timer.0));
        self.perform("timers.clear", &json!({ "id": timer.0 }), &[])
    }

    /// Begins a host operation, or `plugin.id/operation`, without waiting. `then` runs in a later
    /// wake-up, with the result or the reason for none.
    pub fn start(
        &mut self,
        operation: &str,
        input: &impl Serialize,
        then: impl FnOnce(&mut P, &mut Self, Result<Json>) -> Result<()> + 'static,
    ) -> Result<()> {
        #[derive(Serialize)]
        struct Request<'a, In> {
            name: &'a str,
            input: &'a In,
        }
        #[derive(Deserialize)]
        struct Outcome {
            #[serde(default)]
            result: Json,
            error: Option<Error>,
        }
        let started: Ids = self.invoke("call.start", &Request { name: operation, input })?;
        self.expect(WakeUp::Result(started.ticket), |plugin, call| {
            let outcome: Outcome = call.message.members()?;
            then(plugin, call, outcome.error.map_or(Ok(outcome.result), Err))
        });
        Ok(())
    }

    /// Leaves the call open when its function returns `Ok`, whatever is in that, which frees the
    /// plugin for other calls. A timer or a result must then finish it before the caller's deadline.
    pub fn later(&mut self) -> Pending {
        self.is_pending = true;
        let id = self.call_id();
        let callbacks = Rc::downgrade(&self.callbacks); // they may come to hold the Pending
        let forget = move || drop(callbacks.upgrade().and_then(|all| all.borrow_mut().remove(&WakeUp::Cancel(id))));
        Pending::new(self.bridge.clone(), id, forget)
    }

    /// Runs `f` if the caller of this call, which is left open, leaves before it is finished.
    pub fn on_cancel(&mut self, f: impl FnOnce(&mut P, &mut Self) -> Result<()> + 'static) {
        self.expect(WakeUp::Cancel(self.call_id()), f);
    }

    /// Runs the callback for the message, or returns `None` if that is no wake-up.
    pub(crate) fn wake(&mut self, plugin: &mut P) -> Option<Result<()>> {
        let cause = match self.name() {
            "onTimer" => WakeUp::Timer(self.ids().id),
            "onResult" => WakeUp::Result(self.ids().ticket),
            "onCancel" => WakeUp::Cancel(self.call_id()),
            _ => return None,
        };
        Some(self.take(cause).map_or(Ok(()), |callback| callback(plugin, self)))
    }

    fn ids(&self) -> Ids {
        self.message.members().unwrap_or_default()
    }

    fn call_id(&self) -> i64 {
        self.message.members::<CallId>().unwrap_or_default().call_id
    }

    fn set_timer(&self, delay: Duration, repeat: bool) -> Result<Timer> {
        let delay_ms = u64::try_from(delay.as_millis()).unwrap_or(u64::MAX); // which the host refuses
        self.invoke("timers.set", &json!({ "delayMs": delay_ms, "repeat": repeat })).map(|set: Ids| Timer(set.id))
    }

    /// Expects the next run before this one begins, so that `f` can stop its own timer.
    fn repeat<F: Fn(&mut P, &mut Self) -> Result<()> + 'static>(&mut self, timer: Timer, f: Rc<F>) {
        self.expect(WakeUp::Timer(timer.0), move |plugin, call| {
            call.repeat(timer, f.clone());
            f(plugin, call)
        });
    }

    fn expect(&mut self, cause: WakeUp, f: impl FnOnce(&mut P, &mut Self) -> Result<()> + 'static) {
        self.callbacks.borrow_mut().insert(cause, Box::new(f));
    }

    fn take(&mut self, cause: WakeUp) -> Option<Callback<P>> {
        self.callbacks.borrow_mut().remove(&cause)
    }
}
