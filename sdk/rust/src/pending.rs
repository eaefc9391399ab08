use std::marker::PhantomData;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::{Bridge, Error, Json, Result};

/// A call that is still to be finished. Its methods fail with `CANCELLED` once the caller has left.
#[derive(Clone)]
pub struct Pending {
    bridge: Bridge,
    id: i64,
    forget_on_cancel: Rc<dyn Fn()>,
}

/// The input of the operations that go on with a call.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Continuation {
    call_id: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    reply: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

impl Pending {
    pub(crate) fn new(bridge: Bridge, id: i64, forget_on_cancel: impl Fn() + 'static) -> Self {
        Self { bridge, id, forget_on_cancel: Rc::new(forget_on_cancel) }
    }

    /// Finishes an operation with its output, or a verdict with its reply.
    pub fn complete(self, output: &impl Serialize) -> Result<()> {
        self.finish("call.complete", Continuation { reply: Some(Json::of(output)?), ..Default::default() }, "")
    }

    /// Finishes a hook that rewrites, with a new text.
    pub fn rewrite(self, text: &str) -> Result<()> {
        self.finish("call.complete", Continuation { reply: Some(Json::object()), ..Default::default() }, text)
    }

    /// Finishes a hook with no answer.
    pub fn done(self) -> Result<()> {
        self.finish("call.complete", Continuation::default(), "")
    }

    /// Finishes the call with an error.
    pub fn fail(self, error: Error) -> Result<()> {
        self.finish("call.complete", Continuation { error: Some(error), ..Default::default() }, "")
    }

    fn finish(self, operation: &str, with: Continuation, body: &str) -> Result<()> {
        self.bridge.perform(operation, &Continuation { call_id: self.id, ..with }, body.as_bytes())?;
        (self.forget_on_cancel)();
        Ok(())
    }
}

/// The writing end of a stream.
pub struct Emitter<Out>(Pending, PhantomData<fn(Out)>);

impl<Out> Clone for Emitter<Out> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<Out: Serialize> Emitter<Out> {
    pub(crate) fn new(pending: Pending) -> Self {
        Self(pending, PhantomData)
    }

    /// Sends the next value. `false` means that a hook waits: return, and go on from a timer.
    pub fn emit(&self, value: &Out) -> Result<bool> {
        #[derive(Deserialize)]
        struct Advice {
            #[serde(default)]
            r#yield: bool,
        }
        let input = Continuation { call_id: self.0.id, value: Some(Json::of(value)?), ..Default::default() };
        self.0.bridge.invoke("stream.emit", &input).map(|advice: Advice| !advice.r#yield)
    }

    /// Ends the stream.
    pub fn end(self) -> Result<()> {
        self.0.finish("stream.end", Continuation::default(), "")
    }

    /// Ends the stream with an error.
    pub fn fail(self, error: Error) -> Result<()> {
        self.0.fail(error)
    }
}
