//! What passes between the host and a guest.

use serde::de::DeserializeOwned;
use serde::Serialize;

use crate::Result;

/// The statuses of the ABI.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Status {
    Done = 0,
    Pending = 1,
    Failed = 2,
}

/// A name, a JSON object and a body, back to back.
#[derive(Default)]
pub(crate) struct Message {
    pub bytes: Vec<u8>,
    pub name_len: usize,
    pub json_len: usize,
}

impl Message {
    pub fn name(&self) -> &str {
        std::str::from_utf8(&self.bytes[..self.name_len]).unwrap_or_default()
    }

    pub fn members<T: DeserializeOwned>(&self) -> Result<T> {
        decode(&self.bytes[self.name_len..][..self.json_len])
    }

    /// The body. An embedder's text may not be UTF-8.
    pub fn text(&self) -> String {
        let body = &self.bytes[self.name_len + self.json_len..];
        match std::str::from_utf8(body) {
            Ok(text) => text.into(), // which is several times as fast as the lossy way
            Err(_) => String::from_utf8_lossy(body).into(),
        }
    }
}

/// Reads a message's JSON, of which none means `{}`.
pub(crate) fn decode<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    Ok(serde_json::from_slice(if json.is_empty() { b"{}" } else { json })?)
}

/// What a guest answers.
pub(crate) enum Reply {
    None,
    Json(Vec<u8>),
    Text(String),
}

impl Reply {
    pub fn json(value: &impl Serialize) -> Result<Self> {
        Ok(Self::Json(serde_json::to_vec(value)?))
    }
}
