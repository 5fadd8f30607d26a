//! The text forms of what `train`, `predict` and `save` did.

use std::fmt::{self, Display, Formatter};

use super::line;
use crate::run::{Prediction, SavedSamples, Trained};

impl Display for Trained {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Trained { object, file, device, steps, loss, seconds, .. } = self;
        let done = match self.resumed_at {
            Some(step) => format!("resumed at step {step}, and took {steps} more in {seconds:.1} s on {device}"),
            None if *steps == 0 => format!("up to date, trained on {device}"),
            None => format!("{steps} steps in {seconds:.1} s on {device}"),
        };
        line(f, 0, &format!("{object}: {done}; loss {loss:.3e}; weights in {file}"))
    }
}

impl Display for Prediction {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        line(f, 0, &format!("ran on {}; wrote an array of shape {:?} to {}", self.device, self.shape, self.file))
    }
}

impl Display for SavedSamples {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [input, target] = &self.shapes;
        line(f, 0, &format!("wrote `input` of shape {input:?} and `target` of shape {target:?} to {}", self.file))
    }
}
