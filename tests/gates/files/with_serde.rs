//! serde, through bincode and serde_json.

use blindgate::{AllowInsecure, Bit, Bundle, EvaluationKey, PublicKey, lattice::*};
use serde::{Serialize, de::DeserializeOwned};

use super::{bytes, golden};
use crate::{DEFAULT, QUICK};

fn to_bincode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, bincode::config::standard()).unwrap()
}

fn from_bincode<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<T, String> {
    bincode::serde::decode_from_std_read(&mut bytes, bincode::config::standard())
        .map_err(|error| error.to_string())
}

/// Through both formats, and back to bincode's bytes.
fn round_trip<T: Serialize + DeserializeOwned>(value: &T) -> T {
    let from_json: T = serde_json::from_reader(&serde_json::to_vec(value).unwrap()[..]).unwrap();
    let back = from_bincode(&to_bincode(&from_json)).unwrap();
    assert!(to_bincode(&back) == to_bincode(value));
    back
}

#[test]
fn every_public_object_survives_both_formats() {
    let secret = &DEFAULT.secret;
    let bundle = Bundle::read_from(&golden::file("gate128-v1.bundle")[..]).unwrap();
    let request = (
        secret.evaluation_key().unwrap(),
        secret.public_key().unwrap(),
        vec![secret.encrypt(true).unwrap()],
        bundle,
    );
    let (key, public, bits, bundle): (EvaluationKey, PublicKey, Vec<Bit>, Bundle) =
        round_trip(&request);
    let output = key.prepare().unwrap().xor(&bits[0], &public.encrypt(false).unwrap()).unwrap();
    assert!(secret.decrypt(&round_trip(&output)).unwrap());
    assert_eq!(bytes(|out| bundle.write_to(out)), golden::file("gate128-v1.bundle"));

    round_trip(&Lwe::<u16>::read_from(&golden::file("seeded.lwe16")[..]).unwrap());
    round_trip(&Glwe::read_from(&golden::file("full.glwe")[..]).unwrap());
    round_trip(&Rgsw::read_from(&golden::file("x.rgsw")[..]).unwrap());
}

#[test]
fn a_fresh_bit_is_small_and_stays_so() {
    let [bit] = DEFAULT.encrypt(1);
    assert!(
        to_bincode(&round_trip(&bit)).len() < 200
            && serde_json::to_string(&bit).unwrap().len() < 270
    );
}

#[test]
fn serde_is_strict_unless_the_wrapper_opts_out() {
    let [bit] = QUICK.encrypt(1);
    assert!(from_bincode::<Bit>(&to_bincode(&bit)).unwrap_err().contains("less than 128 bits"));
    assert!(serde_json::from_value::<Bit>(serde_json::to_value(&bit).unwrap()).is_err());
    assert!(QUICK.secret.decrypt(&round_trip(&AllowInsecure::new(bit)).into_inner()).unwrap());
}

#[test]
fn bad_values_are_errors() {
    let file = bytes(|out| DEFAULT.encrypt::<1>(1)[0].write_to(out));
    let refusal = |bytes: &[u8]| from_bincode::<Bit>(&to_bincode(&bytes)).unwrap_err();
    assert!(refusal(&[&file[..], &[0]].concat()).contains("1 stray bytes"));
    assert!(refusal(&file[..100]).contains("truncated"));
    assert!(
        from_bincode::<Bit>(&[0xfd, 255, 255, 255, 255, 255, 255, 255, 255]).is_err(),
        "a huge length"
    );
    for (json, text) in [("\"!\"", "not base64"), ("7", "a blindgate file"), ("\"\"", "empty")] {
        assert!(serde_json::from_str::<Bit>(json).unwrap_err().to_string().contains(text));
    }
}
