//! A quadratic inequality from weighted instances of hypotheses, by one factorisation.
//!
//! Terms are read as polynomials of degree at most 2 in *atoms*: the numbers and vectors that are not taken apart. If the
//! claim's gap, less the weighted instances, is `Σ M[i][j] dot(a[i], a[j])` with `M` semidefinite, it is not negative.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::logic::numbered;
use super::{Subgoals, inequality, number, value};
use crate::formula::algebra::{Monomial, Range};
use crate::formula::evaluate::{Arithmetic, NoEnvironment, Value};
use crate::formula::{General, Meter, Op, Symbol, Term};
use crate::number::{Binary, BitTest, Gcd, Integer, Rational, Signs, Unary};
use crate::{Goal, Inequality, Rejection, Semidefinite, ensure};

const BITS: u32 = 192;
const MAX_ATOMS: usize = 2000;

/// The coefficient of each product of two atoms, by their numbers, and of a *unit*: a product of powers of positive
/// variables. Atom 0 is the number 1, and the lesser atom comes first. No coefficient is exactly 0.
pub type Quadratic = BTreeMap<(usize, usize, Monomial), Value>;

pub struct Atoms<'a> {
    goal: &'a Goal,
    meter: &'a Meter,
    pub atoms: Vec<Term>,
    done: FxHashMap<Term, Rc<Quadratic>>,
}

fn constant(value: Value, unit: Monomial) -> Quadratic {
    Quadratic::from_iter((value.possible_signs() != Signs::ZERO).then_some(((0, 0, unit), value)))
}

fn exactly(value: impl Into<Rational>) -> Quadratic {
    constant(Value::Exact(value.into(), BITS), Monomial::default())
}

fn degree(polynomial: &Quadratic) -> usize {
    polynomial.keys().map(|(i, j, _)| usize::from(*i > 0) + usize::from(*j > 0)).max().unwrap_or(0)
}

impl<'a> Atoms<'a> {
    pub fn new(goal: &'a Goal, meter: &'a Meter) -> Self {
        Atoms { goal, meter, atoms: vec![Term::one()], done: FxHashMap::default() }
    }

    /// From now on, reads `term` as `value`. They must be equal.
    pub fn equate(&mut self, term: &Term, value: &Term) -> Result<(), Rejection> {
        let value = self.read(value)?;
        self.done.insert(term.clone(), value);
        Ok(())
    }

    /// From now on, reads `term` as `origin` plus a new atom, which stands for their difference.
    pub fn shift(&mut self, term: &Term, origin: &Term) -> Result<(), Rejection> {
        let mut sum = self.atom(&(value(term, origin)? - value(origin, term)?));
        let origin = self.read(origin)?;
        self.add_product(&mut sum, &exactly(1), &origin)?;
        self.done.insert(term.clone(), sum.into());
        Ok(())
    }

    fn atom(&mut self, term: &Term) -> Quadratic {
        self.atoms.push(term.clone());
        [((0, self.atoms.len() - 1, Monomial::default()), Value::Exact(Rational::ONE, BITS))].into()
    }

