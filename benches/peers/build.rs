//! Records the flags, because RUSTFLAGS silently outranks .cargo/config.toml.

fn main() {
    let flags = std::env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    println!("cargo::rustc-env=PEER_RUSTFLAGS={flags}");
}
