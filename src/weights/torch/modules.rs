//! What a checkpoint's list of modules says about a perceptron, beyond its arrays.

use super::Checkpoint;
use crate::weights::mlp::{Numbered, Step, activation_between};
use crate::weights::{Mlp, Outcome};

impl Checkpoint {
    pub fn into_mlp(self) -> Outcome<Mlp> {
        let prefix = self.file.state_dict_prefix();
        let inside = self.modules.iter().filter_map(|(path, class)| match path.strip_prefix(&prefix) {
            None => (prefix.strip_suffix('.') == Some(path)).then_some(("", class.as_deref())),
            Some(path) => Some((path, class.as_deref())),
        });
        let modules: Vec<(&str, Option<&str>)> = inside.collect();
        let file = self.file.into_state_dict();
        let last_layer = file.arrays.keys().filter_map(|name| Numbered::parse(name.rsplit_once('.')?.0)).max();
        let activation = activation(&modules)?;
        for (path, _) in modules.iter().filter(|(_, class)| class.is_none()) {
            if let (Some(module), Some(last)) = (Numbered::parse(path), &last_layer)
                && module.family == last.family
                && module.number > last.number
            {
                return Err(format!("the module `{path}` follows the last linear layer, and may change the output"));
            }
        }
        let mlp = Mlp::from_state_dict(file)?;
        Ok(Mlp { activation: activation.or(mlp.activation), ..mlp })
    }
}

/// The activation among modules that were saved whole. Their order is known only if every container is a `Sequential`:
/// any other has a `forward` that the file does not hold.
fn activation(modules: &[(&str, Option<&str>)]) -> Outcome<Option<String>> {
    let (mut steps, mut sequential) = (Vec::new(), true);
    for (k, &(path, class)) in modules.iter().enumerate() {
        let Some(class) = class else { continue };
        let is_parent = modules.get(k + 1).is_some_and(|(next, _)| k == 0 || next.starts_with(&format!("{path}.")));
        let step = match class.strip_prefix("torch.nn.modules.").unwrap_or_default() {
            "container.Sequential" | "dropout.Dropout" | "linear.Identity" => continue,
            "linear.Linear" => Step::Linear,
            "activation.Tanh" => Step::Activation("tanh".into()),
            "activation.ReLU" => Step::Activation("relu".into()),
            "activation.Sigmoid" => Step::Activation("sigmoid".into()),
            "activation.SiLU" => Step::Activation("silu".into()),
            _ if is_parent => {
                sequential = false;
                continue;
            }
            _ => {
                return Err(format!("the module `{path}` is a `{class}`; save the state dict and name the activation"));
            }
        };
        steps.push((path.to_owned(), step));
    }
    if sequential {
        return activation_between(&steps);
    }
    let mut kinds =
        steps.into_iter().filter_map(|(_, step)| if let Step::Activation(kind) = step { Some(kind) } else { None });
    let first = kinds.next();
    match kinds.find(|kind| Some(kind) != first.as_ref()) {
        Some(other) => Err(format!("it mixes the activations {} and {other}", first.unwrap_or_default())),
        None => Ok(first),
    }
}
