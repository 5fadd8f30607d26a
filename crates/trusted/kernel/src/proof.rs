//! Proofs and arguments, as certificates store them. `docs/reference/certificates.md` says what each rule demands.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::formula::Term;
use crate::number::{Interval, Signs};

/// Steps in prefix order: each rule takes the first open goal, and puts its subgoals in front of the others.
pub type Proof = Vec<Rule>;

/// A value for each variable, and a dimension for each space.
pub type Point = BTreeMap<String, Term>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Argument {
    /// Evidence about objects. What each entry establishes is known in everything that follows it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<ObjectEvidence>,
    /// The proofs of those of the statement's lemmas that are used, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub lemmas: BTreeMap<String, Proof>,
    pub shows: Conclusion,
    pub proof: Proof,
}

/// Evidence about one object, for all its parameters in the given ranges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ObjectEvidence {
    pub object: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<Bounds>,
    pub evidence: serde_json::Value,
    /// Closes the obligations that the object raises, such as ellipticity.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub proof: Proof,
}

/// What an argument sets out to show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Conclusion {
    /// The claim is defined and true wherever the hypotheses hold.
    Truth,
    /// The hypotheses never hold.
    Vacuity,
    /// The hypotheses hold at the point, and the claim is false there.
    Counterexample(Point),
    /// The claim, or a hypothesis that is reached, has no value at the point.
    UndefinedAt(Point),
    /// The claim is true for the constant `proved`, and the witness refutes it for `refuted` and every worse value.
    Bracket { proved: Term, refuted: Term, witness: Point },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Rule {
    // Closing a goal by computation.
    Evident,
    Evaluate { bits: u32 },
    Bisect { cell: Vec<(Term, Bounds)>, tree: String },
    Coefficients,

    // Logic.
    Unfold,
    Disjunct(usize),
    Introduce(Term),
    Cases(Term),
    Either(usize),
    Have(Term),
    Forget(Vec<usize>),
    Lemma { name: String, values: Vec<Term> },

    // Variables.
    Enumerate { variable: Term, first: i64, last: i64 },
    Eliminate { variable: Term, value: Term },
    Name { variable: Term, term: Term },

    // Algebra.
    Combine(Vec<Vec<Factor>>),
    Replace { term: Term, with: Term },
    TakeBranches,
    Apply { function: Increasing, larger: Term, smaller: Term },

    // Calculus.
    Anchor(Anchor),
    Tangent(Vec<(Term, Term)>),
    Bound { term: Term, terms: u32 },
    Primitive { integral: Term, variable: Term, primitive: Term },

    // Integers.
    Induct { variable: Term, start: Term, order: u32 },
    Peel { term: Term, end: Side },
    Telescope(Telescope),

    // General statements. A condition is numbered among the hypotheses and then the background.
    Instantiate { condition: usize, value: Term },
    Choose { condition: usize, variable: Term },
    Fact { name: String, values: Vec<Term> },
    Unroll { term: Term, end: Side },
    Expand { equations: Vec<usize>, coordinates: bool },
    Abstract,
    Integrate(Integrate),
    Spectral(Spectral),
    Limit { term: Term, start: Term, terms: u32 },
    Definition(usize),
    Differentiate { gradient: Term, slope: Term, direction: Term },
    Extend(Term),
    Semidefinite(Semidefinite),
    Diagonalise(Diagonalise),
}

impl Rule {
    /// The terms that the step brings in.
    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Rule::Evident
            | Rule::Evaluate { .. }
            | Rule::Coefficients
            | Rule::Unfold
            | Rule::Disjunct(_)
            | Rule::Either(_) => Vec::new(),
            Rule::Forget(_) | Rule::TakeBranches | Rule::Expand { .. } | Rule::Abstract | Rule::Definition(_) => {
                Vec::new()
            }
            Rule::Introduce(a)
            | Rule::Cases(a)
            | Rule::Have(a)
            | Rule::Extend(a)
            | Rule::Enumerate { variable: a, .. }
            | Rule::Bound { term: a, .. } => vec![a],
            Rule::Peel { term: a, .. }
            | Rule::Unroll { term: a, .. }
            | Rule::Instantiate { value: a, .. }
            | Rule::Choose { variable: a, .. } => vec![a],
            Rule::Eliminate { variable: a, value: b }
            | Rule::Name { variable: a, term: b }
            | Rule::Replace { term: a, with: b } => vec![a, b],
            Rule::Apply { larger: a, smaller: b, .. }
            | Rule::Induct { variable: a, start: b, .. }
            | Rule::Limit { term: a, start: b, .. } => vec![a, b],
            Rule::Primitive { integral, variable, primitive } => vec![integral, variable, primitive],
            Rule::Telescope(step) => vec![&step.sum, &step.start, &step.index, &step.partial],
            Rule::Lemma { values, .. } | Rule::Fact { values, .. } => values.iter().collect(),
            Rule::Bisect { cell, .. } => cell.iter().map(|(variable, _)| variable).collect(),
            Rule::Combine(parts) => parts.iter().flatten().map(|factor| &factor.0).collect(),
            Rule::Anchor(anchor) => [&anchor.variable].into_iter().chain(&anchor.at).collect(),
            Rule::Tangent(centre) => centre.iter().flat_map(|(variable, value)| [variable, value]).collect(),
            Rule::Integrate(step) => {
                step.parts.iter().flatten().chain([&step.variable, &step.constant]).chain(&step.almost_surely).collect()
            }
            Rule::Differentiate { gradient, slope, direction } => vec![gradient, slope, direction],
            Rule::Semidefinite(step) => {
                step.shifted.iter().chain(&step.points).chain(step.rows.iter().map(|row| &row.2)).collect()
            }
            Rule::Diagonalise(step) => {
                let vectors =
                    step.applied.iter().chain(step.images.iter().flatten()).chain(step.parts.iter().flatten());
                [&step.operator, &step.variable, &step.probe].into_iter().chain(vectors).collect()
            }
            Rule::Spectral(step) => [&step.operator, &step.variable, &step.function]
                .into_iter()
                .chain(&step.lower)
                .chain(&step.upper)
                .collect(),
        }
    }
}

