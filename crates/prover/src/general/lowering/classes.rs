//! Properties, gradients and expectations, for the quadratics, balls and finite distributions of a model.

use kernel::Goal;
use kernel::formula::{Op, Symbol, Term};
use kernel::number::{Binary, Signs};
use kernel::rules::directional_derivative;

use super::{Lowering, Matrix};
use crate::general::functions::{as_ball, is_formula, proximal_point};
use crate::general::view::View;
use crate::general::{is, subspaces};

pub fn is_of_class(term: &Term) -> bool {
    use Symbol::*;
    let symbols = [Gradient, Differentiable, Prox, Projection, Mean, Borel, Independent];
    term.as_property().is_some() || symbols.into_iter().any(|symbol| is(symbol)(term))
}

impl Lowering<'_> {
    fn axes(&self, like: &Term) -> Option<Vec<Term>> {
        let space = like.sort().column()?;
        let size = self.size(space).filter(|size| *size <= super::MAX_WRITTEN)?;
        Some(
            (1..=size)
                .map(|at| if like.is_number() { Term::one() } else { Term::basis(space, &Term::number(at)) })
                .collect(),
        )
    }

    pub(super) fn of_class(&mut self, term: &Term) -> Option<Matrix> {
        let args = term.args();
        let is_close = term.is_condition() || is(Symbol::Prox)(term);
        (!self.is_exact || !is_close).then_some(())?;
        let plain = match args {
            _ if let Some((name, _)) = term.as_property() => self.property(name, term)?,
            [f, x] if is(Symbol::Gradient)(term) && is_formula(f) => {
                // The point may be a long formula, so it is put in last.
                let axes = self.axes(x)?;
                let names = Vec::from_iter((0..axes.len()).map(|at| Term::variable(&format!("x.{at}"), false)));
                let gradient = f.gradient(&Term::sum(names.iter().zip(&axes).map(|(name, axis)| name * axis)));
                let pairs = Vec::from_iter(names.into_iter().zip(self.matrix(x)?.entries));
                let entry = |axis: Term| {
                    let (applies, derivative) = directional_derivative(&gradient, &axis)?;
                    Some(self.scalar(&derivative)?.guarded(&self.scalar(&applies)?).replace(&pairs))
                };
                return Some(Matrix::column(axes.into_iter().map(entry).collect::<Option<_>>()?));
            }
            [set, x]
                if is(Symbol::Projection)(term)
                    && let Some(projection) = subspaces::projection(set) =>
            {
                projection * x
            }
            [set, x] if is(Symbol::Projection)(term) => match as_ball(set)? {
                (centre, radius) if radius.is_zero() => centre,
                (centre, radius) => {
                    &centre + &radius / (x - &centre).norm().binary(Binary::Max, &radius) * (x - &centre)
                }
            },
            [f, ..] if is(Symbol::Prox)(term) && is_formula(f) => {
                proximal_point(&mut View::new(&Goal::new(Vec::new(), &Term::truth(false)), self.meter)?, term)?.0
            }
            [f] if is(Symbol::Mean)(term) => self.mean(f)?,
            [x, y] if is(Symbol::Independent)(term) => {
                let outcome = Term::fresh(false);
                let (x, y) = (x.at(&outcome), y.at(&outcome));
                let [x, y] = [[x.norm(), x], [y.norm(), y]].map(|own| own.into_iter().filter(Term::is_number));
                let uncorrelated =
                    |(x, y): (Term, Term)| (&x * &y).mean(&outcome).equals(&(x.mean(&outcome) * y.mean(&outcome)));
                Term::all(x.zip(y).map(uncorrelated))
            }
            _ if term.is_condition() => Term::truth(true),
            _ => return None,
        };
        self.matrix(&plain)
    }

    /// What a property says between the origin and all other points, which for a quadratic is all that it says.
    fn property(&mut self, name: &str, property: &Term) -> Option<Term> {
        let (args, positive) = (property.args(), |size: &Term| size.has_sign(Signs::NON_NEGATIVE));
        if name == "eventually" {
            // Two far points stand for all that are large enough.
            return Some(Term::all([super::FAR, super::FAR + 1].map(|far| args[1].at(&far.into()))));
        } else if subspaces::projection(&args[0]).is_some() && args.len() == 1 {
            return Some(Term::truth(true));
        } else if name == "convex_set" {
            return Some(positive(&as_ball(&args[0])?.1));
        }
        let f = args.iter().find(|arg| arg.sort().signature().is_some()).filter(|f| is_formula(f))?;
        let x = Term::fresh_of(&f.sort().signature()?.0[0]);
        let (zero, square) = (x.zero_like(), x.dot(&x));
        let (rise, every) = (f.at(&x) - f.at(&zero), |body: Term| Term::every(&Term::truth(true).of(&x), &body.of(&x)));
        let at_most =
            |change: Term| positive(&args[1]).and(&every(change.dot(&change).at_most(&(args[1].powi(2) * &square))));
        let is_convex = |mu: &Term| every((f.at(&x) + f.at(&-&x) - f.at(&zero) * 2).at_least(&(mu * &square)));
        Some(match name {
            "strongly_convex" => is_convex(&args[1]),
            "lipschitz" => at_most(rise),
            "smooth" => at_most(f.gradient(&x) - f.gradient(&zero)),
            "strongly_monotone" => every(rise.dot(&x).at_least(&(&args[1] * square))),
            "cocoercive" => every(rise.dot(&x).at_least(&(&args[1] * rise.dot(&rise)))),
            "subgradient" => is_convex(&Term::zero()).and(&f.gradient(&args[2]).same(&args[0])),
            "minimizes" => is_convex(&Term::zero()).and(&f.gradient(&args[0]).same(&zero)),
            _ => property.meaning()?,
        })
    }

    /// The points of a ball or a subspace at which a condition on all of it is tested.
    pub(super) fn on_ball(&self, set: &Term) -> Option<Vec<Term>> {
        if let Some(projection) = subspaces::projection(set) {
            let axes = self.axes(&Term::fresh_of(&set.sort().signature()?.0[0]))?;
            let sum = Term::sum(axes.iter().cloned());
            return Some(axes.iter().chain([&sum]).flat_map(|x| [&projection * x, &projection * -x]).collect());
        }
        let (centre, radius) = as_ball(set)?;
        let axes = self.axes(&centre).filter(|_| !radius.is_zero()).unwrap_or_default();
        let offsets =
            axes.iter().flat_map(|axis| [4, -4, 2, -2].map(|quarters| Term::ratio(quarters, 4) * &radius * axis));
        Some(offsets.map(|offset| &centre + offset).chain([centre.clone()]).collect())
    }

    /// A formula on each interval of outcomes, if it reads the outcome only to choose among them.
    pub(super) fn on_pieces(&self, formula: &Term, outcome: &Term) -> Option<Vec<Term>> {
        let cuts = Vec::from_iter((1..self.masses.len()).map(|count| Term::sum(self.masses[..count].iter().cloned())));
        let on_piece = |piece: usize| {
            let side = |(at, cut)| (outcome.compare(Signs::NEGATIVE, cut), Term::truth(piece <= at));
            Some(formula.replace(&Vec::from_iter(cuts.iter().enumerate().map(side))))
                .filter(|own| !own.contains(outcome))
        };
        (outcome.is_number() && !cuts.is_empty()).then(|| (0..self.masses.len()).map(on_piece).collect())?
    }

    fn mean(&self, function: &Term) -> Option<Term> {
        let outcome = Term::fresh(false);
        let body = function.at(&outcome);
        let mean = |body: &Term| {
            Some(Term::sum(self.masses.iter().zip(self.on_pieces(body, &outcome)?).map(|(mass, value)| mass * value)))
        };
        match (body.op(), body.args()) {
            // So that a sure event has the probability 1 in floating point too.
            (Op::If, [_, one, zero]) if one.is_one() && zero.is_zero() => {
                Some(Term::one() - mean(&(Term::one() - &body))?)
            }
            _ => mean(&body),
        }
    }
}
