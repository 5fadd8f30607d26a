//! Models of the axioms whose hypotheses a random walk would not meet.
//!
//! A recipe gives values that often meet them. Some are then exchanged for those of a second draw, so that each
//! hypothesis also fails alone. Only the interpreter decides which hold.

mod domains;
mod means;
mod operators;

use std::rc::Rc;

use lemmacheck_kernel::Claim;

use crate::draw::Draw;
use crate::maps::Map;
use crate::model::Model;
use crate::outcomes::Quadrature;
use crate::values::Value;

/// Values by name. Of two with one name the first counts.
type Named = Vec<(&'static str, Value)>;

pub struct Recipes {
    axioms: &'static [&'static str],
    dimensions: [usize; 2],
    quadrature: fn(usize) -> Option<&'static Quadrature>,
    /// For an axiom and a dimension.
    values: fn(&str, usize, &mut Draw) -> Named,
}

fn map(map: impl Map + 'static) -> Value {
    Value::Map(Rc::new(map))
}

fn numbers<const N: usize>(names: [&'static str; N], values: [f64; N]) -> Named {
    names.into_iter().zip(values.map(Value::Number)).collect()
}

impl Recipes {
    pub fn of(axiom: &str) -> Option<Recipes> {
        [domains::RECIPES, means::RECIPES, operators::RECIPES].into_iter().find(|own| own.axioms.contains(&axiom))
    }

    pub fn model(&self, axiom: &str, claim: &Claim, draw: &mut Draw) -> Model {
        let dimension = draw.among(self.dimensions);
        let [first, second] = [(); 2].map(|()| (self.values)(axiom, dimension, draw));
        let exchanged = [(); 2].map(|()| draw.below(3 * claim.variables.len()));
        let mut model = Model { dimensions: vec![dimension; claim.spaces.len()], ..Model::default() };
        for (position, variable) in claim.variables.iter().enumerate() {
            let named = if exchanged.contains(&position) { &second } else { &first };
            let value = match named.iter().find(|(name, _)| *name == variable.name) {
                _ if claim.spaces.iter().any(|space| space.dimension.as_ref() == Some(&variable.term)) => {
                    Value::Number(dimension as f64)
                }
                Some((_, value)) => value.clone(),
                None => panic!("the recipe for `{axiom}` lacks `{}`", variable.name),
            };
            model.values.push((variable.term.clone(), value));
        }
        model.quadrature = (self.quadrature)(dimension);
        if axiom == "weak_solution" {
            model.functions = domains::galerkin_functions(&model);
        }
        model
    }
}
