//! The methods that a result names, read off the argument that the kernel accepted.

use kernel::formula::{Symbol, Term};
use kernel::{Argument, Problem, Rule};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    ObjectEnclosure,
    Evaluation,
    Bisection,
    Enclosure,
    CoefficientSigns,
    Cases,
    Lemma,
    Enumeration,
    Algebra,
    Monotonicity,
    Convexity,
    KnownBounds,
    Antiderivative,
    Induction,
    Telescoping,
    GramMatrix,
    CauchySchwarz,
    TriangleInequality,
    OperatorNorm,
    SpectralTheorem,
    TermByTerm,
    TailBounds,
    Coordinates,
    PerformanceEstimation,
    Interpolation,
    Integration,
    Extension,
    ChainRule,
    ByParts,
    Poincare,
    Limits,
}

/// How much a method says about a proof, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Unnamed,
    Computation,
    Algebra,
    Notable,
}

impl Method {
    fn of(rule: &Rule) -> Option<Method> {
        Some(match rule {
            Rule::Evaluate { .. } => Method::Evaluation,
            Rule::Bisect { tree, .. } if tree.contains(' ') => Method::Bisection,
            Rule::Bisect { .. } => Method::Enclosure,
            Rule::Coefficients => Method::CoefficientSigns,
            Rule::Cases(_) | Rule::Either(_) => Method::Cases,
            Rule::Lemma { .. } => Method::Lemma,
            Rule::Enumerate { .. } => Method::Enumeration,
            Rule::Have(line) if is_square_of_sum(line) => Method::GramMatrix,
            Rule::Combine(_) | Rule::Apply { .. } => Method::Algebra,
            Rule::Anchor(_) => Method::Monotonicity,
            Rule::Tangent(_) => Method::Convexity,
            Rule::Bound { .. } => Method::KnownBounds,
            Rule::Primitive { .. } => Method::Antiderivative,
            Rule::Induct { .. } => Method::Induction,
            Rule::Telescope(_) => Method::Telescoping,
            Rule::Expand { coordinates: true, .. } => Method::Coordinates,
            Rule::Expand { .. } => Method::Algebra,
            Rule::Integrate(step)
                if step.parts.iter().any(|[_, part, _]| part.arguments_of(Symbol::Mean).is_some()) =>
            {
                Method::Integration
            }
            Rule::Integrate(_) => Method::TermByTerm,
            Rule::Semidefinite(_) => Method::PerformanceEstimation,
            Rule::Extend(_) => Method::Extension,
            Rule::Differentiate { .. } => Method::ChainRule,
            Rule::Spectral(_) | Rule::Diagonalise(_) => Method::SpectralTheorem,
            Rule::Limit { .. } => Method::TailBounds,
            Rule::Fact { name, .. } => Method::of_fact(name)?,
            _ => return None,
        })
    }

    /// The other facts of the library are routine.
    fn of_fact(name: &str) -> Option<Method> {
        Some(match name {
            "cauchy_schwarz"
            | "cauchy_schwarz_squared"
            | "sum_cauchy_schwarz"
            | "form_cauchy_schwarz"
            | "from_products"
            | "dot_bound" => Method::CauchySchwarz,
            "triangle" | "norm_sum" => Method::TriangleInequality,
            "norm_apply" | "norm_least" | "norm_bound" | "norm_product" | "norm_power" | "norm_symmetric"
            | "norm_inverse" => Method::OperatorNorm,
            "interpolation"
            | "smooth_interpolation"
            | "descent"
            | "ascent"
            | "tangent_below"
            | "strong_subgradient"
            | "gradient_monotone"
            | "gradient_sector"
            | "gradient_sector_strict"
            | "smooth_minimum" => Method::Interpolation,
            "sum_term" => Method::TermByTerm,
            "by_parts" | "green" => Method::ByParts,
            "poincare" => Method::Poincare,
            "limit_near" | "limit_reached" => Method::Limits,
            "sum_telescopes" => Method::Telescoping,
            "limit_between" | "limit_monotone" | "limit_squeeze" | "series_between" => Method::TailBounds,
            _ => return None,
        })
    }

