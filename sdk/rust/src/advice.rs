//! What `on_tool_result` replies besides its text.

use serde::{Deserialize, Serialize};

use crate::message::Reply;
use crate::{Call, Result};

/// What `on_tool_result` has replied besides its text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Advice {
    /// Text for the model, beside the result.
    pub context: String,
    /// The policy's command to run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// Only ever empty, which the reply's body cannot say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) text: Option<String>,
}

impl Advice {
    pub(crate) fn reply_with(mut self, text: Option<String>) -> Result<Reply> {
        if text.as_deref() == Some("") {
            self.text = Some(String::new());
        }
        Ok(Reply::Advice(serde_json::to_vec(&self)?, text.unwrap_or_default()))
    }
}

impl<P> Call<P> {
    /// Gives the model a text beside the result. It is for `on_tool_result`.
    pub fn add_context(&mut self, text: &str) {
        let context = &mut self.advice.get_or_insert_with(Advice::default).context;
        if !context.is_empty() {
            context.push_str("\n\n");
        }
        context.push_str(text);
    }

    /// Has one of the policy's commands run when `on_tool_result` has returned, which is then called
    /// again, with `ran`. It needs the grant `project.run`.
    pub fn run(&mut self, name: &str, paths: Vec<String>) {
        let advice = self.advice.get_or_insert_with(Advice::default);
        (advice.run, advice.paths) = (Some(name.into()), paths);
    }
}
