//! Writes a term whose vectors, matrices and functions are given as a formula in their entries, for the search for
//! witnesses. What has no such formula is replaced by something close, so the kernel's check may still fail.

use kernel::formula::evaluate::{NoEnvironment, truth_of};
use kernel::formula::{Fold, General, Meter, Op, Sort, Space, Spatial, Symbol, Term};
use kernel::number::{Binary, Signs};
use nalgebra::DMatrix;
use rustc_hash::FxHashMap;

mod classes;
mod domains;

use crate::pointwise::{PointEvaluator, approx};

/// A vector in a larger space is kept as one formula in its index.
pub const MAX_WRITTEN: usize = 8;
/// Beside a large matrix, a space is shortened to this size. The last coordinate stands for all the later ones, on which
/// vectors are 0 and a matrix is a multiple of the identity.
pub const SHORTENED: usize = 3;
const MAX_UNROLLED: i64 = 2100;
/// Where a limit is read off.
const FAR: i64 = 4000;

/// The entries, row by row. A long vector has one entry, which is a formula in `Lowering::index`.
#[derive(Clone)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub entries: Vec<Term>,
}

pub fn size(space: Space) -> Option<usize> {
    match space {
        Space::Line => Some(1),
        Space::Fixed(size) => Some(size as usize),
        Space::Named(_) => None,
    }
}

/// Whether a matrix among the terms is too large to write out.
pub fn has_large_matrix<'t>(terms: impl IntoIterator<Item = &'t Term>) -> bool {
    let shapes = Term::subterms_of(terms).into_iter().filter_map(|part| part.sort().spaces());
    shapes
        .filter_map(|(rows, columns)| size(rows).zip(size(columns)))
        .any(|(a, b)| a.min(b) > 1 && a.max(b) > MAX_WRITTEN)
}

/// The size of a space if large ones are shortened.
pub fn short_size(space: Space) -> Option<usize> {
    size(space).map(|size| if size > MAX_WRITTEN { SHORTENED } else { size })
}

fn times(a: &Term, b: &Term) -> Term {
    if (a.is_zero() && b.is_total()) || (b.is_zero() && a.is_total()) { Term::zero() } else { a * b }
}

impl Matrix {
    fn from_fn(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> Term) -> Matrix {
        Matrix { rows, columns, entries: (0..rows * columns).map(|at| entry(at / columns, at % columns)).collect() }
    }

    pub fn column(entries: Vec<Term>) -> Matrix {
        Matrix { rows: entries.len(), columns: 1, entries }
    }

    fn is_long(&self) -> bool {
        self.entries.len() < self.rows * self.columns
    }

    pub fn at(&self, row: usize, column: usize) -> &Term {
        &self.entries[row * self.columns + column]
    }

    fn map(&self, change: impl Fn(&Term) -> Term) -> Matrix {
        Matrix { entries: self.entries.iter().map(change).collect(), ..*self }
    }

    fn zip(&self, other: &Matrix, join: impl Fn(&Term, &Term) -> Term) -> Matrix {
        Matrix { entries: self.entries.iter().zip(&other.entries).map(|(a, b)| join(a, b)).collect(), ..*self }
    }

    fn transposed(&self) -> Matrix {
        match self.is_long() {
            true => Matrix { rows: self.columns, columns: self.rows, entries: self.entries.clone() },
            false => Matrix::from_fn(self.columns, self.rows, |row, column| self.at(column, row).clone()),
        }
    }

    fn times(&self, other: &Matrix) -> Option<Matrix> {
        let entry = |row, column| Term::sum((0..self.columns).map(|k| times(self.at(row, k), other.at(k, column))));
        (!self.is_long() && !other.is_long()).then(|| Matrix::from_fn(self.rows, other.columns, entry))
    }

    /// The determinant of the given rows and columns.
    fn minor(&self, rows: &[usize], columns: &[usize]) -> Term {
        let Some((row, below)) = rows.split_first() else { return Term::one() };
        Term::sum(columns.iter().enumerate().map(|(position, column)| {
            let others = [&columns[..position], &columns[position + 1..]].concat();
            times(
                &Term::number(if position % 2 == 0 { 1 } else { -1 }),
                &times(self.at(*row, *column), &self.minor(below, &others)),
            )
        }))
    }

