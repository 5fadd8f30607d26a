//! The names that a check declares, held against texts that are read without some of them: its sweeps, `show` and
//! `expect`, and the statement itself, which leaves out the definitions that it does not seem to use.

use std::collections::BTreeSet;

use kernel::Place;
use kernel::formula::elaborate::{general_names, is_built_in, is_constant};
use kernel::formula::syntax::{
    Binding, Form, RangeSyntax, parse_declaration, parse_find, refuse_misread_value, refuse_misreading,
};

use super::mentions::Mentions;
use super::{Check, InputError, Let, Spec, Text};

/// The names that some entries declare, with their ranges. An entry that does not parse is reported elsewhere.
pub(super) fn declared<'a>(entries: impl IntoIterator<Item = &'a Text>) -> impl Iterator<Item = Binding> {
    entries.into_iter().flat_map(|text| parse_declaration(&text.value)).flatten()
}

fn bound<'a>(bindings: impl IntoIterator<Item = &'a Text>) -> impl Iterator<Item = String> {
    declared(bindings).map(|binding| binding.name.text)
}

fn defined(lets: &[Let]) -> impl Iterator<Item = String> {
    lets.iter().map(|entry| entry.definition.name.text.clone())
}

impl Check {
    /// The functions that `vars` declares.
    fn functions(&self) -> impl Iterator<Item = String> {
        declared(&self.vars)
            .filter(|binding| matches!(binding.range, RangeSyntax::Map(..)))
            .map(|binding| binding.name.text)
    }

    /// The names that have no one value in a cell.
    fn variables(&self) -> impl Iterator<Item = String> {
        bound(&self.vars).chain(self.find.iter().filter_map(|text| Some(parse_find(&text.value).ok()?.name.text)))
    }
}

impl Spec {
    fn shared_names(&self) -> BTreeSet<String> {
        let objects = self.objects.iter().map(|object| object.name.clone());
        defined(&self.lets).chain(bound(&self.sweep)).chain(objects).collect()
    }

    /// Refuses a formula from outside the file that reads two ways with the file's names.
    pub(crate) fn refuse_misreading(&self, formula: &Text) -> Result<(), InputError> {
        let shared = self.shared_names();
        formula.parse(|text| refuse_misreading(text, &|name| shared.contains(name)))
    }

    pub(super) fn refuse_misreadings(&self) -> Result<(), InputError> {
        let shared = self.shared_names();
        for text in self.lets.iter().map(|entry| &entry.text).chain(&self.sweep) {
            text.parse(|text| refuse_misreading(text, &|name| shared.contains(name)))?;
        }
        for (place, text) in self.objects.iter().flat_map(|object| &object.texts) {
            if matches!(place, Place::ObjectValue { key, .. } if key != "file") {
                text.parse(|text| refuse_misread_value(text, &|name| shared.contains(name)))?;
            }
        }
        for check in &self.checks {
            let own: BTreeSet<String> =
                defined(&check.lets).chain(bound(&check.sweep)).chain(check.variables()).collect();
            let reported = check.show.iter().chain(check.expect.condition());
            let lists = [&self.sweep, &check.sweep, &check.vars, &check.assume, &check.steps].into_iter().flatten();
            let lets = check.lets.iter().map(|entry| &entry.text);
            for text in lists.chain(lets).chain([&check.claim]).chain(reported.clone()) {
                text.parse(|text| refuse_misreading(text, &|name| shared.contains(name) || own.contains(name)))?;
            }
            self.refuse_redefined(check)?;
            for text in reported {
                // Any other variable is an unknown name there, or a function without its argument.
                let constants = check.variables().filter(|name| is_constant(name)).chain(check.functions());
                let mut mentions = Mentions::default();
                mentions.add_text(&text.value);
                self.refuse_built_in(text, mentions, Some(check), constants)?;
            }
        }
        Ok(())
    }

    /// Refuses a shared definition or object with a built-in name to which the check gives another meaning.
    fn refuse_redefined(&self, check: &Check) -> Result<(), InputError> {
        let is_function = |entry: &&Let| matches!(entry.definition.form, Form::Function(_));
        let functions = check.lets.iter().filter(is_function).map(|entry| entry.definition.name.text.clone());
        let functions = functions.chain(check.functions());
        let values = defined(&check.lets).chain(bound(&check.sweep)).chain(check.variables());
        for name in values.filter(|name| is_constant(name)).chain(functions.filter(|name| is_built_in(name))) {
            let mut used = Mentions::default();
            check.show.iter().chain(check.expect.condition()).for_each(|text| used.add_text(&text.value));
            self.mention(check, &[], &mut used);
            let has_name = |add: &dyn Fn(&mut Mentions)| {
                let mut mentions = Mentions::default();
                add(&mut mentions);
                mentions.contains(&name)
            };
            let lets = self
                .mentioned_lets(&used, &[])
                .into_iter()
                .filter(|entry| has_name(&|found| found.add_definition(&entry.definition)));
            // A name in `params` is plainly the check's.
            let objects = self.mentioned_objects(&used).into_iter().filter(|object| {
                has_name(&|found| object.keys.values().for_each(|field| found.add_field(field)))
                    && !has_name(&|found| {
                        object.keys.get("params").into_iter().for_each(|field| found.add_field(field))
                    })
            });
            if let Some(text) = lets.map(|entry| &entry.text).chain(objects.map(|object| &object.texts[0].1)).next() {
                let message = format!(
                    "`{name}` reads two ways here: as the built-in `{name}`, or as the one that the check `{}` declares",
                    check.name
                );
                return Err(text.error(message).with_help(format!("give the check's `{name}` another name")));
            }
        }
        Ok(())
    }

    /// Refuses a value of a sweep, which has been read with the `let` entries alone, if it has another declared name.
    /// `mentions` includes what those entries mention.
    pub(super) fn refuse_declared(
        &self,
        text: &Text,
        mentions: Mentions,
        check: Option<&Check>,
    ) -> Result<(), InputError> {
        let names = bound(self.sweep_texts(check)).chain(check.into_iter().flat_map(Check::variables));
        let objects = Vec::from_iter(self.mentioned_objects(&mentions).iter().map(|object| object.name.clone()));
        self.refuse_built_in(text, mentions, check, names.chain(objects))
    }

    /// Refuses a text that leads to one of the `declared` names, which it would take for a built-in one.
    fn refuse_built_in(
        &self,
        text: &Text,
        mut mentions: Mentions,
        check: Option<&Check>,
        declared: impl Iterator<Item = String>,
    ) -> Result<(), InputError> {
        // Only these can have been read without a declaration.
        let is_known = |name: &String| is_built_in(name) || general_names().any(|known| known == name);
        let declared = Vec::from_iter(declared.filter(is_known));
        if declared.is_empty() {
            return Ok(());
        }
        mentions.close_over_lets(self, check.map_or(&[], |check| &check.lets));
        let Some(name) = declared.iter().find(|name| mentions.contains(name)) else { return Ok(()) };
        let message = format!("`{name}` reads two ways here: as the built-in `{name}`, or as the one that is declared");
        Err(text.error(message).with_help(format!(
            "the declared `{name}` has no value here: to depend on it, use a `let` in the claim; for the built-in one, rename it"
        )))
    }
}
