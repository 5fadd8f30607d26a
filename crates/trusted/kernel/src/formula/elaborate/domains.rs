//! Functions on a domain, with their integrals and weak derivatives.
//!
//! Through the domain's chart such a function is a random variable, and each of its weak derivatives is another. Nothing
//! that can be written changes with a function's values on a null set, so it does not matter which represent it.
//!
//! While a formula is read, a vector in a space of its own stands in for each, so that they can be added and passed to
//! a `let`. Each use that has a meaning takes the stand-ins out, and any other is refused.

use rustc_hash::FxHashMap;

use super::linear::is_infinity;
use super::shapes::misshapen;
use super::{Domain, Elaborated, Locals, Scope, error};
use crate::formula::syntax::{Binding, FUNCTION_CLASSES, Name, Node, RangeSyntax, Span, Syntax};
use crate::formula::{General, Op, Sort, Space, Symbol, Term};
use crate::number::Signs;

/// How each is called. `grad` is among the functions of functions.
pub(super) const USAGES: [(&str, &str); 3] = [
    ("laplacian", "laplacian(u)` or `laplacian(u, x)"),
    ("volume", "volume(Omega)` or `volume([0, 1]^d)"),
    ("poincare", "poincare(Omega)` or `poincare([0, 1]^d)"),
];

pub(super) const USES: &str = "write `u(x)` or `grad(u, x)` inside `integral(..., x in Omega)` or `all(..., x in Omega)`, \
                               or write `dot(u, v)`, `norm(u)` or `u == v`";

/// The names of the stand-ins' spaces count down from here.
const LAST_NAME: u32 = u32::MAX - 1;

/// What a stand-in stands for, and the stand-ins for the derivatives that its class gives.
struct Function {
    values: Term,
    gradient: Option<Term>,
    laplacian: Option<Term>,
}

/// A name that is bound over a domain.
struct Point {
    variable: Term,
    outcome: Term,
    set: Term,
}

#[derive(Default)]
pub(super) struct Domains {
    /// The variables that range over domains.
    pub named: Vec<Term>,
    /// For each space of stand-ins: the domain, and the sort of the values.
    spaces: Vec<(Term, Sort)>,
    functions: FxHashMap<Term, Function>,
    points: Vec<Point>,
}

/// A domain, the sort of its points, and the condition under which it is one.
pub(super) struct Region {
    set: Term,
    points: Sort,
    pub exists: Term,
}

/// `lebesgue(Omega, p)` and the like.
pub(super) struct Class {
    pub region: Region,
    /// `1/p`.
    exponent: Term,
    /// How many of the gradient and the Laplacian it gives.
    order: usize,
    vanishes: bool,
}

impl Class {
    /// That a function and its derivatives are those of a member.
    pub fn conditions(&self, jet: &[Term]) -> Vec<Term> {
        let each = jet.iter().flat_map(|f| [Term::symbol(Symbol::Borel, &[f]), f.in_lebesgue(&self.exponent)]);
        let vanishes = Term::number(i64::from(self.vanishes));
        let args = Vec::from_iter([&self.region.set, &vanishes].into_iter().chain(jet));
        each.chain((self.order > 0).then(|| Term::symbol(Symbol::Sobolev, &args))).collect()
    }
}

/// The integral of a formula in the outcome.
fn integral(set: &Term, body: &Term, outcome: &Term) -> Term {
    (Term::symbol(Symbol::Volume, &[set]) * body.unrolled()).mean(outcome)
}

fn almost_everywhere(condition: &Term, outcome: &Term) -> Term {
    condition.unrolled().probability(outcome).equals(&Term::one())
}

impl Domains {
    pub fn is_used(&self) -> bool {
        !self.named.is_empty() || !self.spaces.is_empty()
    }

    /// Whether a declared or bound function lives on a box that changes with a variable.
    pub fn depends_on(&self, variable: &Term) -> bool {
        self.spaces.iter().any(|(set, _)| set.contains(variable))
    }

    /// The variables of a term, with the outcome of each that is bound over a domain.
    pub fn sources(&self, term: &Term) -> Vec<Term> {
        let outcomes =
            self.points.iter().filter(|point| term.contains(&point.variable)).map(|point| point.outcome.clone());
        outcomes.chain(term.variables()).collect()
    }

    pub fn is_stand_in(&self, variable: &Term) -> bool {
        self.functions.contains_key(variable)
    }

