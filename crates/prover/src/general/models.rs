//! The shapes in which a witness is sought. A model fixes the dimensions and the integers, and gives each other
//! variable a value with unknown numbers in it. The statement is then one in those numbers.

use kernel::formula::elaborate::Domain;
use kernel::formula::{Meter, Op, Renaming, Sort, Space, Spatial, Symbol, Term};
use kernel::number::Signs;
use kernel::{Claim, Goal, Point, Variable};

use super::lowering::{Lowering, MAX_WRITTEN, Matrix, SHORTENED, has_large_matrix, short_size, size};
use super::view::View;
use super::{distinct, functions, induction, is, norms, parts};
use crate::witness::{Witness, WitnessSearch};

/// How the elements of a sequence, or the entries of a long vector, are given.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Family {
    /// The first few are free, and the rest are 0.
    ThenZero,
    /// The first few are free, and the rest are equal.
    ThenConstant,
    /// All are equal. A function is half the squared length, a map is the identity, and a set is a point.
    Constant,
    /// The first few are free, and each vector lies on an axis of its own.
    Sparse,
    /// A recurrence that is assumed as an inequality holds as an equation.
    Extreme,
    Geometric,
    /// Like a negative power of the index.
    Harmonic,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    dimension: u32,
    /// The one space, if any, whose dimension is larger by 1.
    wider: Option<usize>,
    /// How far the other integers lie above their least values. If there are two, the last integer takes the second.
    lengths: [i64; 2],
    /// The last sequence may have a family of its own.
    families: [Family; 2],
    is_diagonal: bool,
}

impl Plan {
    /// The dimension, or the length if that is larger.
    pub fn size(&self) -> i64 {
        self.lengths[0].max(self.dimension.into())
    }

    /// Every size up to this one has been tried before.
    pub fn tried_below(&self) -> i64 {
        self.size().min(3) - i64::from(self.size() <= 3)
    }

    pub fn halfway_from(&self, smaller: i64) -> Option<Plan> {
        let size = Some(smaller.midpoint(self.size())).filter(|size| *size > smaller)?;
        Some(match self.size() == self.lengths[0] {
            true => Plan { lengths: self.lengths.map(|length| length.min(size)), ..self.clone() },
            false => Plan { dimension: size as u32, ..self.clone() },
        })
    }
}

pub struct Model {
    /// The statement in the unknown numbers.
    pub claim: Claim,
    /// The values of the statement's variables and spaces in those numbers.
    values: Point,
}

fn is_shortened(claim: &Claim) -> bool {
    has_large_matrix(claim.variables.iter().map(|variable| &variable.term))
}

