//! The intervals, functions on them, subspaces and self-adjoint operators of a witness.

use kernel::formula::expansion::Expansion;
use kernel::formula::{Meter, Op, Term};
use kernel::{Point, Statement};
use verify::witness::written;

const STEPS: u64 = 10_000_000;

/// The ends of a set that is an interval.
fn ends(set: &Term) -> Option<[Term; 2]> {
    let condition = set.at(&Term::fresh_of(set.sort().signature()?.0.first()?));
    let ("box", [size, a, b, _]) = condition.as_property()? else { return None };
    size.is_one().then(|| [a.clone(), b.clone()])
}

pub(super) fn interval(set: &Term) -> Option<String> {
    ends(set).map(|[a, b]| format!("({a}, {b})"))
}

/// The formula in `x` of a function on an interval, which the kernel has as one on (0, 1).
pub(super) fn function(statement: &Statement, point: &Point, name: &str, x: &str) -> Option<String> {
    let problem = kernel::Problem::parse(statement, crate::engine::statement::registry(statement)).ok()?;
    let square = problem.formula(&format!("dot({name}, {name})")).ok()?;
    let volume = square.args().first()?.at(&Term::fresh(false)).args().first()?.clone();
    let set = volume.args().first()?;
    let given = Vec::from_iter(
        set.variables().into_iter().filter_map(|own| Some((own.clone(), point.get(own.name()?)?.clone()))),
    );
    let [a, b] = match set.name() {
        Some(domain) => ends(point.get(domain)?)?,
        None => ends(&set.replace(&given))?,
    };
    let (meter, value) = (Meter::new(STEPS, None), point.get(name)?.at(&((Term::variable(x, false) - &a) / (b - &a))));
    Some(Expansion::new(false, &meter).fraction(&value).ok()?.to_term().to_string())
}

/// The matrix of a map, or the projection on a subspace, if it is written with one.
fn matrix(function: &Term) -> Option<Term> {
    let x = Term::fresh_of(function.sort().signature()?.0.first()?);
    let value = function.at(&x);
    let image = value.as_equation().map_or(&value, |sides| &sides[0]);
    (*image.op() == Op::Mul && image.args()[1] == x).then(|| image.args()[0].clone())
}

pub(super) fn operator(map: &Term) -> Option<String> {
    written(&matrix(map)?)
}

pub(super) fn subspace(set: &Term) -> Option<String> {
    Some(format!("the range of the projection {}", written(&matrix(set)?)?))
}
