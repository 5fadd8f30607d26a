//! A statement, parsed.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::object::{Instance, Kind, Reader, is_coordinate, located};
use super::{Field, Goal, LogBase, Place, SharedObjects, Statement, StatementError};
use crate::formula::elaborate::{Domain, Locals, NamedSpace, Scope, ScopeError, is_dimension};
use crate::formula::evaluate::{NoEnvironment, truth_of};
use crate::formula::syntax::{self, Binding, FormulaError, Node, RangeSyntax};
use crate::formula::{Meter, Op, Renaming, Space, Term};
use crate::number::{Image, Signs};

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub term: Term,
    pub domain: Domain,
}

/// For all values of the variables, the hypotheses imply the conclusion, each being defined where those before it hold.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The spaces that sorts name by their positions. The claim is about all that meet the hypotheses.
    pub spaces: Vec<NamedSpace>,
    pub variables: Vec<Variable>,
    /// The variables' ranges, and then the assumptions.
    pub hypotheses: Vec<Term>,
    pub conclusion: Term,
}

/// The constant that `find` asks for.
#[derive(Clone, Debug)]
pub struct Sought {
    pub variable: Term,
    pub minimise: bool,
}

/// Which version of the language a statement is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Format1,
    Current,
    Library,
}

type Objects = BTreeMap<String, Arc<Instance>>;

pub struct Problem {
    statement: Statement,
    kinds: &'static [Kind],
    claim: Claim,
    sought: Option<Sought>,
    lemmas: Vec<(String, Claim)>,
    objects: Objects,
    /// How many of the library's facts a proof may use. That of a fact has only those before it.
    pub(crate) facts: usize,
    /// What is known from other statements with the same objects.
    pub(super) shared: Option<Arc<SharedObjects>>,
    scope: Mutex<Scope>,
}

type Parse<T> = fn(&str) -> Result<T, FormulaError>;

fn parsed<T>(place: Place, text: &str, parse: Parse<T>) -> Result<T, StatementError> {
    parse(text).map_err(place.locate())
}

/// Parses each text of a list, whose places are numbered.
fn each_parsed<T>(place: fn(usize) -> Place, texts: &[String], parse: Parse<T>) -> Result<Vec<T>, StatementError> {
    texts.iter().enumerate().map(|(index, text)| parsed(place(index), text, parse)).collect()
}

impl Problem {
    pub fn parse(statement: &Statement, kinds: &'static [Kind]) -> Result<Problem, StatementError> {
        Problem::parse_in(Dialect::Current, statement, kinds)
    }

    pub(crate) fn parse_in(
        dialect: Dialect,
        statement: &Statement,
        kinds: &'static [Kind],
    ) -> Result<Problem, StatementError> {
        let mut problem = Problem::without_lemmas(dialect, statement, kinds)?;
        for (index, lemma) in statement.lemmas.iter().enumerate() {
            let inside =
                |error: StatementError| StatementError { place: Place::Lemma(index, Box::new(error.place)), ..error };
            let refuse = |message: String| Err(inside(StatementError::new(Place::Claim, message)));
            let parsed = Problem::without_lemmas(dialect, &lemma.statement, kinds).map_err(inside)?;
            let name = &lemma.name;
            let is_repeated = problem.lemmas.iter().any(|(known, _)| known == name);
            if parsed.sought.is_some() || !lemma.statement.lemmas.is_empty() || is_repeated {
                return refuse(format!(
                    "`{name}` cannot be a lemma: it has `find` or lemmas of its own, or is listed twice"
                ));
            }
            // Quantities are identified by the name of their object.
            for (name, instance) in parsed.objects {
                let known = problem.objects.entry(name.clone()).or_insert_with(|| instance.clone());
                if !known.is_defined_as(&instance) {
                    return refuse(format!("the object `{name}` is not the same in the lemma `{}`", lemma.name));
                }
            }
            problem.lemmas.push((lemma.name.clone(), parsed.claim));
        }
        Ok(problem)
    }

    pub fn is_parsed_with(&self, kinds: &[Kind]) -> bool {
        std::ptr::eq(self.kinds, kinds)
    }

