//! Proofs of general goals: those with vectors, matrices, arbitrary sequences, quantifiers or limits.
//!
//! Each ends in the same way. Instances of hypotheses and of the library's facts are added, everything is multiplied
//! out, and what remains is a goal in numbers. The strategies differ in how they find the right instances.

pub mod asymptotics;
mod calculus;
mod cases;
mod classes;
mod combination;
mod conic;
pub mod domains;
mod draft;
mod entries;
mod equations;
mod estimates;
pub mod estimation;
mod expectations;
mod explicit;
mod field;
mod functions;
mod gram;
mod indices;
mod induction;
mod instances;
mod inverses;
mod lemmas;
mod library;
mod limits;
pub mod lowering;
mod matching;
pub mod models;
mod norms;
mod parameters;
mod potentials;
mod quantifiers;
mod signs;
mod spectral;
mod subspaces;
mod sums;
mod symbols;
mod tangents;
mod totals;
mod traces;
mod view;

use kernel::formula::{Fold, Meter, Op, Spatial, Symbol, Term};
use kernel::number::{Binary, Signs};
use kernel::{Goal, Inequality, Proof, Rule};

use self::draft::Draft;
pub use self::induction::with_invariants;
pub use self::library::prove_lemma;
pub use self::view::Regions;
use crate::search::{Effort, Search};

/// What a speculative goal in numbers may take.
const FEW_STEPS: u64 = 150_000;

/// What the steps above a general goal are doing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    /// The goal is a side condition, so only what its claim mentions is looked into.
    aside: bool,
    inducting: bool,
    /// The goal is the condition of a fact that may be of no use, and is given up unless it is nearly evident.
    speculative: bool,
    /// Inside a sum, how many more levels of sums there are.
    summing: Option<u32>,
    /// The limits in the claim have been tried.
    has_limits: bool,
    citing: bool,
    /// The goal is part of the induction that shows a sequence to exist.
    defining: bool,
    /// The goal is a hypothesis of the spectral theorem, or of a bound on a given matrix.
    bounding: bool,
    /// The goal is about one outcome, or all that is needed of the expectations is known.
    pointwise: bool,
    /// Hypotheses have been instantiated at other points.
    matching: bool,
    /// The case distinctions so far.
    cases: u32,
}

/// What of the context decides how hard a goal is tried.
pub type Mode = (bool, bool);

impl Context {
    pub fn mode(self) -> Mode {
        (self.aside, self.speculative)
    }
}

pub struct Prover<'a, 'p> {
    search: &'a mut Search<'p>,
    effort: Effort,
    meter: &'a Meter,
}

type Strategy = fn(&mut Prover, Draft) -> Option<Proof>;

/// For a comparison, once the instances at its own terms are there. Each gives up at once if it does not apply.
const STRATEGIES: [(&str, Strategy); 31] = [
    ("lemmas", lemmas::instantiate),
    ("expectations", expectations::prove),
    ("cases on the support", cases::on_support),
    ("explicit matrices", explicit::first),
    ("Davis and Kahan's bound", calculus::davis_kahan),
    ("contraction", induction::contract),
    ("spectral components", calculus::prove),
    ("polarisation", matching::polarise),
    ("classes of functions", classes::prove),
    ("performance estimation", estimation::prove),
    ("cases inside a norm", |prover, draft| cases::split(prover, draft, true)),
    ("spectral theorem", spectral::quadratic_form),
    ("triangle inequality", norms::triangle),
    ("Gram matrix", gram::prove),
    ("estimating term by term", |prover, draft| prover.within(3, |prover| estimates::prove(prover, draft))),
    ("traces", traces::prove),
    ("weighting the hypotheses", combination::linear),
    ("cases on an absolute value", cases::absolute),
    ("naming the unknowns", |prover, draft| prover.within(4, |prover| prover.finish(draft))),
    ("instances at other points", matching::prove),
    ("sums term by term", sums::prove),
    ("general induction", induction::prove),
    ("logarithmic norm", norms::exponential),
    ("operator norm", norms::operator),
    ("cases on a general kink", |prover, draft| cases::split(prover, draft, false)),
    ("naming the lengths", gram::in_lengths),
    ("naming the inner products", gram::in_numbers),
    ("naming the unknowns", |prover, draft| prover.finish(draft)),
    ("two general inequalities", cases::two_inequalities),
    ("nearby indices", instances::further),
    ("coordinates", explicit::last),
];

