//! The `elliptic` kind: `-div(a grad u) + c u = f` with `u = 0` on the boundary.
//!
//! Its quantities are those of the continuous operator. They are computed on an interval.

mod check;
mod definition;
mod ellipticity;
mod evidence;
mod operator;
pub(super) mod search;
mod spectrum;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use self::check::{Failure, Problem};
pub(super) use self::definition::Elliptic;
use self::definition::Segment;
use self::evidence::Evidence;
use crate::analysis::ModelSetting;
use crate::analysis::taylor::TaylorModel;
use crate::formula::evaluate::{Arithmetic, Evaluator, Tape, Value};
use crate::formula::{Fold, Meter, Term};
use crate::kernel::object::{Checked, Facts, Findings, Object, Parameter, Quantity};
use crate::kernel::{Kind, Rejection};
use crate::number::{Interval, Signs};

pub(super) const KIND: Kind = Kind {
    name: "elliptic",
    keys: &["dim", "box", "polygon", "a", "c", "f"],
    build: |reader| Ok(Arc::new(Elliptic::read(reader)?)),
};

impl Object for Elliptic {
    fn quantities(&self) -> Vec<Quantity> {
        let quantity = |name, arguments, description| Quantity { name, arguments, description };
        let mut quantities =
            vec![quantity("eig", vec![Parameter::Index(None)], "the eigenvalues, ascending and with multiplicity")];
        if self.f.is_some() {
            quantities.push(quantity("u_l2", vec![], "the L2 norm of the solution"));
            quantities.push(quantity("f_l2", vec![], "the L2 norm of the right-hand side"));
        }
        quantities
    }

    fn closed_form(&self, quantity: &str, arguments: &[Term]) -> Option<Term> {
        let segment = self.segment()?;
        let Segment { x, lo, hi, a, c, f } = &segment;
        let value = match (quantity, arguments) {
            ("eig", [index]) if !a.contains(x) && !c.contains(x) => {
                let value = a * (index * Term::pi() / (hi - lo)).powi(2) + c;
                a.has_sign(Signs::POSITIVE).choose(&value, &Term::undefined())
            }
            ("f_l2", []) if !f.contains(x) => f.abs() * (hi - lo).sqrt(),
            ("f_l2", []) => Term::fold(Fold::Integral, x, lo, hi, &f.powi(2)).sqrt(),
            _ => return None,
        };
        Some(segment.if_ordered(&value))
    }

    fn check(
        &self,
        parameters: &[(Term, Interval)],
        evidence: &serde_json::Value,
        meter: &Meter,
    ) -> Result<Checked, Rejection> {
        let segment =
            self.segment().ok_or_else(|| Rejection::new("an elliptic object needs an interval as its domain"))?;
        let evidence = Evidence::deserialize(evidence)
            .map_err(|error| Rejection::new(format!("the evidence of an elliptic object is malformed: {error}")))?;
        let enclosures = segment.with_problem(parameters, meter, |problem| {
            let eigenvalue = |(&index, evidence)| Ok((index, problem.eigenvalue(index, evidence)?));
            Ok(Enclosures {
                eigenvalues: evidence.eig.iter().map(eigenvalue).collect::<Result<_, Failure>>()?,
                solution_norm: evidence.u_l2.as_ref().map(|evidence| problem.solution_norm(evidence)).transpose()?,
            })
        });
        let enclosures = enclosures.map_err(|failure| match failure {
            Failure::Exhausted => Rejection::Exhausted,
            failure => Rejection::new(segment.explain(&failure)),
        })?;
        let mut theorems = vec!["the min-max principle", "Lehmann's eigenvalue bounds"];
        theorems.extend(enclosures.solution_norm.map(|_| "the resolvent bound of a self-adjoint operator"));
        Ok(Checked { facts: Arc::new(enclosures), obligations: Vec::new(), theorems })
    }
}

