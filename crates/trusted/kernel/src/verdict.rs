//! From an argument to a verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::rules::Replay;
use super::{Argument, Claim, Conclusion, Goal, Point, Problem, Rejection, ensure};
use crate::formula::{Meter, Renaming, Space, Term};
use crate::number::Rational;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VerdictKind {
    Proved,
    Refuted,
    Undefined,
    Vacuous,
    /// True if the cited lemmas are.
    Conditional,
}

impl fmt::Display for VerdictKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            VerdictKind::Proved => "proved",
            VerdictKind::Refuted => "refuted",
            VerdictKind::Undefined => "undefined",
            VerdictKind::Vacuous => "vacuous",
            VerdictKind::Conditional => "conditional",
        })
    }
}

/// What the kernel has accepted. Nothing else can make one.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    kind: VerdictKind,
    witness: Option<Vec<(String, Term)>>,
    bracket: Option<(Rational, Rational)>,
    cited: BTreeMap<String, String>,

    theorems: BTreeSet<&'static str>,
}

impl Verdict {
    pub fn kind(&self) -> VerdictKind {
        self.kind
    }

    /// The point where the claim is false or undefined, or that refutes the far side of a bracket. Its variables are in
    /// the order of their declaration, after the dimension of each Hilbert space.
    pub fn witness(&self) -> Option<&[(String, Term)]> {
        self.witness.as_deref()
    }

    /// The best constant of a `find` lies between these.
    pub fn bracket(&self) -> Option<&(Rational, Rational)> {
        self.bracket.as_ref()
    }

    /// The lemmas that were taken on trust, with their sources. There are some just if the kind is `Conditional`.
    pub fn cited(&self) -> &BTreeMap<String, String> {
        &self.cited
    }

    /// The theorems that the steps rely on.
    pub fn theorems(&self) -> Vec<&'static str> {
        self.theorems.iter().copied().collect()
    }
}

impl Claim {
    pub fn substituted(&self, variable: &Term, value: &Term) -> Claim {
        let hypotheses = self.hypotheses.iter().map(|hypothesis| hypothesis.substitute(variable, value)).collect();
        Claim { hypotheses, conclusion: self.conclusion.substitute(variable, value), ..self.clone() }
    }

    /// The goals that together say that `conclusion` is defined and true under the hypotheses.
    fn goals(&self, conclusion: &Term) -> Vec<Goal> {
        let partial = self.hypotheses.iter().enumerate().filter(|(_, hypothesis)| !hypothesis.is_total());
        let defined =
            partial.map(|(count, hypothesis)| Goal::new(self.hypotheses[..count].to_vec(), &hypothesis.defined()));
        defined.chain([Goal::new(self.hypotheses.clone(), &conclusion.holds())]).collect()
    }

    /// The condition that the values are legitimate for the variables, and the substitution of the values and their
    /// spaces. A space that `renaming` does not list, and that no variable shows, stays.
    pub fn instance(
        &self,
        mut renaming: Renaming,
        values: &[Term],
    ) -> Result<(Term, impl Fn(&Term) -> Term + use<>), Rejection> {
        ensure(values.len() == self.variables.len(), Rejection::ValueCount)?;
        let variables = self.variables.iter().map(|variable| &variable.term);
        let mut legitimate = Vec::new();
        for (variable, value) in variables.clone().zip(values) {
            ensure(
                renaming.unify(variable.sort(), value.sort()) && !value.is_uncertain(),
                Rejection::WrongSort(value.clone()),
            )?;
            legitimate.push(match variable.sort().signature() {
                Some(([own], _)) if variable.at(&Term::fresh_of(own)).is_total() => value.defined_throughout(),
                _ if variable.is_integer() => value.integral(),
                _ => value.defined(),
            });
        }
        let pairs: Vec<_> = variables.map(|variable| variable.renamed(&renaming)).zip(values.iter().cloned()).collect();
        Ok((Term::all(legitimate), move |term: &Term| term.renamed(&renaming).replace(&pairs)))
    }

    /// The dimensions that a witness gives, under the names of the spaces.
    fn spaces_at(&self, point: &Point) -> Option<Renaming> {
        let fixed = |name: &String| {
            u32::try_from(point.get(name)?.as_small_integer()?).ok().filter(|size| *size > 0).map(Space::Fixed)
        };
        self.spaces
            .iter()
            .zip(0..)
            .map(|(space, name)| Some((name, fixed(&space.name)?)))
            .collect::<Option<_>>()
            .map(Renaming)
    }

    /// The values of a witness. They may read no variable but `constant`.
    fn values_at(&self, point: &Point, constant: Option<&Term>) -> Result<Vec<Term>, Rejection> {
        let is_closed = |value: &&Term| value.variables().iter().all(|free| Some(free) == constant);
        let value = |variable: &super::problem::Variable| point.get(&variable.name).filter(is_closed).cloned();
        let values: Option<Vec<Term>> = self.variables.iter().map(value).collect();
        values.filter(|values| values.len() + self.spaces.len() == point.len()).ok_or(Rejection::MalformedWitness)
    }

    /// `instance` for the values and dimensions of a witness.
    pub fn instance_at(&self, point: &Point) -> Result<(Term, impl Fn(&Term) -> Term + use<>), Rejection> {
        self.instance(self.spaces_at(point).ok_or(Rejection::MalformedWitness)?, &self.values_at(point, None)?)
    }

    /// The condition that a point is legitimate and `condition` is true there.
    pub fn at(&self, point: &Point, condition: &Term) -> Result<Term, Rejection> {
        let (legitimate, at_point) = self.instance_at(point)?;
        Ok(legitimate.and(&at_point(condition)))
    }

