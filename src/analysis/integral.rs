//! The language's `integral`: adaptive quadrature in which each panel is enclosed by a Taylor model.

use std::collections::BinaryHeap;

use super::ModelSetting;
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

/// The part of the integral over the fractions `from..to` of the way between the ends.
struct Panel<T> {
    from: f64,
    to: f64,
    value: Image<T>,
    width: f64,
}

fn width<T: Enclosure>(value: &T) -> f64 {
    value.upper().zip(value.lower()).map_or(f64::INFINITY, |(upper, lower)| upper.sub(&lower).ends().1)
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
    let magnitude = |value: &T| value.ends().0.abs().max(value.ends().1.abs());
    let wide = arguments.iter().any(|argument| width(argument) > 1e-9 * magnitude(argument).min(f64::MAX));
    let length = upper.sub(lower);
    let mut evaluator =
        Evaluator::<TaylorModel<T>>::new(Tape::of_body(body, arguments.len() - 1), setting.clone(), environment);
    let mut panel = |from: f64, to: f64| {
        let point = |fraction: f64| T::from_ends(fraction, fraction, precision);
        let at = |fraction: f64| lower.mul(&point(1.0).sub(&point(fraction))).add(&upper.mul(&point(fraction)));
        let variable = TaylorModel::segment(&setting.layout, 0, &at(from), &at(to)).within(&lower.hull(upper));
        let inputs: Vec<_> =
            [variable].into_iter().chain(captured.iter().map(|value| setting.constant(value.clone()))).collect();
        evaluator.run(&inputs, meter)?;
        let mean = match evaluator.output(0) {
            Image::Total(model) if width(model.bound()).is_finite() => Image::Total(model.mean()),
            _ => Image::Partial(T::anything(&precision)),
        };
        let value = mean.map(|mean| mean.mul(&length).mul(&point(to).sub(&point(from))));
        Ok(Panel { from, to, width: value.value().map_or(f64::INFINITY, width), value })
    };

    let mut panels = vec![panel(0.0, 1.0)?];
    // Widths are not negative, so their bit patterns are in order.
    let mut widest = BinaryHeap::from([(panels[0].width.to_bits(), 0)]);
    let tolerance = f64::from_bits(u64::from(1023 - (bits - 6).min(bits / 2 + 22)) << 52);
    let mut scale: f64 = 0.0;
    while let Some((_, index)) = widest.pop() {
        let Panel { from, to, width: before, .. } = panels[index];
        if panels.len() >= if wide { MAX_PANELS_FOR_RANGES } else { MAX_PANELS } || before <= tolerance * scale {
            break;
        }
        if to - from <= NARROWEST {
            if before.is_finite() { continue } else { break }
        }
        let halves = [panel(from, from.midpoint(to))?, panel(from.midpoint(to), to)?];
        let [left, right] = halves;
        for (slot, half) in [(index, left), (panels.len(), right)] {
            if let Image::Total(value) = &half.value {
                scale = scale.max(magnitude(value) - half.width);
            }
            widest.push((half.width.to_bits(), slot));
            if slot == index { panels[slot] = half } else { panels.push(half) }
        }
    }
    let total =
        panels.into_iter().try_fold(T::from_integer(0, precision), |sum, panel| Some(sum.add(&panel.value.total()?)));
    Ok(total.map_or(anything, |sum| Image::Total(sum.to_value())))
}
