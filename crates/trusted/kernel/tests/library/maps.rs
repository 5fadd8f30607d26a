//! Functions and sets of vectors, and random variables. Their properties are known in closed form, and so do not
//! depend on the library's definitions.

use std::fmt::Debug;

use crate::domains::Region;
use crate::fields::Formula;
use crate::model::{Model, are_close, halves};
use crate::operators::Operator;
use crate::values::{Matrix, Set, Value, eigenvectors, norm};

/// A step that shows a slope, and one that shows how a function grows.
pub const NEAR: f64 = 1.0 / 1024.0;
const FAR: f64 = 256.0;
/// One outcome in each quarter of (0, 1).
pub const MIDDLES: [f64; 4] = [0.125, 0.375, 0.625, 0.875];

pub trait Map: Debug {
    fn at(&self, x: &Matrix) -> Option<Value>;

    /// Whether it has a property with these arguments, if there is a closed form for that.
    fn has(&self, _property: &str, _args: &[Value]) -> Option<bool> {
        None
    }

    /// Points at which a false statement about it is likely to fail.
    fn points(&self, _: &Model) -> Vec<Matrix> {
        Vec::new()
    }

    fn gradient(&self, _: &Matrix) -> Option<Matrix> {
        None
    }

    fn prox(&self, _step: f64, _: &Matrix) -> Option<Matrix> {
        None
    }

    fn projection(&self, _: &Matrix) -> Option<Matrix> {
        None
    }

    /// For each coordinate, where its formula changes.
    fn seams(&self) -> Option<Matrix> {
        None
    }

    /// The factors of a product of sets.
    fn sides(&self) -> Option<&[Set]> {
        None
    }

    fn region(&self) -> Option<&Region> {
        None
    }

    /// The entries of a function on a region.
    fn formulas(&self) -> Option<&[Formula]> {
        None
    }

    fn operator(&self) -> Option<&Operator> {
        None
    }

    fn is_borel(&self) -> bool {
        true
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    /// It stands for a function that is not Borel, and is not bounded below near any point unless it is random.
    Wild,
    /// It lacks some values.
    Hole,
    /// It grows like 1/x towards 0.
    Pole,
}

/// What makes a function look wild at the points that are tried.
pub fn noise(x: &Matrix) -> f64 {
    (1e7 * x.sum()).sin()
}

fn at_most(a: f64, b: f64) -> bool {
    a < b || are_close(a, b)
}

fn column(entries: impl IntoIterator<Item = f64>) -> Matrix {
    let entries = Vec::from_iter(entries);
    Matrix::from_vec(entries.len(), 1, entries)
}

/// The points at a distance from `x` in one coordinate.
pub fn along_axes(x: &Matrix, distance: f64) -> impl Iterator<Item = Matrix> {
    let moved = move |axis, by| Matrix::from_fn(x.len(), 1, |row, _| x[row] + if row == axis { by } else { 0.0 });
    (0..x.len()).flat_map(move |axis| [moved(axis, distance), moved(axis, -distance)])
}

/// A function of a number that is 0 at a seam, and quadratic on the left of it and on the right.
#[derive(Debug)]
pub struct Piece {
    pub seam: f64,
    pub slopes: [f64; 2],
    pub curvatures: [f64; 2],
}

impl Piece {
    fn at(&self, t: f64) -> f64 {
        let (side, offset) = (usize::from(t >= self.seam), t - self.seam);
        (self.slopes[side] + self.curvatures[side] / 2.0 * offset) * offset
    }

    /// From the right.
    fn slope(&self, t: f64) -> f64 {
        let side = usize::from(t >= self.seam);
        self.slopes[side] + self.curvatures[side] * (t - self.seam)
    }

    fn has_kink(&self) -> bool {
        self.slopes[0] != self.slopes[1]
    }

    /// Where it is least in a set after adding `bend*t^2/2 - tilt*t`, or a far point if it has no least value.
    fn lowest(&self, bend: f64, tilt: f64, within: Option<&Set>) -> f64 {
        let flat = |side: usize| {
            (tilt - self.slopes[side] + self.curvatures[side] * self.seam) / (self.curvatures[side] + bend)
        };
        let cost = |t: &f64| self.at(*t) + (bend * t / 2.0 - tilt) * t;
        let candidates = [self.seam, flat(0), flat(1), -FAR, FAR].into_iter();
        let candidates = candidates.chain(halves(-8.0, if within.is_some() { 33 } else { 0 }));
        let allowed = candidates.filter(|t| t.is_finite() && within.is_none_or(|set| set.contains(*t)));
        allowed.min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(self.seam)
    }
}

/// The sum of a piece for each coordinate. A hole is the seam of the first.
#[derive(Debug)]
pub struct Separable {
    pub pieces: Vec<Piece>,
    pub flaw: Option<Flaw>,
}

impl Separable {
    fn each(&self, entry: impl Fn(usize, &Piece) -> f64) -> Matrix {
        column(self.pieces.iter().enumerate().map(|(i, piece)| entry(i, piece)))
    }

