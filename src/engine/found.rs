//! The constants, thresholds and points that a proof exhibits, read off its steps. No verdict rests on this.

use kernel::formula::syntax::{Binding, Node, RangeSyntax, Syntax, parse_declaration, parse_formula};
use kernel::formula::{Op, Symbol, Term};
use kernel::rules::{Replay, is_open};
use kernel::{Argument, Conclusion, Meter, Problem, Rule};

use super::reading::STEPS;
use crate::outcome::Found;
use crate::wording::formula;

const FORMS: [&str; 4] = ["exists", "eventually", "big_o", "little_o"];

struct Reader<'a> {
    problem: &'a Problem,
    /// Each claim over a range that the proof opens, and the variable or the value at which it does.
    choices: Vec<(Term, Term)>,
    /// The names that are bound so far, and the variables that the proof has for those.
    outer: Vec<String>,
    names: Vec<(Term, Term)>,
    found: Vec<Found>,
}

fn choices(problem: &Problem, argument: &Argument) -> Option<Vec<(Term, Term)>> {
    let (meter, mut found) = (Meter::new(10 * STEPS, None), Vec::new());
    let mut replay = Replay::new(problem, &meter);
    problem.lemmas().iter().for_each(|(name, _)| replay.admit_lemma(name));
    let mut goals = Vec::from_iter(problem.goals(&argument.shows).ok()?.into_iter().rev().filter(is_open));
    for rule in &argument.proof {
        let goal = goals.pop()?;
        match rule {
            Rule::Introduce(variable) => found.push((goal.claim().clone(), variable.clone())),
            Rule::Instantiate { condition, value }
                if goal.hypotheses().get(*condition) == Some(&goal.claim().not()) =>
            {
                found.push((goal.claim().clone(), value.clone()))
            }
            _ => {}
        }
        // A step in numbers may need evidence about objects, and has nothing to show.
        let is_last = matches!(rule, Rule::Evident | Rule::Evaluate { .. } | Rule::Coefficients);
        goals.extend(if is_last { Vec::new() } else { replay.apply(&goal, rule).ok()? }.into_iter().rev());
    }
    Some(found)
}

/// The parts of a condition that say something, without those that give it a value or a side.
fn parts(condition: &Term) -> Vec<Term> {
    match (condition.op(), condition.args()) {
        (Op::Holds, [inner]) => parts(inner),
        (Op::And | Op::Or, [a, b]) => [parts(a), parts(b)].concat(),
        (Op::Compare(_), _) => Vec::new(),
        _ => vec![condition.unrolled()],
    }
}

impl Reader<'_> {
    fn value(&self, value: &Term) -> Option<String> {
        let declared = |x: &Term| {
            self.problem.claim().variables.iter().any(|own| own.term == *x) || self.names.iter().any(|own| own.0 == *x)
        };
        // A further variable stands for a number that a limit, a hypothesis or a theorem provides.
        if !value.variables().iter().all(declared) {
            return value.is_number().then(|| Found::UNWRITTEN.into());
        }
        let value = value.replace(&self.names);
        Some(
            crate::wording::entries(&value)
                .filter(|_| !value.is_number())
                .unwrap_or_else(|| formula(self.problem, &value)),
        )
    }

    /// Goes inside `all` or `exists`, and notes the point of the latter.
    fn open(&mut self, condition: &Term, name: &str) -> Option<Term> {
        let (_, point) = self.choices.iter().find(|(claim, _)| claim == condition)?.clone();
        let inside = match condition.arguments_of(Symbol::All) {
            Some(_) => {
                self.names.push((point.clone(), Term::variable_of(name, point.sort(), true)));
                self.outer.push(name.into());
                condition.instance_at(&point)?.1
            }
            None => {
                let value = self.value(&point)?;
                self.found.push(Found { name: name.into(), value, depends_on: self.outer.clone() });
                condition.not().instance_at(&point)?.1.not()
            }
        };
        Some(inside)
    }

    /// Notes from where on a condition holds.
    fn threshold(&mut self, condition: &Term, Binding { name, range, .. }: &Binding) -> Option<()> {
        let RangeSyntax::Approach(_, target) = range else { return None };
        let name = match target.to_string().as_str() {
            "inf" => format!("the threshold for {}", name.text),
            "-inf" => format!("the threshold for -{}", name.text),
            "0" => format!("the threshold for 1/abs({})", name.text),
            _ => format!("the threshold for 1/abs({} - ({target}))", name.text),
        };
        for side in parts(condition) {
            let exists = parts(&side.meaning()?).pop()?;
            if self.open(&exists, &name).is_none() {
                self.found.push(Found {
                    name: name.clone(),
                    value: Found::UNWRITTEN.into(),
                    depends_on: self.outer.clone(),
                });
            }
        }
        Some(())
    }

    /// `condition` is what the proof shows: the formula, or else its negation.
    fn read(&mut self, syntax: &Syntax, condition: &Term) -> Option<()> {
        let Node::Call(form, arguments) = &syntax.node else { return None };
        let Node::Binding(binding) = &arguments.last()?.node else { return None };
        let own =
            parts(condition).pop().filter(|own| own.args().first().is_none_or(|range| !range.sort().is_higher()))?;
        match form.text.as_str() {
            "all" | "exists" if own.not().args().first().is_none_or(|range| !range.sort().is_higher()) => {
                let inside = self.open(&own, &binding.name.text)?;
                self.read(&arguments[0], &inside)
            }
            "big_o" | "little_o" => {
                let inside = self.open(&own, "C")?;
                self.threshold(&inside, binding)
            }
            "eventually" => self.threshold(condition, binding),
            _ => None,
        }
    }
}

fn conjuncts(syntax: &Syntax) -> Vec<&Syntax> {
    if let Node::And(a, b) = &syntax.node { [conjuncts(a), conjuncts(b)].concat() } else { vec![syntax] }
}

pub(super) fn found(problem: &Problem, argument: &Argument) -> Option<Vec<Found>> {
    let statement = problem.statement();
    let claim = parse_formula(&statement.claim).ok()?;
    let has_form = claim.free_names().iter().any(|(name, _)| FORMS.contains(&name.text.as_str()));
    let declared = statement.vars.iter().flat_map(|text| parse_declaration(text)).flatten().map(|own| own.name.text);
    let (outer, point) = match &argument.shows {
        _ if !has_form || !problem.claim().conclusion.is_general() => return None,
        Conclusion::Truth => (Vec::from_iter(declared.chain(statement.cell.keys().cloned())), None),
        Conclusion::Counterexample(point) => (Vec::new(), Some(problem.claim().instance_at(point).ok()?.1)),
        _ => return None,
    };
    let mut reader = Reader {
        problem,
        choices: choices(problem, argument)?,
        outer: Vec::new(),
        names: Vec::new(),
        found: Vec::new(),
    };
    for part in conjuncts(&claim) {
        let condition = problem.formula(&part.to_string()).ok()?;
        reader.outer = outer.clone();
        reader.read(part, &point.as_ref().map_or(condition.clone(), |at| at(&condition).not()));
    }
    reader.found.dedup();
    Some(reader.found)
}
