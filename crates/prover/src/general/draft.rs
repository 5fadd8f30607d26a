//! A proof that is being written forwards: the steps so far, and the one goal that they leave.

use kernel::formula::{Meter, Op, Renaming, Term};
use kernel::number::Rational;
use kernel::rules::is_open;
use kernel::{Goal, Inequality, Proof, Rule, library};

use super::field::Field;
use super::view::equations;
use super::{Context, FEW_STEPS, Prover};
use crate::samples::Samples;
use crate::search::Effort;
use crate::strategies;

#[derive(Clone)]
pub struct Draft {
    pub goal: Goal,
    pub proof: Proof,
    /// How many hypotheses it began with.
    pub given: usize,
    /// Steps that were taken or have failed, and are not worth another try.
    tried: Vec<Rule>,
}

impl Draft {
    pub fn new(goal: &Goal) -> Draft {
        Draft { goal: goal.clone(), proof: Vec::new(), given: goal.hypotheses().len(), tried: Vec::new() }
    }

    pub fn knows(&self, condition: &Term) -> bool {
        let is_known = |part: &Term| *part.op() == Op::Truth(true) || self.position(part).is_some();
        condition.unrolled().operands(&Op::And).iter().all(is_known)
    }

    /// The number by which rules refer to a condition.
    pub fn position(&self, condition: &Term) -> Option<usize> {
        self.goal.hypotheses().iter().chain(self.goal.background()).position(|known| known == condition)
    }

    /// The whole proof, given one of the goal that is left.
    pub fn then(self, rest: Proof) -> Proof {
        [self.proof, rest].concat()
    }
}

/// The step that uses a fact of the library, and what it concludes.
pub fn fact(name: &str, values: &[&Term]) -> Option<(Rule, Term)> {
    let values: Vec<Term> = values.iter().copied().cloned().collect();
    let claim = library::FACTS.iter().find(|fact| fact.name == name)?.problem().claim();
    let conclusion = claim.instance(Renaming::default(), &values).ok()?.1(&claim.conclusion);
    Some((Rule::Fact { name: name.into(), values }, conclusion))
}

/// The hypotheses that say nothing about the claim: each of those with some other variable is met by taking that large
/// enough, or each by taking it small enough.
fn idle_hypotheses(goal: &Goal, meter: &Meter) -> Vec<usize> {
    let mut field = Field::new(meter);
    let mut is_trivial = |known: &Term| {
        known.as_equation().and_then(|sides| field.normal(&(&sides[0] - &sides[1]))).is_some_and(|gap| gap.is_zero())
    };
    let (mut idle, mut kept): (Vec<usize>, Vec<usize>) =
        (0..goal.hypotheses().len()).partition(|index| is_trivial(&goal.hypotheses()[*index]));
    let direction = |index: &usize, x: &Term| {
        let Inequality { gap, signs } = Inequality::of(&goal.hypotheses()[*index])?;
        let slope = gap.derivative(x).filter(|_| signs.positive)?;
        slope.as_number().filter(|slope| !slope.is_zero()).map(|slope| *slope > Rational::ZERO)
    };
    let others: Vec<Term> = goal.variables().into_iter().filter(|x| !goal.claim().contains(x)).collect();
    while let Some(with) = others.iter().find_map(|x| {
        let with: Vec<usize> = kept.iter().copied().filter(|index| goal.hypotheses()[*index].contains(x)).collect();
        let first = direction(with.first()?, x)?;
        with.iter().all(|index| direction(index, x) == Some(first)).then_some(with)
    }) {
        kept.retain(|index| !with.contains(index));
        idle.extend(with);
    }
    idle
}

impl Prover<'_, '_> {
    /// Runs `work` on one part in `parts` of the budget that is left.
    pub fn within<T>(&mut self, parts: u64, work: impl FnOnce(&mut Prover) -> Option<T>) -> Option<T> {
        // Shares of shares would soon be too small for any goal in numbers.
        let (useful, remaining) = ([4_000_000, 16_000_000, 64_000_000][self.effort.level], self.meter.remaining());
        self.on_steps((remaining / parts).max(useful.min(remaining - remaining / 8)), work)
    }

    pub fn on_steps<T>(&mut self, steps: u64, work: impl FnOnce(&mut Prover) -> Option<T>) -> Option<T> {
        let Prover { search, effort, meter } = self;
        meter.charge(100).ok()?;
        meter.within(steps, |meter| work(&mut Prover { search, effort: *effort, meter }))
    }

    pub fn traced<T>(
        &mut self,
        name: &'static str,
        parts: u64,
        work: impl FnOnce(&mut Prover) -> Option<T>,
    ) -> Option<T> {
        let span = self.search.begin(name, self.meter);
        let found = self.within(parts, work);
        self.search.end(span, found.is_some(), self.meter);
        found
    }

