//! The shapes in which a witness is sought. A model fixes the dimensions and the integers, and gives each other
//! variable a value with unknown numbers in it. The statement is then one in those numbers.

mod plans;
mod values;

use kernel::formula::elaborate::Domain;
use kernel::formula::{Meter, Op, Renaming, Sort, Space, Spatial, Symbol, Term};
use kernel::number::Signs;
use kernel::{Claim, Goal, Point, Variable};

use self::plans::{Family, is_shortened};
pub use self::plans::{Plan, plans};
use self::values::Builder;
use super::lowering::Lowering;
use super::view::View;
use super::{domains, functions, induction, is, norms, parts, subspaces};
use crate::witness::{Witness, WitnessSearch};

pub struct Model {
    /// The statement in the unknown numbers.
    pub claim: Claim,
    /// The values of the statement's variables and spaces in those numbers.
    values: Point,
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

/// The arguments of a hypothesis with this symbol, that has the variable in this position.
fn about<'c>(claim: &'c Claim, symbol: Symbol, position: usize, variable: &Term) -> Option<&'c [Term]> {
    claim.hypotheses.iter().filter_map(|known| known.arguments_of(symbol)).find(|args| args[position] == *variable)
}

fn is_random(claim: &Claim, variable: &Term) -> bool {
    about(claim, Symbol::Borel, 0, variable).is_some() && about(claim, Symbol::Lebesgue, 0, variable).is_none()
}

/// Whether a function of a number has a property or a gradient, and so is no sequence.
fn is_in_class(claim: &Claim, function: &Term) -> bool {
    let is_about = |term: &Term| {
        let is_call = [Symbol::Gradient, Symbol::Differentiable, Symbol::Prox].iter().any(|own| is(*own)(term));
        (is_call || term.as_property().is_some()) && term.contains(function)
    };
    !parts(claim.hypotheses.iter().chain([&claim.conclusion]), is_about).is_empty()
}

/// What is assumed to lie in a set of one point, or in a subspace, is put there, since no sample would hit it.
fn onto_points(hypotheses: &[Term], values: &mut [(Term, Term)]) {
    for known in hypotheses {
        let each = known.fresh_instance().filter(Term::is_integer).and_then(|index| known.instance_at(&index));
        let membership = each.map_or(known.clone(), |(_, body)| body);
        let Some([set, member]) = membership.arguments_of(Symbol::Apply) else { continue };
        let value = values.iter().find(|(own, _)| own == set).map(|(_, value)| value.clone());
        if let Some(projection) = value.as_ref().and_then(subspaces::projection) {
            values.iter_mut().filter(|(own, _)| own == member).for_each(|(_, value)| *value = &projection * &*value);
        }
        let ball = value.as_ref().and_then(functions::as_ball);
        let Some((centre, _)) = ball.filter(|(_, radius)| radius.is_zero()) else { continue };
        let sequence = parts([member], is(Symbol::Apply)).pop().map(|element| element.args()[0].clone());
        for (variable, value) in values.iter_mut() {
            if variable == member {
                *value = centre.clone();
            } else if Some(&*variable) == sequence.as_ref() {
                *value = centre.of(&Term::fresh(false));
            }
        }
    }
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
                _ if pairs.iter().any(|(own, _)| own.name() == term.name()) => continue,
                Some(([points], _)) if about(claim, Symbol::Domain, 0, term).is_some() => {
                    (super::lowering::size(points.column()?)? == 1).then_some(())?;
                    // A quotient of integers, so that no equation is solved for the length.
                    let [above, below] = [(); 2].map(|()| builder.unknown(true));
                    domains::witness::interval(points, &((above.abs() + 1) / (below.abs() + 1)))?
                }
                _ if about(claim, Symbol::SelfAdjoint, 0, term).is_some() => builder.diagonal(sort.signature()?.1)?,
                _ if let Some(class) = about(claim, Symbol::Sobolev, 2, term) => {
                    let (set, outcome) = (class[0].renamed(&renaming).replace(&pairs), Term::fresh(false));
                    let zeros = if class[1].is_zero() { 0 } else { class.len() as i64 - 3 };
                    let jet = domains::witness::jet(&set, &builder.polynomial(&outcome, zeros), &outcome)?;
                    pairs.extend(class[2..].iter().map(|own| own.renamed(&renaming)).zip(jet));
                    continue;
                }
                _ if let Some([_, r]) = about(claim, Symbol::Lebesgue, 0, term) => {
                    let outcome = Term::fresh(false);
                    let is_constant = r.is_zero() && plan.families[0] != Family::Geometric;
                    if is_constant { builder.unknown(false) } else { builder.polynomial(&outcome, 0) }.of(&outcome)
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
                Some(([argument], _)) if subspaces::is_subspace(&claim.hypotheses, term) => {
                    let space = argument.column()?;
                    let axes = if plan.families[0] == Family::ThenZero { 1 } else { super::lowering::size(space)? - 1 };
                    subspaces::of_axes(space, axes.min(3))
                }
                Some(([argument], result)) => {
                    builder.function(argument, result, plan.families[usize::from(sequences.last() == Some(&term))])?
                }
                _ => return None,
            };
            pairs.push((term.renamed(&renaming), value));
        }
        onto_points(&Vec::from_iter(claim.hypotheses.iter().map(|known| known.renamed(&renaming))), &mut pairs);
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
        lowering.has_domain = domains::has_domain(claim);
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
    let (point, mut builder) =
        (all.fresh_instance().filter(|_| all.is_constant() && !domains::is_weak(all))?, Builder::new(&plan, 1, false));
    let value = builder.value(point.sort(), false, point.is_integer())?;
    let ((range, body), mut lowering) = (all.instance_at(&value)?, Lowering::new(meter));
    let goal = Goal::new(vec![lowering.scalar(&range)?], &lowering.scalar(&body)?);
    let mut search = WitnessSearch::new(&goal, builder.unknowns.clone(), 0, meter).ok()?;
    let witness = search.run(400, 4, &[], meter).ok()??;
    Some(value.replace(&Vec::from_iter(builder.unknowns.into_iter().zip(search.simplify(witness, meter)))))
}
