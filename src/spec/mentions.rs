//! The shared definitions and objects that some formulas need, directly or not.

use std::collections::BTreeSet;

use super::{Let, Object};
use crate::formula::syntax::{Definition, Form, Node, Syntax, parse_binding, parse_rule};
use crate::kernel::Field;

/// The names that occur free in some formulas.
#[derive(Default)]
pub(super) struct Mentions(BTreeSet<String>);

impl Mentions {
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    pub fn add_name(&mut self, name: &str) {
        self.0.insert(name.into());
    }

    /// Adds a formula, a binding or a range. Any other text mentions nothing: it is an object's own kind of value, or
    /// an error that the kernel reports.
    pub fn add_text(&mut self, text: &str) {
        if let Ok(syntax) = parse_rule(text) {
            self.add(&syntax, &mut Vec::new());
        } else if let Ok(binding) = parse_binding(text).or_else(|_| parse_binding(&format!("x in {text}"))) {
            binding.range.formulas().into_iter().for_each(|end| self.add(end, &mut Vec::new()));
        }
    }

    pub fn add_definition(&mut self, definition: &Definition) {
        let mut bound = match &definition.form {
            Form::Value => Vec::new(),
            Form::Function(parameters) => parameters.iter().map(|name| name.text.clone()).collect(),
            Form::Element(index) => {
                let mut in_index = Mentions::default();
                in_index.add(index, &mut Vec::new());
                in_index.0.into_iter().collect()
            }
        };
        self.add(&definition.body, &mut bound);
    }

    fn add_field(&mut self, field: &Field) {
        match field {
            Field::Text(text) => self.add_text(text),
            Field::List(fields) => fields.iter().for_each(|field| self.add_field(field)),
        }
    }

    pub fn add(&mut self, syntax: &Syntax, bound: &mut Vec<String>) {
        let name = match &syntax.node {
            Node::Name(name) => Some(name),
            Node::Call(name, _) | Node::Index(name, _) | Node::Quantity { object: name, .. } => Some(&name.text),
            _ => None,
        };
        self.0.extend(name.filter(|name| !bound.contains(name)).cloned());
        // In `sum(f, i in a..b)`, `i` is bound in `f` but not in the range.
        let (bindings, others): (Vec<_>, Vec<_>) =
            syntax.children().partition(|child| matches!(child.node, Node::Binding(_)));
        let outside = bound.len();
        for child in bindings {
            self.add(child, bound);
            if let Node::Binding(binding) = &child.node {
                bound.push(binding.name.text.clone());
            }
        }
        others.into_iter().for_each(|child| self.add(child, bound));
        bound.truncate(outside);
    }

    /// Adds what the mentioned ones among `lets` and `objects` mention, until there is nothing new.
    pub fn close(&mut self, mut lets: Vec<&Let>, objects: &[Object]) {
        let mut objects: Vec<_> = objects.iter().collect();
        loop {
            let new_lets: Vec<_> = lets.extract_if(.., |entry| self.contains(&entry.definition.name.text)).collect();
            let new_objects: Vec<_> = objects.extract_if(.., |object| self.contains(&object.name)).collect();
            if new_lets.is_empty() && new_objects.is_empty() {
                return;
            }
            new_lets.into_iter().for_each(|entry| self.add_definition(&entry.definition));
            let keys = new_objects.into_iter().flat_map(|object| &object.keys);
            keys.filter(|(key, _)| *key != "kind").for_each(|(_, field)| self.add_field(field));
        }
    }
}
