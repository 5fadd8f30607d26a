//! From weights in floating point to a step that the kernel checks. They are rounded, and then a few are changed so that
//! the values cancel exactly. For a tight claim, the form must also vanish exactly at the worst case.

use std::collections::BTreeMap;
use std::rc::Rc;

use kernel::formula::Term;
use kernel::formula::algebra::Monomial;
use kernel::number::Rational;
use kernel::rules::semidefinite::Quadratic;
use kernel::{Inequality, Proof, Rule, Semidefinite};

use super::Estimate;
use super::posing::{Family, Posed};
use crate::general::draft::Draft;
use crate::general::{Prover, distinct, gram};
use crate::symbolic::simplest_near;

/// `Σ coefficient*weight == 0`, by the positions of the weights. The claim's weight comes last, and is -1.
type Equation = BTreeMap<usize, Rational>;

/// The worst cases, as the simplest rational vectors that span nearly the same space. Each is by the numbers of atoms.
fn face(estimate: &Estimate, vectors: &[usize]) -> Option<Vec<BTreeMap<usize, Rational>>> {
    let mut columns = estimate.optimum.factor();
    let longest = columns.first().map(|(pivot, column)| column[*pivot])?;
    columns.retain(|(pivot, column)| column[*pivot] > 3e-3 * longest);
    for at in (0..columns.len()).rev() {
        let (pivot, line) = columns[at].clone();
        for (position, (_, column)) in columns.iter_mut().enumerate().take(at + 1) {
            let factor = (column[pivot] - f64::from(position == at)) / line[pivot];
            column.iter_mut().zip(&line).for_each(|(entry, other)| *entry -= factor * other);
        }
    }
    let exact = |(_, column): &(usize, Vec<f64>)| {
        vectors.iter().zip(column).map(|(atom, entry)| Some((*atom, simplest_near(*entry, 2e-6)?))).collect()
    };
    columns.iter().map(exact).collect()
}

/// That each value cancels, and that the form vanishes on the face.
fn equations(forms: &[Rc<Quadratic>], face: &[BTreeMap<usize, Rational>], is_tight: bool) -> Option<Vec<Equation>> {
    let mut found: BTreeMap<(usize, usize), Equation> = BTreeMap::new();
    for (position, form) in forms.iter().enumerate() {
        for ((i, j, _), size) in form.iter() {
            let mut add = |key, factor: &Rational| {
                *found.entry(key).or_default().entry(position).or_default() += size.as_exact()? * factor;
                Some(())
            };
            if *i == 0 && (*j > 0 || is_tight) {
                add((0, *j), &Rational::ONE)?;
            }
            for (number, vector) in (1..).zip(face).filter(|_| *i > 0) {
                [(i, j), (j, i)]
                    .into_iter()
                    .try_for_each(|(a, b)| vector.get(b).map_or(Some(()), |entry| add((number, *a), entry)))?;
            }
        }
    }
    found.values_mut().for_each(|equation| equation.retain(|_, size| !size.is_zero()));
    Some(found.into_values().collect())
}

/// Solves each equation for the largest weight that is left in it, by elimination.
fn pivoted(mut pending: Vec<Equation>, weights: &[f64], prover: &Prover) -> Option<Vec<(usize, Equation)>> {
    let mut solved = Vec::new();
    while let Some(mut equation) = pending.pop() {
        let reach = |(at, size): &(&usize, &Rational)| (weights[**at] * size.to_f64_fast()).abs();
        let open = equation.iter().filter(|(at, _)| **at < weights.len());
        let Some((&pivot, _)) = open.max_by(|a, b| reach(a).total_cmp(&reach(b))) else {
            equation.is_empty().then_some(())?;
            continue;
        };
        let size = -equation.remove(&pivot)?;
        equation.values_mut().for_each(|coefficient| *coefficient /= &size);
        for other in &mut pending {
            let Some(factor) = other.remove(&pivot) else { continue };
            prover.meter.charge(40 * equation.len() as u64).ok()?;
            equation.iter().for_each(|(at, size)| *other.entry(*at).or_default() += &factor * size);
            other.retain(|_, size| !size.is_zero());
        }
        solved.push((pivot, equation));
    }
    Some(solved)
}

