//! Function spaces and asymptotics, through each interface.

use serde_json::{Value, json};

use crate::project::Project;

const DOMAIN: &str = "'d in 1..', 'Omega in domains(d)'";
const OPERATOR: &str = "'H in hilbert_spaces', 'L in self_adjoint(H)', 'A in bounded(H)', 'x in H'";

/// A check with a small budget. `rest` has its further keys.
fn project(vars: &str, claim: &str, rest: &str) -> Project {
    Project::new(&format!("[check.c]\nvars = [{vars}]\nclaim = '{claim}'\nbudget = 3e7\n{rest}"))
}

fn result(vars: &str, claim: &str, rest: &str) -> Value {
    project(vars, claim, rest).run("check spec.toml --format json").json()["results"][0].take()
}

#[test]
fn textbook_statements_are_settled_and_their_certificates_replay() {
    for spec in [include_str!("../data/pde.toml"), include_str!("../data/growth.toml")] {
        let project = Project::new(spec);
        project.run("check spec.toml --out out").exits(0);
        project.run("verify out").exits(0);
        project.run("report spec.toml --out out").exits(0);
    }
}

#[test]
fn what_needs_more_than_the_class_gives_is_not_proved() {
    for (vars, claim) in [
        (format!("{DOMAIN}, 'u in lebesgue(Omega, 1)'"), "norm(u) >= 0"),
        (format!("{DOMAIN}, 'u in lebesgue(Omega, 2)'"), "norm(u, inf) >= 0"),
        (format!("{DOMAIN}, 'u in lebesgue(Omega, 2)'"), "integral(exp(u(x)), x in Omega) >= 0"),
        (format!("{DOMAIN}, 'u in lebesgue(Omega, 2)', 'f: R -> [0, 1]'"), "integral(f(u(x)), x in Omega) >= 0"),
        (format!("{DOMAIN}, 'u in sobolev(Omega, 1)'"), "u in sobolev0(Omega, 1)"),
        (OPERATOR.into(), "norm(exp(L)) >= 0"),
        (OPERATOR.into(), "norm(inv(I + L)*x) >= 0"),
        (OPERATOR.into(), "x in dom(L)"),
        (OPERATOR.into(), "norm(spectral(A, 0, 1)) <= 1"),
        ("'a in R', 'u in lebesgue([0, a], 2)'".into(), "norm(u) >= 0"),
    ] {
        let verdict = &result(&vars, claim, "")["verdict"];
        assert!(["undecided", "undefined", "refuted"].iter().any(|own| verdict == own), "{claim}: {verdict}");
    }
}

#[test]
fn a_use_without_a_meaning_is_refused_at_its_place() {
    let functions = &format!("{DOMAIN}, 'u in sobolev(Omega, 1)', 'f in lebesgue(Omega, 2)', 'y in R^d'");
    let smooth = "'u in smooth_functions(R^2, R, 1)', 'y in R^2'";
    for (vars, claim, rest, message) in [
        (OPERATOR, "norm(L) >= 0", "", "need not be bounded"),
        (OPERATOR, "L*A*x == x", "", "need not be bounded"),
        (OPERATOR, "(L - L)*x == 0", "", "need not be bounded"),
        (OPERATOR, "L in bounded(H)", "", "need not be bounded"),
        (OPERATOR, "transpose(x)*L*x in R", "", "need not be bounded"),
        (OPERATOR, "x in dom(A)", "let = ['dom(B) = 0']", "`dom` is declared"),
        (functions, "u(y) >= 0", "", "no value at a single point"),
        (functions, "supremum(u(x), x in Omega) >= 0", "", "no value at a single point"),
        (functions, "norm(grad(f)) >= 0", "", "does not give that derivative"),
        (functions, "norm(laplacian(u)) >= 0", "", "does not give that derivative"),
        (functions, "transpose(f)*f in R", "", "cannot be used in this way"),
        (functions, "integral(norm(grad(x[1]*u, x)), x in Omega) >= 0", "", "does not give that derivative"),
        (&format!("{functions}, 'X in random(R)'"), "E(X) <= norm(u)", "", "cannot have both"),
        ("'u in lebesgue([0, inf), 2)'", "norm(u) >= 0", "", "is not a domain"),
        ("'u in sobolev([0, 1], 3)'", "norm(u) >= 0", "", "is 1 or 2"),
        ("'u in lebesgue([0, 1], 1/2)'", "norm(u) >= 0", "", "at least 1"),
        ("'u in lebesgue([0, 2], 2)'", "integral(u(x), x in [0, 1]) >= 0", "", "own domain"),
        ("'b in (0, 1)', 'u in lebesgue([0, b], inf)'", "diff(norm(u, inf), b) == 0", "", "a domain depends on `b`"),
        (smooth, "partial(partial(u(y), y[1]), y[2]) == 0", "", "cannot differentiate"),
        (smooth, "partial(u(2*y), y[1]) == 0", "", "cannot differentiate"),
        (smooth, "partial(dot(y, y), x[1]) == 0", "let = ['x = y']", "reads two ways"),
        (smooth, "D(y) == 0", "let = ['D(z) = partial(u(y), z[1])']", "reads two ways"),
        (smooth, "D(u(y), y) == 0", "let = ['D(a, z) = partial(a, z[1])']", "reads two ways"),
        ("'n in 1..'", "n <= O(n)", "", "big_o"),
    ] {
        project(vars, claim, rest).run("check spec.toml").exits(2).complains(message).complains("spec.toml");
    }
}

