//! A table of inputs, as a spreadsheet saves it.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};

use crate::{
    inputs::Pair,
    ports::{Column, Port, Sockets, check_bits},
    results::FORMULA_STARTS,
    stored,
    terminal::{list, notice, quoted},
    value,
};

const MOST_BYTES: u64 = 1 << 30;
const DELIMITERS: [u8; 3] = *b",;\t";
/// The header is among this many rows that are not empty. Titles may stand above it.
const MOST_TITLES: usize = 20;
/// A last line of our own. A quote that is never closed swallows it, along with the rows before it.
const END: &str = "\0";
/// Spreadsheets keep this many digits of a number, and make the rest zeros.
const SPREADSHEET_DIGITS: usize = 15;

/// A record that is not empty.
struct Row {
    line: usize,
    /// Whether empty rows stand right above it.
    after_gap: bool,
    cells: csv::StringRecord,
}

impl Row {
    fn cell(&self, place: usize) -> &str {
        // After padding, the parser takes quotes for text.
        let cell = self.cells.get(place).unwrap_or_default().trim();
        cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell).trim()
    }

    /// The cells, without the mark that keeps a spreadsheet from taking one for a formula.
    fn headers(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).map(|place| self.cell(place)).map(|header| {
            header
                .strip_prefix('\'')
                .filter(|rest| rest.starts_with(FORMULA_STARTS))
                .unwrap_or(header)
        })
    }

    fn filled(&self) -> usize {
        (0..self.cells.len())
            .rfind(|&place| !self.cell(place).is_empty())
            .map_or(0, |last| last + 1)
    }
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut format = csv::ReaderBuilder::new();
    let reader =
        format.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut counted, mut line, mut expected) = (0, 1, 1);
    // Records of any length, from text in memory, cannot fail.
    reader.into_records().flatten().filter_map(move |cells| {
        // A record's position lies before the empty lines that the parser skipped.
        let before = cells.position().map_or(counted, |position| position.byte() as usize);
        let start = text.len() - text[before..].trim_start_matches('\n').len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        let row = Row { line, after_gap: line > expected, cells };
        (row.filled() > 0).then(|| {
            expected = line + 1 + row.cells.as_slice().matches('\n').count();
            row
        })
    })
}

/// The ports that each header feeds.
fn wanted_headers(mapped: &[Pair], sockets: &Sockets) -> Result<HashMap<String, Vec<String>>> {
    let mut wanted = HashMap::<_, Vec<_>>::new();
    for (port, header) in mapped {
        sockets.port(port)?;
        wanted.entry(header.trim().to_owned()).or_default().push(port.clone());
    }
    let renamed: HashSet<_> = mapped.iter().map(|(port, _)| port).collect();
    for Port { name, .. } in sockets.ports().iter().filter(|port| !renamed.contains(&port.name)) {
        wanted.entry(name.clone()).or_insert_with(|| vec![name.clone()]);
    }
    Ok(wanted)
}

