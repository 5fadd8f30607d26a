//! Operators in dimension 2 and 3, with their eigenvectors and with functions that cut their spectra.

use super::{Named, Recipes, map, numbers};
use crate::draw::Draw;
use crate::operators::{Defect, HUGE, Operator, Profile};
use crate::values::{Matrix, Value};

pub const RECIPES: Recipes = Recipes {
    axioms: &[
        "symmetric_self_adjoint",
        "self_adjoint_linear",
        "calculus_bounded",
        "calculus_domain",
        "calculus_eigenvector",
        "form_spectrum",
        "davis_kahan",
    ],
    dimensions: [2, 3],
    quadrature: |_| None,
    values,
};

/// The eigenvectors are the columns of a reflection. So a small vector's components along them are 0 or not near it.
fn operator(dimension: usize, draw: &mut Draw) -> Operator {
    let normal = draw.among([[1.0, 0.0, 0.0], [1.0, 2.0, 0.0], [1.0, 1.0, 1.0], [2.0, -1.0, 2.0]]);
    let normal = Matrix::from_vec(dimension, 1, normal[..dimension].into());
    let basis = Matrix::identity(dimension, dimension) - &normal * normal.transpose() * (2.0 / normal.dot(&normal));
    let mut pairs = Vec::from_iter((0..dimension).map(|k| (draw.small(), basis.columns(k, 1).into_owned())));
    if draw.below(3) == 0 {
        pairs[0].0 = draw.among([-HUGE, HUGE]);
    }
    Operator { pairs, defect: [Defect::Skew, Defect::Shifted, Defect::Restricted].get(draw.below(16)).copied() }
}

fn perhaps_wild(profile: Profile, draw: &mut Draw) -> Profile {
    if draw.below(12) == 0 { Profile::Wild(profile.into()) } else { profile }
}

/// Mostly the indicator of `s*t <= c`.
fn indicator(s: f64, c: f64, draw: &mut Draw) -> Profile {
    let values = if draw.below(8) == 0 { [draw.small(), draw.small()] } else { [1.0, 0.0] };
    perhaps_wild(Profile::Step { s, c, values }, draw)
}

fn profile(is_partial: bool, draw: &mut Draw) -> Profile {
    let tame = match draw.below(5) {
        0 => Profile::Linear(draw.small(), draw.small()),
        1 => Profile::Linear(1.0, 0.0),
        2 if is_partial => Profile::Resolvent(draw.small()),
        _ => return indicator(draw.among([-1.0, 1.0]), draw.small(), draw),
    };
    perhaps_wild(tame, draw)
}

/// A shift by the gap makes the bound of Davis and Kahan an equation.
fn separated(first: &Operator, draw: &mut Draw) -> Named {
    let (s, gap) = (draw.among([-1.0, 1.0]), draw.among([0.5, 1.0, 2.0]));
    let second = match draw.below(3) {
        0 => Operator { pairs: first.pairs.iter().map(|(t, v)| (t + s * gap, v.clone())).collect(), defect: None },
        _ => operator(first.pairs.len(), draw),
    };
    let c = draw.small();
    let functions = vec![("f", map(indicator(s, c, draw))), ("g", map(indicator(-s, -c - gap, draw)))];
    let operators = vec![("K", map(first.clone())), ("B", Value::Matrix(second.matrix())), ("L", map(second))];
    [numbers(["s", "c", "gap"], [s, c, gap]), functions, operators].concat()
}

fn values(axiom: &str, dimension: usize, draw: &mut Draw) -> Named {
    let (operator, f) = (operator(dimension, draw), profile(axiom != "form_spectrum", draw));
    let [(t, x), (_, y)] = [(); 2].map(|()| match draw.below(2) {
        0 => (draw.small(), draw.matrix((dimension, 1))),
        _ => draw.pick(operator.pairs.clone()).map(|(t, v)| (t, v * draw.small())).unwrap(),
    });
    let (s, c) = (draw.small(), draw.small());
    let own = match axiom {
        "calculus_bounded" => numbers(["c"], [c + 2.0]),
        "calculus_domain" => {
            let image = operator.calculus(&f).map_or_else(|| y.clone(), |function| function * &x);
            [numbers(["c"], [c + 2.0]), vec![("y", Value::Matrix(image))]].concat()
        }
        "self_adjoint_linear" => numbers(["t"], [draw.small()]),
        "form_spectrum" if draw.below(3) > 0 => vec![("f", map(indicator(-s, -c, draw)))],
        "davis_kahan" => separated(&operator, draw),
        _ => Vec::new(),
    };
    let vectors = [("A", operator.matrix()), ("x", x), ("y", y)].map(|(name, own)| (name, Value::Matrix(own))).into();
    let maps = vec![("L", map(operator)), ("f", map(f)), ("g", map(profile(axiom == "calculus_domain", draw)))];
    [own, numbers(["s", "t", "c"], [s, t, c]), vectors, maps].concat()
}
