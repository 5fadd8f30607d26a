//! The values of formulas at a witness with functions and sets, read off its tables or computed from its formulas. They
//! are only shown, and no verdict rests on them.

mod points;

use kernel::formula::evaluate::{NoEnvironment, Value, truth_of};
use kernel::formula::expansion::Expansion;
use kernel::formula::{General, Meter, Op, Space, Symbol, Term, relation_name};
use kernel::number::{Binary, exact};
use kernel::rules::directional_derivative;
use kernel::{Point, Problem};
use verify::witness::written;

pub(crate) use self::points::domain;
use crate::outcome::Sides;
use crate::wording::{Extension, as_ball, formula};

/// The work that is spent on showing one witness.
pub(crate) const STEPS: u64 = 200_000_000;
const MAX_DIMENSION: u32 = 16;
const BITS: u32 = 512;

pub(crate) struct Reading<'a> {
    problem: &'a Problem,
    at_point: Box<dyn Fn(&Term) -> Term>,
    expansion: Expansion<'a>,
    meter: &'a Meter,
}

impl<'a> Reading<'a> {
    pub fn new(problem: &'a Problem, point: &Point, meter: &'a Meter) -> Option<Self> {
        let at_point = Box::new(problem.claim().instance_at(point).ok()?.1);
        Some(Reading { problem, at_point, expansion: Expansion::new(false, meter), meter })
    }

    /// The term with the witness in place of the variables.
    fn instance(&self, term: &Term) -> Term {
        (self.at_point)(term)
    }

    /// A number or a vector, multiplied out. What cannot be read stays as it is.
    pub fn value(&mut self, term: &Term) -> Option<Term> {
        let resolved = self.instance(term).unrolled().transform(|part| self.call(&part).unwrap_or(part));
        self.normal(&resolved)
    }

    fn normal(&mut self, term: &Term) -> Option<Term> {
        match term.is_number() {
            true => Some(self.expansion.fraction(term).ok()?.to_term()),
            false => self.expansion.term(term).ok(),
        }
    }

    /// A value, gradient, proximal point or projection, whose arguments have been read.
    fn call(&mut self, term: &Term) -> Option<Term> {
        let (Op::General(General::Symbol(symbol)), [f, .., x]) = (term.op(), term.args()) else { return None };
        f.sort().signature().filter(|_| !term.is_condition())?;
        let (x, step) = (self.normal(x)?, &term.args()[1]);
        let Some(table) = Extension::of(f) else { return self.of_formula(*symbol, f, step, &x) };
        table.rows.iter().find_map(|row| {
            let (at, value) = match (symbol, row) {
                (Symbol::Apply, [point, .., value]) | (Symbol::Projection, [point, value]) => (point.clone(), value),
                (Symbol::Gradient, [point, slope, _]) if table.is_smooth() => (point.clone(), slope),
                (Symbol::Prox, [point, slope, _]) => (point + step * slope, point),
                _ => return None,
            };
            (self.normal(&at)? == x).then(|| value.clone())
        })
    }

    fn of_formula(&mut self, symbol: Symbol, f: &Term, step: &Term, x: &Term) -> Option<Term> {
        let value = match symbol {
            Symbol::Gradient => self.gradient(f, x)?,
            Symbol::Projection => match as_ball(f)? {
                (centre, radius) if radius.is_zero() => centre,
                (centre, radius) => {
                    let offset = self.normal(&(x - &centre))?;
                    &centre + &radius / offset.norm().binary(Binary::Max, &radius) * offset
                }
            },
            // One step of Newton's method, which is exact if the curvature is the same everywhere.
            Symbol::Prox => {
                let (axis, slope) = (axes(x)?.swap_remove(0), self.gradient(f, x)?);
                let curvature = (self.gradient(f, &(x + &axis))? - &slope).dot(&axis);
                let near = self.normal(&(x - step / (step * curvature + 1) * slope))?;
                let start = &near + step * self.gradient(f, &near)?;
                (self.normal(&start)? == *x).then_some(near)?
            }
            _ => return None,
        };
        self.normal(&value)
    }

    fn gradient(&mut self, f: &Term, x: &Term) -> Option<Term> {
        let mut parts = Vec::new();
        for axis in axes(x)? {
            let (applies, derivative) = directional_derivative(&f.gradient(x), &axis)?;
            self.truth(&applies).filter(|is_true| *is_true)?;
            parts.push(derivative * axis);
        }
        self.normal(&Term::sum(parts))
    }

    fn truth(&mut self, condition: &Term) -> Option<bool> {
        truth_of(&self.expansion.term(condition).ok()?.value(BITS, &NoEnvironment, self.meter).ok()?)
    }

    /// The first comparison of the claim that is seen to fail, together with all its alternatives.
    pub fn sides(&mut self) -> Option<Sides> {
        self.problem.claim().conclusion.operands(&Op::And).into_iter().find_map(|part| {
            let alternatives = part.operands(&Op::Or).into_iter().map(|own| self.failing(&own));
            alternatives.collect::<Option<Vec<_>>>()?.into_iter().next()
        })
    }

    fn failing(&mut self, comparison: &Term) -> Option<Sides> {
        let [left, right] = comparison.args() else { return None };
        let relation = match comparison.op() {
            Op::Compare(signs) => relation_name(*signs),
            _ => comparison.arguments_of(Symbol::Same).map(|_| "==")?,
        };
        let sides = [self.value(left)?, self.value(right)?];
        self.truth(&comparison.with_args(sides.to_vec())).filter(|is_true| !is_true)?;
        let [left, right] = match sides[0].is_number() {
            true => self.told_apart(&sides)?,
            false => [written(&sides[0])?, written(&sides[1])?],
        };
        let part = (*comparison != self.problem.claim().conclusion).then(|| formula(self.problem, comparison));
        Some(Sides { left, relation: relation.into(), right, part })
    }

    /// Two numbers, exactly if they are short, and otherwise with the digits that it takes to see a difference.
    fn told_apart(&self, sides: &[Term; 2]) -> Option<[String; 2]> {
        const READABLE_BITS: usize = 40;
        let value = |side: &Term| side.value(BITS, &NoEnvironment, self.meter).ok()?.total();
        let values = [value(&sides[0])?, value(&sides[1])?].map(|value| match value.as_exact() {
            Some(x) if sides[0] != sides[1] && exact::bits(x) > READABLE_BITS => {
                Value::Enclosed(value.interval().into_owned())
            }
            _ => value,
        });
        let is_clear = |digits: &usize| {
            let [left, right] = values.each_ref().map(|own| <[String; 2]>::from(own.interval().decimal_ends(*digits)));
            left.iter().all(|end| !right.contains(end))
        };
        let digits = [8, 12, 20, 40, 80].into_iter().find(is_clear).unwrap_or(8);
        Some(values.map(|value| format!("{value:.digits$}")))
    }
}

/// The basis of a point's space.
fn axes(point: &Term) -> Option<Vec<Term>> {
    match point.sort().column()? {
        Space::Line => Some(vec![Term::one()]),
        space @ Space::Fixed(size @ ..=MAX_DIMENSION) => {
            Some((1..=size).map(|index| Term::basis(space, &Term::number(index))).collect())
        }
        _ => None,
    }
}