/// The plans for each level of effort, the smallest first. Plans that make no difference to the claim are left out.
pub fn plans(claim: &Claim, level: usize) -> Vec<Plan> {
    use Family::*;
    let sorts = || claim.variables.iter().map(|variable| variable.term.sort());
    let sequences = sorts().filter(|sort| sort.signature().is_some()).count();
    let has_matrices = sorts().any(|sort| sort.spaces().is_some() && sort.column().is_none());
    let counts_entries = parts(&claim.hypotheses, super::is_fold(kernel::formula::Fold::Sum))
        .iter()
        .filter_map(Term::opened)
        .any(|(_, body)| {
            *body.op() == Op::If && !parts([&body.args()[0]], |test| test.as_equation().is_some()).is_empty()
        });
    let has_classes = !parts(&claim.hypotheses, |known| known.as_property().is_some()).is_empty();
    let is_dimension = |variable: &Term| {
        claim.spaces.iter().any(|space| space.dimension.as_ref().is_some_and(|size| size.contains(variable)))
    };
    let integers =
        claim.variables.iter().filter(|variable| variable.term.is_integer() && !is_dimension(&variable.term)).count();
    let (dimensions, lengths): (&[u32], &[i64]) = match level {
        0 => (&[1, 2, 3, 256], &[0, 1, 2, 3, 40]),
        1 => (&[1, 2, 3, 4, 16, 1024, 20_000], &[0, 1, 2, 3, 5, 12, 200]),
        _ => (&[1, 2, 3, 4, 6, 8, 32, 2000, 1_000_000], &[0, 1, 2, 4, 8, 24, 100, 2000]),
    };
    let mut plans = Vec::new();
    for (&dimension, &length) in
        dimensions.iter().flat_map(|dimension| lengths.iter().map(move |length| (dimension, length)))
    {
        let (dimension, length) = (
            if claim.spaces.is_empty() && !is_shortened(claim) { 1 } else { dimension },
            if integers > 0 { length } else { 0 },
        );
        let is_wide = dimension as usize > MAX_WRITTEN
            || (!has_matrices && sorts().filter_map(|sort| size(sort.column()?)).any(|size| size > MAX_WRITTEN));
        let is_long = length > 5 || is_wide;
        let families: &[[Family; 2]] = match (sequences, is_long) {
            (0, _) if !is_wide && counts_entries && dimension <= 3 => &[[ThenZero; 2], [Sparse; 2]],
            (0, _) if !is_wide => &[[ThenZero; 2]],
            (2.., false) if has_classes && length == 0 => {
                &[[Constant; 2], [ThenZero; 2], [ThenConstant; 2], [ThenConstant, ThenZero], [Geometric; 2]]
            }
            (_, false) => &[
                [ThenZero; 2],
                [ThenConstant; 2],
                [ThenConstant, ThenZero],
                [Extreme, ThenZero],
                [Extreme, ThenConstant],
                [Geometric; 2],
            ],
            (0, true) => &[[ThenConstant; 2], [Harmonic; 2], [Geometric; 2]],
            (_, true) => {
                &[[ThenConstant; 2], [Extreme, ThenConstant], [Geometric; 2], [Harmonic; 2], [Extreme, Harmonic]]
            }
        };
        if (has_matrices && dimension > 3) || (dimension > 2 && length > 3 && integers > 0) {
            continue;
        }
        for (families, is_diagonal, last) in families.iter().flat_map(|families| {
            [(true, length), (false, length), (true, 0), (true, length + 1)]
                .map(|(is_diagonal, last)| (families, is_diagonal, last))
        }) {
            let unequal = if claim.spaces.len() > 1 && dimension <= 2 { claim.spaces.len().min(3) } else { 0 };
            plans.extend([None].into_iter().chain((0..unequal).map(Some)).map(|wider| Plan {
                dimension,
                wider,
                lengths: [length, if integers > 1 { last } else { length }],
                families: [families[0], families[usize::from(sequences > 1)]],
                is_diagonal: is_diagonal && has_matrices && (dimension > 1 || claim.spaces.is_empty()),
            }));
        }
    }
    plans.sort_by_key(|plan| (i64::from(plan.dimension.min(5)) + plan.lengths[0].min(5), plan.wider.is_some()));
    distinct(plans)
}

struct Builder<'a> {
    plan: &'a Plan,
    unknowns: Vec<Term>,
    /// How many elements of a sequence are free.
    free: i64,
    is_shortened: bool,
    /// How many vectors have been put on an axis.
    vectors: usize,
    /// The unknowns that are probabilities, and the lengths of the intervals of outcomes.
    chances: Vec<Term>,
    masses: Vec<Term>,
}

impl<'a> Builder<'a> {
    fn new(plan: &'a Plan, free: i64, is_shortened: bool) -> Self {
        Builder { plan, unknowns: Vec::new(), free, is_shortened, vectors: 0, chances: Vec::new(), masses: Vec::new() }
    }

    fn unknown(&mut self, integer: bool) -> Term {
        self.unknowns.push(Term::variable(&format!("u.{}", self.unknowns.len()), integer));
        self.unknowns[self.unknowns.len() - 1].clone()
    }