/// A linear relation that holds between integrands at each point holds between their sums, integrals or expectations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Integrate {
    /// A new variable for the point.
    pub variable: Term,
    /// Each is a sum, an integral or an expectation, between the factors that multiply it on the left and on the right.
    pub parts: Vec<[Term; 3]>,
    /// Added at each point.
    pub constant: Term,
    pub sign: Signed,
    /// Events of probability 1, which may be assumed at the point.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub almost_surely: Vec<Term>,
}

/// The claim's gap, less weighted instances of hypotheses, is a semidefinite quadratic form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Semidefinite {
    /// The form is read in the differences of these from the first, so that one which is invariant has a row of zeros.
    pub shifted: Vec<Term>,
    /// Conditions that are read from left to right.
    pub equations: Vec<usize>,
    pub points: Vec<Term>,
    /// A condition, the positions of the points for its outer `all`s, and a weight.
    pub rows: Vec<(usize, Vec<usize>, Term)>,
}

/// A function of a symmetric operator has the sign that the same function of a number has on the spectrum.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spectral {
    pub operator: Term,
    /// Bounds on its spectrum. A missing one is infinite.
    pub lower: Option<Term>,
    pub upper: Option<Term>,
    /// A new variable for the number.
    pub variable: Term,
    pub function: Term,
    pub sign: Signed,
}

/// A combination of inner products is not negative, if that is so where a self-adjoint operator acts as a number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Diagonalise {
    pub operator: Term,
    /// New variables for the number, and for a vector whose inner product with any other is that one's component.
    pub variable: Term,
    pub probe: Term,
    /// The vectors that the operator is applied to.
    pub applied: Vec<Term>,
    /// Each is a function, and a vector that this function of the operator is applied to.
    pub images: Vec<[Term; 2]>,
    /// Each is a number, and the two vectors whose inner product it multiplies.
    pub parts: Vec<[Term; 3]>,
}

/// A closed interval of doubles. A missing end is infinite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds(pub Option<f64>, pub Option<f64>);

impl Bounds {
    pub fn interval(self) -> Option<Interval> {
        let (lo, hi) = (self.0.unwrap_or(f64::NEG_INFINITY), self.1.unwrap_or(f64::INFINITY));
        (lo <= hi && lo < f64::INFINITY && hi > f64::NEG_INFINITY).then(|| Interval::new(lo, hi))
    }
}

impl From<Interval> for Bounds {
    fn from(interval: Interval) -> Self {
        let finite = |end: f64| end.is_finite().then_some(end);
        Bounds(finite(interval.lo()), finite(interval.hi()))
    }
}

/// A term, what is to be shown of its sign, and its exponent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Factor(pub Term, pub Signed, pub i32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Signed {
    #[serde(rename = ">")]
    Positive,
    #[serde(rename = ">=")]
    NonNegative,
    #[serde(rename = "==")]
    Zero,
    #[serde(rename = "!=")]
    NonZero,
    #[serde(rename = "any")]
    Any,
}

impl Signed {
    pub fn signs(self) -> Signs {
        match self {
            Signed::Positive => Signs::POSITIVE,
            Signed::NonNegative => Signs::NON_NEGATIVE,
            Signed::Zero => Signs::ZERO,
            Signed::NonZero => Signs::NON_ZERO,
            Signed::Any => Signs::ANY,
        }
    }
}

/// A function that increases strictly on the positive numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Increasing {
    Ln,
    Exp,
    Power(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Lower,
    Upper,
}

impl Side {
    pub fn opposite(self) -> Side {
        if self == Side::Lower { Side::Upper } else { Side::Lower }
    }

    /// The direction that leads away from this side.
    pub fn inwards(self) -> i64 {
        if self == Side::Lower { 1 } else { -1 }
    }
}

/// The gap is not negative at an anchor on one side of a variable, and does not fall on the way from there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Anchor {
    pub variable: Term,
    pub side: Side,
    /// Infinite if missing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Term>,
    /// If given, the gap's limit is used in place of its value, from expansions with this many terms.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<u32>,
    /// The gap rises strictly, so it may be 0 at the anchor even if the claim is strict.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rising: bool,
}

/// From `start` on, each term of a sum is bounded by the step that `partial` takes to its index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Telescope {
    pub sum: Term,
    pub start: Term,
    /// A new integer variable, and a term in it.
    pub index: Term,
    pub partial: Term,
    /// The side of the sum on which the bound lies.
    pub side: Side,
}