    /// True where the hypotheses hold and the conclusion is false, and undefined where the statement is.
    pub fn failure(&self) -> Term {
        Term::all(self.hypotheses.iter().cloned().chain([self.conclusion.not()]))
    }
}

impl Problem {
    /// The goals that a proof of the conclusion must close.
    pub fn goals(&self, conclusion: &Conclusion) -> Result<Vec<Goal>, Rejection> {
        let claim = self.claim();
        let closed = |condition: Term| vec![Goal::new(Vec::new(), &condition.holds())];
        match (conclusion, self.sought()) {
            (Conclusion::Truth, None) => Ok(claim.goals(&claim.conclusion)),
            (Conclusion::Vacuity, _) => Ok(claim.goals(&Term::truth(false))),
            // With `find`, these two hold for every value of the constant, on which a counterexample may depend.
            (Conclusion::Counterexample(point), sought) => {
                let values = claim.values_at(point, sought.map(|sought| &sought.variable))?;
                let (legitimate, at_point) =
                    claim.instance(claim.spaces_at(point).ok_or(Rejection::MalformedWitness)?, &values)?;
                Ok(closed(legitimate.and(&at_point(&claim.failure()))))
            }
            (Conclusion::UndefinedAt(point), _) => Ok(closed(claim.at(point, &claim.failure().defined().not())?)),
            (Conclusion::Bracket { proved, refuted, witness }, Some(sought)) => {
                let constant = &sought.variable;
                let worse = |a: &Term, b: &Term| if sought.minimise { a.at_most(b) } else { a.at_least(b) };
                let is_ordered =
                    refuted.is_number() && proved.as_number().is_some() && worse(refuted, proved) == Term::truth(true);
                ensure(is_ordered, Rejection::MalformedBracket)?;
                let without_spaces = Renaming((0..claim.spaces.len() as u32).map(|name| (name, Space::Line)).collect());
                // Hypotheses on the constant alone give its range, which the proved value must lie in.
                let is_on_constant = |hypothesis: &Term| {
                    hypothesis.variables() == [constant.clone()] && hypothesis.renamed(&without_spaces) == *hypothesis
                };
                let (range, others): (Vec<Term>, Vec<Term>) =
                    claim.hypotheses.iter().cloned().partition(is_on_constant);
                let at_proved = claim.substituted(constant, proved);
                let mut goals = closed(Term::all(range.clone()).substitute(constant, proved));
                goals.extend(at_proved.goals(&at_proved.conclusion));
                let admissible = claim.at(witness, &Term::all(others).holds())?.holds();
                let failing = admissible.and(&claim.at(witness, &claim.conclusion.not())?);
                let at_refuted = Term::all(range.clone()).holds().not().or(&failing);
                goals.extend(closed(at_refuted.substitute(constant, refuted)));
                // Beyond that end, a value at which the claim has no meaning is no better than one at which it is false.
                let failing = if failing.is_uncertain() { failing.holds() } else { failing };
                goals.push(Goal::new([range, vec![worse(constant, refuted)]].concat(), &failing));
                Ok(goals)
            }
            _ => Err(Rejection::MisplacedBracket),
        }
    }

    /// The goals that a proof of one of the lemmas must close.
    pub fn lemma_goals(lemma: &Claim) -> Vec<Goal> {
        lemma.goals(&lemma.conclusion)
    }
}

/// Replays an argument.
pub fn check(problem: &Problem, argument: &Argument, meter: &Meter) -> Result<Verdict, Rejection> {
    let mut replay = Replay::new(problem, meter);
    argument.objects.iter().try_for_each(|object_evidence| replay.admit_evidence(object_evidence))?;
    let listed = |name: &String| problem.lemmas().iter().any(|(known, _)| known == name);
    ensure(argument.lemmas.keys().all(listed), Rejection::UnlistedLemma)?;
    let trusted = problem.statement().trusted_by(argument).into_iter();
    let cited: BTreeMap<_, _> = trusted.filter_map(|lemma| Some((lemma.name.clone(), lemma.cite.clone()?))).collect();
    ensure(cited.is_empty() || argument.shows == Conclusion::Truth, Rejection::MisplacedCitation)?;
    for (name, lemma) in problem.lemmas() {
        if let Some(proof) = argument.lemmas.get(name) {
            replay.close(Problem::lemma_goals(lemma), proof)?;
            replay.admit_lemma(name);
        } else if cited.contains_key(name) {
            replay.admit_lemma(name);
        }
    }
    replay.close(problem.goals(&argument.shows)?, &argument.proof)?;

    let (kind, point) = match &argument.shows {
        Conclusion::Truth if !cited.is_empty() => (VerdictKind::Conditional, None),
        Conclusion::Truth => (VerdictKind::Proved, None),
        Conclusion::Bracket { witness, .. } => (VerdictKind::Proved, Some(witness)),
        Conclusion::Vacuity => (VerdictKind::Vacuous, None),
        Conclusion::Counterexample(point) => (VerdictKind::Refuted, Some(point)),
        Conclusion::UndefinedAt(point) => (VerdictKind::Undefined, Some(point)),
    };
    let Claim { spaces, variables, .. } = problem.claim();
    let spaces = spaces.iter().filter(|space| space.dimension.is_none()).map(|space| &space.name);
    let names = spaces.chain(variables.iter().map(|variable| &variable.name));
    let witness = point.map(|point| names.filter_map(|name| Some((name.clone(), point.get(name)?.clone()))).collect());
    let bracket = match &argument.shows {
        Conclusion::Bracket { proved, refuted, .. } => {
            proved.as_number().zip(refuted.as_number()).map(|(a, b)| (a.min(b).clone(), a.max(b).clone()))
        }
        _ => None,
    };
    Ok(Verdict { kind, witness, bracket, cited, theorems: replay.into_theorems() })
}