pub fn prove(search: &mut Search, goal: &Goal, effort: Effort, meter: &Meter) -> Option<Proof> {
    let (prover, claim) = (&mut Prover { search, effort, meter }, goal.claim());
    if estimation::has_extension(goal) {
        return estimation::prove_at_witness(prover, goal);
    } else if estimation::is_due(prover, goal)
        && let Some(proof) = prover.traced("performance estimation", 1, |prover| estimation::prove_holds(prover, goal))
    {
        return Some(proof);
    } else if prover.step(goal, &Rule::Evident).is_some() {
        return Some(vec![Rule::Evident]);
    }
    if *claim.op() == Op::Holds
        && !prover.search.context.aside
        && let Some(proof) = prover.within(2, |prover| lemmas::directly(prover, goal))
    {
        return Some(proof);
    } else if let Some(method) = domains::method(prover, goal).or_else(|| calculus::method(goal)) {
        return method(prover, goal);
    } else if let Some(term) = asymptotics::suprema::unknown(goal) {
        return prover.traced("suprema", 1, |prover| asymptotics::suprema::prove(prover, goal, &term));
    }
    if !prover.search.context.has_limits && !parts([claim], is(Symbol::Limit)).is_empty() {
        let context = Context { has_limits: true, ..prover.search.context };
        return prover
            .traced("limits", 1, |prover| limits::prove(prover, goal))
            .or_else(|| prover.in_context(context, |prover| prove(prover.search, goal, effort, meter)));
    }
    // An inverse that is given is also shown to exist.
    if *claim.op() == Op::Holds
        && !prover.search.context.aside
        && !Draft::new(goal).knows(&claim.args()[0])
        && let Some(proof) = prover.within(2, |prover| equations::by_inverse(prover, Draft::new(goal)))
    {
        return Some(proof);
    }
    // A gradient of a formula is shown to exist by working it out.
    let mut draft = Draft::new(goal);
    if !matches!(claim.op(), Op::Holds | Op::And) {
        functions::evaluate(prover, &mut draft, &parts([claim], |_| true));
    }
    if !draft.proof.is_empty() {
        return prover.search.prove(&draft.goal, effort, meter).map(|rest| draft.then(rest));
    }
    let negated = claim.not();
    match claim.op() {
        _ if asymptotics::as_eventual(claim).is_some() => asymptotics::eventually::prove(prover, goal),
        _ if asymptotics::as_eventual(&negated).is_some() => asymptotics::eventually::disprove(prover, goal),
        _ if functions::is_property(claim) => functions::prove(prover, goal),
        _ if negated.as_property().is_some() => functions::disprove(prover, goal),
        Op::Holds | Op::And => quantifiers::conjunction(prover, goal, &mut |prover, part| {
            prover.search.prove(part, prover.effort, prover.meter)
        })
        .or_else(|| induction::jointly(prover, goal)),
        _ if quantifiers::is_quantified(claim) => quantifiers::introduce(prover, goal),
        _ if quantifiers::is_quantified(&negated) => asymptotics::existence::prove(prover, goal),
        Op::Or => quantifiers::disjunction(prover, goal),
        Op::Defined if is(Symbol::Mean)(&claim.args()[0]) => {
            expectations::finite::prove(prover, goal, &claim.args()[0])
        }
        Op::Defined => inverses::defined(prover, goal),
        _ if *negated.op() == Op::Defined => explicit::singular(prover, goal),
        _ if claim.arguments_of(Symbol::Same).is_some() => equations::prove(prover, goal),
        _ if negated.arguments_of(Symbol::Same).is_some() => equations::disprove(prover, goal),
        _ => comparison(prover, goal),
    }
}

