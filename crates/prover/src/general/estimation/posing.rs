//! From a goal to a program: the inequalities of each class at each pair of points, in floating point.

use std::cell::RefCell;
use std::rc::Rc;

use kernel::formula::evaluate::{Arithmetic, Value};
use kernel::formula::{Meter, Op, Symbol, Term};
use kernel::number::{Binary, Interval, Rational, Signs};
use kernel::rules::semidefinite::{Atoms, Quadratic, opened};
use kernel::{Goal, Inequality};
use rustc_hash::FxHashMap;
use semidefinite::estimation::{Program, Row};

use crate::general::classes::{self, Strength};
use crate::general::combination::Candidate;
use crate::general::draft::Draft;
use crate::general::functions::{self, assumed, constant, is_differentiable};
use crate::general::{Prover, conditions, equations, instances, is, parts};

/// With no more constraints than this, all are there from the start.
const FEW_ROWS: usize = 60;
const MAX_POINTS: usize = 300;

/// An inequality that holds at all values of its variables.
pub struct Family {
    pub variables: Vec<Term>,
    pub candidate: Candidate,
    /// The hypothesis that says so, if there is one.
    pub given: Option<Term>,
}

pub struct Posed<'g> {
    pub goal: &'g Goal,
    pub atoms: RefCell<Atoms<'g>>,
    /// The hypotheses that give an atom a value.
    pub equations: Vec<usize>,
    pub families: Vec<Family>,
    /// The points of each function, each once.
    pub points: Vec<(Term, Vec<Term>)>,
    /// For each constraint but the last, its family and its points. The last says that the number 1 is not negative.
    pub sources: Vec<(usize, Vec<Term>)>,
    pub program: Program,
    /// The constraints to start from: those between neighbouring iterates, and those with a point that is no iterate.
    pub first: Vec<usize>,
    pub gaps: Vec<Row>,
    /// The atoms that are the program's vectors, those that were set to 0, and its values. The first value is 1.
    pub vectors: Vec<usize>,
    pub fixed: Vec<usize>,
    pub values: Vec<usize>,
}

pub fn approximately(value: &Value) -> f64 {
    value.as_exact().map_or_else(|| Interval::from_value(value, &()).lo(), Rational::to_f64_fast)
}

/// Whether an equation gives an atom its value.
fn is_definition(known: &Term) -> bool {
    known.as_equation().is_some_and(|sides| {
        let is_atom = sides[0].is_opaque() && !matches!(sides[0].op(), Op::Neg | Op::Add | Op::Sub | Op::Mul);
        is_atom
            && !sides[0].is_length()
            && !is(Symbol::Dot)(&sides[0])
            && sides[0].as_spatial().is_none()
            && !sides[1].contains(&sides[0])
    })
}

/// Adds the first-order conditions, and a subgradient wherever a convex function has none.
pub fn prepare(prover: &mut Prover, draft: &mut Draft) -> Option<()> {
    let is_indexed = |known: &Term| is(Symbol::All)(known) && known.fresh_instance().is_some_and(|k| k.is_integer());
    if draft.goal.hypotheses().iter().any(is_indexed) {
        instances::prepare(prover, draft, 0);
    }
    for _ in 0..2 {
        functions::first_order(prover, draft, &parts(conditions(&draft.goal.clone()), |_| true));
    }
    functions::at_members(prover, draft);
    if draft.goal.hypotheses().iter().any(|known| is(Symbol::Same)(known) && !is_definition(known)) {
        equations::orient(prover, draft);
    }
    let goal = draft.goal.clone();
    for f in classes::functions(&goal) {
        if constant(&goal, "strongly_convex", &f).is_some() && !is_differentiable(&goal, &f) {
            for x in classes::written_points(&goal, &f).iter().filter(|x| subgradient(&goal, &f, x).is_none()) {
                functions::choose_subgradient(prover, draft, &f, x)?;
            }
        }
    }
    Some(())
}

/// A subgradient that the hypotheses give.
pub fn subgradient(goal: &Goal, f: &Term, x: &Term) -> Option<Term> {
    let own = assumed(goal, "subgradient").find(|args| args[1] == *f && args[2] == *x).map(|args| args[0].clone());
    own.or_else(|| assumed(goal, "minimizes").any(|args| args[1] == *f && args[0] == *x).then(|| x.zero_like()))
}

