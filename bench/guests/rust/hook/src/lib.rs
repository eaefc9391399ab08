//! The light work of ../../hook, in Rust.

use patchbay::{Call, Plugin, Result, Turn};

#[derive(Default)]
struct Redactor;

impl Plugin for Redactor {
    fn on_turn_input(&mut self, _: &mut Call<Self>, turn: Turn) -> Result<Option<String>> {
        Ok(Some(turn.text.replace("secret", "[hidden]")))
    }
}

patchbay::export!(Redactor);
