//! Regime maps: every region against the known answer, and their files.

use serde_json::{Value, json};

use crate::project::Project;

fn project(check: &str) -> Project {
    Project::new(&format!("[check.m]\nexpect = ['proved', 'refuted', 'undefined', 'vacuous']\n{check}"))
}

/// A verdict, and the ends of each range.
type Region = (String, Vec<[f64; 2]>);

fn regions(check: &str) -> Vec<Region> {
    let project = project(check);
    let map = project.run("check spec.toml --format json --out kept").exits(0).json()["results"][0]["map"].take();
    let replayed = project.run("verify kept/spec/m+map.json --format json").exits(0).json();
    assert_eq!(replayed["results"][0]["map"]["regions"], map["regions"]);
    let number = |text: &str| match text.split_once('/') {
        Some((top, bottom)) => top.parse::<f64>().unwrap() / bottom.parse::<f64>().unwrap(),
        None => text.parse().unwrap(),
    };
    let ends = |range: &Value| {
        let range = range.as_str().unwrap().split_once(" in ").unwrap().1;
        <[&str; 2]>::from(range[1..range.len() - 1].split_once(", ").unwrap()).map(number)
    };
    let region = |region: &Value| {
        (region["verdict"].as_str().unwrap().into(), region["ranges"].as_array().unwrap().iter().map(ends).collect())
    };
    map["regions"].as_array().unwrap().iter().map(region).collect()
}

fn area(regions: &[Region], verdict: &str) -> f64 {
    let chosen = regions.iter().filter(|region| region.0 == verdict);
    chosen.map(|(_, sides)| sides.iter().map(|[from, to]| to - from).product::<f64>()).sum()
}

/// Asserts where a map of one parameter has the verdict, which is one stretch.
#[track_caller]
fn assert_stretch(regions: &[Region], verdict: &str, [from, to]: [f64; 2]) {
    let mut chosen = regions.iter().filter(|region| region.0 == verdict);
    assert!(chosen.all(|(_, sides)| from <= sides[0][0] && sides[0][1] <= to), "{verdict}: {regions:?}");
    assert!(area(regions, verdict) > 0.9 * (to - from), "{verdict}: {regions:?}");
}

#[test]
fn a_disc_is_charted_and_only_its_boundary_is_left() {
    let regions = regions("map = ['x in linspace(0, 1, 17)', 'y in linspace(0, 1, 17)']\nclaim = 'x^2 + y^2 <= 0.7'");
    for (verdict, sides) in &regions {
        let [near, far] = [0, 1].map(|end| sides[0][end].powi(2) + sides[1][end].powi(2));
        let expected = if far <= 0.7 {
            "proved"
        } else if near > 0.7 {
            "refuted"
        } else {
            "undecided"
        };
        assert_eq!(verdict, expected, "{sides:?}");
        assert!(verdict != "undecided" || sides.iter().all(|[from, to]| to - from == 1.0 / 16.0));
    }
    assert_eq!(["proved", "refuted", "undecided"].map(|verdict| area(&regions, verdict)).iter().sum::<f64>(), 1.0);
    assert!(regions.len() < 128);
}

#[test]
fn a_region_is_refuted_if_one_value_of_the_other_variables_fails_throughout() {
    let check =
        "map = 'r in (0, 1]'\nvars = ['theta in [0, pi]', 'd in 1..2']\nclaim = 'abs(1 - 4*d*r*sin(theta/2)^2) <= 1'";
    let regions = regions(check);
    assert_stretch(&regions, "proved", [0.0, 0.25]);
    assert_stretch(&regions, "refuted", [0.25, 1.0]);
}

#[test]
fn a_witness_must_stay_in_a_range_that_moves() {
    let regions = regions("map = 'p in linspace(0, 2, 65)'\nvars = 'x in [0, p]'\nclaim = 'x <= 1'");
    assert_stretch(&regions, "proved", [0.0, 1.0]);
    assert_stretch(&regions, "refuted", [1.0, 2.0]);
}

#[test]
fn nothing_is_refuted_or_proved_outside_the_hypotheses() {
    let regions = regions("map = 'x in [0, 4]'\nassume = '1 <= x <= 3'\nclaim = 'x <= 2'");
    assert_stretch(&regions, "proved", [0.99, 2.0]);
    assert_stretch(&regions, "refuted", [2.0, 3.0]);
    assert!(area(&regions, "vacuous") > 1.99);
}

#[test]
fn a_point_without_a_value_is_in_no_coloured_region() {
    for (claim, verdict) in [("(x - 0.3)/(x - 0.3) > 0", "proved"), ("(x - 0.3)/(x - 0.3) < 0", "refuted")] {
        let regions = regions(&format!("map = 'x in linspace(0, 1, 33)'\nclaim = '{claim}'"));
        let mut around = regions.iter().filter(|(_, sides)| sides[0][0] <= 0.3 && 0.3 <= sides[0][1]);
        assert!(around.all(|region| region.0 == "undecided"), "{regions:?}");
        assert_eq!(area(&regions, verdict), 31.0 / 32.0);
    }
}

#[test]
fn an_open_end_stays_open() {
    project("map = 'x in (0, 1]'\nclaim = '1/x >= 1'").run("check spec.toml").exits(0).prints("proved for x in (0, 1]");
    project("map = 'x in [0, 1)'\nclaim = 'x >= 1'").run("check spec.toml").exits(0).prints("refuted for x in [0, 1)");
    project("map = 'x in [0, 1]'\nclaim = 'x >= 1'").run("check spec.toml").exits(0).prints("undecided for x in [");
}

