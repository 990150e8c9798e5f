//! Feeds the circuit readers. docs/circuits.md has the command.

#![no_main]

use blindgate::netlist::{Netlist, Simulator};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(netlist) = Netlist::parse("fuzz", bytes) else { return };
    let ones = vec![true; netlist.inputs().iter().map(|port| port.width()).max().unwrap_or(0)];
    let inputs: Vec<_> = netlist.inputs().iter().map(|port| (port.name(), &ones[..port.width()])).collect();
    assert_eq!(Simulator::new(&netlist).step(&inputs).unwrap().len(), netlist.outputs().len());
});
