//! The values that a model gives to terms.

use std::rc::Rc;

use lemmacheck_kernel::formula::Term;

use crate::maps::Map;

pub type Matrix = nalgebra::DMatrix<f64>;

#[derive(Clone, Debug)]
pub enum Value {
    Truth(bool),
    Number(f64),
    /// A vector has one column.
    Matrix(Matrix),
    Function(Rc<Function>),
    /// A function whose values are vectors, by its entries.
    Curve(Vec<Rc<Function>>),
    Set(Set),
    /// A function or a set of vectors, or a random variable.
    Map(Rc<dyn Map>),
    /// A closed body, and what it has captured.
    Closure(Term, Rc<[Option<Value>]>),
}

impl Value {
    pub fn truth(&self) -> bool {
        if let Value::Truth(truth) = self { *truth } else { panic!("{self:?} is no truth value") }
    }

    pub fn number(&self) -> f64 {
        if let Value::Number(number) = self { *number } else { self.matrix()[0] }
    }

    pub fn map(&self) -> Option<&dyn Map> {
        if let Value::Map(map) = self { Some(&**map) } else { None }
    }

    pub fn matrix(&self) -> Matrix {
        match self {
            Value::Number(number) => Matrix::from_element(1, 1, *number),
            Value::Matrix(matrix) => matrix.clone(),
            _ => panic!("{self:?} is no matrix"),
        }
    }
}

/// A partial function of a real.
#[derive(Debug)]
pub enum Function {
    /// 2^-⌊x⌋.
    Geometric,
    /// ⌊x⌋.
    Growing,
    /// (-1)^⌊x⌋.
    Alternating,
    /// One value for each ⌊x⌋ from -2 on. The first and the last go on for ever.
    Steps(Vec<f64>),
    /// c + a·f.
    Affine(f64, f64, Rc<Function>),
    Abs(Rc<Function>),
    /// With another value, or none, at one point.
    Except(f64, Option<f64>, Rc<Function>),
    /// With no values beyond a point.
    Until(f64, Rc<Function>),
}

impl Function {
    pub fn at(&self, x: f64) -> Option<f64> {
        match self {
            Function::Geometric => Some((-x.floor()).exp2()),
            Function::Growing => Some(x.floor()),
            Function::Alternating => Some(1.0 - 2.0 * x.floor().rem_euclid(2.0)),
            Function::Steps(values) => Some(values[((x + 2.0) as usize).min(values.len() - 1)]),
            Function::Affine(c, a, f) => Some(c + a * f.at(x)?),
            Function::Abs(f) => f.at(x).map(f64::abs),
            Function::Except(point, value, _) if *point == x => *value,
            Function::Except(_, _, f) => f.at(x),
            Function::Until(end, f) => f.at(x).filter(|_| x <= *end),
        }
    }
}

/// The numbers between two ends, or only the multiples of `step` among them.
#[derive(Clone, Copy, Debug)]
pub struct Set {
    pub lower: f64,
    pub upper: f64,
    pub step: Option<f64>,
}

impl Set {
    pub fn contains(&self, x: f64) -> bool {
        (self.lower..=self.upper).contains(&x) && self.step.is_none_or(|step| x % step == 0.0)
    }
}

/// An orthonormal basis of them, for a symmetric matrix.
pub fn eigenvectors(symmetric: &Matrix) -> Vec<Matrix> {
    let basis = symmetric.clone().symmetric_eigen().eigenvectors;
    (0..basis.ncols()).map(|column| basis.columns(column, 1).into_owned()).collect()
}

pub fn norm(matrix: &Matrix) -> f64 {
    if matrix.ncols() == 1 { matrix.norm() } else { matrix.tr_mul(matrix).symmetric_eigenvalues().max().sqrt() }
}

pub fn inverse(matrix: &Matrix) -> Option<Matrix> {
    matrix.clone().try_inverse().filter(|_| matrix.determinant().abs() > 1e-9)
}

/// By the series for A/16, squared four times.
pub fn exponential(matrix: &Matrix) -> Matrix {
    let identity = Matrix::identity(matrix.nrows(), matrix.nrows());
    let root = (1..25).rev().fold(identity.clone(), |tail, k| &identity + matrix * tail / (16.0 * f64::from(k)));
    (0..4).fold(root, |power, _| &power * &power)
}
