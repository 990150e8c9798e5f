//! Operations on words against Rust's own.

use blindgate::{ErrorKind, Result, prelude::*};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{DEFAULT, QUICK};

/// Every operation on one batch of pairs of an integer type, with the edges of its range among them.
macro_rules! check_operations {
    ($name:ident, $type:ty) => {
        #[test]
        fn $name() -> Result<()> {
            let (secret, server, rng) =
                (&QUICK.secret, &QUICK.server, &mut StdRng::seed_from_u64(1));
            let edges = [(<$type>::MIN, !0), (<$type>::MAX, <$type>::MAX), (7, 0), (!6, 0), (0, 1)];
            let pairs: Vec<($type, $type)> =
                edges.into_iter().chain((0..7).map(|_| rng.random())).collect();
            let encrypt = |pick: fn(&($type, $type)) -> $type| {
                pairs.iter().map(|pair| secret.encrypt_word(pick(pair))).collect::<Result<Vec<_>>>()
            };
            let (a, b) = (encrypt(|pair| pair.0)?, encrypt(|pair| pair.1)?);
            let n = pairs
                .iter()
                .map(|pair| secret.encrypt_word_as(pair.1 & 7, 3, false))
                .collect::<Result<Vec<_>>>()?;

            type Plain<T> = fn($type, $type) -> T;
            let words: [(Vec<Word>, Plain<$type>); 22] = [
                (server.add(&a, &b)?, |x, y| x.wrapping_add(y)),
                (server.sub(&a, &b)?, |x, y| x.wrapping_sub(y)),
                (server.mul(&a, &b)?, |x, y| x.wrapping_mul(y)),
                (server.div(&a, &b)?, |x, y| if y == 0 { !0 } else { x.wrapping_div(y) }),
                (server.rem(&a, &b)?, |x, y| if y == 0 { x } else { x.wrapping_rem(y) }),
                (server.min(&a, &b)?, |x, y| x.min(y)),
                (server.max(&a, &b)?, |x, y| x.max(y)),
                (server.bitand(&a, &b)?, |x, y| x & y),
                (server.bitor(&a, &b)?, |x, y| x | y),
                (server.bitxor(&a, &b)?, |x, y| x ^ y),
                (server.bitnot(&a)?, |x, _| !x),
                (server.neg(&a)?, |x, _| x.wrapping_neg()),
                (server.shl(&a, &n)?, |x, y| x << (y & 7)),
                (server.shr(&a, &n)?, |x, y| x >> (y & 7)),
                (server.rotate_left(&a, &n)?, |x, y| x.rotate_left(y as u32 & 7)),
                (server.rotate_right(&a, 11)?, |x, _| x.rotate_right(3)),
                (server.count_ones(&a)?, |x, _| x.count_ones() as $type),
                (server.mul(&a, 5)?, |x, _| x.wrapping_mul(5)),
                (server.add(&a, &b[4])?, |x, _| x.wrapping_add(1)),
                (server.select(server.gt(&a, &b)?, &a, 9)?, |x, y| if x > y { x } else { 9 }),
                (server.pick(&n, &a[2..5])?, |_, y| {
                    [7, !6, 0].get(y as usize & 7).copied().unwrap_or(0)
                }),
                (server.lookup(&n, 7, &[100, 2, 77])?, |_, y| {
                    [100, 2, 77].get(y as usize & 7).copied().unwrap_or(0)
                }),
            ];
            for (index, (found, plain)) in words.iter().enumerate() {
                let found = found
                    .iter()
                    .map(|word| secret.decrypt_word::<$type>(word))
                    .collect::<Result<Vec<_>>>()?;
                assert_eq!(
                    found,
                    pairs.iter().map(|&(x, y)| plain(x, y)).collect::<Vec<_>>(),
                    "operation {index}"
                );
            }
            let flags =
                |results: Vec<(Word, Bit)>| results.into_iter().map(|(_, flag)| flag).collect();
            let bits: [(Vec<Bit>, Plain<bool>); 8] = [
                (server.eq(&a, &b)?, |x, y| x == y),
                (server.ne(&a, &b)?, |x, y| x != y),
                (server.lt(&a, &b)?, |x, y| x < y),
                (server.le(&a, &b)?, |x, y| x <= y),
                (server.ge(&a, 7)?, |x, _| x >= 7),
                (flags(server.overflowing_add(&a, &b)?), |x, y| x.overflowing_add(y).1),
                (flags(server.overflowing_sub(&a, &b)?), |x, y| x.overflowing_sub(y).1),
                (flags(server.overflowing_mul(&a, &b)?), |x, y| x.overflowing_mul(y).1),
            ];
            for (index, (found, plain)) in bits.iter().enumerate() {
                assert_eq!(
                    QUICK.decrypt(found),
                    pairs.iter().map(|&(x, y)| plain(x, y)).collect::<Vec<_>>(),
                    "comparison {index}"
                );
            }
            Ok(())
        }
    };
}
check_operations!(every_operation_holds_on_unsigned_words, u8);
check_operations!(every_operation_holds_on_signed_words, i8);

