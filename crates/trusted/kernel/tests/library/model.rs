//! An interpreter of terms in finite dimension, which shares no arithmetic and no rule with the kernel.
//!
//! It works in doubles. Models are made of small half-integers and what one operation makes of them, so two values
//! either agree to rounding or differ by far more than `TOLERANCE`.

use std::rc::Rc;

use lemmacheck_kernel::formula::{Fold, General, Op, Sort, Space, Spatial, Symbol, Term};
use lemmacheck_kernel::number::{Binary, Unary};

use crate::maps::{MIDDLES, Map, NEAR, along_axes};
use crate::outcomes::{Quadrature, integral};
use crate::values::{Matrix, Value, eigenvectors, exponential, inverse, norm};

const TOLERANCE: f64 = 1e-9;
/// From here on, every function that is drawn has period 2 to rounding, or else grows.
const FAR: f64 = 64.0;
/// A number that stands for all that are just above 0.
const TINY: f64 = 1.0 / 65536.0;

/// A dimension for each named space, and a value for each variable.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub dimensions: Vec<usize>,
    pub values: Vec<(Term, Value)>,
    /// Whether its functions of a number are random variables.
    pub is_random: bool,
    /// How means are taken, unless all its random variables are step functions.
    pub quadrature: Option<&'static Quadrature>,
    /// What a quantifier over functions ranges over: real functions on a domain, each with its gradient.
    pub functions: Vec<[Value; 2]>,
}

/// The values of a closed body's parameters. One that was captured may have none.
type Parameters<'a> = &'a [Option<Value>];

pub fn are_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= TOLERANCE * (1.0 + a.abs() + b.abs())
}

pub fn are_same(a: &Matrix, b: &Matrix) -> bool {
    (a - b).amax() <= TOLERANCE * (1.0 + a.amax() + b.amax())
}

fn integer(x: f64) -> Option<i32> {
    are_close(x, x.round()).then_some(x.round() as i32)
}

pub fn halves(from: f64, count: i32) -> impl Iterator<Item = f64> {
    (0..count).map(move |step| from + f64::from(step) / 2.0)
}

fn unary(function: Unary, x: f64) -> Option<f64> {
    let is_zero = are_close(x, 0.0);
    match function {
        Unary::Abs => Some(x.abs()),
        Unary::Exp => Some(x.exp()),
        Unary::Sqrt => (x > 0.0 || is_zero).then(|| x.abs().sqrt()),
        Unary::Ln => (x > 0.0).then(|| x.ln()),
        _ => panic!("the interpreter lacks {function:?}"),
    }
}

fn binary(function: Binary, x: f64, y: f64) -> Option<f64> {
    let is_zero = are_close(x, 0.0);
    match (function, integer(y)) {
        (Binary::Div, _) => (!are_close(y, 0.0)).then(|| x / y),
        (Binary::Min, _) => Some(x.min(y)),
        (Binary::Max, _) => Some(x.max(y)),
        (Binary::Xlogy, _) => (is_zero || y > 0.0).then(|| if is_zero { 0.0 } else { x * y.ln() }),
        (Binary::Pow, Some(k)) => (k >= 0 || !is_zero).then(|| x.powi(k)),
        (Binary::Pow, None) if is_zero => (y > 0.0).then_some(0.0),
        (Binary::Pow, None) => (x > 0.0).then(|| x.powf(y)),
        _ => panic!("the interpreter lacks {function:?}"),
    }
}

/// For two lists of equally likely values.
fn are_independent(x: &[Matrix], y: &[Matrix]) -> bool {
    let outcomes = || 0..x.len();
    outcomes().flat_map(|i| outcomes().map(move |j| (i, j))).all(|(i, j)| {
        let (first, second) = (|k: &usize| are_same(&x[*k], &x[i]), |k: &usize| are_same(&y[*k], &y[j]));
        let both = outcomes().filter(first).filter(second).count();
        both * x.len() == outcomes().filter(first).count() * outcomes().filter(second).count()
    })
}

