//! For two data that meet the hypotheses of an extension theorem, a function is built that has its conclusion.
//!
//! That tests the formulas. That pairs suffice for any number of data rests on the sources.

use std::rc::Rc;

use lemmacheck_kernel::Claim;
use lemmacheck_kernel::formula::Term;
use lemmacheck_kernel::formula::functions::extension_variables;
use lemmacheck_kernel::library::{EXTENSIONS, Fact};

use crate::maps::{Affine, Map};
use crate::model::{Model, are_same};
use crate::seeds::seeds;
use crate::truth::{models, mutated};
use crate::values::{Matrix, Value};

const MODELS: usize = 60;

/// A point, and a slope and a value there.
type Datum = (Matrix, Matrix, f64);

/// `mu*norm(v)^2/2` plus the convex hull of two paraboloids, each given by its vertex and its height there.
#[derive(Debug)]
struct Envelope {
    mu: f64,
    curvature: f64,
    vertices: [(Matrix, f64); 2],
}

impl Envelope {
    fn new(mu: f64, curvature: f64, data: [Datum; 2]) -> Envelope {
        let vertices = data.map(|(x, g, a)| {
            let slope = g - &x * mu;
            (&x - &slope / curvature, a - mu / 2.0 * x.dot(&x) - slope.dot(&slope) / (2.0 * curvature))
        });
        Envelope { mu, curvature, vertices }
    }

    fn value_and_gradient(&self, v: &Matrix) -> (f64, Matrix) {
        let [(first, low), (second, high)] = &self.vertices;
        let (span, rise) = (second - first, high - low);
        let weight = (((v - first).dot(&span) - rise / self.curvature) / span.dot(&span).max(1e-18)).clamp(0.0, 1.0);
        let offset = v - first - span * weight;
        let value = (self.curvature * offset.dot(&offset) + self.mu * v.dot(v)) / 2.0 + low + weight * rise;
        (value, offset * self.curvature + v * self.mu)
    }
}

impl Map for Envelope {
    fn at(&self, v: &Matrix) -> Option<Value> {
        Some(Value::Number(self.value_and_gradient(v).0))
    }

    fn has(&self, property: &str, _: &[Value]) -> Option<bool> {
        (property == "differentiable").then_some(self.curvature > 0.0)
    }

    fn gradient(&self, v: &Matrix) -> Option<Matrix> {
        let ((value, gradient), step) = (self.value_and_gradient(v), v.map(|_| 1e-6));
        let error = self.value_and_gradient(&(v + &step)).0 - value - gradient.dot(&step);
        Some(gradient).filter(|_| error.abs() < 1e-9)
    }
}

/// The greater of the two quadratics with the curvature that touch the data.
#[derive(Debug)]
struct Maximum(f64, [Datum; 2]);

impl Map for Maximum {
    fn at(&self, v: &Matrix) -> Option<Value> {
        let each = self.1.iter().map(|(x, g, a)| a + g.dot(&(v - x)) + self.0 / 2.0 * (v - x).norm_squared());
        each.reduce(f64::max).map(Value::Number)
    }

    fn points(&self, _: &Model) -> Vec<Matrix> {
        self.1.iter().flat_map(|(x, g, _)| [x + g, x - g]).collect()
    }
}

#[derive(Debug)]
struct Segment(Matrix, Matrix);

impl Map for Segment {
    fn at(&self, v: &Matrix) -> Option<Value> {
        Some(Value::Truth(are_same(v, &self.projection(v)?)))
    }

    fn projection(&self, v: &Matrix) -> Option<Matrix> {
        let span = &self.1 - &self.0;
        Some(&self.0 + &span * (v - &self.0).dot(&dual(&span)).clamp(0.0, 1.0))
    }
}

/// The multiple of a vector whose inner product with it is 1, or 0 if there is none.
fn dual(v: &Matrix) -> Matrix {
    if v.norm() < 1e-9 { v * 0.0 } else { v / v.dot(v) }
}