#[test]
fn almost_everywhere_is_only_where_a_function_is_taken() {
    let verdict = |claim| result("'u in lebesgue([0, 1], 2)'", claim, "")["verdict"].take();
    assert_eq!(verdict("all(x > 0, x in [0, 1])"), "refuted");
    assert_ne!(verdict("all(x + u(x)^2 > 0, x in [0, 1])"), "refuted");
}

#[test]
fn a_witness_is_a_formula_on_its_own_interval() {
    let found = result("'u in sobolev0([1, 3], 1)'", "norm(grad(u)) <= norm(u)", "");
    let formula = found["witness"]["u(x)"].as_str().unwrap();
    let holds = format!(
        "g(1) == 0 and g(3) == 0 and {} > {}",
        "integral(diff(g(x), x)^2, x in [1, 3])", "integral(g(x)^2, x in [1, 3])"
    );
    assert_eq!(result("", &holds, &format!("let = ['g(x) = {formula}']"))["verdict"], "proved");

    let found = result(OPERATOR, "dot(L*x, x) >= 0", "assume = ['x in dom(L)']");
    assert!(found["witness"]["L"].as_str().unwrap().starts_with("((-"), "{found}");
    let found = result("'V in subspaces(R^2)', 'x in R^2'", "proj(V, x) == x", "");
    assert!(found["witness"]["V"].as_str().unwrap().starts_with("the range of the projection (("), "{found}");
}

#[test]
fn the_constant_and_the_threshold_that_are_shown_do_serve() {
    let found = result("'k in [0, 5]'", "big_o(3*n^2 + k*n, n^2, n in 1.. -> inf)", "")["found"].take();
    assert_eq!((&found[0]["name"], &found[0]["depends_on"]), (&json!("C"), &json!(["k"])));
    let [constant, threshold] = [0, 1].map(|at| found[at]["value"].as_str().unwrap());
    let bound = format!("n < {threshold} or 3*n^2 + k*n <= ({constant})*n^2");
    assert_eq!(result("'k in [0, 5]', 'n in 1..'", &bound, "")["verdict"], "proved");

    let uniform = result("", "exists(all(all(n + d <= C*n*d, n in 1..), d in 1..), C in R)", "");
    assert_eq!((&uniform["found"][0]["name"], &uniform["found"][0]["depends_on"]), (&json!("C"), &json!([])));
    let project = project("", "exists(all(x < y, x in R), y in R)", "expect = 'refuted'");
    project.run("check spec.toml --out out").exits(0).prints("found: x = y, which may depend on y");
    project.run("verify out").exits(0).prints("found: x = y");
}

#[test]
fn a_witness_against_every_constant_reads_it() {
    let found = result("'n in 1..'", "n^3 <= C*n", "find = 'min C'");
    assert!(found["verdict"] == "refuted" && found["witness"]["n"].as_str().unwrap().contains('C'), "{found}");
}

#[test]
fn the_page_draws_what_uses_what() {
    let project = Project::new(
        "[check.'<b>']\nvars = ['x in R']\nclaim = 'exp(x) >= 1 + x'\nscope = 'statement'
        [check.apart]\nclaim = '1 < 2'
        [check.last]\nuse = ['<b>']\nvars = ['t in R']\nclaim = 'exp(2*t) >= 1 + 2*t'\nscope = 'reduction'",
    );
    project.run("report spec.toml").exits(0);
    let page = project.read("report.html");
    let graph = page.split_once("class=\"uses\"").unwrap().1.split_once("</figure>").unwrap().0;
    assert_eq!((graph.matches("<rect").count(), graph.matches("<path").count()), (2, 1));
    assert!(graph.contains("node proved statement") && graph.contains("node proved reduction"), "{graph}");
    assert!(graph.contains("&lt;b&gt;") && !graph.contains("apart"), "{graph}");
}

#[test]
fn a_shared_definition_is_read_beside_a_box() {
    let spec = "let = ['low(d) = 1/(pi^2*d)']\n[check.c]\nvars = ['d in 1..']\nclaim = 'low(d) < poincare([0, 1]^d)'";
    Project::new(spec).run("check spec.toml").exits(0);
}
