//! For each rule, steps that it accepts and steps that it must not let through.
//!
//! A wrong step is stopped either by the rule or by a subgoal. So that no search is involved, each case gives the
//! subgoals that it expects, or a whole proof.

mod algebra;
mod bisect;
mod calculus;
mod citations;
mod computation;
mod conclusions;
mod diagonalise;
mod expand;
mod function_ranges;
mod functions;
mod integers;
mod integrate;
mod lebesgue;
mod logic;
mod objects;
mod partials;
mod quantifiers;
mod random;
mod scalars;
mod semidefinite;

use super::Replay;
use crate::formula::{Meter, Term};
use crate::{
    Anchor, Argument, Bounds, Conclusion, Factor, Goal, Increasing, Lemma, Problem, Rule, Side, Signed, Statement,
    Telescope, check,
};

/// `vars |- claim`, or `vars | assumptions |- claim`, with semicolons between entries.
struct Case(Problem);

fn statement(text: &str) -> Statement {
    let (context, claim) = text.split_once("|-").unwrap();
    let (vars, assume) = context.split_once('|').unwrap_or((context, ""));
    let list =
        |text: &str| text.split(';').map(str::trim).filter(|entry| !entry.is_empty()).map(String::from).collect();
    let lets = ["t[0] = 1", "t[j+1] = 2*t[j]", "u[0] = 2", "u[j+1] = 1/(u[j] - 1)"].map(String::from).into();
    Statement { vars: list(vars), assume: list(assume), claim: claim.into(), lets, ..Default::default() }
}

fn case(text: &str) -> Case {
    Case(Problem::parse(&statement(text), &[]).unwrap())
}

/// In the library's language, which has `defined`, `limit` and partial functions. A variable that is declared without
/// bounds and never used is new.
fn general(text: &str) -> Case {
    Case(crate::library::parse(&statement(text)).unwrap())
}

fn meter() -> Meter {
    Meter::new(1 << 32, None)
}

impl Case {
    fn term(&self, text: &str) -> Term {
        self.0.formula(text).unwrap()
    }

    fn goal(&self) -> Goal {
        Goal::new(self.0.claim().hypotheses.clone(), &self.0.claim().conclusion)
    }

    fn step(&self, rule: Rule) -> Option<Vec<Goal>> {
        Replay::new(&self.0, &meter()).apply(&self.goal(), &rule).ok()
    }

    #[track_caller]
    fn refuses(&self, rule: Rule, reason: &str) {
        let rejection = Replay::new(&self.0, &meter()).apply(&self.goal(), &rule).err().expect("it is accepted");
        assert!(rejection.to_string().contains(reason), "{rejection}");
    }

    fn closes(&self, rule: Rule) -> bool {
        self.step(rule).is_some_and(|subgoals| subgoals.is_empty())
    }

    /// Whether the step is accepted and all its subgoals are evident.
    fn goes_through(&self, rule: Rule) -> bool {
        let evident = |goal: &Goal| Replay::new(&self.0, &meter()).apply(goal, &Rule::Evident).is_ok();
        self.step(rule).is_some_and(|subgoals| subgoals.iter().all(evident))
    }

    fn subgoals(&self, rule: Rule) -> Vec<String> {
        let show = |goal: &Goal| {
            let hypotheses: Vec<String> = goal.hypotheses().iter().map(Term::to_string).collect();
            format!("{} |- {}", hypotheses.join("; "), goal.claim())
        };
        self.step(rule).unwrap().iter().map(show).collect()
    }

    /// The conjuncts of the subgoals that are not evident, each with the hypotheses that the step has added.
    #[track_caller]
    fn leaves(&self, rule: Rule) -> Vec<String> {
        let (meter, old) = (meter(), self.goal());
        let mut replay = Replay::new(&self.0, &meter);
        let (mut pending, mut left) = (replay.apply(&old, &rule).unwrap(), Vec::new());
        while let Some(goal) = pending.pop() {
            if let Ok(parts) = replay.apply(&goal, &Rule::Unfold).or_else(|_| replay.apply(&goal, &Rule::Evident)) {
                pending.extend(parts);
                continue;
            }
            let added = goal.hypotheses().iter().filter(|hypothesis| !old.hypotheses().contains(hypothesis));
            left.insert(0, format!("{} |- {}", Vec::from_iter(added.map(Term::to_string)).join("; "), goal.claim()));
        }
        left
    }

    fn shows(&self, shows: Conclusion, proof: Vec<Rule>) -> bool {
        check(&self.0, &Argument { objects: Vec::new(), lemmas: Default::default(), shows, proof }, &meter()).is_ok()
    }
}
