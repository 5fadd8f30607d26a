//! The `descent` and `network` kinds: the networks against the iteration that they stand for, and against counts by hand.

use serde_json::{Value, json};

use crate::project::Project;

/// Everything varies, `a` is a full matrix, and `c` and `u0` are networks. `next` takes a step by central differences.
const GENERAL: &str = r#"
sweep = "t in 0..1"
let = [
  "p(x, y) = 2 + x*y^3", "q(x, y) = sin(x - y)/4", "r(x, y) = sqrt(2 + x)*atan(2 + y)/(1 + x^2)",
  "source(x, y) = exp(x)*ln(2 + y) + (1 + x)^y",
  "u0(x, y) = x*(1 - x)*y*(1 - y)*Start(x, y)",
  "h = 1e-20", "u(x, y) = B.u(t, x, y)",
  "u_x(x, y) = (u(x + h, y) - u(x - h, y))/(2*h)", "u_y(x, y) = (u(x, y + h) - u(x, y - h))/(2*h)",
  "v(x, y) = p(x, y)*u_x(x, y) + q(x, y)*u_y(x, y)", "w(x, y) = q(x, y)*u_x(x, y) + r(x, y)*u_y(x, y)",
  "divergence(x, y) = (v(x + h, y) - v(x - h, y) + w(x, y + h) - w(x, y - h))/(2*h)",
  "next(x, y) = u(x, y) + (divergence(x, y) - C(x, y)*u(x, y) + source(x, y))/50",
]
[object.C]
kind       = "network"
weights    = [[[1, -2], [0.5, 1]], [[0.3, 0.4]]]
biases     = [[0.1, -0.2], [1]]
activation = "sigmoid"
[object.Start]
kind       = "network"
weights    = [[[0.7, 0.2], [-1, 0.6]], [[1, 2], [-0.5, 0.3]], [[1, -1]]]
biases     = [[0.1, 0.2], [0.3, 0.4], [0.5]]
activation = "tanh"
[object.P]
kind = "elliptic"
dim  = 2
a    = [["p(x1, x2)", "q(x1, x2)"], ["q(x1, x2)", "r(x1, x2)"]]
c    = "C(x1, x2)"
f    = "source(x1, x2)"
[object.B]
kind    = "descent"
problem = "P"
u0      = "u0(x1, x2)"
step    = "1/50"
steps   = 2
"#;

#[track_caller]
fn assert_proved(objects: &str, claims: &[&str]) -> Project {
    let checks = claims.iter().enumerate().map(|(n, claim)| format!("[check.a{n}]\nclaim = '{claim}'\n"));
    let project = Project::new(&format!("{objects}\n{}", checks.collect::<String>()));
    project.run("check spec.toml --out kept").exits(0);
    project.run("verify kept").exits(0);
    project
}

fn descent(problem: &str, keys: &str) -> String {
    format!("[object.P]\nkind = 'elliptic'\n{problem}\n[object.D]\nkind = 'descent'\nproblem = 'P'\n{keys}\n")
}

#[test]
fn the_networks_are_the_iterates() {
    let claims = [
        "abs(B.u(0, 0.3, 0.6) - u0(0.3, 0.6)) < 1e-25 and abs(B(0.3, 0.6) - B.u(1, 0.3, 0.6)) > 1e-3",
        "abs(B.u(t + 1, 0.3, 0.6) - next(0.3, 0.6)) < 1e-25",
        "B.c_params == C.params and C.params == 9 and Start.depth == 3 and Start.width == 2",
    ];
    assert_proved(GENERAL, &claims);
}

#[test]
fn sizes_are_those_counted_by_hand() {
    // Two sines, three squares with four weights, and three weights to the output.
    let product = descent("dim = 2\nf = 1", "u0 = 'sin(pi*x1)*sin(pi*x2)'\nsteps = 0");
    let counts =
        "D.params[0] == 9 and D.depth[0] == 3 and D.sin[0] == 2 and D.square[0] == 3 and D.activations[0] == 2";
    assert_proved(&product, &[counts, "D.a_params == 2 and D.c_params == 0 and D.f_params == 1"]);
    // One sine is shared by all the steps. Its derivative is a cosine with a weight on each side.
    let shared = descent("dim = 1\nf = 'sin(pi*x1)'", "step = 0.01\nsteps = 30");
    assert_proved(&shared, &["D.params[0] == 0 and D.params[30] == 2 and D.gradient_params[30] == 2"]);
}

