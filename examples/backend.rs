//! Plugs in a polynomial backend from outside the library: schoolbook multiplication.

use std::time::Instant;

use blindgate::{
    Params, PrepareOptions, Result, SecretKey,
    poly::{Backend, Ntt, Plan, Shape},
};

#[derive(Debug)]
struct Schoolbook;

/// Its "spectrum" is the coefficients themselves.
#[derive(Debug)]
struct SchoolbookPlan {
    degree: usize,
}

impl Backend for Schoolbook {
    fn plan(&self, shape: &Shape) -> Result<Box<dyn Plan>> {
        Ok(Box::new(SchoolbookPlan { degree: shape.degree().get() }))
    }
}

impl Plan for SchoolbookPlan {
    fn spectrum_words(&self) -> usize {
        self.degree
    }

    fn error_variance(&self) -> f64 {
        0.0
    }

    fn forward_small(&self, coefficients: &[i32], spectrum: &mut [u64]) {
        spectrum.iter_mut().zip(coefficients).for_each(|(word, &c)| *word = c as u64);
    }

    fn forward_torus(&self, coefficients: &[u64], spectrum: &mut [u64]) {
        spectrum.copy_from_slice(coefficients);
    }

    fn multiply_add(&self, small: &[u64], torus: &[u64], sum: &mut [u64]) {
        for (power, &factor) in small.iter().enumerate() {
            // What passes X^N comes back negated.
            let (wrapped, straight) = sum.split_at_mut(power);
            let (low, high) = torus.split_at(straight.len());
            straight
                .iter_mut()
                .zip(low)
                .for_each(|(sum, c)| *sum = sum.wrapping_add(c.wrapping_mul(factor)));
            wrapped
                .iter_mut()
                .zip(high)
                .for_each(|(sum, c)| *sum = sum.wrapping_sub(c.wrapping_mul(factor)));
        }
    }

    fn inverse(&self, sum: &mut [u64], coefficients: &mut [u64]) {
        coefficients.copy_from_slice(sum);
    }
}

fn main() -> Result<()> {
    let secret = SecretKey::generate(&Params::default())?;
    let key = secret.evaluation_key()?;
    let (a, b) = (secret.encrypt(true)?, secret.encrypt(true)?);

    // One key and one pair of ciphertexts serve every backend.
    let nand = |name: &str, options: PrepareOptions| {
        let server = key.prepare_with(options)?;
        let start = Instant::now();
        let output = server.nand(&a, &b)?;
        println!(
            "{name:<10} true NAND true = {} in {:.0?}",
            secret.decrypt(&output)?,
            start.elapsed()
        );
        Result::<_>::Ok(output)
    };
    nand("FFNT", PrepareOptions::default())?;
    let ntt = nand("NTT", PrepareOptions::default().backend(Ntt::new()?))?;
    let ours = nand("schoolbook", PrepareOptions::default().backend(Schoolbook))?;

    let same = ours.lwe().mask() == ntt.lwe().mask() && ours.lwe().body() == ntt.lwe().body();
    println!("the two exact backends give the same ciphertext: {same}");
    Ok(())
}
