//! The library as users meet it. One binary, so that the modules share their keys.

mod checkpoints;
mod ciphers;
mod circuits;
mod corpus;
mod files;
mod noise;
mod pitfalls;
mod registers;
mod sums;
mod truth;
mod words;

use std::{env, process::Command, sync::LazyLock};

use blindgate::{Bit, Evaluator, Gate, Params, Report, SecretKey};

static DEFAULT: LazyLock<Keys> = LazyLock::new(|| Keys::new(&Params::default(), 1));
static WIDE: LazyLock<Keys> = LazyLock::new(|| Keys::new(&Params::wide128_v1(), 2));
static QUICK: LazyLock<Keys> = LazyLock::new(|| Keys::new(&Params::insecure_test_v1(), 3));

struct Keys {
    secret: SecretKey,
    server: Evaluator,
}

impl Keys {
    fn new(params: &Params, seed: u8) -> Self {
        let secret = SecretKey::from_seed(params, &[seed; 32]).unwrap();
        Self { server: secret.evaluation_key().unwrap().prepare().unwrap(), secret }
    }

    /// The lowest `N` bits of `value`.
    fn encrypt<const N: usize>(&self, value: usize) -> [Bit; N] {
        std::array::from_fn(|place| self.secret.encrypt(value >> place & 1 == 1).unwrap())
    }

    fn decrypt(&self, bits: &[Bit]) -> Vec<bool> {
        self.secret.decrypt_bits(bits).unwrap()
    }

    /// The noisiest kind of bit that a built-in gate gives.
    fn adder_sum(&self, value: bool) -> Bit {
        let [a, b, c] = self.encrypt(0b110 | usize::from(value));
        self.server.full_adder(&a, &b, &c).unwrap().0
    }

    /// Runs one gate, and holds it to the failure bound.
    fn run(&self, gate: Gate) -> (Vec<bool>, Report) {
        let (outputs, report) = self.server.batch_with_report(&[gate]).unwrap();
        assert!(report.failure_log2() <= -128.0, "{report:?}");
        (self.decrypt(&outputs), report)
    }
}

/// Runs one ignored test in a process of its own, and returns what it printed.
fn child(test: &str, kernel: &str) -> String {
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", test, "--ignored", "--nocapture"])
        .env("BLINDGATE_KERNEL", kernel)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn words(bit: &Bit) -> (Vec<u32>, u32) {
    (bit.lwe().mask().to_vec(), bit.lwe().body())
}
