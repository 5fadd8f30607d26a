//! From syntax to terms: resolves names, writes out `let` definitions and lowers the built-in functions.

mod approaches;
mod binders;
mod builtins;
mod capture;
mod classes;
mod derivatives;
mod domains;
mod expression;
mod linear;
mod operators;
mod range;
mod sequence;
mod shapes;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use builtins::{is_built_in, is_constant};
pub use range::{Domain, End};
use rustc_hash::{FxHashMap, FxHashSet};
pub use shapes::{NamedSpace, is_dimension};

use super::syntax::{Definition, Form, FormulaError, Name, Role, Span, Syntax};
use super::{Recurrence, Sort, Space, Term};

/// An error in the formula being read, or in the `let` entry with the given number.
#[derive(Clone, Debug, PartialEq)]
pub struct ScopeError {
    pub definition: Option<usize>,
    pub error: FormulaError,
    /// Set if the formula only needs this object, which is declared but not built yet.
    pub waiting_for: Option<String>,
    /// Set if a value has the wrong shape, which for a function's argument depends on the call.
    pub misshapen: bool,
}

impl From<FormulaError> for ScopeError {
    fn from(error: FormulaError) -> Self {
        ScopeError { definition: None, error, waiting_for: None, misshapen: false }
    }
}

type Elaborated<T = Term> = Result<T, ScopeError>;

fn error<T>(message: impl Into<String>, span: &Span, help: impl Into<String>) -> Elaborated<T> {
    Err(FormulaError::new(message, span).with_help(help).into())
}

/// What an object shows to formulas.
pub trait Exports: Send + Sync {
    /// `object.quantity`, with its indices or real arguments.
    fn quantity(&self, quantity: &Name, arguments: &[Term]) -> Result<Term, FormulaError>;
}

/// Names that are bound inside a formula: parameters, indices and an object's coordinates.
#[derive(Clone, Default)]
pub struct Locals {
    values: Vec<(String, Term)>,
    /// What `x[1]`, `x[2]`, ... mean, and other such names.
    vectors: Vec<(&'static str, Vec<Term>)>,
    /// The operators on functions of the coordinates, with their numbers of arguments.
    operators: &'static [(&'static str, usize)],
}

impl Locals {
    /// `x1`, `x2`, ... and `x[i]` stand for the given terms.
    pub fn with_coordinates(coordinates: &[Term]) -> Locals {
        Locals::default().with_vector("x", coordinates)
    }

    pub fn with_vector(mut self, name: &'static str, entries: &[Term]) -> Locals {
        self.values.extend(entries.iter().zip(1..).map(|(entry, axis)| (format!("{name}{axis}"), entry.clone())));
        self.vectors.push((name, entries.to_vec()));
        self
    }

    /// A call of one of these becomes `Term::operator`, and so does `diff` of such a call.
    pub fn with_operators(self, operators: &'static [(&'static str, usize)]) -> Locals {
        Locals { operators, ..self }
    }

    fn vector(&self, name: &str) -> &[Term] {
        self.vectors.iter().find(|(known, _)| *known == name).map_or(&[], |(_, entries)| entries)
    }

    fn coordinates(&self) -> &[Term] {
        self.vector("x")
    }

    pub fn with(&self, name: &str, value: Term) -> Locals {
        let mut locals = self.clone();
        locals.values.push((name.to_owned(), value));
        locals
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Whether the name, used in this way, is one of these.
    pub(crate) fn provides(&self, name: &str, role: Role) -> bool {
        self.names().any(|own| own == (name, role))
    }

    fn names(&self) -> impl Iterator<Item = (&str, Role)> {
        let indexable = self.values.iter().filter(|(_, value)| !value.is_number());
        (self.values.iter().map(|(name, _)| (name.as_str(), Role::Value)))
            .chain(indexable.map(|(name, _)| (name.as_str(), Role::Sequence)))
            .chain(self.vectors.iter().map(|(name, _)| (*name, Role::Sequence)))
            .chain(self.operators.iter().map(|(name, _)| (*name, Role::Function)))
    }

    fn get(&self, name: &str) -> Option<&Term> {
        self.values.iter().rev().find(|(local, _)| local == name).map(|(_, value)| value)
    }
}