    /// A number, a vector or a matrix with unknown entries.
    fn value(&mut self, sort: &Sort, is_symmetric: bool, integer: bool) -> Option<Term> {
        let (row_space, column_space) = sort.spaces()?;
        let (rows, columns) = (size(row_space)?, size(column_space)?);
        if rows.max(columns) > MAX_WRITTEN && self.is_shortened {
            return self.shortened(sort, is_symmetric, integer);
        } else if rows.max(columns) > MAX_WRITTEN {
            let index = Term::fresh(true);
            let entry =
                self.formula(self.plan.families[0], &index, 1, 2, &Sort::NUMBER, integer).filter(|_| columns == 1)?;
            return Some(Term::spatial(row_space, Spatial::Table, &[&entry.of(&index)]));
        }
        let is_sparse = self.plan.families[0] == Family::Sparse && sort.column().is_some() && rows > 1;
        let mut entries: Vec<Term> = Vec::new();
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            entries.push(match () {
                _ if self.plan.is_diagonal && rows > 1 && columns > 1 && row != column => Term::zero(),
                _ if is_sparse && row != self.vectors % rows => Term::zero(),
                _ if is_symmetric && column < row => entries[column * columns + row].clone(),
                _ => self.unknown(integer),
            });
        }
        self.vectors += usize::from(is_sparse);
        Matrix { rows, columns, entries }.to_term(sort)
    }

    /// A vector or a matrix in a large space: a block as large as the plan's dimension, and a multiple of the identity.
    fn shortened(&mut self, sort: &Sort, is_symmetric: bool, integer: bool) -> Option<Term> {
        let (rows, columns) = sort.spaces().and_then(|(rows, columns)| short_size(rows).zip(short_size(columns)))?;
        let rest = if sort.square().is_some() { self.unknown(integer) } else { Term::zero() };
        // In one dimension, a square matrix needs no block.
        let block = (self.plan.dimension as usize).min(SHORTENED - 1)
            - usize::from(self.plan.dimension == 1 && !rest.is_zero());
        let mut entries: Vec<Term> = Vec::new();
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            entries.push(match () {
                _ if row.max(column) >= block => {
                    if row == column {
                        rest.clone()
                    } else {
                        Term::zero()
                    }
                }
                _ if is_symmetric && column < row => entries[column * columns + row].clone(),
                _ => self.unknown(integer),
            });
        }
        Matrix { rows, columns, entries }.to_term(sort)
    }

    /// A unit vector, by stereographic projection, so that rational unknowns give rational entries.
    fn direction(&mut self, sort: &Sort) -> Option<Term> {
        let size = size(sort.column()?).filter(|size| (2..=MAX_WRITTEN).contains(size))?;
        let plane = Vec::from_iter((1..size).map(|_| self.unknown(false)));
        let square = Term::sum(plane.iter().map(|t| t.powi(2)));
        let entries = [Term::one() - &square].into_iter().chain(plane.iter().map(|t| t * 2));
        Matrix::column(entries.map(|entry| entry / (&square + 1)).collect()).to_term(sort)
    }

    /// A function of a vector. One with numbers for values is affine or quadratic, and one with vectors is affine.
    fn function(&mut self, argument: &Sort, result: &Sort, family: Family) -> Option<Term> {
        if *result == Sort::Condition {
            let centre = self.value(argument, false, false)?;
            let radius =
                if matches!(family, Family::ThenZero | Family::Constant) { Term::zero() } else { self.unknown(false) };
            return Some(functions::ball(&centre, &radius));
        }
        let x = Term::fresh_of(argument);
        if family == Family::Constant && (*result == Sort::NUMBER || result == argument) {
            return Some(if *result == Sort::NUMBER { x.dot(&x) / 2 } else { x.clone() }.of(&x));
        }
        let constant = self.value(result, false, false)?;
        let (Some(from), Some(to)) = (argument.column(), result.column()) else { return Some(constant.of(&x)) };
        let shape = Term::basis(to, &Term::one()) * Term::basis(from, &Term::one()).transposed();
        let affine = constant + self.value(shape.sort(), false, false)? * &x;
        let is_curved = affine.is_number() && family != Family::ThenZero;
        Some(if is_curved { affine + self.unknown(false) * x.dot(&x) } else { affine }.of(&x))
    }

    /// Divides the outcomes into intervals, and gives each random variable a value on each. If any are assumed to be
    /// independent then all are, with two values each.
    fn distributions(&mut self, sorts: &[Sort], is_independent: bool) -> Option<Vec<Term>> {
        let count = match self.plan.families[0] {
            Family::ThenZero | Family::Constant => 1,
            Family::ThenConstant => 2,
            _ => 3,
        };
        let is_product = is_independent && count > 1;
        (!is_product || (count == 2 && sorts.len() <= 3)).then_some(())?;

        let mut masses = vec![Term::one()];
        for _ in 0..if is_product { sorts.len() } else { count - 1 } {
            let (p, kept) = (self.unknown(false), if is_product { 0 } else { masses.len() - 1 });
            self.chances.push(p.clone());
            let halves = masses.split_off(kept).into_iter().flat_map(|mass| [&mass * &p, mass * (Term::one() - &p)]);
            masses.extend(halves);
        }
        let mut variables = Vec::new();
        for (position, sort) in sorts.iter().enumerate() {
            let values: Vec<Term> = (0..count).map(|_| self.value(sort, false, false)).collect::<Option<_>>()?;
            let on = |piece: usize| &values[if is_product { piece >> (sorts.len() - 1 - position) & 1 } else { piece }];
            let outcome = Term::fresh(false);
            let steps = (1..masses.len()).rev().fold(on(masses.len() - 1).clone(), |rest, piece| {
                let cut = Term::sum(masses[..piece].iter().cloned());
                outcome.compare(Signs::NEGATIVE, &cut).choose(on(piece - 1), &rest)
            });
            variables.push(steps.of(&outcome));
        }
        self.masses = masses;
        Some(variables)
    }

    fn formula(
        &mut self,
        family: Family,
        index: &Term,
        first: i64,
        free: i64,
        sort: &Sort,
        integer: bool,
    ) -> Option<Term> {
        let value = self.value(sort, false, integer)?;
        let (mut elements, rest) = match family {
            Family::Geometric => return Some(self.unknown(integer).pow(&(index - first)) * value),
            Family::Harmonic => return Some((index - first + 1).pow(&-self.unknown(false)) * value),
            Family::Constant => return Some(value),
            Family::ThenZero => (vec![value.clone()], value.zero_like()),
            _ => (Vec::new(), value),
        };
        while (elements.len() as i64) < free - i64::from(family != Family::ThenZero) {
            elements.push(self.value(sort, false, integer)?);
        }
        Some(
            (first..)
                .zip(elements)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .fold(rest, |rest, (at, element)| index.at_most(&at.into()).choose(&element, &rest)),
        )
    }
}

