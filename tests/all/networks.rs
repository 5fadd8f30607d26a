//! ReLU networks along segments, as classes, and built for a sine.

use serde_json::{Value, json};

use crate::project::Project;

fn spec(objects: &str, claims: &[&str]) -> Project {
    let checks = claims.iter().enumerate().map(|(n, claim)| format!("[check.a{n}]\nclaim = '{claim}'\n"));
    Project::new(&format!("{objects}\n{}", checks.collect::<String>()))
}

#[track_caller]
fn assert_proved(objects: &str, claims: &[&str]) -> Project {
    let project = spec(objects, claims);
    project.run("check spec.toml --out kept").exits(0);
    project.run("verify kept").exits(0);
    project
}

#[track_caller]
fn assert_undecided(objects: &str, claim: &str, reason: &str) {
    spec(objects, &[claim]).run("check spec.toml").exits(3).prints(reason);
}

fn object(name: &str, kind: &str, keys: &str) -> String {
    format!("[object.{name}]\nkind = '{kind}'\n{keys}\n")
}

fn network(weights: &str, biases: &str) -> String {
    object("N", "network", &format!("activation = 'relu'\nweights = {weights}\nbiases = {biases}"))
}

/// The distances come from closed-form integrals with 50 digits.
#[test]
fn counts_and_distances_match_independent_values() {
    let cases = [
        ("[[[1], [1]], [[2, -4]]]", "[[0, '-1/2'], [0]]", [1, 2, 0, 1], "0.13661977236758134308"),
        (
            "[[[1], [1]], [[2, -4], [2, -4]], [[2, -4], [2, -4]], [[4, -8]]]",
            "[[0, '-1/2'], [0, '-1/2'], [0, '-1/2'], [-1]]",
            [8, 8, 8, 9],
            "0.83506910448673446849",
        ),
        (
            "[[[1], [-1]], [[1, 1], [1, 1]], [[2, -4], [2, -4]], [[2, -4], [2, -4]], [[-4, 8]]]",
            "[['-1/16', '1/16'], [0, '-1/2'], [0, '-1/2'], [0, '-1/2'], [1]]",
            [8, 9, 7, 9],
            "0.13661977236758134308",
        ),
        ("[[[1], [1]], [[-9, 12]]]", "[['-1/4', '-9/20'], ['4/5']]", [3, 3, 2, 3], "0.29115655060097551535"),
        (
            "[[[17], [17], [17], [17]], [[1, -2, 2, -2], [1, -2, 2, -2], [1, -2, 2, -2], [1, -2, 2, -2]], \
             [['-12/5', '24/5', '-24/5', '24/5']]]",
            "[[0, '-9/2', '-17/2', '-25/2'], ['-1/2', '-3/2', '-5/2', '-7/2'], ['6/5']]",
            [17, 18, 16, 17],
            "0.10399236784331881782",
        ),
        (
            "[[['-1/2'], [1], ['3/4'], ['-3/2']], [[5, '-7/2', 2, 5]]]",
            "[['1/4', '-3/4', '-1/8', '3/8'], ['-3/4']]",
            [12, 5, 3, 4],
            "0.76165486549396771576",
        ),
        (
            "[[[2], ['7/4'], [-4]], [['-3/2', '-5/2', -1], ['-3/2', 2, 2], [1, '-3/2', -3]], [['3/2', -1, '7/4']]]",
            "[['-11/8', '-5/8', '13/4'], [3, -5, 3], ['-7/4']]",
            [20, 8, 3, 4],
            "1.4073696132411076651",
        ),
    ];
    for (weights, biases, [k, pieces, changes, intervals], l1) in cases {
        let objects =
            network(weights, biases) + &object("S", "segment", &format!("f = 'N(x1)'\ntarget = 'sin({k}*pi*x1)'"));
        let counts =
            format!("S.pieces == {pieces} and S.sign_changes == {changes} and S.sign_intervals == {intervals}");
        assert_proved(&objects, &[&counts, &format!("abs(S.l1_error/{l1} - 1) < 1e-19")]);
    }
}

