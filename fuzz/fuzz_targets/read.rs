//! Feeds the readers. docs/format.md has the command.

#![no_main]

#[path = "../../tests/gates/files/hostile.rs"]
mod hostile;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = hostile::read_and_use(bytes);
    let _ = hostile::read_and_use(&hostile::reseal(bytes));
});
