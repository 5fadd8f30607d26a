use std::f64::consts::{LN_2, PI};
use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::formula::evaluate::{Arithmetic, Value};
use crate::formula::{Meter, Term};
use crate::kernel::object::{Findings, Instance};
use crate::kernel::{Problem, Rejection, StatementError};
use crate::number::tests::Draw;
use crate::number::{Enclosure, Interval};
use crate::objects::{KINDS, Search};
use crate::prover::evidence::{EvidenceSource, NoEvidenceFound, Request};

fn meter() -> Meter {
    Meter::new(u64::MAX, None)
}

fn parse(mut keys: Json) -> Result<Problem, StatementError> {
    keys["kind"] = "elliptic".into();
    let statement = json!({"objects": {"P": keys}, "let": ["g(t) = (1 + t)^2"], "vars": ["B in R"], "claim": "0 < 1"});
    Problem::parse(&serde_json::from_value(statement).unwrap(), KINDS)
}

/// An object, and the range of its parameter if it has one.
struct Case(Arc<Instance>, Vec<(Term, Interval)>);

impl Case {
    fn new(keys: Json) -> Case {
        Case(parse(keys).unwrap().objects()["P"].clone(), Vec::new())
    }

    fn on_unit_interval(a: &str, c: &str) -> Case {
        Case::new(json!({"dim": "1", "a": a, "c": c, "f": "1"}))
    }

    /// Index 0 stands for the norm of the solution.
    fn search(&self, index: u32, level: u32) -> Result<Json, NoEvidenceFound> {
        let request = match index {
            0 => Request { quantity: "u_l2".into(), arguments: Vec::new() },
            _ => Request { quantity: "eig".into(), arguments: vec![Interval::point(index.into())] },
        };
        Search.evidence(&self.0, &self.1, &[request], level, &meter())
    }

    fn check(&self, index: u32, evidence: &Json) -> Result<Interval, Rejection> {
        let facts = self.0.object.check(&self.1, evidence, &meter())?.facts;
        let value = match index {
            0 => facts.enclose("u_l2", &[]),
            _ => facts.enclose("eig", &[Value::Exact(index.into(), 64)]),
        };
        Ok(value.map_or(Interval::ENTIRE, |value| Interval::new(value.bounds().0, value.bounds().1)))
    }

    fn enclose(&self, index: u32, level: u32) -> Interval {
        self.check(index, &self.search(index, level).unwrap()).unwrap()
    }

    #[track_caller]
    fn assert_encloses(&self, index: u32, truth: f64) {
        for (level, width) in [(0, 1e-3), (2, 1e-10)] {
            let value = self.enclose(index, level);
            assert!(
                value.contains(truth) && value.width() < width * truth.abs(),
                "{value} for {truth} at level {level}"
            );
        }
    }

    fn reason(&self, index: u32) -> String {
        match (0..4).find_map(|level| self.search(index, level).err()) {
            Some(NoEvidenceFound::Unsupported(reason)) => reason,
            other => panic!("{other:?}"),
        }
    }
}

/// The eigenvalues for `a = (1 + x)^2` and `c = 1`.
fn euler(index: u32) -> f64 {
    1.25 + (f64::from(index) * PI / LN_2).powi(2)
}

#[test]
fn eigenvalues_match_closed_forms_and_published_values() {
    for index in [1, 2, 4, 15] {
        Case::on_unit_interval("g(x1)", "1").assert_encloses(index, euler(index));
    }
    Case::on_unit_interval("g(x1)", "-200").assert_encloses(2, euler(2) - 201.0);
    // Mathieu's characteristic value b(1) at q = 1.
    Case::new(json!({"box": [["0", "pi"]], "c": "2*cos(2*x1)"})).assert_encloses(1, -0.110_248_816_992_095_2);
    // A harmonic oscillator, whose low states do not feel the ends.
    Case::new(json!({"box": [["-1", "1"]], "a": ["1e-4"], "c": "x1^2"})).assert_encloses(3, 0.05);
    // Euler's equation again, with a ratio of 400 between the ends.
    let value = Case::new(json!({"box": [["1", "20"]], "a": [["x1^2"]]})).enclose(3, 1);
    assert!(value.contains(0.25 + (3.0 * PI / 20_f64.ln()).powi(2)) && value.width() < 1e-6, "{value}");
}