/// The least index at which the statement reads a sequence, as its declaration shows.
pub fn first_index<'t>(conditions: impl Iterator<Item = &'t Term>, sequence: &Term) -> i64 {
    fn guards(term: &Term, sequence: &Term, found: &mut Vec<i64>) {
        for part in term.subterms() {
            if let Some((_, body)) =
                part.opened().or_else(|| part.fresh_instance().and_then(|point| part.instance_at(&point)))
            {
                guards(&body, sequence, found);
            } else if *part.op() == Op::If && *part.args()[2].op() == Op::Undefined {
                let bounds = part.args()[0].operands(&Op::And).into_iter().filter_map(|bound| {
                    bound.as_comparison().filter(|(_, signs, _)| *signs == Signs::NON_NEGATIVE)?.2.as_small_integer()
                });
                found.extend(bounds.filter(|_| part.args()[1].contains(sequence) || part.args()[1].is_one()));
            }
        }
    }
    let mut found = Vec::new();
    conditions.for_each(|condition| guards(condition, sequence, &mut found));
    found.into_iter().min().unwrap_or(0)
}

fn is_random(claim: &Claim, variable: &Term) -> bool {
    claim.hypotheses.iter().any(|known| known.arguments_of(Symbol::Borel).is_some_and(|args| args[0] == *variable))
}

/// Whether a function of a number has a property or a gradient, and so is no sequence.
fn is_in_class(claim: &Claim, function: &Term) -> bool {
    let is_about = |term: &Term| {
        let is_call = [Symbol::Gradient, Symbol::Differentiable, Symbol::Prox].iter().any(|own| is(*own)(term));
        (is_call || term.as_property().is_some()) && term.contains(function)
    };
    !parts(claim.hypotheses.iter().chain([&claim.conclusion]), is_about).is_empty()
}

/// The hypothesis that gives a vector a positive constant for its length, and that length.
fn sphere(hypotheses: &[Term], vector: &Term) -> Option<(Term, Term)> {
    hypotheses.iter().flat_map(|known| known.operands(&Op::And)).find_map(|known| {
        let [length, radius] = known.as_equation()? else { return None };
        let is_positive = radius.as_number().is_some_and(|radius| *radius > 0.into());
        (*length == vector.norm() && is_positive).then(|| (known.clone(), radius.clone()))
    })
}

