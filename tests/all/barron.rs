//! The `fourier`, `variational` and `barron_network` objects.

use serde_json::{Value, json};

use crate::project::Project;

const POTENTIAL: &str = r#"
[object.V]
kind = "variational"
dim = 1
lagrangian = "z1^2/2 + y^4/4"
f = "3*pi^2*sin(2*pi*x1) + (27/64)*sin(2*pi*x1)^3"
step = "1/2"
"#;

const GRADIENT: &str = r#"
[object.V]
kind = "variational"
dim = 2
lagrangian = "(z1^2 + z2^2)/2 + (z1^2 + z2^2)^2/4 + y^2/2"
f = """((1 + 2*pi^2)/8)*sin(pi*x1)*sin(pi*x2) + (pi^4/4096)*(10*sin(pi*x1)*sin(pi*x2) + 2*sin(3*pi*x1)*sin(pi*x2) \
+ 2*sin(pi*x1)*sin(3*pi*x2) - 6*sin(3*pi*x1)*sin(3*pi*x2))"""
step = "1/2"
"#;

fn with_claim(objects: &str, claim: &str) -> Project {
    Project::new(&format!("{objects}\n[check.c]\nclaim = \"{claim}\"\n"))
}

#[track_caller]
fn assert_proved(objects: &str, claim: &str) {
    let project = with_claim(objects, claim);
    project.run("check spec.toml --out out").exits(0);
    project.run("verify out").exits(0);
}

/// Each quantity at the steps from 0 on, to 22 decimals.
fn agreement(rows: &[(&str, &[&str])]) -> String {
    let near = |(name, values): &(&str, &[&str])| {
        values.iter().enumerate().map(|(t, value)| format!("abs(V.{name}[{t}] - {value}) < 1e-22")).collect::<Vec<_>>()
    };
    rows.iter().flat_map(near).collect::<Vec<_>>().join(" and ")
}

#[test]
fn a_descent_with_a_quartic_potential_has_its_reference_values() {
    let steps = agreement(&[
        (
            "energy",
            &[
                "0",
                "-4.180544559781343411837968",
                "-5.269197506031429062414317",
                "-5.547418438013306393046365",
                "-5.617432789726376055784257",
            ],
        ),
        (
            "distance",
            &[
                "3.332162203618774685261911",
                "1.689877727298830217373330",
                "0.8505318733816380261299584",
                "0.4255883763332591384202500",
                "0.2122197353351477140589632",
            ],
        ),
        (
            "barron",
            &[
                "0",
                "0.7398802858210096783888728",
                "1.117945953223597754835719",
                "1.309178429451390935856815",
                "1.405049722016527861856063",
            ],
        ),
        (
            "residual",
            &[
                "3.367772741330276056343632",
                "1.721220717936164043804747",
                "0.8714213541807112916162413",
                "0.4375508910002417449416831",
                "0.2185875212614147523061253",
            ],
        ),
        ("band", &["0", "3", "9", "27", "81"]),
    ]);
    assert_proved(POTENTIAL, &format!("{steps} and abs(V.min_energy + 5.640641733425264223094401) < 1e-22"));
    assert_proved(POTENTIAL, "V.lambda == 1 and V.Lambda_on(4/5, 100) == 1.92 and V.y_bound[4] <= 4/5");
}

#[test]
fn a_descent_with_a_quartic_gradient_has_its_reference_values() {
    let steps = agreement(&[
        (
            "energy",
            &["0", "-0.03605561644464645748514259", "-0.04428955009289461799956712", "-0.04580310137323701457189742"],
        ),
        (
            "distance",
            &[
                "0.2776801836348978904384926",
                "0.1261427404700308920463066",
                "0.05258074903444074058140612",
                "0.02062771095374010837491437",
            ],
        ),
        ("barron", &["0", "0.1189597170306933460972441", "0.1763859583361636915126111", "0.2004321230673994108144850"]),
        (
            "residual",
            &[
                "0.3185741972562404773726424",
                "0.1548471719597385726191592",
                "0.06737732109854263367152337",
                "0.02678378196456960375267510",
            ],
        ),
        ("band", &["0", "1.5", "4.5", "13.5"]),
    ]);
    assert_proved(GRADIENT, &format!("{steps} and abs(V.min_energy + 0.04608006008997169412320375) < 1e-22"));
    assert_proved(GRADIENT, "V.lambda == 1 and V.Lambda_on(1, 2/5) == 1.96 and V.z_bound[3] <= 2/5");
}

