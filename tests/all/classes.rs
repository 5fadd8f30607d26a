//! Statements about all functions of a class and all convex sets, through each interface.

use lemmacheck::{BigRational, Checker, ExactValue};
use serde_json::{Value, json};

use crate::project::Project;

/// Two steps of length 1/2 on a convex function with a 1-Lipschitz gradient. The best constant is 1/6.
const DESCENT: &str = "vars = ['d in 1..', 'f: R^d -> R', 'start, best in R^d']
assume = ['convex(f)', 'smooth(f, 1)', 'minimizes(best, f)']
let = ['w[0] = start', 'w[k+1] = w[k] - grad(f, w[k])/2']\n";
const TOO_FAST: &str = "claim = 'f(w[2]) - f(best) <= 0.16*norm(start - best)^2'\nexpect = 'refuted'\n";

fn project(check: &str) -> Project {
    Project::new(&format!("[check.c]\n{check}"))
}

fn result(check: &str) -> Value {
    project(check).run("check spec.toml --format json").json()["results"][0].take()
}

fn number(value: &ExactValue) -> BigRational {
    match value {
        ExactValue::Rational(value) => value.clone(),
        ExactValue::Vector(entries) if entries.len() == 1 => number(&entries[0]),
        _ => panic!("{value:?}"),
    }
}

#[test]
fn a_table_can_be_rechecked_from_what_is_shown() {
    let report = Checker::new().check([project(&format!("{DESCENT}{TOO_FAST}")).path("spec.toml")]);
    let (table, witness) = (&report.results[0].tables[0], report.results[0].exact_witness().unwrap());
    assert_eq!((table.theorem.as_deref(), &table.variables[..]), (Some("smooth_extension"), &["f".to_owned()][..]));
    assert!(table.condition.as_ref().unwrap().ends_with("for mu = 0, L = 1"), "{table:?}");
    let ExactValue::Table(rows) = &witness[1].1 else { panic!("{witness:?}") };
    let rows = Vec::from_iter(rows.iter().map(|row| [0, 1, 2].map(|column| number(&row[column]))));
    let ratio = |top: i32, bottom: i32| BigRational::new(top.into(), bottom.into());

    for ([x, g, a], [y, h, b]) in rows.iter().flat_map(|first| rows.iter().map(move |second| (first, second))) {
        assert!(*b >= a + g * (y - x) + (h - g).pow(2) * ratio(1, 2));
    }
    let row = |name| &rows[table.names.iter().position(|names| names.split(", ").any(|own| own == name)).unwrap()];
    let [start, first, second, best] = ["start", "w[1]", "w[2]", "best"].map(row);
    assert_eq!([&start[0], &best[0], &best[1]], [&number(&witness[2].1), &number(&witness[3].1), &ratio(0, 1)]);
    for (from, to) in [(start, first), (first, second)] {
        assert_eq!(to[0], &from[0] - &from[1] * ratio(1, 2));
    }
    assert!(&second[2] - &best[2] > ratio(4, 25) * (&start[0] - &best[0]).pow(2));
}

#[test]
fn every_format_shows_the_rows_of_a_table_and_its_theorem() {
    let project = project(&format!("{DESCENT}{TOO_FAST}"));
    let found = project.run("check spec.toml --out kept --format json").exits(0).json()["results"][0].take();
    assert_eq!(found["tables"][0]["header"], json!(["point", "gradient", "value"]));
    assert_eq!((&found["method"], &found["sides"]["relation"]), (&json!("extension theorem"), &json!("<=")));
    project.run("report spec.toml --out kept --output r.html --output r.md --output r.tex").exits(0);
    let printed = ["check spec.toml --out kept", "check spec.toml --out kept --format csv", "verify kept"];
    let outputs = printed.map(|line| project.run(line).exits(0).stdout);
    let rows: Vec<Vec<String>> = serde_json::from_value(found["tables"][0]["rows"].clone()).unwrap();
    assert_eq!(rows.len(), 4);
    for output in outputs.into_iter().chain(["r.html", "r.md", "r.tex"].map(|file| project.read(file))) {
        let bare = output.replace("\\allowbreak", "").replace(['{', '}', '\\'], "");
        assert!(bare.contains("by the theorem of Taylor, Hendrickx and Glineur"), "{output}");
        assert!(rows.iter().flatten().all(|entry| bare.contains(entry)), "{output}");
    }
}

#[test]
fn a_resumed_run_still_has_the_table() {
    let project = project(&format!("{DESCENT}{TOO_FAST}"));
    let tables = || project.run("check spec.toml --resume journal --format json").json()["results"][0]["tables"].take();
    let first = tables();
    assert!(first[0]["names"].as_array().unwrap().contains(&json!("w[2]")), "{first}");
    assert_eq!(tables(), first);
}