#[test]
fn a_segment_may_run_in_any_direction() {
    // N is |x1 - x2|. Along the segment it falls from 3 to 0 and rises to 4.
    let objects = network("[[[1, -1, 0], [-1, 1, 0]], [[1, 1]]]", "[[0, 0], [0]]")
        + &object("S", "segment", "f = 'N(x1, x2, x3)'\nfrom = [3, 0, 7]\nto = [0, 4, 7]")
        + &object("T", "segment", "f = 'abs(x1)'\nfrom = 2\nto = -1\ntarget = 'x1^2'");
    let claims = [
        "S.pieces == 2 and S.knot[1] == 3/7 and S.value[0] == 3 and S.value[1] == 0 and S.value[2] == 4",
        "abs(S.l1_error - 5*25/14) < 1e-30 and abs(S.sup_error - 4) < 1e-30",
        "T.knot[1] == 2/3 and abs(T.l1_error - 7/6) < 1e-30 and abs(T.sup_error - 2) < 1e-30",
    ];
    assert_proved(&objects, &claims);
    assert_undecided(&objects, "S.knot[3] >= 0", "up to `pieces`");
}

#[test]
fn folding_keeps_the_error_of_the_whole_sine_network() {
    let objects = object("S", "sine_network", "k = 'k'\nc = '617/4096'\nstages = [4, 8, 6]")
        + &object("Whole", "segment", "f = 'S(x1)'\ntarget = 'sin(k*pi*x1)'");
    let claims = ["abs(Whole.sup_error - S.sup_error) < 1e-12", "k != 16 or Whole.pieces == 1344"];
    assert_proved(&format!("sweep = 'k in {{1, 9/8, 3/2, 2, 5, 16}}'\n{objects}"), &claims);
}

#[test]
fn a_sine_network_reaches_its_accuracy() {
    let objects = object("S", "sine_network", "k = '3^40'\naccuracy = 'eps'");
    let claims = ["eps/100 < S.sup_error <= eps and abs(S(1/7) - sin(pi*mod(3^40, 14)/7)) <= eps and S.width == 3"];
    assert_proved(&format!("sweep = 'eps in {{1, 0.3, 0.1, 0.04, 0.003, 0.001, 0.0002}}'\n{objects}"), &claims);
}

#[test]
fn a_class_is_bounded_by_its_most_even_widths() {
    let class = |name, keys| object(name, "architecture", keys);
    let objects = class("Listed", "hidden = [3, 3]\ndim = 2")
        + &class("All", "counting = 'with output'\ndepth = 4\nnodes = 9")
        + &class("Hidden", "counting = 'hidden only'\ndepth = 4\nnodes = 9")
        + &class("Both", "counting = 'hidden only'\ndepth = 4\nnodes = 9\nwidth = 1");
    let claims = [
        "Listed.max_pieces == 16 and All.max_pieces == 4*4*3 and Hidden.max_pieces == 4*3^3 and Both.max_pieces == 16",
        "1/2 <= Listed.sine_l1_ratio[1, 64] <= 1 and Listed.sine_l1[64, 3] >= 0.2026 and Listed.sine_l1_ratio[33, 1] > 0.06",
    ];
    assert_proved(&objects, &claims);
    for claim in
        ["Listed.sine_l1_ratio[1, 64] > 0.5001", "Listed.sine_l1[64, 3] >= 0.2027", "All.sine_l1_ratio[999] < 1"]
    {
        assert_undecided(&objects, claim, "from below");
    }
}

#[test]
fn the_slicing_bound_counts_the_units_that_read_an_axis() {
    let objects = network("[[[1, 0], [1, 0], [1, 2]], [[1, 'sqrt(2)', 1]]]", "[[0, -0.5, -1], [0]]");
    assert_proved(&objects, &["N.sine_l1_ratio[16, 1] >= 1/2 and N.sine_l1_ratio[1, 16] >= 3/4"]);
    assert_undecided(&objects, "N.sine_l1_ratio[16, 1] >= 0.51", "from below");
    assert_undecided(&objects, "N.sine_l1_ratio[16, 1] <= 1", "from below");
    assert_undecided(&objects.replace("sqrt(2)", "ln(1 - pi)"), "N.sine_l1_ratio[16, 1] >= 1/2", "was not proved");
    spec(&objects.replace("relu", "sin"), &["N.sine_l1[16, 1] > 0"])
        .run("check spec.toml")
        .exits(2)
        .complains("no quantity");
}

