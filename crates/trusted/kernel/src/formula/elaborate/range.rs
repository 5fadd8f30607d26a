//! Ranges, and the declarations of vectors, matrices, sequences and functions.

use super::{Elaborated, Global, Locals, Scope, error, is_dimension};
use crate::formula::syntax::{self, Binding, Node, RangeSyntax, Span, Syntax};
use crate::formula::{Sort, Space, Symbol, Term};
use crate::number::Signs;

#[derive(Clone, Debug, PartialEq)]
pub struct End {
    pub value: Term,
    pub closed: bool,
}

/// What a variable ranges over. A missing end is infinite.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    Reals {
        lower: Option<End>,
        upper: Option<End>,
    },
    Integers {
        first: Option<Term>,
        last: Option<Term>,
    },
    Set(Vec<Term>),
    /// Values of any sort: those that meet the conditions in place of `point`, a fresh variable.
    General {
        point: Term,
        conditions: Vec<Term>,
        ends: Vec<Term>,
    },
}

/// That `condition` is true wherever `range` is, in `point`.
fn throughout(point: &Term, range: &Term, condition: &Term) -> Term {
    Term::every(&range.of(point), &condition.of(point))
}

impl Domain {
    /// The conditions under which `variable` is a member, given that it is an integer if it has to be.
    pub fn membership(&self, variable: &Term) -> Vec<Term> {
        match self {
            Domain::Reals { lower, upper } => {
                let above = |end: &End| if end.closed { Signs::NON_NEGATIVE } else { Signs::POSITIVE };
                let lower = lower.iter().map(|end| variable.compare(above(end), &end.value));
                lower.chain(upper.iter().map(|end| variable.compare(above(end).flipped(), &end.value))).collect()
            }
            Domain::Integers { first, last } => {
                let first = first.iter().map(|end| variable.at_least(end));
                first.chain(last.iter().map(|end| variable.at_most(end))).collect()
            }
            Domain::Set(members) => vec![Term::any(members.iter().map(|member| variable.equals(member)))],
            Domain::General { point, conditions, .. } => {
                conditions.iter().map(|condition| condition.substitute(point, variable)).collect()
            }
        }
    }

    /// The condition that a value of its sort is a member.
    pub fn contains(&self, value: &Term) -> Term {
        let is_integer = matches!(self, Domain::Integers { .. }).then(|| value.integral());
        Term::all(is_integer.into_iter().chain(self.membership(value)))
    }

    pub fn sort(&self) -> Sort {
        if let Domain::General { point, .. } = self { point.sort().clone() } else { Sort::NUMBER }
    }

    fn whole(sort: &Sort) -> Domain {
        Domain::General { point: Term::fresh_of(sort), conditions: Vec::new(), ends: Vec::new() }
    }

    /// The ends, lower first, or the members.
    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Domain::Reals { lower, upper } => lower.iter().chain(upper).map(|end| &end.value).collect(),
            Domain::Integers { first, last } => first.iter().chain(last).collect(),
            Domain::Set(members) | Domain::General { ends: members, .. } => members.iter().collect(),
        }
    }
}

impl Scope {
    pub fn domain(&mut self, binding: &Binding, locals: &Locals) -> Elaborated<Domain> {
        self.range(&binding.range, &binding.span, locals)
    }

    /// The condition under which a range means something: its ends are defined, and its dimensions are dimensions.
    pub(super) fn exists(&self, domain: &Domain) -> Term {
        let dimension = |space| {
            if let Space::Named(name) = space {
                self.spaces.get(name as usize).filter(|_| name as usize >= self.declared_spaces)?.dimension.as_ref()
            } else {
                None
            }
        };
        let spaces = domain.sort().spaces().into_iter().flat_map(|(rows, columns)| [rows, columns]);
        Term::all(spaces.filter_map(dimension).map(is_dimension).chain(domain.terms().into_iter().map(Term::defined)))
    }

