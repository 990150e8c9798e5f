//! The suite `integers`: 32-bit operations, beside TFHE-rs's `FheUint32` with its default parameters.

use anyhow::Result;
use rayon::ThreadPoolBuilder;
use tfhe::{ClientKey, ConfigBuilder, FheUint32, generate_keys, prelude::*, set_server_key};

use crate::{
    Row,
    child::Side,
    compare,
    workload::{OPERANDS, timed},
};

/// One operation's milliseconds, and its decrypted result.
fn round(operation: &str, client: &ClientKey) -> (f64, u64) {
    let [a, b] = OPERANDS.map(|operand| FheUint32::encrypt(operand, client));
    if operation == "lt" {
        let (less, ms) = timed(1, || a.lt(&b));
        return (ms, less.decrypt(client).into());
    }
    let (word, ms) = timed(1, || if operation == "add" { &a + &b } else { &a * &b });
    let plain: u32 = word.decrypt(client);
    (ms, plain.into())
}

pub fn run(ours: &mut Side) -> Result<Vec<Row>> {
    let (client, server) = generate_keys(ConfigBuilder::default());
    let mut rows = Vec::new();
    for (threads, suffix) in [(1, ""), (2, "-2-threads")] {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        pool.broadcast(|_| set_server_key(server.clone()));
        for (operation, rounds) in [("add", 7), ("lt", 7), ("mul", 3)] {
            rows.push(compare(
                &format!("{operation}32{suffix}"),
                "tfhe FheUint32, default parameters",
                rounds,
                || ours.round(&format!("integer {operation} {threads}")),
                || Ok(pool.install(|| round(operation, &client))),
            )?);
        }
    }
    Ok(rows)
}
