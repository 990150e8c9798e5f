//! Fetches lines of a file from a server that does not learn which.

use std::{
    error::Error,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    time::Instant,
};

use blindgate::pir::{Client, Server};
use clap::Parser;

/// Prints the lines that it fetched privately. Sizes and times go to standard error.
#[derive(Parser)]
#[command(name = "pir", allow_negative_numbers = true)]
struct Arguments {
    /// A text file, with a record on each line. Lines end in LF or CRLF
    file: PathBuf,
    /// The lines to fetch, counted from 0
    #[arg(required = true, value_name = "INDEX")]
    indices: Vec<usize>,
}

fn load(file: &Path) -> Result<Server, Box<dyn Error>> {
    let bytes = fs::read(file)?;
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        return Err(format!("the file is not valid {}; save it as UTF-8", encoding.name()).into());
    }
    Ok(Server::new(&text.lines().collect::<Vec<_>>())?)
}

fn run(Arguments { file, indices }: Arguments) -> Result<(), Box<dyn Error>> {
    let start = Instant::now();
    let server = load(&file).map_err(|error| format!("{}: {error}", file.display()))?;
    let client = Client::new(server.catalog())?;
    eprintln!("server: loaded {} records in {:.1?}", client.records(), start.elapsed());

    let start = Instant::now();
    let query = client.query(&indices)?;
    eprintln!(
        "client: made a query of {} bytes in {:.1?}",
        query.as_bytes().len(),
        start.elapsed()
    );

    let start = Instant::now();
    let answer = server.answer(query.as_bytes())?;
    eprintln!("server: made an answer of {} bytes in {:.1?}", answer.len(), start.elapsed());

    let start = Instant::now();
    let records = query.decode(&answer)?;
    eprintln!("client: decoded it in {:.1?}", start.elapsed());

    let mut out = io::stdout().lock();
    Ok(records.iter().try_for_each(|record| out.write_all(record).and_then(|()| writeln!(out)))?)
}

fn main() -> ExitCode {
    if let Err(error) = run(Arguments::parse()) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
