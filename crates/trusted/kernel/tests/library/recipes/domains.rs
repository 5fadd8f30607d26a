//! Intervals and rectangles, and polynomials on them with true or false derivatives and with or without boundary values.

use super::{Named, Recipes, map, numbers};
use crate::domains::{Galerkin, Region, quadrature};
use crate::draw::Draw;
use crate::fields::{Formula, field, wild_field};
use crate::model::Model;
use crate::values::Value;

pub const RECIPES: Recipes = Recipes {
    axioms: &[
        "domain_constants",
        "chart",
        "box_constants",
        "interval_chart",
        "sobolev_step",
        "sobolev_second_step",
        "sobolev_boundary",
        "sobolev_order",
        "poincare",
        "by_parts",
        "green",
        "weak_solution",
        "interval_sobolev",
        "interval_sobolev_second",
        "mean_integral",
    ],
    dimensions: [1, 2],
    quadrature: |dimension| Some(quadrature(dimension)),
    values,
};

/// A function, and what is given as its gradient and its Laplacian.
type Jet = [Vec<Formula>; 3];

/// Often the cube `(a, b)^d`.
fn region(dimension: usize, [a, b]: [f64; 2], draw: &mut Draw) -> Region {
    let mut region = Region { sides: vec![[a, b]; dimension], is_open: true };
    let side = &mut region.sides[draw.below(dimension)];
    match draw.below(12) {
        0 | 1 => side[0] -= 0.5,
        2 | 3 => side[1] -= 0.5,
        4 => side[1] = f64::INFINITY,
        5 => region.is_open = false,
        _ => {}
    }
    region
}

/// The coefficients of a quadratic, times factors that mostly give it zeros of this order at both ends.
fn factor(zeros: usize, draw: &mut Draw) -> Vec<f64> {
    let mut own = Vec::from_iter((0..=draw.below(3)).map(|_| draw.small()));
    for end in [-1.0, 1.0].repeat(zeros).into_iter().skip(usize::from(draw.below(12) == 0)) {
        own = [0.0].iter().chain(&own).zip(own.iter().chain(&[0.0])).map(|(lower, same)| lower - end * same).collect();
    }
    own
}

fn polynomial(dimension: usize, zeros: usize, draw: &mut Draw) -> Formula {
    let parts = [(); 2].map(|()| {
        let second = if dimension == 1 { vec![1.0] } else { factor(zeros, draw) };
        Formula::product(&factor(zeros, draw), &second)
    });
    Formula::combination([1.0, draw.among([0.0, 1.0])].into_iter().zip(&parts))
}

/// Now and then a derivative is false.
fn jet(u: Formula, lengths: &[f64], draw: &mut Draw) -> Jet {
    let gradient = u.gradient(lengths);
    let mut jet = [vec![u], gradient.clone(), vec![Formula::divergence(&gradient, lengths)]];
    if let Some(derivative) = jet[1..].get_mut(draw.below(12)) {
        let (entry, error) = (derivative.last_mut().unwrap(), polynomial(lengths.len(), 0, draw));
        *entry = Formula::combination([(1.0, &*entry), (1.0, &error)]);
    }
    jet
}

