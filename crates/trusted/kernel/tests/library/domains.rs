//! Boxes as domains: their charts and Sobolev spaces, and by Galerkin's method their Poincaré constants and weak solutions.

use std::rc::Rc;

use crate::fields::Formula;
use crate::maps::Map;
use crate::model::Model;
use crate::outcomes::{LINE, Quadrature, SQUARE, reference_point};
use crate::values::{Matrix, Value};

/// Legendre's polynomials of the degrees 0, 2, 4, 6 and 8, each as a denominator and its even coefficients.
const LEGENDRE: [(f64, &[f64]); 5] = [
    (1.0, &[1.0]),
    (2.0, &[-1.0, 3.0]),
    (8.0, &[3.0, -30.0, 35.0]),
    (16.0, &[-5.0, 105.0, -315.0, 231.0]),
    (128.0, &[35.0, -1260.0, 6930.0, -12012.0, 6435.0]),
];

/// A product of one or two intervals, which may be empty or unbounded.
#[derive(Clone, Debug)]
pub struct Region {
    pub sides: Vec<[f64; 2]>,
    pub is_open: bool,
}

pub fn quadrature(dimension: usize) -> &'static Quadrature {
    if dimension == 1 { &LINE } else { &SQUARE }
}

impl Region {
    pub fn lengths(&self) -> Vec<f64> {
        self.sides.iter().map(|[lower, upper]| upper - lower).collect()
    }

    pub fn is_domain(&self) -> bool {
        self.is_open && self.lengths().iter().all(|length| length.is_finite() && *length > 0.0)
    }

    pub fn volume(&self) -> f64 {
        if self.is_domain() { self.lengths().iter().product() } else { 1.0 }
    }

    /// The first eigenfunction is even, and these polynomials give its eigenvalue to twelve digits.
    pub fn poincare(&self) -> f64 {
        if !self.is_domain() {
            return 1.0;
        }
        let legendre = |k: usize, power: usize| {
            let (denominator, even) = LEGENDRE[k];
            even.get(power / 2).filter(|_| power.is_multiple_of(2)).map_or(0.0, |own| own / denominator)
        };
        let difference = |k: usize| (0..9).map(|power| legendre(k + 1, power) - legendre(k, power)).collect();
        Galerkin::new(self, &Vec::from_iter((0..4).map(difference))).first_eigenvalue().sqrt().recip()
    }

    pub fn chart(&self) -> Value {
        let unit = || Region { sides: vec![[0.0, 1.0]; self.sides.len()], is_open: true };
        Value::Map(Rc::new(Chart(if self.is_domain() { self.clone() } else { unit() })))
    }

    /// Whether these are a function, its gradient and perhaps its Laplacian. On a box, a smooth function is a limit of
    /// test functions just if it is zero on the boundary, and in H² its gradient too.
    pub fn is_sobolev(&self, vanishes: bool, jet: &[&[Formula]]) -> bool {
        let (lengths, u) = (self.lengths(), &jet[0][0]);
        let are_same = |own: &[Formula], given: &[Formula]| own.iter().zip(given).all(|(a, b)| a.is_same(b));
        self.is_domain()
            && jet.iter().copied().flatten().all(Formula::is_square_integrable)
            && are_same(&u.gradient(&lengths), jet[1])
            && jet.get(2).is_none_or(|given| are_same(&[Formula::divergence(jet[1], &lengths)], given))
            && jet[..jet.len() - 1]
                .iter()
                .copied()
                .flatten()
                .all(|f| !vanishes || f.vanishes_on_boundary(lengths.len()))
    }
}

impl Map for Region {
    fn at(&self, x: &Matrix) -> Option<Value> {
        let has = |([lower, upper], t): (&[f64; 2], &f64)| match self.is_open {
            true => lower < t && t < upper,
            false => lower <= t && t <= upper,
        };
        Some(Value::Truth(self.sides.iter().zip(x).all(has)))
    }