    fn without_lemmas(
        dialect: Dialect,
        statement: &Statement,
        kinds: &'static [Kind],
    ) -> Result<Problem, StatementError> {
        let log_base = statement.log.map(|base| match base {
            LogBase::E => Term::one().exp(),
            LogBase::Two => Term::number(2),
            LogBase::Ten => Term::number(10),
        });
        let mut scope = Scope::new(log_base.clone());
        (scope.ignores_open_ends, scope.is_library) = (dialect == Dialect::Format1, dialect == Dialect::Library);
        let none = Locals::default();

        for (name, text) in &statement.cell {
            let place = || Place::Cell(name.clone());
            let value = Scope::new(log_base.clone()).number(&parsed(place(), text, syntax::parse_formula)?, &none);
            let value = value.map_err(|error| located(place(), error))?;
            if value.is_general() || constant_truth(&value.defined()) != Some(true) {
                return Err(StatementError::new(place(), format!("`{text}` has no value")));
            }
            let declared = scope.declare_value(&parsed(place(), name, syntax::parse_name)?, value);
            declared.map_err(|error| StatementError { span: None, ..StatementError::in_formula(place(), error) })?;
        }
        let declarations = each_parsed(Place::Var, &statement.vars, syntax::parse_declaration)?;
        let bindings = || {
            declarations
                .iter()
                .enumerate()
                .flat_map(|(index, each)| each.iter().map(move |binding| (Place::Var(index), binding)))
        };
        let number = |binding: &Binding| Term::variable(&binding.name.text, is_integer(&binding.range));
        for (place, binding) in bindings() {
            let name = &binding.name;
            (if binding.range.is_scalar() { scope.declare_value(name, number(binding)) } else { scope.reserve(name) })
                .map_err(place.locate())?;
        }
        let mut sought = None;
        if let Some(text) = &statement.find {
            let find = parsed(Place::Find, text, syntax::parse_find)?;
            let variable = Term::variable(&find.name.text, false);
            scope.declare_value(&find.name, variable.clone()).map_err(Place::Find.locate())?;
            sought = Some(Sought { variable, minimise: find.minimise });
        }
        for name in statement.objects.keys() {
            let declared = syntax::parse_name(name).and_then(|name| scope.declare_object(&name));
            declared.map_err(|error| StatementError { span: None, ..Place::Object(name.clone()).locate()(error) })?;
        }
        let definitions = each_parsed(Place::Let, &statement.lets, syntax::parse_definition)?;
        scope.declare_definitions(definitions).map_err(|error| located(Place::Claim, error))?;
        statement.cell.iter().try_for_each(|(name, text)| refuse_declared_in_cell(name, text, &scope))?;
        let objects = build_objects(statement, kinds, &mut scope)?;
        let mut general = Vec::new();
        for (place, binding) in bindings() {
            let declared = (!binding.range.is_scalar()).then(|| scope.declare_general(binding));
            general.push(declared.transpose().map_err(|error| located(place, error))?);
        }
        scope.declared_spaces = scope.spaces().len();
        scope.check_definitions().map_err(|error| located(Place::Claim, error))?;

        let (mut variables, mut places) = (Vec::new(), Vec::new());
        for ((place, binding), general) in bindings().zip(general) {
            let declared = match general {
                Some(declared) => declared,
                None => vec![(
                    number(binding),
                    scope.domain(binding, &none).map_err(|error| located(place.clone(), error))?,
                )],
            };
            for (term, domain) in declared {
                check_domain(&domain, &term, place.clone())?;
                let membership = Term::all(domain.membership(&term));
                scope.refuse_loose(membership, &binding.span).map_err(|error| located(place.clone(), error))?;
                places.push(place.clone());
                variables.push(Variable { name: term.name().unwrap_or_default().into(), term, domain });
            }
        }
        let (hypotheses, conclusion) = conditions(statement, &mut scope)?;
        let spaces = scope.spaces().to_vec();
        refuse_early_ranges(&variables, &places, &spaces)?;
        let hypotheses = [ranges(&variables, &spaces, scope.declared_spaces), hypotheses].concat();
        let claim = Claim { spaces, variables, hypotheses, conclusion };
        let (statement, scope) = (statement.clone(), Mutex::new(scope));
        Ok(Problem {
            statement,
            kinds,
            claim,
            sought,
            lemmas: Vec::new(),
            objects,
            facts: usize::MAX,
            shared: None,
            scope,
        })
    }

    /// Another claim, in place of the statement's: whatever values the first `parameters` variables take in their
    /// ranges, `point` is a counterexample in the others. It is for the refuted regions of a map.
    pub fn failing_at(self, parameters: usize, point: &crate::Point) -> Result<Problem, crate::Rejection> {
        let mut whole = self.claim;
        let variables: Vec<Variable> = whole.variables.drain(..parameters.min(whole.variables.len())).collect();
        let hypotheses = variables.iter().flat_map(|variable| variable.domain.membership(&variable.term)).collect();
        let conclusion = whole.at(point, &whole.failure())?;
        Ok(Problem { claim: Claim { spaces: Vec::new(), variables, hypotheses, conclusion }, ..self })
    }