    /// Declares a name that was reserved, and gives its variables with their ranges. A space has none, and a function on a
    /// domain has one for each derivative too.
    pub(crate) fn declare_general(
        &mut self,
        Binding { name, range, span }: &Binding,
    ) -> Elaborated<Vec<(Term, Domain)>> {
        if let Some(class) = self.function_class(range, span, &Locals::default())? {
            let (stand_in, variables) = self.declare_member(name, &class);
            self.globals.insert(name.text.clone(), Global::Value(stand_in));
            return Ok(variables);
        }
        let is_named = |range: &RangeSyntax, word: &str| {
            let is_word =
                matches!(range, RangeSyntax::Collection(Syntax { node: Node::Name(text), .. }) if text == word);
            is_word && !self.globals.contains_key(word)
        };
        let (is_space, none) = (is_named(range, "hilbert_spaces"), Locals::default());
        let (global, declared) = match range {
            _ if is_space => (Global::Space(self.new_space(name.text.clone(), None)), None),
            RangeSyntax::Sequence(from, to) | RangeSyntax::Map(from, to) => {
                let (total, to) = match &**to {
                    RangeSyntax::Class(class, inner) if self.is_library && class.text == "partial" => {
                        (false, &inner[0])
                    }
                    to => (true, to),
                };
                let to = if self.is_library && is_named(to, "conditions") {
                    None
                } else {
                    Some(self.range(to, span, &none)?)
                };
                let (from, is_sequence) = (self.range(from, span, &none)?, matches!(range, RangeSyntax::Sequence(..)));
                let sort = Sort::function(&[from.sort()], to.as_ref().map_or(Sort::Condition, Domain::sort));
                let Some(sort) = sort.filter(|_| !is_sequence || matches!(from, Domain::Integers { .. })) else {
                    return error("these are not the indices of a sequence", span, "write `a[0..]` or `a[1..n]`");
                };
                // The variable is a function on the whole space, of which only the values on the range can be read.
                let (variable, point, x) =
                    (Term::variable_of(&name.text, &sort, total), Term::fresh_of(&sort), Term::fresh_of(&from.sort()));
                let ends: Vec<Term> = [&from].into_iter().chain(&to).flat_map(Domain::terms).cloned().collect();
                let values = to.map(|to| throughout(&x, &from.contains(&x), &to.contains(&point.at(&x))));
                let conditions = [Term::truth(true).reading(&ends)].into_iter().chain(values).collect();
                let read = match from.contains(&x) {
                    inside if inside == Term::truth(true) => variable.clone(),
                    inside => variable.at(&x).guarded(&inside).of(&x),
                };
                (
                    if is_sequence { Global::Indexed(read) } else { Global::Value(read) },
                    Some((variable, Domain::General { point, conditions, ends })),
                )
            }
            RangeSyntax::Class(class, inner)
                if let ("domains", [RangeSyntax::Collection(size)]) = (class.text.as_str(), &inner[..]) =>
            {
                let sort = Sort::Function([Sort::vector(self.space(size, &none)?), Sort::Condition].into());
                let point = Term::variable_of(&name.text, &sort, true);
                let conditions = vec![Term::symbol(Symbol::Domain, &[&point])];
                self.domains.named.push(point.clone());
                (
                    Global::Value(point.clone()),
                    Some((point.clone(), Domain::General { point, conditions, ends: Vec::new() })),
                )
            }
            RangeSyntax::Class(class, inner) if class.text == "smooth_functions" => {
                let point = self.smooth_function(name, inner, span)?;
                let conditions =
                    Vec::from_iter(self.smooth.last().map(|(f, k)| Term::symbol(Symbol::Smooth, &[f, &(*k).into()])));
                (
                    Global::Value(point.clone()),
                    Some((point.clone(), Domain::General { point, conditions, ends: Vec::new() })),
                )
            }
            RangeSyntax::Class(class, inner) if let ("self_adjoint", [space]) = (class.text.as_str(), &inner[..]) => {
                let Some(space) = self.whole_space(space, span, &none)?.filter(|space| *space != Space::Line) else {
                    return error("this is not a space of vectors", span, "write `self_adjoint(H)`");
                };
                let sort = Sort::Function([Sort::vector(space), Sort::vector(space)].into());
                let (point, stand_in) =
                    (Term::variable_of(&name.text, &sort, false), Term::fresh_of(&Sort::Matrix(space, space)));
                let conditions = vec![Term::symbol(Symbol::SelfAdjoint, &[&point])];
                self.operators.push((stand_in.clone(), point.clone()));
                (
                    Global::Value(stand_in),
                    Some((point.clone(), Domain::General { point, conditions, ends: Vec::new() })),
                )
            }
            RangeSyntax::Class(class, inner) if let ("random", [values]) = (class.text.as_str(), &inner[..]) => {
                let (values, outcome) = (self.range(values, span, &none)?, self.outcome());
                let is_finite = |(rows, columns)| {
                    [rows, columns].into_iter().all(|space| space == Space::Line || self.has_entries(space))
                };
                let sort = Sort::function(&[Sort::NUMBER], values.sort())
                    .filter(|_| values.sort().spaces().is_some_and(is_finite));
                let Some(sort) = sort else {
                    return error(
                        "a random variable has numbers, or vectors or matrices with entries, for values",
                        span,
                        "write `random([0, 1])` or `random(R^d)`",
                    );
                };
                let (variable, point) = (Term::variable_of(&name.text, &sort, true), Term::fresh_of(&sort));
                let ends = Vec::from_iter(values.terms().into_iter().cloned());
                let inside = values.contains(&point.at(&outcome));
                let conditions = vec![
                    Term::truth(true).reading(&ends),
                    Term::symbol(Symbol::Borel, &[&point]),
                    throughout(&outcome, &Term::truth(true), &inside),
                ];
                (Global::Value(variable.at(&outcome)), Some((variable, Domain::General { point, conditions, ends })))
            }
            _ => {
                let domain = self.range(range, span, &none)?;
                let variable = Term::variable_of(&name.text, &domain.sort(), true);
                (Global::Value(variable.clone()), Some((variable, domain)))
            }
        };
        if let Some(sort) = declared.as_ref().map(|(variable, _)| variable.sort()) {
            let parts =
                sort.signature().map_or(vec![sort], |(arguments, result)| arguments.iter().chain([result]).collect());
            let spaces = parts.into_iter().filter_map(Sort::spaces).flat_map(|(rows, columns)| [rows, columns]);
            self.vector_sorts.extend(spaces.map(Sort::vector));
        }
        self.globals.insert(name.text.clone(), global);
        Ok(Vec::from_iter(declared))
    }