#[test]
fn a_formula_is_written_in_the_entries_of_its_argument() {
    let turning = "vars = ['T: R^2 -> R^2', 'x in R^2']\nassume = ['monotone(T)', 'lipschitz(T, 1)', 'T(0*x) == 0']
        claim = 'norm(x - T(x)) <= norm(x)'";
    let found = result(turning);
    let formula = found["witness"]["T(v)"].as_str().unwrap_or_else(|| panic!("{found}"));
    assert!(formula.starts_with('(') && formula.contains("v[1]") && formula.contains("v[2]"), "{formula}");
    assert!(found["sides"]["left"].is_string(), "{found}");

    let found = result("vars = ['f: R -> R', 't in R']\nassume = 'smooth(f, 1)'\nclaim = 'convex(f)'");
    assert!(found["witness"]["f(t')"].as_str().unwrap().contains("t'^2"), "{found}");
}

#[test]
fn a_set_is_a_ball_or_a_hull() {
    let found = result("vars = ['K in convex_sets(R^2)', 'x in R^2']\nclaim = 'proj(K, 2*x) == 2*proj(K, x)'");
    let set = found["witness"]["K"].as_str().unwrap();
    assert!(set.starts_with("the ball of radius ") || set.starts_with("{("), "{found}");

    let found = result(ALTERNATING);
    let tables = found["tables"].as_array().unwrap();
    assert_eq!(Vec::from_iter(tables.iter().map(|own| &own["variables"][0])), ["A", "B"]);
    assert!(tables.iter().all(|own| own["theorem"] == "convex_hull" && own["header"][1] == "nearest point"));
}

const ALTERNATING: &str = "vars = ['A, B in convex_sets(R^2)', 'start, common in R^2']\nexpect = 'refuted'
assume = ['common in A', 'common in B']\nlet = ['w[0] = start', 'w[k+1] = proj(A, proj(B, w[k]))']
claim = 'norm(w[2] - proj(B, w[2]))^2 <= norm(start - common)^2/20'";

#[test]
fn the_comparison_that_is_shown_is_one_that_makes_the_claim_fail() {
    let bound = |c| format!("f(w[2]) - f(best) <= {c}*norm(start - best)^2");
    let found = result(&format!("{DESCENT}claim = '({} or {}) and {}'", bound("0.01"), bound("2"), bound("0.16")));
    assert_eq!(found["verdict"], "refuted");
    assert!(found["sides"].is_null() || found["sides"]["part"].as_str().unwrap().contains("0.16"), "{found}");
}

#[test]
fn a_proximal_point_that_does_not_exist_is_named() {
    let found = result("vars = ['f: R -> R', 'x in R']\nclaim = 'abs(prox(f, 2, x)) >= 0'");
    assert_eq!((&found["verdict"], &found["undefined"]), (&json!("undefined"), &json!("prox(f, 2, x)")));
}

/// The texts of a figure, and the centres of the iterates in it.
fn drawn(project: &Project, file: &str) -> (Vec<String>, Vec<[f64; 2]>) {
    let text = project.read(file);
    let figure = roxmltree::Document::parse(&text).unwrap();
    let texts = figure.descendants().filter(|node| node.has_tag_name("text")).filter_map(|node| node.text());
    let groups = figure.descendants().filter(|node| node.attribute("class") == Some("iterates"));
    let dots = groups.flat_map(|group| group.children()).filter(|node| node.has_tag_name("circle"));
    let centres = dots.map(|dot| ["cx", "cy"].map(|name| dot.attribute(name).unwrap().parse().unwrap()));
    (texts.map(String::from).collect(), centres.collect())
}

#[test]
fn a_witness_on_a_line_is_drawn_with_its_iterates() {
    let project = project(&format!("{DESCENT}{TOO_FAST}"));
    project.run("report spec.toml --output report.html --figures figures").exits(0);
    let (texts, dots) = drawn(&project, "figures/spec/c.svg");
    assert!(["best", "start, w[0]", "w[2]"].iter().all(|label| texts.contains(&label.to_string())), "{texts:?}");
    // The value falls at each step, and so the dot goes down the page.
    assert!(dots.len() == 3 && dots.is_sorted_by(|a, b| a[1] < b[1]), "{dots:?}");
    assert!(drawn(&project, "figures/spec/c+2.svg").0.contains(&"w[k]".into()));
    let page = project.read("report.html");
    assert!(page.contains("class=\"iterates\"") && page.contains('∇'));
}

