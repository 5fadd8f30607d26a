//! `use`: other checks as lemmas.

use std::collections::HashSet;

use indexmap::IndexSet;
use kernel::formula::syntax::{FormulaError, Name, Node, Relation, Syntax, parse_declaration, parse_formula};

use super::{Check, Expectation, InputError, Spec, Text, Verdict, suggestion};

/// `other`, or `other(x = t/2)` with a hint of what to put for the lemma's variables. Either may follow `FILE#`.
#[derive(Clone, Debug)]
pub(crate) struct Use {
    /// The lemma's name in a statement. That of a check in another file begins with the way to that file.
    pub name: String,
    /// The number of the lemma's file, and its position among the checks there. It is missing until the file is read.
    pub(super) target: Option<(usize, usize)>,
    pub substitution: Vec<(Name, Syntax)>,
    pub text: Text,
}

/// The length of the name at the start of `entry`.
fn name_length(entry: &str, check_names: &IndexSet<&str>) -> usize {
    let is_plain = check_names.contains(entry.trim());
    entry.find('(').filter(|&length| !is_plain && length > 0).unwrap_or(entry.len())
}

impl Use {
    pub(super) fn read(text: Text, check_names: &IndexSet<&str>) -> Result<Use, InputError> {
        let is_own = check_names.contains(text.value[..name_length(&text.value, check_names)].trim());
        if !is_own && text.value.contains('#') {
            return Ok(Use { name: String::new(), target: None, substitution: Vec::new(), text });
        }
        Use::among(text, 0, check_names, "this file")
    }

    /// Reads the text from `start` on, as one of the checks of the file that `owner` describes.
    pub(super) fn among(
        text: Text,
        start: usize,
        check_names: &IndexSet<&str>,
        owner: &str,
    ) -> Result<Use, InputError> {
        let end = start + name_length(&text.value[start..], check_names);
        let name = text.value[start..end].trim().to_owned();
        let Some(check) = check_names.get_index_of(name.as_str()) else {
            let error = FormulaError::new(format!("{owner} has no check called `{name}`"), &(start..end));
            let help = match name.ends_with(".toml") {
                true => format!("name a check of that file, as in `{name}#CHECK`"),
                false => suggestion(&name, check_names.iter().copied()),
            };
            return Err(text.formula_error(error.with_help(help)));
        };
        let mut values = Vec::new();
        if end < text.value.len() {
            // A check's name need not be a name in formulas, so a letter stands in for it.
            values = text.with_prefix("f", end).parse(|call| substitution(parse_formula(call)?))?;
        }
        Ok(Use { name, target: Some((0, check)), substitution: values, text })
    }
}

/// A check as a lemma.
#[derive(Clone, Copy)]
pub(crate) struct Used<'a> {
    pub name: &'a str,
    pub check: &'a Check,
    /// The file that states it.
    pub(super) home: &'a Spec,
    /// How many names of that file's sweep it shares with its user. The others count as its variables.
    pub(super) shared: usize,
}

fn substitution(call: Syntax) -> Result<Vec<(Name, Syntax)>, FormulaError> {
    let malformed =
        |span| FormulaError::new("expected `variable = formula`", span).with_help("write `other(x = t/2, y = 1)`");
    let Node::Call(_, arguments) = &call.node else { return Err(malformed(&call.span)) };
    let pairs = arguments.iter().map(|argument| {
        if let Node::Chain(left, rest) = &argument.node
            && let (Node::Name(name), [(Relation::Equal, value)]) = (&left.node, &rest[..])
        {
            return Ok((Name { text: name.clone(), span: left.span.clone() }, value.clone()));
        }
        Err(malformed(&argument.span))
    });
    pairs.collect()
}

impl Spec {
    /// The checks that `check` uses, directly or not, each after those that it uses.
    pub(crate) fn lemmas<'a>(&'a self, check: &'a Check) -> Result<Vec<Used<'a>>, InputError> {
        let mut ordered = Vec::new();
        self.collect_lemmas(&check.name, check, &mut IndexSet::new(), &mut HashSet::new(), &mut ordered)?;
        Ok(ordered)
    }

    /// The file and the name of each check that `check` uses directly.
    pub(crate) fn used_by(&self, check: &Check) -> Vec<(String, String)> {
        let named = |(file, position): (usize, usize)| {
            let home = self.file(file);
            (home.path.display().to_string(), home.checks[position].name.clone())
        };
        IndexSet::<_>::from_iter(check.uses.iter().filter_map(|entry| entry.target)).into_iter().map(named).collect()
    }

    /// `path` has the names of the checks that lead to `user`, and `seen` the positions of all that were met.
    fn collect_lemmas<'a>(
        &'a self,
        name: &'a str,
        user: &'a Check,
        path: &mut IndexSet<&'a str>,
        seen: &mut HashSet<(usize, usize)>,
        ordered: &mut Vec<Used<'a>>,
    ) -> Result<(), InputError> {
        path.insert(name);
        for entry in &user.uses {
            let (file, position) = entry.target.expect("the files that a check reaches are read with its spec");
            let (home, shared) = (self.file(file), if file == 0 { self.sweep.len() } else { 0 });
            let lemma = Used { name: &entry.name, check: &home.checks[position], home, shared };
            if let Some(start) = path.get_index_of(lemma.name) {
                let names: Vec<_> = path.iter().skip(start).copied().chain([lemma.name]).collect();
                return Err(entry.text.error(format!("circular `use`: {}", names.join(" -> "))));
            }
            validate(entry, lemma)?;
            if seen.insert((file, position)) {
                self.collect_lemmas(lemma.name, lemma.check, path, seen, ordered)?;
                ordered.push(lemma);
            }
        }
        path.pop();
        Ok(())
    }
}

fn validate(entry: &Use, Used { check: lemma, home, shared, .. }: Used) -> Result<(), InputError> {
    if lemma.find.is_some() {
        return Err(entry
            .text
            .error(format!("`{}` looks for a constant, so it is not a lemma", lemma.name))
            .with_help("state it again with a value for the constant, and use that check"));
    }
    if matches!(&lemma.expect, Expectation::OneOf(verdicts) if !Verdict::Proved.meets(verdicts)) {
        return Err(entry.text.error(format!("`{}` does not expect `proved`, so it is not a lemma", lemma.name)));
    }
    let mut unused = Vec::new();
    for text in home.sweep_texts(Some(lemma)).skip(shared).chain(&lemma.vars) {
        unused.extend(text.parse(parse_declaration)?.into_iter().map(|binding| binding.name.text));
    }
    for (name, _) in &entry.substitution {
        let Some(position) = unused.iter().position(|variable| *variable == name.text) else {
            let error =
                FormulaError::new(format!("`{}` has no variable `{}` left to set", lemma.name, name.text), &name.span);
            return Err(entry
                .text
                .formula_error(error.with_help(suggestion(&name.text, unused.iter().map(String::as_str)))));
        };
        unused.remove(position);
    }
    Ok(())
}
