use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Json;

/// The result of a hook, an operation or a call to the host.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error as every surface of patchbay has it. `?` makes one of any standard error.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Error {
    /// Such as `PERMISSION_DENIED`.
    pub code: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Json>,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_action: Option<String>,
}

impl Error {
    /// An error with the code `PROVIDER_FAILED`.
    pub fn new(message: impl fmt::Display) -> Self {
        Self::with_code("PROVIDER_FAILED", message)
    }

    /// An error with one of the host's codes, or one of the plugin's own.
    pub fn with_code(code: &str, message: impl fmt::Display) -> Self {
        Self { code: code.into(), message: message.to_string(), ..Self::default() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.message)
    }
}

// This is why Error is no std::error::Error itself: the two would overlap.
impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}