    fn plain(&self, x: &Matrix) -> f64 {
        self.each(|i, piece| piece.at(x[i])).sum()
    }

    /// If all are straight, the direction in which it is steepest, with that slope for its length.
    fn steepest(&self) -> Matrix {
        self.each(
            |_, Piece { slopes: [left, right], .. }| if left.abs() > right.abs() { -left.abs() } else { right.abs() },
        )
    }

    fn is_convex(&self, modulus: f64) -> bool {
        let is_convex = |piece: &Piece| piece.curvatures.iter().all(|curvature| at_most(modulus, *curvature));
        self.pieces.iter().all(|piece| piece.slopes[0] <= piece.slopes[1] && is_convex(piece))
    }
}

impl Map for Separable {
    fn at(&self, x: &Matrix) -> Option<Value> {
        match self.flaw {
            Some(Flaw::Wild) => Some(Value::Number(self.plain(x) + 100.0 * noise(x))),
            Some(_) if are_close(x[0], self.pieces[0].seam) => None,
            _ => Some(Value::Number(self.plain(x))),
        }
    }

    fn has(&self, property: &str, args: &[Value]) -> Option<bool> {
        let curvatures = || self.pieces.iter().flat_map(|piece| piece.curvatures);
        let is_differentiable = !self.pieces.iter().any(Piece::has_kink);
        let is_lowest = |x: Matrix, tilt: Matrix, within: Option<&[Set]>| {
            let lowest = self.each(|i, piece| piece.lowest(0.0, tilt[i], within.map(|sides| &sides[i])));
            at_most(self.plain(&x) - tilt.dot(&x), self.plain(&lowest) - tilt.dot(&lowest))
        };
        let level = self.each(|_, _| 0.0);
        Some(match (property, args) {
            _ if self.flaw == Some(Flaw::Hole) => return None,
            _ if self.flaw.is_some() => false,
            ("differentiable", _) => is_differentiable,
            ("strongly_convex", [_, modulus]) => self.is_convex(modulus.number()),
            ("smooth", [_, bound]) => is_differentiable && curvatures().all(|own| at_most(own.abs(), bound.number())),
            ("lipschitz", [_, bound]) => {
                curvatures().all(|own| own == 0.0) && at_most(self.steepest().norm(), bound.number())
            }
            ("subgradient", [g, _, x]) => is_lowest(x.matrix(), g.matrix(), None),
            ("minimizes", [x, _]) => is_lowest(x.matrix(), level, None),
            ("minimizes_on", [x, _, Value::Map(set)]) => {
                set.at(&x.matrix())?.truth() && is_lowest(x.matrix(), level, set.sides())
            }
            _ => panic!("there is no closed form for `{property}`"),
        })
    }

    fn points(&self, model: &Model) -> Vec<Matrix> {
        let seams = self.each(|_, piece| piece.seam);
        let mut points = vec![self.each(|_, piece| piece.lowest(0.0, 0.0, None)), &seams + self.steepest()];
        for x in model.vectors(seams.len()) {
            points.push(self.each(|i, piece| piece.slope(x[i])));
            points.push(self.each(|i, piece| piece.lowest(0.0, x[i], None)));
        }
        for sides in model.maps().filter_map(Map::sides) {
            points.push(self.each(|i, piece| piece.lowest(0.0, 0.0, Some(&sides[i]))));
        }
        points.extend(along_axes(&seams, NEAR).chain(along_axes(&seams, FAR)));
        points.push(seams);
        points
    }

    fn gradient(&self, x: &Matrix) -> Option<Matrix> {
        let is_kink = |(piece, t): (&Piece, &f64)| piece.has_kink() && are_close(*t, piece.seam);
        let exists = self.is_borel() && self.at(x).is_some() && !self.pieces.iter().zip(x).any(is_kink);
        exists.then(|| self.each(|i, piece| piece.slope(x[i])))
    }

    fn prox(&self, step: f64, x: &Matrix) -> Option<Matrix> {
        let exists = self.flaw.is_none() && self.is_convex(0.0) && !at_most(step, 0.0);
        exists.then(|| self.each(|i, piece| piece.lowest(1.0 / step, x[i] / step, None)))
    }

    fn seams(&self) -> Option<Matrix> {
        Some(self.each(|_, piece| piece.seam))
    }