    /// In each coordinate, its own ends and the model's numbers, and a point on either side of each.
    fn points(&self, model: &Model) -> Vec<Matrix> {
        let mut points = vec![Vec::new()];
        for side in &self.sides {
            let ends = side.iter().copied().chain(model.numbers()).filter(|end| end.is_finite());
            let mut near = Vec::from_iter(ends.flat_map(|end| [end - 0.25, end, end + 0.25]));
            near.sort_by(f64::total_cmp);
            near.dedup();
            points = points.iter().flat_map(|start| near.iter().map(move |t| [start, &[*t][..]].concat())).collect();
        }
        points.into_iter().map(|point| Matrix::from_vec(self.sides.len(), 1, point)).collect()
    }

    fn region(&self) -> Option<&Region> {
        Some(self)
    }
}

#[derive(Debug)]
struct Chart(Region);

impl Map for Chart {
    fn at(&self, outcome: &Matrix) -> Option<Value> {
        let (sides, point) = (&self.0.sides, reference_point(self.0.sides.len(), outcome[0]));
        let entry = |axis: usize, _| sides[axis][0] + (sides[axis][1] - sides[axis][0]) * point[axis].midpoint(1.0);
        Some(Value::Matrix(Matrix::from_fn(sides.len(), 1, entry)))
    }
}

/// Functions that are zero on the boundary, and their values and partial derivatives with a row for each node.
pub struct Galerkin {
    pub basis: Vec<Formula>,
    values: Matrix,
    slopes: Vec<Matrix>,
    /// The point and the weight of each node.
    nodes: Vec<(Vec<f64>, f64)>,
}

impl Galerkin {
    /// For the products of polynomials in one coordinate.
    pub fn new(region: &Region, factors: &[Vec<f64>]) -> Galerkin {
        let (lengths, one) = (region.lengths(), [vec![1.0]]);
        let others = if lengths.len() == 1 { &one } else { factors };
        let basis = Vec::from_iter(factors.iter().flat_map(|a| others.iter().map(|b| Formula::product(a, b))));
        let node = |(outcome, weight): &(f64, f64)| (reference_point(lengths.len(), *outcome), *weight);
        let nodes = Vec::from_iter(quadrature(lengths.len()).0.iter().map(node));
        let table =
            |columns: &[Formula]| Matrix::from_fn(nodes.len(), columns.len(), |i, j| columns[j].at(&nodes[i].0));
        let slope = |axis: usize| table(&Vec::from_iter(basis.iter().map(|f| f.derivative(axis, lengths[axis]))));
        let (values, slopes) = (table(&basis), (0..lengths.len()).map(slope).collect());
        Galerkin { basis, values, slopes, nodes }
    }

    fn weighted(&self, weight: &Formula, table: &Matrix) -> Matrix {
        let at_nodes = Vec::from_iter(self.nodes.iter().map(|(point, own)| own * weight.at(point)));
        Matrix::from_fn(table.nrows(), table.ncols(), |i, j| at_nodes[i] * table[(i, j)])
    }

    /// The matrix of `-div(a*grad(u)) + c*u`.
    fn form(&self, a: &Formula, c: &Formula) -> Matrix {
        let mass = self.values.tr_mul(&self.weighted(c, &self.values));
        self.slopes.iter().fold(mass, |sum, slope| sum + slope.tr_mul(&self.weighted(a, slope)))
    }

    /// Of the negative Laplacian.
    pub fn first_eigenvalue(&self) -> f64 {
        let [zero, one] = [0.0, 1.0].map(Formula::constant);
        let root = pseudoinverse_power(self.form(&one, &zero), 0.5);
        (&root * self.form(&zero, &one) * &root).symmetric_eigenvalues().max().recip()
    }

    /// Of `-div(a*grad(u)) + c*u = f` in the span, if there is one.
    pub fn solution(&self, a: &Formula, c: &Formula, f: &Formula) -> Formula {
        let load = self.values.tr_mul(&self.weighted(f, &Matrix::from_element(self.nodes.len(), 1, 1.0)));
        let weights = pseudoinverse_power(self.form(a, c), 1.0) * load;
        Formula::combination(weights.iter().copied().zip(&self.basis))
    }
}

fn pseudoinverse_power(symmetric: Matrix, exponent: f64) -> Matrix {
    let mut eigen = symmetric.symmetric_eigen();
    eigen.eigenvalues.apply(|own| *own = if own.abs() < 1e-9 { 0.0 } else { own.powf(-exponent) });
    eigen.recompose()
}