impl Model {
    pub fn size(&self, space: Space) -> usize {
        match space {
            Space::Line => 1,
            Space::Fixed(size) => size as usize,
            Space::Named(name) => self.dimensions[name as usize],
        }
    }

    pub fn named(&self, name: &str) -> &Value {
        &self.values.iter().find(|(variable, _)| variable.name() == Some(name)).expect(name).1
    }

    /// `None` where the term has no value.
    pub fn value(&self, term: &Term) -> Option<Value> {
        self.at(term, &[])
    }

    pub fn holds(&self, condition: &Term) -> bool {
        self.holds_at(condition, &[])
    }

    /// Unlike `at`, this can stop at the first instance that fails.
    fn holds_at(&self, condition: &Term, parameters: Parameters) -> bool {
        match (condition.op(), condition.args()) {
            (Op::And, [a, b]) => self.holds_at(a, parameters) && self.holds_at(b, parameters),
            (Op::General(General::Symbol(Symbol::All)), [range, body]) => {
                self.instances(range, body, parameters).all(|instance| instance == Some(true))
            }
            _ => matches!(self.at(condition, parameters), Some(Value::Truth(true))),
        }
    }

    fn at(&self, term: &Term, parameters: Parameters) -> Option<Value> {
        let args = term.args();
        let arg = |position: usize| self.at(&args[position], parameters);
        let number = |position| arg(position).map(|value| value.number());
        let matrix = |position| arg(position).map(|value| value.matrix());
        let truth = |position| arg(position).map(|value| value.truth());
        let map = |position| if let Some(Value::Map(map)) = arg(position) { map } else { panic!("no map in {term}") };
        let is_scalar = || args.iter().all(Term::is_number);
        let value = match term.op() {
            Op::Number(value) => Value::Number(value.to_f64().value()),
            Op::Variable { .. } | Op::General(General::Variable { .. }) => {
                self.values.iter().find(|(variable, _)| variable == term).expect("a declared variable").1.clone()
            }
            Op::Parameter(index) | Op::General(General::Parameter(index, _)) => parameters[*index as usize].clone()?,
            Op::Pi => Value::Number(std::f64::consts::PI),
            Op::Undefined => return None,
            Op::Neg if is_scalar() => Value::Number(-number(0)?),
            Op::Add if is_scalar() => Value::Number(number(0)? + number(1)?),
            Op::Sub if is_scalar() => Value::Number(number(0)? - number(1)?),
            Op::Mul if is_scalar() => Value::Number(number(0)? * number(1)?),
            Op::Neg => Value::Matrix(-matrix(0)?),
            Op::Add => Value::Matrix(matrix(0)? + matrix(1)?),
            Op::Sub => Value::Matrix(matrix(0)? - matrix(1)?),
            Op::Mul if args[0].is_number() => Value::Matrix(matrix(1)? * number(0)?),
            Op::Mul => Value::Matrix(matrix(0)? * matrix(1)?),
            Op::Unary(function) => Value::Number(unary(*function, number(0)?)?),
            Op::Binary(function) => Value::Number(binary(*function, number(0)?, number(1)?)?),
            Op::If => arg(if truth(0)? { 1 } else { 2 })?,
            Op::Fold(fold, body) => self.fold(*fold, body, args, parameters)?,
            Op::Truth(value) => Value::Truth(*value),
            Op::Compare(signs) => Value::Truth(match (number(0)?, number(1)?) {
                (a, b) if are_close(a, b) => signs.zero,
                (a, b) if a < b => signs.negative,
                _ => signs.positive,
            }),
            Op::IsInteger => Value::Truth(integer(number(0)?).is_some()),
            Op::Not => Value::Truth(!truth(0)?),
            Op::And => Value::Truth(truth(0)? && truth(1)?),
            Op::Or => Value::Truth(truth(0)? || truth(1)?),
            Op::Holds => Value::Truth(self.holds_at(&args[0], parameters)),
            Op::Defined => Value::Truth(arg(0).is_some()),
            Op::General(General::Lambda(_, body)) => Value::Closure(body.clone(), (0..args.len()).map(arg).collect()),
            Op::General(General::Zero(rows, columns)) => {
                Value::Matrix(Matrix::zeros(self.size(*rows), self.size(*columns)))
            }
            Op::General(General::In(space, spatial)) => self.spatial(self.size(*space), *spatial, || arg(0))?,
            Op::General(General::Symbol(symbol)) => match symbol {
                Symbol::Apply => self.apply(&arg(0)?, (1..args.len()).map(arg).collect::<Option<_>>()?)?,
                Symbol::All => {
                    let mut instances = self.instances(&args[0], &args[1], parameters);
                    Value::Truth(instances.try_fold(true, |so_far, instance| Some(instance? && so_far))?)
                }
                Symbol::Transpose => Value::Matrix(matrix(0)?.transpose()),
                Symbol::Dot => Value::Number(matrix(0)?.dot(&matrix(1)?)),
                Symbol::Same => Value::Truth(are_same(&matrix(0)?, &matrix(1)?)),
                Symbol::Norm => Value::Number(norm(&matrix(0)?)),
                Symbol::Trace => Value::Number(matrix(0)?.trace()),
                Symbol::Inverse => Value::Matrix(inverse(&matrix(0)?)?),
                Symbol::Exp => Value::Matrix(exponential(&matrix(0)?)),
                Symbol::Power => {
                    let (base, k) = (matrix(0)?, integer(number(1)?)?);
                    let factor = if k < 0 { inverse(&base)? } else { base };
                    let identity = Matrix::identity(factor.nrows(), factor.nrows());
                    Value::Matrix((0..k.abs()).fold(identity, |power, _| power * &factor))
                }
                Symbol::Limit => Value::Matrix(self.limit(&arg(0)?, &arg(1)?)?),
                Symbol::Supremum => {
                    let (range, f) = (arg(0)?, arg(1)?);
                    let mut points = self.points(&args[0].sort().signature().unwrap().0[0]);
                    points.retain(|point| self.apply(&range, vec![point.clone()]).is_some_and(|inside| inside.truth()));
                    let values = points.into_iter().map(|point| Some(self.apply(&f, vec![point])?.number()));
                    Value::Number(values.collect::<Option<Vec<_>>>()?.into_iter().reduce(f64::max)?)
                }
                Symbol::Gradient => Value::Matrix(map(0).gradient(&matrix(1)?)?),
                Symbol::Differentiable => Value::Truth(map(0).has("differentiable", &[])?),
                Symbol::Prox => Value::Matrix(map(0).prox(number(1)?, &matrix(2)?)?),
                Symbol::Projection => Value::Matrix(map(0).projection(&matrix(1)?)?),
                Symbol::Borel => Value::Truth(map(0).is_borel()),
                Symbol::Mean => Value::Matrix(self.mean(&arg(0)?)?),
                Symbol::Independent => Value::Truth(are_independent(&self.steps(&arg(0)?)?, &self.steps(&arg(1)?)?)),
                Symbol::Domain => Value::Truth(map(0).region().unwrap().is_domain()),
                Symbol::Volume => Value::Number(map(0).region().unwrap().volume()),
                Symbol::Poincare => Value::Number(map(0).region().unwrap().poincare()),
                Symbol::Chart => map(0).region().unwrap().chart(),
                Symbol::Lebesgue => {
                    Value::Truth(self.quadrature.unwrap().is_lebesgue(&self.sampled(&arg(0)?), number(1)?))
                }
                Symbol::Peak => Value::Number(self.quadrature.unwrap().peak(&self.sampled(&arg(0)?))?),
                Symbol::Sobolev => {
                    let jet = Vec::from_iter((2..args.len()).map(map));
                    let formulas = Vec::from_iter(jet.iter().map(|f| f.formulas().unwrap()));
                    let is_sobolev = map(0).region().unwrap().is_sobolev(number(1)? != 0.0, &formulas);
                    Value::Truth(is_sobolev && jet.iter().all(|f| f.is_borel()))
                }
                Symbol::SelfAdjoint => Value::Truth(map(0).operator().unwrap().defect.is_none()),
                Symbol::Calculus => Value::Matrix(map(0).operator().unwrap().calculus(&*map(1))?),
                Symbol::Smooth | Symbol::Partial => panic!("the interpreter lacks {symbol:?}"),
            },
            Op::General(General::Property("box")) => {
                let (a, b) = (number(1)?, number(2)?);
                Value::Truth(matrix(3)?.iter().all(|t| a < *t && *t < b))
            }
            Op::General(General::Property("eventually")) => {
                let has = |set: &Value, x: f64| self.apply(set, vec![Value::Number(x)]).map(|inside| inside.truth());
                let (range, set) = (arg(0)?, arg(1)?);
                Value::Truth(halves(FAR, 5).all(|x| has(&range, x) != Some(true) || has(&set, x) == Some(true)))
            }
            Op::General(General::Property(name)) => {
                let values: Vec<Value> = (0..args.len()).map(arg).collect::<Option<_>>()?;
                match values.iter().find_map(Value::map).expect("a function or a set").has(name, &values) {
                    Some(truth) => Value::Truth(truth),
                    None => self.at(&term.meaning().expect("a definition"), parameters)?,
                }
            }
            op => panic!("the interpreter lacks {op:?}"),
        };
        Some(if term.is_number() { Value::Number(value.number()) } else { value })
    }