#[test]
fn the_error_is_the_distance_from_the_solution() {
    // The solution is x(1 - x), and the first step gives (1 + 4x)/10.
    let varying = descent("dim = 1\na = '1 + x1'\nf = '1 + 4*x1'", "step = 0.1\nsteps = 2");
    let exact = "abs(D.error[1]^2 - integral((x*(1 - x) - (1 + 4*x)/10)^2, x in [0, 1])) < 1e-10";
    assert_proved(&varying, &["abs(D.error[0] - sqrt(1/30)) < 1e-10", exact]);
    // The step is an enclosure here.
    let enclosed = descent("dim = 1\nc = 'x1'\nf = 'x1'", "step = '1/P.eig[1]'\nsteps = 1");
    let distance = "[object.U]\nkind = 'function'\nproblem = 'P'\nu = 'x1/10.3685072'\n";
    assert_proved(&(enclosed + distance), &["abs(D.error[1] - U.u_distance) < 1e-8"]);
}

#[test]
fn the_closed_form_of_the_error_agrees_with_the_enclosure() {
    // `1 + 0*x1` is not seen to be constant.
    let spec = |c: &str, name: &str| {
        format!(
            "[object.{name}P]\nkind = 'elliptic'\nbox = [[0, 1], [0, 2]]\na = [1, 3]\nc = '{c}'\nf = 'mode(1, 1, x1, x2)'\n\
             [object.{name}Q]\nkind = 'elliptic'\nbox = [[0, 1], [0, 2]]\nc = 2\n\
             f = 'mode(1, 1, x1, x2) - mode(2, 1, x1, x2)/5'\n\
             [object.{name}]\nkind = 'descent'\nproblem = '{name}P'\napproximation = '{name}Q'\n\
             u0 = 'mode(1, 3, x1, x2)/9'\nstep = 0.02\nsteps = 2\n"
        )
    };
    let lets = "let = ['mode(j, k, x, y) = sin(j*pi*x)*sin(k*pi*y/2)']\n";
    let project = assert_proved(
        &[lets, &spec("1", "A"), &spec("1 + 0*x1", "B")].concat(),
        &["abs(A.error[2] - B.error[2]) < 1e-9"],
    );
    let certificate: Value = serde_json::from_str(&project.read("kept/spec/a0.json")).unwrap();
    assert_eq!(certificate["argument"]["objects"].as_array().unwrap().len(), 1);

    let high = descent("dim = 40\nf = 'prod(sqrt(2)*sin(pi*x[i]), i in 1..40)'", "step = '1/(80*pi^2)'\nsteps = 1");
    assert_proved(&high, &["abs(D.error[1]*80*pi^2 - 1) < 1e-30"]);
}

#[test]
fn altered_errors_are_rejected() {
    let objects = descent("dim = 1\nc = 'x1'\nf = 'x1'", "step = '1/P.eig[1]'\nsteps = 1");
    let project = assert_proved(&objects, &["D.error[1] < 1"]);
    let honest: Value = serde_json::from_str(&project.read("kept/spec/a0.json")).unwrap();
    let claimed = honest["argument"]["objects"][0]["evidence"]["errors"]["1"].clone();
    for (place, value) in [
        ("/argument/objects/0/evidence/errors", json!({"1": [0.0, claimed[0]]})),
        ("/argument/objects/0/evidence/errors", json!({"0": claimed, "1": claimed})),
        ("/argument/objects/0/evidence/errors", json!({"1": claimed, "2": [0, 9]})),
        ("/argument/objects/0/evidence/sources", json!({})),
        ("/argument/objects/0/evidence/solution/operators/0/solution/0", json!(0.0)),
        ("/statement/objects/D/step", json!("2/P.eig[1]")),
    ] {
        let mut forged = honest.clone();
        *forged.pointer_mut(place).unwrap() = value;
        project.write("forged.json", forged.to_string());
        project.run("verify forged.json").exits(4);
    }
}