/// The product of positive variables by which each form must be multiplied to match the last, if scaling removes them.
fn units(forms: &[Rc<Quadratic>]) -> Vec<Monomial> {
    let halved = |unit: Monomial| {
        let half = |(atom, exponent): &(Term, Rational)| Monomial::power(atom, exponent / Rational::from(2));
        unit.powers().iter().map(half).fold(Monomial::default(), |product, power| product.times(&power))
    };
    let mut found: Vec<Option<Monomial>> = vec![None; forms.len()];
    // Each term `weight*unit*a*b` is the same once each atom is divided by a unit of its own.
    let mut of_atoms: BTreeMap<(bool, usize), Monomial> = BTreeMap::new();
    while let Some(next) = found.iter().rposition(Option::is_none) {
        found[next] = Some(Monomial::default());
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            for ((i, j, unit), at) in forms.iter().zip(0..).flat_map(|(form, at)| form.keys().map(move |key| (key, at)))
            {
                let [left, right] = [*i, *j].map(|atom| (*i > 0, atom));
                let own = |key: (bool, usize)| {
                    of_atoms.get(&key).cloned().or((key == left && *i == 0).then(Monomial::default))
                };
                let whole = found[at].as_ref().map(|weight| weight.times(unit));
                let second = if *j == 0 { of_atoms.get(&(true, 0)).cloned() } else { own(right) };
                match (whole, own(left), second) {
                    (None, Some(a), Some(b)) => found[at] = Some(a.times(&b).times(&unit.inverse())),
                    (Some(whole), Some(a), None) => {
                        drop(of_atoms.insert(if *j == 0 { (true, 0) } else { right }, whole.times(&a.inverse())))
                    }
                    (Some(whole), None, Some(b)) => drop(of_atoms.insert(left, whole.times(&b.inverse()))),
                    (Some(whole), None, None) if i == j => drop(of_atoms.insert(left, halved(whole))),
                    _ => continue,
                }
                is_growing = true;
            }
        }
    }
    found.into_iter().flatten().collect()
}

impl Family {
    /// Makes it a hypothesis, and returns the number of that.
    fn establish(&self, prover: &mut Prover, draft: &mut Draft) -> Option<usize> {
        let closed =
            self.variables.iter().rev().fold(self.candidate.condition.clone(), |body, x| gram::for_all(x, &body));
        match &self.given {
            Some(given) => return draft.position(given),
            None if self.variables.is_empty() => self.candidate.add(prover, draft)?,
            None => prover.have_by(draft, &closed, |prover, goal| {
                let mut inner = Draft::new(goal);
                self.variables.iter().try_for_each(|x| prover.apply(&mut inner, Rule::Introduce(x.clone())))?;
                self.candidate.add(prover, &mut inner)?;
                prover.apply(&mut inner, Rule::Evident).map(|()| inner.proof)
            })?,
        }
        draft.position(&closed.unrolled())
    }
}