    /// Its claim as a line in a proof of `whole`, which has the same variables and assumptions. The expectations that are
    /// taken to be finite are those of that claim, in place of its own.
    pub fn as_line_of(mut self, whole: &Problem) -> Problem {
        let [own, given] = [&self.claim, &whole.claim].map(|claim| claim.conclusion.converges());
        let [names, others] = [&self.claim, &whole.claim].map(|claim| claim.spaces.iter().map(|space| &space.name));
        let given = if names.eq(others) { given } else { Term::truth(true) };
        let is_random = self.scope.get_mut().unwrap_or_else(PoisonError::into_inner).has_outcome();
        if let Some(last) = self.claim.hypotheses.last_mut().filter(|last| is_random && **last == own) {
            *last = given;
        }
        self
    }

    pub fn statement(&self) -> &Statement {
        &self.statement
    }

    pub fn claim(&self) -> &Claim {
        &self.claim
    }

    pub fn sought(&self) -> Option<&Sought> {
        self.sought.as_ref()
    }

    pub fn lemmas(&self) -> &[(String, Claim)] {
        &self.lemmas
    }

    pub fn objects(&self) -> &Objects {
        &self.objects
    }

    /// Draws on what has been checked of these objects, if they are its own, and says whether they are.
    pub fn share(&mut self, shared: &Arc<SharedObjects>) -> bool {
        self.shared = shared.are(&self.objects).then(|| shared.clone());
        self.shared.is_some()
    }

    /// A further term, read with the statement's names.
    pub fn formula(&self, text: &str) -> Result<Term, FormulaError> {
        self.read(text, |scope, syntax| {
            scope.term(syntax, &Locals::default()).and_then(|term| scope.refuse_loose(term, &(0..text.len())))
        })
    }

    /// The same for a function, or for a random variable as a function of the outcome.
    pub fn function(&self, text: &str) -> Result<Term, FormulaError> {
        self.read(text, Scope::function_or_random)
    }

    fn read(
        &self,
        text: &str,
        how: impl FnOnce(&mut Scope, &syntax::Syntax) -> Result<Term, ScopeError>,
    ) -> Result<Term, FormulaError> {
        let mut scope = self.scope.lock().unwrap_or_else(PoisonError::into_inner);
        let in_text = |error: ScopeError| match error.definition {
            Some(_) => FormulaError { span: 0..text.len(), ..error.error },
            None => error.error,
        };
        how(&mut scope, &syntax::parse_formula(text)?).map_err(in_text)
    }
}

/// The assumptions and the claim. Before each comes the hypothesis that the expectations which it reaches are finite.
fn conditions(statement: &Statement, scope: &mut Scope) -> Result<(Vec<Term>, Term), StatementError> {
    let texts = statement.assume.iter().enumerate().map(|(index, text)| (Place::Assume(index), text));
    let mut condition = |(place, text): (Place, &String)| {
        let syntax = parsed(place.clone(), text, syntax::parse_formula)?;
        let term = scope.condition(&syntax, &Locals::default()).and_then(|term| scope.refuse_loose(term, &syntax.span));
        term.map_err(|error| located(place, error))
    };
    let mut read = || Vec::from_iter(texts.clone().chain([(Place::Claim, &statement.claim)]).map(&mut condition));
    // A later formula may show the shape of a function that an earlier one leaves open.
    let first: Result<Vec<Term>, _> = read().into_iter().collect();
    let all = first.or_else(|_| read().into_iter().collect::<Result<_, _>>())?;
    let finite =
        |condition: &Term| Some(condition).filter(|_| scope.has_outcome() && !scope.is_library).map(Term::converges);
    let mut hypotheses = Vec::from_iter(all.iter().flat_map(|own| finite(own).into_iter().chain([own.clone()])));
    let claim = hypotheses.pop().unwrap_or_else(|| Term::truth(false));
    Ok((hypotheses, claim))
}