/// `(hypothesis, k, step)`, if a hypothesis compares each element of the sequence with a formula in the one before.
fn recurrence(hypotheses: &[Term], sequence: &Term, meter: &Meter) -> Option<(Term, Term, Term)> {
    let goal = Goal::new(hypotheses.iter().filter(|known| !known.is_general()).cloned().collect(), &Term::truth(false));
    let mut view = View::new(&goal, meter)?;
    hypotheses.iter().flat_map(|known| known.operands(&Op::And)).filter(is(Symbol::All)).find_map(|all| {
        let k = all.fresh_instance().filter(Term::is_integer)?;
        let parts = all.instance_at(&k)?.1.operands(&Op::And);
        let equations = parts.iter().filter_map(|part| part.as_comparison().map(|(left, _, right)| left.equals(right)));
        equations.collect::<Vec<_>>().iter().find_map(|equation| {
            [0, 1].into_iter().find_map(|shift| {
                let step = norms::upper_bound(&mut view, equation, &sequence.at(&(&k + 1 - shift)))?
                    .substitute(&k, &(&k + shift));
                let step = view.term(&step)?;
                step.contains(&sequence.at(&k))
                    .then(|| (if parts.len() == 1 { all.clone() } else { Term::truth(true) }, k.clone(), step))
            })
        })
    })
}

