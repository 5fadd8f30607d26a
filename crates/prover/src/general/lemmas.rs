//! Finds the values at which the statement's lemmas speak about a general claim.

use kernel::formula::{Op, Renaming, Term};
use kernel::{Claim, Goal, Proof, Rule};

use super::draft::Draft;
use super::{Context, Prover, conditions, distinct};

const MAX_INSTANCES: usize = 12;
const MAX_PARTIAL_MATCHES: usize = 48;

/// A value for some of a lemma's variables.
type Substitution = Vec<Option<Term>>;

/// Extends the substitution so that the pattern has the shape of the term.
fn matches(lemma: &Claim, pattern: &Term, term: &Term, mut found: Substitution) -> Option<Substitution> {
    if let Some(position) = lemma.variables.iter().position(|variable| variable.term == *pattern) {
        let fits = Renaming::default().unify(pattern.sort(), term.sort()) && pattern.is_number() == term.is_number();
        return (fits && *found[position].get_or_insert_with(|| term.clone()) == *term).then_some(found);
    }
    let (mut patterns, mut terms) = (pattern.args().to_vec(), term.args().to_vec());
    match (pattern.op(), term.op()) {
        (Op::Fold(a, _), Op::Fold(b, _)) if a == b => {
            let (index, body) = pattern.opened()?;
            let other = term.body_at(&index)?;
            (patterns, terms) = (patterns[..2].to_vec(), terms[..2].to_vec());
            // A sequence that is read at the index may stand for any formula in it.
            let reads = super::parts([&body], |part| {
                part.args().len() == 2
                    && part.args()[0].name().is_some()
                    && part.args()[0].sort().signature().is_some()
                    && part.args()[1] == index
            });
            found = matches_inside(lemma, &body, &other, &reads, &index, found)?;
        }
        (a, b) if a == b || (pattern.as_spatial().is_some() && pattern.as_spatial() == term.as_spatial()) => {}
        _ => return None,
    }
    (patterns.len() == terms.len()).then_some(())?;
    patterns.iter().zip(&terms).try_fold(found, |found, (pattern, term)| matches(lemma, pattern, term, found))
}

fn matches_inside(
    lemma: &Claim,
    body: &Term,
    other: &Term,
    reads: &[Term],
    index: &Term,
    found: Substitution,
) -> Option<Substitution> {
    let plain = |term: &Term| {
        if *term.op() == Op::If && *term.args()[2].op() == Op::Undefined {
            term.args()[1].clone()
        } else {
            term.clone()
        }
    };
    let (body, other) = (plain(body), plain(other));
    if reads.contains(&body) {
        return matches(lemma, &body.args()[0], &other.of(index), found);
    } else if reads.iter().all(|read| !body.contains(read))
        || body.op() != other.op()
        || matches!(body.op(), Op::Fold(..))
    {
        return matches(lemma, &body, &other, found)
            .filter(|found| found.iter().flatten().all(|value| !value.contains(index)));
    }
    body.args()
        .iter()
        .zip(other.args())
        .try_fold(found, |found, (a, b)| matches_inside(lemma, a, b, reads, index, found))
}