    /// The space, if the range is the whole of one.
    pub(super) fn whole_space(
        &mut self,
        range: &RangeSyntax,
        span: &Span,
        locals: &Locals,
    ) -> Elaborated<Option<Space>> {
        Ok(self.whole_sort(range, span, locals)?.and_then(|sort| sort.column()))
    }

    pub(super) fn whole_sort(&mut self, range: &RangeSyntax, span: &Span, locals: &Locals) -> Elaborated<Option<Sort>> {
        let domain = self.range(range, span, locals)?;
        let is_whole =
            domain.terms().is_empty() && domain.contains(&Term::fresh_of(&domain.sort())) == Term::truth(true);
        Ok(is_whole.then(|| domain.sort()))
    }

    /// `R^d`, `[0, 1]^(m, n)` and the like.
    fn power(&mut self, entries: &Domain, dimensions: &[Syntax], span: &Span, locals: &Locals) -> Elaborated<Domain> {
        let spaces: Vec<Space> = dimensions.iter().map(|size| self.space(size, locals)).collect::<Elaborated<_>>()?;
        let (&[rows, ref columns @ ..], true) = (&spaces[..], spaces.len() <= 2 && entries.sort() == Sort::NUMBER)
        else {
            return error("this is no space of vectors or of matrices", span, "write `R^d`, `[0, 1]^d` or `R^(m, n)`");
        };
        let point = Term::fresh_of(&Sort::Matrix(rows, *columns.first().unwrap_or(&Space::Line)));
        let indices: Vec<(Term, Space)> = spaces.iter().map(|space| (Term::fresh(false), *space)).collect();
        let entry = indices
            .iter()
            .fold(point.clone(), |whole, (i, space)| (Term::basis(*space, i).transposed() * whole).transposed());
        let each = indices.iter().rev().fold(entries.contains(&entry), |condition, (i, space)| {
            throughout(i, &Term::basis(*space, i).defined(), &condition)
        });
        Ok(Domain::General { point, conditions: vec![each], ends: entries.terms().into_iter().cloned().collect() })
    }