#[test]
fn a_saved_weight_survives_cancellation() {
    // The weight is (1 - (1 - 0.19*pi^2)^t)/pi^2, but it is built from terms that grow with t.
    let saved = |steps: i32| {
        let project = Project::new(&descent("dim = 1\nf = 'sin(pi*x1)'", &format!("step = 0.19\nsteps = {steps}")));
        project.run("save spec.toml D --output net.json").exits(0);
        let network: Value = serde_json::from_str(&project.read("net.json")).unwrap();
        let formula = format!("(1-(1-0.19*pi^2)^{steps})/pi^2");
        let shown = project.run(&format!("eval spec.toml {formula} --digits 30")).exits(0).stdout;
        let exact: f64 = shown.split_once('[').unwrap().1.split_once(',').unwrap().0.parse().unwrap();
        assert_eq!(network["units"].as_array().unwrap().last().unwrap()["weights"][0].as_f64(), Some(exact));
    };
    [3, 130, 180].into_iter().for_each(saved);
}

#[test]
fn a_saved_network_has_the_counted_size_and_the_same_values() {
    let project = Project::new(&descent(
        "dim = 2\na = '2 + sin(x[i])'\nc = 'x1*x2'\nf = 'cos(x1 + x2)'",
        "u0 = 'x1*x2'\nstep = '1/P.eig[1]'\nsteps = 2",
    ));
    project.run("save spec.toml D --output net.json").exits(0).prints("y -> y^2");
    let network: Value = serde_json::from_str(&project.read("net.json")).unwrap();
    let (mut values, mut parameters) = (vec![0.25, 0.5], 0);
    for unit in network["units"].as_array().unwrap() {
        let (reads, bias) = (unit["reads"].as_array().unwrap(), unit["bias"].as_f64().unwrap());
        let terms = reads.iter().zip(unit["weights"].as_array().unwrap());
        let y = bias + terms.map(|(id, w)| values[id.as_u64().unwrap() as usize] * w.as_f64().unwrap()).sum::<f64>();
        parameters += reads.len() + usize::from(bias != 0.0);
        values.push(match network["activations"][unit["activation"].as_u64().unwrap() as usize].as_str().unwrap() {
            "y" => y,
            "y^2" => y * y,
            "sin(y)" => y.sin(),
            "cos(y)" => y.cos(),
            other => panic!("{other}"),
        });
    }
    let agrees = format!("D.params[2] == {parameters} and abs(D(0.25, 0.5) - ({})) < 1e-7", values.last().unwrap());
    project.run_with(&["eval", "spec.toml", &agrees]).exits(0).prints("true");
    project.run("save spec.toml D --step 3 --output net.json").exits(2).complains("only 2 steps");
    project.run("save spec.toml P --output net.json").exits(2).complains("not a `descent`");
}

#[test]
fn what_cannot_be_built_is_refused() {
    let run =
        |objects: String| Project::new(&(objects + "[check.a]\nclaim = 'D.params[1] > 0'")).run("check spec.toml");
    run(descent("dim = 1\nf = 'abs(x1 - 0.5)'", "step = 1\nsteps = 1")).exits(2).complains("smooth activations");
    run(descent("dim = 1", "step = 1\nsteps = 1")).exits(2).complains("needs an `f`");
    run(descent("dim = 1\nf = 1", "steps = 1")).exits(2).complains("`step` needs a formula");
    run(descent("dim = 1\nf = 1", "steps = 0")).exits(2).complains("integers from 0 to 0");
    run(descent("dim = 3\na = '2 + sin(x1*x2*x3)'\nf = 'x1'", "step = 1\nsteps = 50")).exits(2).complains("too large");
    let constant = Project::new(&descent("dim = 1\nf = 1", "step = 1\nsteps = 1"));
    constant.run("eval spec.toml D(1/0)").exits(1).prints("undefined");
    let ragged = "[object.N]\nkind = 'network'\nactivation = 'tanh'\nweights = [[[1], [2]], [[1]]]\n";
    run(ragged.to_owned() + &descent("dim = 1\nf = 'N(x1)'", "step = 1\nsteps = 1")).exits(2).complains("a list of 2");
}

#[test]
fn shown_formulas_make_a_table() {
    let check = "[check.a]\nsweep = 'T in 1..2'\nshow = ['D.params[T]', '1/T']\nclaim = 'T > 0'";
    let project = Project::new(&(descent("dim = 1\nf = 'sin(pi*x1)'", "step = 0.1\nsteps = 'T'") + check));
    project.run("check spec.toml").exits(0).prints("T D.params[T] 1/T 1 2 1 proved 2 2 0.5 proved");
    assert_eq!(project.run("check spec.toml --format json").json()["results"][1]["shown"]["1/T"], "0.5");
}