    fn is_borel(&self) -> bool {
        self.flaw != Some(Flaw::Wild)
    }
}

#[derive(Debug)]
pub struct Affine {
    pub linear: Matrix,
    pub shift: Matrix,
    pub is_wild: bool,
}

impl Affine {
    /// The matrix of the form `dot(A*v, v) - beta*norm(A*v)^2`.
    fn form(&self, beta: f64) -> Matrix {
        (&self.linear + self.linear.transpose()) / 2.0 - self.linear.tr_mul(&self.linear) * beta
    }
}

impl Map for Affine {
    fn at(&self, x: &Matrix) -> Option<Value> {
        let noise = if self.is_wild { noise(x) } else { 0.0 };
        Some(Value::Matrix((&self.linear * x + &self.shift).add_scalar(noise)))
    }

    fn has(&self, property: &str, args: &[Value]) -> Option<bool> {
        let (constant, least) = (args[1].number(), |beta| self.form(beta).symmetric_eigenvalues().min());
        Some(match property {
            _ if self.is_wild => false,
            "lipschitz" => at_most(norm(&self.linear), constant),
            "strongly_monotone" => at_most(constant, least(0.0)),
            "cocoercive" => at_most(0.0, least(constant)),
            _ => panic!("there is no closed form for `{property}`"),
        })
    }

    fn points(&self, model: &Model) -> Vec<Matrix> {
        let mut points = eigenvectors(&self.linear.tr_mul(&self.linear));
        for beta in model.numbers().chain([0.0]).filter(|_| self.linear.is_square()) {
            points.extend(eigenvectors(&self.form(beta)));
        }
        points
    }

    fn is_borel(&self) -> bool {
        !self.is_wild
    }
}

/// A product of sets of numbers.
#[derive(Debug)]
pub struct Product(pub Vec<Set>);

fn members(side: &Set) -> Vec<f64> {
    halves(-8.0, 33).filter(|t| side.contains(*t)).collect()
}

impl Map for Product {
    fn at(&self, x: &Matrix) -> Option<Value> {
        let snapped = |t: f64| Some((2.0 * t).round() / 2.0).filter(|half| are_close(*half, t)).unwrap_or(t);
        Some(Value::Truth(self.0.iter().zip(x).all(|(side, t)| side.contains(snapped(*t)))))
    }

    fn has(&self, property: &str, _: &[Value]) -> Option<bool> {
        if property == "subspace" {
            let is_line = |side: &Set| side.step.is_none() && side.lower.is_infinite() && side.upper.is_infinite();
            let is_empty = |side: &Set| members(side).is_empty();
            return Some(
                self.0.iter().any(is_empty) || self.0.iter().all(|side| is_line(side) || members(side) == [0.0]),
            );
        }
        assert_eq!(property, "convex_set");
        let is_convex =
            |side: &Set| if side.step.is_some() { members(side).len() == 1 } else { side.lower <= side.upper };
        Some(self.0.iter().all(is_convex))
    }

    /// Two neighbouring members, the point between them, and points on the axes that only a whole line has.
    fn points(&self, _: &Model) -> Vec<Matrix> {
        let member =
            |count| column(self.0.iter().map(|side| members(side).into_iter().take(count).next_back().unwrap_or(0.0)));
        let origin = Matrix::zeros(self.0.len(), 1);
        along_axes(&origin, 4.25).chain([member(1), member(2), (member(1) + member(2)) / 2.0]).collect()
    }

    fn projection(&self, x: &Matrix) -> Option<Matrix> {
        let nearest = |(side, t): (&Set, &f64)| match side.step {
            Some(_) => members(side)[0],
            None => t.clamp(side.lower, side.upper),
        };
        self.has("convex_set", &[])?.then(|| column(self.0.iter().zip(x).map(nearest)))
    }

    fn sides(&self) -> Option<&[Set]> {
        Some(&self.0)
    }
}

/// A function of the outcome with one value on each quarter of (0, 1). A hole is the last quarter.
#[derive(Debug)]
pub struct Random {
    pub steps: [Matrix; 4],
    pub flaw: Option<Flaw>,
}

impl Map for Random {
    fn at(&self, outcome: &Matrix) -> Option<Value> {
        let quarter = ((4.0 * outcome[0]) as usize).min(3);
        let value = &self.steps[quarter];
        Some(Value::Matrix(match self.flaw {
            Some(Flaw::Wild) => value.add_scalar(noise(outcome)),
            Some(Flaw::Hole) if quarter == 3 => return None,
            Some(Flaw::Pole) if quarter == 0 && outcome[0] > 0.0 => value / (4.0 * outcome[0]),
            _ => value.clone(),
        }))
    }

    fn is_borel(&self) -> bool {
        self.flaw != Some(Flaw::Wild)
    }
}