/// A range may read a space only once the variables of its dimension have their ranges.
fn refuse_early_ranges(variables: &[Variable], places: &[Place], spaces: &[NamedSpace]) -> Result<(), StatementError> {
    for (space, name) in spaces.iter().zip(0..) {
        let is_in_size =
            |variable: &Variable| space.dimension.as_ref().is_some_and(|size| size.contains(&variable.term));
        let Some(last) = variables.iter().rposition(is_in_size) else { continue };
        let mut other = Renaming::default();
        other.0.insert(name, Space::Named(u32::MAX));
        let reads =
            |own: &Variable| own.domain.membership(&own.term).iter().any(|range| range.renamed(&other) != *range);
        if let Some(early) = variables[..=last].iter().position(reads) {
            let message = format!(
                "the range of `{}` reads `{}` before its dimension is known",
                variables[early].name, space.name
            );
            return Err(StatementError::new(places[early].clone(), message)
                .with_help(format!("declare `{}` first", variables[last].name)));
        }
    }
    Ok(())
}

/// The ranges in order, with the dimension of each space after those of the variables in its formula. Where a declared
/// space has none the statement is undefined. The others occur only in `all`, which is then undefined itself.
fn ranges(variables: &[Variable], spaces: &[NamedSpace], declared: usize) -> Vec<Term> {
    const STEPS: u64 = 100_000;
    let mut ranges: Vec<Term> = Vec::new();
    let place =
        |size: &Term| variables.iter().rposition(|variable| size.contains(&variable.term)).map_or(0, |last| last + 1);
    let sizes =
        Vec::from_iter(spaces.iter().enumerate().filter_map(|(name, space)| Some((name, space.dimension.as_ref()?))));
    for position in 0..=variables.len() {
        for &(name, size) in sizes.iter().filter(|(_, size)| place(size) == position) {
            let is_valid = is_dimension(size).holds();
            let known = Goal::new(ranges.iter().filter(|range| !range.is_general()).cloned().collect(), &is_valid);
            let size = match known.algebra(&Meter::new(STEPS, None), |algebra| algebra.is_true(&is_valid)) {
                Ok(true) => size.clone(),
                _ => is_valid.choose(size, &if name < declared { Term::undefined() } else { Term::one() }),
            };
            ranges.push(Term::dimension(Space::Named(name as u32)).equals(&size));
        }
        ranges.extend(
            variables.get(position).into_iter().flat_map(|variable| variable.domain.membership(&variable.term)),
        );
    }
    ranges
}

/// The value of a cell is read with the built-in names alone, so the statement must not declare one that it uses.
fn refuse_declared_in_cell(swept: &str, text: &str, scope: &Scope) -> Result<(), StatementError> {
    let place = Place::Cell(swept.into());
    let names = parsed(place.clone(), text, syntax::parse_formula)?.free_names();
    let Some((name, _)) = names.iter().find(|(name, role)| scope.declares(&name.text, *role)) else { return Ok(()) };
    let name = &name.text;
    let message =
        format!("in `{swept} = {text}`, `{name}` reads two ways: as the built-in `{name}`, or as the declared one");
    Err(StatementError::new(place, message).with_help(format!("give the declared `{name}` another name")))
}

/// The value of a condition without variables, if a modest effort finds it. An undefined one counts as false.
fn constant_truth(condition: &Term) -> Option<bool> {
    const STEPS: u64 = 10_000_000;
    match condition.op() {
        Op::Truth(value) => Some(*value),
        _ => match condition.value(256, &NoEnvironment, &Meter::new(STEPS, None)).ok()? {
            Image::Empty => Some(false),
            value => truth_of(&value),
        },
    }
}

fn is_integer(range: &RangeSyntax) -> bool {
    fn whole(member: &syntax::Syntax) -> bool {
        match &member.node {
            Node::Number(value) => value.is_int(),
            Node::Negate(inner) => whole(inner),
            _ => false,
        }
    }
    match range {
        RangeSyntax::Integers { .. } => true,
        RangeSyntax::Set(members) => members.iter().all(whole),
        _ => false,
    }
}

/// Refuses a range that is evidently a mistake.
fn check_domain(domain: &Domain, variable: &Term, place: Place) -> Result<(), StatementError> {
    let refuse = |message: String| Err(StatementError::new(place, message));
    let is_false = |condition: Term| condition.is_constant() && constant_truth(&condition) == Some(false);
    for end in domain.terms() {
        if end.contains(variable) {
            return refuse(format!("the range of `{variable}` depends on `{variable}` itself"));
        } else if is_false(end.defined()) {
            return refuse(format!("`{end}` has no value"));
        } else if matches!(domain, Domain::Integers { .. }) && is_false(end.integral()) {
            return refuse(format!("`{end}` is not an integer; a range of reals is written `[a, b]`"));
        }
    }
    let (lower, upper, closed) = match domain {
        Domain::Reals { lower: Some(lower), upper: Some(upper) } => {
            (&lower.value, &upper.value, lower.closed && upper.closed)
        }
        Domain::Integers { first: Some(first), last: Some(last) } => (first, last, true),
        _ => return Ok(()),
    };
    if is_false(lower.at_most(upper)) {
        refuse(format!("the range of `{variable}` is reversed: {lower} is greater than {upper}"))
    } else if !closed && is_false(lower.compare(Signs::NEGATIVE, upper)) {
        refuse(format!("the range of `{variable}` is empty"))
    } else {
        Ok(())
    }
}

