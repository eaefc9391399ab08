use crate::bindings::run_hook;
use crate::message::{Message, Reply, Status};
use crate::{Bridge, Call, Operations, Plugin, Result};

/// Answers the messages of a host, real or fake, for one plugin.
pub(crate) struct Guest<P> {
    pub plugin: P,
    operations: Operations<P>,
    call: Call<P>,
}

impl<P: Plugin> Guest<P> {
    pub fn new(plugin: P, bridge: Bridge) -> Self {
        Self { plugin, operations: P::operations(), call: Call::new(bridge) }
    }

    /// Handles the message that `receive` writes over the last one.
    pub fn deliver(&mut self, receive: impl FnOnce(&mut Message)) -> (Status, Reply) {
        receive(&mut self.call.message);
        self.call.is_pending = false;
        self.call.advice = None;
        match self.dispatch() {
            Err(error) => (Status::Failed, Reply::json(&error).unwrap_or(Reply::None)),
            Ok(_) if self.call.is_pending => (Status::Pending, Reply::None),
            Ok(reply) => (Status::Done, reply),
        }
    }

    fn dispatch(&mut self) -> Result<Reply> {
        let Self { plugin, operations, call } = self;
        if let Some(woken) = call.wake(plugin) {
            return woken.map(|()| Reply::None);
        }
        operations.answer(plugin, call).unwrap_or_else(|| run_hook(plugin, call))
    }
}