    /// The domain and the sort of the values, if the sort is that of functions on one.
    pub fn space_of(&self, sort: &Sort) -> Option<&(Term, Sort)> {
        let Space::Named(name) = sort.column()? else { return None };
        self.spaces.get(LAST_NAME.checked_sub(name)? as usize)
    }

    fn stand_in(&mut self, set: &Term, function: Function) -> Term {
        let space = (set.clone(), function.values.at(&Term::zero()).sort().clone());
        if !self.spaces.contains(&space) {
            self.spaces.push(space.clone());
        }
        let position = self.spaces.iter().take_while(|known| **known != space).count() as u32;
        let stand_in = Term::fresh_of(&Sort::vector(Space::Named(LAST_NAME - position)));
        self.functions.insert(stand_in.clone(), function);
        stand_in
    }

    /// The stand-in for a member of a class, and the variables for it and its derivatives. A bound one has no name.
    pub fn member(&mut self, class: &Class, name: Option<&str>) -> (Term, Vec<Term>) {
        let Region { set, points, .. } = &class.region;
        let variable = |(call, values): (&str, &Sort)| {
            let sort = Sort::Function([Sort::NUMBER, values.clone()].into());
            name.map_or_else(|| Term::fresh_of(&sort), |name| Term::variable_of(&call.replace('_', name), &sort, true))
        };
        let parts = [("_", &Sort::NUMBER), ("grad(_)", points), ("laplacian(_)", &Sort::NUMBER)];
        let jet = Vec::from_iter(parts.into_iter().take(class.order + 1).map(variable));
        let mut derivative = |order: usize, gradient| {
            Some(self.stand_in(set, Function { values: jet.get(order)?.clone(), gradient, laplacian: None }))
        };
        let laplacian = derivative(2, None);
        let gradient = derivative(1, laplacian.clone().filter(|_| *points == Sort::NUMBER));
        (self.stand_in(set, Function { values: jet[0].clone(), gradient, laplacian }), jet)
    }

    /// A linear combination of stand-ins, with something else in the place of each.
    fn mapped(&self, term: &Term, each: &impl Fn(&Function) -> Option<Term>) -> Option<Term> {
        let is_fixed =
            |part: &Term| self.points.iter().all(|own| !part.contains(&own.variable) && !part.contains(&own.outcome));
        let of = |part: &Term| self.mapped(part, each);
        match (term.op(), term.args()) {
            (Op::Neg | Op::Add | Op::Sub, args) => Some(term.with_args(args.iter().map(of).collect::<Option<_>>()?)),
            (Op::Mul, [factor, f]) if factor.is_number() && is_fixed(factor) => Some(factor * of(f)?),
            (Op::If, [condition, f, g]) if is_fixed(condition) => Some(condition.choose(&of(f)?, &of(g)?)),
            _ => each(self.functions.get(term)?),
        }
    }
}

impl Scope {
    /// `None` if the range is no domain, interval or box.
    fn region(&mut self, range: &RangeSyntax, span: &Span, locals: &Locals) -> Elaborated<Option<Region>> {
        let (side, space) = match range {
            RangeSyntax::Collection(Syntax { node: Node::Name(name), .. }) if !locals.has(name) => {
                let set = self.value(name).filter(|set| self.is_library || self.domains.named.contains(set));
                let Some((set, ([points], Sort::Condition))) = set.and_then(|set| Some((set, set.sort().signature()?)))
                else {
                    return Ok(None);
                };
                return Ok(Some(Region { set: set.clone(), points: points.clone(), exists: Term::truth(true) }));
            }
            RangeSyntax::Power(side, sizes) if let [size] = &sizes[..] => (&**side, Some(size)),
            side => (side, None),
        };
        let RangeSyntax::Real { lower: Some(_), upper: Some(_) } = side else { return Ok(None) };
        let whole = self.range(range, span, locals)?;
        let ([a, b], x) = (&whole.terms()[..], Term::fresh_of(&whole.sort())) else { return Ok(None) };
        let size = space.map_or(Ok(Term::one()), |_| self.size(&whole.sort(), span))?;
        let exists = self.exists(&whole).and(&a.compare(Signs::NEGATIVE, b));
        Ok(Term::property("box", &[&size, a, b, &x]).map(|is| Region { set: is.of(&x), points: whole.sort(), exists }))
    }