    fn spatial(&self, size: usize, spatial: Spatial, arg: impl Fn() -> Option<Value>) -> Option<Value> {
        Some(match spatial {
            Spatial::Identity => Value::Matrix(Matrix::identity(size, size)),
            Spatial::Dimension => Value::Number(size as f64),
            Spatial::Basis => {
                let index = integer(arg()?.number()).filter(|index| (1..=size as i32).contains(index))?;
                Value::Matrix(Matrix::from_fn(size, 1, |row, _| f64::from(row as i32 + 1 == index)))
            }
            Spatial::Table => {
                let entry = |index| Some(self.apply(&arg()?, vec![Value::Number(index as f64)])?.number());
                Value::Matrix(Matrix::from_vec(size, 1, (1..=size).map(entry).collect::<Option<_>>()?))
            }
        })
    }

    fn apply(&self, function: &Value, arguments: Vec<Value>) -> Option<Value> {
        match function {
            Value::Function(function) => function.at(arguments[0].number()).map(Value::Number),
            Value::Curve(entries) => {
                let entries: Vec<f64> =
                    entries.iter().map(|entry| entry.at(arguments[0].number())).collect::<Option<_>>()?;
                Some(Value::Matrix(Matrix::from_vec(entries.len(), 1, entries)))
            }
            Value::Set(set) => Some(Value::Truth(set.contains(arguments[0].number()))),
            Value::Map(map) => map.at(&arguments[0].matrix()),
            Value::Closure(body, captured) => {
                self.at(body, &Vec::from_iter(arguments.into_iter().map(Some).chain(captured.iter().cloned())))
            }
            other => panic!("{other:?} is no function"),
        }
    }

