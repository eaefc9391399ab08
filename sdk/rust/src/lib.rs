//! The SDK for writing patchbay plugins in Rust.
//!
//! Implement [`Plugin`] for a type that holds the plugin's state, name it in [`export!`], and build
//! a `cdylib` for `wasm32-unknown-unknown`. The module `fake` runs it in `cargo test`.
//!
//! ```
//! use patchbay::{Call, Plugin, Result, Turn};
//!
//! #[derive(Default)]
//! struct Brevity;
//!
//! impl Plugin for Brevity {
//!     fn on_turn_input(&mut self, _: &mut Call<Self>, turn: Turn) -> Result<Option<String>> {
//!         Ok(Some(turn.text + " Answer briefly."))
//!     }
//! }
//!
//! patchbay::export!(Brevity);
//! ```

#[rustfmt::skip]
mod advice;
mod bindings;
mod bridge;
mod call;
mod error;
#[cfg(not(target_arch = "wasm32"))]
pub mod fake;
mod guest;
mod hooks;
mod json;
mod message;
mod operations;
mod pending;
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod wasm;

pub use advice::Advice;
pub use bindings::*;
pub use bridge::Bridge;
pub use call::{Call, Caller, Timer};
pub use error::{Error, Result};
pub use hooks::Turn;
pub use json::Json;
pub use operations::Operations;
pub use pending::{Emitter, Pending};
pub use serde_json::{json, Value};

/// Makes a type, which must be [`Plugin`] and [`Default`], answer the host's calls.
#[macro_export]
macro_rules! export {
    ($plugin:ty) => {
        #[cfg(target_arch = "wasm32")]
        const _: () = {
    thread_local!(static GUEST: $crate::wasm::Exported<$plugin> = Default::default());

            // Starting has a longer budget than a hook.
            #[no_mangle]
            extern "C" fn _initialize() {
                GUEST.with(|_| {});
            }

            #[no_mangle]
            extern "C" fn patchbay_v1(name_len: usize, json_len: usize, body_len: usize) -> u32 {
                GUEST.with(|guest| guest.serve(name_len, json_len, body_len))
            }
        };

        // Or a native build would call the whole plugin dead code.
        #[cfg(not(target_arch = "wasm32"))]
        const _: fn() -> $crate::fake::Host<$plugin> = || $crate::fake::Host::new(Default::default());
    };
}