enum Global {
    /// A variable, or the value of a sweep.
    Value(Term),
    /// A sequence of `vars`, as a function of the index.
    Indexed(Term),
    Space(Space),
    /// A variable whose shape is not known yet.
    Reserved,
    Let(usize),
    /// The entries that define a sequence.
    Sequence(Vec<usize>),
    Object(Option<Arc<dyn Exports>>),
}

/// A sequence as a member of its system, with the variables that the system captures.
#[derive(Clone)]
struct Sequence {
    system: Arc<Recurrence>,
    member: usize,
    captured: Vec<Term>,
}

/// The names of one statement.
#[derive(Default)]
pub struct Scope {
    log_base: Option<Term>,
    /// The reading of format 1: an integral over `(a, b]` is the one over `[a, b]`.
    pub(crate) ignores_open_ends: bool,
    /// Whether it may use what only the library of facts needs, such as `defined` and partial functions.
    pub(crate) is_library: bool,
    spaces: Vec<NamedSpace>,
    /// How many of them are those of variables.
    pub(crate) declared_spaces: usize,
    /// The sorts of the declared vectors, and of what the declared functions take.
    vector_sorts: Vec<Sort>,
    /// The functions of `let` with one parameter, and what each has been applied to.
    argument_uses: Vec<(usize, Term)>,
    outcome: Option<Term>,
    /// What expectations have held fixed: the stand-ins in any integrand, and the variables in a random one.
    held_fixed: FxHashSet<Term>,
    domains: domains::Domains,
    /// The matrix that stands in for each self-adjoint operator, and that operator as a map.
    operators: Vec<(Term, Term)>,
    /// The functions with partial derivatives, and up to which order. A negative one is no bound.
    smooth: Vec<(Term, i64)>,
    globals: BTreeMap<String, Global>,
    definitions: Arc<Vec<Definition>>,
    uses: capture::Uses,
    /// Definitions that are being written out, to catch cycles.
    active: Vec<usize>,
    expanded: FxHashMap<(usize, Vec<Term>), Term>,
    sequences: BTreeMap<String, Sequence>,
    /// For the derivatives so far.
    smooth_parts: FxHashMap<Term, derivatives::SmoothPart>,
    /// The systems of sequences that are being defined, innermost last.
    systems: Vec<sequence::Pending>,
    /// The syntax nodes that may still be visited. Nested definitions can multiply the work.
    fuel: usize,
}

const FUEL: usize = 2_000_000;
const MAX_NESTED_DEFINITIONS: usize = 2000;

impl Scope {
    pub fn new(log_base: Option<Term>) -> Scope {
        Scope { log_base, fuel: FUEL, ..Scope::default() }
    }

    fn declare(&mut self, name: &Name, global: Global) -> Result<(), FormulaError> {
        if name.text == "inf" {
            return Err(FormulaError::new("`inf` cannot be declared", &name.span).with_help("choose another name"));
        }
        if self.globals.contains_key(&name.text) {
            let help = "variables, sweeps, objects and `let` entries share one set of names; rename one of the two";
            return Err(FormulaError::new(format!("`{}` is declared twice", name.text), &name.span).with_help(help));
        }
        self.globals.insert(name.text.clone(), global);
        Ok(())
    }

    /// Declares a variable, or a constant.
    pub(crate) fn declare_value(&mut self, name: &Name, value: Term) -> Result<(), FormulaError> {
        self.declare(name, Global::Value(value))
    }

    /// Keeps the name for `declare_general`.
    pub(crate) fn reserve(&mut self, name: &Name) -> Result<(), FormulaError> {
        self.declare(name, Global::Reserved)
    }

    pub(crate) fn declare_object(&mut self, name: &Name) -> Result<(), FormulaError> {
        self.declare(name, Global::Object(None))
    }