    fn size(&self, points: &Sort, span: &Span) -> Elaborated {
        match points.column() {
            Some(Space::Named(name)) if let Some(size) = &self.spaces[name as usize].dimension => Ok(size.clone()),
            Some(space) => Ok(Term::dimension(space)),
            None => error("this is not a box", span, "write `[0, 1]^d`"),
        }
    }

    fn needed_region(&mut self, range: &RangeSyntax, span: &Span, locals: &Locals) -> Elaborated<Region> {
        let help = "declare `Omega in domains(d)`, or write an interval or a box with finite ends, such as `[0, 1]^d`";
        self.region(range, span, locals)?.map_or_else(|| error(format!("`{range}` is not a domain"), span, help), Ok)
    }

    /// `None` if the range is no class of functions on a domain.
    pub(super) fn function_class(
        &mut self,
        range: &RangeSyntax,
        span: &Span,
        locals: &Locals,
    ) -> Elaborated<Option<Class>> {
        self.refuse_hidden(range, locals)?;
        let RangeSyntax::Class(name, arguments) = range else { return Ok(None) };
        let help = "write `lebesgue(Omega, p)`, or `sobolev(Omega, k)` or `sobolev0(Omega, k)` where `k` is 1 or 2";
        let (domain, index) = match &arguments[..] {
            _ if !FUNCTION_CLASSES.contains(&name.text.as_str()) => return Ok(None),
            [domain, RangeSyntax::Collection(index)] => (domain, index),
            _ => return error(format!("`{}` takes a domain and a number", name.text), span, help),
        };
        let (mut region, is_lebesgue) = (self.needed_region(domain, span, locals)?, name.text == "lebesgue");
        let (exponent, order) = match (is_lebesgue, is_infinity(index)) {
            (true, true) => (Term::zero(), 0),
            (true, false) => {
                let p = self.number(index, locals)?;
                if p.at_least(&Term::one()) == Term::truth(false) {
                    return error("the exponent of a Lebesgue space is at least 1", &index.span, help);
                }
                region.exists = region.exists.and(&p.at_least(&Term::one()));
                (Term::one() / p, 0)
            }
            _ => match self.number(index, locals).ok().and_then(|k| k.as_small_integer()) {
                Some(order @ (1 | 2)) => (Term::ratio(1, 2), order as usize),
                _ => return error("the order of a Sobolev space is 1 or 2", &index.span, help),
            },
        };
        Ok(Some(Class { region, exponent, order, vanishes: name.text == "sobolev0" }))
    }

    /// The variables of a declared member of a class. The first has the condition that the class means something.
    pub(super) fn declare_member(&mut self, name: &Name, class: &Class) -> (Term, Vec<(Term, Domain)>) {
        let (stand_in, jet) = self.domains.member(class, Some(&name.text));
        let range = |(position, variable): (usize, &Term)| {
            let exists = (position == 0).then(|| Term::truth(true).guarded(&class.region.exists));
            let own = class.conditions(&jet).into_iter().filter(|_| position == class.order);
            let conditions = exists.into_iter().chain(own).collect();
            (variable.clone(), Domain::General { point: variable.clone(), conditions, ends: Vec::new() })
        };
        let variables = jet.iter().enumerate().map(range).collect();
        (stand_in, variables)
    }

    /// `all` over a class, or almost everywhere on a domain, and the condition under which the range means something.
    /// `None` if it is neither.
    pub(super) fn over_functions(
        &mut self,
        binding: &Binding,
        locals: &Locals,
        read: &dyn Fn(&mut Scope, &Locals) -> Elaborated,
    ) -> Elaborated<Option<[Term; 2]>> {
        let Some(class) = self.function_class(&binding.range, &binding.span, locals)? else {
            let pointwise = self.on_domain(binding, false, locals, read)?;
            return Ok(pointwise.map(|(region, body, outcome)| [almost_everywhere(&body, &outcome), region.exists]));
        };
        let (stand_in, jet) = self.domains.member(&class, None);
        let (mut all, mut range) = (read(self, &locals.with(&binding.name.text, stand_in))?, class.conditions(&jet));
        for variable in jet.iter().rev() {
            all = Term::every(&Term::all(std::mem::take(&mut range)).of(variable), &all.of(variable));
        }
        Ok(Some([all, class.region.exists]))
    }

