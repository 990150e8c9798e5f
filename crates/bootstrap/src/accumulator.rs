//! The homomorphic accumulator, and refresh on top of it (FHEW, §4.2).

use blindgate_base::{Result, ensure};
use blindgate_lattice::{Dimension, KeyId, Lwe};
use blindgate_switch::{Modulus, Rounded};

/// Encrypted counters modulo q, which can add public multiples of an LWE key's coefficients (FHEW,
/// Definition 1). Each call works on a whole batch, so that a key is read once for all of it.
pub trait Accumulator {
    /// A batch of counters.
    type State;
    /// What to make of a counter's final value.
    type Test: ?Sized;

    /// The modulus q of the counters.
    fn modulus(&self) -> Modulus;

    /// The key whose coefficients [`increment`](Accumulator::increment) adds.
    fn input_key(&self) -> (KeyId, Dimension);

    /// Starts a counter at each of the public values, which are below q.
    fn init(&self, starts: &[(u32, &Self::Test)]) -> Result<Self::State>;

    /// Adds `amounts[j]` times the key's coefficient `index` to counter j. Amounts are below q.
    fn increment(&self, state: &mut Self::State, index: usize, amounts: &[u32]) -> Result<()>;

    /// The outputs of each counter's test.
    fn extract(&self, state: Self::State) -> Result<Vec<Vec<Lwe<u32>>>>;
}

/// Computes the phase of each input under encryption, and applies its test (FHEW, Algorithm 1).
///
/// The noise of the results does not depend on that of the inputs.
///
/// ```
/// use blindgate_bootstrap::{RotationKey, Table, refresh};
/// use blindgate_lattice::*;
/// use blindgate_poly::{Degree, Ffnt};
/// use blindgate_switch::{Modulus, Rounded};
///
/// let random = &mut Random::from_entropy()?;
/// let small = LweKey::generate(Dimension::new(720)?, random);
/// let ring = GlweKey::generate(Rank::new(3)?, Degree::new(512)?, random)?;
/// let gadget = Gadget::new(BaseLog::new(18), Levels::new(1))?;
/// let key = RotationKey::generate(&small, &ring, gadget, Sigma::new(1.1e-11)?, random)?;
///
/// // Square a number below 4. The upper half of the eight messages stays unused.
/// let (t, squares) = (MessageModulus::new(8)?, MessageModulus::new(16)?);
/// let table = Table::new(t, |m| squares.encode(m * m))?;
/// let three = small.encrypt::<u16>(t.encode(3), Sigma::new(2e-5)?, random)?;
/// let input = Rounded::centered(&three, Modulus::new(2 * 512)?);
///
/// let outputs = refresh(&key.prepare(&Ffnt::new()?)?, &[(&input, &table)])?;
/// assert_eq!(squares.decode(ring.as_lwe_key().phase(&outputs[0][0])?), 9);
/// # Ok::<(), blindgate_base::Error>(())
/// ```
pub fn refresh<A: Accumulator>(
    accumulator: &A,
    inputs: &[(&Rounded, &A::Test)],
) -> Result<Vec<Vec<Lwe<u32>>>> {
    let (q, (key, dimension)) = (accumulator.modulus().get(), accumulator.input_key());
    for (input, _) in inputs {
        input.lwe().expect(key, dimension)?;
        let found = input.modulus().get();
        ensure!(found == q, InvalidArgument, "the ciphertext has modulus {found}, not {q}");
    }
    let starts: Vec<_> = inputs.iter().map(|&(input, test)| (input.body(), test)).collect();
    let mut masks: Vec<_> = inputs.iter().map(|(input, _)| input.mask()).collect();
    let mut amounts = Vec::with_capacity(inputs.len());

    let mut state = accumulator.init(&starts)?;
    for index in 0..dimension.get() {
        amounts.clear();
        amounts.extend(masks.iter_mut().filter_map(Iterator::next).map(|a| (q - a) & (q - 1)));
        accumulator.increment(&mut state, index, &amounts)?;
    }
    accumulator.extract(state)
}

/// Refuses an increment that does not match the accumulator or its batch.
pub(crate) fn check_increment(
    accumulator: &impl Accumulator,
    counters: usize,
    index: usize,
    amounts: &[u32],
) -> Result<()> {
    let (q, n) = (accumulator.modulus().get(), accumulator.input_key().1.get());
    ensure!(
        index < n && amounts.len() == counters && amounts.iter().all(|&amount| amount < q),
        InvalidArgument,
        "an increment takes an index below {n}, and {counters} amounts below {q}"
    );
    Ok(())
}