fn comparison(prover: &mut Prover, goal: &Goal) -> Option<Proof> {
    let (mut draft, context) = (Draft::new(goal), prover.search.context);
    // The earlier conditions on a witness say nothing that its values do not.
    let is_idle = |known: &Term| known.is_constant() && (is(Symbol::All)(known) || known.as_property().is_some());
    if goal.claim().is_constant()
        && goal.hypotheses().iter().any(is_idle)
        && parts([goal.claim()], |part| part.sort().signature().is_some()).is_empty()
    {
        prover
            .forget(&mut draft, (0..goal.hypotheses().len()).filter(|at| is_idle(&goal.hypotheses()[*at])).collect())?;
        return prover.search.prove(&draft.goal, prover.effort, prover.meter).map(|rest| draft.then(rest));
    }
    match indices::prove(prover, goal) {
        Some(proof) if proof.is_some() || context.speculative => return proof,
        _ => {}
    }
    let is_power = |term: &Term| {
        *term.op() == Op::IsInteger && term.subterms().iter().any(|part| *part.op() == Op::Binary(Binary::Pow))
    };
    let is_plain = parts([goal.claim()], |term| term.is_opaque() && term.as_spatial() != Some(Spatial::Dimension))
        .is_empty()
        && !is_power(goal.claim());
    if let Some(proof) = goal.claim().is_general().then(|| prover.by_expanding(draft.clone())).flatten() {
        return Some(proof);
    } else if is_plain {
        let share =
            if context.speculative { FEW_STEPS } else { prover.meter.remaining() / if context.aside { 1 } else { 4 } };
        let plain = prover.on_steps(share, |prover| prover.finish(draft.clone()));
        if plain.is_some() || context.aside {
            return plain;
        }
    }
    // What is not negative differs from 0 by being positive.
    if let Some(Inequality { gap, signs: Signs::NON_ZERO }) = Inequality::of(goal.claim())
        && !context.speculative
        && prover.step(&goal.claiming(&gap.has_sign(Signs::NON_NEGATIVE)), &Rule::Evident).is_some()
    {
        prover.have(&mut draft, &gap.has_sign(Signs::POSITIVE))?;
        return prover.finish(draft);
    }
    instances::prepare(prover, &mut draft, 0);
    cases::resolve(prover, &mut draft);
    cases::take_evident(prover, &mut draft);
    if let Some(proof) = (!draft.proof.is_empty()).then(|| prover.by_expanding(draft.clone())).flatten() {
        return Some(proof);
    } else if context.speculative {
        return prover.on_steps(FEW_STEPS, |prover| prover.finish(draft));
    }
    // Entries and elements are plain numbers, once the instances at their indices are there.
    let is_element = |term: &Term| {
        is(Symbol::Apply)(term)
            || !term.is_number()
            || (is(Symbol::Dot)(term) && term.args().iter().any(|side| side.as_spatial() == Some(Spatial::Basis)))
    };
    if context.aside
        && parts([draft.goal.claim()], Term::is_opaque).iter().all(is_element)
        && let Some(proof) = prover.within(2, |prover| prover.finish(draft.clone()))
    {
        return Some(proof);
    }
    STRATEGIES.into_iter().find_map(|(name, strategy)| prover.traced(name, 2, |prover| strategy(prover, draft.clone())))
}

/// The subterms of a kind, each after its parts.
fn parts<'t>(roots: impl IntoIterator<Item = &'t Term>, is_wanted: impl Fn(&Term) -> bool) -> Vec<Term> {
    Term::subterms_of(roots).into_iter().filter(|term| is_wanted(term)).cloned().collect()
}

/// The claim and the hypotheses.
fn conditions(goal: &Goal) -> impl Iterator<Item = &Term> {
    [goal.claim()].into_iter().chain(goal.hypotheses())
}

fn is(symbol: Symbol) -> impl Fn(&Term) -> bool {
    move |term| term.arguments_of(symbol).is_some()
}

fn is_fold(fold: Fold) -> impl Fn(&Term) -> bool {
    move |term| matches!(term.op(), Op::Fold(own, _) if *own == fold)
}

fn is_vector(term: &Term) -> bool {
    !term.is_number() && term.sort().column().is_some()
}

/// The formula for the dimension of a space.
fn dimension(goal: &Goal, space: kernel::formula::Space) -> Term {
    let symbol = Term::dimension(space);
    let given = goal.hypotheses().iter().find_map(|known| known.as_equation().filter(|sides| sides[0] == symbol));
    given.map_or(symbol.clone(), |sides| sides[1].clone())
}

/// The body of a fold as a function.
fn summand(fold: &Term) -> Option<Term> {
    fold.opened().map(|(index, body)| body.of(&index))
}

fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    for item in items {
        if !found.contains(&item) {
            found.push(item);
        }
    }
    found
}
