use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::message::decode;
use crate::{commands, json, Command, Json, Result, SendInput, StorageGetInput, StorageSetInput, FIELD_BYTES};

/// The real host, or the fake.
pub(crate) trait Transport {
    /// Runs an operation, and returns its output's JSON.
    fn call(&self, operation: &str, json: &[u8], body: &[u8]) -> Result<Vec<u8>>;
    fn since_epoch(&self) -> Duration;
}

/// A plugin's way to the host, with a method for each operation. A clone stays valid after the hook
/// that made it.
#[derive(Clone)]
pub struct Bridge(pub(crate) Rc<dyn Transport>);

impl Bridge {
    /// Runs any host operation. The typed methods are all made of it.
    pub fn invoke<Out: DeserializeOwned>(&self, operation: &str, input: &impl Serialize) -> Result<Out> {
        self.exchange(operation, input, &[])
    }

    pub(crate) fn exchange<Out: DeserializeOwned>(&self, operation: &str, input: &impl Serialize, body: &[u8]) -> Result<Out> {
        decode(&self.0.call(operation, &serde_json::to_vec(input)?, body)?)
    }

    /// Runs an operation whose output says nothing.
    pub(crate) fn perform(&self, operation: &str, input: &impl Serialize, body: &[u8]) -> Result<()> {
        self.exchange(operation, input, body).map(|IgnoredAny| ())
    }

    /// Writes a line to the plugin's log. Lines over the rate limit are dropped and counted.
    pub fn log(&self, line: impl Display) {
        let _ = self.perform("log", &json!({ "text": line.to_string() }), &[]);
    }

    /// The time. `SystemTime::now` panics on `wasm32-unknown-unknown`.
    pub fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + self.0.since_epoch()
    }

    /// The plugin's settings as they are now.
    pub fn settings(&self) -> Result<BTreeMap<String, String>> {
        #[derive(Deserialize)]
        struct Output {
            settings: BTreeMap<String, String>,
        }
        self.invoke("settings.get", &Json::object()).map(|output: Output| output.settings)
    }

    /// Reads a value from storage. It needs `storage.get` in `uses`.
    pub fn load<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let stored = self.storage_get(StorageGetInput { key: key.into() })?;
        stored.found.then(|| stored.value.unwrap_or_default().parse()).transpose()
    }

    /// Writes a value to storage. It needs `storage.set` in `uses`.
    pub fn store(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.storage_set(StorageSetInput { key: key.into(), value: Json::of(value)? })
    }

    /// Shows text on a board, cut to what a board takes.
    pub fn caption(&self, device_id: &str, text: &str) -> Result<()> {
        let command = Command { name: commands::CAPTION_SHOW.into(), fields: [("text".into(), shorten(text))].into() };
        self.send(SendInput { device_id: device_id.into(), command }, &[]).map(drop)
    }
}

fn shorten(text: &str) -> String {
    const ELLIPSIS: &str = "…";
    if text.len() <= FIELD_BYTES {
        return text.into();
    }
    let end = (0..=FIELD_BYTES - ELLIPSIS.len()).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    format!("{}{ELLIPSIS}", &text[..end])
}
