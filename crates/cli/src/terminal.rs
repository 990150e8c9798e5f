//! Results go to standard output, and all else to standard error. Text from files stays text on both.

use std::{
    fmt::{self, Write as _},
    io::{self, Write},
};

use anyhow::{Context, Result};
use serde::Serialize;

/// The most names that a message lists.
const MOST_LISTED: usize = 40;

/// Standard output is a pipe that its reader has closed, as `head` does. That is no failure.
#[derive(Debug)]
pub struct ReaderLeft;

impl fmt::Display for ReaderLeft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("standard output is closed")
    }
}

impl std::error::Error for ReaderLeft {}

pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(ReaderLeft.into()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints `name: value` lines.
pub fn print_facts(facts: &[(&str, String)]) -> Result<()> {
    let line = |(name, value): &(&str, String)| format!("{name}: {}\n", printable(value));
    print(facts.iter().map(line).collect::<String>())
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    let mut text = String::new();
    // JSON itself escapes only the controls below the space.
    for letter in serde_json::to_string_pretty(value)?.chars() {
        if letter > ' ' && steers_terminal(letter) {
            write!(text, "\\u{:04x}", u32::from(letter))?;
        } else {
            text.push(letter);
        }
    }
    print(text + "\n")
}

/// Writes one line to standard error. If that fails, there is nowhere left to say so.
pub fn tell(label: &str, message: &str) {
    let _ = io::stderr().write_all(format!("{label}: {}\n", printable(message)).as_bytes());
}

pub fn notice(message: &str) {
    tell("note", message);
}

/// Controls, and the marks that break a line or turn its direction.
fn steers_terminal(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn printable(text: &str) -> String {
    let mut safe = String::new();
    for letter in text.chars() {
        if steers_terminal(letter) {
            safe.extend(letter.escape_default())
        } else {
            safe.push(letter)
        }
    }
    safe
}

/// A user's text in quotes, and cut if it is long.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(80).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

pub fn list(mut items: impl Iterator<Item = String>) -> String {
    let first = items.by_ref().take(MOST_LISTED).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 if first.is_empty() => "none".to_owned(),
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
