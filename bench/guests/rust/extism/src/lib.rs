//! The work of ../hook as an Extism plugin. It uses the kernel's imports directly, eight bytes at a
//! time, which is the widest that they offer.

#[link(wasm_import_module = "extism:host/env")]
extern "C" {
    fn input_length() -> u64;
    fn input_load_u64(offset: u64) -> u64;
    fn input_load_u8(offset: u64) -> u8;
    fn alloc(length: u64) -> u64;
    fn store_u64(offset: u64, word: u64);
    fn store_u8(offset: u64, byte: u8);
    fn output_set(offset: u64, length: u64);
}

const WORD: usize = 8;

fn input() -> Vec<u8> {
    // SAFETY: the kernel's imports take no pointers into this memory.
    unsafe {
        let mut bytes = vec![0; input_length() as usize];
        let whole = bytes.len() / WORD * WORD;
        for (i, word) in bytes.chunks_exact_mut(WORD).enumerate() {
            word.copy_from_slice(&input_load_u64((i * WORD) as u64).to_le_bytes());
        }
        for (at, byte) in bytes.iter_mut().enumerate().skip(whole) {
            *byte = input_load_u8(at as u64);
        }
        bytes
    }
}

fn output(bytes: &[u8]) {
    let (words, rest) = bytes.as_chunks::<WORD>();
    // SAFETY: as for input.
    unsafe {
        let start = alloc(bytes.len() as u64);
        for (i, word) in words.iter().enumerate() {
            store_u64(start + (i * WORD) as u64, u64::from_le_bytes(*word));
        }
        for (i, byte) in rest.iter().enumerate() {
            store_u8(start + (words.len() * WORD + i) as u64, *byte);
        }
        output_set(start, bytes.len() as u64);
    }
}

#[no_mangle]
extern "C" fn hook() -> i32 {
    let Ok(text) = String::from_utf8(input()) else { return 1 };
    output(text.replace("secret", "[hidden]").as_bytes());
    0
}
