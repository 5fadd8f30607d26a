//! Sequences: base cases and a recurrence, alone or in a system that refers to each other.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::shapes::{is_open, misshapen, sized};
use super::{Elaborated, Global, Locals, Scope, Sequence, error};
use crate::formula::binder::{Member, Read, Recurrence, close};
use crate::formula::encoding::MAX_SEQUENCE_OFFSET;
use crate::formula::syntax::{Form, Name, Role, Span, Syntax};
use crate::formula::{Op, Sort, Term};

/// A system that is being defined. Each element that the current entry reads is stood in for by a fresh variable.
pub(super) struct Pending {
    names: Vec<String>,
    /// The sort of each member, or the best guess so far.
    sorts: Vec<Sort>,
    /// The index of the element being defined: a number in a base case, and a variable in the recurrence.
    index: Term,
    reads: Vec<(Read, Term)>,
}

/// A member before its bodies are closed.
struct Draft {
    name: String,
    first: i64,
    bases: Vec<Term>,
    step: Term,
    reads: Vec<(Read, Term)>,
}

/// `term` as something plus an integer.
fn offset(term: &Term) -> (Option<&Term>, i64) {
    match (term.op(), term.args()) {
        _ if let Some(value) = term.as_small_integer() => (None, value),
        (Op::Add, [base, shift] | [shift, base]) if let Some(shift) = shift.as_small_integer() => (Some(base), shift),
        _ => (Some(term), 0),
    }
}

fn mentioned_names(syntax: &Syntax, found: &mut BTreeSet<String>) {
    found.extend(syntax.head().filter(|(_, role)| *role != Role::Object).map(|(name, _)| name.text));
    syntax.children().for_each(|child| mentioned_names(child, found));
}

impl Scope {
    pub(super) fn reads_pending_element(&self, term: &Term) -> bool {
        self.systems.iter().flat_map(|system| &system.reads).any(|(_, stand_in)| term.contains(stand_in))
    }

    /// `name[index]`.
    pub(super) fn element(&mut self, name: &Name, index: &Term, span: &Span) -> Elaborated {
        let position = |system: &Pending| system.names.iter().position(|member| *member == name.text);
        let Some((member, system)) = self.systems.iter_mut().rev().find_map(|system| Some((position(system)?, system)))
        else {
            let sequence = self.sequence(name)?;
            return Ok(Term::element(&sequence.system, sequence.member, index, &sequence.captured));
        };
        let ((defined_base, defined), (read_base, read)) = (offset(&system.index), offset(index));
        let lag = defined
            .checked_sub(read)
            .filter(|lag| defined_base == read_base && (0..=MAX_SEQUENCE_OFFSET).contains(lag));
        let Some(lag) = lag else {
            let help = "a recurrence reads elements a fixed distance back, as in `t[k+1] = t[k] + t[k-1]`";
            let message =
                format!("this element of `{}` does not come a fixed distance before the one being defined", name.text);
            return error(message, span, help);
        };
        let read = Read { member, lag: lag as u32 };
        if let Some((_, stand_in)) = system.reads.iter().find(|(known, _)| *known == read) {
            return Ok(stand_in.clone());
        }
        let stand_in = Term::stand_in(&system.sorts[member]);
        system.reads.push((read, stand_in.clone()));
        Ok(stand_in)
    }

    fn entries(&self, name: &str) -> Vec<usize> {
        match self.globals.get(name) {
            Some(Global::Sequence(entries)) => entries.clone(),
            Some(Global::Let(entry)) => vec![*entry],
            _ => Vec::new(),
        }
    }