#[test]
fn reference_values_are_enclosed() {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/reference/ch2.toml");
    let Ok(text) = std::fs::read_to_string(&path) else { return eprintln!("skipped: {} is absent", path.display()) };
    let reference: Json = toml::from_str(&text).unwrap();
    let problems: Vec<_> = reference["problem"].as_array().unwrap().iter().filter(|entry| entry["dim"] == 1).collect();
    assert!(problems.len() >= 4);
    for problem in problems {
        let f = problem.get("f").cloned().unwrap_or("0".into());
        let case = Case::new(json!({"dim": "1", "a": problem["a_diag"], "c": problem["c"], "f": f}));
        let eigenvalues = (1..).zip(problem["eigenvalues"].as_array().unwrap());
        for (index, value) in eigenvalues.chain(problem.get("solution_l2_norm").map(|norm| (0, norm))) {
            case.assert_encloses(index, value.as_str().unwrap().parse().unwrap());
        }
    }
}

#[test]
fn the_eigenvalues_of_a_double_well_come_in_pairs() {
    let wells = Case::on_unit_interval("1e-4", "cos(4*pi*x1)");
    let [first, second, third] = [1, 2, 3].map(|index| wells.enclose(index, 1));
    assert!((first - second).magnitude() < 1e-8 && (third - second).lo() > 0.1, "{first} {second} {third}");
}

#[test]
fn solution_norms_match_closed_forms() {
    Case::on_unit_interval("1", "0").assert_encloses(0, 120_f64.sqrt().recip());
    // The solution is sin(x), and some eigenvalues are negative.
    let f = "(1 + x1)*sin(x1) - cos(x1) - 15*sin(x1)";
    Case::new(json!({"box": [["0", "pi"]], "a": "1 + x1", "c": "-15", "f": f})).assert_encloses(0, (PI / 2.0).sqrt());
    assert!(Case::new(json!({"dim": "1", "a": "1 + x1", "f": "0"})).enclose(0, 0).contains(0.0));
}

#[test]
fn closed_forms_need_no_evidence() {
    let problem = parse(json!({"box": [["1", "3"]], "a": "4", "c": "-1", "f": "x1"})).unwrap();
    for (formula, truth) in [("P.eig[3]", 9.0 * PI * PI - 1.0), ("P.f_l2", (26.0_f64 / 3.0).sqrt())] {
        let value = problem.formula(formula).unwrap().value(64, &Findings::default(), &meter()).unwrap();
        let (lo, hi) = value.total().unwrap().bounds();
        assert!((lo - truth).abs() < 1e-12 && (hi - truth).abs() < 1e-12, "{formula}");
    }
}

#[test]
fn an_enclosure_holds_over_the_range_of_a_parameter() {
    let mut case = Case::new(json!({"dim": "1", "a": "g(x1)", "c": "B", "params": ["B"]}));
    case.1 = vec![(case.0.parameters[0].clone(), Interval::new(1.0, 1.5))];
    let value = case.enclose(1, 1);
    assert!(value.contains(euler(1)) && value.contains(euler(1) + 0.5) && value.width() < 0.55, "{value}");
}

#[test]
fn bad_input_names_its_cause() {
    for (keys, message) in [
        (json!({"dim": "1", "a": "x1^2"}), "not positive at x1 = 0"),
        (json!({"dim": "1", "a": "(3*x1 - 1)^2"}), "not positive at x1 = 1/3"),
        (json!({"dim": "1", "a": "1 - 2*exp(-1e6*(x1 - 0.7)^2)"}), "not positive at x1 = "),
        (json!({"dim": "1", "a": "-1"}), "not elliptic"),
        (json!({"dim": "2", "a": [["1", "2*x2"], ["2*x2", "1"]]}), "not positive definite at x2 = 1"),
        (json!({"dim": "2", "a": [["1", "0.1"], ["0", "1"]]}), "not symmetric"),
        (json!({"dim": "2", "a": ["1"]}), "a list of 2"),
        (json!({"dim": "1.5"}), "is an integer"),
        (json!({"dim": "2", "box": [["0", "1"]]}), "has dimension 1"),
        (json!({"box": [["pi", "3"]]}), "reversed"),
        (json!({"box": ["0", "1"]}), "such as [[0, 1]]"),
        (json!({"dim": "1", "c": "x2"}), "x2"),
        (json!({}), "needs `dim`, `box` or `polygon`"),
    ] {
        let error = parse(keys).err().expect(message);
        assert!(error.message.contains(message), "{error}");
    }
}