#[test]
fn growth_and_unsuitable_functions_are_undecided_with_the_reason() {
    let tent = "let = ['T(y) = abs(2*y - 1)']\n";
    assert_undecided(tent, "pieces(iterate(T, 60, x), x in [0, 1]) > 5", "more than 2097152 pieces");
    for (keys, reason) in [
        ("f = 'iterate(T, 60, x1)'", "more than 2097152 pieces"),
        ("f = 'x1^2'", "piecewise linear"),
        ("f = 'x1'\ntarget = '1/(4*x1 - 1)'", "defined and bounded near the fraction 0.25"),
    ] {
        assert_undecided(&(tent.to_owned() + &object("S", "segment", keys)), "S.l1_error > 0.1", reason);
    }
}

#[test]
fn bad_input_is_named() {
    for (kind, keys, message) in [
        ("segment", "from = 0", "`f` needs a formula"),
        ("segment", "f = 'x1'\nfrom = [0, 0]", "`from` has 2 coordinate(s), and `to` has 1"),
        ("segment", "f = 'x1'\nfrom = 1", "two different points"),
        ("segment", "f = 'x2'", "x2"),
        ("architecture", "depth = 3\nwidth = 2", "`counting`"),
        ("architecture", "counting = 'with output'\ndepth = 3", "needs `width`, `nodes` or both"),
        ("architecture", "counting = 'with output'\ndepth = 0\nwidth = 2", "`depth` needs an integer from 1"),
        ("architecture", "hidden = [2, 2.5]", "`hidden` needs an integer from 1"),
        ("architecture", "hidden = [2]\ndepth = 2", "nothing for `depth`"),
        ("sine_network", "k = 0\naccuracy = 0.1", "`k` is a rational number from 1"),
        ("sine_network", "k = 4\naccuracy = 0", "`accuracy` is a rational number"),
        ("sine_network", "k = 4\naccuracy = 0.1\nstages = [3]", "either `accuracy`, or `stages`"),
        ("sine_network", "k = 4\nstages = []", "`stages` is a list"),
        ("sine_network", "k = 4\nstages = [3, 0]", "`stages` needs an integer from 1"),
    ] {
        let claim = if kind == "architecture" { "X.max_pieces > 0" } else { "X.sup_error > 0" };
        spec(&object("X", kind, keys), &[claim]).run("check spec.toml").exits(2).complains(message);
    }
}

#[test]
fn altered_certificates_are_rejected() {
    let objects =
        object("A", "architecture", "hidden = [3, 3]") + &object("S", "sine_network", "k = 64\nstages = [4, 8, 6]");
    let project = assert_proved(&objects, &["A.sine_l1_ratio[64] >= 1/2 and S.sup_error <= 0.01"]);
    let mut files = walkdir::WalkDir::new(project.path("kept")).into_iter().map(Result::unwrap);
    let path = files.find(|entry| entry.file_type().is_file()).unwrap().into_path();
    let original: Value = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    for (place, value) in [
        ("/argument/objects/0/evidence", json!({"pieces": 1})),
        ("/argument/objects/1/evidence", json!(null)),
        ("/argument/objects/1/evidence/bits", json!(100_000)),
        ("/argument/objects/1/evidence/norms/sup", json!(false)),
        ("/statement/objects/A/hidden/0", json!("4")),
        ("/statement/objects/S/stages/1", json!("3")),
        ("/theorems", json!([])),
    ] {
        let mut altered = original.clone();
        *altered.pointer_mut(place).unwrap_or_else(|| panic!("{place} in {original}")) = value;
        project.write("altered.json", altered.to_string());
        project.run("verify altered.json").exits(4);
    }
}