    /// A function of a number, with its values as matrices.
    fn sampled(&self, function: &Value) -> impl Fn(f64) -> Option<Matrix> {
        move |x| Some(self.apply(function, vec![Value::Number(x)])?.matrix())
    }

    fn fold(&self, fold: Fold, body: &Term, args: &[Term], parameters: Parameters) -> Option<Value> {
        let end = |position: usize| Some(self.at(&args[position], parameters)?.number());
        let captured: Rc<[_]> = args[2..].iter().map(|arg| self.at(arg, parameters)).collect();
        let function = Value::Closure(body.clone(), captured);
        if fold == Fold::Integral {
            return integral(&self.sampled(&function), end(0)?, end(1)?).map(Value::Number);
        }
        assert!(fold.is_discrete(), "the interpreter lacks {fold:?}");
        let mut terms = (integer(end(0)?)?..=integer(end(1)?)?)
            .map(|index| self.apply(&function, vec![Value::Number(index.into())]));
        Some(match fold {
            Fold::ForAll => Value::Truth(terms.all(|term| term.is_some_and(|term| term.truth()))),
            Fold::Sum if !body.is_number() => {
                let zero = self.value(&body.zero_like())?.matrix();
                Value::Matrix(terms.try_fold(zero, |sum, term| Some(sum + term?.matrix()))?)
            }
            _ => {
                let numbers = terms.map(|term| Some(term?.number())).collect::<Option<Vec<_>>>()?.into_iter();
                Value::Number(match fold {
                    Fold::Sum => numbers.sum(),
                    Fold::Product => numbers.product(),
                    _ => numbers.reduce(f64::max)?,
                })
            }
        })
    }

