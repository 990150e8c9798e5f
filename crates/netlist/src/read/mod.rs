//! Circuit files. Each reader fills [`Module`](module::Module)s, and `flatten` makes those a netlist.

mod aiger;
mod blif;
mod bristol;
mod cells;
mod flatten;
mod module;
mod yosys;

use std::{fs::File, io::Read, path::Path};

use blindgate_base::{Error, ErrorKind, Result, ensure};

use crate::Netlist;

const MOST_BYTES: u64 = (1 << 32) - 1;

/// What is wrong with a file, and the text where it shows.
struct Fault {
    kind: ErrorKind,
    at: Place,
    message: String,
}

type Parsed<T> = std::result::Result<T, Fault>;

/// A spot in the file's text, as its address. That lets any slice of the text stand for its line.
#[derive(Clone, Copy, Debug)]
struct Place(usize);

impl Place {
    fn of(text: &(impl AsRef<[u8]> + ?Sized)) -> Self {
        Self(text.as_ref().as_ptr().addr())
    }

    fn fault(self, message: String) -> Fault {
        Fault { kind: ErrorKind::Corrupt, at: self, message }
    }

    /// Refuses a count that passes its limit.
    fn limit(self, what: &str, count: usize, limit: usize) -> Parsed<usize> {
        let message = || format!("{count} {what} pass the limit of {limit}");
        if count <= limit {
            Ok(count)
        } else {
            Err(Fault { kind: ErrorKind::TooLarge, ..self.fault(message()) })
        }
    }
}

/// Returns a fault at a place unless the condition holds.
macro_rules! require {
    ($condition:expr, $at:expr, $($message:tt)+) => {
        if !$condition {
            return Err($at.fault(format!($($message)+)));
        }
    };
}
use require;

/// A name from the file, quoted so that it stays text, and cut if it is long.
fn quoted(name: &str) -> String {
    let start: String = name.chars().take(80).collect();
    format!("{start:?}{}", if start.len() < name.len() { "…" } else { "" })
}

fn number(word: &str) -> Parsed<usize> {
    word.parse()
        .map_err(|_| Place::of(word).fault(format!("expected a number, found {}", quoted(word))))
}

fn numbers(line: &str) -> Parsed<Vec<usize>> {
    line.split_whitespace().map(number).collect()
}

impl Netlist {
    /// Reads a circuit in Bristol Fashion or the older Bristol format, BLIF, AIGER or Yosys JSON. The
    /// format is recognised by content. An error names the file and the line.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let name = path.to_string_lossy();
        let failed = |cause| Error::new(ErrorKind::Io, format!("cannot read {name:?}: {cause}"));
        let file = File::open(path).map_err(failed)?;
        check_length(&name, file.metadata().map_err(failed)?.len())?;
        file.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
        Self::parse(&name, &bytes)
    }

    /// Reads a circuit from bytes, as [`open`](Netlist::open) does. `name` stands for the file in errors.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        check_length(name, bytes.len() as u64)?;
        let unmarked = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
        if unmarked.starts_with(b"aig") {
            return located(name, unmarked, aiger::read(unmarked));
        }
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let start = text.trim_start();
        ensure!(!start.is_empty(), Empty, "{name:?} is empty");
        let netlist = match start.as_bytes() {
            [b'a', b'a', b'g', ..] => aiger::read(start.as_bytes()),
            [b'0'..=b'9', ..] => bristol::read(start),
            [b'.' | b'#', ..] => blif::read(start),
            [b'{', ..] => yosys::read(&text),
            _ => {
                let message = "this is not a Bristol, BLIF, AIGER or Yosys JSON file".to_owned();
                Err(Fault { kind: ErrorKind::WrongKind, ..Place::of(start).fault(message) })
            }
        };
        located(name, text.as_bytes(), netlist)
    }
}

fn check_length(name: &str, bytes: u64) -> Result<()> {
    ensure!(bytes <= MOST_BYTES, TooLarge, "{name:?} passes the limit of 4 GiB");
    Ok(())
}

fn located(name: &str, text: &[u8], netlist: Parsed<Netlist>) -> Result<Netlist> {
    netlist.map_err(|Fault { kind, at, message }| {
        let offset = at.0.saturating_sub(Place::of(text).0).min(text.len());
        let line = 1 + text[..offset].iter().filter(|&&byte| byte == b'\n').count();
        Error::new(kind, format!("{name:?}, line {line}: {message}"))
    })
}