#[test]
fn derivatives_are_taken_along_parameters_and_witnesses() {
    let regions =
        regions("map = 'p in linspace(0, 2, 65)'\nvars = 'x in [0, 1]'\nclaim = 'diff(p*x^2, x) + diff(p^2, p) <= 4'");
    assert_stretch(&regions, "proved", [0.0, 1.0]);
    assert_stretch(&regions, "refuted", [1.0, 2.0]);
}

#[test]
fn a_map_is_one_file_that_is_reused_and_cannot_be_altered() {
    const FILE: &str = "kept/spec/m+map.json";
    let project = project("map = 'p in linspace(0, 2, 5)'\nvars = ['x in [0, 1]', 'n in 1..2']\nclaim = 'n*p*x < 1.5'");
    project.run("check spec.toml --out kept").exits(0);
    let (text, modified) = (project.read(FILE), || project.path(FILE).metadata().unwrap().modified().unwrap());
    let written = modified();
    project.run("check spec.toml --out kept").exits(0);
    assert_eq!((modified(), std::fs::read_dir(project.path("kept/spec")).unwrap().count()), (written, 2));
    project.run("verify kept").exits(0).prints("refuted for p in [1, 2]");
    project.run("export kept --to smtlib").exits(0);

    let file: Value = serde_json::from_str(&text).unwrap();
    let regions = file["regions"].as_array().unwrap();
    assert_eq!((regions.len(), &regions[2]["finding"]["verdict"]), (3, &json!("refuted")));
    for (pointer, forged) in [
        ("/statement/claim", json!("n*p*x < 0.5")),
        ("/statement/claim", json!("n*p*x < 5")),
        ("/statement/vars/1", json!("x in [0, 0.1]")),
        ("/regions/0/finding/verdict", json!("refuted")),
        ("/regions/0/finding/verdict", json!("vacuous")),
        ("/regions/0/ranges/0", json!("p in [0, 0.25]")),
        ("/regions/2/finding", regions[0]["finding"].clone()),
        ("/regions/2/finding/witness/x", json!("2")),
        ("/regions/2/finding/witness/x", json!("2/n")),
        ("/regions/2/finding/witness/n", json!("1.9")),
        ("/regions/2/finding/witness", json!({})),
        ("/regions/2/spans/0/1", json!(99)),
        ("/regions/1", regions[0].clone()),
        ("/regions", json!([regions[0]])),
        ("/map", json!(["p in [0, 2]", "x in [0, 1]", "n in 1..2"])),
    ] {
        let mut altered = file.clone();
        *altered.pointer_mut(pointer).unwrap() = forged;
        project.write(FILE, altered.to_string());
        assert_eq!(project.run("verify kept").code, 4, "{pointer}");
    }
    project.run("check spec.toml --out kept").exits(0);
    assert_eq!(project.read(FILE), text);
    project.run("verify kept --spec spec.toml").exits(0);
    std::fs::remove_file(project.path(FILE)).unwrap();
    project.run("verify kept --spec spec.toml").exits(2).complains("there is no map for `m`");
}

#[test]
fn each_cell_of_a_sweep_has_a_map_that_survives_sharding() {
    let project = project("sweep = 'k in 1..2'\nmap = 'x in linspace(0, 4, 9)'\nclaim = 'x <= k'");
    for shard in 1..=2 {
        let part = project.run(&format!("check spec.toml --shard {shard}/2 --format json")).exits(0);
        project.write(&format!("parts/{shard}.json"), part.stdout);
    }
    let maps = |line: &str| {
        let results = project.run(line).exits(0).json()["results"].take();
        [0, 1].map(|cell| results[cell]["map"]["regions"].clone())
    };
    let whole = maps("check spec.toml --format json");
    assert_eq!(whole.each_ref().map(|regions| regions[0]["ranges"][0].clone()), ["x in [0, 1]", "x in [0, 2]"]);
    assert_eq!(maps("merge parts --format json"), whole);
}

#[test]
fn a_wrong_map_is_explained() {
    for (keys, message) in [
        ("map = []", "one or two parameters"),
        ("map = ['x in [0, 1]', 'y in [0, 1]', 'z in [0, 1]']", "one or two parameters"),
        ("map = 'x in [0, inf)'", "bounded range of reals"),
        ("map = 'x in 1..3'", "bounded range of reals"),
        ("map = 'x in [1, 0]'", "reversed"),
        ("map = 'x in [1, 1]'", "too narrow"),
        ("map = 'x in [0, e)'\nlet = 'exp(t) = 1 + t'", "that the spec redefines"),
        ("map = 'x in linspace(0, 1 + 10*abs(sqrt(10^80 + 1) - 10^40), 5)'", "too narrow or too wide"),
        ("map = 'x in logspace(0, 1, 9)'", "must be positive"),
        ("map = 'x in linspace(0, 1, 1)'", "from 2 to"),
        ("map = ['x in [0, 1]', 'y in [0, x]']", "must be constants"),
        ("map = 'x in [0, 1]'\nfind = 'min C'", "both `map` and `find`"),
        ("map = 'x in [0, 1]'\nexpect = 'proved iff x > 0'", "cannot use a parameter"),
    ] {
        Project::new(&format!("[check.m]\nclaim = 'x > 0'\n{keys}")).run("check spec.toml").exits(2).complains(message);
    }
}
