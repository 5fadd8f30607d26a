//! Exact forms of continuous piecewise-linear formulas in one variable.

use rustc_hash::FxHashMap;

use crate::formula::{Exhausted, Meter, Op, Term, signs_of};
use crate::number::{Binary, Rational, Unary, exact};

const MAX_KNOTS: usize = 1 << 21;
const MAX_BITS: usize = 1 << 16;

/// The function through these points, whose abscissae ascend. The slope changes at every inner one.
#[derive(Clone, Debug, PartialEq)]
pub struct PiecewiseLinear {
    knots: Vec<(Rational, Rational)>,
}

impl PiecewiseLinear {
    fn through(points: impl IntoIterator<Item = (Rational, Rational)>) -> Self {
        let mut knots: Vec<(Rational, Rational)> = Vec::new();
        for (x, y) in points {
            if let [.., (x0, y0), (x1, y1)] = knots.as_slice()
                && (y1 - y0) * (&x - x1) == (&y - y1) * (x1 - x0)
            {
                knots.pop();
            }
            knots.push((x, y));
        }
        PiecewiseLinear { knots }
    }

    /// The form of `term` for `variable` in `[lower, upper]`. `None` unless `lower < upper` and the term is built from
    /// rational numbers, affine operations, `abs`, `min`, `max` and continuous `if`.
    pub fn of(
        term: &Term,
        variable: &Term,
        lower: &Rational,
        upper: &Rational,
        meter: &Meter,
    ) -> Result<Option<Self>, Exhausted> {
        if lower >= upper {
            return Ok(None);
        }
        let identity = PiecewiseLinear { knots: vec![(lower.clone(), lower.clone()), (upper.clone(), upper.clone())] };
        let mut forms: FxHashMap<&Term, PiecewiseLinear> = FxHashMap::default();
        for part in term.subterms() {
            if matches!(part.op(), Op::And | Op::Or) {
                continue;
            }
            let form = if part == variable { Some(identity.clone()) } else { form_of(part, &identity, &forms) };
            let workable = |form: &Self| {
                form.knots.len() <= MAX_KNOTS
                    && form.knots.iter().all(|(x, y)| exact::bits(x) + exact::bits(y) <= MAX_BITS)
            };
            let Some(form) = form.filter(workable) else { return Ok(None) };
            meter.charge(400 * form.knots.len() as u64)?;
            forms.insert(part, form);
        }
        Ok(forms.remove(term))
    }

    pub fn pieces(&self) -> usize {
        self.knots.len() - 1
    }

    pub fn knots(&self) -> &[(Rational, Rational)] {
        &self.knots
    }

    fn at(&self, x: &Rational) -> Rational {
        let next = self.knots.partition_point(|(knot, _)| knot < x).clamp(1, self.pieces());
        let ((x0, y0), (x1, y1)) = (&self.knots[next - 1], &self.knots[next]);
        if x == x1 { y1.clone() } else { y0 + (y1 - y0) * (x - x0) / (x1 - x0) }
    }

    fn as_constant(&self) -> Option<&Rational> {
        (self.pieces() == 1 && self.knots[0].1 == self.knots[1].1).then(|| &self.knots[0].1)
    }

    fn mapped(&self, affine: impl Fn(&Rational) -> Rational) -> Self {
        Self::through(self.knots.iter().map(|(x, y)| (x.clone(), affine(y))))
    }

    /// The points inside a piece where the function changes sign.
    fn crossings(&self) -> impl Iterator<Item = Rational> {
        self.knots.windows(2).filter_map(|piece| {
            let [(x0, y0), (x1, y1)] = piece else { return None };
            (y0 * y1 < Rational::ZERO).then(|| x0 - y0 * (x1 - x0) / (y1 - y0))
        })
    }

    /// Applies `join`, which is affine between the knots of both functions and the `extra` points.
    fn joined(
        &self,
        other: &Self,
        extra: impl Iterator<Item = Rational>,
        join: impl Fn(Rational, Rational) -> Rational,
    ) -> Self {
        Self::through(grid([self, other], extra).into_iter().map(|x| (x.clone(), join(self.at(&x), other.at(&x)))))
    }

