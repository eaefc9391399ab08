use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::message::Reply;
use crate::{Call, Emitter, Error, Pending, Result};

/// The functions that answer a manifest's operations, by id.
pub struct Operations<P>(BTreeMap<String, Answer<P>>);

type Answer<P> = Box<dyn Fn(&mut P, &mut Call<P>) -> Result<Reply>>;

impl<P: 'static> Default for Operations<P> {
    fn default() -> Self {
        Self::new()
    }
}

impl<P: 'static> Operations<P> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Adds an operation that answers with what `f` returns.
    pub fn once<In: DeserializeOwned, Out: Serialize>(
        mut self,
        id: &str,
        f: impl Fn(&mut P, &mut Call<P>, In) -> Result<Out> + 'static,
    ) -> Self {
        let answer = move |plugin: &mut P, call: &mut Call<P>| {
            let input = input_of(call)?;
            Reply::json(&f(plugin, call, input)?)
        };
        self.0.insert(id.into(), Box::new(answer));
        self
    }

    /// Adds an operation that a timer or a result finishes, after `f` has returned.
    pub fn later<In: DeserializeOwned>(self, id: &str, f: impl Fn(&mut P, &mut Call<P>, In, Pending) -> Result<()> + 'static) -> Self {
        self.once(id, move |plugin, call, input| {
            let pending = call.later();
            f(plugin, call, input, pending)
        })
    }

    /// Adds an operation whose stream stays open until it is ended, or its reader leaves.
    pub fn stream<In: DeserializeOwned, Out: Serialize>(
        self,
        id: &str,
        f: impl Fn(&mut P, &mut Call<P>, In, Emitter<Out>) -> Result<()> + 'static,
    ) -> Self {
        self.later(id, move |plugin, call, input, pending| f(plugin, call, input, Emitter::new(pending)))
    }

    /// Answers the message, or returns `None` if that is none of the operations.
    pub(crate) fn answer(&self, plugin: &mut P, call: &mut Call<P>) -> Option<Result<Reply>> {
        let answer = self.0.get(call.name().strip_prefix("op:")?)?;
        Some(answer(plugin, call))
    }
}

fn input_of<P, In: DeserializeOwned>(call: &Call<P>) -> Result<In> {
    #[derive(Deserialize)]
    struct Members<In> {
        input: In,
    }
    match call.message.members() {
        Ok(Members { input }) => Ok(input),
        Err(error) => Err(Error::with_code("INVALID_INPUT", error.message)),
    }
}