    /// The condition at each of `points` that lies in the range.
    fn instances(&self, range: &Term, body: &Term, parameters: Parameters) -> impl Iterator<Item = Option<bool>> {
        let points = self.points(&range.sort().signature().unwrap().0[0]);
        let [range, body] = [range, body].map(|function| self.at(function, parameters).unwrap());
        let truth = |function: &Value, point| self.apply(function, vec![point]).map(|value| value.truth());
        points
            .into_iter()
            .filter_map(move |point| (truth(&range, point.clone()) == Some(true)).then(|| truth(&body, point)))
    }

    /// The points that stand for a whole sort. For numbers they cover all that a drawn function or set does. For
    /// vectors they include those where ‖Av‖ and ⟨v, Av⟩ are extreme, for each matrix A of the model. For matrices they
    /// are only the model's own, and those with one such vector in every column. Each map adds its own points.
    fn points(&self, sort: &Sort) -> Vec<Value> {
        let own = self.values.iter().filter(|(variable, _)| variable.sort() == sort).map(|(_, value)| value.clone());
        if let Some((_, values)) = sort.signature() {
            return self.functions.iter().map(|pair| pair[usize::from(*values != Sort::NUMBER)].clone()).collect();
        } else if let Some(quadrature) = self.quadrature.filter(|_| *sort == Sort::NUMBER) {
            return quadrature.0.iter().map(|(outcome, _)| *outcome).chain([0.0, 1.0]).map(Value::Number).collect();
        } else if *sort == Sort::NUMBER {
            let mut numbers = Vec::from_iter(halves(-4.0, 22).chain(halves(FAR, 5)).chain([TINY]));
            numbers.extend(MIDDLES.iter().filter(|_| self.is_random));
            // Where the line x + t*v meets a seam.
            for seams in self.maps().filter_map(Map::seams) {
                for (x, v) in self.vectors(seams.len()).flat_map(|x| self.vectors(x.len()).map(move |v| (x, v))) {
                    numbers.extend((&seams - x).component_div(v).iter().filter(|t| t.is_finite()));
                }
            }
            numbers.extend(self.roots());
            numbers.extend(self.maps().filter_map(Map::operator).flat_map(|own| &own.pairs).map(|(t, _)| t));
            return own.chain(numbers.into_iter().map(Value::Number)).collect();
        }
        let (rows, columns) = sort.spaces().expect("a range of numbers, vectors or matrices");
        let (size, ones) = (self.size(rows), Matrix::from_element(1, self.size(columns), 1.0));
        let mut vectors = eigenvectors(&Matrix::identity(size, size));
        vectors.extend([Matrix::zeros(size, 1), Matrix::from_fn(size, 1, |row, _| 2.0 - 3.0 * row as f64)]);
        for matrix in self.matrices().filter(|matrix| matrix.ncols() == size) {
            vectors.extend(eigenvectors(&matrix.tr_mul(matrix)));
            if matrix.is_square() {
                vectors.extend(eigenvectors(&(matrix + matrix.transpose())));
            }
        }
        for map in self.maps() {
            vectors.extend(map.points(self).into_iter().filter(|point| point.len() == size));
        }
        if self.maps().next().is_some() {
            vectors.extend(self.vectors(size).flat_map(|x| along_axes(x, NEAR)));
        }
        // A set is told from a ball on its sphere, and beyond it.
        if self.values.iter().any(|(set, _)| set.sort().signature().is_some_and(|(_, to)| *to == Sort::Condition)) {
            let radii = Vec::from_iter(self.numbers().flat_map(|radius| [radius, radius + 1.0]));
            vectors
                .extend(self.vectors(size).flat_map(|x| radii.iter().flat_map(move |radius| along_axes(x, *radius))));
        }
        for map in self.maps() {
            vectors.extend(Vec::from_iter(vectors.iter().chain(self.vectors(size)).filter_map(|x| map.projection(x))));
        }
        own.chain(vectors.into_iter().map(|vector| Value::Matrix(vector * &ones))).collect()
    }

