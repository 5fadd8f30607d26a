//! Instances of the hypotheses about all vectors or reals, at points that no index of the goal suggests.

use kernel::formula::{Op, Symbol, Term};
use kernel::number::Unary;
use kernel::{Goal, Proof, Rule, Signed};

use super::draft::Draft;
use super::sums::Range;
use super::view::View;
use super::{Context, Prover, cases, classes, combination, distinct, equations, gram, instances, is, is_vector, parts};
use crate::symbolic;

/// The lists of values that are looked at for one hypothesis, and the instances that are added in all.
const MAX_CHOICES: usize = 200;
const MAX_INSTANCES: usize = 12;

/// A hypothesis with its outer `all`s opened.
struct Opened {
    all: Term,
    variables: Vec<Term>,
    body: Term,
}

impl Opened {
    fn new(all: &Term) -> Option<Opened> {
        let (mut variables, mut body) = (Vec::new(), all.clone());
        while let Some(point) = body.fresh_instance().filter(|point| is(Symbol::All)(&body) && !point.is_integer()) {
            body = body.instance_at(&point)?.1;
            variables.push(point);
        }
        (!variables.is_empty()).then(|| Opened { all: all.clone(), variables, body })
    }

    fn at(&self, values: &[Term]) -> Term {
        self.body.replace(&Vec::from_iter(self.variables.iter().cloned().zip(values.iter().cloned())))
    }

    /// The values of a real at which a guard of the body only just fails.
    fn at_guards(&self, view: &View, earlier: &[Term]) -> Vec<Term> {
        let (unknown, mut guards) = (&self.variables[earlier.len()], self.at(earlier).operands(&Op::Or));
        guards.pop();
        let sides = guards.iter().filter_map(Term::as_comparison).filter(|(.., right)| right.contains(unknown));
        let roots = sides
            .flat_map(|(left, _, right)| symbolic::solutions(&view.region, &(left - right), unknown, view.meter()));
        roots.filter(|root| self.variables.iter().all(|own| !root.contains(own))).collect()
    }

    fn choices(&self, view: &View, pool: &[Term]) -> Vec<Vec<Term>> {
        self.variables.iter().fold(vec![Vec::new()], |lists, variable| {
            let longer = |earlier: &Vec<Term>| {
                let mut values = if variable.is_number() { self.at_guards(view, earlier) } else { Vec::new() };
                if values.is_empty() {
                    values.extend(pool.iter().filter(|value| value.sort() == variable.sort()).cloned());
                }
                Vec::from_iter(values.into_iter().map(|value| [earlier.as_slice(), &[value]].concat()))
            };
            lists.iter().flat_map(longer).take(MAX_CHOICES).collect()
        })
    }

    /// Adds the instance, and its last part if its guards can be shown to fail.
    fn add(&self, prover: &mut Prover, draft: &mut Draft, values: &[Term]) -> Option<()> {
        let instance = values.iter().try_fold(self.all.clone(), |all, value| {
            prover.instantiate(draft, &all, value)?;
            Some(all.instance_at(value)?.1)
        })?;
        let (mut guards, given) = (instance.unrolled().operands(&Op::Or), draft.given);
        guards.pop();
        guards.iter().try_for_each(|guard| {
            prover.within(3, |prover| match &instances::sums(guard)[..] {
                [count] => prover.have_by(draft, &guard.not(), |prover, goal| by_counting(prover, goal, given, count)),
                _ => prover.have_in_earnest(draft, &guard.not()),
            })
        })
    }
}

/// A sum, such as the size of a support, is at most the total of those that the first hypotheses bound, term by term.
fn by_counting(prover: &mut Prover, goal: &Goal, given: usize, count: &Term) -> Option<Proof> {
    let (range, mut draft) = (Range::of(prover, count), Draft::new(goal));
    let sides = goal.hypotheses().iter().take(given).filter_map(Term::as_comparison).map(|(left, ..)| left);
    let is_given = |sum: &&Term| range.is_of(sum) && sum.variables().iter().all(|x| count.contains(x));
    let parts = distinct(sides.filter(is_given)).into_iter().map(|sum| (Term::one(), sum.clone()));
    let rule = range.rule(
        &Vec::from_iter(parts.chain([(Term::number(-1), count.clone())])),
        &Term::zero(),
        Signed::NonNegative,
    );
    prover.apply_with(&mut draft, rule, |prover, side| match side.claim().as_comparison() {
        Some(_) if side.claim().contains(&range.index) => prover.finish(Draft::new(side)),
        _ => prover.prove_aside(side),
    })?;
    prover.finish(draft)
}

/// The calls of declared functions in some conditions, multiplied out.
fn calls<'t>(view: &mut View, conditions: impl Iterator<Item = &'t Term>) -> Vec<Term> {
    let is_call = |term: &Term| (is(Symbol::Apply)(term) || is(Symbol::Gradient)(term)) && !term.is_condition();
    parts(&Vec::from_iter(conditions.filter_map(|condition| view.term(condition))), is_call)
}

/// The variables, the points at which functions are read, and what a convex combination needs.
fn pool(view: &mut View, goal: &Goal) -> Vec<Term> {
    let read = calls(view, super::conditions(goal)).into_iter().map(|call| call.args()[1].clone());
    let reals = goal.claim().variables().into_iter().filter(|x| x.is_number() && !x.is_integer());
    let vectors = goal.variables().into_iter().filter(is_vector);
    distinct(read.chain(vectors).chain(reals.flat_map(|x| [Term::one() - &x, x])))
}

