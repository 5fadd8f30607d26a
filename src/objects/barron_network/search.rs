//! Picks the precision.

use super::BarronNetwork;
use crate::formula::Meter;
use crate::objects::fourier::search::{encoded, explained, precision};
use crate::objects::fourier::{Evidence, Parameters};
use crate::prover::evidence::NoEvidenceFound;

pub fn evidence(
    object: &BarronNetwork,
    parameters: &Parameters,
    level: u32,
    meter: &Meter,
) -> Result<serde_json::Value, NoEvidenceFound> {
    let bits = precision(level)?;
    object.built(parameters, bits, meter).map_err(|error| explained(error, &object.function.place, parameters))?;
    encoded(&Evidence { bits })
}
