//! Why the kernel does not accept a step or a certificate.

use std::error::Error;
use std::sync::Arc;

use crate::certificate::FORMAT;
use crate::formula::algebra::Obstacle;
use crate::formula::{Exhausted, Term};
use crate::number::Interval;
use crate::{StatementError, VerdictKind};

/// A rule's rejection reaches the caller of `check` inside [`Rejection::Step`], which names the step and its claim.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Rejection {
    #[error("the replay ran out of its budget")]
    Exhausted,

    #[error("step {number} does not apply to `{claim}`: {cause}")]
    Step { number: usize, claim: Term, cause: Box<Rejection> },
    #[error("the statement cannot be read: {}{}", .0, .0.help.as_ref().map_or(String::new(), |help| format!(" ({help})")))]
    Statement(Box<StatementError>),
    /// What a kind of object finds wrong, as an error of its own type.
    #[error(transparent)]
    Evidence(Arc<dyn Error + Send + Sync>),

    // Certificates and arguments.
    #[error("this is not a well-formed certificate: {0}")]
    Malformed(Arc<serde_json::Error>),
    #[error("the certificate has format {0}, and this version reads the formats 1 to {FORMAT}")]
    Format(u32),
    #[error("the argument shows `{shown}`, not `{stated}`")]
    WrongVerdict { shown: VerdictKind, stated: VerdictKind },
    #[error("the argument relies on a theorem that the certificate does not name")]
    UnnamedTheorem,
    #[error("the lemma `{0}` is stated and has no proof")]
    LemmaWithoutProof(String),
    #[error("there is a proof of a lemma that the statement does not list")]
    UnlistedLemma,
    #[error("a witness, a bracket, a map or a proof of vacuity cannot rest on a cited lemma")]
    MisplacedCitation,
    #[error("there is not one value for each variable")]
    ValueCount,
    #[error("`{0}` is not of the sort that is needed")]
    WrongSort(Term),
    #[error("`{0}` has a variable that no certificate can spell")]
    Unspellable(Term),
    #[error("the witness is not one constant for each variable")]
    MalformedWitness,
    #[error("the bracket is not two numbers in order")]
    MalformedBracket,
    #[error("a bracket is the answer to `find`, and to nothing else")]
    MisplacedBracket,
    #[error("the proof goes on after its last goal")]
    SpareStep,
    #[error("`{0}` is left unproved")]
    Unproved(Term),
    #[error("a subgoal is too deeply nested")]
    TooDeep,

    // Objects.
    #[error("there is no object `{0}`")]
    NoObject(String),
    #[error("a parameter's range is reversed")]
    ReversedParameter,
    #[error("there is not one range for each parameter")]
    ParameterCount,
    #[error("the objects hold too much memory")]
    TooMuchMemory,

    // The terms that a step names.
    #[error("`{0}` is not a number")]
    NotANumber(Term),
    #[error("`{0}` is not a condition")]
    NotACondition(Term),
    #[error("`{0}` is not a variable")]
    NotAVariable(Term),
    #[error("`{0}` is not a new variable")]
    NotNew(Term),
    #[error("`{0}` depends on the variable")]
    Dependent(Term),
    #[error("the claim is not a comparison")]
    NotAComparison,
    #[error("the claim is not an inequality")]
    NotAnInequality,

    // Computation.
    #[error("it is not evident")]
    NotEvident,
    #[error("the precision is out of range")]
    Precision(u32),
    #[error("evaluation does not show it")]
    NotEvaluated,
    #[error("a range is reversed")]
    ReversedRange(Term),
    #[error("the box does not cover the range of `{0}`")]
    Uncovered(Term),
    #[error("the ends of an integer's range are not integers")]
    FractionalEnds(Term),
    #[error("a variable is listed twice")]
    RepeatedVariable(Term),
    #[error("the tree is malformed")]
    MalformedTree,
    #[error("the tree goes on after its last box")]
    SpareNode,
    #[error("the tree names no axis, or is too deep")]
    NoAxis(usize),
    #[error("the tree names the wrong disjunct")]
    WrongDisjunct(usize),
    #[error("there is no such face")]
    NoFace,
    #[error("the tree leaves a box open")]
    OpenBox,
    #[error("the enclosure does not settle the box {}", describe_box(.0))]
    Unsettled(Vec<(Term, Interval)>),
    #[error("the gap has a denominator")]
    Denominator,
    #[error("a coefficient is negative")]
    NegativeCoefficient,
    #[error("the gap may be 0 at an end")]
    ZeroAtEnd,
    #[error("`{0}` has a negative or a very large exponent")]
    AtomExponent(Term),
    #[error("`{0}` is not bounded on either side")]
    Unbounded(Term),
    #[error("there are too many coefficients")]
    TooManyCoefficients,

    // Logic and variables.
    #[error("there is nothing to unfold")]
    NothingToUnfold,
    #[error("there is no such disjunct")]
    NoDisjunct(usize),
    #[error("there is no such hypothesis")]
    NoHypothesis(usize),
    #[error("the claim does not range over such a variable")]
    NotQuantified(Term),
    #[error("the lemma has not been proved")]
    UnprovedLemma(String),
    #[error("the variable is not an integer")]
    RealCounter(Term),
    #[error("there are too many cases")]
    TooManyCases,
    #[error("the term need not be an integer")]
    NotIntegerValued(Term),

    // Algebra.
    #[error("the two sides are not identical")]
    NotIdentical,
    #[error("{}", Obstacle::NoNormalForm)]
    NoNormalForm,
    #[error("an exponent is too large")]
    LargeExponent(i32),
    #[error("a divisor may be zero")]
    ZeroDivisor(Term),
    #[error("the signs of the factors do not give the sign claimed")]
    WrongSigns,
    #[error("the claim has a part of unknown value")]
    Uncertain,
    #[error("the exponent is out of range")]
    Exponent(u32),

    // Calculus.
    #[error("an infinite anchor needs a limit")]
    NoLimit,
    #[error("`{0}` has no derivative")]
    NoDerivative(Term),
    #[error("the variable's name is taken")]
    NameTaken(Term),
    #[error("there are too many variables")]
    TooManyVariables,
    #[error("the variables are not distinct reals")]
    NotDistinctReals(Term),
    #[error("the centre is not constant")]
    VaryingCentre(Term),
    #[error("the gap is not seen to be smooth on the box")]
    NotSmooth,
    #[error("the Hessian is not seen to be positive definite")]
    NotConvex,
    #[error("`{0}` has no known bounds")]
    NoBounds(Term),
    #[error("`{0}` is not an integral")]
    NotAnIntegral(Term),
    #[error("the variable is not a new real")]
    NotANewReal(Term),

    // General statements.
    #[error("the rule is for formulas in numbers alone")]
    NotScalar,
    #[error("format 1 has no such statement")]
    NotInFormat1,
    #[error("the library has no proved fact `{0}` at this point")]
    NoFact(String),
    #[error("the parts are not sums or integrals of one kind, with a sign that they keep")]
    NotIntegrals,
    #[error("`{0}` is not a function of the operator")]
    NotAFunctionOf(Term),
    #[error("`{0}` is not a limit along the reals or the integers")]
    NotALimit(Term),
    #[error("the step does not name comparisons and equations of a workable size")]
    NotQuadratic,
    #[error("what is left of the claim is not a semidefinite form")]
    NotSemidefinite,
    #[error("points {0} and {1} do not meet the hypotheses of the extension theorem")]
    NoExtension(usize, usize),

    // Integers.
    #[error("the order is out of range")]
    Order(u32),
    #[error("`{0}` is not a sum, a product or an element of a sequence")]
    NothingToPeel(Term),
    #[error("`{0}` is not a sum")]
    NotASum(Term),
    #[error("the index is not an integer")]
    RealIndex(Term),
}

fn describe_box(ranges: &[(Term, Interval)]) -> String {
    Vec::from_iter(ranges.iter().map(|(x, range)| format!("{x} in {range}"))).join(", ")
}

impl Rejection {
    pub fn evidence(flaw: impl Error + Send + Sync + 'static) -> Self {
        Rejection::Evidence(Arc::new(flaw))
    }
}

impl From<Exhausted> for Rejection {
    fn from(_: Exhausted) -> Self {
        Rejection::Exhausted
    }
}

impl From<StatementError> for Rejection {
    fn from(error: StatementError) -> Self {
        Rejection::Statement(error.into())
    }
}

impl From<Obstacle> for Rejection {
    fn from(obstacle: Obstacle) -> Self {
        if obstacle == Obstacle::Exhausted { Rejection::Exhausted } else { Rejection::NoNormalForm }
    }
}

pub(crate) fn ensure(condition: bool, otherwise: Rejection) -> Result<(), Rejection> {
    if condition { Ok(()) } else { Err(otherwise) }
}