    pub fn in_context<T>(&mut self, context: Context, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.search.context, context);
        let result = work(self);
        self.search.context = outer;
        result
    }

    /// A variable that no statement can declare, of the same sort as `like`.
    pub fn variable_like(&mut self, like: &Term) -> Term {
        let number = self.search.new_variable(like.is_integer());
        if like.is_number() { number } else { Term::variable_of(&number.to_string(), like.sort(), true) }
    }

    /// Proves a subgoal by any means.
    pub fn prove(&mut self, goal: &Goal) -> Option<Proof> {
        let effort = if goal.is_general() { self.effort.deeper()? } else { Effort::at(self.effort.level) };
        self.search.prove(goal, effort, self.meter)
    }

    pub fn prove_aside(&mut self, goal: &Goal) -> Option<Proof> {
        self.in_context(Context { aside: true, ..self.search.context }, |prover| prover.prove(goal))
    }

    pub fn step(&self, goal: &Goal, rule: &Rule) -> Option<Vec<Goal>> {
        self.search.step(goal, rule, self.meter)
    }

    /// Applies a rule, has `side` prove all its subgoals but the last, and goes on with that. If it fails, the draft
    /// is as before.
    pub fn apply_with(
        &mut self,
        draft: &mut Draft,
        rule: Rule,
        mut side: impl FnMut(&mut Self, &Goal) -> Option<Proof>,
    ) -> Option<()> {
        if !is_open(&draft.goal) {
            return Some(());
        }
        let mut subgoals = self.step(&draft.goal, &rule)?;
        let last = subgoals.pop().unwrap_or_else(|| draft.goal.claiming(&Term::truth(true)));
        let sides: Vec<Proof> = subgoals.iter().map(|goal| side(self, goal)).collect::<Option<_>>()?;
        draft.proof.extend([rule].into_iter().chain(sides.concat()));
        draft.goal = last;
        Some(())
    }

    pub fn apply(&mut self, draft: &mut Draft, rule: Rule) -> Option<()> {
        let claim = draft.goal.claim().clone();
        self.apply_with(
            draft,
            rule,
            |prover, goal| if *goal.claim() == claim { prover.prove(goal) } else { prover.prove_aside(goal) },
        )
    }

    /// Tries a step that may be of use, once, and on a small part of the budget.
    pub fn offer(&mut self, draft: &mut Draft, rule: Rule) -> Option<()> {
        if draft.tried.contains(&rule) || matches!(&rule, Rule::Have(condition) if draft.knows(condition)) {
            return None;
        }
        draft.tried.push(rule.clone());
        self.speculatively(|prover| prover.apply(draft, rule))
    }

    pub fn speculatively<T>(&mut self, work: impl FnOnce(&mut Prover) -> Option<T>) -> Option<T> {
        self.in_context(Context { speculative: true, ..self.search.context }, |prover| prover.within(3, work))
    }

    pub fn offer_fact(&mut self, draft: &mut Draft, name: &str, values: &[&Term]) -> Option<()> {
        let (rule, conclusion) = fact(name, values)?;
        if draft.knows(&conclusion) { Some(()) } else { self.offer(draft, rule) }
    }

    pub fn fact(&mut self, draft: &mut Draft, name: &str, values: &[&Term]) -> Option<()> {
        let (rule, conclusion) = fact(name, values)?;
        if draft.knows(&conclusion) { Some(()) } else { self.apply(draft, rule) }
    }

    /// Uses a fact whose hypotheses are the heart of the proof.
    pub fn fact_in_earnest(&mut self, draft: &mut Draft, name: &str, values: &[&Term]) -> Option<()> {
        self.apply_with(draft, fact(name, values)?.0, Prover::prove)
    }

    pub fn have(&mut self, draft: &mut Draft, condition: &Term) -> Option<()> {
        if draft.knows(condition) { Some(()) } else { self.apply(draft, Rule::Have(condition.clone())) }
    }

    pub fn have_in_earnest(&mut self, draft: &mut Draft, condition: &Term) -> Option<()> {
        self.apply_with(draft, Rule::Have(condition.clone()), Prover::prove)
    }

    /// Adds a condition. That it is defined is a side condition, and `how` proves that it is true.
    pub fn have_by(
        &mut self,
        draft: &mut Draft,
        condition: &Term,
        mut how: impl FnMut(&mut Self, &Goal) -> Option<Proof>,
    ) -> Option<()> {
        self.apply_with(draft, Rule::Have(condition.clone()), |prover, goal| {
            let mut inner = Draft::new(goal);
            if *goal.claim().op() == Op::Holds {
                prover.apply(&mut inner, Rule::Unfold)?;
            }
            let rest = if is_open(&inner.goal) { how(prover, &inner.goal)? } else { Vec::new() };
            Some(inner.then(rest))
        })
    }

    pub fn instantiate(&mut self, draft: &mut Draft, all: &Term, value: &Term) -> Option<()> {
        if draft.knows(&all.instance_at(value)?.1) {
            return Some(());
        }
        let condition = draft.position(&all.unrolled())?;
        self.apply(draft, Rule::Instantiate { condition, value: value.clone() })
    }

    /// Applies a rule, and proves all its subgoals by any means.
    pub fn by(&mut self, mut draft: Draft, rule: Rule) -> Option<Proof> {
        self.apply_with(&mut draft, rule, Prover::prove)?;
        self.go_on(draft)
    }

    pub fn go_on(&mut self, draft: Draft) -> Option<Proof> {
        let rest = self.prove(&draft.goal)?;
        Some(draft.then(rest))
    }

    pub fn expand(&mut self, draft: &mut Draft, coordinates: bool) -> Option<()> {
        let equations = equations(&draft.goal, self.meter)?;
        self.apply(draft, Rule::Expand { equations, coordinates })
    }

    /// The claim is evident once it is multiplied out.
    pub fn by_expanding(&mut self, mut draft: Draft) -> Option<Proof> {
        self.expand(&mut draft, false)?;
        self.apply(&mut draft, Rule::Evident).map(|()| draft.proof)
    }

    /// Hands the goal to the search for proofs in numbers.
    pub fn in_numbers(&mut self, draft: Draft) -> Option<Proof> {
        // Where that goal fails says nothing about the statement's own variables.
        let suspects = std::mem::take(&mut self.search.suspects);
        let proof = self.without_unknowns(draft);
        self.search.suspects = suspects;
        proof
    }

    fn without_unknowns(&mut self, mut draft: Draft) -> Option<Proof> {
        self.apply(&mut draft, Rule::Abstract)?;
        if self.apply(&mut draft, Rule::Evident).is_some() {
            return Some(draft.proof);
        }
        let idle = idle_hypotheses(&draft.goal, self.meter);
        self.forget(&mut draft, idle)?;
        // Most follow from their hypotheses by algebra, which is cheaper to try than to sample.
        let (effort, is_one_sided) = (
            Effort::at(self.effort.level),
            Inequality::of(draft.goal.claim()).is_some_and(|claim| claim.is_one_sided()),
        );
        let by_products = |prover: &mut Prover, draft: &Draft, is_brief: bool| {
            let rest = is_one_sided.then(|| {
                prover.traced("products of hypotheses", 2, |prover| {
                    strategies::by_products(prover.search, &draft.goal, is_brief, effort, prover.meter)
                })
            });
            Some(draft.clone().then(rest??))
        };
        if let Some(proof) = by_products(self, &draft, true) {
            return Some(proof);
        }
        self.without_equations(&mut draft)?;
        // If the claim seems to hold without the other variables, it is far easier so.
        let (own, mut without) = (draft.goal.claim().variables(), draft.clone());
        let is_foreign =
            |index: &usize| draft.goal.hypotheses()[*index].variables().iter().any(|variable| !own.contains(variable));
        self.forget(&mut without, (0..draft.goal.hypotheses().len()).filter(is_foreign).collect())?;
        let options =
            if own.is_empty() || without.proof.len() == draft.proof.len() { vec![draft] } else { vec![without, draft] };
        let count = options.len();
        options.into_iter().enumerate().find_map(|(position, draft)| {
            self.within((count - position) as u64, |prover| {
                Samples::brief(&draft.goal, prover.meter).ok().filter(|samples| samples.failure.is_none())?;
                prover.on_steps(FEW_STEPS * 2, |prover| by_products(prover, &draft, false)).or_else(|| {
                    Samples::new(&draft.goal, prover.meter).ok().filter(|samples| samples.failure.is_none())?;
                    let share = prover.meter.remaining() / 3;
                    prover.on_steps(share, |prover| by_products(prover, &draft, false)).or_else(|| prover.go_on(draft))
                })
            })
        })
    }

    /// Samples seldom meet an equation, so each is solved for a variable if it can be.
    fn without_equations(&mut self, draft: &mut Draft) -> Option<()> {
        while super::equations::eliminate(self, draft).is_some() {}
        self.forget(draft, idle_hypotheses(&draft.goal, self.meter))
    }

    pub fn forget(&mut self, draft: &mut Draft, mut hypotheses: Vec<usize>) -> Option<()> {
        hypotheses.sort_unstable();
        if hypotheses.is_empty() { Some(()) } else { self.apply(draft, Rule::Forget(hypotheses)) }
    }

    pub fn finish(&mut self, mut draft: Draft) -> Option<Proof> {
        if self
            .search
            .underdetermined
            .as_ref()
            .is_some_and(|goal| super::conditions(goal).eq(super::conditions(&draft.goal)))
        {
            return None;
        }
        self.expand(&mut draft, false)?;
        if self.apply(&mut draft, Rule::Evident).is_some() { Some(draft.proof) } else { self.in_numbers(draft) }
    }

    /// Whether `finish` might succeed under further conditions, as far as samples show.
    pub fn would_follow(&mut self, goal: &Goal, conditions: &[Term]) -> bool {
        let mut draft = Draft::new(&goal.assuming(conditions, goal.claim()));
        let steps = self.expand(&mut draft, false).and_then(|()| self.apply(&mut draft, Rule::Abstract));
        let is_scalar = steps.and_then(|()| self.without_equations(&mut draft)).is_some();
        is_scalar
            && Samples::brief(&draft.goal, self.meter).is_ok_and(|samples| samples.failure.is_none())
            && Samples::new(&draft.goal, self.meter).is_ok_and(|samples| samples.failure.is_none())
    }
}