impl Posed<'_> {
    /// The shortest decimals near the weights at which the values cancel and the form seems semidefinite.
    fn rounded(
        &self,
        rows: &[usize],
        weights: &[f64],
        solved: &[(usize, Equation)],
        is_singular: bool,
        is_tight: bool,
    ) -> Option<Vec<Rational>> {
        let largest = weights.iter().fold(1e-300, |most: f64, weight| most.max(weight.abs())).log10().ceil() as isize;
        (2..=16).find_map(|digits| {
            let grid = Rational::from(10).pow(largest - digits);
            let near = |weight: &f64| Rational::from((weight / grid.to_f64_fast()).round() as i64) * &grid;
            let mut exact = Vec::from_iter(weights.iter().map(near).chain([Rational::NEG_ONE]));
            for (pivot, equation) in solved.iter().rev() {
                exact[*pivot] = equation.iter().fold(Rational::ZERO, |sum, (at, size)| sum + size * &exact[*at]);
            }
            let used = || {
                rows.iter().map(|row| &self.program.constraints[*row]).zip(exact.iter().map(|own| -own.to_f64_fast()))
            };
            let all = || used().chain([(&self.gaps[0], 1.0)]);
            let constants = all()
                .flat_map(|(row, weight)| row.values.iter().filter(|own| own.0 == 0).map(move |own| weight * own.1));
            let is_signed = used().all(|(row, opposite)| row.is_equation || opposite <= 0.0);
            let is_left = is_tight || constants.sum::<f64>() >= 0.0;
            (is_signed && is_left && self.program.is_definite(all(), if is_singular { 1e-11 } else { -1e-14 }))
                .then_some(exact)
        })
    }

    /// Proves the goal's claim, whose gap is the first, by the weights of an estimate.
    pub fn certify(&self, prover: &mut Prover, mut draft: Draft, estimate: &Estimate, is_tight: bool) -> Option<Proof> {
        let all = estimate.active.iter().copied().zip(estimate.optimum.weights.iter().copied());
        let is_used = |(row, weight): &(usize, f64)| *row < self.sources.len() && (!is_tight || weight.abs() > 1e-6);
        let mut used = Vec::from_iter(all.clone().filter(is_used));
        used.sort_by_key(|(row, _)| *row);
        let (rows, weights): (Vec<usize>, Vec<f64>) = used.into_iter().unzip();
        let gap = |row: &usize| {
            let (family, points) = (&self.families[self.sources[*row].0], &self.sources[*row].1);
            let pairs = Vec::from_iter(family.variables.iter().cloned().zip(points.iter().cloned()));
            Some(Inequality::of(&family.candidate.condition)?.gap.replace(&pairs))
        };
        let gaps = rows.iter().map(gap).chain([Inequality::of(self.goal.claim()).map(|claim| claim.gap)]);
        let forms: Vec<_> = gaps.map(|gap| self.atoms.borrow_mut().read(&gap?).ok()).collect::<Option<_>>()?;
        let mut face = if is_tight { face(estimate, &self.vectors)? } else { Vec::new() };
        face.extend(
            (!estimate.moved.is_empty()).then(|| estimate.moved.iter().map(|at| (*at, Rational::ONE)).collect()),
        );
        let has_no_slack = is_tight && all.clone().all(|(row, weight)| row < self.sources.len() || weight < 1e-6);
        let solved = pivoted(equations(&forms, &face, has_no_slack)?, &weights, prover)?;
        let exact = self.rounded(&rows, &weights, &solved, !face.is_empty(), is_tight)?;

        let has_units = forms.iter().any(|form| form.keys().any(|(.., unit)| !unit.is_one()));
        let units = if has_units { units(&forms) } else { vec![Monomial::default(); forms.len()] };
        let used = Vec::from_iter((0..rows.len()).filter(|at| !exact[*at].is_zero()));
        let points = distinct(used.iter().flat_map(|at| &self.sources[rows[*at]].1).cloned());
        let mut step =
            Semidefinite { shifted: Vec::new(), equations: self.equations.clone(), points, rows: Vec::new() };
        for family in used.chunk_by(|a, b| self.sources[rows[*a]].0 == self.sources[rows[*b]].0) {
            let condition = self.families[self.sources[rows[family[0]]].0].establish(prover, &mut draft)?;
            for at in family {
                let position = |point: &Term| step.points.iter().position(|own| own == point);
                let place = self.sources[rows[*at]].1.iter().map(position).collect::<Option<_>>()?;
                step.rows.push((condition, place, units[*at].to_term(&exact[*at])));
            }
        }
        if forms.iter().any(|form| form.values().any(|size| size.as_exact().is_none())) {
            step.shifted = self.positions();
        }
        let mut sides = prover.step(&draft.goal, &Rule::Semidefinite(step.clone()))?;
        let rest = sides.pop().map_or(Some(Vec::new()), |side| prover.prove_aside(&side))?;
        Some(draft.then([vec![Rule::Semidefinite(step)], rest].concat()))
    }

    /// The one vector that was set to 0, and then the other vectors that a translation moves. An enclosed coefficient
    /// would not show that a translation changes nothing.
    fn positions(&self) -> Vec<Term> {
        use kernel::formula::Symbol::{Projection, Prox};
        let (atoms, is) = (&self.atoms.borrow().atoms, crate::general::is);
        let moves = |atom: &&Term| {
            let is_image = atom
                .args()
                .first()
                .is_some_and(|map| crate::general::functions::constant(self.goal, "lipschitz", map).is_some());
            let is_point =
                atom.args().is_empty() && self.points.iter().any(|(_, own)| own.iter().any(|x| x.contains(atom)));
            is_point
                || is(Prox)(atom)
                || is(Projection)(atom)
                || (is_image && !is(kernel::formula::Symbol::Gradient)(atom))
        };
        let origin = self.fixed.last().map(|origin| &atoms[*origin]);
        origin.map_or(Vec::new(), |origin| {
            [origin].into_iter().chain(self.vectors.iter().map(|at| &atoms[*at]).filter(moves)).cloned().collect()
        })
    }
}
