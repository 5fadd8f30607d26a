//! Integrals over the outcome by quadrature, and Lebesgue spaces by the order of a pole at 0.

use std::sync::LazyLock;

use crate::maps::{Flaw, MIDDLES, Map, noise};
use crate::values::{Matrix, Value};

/// An order that is measured is this close to the true one.
const ORDER_ERROR: f64 = 1e-3;

/// A function of the outcome, as the interpreter gives it.
pub type Sampled<'a> = &'a dyn Fn(f64) -> Option<Matrix>;

/// Outcomes, each with its probability.
#[derive(Debug)]
pub struct Quadrature(pub Vec<(f64, f64)>);

/// It is exact up to the degree 19.
pub static LINE: LazyLock<Quadrature> = LazyLock::new(|| gauss(10));

/// For the square of that rule: the middles of intervals that are as long as its weights.
pub static SQUARE: LazyLock<Quadrature> = LazyLock::new(|| {
    let weights = LINE.0.iter().flat_map(|(_, first)| LINE.0.iter().map(move |(_, second)| first * second));
    let cells = weights.scan(0.0, |end, weight| {
        *end += weight;
        Some((*end - weight / 2.0, weight))
    });
    Quadrature(cells.collect())
});

/// On the first quarter `w = s^24/4`, which makes a polynomial of each integrable power `w^(-k/24)`.
pub static POLES: LazyLock<Quadrature> = LazyLock::new(|| {
    let first = gauss(12).0.into_iter().map(|(s, weight)| (s.powi(24) / 4.0, 6.0 * s.powi(23) * weight));
    Quadrature(first.chain(MIDDLES[1..].iter().map(|middle| (*middle, 0.25))).collect())
});

/// Gauss's rule on (0, 1), from the eigenvectors of Jacobi's matrix.
fn gauss(count: usize) -> Quadrature {
    let entry = |k: f64| k / (4.0 * k * k - 1.0).sqrt();
    let jacobi = Matrix::from_fn(count, count, |i, j| if i.abs_diff(j) == 1 { entry(i.max(j) as f64) } else { 0.0 });
    let eigen = jacobi.symmetric_eigen();
    let node = |k: usize| (eigen.eigenvalues[k].midpoint(1.0), eigen.eigenvectors[(0, k)].powi(2));
    let mut nodes = Vec::from_iter((0..count).map(node));
    nodes.sort_by(|a, b| a.0.total_cmp(&b.0));
    Quadrature(nodes)
}

/// The point of (-1, 1)^d that stands for an outcome, in dimension 1 or 2.
pub fn reference_point(dimension: usize, outcome: f64) -> Vec<f64> {
    if dimension == 1 {
        return vec![2.0 * outcome - 1.0];
    }
    let cell = SQUARE.0.partition_point(|(middle, weight)| middle + weight / 2.0 < outcome).min(SQUARE.0.len() - 1);
    [cell / LINE.0.len(), cell % LINE.0.len()].map(|node| 2.0 * LINE.0[node].0 - 1.0).into()
}

/// By Boole's rule, which shares no node with the rules above.
pub fn integral(f: Sampled, from: f64, to: f64) -> Option<f64> {
    let width = (to - from) / 64.0;
    let at = |panel: i32, quarter: i32| Some(f(from + width * (f64::from(panel) + f64::from(quarter) / 4.0))?[0]);
    let parts = (0..64).flat_map(|panel| (0..).zip([7.0, 32.0, 12.0, 32.0, 7.0]).map(move |node| (panel, node)));
    parts.map(|(panel, (quarter, weight))| Some(at(panel, quarter)? * weight * width / 90.0)).sum()
}

/// The `a` for which it grows like `w^-a` towards 0, or 0 if it is bounded there.
fn order(f: Sampled) -> Option<f64> {
    let size = |outcome| Some((1.0 + f(outcome)?.amax()).ln());
    Some((size(1e-40)? - size(1e-20)?) / 1e20_f64.ln())
}

impl Quadrature {
    /// The values at the nodes, if it is a random variable. One that jumps about, even beyond 1, is not Borel.
    fn values(&self, f: Sampled) -> Option<Vec<Matrix>> {
        let is_steady = |w: f64| f(w).zip(f(w + 1e-7)).is_none_or(|(a, b)| (a - b).amax() < 1e-2);
        self.0
            .iter()
            .rev()
            .take(3)
            .map(|(w, _)| *w)
            .chain([1.01])
            .all(is_steady)
            .then(|| self.0.iter().map(|(w, _)| f(*w)).collect())?
    }

    pub fn is_lebesgue(&self, f: Sampled, r: f64) -> bool {
        let most = if r == 0.0 { ORDER_ERROR } else { r - ORDER_ERROR };
        r >= 0.0 && order(f).is_some_and(|order| order < most) && self.values(f).is_some()
    }

    pub fn mean(&self, f: Sampled) -> Option<Matrix> {
        order(f).filter(|order| *order < 1.0 - ORDER_ERROR)?;
        self.values(f)?.into_iter().zip(&self.0).map(|(value, (_, weight))| value * *weight).reduce(|a, b| a + b)
    }

    /// It is exact for a step function.
    pub fn peak(&self, f: Sampled) -> Option<f64> {
        self.values(f).filter(|_| self.is_lebesgue(f, 0.0))?.iter().map(Matrix::norm).reduce(f64::max)
    }
}

/// A step function on the quarters of (0, 1), times `(4*w)^-order` on the first. A hole is the last quarter.
#[derive(Clone, Debug)]
pub struct Singular {
    pub steps: [Matrix; 4],
    pub order: f64,
    pub flaw: Option<Flaw>,
}

impl Map for Singular {
    fn at(&self, outcome: &Matrix) -> Option<Value> {
        let quarter = ((4.0 * outcome[0]) as usize).min(3);
        let pole = if quarter == 0 && outcome[0] > 0.0 { (4.0 * outcome[0]).powf(-self.order) } else { 1.0 };
        let factor = match self.flaw {
            Some(Flaw::Hole) if quarter == 3 => return None,
            Some(Flaw::Wild) if quarter > 0 => noise(outcome),
            _ => pole,
        };
        Some(Value::Matrix(&self.steps[quarter] * factor))
    }

    /// A wild multiple of 0 is tame.
    fn is_borel(&self) -> bool {
        self.flaw != Some(Flaw::Wild) || self.steps[1..].iter().all(|step| step.amax() == 0.0)
    }
}