    /// Lebesgue's integral. `None` if the range is an interval, and the body takes no function at the bound name.
    pub(super) fn domain_integral(
        &mut self,
        body: &Syntax,
        binding: &Binding,
        locals: &Locals,
    ) -> Elaborated<Option<Term>> {
        let pointwise = self.on_domain(binding, true, locals, &|scope, inside| scope.number(body, inside))?;
        Ok(pointwise.map(|(region, body, outcome)| integral(&region.set, &body, &outcome).guarded(&region.exists)))
    }

    /// A body as a formula in an outcome, if it takes a function at the bound name or can have no other meaning.
    fn on_domain(
        &mut self,
        binding: &Binding,
        is_integral: bool,
        locals: &Locals,
        read: &dyn Fn(&mut Scope, &Locals) -> Elaborated,
    ) -> Elaborated<Option<(Region, Term, Term)>> {
        let region = if self.domains.is_used() { self.region(&binding.range, &binding.span, locals)? } else { None };
        let Some(region) = region else { return Ok(None) };
        let (variable, outcome, set) = (Term::fresh_of(&region.points), Term::fresh(false), region.set.clone());
        let chart = Term::symbol(Symbol::Chart, &[&set]);
        self.domains.points.push(Point { variable: variable.clone(), outcome: outcome.clone(), set });
        let body = read(self, &locals.with(&binding.name.text, variable.clone()));
        self.domains.points.pop();
        let is_read = body.as_ref().is_ok_and(|body| body.contains(&outcome)) || (is_integral && !variable.is_number());
        let body = body?.substitute(&variable, &chart.at(&outcome));
        Ok(is_read.then_some((region, body, outcome)))
    }

    fn values(&self, function: &Term, outcome: &Term, span: &Span) -> Elaborated {
        let help = "a combination is `a*u + b*v`, with numbers that do not depend on the point";
        let values = self.domains.mapped(function, &|own| Some(own.values.at(outcome)));
        values.map_or_else(|| error("this is no linear combination of functions on a domain", span, help), Ok)
    }

    /// `u(x)`.
    pub(super) fn value_at(&self, function: &Term, x: &Term, span: &Span) -> Elaborated {
        let set = self.domains.space_of(function.sort()).map(|(set, _)| set.clone());
        let is_own = |point: &&Point| point.variable == *x && Some(&point.set) == set.as_ref();
        let Some(point) = self.domains.points.iter().find(is_own) else {
            let help = "take it at a name that `integral` or `all` binds over the function's own domain";
            return misshapen("a function on a domain has no value at a single point", span, help);
        };
        self.values(function, &point.outcome, span)
    }

    fn derivative(&self, function: &Term, is_gradient: bool, span: &Span) -> Elaborated {
        let own = |f: &Function| if is_gradient { f.gradient.clone() } else { f.laplacian.clone() };
        let help = "`sobolev(Omega, 1)` gives `grad`, and `sobolev(Omega, 2)` gives `laplacian` too";
        let derivative = self.domains.mapped(function, &own);
        derivative.map_or_else(|| misshapen("the class of this does not give that derivative", span, help), Ok)
    }

    /// That a function is in a class.
    pub(super) fn membership(&mut self, member: &Syntax, class: &Class, locals: &Locals) -> Elaborated {
        let (function, span, outcome) = (self.operand(member, locals)?, &member.span, Term::fresh(false));
        if self.domains.space_of(function.sort()) != Some(&(class.region.set.clone(), Sort::NUMBER)) {
            return self.mismatch(&function, "a real function on this domain", span, "declare one in `vars`");
        }
        let derivatives =
            [true, false].into_iter().take(class.order).map(|first| self.derivative(&function, first, span));
        let values = [Ok(function.clone())].into_iter().chain(derivatives).map(|f| self.values(&f?, &outcome, span));
        let values = values.collect::<Elaborated<Vec<Term>>>()?;
        // The numbers in it are the same at each outcome.
        let exists = class.region.exists.and(&values[0].substitute(&outcome, &Term::zero()).defined());
        Ok(Term::all(class.conditions(&Vec::from_iter(values.iter().map(|f| f.of(&outcome))))).guarded(&exists))
    }

    /// A function as its domain, and as a formula in the outcome. `None` if it is a vector like any other.
    pub(super) fn pointwise(&self, term: &Term, outcome: &Term, span: &Span) -> Elaborated<Option<(Term, Term)>> {
        let set = self.domains.space_of(term.sort()).map(|(set, _)| set.clone());
        set.map(|set| Ok((set, self.values(term, outcome, span)?))).transpose()
    }

