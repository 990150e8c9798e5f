//! A design's registers between calls of the command, as a file.

use blindgate_base::{
    KeyId, ReadOptions, Result, ensure,
    file::{Codec, Contents, Kind, put_counts},
    stored,
};
use blindgate_bootstrap::Params;
use blindgate_gates::{Bit, Group};
use blindgate_netlist::Netlist;

use crate::{
    Program, RunOptions,
    course::Course,
    digest::{self, Digest},
    program::STATE,
};

/// Registers, with the design that they belong to.
///
/// A call first stores its state as *unconfirmed*, and confirms it as its very last act. So a call that finds
/// its own unconfirmed state is a repeat, and starts from where it did before.
#[derive(Clone, Debug)]
pub struct State {
    design: Digest,
    now: Registers,
    /// The call, and what it started from, unless that was the initial values.
    unconfirmed: Option<(Digest, Option<Registers>)>,
}

#[derive(Clone, Debug)]
struct Registers {
    /// The clock edges since the initial values.
    cycles: u64,
    group: Group,
}

/// One call's step from a [`State`] to the next.
#[derive(Debug)]
pub struct Transition {
    design: Digest,
    call: Digest,
    edges: u64,
    is_repeat: bool,
    start: Option<Registers>,
}

impl State {
    /// Plans the run of `program` on `inputs`, in its order, from the `stored` state. `design` is the
    /// program's netlist as it was read, before any public inputs.
    pub fn transition(
        stored: Option<State>,
        design: &Netlist,
        (program, inputs, options): (&Program, &[Group], &RunOptions),
    ) -> Result<Transition> {
        let design = digest::of_design(design);
        ensure!(
            stored.as_ref().is_none_or(|state| state.design == design),
            InvalidArgument,
            "the state belongs to another design"
        );
        let rows = inputs.iter().map(|group| (group.name(), group.rows().len())).collect();
        let course = Course::new(program, rows, None, options)?;
        let parts = [digest::of_program(program), digest::of_inputs(&course, inputs.iter())];
        let call = blake3::derive_key("blindgate call", parts.as_flattened());
        let (is_repeat, start) = match stored {
            Some(State { unconfirmed: Some((interrupted, start)), .. }) if interrupted == call => {
                (true, start)
            }
            stored => (false, stored.map(|state| state.now)),
        };
        Ok(Transition { design, call, edges: course.edges, is_repeat, start })
    }

    /// The same registers, from which any call steps on.
    pub fn confirmed(&self) -> State {
        State { design: self.design, now: self.now.clone(), unconfirmed: None }
    }

    /// Whether the call that stored this has finished.
    pub fn is_confirmed(&self) -> bool {
        self.unconfirmed.is_none()
    }

    /// Every register of the design, with a row for each machine.
    pub fn registers(&self) -> &Group {
        &self.now.group
    }

    /// The clock edges since the initial values.
    pub fn cycles(&self) -> u64 {
        self.now.cycles
    }
}

impl Transition {
    /// The registers to start from, unless they have their initial values.
    pub fn start(&self) -> Option<&Group> {
        self.start.as_ref().map(|start| &start.group)
    }

    /// Whether the call takes the place of one that did not finish.
    pub fn is_repeat(&self) -> bool {
        self.is_repeat
    }

    /// The unconfirmed state with the registers that the run gave.
    pub fn end(&self, group: Group) -> State {
        let cycles = self.start.as_ref().map_or(0, |start| start.cycles).saturating_add(self.edges);
        let unconfirmed = Some((self.call, self.start.clone()));
        State { design: self.design, now: Registers { cycles, group }, unconfirmed }
    }
}

impl Registers {
    fn encode(&self, payload: &mut Vec<u8>) {
        payload.extend(self.cycles.to_le_bytes());
        put_counts(payload, &[self.group.width(), self.group.rows().len()]);
        Bit::encode_list(&self.group.bits().iter().collect::<Vec<_>>(), payload);
    }

    fn decode(file: &mut Contents, key: (&Params, KeyId), options: &ReadOptions) -> Result<Self> {
        let fields = &mut file.payload;
        let (cycles, width, rows) = (fields.u64()?, fields.count()?, fields.count()?);
        let bits = Bit::decode_list(fields, key, width as u64 * rows as u64, options)?;
        Ok(Self { cycles, group: Group::new(STATE, width, bits)? })
    }
}

impl Codec for State {
    const KIND: Kind = Kind::State;

    fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId {
        let bit = &self.registers().bits()[0];
        params.extend(bit.params().to_bytes());
        payload.extend(self.design);
        self.now.encode(payload);
        payload.push(self.unconfirmed.is_some().into());
        if let Some((call, start)) = &self.unconfirmed {
            payload.extend(call);
            payload.push(start.is_some().into());
            start.iter().for_each(|start| start.encode(payload));
        }
        bit.key_id()
    }

    fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self> {
        let (params, key) = Params::of_file(file, options)?;
        let registers = |file: &mut Contents| Registers::decode(file, (&params, key), options);
        let (design, now) = (*file.payload.array()?, registers(file)?);
        let mut unconfirmed = None;
        if file.payload.flag()? {
            let call = *file.payload.array()?;
            unconfirmed = Some((call, file.payload.flag()?.then(|| registers(file)).transpose()?));
        }
        Ok(Self { design, now, unconfirmed })
    }
}

stored!(State);
