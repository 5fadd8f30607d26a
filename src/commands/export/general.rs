//! No target has vectors, arbitrary sequences or functions, expectations, quantifiers or limits.

use kernel::Problem;
use kernel::formula::{Fold, General, Op, Symbol, Term};

/// Names the first construct that goes beyond finitely many numbers.
pub(super) fn refuse(problem: &Problem) -> Result<(), String> {
    if let Some((name, shape, _)) = crate::wording::shapes(problem.statement()).find(|(.., is_number)| !is_number) {
        return Err(format!("`{name}` is {shape}, and only claims about numbers are exported"));
    }
    let claim = problem.claim();
    let mut conditions = [&claim.conclusion].into_iter().chain(&claim.hypotheses).map(Term::unrolled);
    conditions.find(Term::is_general).map_or(Ok(()), |condition| Err(format!("it has {}", construct(&condition))))
}

/// The outermost one in a general term.
fn construct(term: &Term) -> &'static str {
    let inner = term.args().iter().chain(term.op().bodies()).find(|part| part.is_general());
    match (term.op(), inner) {
        (Op::General(General::Symbol(Symbol::All)), _) => "`all` or `exists` over a range",
        (Op::General(General::Symbol(Symbol::Limit)), _) => {
            "a limit, an infinite sum or product, or an improper integral"
        }
        (Op::General(General::Property("eventually")), _) => "`eventually` or an order of growth",
        (Op::General(General::Symbol(Symbol::Supremum)), _) => "`supremum` or `infimum`",
        (Op::General(General::Symbol(Symbol::Volume | Symbol::Poincare)), _) => "`volume` or `poincare`",
        (Op::General(General::Symbol(Symbol::Mean | Symbol::Independent)), _) => "an expectation or a probability",
        (Op::General(General::Property(_) | General::Symbol(Symbol::Differentiable)), _) => "a property of a function",
        (Op::General(General::Symbol(Symbol::Gradient | Symbol::Prox)), _) => "`grad` or `prox`",
        (Op::Fold(Fold::Maximum, _), _) => "`min` or `max` over a range",
        (_, Some(inner)) => construct(inner),
        (_, None) => "a vector or a matrix",
    }
}
