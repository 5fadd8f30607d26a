//! Self-adjoint operators as symmetric matrices with known eigenvectors, and real functions to apply to them.
//!
//! One huge eigenvalue stands for an unbounded part of the spectrum. The domain is where the image is of moderate size.

use crate::maps::Map;
use crate::model::Model;
use crate::values::{Matrix, Value};

pub const HUGE: f64 = 1048576.0;
const MODERATE: f64 = 4096.0;

/// Why a map is no self-adjoint operator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Defect {
    Skew,
    Shifted,
    /// It has values only where the first coordinate is 0.
    Restricted,
}

/// In dimension 2 or more.
#[derive(Clone, Debug)]
pub struct Operator {
    /// Eigenvalues with orthonormal eigenvectors.
    pub pairs: Vec<(f64, Matrix)>,
    pub defect: Option<Defect>,
}

impl Operator {
    fn of_eigenvalues(&self, f: impl Fn(f64) -> Option<f64>) -> Option<Matrix> {
        let parts = self.pairs.iter().map(|(t, v)| Some(v * v.transpose() * f(*t)?));
        parts.collect::<Option<Vec<_>>>()?.into_iter().reduce(|a, b| a + b)
    }

    fn skew(&self) -> Matrix {
        let entry = |i, j| f64::from((i, j) == (0, 1) && self.defect == Some(Defect::Skew));
        Matrix::from_fn(self.pairs.len(), self.pairs.len(), entry)
    }

    pub fn matrix(&self) -> Matrix {
        self.of_eigenvalues(Some).unwrap() + self.skew()
    }

    pub fn calculus(&self, f: &dyn Map) -> Option<Matrix> {
        let at = |t| Some(f.at(&Matrix::from_element(1, 1, t))?.number()).filter(|value| value.abs() < MODERATE);
        self.of_eigenvalues(at).filter(|_| self.defect.is_none() && f.is_borel())
    }
}

impl Map for Operator {
    fn at(&self, x: &Matrix) -> Option<Value> {
        // A rounding error in a component is not to be multiplied by the huge eigenvalue.
        let parts = self.pairs.iter().filter(|(_, v)| v.dot(x).abs() > 1e-13);
        let image = parts.fold(self.skew() * x, |sum, (t, v)| sum + v * (t * v.dot(x)));
        match self.defect {
            _ if image.norm() >= MODERATE => None,
            Some(Defect::Restricted) if x[0] != 0.0 => None,
            Some(Defect::Shifted) => Some(Value::Matrix(image.add_scalar(1.0))),
            _ => Some(Value::Matrix(image)),
        }
    }

    /// Each eigenvector, and a multiple that is short enough to be in the domain.
    fn points(&self, _: &Model) -> Vec<Matrix> {
        self.pairs.iter().flat_map(|(_, v)| [v.clone(), v / 1024.0]).collect()
    }

    fn operator(&self) -> Option<&Operator> {
        Some(self)
    }
}

/// A function of the spectrum.
#[derive(Clone, Debug)]
pub enum Profile {
    /// `a + b*t`.
    Linear(f64, f64),
    /// `1/(t - a)`, which has no value at `a`.
    Resolvent(f64),
    /// The first where `s*t <= c`, and otherwise the second.
    Step { s: f64, c: f64, values: [f64; 2] },
    /// It has these values at the points that are tried, and stands for a function that is not Borel.
    Wild(Box<Profile>),
}

impl Map for Profile {
    fn at(&self, point: &Matrix) -> Option<Value> {
        let t = point[0];
        Some(Value::Number(match self {
            Profile::Linear(a, b) => a + b * t,
            Profile::Resolvent(a) => (t != *a).then(|| 1.0 / (t - a))?,
            Profile::Step { s, c, values } => values[usize::from(s * t > c + 1e-9)],
            Profile::Wild(tame) => return tame.at(point),
        }))
    }

    fn is_borel(&self) -> bool {
        !matches!(self, Profile::Wild(_))
    }
}
