//! From the vectors of an estimate to a witness: a table of points, and the theorem that extends it to a function.

use kernel::formula::expansion::Expansion;
use kernel::formula::{Meter, Op, Sort, Space, Symbol, Term};
use kernel::number::Rational;
use kernel::{Argument, Claim, Conclusion, Goal, Point};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use semidefinite::estimation::{Embedding, Optimum, Row};

use super::draft_of;
use super::posing::{Posed, subgradient};
use crate::general::functions::{assumed, constant, is_differentiable, members};
use crate::general::lowering::Matrix;
use crate::general::{Prover, classes, conditions, distinct, is, is_vector, parts};
use crate::polynomial::positivity::dense::charge;
use crate::schedule::Decision;
use crate::search::Effort;

/// The extension theorem for exactly the properties of a function, and its parameters.
fn theorem(goal: &Goal, f: &Term) -> Option<(&'static str, Vec<Term>)> {
    let names = ["strongly_convex", "smooth", "lipschitz", "strongly_monotone", "cocoercive"];
    let is_plain = !is_differentiable(goal, f);
    let has_minimum = assumed(goal, "minimizes").any(|args| args[1] == *f);
    Some(match names.map(|name| constant(goal, name, f).cloned()) {
        [None, Some(size), None, None, None] if !has_minimum => ("smooth_extension", vec![-&size, size]),
        [Some(mu), Some(size), None, None, None] if mu != size => ("smooth_extension", vec![mu, size]),
        [Some(mu), None, None, None, None] if is_plain => ("convex_extension", vec![mu]),
        [Some(mu), None, Some(size), None, None] if is_plain && mu.is_zero() => {
            ("convex_lipschitz_extension", vec![size])
        }
        [None, None, Some(size), None, None] if is_plain && !has_minimum => ("lipschitz_extension", vec![size]),
        [None, None, None, Some(mu), None] => ("monotone_extension", vec![mu]),
        [None, None, None, None, Some(beta)] => ("cocoercive_extension", vec![beta]),
        _ => return None,
    })
}

/// Whether finitely many points can stand for each function and set of a goal.
pub fn is_extensible(goal: &Goal) -> bool {
    let (functions, is_quantified) = (classes::functions(goal), is(Symbol::All));
    let is_covered = |x: &Term| {
        functions.contains(x) || x.sort().signature().is_none() || assumed(goal, "convex_set").any(|args| args[0] == *x)
    };
    functions.iter().all(|f| theorem(goal, f).is_some())
        && goal.variables().iter().all(is_covered)
        && assumed(goal, "subspace").next().is_none()
        && !goal.hypotheses().iter().any(is_quantified)
}

/// The size of each space if it is to have at least this dimension, and the values of the variables that give them.
fn spaces(claim: &Claim, dimension: usize, meter: &Meter) -> Option<(Point, usize)> {
    let plain =
        Goal::new(claim.hypotheses.iter().filter(|known| !known.is_general()).cloned().collect(), &Term::truth(false));
    let mut fixed = claim.variables.iter().flat_map(|own| own.term.sort().spaces()).map(|(rows, _)| rows);
    match (&claim.spaces[..], fixed.find(|space| *space != Space::Line)) {
        ([space], _) => {
            let range = space
                .dimension
                .as_ref()
                .map(|size| plain.range(size, meter))
                .transpose()
                .ok()?
                .map(|own| own.to_interval());
            let size = range.map_or(dimension, |range| dimension.max(range.lo() as usize));
            range.is_none_or(|range| size as f64 <= range.hi()).then_some(())?;
            let variable = space.dimension.as_ref().map(|size| size.name().map(String::from));
            let names = [Some(space.name.clone())].into_iter().chain(variable);
            Some((names.map(|name| Some((name?, Term::number(size)))).collect::<Option<_>>()?, size))
        }
        ([], Some(Space::Fixed(size))) => (dimension <= size as usize).then_some((Point::new(), size as usize)),
        ([], None) => (dimension == 1).then_some((Point::new(), 1)),
        _ => None,
    }
}

