//! BLIF, as ABC and Yosys write it.

use super::{
    Parsed, Place, cells,
    flatten::flatten,
    module::{Driver, Instance, Module, Name, Terminal},
    quoted, require,
};
use crate::{
    Netlist,
    graph::{Literal, Logic},
};

/// Timing, layout and annotations, which do not change what the circuit computes.
const IGNORED: &str = ".area .attr .clock_event .cname .cycle .default_input_arrival .default_input_drive \
    .default_max_input_load .default_output_load .default_output_required .delay .input_arrival .input_drive \
    .max_input_load .output_load .output_required .latch_order .wire .wire_load_slope .and_gate_delay .code";

/// The words of each line that has any, with continued lines joined and comments dropped.
fn statements(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let mut lines = text.lines();
    std::iter::from_fn(move || {
        let mut words = Vec::new();
        for line in lines.by_ref() {
            let line = line.split('#').next().unwrap_or_default().trim_end();
            words.extend(line.strip_suffix('\\').unwrap_or(line).split_whitespace());
            if !line.ends_with('\\') && !words.is_empty() {
                break;
            }
        }
        Some(words).filter(|words| !words.is_empty())
    })
}

pub(super) fn read(text: &str) -> Parsed<Netlist> {
    let (mut modules, mut statements) = (Vec::new(), statements(text).peekable());
    while let Some(first) = statements.peek() {
        let start = Place::of(first[0]);
        let heading = statements.next_if(|words| words[0] == ".model");
        require!(heading.is_some() || modules.is_empty(), start, "expected .model after .end");
        let mut module =
            Module::new(heading.and_then(|words| words.get(1).copied()).unwrap_or(""), start);
        let (mut in_exdc, mut clocks) = (false, Vec::new());
        while let Some(words) = statements.next_if(|words| words[0] != ".model") {
            module.at = Place::of(words[0]);
            match words[0] {
                ".end" => break,
                // Don't-cares allow other outputs. The ones that the network gives are right too.
                ".exdc" => in_exdc = true,
                _ if in_exdc => {}
                ".names" => {
                    let rows = std::iter::from_fn(|| {
                        statements.next_if(|words| !words[0].starts_with('.'))
                    });
                    cover(&mut module, &words[1..], rows)?;
                }
                ".clock" => clocks.extend(&words[1..]),
                _ => statement(&mut module, &words)?,
            }
        }
        // A declared clock may or may not be listed among the inputs too.
        for clock in clocks {
            let signal = module.signal(Name::Text(clock));
            if matches!(module.signals[signal.node()].driver, Driver::None) {
                statement(&mut module, &[".inputs", clock])?;
            }
        }
        modules.push(module);
    }
    require!(!modules.is_empty(), Place::of(text), "the file has no model");
    modules[0].group_ports()?;
    flatten(&modules, 0)
}

fn statement<'a>(module: &mut Module<'a>, words: &[&'a str]) -> Parsed<()> {
    let at = module.at;
    match *words {
        [kind @ (".inputs" | ".outputs"), ref names @ ..] => {
            for &name in names {
                module.at = Place::of(name);
                let signal = module.signal(Name::Text(name));
                let terminal = Terminal {
                    name: name.into(),
                    signed: false,
                    bits: vec![signal],
                    at: module.at,
                };
                if kind == ".inputs" {
                    module.drive(signal, Driver::Outside)?;
                    module.inputs.push(terminal);
                } else {
                    module.outputs.push(terminal);
                }
            }
            Ok(())
        }
        [".conn" | ".barbuf", from, to] => {
            let [from, to] = [from, to].map(|name| module.signal(Name::Text(name)));
            module.drive(to, Driver::Copy(from))
        }
        [".latch", input, output, ref rest @ ..] if rest.len() <= 3 => {
            latch(module, input, output, rest)
        }
        [".subckt", kind, ref pins @ ..] => subcircuit(module, kind, pins),
        [".gate" | ".mlatch", ..] => Err(at.fault(format!(
            "{} needs a cell library; write the circuit with .names instead",
            words[0]
        ))),
        [".blackbox"] => {
            Err(at
                .fault(format!("the model {} is a black box, with no logic", quoted(&module.name))))
        }
        [".conn" | ".barbuf" | ".latch" | ".subckt", ..] => {
            Err(at.fault(format!("{} has the wrong number of fields", words[0])))
        }
        _ if IGNORED.split(' ').any(|ignored| ignored == words[0]) => Ok(()),
        _ => Err(at.fault(format!("unknown statement {}", quoted(words[0])))),
    }
}

