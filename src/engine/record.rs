//! From what the kernel accepted to a result.

use std::sync::Arc;
use std::time::Instant;

use evidence::Search;
use evidence::protocol::Trace;

use kernel::formula::syntax::{exact_decimal, parse_find};
use kernel::formula::{Symbol, Term};
use kernel::number::{Rational, decimal};
use kernel::{Argument, Conclusion, Meter, Point, Problem, VerdictKind};
use objects::Certified;
use objects::protocol::{Evidence, Protocol};
use prover::{AtWitness, DEFAULT_BUDGET, FailingComparison, Options};
use serde::Deserialize;
use verify::{is_late, witness};

use super::methods;
use super::reading::{self, Reading};
use crate::outcome::{Bracket, CheckResult, Citation, Shortfall, Sides, Undecided};
use crate::spec::Verdict;
use crate::wording::{self, formula};

impl CheckResult {
    /// Leaves a claim that holds undecided, unless a point meets its hypotheses. A bracket has its witness.
    pub(crate) fn require_point(&mut self, problem: &Problem, deadline: Option<Instant>) {
        // A small `budget` limits the search for a proof, and `verify` must find the point that `check` did.
        let options = Options { deadline, ..Options::default() };
        if !self.verdict.holds() || self.bracket.is_some() || prover::has_admissible_point(problem, &options, &Search) {
            return;
        }
        let mut reason = format!("{}, so the claim may be vacuous", Shortfall::NoPoint.meaning());
        let (mut settled, mut advice) = (Vec::new(), Vec::new());
        if is_late(deadline) {
            reason = format!("the time ran out, and {reason}");
            advice.push("raise `--timeout`".into());
        }
        advice.push("look for a mistake in `assume`, or narrow the ranges around a point that meets it".into());
        if self.verdict != Verdict::Tested {
            self.shortfalls.push(Shortfall::NoPoint);
            settled.push("the claim follows from the hypotheses".into());
            advice.push(format!("if either will do, write `expect = [\"{}\", \"vacuous\"]`", self.verdict));
        }
        (self.verdict, self.sampling) = (Verdict::Undecided, None);
        self.undecided = Some(Undecided { reason, settled, stuck: None, advice });
    }

    /// Takes over a certified verdict.
    pub(crate) fn record(&mut self, problem: &Problem, argument: &Argument, verdict: &Certified<kernel::Verdict>) {
        self.verdict = verdict.kind().into();
        self.method = methods::describe(problem, argument);
        self.theorems = verdict.theorems().into_iter().map(String::from).collect();
        let cited = verdict.cited().iter();
        self.cited = cited.map(|(name, source)| Citation { name: name.clone(), source: source.clone() }).collect();
        self.found = super::found::found(problem, argument).unwrap_or_default();
        self.illustrate(problem, argument, verdict);
    }

    /// Takes over the witness and the bracket, and nothing that would pass for a verdict.
    pub(crate) fn illustrate(&mut self, problem: &Problem, argument: &Argument, verdict: &kernel::Verdict) {
        let statement = problem.statement();
        let shown = verdict.witness().map(|point| wording::witness(statement, &point.iter().cloned().collect()));
        let (equations, tables) = shown.unzip();
        (self.witness, self.tables) = (equations, tables.unwrap_or_default());
        let point = with_functions(&argument.shows);
        self.example = point.map(|point| Arc::new((statement.clone(), point.clone())));
        let meter = Meter::new(reading::STEPS, None);
        let reading = || Reading::new(problem, point?, &meter);
        let at_witness = || AtWitness::new(problem, argument);
        match verdict.kind() {
            VerdictKind::Refuted => {
                self.sides = at_witness().and_then(|at| sides(problem, &at)).or_else(|| reading()?.sides());
                self.trace = failing_run(problem, argument);
            }
            VerdictKind::Undefined => {
                let part = at_witness().and_then(|at| at.undefined_part()).or_else(|| only_partial_call(problem));
                self.undefined = part.map(|part| formula(problem, &part));
            }
            _ => {}
        }
        if let Some(mut reading) = self.tables.first().and_then(|_| reading()) {
            self.tables.iter_mut().for_each(|table| reading.name_rows(table));
        }
        let goal = problem.statement().find.as_deref().and_then(|text| parse_find(text).ok());
        self.bracket = verdict.bracket().zip(goal).map(|((lower, upper), goal)| Bracket {
            goal: goal.to_string(),
            lower: outward_decimal(lower, decimal::round_down),
            upper: outward_decimal(upper, decimal::round_up),
        });
    }
}

/// The witness, if one of its values is a function, a set or the like.
fn with_functions(conclusion: &Conclusion) -> Option<&Point> {
    let (Conclusion::Counterexample(point)
    | Conclusion::UndefinedAt(point)
    | Conclusion::Bracket { witness: point, .. }) = conclusion
    else {
        return None;
    };
    point.values().any(|value| value.sort().signature().is_some()).then_some(point)
}

/// The gradient or the proximal point that is all that could lack a value in the statement.
fn only_partial_call(problem: &Problem) -> Option<Term> {
    let claim = problem.claim();
    let conditions = || claim.hypotheses.iter().chain([&claim.conclusion]);
    let is_call = |part: &&Term| [Symbol::Gradient, Symbol::Prox].iter().any(|own| part.arguments_of(*own).is_some());
    let is_only = |call: &&Term| {
        let value = Term::fresh_of(call.sort());
        let mut rest = conditions().map(|own| own.substitute(call, &value)).chain(call.args().iter().cloned());
        rest.all(|part| part.defined() == Term::truth(true))
    };
    Term::subterms_of(conditions()).into_iter().filter(is_call).find(is_only).cloned()
}

fn sides(problem: &Problem, at: &AtWitness) -> Option<Sides> {
    let failing = at.failing_part()?;
    let ([left, right], relation) = match at.comparison(&failing) {
        Some(FailingComparison { left, relation, right, digits }) => {
            ([left, right].map(|side| format!("{side:.digits$}")), relation)
        }
        None => {
            let ([left, right], relation) = at.equation(&failing)?;
            ([witness::written(&left)?, witness::written(&right)?], relation)
        }
    };
    let part = (failing != problem.claim().conclusion).then(|| formula(problem, &failing));
    Some(Sides { left, relation: relation.into(), right, part })
}

fn outward_decimal(end: &Rational, round: fn(&Rational, usize) -> Rational) -> String {
    const DIGITS: usize = 20;
    exact_decimal(&round(end, DIGITS)).expect("a rounded number is a decimal")
}

/// The first failing run among an argument's evidence.
fn failing_run(problem: &Problem, argument: &Argument) -> Option<Trace> {
    argument.objects.iter().find_map(|object_evidence| {
        let protocol = problem.objects().get(&object_evidence.object)?.downcast::<Protocol>()?;
        let input = Evidence::deserialize(&object_evidence.evidence).ok()?.failing?;
        Trace::of(protocol, &object_evidence.object, &input, &Meter::new(DEFAULT_BUDGET, None)).ok()
    })
}
