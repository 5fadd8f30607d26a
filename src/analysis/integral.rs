//! The language's `integral`: adaptive quadrature in which each panel is enclosed by a Taylor model.

use super::ModelSetting;
use super::panels::{Panels, Span, magnitude, width};
use super::taylor::TaylorModel;
use crate::formula::evaluate::{Arithmetic, Environment, Evaluator, Tape, Value};
use crate::formula::{Exhausted, Meter, Term};
use crate::number::{BigInterval, Enclosure, Image, Interval};

/// The integral of a closed `body` between `arguments[0]` and `arguments[1]`, at the captured values that follow.
/// It is `Total` if the integrand is defined and bounded.
pub fn integral(
    body: &Term,
    arguments: &[Value],
    bits: u32,
    environment: &dyn Environment,
    meter: &Meter,
) -> Result<Image<Value>, Exhausted> {
    const DOUBLES_UP_TO: u32 = 64;
    const MAX_BITS: u32 = 256;
    if bits <= DOUBLES_UP_TO {
        integrate::<Interval>(body, arguments, (), environment, meter)
    } else {
        integrate::<BigInterval>(body, arguments, bits.min(MAX_BITS), environment, meter)
    }
}

fn integrate<T: Enclosure>(
    body: &Term,
    arguments: &[Value],
    precision: T::Precision,
    environment: &dyn Environment,
    meter: &Meter,
) -> Result<Image<Value>, Exhausted> {
    const MAX_PANELS: usize = 6000;
    /// With wide arguments, finer panels gain nothing.
    const MAX_PANELS_FOR_RANGES: usize = 8;
    const NARROWEST: f64 = 1.0 / (1u64 << 50) as f64;

    let bits = T::precision_bits(precision);
    let anything = Image::Partial(Value::anything(&bits));
    let arguments: Vec<T> = arguments.iter().map(|argument| T::from_value(argument, &precision)).collect();
    let ([lower, upper, captured @ ..], Some(setting)) =
        (arguments.as_slice(), ModelSetting::<T>::new(1, 6 + bits as usize / 12, precision))
    else {
        return Ok(anything);
    };
    let wide = arguments.iter().any(|argument| width(argument) > 1e-9 * magnitude(argument).min(f64::MAX));
    let length = upper.sub(lower);
    let mut evaluator =
        Evaluator::<TaylorModel<T>>::new(Tape::of_body(body, arguments.len() - 1), setting.clone(), environment);
    // A span is given by the fractions of the way between the ends.
    let enclose = |(from, to): Span| {
        let point = |fraction: f64| T::from_ends(fraction, fraction, precision);
        let at = |fraction: f64| lower.mul(&point(1.0).sub(&point(fraction))).add(&upper.mul(&point(fraction)));
        let variable = TaylorModel::segment(&setting.layout, 0, &at(from), &at(to)).within(&lower.hull(upper));
        let inputs: Vec<_> =
            [variable].into_iter().chain(captured.iter().map(|value| setting.constant(value.clone()))).collect();
        evaluator.run(&inputs, meter)?;
        let Image::Total(model) = evaluator.output(0) else { return Ok(None) };
        Ok(width(model.bound()).is_finite().then(|| model.mean().mul(&length).mul(&point(to).sub(&point(from)))))
    };
    let halves =
        |(from, to): Span| (to - from > NARROWEST).then(|| [(from, from.midpoint(to)), (from.midpoint(to), to)]);
    let tolerance = f64::from_bits(u64::from(1023 - (bits - 6).min(bits / 2 + 22)) << 52);
    let max_panels = if wide { MAX_PANELS_FOR_RANGES } else { MAX_PANELS };
    let total = Panels::refined((0.0, 1.0), (tolerance, max_panels), halves, enclose)?.total();
    Ok(total.map_or(anything, |sum| Image::Total(sum.to_value())))
}