pub fn prove(prover: &mut Prover, draft: Draft) -> Option<Proof> {
    let context = prover.search.context;
    let hypotheses = Vec::from_iter(draft.goal.hypotheses().iter().filter_map(Opened::new));
    let mut view =
        (!context.aside && !context.matching && !hypotheses.is_empty()).then(|| prover.view(&draft.goal))??;
    let (pool, known) = (pool(&mut view, &draft.goal), calls(&mut view, super::conditions(&draft.goal)));
    let wanted = calls(&mut view, [draft.goal.claim()].into_iter());
    // The instances with the most calls of the claim and the fewest new ones come first.
    let mut found = Vec::new();
    for hypothesis in &hypotheses {
        for values in hypothesis.choices(&view, &pool) {
            let instance = hypothesis.at(&values);
            let own = calls(&mut view, [&instance].into_iter());
            let count = |among: &[Term]| own.iter().filter(|call| among.contains(call)).count();
            let (new, is_guarded) = (own.len() - count(&known), *instance.op() == Op::Or);
            let is_useful = (!own.is_empty() || is_guarded) && (new == 0 || count(&known) > 0 || wanted.is_empty());
            if is_useful && !draft.knows(&instance) && !view.is_evident(&instance) {
                found.push((new, std::cmp::Reverse(count(&wanted)), hypothesis, values));
            }
        }
    }
    found.sort_by_key(|(new, shared, ..)| (*new, *shared));
    let familiar = found.partition_point(|(new, ..)| *new == 0);
    distinct(
        [usize::from(found.len() > 2), familiar, found.len()].map(|count| count.min(MAX_INSTANCES).min(found.len())),
    )
    .into_iter()
    .filter(|count| *count > 0)
    .find_map(|count| {
        prover.in_context(Context { matching: true, ..context }, |prover| {
            prover.within(2, |prover| {
                let mut draft = draft.clone();
                found[..count]
                    .iter()
                    .for_each(|(.., hypothesis, values)| _ = hypothesis.add(prover, &mut draft, values));
                cases::resolve(prover, &mut draft);
                instances::prepare(prover, &mut draft, 0);
                let strategies: [super::Strategy; 4] =
                    [combination::linear, classes::prove, gram::prove, |prover, draft| prover.finish(draft)];
                strategies.into_iter().find_map(|strategy| prover.within(2, |prover| strategy(prover, draft.clone())))
            })
        })
    })
}

/// A bound on a bilinear form at `x` and `y`, from hypotheses on its quadratic form at `|y|*x ± |x|*y`.
pub fn polarise(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let (goal, context) = (draft.goal.clone(), prover.search.context);
    let lengths = parts([goal.claim()], gram::is_vector_norm);
    let is_product = |term: &Term| *term.op() == Op::Mul && lengths.iter().all(|length| term.contains(length));
    let [x, y] = lengths.iter().map(|length| length.args()[0].clone()).collect::<Vec<_>>().try_into().ok()?;
    // A hypothesis without a guard is a form, which the Gram matrix uses at any vector.
    let is_guarded = |own: &Opened| {
        *own.body.op() == Op::Or && matches!(&own.variables[..], [v] if v.sort() == x.sort() && v.sort() == y.sort())
    };
    let hypotheses = Vec::from_iter(goal.hypotheses().iter().filter_map(Opened::new).filter(is_guarded));
    let applies = !hypotheses.is_empty() && !parts([goal.claim()], is_product).is_empty();
    (applies && !context.aside && !context.matching).then_some(())?;
    prover.in_context(Context { matching: true, ..context }, |prover| {
        let [s, t] = [&x, &y].map(|_| prover.search.new_variable(false));
        for (name, vector) in [(&s, &x), (&t, &y)] {
            prover.apply_with(&mut draft, Rule::Cases(vector.norm().at_most(&Term::zero())), |prover, case| {
                let mut inner = Draft::new(case);
                if *case.claim() == *goal.claim() || case.claim().as_comparison().is_some() {
                    prover.fact(&mut inner, "norm_zero", &[vector])?;
                    equations::orient(prover, &mut inner);
                }
                prover.finish(inner)
            })?;
            prover.fact(&mut draft, "norm_square", &[vector])?;
            prover.apply(&mut draft, Rule::Name { variable: name.clone(), term: vector.norm() })?;
        }
        for value in [&t * &x + &s * &y, &t * &x - &s * &y] {
            hypotheses.iter().for_each(|own| _ = own.add(prover, &mut draft, std::slice::from_ref(&value)));
        }
        cases::resolve(prover, &mut draft);
        // A bound on an absolute value is two linear claims.
        let claim = draft.goal.claim().clone();
        for size in parts([&claim], |term| *term.op() == Op::Unary(Unary::Abs)) {
            for side in [size.args()[0].clone(), -&size.args()[0]] {
                let bound = claim.substitute(&size, &side);
                prover.have_by(&mut draft, &bound, |prover, goal| combination::linear(prover, Draft::new(goal)))?;
            }
        }
        prover.within(2, |prover| combination::linear(prover, draft.clone())).or_else(|| prover.finish(draft))
    })
}
