//! Numbers of any width, between text and bits.

use anyhow::{Result, bail, ensure};
use num_bigint::{BigInt, BigUint, Sign};

use crate::{ports::Port, terminal::quoted};

const MINUS_SIGNS: [char; 2] = ['-', '−'];

/// A number as it was written.
pub struct Numeral {
    pub negative: bool,
    pub radix: u32,
    /// Without underscores or leading zeros, so there are none for 0.
    pub digits: String,
}

impl Numeral {
    /// Decimal, `0x` or `0b`, in either case, with a sign and underscores if it likes.
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(MINUS_SIGNS).or(text.strip_prefix('+'));
        let unsigned = unsigned.unwrap_or(text).to_ascii_lowercase();
        let (radix, digits) = match unsigned.split_at_checked(2) {
            Some(("0x", digits)) => (16, digits),
            Some(("0b", digits)) => (2, digits),
            _ => (10, &*unsigned),
        };
        let digits = digits.replace('_', "");
        (!digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))).then(|| Self {
            negative: text.starts_with(MINUS_SIGNS),
            radix,
            digits: digits.trim_start_matches('0').to_owned(),
        })
    }

    pub fn value(&self) -> BigInt {
        let magnitude =
            BigUint::parse_bytes(self.digits.as_bytes(), self.radix).unwrap_or_default();
        BigInt::from_biguint(if self.negative { Sign::Minus } else { Sign::Plus }, magnitude)
    }

    /// Hex and binary may spell out any pattern of bits, and a negative number is two's complement.
    fn bits(&self, port: &Port) -> Option<Vec<bool>> {
        // Reading decimal takes quadratic time, so a hopeless length is refused first.
        let least_bits = self.digits.len().saturating_sub(1) * self.radix.ilog2() as usize;
        let (value, width) = ((least_bits < port.width).then(|| self.value())?, port.width as u64);
        let needed = match value.sign() {
            Sign::Minus => (!&value).bits() + 1,
            _ => value.bits() + u64::from(port.signed && self.radix == 10),
        };
        let bytes = value.to_signed_bytes_le();
        let bit = |place: usize| {
            bytes
                .get(place / 8)
                .map_or(value.sign() == Sign::Minus, |byte| byte >> (place % 8) & 1 == 1)
        };
        (needed <= width).then(|| (0..port.width).map(bit).collect())
    }
}

/// The bits of a VALUE, lowest first.
pub fn parse(text: &str, port: &Port) -> Result<Vec<bool>> {
    let (shown, name) = (|| quoted(text), || quoted(&port.name));
    let Some(numeral) = Numeral::parse(text) else {
        ensure!(!text.is_empty(), "the value for {} is empty", name());
        ensure!(
            !has_exponent(text),
            "the value {} for {} has an exponent, so a spreadsheet may have rounded it; format the column as text, and enter every digit again",
            shown(),
            name()
        );
        bail!(
            "the value {} for {} is not a whole number in decimal, 0x or 0b, with no point or separator but _",
            shown(),
            name()
        );
    };
    match numeral.bits(port) {
        Some(bits) => Ok(bits),
        None => bail!("the value {} does not fit {port}", shown()),
    }
}

fn has_exponent(text: &str) -> bool {
    text.contains(['e', 'E']) && text.replace(',', ".").parse::<f64>().is_ok()
}

fn unsigned(bits: &[bool]) -> BigUint {
    let byte = |bits: &[bool]| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
    BigUint::from_bytes_le(&bits.chunks(8).map(byte).collect::<Vec<_>>())
}

pub fn decimal(bits: &[bool], signed: bool) -> String {
    let top = BigInt::from(u8::from(signed && bits.last() == Some(&true))) << bits.len();
    (BigInt::from(unsigned(bits)) - top).to_string()
}

/// The pattern of the bits, whatever their sign.
pub fn hex(bits: &[bool]) -> String {
    format!("{:#x}", unsigned(bits))
}
