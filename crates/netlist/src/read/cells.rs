//! Yosys's one-bit cells, which its JSON and its BLIF both use.

use super::{
    Parsed,
    module::{Driver, Instance, Module},
    quoted, require,
};
use crate::graph::{Literal, Logic};

pub(super) const NO_LATCHES: &str = "level-sensitive latches are not supported";

/// Why there is nothing for a cell of this type.
pub(super) fn unknown(kind: &str) -> String {
    if kind.starts_with('$') && !kind.starts_with("$_") && !kind.starts_with("$paramod") {
        format!(
            "{} is a word-level cell, so the design is not synthesised; run `synth -flatten -top NAME` in Yosys before writing it",
            quoted(kind)
        )
    } else {
        format!("unknown cell or module {}", quoted(kind))
    }
}

/// Adds a built-in cell as its gates, and any other as an instance. `initial` gives a register's start.
pub(super) fn add<'a>(
    module: &mut Module<'a>,
    cell: Instance<'a>,
    initial: impl Fn(Literal) -> bool,
) -> Parsed<()> {
    let Some(kind) = cell.module.strip_prefix("$_").and_then(|kind| kind.strip_suffix('_')) else {
        module.instances.push(cell);
        return Ok(());
    };
    let (family, letters) = kind.split_once('_').unwrap_or((kind, ""));
    require!(
        !family.starts_with("DLATCH") && family != "SR",
        cell.at,
        "{} is a latch; {NO_LATCHES}",
        quoted(&cell.module)
    );
    if family.ends_with("FF") || family.contains("DFF") {
        return flip_flop(module, &cell, family, letters, initial);
    }
    let pins =
        |names: &str| names.split(' ').map(|name| cell.pin(name)).collect::<Parsed<Vec<_>>>();
    let value = match kind {
        "BUF" | "NOT" => cell.pin("A")?.negated_if(kind == "NOT"),
        "AND" | "NAND" => module.all(pins("A B")?).negated_if(kind == "NAND"),
        "OR" | "NOR" => module.any(pins("A B")?).negated_if(kind == "NOR"),
        "XOR" | "XNOR" => module.xor(cell.pin("A")?, cell.pin("B")?).negated_if(kind == "XNOR"),
        "ANDNOT" => module.and(cell.pin("A")?, !cell.pin("B")?),
        "ORNOT" => module.or(cell.pin("A")?, !cell.pin("B")?),
        "MUX" | "NMUX" => module.choose(&pins("S")?, pins("A B")?).negated_if(kind == "NMUX"),
        "MUX4" => module.choose(&pins("S T")?, pins("A B C D")?),
        "MUX8" => module.choose(&pins("S T U")?, pins("A B C D E F G H")?),
        "MUX16" => module.choose(&pins("S T U V")?, pins("A B C D E F G H I J K L M N O P")?),
        "AOI3" | "AOI4" | "OAI3" | "OAI4" => {
            // An OR-AND-invert is an AND-OR-invert with everything negated.
            let dual = kind.starts_with('O');
            let inputs = pins(if kind.ends_with('3') { "A B C" } else { "A B C D" })?;
            let products: Vec<_> = inputs
                .chunks(2)
                .map(|pair| module.all(pair.iter().map(|pin| pin.negated_if(dual)).collect()))
                .collect();
            module.any(products).negated_if(!dual)
        }
        _ => return Err(cell.at.fault(unknown(&cell.module))),
    };
    module.drive(cell.pin("Y")?, Driver::Copy(value))
}

/// The letters of a type give the polarity of each control, and the value that a reset gives. An
/// asynchronous control acts on the output at once and on the register at the edge, as after Yosys's
/// `async2sync`.
fn flip_flop(
    module: &mut Module,
    cell: &Instance,
    family: &str,
    letters: &str,
    initial: impl Fn(Literal) -> bool,
) -> Parsed<()> {
    // One pin for each letter. `V` is the reset value.
    let layout = match (family, letters.len()) {
        ("FF", 0) => "",
        ("DFF", 1) => "C",
        ("DFFE", 2) => "CE",
        ("DFF" | "SDFF", 3) => "CRV",
        ("DFFE" | "SDFFE" | "SDFFCE", 4) => "CRVE",
        ("DFFSR", 3) => "CSR",
        ("DFFSRE", 4) => "CSRE",
        ("ALDFF", 2) => "CL",
        ("ALDFFE", 3) => "CLE",
        _ => return Err(cell.at.fault(unknown(&cell.module))),
    };
    let valid = layout
        .bytes()
        .zip(letters.bytes())
        .all(|(pin, letter)| if pin == b'V' { b"01" } else { b"NP" }.contains(&letter));
    require!(valid, cell.at, "{}", unknown(&cell.module));
    let letter = |pin: &str| layout.find(pin).map(|place| letters.as_bytes()[place]);
    let active = |pin: &str| {
        letter(pin).map(|letter| Ok(cell.pin(pin)?.negated_if(letter == b'N'))).transpose()
    };

    // Each override is a control and the value that it forces. The last one wins.
    let mut overrides = Vec::new();
    if let Some(load) = active("L")? {
        overrides.push((load, cell.pin("AD")?));
    }
    overrides.extend(active("S")?.map(|set| (set, Literal::TRUE)));
    overrides
        .extend(active("R")?.map(|reset| (reset, Literal::constant(letter("V") == Some(b'1')))));
    let overridden = |module: &mut Module, value| {
        overrides.iter().fold(value, |value, &(control, forced)| module.mux(control, forced, value))
    };

    let (output, stored, enable) =
        (cell.pin("Q")?, module.unnamed(Driver::None), active("E")?.unwrap_or(Literal::TRUE));
    let next = if family == "SDFFCE" {
        let data = overridden(module, cell.pin("D")?);
        module.mux(enable, data, stored)
    } else {
        let data = module.mux(enable, cell.pin("D")?, stored);
        overridden(module, data)
    };
    module
        .drive(stored, Driver::Register { next, clock: active("C")?, initial: initial(output) })?;
    module.shown_as.insert(stored.node(), output);
    let visible = if family.starts_with('S') { stored } else { overridden(module, stored) };
    module.drive(output, Driver::Copy(visible))
}

impl Instance<'_> {
    pub(super) fn port(&self, name: &str) -> &[Literal] {
        self.connections.iter().find(|(port, _)| port == name).map_or(&[], |(_, bits)| bits)
    }

    pub(super) fn pin(&self, name: &str) -> Parsed<Literal> {
        let bits = self.port(name);
        require!(
            bits.len() == 1,
            self.at,
            "the port {name} of {} needs one bit, and has {}",
            quoted(&self.module),
            bits.len()
        );
        Ok(bits[0])
    }
}