    /// `uses` are the statement's names that the object's keys use.
    pub(crate) fn supply_object(&mut self, name: &str, exports: Arc<dyn Exports>, uses: BTreeSet<String>) {
        self.uses.record(name, uses);
        self.globals.insert(name.to_owned(), Global::Object(Some(exports)));
    }

    /// Declares all the `let` entries.
    pub fn declare_definitions(&mut self, definitions: Vec<Definition>) -> Result<(), ScopeError> {
        for (index, definition) in definitions.iter().enumerate() {
            let result = match (&definition.form, self.globals.get_mut(&definition.name.text)) {
                (Form::Element(_), Some(Global::Sequence(entries))) => {
                    entries.push(index);
                    Ok(())
                }
                (Form::Element(_), _) => self.declare(&definition.name, Global::Sequence(vec![index])),
                _ => self.declare(&definition.name, Global::Let(index)),
            };
            result.map_err(|error| ScopeError { definition: Some(index), ..error.into() })?;
            self.uses.record(&definition.name.text, definition.free_names().into_iter().map(|(name, _)| name.text));
        }
        self.definitions = Arc::new(definitions);
        Ok(())
    }

    /// Reads every `let` entry, so that a broken one is reported even if nothing uses it.
    pub(crate) fn check_definitions(&mut self) -> Result<(), ScopeError> {
        for (index, definition) in self.definitions.clone().iter().enumerate() {
            match &definition.form {
                Form::Value => drop(self.expand(index, Vec::new(), &definition.name.span)?),
                Form::Function(names) => {
                    let (arguments, uses) =
                        (names.iter().map(|_| Term::fresh(false)).collect(), self.argument_uses.len());
                    let body = self.expand(index, arguments, &definition.name.span);
                    self.argument_uses.truncate(uses);
                    match body {
                        // It takes its shapes from each use, and need not be a function of numbers.
                        Err(error) if error.misshapen => {}
                        other => drop(other?),
                    }
                }
                Form::Element(_) => drop(self.sequence(&definition.name)?),
            }
        }
        Ok(())
    }

    /// Counts other work as so many syntax nodes. `false` if the statement has become too large.
    pub fn spend(&mut self, nodes: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(nodes);
        self.fuel > 0
    }

    /// The value of a declared variable or constant.
    pub fn value(&self, name: &str) -> Option<&Term> {
        match self.globals.get(name)? {
            Global::Value(value) => Some(value),
            _ => None,
        }
    }

    pub fn number(&mut self, syntax: &Syntax, locals: &Locals) -> Elaborated {
        let term = self.term(syntax, locals)?;
        self.as_number(term, &syntax.span)
    }

    pub fn condition(&mut self, syntax: &Syntax, locals: &Locals) -> Elaborated {
        let (term, help) = (self.term(syntax, locals)?, "compare it with something, as in `... >= 0`");
        if !term.is_condition() {
            return error(
                format!("this is {}, where a condition is needed", self.describe(term.sort())),
                &syntax.span,
                help,
            );
        }
        Ok(term)
    }

    /// Runs `read` on the text of a definition, and says so in any error.
    fn inside<T>(
        &mut self,
        index: usize,
        used_at: &Span,
        read: impl FnOnce(&mut Scope) -> Elaborated<T>,
    ) -> Elaborated<T> {
        if let Some(start) = self.active.iter().position(|active| *active == index) {
            let names =
                self.active[start..].iter().chain([&index]).map(|entry| self.definitions[*entry].name.text.as_str());
            let message = format!("circular `let`: {}", names.collect::<Vec<_>>().join(" -> "));
            return error(message, used_at, "write a recursion as a sequence: `t[0] = 1`, `t[k+1] = 2*t[k]`");
        }
        if self.active.len() == MAX_NESTED_DEFINITIONS {
            return error("the `let` entries are nested too deeply", used_at, "write a long chain as a sequence");
        }
        self.active.push(index);
        let result = read(self);
        self.active.pop();
        result.map_err(|error| ScopeError { definition: error.definition.or(Some(index)), ..error })
    }

