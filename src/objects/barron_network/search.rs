//! Picks the precision.

use super::BarronNetwork;
use crate::formula::Meter;
use crate::objects::evidence::Parameters;
use crate::objects::fourier::Evidence;
use crate::objects::fourier::search::{explained, precision};
use crate::prover::evidence::{NoEvidenceFound, encoded};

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