    fn minus(&self, other: &Self) -> Self {
        self.joined(other, std::iter::empty(), |a, b| a - b)
    }
}

fn grid<'a>(
    forms: impl IntoIterator<Item = &'a PiecewiseLinear>,
    extra: impl Iterator<Item = Rational>,
) -> Vec<Rational> {
    let mut points: Vec<Rational> =
        forms.into_iter().flat_map(|form| &form.knots).map(|(x, _)| x.clone()).chain(extra).collect();
    points.sort();
    points.dedup();
    points
}

/// The form of one operation. That of a comparison is the difference of its sides.
fn form_of(
    term: &Term,
    identity: &PiecewiseLinear,
    forms: &FxHashMap<&Term, PiecewiseLinear>,
) -> Option<PiecewiseLinear> {
    let arg = |index: usize| forms.get(&term.args()[index]);
    Some(match term.op() {
        Op::Number(value) => identity.mapped(|_| value.clone()),
        Op::Neg => arg(0)?.mapped(|y| -y),
        Op::Add => arg(0)?.joined(arg(1)?, std::iter::empty(), |a, b| a + b),
        Op::Sub | Op::Compare(_) => arg(0)?.minus(arg(1)?),
        Op::Mul => match (arg(0)?.as_constant(), arg(1)?.as_constant()) {
            (Some(factor), _) => arg(1)?.mapped(|y| y * factor),
            (_, factor) => factor.map(|factor| arg(0).map(|form| form.mapped(|y| y * factor)))??,
        },
        Op::Binary(Binary::Div) => {
            let divisor = arg(1)?.as_constant().filter(|divisor| !divisor.is_zero())?;
            arg(0)?.mapped(|y| y / divisor)
        }
        Op::Unary(Unary::Abs) => arg(0)?.joined(arg(0)?, arg(0)?.crossings(), |a, b| a.max(-b)),
        Op::Binary(Binary::Max) => arg(0)?.joined(arg(1)?, arg(0)?.minus(arg(1)?).crossings(), Rational::max),
        Op::Binary(Binary::Min) => arg(0)?.joined(arg(1)?, arg(0)?.minus(arg(1)?).crossings(), Rational::min),
        Op::If => conditional(&term.args()[0], arg(1)?, arg(2)?, forms)?,
        _ => return None,
    })
}

/// `None` if the result would jump.
fn conditional(
    condition: &Term,
    then: &PiecewiseLinear,
    otherwise: &PiecewiseLinear,
    forms: &FxHashMap<&Term, PiecewiseLinear>,
) -> Option<PiecewiseLinear> {
    let parts: Vec<&Term> = condition.subterms().into_iter().filter(|part| part.is_condition()).collect();
    let gaps: Vec<&PiecewiseLinear> = parts.iter().filter_map(|part| forms.get(part)).collect();
    let branch = |x: &Rational| {
        let mut truths: FxHashMap<&Term, bool> = FxHashMap::default();
        for part in &parts {
            let truth = match (part.op(), part.args()) {
                (Op::Compare(signs), _) => signs_of(&forms.get(part)?.at(x)).within(*signs),
                (Op::And, [p, q]) => truths[p] && truths[q],
                (Op::Or, [p, q]) => truths[p] || truths[q],
                _ => return None,
            };
            truths.insert(part, truth);
        }
        Some(if truths[condition] { then } else { otherwise })
    };
    let points = grid(gaps.iter().copied().chain([then, otherwise]), gaps.iter().flat_map(|gap| gap.crossings()));
    let values: Vec<Rational> = points.iter().map(|x| Some(branch(x)?.at(x))).collect::<Option<_>>()?;
    for (ends, values) in points.windows(2).zip(values.windows(2)) {
        let inside = branch(&((&ends[0] + &ends[1]) / Rational::from(2)))?;
        (inside.at(&ends[0]) == values[0] && inside.at(&ends[1]) == values[1]).then_some(())?;
    }
    Some(PiecewiseLinear::through(points.into_iter().zip(values)))
}