#[test]
fn what_the_method_cannot_handle_has_a_reason() {
    let polygon = Case::new(json!({"polygon": [["0", "0"], ["1", "0"], ["0", "1"]]}));
    for (reason, expected) in [
        (
            Case::on_unit_interval("if(x1 < 1/2, 1, 100)", "0").reason(1),
            "`a` is discontinuous, not smooth or too steep near x1 = 0.",
        ),
        (Case::on_unit_interval("1", "1/x1").reason(1), "`c` was not shown to be defined and bounded near x1 = 0.000"),
        (Case::on_unit_interval("1", "-pi^2").reason(0), "zero was not shown to be no eigenvalue"),
        (Case::on_unit_interval("1 + x1", "0").reason(1), "double precision"),
        (polygon.reason(1), "dimension 2"),
    ] {
        assert!(reason.contains(expected), "{reason}");
    }
}

/// Changes one number, trial function or list in the evidence.
fn alter(evidence: &mut Json, draw: &mut Draw) {
    match evidence {
        Json::Object(fields) => {
            let index = draw.below(fields.len());
            alter(fields.values_mut().nth(index).unwrap(), draw);
        }
        Json::Array(entries) if !entries.is_empty() => {
            let index = draw.below(entries.len());
            match draw.below(6) {
                0 => drop(entries.remove(index)),
                1 => entries.insert(index, entries[index].clone()),
                _ => alter(&mut entries[index], draw),
            }
        }
        Json::Number(number) => {
            *evidence = match number.as_u64() {
                Some(n) => [0, 1, n.saturating_sub(1), n + 1, u64::MAX][draw.below(5)].into(),
                None => (number.as_f64().unwrap() * [1.001, 0.999, 4.0, 0.25, 0.0, -1.0, 1e200][draw.below(7)]).into(),
            }
        }
        Json::String(trial) => {
            *trial = [String::new(), "0 1".into(), format!("0 {trial}"), format!("{trial} 99")][draw.below(4)].clone()
        }
        _ => {}
    }
}

#[test]
fn altered_evidence_is_rejected_or_still_true() {
    let mut draw = Draw::new(1);
    for (case, index) in
        [("exp(3*x1)", "0", 3), ("g(x1)", "-50", 0)].map(|(a, c, index)| (Case::on_unit_interval(a, c), index))
    {
        let (honest, truth) = (case.search(index, 0).unwrap(), case.enclose(index, 2));
        let mut rejected = 0;
        for _ in 0..150 {
            let mut evidence = honest.clone();
            alter(&mut evidence, &mut draw);
            match case.check(index, &evidence) {
                Ok(value) => assert_eq!(value.hull(&truth), value, "{evidence}"),
                Err(_) => rejected += 1,
            }
        }
        assert!(rejected >= 50, "{rejected}");
    }
}

#[test]
fn evidence_does_not_carry_over_to_another_index_or_operator() {
    let case = Case::on_unit_interval("g(x1)", "1");
    let honest = case.search(2, 1).unwrap();
    for index in ["0", "1", "3"] {
        assert!(case.check(2, &json!({"eig": {index: honest["eig"]["2"]}})).is_err());
    }
    for (a, c) in [("g(x1)", "1.001"), ("g(x1)", "0.999"), ("-g(x1)", "1")] {
        let keys = json!({"dim": "1", "a": format!("B*{a}"), "c": c, "params": ["B"]});
        let mut other = Case::new(keys);
        other.1 = vec![(other.0.parameters[0].clone(), Interval::ONE)];
        assert!(other.check(2, &honest).is_err());
    }
    // A dip that no interpolation node sees lowers the eigenvalue by about 1.
    let dipped = Case::on_unit_interval("g(x1)", "1 - if(abs(x1 - 0.2) < 1e-7, 2.5e6, 0)");
    assert!(dipped.check(2, &honest).unwrap().contains(euler(2) - 1.0));
}
