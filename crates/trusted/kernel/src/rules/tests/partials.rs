//! The smoothness and the partial derivatives of formulas, which fold when the term is made.

use super::*;
use crate::formula::{Fold, General, Op, Space, Spatial, Symbol};
use crate::number::{Binary, Unary};

const PLANE: Space = Space::Fixed(2);

fn plane() -> Case {
    general("x, y in R^2; A in R^(2, 2); c in R; n in Z; f: R^2 -> R; g: R -> R |- c > 0")
}

fn smooth(case: &Case, text: &str) -> Term {
    Term::symbol(Symbol::Smooth, &[&case.term(text).of(&case.term("x")), &(-1).into()])
}

/// Of a formula in `x`, at `y`.
fn partial(case: &Case, text: &str, index: &Term) -> Term {
    Term::symbol(Symbol::Partial, &[&case.term(text).of(&case.term("x")), index, &case.term("y")])
}

fn index(axes: &[usize]) -> Term {
    axes.iter().map(|axis| Term::basis(PLANE, &Term::number(*axis as i64))).reduce(|a, b| a + b).unwrap()
}

/// In doubles, with `x` and `y` at the point, `A` as ((1, 2), (-1, 1/2)), `c` as 3/2 and `n` as 3. A vector has two
/// entries and a truth value is 0 or 1.
fn value(term: &Term, point: [f64; 2]) -> Vec<f64> {
    let arg = |position: usize| value(&term.args()[position], point);
    let number = |position| arg(position)[0];
    let pairs = || arg(0).into_iter().zip(arg(1));
    match (term.op(), term.name()) {
        (_, Some("x" | "y")) => point.into(),
        (_, Some("A")) => vec![1.0, 2.0, -1.0, 0.5],
        (_, Some("c")) => vec![1.5],
        (_, Some("n")) => vec![3.0],
        (Op::Number(own), _) => vec![own.to_f64().value()],
        (Op::Neg, _) => arg(0).iter().map(|own| -own).collect(),
        (Op::Add, _) => pairs().map(|(a, b)| a + b).collect(),
        (Op::Sub, _) => pairs().map(|(a, b)| a - b).collect(),
        (Op::Mul, _) if term.args()[0].is_number() => arg(1).iter().map(|own| number(0) * own).collect(),
        (Op::Mul, _) => arg(0).chunks(2).map(|row| row[0] * arg(1)[0] + row[1] * arg(1)[1]).collect(),
        (Op::Binary(Binary::Div), _) => vec![number(0) / number(1)],
        (Op::Binary(Binary::Pow), _) => vec![number(0).powf(number(1))],
        (Op::Unary(Unary::Exp), _) => vec![number(0).exp()],
        (Op::Unary(Unary::Sin), _) => vec![number(0).sin()],
        (Op::Unary(Unary::Cos), _) => vec![number(0).cos()],
        (Op::Compare(signs), _) => vec![f64::from(if number(0) < number(1) { signs.negative } else { signs.positive })],
        (Op::If, _) => arg(if number(0) == 1.0 { 1 } else { 2 }),
        (Op::Fold(Fold::Sum, _), _) => {
            let each = |k: i64| value(&term.body_at(&k.into()).unwrap(), point)[0];
            vec![(number(0) as i64..=number(1) as i64).map(each).sum()]
        }
        (Op::General(General::Zero(..)), _) => vec![0.0; 2],
        (Op::General(General::In(_, Spatial::Basis)), _) => vec![2.0 - number(0), number(0) - 1.0],
        (Op::General(General::Symbol(Symbol::Dot)), _) => vec![pairs().map(|(a, b)| a * b).sum()],
        _ => panic!("`{term}` is not evaluated"),
    }
}

/// By central differences.
fn difference(formula: &Term, axes: &[usize], point: [f64; 2]) -> Vec<f64> {
    let Some((axis, rest)) = axes.split_first() else { return value(formula, point) };
    let [ahead, behind] = [1e-3, -1e-3].map(|step| {
        let mut moved = point;
        moved[axis - 1] += step;
        difference(formula, rest, moved)
    });
    ahead.iter().zip(behind).map(|(ahead, behind)| (ahead - behind) / 2e-3).collect()
}

