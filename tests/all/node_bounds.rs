//! Bounds for all node protocols: known values, and evidence that has been tampered with.

use serde_json::{Value, json};

use crate::project::Project;

const STAR: &str = "graph = 'star(4)'\nalphabet = '1..4'\nrequired = 'v != 0'\n\
                    task = 'count(input(f) == input(edge(0, v)), f in edges) > 1'";

fn spec(keys: &str, claim: &str) -> Project {
    Project::new(&format!("[object.G]\nkind = 'task'\n{keys}\n[check.c]\nclaim = '{claim}'"))
}

struct Certified(Project, Value);

impl Certified {
    fn new(keys: &str, claim: &str) -> Certified {
        let project = spec(keys, claim);
        let report = project.run("check spec.toml --out kept --format json").exits(0).json();
        let certificate = serde_json::from_str(&project.read(report["results"][0]["certificate"].as_str().unwrap()));
        Certified(project, certificate.unwrap())
    }

    fn exhibits(&self) -> &Value {
        &self.1["argument"]["objects"][0]["evidence"]
    }

    /// Replays it with other evidence, and perhaps another claim.
    #[track_caller]
    fn replays(&self, exhibits: Value, claim: Option<&str>, code: i32) {
        let mut forged = self.1.clone();
        forged["argument"]["objects"][0]["evidence"] = exhibits;
        claim.into_iter().for_each(|claim| forged["statement"]["claim"] = json!(claim));
        self.0.write("forged.json", forged.to_string());
        self.0.run("verify forged.json").exits(code);
    }

    #[track_caller]
    fn rejects(&self, pointer: &str, value: Value, claim: Option<&str>) {
        let mut exhibits = self.exhibits().clone();
        *exhibits.pointer_mut(pointer).unwrap_or_else(|| panic!("{}", self.exhibits())) = value;
        self.replays(exhibits, claim, 4);
    }
}

#[test]
fn a_bit_travels_one_edge_in_each_round() {
    for n in 2..=6 {
        let keys = format!(
            "graph = 'path({n})'\nalphabet = '0..1'\nrequired = 'v == 0'\ntask = 'input(edge({n} - 2, {n} - 1))'"
        );
        spec(&keys, &format!("G.least_cost == {n} - 1")).run("check spec.toml").exits(0);
    }
    let apart = "graph = [[0, 1], [2, 3]]\nalphabet = '0..1'\ntask = 'input(edge(2, 3))'";
    spec(apart, "G.solvable[1000, 1000] == 0").run("check spec.toml").exits(0);
    spec(apart, "G.least_cost > 0").run("check spec.toml").exits(2).complains("no quantity `least_cost`");
    spec("graph = 'path(2)'\nalphabet = '0..1'\ntask = 0", "G.least_cost == 1").run("check spec.toml").exits(0);
    let wide = spec("graph = 'path(2)'\nalphabet = '0..2'\ntask = 'input(edge(0, 1))'", "G.least_cost == 1");
    wide.run("check spec.toml").exits(2).complains("not 0 or 1");
}

#[test]
fn the_search_finds_a_bottleneck() {
    let star = STAR.replace('4', "12");
    let certified = Certified::new(&star, "G.solvable[3, 2] == 0");
    assert_eq!(certified.exhibits()[0]["fooling"]["sets"]["through"], json!([0]));
}

#[test]
fn forged_families_are_rejected() {
    let certified = Certified::new(STAR, "G.solvable[2, 1] == 0");
    let ends = json!({"through": [0], "targets": [1, 2]});
    let family = |members: Value| json!([{"fooling": {"sets": ends, "rounds": 5, "near": [1, 2], "family": members}}]);
    let honest = family(json!([[3, 3], [1, 3], [2, 3], [1, 2]]));
    certified.replays(honest.clone(), None, 0);
    for claim in ["G.solvable[2, 2] == 0", "G.solvable[3, 1] == 0", "G.least_cost >= 4"] {
        certified.replays(honest.clone(), Some(claim), 4);
    }
    for members in [
        json!([[3, 3], [1, 3]]),
        json!([[3, 3], [1, 3], [4, 4]]),
        json!([[3, 3], [1, 3], [2, 9]]),
        json!([[3, 3], [1, 3], [2]]),
    ] {
        certified.replays(family(members), None, 4);
    }
    let changes = [
        ("sets/through", json!([])),
        ("sets/through", json!([0, 1])),
        ("sets/through", json!([99])),
        ("sets/targets", json!([1, 1])),
        ("rounds", json!(0)),
        ("rounds", json!(1)),
    ];
    for (key, value) in changes {
        let mut forged = honest.clone();
        *forged.pointer_mut(&format!("/0/fooling/{key}")).unwrap() = value;
        certified.replays(forged, None, 4);
    }
}

#[test]
fn forged_protocols_are_rejected() {
    let certified = Certified::new(&STAR.replace('4', "3"), "G.solvable[2, 2] == 1");
    let states = certified.exhibits()[0]["protocol"]["states"].as_array().unwrap().clone();
    certified.rejects("/0/protocol/states", json!(states[1..]), None);
    certified.rejects("/0/protocol/states", json!(vec![0; states.len()]), None);
    certified.rejects("/0/protocol/size/bits", json!(1), Some("G.solvable[2, 1] == 1"));
    certified.rejects("/0/protocol/size/rounds", json!(1), None);
    certified.rejects("/0/protocol/size/rounds", json!(u64::MAX), None);
    certified.rejects("/0/protocol/size/bits", json!(64), None);
}

#[test]
fn forged_refutations_are_rejected() {
    let certified = Certified::new(STAR, "G.solvable[3, 1] == 0");
    let lemmas = certified.exhibits()[0]["refutation"]["lemmas"].as_str().unwrap();
    let (half, _) = lemmas[..lemmas.len() / 2].rsplit_once(',').unwrap();
    for forged in ["", ",", "1,-1,", "0,", "99999999,", "-2147483648,", "x,", half] {
        certified.rejects("/0/refutation/lemmas", json!(forged), None);
    }
    // Protocols of these sizes exist.
    certified.rejects("/0/refutation/size/rounds", json!(4), None);
    certified.rejects("/0/refutation/size/bits", json!(2), None);
    for (key, value) in [
        ("stride", 0),
        ("stride", 256),
        ("size/rounds", 0),
        ("size/bits", 0),
        ("size/bits", 16),
        ("size/rounds", u64::MAX),
    ] {
        certified.rejects(&format!("/0/refutation/{key}"), json!(value), None);
    }
    certified.replays(certified.exhibits().clone(), Some("G.solvable[4, 1] == 0"), 4);
}

#[test]
fn a_cut_bounds_what_equality_must_send() {
    // Two vertices are at the crossing edge, and the rank is 16.
    let keys = "graph = 'path(4)'\nalphabet = '1..16'\ncut = 'v < 2'\ntask = 'input(edge(0, 1)) != input(edge(2, 3))'";
    let certified = Certified::new(keys, "G.rank[0] == 16");
    certified.replays(certified.exhibits().clone(), Some("G.solvable[2, 1] == 0"), 0);
    certified.replays(certified.exhibits().clone(), Some("G.solvable[3, 1] == 0"), 4);
    for side in [json!([0]), json!([1, 0]), json!([0, 4])] {
        certified.rejects("/0/cut/side", side, None);
    }
    certified.rejects("/0/cut/vertex", json!(4), None);
}