/// Builds each object after those that its formulas read.
fn build_objects(statement: &Statement, kinds: &'static [Kind], scope: &mut Scope) -> Result<Objects, StatementError> {
    let (texts, mut built) = (&statement.objects, BTreeMap::new());
    while built.len() < texts.len() {
        let (before, mut blocked) = (built.len(), None);
        for (name, text) in texts {
            if built.contains_key(name) {
                continue;
            }
            let (formulas, parameters, uses) = Default::default();
            let mut reader = Reader { name, text, scope, built: &built, formulas, parameters, uses, waiting: false };
            match build_object(&mut reader, kinds) {
                Ok(instance) => {
                    let (instance, uses) = (Arc::new(instance), reader.uses);
                    let canonical = syntax::parse_name(name).map_or_else(|_| name.clone(), |name| name.text);
                    scope.supply_object(&canonical, instance.clone(), uses);
                    built.insert(name.clone(), instance);
                }
                Err(error) if reader.waiting => blocked = Some(error),
                Err(error) => return Err(error),
            }
        }
        if let Some(error) = blocked.filter(|_| built.len() == before) {
            return Err(error);
        }
    }
    Ok(built)
}

fn closest<'a>(word: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    match known.clone().map(|other| (strsim::damerau_levenshtein(word, other), other)).min() {
        Some((distance, other)) if distance <= word.len().div_ceil(3) && word.len() > 1 => {
            format!("did you mean `{other}`?")
        }
        _ => format!("the choices are {}", known.collect::<Vec<_>>().join(", ")),
    }
}

fn build_object(reader: &mut Reader, kinds: &'static [Kind]) -> Result<Instance, StatementError> {
    let (name, text) = (reader.name, reader.text);
    let given = if let Some(Field::Text(kind)) = text.get("kind") { kind.as_str() } else { "" };
    let Some(kind) = kinds.iter().find(|kind| kind.name == given) else {
        let message = match given {
            "" => format!("the object `{name}` needs a `kind`"),
            _ => format!("unknown kind `{given}`"),
        };
        return Err(StatementError::new(reader.place("kind", &[]), message)
            .with_help(closest(given, kinds.iter().map(|kind| kind.name))));
    };
    let keys = ["kind", "params"].into_iter().chain(kind.keys.iter().copied());
    if let Some(key) = text.keys().find(|key| !keys.clone().any(|known| known == *key)) {
        let place = Place::ObjectKey { object: name.into(), key: key.clone() };
        return Err(StatementError::new(place, format!("unknown key `{key}` in an object of kind `{given}`"))
            .with_help(closest(key, keys)));
    }

    for name in reader.listed_parameters().collect::<Vec<_>>() {
        let Some(value) = name.as_ref().and_then(|name| reader.scope.value(&name.text)) else {
            let message = name.map_or("`params` is a list of names".into(), |name| {
                format!("nothing gives the parameter `{}` a value", name.text)
            });
            return Err(StatementError::new(reader.place("params", &[]), message)
                .with_help("bind it in the check's `vars`, `sweep` or `find`"));
        };
        if value.is_variable() && !reader.parameters.contains(value) {
            reader.parameters.push(value.clone());
        }
        reader.uses.extend(name.map(|name| name.text));
    }

    let object = (kind.build)(reader)?;
    let (formulas, parameters) = (std::mem::take(&mut reader.formulas), std::mem::take(&mut reader.parameters));
    let free = Term::variables_of(&formulas);
    if let Some(stray) = free.iter().find(|variable| !is_coordinate(variable) && !parameters.contains(variable)) {
        let message = format!("the object `{name}` depends on the variable `{stray}`");
        let error = StatementError::new(Place::Object(name.into()), message);
        return Err(error.with_help(format!("add `params = [\"{stray}\"]` to it")));
    }
    Ok(Instance { name: name.into(), kind: kind.name, kinds, object, parameters, text: text.clone(), formulas })
}
