//! Runs AES-128, with its key schedule, on an encrypted key and an encrypted block.

mod block_cipher;

use blindgate::netlist::ciphers::Aes128;

fn main() -> std::process::ExitCode {
    block_cipher::main::<16>("aes", |key, block| Aes128::new(key).encrypt(block))
}
