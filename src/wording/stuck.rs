//! The goal at which a search gave up, in the statement's own terms.

use kernel::Problem;
use kernel::formula::Term;
use kernel::formula::syntax::{Form, parse_definition};

use super::formula;

const MAX_INDEX: usize = 200;

/// `None` if the goal says nothing: it is a bare truth value, or is in unknowns of the search's own.
pub(crate) fn stuck(problem: &Problem, goal: &Term, near: Option<&str>) -> Option<String> {
    // No name of a spec has a point.
    let is_internal = |name: &str| name.contains('.');
    let variables = goal.variables();
    if [true, false].map(Term::truth).contains(goal) || variables.iter().filter_map(Term::name).any(is_internal) {
        return None;
    }
    let claim = &problem.claim().conclusion;
    let is_written_out = |unrolled: Term| unrolled != *claim && [unrolled.holds(), unrolled].contains(goal);
    let text = match goal.is_general() {
        true if is_written_out(claim.unrolled()) => problem.statement().claim.clone(),
        true => formula(problem, &with_elements(problem, goal)),
        false => formula(problem, goal),
    };
    let near = near.filter(|point| !point.split(", ").filter_map(|part| part.split(" = ").next()).any(is_internal));
    Some(format!("on `{text}`{}", near.map_or(String::new(), |point| format!(", near {point}"))))
}

/// The goal with `x[2]` in place of what two steps of a recurrence write out.
fn with_elements(problem: &Problem, goal: &Term) -> Term {
    let definitions = problem.statement().lets.iter().flat_map(|text| parse_definition(text));
    let mut sequences =
        Vec::from_iter(definitions.filter(|own| matches!(own.form, Form::Element(_))).map(|own| own.name.text));
    sequences.dedup();
    let (parts, mut pairs) = (goal.subterms(), Vec::new());
    for name in sequences {
        let element = |k| {
            let text = format!("{name}[{k}]");
            Some((problem.formula(&text).ok()?.unrolled(), text))
        };
        let elements = (0..=MAX_INDEX).map_while(element).filter(|(own, _)| !own.is_constant() && own.name().is_none());
        for (own, text) in elements.take_while(|(own, _)| parts.contains(&own)) {
            pairs.push((own.clone(), Term::variable_of(&text, own.sort(), false)));
        }
    }
    goal.replace(&pairs)
}

#[cfg(test)]
mod tests {
    use kernel::Statement;

    use super::*;

    #[test]
    fn a_goal_has_the_names_of_the_statement_or_is_not_shown() {
        let claim = "min(f(x[k]), k in 1..3) <= 0";
        let statement = Statement {
            vars: ["f: R^2 -> R", "start in R^2"].map(String::from).into(),
            lets: ["x[0] = start", "x[k+1] = x[k] - grad(f, x[k])"].map(String::from).into(),
            claim: claim.into(),
            ..Statement::default()
        };
        let problem = Problem::parse(&statement, &[]).unwrap();
        let shown = |text: &str, near| stuck(&problem, &problem.formula(text).unwrap().unrolled(), near);
        for text in [claim, "f(x[3]) <= f(x[1]) + f(start)"] {
            assert_eq!(shown(text, Some("g.5 = 0.25, t = 1")), Some(format!("on `{text}`")));
        }
        assert_eq!(shown("f(start) <= 0", Some("t = 0.5")).unwrap(), "on `f(start) <= 0`, near t = 0.5");
        assert_eq!(stuck(&problem, &Term::truth(false), None), None);
        assert_eq!(stuck(&problem, &Term::variable("g.5", false).at_most(&Term::one()), None), None);
    }
}
