//! Builds our side as a user would, and drives it as a child process.

use std::{
    env,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
};

use anyhow::{Context, Result, ensure};

pub struct Ours {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Ours {
    pub fn start() -> Result<Self> {
        let package = Path::new(env!("CARGO_MANIFEST_DIR")).join("ours");
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--release", "--quiet", "--target-dir", "target"]).current_dir(package);
        // This variable outranks RUSTFLAGS and the peer's .cargo/config.toml.
        cargo.env("CARGO_ENCODED_RUSTFLAGS", "").env("RAYON_NUM_THREADS", "1");
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("CARGO_PROFILE_"))
        {
            cargo.env_remove(name);
        }
        let mut process = cargo
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot run cargo")?;
        let replies = BufReader::new(process.stdout.take().context("no pipe from our side")?);
        Ok(Self { process, replies })
    }

    /// The milliseconds for one operation, in one round of `case`.
    pub fn time(&mut self, case: &str) -> Result<f64> {
        writeln!(self.process.stdin.as_mut().context("no pipe to our side")?, "{case}")?;
        let mut reply = String::new();
        ensure!(self.replies.read_line(&mut reply)? > 0, "our side stopped in {case}");
        Ok(reply.trim().parse()?)
    }
}