#[test]
fn a_witness_in_the_plane_is_drawn_true_to_scale() {
    let spiral = project(
        "vars = ['T: R^2 -> R^2', 'start in R^2']\nlet = ['w[0] = start', 'w[k+1] = w[k] - T(w[k])']\nexpect = 'refuted'
         assume = ['monotone(T)', 'lipschitz(T, 1)', 'T(0*start) == 0']\nclaim = 'norm(w[4]) <= 3.9*norm(start)'",
    );
    spiral.run("report spec.toml --figures figures").exits(0);
    let (_, dots) = drawn(&spiral, "figures/spec/c.svg");
    // Only about a quarter turn comes this close to 4, and it makes each step longer by the root of 2.
    let steps = Vec::from_iter(dots.windows(2).map(|ends| (ends[1][0] - ends[0][0]).hypot(ends[1][1] - ends[0][1])));
    assert!(steps.len() == 4 && steps.windows(2).all(|two| (1.35..1.45).contains(&(two[1] / two[0]))), "{steps:?}");

    let sets = project(ALTERNATING);
    sets.run("report spec.toml --figures figures").exits(0);
    let (texts, dots) = drawn(&sets, "figures/spec/c.svg");
    assert!(dots.len() == 3 && texts.contains(&"A".into()) && texts.contains(&"B".into()), "{texts:?}");
}

#[test]
fn a_witness_in_more_dimensions_is_not_drawn() {
    let project = project(&format!("{}{TOO_FAST}", DESCENT.replace("d in 1..", "d in 3..")));
    project.run("report spec.toml").exits(0).prints("d = 3");
    assert!(!project.read("report.html").contains("<svg"));
}

#[test]
fn a_sweep_finds_the_worst_case_of_each_length() {
    let project = project(&format!(
        "{DESCENT}sweep = 'n in 1..3'\nclaim = 'f(w[n]) - f(best) <= C*norm(start - best)^2'\nfind = 'min C'"
    ));
    let found = project.run("check spec.toml --out kept --format json").exits(0).json();
    for n in 1..=3 {
        let cell = &found["results"][n - 1];
        let [lower, upper] = [0, 1].map(|end| cell["bracket"][end].as_str().unwrap().parse::<f64>().unwrap());
        // Drori and Teboulle's 1/(4nh + 2).
        let exact = 1.0 / (2.0 * n as f64 + 2.0);
        assert!(lower <= exact && exact <= upper && upper - lower < 1e-5, "{cell}");
        assert!(cell["method"].as_str().unwrap().contains("performance estimation"), "{cell}");
    }
    project.run("verify kept --spec spec.toml").exits(0);
}

#[test]
fn a_wrong_step_has_its_table_and_its_certificate() {
    let project = project(&format!(
        "{DESCENT}steps = ['f(w[1]) <= f(start)', 'f(w[2]) - f(best) <= 0.16*norm(start - best)^2']
         claim = 'f(w[2]) <= f(start)'"
    ));
    let found = project.run("check spec.toml --out kept --format json").exits(1).json()["results"][0].take();
    assert_eq!([&found["verdict"], &found["steps"][0]["verdict"]], ["proved"; 2]);
    assert_eq!(found["steps"][1]["tables"][0]["theorem"], "smooth_extension");
    project.run("check spec.toml --format csv").prints("step 2 is refuted at").prints("[point, gradient, value] = [");
    project.run("report spec.toml --output r.md").exits(1);
    assert!(project.read("r.md").contains("| at | point | gradient | value |"));
    project.run("verify kept").exits(0).prints("c, step 2").prints("f extends these rows");
}

#[test]
fn a_lemma_takes_a_function_and_a_baseline_guards_its_class() {
    let spec = "[check.lemma]\nvars = ['d in 1..', 'f: R^d -> R', 'x in R^d', 'L in (0, inf)']\nassume = 'smooth(f, L)'
        claim = 'f(x - grad(f, x)/L) <= f(x) - norm(grad(f, x))^2/(2*L)'
        [check.c]\nuse = 'lemma(f = h, x = u, L = 2)'\nvars = ['h: R^3 -> R', 'u in R^3']\nassume = 'smooth(h, 2)'
        claim = 'h(u - grad(h, u)/2) <= h(u)'";
    let project = Project::new(spec);
    project.run("check spec.toml --baseline base --accept").exits(0);
    project.run("check spec.toml --baseline base").exits(0);
    project.write("spec.toml", spec.replace("'smooth(h, 2)'", "['smooth(h, 2)', 'convex(h)']"));
    project.run("check spec.toml --baseline base").exits(1);
    project.write("spec.toml", spec.replace("f = h", "f = u"));
    project.run("check spec.toml").exits(2).complains("a vector in R^3, where a function is needed");
}

