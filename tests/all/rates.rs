//! What the search settles about all functions of a class, and all distributions.

use num_rational::BigRational;

use crate::project::Project;

#[test]
fn textbook_statements_are_settled_and_their_certificates_replay() {
    let project = Project::new(include_str!("../data/classes.toml"));
    project.run("check spec.toml --out out").exits(0);
    project.run("verify out").exits(0);
}

const SMOOTH: &str = "'convex(f)', 'smooth(f, 1)'";

/// That `find` brackets the least `C` in a claim about a method that starts from `start`.
#[track_caller]
fn worst_case(assume: &str, step: &str, claim: &str, (above, below): (i64, i64)) {
    let project = Project::new(&format!(
        "[check.c]\nvars = ['d in 1..', 'f, h: R^d -> R', 'K in convex_sets(R^d)', 'start, best in R^d']
        let = ['x[0] = start', 'x[k+1] = {step}', 'r = norm(start - best)']
        assume = [{assume}]\nclaim = '{claim}'\nfind = 'min C'"
    ));
    let result = project.run("check spec.toml --out out --format json").exits(0).json()["results"][0].take();
    let ends = [0, 1].map(|end| result["bracket"][end].as_str().unwrap().parse::<f64>().unwrap());
    let [low, high] = ends.map(|end| BigRational::from_float(end).unwrap());
    assert!((low..high).contains(&BigRational::new(above.into(), below.into())), "{ends:?}");
    assert!(ends[1] - ends[0] <= 1e-6 * ends[1], "{ends:?}");
    project.run("verify out").exits(0);
}

#[test]
fn gradient_descent_has_the_worst_cases_of_drori_and_teboulle() {
    let assume = format!("{SMOOTH}, 'minimizes(best, f)'");
    worst_case(&assume, "x[k] - grad(f, x[k])", "f(x[60]) - f(best) <= C*r^2", (1, 242));
    worst_case(&assume, "x[k] - 1.5*grad(f, x[k])", "f(x[10]) - f(best) <= C*r^2", (1, 62));
    worst_case(&assume, "x[k] - grad(f, x[k])", "norm(grad(f, x[10])) <= C*r", (1, 11));
}

#[test]
fn a_constraint_or_a_second_function_costs_half_a_step() {
    let assume = format!("{SMOOTH}, 'minimizes(best, f, K)'");
    worst_case(&assume, "proj(K, x[k] - grad(f, x[k]))", "f(x[5]) - f(best) <= C*r^2", (1, 20));
    let (assume, error) =
        (format!("{SMOOTH}, 'convex(h)', 'minimizes(best, f + h)'"), "f(x[5]) + h(x[5]) - f(best) - h(best)");
    worst_case(&assume, "prox(h, 1, x[k] - grad(f, x[k]))", &format!("{error} <= C*r^2"), (1, 20));
}

#[test]
fn the_best_iterate_is_bracketed_without_convexity() {
    let claim = "min(norm(grad(f, x[k]))^2, k in 0..3) <= C*(f(start) - f(x[3]))";
    worst_case("'smooth(f, 1)'", "x[k] - grad(f, x[k])", claim, (4, 9));
}

#[test]
fn a_tight_rate_is_proved_for_each_constant_and_its_neighbour_is_refuted() {
    let check = |name: &str, divisor: &str, expect: &str| {
        format!(
            "[check.{name}]\nvars = ['d in 1..', 'f: R^d -> R', 'start, best in R^d', 'L in (0, inf)']
            let = ['x[0] = start', 'x[k+1] = x[k] - grad(f, x[k])/L']\nexpect = '{expect}'
            assume = ['convex(f)', 'smooth(f, L)', 'minimizes(best, f)']
            claim = 'f(x[10]) - f(best) <= L*norm(start - best)^2/{divisor}'\n"
        )
    };
    Project::new(&(check("tight", "42", "proved") + &check("beyond", "42.1", "refuted")))
        .run("check spec.toml")
        .exits(0);
}

#[test]
fn a_lemma_keeps_its_own_hints() {
    let recurrence = "vars = ['a[0..], b[0..] in [0, inf)', 'n in 0..']
        assume = 'all(a[k+1] + b[k+1] <= a[k] + b[k], k in 0..)'";
    let spec = |hint: &str| {
        format!(
            "[check.bounded]\n{recurrence}\nclaim = 'a[n] <= a[0] + b[0]'\n{hint}
            [check.halved]\n{recurrence}\nclaim = 'a[2*n]/2 <= (a[0] + b[0])/2'\nuse = ['bounded(n = 2*n)']"
        )
    };
    let run = |hint| Project::new(&spec(hint)).run("check spec.toml --only halved").code;
    assert_eq!(run("invariant = 'a[n] + b[n] <= a[0] + b[0]'"), 0);
    assert_ne!(run(""), 0);
}

#[test]
fn a_lemma_takes_a_formula_in_random_variables_and_a_function_of_let() {
    let spec = "[check.markov]\nvars = ['X in random([0, inf))', 't in (0, inf)']\nclaim = 'P(X >= t) <= E(X)/t'
        [check.square]\nvars = ['Y in random(R)']\nclaim = 'P(Y^2 >= 4) <= E(Y^2)/4'\nuse = ['markov(X = Y^2, t = 4)']
        [check.midpoint]\nvars = ['d in 1..', 'f: R^d -> R', 'x, y in R^d']\nassume = 'convex(f)'
        claim = 'f((x + y)/2) <= (f(x) + f(y))/2'
        [check.doubled]\nvars = ['d in 1..', 'h: R^d -> R', 'x, y in R^d']\nlet = 'g(v) = 2*h(v)'\nassume = 'convex(h)'
        claim = 'g((x + y)/2) <= (g(x) + g(y))/2'\nuse = ['midpoint(f = g)']";
    let results = Project::new(spec).run("check spec.toml --format json").exits(0).json()["results"].take();
    assert!(results[3].to_string().contains("lemma"), "{results}");
    Project::new(&spec.replace("X = Y^2", "X = Y > 0")).run("check spec.toml").exits(2);
}
