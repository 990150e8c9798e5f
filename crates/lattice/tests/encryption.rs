//! LWE, GLWE and RGSW, against plain arithmetic on the messages.

use blindgate_base::ErrorKind;
use blindgate_lattice::*;
use blindgate_poly::{Degree, Ffnt, Multiplier, Poly};
use proptest::{prelude::*, test_runner::RngSeed};

const T: u32 = 64;

fn gadget(base_log: u32, levels: usize) -> Gadget {
    Gadget::new(BaseLog::new(base_log), Levels::new(levels)).unwrap()
}

fn schoolbook<A: Copy + Into<i64>>(small: &[A], words: &[u64]) -> Vec<u64> {
    let degree = words.len();
    let term = |i: usize, k: usize| {
        let factor = if i <= k { small[i].into() } else { -small[i].into() };
        words[(degree + k - i) % degree].wrapping_mul(factor as u64)
    };
    (0..degree).map(|k| (0..degree).map(|i| term(i, k)).fold(0, u64::wrapping_add)).collect()
}

struct Ring {
    key: GlweKey,
    random: Random,
    sigma: Sigma,
}

impl Ring {
    fn new(rank: usize, degree_log: u32, seed: [u8; 32]) -> Self {
        let (mut random, degree) =
            (Random::from_seed(&seed), Degree::new(1 << degree_log).unwrap());
        let key = GlweKey::generate(Rank::new(rank).unwrap(), degree, &mut random).unwrap();
        Self { key, random, sigma: Sigma::new(1e-14).unwrap() }
    }

    fn encrypt_random(&mut self) -> (Glwe, Vec<u64>) {
        let mut message = Poly::zero(self.key.degree());
        self.random.fill(message.coefficients_mut());
        message.coefficients_mut().iter_mut().for_each(|word| *word <<= 64 - T.ilog2());
        (
            self.key.encrypt(&message, self.sigma, &mut self.random).unwrap(),
            message.coefficients().to_vec(),
        )
    }

    fn prepared(&mut self, message: &Poly<i32>, gadget: Gadget) -> PreparedRgsw {
        let rgsw = Rgsw::encrypt(&self.key, message, gadget, self.sigma, &mut self.random).unwrap();
        rgsw.prepare(&Multiplier::new(&Ffnt::new().unwrap(), &rgsw.shape().unwrap()).unwrap())
            .unwrap()
    }

    fn decrypt(&self, glwe: &Glwe) -> Vec<u64> {
        self.key.phase(glwe).unwrap().coefficients().iter().map(|&word| denoise(word)).collect()
    }
}