impl Segment {
    fn if_ordered(&self, value: &Term) -> Term {
        self.hi.compare(Signs::POSITIVE, &self.lo).choose(value, &Term::undefined())
    }

    /// Runs `work` on the problem moved to `[-1, 1]`. It has the same eigenvalues, and its right-hand side is scaled so
    /// that its solution has the same norm.
    fn with_problem<R>(&self, parameters: &[(Term, Interval)], meter: &Meter, work: impl FnOnce(&Problem) -> R) -> R {
        let (y, half) = (Term::fresh(false), (&self.hi - &self.lo) / 2);
        let x = &self.lo + &half * (&y + 1);
        let inputs: Vec<Term> = [y].into_iter().chain(parameters.iter().map(|(term, _)| term.clone())).collect();
        let environment = &Findings::default();
        let function = |term: Term| {
            let tape = Tape::compile(&[self.if_ordered(&term.substitute(&self.x, &x))], &inputs);
            let last = RefCell::new(None::<Evaluator<TaylorModel<Interval>>>);
            move |y: &TaylorModel<Interval>| {
                let setting = ModelSetting { layout: y.layout().clone(), precision: () };
                let constants = parameters.iter().map(|(_, range)| setting.constant(*range));
                let values: Vec<_> = [y.clone()].into_iter().chain(constants).collect();
                let mut last = last.borrow_mut();
                last.take_if(|evaluator| evaluator.setting().layout != setting.layout);
                let evaluator = last.get_or_insert_with(|| Evaluator::new(tape.clone(), setting, environment));
                evaluator.run(&values, meter).ok()?;
                evaluator.output(0).clone().total()
            }
        };
        let [a, c, f] = [&self.a / half.powi(2), self.c.clone(), &self.f * half.sqrt()].map(function);
        work(&Problem { a: &a, c: &c, f: &f, meter })
    }

    /// A failure in the user's terms.
    fn explain(&self, failure: &Failure) -> String {
        let place = |y: f64| {
            let share = (y + 1.0) / 2.0;
            match ellipticity::approx_value(&self.lo).zip(ellipticity::approx_value(&self.hi)) {
                Some((lo, hi)) => format!("near x1 = {:.3}", lo + share * (hi - lo)),
                None => format!("{:.0}% of the way along the interval", 100.0 * share),
            }
        };
        match failure {
            Failure::Unbounded { name, near } => {
                format!("`{name}` was not shown to be defined and bounded {}", place(*near))
            }
            Failure::Rough { name, near } => format!(
                "`{name}` is discontinuous, not smooth or too steep {}, and the method needs a polynomial close to it",
                place(*near)
            ),
            Failure::Because(reason) => (*reason).into(),
            Failure::Exhausted => "the budget ran out".into(),
        }
    }
}

struct Enclosures {
    eigenvalues: BTreeMap<usize, Interval>,
    solution_norm: Option<Interval>,
}

impl Facts for Enclosures {
    fn enclose(&self, quantity: &str, arguments: &[Value]) -> Option<Value> {
        let (lo, hi) = match (quantity, arguments) {
            // Eigenvalues ascend, so a bound of one also bounds those on one side of it.
            ("eig", [index]) if !self.eigenvalues.is_empty() => {
                let (first, last) = (index.bounds().0.ceil().max(1.0), index.bounds().1.floor());
                let before = self.eigenvalues.iter().filter(|&(&known, _)| known as f64 <= first);
                let after = self.eigenvalues.iter().filter(|&(&known, _)| known as f64 >= last.max(first));
                let lo = before.map(|(_, value)| value.lo()).fold(f64::NEG_INFINITY, f64::max);
                (lo, after.map(|(_, value)| value.hi()).fold(f64::INFINITY, f64::min))
            }
            ("u_l2", []) => self.solution_norm.map(|norm| (norm.lo(), norm.hi()))?,
            _ => return None,
        };
        Some(Value::between(lo, hi, &f64::MANTISSA_DIGITS))
    }
}