fn build(name: &str, model: &Model) -> Rc<dyn Map> {
    let (number, vector) = (|name| model.named(name).number(), |name| model.named(name).matrix());
    let data = || [["x", "g", "a"], ["y", "h", "b"]].map(|[x, g, a]| (vector(x), vector(g), number(a)));
    let affine = |linear: &dyn Fn(&Matrix, &Matrix) -> Matrix| {
        let linear = linear(&(vector("y") - vector("x")), &(vector("h") - vector("g")));
        Rc::new(Affine { shift: vector("g") - &linear * vector("x"), linear, is_wild: false })
    };
    let identity = |like: &Matrix| Matrix::identity(like.len(), like.len());
    match name {
        "smooth_extension" => Rc::new(Envelope::new(number("mu"), number("L") - number("mu"), data())),
        "convex_extension" => Rc::new(Maximum(number("mu"), data())),
        "convex_lipschitz_extension" => Rc::new(Maximum(0.0, data())),
        "lipschitz_extension" => affine(&|run, rise| rise * dual(run).transpose()),
        "cocoercive_extension" => affine(&|run, rise| rise * rise.transpose() / rise.dot(run).max(1e-9)),
        // A multiple of the identity, and a rotation.
        "monotone_extension" => affine(&|run, rise| {
            let turn = rise * dual(run).transpose();
            let stretch = if run.norm() < 1e-9 { number("mu") } else { rise.dot(&dual(run)) };
            identity(run) * stretch + &turn - turn.transpose()
        }),
        "convex_hull" => Rc::new(Segment(vector("p"), vector("q"))),
        _ => panic!("there is no construction for `{name}`"),
    }
}

/// Up to `count` models of the hypotheses in both orders, each with whether the function built has the conclusion at
/// both data.
fn outcomes(
    theorem: &Fact,
    claim: &Claim,
    hypotheses: &[Term],
    seed: u64,
    count: usize,
) -> impl Iterator<Item = (Model, bool)> {
    let (_, function, [first, second]) = extension_variables(theorem).unwrap();
    let swap = Vec::from_iter(first.iter().chain(&second).cloned().zip(second.iter().chain(&first).cloned()));
    let both = |terms: &[Term]| Term::all(terms.iter().flat_map(|term| [term.clone(), term.replace(&swap)]));
    let [hypotheses, conclusions] = [hypotheses, std::slice::from_ref(&claim.conclusion)]
        .map(|terms| both(terms).operands(&lemmacheck_kernel::formula::Op::And));
    let found = Vec::from_iter(models(claim, &hypotheses, seed).step_by(4).take(count));
    assert_eq!(found.len(), count, "the hypotheses of `{}` are met too seldom", theorem.name);
    found.into_iter().map(move |mut model| {
        let built = Value::Map(build(&theorem.name, &model));
        model.values.iter_mut().find(|(variable, _)| *variable == function).unwrap().1 = built;
        let holds = conclusions.iter().all(|conclusion| model.holds(conclusion));
        (model, holds)
    })
}

fn fails(theorem: &Fact, claim: &Claim, hypotheses: &[Term]) -> bool {
    outcomes(theorem, claim, hypotheses, 0, 5 * MODELS).any(|(_, holds)| !holds)
}

#[test]
fn every_extension_theorem_is_true() {
    for (theorem, seed) in EXTENSIONS.iter().flat_map(|theorem| seeds(1).map(move |seed| (theorem, seed))) {
        let claim = theorem.problem().claim();
        for (model, holds) in outcomes(theorem, claim, &claim.hypotheses, seed, MODELS) {
            assert!(holds, "`{}` fails in {model:?}", theorem.name);
        }
    }
}

#[test]
fn the_construction_needs_every_hypothesis() {
    for theorem in EXTENSIONS.iter() {
        let (claim, assumptions) = (theorem.problem().claim(), &theorem.statement.assume);
        for (position, text) in (claim.hypotheses.len() - assumptions.len()..).zip(assumptions) {
            let mut others = claim.hypotheses.clone();
            others.remove(position);
            assert!(fails(theorem, claim, &others), "`{}` holds without `{text}`", theorem.name);
        }
    }
}

#[test]
fn a_stronger_conclusion_fails() {
    for (name, from, to) in [
        ("smooth_extension", "smooth(f, L)", "smooth(f, L - 1/100)"),
        ("smooth_extension", "(f, mu)", "(f, mu + 1/100)"),
        ("smooth_extension", "== g", "== h"),
        ("convex_extension", "(f, mu)", "(f, mu + 1/100)"),
        ("convex_extension", "subgradient(g", "subgradient(h"),
        ("convex_lipschitz_extension", "(f, G)", "(f, 0.99*G)"),
        ("convex_lipschitz_extension", "== a", "== b"),
        ("lipschitz_extension", "(T, L)", "(T, 0.99*L)"),
        ("cocoercive_extension", "(T, beta)", "(T, 1.01*beta)"),
        ("monotone_extension", "(T, mu)", "(T, mu + 1/100)"),
        ("convex_hull", "p in K", "x in K"),
        ("convex_hull", "== p", "== q"),
    ] {
        let (problem, theorem) = (mutated(&EXTENSIONS, name, from, to), EXTENSIONS.iter().find(|own| own.name == name));
        assert!(fails(theorem.unwrap(), problem.claim(), &problem.claim().hypotheses), "`{name}` holds with `{to}`");
    }
}