    /// Adds `a*b`, which has degree at most 2.
    fn add_product(&self, sum: &mut Quadratic, a: &Quadratic, b: &Quadratic) -> Result<(), Rejection> {
        self.meter.charge(30 * (1 + a.len() * b.len()) as u64)?;
        for (((i, j, left), x), ((k, l, right), y)) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))) {
            let mut atoms = [*i, *j, *k, *l];
            atoms.sort_unstable();
            let (key, product) = ((atoms[2], atoms[3], left.times(right)), x.times(y));
            let total = sum.remove(&key).map(|known| known.plus(&product)).unwrap_or(product);
            sum.extend((total.possible_signs() != Signs::ZERO).then_some((key, total)));
        }
        Ok(())
    }

    /// A polynomial that equals a number or a vector wherever that is defined. That of a vector is linear.
    pub fn read(&mut self, term: &Term) -> Result<Rc<Quadratic>, Rejection> {
        ensure(self.atoms.len() <= MAX_ATOMS && !term.is_uncertain(), Rejection::NotQuadratic)?;
        if let Some(known) = self.done.get(term) {
            return Ok(known.clone());
        }
        let polynomial = Rc::new(self.by_operation(term)?.unwrap_or_else(|| self.atom(term)));
        self.done.insert(term.clone(), polynomial.clone());
        Ok(polynomial)
    }

    fn by_operation(&mut self, term: &Term) -> Result<Option<Quadratic>, Rejection> {
        let is_square = |exponent: &Term| exponent.as_small_integer() == Some(2);
        let products = match (term.op(), term.args()) {
            (Op::Number(value), _) => return Ok(Some(exactly(value.clone()))),
            _ if term.is_constant() && !term.is_general() => {
                let value = term.value(BITS, &NoEnvironment, self.meter)?.total();
                return Ok(value.map(|value| constant(value, Monomial::default())));
            }
            (Op::Variable { .. }, _) if self.goal.range(term, self.meter)?.signs() == Signs::POSITIVE => {
                return Ok(Some(constant(Value::Exact(Rational::ONE, BITS), Monomial::power(term, Rational::ONE))));
            }
            (Op::General(General::Zero(..)), _) => vec![],
            (Op::Neg, [a]) => vec![(exactly(-1).into(), a)],
            (Op::Add, [a, b]) => vec![(exactly(1).into(), a), (exactly(1).into(), b)],
            (Op::Sub, [a, b]) => vec![(exactly(1).into(), a), (exactly(-1).into(), b)],
            (Op::If, [_, a, b]) if *b.op() == Op::Undefined => vec![(exactly(1).into(), a)],
            (Op::Mul, [a, b]) if a.is_number() => vec![(self.read(a)?, b)],
            (Op::General(General::Symbol(Symbol::Dot)), [a, b]) => vec![(self.read(a)?, b)],
            (Op::Binary(Binary::Div), [a, b]) => match Vec::from_iter(self.read(b)?.iter())[..] {
                [((0, 0, unit), size)]
                    if let Some(inverse) = Value::Exact(Rational::ONE, BITS).combine(Binary::Div, size).total() =>
                {
                    vec![(constant(inverse, unit.inverse()).into(), a)]
                }
                _ => return Ok(None),
            },
            (Op::Binary(Binary::Pow), [a, two]) if is_square(two) => match (a.op(), a.args()) {
                (Op::General(General::Symbol(Symbol::Norm)), [v]) if v.sort().column().is_some() => {
                    vec![(self.read(v)?, v)]
                }
                (Op::Unary(Unary::Abs), [x]) => vec![(self.read(x)?, x)],
                _ => vec![(self.read(a)?, a)],
            },
            _ => return Ok(None),
        };
        let mut sum = Quadratic::new();
        for (factor, other) in products {
            let other = self.read(other)?;
            // A vector is a combination of atoms with constant coefficients.
            if degree(&factor) > if term.is_number() { 2 - degree(&other) } else { 0 } {
                return Ok(None);
            }
            self.add_product(&mut sum, &factor, &other)?;
        }
        Ok(Some(sum))
    }
}

/// An integer matrix that is semidefinite only if the form is, for all values of its units and coefficients.
fn lower_matrix(form: &Quadratic) -> Option<Vec<Vec<Integer>>> {
    let mut used = Vec::from_iter(form.keys().flat_map(|(i, j, _)| [*i, *j]).collect::<FxHashSet<_>>());
    used.sort_unstable();
    let units = BTreeMap::from_iter(form.keys().map(|(i, j, unit)| ((*i, *j), unit)));
    let mut twice = vec![vec![Rational::ZERO; used.len()]; used.len()];
    for ((i, j, unit), coefficient) in form {
        // Then the units only scale each row, and its column, by a positive number.
        (units.len() == form.len() && unit.times(unit) == units.get(&(*i, *i))?.times(units.get(&(*j, *j))?))
            .then_some(())?;
        let range = coefficient
            .as_exact()
            .map_or_else(|| Range::from_big(&coefficient.interval()), |exact| Range::point(exact.clone()));
        let (lower, upper) = (range.lower?.value, range.upper?.value);
        // An error `e*a*b` with `|e| <= width` is at least `-width*(a^2 + b^2)/2`.
        let (width, [i, j]) = (upper - &lower, [i, j].map(|atom| used.partition_point(|other| other < atom)));
        for (row, column) in [(i, j), (j, i)] {
            twice[row][column] += &lower;
            twice[row][row] -= &width;
        }
    }
    let scale = twice.iter().flatten().fold(Integer::ONE, |scale, entry| {
        let denominator = Integer::from(entry.denominator().clone());
        &denominator / (&scale).gcd(&denominator) * scale
    });
    Some(
        twice
            .iter()
            .map(|row| row.iter().map(|entry| &scale / entry.denominator() * entry.numerator()).collect())
            .collect(),
    )
}

