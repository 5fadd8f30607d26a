//! Programs whose unknowns are a Gram matrix and some free values, as performance estimation poses them.
//!
//! Each constraint reads a few inner products of *points*, which are fixed combinations of the unknown vectors. All the
//! work is done on the points' own Gram matrix, so a constraint costs the same however many vectors a point combines.

mod embedding;
mod interior;
mod recession;

pub use embedding::Embedding;
pub use interior::Optimum;

use crate::dense::{Factor, Matrix, plus, product, shifted};

/// Is told the operations of each step, and ends the work by saying `false`.
pub type Charge<'a> = &'a dyn Fn(usize) -> bool;

/// A linear function of the inner products of points, and of the values.
#[derive(Clone, Debug, Default)]
pub struct Row {
    pub products: Vec<(usize, usize, f64)>,
    pub values: Vec<(usize, f64)>,
    /// As a constraint, it is 0. Otherwise it is at least 0.
    pub is_equation: bool,
}

impl Row {
    /// `self + scale*other`.
    pub fn plus(&self, scale: f64, other: &Row) -> Row {
        let mut sum = self.clone();
        sum.products.extend(other.products.iter().map(|(a, b, size)| (*a, *b, scale * size)));
        sum.values.extend(other.values.iter().map(|(at, size)| (*at, scale * size)));
        sum
    }

    /// The same, with equal terms added up, and without those that cancel.
    pub fn merged(mut self) -> Row {
        self.products.sort_by_key(|(a, b, _)| (*a, *b));
        self.values.sort_by_key(|(at, _)| *at);
        let products = self.products.chunk_by(|x, y| (x.0, x.1) == (y.0, y.1));
        let products = products.map(|same| (same[0].0, same[0].1, same.iter().map(|own| own.2).sum()));
        let values =
            self.values.chunk_by(|x, y| x.0 == y.0).map(|same| (same[0].0, same.iter().map(|own| own.1).sum()));
        Row {
            products: products.filter(|own| own.2 != 0.0).collect(),
            values: values.filter(|own| own.1 != 0.0).collect(),
            ..self
        }
    }

    pub fn is_empty(&self) -> bool {
        self.products.is_empty() && self.values.is_empty()
    }

    /// Its terms, given the inner products and the values.
    fn terms(&self, product: impl Fn(usize, usize) -> f64, values: &[f64]) -> impl Iterator<Item = f64> {
        let products = self.products.iter().map(move |(a, b, size)| size * product(*a, *b));
        products.chain(self.values.iter().filter_map(|(at, size)| Some(size * values.get(*at)?)))
    }

    fn at(&self, products: &Matrix, values: &[f64]) -> f64 {
        self.terms(|a, b| products[(a, b)], values).sum()
    }

    /// How large its terms may be, for points of these lengths.
    fn size(&self, products: &Matrix, values: &[f64]) -> f64 {
        self.terms(|a, b| (products[(a, a)] * products[(b, b)]).abs().sqrt(), values).map(f64::abs).sum()
    }
}

pub struct Program {
    /// A row for each point, and a column for each unknown vector.
    points: Matrix,
    values: usize,
    pub constraints: Vec<Row>,
}

/// `Σ weight*row`, on the values.
fn on_values<'r>(rows: impl Iterator<Item = (&'r Row, f64)>, count: usize) -> Vec<f64> {
    let mut sum = vec![0.0; count];
    rows.for_each(|(row, weight)| row.values.iter().for_each(|(at, size)| sum[*at] += weight * size));
    sum
}

/// Reproducible numbers between -1 and 1, with no linear relation that matters.
fn scattered(seed: usize) -> impl Iterator<Item = f64> {
    (1..).map(move |count: usize| ((count * count + 7919 * seed) as f64 * 0.754_877_666_246_692_7).fract() * 2.0 - 1.0)
}

