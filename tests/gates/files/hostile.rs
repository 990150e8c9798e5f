//! Files that anyone could craft. The property tests and the fuzzer share this.

use blindgate::{
    Bit, Bundle, Checkpoint, EvaluationKey, Gate, PublicKey, ReadOptions, Result, SecretKey, State,
    lattice::{Glwe, Lwe, Rgsw},
};

pub const HEADER: usize = 48;
pub const CHECKSUM: usize = 32;

/// Makes the payload's length and both checksums fit, so that a change reaches the parsers.
pub fn reseal(file: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    file.resize(file.len().max(HEADER + CHECKSUM), 0);
    let params = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let payload = (file.len() - HEADER - CHECKSUM).saturating_sub(params);
    file[16..24].copy_from_slice(&(payload as u64).to_le_bytes());
    seal_header(&mut file);
    let (contents, checksum) = file.split_last_chunk_mut().unwrap();
    *checksum = blake3::hash(contents).into();
    file
}

pub fn seal_header(file: &mut [u8]) {
    let checksum = blake3::hash(&file[..40]);
    file[40..HEADER].copy_from_slice(&checksum.as_bytes()[..8]);
}

/// Reads the file as the kind that it names. What opens must be written back, open again, and be of use
/// without a panic. Returns the bytes written back.
pub fn read_and_use(file: &[u8]) -> Result<Vec<u8>> {
    let options =
        ReadOptions::default().allow_insecure().allow_frequent_failures().max_bytes(4 << 20);
    let mut written = Vec::new();
    macro_rules! open {
        ($kind:ty) => {{
            <$kind>::read_with(file, &options)?.write_to(&mut written).unwrap();
            <$kind>::read_with(&written[..], &options).unwrap()
        }};
    }
    match file.get(10) {
        Some(1) => {
            let secret = open!(SecretKey);
            let _ = secret.decrypt(&secret.encrypt(true).unwrap());
        }
        Some(2) => {
            let server = open!(EvaluationKey).prepare().unwrap();
            let one = server.public_constant(true);
            let outputs = server
                .batch(&[Gate::full_adder(&one, &one, &one), Gate::mux(&one, &one, &one)])
                .unwrap();
            server.restore(&server.compact(&outputs).unwrap()).unwrap();
        }
        Some(3) => drop(open!(PublicKey).encrypt(true).unwrap()),
        Some(4) => drop(!open!(Bit)),
        Some(5) => assert!(open!(Bundle).groups().iter().all(|group| group.rows().len() > 0)),
        Some(7) => drop(open!(Glwe).extract(1)),
        Some(8) => assert!(open!(Rgsw).rows().count() >= 2),
        Some(9) => drop(open!(Checkpoint)),
        Some(10) => drop(open!(State).confirmed()),
        _ => match file.get(HEADER) {
            Some(16) => drop(open!(Lwe<u16>)),
            Some(32) => drop(open!(Lwe<u32>)),
            _ => drop(open!(Lwe<u64>)),
        },
    }
    Ok(written)
}
