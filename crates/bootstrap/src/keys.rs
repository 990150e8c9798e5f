//! The keys of one set of parameters, all derived from one seed.

use blindgate_base::{
    KeyId, ReadOptions, Result, ensure,
    file::{Codec, Contents, Kind},
};
use blindgate_lattice::{GlweKey, GlwePublicKey, LweKey, Random, RowLayout, Seed, Torus};
use blindgate_switch::KeySwitchKey;

use crate::{Params, RotationKey};

/// Part of every derivation, and stored with a seed. A seed must keep giving the same secret keys, so a
/// later version has to keep this one too. If only the sampler or the layout of a key's rows changes, that
/// key gets a new label: two keys with the same noise and other masks would give away the secret.
const DERIVATION_VERSION: u8 = 1;

/// The large key, under which ciphertexts rest, and the small one that they are rotated by.
#[derive(Debug)]
#[doc(hidden)]
pub struct SecretKeys {
    seed: Seed,
    pub params: Params,
    pub large: GlweKey,
    pub small: LweKey,
}

/// What bootstrapping needs, with its masks as seeds.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct BootstrapKey {
    pub params: Params,
    pub key_id: KeyId,
    pub switch: SwitchKey,
    pub rotation: RotationKey,
}

#[derive(Clone, Debug)]
pub enum SwitchKey {
    Narrow(KeySwitchKey<u16>),
    Wide(KeySwitchKey<u32>),
}

/// What lets anyone encrypt under the large key.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct PublicKey {
    pub params: Params,
    pub rows: GlwePublicKey,
}

impl SecretKeys {
    pub fn derive(params: &Params, seed: Seed) -> Result<Self> {
        let numbers = params.numbers();
        let random = &mut stream(&seed, params, "blindgate large key");
        let large = GlweKey::generate(numbers.rank, numbers.degree, random)?;
        let small =
            LweKey::generate(numbers.small, &mut stream(&seed, params, "blindgate small key"));
        let small = small.with_id(params.small_key(large.as_lwe_key().key_id()).0);
        Ok(Self { seed, params: params.clone(), large, small })
    }

    /// Every call gives the same key, so asking twice reveals nothing more.
    pub fn bootstrap_key(&self) -> Result<BootstrapKey> {
        let numbers = self.params.numbers();
        let switch = match numbers.switch_bits {
            16 => SwitchKey::Narrow(self.switch_key()?),
            _ => SwitchKey::Wide(self.switch_key()?),
        };
        let rotation = RotationKey::generate(
            &self.small,
            &self.large,
            numbers.rotation_gadget,
            numbers.rotation_sigma,
            &mut stream(&self.seed, &self.params, "blindgate rotation key"),
        )?;
        Ok(BootstrapKey {
            params: self.params.clone(),
            key_id: self.large.as_lwe_key().key_id(),
            switch,
            rotation,
        })
    }

    /// Every call gives the same key.
    pub fn public_key(&self) -> Result<PublicKey> {
        let random = &mut stream(&self.seed, &self.params, "blindgate public key");
        let rows =
            GlwePublicKey::generate(&self.large, self.params.numbers().rotation_sigma, random)?;
        Ok(PublicKey { params: self.params.clone(), rows })
    }

    fn switch_key<T: Torus>(&self) -> Result<KeySwitchKey<T>> {
        let numbers = self.params.numbers();
        KeySwitchKey::generate(
            self.large.as_lwe_key(),
            &self.small,
            numbers.switch_gadget,
            numbers.switch_sigma,
            &mut stream(&self.seed, &self.params, "blindgate ring key-switching key"),
        )
    }
}

fn stream(seed: &Seed, params: &Params, purpose: &'static str) -> Random {
    seed.derive(purpose, &[&[DERIVATION_VERSION], &params.to_bytes()[..]].concat()).stream(0)
}

fn row_layout(params: &Params, key: KeyId) -> RowLayout {
    let numbers = params.numbers();
    RowLayout {
        key,
        rank: numbers.rank,
        degree: numbers.degree,
        body_bytes: numbers.rotation_sigma.body_bytes(),
    }
}

impl Codec for SecretKeys {
    const KIND: Kind = Kind::SecretKey;

    fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId {
        params.extend(self.params.to_bytes());
        payload.push(DERIVATION_VERSION);
        payload.extend(self.seed.bytes());
        self.large.as_lwe_key().key_id()
    }

    fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self> {
        let (params, key) = Params::of_file(file, options)?;
        let version = file.payload.u8()?;
        ensure!(version != 0, InvalidArgument, "there is no key derivation 0");
        ensure!(
            version <= DERIVATION_VERSION,
            LaterVersion,
            "the key has the later derivation {version}; upgrade blindgate"
        );
        // The key, its spectra and the transform's tables.
        options.check_size((params.numbers().large() + params.numbers().small.get()) as u64, 32)?;
        let keys = Self::derive(&params, Seed::from_bytes(file.payload.array()?))?;
        ensure!(
            keys.large.as_lwe_key().key_id() == key,
            InvalidArgument,
            "its seed does not give key {key}"
        );
        Ok(keys)
    }
}

