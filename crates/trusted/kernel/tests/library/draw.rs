//! Random models. A value is often made from the others, so that equations and tight bounds among them are met.

use std::rc::Rc;

use lemmacheck_kernel::Claim;
use lemmacheck_kernel::formula::{Sort, Symbol, Term};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::maps::{Affine, Flaw, Map, Piece, Product, Random, Separable};
use crate::model::Model;
use crate::values::{Function, Matrix, Set, Value, eigenvectors, inverse, norm};

/// No value is larger, so that rounding errors stay small in a power or an exponential.
const LARGEST: f64 = 4.0;

pub struct Draw(Pcg64);

impl Draw {
    pub fn new(seed: u64) -> Draw {
        Draw(Pcg64::seed_from_u64(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    pub fn pick<T>(&mut self, among: impl IntoIterator<Item = T>) -> Option<T> {
        let mut among = Vec::from_iter(among);
        (!among.is_empty()).then(|| among.swap_remove(self.below(among.len())))
    }

    pub fn among<const N: usize, T: Copy>(&mut self, choices: [T; N]) -> T {
        choices[self.below(N)]
    }

    /// A half-integer from -2 to 2.
    pub fn small(&mut self) -> f64 {
        self.below(9) as f64 / 2.0 - 2.0
    }

    /// Values for the variables, which need not meet any range or hypothesis but the dimensions.
    pub fn model(&mut self, claim: &Claim) -> Model {
        let dimensions = claim.spaces.iter().map(|_| 1 + self.below(3)).collect();
        let parts = Term::subterms_of(claim.hypotheses.iter().chain([&claim.conclusion]));
        let is_random = parts.iter().any(|part| part.arguments_of(Symbol::Mean).is_some());
        let mut model = Model { dimensions, is_random, ..Model::default() };
        for variable in &claim.variables {
            let value = match claim.spaces.iter().position(|space| space.dimension.as_ref() == Some(&variable.term)) {
                Some(space) => Value::Number(model.dimensions[space] as f64),
                None => self.value(&variable.term, &model),
            };
            model.values.push((variable.term.clone(), value));
        }
        model
    }

    /// The model with a new value for one variable.
    pub fn neighbour(&mut self, model: &Model) -> Model {
        let (mut changed, position) = (model.clone(), self.below(model.values.len()));
        changed.values[position].1 = self.value(&model.values[position].0, model);
        changed
    }

    fn value(&mut self, variable: &Term, model: &Model) -> Value {
        match (variable.sort(), variable.sort().signature()) {
            _ if variable.is_integer() => Value::Number(self.below(7) as f64 - 3.0),
            _ if variable.is_number() => Value::Number(self.related_number(model).unwrap_or_else(|| self.small())),
            (Sort::Matrix(rows, columns), _) => {
                let shape = (model.size(*rows), model.size(*columns));
                let related = self.special_point(model).or_else(|| self.related_matrix(shape, model));
                let fitting = related.filter(|matrix| matrix.shape() == shape && matrix.amax() <= LARGEST);
                Value::Matrix(fitting.unwrap_or_else(|| self.matrix(shape)))
            }
            (_, Some(([argument], result))) if *argument != Sort::NUMBER || model.is_random => {
                let is_partial = !variable.at(&Term::fresh_of(argument)).is_total();
                Value::Map(self.map(argument, result, is_partial, model))
            }
            (_, Some(([Sort::NUMBER], &Sort::NUMBER))) => {
                let is_partial = !variable.at(&Term::zero()).is_total();
                Value::Function(self.function(is_partial, model))
            }
            (_, Some(([Sort::NUMBER], Sort::Condition))) => Value::Set(self.set()),
            (_, Some(([Sort::NUMBER], result))) if let Some(space) = result.column() => {
                let is_partial = !variable.at(&Term::zero()).is_total();
                Value::Curve((0..model.size(space)).map(|_| self.function(is_partial, model)).collect())
            }
            (sort, _) => panic!("there is no generator for `{variable}`, of the sort {sort}"),
        }
    }

    fn set(&mut self) -> Set {
        Set {
            lower: if self.below(2) == 0 { self.small() } else { f64::NEG_INFINITY },
            upper: if self.below(5) == 0 { self.small() } else { f64::INFINITY },
            step: [None, Some(1.0), Some(2.0)][self.below(3)],
        }
    }

    fn map(&mut self, argument: &Sort, result: &Sort, is_partial: bool, model: &Model) -> Rc<dyn Map> {
        let shape = |sort: &Sort| sort.spaces().map(|(rows, columns)| (model.size(rows), model.size(columns)));
        let (size, _) = shape(argument).unwrap();
        let flaw = match self.below(10) {
            0 => Some(Flaw::Wild),
            1 if is_partial => Some(Flaw::Hole),
            2 | 3 if *argument == Sort::NUMBER => Some(Flaw::Pole),
            _ => None,
        };
        match shape(result) {
            None if self.below(6) == 0 => {
                let line = [f64::NEG_INFINITY, f64::INFINITY];
                let sides = (0..size).map(|_| self.among([line, line, [0.0; 2], [0.0; 2], [1.0; 2]]));
                Rc::new(Product(sides.map(|[lower, upper]| Set { lower, upper, step: None }).collect()))
            }
            None => {
                let is_solid = self.below(4) > 0;
                let solid = |side: Set| if is_solid { Set { step: None, ..side } } else { side };
                Rc::new(Product((0..size).map(|_| solid(self.set())).collect()))
            }
            Some(shape) if *argument == Sort::NUMBER => {
                let values = [(); 4].map(|()| self.matrix(shape));
                let pattern = [[0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 0], [0, 1, 2, 3]][self.below(5)];
                Rc::new(Random { steps: pattern.map(|which| values[which].clone()), flaw })
            }
            Some(_) if *result == Sort::NUMBER => {
                let kinds = [(); 3].map(|()| self.below(3));
                Rc::new(Separable { pieces: (0..size).map(|_| self.piece(kinds)).collect(), flaw })
            }
            Some((rows, _)) => {
                let (linear, shift) = (self.matrix((rows, size)), self.matrix((rows, 1)));
                Rc::new(Affine { linear, shift, is_wild: flaw == Some(Flaw::Wild) })
            }
        }
    }

    /// The kinds are shared by all the pieces of a function, so that it is often convex, smooth or Lipschitz.
    fn piece(&mut self, [curved, kinked, tilted]: [usize; 3]) -> Piece {
        let curvatures = [self.small(), self.small()].map(|size| [0.0, size.abs(), size][curved]);
        let (slope, jump) = (if tilted == 0 { 0.0 } else { self.small() }, self.small() / 2.0);
        let jump = if kinked == 0 { jump } else { 0.0 };
        Piece { seam: self.small(), slopes: [slope - jump, slope + jump], curvatures }
    }

    /// A kink, a minimiser or a slope of a function, or a step from one vector along another.
    fn special_point(&mut self, model: &Model) -> Option<Matrix> {
        let map = self.pick(model.maps())?;
        let is_simple = |point: &Matrix| point.amax() <= LARGEST && point.iter().all(|entry| entry % 0.25 == 0.0);
        match self.below(4) {
            0 | 1 => self.pick(map.points(model).into_iter().filter(is_simple)),
            2 => {
                let x = self.pick(model.matrices())?;
                Some(x + self.pick(model.vectors(x.len()))? * self.pick(model.numbers())?).filter(is_simple)
            }
            _ => None,
        }
    }

    /// A matrix's norm, or its Rayleigh quotient at a vector.
    fn related_number(&mut self, model: &Model) -> Option<f64> {
        let matrix = self.pick(model.matrices())?;
        match self.below(3) {
            0 => Some(norm(matrix)),
            1 if matrix.is_square() => {
                let v = self.pick(model.matrices().filter(|v| v.shape() == (matrix.ncols(), 1) && v.norm() > 0.1))?;
                Some(v.dot(&(matrix * v)) / v.dot(v))
            }
            _ => None,
        }
    }

    /// A multiple, the transpose or the inverse of a matrix, or a singular vector or an eigenvector of it.
    fn related_matrix(&mut self, (rows, columns): (usize, usize), model: &Model) -> Option<Matrix> {
        let other = self.pick(model.matrices())?;
        match self.below(6) {
            0 => Some(other.clone()),
            1 => Some(other * self.small().round()),
            2 if columns > 1 => Some(other.transpose()),
            3 if other.is_square() && columns == rows => inverse(other),
            2 | 3 => {
                // A triangular matrix has its eigenvalues on the diagonal.
                let shift =
                    if other.is_square() { self.pick(other.diagonal().iter().copied().chain([0.0]))? } else { 0.0 };
                let shifted = other - Matrix::identity(other.nrows(), other.ncols()) * shift;
                self.pick(eigenvectors(&shifted.tr_mul(&shifted)))
            }
            _ => None,
        }
    }

    pub fn matrix(&mut self, (rows, columns): (usize, usize)) -> Matrix {
        let dense = Matrix::from_fn(rows, columns, |_, _| self.small());
        match self.below(10) {
            0 => Matrix::zeros(rows, columns),
            1 => Matrix::identity(rows, columns),
            2 => dense.lower_triangle(),
            3 => dense.columns(0, 1) * dense.rows(0, 1).map(f64::round),
            4 | 5 if rows == columns => dense.lower_triangle() + dense.lower_triangle().transpose(),
            6 if rows == columns => Matrix::from_fn(rows, rows, |i, j| f64::from(i == j && dense[(i, i)] >= 0.0)),
            _ => dense,
        }
    }

    fn function(&mut self, is_partial: bool, model: &Model) -> Rc<Function> {
        let others = model.values.iter().filter_map(|(_, value)| match value {
            Value::Function(function) if is_partial => Some(function.clone()),
            _ => None,
        });
        let base = self.pick(others).filter(|_| self.below(3) == 0).unwrap_or_else(|| self.plain_function());
        Rc::new(match self.below(10) {
            0 => Function::Abs(base),
            1 => Function::Except(self.small(), Some(self.small()), base),
            2 if is_partial => Function::Except(self.small(), None, base),
            3..=5 => Function::Affine(0.0, self.small().round(), base),
            6 | 7 => Function::Affine(self.small(), self.small().signum(), base),
            8 if is_partial && self.below(2) == 0 => Function::Until(self.small(), base),
            _ => return base,
        })
    }

    fn plain_function(&mut self) -> Rc<Function> {
        let mut steps = Vec::from_iter((0..6).map(|_| self.small()));
        Rc::new(match self.below(8) {
            0 | 1 => Function::Geometric,
            2 => Function::Growing,
            3 => Function::Alternating,
            4 => Function::Steps(vec![0.0]),
            5 => {
                steps.sort_by(f64::total_cmp);
                Function::Steps(steps.iter().map(|step| steps[5] - step).collect())
            }
            _ => Function::Steps(steps),
        })
    }
}