fn substitutions(draft: &Draft, lemma: &Claim, given: Substitution) -> Vec<Vec<Term>> {
    let targets = Term::subterms_of(conditions(&draft.goal));
    let is_notable =
        |term: &&Term| !term.args().is_empty() && !term.is_constant() && (term.is_opaque() || term.is_condition());
    let mut patterns: Vec<&Term> = Term::subterms_of([&lemma.conclusion].into_iter().chain(&lemma.hypotheses))
        .into_iter()
        .filter(is_notable)
        .collect();
    patterns.sort_by_key(|pattern| (!lemma.conclusion.contains(pattern), std::cmp::Reverse(pattern.depth())));
    let mut partial = vec![given.clone()];
    for pattern in patterns.into_iter().take(16) {
        let open = partial.iter().filter(|found| found.contains(&None));
        let extended: Vec<Substitution> = open
            .flat_map(|found| targets.iter().filter_map(|target| matches(lemma, pattern, target, found.clone())))
            .collect();
        partial = distinct(partial.into_iter().chain(extended));
        partial.sort_by_key(|found| found.iter().filter(|value| value.is_none()).count());
        partial.truncate(MAX_PARTIAL_MATCHES);
    }
    let own = draft.goal.all_variables();
    let complete = |found: &Substitution| {
        let mut renaming = Renaming::default();
        let value = |(variable, value): (&kernel::Variable, &Option<Term>)| {
            value.clone().or_else(|| own.iter().find(|own| own.name() == variable.term.name()).cloned())
        };
        let mut values: Vec<Option<Term>> = lemma.variables.iter().zip(found).map(value).collect();
        lemma
            .variables
            .iter()
            .zip(&values)
            .all(|(variable, value)| {
                value.as_ref().is_none_or(|value| renaming.unify(variable.term.sort(), value.sort()))
            })
            .then_some(())?;
        // A dimension is that of the space which the other values are in.
        for (space, name) in lemma.spaces.iter().zip(0..) {
            if let Some(position) =
                lemma.variables.iter().position(|variable| Some(&variable.term) == space.dimension.as_ref())
            {
                values[position] = Some(Term::dimension(renaming.space(kernel::formula::Space::Named(name))));
            }
        }
        values.into_iter().collect::<Option<Vec<Term>>>()
    };
    distinct([given].iter().chain(&partial).filter_map(complete))
}

/// The steps that use a lemma, each with what it concludes.
fn uses(prover: &Prover, draft: &Draft) -> Vec<(Rule, Term)> {
    let (problem, context) = (prover.search.problem, prover.search.context);
    let mut rules = Vec::new();
    for (name, lemma) in
        problem.lemmas().iter().rev().filter(|(name, _)| !context.citing && prover.search.lemmas.contains(name))
    {
        let given = |hint: &Vec<(Term, Term)>| {
            lemma
                .variables
                .iter()
                .map(|variable| hint.iter().find(|(own, _)| *own == variable.term).map(|(_, value)| value.clone()))
                .collect()
        };
        let mut hints: Vec<Substitution> = prover
            .search
            .hints
            .values
            .iter()
            .filter(|(own, hint)| own == name && !hint.is_empty())
            .map(|(_, hint)| given(hint))
            .collect();
        hints.extend(hints.is_empty().then(|| vec![None; lemma.variables.len()]));
        let values = hints.into_iter().flat_map(|hint| substitutions(draft, lemma, hint)).take(MAX_INSTANCES);
        rules.extend(values.filter_map(|values| {
            let conclusion = lemma.instance(Renaming::default(), &values).ok()?.1(&lemma.conclusion);
            Some((Rule::Lemma { name: name.clone(), values }, conclusion))
        }));
    }
    rules
}

/// A claim that is what a lemma says. The lemma also shows that it is defined.
pub fn directly(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (mut draft, context) = (Draft::new(goal), prover.search.context);
    let claim = if *goal.claim().op() == Op::Holds { &goal.claim().args()[0] } else { goal.claim() };
    let (rule, _) = uses(prover, &draft).into_iter().find(|(_, conclusion)| conclusion.unrolled() == *claim)?;
    prover
        .in_context(Context { citing: true, ..context }, |prover| prover.apply_with(&mut draft, rule, Prover::prove))?;
    prover.apply(&mut draft, Rule::Evident).map(|()| draft.proof)
}

/// Adds every instance whose hypotheses can be proved, and goes on without the lemmas.
pub fn instantiate(prover: &mut Prover, mut draft: Draft) -> Option<Proof> {
    let (rules, context) = (uses(prover, &draft), prover.search.context);
    prover.in_context(Context { citing: true, ..context }, |prover| {
        let before = draft.proof.len();
        for (rule, _) in rules {
            if prover.within(3, |prover| prover.apply_with(&mut draft, rule, Prover::prove)).is_some()
                && let Some(proof) = prover.by_expanding(draft.clone())
            {
                return Some(proof);
            }
        }
        if draft.proof.len() == before { None } else { prover.go_on(draft) }
    })
}
