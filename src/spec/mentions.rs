//! The shared definitions and objects that some formulas need, directly or not.

use std::collections::HashMap;

use indexmap::IndexSet;
use kernel::Field;
use kernel::formula::syntax::{
    Definition, Syntax, parse_binding, parse_definition, parse_formula, parse_rule, parse_rule_definition,
    parse_rule_range,
};

use super::{Let, Object, Spec};

/// The names that occur free in some formulas.
#[derive(Default)]
pub(super) struct Mentions(IndexSet<String>);

impl Mentions {
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn add_name(&mut self, name: &str) {
        self.0.insert(name.into());
    }

    /// Adds a formula, a range or an entry of `define`. Any other text mentions nothing: it is an object's
    /// own kind of value, or an error that the kernel reports.
    pub fn add_text(&mut self, text: &str) {
        if let Ok(syntax) = parse_formula(text).or_else(|_| parse_rule(text)) {
            self.add(&syntax);
        } else if let Ok(definition) = parse_definition(text).or_else(|_| parse_rule_definition(text)) {
            self.add_name(&definition.name.text);
            self.add_definition(&definition);
        } else if let Ok(range) = parse_rule_range(text) {
            range.formulas().into_iter().for_each(|end| self.add(end));
        }
    }

    pub fn add_definition(&mut self, definition: &Definition) {
        let names = definition.free_names().into_iter().map(|(name, _)| name).chain(definition.idle_index());
        self.0.extend(names.map(|name| name.text));
    }

    pub fn add_field(&mut self, field: &Field) {
        match field {
            // In an object `i in 1..n` binds `i`, where in a claim it would be a condition on it.
            Field::Text(text) if let Ok(binding) = parse_binding(text) => {
                binding.range.formulas().into_iter().for_each(|end| self.add(end))
            }
            Field::Text(text) => self.add_text(text),
            Field::List(fields) => fields.iter().for_each(|field| self.add_field(field)),
        }
    }

    pub fn add(&mut self, syntax: &Syntax) {
        self.0.extend(syntax.free_names().into_iter().map(|(name, _)| name.text));
    }

    pub fn add_object(&mut self, object: &Object) {
        object.keys.iter().filter(|(key, _)| *key != "kind").for_each(|(_, field)| self.add_field(field));
    }

    /// Adds what the mentioned definitions and objects mention, until there is nothing new. `lets` count beside the spec's.
    pub fn close(&mut self, spec: &Spec, lets: &[Let]) {
        self.close_over(spec, lets, |name| spec.object_called(name));
    }

    /// The same without the objects.
    pub fn close_over_lets(&mut self, spec: &Spec, lets: &[Let]) {
        self.close_over(spec, lets, |_| None);
    }

    fn close_over<'a>(&mut self, spec: &Spec, lets: &[Let], object: impl Fn(&str) -> Option<&'a Object>) {
        let mut own: HashMap<&str, Vec<&Let>> = HashMap::new();
        lets.iter().for_each(|entry| own.entry(&entry.definition.name.text).or_default().push(entry));
        let mut next = 0;
        while let Some(name) = self.0.get_index(next).cloned() {
            let entries = spec.lets_called(&name).chain(own.get(name.as_str()).into_iter().flatten().copied());
            entries.for_each(|entry| self.add_definition(&entry.definition));
            object(&name).into_iter().for_each(|object| self.add_object(object));
            next += 1;
        }
    }
}