    fn inverse(&self) -> Option<Matrix> {
        let all = Vec::from_iter(0..self.rows);
        let without = |index: usize| [&all[..index], &all[index + 1..]].concat();
        let determinant = (self.rows <= 4).then(|| self.minor(&all, &all))?;
        Some(Matrix::from_fn(self.rows, self.rows, |row, column| {
            self.minor(&without(column), &without(row)) * (1 - 2 * ((row + column) as i64 % 2)) / &determinant
        }))
    }

    /// The two eigenvalues of a 2 by 2 matrix, and the projection on the first along the second, if they are distinct reals.
    pub fn projection(&self) -> Option<([Term; 2], Matrix)> {
        let [a, b, c, d] = &self.entries[..] else { return None };
        let root = ((a - d).powi(2) + b * c * 4).sqrt();
        let [s, t] = if b.is_zero() || c.is_zero() {
            [a.clone(), d.clone()]
        } else {
            [(a + d + &root) / 2, (a + d - &root) / 2]
        };
        let shifted = Matrix { entries: vec![a - &t, b.clone(), c.clone(), d - &t], ..*self };
        Some(([s.clone(), t.clone()], shifted.map(|entry| entry / (&s - &t))))
    }

    fn exponential(&self) -> Option<Matrix> {
        let diagonal = |row, column, value: Term| if row == column { value } else { Term::zero() };
        if self.is_diagonal() {
            return Some(Matrix::from_fn(self.rows, self.rows, |row, column| {
                diagonal(row, column, self.at(row, row).exp())
            }));
        }
        let ([s, t], projection) = self.projection()?;
        Some(Matrix::from_fn(2, 2, |row, column| {
            (s.exp() - t.exp()) * projection.at(row, column) + diagonal(row, column, t.exp())
        }))
    }

    pub fn is_diagonal(&self) -> bool {
        (0..self.entries.len()).all(|at| at / self.columns == at % self.columns || self.entries[at].is_zero())
    }

    /// The condition that a symmetric matrix is semidefinite: no principal minor is negative.
    fn is_semidefinite(&self) -> Term {
        let subsets =
            (1..1_usize << self.rows).map(|bits| Vec::from_iter((0..self.rows).filter(|index| bits >> index & 1 == 1)));
        Term::all(
            subsets
                .filter(|subset| subset.len() == 1 || !self.is_diagonal())
                .map(|subset| self.minor(&subset, &subset).has_sign(Signs::NON_NEGATIVE)),
        )
    }

    fn norm(&self) -> Option<Term> {
        let squares = Term::sum(self.entries.iter().map(|entry| entry.powi(2)));
        let gram =
            if self.rows < self.columns { self.times(&self.transposed())? } else { self.transposed().times(self)? };
        match gram.rows {
            _ if self.is_diagonal() => {
                Some(Fold::Maximum.join((0..gram.rows).map(|index| self.at(index, index).abs()).collect()))
            }
            1 => Some(squares.sqrt()),
            2 => Some(
                ((((gram.at(0, 0) - gram.at(1, 1)).powi(2) + gram.at(0, 1).powi(2) * 4).sqrt() + squares) / 2).sqrt(),
            ),
            // A shortened matrix is a block and a number.
            SHORTENED
                if self.rows == self.columns
                    && (0..2).all(|at| self.at(at, 2).is_zero() && self.at(2, at).is_zero()) =>
            {
                let block = Matrix::from_fn(2, 2, |row, column| self.at(row, column).clone());
                Some(block.norm()?.binary(Binary::Max, &self.at(2, 2).abs()))
            }
            _ => None,
        }
    }

    /// The matrix as a combination of basis vectors.
    pub fn to_term(&self, sort: &Sort) -> Option<Term> {
        let (rows, columns) = sort.spaces().filter(|_| !self.is_long())?;
        let rest =
            self.entries.last().filter(|rest| rows == columns && size(rows) != Some(self.rows) && !rest.is_zero());
        if let Some(rest) = rest {
            let less = |row, column| match self.at(row, column) {
                entry if row != column => entry.clone(),
                entry if entry == rest => Term::zero(),
                entry => entry - rest,
            };
            let (block, identity) = (Matrix::from_fn(self.rows, self.rows, less), rest * Term::identity(rows));
            return Some(if block.entries.iter().all(Term::is_zero) {
                identity
            } else {
                identity + block.to_term(sort)?
            });
        }
        let basis = |space, index: usize| Term::basis(space, &Term::number(index + 1));
        let parts = (0..self.entries.len()).filter(|at| !self.entries[*at].is_zero());
        let parts: Vec<Term> = parts
            .map(|at| {
                &self.entries[at] * (basis(rows, at / self.columns) * basis(columns, at % self.columns).transposed())
            })
            .collect();
        Some(if parts.is_empty() { Term::fresh_of(sort).zero_like() } else { Term::sum(parts) })
    }