#[test]
fn a_partial_derivative_of_a_formula_agrees_with_differences() {
    let case = plane();
    for text in [
        "c",
        "x",
        "x[1]^3*x[2]^2 - c*x[2]",
        "-(x[1] - 2*x[2])^4/3",
        "exp(x[1]*x[2])",
        "sin(x[1]^2)*cos(c*x[2] + x[1])",
        "dot(x, A*x)*dot(x, x)",
        "x[2]*(A*x) - sin(x[1])*x",
        "if(c > 1, x[1]^2*x[2], x[2]) + if(c > 2, x[1], cos(x[2]))",
        "sum(sin(k*x[1])*x[2]^2, k in 1..n)",
    ] {
        assert_eq!(smooth(&case, text), Term::truth(true), "{text}");
        for axes in [&[1][..], &[2], &[1, 1], &[1, 2], &[2, 1], &[2, 1, 1]] {
            let derivative = partial(&case, text, &index(axes));
            for point in [[0.3, -0.7], [-1.1, 0.4]] {
                let (own, near) = (value(&derivative, point), difference(&case.term(text), axes, point));
                let agree = own.iter().zip(&near).all(|(a, b)| (a - b).abs() < 1e-4 * (1.0 + a.abs()));
                assert!(agree && own.len() == near.len(), "{text} along {axes:?} is {own:?} and not {near:?}");
            }
        }
    }
}

#[test]
fn a_formula_that_may_be_rough_or_lack_values_does_not_fold() {
    let case = plane();
    for text in [
        "abs(x[1])",
        "norm(x)",
        "max(x[1], 0)^2",
        "floor(x[1])",
        "sqrt(x[1]^2)",
        "abs(x[1])^3",
        "(x[1]^2)^(3/2)",
        "1/x[1]",
        "x[1]^(-2)",
        "x[1]^n",
        "ln(x[1])",
        "x[1]/c",
        "x[1] + 0*ln(x[2])",
        "if(x[1] > 0, x[1], 0)",
        "sum(k, k in 1..floor(x[1]))",
        "f(x)",
        "g(x[1])",
    ] {
        assert!(smooth(&case, text).arguments_of(Symbol::Smooth).is_some(), "{text}");
        assert!(partial(&case, text, &index(&[1])).arguments_of(Symbol::Partial).is_some(), "{text}");
    }
    // An unknown derivative does not show what it depends on.
    let unknown = (Term::unknown() + case.term("x[1]")).of(&case.term("x"));
    assert!(Term::symbol(Symbol::Smooth, &[&unknown, &Term::one()]).arguments_of(Symbol::Smooth).is_some());
}

#[test]
fn only_a_sum_of_basis_vectors_is_read_as_a_multi_index() {
    let (case, first, second) = (plane(), index(&[1]), index(&[2]));
    for other in [case.term("y"), case.term("c") * &first, &first - &second, -&first, &first + case.term("y")] {
        assert!(partial(&case, "x[1]^2", &other).arguments_of(Symbol::Partial).is_some(), "{other}");
    }
}

#[test]
fn folding_keeps_the_points_where_an_argument_has_no_value() {
    let case = plane();
    let (f, non_zero) = (case.term("c").of(&case.term("x")), case.term("c != 0"));
    assert_eq!(Term::symbol(Symbol::Partial, &[&f, &index(&[1]), &case.term("y/c")]).defined(), non_zero);
    assert_eq!(Term::symbol(Symbol::Smooth, &[&f, &case.term("1/c")]).defined(), non_zero);
    assert_eq!(partial(&case, "c", &index(&[3])).defined(), Term::truth(false));
    assert_eq!(partial(&case, "c", &Term::basis(PLANE, &case.term("n"))).defined(), case.term("y[n]").defined());
}

#[test]
fn a_declared_function_is_differentiated_only_up_to_its_order() {
    let read = |claim: &str| {
        let text =
            format!("d in 1..; v in smooth_functions(R^d, R, 2); f: R^d -> R; x in R^d; i in 1..d |- {claim} > 0");
        Problem::parse(&statement(&text), &[]).is_ok()
    };
    assert!(read("partial(partial(v(x)^2, x[i]), x[1])"));
    for claim in ["partial(partial(partial(v(x), x[i]), x[i]), x[1])", "partial(f(x), x[i])", "partial(v(2*x), x[i])"] {
        assert!(!read(claim), "{claim}");
    }
}