#[test]
fn a_map_shows_where_the_heavy_ball_loses_energy() {
    let project = project(
        "map = ['a in linspace(1/4, 2, 8)', 'b in linspace(0, 1, 5)']\nexpect = 'refuted'
         vars = ['d in 1..', 'f: R^d -> R', 'x, y in R^d']\nassume = 'smooth(f, 1)'
         let = 'z = x - a*grad(f, x) + b*(x - y)'
         claim = 'f(z) + b/(2*a)*norm(z - x)^2 <= f(x) + b/(2*a)*norm(x - y)^2'",
    );
    project.run("check spec.toml --out kept").exits(0);
    let replayed = project.run("verify kept/spec/c+map.json --format json").exits(0).json();
    let mut areas = [0; 2];
    for region in replayed["results"][0]["map"]["regions"].as_array().unwrap() {
        let [a, b]: [[u32; 2]; 2] = serde_json::from_value(region["spans"].clone()).unwrap();
        // The claim is true just where a <= 2*(1 - b).
        let holds_at = |end: usize| a[end] + 1 + 2 * b[end] <= 8;
        let area = (a[1] - a[0]) * (b[1] - b[0]);
        if region["verdict"] == "proved" {
            assert!(holds_at(1), "{region}");
            areas[0] += area;
        } else if region["verdict"] == "refuted" {
            assert!(!holds_at(0) && region["witness"]["f(v)"].is_string(), "{region}");
            areas[1] += area;
        }
    }
    assert!(areas[0] >= 8 && areas[1] >= 6, "{areas:?}");
}

#[test]
fn a_stuck_goal_is_worded_as_in_the_spec() {
    for claim in [
        "convex(g)",
        "smooth(f, 2) or monotone(T)",
        "minimizes(x, f + h)",
        "minimizes(x, f, K)",
        "prox(f, 2, x) in K",
        "all(dot(a[i'], x) <= b[i'], i' in 1..)",
        "norm(A^d*x) <= 1",
    ] {
        let found = result(&format!(
            "vars = ['d in 1..', 'f, h: R^d -> R', 'T: R^d -> R^d', 'K in convex_sets(R^d)', 'x in R^d', 'A in R^(d, d)',
                     'a[1..] in R^d', 'b[1..] in R']
             let = 'g(v) = exp(f(v))'\nbudget = 1\nclaim = '{}'",
            claim.replace('\'', "")
        ));
        assert_eq!(found["undecided"]["stuck"], format!("on `{claim}`"));
    }
}

#[test]
fn a_misuse_is_named_and_marked() {
    for (claim, place, cause) in [
        ("convex(T)", "convex", "`convex` cannot take a function from R^d to R^d"),
        ("x == prox(f, x)", "prox", "write `prox(f, t, x)`"),
        ("x == grad(x, f)", "f)", "a function from R^d to R, where a point is needed"),
        ("x == proj(x, K)", "K", "a set, where a point is needed"),
        ("x == grad(f(x), x)", "f(x)", "a number, where a function is needed"),
        ("lipshitz(f, 1)", "lipshitz", "did you mean `lipschitz`?"),
        ("convex(f + T)", "f + T", "cannot be added"),
        ("x == ∇f(x)", "∇", "write `grad(f, x)`"),
    ] {
        let vars = "['d in 1..', 'f: R^d -> R', 'T: R^d -> R^d', 'K in convex_sets(R^d)', 'x in R^d']";
        let run = project(&format!("vars = {vars}\nclaim = '{claim}'")).run("check spec.toml --format json");
        let error = run.exits(2).json()["errors"][0].take();
        assert!(format!("{} {}", error["message"], error["help"]).contains(cause), "{error}");
        let column = "claim = '".len() + claim.find(place).unwrap() + 1;
        assert_eq!((&error["line"], &error["column"]), (&json!(3), &json!(column)), "{error}");
    }
    project("vars = 'K in convex_set(R^2)'\nclaim = '1 > 0'").run("check spec.toml").complains("`convex_sets(R^d)`");
}

#[test]
fn explain_export_and_eval_say_what_they_have() {
    let sets = project(ALTERNATING);
    sets.run("explain spec.toml").exits(0).prints("A is a non-empty closed convex set in R^2");
    let formula = Project::new("let = 'q(t) = t^2'\n[check.c]\nclaim = 'grad(q, 1) == 2'");
    formula.run("export spec.toml --to smtlib").exits(2).complains("it has `grad` or `prox`");
    formula.run("eval spec.toml grad(q,1)").exits(3).prints("state a claim about it");
    formula.run("check spec.toml").exits(0).prints("by chain rule");
}

#[test]
fn a_declared_name_hides_a_built_in_one_or_is_refused() {
    project("vars = ['grad: R -> R', 'E, P in [0, 1]']\nassume = 'grad(E) == 1'\nclaim = 'E*P <= grad(E)'")
        .run("check spec.toml")
        .exits(0);
    project("vars = 'E: R -> R'\nclaim = '1 > 0'\nshow = 'E(1)'")
        .run("explain spec.toml")
        .exits(2)
        .complains("two ways");
}