    /// The body of a value or a function, at the given arguments.
    fn expand(&mut self, index: usize, arguments: Vec<Term>, used_at: &Span) -> Elaborated {
        self.argument_uses.extend(arguments.iter().filter(|_| arguments.len() == 1).map(|x| (index, x.clone())));
        let key = (index, arguments);
        if let Some(term) = self.expanded.get(&key) {
            return Ok(term.clone());
        }
        // With `F(t) = P(X <= t)`, `F(X)` is not `P(X <= X)`. So first see what the body does with fixed values.
        let fixed = |value: &Term| if self.is_random(value) { Term::fresh_of(value.sort()) } else { value.clone() };
        let fixed = Vec::from_iter(key.1.iter().map(fixed));
        if fixed != key.1 {
            self.expand(index, fixed.clone(), used_at)?;
            self.refuse_held_fixed(fixed.iter().filter(|value| !key.1.contains(value)), &key.1, used_at)?;
        }
        let definitions = self.definitions.clone();
        let definition = &definitions[index];
        let names = if let Form::Function(names) = &definition.form { names.as_slice() } else { &[] };
        let body = self.inside(index, used_at, |scope| {
            let mut seen = BTreeSet::new();
            if let Some(name) = names.iter().find(|name| !seen.insert(&name.text)) {
                return error(format!("the parameter `{}` is listed twice", name.text), &name.span, "rename one");
            }
            let values = names.iter().map(|name| name.text.clone()).zip(key.1.iter().cloned()).collect();
            scope.term(&definition.body, &Locals { values, ..Locals::default() })
        })?;
        if body.sort().signature().is_some() {
            return error("this is a function, where a value is needed", used_at, "write `g(x) = f(x)`");
        }
        let elements: Vec<Term> = key.1.iter().filter(|value| self.reads_pending_element(value)).cloned().collect();
        let term = touching(body, &elements).reading(&key.1);
        // While a sequence is being defined, its elements are stand-ins that mean nothing outside.
        if self.systems.is_empty() {
            self.expanded.insert(key, term.clone());
        }
        Ok(term)
    }

    fn unknown_name<T>(&self, name: &Name, locals: &Locals) -> Elaborated<T> {
        let declared = self.globals.keys().chain(locals.values.iter().map(|(name, _)| name)).map(String::as_str);
        let is_declared = |letter: char| declared.clone().any(|known| known.chars().eq([letter]));
        let similar = (declared.clone().chain(builtins::names()).chain(general_names()))
            .map(|known| (strsim::damerau_levenshtein(&known.to_lowercase(), &name.text.to_lowercase()), known))
            .filter(|(distance, _)| *distance <= name.text.chars().count() / 3)
            .min();
        let help = match similar {
            _ if name.text.chars().all(is_declared) => {
                format!("for a product, write `{}`", name.text.chars().map(String::from).collect::<Vec<_>>().join("*"))
            }
            Some((_, known)) if known == name.text => format!("declare it, or call the function, as in `{known}(x)`"),
            Some((_, known)) => format!("did you mean `{known}`?"),
            None => "declare it in `vars`, `sweep` or `let`".to_owned(),
        };
        error(format!("unknown name `{}`", name.text), &name.span, help)
    }
}

pub fn general_names<'a>() -> impl Iterator<Item = &'a str> {
    let usages = [&linear::USAGES[..], &classes::USAGES, &approaches::USAGES, &domains::USAGES, &[("partial", "")]];
    usages.into_iter().flatten().map(|(name, _)| *name)
}

/// `body`, made to read `elements`. Unlike `Term::reading`, it adds no condition, so a recurrence stays a plain formula.
fn touching(body: Term, elements: &[Term]) -> Term {
    let unread = elements.iter().filter(|element| !body.always_reads(element));
    let nothing = Term::sum(
        unread.map(|element| if element.is_number() { element.clone() } else { element.norm() } * Term::zero()),
    );
    match () {
        _ if body.is_condition() => nothing.equals(&Term::zero()).and(&body),
        _ if body.is_number() => nothing + body,
        _ => (nothing + 1) * body,
    }
}
