//! Runs PRINCE on an encrypted key, which is k0 and then k1, and an encrypted block.

mod block_cipher;

use blindgate::netlist::ciphers::Prince;

fn main() -> std::process::ExitCode {
    block_cipher::main::<8>("prince", |key, block| Prince::new(key).encrypt(block))
}
