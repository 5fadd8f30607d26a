//! Finds the substitutions at which the statement's lemmas speak about the claim.

use kernel::formula::{Meter, Op, Term};
use kernel::{Claim, Proof, Rule};

use super::Task;
use crate::symbolic::{inverted, simplified};

const MAX_INSTANCES: usize = 8;
const MAX_PARTIAL_MATCHES: usize = 32;

type Substitution = Vec<(Term, Term)>;

/// Extends the substitution so that the pattern becomes the term, by its shape or by solving for its one variable.
fn matches(pattern: &Term, term: &Term, found: &Substitution, depth: u32) -> Option<Substitution> {
    let open: Vec<Term> =
        pattern.variables().into_iter().filter(|x| found.iter().all(|(known, _)| known != x)).collect();
    if open.is_empty() {
        return (pattern.replace(found) == *term).then(|| found.clone());
    }
    let same_shape =
        pattern.op() == term.op() && pattern.args().len() == term.args().len() && !pattern.is_variable() && depth < 12;
    let by_shape = same_shape.then(|| {
        pattern.args().iter().zip(term.args()).try_fold(found.clone(), |found, (a, b)| matches(a, b, &found, depth + 1))
    });
    by_shape.flatten().or_else(|| {
        let [x] = open.as_slice() else { return None };
        (depth > 0 && [x, pattern, term].into_iter().all(Term::is_number)).then_some(())?;
        // The lemma's variable may share its name with one of the claim's.
        let stand_in = Term::fresh(false);
        let pattern = pattern.replace(&[&found[..], &[(x.clone(), stand_in.clone())]].concat());
        let value = inverted(&pattern, &stand_in, term.clone())?;
        Some([&found[..], &[(x.clone(), value)]].concat())
    })
}

/// The parts of a formula that are worth matching, largest first.
fn landmarks(formula: &Term) -> Vec<&Term> {
    let notable = |term: &&Term| {
        !term.is_constant() && !matches!(term.op(), Op::Variable { .. } | Op::Neg | Op::Add | Op::Sub | Op::Mul)
    };
    let mut found: Vec<&Term> = formula.subterms().into_iter().filter(notable).collect();
    found.sort_by_key(|term| {
        (!term.is_condition(), matches!(term.op(), Op::Binary(_)), std::cmp::Reverse(term.depth()))
    });
    found
}

fn substitutions(task: &Task, lemma: &Claim, given: Substitution, meter: &Meter) -> Vec<Vec<Term>> {
    let claim = task.goal.claim();
    let normal = task.gap(meter).map(|gap| gap.to_term());
    let targets: Vec<&Term> = Term::subterms_of([claim].into_iter().chain(&normal));
    let complete = |found: &Substitution| found.len() >= lemma.variables.len();
    let mut partial = vec![given];
    for pattern in landmarks(&lemma.conclusion).into_iter().take(6) {
        let extend = |found: &Substitution| {
            targets.iter().filter_map(|target| matches(pattern, target, found, 0)).collect::<Vec<_>>()
        };
        let extended: Vec<Substitution> = partial.iter().filter(|found| !complete(found)).flat_map(extend).collect();
        // Those that have matched more come first.
        let (done, open): (Vec<_>, Vec<_>) = partial.into_iter().partition(complete);
        partial = done.into_iter().chain(extended).chain(open).take(MAX_PARTIAL_MATCHES).collect();
    }
    let own = task.goal.variables();
    let value = |found: &Substitution, x: &Term| match found.iter().find(|(known, _)| known == x) {
        Some((_, value)) => Some(
            simplified(task.goal, value, meter)
                .filter(|_| !value.is_integer() && !targets.contains(&value))
                .unwrap_or_else(|| value.clone()),
        ),
        None => own.iter().find(|known| known.to_string() == x.to_string()).cloned(),
    };
    partial
        .iter()
        .filter_map(|found| lemma.variables.iter().map(|variable| value(found, &variable.term)).collect())
        .collect()
}

/// Adds every instance whose hypotheses can be proved, and goes on without the lemmas.
pub fn instantiate(task: &mut Task, meter: &Meter) -> Option<Proof> {
    let (problem, effort) = (task.search.problem, task.effort);
    let mut rules: Vec<Rule> = Vec::new();
    let is_of_numbers =
        |lemma: &Claim| !lemma.conclusion.is_general() && lemma.variables.iter().all(|own| own.term.is_number());
    for (name, lemma) in
        problem.lemmas().iter().rev().filter(|(name, own)| task.search.lemmas.contains(name) && is_of_numbers(own))
    {
        let mut hints: Vec<Substitution> = task
            .search
            .hints
            .values
            .iter()
            .filter(|(own, given)| own == name && !given.is_empty())
            .map(|(_, given)| given.clone())
            .collect();
        hints.extend(hints.is_empty().then(Vec::new));
        for values in hints.into_iter().flat_map(|given| substitutions(task, lemma, given, meter)) {
            let Ok((legitimate, at_values)) = lemma.instance(Default::default(), &values) else { continue };
            let applies = legitimate.and(&at_values(&Term::all(lemma.hypotheses.clone()))).holds();
            let rule = Rule::Lemma { name: name.clone(), values };
            if !rules.contains(&rule)
                && !task.goal.hypotheses().contains(&at_values(&lemma.conclusion))
                && task.seems_true(&applies, meter)
            {
                rules.push(rule);
            }
        }
    }
    if rules.is_empty() {
        return None;
    }
    task.search.citing = true;
    let (mut proof, mut goal) = (Vec::new(), task.goal.clone());
    for rule in rules.into_iter().take(MAX_INSTANCES) {
        let mut next = None;
        let keep = |_: &mut _, last: &kernel::Goal| {
            next = Some(last.clone());
            Some(Vec::new())
        };
        if let Some(steps) =
            meter.within(meter.remaining() / 4, |meter| task.search.by_then(&goal, rule, effort, meter, keep))
        {
            proof.extend(steps);
            goal = next.unwrap_or(goal);
        }
    }
    let rest = if proof.is_empty() { None } else { task.search.prove(&goal, effort, meter) };
    task.search.citing = false;
    Some([proof, rest?].concat())
}