    pub fn approximately(&self, meter: &Meter) -> Option<DMatrix<f64>> {
        let readings = PointEvaluator::new(&self.entries, &[], &NoEnvironment).read(&[], 0, |_| true, meter).ok()?;
        let values: Vec<f64> = readings.iter().map(approx).collect();
        (!self.is_long() && values.iter().all(|value| value.is_finite()))
            .then(|| DMatrix::from_row_slice(self.rows, self.columns, &values))
    }
}

/// A long sum, product or maximum whose index is only compared with integers has few distinct terms.
fn by_stretches(fold: &Term) -> Option<Term> {
    let (Op::Fold(kind, _), Some((index, body))) = (fold.op(), fold.opened()) else { return None };
    let (first, last) = (fold.args()[0].as_small_integer()?, fold.args()[1].as_small_integer()?);
    let mut starts = vec![first, last.checked_add(1).filter(|end| *end > first)?];
    for part in body.subterms().into_iter().filter(|part| part.args().contains(&index)) {
        let at = part.as_comparison()?.2.as_small_integer()?;
        starts.extend([at, at.checked_add(1)?].into_iter().filter(|start| (first..=last).contains(start)));
    }
    starts.sort_unstable();
    starts.dedup();
    let stretch = |ends: &[i64]| match (kind, body.substitute(&index, &ends[0].into())) {
        (Fold::Sum, term) => term * (ends[1] - ends[0]),
        (Fold::Product, term) => term.powi(ends[1] - ends[0]),
        (_, term) => term,
    };
    (kind.is_discrete() && body != index).then(|| kind.join(starts.windows(2).map(stretch).collect()))
}

pub struct Lowering<'m> {
    meter: &'m Meter,
    pub index: Term,
    /// A condition on infinitely many integers is tested on this many, and on a few far ones.
    pub horizon: i64,
    /// The lengths of the intervals of outcomes on which the random variables are constant.
    pub masses: Vec<Term>,
    /// Whether the functions of the outcome are formulas on an interval instead.
    pub has_domain: bool,
    is_deep: bool,
    is_exact: bool,
    is_shortened: bool,
    done: FxHashMap<Term, Matrix>,
}

impl<'m> Lowering<'m> {
    pub fn new(meter: &'m Meter) -> Self {
        Lowering {
            meter,
            index: Term::fresh(true),
            horizon: 8,
            masses: Vec::new(),
            has_domain: false,
            is_deep: false,
            is_exact: false,
            is_shortened: false,
            done: FxHashMap::default(),
        }
    }

