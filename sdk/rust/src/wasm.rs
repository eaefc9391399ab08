//! The ABI, for `export!` alone.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use crate::bridge::Transport;
use crate::guest::Guest;
use crate::message::{decode, Reply, Status};
use crate::{Bridge, Plugin, Result};

mod host {
    #[link(wasm_import_module = "patchbay")]
    extern "C" {
        pub fn read(handle: usize, to: *mut u8);
        pub fn reply(json: *const u8, json_len: usize, body: *const u8, body_len: usize);
        pub fn call(
            name: *const u8,
            name_len: usize,
            json: *const u8,
            json_len: usize,
            body: *const u8,
            body_len: usize,
            returned: *mut [usize; 3],
        ) -> u32;
    }

    #[link(wasm_import_module = "wasi_snapshot_preview1")]
    extern "C" {
        pub fn clock_time_get(clock: u32, precision: u64, nanoseconds: *mut u64) -> u32;
    }
}

/// The handle of the message that is being delivered.
const DELIVERY: usize = 0;
const REAL_TIME: u32 = 0;

/// The one guest of a module.
pub struct Exported<P>(RefCell<Guest<P>>);

impl<P: Plugin + Default> Default for Exported<P> {
    fn default() -> Self {
        // A panic is a trap, which alone would tell the author nothing.
        std::panic::set_hook(Box::new(|panic| Bridge(Rc::new(Imports)).log(panic)));
        Self(RefCell::new(Guest::new(P::default(), Bridge(Rc::new(Imports)))))
    }
}

impl<P: Plugin> Exported<P> {
    pub fn serve(&self, name_len: usize, json_len: usize, body_len: usize) -> u32 {
        let (status, reply) = self.0.borrow_mut().deliver(|message| {
            (message.name_len, message.json_len) = (name_len, json_len);
            read(DELIVERY, name_len + json_len + body_len, &mut message.bytes);
        });
        match reply {
            Reply::None => {}
            Reply::Json(json) => set_reply(&json, &[]),
            Reply::Text(text) => set_reply(&[], text.as_bytes()),
            Reply::Advice(json, text) => set_reply(&json, text.as_bytes()),
        }
        status as u32
    }
}

/// Replaces `bytes` with the `len` that the host has announced for a handle.
fn read(handle: usize, len: usize, bytes: &mut Vec<u8>) {
    bytes.clear();
    bytes.reserve(len);
    // SAFETY: the host writes exactly len bytes, for which there is room.
    unsafe {
        host::read(handle, bytes.as_mut_ptr());
        bytes.set_len(len);
    }
}

fn set_reply(json: &[u8], body: &[u8]) {
    // SAFETY: the host copies both slices before it returns.
    unsafe { host::reply(json.as_ptr(), json.len(), body.as_ptr(), body.len()) }
}

struct Imports;

impl Transport for Imports {
    fn call(&self, name: &str, json: &[u8], body: &[u8]) -> Result<Vec<u8>> {
        let mut returned = [0; 3];
        // SAFETY: the host reads the three slices, and writes only to returned.
        let status = unsafe { host::call(name.as_ptr(), name.len(), json.as_ptr(), json.len(), body.as_ptr(), body.len(), &mut returned) };
        let [handle, json_len, body_len] = returned;
        let mut result = Vec::new();
        read(handle, json_len + body_len, &mut result);
        result.truncate(json_len);
        if status == Status::Failed as u32 {
            return Err(decode(&result)?);
        }
        Ok(result)
    }

    fn since_epoch(&self) -> Duration {
        let mut nanoseconds = 0;
        // SAFETY: the host writes only to nanoseconds.
        unsafe { host::clock_time_get(REAL_TIME, 1, &mut nanoseconds) };
        Duration::from_nanos(nanoseconds)
    }
}
