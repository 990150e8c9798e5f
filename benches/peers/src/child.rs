//! A side that runs as a child process.

use std::{
    env,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
};

use anyhow::{Context, Result, ensure};

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

/// The milliseconds for one operation, and a digest of the result.
pub type Round = Result<(f64, u64)>;

pub struct Side {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Side {
    /// Builds blindgate as a user would.
    pub fn ours() -> Result<Self> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--release", "--quiet", "--target-dir", "target"]);
        // This variable outranks RUSTFLAGS and the peer's .cargo/config.toml.
        cargo.env("CARGO_ENCODED_RUSTFLAGS", "").env("RAYON_NUM_THREADS", "1");
        for (name, _) in env::vars_os() {
            if name.to_string_lossy().starts_with("CARGO_PROFILE_") {
                cargo.env_remove(name);
            }
        }
        Self::start(cargo.current_dir(Path::new(PACKAGE).join("ours")))
    }

    /// Builds NTL's side. It is not part of the cargo build, so that other suites do without NTL.
    pub fn ntl() -> Result<Self> {
        let program = env::current_exe()?.with_file_name("ntl-side");
        let mut compiler = Command::new("c++");
        compiler.args(["-O2", "-march=native", "src/ntl.cpp", "-lntl", "-lgmp", "-pthread", "-o"]);
        let built = compiler
            .arg(&program)
            .current_dir(PACKAGE)
            .status()
            .is_ok_and(|status| status.success());
        ensure!(
            built,
            "this suite needs a C++ compiler and NTL (on Debian: apt-get install g++ libntl-dev)"
        );
        Self::start(&mut Command::new(program))
    }

    fn start(command: &mut Command) -> Result<Self> {
        let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process = process.with_context(|| format!("cannot run {command:?}"))?;
        let replies = BufReader::new(process.stdout.take().context("no pipe from the child")?);
        Ok(Self { process, replies })
    }

    pub fn round(&mut self, case: &str) -> Round {
        writeln!(self.process.stdin.as_mut().context("no pipe to the child")?, "{case}")?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        let (ms, digest) =
            reply.trim().split_once(' ').with_context(|| format!("a side stopped in {case}"))?;
        Ok((ms.parse()?, digest.parse()?))
    }
}