    /// A declared name hides the class with that name.
    pub(super) fn refuse_hidden(&self, range: &RangeSyntax, locals: &Locals) -> Elaborated<()> {
        match range {
            RangeSyntax::Class(class, _) if locals.has(&class.text) || self.globals.contains_key(&class.text) => {
                let message = format!("`{}` is declared here, so this is not a range", class.text);
                error(message, &class.span, "give the declared one another name")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn range(&mut self, range: &RangeSyntax, span: &Span, locals: &Locals) -> Elaborated<Domain> {
        self.refuse_hidden(range, locals)?;
        Ok(match range {
            RangeSyntax::Real { lower, upper } => {
                let mut end =
                    |end: &syntax::End| self.number(&end.value, locals).map(|value| End { value, closed: end.closed });
                Domain::Reals {
                    lower: lower.as_ref().map(&mut end).transpose()?,
                    upper: upper.as_ref().map(end).transpose()?,
                }
            }
            RangeSyntax::Integers { last: Some(last), .. }
                if let Node::Arithmetic(syntax::Operator::Power, base, _) = &last.node
                    && base.node == Node::Number(1.into()) =>
            {
                return error(
                    "this reads as a range of numbers that ends at 1",
                    &last.span,
                    "for vectors, write `{0, 1}^d`",
                );
            }
            RangeSyntax::Integers { first, last } => {
                let mut end = |end: &Syntax| self.number(end, locals);
                Domain::Integers {
                    first: first.as_ref().map(&mut end).transpose()?,
                    last: last.as_ref().map(end).transpose()?,
                }
            }
            RangeSyntax::Set(members) => Domain::Set(self.numbers(members, locals)?),
            RangeSyntax::Power(entries, dimensions) => {
                let entries = self.range(entries, span, locals)?;
                self.power(&entries, dimensions, span, locals)?
            }
            RangeSyntax::Collection(Syntax { node: Node::Name(name), .. })
                if !locals.has(name)
                    && let Some(Global::Space(space)) = self.globals.get(name) =>
            {
                Domain::whole(&Sort::vector(*space))
            }
            RangeSyntax::Collection(Syntax { node: Node::Name(name), .. })
                if let Some(set) = locals.get(name).or(self.value(name))
                    && let Some(([sort], Sort::Condition)) = set.sort().signature() =>
            {
                let point = Term::fresh_of(sort);
                Domain::General { conditions: vec![set.at(&point)], point, ends: Vec::new() }
            }
            RangeSyntax::Collection(name) => return Err(syntax::not_a_range(&name.to_string(), &name.span).into()),

            RangeSyntax::Class(class, inner)
                if let ("dom", [RangeSyntax::Collection(operator)]) = (class.text.as_str(), &inner[..]) =>
            {
                let matrix = self.square(operator, locals)?;
                let point = Term::fresh_of(&Sort::vector(matrix.sort().square().unwrap_or(Space::Line)));
                let (conditions, ends) = match self.unbounded(&matrix, &operator.span)? {
                    Some(operator) => (vec![operator.at(&point).defined()], operator.coefficients()),
                    None => (Vec::new(), vec![matrix.norm()]),
                };
                Domain::General {
                    point,
                    conditions: [vec![Term::truth(true).reading(&ends)], conditions].concat(),
                    ends,
                }
            }
            RangeSyntax::Class(class, _)
                if ["domains", "self_adjoint", "smooth_functions"]
                    .iter()
                    .chain(&syntax::FUNCTION_CLASSES)
                    .any(|own| *own == class.text) =>
            {
                let help = "write `Omega in domains(d)` or `L in self_adjoint(H)` in `vars`. A class of functions may also \
                            follow `in`, or be the range of `all` or `exists`";
                return error(format!("`{}` is not used in this way", class.text), span, help);
            }
            RangeSyntax::Class(class, spaces) => {
                let spaces = spaces.iter().map(|space| self.whole_space(space, span, locals));
                let spaces: Vec<Option<Space>> = spaces.collect::<Elaborated<_>>()?;
                match (class.text.as_str(), &spaces[..]) {
                    ("bounded", &[Some(space)]) => Domain::whole(&Sort::Matrix(space, space)),
                    ("bounded", &[Some(from), Some(to)]) => Domain::whole(&Sort::Matrix(to, from)),
                    (class @ ("convex_sets" | "subspaces"), &[Some(space)]) => {
                        let names = ["convex_set"].into_iter().chain((class == "subspaces").then_some("subspace"));
                        let point = Term::fresh_of(Term::truth(true).of(&Term::fresh_of(&Sort::vector(space))).sort());
                        Domain::General {
                            conditions: names.filter_map(|name| Term::property(name, &[&point])).collect(),
                            point,
                            ends: Vec::new(),
                        }
                    }
                    ("random", _) => {
                        return error(
                            "`random` takes one range, and only declares single variables",
                            span,
                            "write `X in random([0, 1])` in `vars`, or `X in random([0, 1]^n)` for `n` of them",
                        );
                    }
                    _ => {
                        return error(
                            "this is not a range",
                            span,
                            "write `bounded(H)` for operators, `subspaces(H)` or `convex_sets(R^d)`",
                        );
                    }
                }
            }
            RangeSyntax::Sequence(..) | RangeSyntax::Map(..) => {
                return error("this is not a range", span, "declare it in `vars`");
            }
            RangeSyntax::Approach(..) => {
                let help = "it belongs in `limit`, `eventually`, `big_o` or `little_o`; an implication is `not p or q`";
                return error("`->` is not allowed here", span, help);
            }
            RangeSyntax::Spaced { .. } => {
                let help = "use `[a, b]` for every value between";
                return error("`linspace` and `logspace` belong in `sweep`", span, help);
            }
        })
    }
}