impl Program {
    /// Each point lists its coefficients, by the numbers of the unknown vectors.
    pub fn new(points: &[Vec<(usize, f64)>], vectors: usize, values: usize, constraints: Vec<Row>) -> Program {
        let mut matrix = Matrix::zeros(points.len(), vectors);
        for (point, coefficients) in points.iter().enumerate() {
            coefficients.iter().for_each(|(vector, size)| matrix[(point, *vector)] += size);
        }
        Program { points: matrix, values, constraints }
    }

    fn vectors(&self) -> usize {
        self.points.ncols()
    }

    fn among_points(&self, gram: &Matrix) -> Matrix {
        product(&product(&self.points, gram), &self.points.transpose().to_owned())
    }

    /// `Σ weight*row`, as a quadratic form in the unknown vectors.
    fn on_vectors<'r>(&self, rows: impl Iterator<Item = (&'r Row, f64)>) -> Matrix {
        let mut form = Matrix::zeros(self.points.nrows(), self.points.nrows());
        for (row, weight) in rows {
            for (a, b, size) in &row.products {
                form[(*a, *b)] += 0.5 * weight * size;
                form[(*b, *a)] += 0.5 * weight * size;
            }
        }
        product(&self.points.transpose().to_owned(), &product(&form, &self.points))
    }

    /// Sets to 0 each vector that a symmetry can move there, such as the minimiser, by a translation. With them, no
    /// weights would give a definite form. Returns the numbers of the others.
    pub fn without_symmetries(&mut self, others: &[&Row]) -> Option<Vec<usize>> {
        let rows = Vec::from_iter(self.constraints.iter().chain(others.iter().copied()));
        let mut normal = Matrix::zeros(self.values, self.values);
        for row in &rows {
            row.values.iter().for_each(|(i, a)| row.values.iter().for_each(|(j, b)| normal[(*i, *j)] += a * b));
        }
        let (normal, size) = (Factor::of(shifted(normal, 1e-7))?, self.vectors());
        // A symmetry is a null vector of every combination in which the values cancel.
        let mut squares = Matrix::zeros(size, size);
        for seed in 0..3 {
            let mut weights = Vec::from_iter(scattered(seed).take(rows.len()));
            for _ in 0..3 {
                let excess = normal.solved(on_values(rows.iter().copied().zip(weights.iter().copied()), self.values));
                for (weight, row) in weights.iter_mut().zip(&rows) {
                    *weight -= row.values.iter().map(|(at, size)| size * excess[*at]).sum::<f64>();
                }
            }
            let form = self.on_vectors(rows.iter().copied().zip(weights));
            squares = plus(&squares, 1.0, &product(&form, &form));
        }
        let (whole, mut kept) = (squares.clone(), Vec::new());
        let largest = (0..size).map(|at| whole[(at, at)]).fold(0.0, f64::max);
        for at in 0..size {
            if squares[(at, at)] > 1e-11 * whole[(at, at)] + 1e-24 * largest {
                eliminate(&mut squares, at);
                kept.push(at);
            }
        }
        self.points = Matrix::from_fn(self.points.nrows(), kept.len(), |point, at| self.points[(point, kept[at])]);
        Some(kept)
    }

    /// The sum of the squared lengths of the unknown vectors. They become points too.
    pub fn trace(&mut self) -> Row {
        let (count, size) = (self.points.nrows(), self.vectors());
        let entry = |point, at| if point < count { self.points[(point, at)] } else { f64::from(point - count == at) };
        self.points = Matrix::from_fn(count + size, size, entry);
        Row { products: (count..count + size).map(|at| (at, at, 1.0)).collect(), ..Row::default() }
    }

    /// Whether `Σ weight*row` is a definite form once `shift` times its diagonal is added, but for its rows of zeros.
    pub fn is_definite<'r>(&self, rows: impl Iterator<Item = (&'r Row, f64)>, shift: f64) -> bool {
        let mut form = self.on_vectors(rows);
        for at in 0..self.vectors() {
            let is_idle = form.col_as_slice(at).iter().all(|entry| entry.abs() < 1e-15);
            form[(at, at)] += if is_idle { 1.0 } else { shift * form[(at, at)].abs() };
        }
        Factor::of(form).is_some()
    }

    /// The constraints that fail at an optimum, with the share of their terms by which they do, the worst first.
    pub fn violated(&self, optimum: &Optimum) -> Vec<(usize, f64)> {
        let (products, values) = (self.among_points(&optimum.gram), &optimum.values);
        let shares = self.constraints.iter().map(|row| -row.at(&products, values) / row.size(&products, values));
        let mut found = Vec::from_iter(shares.enumerate().filter(|(_, share)| *share > 0.0));
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found
    }
}

