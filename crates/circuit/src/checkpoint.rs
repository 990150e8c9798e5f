//! A run that has stopped between two batches, as a file.

use std::{fmt, ops::Range};

use blindgate_base::{
    KeyId, ReadOptions, Result, ensure,
    file::{Codec, Contents, Fields, Kind, put_counts},
    serde_as_file, stored,
};
use blindgate_bootstrap::Params;
use blindgate_gates::{Bit, Evaluator, Group};

use crate::{
    Program,
    course::Course,
    digest::{self, Digest},
};

/// All that a run needs to [go on](crate::RunOptions::resume) from where it
/// [saved](crate::RunOptions::checkpoints) this, besides its program, key and inputs. It holds no secret.
#[derive(Clone)]
pub struct Checkpoint {
    pub(crate) origin: Origin,
    pub(crate) position: Position,
    /// For each step of the pass, whether it has run.
    pub(crate) done: Vec<bool>,
    pub(crate) live: Vec<Bit>,
}

/// What tells one run from another.
#[derive(Clone)]
pub(crate) struct Origin {
    params: Params,
    key: KeyId,
    program: Digest,
    inputs: Digest,
}

/// A run at the start of a pass.
#[derive(Clone, Default)]
pub(crate) struct Position {
    /// The machines that are running. Those before them have finished.
    pub chunk: Range<usize>,
    pub pass: u64,
    /// The rows of outputs so far.
    pub results: Vec<Bit>,
    /// Those of every machine up to the end of the chunk.
    pub registers: Vec<Bit>,
}

impl Origin {
    pub(crate) fn new(
        program: &Program,
        server: &Evaluator,
        inputs: &[&Group],
        course: &Course,
        state: Option<&Group>,
    ) -> Self {
        Self {
            params: server.params().clone(),
            key: server.key_id(),
            program: digest::of_program(program),
            inputs: digest::of_inputs(course, inputs.iter().copied().chain(state)),
        }
    }

    /// Refuses a checkpoint of another run.
    pub(crate) fn expect(&self, found: &Origin) -> Result<()> {
        ensure!(
            found.key == self.key && found.params == self.params,
            KeyMismatch,
            "the checkpoint belongs to key {}, not to key {}",
            found.key,
            self.key
        );
        ensure!(
            found.program == self.program,
            CheckpointMismatch,
            "the checkpoint belongs to another compiled program: the circuit, a public input or the compiler differs"
        );
        ensure!(
            found.inputs == self.inputs,
            CheckpointMismatch,
            "the checkpoint belongs to a run with other inputs, state or cycles"
        );
        Ok(())
    }
}

impl Checkpoint {
    /// The parameters of its key.
    pub fn params(&self) -> &Params {
        &self.origin.params
    }

    /// The identity of its key.
    pub fn key_id(&self) -> KeyId {
        self.origin.key
    }
}

fn decode_flags(fields: &mut Fields) -> Result<Vec<bool>> {
    let count = fields.count()?;
    let bytes = fields.take(count.div_ceil(8), 1)?;
    let mut flags: Vec<_> =
        bytes.iter().flat_map(|byte| (0..8).map(move |place| byte >> place & 1 == 1)).collect();
    ensure!(flags.drain(count..).all(|flag| !flag), InvalidArgument, "some padding is not zero");
    Ok(flags)
}

#[doc(hidden)]
impl Codec for Checkpoint {
    const KIND: Kind = Kind::Checkpoint;

    fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId {
        let Position { chunk, pass, results, registers } = &self.position;
        params.extend(self.params().to_bytes());
        payload.extend([self.origin.program, self.origin.inputs].concat());
        put_counts(payload, &[chunk.start, chunk.end]);
        payload.extend(pass.to_le_bytes());
        put_counts(payload, &[self.done.len()]);
        let byte = |flags: &[bool]| flags.iter().rfold(0, |byte, &flag| byte << 1 | u8::from(flag));
        payload.extend(self.done.chunks(8).map(byte));
        let lists = [results, registers, &self.live];
        put_counts(payload, &lists.map(Vec::len));
        Bit::encode_list(&lists.into_iter().flatten().collect::<Vec<_>>(), payload);
        self.key_id()
    }

    fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self> {
        let (params, key) = Params::of_file(file, options)?;
        let fields = &mut file.payload;
        let (program, inputs) = (*fields.array()?, *fields.array()?);
        let (chunk, pass) = (fields.count()?..fields.count()?, fields.u64()?);
        ensure!(!chunk.is_empty(), InvalidArgument, "the checkpoint has no rows");
        let done = decode_flags(fields)?;
        let lens = [fields.count()?, fields.count()?, fields.count()?];
        let total = lens.iter().map(|&len| len as u64).sum();
        let mut bits = Bit::decode_list(fields, (&params, key), total, options)?.into_iter();
        let [results, registers, live]: [Vec<_>; 3] =
            lens.map(|len| bits.by_ref().take(len).collect());
        ensure!(
            !registers.iter().chain(&live).any(Bit::is_compact),
            InvalidArgument,
            "a wire of the checkpoint is compact"
        );
        let origin = Origin { params, key, program, inputs };
        Ok(Self { origin, position: Position { chunk, pass, results, registers }, done, live })
    }
}

stored!(Checkpoint);
serde_as_file!(Checkpoint);

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut checkpoint = f.debug_struct("Checkpoint");
        checkpoint.field("params", self.params()).field("key", &self.key_id());
        checkpoint.finish_non_exhaustive()
    }
}