impl Codec for BootstrapKey {
    const KIND: Kind = Kind::EvaluationKey;

    fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId {
        params.extend(self.params.to_bytes());
        match &self.switch {
            SwitchKey::Narrow(key) => key.encode(payload),
            SwitchKey::Wide(key) => key.encode(payload),
        }
        self.rotation.encode(payload);
        self.key_id
    }

    fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self> {
        let (params, key_id) = Params::of_file(file, options)?;
        let (numbers, fields) = (params.numbers(), &mut file.payload);
        options.check_size(1, numbers.prepared_bytes() as u64)?;
        let (large, small) = ((key_id, params.dimension()), params.small_key(key_id));
        let switch = match numbers.switch_bits {
            16 => SwitchKey::Narrow(KeySwitchKey::decode(
                fields,
                large,
                small,
                numbers.switch_gadget,
            )?),
            _ => {
                SwitchKey::Wide(KeySwitchKey::decode(fields, large, small, numbers.switch_gadget)?)
            }
        };
        let rotation = RotationKey::decode(
            fields,
            small,
            row_layout(&params, key_id),
            numbers.rotation_gadget,
        )?;
        Ok(Self { params, key_id, switch, rotation })
    }
}

impl Codec for PublicKey {
    const KIND: Kind = Kind::PublicKey;

    fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId {
        params.extend(self.params.to_bytes());
        self.rows.encode(payload);
        self.rows.key_id()
    }

    fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self> {
        let (params, key) = Params::of_file(file, options)?;
        let numbers = params.numbers();
        options.check_size(numbers.large() as u64, 8 * (numbers.rank.get() as u64 + 1))?;
        let rows = GlwePublicKey::decode(
            &mut file.payload,
            row_layout(&params, key),
            numbers.rotation_sigma,
        )?;
        Ok(Self { params, rows })
    }
}

#[cfg(test)]
mod tests {
    use blindgate_lattice::Sigma;

    use super::*;

    /// Too little noise is as much a fault as too much, and only this notices it.
    fn assert_noise(errors: &[f64], sigma: Sigma, bits: i32) {
        let count = errors.len() as f64;
        let expected = sigma.get().powi(2) + 4f64.powi(-bits) / 12.0;
        let ratio = errors.iter().map(|e| e * e).sum::<f64>() / count / expected;
        assert!((ratio - 1.0).abs() < 5.0 * (2.0 / count).sqrt(), "{ratio} of {count}");
        assert!(errors.iter().sum::<f64>().abs() < 5.0 * (expected * count).sqrt());
    }

    fn switch_errors<T: Torus>(secret: &SecretKeys, key: &KeySwitchKey<T>) -> Vec<f64> {
        let (large, gadget) =
            (secret.large.as_lwe_key().coefficients(), secret.params.numbers().switch_gadget);
        let error = |row: usize| {
            let value = gadget.weight(row / large.len()) * large[row % large.len()] as u64;
            secret
                .small
                .phase(&key.row(row).unwrap())
                .unwrap()
                .widen()
                .wrapping_sub(value)
                .to_fraction()
        };
        (0..large.len() * gadget.levels()).map(error).collect()
    }

    #[test]
    fn every_key_of_every_preset_has_the_stated_noise() {
        for params in Params::presets() {
            let numbers = params.numbers();
            let secret = SecretKeys::derive(&params, Seed::from_bytes(&[1; 32])).unwrap();
            let key = secret.bootstrap_key().unwrap();
            let errors = match &key.switch {
                SwitchKey::Narrow(key) => switch_errors(&secret, key),
                SwitchKey::Wide(key) => switch_errors(&secret, key),
            };
            assert_noise(&errors, numbers.switch_sigma, numbers.switch_bits as i32);

            // Messages are multiples of the last gadget weight, so the bits below it are noise alone.
            let precision = numbers.rotation_gadget.precision();
            let noise = |word: &u64| ((word << precision) as i64 >> precision) as u64;
            let mut errors = Vec::new();
            for row in key.rotation.bits().iter().flat_map(|bit| bit.rows()) {
                let phase = secret.large.phase(&row).unwrap();
                errors.extend(phase.coefficients().iter().map(|word| noise(word).to_fraction()));
            }
            assert_noise(&errors, numbers.rotation_sigma, 64);
        }
    }

    #[test]
    fn one_seed_under_two_presets_shares_nothing() {
        let derive = |params| SecretKeys::derive(&params, Seed::from_bytes(&[2; 32])).unwrap();
        let (a, b) = (derive(Params::default()), derive(Params::insecure_test_v1()));
        assert_ne!(a.small.key_id(), b.small.key_id());
        assert_ne!(a.small.coefficients()[..48], b.small.coefficients()[..48]);
        assert_ne!(a.small.coefficients()[..48], a.large.as_lwe_key().coefficients()[..48]);
    }
}
