//! The `network` kind: a multilayer perceptron given by its weights. It is a formula, and needs no evidence.

use std::sync::Arc;

use crate::formula::elaborate::Locals;
use crate::formula::{Meter, Term};
use crate::kernel::object::{Checked, Object, Parameter, Quantity, Reader};
use crate::kernel::{Field, Kind, Rejection, StatementError};
use crate::number::{Binary, Interval, Unary};

pub(super) const KIND: Kind = Kind {
    name: "network",
    keys: &["weights", "biases", "activation"],
    build: |reader| Ok(Arc::new(Perceptron::read(reader)?)),
};

type Activation = fn(&Term) -> Term;

const ACTIVATIONS: [(&str, Activation); 9] = [
    ("tanh", |y| y.unary(Unary::Tanh)),
    ("sigmoid", |y| y.unary(Unary::Sigmoid)),
    ("sin", |y| y.unary(Unary::Sin)),
    ("relu", |y| y.binary(Binary::Max, &Term::zero())),
    ("gelu", |y| y * (-y).unary(Unary::NormalTail)),
    ("silu", |y| y * y.unary(Unary::Sigmoid)),
    ("softplus", |y| (y.exp() + 1).ln()),
    ("square", |y| y.powi(2)),
    ("identity", Term::clone),
];

/// Each unit's weights, and its bias if there are biases.
type Layer = Vec<(Vec<Term>, Option<Term>)>;

/// It has a layer, every layer has a unit, and the last has only one.
struct Perceptron {
    layers: Vec<Layer>,
    activation: Activation,
}

/// The length of a list that is not empty. It must be `wanted`, if that is given.
fn length(
    reader: &Reader,
    key: &str,
    path: &[usize],
    wanted: Option<usize>,
    of: &str,
) -> Result<usize, StatementError> {
    match reader.field(key, path) {
        Some(Field::List(list)) if !list.is_empty() && wanted.is_none_or(|wanted| wanted == list.len()) => {
            Ok(list.len())
        }
        _ => {
            let count = wanted.map(|wanted| format!(" of {wanted}")).unwrap_or_default();
            let message = format!("`{key}` needs a list{count} here, with one entry for each {of}");
            Err(StatementError::new(reader.place(key, path), message)
                .with_help("`weights` is indexed by layer, output and input, and `biases` by layer and output"))
        }
    }
}

impl Perceptron {
    fn read(reader: &mut Reader) -> Result<Perceptron, StatementError> {
        let (depth, has_biases) =
            (length(reader, "weights", &[], None, "layer")?, reader.field("biases", &[]).is_some());
        has_biases.then(|| length(reader, "biases", &[], Some(depth), "layer")).transpose()?;
        let (mut layers, mut inputs, none) = (Vec::new(), None, Locals::default());
        for layer in 0..depth {
            let outputs = length(reader, "weights", &[layer], (layer + 1 == depth).then_some(1), "output")?;
            has_biases.then(|| length(reader, "biases", &[layer], Some(outputs), "output")).transpose()?;
            let unit = |unit| {
                let count = *inputs.insert(length(reader, "weights", &[layer, unit], inputs, "input")?);
                let weights = (0..count).map(|input| reader.formula("weights", &[layer, unit, input], &none));
                let weights = weights.collect::<Result<_, _>>()?;
                Ok((weights, has_biases.then(|| reader.formula("biases", &[layer, unit], &none)).transpose()?))
            };
            layers.push((0..outputs).map(unit).collect::<Result<_, StatementError>>()?);
            inputs = Some(outputs);
        }
        let name = match reader.field("activation", &[]) {
            Some(Field::Text(name)) => name.to_lowercase(),
            None if depth == 1 => "identity".into(),
            _ => String::new(),
        };
        let Some(&(_, activation)) = ACTIVATIONS.iter().find(|(known, _)| *known == name) else {
            let message =
                format!("a network needs an `activation`, one of {}", ACTIVATIONS.map(|(name, _)| name).join(", "));
            return Err(StatementError::new(reader.place("activation", &[]), message));
        };
        Ok(Perceptron { layers, activation })
    }

    fn at(&self, point: &[Term]) -> Term {
        let mut values = point.to_vec();
        for (number, layer) in self.layers.iter().enumerate() {
            let unit = |(weights, bias): &(Vec<Term>, Option<Term>)| {
                let sum =
                    Term::sum(weights.iter().zip(&values).map(|(weight, value)| weight * value).chain(bias.clone()));
                if number + 1 < self.layers.len() { (self.activation)(&sum) } else { sum }
            };
            values = layer.iter().map(unit).collect();
        }
        values.swap_remove(0)
    }
}

impl Object for Perceptron {
    fn quantities(&self) -> Vec<Quantity> {
        let count = |name, description| Quantity { name, arguments: Vec::new(), description };
        let arguments = vec![Parameter::Real; self.layers[0][0].0.len()];
        vec![
            Quantity { name: "at", arguments, description: "the value at a point; calling the object gives it too" },
            count("params", "the number of weights and biases"),
            count("depth", "the number of layers of weights"),
            count("width", "the most units in a layer"),
        ]
    }

    fn closed_form(&self, quantity: &str, arguments: &[Term]) -> Option<Term> {
        let units = self.layers.iter().flatten();
        Some(Term::number(match quantity {
            "params" => units.map(|(weights, bias)| weights.len() + usize::from(bias.is_some())).sum(),
            "depth" => self.layers.len(),
            "width" => self.layers.iter().map(Vec::len).max()?,
            _ => return Some(self.at(arguments)),
        }))
    }

    fn check(&self, _: &[(Term, Interval)], _: &serde_json::Value, _: &Meter) -> Result<Checked, Rejection> {
        Err(Rejection::new("a network takes no evidence"))
    }
}
