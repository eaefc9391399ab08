//! The forms that a hook's function can have, one for each way in which replies combine.
//! `run_hook`, which is generated, picks among them.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::message::Reply;
use crate::{json, Call, Job, Result};

/// An instruction, or an answer, on its way through the plugins.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Turn {
    /// What the previous plugin left.
    #[serde(skip)]
    pub text: String,
    /// The assistant that runs the turn.
    pub agent_id: String,
    /// The job as it is stored. An embedder may run the hooks without one.
    pub job: Option<Box<Job>>,
}

type Hook<P, In, Out> = fn(&mut P, &mut Call<P>, In) -> Result<Out>;

pub(crate) fn notify<P, In: DeserializeOwned>(plugin: &mut P, call: &mut Call<P>, hook: Hook<P, In, ()>) -> Result<Reply> {
    let input = call.message.members()?;
    hook(plugin, call, input)?;
    Ok(Reply::None)
}

pub(crate) fn probe<P>(plugin: &mut P, call: &mut Call<P>, hook: fn(&mut P, &mut Call<P>) -> Result<()>) -> Result<Reply> {
    Reply::json(&match hook(plugin, call) {
        Ok(()) => json!({ "available": true }),
        Err(error) => json!({ "available": false, "reason": error.message }),
    })
}

pub(crate) fn rewrite<P, In: DeserializeOwned>(
    plugin: &mut P,
    call: &mut Call<P>,
    hook: Hook<P, In, Option<String>>,
    set_body: fn(&mut In, String),
) -> Result<Reply> {
    let input = read(call, set_body)?;
    let text = hook(plugin, call, input)?;
    match call.advice.take() {
        Some(advice) => advice.reply_with(text),
        None => Ok(text.map_or(Reply::None, Reply::Text)),
    }
}

pub(crate) fn judge<P, In: DeserializeOwned, Verdict: Serialize + Default + PartialEq>(
    plugin: &mut P,
    call: &mut Call<P>,
    hook: Hook<P, In, Verdict>,
    set_body: fn(&mut In, String),
) -> Result<Reply> {
    let input = read(call, set_body)?;
    let verdict = hook(plugin, call, input)?;
    if verdict == Verdict::default() {
        return Ok(Reply::None);
    }
    Reply::json(&verdict)
}

fn read<P, In: DeserializeOwned>(call: &Call<P>, set_body: fn(&mut In, String)) -> Result<In> {
    let mut input = call.message.members()?;
    set_body(&mut input, call.message.text());
    Ok(input)
}