    /// The inner product of two vectors of one sort, which for functions is that of L².
    pub(super) fn inner_product(&self, u: &Term, v: &Term, span: &Span) -> Elaborated {
        let outcome = &Term::fresh(false);
        let both = self.pointwise(u, outcome, span)?.zip(self.pointwise(v, outcome, span)?);
        Ok(both.map_or_else(|| u.dot(v), |((set, u), (_, v))| integral(&set, &u.dot(&v), outcome)))
    }

    pub(super) fn norm(&self, term: &Term, span: &Span) -> Elaborated {
        let is_function = self.domains.space_of(term.sort()).is_some();
        if is_function { Ok(self.inner_product(term, term, span)?.sqrt()) } else { Ok(term.norm()) }
    }

    /// The norm of a function in Lᵖ. `None` if the term is no function.
    pub(super) fn lebesgue_norm(&mut self, term: &Term, p: &Syntax, locals: &Locals) -> Elaborated<Option<Term>> {
        let outcome = &Term::fresh(false);
        let Some((set, values)) = self.pointwise(term, outcome, &p.span)? else { return Ok(None) };
        if is_infinity(p) {
            return Ok(Some(Term::symbol(Symbol::Peak, &[&values.of(outcome)])));
        }
        Ok(Some(match self.number(p, locals)? {
            two if two.as_small_integer() == Some(2) => self.norm(term, &p.span)?,
            p => {
                let power = integral(&set, &values.norm().pow(&p), outcome);
                power.pow(&(Term::one() / &p)).guarded(&p.at_least(&Term::one()))
            }
        }))
    }

    /// That two terms of one sort are equal, which for functions is almost everywhere. The second may be zero.
    pub(super) fn equation(&self, u: &Term, v: &Term, span: &Span) -> Elaborated {
        let (outcome, is_zero) = (&Term::fresh(false), |f: &&Term| matches!(f.op(), Op::General(General::Zero(..))));
        if self.domains.space_of(u.sort()).is_none() {
            return Ok(u.same(v));
        }
        let sides = [u, v].into_iter().filter(|f| !is_zero(f)).map(|f| self.values(f, outcome, span));
        let sides = sides.collect::<Elaborated<Vec<Term>>>()?;
        let other = |first: &Term| sides.get(1).cloned().unwrap_or_else(|| first.zero_like());
        Ok(sides.first().map_or(Term::truth(true), |first| almost_everywhere(&first.same(&other(first)), outcome)))
    }

    /// The call, or `None` if it is none of those about domains.
    pub(super) fn about_domain(
        &mut self,
        name: &Name,
        arguments: &[Syntax],
        locals: &Locals,
    ) -> Elaborated<Option<Term>> {
        let text = name.text.as_str();
        let is_function = |scope: &mut Scope, u: &Syntax| {
            scope.domains.is_used() && scope.term(u, locals).is_ok_and(|u| scope.domains.space_of(u.sort()).is_some())
        };
        Ok(Some(match (text, arguments) {
            _ if locals.operators.iter().any(|(own, _)| *own == text) => return Ok(None),
            ("grad" | "laplacian", [u, at @ ..]) if at.len() < 2 && (text != "grad" || is_function(self, u)) => {
                let function = self.operand(u, locals)?;
                let derivative = self.derivative(&function, text == "grad", &u.span)?;
                let Some(x) = at.first() else { return Ok(Some(derivative)) };
                let point = self.operand(x, locals)?;
                self.value_at(&derivative, &point, &x.span)?
            }
            ("volume" | "poincare", [domain]) => {
                let named = RangeSyntax::Collection(domain.clone());
                let range = if let Node::Range(range) = &domain.node { range } else { &named };
                let Region { set, exists, .. } = self.needed_region(range, &domain.span, locals)?;
                Term::symbol(if text == "volume" { Symbol::Volume } else { Symbol::Poincare }, &[&set]).guarded(&exists)
            }
            _ if let Some((_, usage)) = USAGES.iter().find(|(known, _)| *known == text) => {
                return error(format!("`{text}` is not used in this way"), &name.span, format!("write `{usage}`"));
            }
            _ => return Ok(None),
        }))
    }
}