fn denoise(phase: u64) -> u64 {
    let t = MessageModulus::new(T).unwrap();
    t.encode(t.decode(phase))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn lwe_is_linear_for_any_message_modulus(t in 2..500u32, a: u16, b: u16, factor in -9..9i32, seed: [u8; 32]) {
        let (modulus, random) = (MessageModulus::new(t).unwrap(), &mut Random::from_seed(&seed));
        let key = LweKey::generate(Dimension::new(50).unwrap(), random);
        let mut encrypt = |m: u16| key.encrypt::<u32>(modulus.encode(m.into()), Sigma::new(1e-6).unwrap(), random).unwrap();
        let (mut sum, term) = (encrypt(a), encrypt(b));
        sum.scale(-2);
        sum.add_multiple(factor, &term).unwrap();
        sum.add_public(modulus.encode(1));
        let expected = (1 - 2 * i32::from(a) + factor * i32::from(b)).rem_euclid(t as i32) as u32;
        prop_assert_eq!(modulus.decode(key.phase(&sum).unwrap()), expected);
        prop_assert_eq!(modulus.decode(key.phase(&sum.rounded::<u16>()).unwrap()), expected);
    }

    #[test]
    fn digits_are_small_and_add_up(word: u64, base_log in 1..=30u32, levels in 1..=62usize) {
        let levels = levels.min(62 / base_log as usize);
        let digits = gadget(base_log, levels).decompose(word);
        prop_assert!(digits.iter().all(|digit| digit.abs() <= 1 << (base_log - 1)));
        let dropped = 64 - base_log * levels as u32;
        let sum = digits.iter().fold(0u64, |sum, &digit| (sum << base_log).wrapping_add(digit as u64));
        prop_assert!(((sum << dropped).wrapping_sub(word) as i64).unsigned_abs() <= 1 << (dropped - 1));
    }

    #[test]
    fn glwe_is_ring_lwe_by_schoolbook(rank in 1..=3usize, degree_log in 1..=7u32, seed: [u8; 32]) {
        let mut ring = Ring::new(rank, degree_log, seed);
        let (glwe, message) = ring.encrypt_random();
        let mut phase = glwe.body().coefficients().to_vec();
        for (mask, key) in glwe.mask().iter().zip(ring.key.as_lwe_key().coefficients().chunks(phase.len())) {
            phase.iter_mut().zip(schoolbook(key, mask.coefficients())).for_each(|(a, b)| *a = a.wrapping_sub(b));
        }
        let found = ring.key.phase(&glwe).unwrap();
        prop_assert_eq!(found.coefficients(), &phase);
        prop_assert_ne!(&phase, &message);
        prop_assert_eq!(ring.decrypt(&glwe), message);

        for (index, coefficient) in phase.iter().copied().chain(phase.iter().map(|c| c.wrapping_neg())).enumerate() {
            prop_assert_eq!(ring.key.as_lwe_key().phase(&glwe.extract(index)).unwrap(), coefficient);
        }
    }

    #[test]
    fn the_external_product_multiplies(rank in 1..=3usize, degree_log in 1..=7u32, levels in 1..=4usize, seed: [u8; 32]) {
        let mut ring = Ring::new(rank, degree_log, seed);
        let (glwe, message) = ring.encrypt_random();
        let factor = Poly::from_fn(ring.key.degree(), |j| i32::from(seed[j % 32] % 5) - 2);
        let product = ring.prepared(&factor, gadget(24 / levels as u32, levels)).external_product(&glwe).unwrap();
        prop_assert_eq!(ring.decrypt(&product), schoolbook(factor.coefficients(), &message));
    }

    #[test]
    fn cmux_chooses(bit: bool, seed: [u8; 32]) {
        let mut ring = Ring::new(2, 6, seed);
        let (one, zero) = (ring.encrypt_random(), ring.encrypt_random());
        let selector = ring.prepared(&Poly::from_fn(ring.key.degree(), |j| i32::from(bit && j == 0)), gadget(10, 2));
        prop_assert_eq!(ring.decrypt(&selector.cmux(&one.0, &zero.0).unwrap()), if bit { one.1 } else { zero.1 });
    }
}

#[test]
fn digits_and_rounding_have_no_bias() {
    let (mut sums, mut squares, mut rounding) = ([0; 7], [0; 7], 0);
    for word in 0..=u16::MAX {
        for (level, digit) in gadget(2, 7).decompose(word).into_iter().enumerate() {
            sums[level] += digit;
            squares[level] += digit * digit;
        }
        let wide = u32::from(word) << 14;
        rounding += (u32::from(wide.rounded::<u16>()) << 16).wrapping_sub(wide) as i32;
    }
    // A bias of half a digit would sum to 32,768.
    assert!(sums.iter().all(|sum| sum.abs() <= 2) && rounding == 0, "{sums:?} {rounding}");
    assert!((f64::from(squares[0]) / 65536.0 - 1.3).abs() < 0.01);
}

#[test]
fn keys_are_balanced_and_never_printed() {
    let ring = Ring::new(3, 12, [1; 32]);
    let bits = ring.key.as_lwe_key().coefficients();
    assert!(bits.iter().all(|bit| [0, 1].contains(bit)));
    assert!(bits.iter().filter(|&&bit| bit == 1).count().abs_diff(bits.len() / 2) < 250);
    assert!(format!("{:?} {:?}", ring.key, ring.random).len() < 200);
}

#[test]
fn ciphertexts_of_another_key_are_refused() {
    let (mut ours, mut theirs) = (Ring::new(2, 5, [1; 32]), Ring::new(2, 5, [2; 32]));
    let (mut glwe, foreign) = (ours.encrypt_random().0, theirs.encrypt_random().0);
    let rgsw = ours.prepared(&Poly::zero(ours.key.degree()), gadget(10, 2));
    let errors = [
        ours.key.phase(&foreign).unwrap_err(),
        ours.key.as_lwe_key().phase(&foreign.extract(0)).unwrap_err(),
        glwe.extract(0).add_multiple(1, &foreign.extract(0)).unwrap_err(),
        glwe.add_multiple(1, &foreign).unwrap_err(),
        rgsw.external_product(&foreign).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.kind() == ErrorKind::KeyMismatch));

    let short = Lwe::from_parts(glwe.key_id(), vec![0u32; 3], 0).unwrap();
    assert_eq!(ours.key.as_lwe_key().phase(&short).unwrap_err().kind(), ErrorKind::InvalidArgument);
}