/// Bareiss's elimination on the lower triangle. What remains after each pivot is a positive multiple of the Schur
/// complement, and each division is exact.
fn is_semidefinite(mut matrix: Vec<Vec<Integer>>, meter: &Meter) -> Result<bool, Rejection> {
    let mut previous = Integer::ONE;
    while let Some(mut line) = matrix.pop() {
        line.truncate(matrix.len() + 1);
        let pivot = line.pop().unwrap_or_default();
        if pivot <= Integer::ZERO {
            if pivot.is_zero() && line.iter().all(Integer::is_zero) {
                continue;
            }
            return Ok(false);
        }
        let words = 1 + pivot.bit_len() as u64 / 64;
        for (position, row) in matrix.iter_mut().enumerate() {
            meter.charge((1 + position as u64) * (10 + words * words / 4))?;
            for (entry, other) in row.iter_mut().zip(&line[..=position]) {
                *entry = (&*entry * &pivot - &line[position] * other) / &previous;
            }
        }
        previous = pivot;
    }
    Ok(true)
}

/// That the values lie in the ranges of a condition's outer `all`s, and what it then says, at fresh variables.
pub fn opened(condition: &Term, count: usize) -> Option<(Vec<Term>, Term, Term)> {
    (0..count).try_fold((Vec::new(), Term::truth(true), condition.clone()), |(mut points, range, all), _| {
        let point = Term::fresh_of(all.fresh_instance()?.sort());
        let (own, body) = all.instance_at(&point)?;
        points.push(point);
        Some((points, range.and(&own), body))
    })
}

/// The one subgoal is that the points are defined and in range, and that the weights are defined.
pub fn semidefinite(goal: &Goal, step: &Semidefinite, meter: &Meter) -> Subgoals {
    let (claim, mut atoms) = (inequality(goal)?, Atoms::new(goal, meter));
    ensure(claim.signs == Signs::NON_NEGATIVE, Rejection::NotAnInequality)?;
    step.shifted.iter().skip(1).try_for_each(|term| atoms.shift(term, &step.shifted[0]))?;
    for index in &step.equations {
        let sides = numbered(goal, *index)?.as_equation().ok_or(Rejection::NotQuadratic)?;
        atoms.equate(&sides[0], &sides[1])?;
    }
    let mut rest = Quadratic::clone(&*atoms.read(&claim.gap)?);
    let mut conditions = Vec::from_iter(step.points.iter().chain(&step.shifted).map(Term::defined));
    for rows in step.rows.chunk_by(|a, b| (a.0, a.1.len()) == (b.0, b.1.len())) {
        let (variables, range, body) =
            opened(numbered(goal, rows[0].0)?, rows[0].1.len()).ok_or(Rejection::NotQuadratic)?;
        let known = Inequality::of(&body).filter(|known| !known.signs.negative).ok_or(Rejection::NotQuadratic)?;
        for (_, at, weight) in rows {
            let pair = |(variable, at): (&Term, &usize)| {
                Ok((variable.clone(), value(step.points.get(*at).ok_or(Rejection::ValueCount)?, variable)?.clone()))
            };
            let pairs = variables.iter().zip(at).map(pair).collect::<Result<Vec<_>, Rejection>>()?;
            conditions.extend([range.replace(&pairs), number(weight)?.defined()]);
            let (opposite, gap) = (atoms.read(&-weight)?, atoms.read(&known.gap.replace(&pairs))?);
            let is_signed = known.signs == Signs::ZERO || opposite.values().all(|size| !size.possible_signs().positive);
            ensure(degree(&opposite) == 0 && is_signed, Rejection::WrongSigns)?;
            atoms.add_product(&mut rest, &opposite, &gap)?;
        }
    }
    ensure(
        is_semidefinite(lower_matrix(&rest).ok_or(Rejection::NotSemidefinite)?, meter)?,
        Rejection::NotSemidefinite,
    )?;
    Ok(vec![goal.claiming(&Term::all(Term::all(conditions).operands(&Op::And)).holds())])
}
