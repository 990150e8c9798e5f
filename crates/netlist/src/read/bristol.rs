//! Bristol Fashion, and the older Bristol format.

use super::{
    Parsed, Place,
    flatten::flatten,
    module::{Driver, Module, Name, Terminal},
    number, numbers, quoted, require,
};
use crate::{MOST_GATES, MOST_PORT_BITS, Netlist, graph::Literal};

pub(super) fn read(text: &str) -> Parsed<Netlist> {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty()).peekable();
    let (start, end) = (Place::of(text), Place::of(&text[text.trim_end().len()..]));
    let &[gates, wires] = &numbers(lines.next().unwrap_or_default())?[..] else {
        return Err(start.fault("expected the numbers of gates and wires".to_owned()));
    };
    start.limit("gates", gates, MOST_GATES)?;
    let second = lines
        .next()
        .ok_or_else(|| end.fault("the file ends before the widths of its ports".to_owned()))?;
    // Only Bristol Fashion has a third line of numbers. A gate ends in a name.
    let third = lines.next_if(|line| line.trim_end().ends_with(|last: char| last.is_ascii_digit()));
    let (inputs, outputs) = match (third, &numbers(second)?[..]) {
        (Some(third), _) => (counted_widths(second)?, counted_widths(third)?),
        (None, &[first, second, output]) => (vec![first, second], vec![output]),
        (None, _) => {
            return Err(
                Place::of(second).fault("expected two input widths and an output width".to_owned())
            );
        }
    };

    let mut module = Module::new("", Place::of(second));
    module.inputs = ports(&mut module, "in", &inputs, wires, |_| 0)?;
    for bit in module.inputs.iter().flat_map(|port| port.bits.clone()).collect::<Vec<_>>() {
        module.drive(bit, Driver::Outside)?;
    }
    module.at = Place::of(third.unwrap_or(second));
    module.outputs = ports(&mut module, "out", &outputs, wires, |bits| wires - bits)?;
    let mut found = 0;
    for line in lines {
        (module.at, found) = (Place::of(line), found + 1);
        require!(found <= gates, module.at, "there are more gates than the {gates} of the header");
        gate(&mut module, line, wires)?;
    }
    require!(found == gates, end, "the file ends after {found} gates, and its header has {gates}");
    flatten(&[module], 0)
}

fn counted_widths(line: &str) -> Parsed<Vec<usize>> {
    let mut widths = numbers(line)?;
    let count = widths.remove(0);
    require!(
        count == widths.len(),
        Place::of(line),
        "expected {count} widths, found {}",
        widths.len()
    );
    Ok(widths)
}

/// Ports on consecutive wires. `first` gives the first wire, from their total width.
fn ports(
    module: &mut Module,
    prefix: &str,
    widths: &[usize],
    wires: usize,
    first: impl Fn(usize) -> usize,
) -> Parsed<Vec<Terminal<'static>>> {
    let at = module.at;
    let bits = at.limit(
        "port bits",
        widths.iter().copied().fold(0, usize::saturating_add),
        MOST_PORT_BITS,
    )?;
    require!(bits <= wires, at, "the ports have {bits} bits, and there are only {wires} wires");
    let mut wires = first(bits)..wires;
    let port = |(index, &width): (usize, &usize)| {
        let bits =
            wires.by_ref().take(width).map(|wire| module.signal(Name::Number(wire))).collect();
        Terminal { name: format!("{prefix}{index}").into(), signed: false, bits, at }
    };
    Ok(widths.iter().enumerate().filter(|(_, width)| **width > 0).map(port).collect())
}

fn gate(module: &mut Module, line: &str, wires: usize) -> Parsed<()> {
    let (at, words) = (module.at, line.split_whitespace().collect::<Vec<_>>());
    let [inputs, outputs, pins @ .., kind] = &words[..] else {
        return Err(at.fault("expected a gate: two counts, its wires and its name".to_owned()));
    };
    let (inputs, outputs) = (number(inputs)?, number(outputs)?);
    let arity = match *kind {
        "XOR" | "AND" | "MAND" => 2,
        "INV" | "NOT" | "EQW" | "EQ" => 1,
        _ => return Err(at.fault(format!("unknown gate {}", quoted(kind)))),
    };
    let fits = (outputs == 1 || *kind == "MAND")
        && outputs.checked_mul(arity) == Some(inputs)
        && inputs.checked_add(outputs) == Some(pins.len());
    require!(
        fits,
        at,
        "{kind} with {} wires cannot have {inputs} inputs and {outputs} outputs",
        pins.len()
    );

    let mut signal = |pin: usize| {
        let wire = number(pins[pin])?;
        if *kind == "EQ" && pin == 0 {
            require!(wire <= 1, at, "EQ takes the constant 0 or 1, not {wire}");
            return Ok(Literal::constant(wire == 1));
        }
        require!(wire < wires, at, "there is no wire {wire}: the header has {wires} wires");
        Ok(module.signal(Name::Number(wire)))
    };
    let signals = (0..pins.len()).map(&mut signal).collect::<Parsed<Vec<_>>>()?;
    for k in 0..outputs {
        let driver = match *kind {
            "XOR" => Driver::Xor(signals[0], signals[1]),
            "AND" | "MAND" => Driver::And(signals[k], signals[outputs + k]),
            _ => Driver::Copy(signals[0].negated_if(matches!(*kind, "INV" | "NOT"))),
        };
        module.drive(signals[inputs + k], driver)?;
    }
    Ok(())
}