/// A sum of products, which is never expanded into a truth table.
fn cover<'a>(
    module: &mut Module<'a>,
    names: &[&'a str],
    rows: impl Iterator<Item = Vec<&'a str>>,
) -> Parsed<()> {
    let mut inputs: Vec<_> = names.iter().map(|name| module.signal(Name::Text(name))).collect();
    let output = inputs.pop().ok_or_else(|| module.at.fault(".names has no signal".to_owned()))?;
    let (mut products, mut listed) = (Vec::new(), None);
    for words in rows {
        // A continuation may break a row anywhere.
        let (at, mut row) = (Place::of(words[0]), words.concat().into_bytes());
        let value = row.pop().filter(|value| b"01".contains(value));
        let well_formed = value.is_some()
            && row.len() == inputs.len()
            && row.iter().all(|byte| b"01-".contains(byte));
        require!(
            well_formed,
            at,
            "a row of {} needs {} of 0, 1 and -, and then 0 or 1",
            module.describe(output.node()),
            inputs.len()
        );
        require!(
            *listed.get_or_insert(value) == value,
            at,
            "the rows of {} list both ones and zeros",
            module.describe(output.node())
        );
        module.check_size(row.len() + products.len())?;
        let literals = inputs
            .iter()
            .zip(row)
            .filter(|(_, byte)| *byte != b'-')
            .map(|(input, byte)| input.negated_if(byte == b'0'));
        products.push(module.all(literals.collect()));
    }
    let sum = module.any(products).negated_if(listed == Some(Some(b'0')));
    module.drive(output, Driver::Copy(sum))
}

/// `rest` is `[type control] [initial]`.
fn latch<'a>(
    module: &mut Module<'a>,
    input: &'a str,
    output: &'a str,
    rest: &[&'a str],
) -> Parsed<()> {
    let (timing, initial) = rest.split_at(rest.len() / 2 * 2);
    let initial = initial.first().copied().unwrap_or("0");
    require!(
        ["0", "1", "2", "3"].contains(&initial),
        module.at,
        "a latch starts at 0, 1, 2 or 3, not at {}",
        quoted(initial)
    );
    let clock = match *timing {
        [] | ["re" | "fe", "NIL"] => None,
        [edge @ ("re" | "fe"), clock] => {
            Some(module.signal(Name::Text(clock)).negated_if(edge == "fe"))
        }
        _ => {
            return Err(module.at.fault(format!(
                "the latch {} is not edge-triggered (re or fe); {}",
                quoted(output),
                cells::NO_LATCHES
            )));
        }
    };
    let [next, output] = [input, output].map(|name| module.signal(Name::Text(name)));
    module.drive(output, Driver::Register { next, clock, initial: initial == "1" })
}

fn subcircuit<'a>(module: &mut Module<'a>, kind: &'a str, pins: &[&'a str]) -> Parsed<()> {
    let at = module.at;
    let connect = |pin: &&'a str| {
        let (formal, actual) = pin
            .split_once('=')
            .ok_or_else(|| at.fault(format!("expected port=signal, found {}", quoted(pin))))?;
        Ok((formal.into(), vec![module.signal(Name::Text(actual))]))
    };
    let connections: Vec<(_, Vec<Literal>)> = pins.iter().map(connect).collect::<Parsed<_>>()?;
    cells::add(module, Instance { module: kind.into(), connections, at }, |_| false)
}