#[test]
fn a_hundred_dimensions_are_ordinary() {
    let objects = r#"
[object.G]
kind = "fourier"
dim = 100
g = "sum(cos(2*pi*x[i]), i in 1..100)^2"

[object.S]
kind = "fourier"
dim = 100
basis = "sine"
g = "prod(sin(pi*x[i]), i in 1..100)"

[object.V]
kind = "variational"
dim = 100
lagrangian = "sum(z[i]^2, i in 1..100)/2"
f = "S(X)*100*pi^2"
step = 1
"#;
    let coordinates: Vec<String> = (1..=100).map(|axis| format!("x{axis}")).collect();
    let claim = "G.modes == 10001 and abs(G.barron - (50 + 150 + 9900*(1 + sqrt(2)))) < 1e-6 and S.barron == 6 \
                 and abs(V.distance[1]*(1 + 100*pi^2)/S.h1 - 1) < 1e-6";
    assert_proved(&objects.replace('X', &coordinates.join(", ")), claim);
}

#[test]
fn operators_and_parameters() {
    let spec = r#"
[object.G]
kind = "fourier"
dim = 2
params = ["a"]
g = "a*lowpass(pre(u(x1, x2) - laplacian(u(x1, x2))), 2) + diff(pre(1), x2)"

[check.c]
let = ["u(s, t) = cos(2*pi*s)^3*sin(4*pi*t + 1)"]
vars = ["a in [1, 2]"]
claim = "0.74 <= G.coefficient_sum <= 1.51 and G.band == 2 and 0.63 <= G(0, 0) <= 1.27"
"#;
    Project::new(spec).run("check spec.toml").exits(0);
}

#[test]
fn the_error_of_a_barron_network_is_that_of_its_units() {
    let objects = r#"
[object.G]
kind = "fourier"
dim = 2
g = "1 + cos(2*pi*(x1 - 2*x2)) + sin(4*pi*(x1 - 2*x2) + 1)/3 + sin(2*pi*x2)/2 + cos(10*pi*x1)/100"

[object.N]
kind = "barron_network"
function = "G"
width = 30
"#;
    // The midpoint rule on a grid that is out of step with the knots.
    let square =
        "sum(sum((G((i - 1/2)/37, (j - 1/2)/41) - N((i - 1/2)/37, (j - 1/2)/41))^2, i in 1..37), j in 1..41)/(37*41)";
    assert_proved(objects, &format!("abs({square}/N.l2_error^2 - 1) < 0.02 and N.width <= 30 and N.l2_error < G.l2/8"));
}

#[test]
fn what_is_outside_the_class_is_refused_with_the_reason() {
    let fourier = |keys: &str| (format!("[object.V]\nkind = \"fourier\"\ndim = 2\n{keys}"), "V.barron > 0");
    let variational =
        |keys: &str| (format!("[object.V]\nkind = \"variational\"\ndim = 2\nstep = 1\n{keys}"), "V.gap[1] >= 0");
    for ((objects, claim), reason) in [
        (fourier("g = 'x1*cos(2*pi*x2)'"), "not a sum, product or natural power"),
        (fourier("g = 'cos(x1)'"), "needs an angle"),
        (fourier("g = 'cos(2*pi*x1*x2)'"), "needs an angle"),
        (fourier("g = 'cos(2*pi*x1*x2/x2)'"), "to have a value everywhere"),
        (fourier("g = 'cos(2*pi*x1)/0'"), "to have a value"),
        (fourier("g = 'sin(pi*x1)'"), "does not have period 1"),
        (fourier("g = 'sin(pi*x1)'\nbasis = 'sine'"), "a sine along every axis"),
        (fourier("g = 'pre(1)*sin(pi*x1)*sin(pi*x2)'\nbasis = 'sine'"), "no finite series"),
        (variational("lagrangian = 'sqrt(1 + z1^2 + z2^2)'"), "not a polynomial"),
        (variational("lagrangian = 'z1^2 + z2^2*y/y'"), "has a value only where"),
        (variational("lagrangian = 'z1^2 + z2^2 + z1*z2'"), "be odd in x1, x2"),
        (variational("lagrangian = 'z1^2 + z2^2 - y^2'"), "not convex"),
        (variational("lagrangian = 'z1^2 + cos(2*pi*x1)*z2^2'"), "x1 = 0.5"),
        (variational("lagrangian = 'z1^2 + z2^2'\nf = 1"), "a sine along every axis"),
    ] {
        let run = with_claim(&objects, claim).run("check spec.toml --format json").exits(2);
        assert!(run.json()["errors"][0]["message"].as_str().unwrap().contains(reason), "{reason}\n{}", run.stdout);
    }
}

