//! The command as users meet it: the real binary, in processes of its own. Verilog needs Yosys.

#![cfg(unix)]

mod exchange;
mod files;
mod interruptions;
mod manual;
mod rows;
mod values;
mod verilog;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_blindgate");
const QUICK: &str = "--preset insecure-test-v1";

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A folder with the example circuits. A line is split at spaces, and `␣` stands for one inside a word.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        for entry in fs::read_dir(repository().join("examples/circuits")).unwrap().flatten() {
            fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
        }
        folder
    }

    /// It also has `me.key`, `server.key`, `me.pub`, and `add.blif`, where `sum` is `a + b` in 8 bits.
    fn with_keys() -> Self {
        let folder = Self::new();
        folder.ok(&format!("keygen --secret me.key --eval server.key --public me.pub {QUICK}"));
        let ports = |name: &str| (0..8).map(|i| format!(" {name}[{i}]")).collect::<String>();
        let mut blif =
            format!(".inputs{}{}\n.outputs{}\n.names c0\n", ports("a"), ports("b"), ports("sum"));
        for i in 0..8 {
            blif += &format!(".names a[{i}] b[{i}] c{i} sum[{i}]\n100 1\n010 1\n001 1\n111 1\n");
            blif += &format!(".names a[{i}] b[{i}] c{i} c{}\n11- 1\n1-1 1\n-11 1\n", i + 1);
        }
        folder.write("add.blif", blif);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn has(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .args(line.split_whitespace().map(|word| word.replace('␣', " ")))
            .current_dir(&self.0);
        command
    }

    /// A shell script, with the binary on its path.
    fn shell(&self, script: &str) -> Command {
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new("bash");
        command.args(["-ec", script]).env("PATH", path).current_dir(&self.0);
        command
    }

    /// Standard output and standard error of a call that succeeds.
    #[track_caller]
    fn talk(&self, line: &str) -> (String, String) {
        finished(self.command(line).output().unwrap(), 0)
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        self.talk(line).0
    }

    #[track_caller]
    fn fails(&self, line: &str, text: &str) {
        assert_refused(self.command(line).output().unwrap(), text);
    }

    #[track_caller]
    fn misused(&self, line: &str, text: &str) {
        let (out, err) = finished(self.command(line).output().unwrap(), 2);
        assert!(out.is_empty() && err.contains(text), "{err}");
    }

    /// Evaluates into `out.ct`, and decrypts that.
    #[track_caller]
    fn eval(&self, arguments: &str) -> String {
        assert_eq!(self.ok(&format!("eval --key server.key --out out.ct {arguments}")), "");
        self.ok("decrypt out.ct --key me.key")
    }
}

#[track_caller]
fn finished(output: Output, code: i32) -> (String, String) {
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(code), "{out}{err}");
    (out, err)
}

/// Exit code 1, no result, and one line of error after any notes.
#[track_caller]
fn assert_refused(output: Output, text: &str) {
    let (out, err) = finished(output, 1);
    let lines: Vec<_> = err.lines().filter(|line| !line.starts_with("note: ")).collect();
    assert!(out.is_empty() && lines.len() == 1, "{out}{err}");
    assert!(lines[0].starts_with("error: ") && lines[0].contains(text), "{err}");
}

fn json(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap()
}