fn fields(names: [&'static str; 3], jet: &Jet) -> Named {
    names.into_iter().zip(jet.each_ref().map(|entries| field(jet[1].len(), entries))).collect()
}

fn perhaps_wild(dimension: usize, f: Formula, draw: &mut Draw) -> Value {
    if draw.below(8) == 0 { wild_field(dimension, &[f]) } else { field(dimension, &[f]) }
}

/// `s` and `l` are the derivatives of `u` along the first axis. On a square `u` is constant along it, so that they are
/// also derivatives in the outcome. The last is taken as if the side were `width`, or now and then 1.
fn along_first_axis(is_second: bool, lengths: &[f64], width: f64, draw: &mut Draw) -> Named {
    let (dimension, zeros, width) = (lengths.len(), draw.below(3), draw.among([width, width, width, 1.0]));
    let u = match dimension {
        1 => Formula::combination([
            (1.0, &polynomial(1, zeros, draw)),
            (draw.among([0.0, 0.0, 0.0, 1.0]), &Formula::ripple(usize::from(!is_second))),
        ]),
        _ => Formula::product(&[1.0], &factor(0, draw)),
    };
    let mut gradient = if is_second { u.gradient(lengths) } else { u.gradient(&vec![width; dimension]) };
    let s = gradient[0].clone();
    let l = if is_second { s.derivative(0, width) } else { Formula::constant(0.0) };
    if dimension > 1 && draw.below(2) == 0 {
        gradient[1] = polynomial(dimension, 0, draw);
    }
    let others = [("g", gradient), ("s", vec![s]), ("l", vec![l])].map(|(name, own)| (name, field(dimension, &own)));
    others.into_iter().chain([("u", perhaps_wild(dimension, u, draw))]).collect()
}

fn galerkin(region: &Region) -> Galerkin {
    Galerkin::new(region, &[vec![1.0, 0.0, -1.0], vec![0.0, 1.0, 0.0, -1.0]])
}

/// Now and then the equation is degenerate, or resonates.
fn equation(region: &Region, draw: &mut Draw) -> Named {
    let dimension = region.sides.len();
    let raised = |draw: &mut Draw| {
        Formula::combination([(0.125, &polynomial(dimension, 0, draw)), (1.0, &Formula::constant(draw.small() + 2.0))])
    };
    let [a, c] = match draw.below(6) {
        0 => [0.0, 0.0].map(Formula::constant),
        1 if region.is_domain() => [1.0, -galerkin(region).first_eigenvalue()].map(Formula::constant),
        _ => [raised(draw), raised(draw)],
    };
    let functions = ["a", "c", "f"].into_iter().zip([a, c, polynomial(dimension, 0, draw)]);
    functions.map(|(name, f)| (name, field(dimension, &[f]))).chain(numbers(["m"], [draw.among([0.5, 1.0])])).collect()
}

/// What the quantifiers of the weak formulation range over: Galerkin's solution, its basis, and a function outside H¹₀.
/// The equation is linear in the test function, so the basis stands for its span.
pub fn galerkin_functions(model: &Model) -> Vec<[Value; 2]> {
    let Some(region) = model.named("Omega").map().and_then(|set| set.region()).filter(|set| set.is_domain()) else {
        return Vec::new();
    };
    let [a, c, f] = ["a", "c", "f"].map(|name| &model.named(name).map().unwrap().formulas().unwrap()[0]);
    let (space, lengths) = (galerkin(region), region.lengths());
    let functions = [space.solution(a, c, f), Formula::constant(1.0)].into_iter().chain(space.basis);
    functions.map(|u| [vec![u.clone()], u.gradient(&lengths)].map(|entries| field(lengths.len(), &entries))).collect()
}

fn values(axiom: &str, dimension: usize, draw: &mut Draw) -> Named {
    let a = draw.small();
    let b = a + draw.among([0.5, 1.0, 1.5, 3.0]);
    let region = region(dimension, [a, b], draw);
    let lengths = if region.is_domain() { region.lengths() } else { vec![b - a; dimension] };
    let [first, second] = [(); 2].map(|()| jet(polynomial(dimension, draw.below(3), draw), &lengths, draw));
    let (s, t, z) = (draw.small(), draw.small(), draw.among([0.0, 0.0, 1.0, -0.5]));
    let own = match axiom {
        "interval_sobolev" | "interval_sobolev_second" => {
            along_first_axis(axiom.ends_with("second"), &lengths, b - a, draw)
        }
        "weak_solution" => equation(&region, draw),
        "by_parts" => vec![("b", Value::Matrix(draw.matrix((dimension, 1))))],
        "mean_integral" => {
            // Only on an interval is the outcome itself integrated over.
            let f = if dimension == 1 { first[0][0].clone() } else { Formula::constant(s) };
            ["f", "g"].map(|name| (name, perhaps_wild(dimension, f.clone(), draw))).into()
        }
        _ => {
            let sum = |(u, v): (&Formula, &Formula)| Formula::combination([(s, u), (t, v)]);
            fields(["y", "k", "n"], &[0, 1, 2].map(|order| first[order].iter().zip(&second[order]).map(sum).collect()))
        }
    };
    let (set, numbers) = (vec![("Omega", map(region))], numbers(["a", "b", "s", "t", "z"], [a, b, s, t, z]));
    [own, set, numbers, fields(["u", "g", "l"], &first), fields(["v", "h", "m"], &second)].concat()
}