    fn rank(self) -> Rank {
        match self {
            Method::Cases => Rank::Unnamed,
            Method::Evaluation | Method::Enclosure => Rank::Computation,
            Method::Algebra | Method::CoefficientSigns => Rank::Algebra,
            _ => Rank::Notable,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Method::ObjectEnclosure => "object enclosure",
            Method::Evaluation => "evaluation",
            Method::Bisection => "bisection",
            Method::Enclosure => "enclosure",
            Method::CoefficientSigns => "coefficient signs",
            Method::Cases => "cases",
            Method::Lemma => "lemma",
            Method::Enumeration => "enumeration",
            Method::Algebra => "algebra",
            Method::Monotonicity => "monotonicity",
            Method::Convexity => "convexity",
            Method::KnownBounds => "known bounds",
            Method::Antiderivative => "antiderivative",
            Method::Induction => "induction",
            Method::Telescoping => "telescoping",
            Method::GramMatrix => "Gram matrix",
            Method::CauchySchwarz => "Cauchy-Schwarz",
            Method::TriangleInequality => "triangle inequality",
            Method::OperatorNorm => "operator norm",
            Method::SpectralTheorem => "spectral theorem",
            Method::TermByTerm => "term by term",
            Method::TailBounds => "tail bounds",
            Method::Coordinates => "coordinates",
            Method::PerformanceEstimation => "performance estimation",
            Method::Interpolation => "interpolation inequalities",
            Method::Integration => "integration of a pointwise inequality",
            Method::Extension => "extension theorem",
            Method::ChainRule => "chain rule",
            Method::ByParts => "integration by parts",
            Method::Poincare => "Poincaré's inequality",
            Method::Limits => "limits",
        }
    }
}

/// `dot(v, v) >= 0`, which is how a proof uses that a Gram matrix is semidefinite.
fn is_square_of_sum(line: &Term) -> bool {
    line.as_comparison().is_some_and(|(square, _, zero)| zero.is_zero() && square.is_length())
}

/// The methods of the highest rank that occurs, in order of first use. The proofs of an object's obligations count
/// as part of its enclosure.
pub(super) fn describe(problem: &Problem, argument: &Argument) -> Option<String> {
    let lemma_proofs = problem.lemmas().iter().filter_map(|(name, _)| argument.lemmas.get(name));
    let mut methods = if argument.objects.is_empty() { Vec::new() } else { vec![Method::ObjectEnclosure] };
    for method in lemma_proofs.chain([&argument.proof]).flatten().filter_map(Method::of) {
        if !methods.contains(&method) {
            methods.push(method);
        }
    }
    let highest = methods.iter().map(|method| method.rank()).max().filter(|rank| *rank != Rank::Unnamed)?;
    methods.retain(|method| method.rank() == highest);
    Some(Vec::from_iter(methods.into_iter().map(Method::name)).join(", "))
}

#[cfg(test)]
mod tests {
    use kernel::{Anchor, Conclusion, Side, Statement};

    use super::*;

    #[test]
    fn routine_steps_are_named_only_if_there_are_no_others() {
        let problem = Problem::parse(&Statement { claim: "1 > 0".into(), ..Statement::default() }, &[]).unwrap();
        let anchor = Anchor { variable: Term::one(), side: Side::Lower, at: None, limit: None, rising: false };
        let steps = [
            Rule::Either(0),
            Rule::Evaluate { bits: 64 },
            Rule::Coefficients,
            Rule::Combine(Vec::new()),
            Rule::Anchor(anchor),
        ];
        let expected = [
            None,
            Some("evaluation"),
            Some("coefficient signs"),
            Some("coefficient signs, algebra"),
            Some("monotonicity"),
        ];
        for (last, names) in expected.into_iter().enumerate() {
            let proof = [&steps[..=last], &steps[..=last]].concat();
            let argument =
                Argument { objects: Vec::new(), lemmas: Default::default(), shows: Conclusion::Truth, proof };
            assert_eq!(describe(&problem, &argument).as_deref(), names);
        }
    }
}