/// Numbers the points and the values as rows come to read them.
struct Reader<'g> {
    atoms: Atoms<'g>,
    /// Each is a combination of atoms.
    points: Vec<Vec<(usize, f64)>>,
    numbered: FxHashMap<Term, usize>,
    values: Vec<usize>,
    /// The atoms of each family's formula, at the values of the variables that they have.
    instances: FxHashMap<(usize, Vec<Term>), Term>,
}

impl Reader<'_> {
    fn linear(&mut self, term: &Term) -> Option<Vec<(usize, f64)>> {
        let read = self.atoms.read(term).ok()?;
        read.iter().map(|((i, j, _), size)| (*i == 0).then(|| (*j, approximately(size)))).collect()
    }

    fn point(&mut self, term: &Term) -> Option<usize> {
        if !self.numbered.contains_key(term) {
            let combination = self.linear(term).filter(|own| own.iter().all(|(atom, _)| *atom > 0))?;
            self.numbered.insert(term.clone(), self.points.len());
            self.points.push(combination);
        }
        self.numbered.get(term).copied()
    }

    fn value(&mut self, atom: usize) -> usize {
        self.values.iter().position(|known| *known == atom).unwrap_or_else(|| {
            self.values.push(atom);
            self.values.len() - 1
        })
    }

    /// A formula in some variables, at each of the given lists of their values.
    fn rows(&mut self, gap: &Term, variables: &[Term], places: &[Vec<Term>]) -> Option<Vec<Row>> {
        let formula: Rc<Quadratic> = self.atoms.read(gap).ok()?;
        let mut read = FxHashMap::default();
        for atom in formula.keys().flat_map(|(i, j, _)| [*i, *j]) {
            let own =
                || Vec::from_iter((0..variables.len()).filter(|at| self.atoms.atoms[atom].contains(&variables[*at])));
            read.entry(atom).or_insert_with(own);
        }
        let terms = Vec::from_iter(formula.iter().map(|((i, j, _), size)| (*i, *j, approximately(size))));
        self.instances.clear();
        let row = |place: &Vec<Term>| {
            let at = |reader: &mut Self, atom: usize| {
                let own = Vec::from_iter(read[&atom].iter().map(|at| place[*at].clone()));
                let pairs = || Vec::from_iter(variables.iter().cloned().zip(place.iter().cloned()));
                let term = &reader.atoms.atoms[atom];
                let instance = || if read[&atom].is_empty() { term.clone() } else { term.replace(&pairs()) };
                reader.instances.entry((atom, own)).or_insert_with(instance).clone()
            };
            let mut row = Row::default();
            for (i, j, size) in &terms {
                let right = at(self, *j);
                if *i > 0 {
                    let left = at(self, *i);
                    row.products.push((self.point(&left)?, self.point(&right)?, *size));
                    continue;
                }
                for (atom, own) in self.linear(&right)? {
                    row.values.push((self.value(atom), size * own));
                }
            }
            row.products.retain(|(a, b, _)| !self.points[*a].is_empty() && !self.points[*b].is_empty());
            Some(row)
        };
        places.iter().map(row).collect()
    }
}

/// A family, the lists of points at which it is used, and whether each is there from the start.
type Uses = (Family, Vec<(Vec<Term>, bool)>);

fn derived(candidate: Candidate, variables: &[&Term], places: Vec<(Vec<Term>, bool)>) -> Uses {
    (Family { variables: variables.iter().copied().cloned().collect(), candidate, given: None }, places)
}