impl Posed<'_> {
    /// Vectors of the lowest dimension that is found at which all the constraints hold and `wanted` is positive.
    fn embedded(
        &self,
        optimum: &Optimum,
        [wanted, scale]: [&Row; 2],
        margins: &[f64],
        most: usize,
        meter: &Meter,
    ) -> Option<Embedding> {
        let dimensions = [1, 2, 3, 4, 6, 9, 14, self.vectors.len()].map(|size| size.min(most).min(self.vectors.len()));
        distinct(dimensions).into_iter().find_map(|dimension| {
            let starts = (0..if dimension <= 2 { 3 } else { 1 }).map(|seed| Embedding::near(optimum, dimension, seed));
            let embed = |start, margin| {
                self.program.embed(start, optimum, [wanted, scale], margin, &|work| charge(work, meter).is_some())
            };
            let mut found = starts.into_iter().find_map(|start| embed(start, margins[0]))?;
            // More room allows shorter numbers.
            for margin in &margins[1..] {
                let Some(wider) = embed(found.clone(), *margin) else { break };
                found = wider;
            }
            Some(found)
        })
    }

    /// The shortest numbers near the entries at which the same holds. The first value becomes 1.
    fn exact(&self, embedding: &Embedding, wanted: &Row) -> Option<Vec<Rational>> {
        let (count, dimension) = (self.vectors.len() * embedding.dimension, embedding.dimension);
        let (vectors, values) = embedding.entries.split_at(count);
        let longest = vectors.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
        let unit = if self.has_constant() { values[0].sqrt().copysign(longest) } else { longest };
        let scaled = Vec::from_iter(vectors.iter().map(|x| x / unit).chain(values.iter().map(|x| x / (unit * unit))));
        (1..=17).find_map(|digits| {
            let grid = Rational::from(10).pow(-digits);
            let near = |x: &f64| Some(Rational::from((Rational::try_from(*x).ok()? / &grid).round()) * &grid);
            let exact: Vec<Rational> = scaled.iter().map(near).collect::<Option<_>>()?;
            let entries = exact.iter().map(Rational::to_f64_fast).collect();
            self.program.holds(&Embedding { dimension, entries }, wanted, 2e-15).then_some(exact)
        })
    }

    /// A witness at which `wanted` is positive, but for the numbers that were given values before.
    pub fn witness(
        &self,
        claim: &Claim,
        optimum: &Optimum,
        rows: [&Row; 2],
        margins: &[f64],
        meter: &Meter,
    ) -> Option<Point> {
        let most = (1..=self.vectors.len()).take_while(|size| spaces(claim, *size, meter).is_some()).last()?;
        let embedding = self.embedded(optimum, rows, margins, most, meter)?;
        let (mut point, size) = spaces(claim, embedding.dimension, meter)?;
        let exact = self.exact(&embedding, rows[0])?;
        let (entries, values) = exact.split_at(self.vectors.len() * embedding.dimension);
        let (atoms, sort) = (self.atoms.borrow().atoms.clone(), Sort::vector(Space::Fixed(size as u32)));
        let vector = |like: &Term, entries: &[Rational]| {
            let entry = |at: usize| entries.get(at).map_or(Term::zero(), |entry| Term::number(entry.clone()));
            if like.is_number() {
                Some(entry(0))
            } else {
                Matrix::column((0..size).map(entry).collect()).to_term(&sort)
            }
        };
        // Each term is written in one space, and the values are in another, so the two meet only through the atoms.
        let mut known: Vec<(usize, Term)> = Vec::new();
        for (atom, entries) in self.vectors.iter().zip(entries.chunks(embedding.dimension)) {
            known.push((*atom, vector(&atoms[*atom], entries)?));
        }
        known.extend(self.values.iter().zip(values).skip(1).map(|(atom, value)| (*atom, Term::number(value.clone()))));
        let renaming = kernel::formula::Renaming([(0, Space::Fixed(size as u32))].into_iter().collect());
        let renamed = |term: &Term| term.renamed(&renaming);
        let mut pairs = Vec::from_iter(known.iter().map(|(atom, value)| (renamed(&atoms[*atom]), value.clone())));
        pairs.extend(self.fixed.iter().map(|atom| renamed(&atoms[*atom])).map(|atom| (atom.clone(), atom.zero_like())));
        let idle = self.goal.variables().into_iter().filter(|x| is_vector(x) && !atoms.contains(x));
        let defined = Vec::from_iter(self.equations.iter().filter_map(|at| self.goal.hypotheses()[*at].as_equation()));
        pairs.extend(
            idle.filter(|x| defined.iter().all(|sides| sides[0] != *x)).map(|x| (renamed(&x), renamed(&x).zero_like())),
        );
        for sides in defined {
            pairs.push((renamed(&sides[0]), renamed(&sides[1]).replace(&pairs)));
        }
        let mut expansion = Expansion::new(false, meter);
        let mut value = |term: &Term| {
            let own = renamed(term).replace(&pairs);
            expansion.term(&if own.is_constant() { own } else { own.zero_like() }).ok()
        };
        for variable in claim.variables.iter().filter(|own| !own.term.is_integer()) {
            let own = match variable.term.sort().signature() {
                None => value(&variable.term)?,
                Some(([from], to))
                    if *to != Sort::Condition && self.points.iter().all(|(f, _)| *f != variable.term) =>
                {
                    let x = renamed(&Term::fresh_of(from));
                    renamed(&variable.term).at(&x).zero_like().of(&x)
                }
                Some(_) => {
                    let (name, table) = self.table(&variable.term)?;
                    Term::extension(name, table.iter().map(&mut value).collect::<Option<_>>()?)?
                }
            };
            point.insert(variable.name.clone(), own);
        }
        Some(point)
    }

    /// The extension theorem for a function or a set, and its arguments.
    fn table(&self, f: &Term) -> Option<(&'static str, Vec<Term>)> {
        let goal = self.goal;
        let Some((_, points)) = self.points.iter().find(|(own, _)| own == f) else {
            let projections = parts(conditions(goal), |term| is(Symbol::Projection)(term) && term.args()[0] == *f);
            // A minimiser over the set is where a gradient step from it is projected.
            let before = |x: &Term| match assumed(goal, "minimizes_on").find(|args| args[0] == *x && args[2] == *f) {
                Some(args) => x - args[1].gradient(x),
                None => x.clone(),
            };
            let inside = members(goal, f).into_iter().filter(|x| !projections.contains(x)).map(|x| [before(&x), x]);
            let pairs = projections.iter().map(|p| [p.args()[1].clone(), p.clone()]).chain(inside);
            let origin = Term::fresh_of(&f.sort().signature()?.0[0]).zero_like();
            let table = Some(Vec::from_iter(pairs.flatten())).filter(|table| !table.is_empty());
            return Some(("convex_hull", table.unwrap_or(vec![origin; 2])));
        };
        let (name, mut args) = theorem(goal, f)?;
        for x in points {
            args.extend(match name {
                "smooth_extension" => vec![x.clone(), f.gradient(x), f.at(x)],
                _ if name.starts_with("convex") => vec![x.clone(), subgradient(goal, f, x)?, f.at(x)],
                _ => vec![x.clone(), f.at(x)],
            });
        }
        Some((name, args))
    }
}

