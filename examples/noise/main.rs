//! Measures the noise at each stage of a gate, and prints it beside the model's prediction.

mod measure;
mod plot;

use std::{error::Error, path::PathBuf, process::ExitCode};

use blindgate::{Params, bootstrap::fhew, lattice::Random};
use clap::{Parser, builder::PossibleValuesParser, value_parser};
use serde_json::json;

use crate::measure::Stages;

const FHEW: &str = "fhew-2015";
/// A key gets at least this many samples, so that the worst gate finds enough distinct inputs.
const LEAST_PER_KEY: u32 = 32;

/// Measures the noise at each stage of a gate with the secret key, as fractions of the modulus.
#[derive(Parser)]
#[command(name = "noise")]
struct Arguments {
    /// The parameters
    #[arg(long, value_name = "NAME", default_value = Params::default().name(), value_parser = names())]
    preset: String,
    /// Samples of each stage, over all keys. Fewer than 32 count as 32
    #[arg(long, value_name = "K", default_value_t = 2000, value_parser = value_parser!(u32).range(1..=100_000))]
    samples: u32,
    /// Samples of the worst gate's stages instead, which need no rotation and are quick
    #[arg(long, value_name = "K", value_parser = value_parser!(u32).range(32..=2_000_000))]
    switch_samples: Option<u32>,
    /// The most keys to spread the samples over
    #[arg(long, default_value_t = 4, value_parser = value_parser!(u32).range(1..))]
    keys: u32,
    /// Print one JSON object a line, in place of a table
    #[arg(long)]
    json: bool,
    /// Draw the last stage against its predicted curve
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(Params::presets().map(|preset| preset.name()).chain([FHEW]))
}

fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let Arguments { preset, samples, switch_samples, keys, .. } = &arguments;
    let samples = LEAST_PER_KEY.max(*samples);
    let keys = (samples / LEAST_PER_KEY).min(*keys);
    let share = |total: u32| total.div_ceil(keys) as usize;
    let (mut stages, random) = (Stages::default(), &mut Random::from_entropy()?);
    for _ in 0..keys {
        if preset == FHEW {
            stages.measure_fhew(&fhew::Params::fhew_2015(), share(samples), random)?;
        } else {
            let switches = share(switch_samples.unwrap_or(samples));
            stages.measure(&Params::preset(preset)?, share(samples), switches, random)?;
        }
    }

    if !arguments.json {
        println!(
            "{:<30} {:>11} {:>11} {:>11} {:>6} {:>11}",
            "stage", "bound σ", "predicted σ", "measured σ", "ratio", "mean"
        );
    }
    for stage in &stages.0 {
        let (name, predicted) = (stage.name, stage.predicted.expected().sqrt());
        let (bound, sigma, mean) = (stage.predicted.bound().sqrt(), stage.sigma(), stage.mean());
        if arguments.json {
            let line = json!({"stage": name, "predicted_sigma": predicted, "measured_sigma": sigma, "measured_mean": mean});
            println!("{line}");
        } else {
            let ratio = sigma / predicted;
            println!(
                "{name:<30} {bound:>11.3e} {predicted:>11.3e} {sigma:>11.3e} {ratio:>6.3} {mean:>11.1e}"
            );
        }
    }
    if let (Some(path), Some(stage)) = (&arguments.plot, stages.0.last()) {
        plot::draw(stage, preset, path)
            .map_err(|error| format!("cannot write {path:?}: {error}"))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    run(Arguments::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