#[test]
fn an_operator_keeps_its_meaning_when_its_object_is_called() {
    let calls = |inner: &str, outer: &str, claim: &str| {
        let objects =
            format!("[object.G]\nkind = 'fourier'\n{inner}\n[object.H]\nkind = 'fourier'\ndim = 1\ng = '{outer}'");
        with_claim(&objects, claim).run("check spec.toml").code
    };
    assert_eq!(calls("dim = 1\ng = 'laplacian(cos(2*pi*x1))'", "G(x1)^2", "abs(H(0) - 16*pi^4) < 1e-9"), 0);
    assert_eq!(calls("dim = 1\ng = 'laplacian(cos(2*pi*x1))'", "G(2*x1)", "H.coefficient_sum > 100"), 2);
    assert_eq!(
        calls("dim = 2\ng = 'iterate(laplacian, floor(x2), cos(2*pi*x1))'", "G(2*x1, 1)", "H.coefficient_sum > 100"),
        2
    );
    assert_eq!(calls("dim = 1\nbasis = 'sine'\ng = 'pre(1)'", "G(x1)", "H(0) == 1"), 2);
    assert_eq!(calls("dim = 2\ng = 'cos(2*pi*x1)'", "0", "G(0, ln(-1)) == 1"), 1);
}

#[test]
fn limits_end_in_undecided() {
    with_claim(POTENTIAL, "V.Lambda <= 100").run("check spec.toml").exits(3).prints("no global `Lambda`");
    let objects = "[object.G]\nkind = 'fourier'\ndim = 40\nbasis = 'sine'\ng = 'prod(sin(pi*x[i]), i in 1..40)^3'";
    with_claim(objects, "G.barron > 0").run("check spec.toml").exits(3).prints("has grown past 5000000 modes");
}

#[test]
fn altered_evidence_is_rejected() {
    let project = with_claim(POTENTIAL, "V.distance[1] <= 1.7 and V.lambda >= 0.9 and V.Lambda_on(4/5, 1) <= 2");
    project.run("check spec.toml --out out").exits(0);
    let honest: Value = serde_json::from_str(&project.read("out/spec/c.json")).unwrap();
    let evidence = "/argument/objects/0/evidence";
    for (pointer, value) in [
        ("/statement/claim".into(), json!("V.distance[1] <= 1.68")),
        ("/statement/claim".into(), json!("V.Lambda_on(1, 1) <= 2")),
        ("/statement/claim".into(), json!("V.Lambda <= 2")),
        ("/statement/objects/V/lagrangian".into(), json!("z1^2/2 - y^4/4")),
        (format!("{evidence}/run/minimiser"), json!([])),
        (format!("{evidence}/run/minimiser/0/0"), json!([0])),
        (format!("{evidence}/run/steps"), json!(0)),
        (format!("{evidence}/run/bits"), json!(0)),
        (format!("{evidence}/convexity/bound"), json!("2")),
        (format!("{evidence}/convexity/bound"), json!("0")),
        (format!("{evidence}/convexity/direction"), json!(["1", "0"])),
        (format!("{evidence}/smoothness/0/bound"), json!("3/2")),
        (format!("{evidence}/smoothness/0/within/0"), json!("1/2")),
    ] {
        let mut forged = honest.clone();
        *forged.pointer_mut(&pointer).unwrap_or_else(|| panic!("{pointer}")) = value;
        project.write("forged.json", forged.to_string());
        assert_eq!(project.run("verify forged.json").code, 4, "{pointer}");
    }
}

#[test]
fn altered_spectra_and_networks_are_rejected() {
    let objects = "[object.G]\nkind = 'fourier'\ndim = 1\ng = 'cos(2*pi*x1)'\n\
                   [object.N]\nkind = 'barron_network'\nfunction = 'G'\nwidth = 16";
    let project = with_claim(objects, "G.barron <= 2.1 and N.l2_error <= 0.02");
    project.run("check spec.toml --out out").exits(0);
    let honest: Value = serde_json::from_str(&project.read("out/spec/c.json")).unwrap();
    for (pointer, value) in [
        ("/statement/claim", json!("G.barron <= 1.9 and N.l2_error <= 0.02")),
        ("/statement/claim", json!("G.barron <= 2.1 and N.l2_error <= 0.001")),
        ("/statement/objects/G/g", json!("cos(4*pi*x1)")),
        ("/statement/objects/N/width", json!("4")),
        ("/argument/objects/0/evidence/bits", json!(1)),
        ("/argument/objects/1/evidence/bits", json!(1_000_000)),
    ] {
        let mut forged = honest.clone();
        *forged.pointer_mut(pointer).unwrap() = value;
        project.write("forged.json", forged.to_string());
        assert_eq!(project.run("verify forged.json").code, 4, "{pointer}");
    }
}
