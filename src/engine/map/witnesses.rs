//! Witnesses with functions that may fail throughout a box of a map. A table gives a function only at the points that
//! one step size visits, so it seldom does, and a formula has to take its place.

use kernel::formula::{Meter, Term};
use kernel::{Point, Problem};
use verify::witness::rows;

use crate::engine::reading::Reading;
use crate::wording::Extension;

const STEPS: u64 = 1_000_000;

/// The point with the steepest and with the flattest quadratic of the class in place of each table of a smooth function.
pub(super) fn quadratics(point: &Point) -> Vec<Point> {
    let quadratic = |value: &Term, end: usize| {
        let table = Extension::of(value).filter(Extension::is_smooth)?;
        let is_zero =
            |slope: &Term| slope.is_zero() || rows(slope, 64).is_some_and(|own| own.concat().iter().all(Term::is_zero));
        let x = Term::fresh_of(table.rows.first()?[0].sort());
        // It touches the table at a stationary point if there is one, since a hypothesis may ask for that.
        let [at, slope, value] = table.rows.iter().find(|row| is_zero(&row[1])).or(table.rows.first())? else {
            return None;
        };
        let offset = &x - at;
        let affine = if is_zero(slope) { value.clone() } else { value + slope.dot(&offset) };
        Some((affine + &table.parameters[end] / 2 * offset.dot(&offset)).of(&x))
    };
    let at = |end| point.iter().map(|(name, own)| (name.clone(), quadratic(own, end).unwrap_or(own.clone()))).collect();
    [1, 0].map(at).into_iter().filter(|changed| changed != point).collect()
}

/// Whether the claim is seen to be false at the point, with these values of the parameters.
pub(super) fn fails_at(problem: &Problem, point: &Point, parameters: &Point) -> bool {
    let whole = point.iter().chain(parameters).map(|(name, value)| (name.clone(), value.clone())).collect();
    Reading::new(problem, &whole, &Meter::new(STEPS, None)).is_some_and(|mut reading| reading.sides().is_some())
}