/// A column for each port that the table has.
pub fn read(path: &Path, mapped: &[Pair], sockets: &mut Sockets) -> Result<Vec<Column>> {
    let wanted = wanted_headers(mapped, sockets)?;
    let text = stored::read_text(path, MOST_BYTES)? + "\n" + END;

    // The delimiter is the one that shows the most ports, in the first row that names any.
    let header_under = |delimiter| {
        let ports = |row: Row| row.headers().filter(|&header| wanted.contains_key(header)).count();
        let counts = records(&text, delimiter).take(MOST_TITLES).map(ports);
        counts
            .zip(0..)
            .find(|&(ports, _)| ports > 0)
            .map(|(ports, titles)| (ports, titles, delimiter))
    };
    let best =
        DELIMITERS.into_iter().rev().filter_map(header_under).max_by_key(|&(ports, ..)| ports);
    let (_, titles, delimiter) = best.unwrap_or((0, 0, DELIMITERS[0]));
    let mut rows = records(&text, delimiter).skip(titles);
    let header = rows
        .next()
        .filter(|row| row.cell(0) != END)
        .with_context(|| format!("{path:?} is empty"))?;

    let all_headers = || list(header.headers().map(quoted));
    if let Some((_, name)) =
        mapped.iter().find(|(_, name)| header.headers().all(|found| found != name.trim()))
    {
        bail!("{path:?} has no column {}; its columns are {}", quoted(name), all_headers());
    }
    ensure!(
        best.is_some(),
        sockets.error(format!(
            "no column of {path:?} is named after an input: it has {}, which --column PORT=HEADER can map",
            all_headers()
        ))
    );
    let mut table = Table { header: &header, columns: Vec::new(), notes: Vec::new() };
    for (place, name) in header.headers().enumerate() {
        for port in wanted.get(name).into_iter().flatten() {
            let port = sockets.take(port, &format!("in column {} of {path:?}", place + 1))?;
            table.columns.push((place, Column { port, bits: Vec::new() }));
        }
    }
    table.fill(rows, sockets).with_context(|| format!("{path:?}"))?;

    let is_ignored = |name: &&str| !name.is_empty() && !wanted.contains_key(*name);
    if header.headers().any(|name| is_ignored(&name)) {
        table.notes.push(format!(
            "ignoring the columns {}",
            list(header.headers().filter(is_ignored).map(quoted))
        ));
    }
    if titles > 0 {
        table.notes.push(format!("ignoring what stands above the header in line {}", header.line));
    }
    table.notes.iter().for_each(|note| notice(&format!("{path:?}: {note}")));
    Ok(table.columns.into_iter().map(|(_, column)| column).collect())
}

struct Table<'a> {
    header: &'a Row,
    /// Each with its place in a row.
    columns: Vec<(usize, Column)>,
    notes: Vec<String>,
}

impl Table<'_> {
    fn fill(&mut self, rows: impl Iterator<Item = Row>, sockets: &Sockets) -> Result<()> {
        let width = self.columns.iter().map(|(_, column)| column.port.width).sum();
        let headers = self.header.cells.len();
        let (mut first_gap, mut first_round, mut last, mut count) = (None, None, None, 0);
        let mut rows = rows.peekable();
        while let Some(row) = rows.next() {
            let line = row.line;
            if rows.peek().is_none() {
                ensure!(row.cell(0) == END, "line {line} has a quote that is never closed");
                break;
            }
            count += 1;
            check_bits("the table", count, width)?;
            // Skipping a missing value would pair the later ones with the wrong rows of another file.
            ensure!(!row.after_gap || headers > 1, "the row above line {line} has no value");
            first_gap = first_gap.or(row.after_gap.then_some(line));
            ensure!(
                row.filled() <= headers,
                "line {line} has {} cells, and the header {headers}; numbers take no separator but _",
                row.filled()
            );
            for (place, Column { port, bits }) in &mut self.columns {
                let text = match row.cell(*place) {
                    word if word.eq_ignore_ascii_case("true") => "0b1",
                    word if word.eq_ignore_ascii_case("false") => "0b0",
                    number => number,
                };
                let at_line = |problem| sockets.error(format!("line {line}: {problem}"));
                bits.extend(value::parse(text, port).map_err(at_line)?);
                first_round = first_round.or(looks_rounded(text).then_some(line));
            }
            last = Some(row);
        }
        let last = last.context("there are no rows below the header")?;
        if last.cells.iter().any(|cell| cell.trim().to_lowercase().starts_with("total")) {
            self.notes.push(format!(
                "line {} looks like a total, and is taken as an input set too",
                last.line
            ));
        }
        self.notes.extend(
            first_gap.map(|line| format!("skipping empty rows, the first above line {line}")),
        );
        self.notes.extend(first_round.map(|line| {
            format!("line {line} has a number with only zeros after its 15th digit; check that no spreadsheet has rounded it")
        }));
        Ok(())
    }
}

fn looks_rounded(text: &str) -> bool {
    let digits = text.trim_start_matches(['-', '+', '0']);
    digits.len() > SPREADSHEET_DIGITS
        && digits.bytes().all(|digit| digit.is_ascii_digit())
        && digits.trim_end_matches('0').len() <= SPREADSHEET_DIGITS
}