/// Simple values of the numbers in a statement that meet its hypotheses on them, with the integers at their least first.
pub fn settings(claim: &Claim, count: usize) -> Vec<Vec<(Term, Term)>> {
    const REALS: [(i64, i64); 12] =
        [(1, 1), (1, 2), (2, 1), (1, 10), (10, 1), (1, 4), (3, 2), (9, 10), (19, 10), (4, 1), (0, 1), (-1, 1)];
    let is_dimension =
        |x: &Term| claim.spaces.iter().any(|space| space.dimension.as_ref().is_some_and(|size| size.contains(x)));
    // On the line, a real that a function is read at is one of the program's vectors.
    let goal = Goal::new(claim.hypotheses.clone(), &claim.conclusion);
    let points = Vec::from_iter(classes::functions(&goal).iter().flat_map(|f| classes::written_points(&goal, f)));
    let is_parameter = |x: &&Term| x.is_number() && !is_dimension(x) && !points.contains(x);
    let numbers = Vec::from_iter(claim.variables.iter().map(|own| &own.term).filter(is_parameter));
    let plain = Term::all(claim.hypotheses.iter().filter(|known| !known.is_general()).cloned());
    let (mut random, mut found) = (Pcg64Mcg::seed_from_u64(0), Vec::new());
    for attempt in 0..if numbers.is_empty() { 1 } else { 400 } {
        let mut draw = |x: &Term| match REALS[random.random_range(0..REALS.len().min(1 + attempt / 2))] {
            _ if x.is_integer() => {
                Term::from([0, 1, 2, 3, 5, 8, 13][random.random_range(0..7.min(2 + found.len() + attempt / 50))])
            }
            (above, below) => Term::ratio(above, below),
        };
        let pairs = Vec::from_iter(numbers.iter().map(|x| ((*x).clone(), draw(x))));
        if *plain.replace(&pairs).op() != Op::Truth(false) && !found.contains(&pairs) && found.len() < count {
            found.push(pairs);
        }
    }
    found
}

