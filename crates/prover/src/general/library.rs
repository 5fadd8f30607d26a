//! Finds the proof of a lemma of the kernel's library, led by its `steps`.
//!
//! | Step | Meaning |
//! |---|---|
//! | `CONDITION` | Prove it, and assume it from then on |
//! | `by FACT: VALUE; VALUE` | Use an earlier fact at these values |
//! | `take x in RANGE` | The claim, or its last disjunct, is an `all`. Go on at an arbitrary point with this name |
//! | `suppose CONDITION` | Go on in that case, and leave the other to the search |
//! | `at VALUE; VALUE` | Instantiate each hypothesis that can be at the first value, then those instances at the next |
//! | `unfold` | Add what each property among the hypotheses says |
//! | `replace TERM; TERM` | Put the second in place of the first in the claim |
//! | `expand` | Multiply out, reading each equation from left to right |
//! | `numbers` | Name the unknowns, and leave each comparison in the claim to the search in numbers |
//! | `STEP / STEP / STEP` | The later steps lead the proof of the first one's hypothesis with an `all`, or of its other case |

use kernel::formula::{Meter, Op, Symbol, Term};
use kernel::library::{self, Fact};
use kernel::rules::is_open;
use kernel::{Goal, Proof, Rule, Statement};

use super::draft::Draft;
use super::{Prover, is, quantifiers};
use crate::search::{Effort, Search};

/// The proof, or the goal or step at which it stuck.
pub fn prove_lemma(fact: &Fact, meter: &Meter) -> Result<Proof, String> {
    let mut search = Search::new(fact.problem());
    let prover = &mut Prover { search: &mut search, effort: Effort::at(1), meter };
    follow(prover, &fact.goal(), &fact.steps, fact.statement.clone())
}

/// A formula, or a function of a real that is written `x -> FORMULA`.
fn read(statement: &Statement, text: &str) -> Result<Term, String> {
    if let Some((name, body)) = text.split_once("->") {
        let mut wider = statement.clone();
        wider.vars.push(format!("{name} in R"));
        return Ok(read(&wider, body)?.of(&read(&wider, name)?));
    }
    library::parse(statement).map_err(|error| format!("{error:?}"))?.formula(text).map_err(|error| error.to_string())
}

fn follow(prover: &mut Prover, goal: &Goal, steps: &[String], mut statement: Statement) -> Result<Proof, String> {
    let Some((step, rest)) = steps.split_first().filter(|_| is_open(goal)) else {
        return prover.prove(goal).ok_or_else(|| goal.claim().to_string());
    };
    let mut inner = step.split(" / ").map(String::from);
    let (step, inner) = (&inner.next().unwrap_or_default(), Vec::from_iter(inner));
    let (word, text) = step.split_once(' ').unwrap_or((step, ""));
    statement.vars.extend((word == "take").then(|| text.to_owned()));
    let read = |text: &str| read(&statement, text).map_err(|error| format!("{step}: {error}"));
    let values = |text: &str| text.split(';').map(read).collect::<Result<Vec<Term>, String>>();
    if word == "numbers" {
        let leaf = &mut |prover: &mut Prover, part: &Goal| prover.finish(Draft::new(part));
        return quantifiers::descend(prover, goal, leaf).ok_or_else(|| goal.claim().to_string());
    }
    let mut draft = Draft::new(goal);
    let is_wrapped = |claim: &Term| *claim.op() == Op::Holds || claim.as_property().is_some();
    while is_wrapped(draft.goal.claim()) && (word == "take" || word == "expand") {
        prover.apply(&mut draft, Rule::Unfold).ok_or("the claim is defined")?;
    }
    if word == "take" && *draft.goal.claim().op() == Op::Or {
        let last = Rule::Disjunct(draft.goal.claim().operands(&Op::Or).len() - 1);
        prover.apply(&mut draft, last).ok_or(step)?;
    }
    let known = draft.goal.hypotheses().to_vec();
    let numbers =
        |is_wanted: &dyn Fn(&Term) -> bool| Vec::from_iter((0..known.len()).filter(|at| is_wanted(&known[*at])));
    let rules = match (word, text.split_once(':')) {
        ("by", Some((name, text))) => vec![Rule::Fact { name: name.into(), values: values(text)? }],
        ("take", _) => vec![Rule::Introduce(read(text.split(' ').next().unwrap_or(text))?)],
        ("suppose", _) => vec![Rule::Cases(read(text)?.not())],
        ("at", _) => {
            let mut open = known.clone();
            for value in values(text)? {
                open.retain(|all| all.instance_at(&value).is_some());
                for all in &mut open {
                    prover.instantiate(&mut draft, all, &value).ok_or(step)?;
                    *all = all.instance_at(&value).ok_or(step)?.1;
                }
            }
            Vec::new()
        }
        ("unfold", _) => numbers(&|known| known.as_property().is_some()).into_iter().map(Rule::Definition).collect(),
        ("replace", _) if let [term, with] = &values(text)?[..] => {
            vec![Rule::Replace { term: term.clone(), with: with.clone() }]
        }
        ("expand", _) => {
            vec![Rule::Expand { equations: numbers(&|known| known.as_equation().is_some()), coordinates: false }]
        }
        _ => vec![Rule::Have(read(step)?)],
    };
    let mut stuck = step.clone();
    for rule in rules {
        let mut led = |prover: &mut Prover, goal: &Goal| {
            follow(prover, goal, &inner, statement.clone()).map_err(|inside| stuck = format!("{step} / {inside}")).ok()
        };
        let side = |prover: &mut Prover, side: &Goal| match () {
            _ if inner.is_empty() => prover.prove(side),
            _ if word == "by" => quantifiers::conjunction(prover, side, &mut |prover, part| {
                let is_all = |claim: &Term| is(Symbol::All)(claim) && !goal.hypotheses().contains(claim);
                let claim = part.claim();
                if is_all(claim.args().first().filter(|_| *claim.op() == Op::Holds).unwrap_or(claim)) {
                    led(prover, part)
                } else {
                    prover.prove(part)
                }
            }),
            _ => led(prover, side),
        };
        if prover.apply_with(&mut draft, rule, side).is_none() {
            return Err(stuck);
        }
    }
    let remainder = follow(prover, &draft.goal, rest, statement)?;
    Ok(draft.then(remainder))
}
