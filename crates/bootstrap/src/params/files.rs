//! Parameters in files.

use blindgate_base::{
    KeyId, ReadOptions, Result, ensure,
    file::{Contents, Fields, put_counts},
};
use blindgate_lattice::{BaseLog, Dimension, Gadget, Levels, MessageModulus, Rank, Sigma};
use blindgate_poly::Degree;

use super::{Numbers, Params, ParamsBuilder};

impl Params {
    /// Every number, as files and key derivation have them.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Vec<u8> {
        let (numbers, mut bytes) = (self.numbers(), Vec::new());
        put_counts(
            &mut bytes,
            &[
                numbers.t.get() as usize,
                numbers.rank.get(),
                numbers.degree.get(),
                numbers.small.get(),
            ],
        );
        for gadget in [numbers.rotation_gadget, numbers.switch_gadget] {
            put_counts(&mut bytes, &[gadget.base_log() as usize, gadget.levels()]);
        }
        bytes.extend(numbers.switch_bits.to_le_bytes());
        for sigma in [numbers.fresh_sigma, numbers.rotation_sigma, numbers.switch_sigma] {
            bytes.extend(sigma.get().to_le_bytes());
        }
        bytes
    }

    /// Options that accept only files of these parameters and this key. Whoever holds such a key has
    /// accepted its parameters already.
    #[doc(hidden)]
    pub fn read_options(&self, key: KeyId) -> ReadOptions {
        ReadOptions::default()
            .key(key)
            .params(self.name(), self.to_bytes())
            .allow_insecure()
            .allow_frequent_failures()
    }

    /// The parameters and the key of a file, validated as a builder's are, and as `options` expect.
    #[doc(hidden)]
    pub fn of_file(file: &mut Contents, options: &ReadOptions) -> Result<(Self, KeyId)> {
        let (bytes, (allow_insecure, allow_frequent_failures)) =
            (file.params.rest(), options.opt_outs());
        let builder = ParamsBuilder {
            numbers: numbers(&mut file.params)?,
            allow_insecure,
            allow_frequent_failures,
        };
        let params = builder.build()?;
        if let Some((name, expected)) = options.expected_params() {
            let (found, other) = (params.name(), if params.name() == name { "other " } else { "" });
            ensure!(
                bytes == expected,
                ParamsMismatch,
                "the file was made under {other}{found} parameters, not under {name}"
            );
        }
        Ok((params, file.key(options)?))
    }
}

fn numbers(fields: &mut Fields) -> Result<Numbers> {
    let gadget = |fields: &mut Fields| {
        Gadget::new(BaseLog::new(fields.u32()?), Levels::new(fields.count()?))
    };
    Ok(Numbers {
        t: MessageModulus::new(fields.u32()?)?,
        rank: Rank::new(fields.count()?)?,
        degree: Degree::new(fields.count()?)?,
        small: Dimension::new(fields.count()?)?,
        rotation_gadget: gadget(fields)?,
        switch_gadget: gadget(fields)?,
        switch_bits: fields.u32()?,
        fresh_sigma: Sigma::new(fields.f64()?)?,
        rotation_sigma: Sigma::new(fields.f64()?)?,
        switch_sigma: Sigma::new(fields.f64()?)?,
    })
}