fn of_function(prover: &mut Prover, goal: &Goal, f: &Term, points: &[Term]) -> Option<Vec<Uses>> {
    let (u, v) = (prover.variable_like(points.first()?), prover.variable_like(&points[0]));
    let is_iterate = |x: &Term| !x.args().is_empty() || points.iter().any(|other| other != x && other.contains(x));
    let is_iterate = Vec::from_iter(points.iter().map(is_iterate));
    let step = |at: usize| is_iterate[..at].iter().filter(|is| **is).count();
    let steps = Vec::from_iter((0..points.len()).map(|at| is_iterate[at].then(|| step(at))));
    let is_near = |i: usize, j: usize| steps[i].zip(steps[j]).is_none_or(|(a, b)| a.abs_diff(b) == 1);
    let others = |i: usize| (0..points.len()).filter(move |j| *j != i);
    let pairs = |is_ordered: bool| {
        let all = (0..points.len()).flat_map(|i| others(i).map(move |j| (i, j))).filter(|(i, j)| is_ordered || i < j);
        Vec::from_iter(all.map(|(i, j)| (vec![points[i].clone(), points[j].clone()], is_near(i, j))))
    };
    let (mut found, directed) = (Vec::new(), classes::between(goal, f, [&u, &v], Strength::Combined, false));
    for candidate in classes::between(goal, f, [&u, &v], Strength::Combined, true) {
        let places = pairs(directed.contains(&candidate));
        found.push(derived(candidate, &[&u, &v], places));
    }
    let everywhere =
        |without: &Term| Vec::from_iter(points.iter().filter(|x| *x != without).map(|x| (vec![x.clone()], true)));
    let is_interpolated = constant(goal, "smooth", f).and(constant(goal, "strongly_convex", f)).is_some();
    let least = assumed(goal, "minimizes").find(|args| args[1] == *f).map_or(&v, |args| &args[0]);
    let strength = if is_interpolated { Strength::Gradients } else { Strength::Combined };
    found
        .extend(classes::at_point(goal, f, &v, strength).into_iter().map(|own| derived(own, &[&v], everywhere(least))));
    for (i, x) in points.iter().enumerate() {
        let places = || Vec::from_iter(others(i).map(|j| (vec![points[j].clone()], is_near(i, j))));
        found.extend(classes::supports(goal, f, [x, &v]).into_iter().map(|own| derived(own, &[&v], places())));
        found.extend(classes::slopes(goal, f, x).into_iter().map(|own| derived(own, &[], vec![(Vec::new(), true)])));
    }
    // The user's own conditions on the function, at all points or at all pairs.
    for all in goal.hypotheses().iter().filter(|known| is(Symbol::All)(known) && known.contains(f)) {
        let mut readings = [2, 1].into_iter().filter_map(|count| opened(all, count));
        let fits = |(variables, range, body): &(Vec<Term>, Term, Term)| {
            *range == Term::truth(true)
                && variables.iter().all(|own| own.sort() == v.sort())
                && Inequality::of(body).is_some()
        };
        if let Some((variables, _, body)) = readings.find(fits) {
            let places = if variables.len() == 2 { pairs(true) } else { everywhere(&v) };
            found.push((Family { variables, candidate: Candidate::known(&body), given: Some(all.clone()) }, places));
        }
    }
    Some(found)
}

/// The best of several iterates is no worse than each.
fn extremes(claim: &Term) -> Vec<Candidate> {
    let all = parts([claim], |term| matches!(term.op(), Op::Binary(Binary::Min | Binary::Max)) && term.is_general());
    let bounds = |extreme: &Term| {
        let signs = if *extreme.op() == Op::Binary(Binary::Min) { Signs::NON_POSITIVE } else { Signs::NON_NEGATIVE };
        Vec::from_iter(extreme.operands(extreme.op()).iter().map(|own| Candidate::known(&extreme.compare(signs, own))))
    };
    all.iter().filter(|own| all.iter().all(|other| !other.args().contains(own))).flat_map(bounds).collect()
}

/// The comparisons among the hypotheses, squared if they compare lengths, and the angles at the projections.
fn of_hypotheses(goal: &Goal) -> Vec<Uses> {
    let is_plain = |known: &&Term| {
        known.as_comparison().is_some()
            && !is_definition(known)
            && parts([*known], |part| part.as_spatial().is_some()).is_empty()
    };
    let candidate = |known: &Term| match super::lengths(known) {
        Some([smaller, larger]) => Some(Candidate {
            condition: super::squared([&smaller, &larger]),
            ..Candidate::fact("squares", &[&smaller, &larger])?
        }),
        None => Some(Candidate::known(known)),
    };
    let own = goal.hypotheses().iter().filter(|known| known.is_general()).filter(is_plain).filter_map(candidate);
    own.chain(classes::angles(goal))
        .chain(extremes(goal.claim()))
        .map(|candidate| derived(candidate, &[], vec![(Vec::new(), true)]))
        .collect()
}

