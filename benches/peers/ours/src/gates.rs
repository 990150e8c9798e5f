//! Our side of the suite `gates`.

use anyhow::{Result, bail, ensure};
use blindgate::{Bit, Evaluator, Gate, Params, SecretKey};

use crate::workload::{self, BATCH, CHAIN, input, timed};

pub struct Gates {
    secret: SecretKey,
    server: Evaluator,
}

impl Gates {
    pub fn new() -> Result<Self> {
        let secret = SecretKey::generate(&Params::default())?;
        Ok(Self { server: secret.evaluation_key()?.prepare()?, secret })
    }

    pub fn run(&mut self, case: &str) -> Result<f64> {
        match case {
            "nand" => self.chain(),
            "nand-batch" => self.batch(),
            "keygen" => {
                let (keys, ms) = timed(1, Self::new);
                keys?.chain()?;
                Ok(ms)
            }
            _ => bail!("there is no case {case:?}"),
        }
    }

    fn inputs(&self, count: usize) -> Result<Vec<Bit>> {
        (0..count).map(|index| Ok(self.secret.encrypt(input(index))?)).collect()
    }

    fn chain(&self) -> Result<f64> {
        let bits = self.inputs(CHAIN + 1)?;
        let (last, ms) = timed(CHAIN, || {
            bits[1..].iter().try_fold(bits[0].clone(), |a, b| self.server.nand(&a, b))
        });
        ensure!(self.secret.decrypt(&last?)? == workload::chain_result(), "our chain is wrong");
        Ok(ms)
    }

    fn batch(&self) -> Result<f64> {
        let bits = self.inputs(2 * BATCH)?;
        let (outputs, ms) = timed(BATCH, || {
            self.server.batch(&bits.chunks(2).map(|x| Gate::nand(&x[0], &x[1])).collect::<Vec<_>>())
        });
        let plain =
            outputs?.iter().map(|bit| self.secret.decrypt(bit)).collect::<Result<Vec<_>, _>>()?;
        ensure!(plain == workload::batch_result(), "our batch is wrong");
        Ok(ms)
    }
}