    /// The names that the definition of `name` leads to.
    fn reachable(&self, name: &str) -> BTreeSet<String> {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![name.to_owned()]);
        while let Some(next) = pending.pop() {
            let mut found = BTreeSet::new();
            self.entries(&next).iter().for_each(|entry| mentioned_names(&self.definitions[*entry].body, &mut found));
            pending.extend(found.into_iter().filter(|name| reached.insert(name.clone())));
        }
        reached
    }

    pub(super) fn sequence(&mut self, name: &Name) -> Elaborated<Sequence> {
        if !self.sequences.contains_key(&name.text) {
            let is_sequence = |other: &String| matches!(self.globals.get(other), Some(Global::Sequence(_)));
            let mut names = self.reachable(&name.text);
            names.retain(|other| is_sequence(other) && self.reachable(other).contains(&name.text));
            names.insert(name.text.clone());
            self.define_system(names.into_iter().collect(), &name.span)?;
        }
        Ok(self.sequences[&name.text].clone())
    }

    fn define_system(&mut self, names: Vec<String>, used_at: &Span) -> Elaborated<()> {
        let index = Term::fresh(true);
        self.systems.push(Pending {
            names: names.clone(),
            sorts: vec![Sort::NUMBER; names.len()],
            index: index.clone(),
            reads: Vec::new(),
        });
        // A `let` that is being written out may be read again by the recurrence, at another index.
        let outer = std::mem::take(&mut self.active);
        // Members are numbers until an entry shows another sort. Each pass settles at least one more.
        let mut drafts = Vec::new();
        for _ in 0..=2 * names.len() {
            let guess = self.systems.last().map(|system| system.sorts.clone());
            drafts = Vec::from_iter(
                names.iter().enumerate().map(|(member, name)| self.draft(member, name, &index, used_at)),
            );
            if self.systems.last().map(|system| &system.sorts) == guess.as_ref() {
                break;
            }
            drafts = vec![misshapen(
                format!("the elements of `{}` have no one shape", names[0]),
                used_at,
                "give each sequence a base case",
            )];
        }
        let drafts: Elaborated<Vec<Draft>> = drafts.into_iter().collect();
        self.active = outer;
        self.systems.pop();
        let drafts = drafts?;

        let mut order: Vec<usize> = Vec::new();
        while order.len() < drafts.len() {
            let ready =
                |draft: &Draft| draft.reads.iter().all(|(read, _)| read.lag > 0 || order.contains(&read.member));
            let mut waiting = (0..drafts.len()).filter(|member| !order.contains(member));
            let Some(member) = waiting.clone().find(|member| ready(&drafts[*member])) else {
                let name = &drafts[waiting.next().unwrap_or(0)].name;
                let message = format!("circular `let`: an element of `{name}` depends on itself");
                let help = "each element must come from earlier ones, as in `t[k+1] = 2*t[k]`";
                return self.in_header(self.entries(name).last().copied().unwrap_or(0), message, help);
            };
            order.push(member);
        }

        let bodies = order.iter().flat_map(|member| drafts[*member].bases.iter().chain([&drafts[*member].step]));
        let is_read =
            |variable: &Term| drafts.iter().flat_map(|draft| &draft.reads).any(|(_, stand_in)| stand_in == variable);
        let mut captured = Term::variables_of(bodies);
        captured.retain(|variable| *variable != index && !is_read(variable));
        self.refuse_held_fixed(drafts.iter().flat_map(|draft| &draft.reads).map(|read| &read.1), &captured, used_at)?;
        let member = |draft: &Draft| {
            let stand_ins = draft.reads.iter().map(|(_, stand_in)| stand_in);
            let closed = |body: &Term| close(body, [&index].into_iter().chain(stand_ins.clone()).chain(&captured));
            let renumbered = |(read, _): &(Read, Term)| Read {
                member: order.iter().position(|m| *m == read.member).unwrap_or(0),
                ..*read
            };
            Member {
                name: draft.name.as_str().into(),
                first: draft.first,
                bases: draft.bases.iter().map(closed).collect(),
                step: closed(&draft.step),
                reads: draft.reads.iter().map(renumbered).collect(),
            }
        };
        let system =
            Arc::new(Recurrence { members: order.iter().map(|position| member(&drafts[*position])).collect() });
        for (member, position) in order.iter().enumerate() {
            let sequence = Sequence { system: system.clone(), member, captured: captured.clone() };
            self.sequences.insert(drafts[*position].name.clone(), sequence);
        }
        Ok(())
    }

    fn in_header<T>(&mut self, entry: usize, message: String, help: &str) -> Elaborated<T> {
        let span = self.definitions[entry].name.span.clone();
        error(message, &span, help).map_err(|error| super::ScopeError { definition: Some(entry), ..error })
    }

    /// Reads the entries of one sequence. The recurrence is put in terms of `index`, the index that it defines.
    fn draft(&mut self, member: usize, name: &str, index: &Term, used_at: &Span) -> Elaborated<Draft> {
        let definitions = self.definitions.clone();
        let entries = self.entries(name);
        let (mut bases, mut step, mut like, mut failure) = (BTreeMap::new(), None, None::<Term>, None);
        self.systems.last_mut().into_iter().for_each(|system| system.reads.clear());
        for &entry in &entries {
            let Form::Element(header) = &definitions[entry].form else { continue };
            if let Some(Name { text: letter, .. }) = definitions[entry].idle_index()
                && self.declares(&letter, Role::Value)
                && !self.value(&letter).is_some_and(Term::is_variable)
            {
                let message = format!(
                    "`{name}[{header}]` reads two ways: as the element at the declared `{letter}`, or as every one"
                );
                let help = "for one element, write its index as a number; for every one, use another letter";
                return self.in_header(entry, message, help);
            }
            let mut letters = BTreeSet::new();
            mentioned_names(header, &mut letters);
            let counter = Term::fresh(true);
            let locals =
                letters.first().map_or_else(Locals::default, |letter| Locals::default().with(letter, counter.clone()));
            let written = self.inside(entry, used_at, |scope| scope.number(header, &locals))?;
            let (base, shift) = offset(&written);
            let is_far = shift.unsigned_abs() > MAX_SEQUENCE_OFFSET as u64;
            if base.is_some_and(|base| *base != counter) || letters.len() > 1 || is_far {
                let message = format!("the index of `{name}` is not a small integer, or a letter plus one");
                return self.in_header(entry, message, "write `t[1] = ...` or `t[k+1] = ...`");
            }
            let locals =
                letters.first().map_or_else(Locals::default, |letter| Locals::default().with(letter, index - shift));
            if let Some(system) = self.systems.last_mut() {
                system.index = if base.is_some() { index.clone() } else { written.clone() };
            }
            let read = |scope: &mut Scope| {
                let (text, body) = (&definitions[entry].body, scope.operand(&definitions[entry].body, &locals)?);
                Ok(scope.alike(like.as_ref().unwrap_or(&body), &body, &text.span)?.1)
            };
            let body = match self.inside(entry, used_at, read) {
                // The guess may be at fault, and a later entry may correct it.
                Err(error) if error.misshapen => {
                    failure = failure.or(Some(error));
                    continue;
                }
                body => like.insert(body?).clone(),
            };
            let repeated = match base {
                Some(_) => step.replace((body, shift)).is_some(),
                None => bases.insert(shift, body).is_some(),
            };
            if repeated {
                let message = format!("this element of `{name}` is defined twice");
                return self.in_header(entry, message, "keep one of the two entries");
            }
        }
        if let (Some(system), Some(like)) = (self.systems.last_mut(), &like) {
            system.sorts[member] = like.sort().clone();
        }
        let like = match (failure, like.filter(|like| !is_open(like))) {
            (None, Some(like)) => like,
            (Some(error), _) => return Err(error),
            _ => {
                return misshapen(
                    format!("nothing gives the elements of `{name}` a size"),
                    used_at,
                    "write `A^0` in place of `I`",
                );
            }
        };
        let reads = self.systems.last_mut().map(|system| std::mem::take(&mut system.reads)).unwrap_or_default();
        let first = match (bases.keys().next(), &step) {
            (Some(first), _) => *first,
            (None, Some((_, shift)))
                if !reads.iter().any(|(read, _)| self.systems.last().is_some_and(|s| s.names[read.member] == name)) =>
            {
                *shift
            }
            _ => {
                let message = format!("the sequence `{name}` has no base case");
                return self.in_header(entries[0], message, "add one, such as `t[0] = 1`");
            }
        };
        if let Some(missing) = (first..).zip(bases.keys()).find(|(expected, given)| expected != *given) {
            let message = format!("`{name}[{}]` is missing", missing.0);
            return self.in_header(entries[0], message, "base cases have consecutive indices");
        }
        let step = step.map_or_else(|| like.undefined_like(), |(body, _)| sized(&body, like.sort().square()));
        let bases = bases.values().map(|base| sized(base, like.sort().square())).collect();
        Ok(Draft { name: name.to_owned(), first, bases, step, reads })
    }
}
