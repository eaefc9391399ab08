use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{to_raw_value, RawValue};

use crate::{Result, Value};

/// Any JSON value, kept as text until it is parsed.
///
/// A model writes a tool's input, and can put in it what serde refuses, such as `1e999`. Kept as
/// text, that cannot keep a guard from seeing the rest of the call.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Json(Box<RawValue>);

impl Json {
    /// Encodes a value.
    pub fn of(value: &impl Serialize) -> Result<Self> {
        Ok(Self(to_raw_value(value)?))
    }

    /// The empty object.
    pub fn object() -> Self {
        Value::Object(Default::default()).into()
    }

    /// Decodes it, as a type of your own or as a [`Value`].
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_str(self.as_str())?)
    }

    pub fn as_str(&self) -> &str {
        self.0.get()
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        Self::of(&value).expect("a Value is always JSON")
    }
}

/// Compares the texts.
impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}
