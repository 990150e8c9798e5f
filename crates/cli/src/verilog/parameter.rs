//! `--param NAME=VALUE`, as Verilog that can be nothing but a name and a constant.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};

use crate::{inputs::split_at_first, usage_error, value::Numeral};

#[derive(Clone)]
pub struct Parameter {
    name: String,
    constant: String,
}

impl Parameter {
    pub fn parse(text: &str) -> Result<Self> {
        let (name, value) = split_at_first(text).map_err(anyhow::Error::msg)?;
        ensure!(
            name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_$".contains(letter)),
            "the name is not a Verilog identifier"
        );
        let constant = match Numeral::parse(&value) {
            Some(numeral) => constant(&numeral),
            None if is_based(&value) || is_string(&value) => value,
            None => {
                bail!("the value is not a number, a constant such as 8'hff, or a plain \"string\"")
            }
        };
        Ok(Self { name, constant })
    }

    /// The `#(…)` of an instance.
    pub fn overrides(parameters: &[Self]) -> Result<String> {
        let mut names = HashSet::new();
        if let Some(Self { name, .. }) =
            parameters.iter().find(|parameter| !names.insert(&parameter.name))
        {
            return Err(usage_error(&format!("--param {name} is given twice")));
        }
        let each: Vec<_> = parameters
            .iter()
            .map(|Self { name, constant }| format!(".\\{name} ({constant})"))
            .collect();
        Ok(if each.is_empty() { String::new() } else { format!("#({})", each.join(", ")) })
    }
}

/// As in Verilog, decimal is signed, and either has 32 bits unless it needs more.
fn constant(numeral: &Numeral) -> String {
    let (value, signed) = (numeral.value(), numeral.radix == 10 || numeral.negative);
    let (minus, sign) = (if numeral.negative { "-" } else { "" }, if signed { "s" } else { "" });
    format!("{minus}{}'{sign}h{:x}", (value.bits() + u64::from(signed)).max(32), value.magnitude())
}

fn is_based(text: &str) -> bool {
    let Some((width, rest)) = text.strip_prefix('-').unwrap_or(text).split_once('\'') else {
        return false;
    };
    let rest = rest.to_ascii_lowercase().replace('_', "");
    let (radix, digits) = match rest.strip_prefix('s').unwrap_or(&rest).split_at_checked(1) {
        Some(("b", digits)) => (2, digits),
        Some(("o", digits)) => (8, digits),
        Some(("d", digits)) => (10, digits),
        Some(("h", digits)) => (16, digits),
        _ => return false,
    };
    width.chars().all(|digit| digit.is_ascii_digit())
        && !digits.is_empty()
        && digits.chars().all(|digit| digit.is_digit(radix))
}

fn is_string(text: &str) -> bool {
    let inside = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    inside.is_some_and(|text| {
        !text.contains(|letter: char| letter.is_control() || "\"\\`".contains(letter))
    })
}
