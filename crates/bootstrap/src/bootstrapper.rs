//! Whole bootstraps in batches: key switch, modulus switch, blind rotation, extraction.

use blindgate_base::{Result, ensure};
use blindgate_lattice::{KeyId, Lwe};
use blindgate_poly::Backend;
use blindgate_switch::{KeySwitcher, Rounded};
use rayon::prelude::*;

use crate::{Accumulator, BlindRotation, BootstrapKey, Params, Table, keys::SwitchKey, refresh};

/// The most bootstraps that one thread takes through the keys together. Past this the key's share of
/// the time is nil, and the accumulators would only outgrow the cache.
const MOST_TOGETHER: usize = 32;

/// A ciphertext under the large key, and the table to apply to it.
pub type Job = (Lwe<u32>, Table);

/// The outputs of one rotation.
#[derive(Debug)]
#[doc(hidden)]
pub struct Rotated {
    /// A hash of the mask that entered the rotation: equal tags mean shared noise. There is none if
    /// the mask was zero, which leaves the outputs public and free of noise.
    pub tag: Option<u64>,
    pub outputs: Vec<Lwe<u32>>,
}

/// A [`BootstrapKey`], ready for use.
#[derive(Debug)]
#[doc(hidden)]
pub struct Bootstrapper {
    pub params: Params,
    pub key_id: KeyId,
    switcher: Switcher,
    rotation: BlindRotation,
}

#[derive(Debug)]
enum Switcher {
    Narrow(KeySwitcher<u16>),
    Wide(KeySwitcher<u32>),
}

impl Bootstrapper {
    pub fn new(key: &BootstrapKey, backend: &dyn Backend) -> Result<Self> {
        let multiplier = key.rotation.multiplier(backend)?;
        let (error, allowed) =
            (multiplier.error_variance(), key.params.noise().backend_allowance());
        ensure!(
            (0.0..=allowed).contains(&error),
            NoiseBudget,
            "the backend {backend:?} has an error variance of {error:e}, and {} allows {allowed:e}",
            key.params.name()
        );
        let switcher = match &key.switch {
            SwitchKey::Narrow(key) => Switcher::Narrow(key.prepare()?),
            SwitchKey::Wide(key) => Switcher::Wide(key.prepare()?),
        };
        let rotation = key.rotation.prepare_on(&multiplier)?;
        Ok(Self { params: key.params.clone(), key_id: key.key_id, switcher, rotation })
    }

    /// Whole bootstraps.
    pub fn run(&self, jobs: &[Job]) -> Result<Vec<Rotated>> {
        in_shares(jobs, |jobs| {
            let small =
                self.switch_key(&jobs.iter().map(|(input, _)| input).collect::<Vec<_>>())?;
            self.rotate(small.iter().zip(jobs).map(|(input, (_, table))| (input, table)))
        })
    }

    /// Only the key switches.
    pub fn run_switches(&self, inputs: &[Lwe<u32>]) -> Result<Vec<Lwe<u32>>> {
        in_shares(inputs, |inputs| self.switch_key(&inputs.iter().collect::<Vec<_>>()))
    }

    /// The rest of the bootstraps of ciphertexts that are under the small key already.
    pub fn run_rotations(&self, inputs: &[&Lwe<u32>], table: &Table) -> Result<Vec<Rotated>> {
        in_shares(inputs, |inputs| self.rotate(inputs.iter().map(|&input| (input, table))))
    }

    /// The first stage of a bootstrap.
    pub fn switch_key(&self, inputs: &[&Lwe<u32>]) -> Result<Vec<Lwe<u32>>> {
        match &self.switcher {
            Switcher::Narrow(key) => {
                Ok(key.switch_batch(inputs)?.iter().map(Lwe::rounded).collect())
            }
            Switcher::Wide(key) => key.switch_batch(inputs),
        }
    }

    /// The second stage of a bootstrap.
    pub fn switch_modulus(&self, input: &Lwe<u32>) -> Rounded {
        Rounded::centered(input, self.rotation.modulus())
    }

    fn rotate<'a>(
        &self,
        inputs: impl Iterator<Item = (&'a Lwe<u32>, &'a Table)>,
    ) -> Result<Vec<Rotated>> {
        let (steps, tables): (Vec<_>, Vec<_>) =
            inputs.map(|(input, table)| (self.switch_modulus(input), table)).unzip();
        let outputs = refresh(&self.rotation, &steps.iter().zip(tables).collect::<Vec<_>>())?;
        Ok(steps
            .iter()
            .zip(outputs)
            .map(|(steps, outputs)| Rotated { tag: tag(steps), outputs })
            .collect())
    }
}

/// Runs `work` on equal shares of the items, on rayon's current pool.
fn in_shares<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&[T]) -> Result<Vec<R>> + Sync,
) -> Result<Vec<R>> {
    if items.len() <= 1 {
        return if items.is_empty() { Ok(Vec::new()) } else { work(items) };
    }
    let shares = items.len().div_ceil(MOST_TOGETHER).next_multiple_of(rayon::current_num_threads());
    let shares =
        items.par_chunks(items.len().div_ceil(shares)).map(&work).collect::<Result<Vec<_>>>()?;
    Ok(shares.into_iter().flatten().collect())
}

/// The body is left out: it only shifts the accumulator, and its noise along with it.
fn tag(input: &Rounded) -> Option<u64> {
    let bytes: Vec<u8> = input.mask().flat_map(u32::to_le_bytes).collect();
    let mut tag = [0; 8];
    blake3::Hasher::new().update(&bytes).finalize_xof().fill(&mut tag);
    bytes.iter().any(|&byte| byte != 0).then_some(u64::from_le_bytes(tag))
}