/// Equal inputs make wires inside the circuit equal, which only the check at run time can see.
#[test]
fn one_noisy_word_as_both_inputs_and_sign_extension_stay_right() -> Result<()> {
    for (keys, width) in [(&QUICK, 48), (&DEFAULT, 12)] {
        let (secret, server) = (&keys.secret, &keys.server);
        let noisy = server
            .add(&secret.encrypt_word_as(-9, 6, true)?, &secret.encrypt_word_as(2, 6, true)?)?;
        let wide = server.extend(&noisy, width)?;
        assert_eq!(secret.decrypt_word::<i64>(&server.mul(&wide, &wide)?)?, 49);
        assert_eq!(secret.decrypt_word::<i64>(&server.add(&wide, &wide)?)?, -14);
        assert_eq!(secret.decrypt_word::<usize>(&server.count_ones(&wide)?)?, width - 2);
        assert!(!secret.decrypt(&server.lt(&wide, &wide)?)?);
        let compact = Word::from_bits(server.compact(wide.bits())?, true)?;
        assert_eq!(secret.decrypt_word::<i8>(&server.sub(&compact, 1)?)?, -8);
    }
    Ok(())
}

#[test]
fn conversions_check_their_range() -> Result<()> {
    let (secret, server) = (&QUICK.secret, &QUICK.server);
    assert_eq!(secret.decrypt_word::<u128>(&secret.encrypt_word(u128::MAX)?)?, u128::MAX);
    assert_eq!(
        secret.decrypt_word::<i8>(&secret.public_key()?.encrypt_word_as(-128i64, 200, true)?)?,
        -128
    );
    assert_eq!(secret.decrypt_word::<u16>(&secret.encrypt_bytes(&[1, 2, 0])?)?, 0x201);
    assert_eq!(secret.decrypt_bytes(&secret.encrypt_word_as(-2, 9, true)?)?, [0xfe, 0xff]);
    assert!(server.add(&Vec::new(), 1)?.is_empty());

    let (byte, signed) = (secret.encrypt_word(200u8)?, secret.encrypt_word(-1i8)?);
    let errors = [
        secret.encrypt_word_as(256, 8, false).unwrap_err(),
        secret.encrypt_word_as(-1, 64, false).unwrap_err(),
        secret.encrypt_word_as(128u8, 8, true).unwrap_err(),
        secret.encrypt_word_as(0, 0, true).unwrap_err(),
        secret.encrypt_bytes(&[]).unwrap_err(),
        secret.decrypt_word::<i8>(&byte).unwrap_err(),
        secret.decrypt_word::<u64>(&signed).unwrap_err(),
        server.lt(&byte, 256).unwrap_err(),
        server.add(&byte, &signed).unwrap_err(),
        server.add(&[byte.clone(), signed], 1).unwrap_err(),
        server.add(&byte, &[byte.clone(), byte.clone()]).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.kind() == ErrorKind::InvalidArgument), "{errors:?}");
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn a_word_travels_and_stays_small() -> Result<()> {
    let json = serde_json::to_string(&DEFAULT.secret.encrypt_word(-5i32)?).unwrap();
    assert!(json.len() < 500);
    assert_eq!(DEFAULT.secret.decrypt_word::<i32>(&serde_json::from_str(&json).unwrap())?, -5);
    Ok(())
}