/// One step of Cholesky's factorisation. Returns the column of the factor.
fn eliminate(matrix: &mut Matrix, pivot: usize) -> Vec<f64> {
    let root = matrix[(pivot, pivot)].sqrt();
    let line = Vec::from_iter(matrix.col_as_slice(pivot).iter().map(|entry| entry / root));
    for (column, factor) in line.iter().enumerate() {
        matrix.col_as_slice_mut(column).iter_mut().zip(&line).for_each(|(entry, other)| *entry -= factor * other);
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(products: &[(usize, usize, f64)]) -> Row {
        Row { products: products.to_vec(), ..Row::default() }
    }

    /// The points are `x`, `y`, `z` and their differences, and neither step from one to the next is longer than 1.
    fn two_steps() -> (Program, Row, Row) {
        let points = [vec![(1, 1.0), (0, -1.0)], vec![(2, 1.0), (1, -1.0)], vec![(2, 1.0), (0, -1.0)]];
        let unit = Row { values: vec![(0, 1.0)], ..Row::default() };
        let steps = (0..2).map(|step| unit.plus(-1.0, &row(&[(step, step, 1.0)]))).collect();
        (Program::new(&points, 3, 1, steps), row(&[(2, 2, 1.0)]), unit)
    }

    #[test]
    fn the_worst_case_has_weights_and_vectors() {
        let (mut program, distance, unit) = two_steps();
        assert_eq!(program.without_symmetries(&[&distance, &unit]), Some(vec![0, 1]), "a translation moves `z` to 0");
        let optimum = program.maximise(&distance, &unit, &[0, 1], 1e-9, &|_| true).unwrap();
        assert!((optimum.bound - 4.0).abs() < 1e-7 && optimum.weights.iter().all(|weight| (weight - 2.0).abs() < 1e-3));
        let embedded = |level: f64| {
            let (wanted, start) = (distance.plus(-level, &unit), Embedding::near(&optimum, 1, 0));
            let found = program.embed(start, &optimum, [&wanted, &unit], 1e-9, &|_| true);
            found.is_some_and(|found| program.holds(&found, &wanted, 0.0))
        };
        assert!(embedded(3.99) && !embedded(4.01));
    }

    #[test]
    fn a_constraint_that_is_left_out_is_found_to_fail() {
        let (mut program, distance, unit) = two_steps();
        program.constraints.push(unit.plus(-0.5, &distance));
        program.without_symmetries(&[&distance, &unit]);
        let optimum = program.maximise(&distance, &unit, &[0, 1], 1e-9, &|_| true).unwrap();
        assert_eq!(program.violated(&optimum).first().map(|(row, _)| *row), Some(2));
    }

    #[test]
    fn a_direction_that_nothing_bounds_costs_no_digits() {
        // The most that `dot(v, x)` can be where `dot(v, x) <= |x|^2 <= 1`.
        let unit = Row { values: vec![(0, 1.0)], ..Row::default() };
        let (product, length) = (row(&[(0, 1, 1.0)]), row(&[(1, 1, 1.0)]));
        let constraints = vec![length.plus(-1.0, &product), unit.plus(-1.0, &length)];
        let program = Program::new(&[vec![(0, 1.0)], vec![(1, 1.0)]], 2, 1, constraints);
        let along = |moved| program.maximise_along(&[moved], [&product, &unit], &[0, 1], 1e-10, &|_| true);
        assert!(along(0).is_some_and(|optimum| (optimum.bound - 1.0).abs() < 1e-8));
        assert!(along(1).is_none(), "the length of `x` is read");
    }
}