impl Model {
    pub fn new(claim: &Claim, sought: Option<&Term>, plan: &Plan, meter: &Meter) -> Option<Model> {
        let plain = Goal::new(
            claim.hypotheses.iter().filter(|known| !known.is_general() && known.is_total()).cloned().collect(),
            &Term::truth(false),
        );
        let mut pairs: Vec<(Term, Term)> = Vec::new();
        let is_dimension = |variable: &Term| {
            claim.spaces.iter().any(|space| space.dimension.as_ref().is_some_and(|size| size.contains(variable)))
        };
        let integers: Vec<&Term> =
            claim.variables.iter().map(|variable| &variable.term).filter(|term| term.is_integer()).collect();
        let last = integers.iter().rfind(|term| !is_dimension(term));
        for variable in &integers {
            let known =
                Goal::new(plain.hypotheses().iter().map(|known| known.replace(&pairs)).collect(), &Term::truth(false));
            let range = known.range(variable, meter).ok()?.to_interval();
            let least = if range.lo().is_finite() { range.lo() as i64 } else { 0 };
            let wanted = if is_dimension(variable) {
                let size = plan.wider.and_then(|space| claim.spaces[space].dimension.as_ref());
                least.max(plan.dimension.into()) + i64::from(size.is_some_and(|size| size.contains(variable)))
            } else {
                least + plan.lengths[usize::from(last == Some(variable))]
            };
            pairs.push(((*variable).clone(), wanted.min(range.hi().min(1e15) as i64).into()));
        }
        let (mut values, mut renaming) = (Point::new(), Renaming::default());
        for (space, name) in claim.spaces.iter().zip(0..) {
            let size = space
                .dimension
                .as_ref()
                .map_or(Some(i64::from(plan.dimension) + i64::from(plan.wider == Some(name as usize))), |size| {
                    size.replace(&pairs).as_small_integer()
                })
                .unwrap_or(1)
                .max(1);
            renaming.0.insert(name, Space::Fixed(u32::try_from(size).ok()?));
            values.insert(space.name.clone(), size.into());
        }
        let largest = pairs
            .iter()
            .filter(|(variable, _)| !is_dimension(variable))
            .filter_map(|(_, value)| value.as_small_integer())
            .max()
            .unwrap_or(2);
        let written = parts(claim.hypotheses.iter().chain([&claim.conclusion]), is(Symbol::Apply))
            .into_iter()
            .filter_map(|read| read.args()[1].as_small_integer());
        let horizon = largest.max(written.max().unwrap_or(0));
        let mut builder = Builder::new(plan, if horizon > 7 { 2 } else { horizon + 2 }, is_shortened(claim));
        let random = Vec::from_iter(claim.variables.iter().map(|own| &own.term).filter(|term| is_random(claim, term)));
        let sorts = Vec::from_iter(random.iter().map(|term| renaming.sort(term.at(&Term::zero()).sort())));
        let is_independent = !parts(&claim.hypotheses, is(Symbol::Independent)).is_empty();
        let distributions =
            if random.is_empty() { Vec::new() } else { builder.distributions(&sorts, is_independent)? };
        let sequences: Vec<&Term> = claim
            .variables
            .iter()
            .map(|variable| &variable.term)
            .filter(|term| term.sort().signature().is_some())
            .collect();
        // The hypotheses in `met` hold by construction, and so narrowly that no enclosure would show it.
        let (mut extreme, mut met) = (Vec::new(), Vec::new());
        for Variable { term, domain, .. } in claim.variables.iter().filter(|variable| !variable.term.is_integer()) {
            let sort = renaming.sort(term.sort());
            let value = match sort.signature() {
                _ if term.is_number() => {
                    builder.unknowns.push(term.clone());
                    term.clone()
                }
                None if let Some((known, radius)) = sphere(&claim.hypotheses, term)
                    && let Some(direction) = builder.direction(&sort) =>
                {
                    met.push((known, Term::truth(true)));
                    radius * direction
                }
                None => {
                    let is_symmetric = term.sort().square().is_some()
                        && claim
                            .hypotheses
                            .iter()
                            .any(|known| known.operands(&Op::And).contains(&term.transposed().same(term)));
                    builder.value(&sort, is_symmetric, is_whole(domain, term))?
                }
                _ if let Some(position) = random.iter().position(|own| *own == term) => distributions[position].clone(),
                Some(([argument], result)) if *argument == Sort::NUMBER && !is_in_class(claim, term) => {
                    let (family, index) =
                        (plan.families[usize::from(sequences.last() == Some(&term))], Term::fresh(false));
                    let first = first_index(claim.hypotheses.iter().chain([&claim.conclusion]), term);
                    match recurrence(&claim.hypotheses, term, meter)
                        .filter(|_| plan.families[0] == Family::Extreme && term.at(&index).is_number())
                    {
                        Some(recurrence) => {
                            extreme.push((term.clone(), first, builder.unknown(false), recurrence));
                            continue;
                        }
                        None => {
                            let family = if family == Family::Extreme { plan.families[1] } else { family };
                            // Only its values at the integers from the first on are read, and it must be total.
                            let position = if matches!(family, Family::Geometric | Family::Harmonic) {
                                index
                                    .unary(kernel::number::Unary::Floor)
                                    .binary(kernel::number::Binary::Max, &first.into())
                            } else {
                                index.clone()
                            };
                            builder
                                .formula(family, &position, first, builder.free, result, is_whole(domain, term))?
                                .of(&index)
                        }
                    }
                }
                Some(([argument], result)) => {
                    builder.function(argument, result, plan.families[usize::from(sequences.last() == Some(&term))])?
                }
                _ => return None,
            };
            pairs.push((term.renamed(&renaming), value));
        }
        (plan.families[0] != Family::Extreme || !extreme.is_empty()).then_some(())?;
        met.extend(extreme.iter().map(|(.., (all, ..))| (all.clone(), Term::truth(true))));
        for (sequence, first, initial, (_, k, step)) in extreme {
            let (index, step) = (Term::fresh(false), step.renamed(&renaming).replace(&pairs));
            let position = index.unary(kernel::number::Unary::Floor).binary(kernel::number::Binary::Max, &first.into());
            let element =
                induction::solution(sequence.name()?, first, &initial, (&k, &sequence.at(&k), &step), &position);
            pairs.push((sequence, Some(element).filter(|element| !element.is_general())?.of(&index)));
        }
        let in_order = |variable: &Variable| {
            pairs.iter().find(|(own, _)| own.name() == variable.term.name()).map(|(_, value)| value.clone())
        };
        let ordered: Vec<Term> = claim.variables.iter().map(in_order).collect::<Option<_>>()?;
        let (_, at_values) = claim.instance(renaming, &ordered).ok()?;
        values.extend(claim.variables.iter().map(|variable| variable.name.clone()).zip(ordered));

        let mut lowering = Lowering::new(meter).about(claim.variables.iter().map(|variable| &variable.term));
        lowering.horizon = (horizon + 3).min(12);
        lowering.masses = builder.masses.clone();
        let mut lower = |condition: &Term| {
            lowering
                .scalar(&at_values(condition))
                .map(|lowered| if lowered.as_equation().is_some() { lowered.unrolled() } else { lowered })
        };
        met.extend(parts(&claim.hypotheses, is(Symbol::Independent)).into_iter().map(|own| (own, Term::truth(true))));
        let chances = builder
            .chances
            .iter()
            .flat_map(|p| [p.has_sign(Signs::POSITIVE), p.compare(Signs::NEGATIVE, &Term::one())]);
        let hypotheses: Vec<Term> = chances
            .map(Some)
            .chain(claim.hypotheses.iter().map(|known| lower(&known.replace(&met))))
            .collect::<Option<_>>()?;
        let conclusion = lower(&claim.conclusion)?;
        let variable = |term: &Term| Variable {
            name: term.to_string(),
            term: term.clone(),
            domain: claim
                .variables
                .iter()
                .find(|own| {
                    own.term == *term && own.domain.terms().iter().all(|end| end.is_constant() && !end.is_general())
                })
                .map_or(Domain::Reals { lower: None, upper: None }, |own| own.domain.clone()),
        };
        let variables = builder.unknowns.iter().filter(|unknown| Some(*unknown) != sought).map(variable).collect();
        (!hypotheses.contains(&Term::truth(false)))
            .then_some(Model { claim: Claim { spaces: Vec::new(), variables, hypotheses, conclusion }, values })
    }

