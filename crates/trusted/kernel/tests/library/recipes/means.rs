//! Step functions with poles of several orders, which tell the Lebesgue spaces apart.

use super::{Named, Recipes, map, numbers};
use crate::draw::Draw;
use crate::maps::Flaw;
use crate::outcomes::{POLES, Singular};
use crate::values::Matrix;

pub const RECIPES: Recipes = Recipes {
    axioms: &["lebesgue_mean", "lebesgue_dominated", "peak_bound", "peak_least", "holder_mean"],
    dimensions: [1, 2],
    quadrature: |_| Some(&POLES),
    values,
};

fn flaw(draw: &mut Draw) -> Option<Flaw> {
    [Flaw::Wild, Flaw::Hole].get(draw.below(12)).copied()
}

fn singular(dimension: usize, draw: &mut Draw) -> Singular {
    let order = draw.among([0.0, 0.0, 0.0, 0.25, 0.25, 0.5, 0.75, 1.0]);
    Singular { steps: [(); 4].map(|()| draw.matrix((dimension, 1))), order, flaw: flaw(draw) }
}

/// Half of the time `v` makes Hölder's inequality an equation.
fn holder(dimension: usize, draw: &mut Draw) -> Named {
    let (p, u) = (draw.among([1.5, 2.0, 3.0, 4.0]), singular(dimension, draw));
    let dual = u.steps.each_ref().map(|step| step * step.norm().max(1e-9).powf(p - 2.0));
    let v = match draw.below(2) {
        0 if u.order == 0.0 => Singular { steps: dual, ..u.clone() },
        _ => singular(dimension, draw),
    };
    let sign = draw.among([-1.0, 1.0]);
    let steps = [0, 1, 2, 3].map(|k| Matrix::from_element(1, 1, sign * u.steps[k].dot(&v.steps[k])));
    let h = Singular { steps, order: u.order + v.order, flaw: flaw(draw) };
    let constants = numbers(["V", "p", "q"], [draw.among([0.25, 1.0, 3.0]), p, p / (p - 1.0)]);
    [constants, vec![("u", map(u)), ("v", map(v)), ("h", map(h))]].concat()
}

fn values(axiom: &str, dimension: usize, draw: &mut Draw) -> Named {
    if axiom == "holder_mean" {
        return holder(dimension, draw);
    }
    let f = singular(if axiom == "lebesgue_mean" { 1 } else { dimension }, draw);
    let g = if draw.below(2) == 0 { Singular { flaw: flaw(draw), ..f.clone() } } else { singular(dimension, draw) };
    let (r, a) = (draw.among([-1.0, 0.0, 0.25, 0.5, 0.75, 1.0, 2.0]), draw.small() + 1.0);
    let c = if draw.below(2) == 0 { draw.small() } else { f.steps.iter().map(Matrix::norm).fold(0.0, f64::max) };
    [numbers(["r", "a", "c"], [r, a, c]), vec![("f", map(f)), ("g", map(g))]].concat()
}
