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
        if is_ascii(body) {
            // SAFETY: ASCII is UTF-8.
            return unsafe { String::from_utf8_unchecked(body.into()) };
        }
        match std::str::from_utf8(body) {
            Ok(text) => text.into(), // which is several times as fast as the lossy way
            Err(_) => String::from_utf8_lossy(body).into(),
        }
    }
}

/// The standard checks take four bytes at a time here, and a tenth of a small hook's time.
fn is_ascii(bytes: &[u8]) -> bool {
    const HIGH_BITS: u64 = 0x8080_8080_8080_8080;
    let merge = |block: &[u8]| block.chunks_exact(8).fold(0, |all, word| all | u64::from_le_bytes(word.try_into().unwrap_or_default()));
    let mut blocks = bytes.chunks_exact(64);
    blocks.all(|block| merge(block) & HIGH_BITS == 0) && blocks.remainder().is_ascii()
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
    /// What `on_tool_result` has to say besides its text. An empty text leaves the result as it is.
    Advice(Vec<u8>, String),
}

impl Reply {
    pub fn json(value: &impl Serialize) -> Result<Self> {
        Ok(Self::Json(serde_json::to_vec(value)?))
    }
}

#[test]
fn a_byte_that_is_not_utf8_is_replaced_wherever_it_stands() {
    for at in 0..200 {
        let mut bytes = vec![b'a'; 200];
        bytes[at] = 0xff;
        let expected = "a".repeat(at) + "\u{fffd}" + &"a".repeat(199 - at);
        assert_eq!(Message { bytes, ..Message::default() }.text().as_bytes(), expected.as_bytes());
    }
}
