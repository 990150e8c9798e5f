//! The JSON of Yosys's `write_json`.

use std::{collections::HashSet, fmt, marker::PhantomData};

use serde::{Deserialize, Deserializer, de};
use serde_json::{Value, value::RawValue};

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

// Ports and cells stay raw until they are used, so that a message can give their line.

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    modules: Entries<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Definition<'a> {
    attributes: Value,
    #[serde(borrow)]
    ports: Entries<&'a RawValue>,
    cells: Entries<&'a RawValue>,
    netnames: Entries<Net>,
}

#[derive(Deserialize)]
struct Port {
    direction: String,
    bits: Vec<Value>,
    #[serde(default)]
    signed: Value,
}

#[derive(Deserialize)]
struct Cell {
    r#type: String,
    #[serde(default)]
    parameters: Value,
    #[serde(default)]
    connections: Entries<Vec<Value>>,
}

#[derive(Deserialize)]
struct Net {
    bits: Vec<Value>,
    #[serde(default)]
    attributes: Value,
}

pub(super) fn read(text: &str) -> Parsed<Netlist> {
    let (mut modules, mut marked) = (Vec::new(), Vec::new());
    for (name, raw) in parse::<File>(text)?.modules.0 {
        let definition: Definition = parse(raw.get())?;
        let has = |attribute| constant(&definition.attributes[attribute]).contains(&true);
        if !has("blackbox") {
            marked.extend(has("top").then_some(modules.len()));
            modules.push(module(name, Place::of(raw.get()), &definition)?);
        }
    }
    let used: HashSet<_> = modules
        .iter()
        .flat_map(|module| &module.instances)
        .map(|instance| &instance.module)
        .collect();
    let roots = (0..modules.len()).filter(|&number| !used.contains(&modules[number].name));
    let tops = if marked.is_empty() { roots.collect() } else { marked };
    let names: Vec<_> = tops.iter().take(10).map(|&top| quoted(&modules[top].name)).collect();
    require!(
        tops.len() == 1,
        Place::of(text),
        "{} modules could be the top one [{}]; run `hierarchy -top NAME` in Yosys before writing the file",
        tops.len(),
        names.join(", ")
    );
    flatten(&modules, tops[0])
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Parsed<T> {
    serde_json::from_str(text).map_err(|error| {
        let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(text);
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Place::of(line).fault(format!(
            "this is not the JSON that Yosys writes: {}",
            cause.chars().take(200).collect::<String>()
        ))
    })
}

/// An attribute or a parameter, lowest bit first. Yosys writes a number or a string of bits.
fn constant(value: &Value) -> Vec<bool> {
    match value {
        Value::String(bits) => bits.bytes().rev().map(|bit| bit == b'1').collect(),
        _ => value.as_i64().map_or_else(Vec::new, |number| {
            (0..64).map(|place| number >> place & 1 == 1).collect()
        }),
    }
}

fn signals(module: &mut Module, bits: &[Value]) -> Parsed<Vec<Literal>> {
    let signal = |bit: &Value| match (bit.as_u64(), bit.as_str()) {
        (Some(wire), _) => Ok(module.signal(Name::Number(wire as usize))),
        (_, Some(value @ ("0" | "1" | "x"))) => Ok(Literal::constant(value == "1")),
        _ => Err(module.at.fault(format!(
            "a bit is a number, 0, 1 or x, not {}",
            quoted(bit.as_str().unwrap_or(&bit.to_string()))
        ))),
    };
    bits.iter().map(signal).collect()
}

fn module<'a>(name: String, at: Place, definition: &Definition) -> Parsed<Module<'a>> {
    let (mut module, mut starting_at_one) = (Module::new(name, at), HashSet::new());
    // Names that Yosys made up start with a dollar, and come last.
    let (made_up, given): (Vec<_>, Vec<_>) =
        definition.netnames.0.iter().partition(|(name, _)| name.starts_with('$'));
    for (name, net) in given.into_iter().chain(made_up) {
        let initial = constant(&net.attributes["init"]);
        let name: String = name.chars().take(80).collect();
        for (place, wire) in net
            .bits
            .iter()
            .enumerate()
            .filter_map(|(place, bit)| Some((place, bit.as_u64()? as usize)))
        {
            module.labels.entry(wire).or_insert_with(|| {
                if net.bits.len() == 1 { name.clone() } else { format!("{name}[{place}]") }
            });
            if initial.get(place) == Some(&true) {
                starting_at_one.insert(module.signal(Name::Number(wire)));
            }
        }
    }
    for (name, raw) in &definition.ports.0 {
        module.at = Place::of(raw.get());
        let port: Port = parse(raw.get())?;
        let (bits, signed) =
            (signals(&mut module, &port.bits)?, constant(&port.signed).contains(&true));
        let terminal = Terminal { name: name.clone().into(), signed, bits, at: module.at };
        match &*port.direction {
            "input" => {
                terminal.bits.iter().try_for_each(|&bit| module.drive(bit, Driver::Outside))?;
                module.inputs.push(terminal);
            }
            "output" => module.outputs.push(terminal),
            _ => {
                return Err(module.at.fault(format!(
                    "the port {} is neither an input nor an output",
                    quoted(name)
                )));
            }
        }
    }
    for (_, raw) in &definition.cells.0 {
        module.at = Place::of(raw.get());
        let Cell { r#type, parameters, connections } = parse(raw.get())?;
        let connect =
            |(port, bits): (String, Vec<Value>)| Ok((port.into(), signals(&mut module, &bits)?));
        let connections = connections.0.into_iter().map(connect).collect::<Parsed<_>>()?;
        let cell = Instance { module: r#type.into(), connections, at: module.at };
        match &*cell.module {
            "$scopeinfo" => {}
            "$lut" => lut(&mut module, &cell, &parameters["LUT"])?,
            _ => cells::add(&mut module, cell, |signal| starting_at_one.contains(&signal))?,
        }
    }
    Ok(module)
}

fn lut(module: &mut Module, cell: &Instance, table: &Value) -> Parsed<()> {
    let (index, mut table) = (cell.port("A"), constant(table));
    let rows = 1 << cell.at.limit("inputs of a $lut", index.len(), 20)?;
    require!(
        table.len() >= rows,
        cell.at,
        "a $lut of {} inputs needs {rows} bits, and has {}",
        index.len(),
        table.len()
    );
    table.truncate(rows);
    let value = module.choose(index, table.into_iter().map(Literal::constant).collect());
    module.drive(cell.pin("Y")?, Driver::Copy(value))
}

/// The members of an object, in order, and with any repeats.
struct Entries<T>(Vec<(String, T)>);

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Members<T> {
            type Value = Entries<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Entries<T>, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose())
                    .collect::<Result<_, _>>()
                    .map(Entries)
            }
        }
        deserializer.deserialize_map(Members(PhantomData))
    }
}
