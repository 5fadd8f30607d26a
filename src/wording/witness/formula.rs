//! Functions and sets that a formula gives, in the entries of their argument.

use kernel::formula::expansion::Expansion;
use kernel::formula::{Meter, Op, Sort, Space, Term};
use kernel::number::Signs;
use verify::witness::rows;

use super::text;

const STEPS: u64 = 10_000_000;
const MAX_DIMENSION: u32 = 16;

/// The two sides of `f(v) = 2*v[1]^2 + 1`. `letter` makes a name that is not taken.
pub(super) fn function(name: &str, f: &Term, letter: impl Fn(&str) -> Option<String>) -> Option<(String, String)> {
    let ([argument], _) = f.sort().signature()? else { return None };
    let variable = letter(if *argument == Sort::NUMBER { "t" } else { "v" })?;
    let point = match argument.column()? {
        Space::Line => Term::variable(&variable, false),
        space @ Space::Fixed(size @ ..=MAX_DIMENSION) => {
            let part = |i| Term::variable(&format!("{variable}[{i}]"), false) * Term::basis(space, &Term::number(i));
            Term::sum((1..=size).map(part))
        }
        _ => return None,
    };
    let meter = Meter::new(STEPS, None);
    let mut expansion = Expansion::new(true, &meter);
    let value = expansion.term(&f.at(&point)).ok()?;
    let mut tidy = |entry: &Term| Some(expansion.fraction(entry).ok()?.to_term().to_string());
    let right = match value.sort().column()? {
        Space::Line => tidy(&value)?,
        _ => {
            let entries: Option<Vec<_>> = rows(&value, MAX_DIMENSION)?.concat().iter().map(tidy).collect();
            format!("({})", entries?.join(", "))
        }
    };
    Some((format!("{name}({variable})"), right))
}

/// The centre and the radius of a set that is written as `norm(v - centre) <= radius`.
pub(crate) fn as_ball(set: &Term) -> Option<(Term, Term)> {
    let ([sort], Sort::Condition) = set.sort().signature()? else { return None };
    let point = Term::fresh_of(sort);
    let condition = set.at(&point);
    let (distance, Signs::NON_POSITIVE, radius) = condition.as_comparison()? else { return None };
    let centre = match distance.args().first()? {
        offset if *offset.op() == Op::Sub => offset.args()[1].clone(),
        _ => point.zero_like(),
    };
    let is_ball = (&point - &centre).norm() == *distance && centre.is_constant() && radius.is_constant();
    is_ball.then(|| (centre, radius.clone()))
}

/// A point, an interval or a ball.
pub(super) fn set(set: &Term) -> Option<String> {
    let (centre, radius) = as_ball(set)?;
    let interval = |middle: &Term| format!("[{}, {}]", middle - &radius, middle + &radius);
    Some(match centre.sort().column()? {
        _ if radius.is_zero() => format!("{{{}}}", text(&centre)),
        Space::Line => interval(&centre),
        Space::Fixed(1) => format!("{}^1", interval(&rows(&centre, 1)?[0][0])),
        _ => format!("the ball of radius {radius} around {}", text(&centre)),
    })
}