pub fn with_setting(mut point: Point, setting: &[(Term, Term)]) -> Point {
    point.extend(setting.iter().filter_map(|(x, value)| Some((x.name()?.to_owned(), value.clone()))));
    point
}

/// Looks for a function of the class on which the claim fails, at a few values of the numbers.
pub fn refute(decision: &mut Decision, effort: Effort, meter: &Meter) -> Option<Argument> {
    let claim = decision.search.problem.claim();
    is_extensible(&Goal::new(claim.hypotheses.clone(), &claim.conclusion)).then_some(())?;
    let settings = settings(claim, [3, 12, 40][effort.level]);
    // A claim for all n is mostly true, and its proof needs the budget.
    let is_for_all_n = settings.first()?.iter().any(|(x, _)| x.is_integer());
    meter.within(meter.remaining() / if is_for_all_n { 8 } else { 1 }, |meter| {
        refute_at(decision, &settings, effort, meter)
    })
}

fn refute_at(
    decision: &mut Decision,
    settings: &[Vec<(Term, Term)>],
    effort: Effort,
    meter: &Meter,
) -> Option<Argument> {
    let claim = decision.search.problem.claim();
    settings.iter().find_map(|setting| {
        let claims = claim.conclusion.replace(setting).unrolled().operands(&Op::And);
        claims.iter().find_map(|part| {
            let prover = &mut Prover { search: &mut decision.search, effort, meter };
            let goal = Some(draft_of(prover, claim, setting, part)?.goal)
                .filter(|goal| classes::functions(goal).iter().all(|f| theorem(goal, f).is_some()))?;
            let mut posed = Posed::new(prover, &goal, &[super::gap(part)?], meter)?;
            let (wanted, scale) = (Row::default().plus(-1.0, &posed.gaps[0]), posed.trace());
            let point = posed.estimate([&wanted, &scale], 1e-3, meter, |estimate, is_settled| {
                let Optimum { bound, error, .. } = estimate.optimum;
                if error.is_finite() && bound < error.max(1e-11) {
                    return Some(None);
                }
                // The origin meets every constraint, so the claim has to fail by a part of the optimum.
                let wanted = wanted.plus(-bound.clamp(0.0, 1.0) / 50.0, &scale);
                let margins = [1e-13, 1e-7, 1e-4, 1e-2];
                is_settled
                    .then(|| posed.witness(claim, &estimate.optimum, [&wanted, &scale], &margins, meter))?
                    .map(Some)
            })??;
            decision.argue(Conclusion::Counterexample(with_setting(point, setting)), effort, meter)
        })
    })
}