impl<'g> Posed<'g> {
    /// The constraints that the hypotheses give, and the rows of some formulas. Each positive variable is read as 1.
    pub fn new(prover: &mut Prover, goal: &'g Goal, gaps: &[Term], meter: &'g Meter) -> Option<Posed<'g>> {
        let equations =
            Vec::from_iter((0..goal.hypotheses().len()).filter(|at| is_definition(&goal.hypotheses()[*at])));
        let mut reader = Reader {
            atoms: Atoms::new(goal, meter),
            points: Vec::new(),
            numbered: FxHashMap::default(),
            values: vec![0],
            instances: FxHashMap::default(),
        };
        for sides in equations.iter().filter_map(|at| goal.hypotheses()[*at].as_equation()) {
            reader.atoms.equate(&sides[0], &sides[1]).ok()?;
        }
        let gaps: Vec<Row> =
            gaps.iter().map(|gap| reader.rows(gap, &[], &[Vec::new()])?.pop()).collect::<Option<_>>()?;
        let (mut uses, mut points) = (of_hypotheses(goal), Vec::new());
        for f in classes::functions(goal) {
            let own = Some(classes::written_points(goal, &f)).filter(|own| own.len() <= MAX_POINTS)?;
            uses.extend(of_function(prover, goal, &f, &own).unwrap_or_default());
            points.push((f, own));
        }
        let (mut families, mut sources, mut rows, mut first) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (family, places) in uses {
            let known = Inequality::of(&family.candidate.condition).filter(|known| !known.signs.negative);
            let (places, is_first): (Vec<Vec<Term>>, Vec<bool>) = places.into_iter().unzip();
            let Some((known, own)) =
                known.and_then(|known| Some((known.signs, reader.rows(&known.gap, &family.variables, &places)?)))
            else {
                continue;
            };
            prover.meter.charge(100 * own.len() as u64).ok()?;
            for ((row, place), is_first) in own.into_iter().zip(places).zip(is_first) {
                // A row that says `0 >= 0` would leave a witness no room.
                if family.given.is_some() && row.clone().merged().is_empty() {
                    continue;
                }
                first.extend(is_first.then_some(rows.len()));
                rows.push(Row { is_equation: known == Signs::ZERO, ..row });
                sources.push((families.len(), place));
            }
            families.push(family);
        }
        if rows.iter().chain(&gaps).any(|row| row.values.iter().any(|(value, _)| *value == 0)) {
            first.push(rows.len());
            rows.push(Row { values: vec![(0, 1.0)], ..Row::default() });
        }
        if rows.len() <= FEW_ROWS {
            first = (0..rows.len()).collect();
        }

        // Of the vectors that a symmetry can set to 0, the last is chosen. So the points that are no iterates go last.
        let mut all = Vec::from_iter(reader.points.iter().flatten().map(|(atom, _)| *atom));
        all.sort_unstable();
        all.dedup();
        let inner = Term::subterms_of(all.iter().flat_map(|atom| reader.atoms.atoms[*atom].args()));
        let is_start = |atom: &Term| {
            inner.iter().any(|part| {
                part.args().contains(atom) && !part.is_opaque()
                    || matches!(part.op(), Op::Add | Op::Sub | Op::Mul) && part.args().contains(atom)
            })
        };
        all.sort_by_cached_key(|atom| {
            Some(&reader.atoms.atoms[*atom]).is_some_and(|atom| atom.args().is_empty() && !is_start(atom))
        });
        let number = FxHashMap::from_iter(all.iter().copied().zip(0..));
        let renumbered = |point: &Vec<(usize, f64)>| point.iter().map(|(atom, size)| (number[atom], *size)).collect();
        let combinations = Vec::from_iter(reader.points.iter().map(renumbered));
        let mut program = Program::new(&combinations, all.len(), reader.values.len(), rows);
        let vectors = Vec::from_iter(program.without_symmetries(&Vec::from_iter(&gaps))?.iter().map(|at| all[*at]));
        all.retain(|atom| !vectors.contains(atom));
        let (atoms, values) = (RefCell::new(reader.atoms), reader.values);
        (!vectors.is_empty()).then_some(Posed {
            goal,
            atoms,
            equations,
            families,
            points,
            sources,
            program,
            first,
            gaps,
            vectors,
            fixed: all,
            values,
        })
    }

    /// The program's vectors that are gradients of a function that is minimised over a set.
    pub fn constrained_gradients(&self) -> Vec<usize> {
        let (atoms, function) = (self.atoms.borrow(), assumed(self.goal, "minimizes_on").next().map(|args| &args[1]));
        let is_own = |at: &usize| {
            atoms.atoms[self.vectors[*at]].arguments_of(Symbol::Gradient).is_some_and(|args| Some(&args[0]) == function)
        };
        (0..self.vectors.len()).filter(is_own).collect()
    }

    /// Whether a row has a constant term.
    pub fn has_constant(&self) -> bool {
        self.program.constraints.len() > self.sources.len()
    }

    /// A scale that is positive at every point but the origin.
    pub fn trace(&mut self) -> Row {
        Row { values: Vec::from_iter(self.has_constant().then_some((0, 1.0))), ..self.program.trace() }
    }
}