    /// The whole witness, given the unknown numbers.
    pub fn point(&self, witness: &Witness, meter: &Meter) -> Point {
        let pairs: Vec<(Term, Term)> =
            self.claim.variables.iter().map(|variable| variable.term.clone()).zip(witness.iter().cloned()).collect();
        let tidy = |value: Term| {
            let value = without_idle_choices(&value, meter);
            let is_table = value.as_spatial() == Some(Spatial::Table);
            if is_table && without_idle_choices(&value.args()[0], meter).at(&Term::fresh(true)).is_zero() {
                return value.zero_like();
            }
            let is_written = !value.is_number() && !is_table && value.sort().signature().is_none();
            is_written
                .then(|| Lowering::new(meter).about([&value]).matrix(&value)?.to_term(value.sort()))
                .flatten()
                .unwrap_or(value)
        };
        self.values.iter().map(|(name, value)| (name.clone(), tidy(value.replace(&pairs)))).collect()
    }
}

/// A function with its vectors written out, and without the choices between equal values.
fn without_idle_choices(value: &Term, meter: &Meter) -> Term {
    fn visit(term: &Term, meter: &Meter) -> Term {
        match (term.op(), term.args()) {
            (Op::If, [condition, a, b]) => {
                let (a, b) = (visit(a, meter), visit(b, meter));
                let next = if *b.op() == Op::If { &b.args()[1] } else { &b };
                if a == *next { b } else { condition.choose(&a, &b) }
            }
            _ if term.is_constant() => Lowering::new(meter)
                .matrix(term)
                .and_then(|matrix| matrix.to_term(term.sort()))
                .filter(|_| !term.is_number())
                .unwrap_or(term.clone()),
            _ => term.clone(),
        }
    }
    let index = Term::fresh(false);
    match value.sort().signature() {
        Some(([argument], result)) if *argument == Sort::NUMBER && *result != Sort::Condition => {
            visit(&value.at(&index), meter).of(&index)
        }
        _ => value.clone(),
    }
}

/// Whether a variable's declaration makes its entries or elements integers.
fn is_whole(domain: &Domain, variable: &Term) -> bool {
    fn has_integer(condition: &Term) -> bool {
        match condition
            .fresh_instance()
            .filter(|_| is(Symbol::All)(condition))
            .and_then(|point| condition.instance_at(&point))
        {
            Some((_, body)) => has_integer(&body),
            None => condition.operands(&Op::And).iter().any(|part| *part.op() == Op::IsInteger),
        }
    }
    domain.membership(variable).iter().any(has_integer)
}

/// A point at which a condition over a range, without variables, is false.
pub fn failing_point(all: &Term, meter: &Meter) -> Option<Term> {
    let plan = Plan { dimension: 1, wider: None, lengths: [0; 2], families: [Family::ThenZero; 2], is_diagonal: false };
    let (point, mut builder) = (all.fresh_instance().filter(|_| all.is_constant())?, Builder::new(&plan, 1, false));
    let value = builder.value(point.sort(), false, point.is_integer())?;
    let ((range, body), mut lowering) = (all.instance_at(&value)?, Lowering::new(meter));
    let goal = Goal::new(vec![lowering.scalar(&range)?], &lowering.scalar(&body)?);
    let mut search = WitnessSearch::new(&goal, builder.unknowns.clone(), 0, meter).ok()?;
    let witness = search.run(400, 4, &[], meter).ok()??;
    Some(value.replace(&Vec::from_iter(builder.unknowns.into_iter().zip(search.simplify(witness, meter)))))
}