    /// Where each function with numbers for values changes its sign on the segment from `x` to `x + v`.
    fn roots(&self) -> Vec<f64> {
        let mut found = Vec::new();
        for (map, size) in self.maps().filter_map(|map| Some((map, map.seams()?.len()))) {
            for (x, v) in self.vectors(size).flat_map(|x| self.vectors(size).map(move |v| (x, v))) {
                let at = |t: f64| map.at(&(x + v * t)).map_or(f64::NAN, |value| value.number());
                let halved = |(low, high): (f64, f64), _| match low.midpoint(high) {
                    middle if at(middle) * at(0.0) > 0.0 => (middle, high),
                    middle => (low, middle),
                };
                found.extend((at(0.0) * at(1.0) < 0.0).then(|| (0..50).fold((0.0, 1.0), halved).1));
            }
        }
        found
    }

    pub fn maps(&self) -> impl Iterator<Item = &dyn Map> {
        self.values.iter().filter_map(|(_, value)| value.map())
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.values.iter().filter(|(variable, _)| variable.is_number()).map(|(_, value)| value.number())
    }

    pub fn vectors(&self, size: usize) -> impl Iterator<Item = &Matrix> {
        self.matrices().filter(move |matrix| matrix.shape() == (size, 1))
    }

    /// The value of a random variable on each quarter. A function that jumps about within one is taken not to be Borel.
    fn steps(&self, function: &Value) -> Option<Vec<Matrix>> {
        let at = self.sampled(function);
        let step = |middle: &f64| at(middle + 1e-7).and_then(|near| at(*middle).filter(|x| (x - near).amax() < 1e-3));
        MIDDLES.iter().map(step).collect()
    }

    fn mean(&self, function: &Value) -> Option<Matrix> {
        if let Some(quadrature) = self.quadrature {
            return quadrature.mean(&self.sampled(function));
        }
        // A step function that is drawn is bounded, or has a pole at 0 and so no mean.
        let is_bounded = self.apply(function, vec![Value::Number(1e-12)])?.matrix().amax() < 1e6;
        self.steps(function)?.into_iter().reduce(|a, b| a + b).map(|sum| sum / 4.0).filter(|_| is_bounded)
    }

    /// The values of the vectors and the matrices.
    pub fn matrices(&self) -> impl Iterator<Item = &Matrix> {
        self.values.iter().filter_map(|(_, value)| if let Value::Matrix(matrix) = value { Some(matrix) } else { None })
    }

    fn limit(&self, range: &Value, function: &Value) -> Option<Matrix> {
        let at = |function, x: f64| self.apply(function, vec![Value::Number(x)]);
        let far = halves(FAR, 8).filter(|x| at(range, *x).is_some_and(|inside| inside.truth()));
        let values: Vec<Matrix> = far.map(|x| Some(at(function, x)?.matrix())).collect::<Option<_>>()?;
        values.last().filter(|last| values.iter().all(|value| are_same(value, last))).cloned()
    }
}
