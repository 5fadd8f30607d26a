//! The library of facts: statements that any proof may use.
//!
//! Those in `library/axioms.json` are taken as known. Each in `library/lemmas.json` has a proof in
//! `library/proofs.jsonl` from the facts before it, which is replayed when it is first used. A name that has been
//! released never changes its meaning.

use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;

use crate::problem::Dialect;
use crate::rules::Replay;
use crate::{Goal, Meter, Problem, Proof, Rejection, Statement};

const AXIOMS: &str = include_str!("../library/axioms.json");
const LEMMAS: &str = include_str!("../library/lemmas.json");
const PROOFS: &str = include_str!("../library/proofs.jsonl");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fact {
    pub name: String,
    /// Where an axiom is proved. A lemma has none.
    pub source: Option<String>,
    pub statement: Statement,
    /// The lines that lead the search to a lemma's proof.
    #[serde(default)]
    pub steps: Vec<String>,
    #[serde(skip)]
    problem: OnceLock<Problem>,
    /// The axioms and theorems that it rests on, if its proof replays.
    #[serde(skip)]
    rests_on: OnceLock<Option<BTreeSet<&'static str>>>,
}

/// The axioms, and then the lemmas.
pub static FACTS: LazyLock<Vec<Fact>> = LazyLock::new(|| [AXIOMS, LEMMAS].into_iter().flat_map(read).collect());

/// A property of the variables means that the claim is defined and true. Each uses only those before it.
pub static DEFINITIONS: LazyLock<Vec<Fact>> = LazyLock::new(|| read(include_str!("../library/definitions.json")));

/// The variables of each are parameters, a function, and twice what is given at a point. If the hypotheses hold for each
/// ordered pair of finitely many data, then some one function meets the claim at each datum.
pub static EXTENSIONS: LazyLock<Vec<Fact>> = LazyLock::new(|| read(include_str!("../library/extensions.json")));

fn read(text: &str) -> Vec<Fact> {
    serde_json::from_str(text).expect("the library is well formed")
}

impl Fact {
    pub fn problem(&self) -> &Problem {
        self.problem.get_or_init(|| {
            let mut problem = parse(&self.statement).expect("the library is well formed");
            problem.facts = FACTS.iter().take_while(|other| other.name != self.name).count();
            problem
        })
    }

    /// What it says. Its hypotheses may be undefined, since a proof that uses it must show that they hold.
    pub fn goal(&self) -> Goal {
        let claim = self.problem().claim();
        Goal::new(claim.hypotheses.clone(), &claim.conclusion.holds())
    }

    /// The axioms and theorems behind it.
    pub fn rests_on(&'static self) -> Result<&'static BTreeSet<&'static str>, Rejection> {
        // No lock is held during the replay, in which a thread may take up other work that needs this fact.
        let found = self.rests_on.get().is_none().then(|| self.replay()).flatten();
        self.rests_on.get_or_init(|| found).as_ref().ok_or_else(|| Rejection::NoFact(self.name.clone()))
    }

    fn replay(&'static self) -> Option<BTreeSet<&'static str>> {
        if self.source.is_some() {
            return Some([self.name.as_str()].into());
        }
        let line = PROOFS.lines().find(|line| line.starts_with(&format!("[\"{}\",", self.name)))?;
        let (_, proof): (String, Proof) = serde_json::from_str(line).ok()?;
        let meter = Meter::new(u64::MAX, None);
        let mut replay = Replay::new(self.problem(), &meter);
        replay.close(vec![self.goal()], &proof).ok()?;
        Some(replay.into_theorems())
    }
}

/// Reads a statement in the library's language, which also has `defined`, `limit`, sets and partial functions.
pub fn parse(statement: &Statement) -> Result<Problem, crate::StatementError> {
    Problem::parse_in(Dialect::Library, statement, &[])
}

/// A fact that a proof of the problem may use.
pub fn find(name: &str, problem: &Problem) -> Result<&'static Fact, Rejection> {
    FACTS.iter().take(problem.facts).find(|fact| fact.name == name).ok_or_else(|| Rejection::NoFact(name.into()))
}