    /// The same, for terms that may have a large matrix in them.
    pub fn about<'t>(self, terms: impl IntoIterator<Item = &'t Term>) -> Self {
        Lowering { is_shortened: has_large_matrix(terms), ..self }
    }

    fn size(&self, space: Space) -> Option<usize> {
        if self.is_shortened { short_size(space) } else { size(space) }
    }

    /// The same, but it fails where it would be only close.
    pub fn exactly(self) -> Self {
        Lowering { is_exact: true, ..self }
    }

    /// A number or a condition.
    pub fn scalar(&mut self, term: &Term) -> Option<Term> {
        if term.is_general() { self.matrix(term)?.entries.pop() } else { Some(term.clone()) }
    }

    pub fn matrix(&mut self, term: &Term) -> Option<Matrix> {
        if let Some(known) = self.done.get(term) {
            return Some(known.clone());
        }
        self.meter.charge(300).ok()?;
        let lowered = if term.is_number() || term.is_condition() {
            Matrix::column(vec![self.scalar_by_operation(term)?])
        } else {
            self.by_operation(term)?
        };
        self.done.insert(term.clone(), lowered.clone());
        Some(lowered)
    }

    fn sum_over(&self, long: &Matrix, body: &Term) -> Term {
        let sum = Term::fold(Fold::Sum, &self.index, &Term::one(), &Term::number(long.rows.max(long.columns)), body);
        by_stretches(&sum).unwrap_or(sum)
    }

    fn dot(&mut self, a: &Term, b: &Term) -> Option<Term> {
        if let Some((basis, other)) =
            [(a, b), (b, a)].into_iter().find(|(basis, _)| basis.as_spatial() == Some(Spatial::Basis))
        {
            let (vector, position) = (self.matrix(other)?, self.scalar(&basis.args()[0])?);
            if vector.is_long() {
                return Some(
                    vector.entries[0].substitute(&self.index, &position).guarded(&self.scalar(&basis.defined())?),
                );
            }
        }
        let (a, b) = (self.matrix(a)?, self.matrix(b)?);
        let products = a.zip(&b, |a, b| if a == b { a.powi(2) } else { times(a, b) });
        Some(if a.is_long() { self.sum_over(&a, &products.entries[0]) } else { Term::sum(products.entries) })
    }

    /// The terms of a fold whose ends are numbers.
    fn unrolled(&mut self, fold: &Term, most: i64) -> Option<Vec<Term>> {
        let (first, last) =
            (self.scalar(&fold.args()[0])?.as_small_integer()?, self.scalar(&fold.args()[1])?.as_small_integer()?);
        (last.checked_sub(first)? < most).then(|| (first..=last).map(|index| fold.body_at(&index.into())).collect())?
    }

    /// An element with a number for its index, by the recurrence.
    fn element(&mut self, term: &Term) -> Option<Matrix> {
        let Op::Element(system, member) = term.op() else { return None };
        let index = self.scalar(&term.args()[0])?.as_small_integer().filter(|index| *index < MAX_UNROLLED)?;
        let at = |member, index: i64| Term::element(system, member, &index.into(), &term.args()[1..]);
        let own = &system.members[*member];
        let Some(body) = own.body_at(index) else { return self.matrix(&term.undefined_like()) };
        let reads = own.reads.iter().map(|read| at(read.member, index - i64::from(read.lag)));
        let values: Vec<Term> =
            [index.into()].into_iter().chain(reads).chain(term.args()[1..].iter().cloned()).collect();
        self.matrix(&kernel::formula::open(body, &values))
    }

    fn scalar_by_operation(&mut self, term: &Term) -> Option<Term> {
        let args = term.args();
        Some(match term.op() {
            _ if !term.is_general() => term.clone(),
            _ if self.is_of_domain(term) => self.of_domain(term)?.entries.pop()?,
            _ if classes::is_of_class(term) => self.of_class(term)?.entries.pop()?,
            // A finite distribution has all its expectations.
            Op::Or if !super::parts([&args[0]], super::is(Symbol::Borel)).is_empty() => Term::truth(true),
            Op::General(General::Symbol(symbol)) => match symbol {
                Symbol::Dot => self.dot(&args[0], &args[1])?,
                Symbol::Norm if args[0].sort().column().is_some() => match self.matrix(&args[0])? {
                    vector if vector.rows == 1 => vector.entries[0].abs(),
                    _ => self.dot(&args[0], &args[0])?.sqrt(),
                },
                Symbol::Norm => self.matrix(&args[0])?.norm()?,
                Symbol::Trace => {
                    let (matrix, whole) = (self.matrix(&args[0])?, size(args[0].sort().square()?)?);
                    let rest = times(&Term::number(whole - matrix.rows), matrix.entries.last()?);
                    Term::sum((0..matrix.rows).map(|index| matrix.at(index, index).clone())) + rest
                }
                Symbol::Same => match (self.matrix(&args[0])?, self.matrix(&args[1])?) {
                    (a, b) if a.is_long() => {
                        self.sum_over(&a, &(&a.entries[0] - &b.entries[0]).powi(2)).has_sign(Signs::ZERO)
                    }
                    (a, b) => Term::all(
                        a.zip(&b, |a, b| {
                            if a == b {
                                a.defined().choose(&Term::zero(), &Term::undefined()).has_sign(Signs::ZERO)
                            } else {
                                a.equals(b)
                            }
                        })
                        .entries,
                    ),
                },
                Symbol::All | Symbol::Limit if self.is_exact => return None,
                Symbol::All => self.all(term)?,
                Symbol::Limit => self.scalar(&args[1].at(&FAR.into()))?,
                _ => return None,
            },
            Op::Fold(fold, _) => match self.unrolled(term, 40).filter(|_| fold.is_discrete()) {
                Some(terms) => fold.join(terms.iter().map(|term| self.scalar(term)).collect::<Option<_>>()?),
                None => {
                    let (bound, body) = term.opened()?;
                    let long = Term::fold(
                        *fold,
                        &bound,
                        &self.scalar(&args[0])?,
                        &self.scalar(&args[1])?,
                        &self.scalar(&body)?,
                    );
                    match by_stretches(&long) {
                        None if *fold == Fold::Maximum => fold.join(
                            self.unrolled(&long, MAX_UNROLLED)?
                                .iter()
                                .map(|term| self.scalar(term))
                                .collect::<Option<_>>()?,
                        ),
                        short => short.unwrap_or(long),
                    }
                }
            },
            Op::Element(..) => self.element(term)?.entries.pop()?,
            Op::Binary(Binary::Pow)
                if let (Some([v]), Some(2)) = (args[0].arguments_of(Symbol::Norm), args[1].as_small_integer())
                    && v.sort().column().is_some() =>
            {
                self.dot(v, v)?
            }
            // A limit is read off too early to settle a comparison that is close.
            Op::Compare(signs) if let Some(limit) = super::parts(args, super::is(Symbol::Limit)).first() => {
                let (gap, earlier) =
                    (self.scalar(&(&args[0] - &args[1]))?, self.scalar(&limit.args()[1].at(&(FAR / 2).into()))?);
                let doubt = (self.scalar(limit)? - earlier).abs() * 20 + Term::ratio(1, 1 << 40);
                let is_unsettled = doubt.at_least(&(self.scalar(limit)?.abs() * 4));
                gap.has_sign(*signs).or(&gap.abs().at_most(&doubt)).or(&is_unsettled.and(&doubt.at_least(&Term::one())))
            }
            Op::Compare(Signs::NON_POSITIVE) if super::gram::is_vector_norm(&args[0]) && args[1].is_zero() => {
                let vector = &args[0].args()[0];
                self.scalar(&vector.same(&vector.zero_like()))?
            }
            // The search can solve an equation for an entry if there is no root in it.
            Op::Compare(Signs::ZERO) if super::gram::is_vector_norm(&args[0]) => {
                let length = self.scalar(&args[1])?;
                length.has_sign(Signs::NON_NEGATIVE).and(&self.scalar(&args[0].powi(2))?.equals(&length.powi(2)))
            }
            Op::Compare(signs @ (Signs::ZERO | Signs::NON_ZERO))
                if let (true, outcome) = (self.has_domain, Term::fresh(false))
                    && let Some(event) = super::expectations::sure_event(&args[0].equals(&args[1]), &outcome) =>
            {
                let holds = self.scalar(&domains::at_nodes(&event, &outcome))?;
                if signs.zero { holds } else { holds.not() }
            }
            Op::Defined => Term::all(self.matrix(&args[0])?.entries.iter().map(Term::defined)),
            Op::General(_) => return None,
            _ => term.with_args(args.iter().map(|arg| self.scalar(arg)).collect::<Option<_>>()?),
        })
    }

    /// The points at which a condition over a range is tested, or for a quadratic form the condition itself.
    fn all(&mut self, all: &Term) -> Option<Term> {
        let point = all.fresh_instance()?;
        let (range, body) = all.instance_at(&point)?;
        if let Some(pieces) = self.on_pieces(&body, &point) {
            return pieces.iter().map(|piece| self.scalar(piece)).collect::<Option<Vec<_>>>().map(Term::all);
        }
        let values: Vec<Term> = match point.sort().spaces()? {
            _ if let Some(points) = self.on_ball(&range.of(&point)) => points,
            (Space::Line, Space::Line) if point.is_integer() => {
                let goal = kernel::Goal::new(vec![self.scalar(&range)?], &Term::truth(false));
                let range = goal.range(&point, self.meter).ok()?.to_interval();
                let (first, last) = (
                    if range.lo().is_finite() { range.lo() as i64 } else { -self.horizon },
                    range.hi().min(1e9) as i64,
                );
                let far = [1, 2, 3]
                    .map(|step| first + step * step * (self.horizon + 3))
                    .into_iter()
                    .chain([last])
                    .filter(|far| *far <= last && *far < 400);
                let count = if last - first <= self.horizon.max(40) { last - first } else { self.horizon };
                (first..=first + count).chain(far).map(Term::from).collect()
            }
            (Space::Line, Space::Line) => {
                [0, 4, -4, 2, -2, 1, -1, 3, 8, -8, 40, -40].map(|quarters| Term::ratio(quarters, 4)).into()
            }
            (rows, columns) => {
                let (height, width) = (self.size(rows)?, self.size(columns)?);
                let count = Some(height * width).filter(|count| *count <= MAX_WRITTEN)?;
                let vector = |entry: &dyn Fn(usize) -> i64| {
                    Matrix { rows: height, columns: width, entries: (0..count).map(|at| entry(at).into()).collect() }
                        .to_term(point.sort())
                };
                let units: Vec<Term> =
                    (0..count).map(|one| vector(&|at| i64::from(at == one))).collect::<Option<_>>()?;
                if let Some(matrix) = self.quadratic_form(&body, &point, &units).filter(|_| range == Term::truth(true))
                {
                    return Some(matrix.is_semidefinite());
                }
                let pairs = (0..count)
                    .flat_map(|a| (0..a).map(move |b| (a, b)))
                    .flat_map(|(a, b)| [&units[a] + &units[b], &units[a] - &units[b]]);
                let scaled = |vector: Term| {
                    [Term::one(), Term::number(-1), Term::number(10), Term::ratio(-1, 10)].map(|scale| scale * &vector)
                };
                units.iter().cloned().chain(pairs).flat_map(scaled).chain([point.zero_like()]).collect()
            }
        };
        // Under many quantifiers, each takes only a few values.
        let is_deep = self.is_deep || (kernel::rules::semidefinite::opened(all, 3).is_some() && !point.is_integer());
        let values =
            Vec::from_iter(values.iter().step_by(if is_deep { values.len().div_ceil(3).max(1) } else { 1 }).cloned());
        let outer = std::mem::replace(&mut self.is_deep, is_deep);
        let mut instance = |value: &Term| {
            let (range, body) = all.instance_at(value)?;
            match self.scalar(&range)? {
                outside if outside == Term::truth(false) => Some(Term::truth(true)),
                range => Some(range.holds().not().or(&self.scalar(&body)?)),
            }
        };
        let instances: Vec<Term> = values.iter().map(&mut instance).collect::<Option<_>>()?;
        self.is_deep = outer;
        // It is undefined if any instance is, even one after the first that is false.
        // Elements of one sequence are defined up to some index, and a long list of them is slow to test.
        let is_of_elements =
            |defined: &Term| *defined.op() == Op::Defined && matches!(defined.args()[0].op(), Op::Element(..));
        let defined = Term::all(instances.iter().map(Term::defined))
            .operands(&Op::And)
            .into_iter()
            .filter(|part| !is_of_elements(part));
        Some(Term::all(instances).guarded(&Term::all(defined)))
    }

    fn quadratic_form(&mut self, body: &Term, point: &Term, units: &[Term]) -> Option<Matrix> {
        let gap = kernel::Inequality::of(body).filter(|claim| claim.signs == Signs::NON_NEGATIVE)?.gap;
        let mut expansion = kernel::formula::expansion::Expansion::new(false, self.meter);
        let reads = super::parts([&gap], |part| part.is_opaque() && part.is_number() && part.contains(point));
        let is_square = |read: &Term| {
            super::is(Symbol::Dot)(read)
                || super::parts([&gap], |part| *part.op() == Op::Binary(Binary::Pow) && part.args()[0] == *read).len()
                    == 1
        };
        let doubled = gap.substitute(point, &(Term::number(2) * point)) - &gap * 4;
        (reads.iter().all(is_square) && units.len() <= 4 && expansion.fraction(&doubled).ok()?.is_zero())
            .then_some(())?;
        let meter = self.meter;
        let mut at = |vector: &Term| self.scalar(&gap.substitute(point, vector));
        let squares: Vec<Term> = units.iter().map(&mut at).collect::<Option<_>>()?;
        let mut entries = Vec::new();
        for (a, b) in (0..units.len()).flat_map(|a| (0..units.len()).map(move |b| (a.min(b), a.max(b)))) {
            let entry = if a == b {
                squares[a].clone()
            } else {
                (at(&(&units[a] + &units[b]))? - &squares[a] - &squares[b]) / 2
            };
            entries.push(
                crate::symbolic::simplified(&kernel::Goal::new(Vec::new(), &Term::truth(false)), &entry, meter)
                    .filter(|_| entry.is_total())
                    .unwrap_or(entry),
            );
        }
        Some(Matrix { rows: units.len(), columns: units.len(), entries })
    }

    fn by_operation(&mut self, term: &Term) -> Option<Matrix> {
        let (args, (rows, columns)) = (term.args(), term.sort().spaces()?);
        let (rows, columns, index) = (self.size(rows)?, self.size(columns)?, self.index.clone());
        let is_long = rows.max(columns) > MAX_WRITTEN;
        (!is_long || rows.min(columns) == 1).then_some(())?;
        let vector = |entry: &mut dyn FnMut(&Term) -> Option<Term>| match is_long {
            true => Some(Matrix { rows, columns, entries: vec![entry(&index)?] }),
            false => Some(Matrix {
                rows,
                columns,
                entries: (1..=rows * columns).map(|at| entry(&Term::number(at))).collect::<Option<_>>()?,
            }),
        };
        let identity = || Matrix::from_fn(rows, columns, |row, column| Term::number(u8::from(row == column)));
        Some(match term.op() {
            _ if self.is_of_domain(term) => self.of_domain(term)?,
            _ if classes::is_of_class(term) => self.of_class(term)?,
            Op::General(General::Zero(..)) => vector(&mut |_| Some(Term::zero()))?,
            Op::General(General::In(_, Spatial::Identity)) => identity(),
            Op::General(General::In(_, Spatial::Basis)) => {
                let (position, exists) = (self.scalar(&args[0])?, self.scalar(&term.defined())?);
                vector(&mut |at| Some(at.equals(&position).choose(&Term::one(), &Term::zero()).guarded(&exists)))?
            }
            Op::General(General::In(_, Spatial::Table)) => vector(&mut |at| self.scalar(&args[0].at(at)))?,
            Op::Neg => self.matrix(&args[0])?.map(|entry| -entry),
            Op::Add => self.matrix(&args[0])?.zip(&self.matrix(&args[1])?, |a, b| a + b),
            Op::Sub => self.matrix(&args[0])?.zip(&self.matrix(&args[1])?, |a, b| a - b),
            Op::Mul if args[0].is_number() => {
                self.scalar(&args[0]).zip(self.matrix(&args[1])).map(|(scale, matrix)| {
                    // An entry that is 0 stays so, and another carries the points where the scale is undefined.
                    let is_zero = matrix.entries.iter().all(Term::is_zero);
                    matrix.map(|entry| if entry.is_zero() && !is_zero { entry.clone() } else { times(&scale, entry) })
                })?
            }
            Op::Mul => self.matrix(&args[0])?.times(&self.matrix(&args[1])?)?,
            Op::If => self
                .scalar(&args[0])
                .zip(self.matrix(&args[1]))
                .zip(self.matrix(&args[2]))
                .map(|((condition, a), b)| a.zip(&b, |a, b| condition.choose(a, b)))?,
            Op::Fold(..) => {
                let terms = self.unrolled(term, 300)?;
                terms.iter().try_fold(self.matrix(&term.zero_like())?, |sum, term| {
                    Some(sum.zip(&self.matrix(term)?, |a, b| a + b))
                })?
            }
            Op::Element(..) => self.element(term)?,
            Op::General(General::Symbol(symbol)) => match (symbol, self.matrix(&args[0])) {
                (Symbol::Transpose, Some(matrix)) => matrix.transposed(),
                (Symbol::Inverse, Some(matrix)) if matrix.is_diagonal() => {
                    Matrix::from_fn(rows, rows, |row, column| {
                        if row == column { Term::one() / matrix.at(row, row) } else { Term::zero() }
                    })
                }
                (Symbol::Inverse, Some(matrix)) => matrix.inverse()?,
                (Symbol::Exp, Some(matrix)) => matrix.exponential()?,
                _ => return None,
            },
            _ => return None,
        })
    }
}

/// Whether a condition without variables seems to be true.
pub fn truth(condition: &Term, meter: &Meter) -> Option<bool> {
    truth_of(&Lowering::new(meter).about([condition]).scalar(condition)?.value(128, &NoEnvironment, meter).ok()?)
}
