//! The `matrix` kind, against known values. Each claim is also refuted when it is moved.

use serde_json::{Value, json};

use crate::project::Project;

/// Every claim is proved and its negation refuted, with certificates that replay without the spec.
#[track_caller]
fn assert_true(project: &Project, keys: &str, claims: &[&str]) {
    let checks = claims.iter().enumerate().map(|(n, claim)| {
        format!("[check.a{n}]\nclaim = '{claim}'\n[check.b{n}]\nclaim = 'not ({claim})'\nexpect = 'refuted'\n")
    });
    project.write("spec.toml", format!("[object.A]\nkind = 'matrix'\n{keys}\n{}", checks.collect::<String>()));
    project.run("check spec.toml --out kept").exits(0);
    project.run("verify kept").exits(0);
}

#[track_caller]
fn assert_holds(keys: &str, claims: &[&str]) {
    assert_true(&Project::new(""), keys, claims);
}

const SECOND_DIFFERENCE: &str = "entry = 'if(i == j, 2, if(abs(i - j) == 1, -1, 0))'";

#[test]
fn rational_quantities_are_exact() {
    assert_holds(
        "size = 5\nentry = '1/(i + j - 1)'",
        &["A.det == 1/266716800000", "A.inv[4, 4] == 179200", "A.rank == 5", "A.trace == 563/315", "A.norm1 == 137/60"],
    );
    assert_holds(
        &format!("size = 101\n{SECOND_DIFFERENCE}"),
        &["A.det == 102", "A.eig[51] == 2", "A.inv[1, 101] == 1/102"],
    );
    assert_holds(
        "size = 6\nentry = 'i*j'",
        &["A.eig[5] == 0", "A.eig[1] >= 0", "A.norm2 == 91", "A.rank == 1", "A.det == 0"],
    );
    assert_holds(
        "rows = [[1, -2, 2], [0, 0, 0]]",
        &["A.sv[1] == 3", "A.sv[2] == 0", "A.norm_inf == 5", "A.frobenius == 3"],
    );
}

#[test]
fn eigenvalues_are_refined_beyond_doubles() {
    let exact = ["abs(A.eig[3] - 4*sin(3*pi/26)^2) < 1e-60", "abs(A.cond2 - cot(pi/26)^2) < 1e-30"];
    assert_holds(&format!("size = 12\n{SECOND_DIFFERENCE}"), &exact);
    // The eigenvalues of a symmetric Pascal matrix come in reciprocal pairs.
    assert_holds(
        "size = 30\nentry = 'binom(i + j - 2, i - 1)'",
        &["abs(A.eig[1]*A.eig[30] - 1) < 1e-20", "A.eig[1] < 1e-16"],
    );
}

#[test]
fn irrational_matrices_have_determinants_inverses_and_exponentials() {
    // Reversing the rows of the Kac-Murdock-Szego matrix makes elimination swap them.
    for n in [6, 30] {
        let claims = [
            &format!("abs(A.det/(1 - exp(-2))^({n} - 1) + 1) < 1e-9"),
            &format!("abs(A.inv[2, {n}] + exp(-1)/(1 - exp(-2))) < 1e-9"),
            "abs(A.inv[1, 1]) < 1e-40",
        ];
        assert_holds(&format!("size = {n}\nentry = 'exp(-abs({n} + 1 - i - j))'"), &claims);
    }
    assert_holds("rows = [[0, 50], [-50, 0]]", &["abs(A.exp[1, 2] - sin(50)) < 1e-50"]);
    assert_holds("size = 30\nentry = '1/30'", &["abs(A.exp[2, 7] - (e - 1)/30) < 1e-12"]);
}

#[test]
fn the_spectral_radius_is_the_growth_rate() {
    assert_holds("rows = [[1, 1], [1, 0]]", &["A.spectral_radius == (1 + sqrt(5))/2"]);
    let tribonacci = "abs(A.spectral_radius^3 - A.spectral_radius^2 - A.spectral_radius - 1) < 1e-25";
    assert_holds("rows = [[1, 1, 1], [1, 0, 0], [0, 1, 0]]", &[tribonacci, "A.spectral_radius > 1.8"]);
    assert_holds("rows = [[0.1, 0.2, 0.7], [0.5, 0.5, 0], [0.3, 0.3, 0.4]]", &["A.spectral_radius == 1"]);
    let cycle = "size = 20\nentry = 'if(mod(j - i, 20) == 1, if(i == 1, 3, 1), 0)'";
    assert_holds(cycle, &["abs(A.spectral_radius - 3^(1/20)) < 1e-12"]);
    // The companion matrix of (x^2 + 2)^2 has complex eigenvalues, each in a Jordan block.
    let companion = "rows = [[0, -4, 0, -4], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]";
    assert_holds(companion, &["abs(A.spectral_radius - sqrt(2)) < 1e-9"]);
}

#[test]
fn claims_range_over_parameters_and_indices() {
    let spec = r#"
        [object.Sizes]
        kind   = "matrix"
        params = ["d"]
        rows   = [["d^2 + 1", "d^2", 2], [0, 1, 0], [0, 0, 1]]
        [object.A]
        kind   = "matrix"
        params = ["t"]
        size   = 5
        entry  = "cos(t*(i - j))/(1 + abs(i - j))"
        [object.H]
        kind  = "matrix"
        size  = 6
        entry = "1/(i + j - 1)"
        [object.Square]
        kind  = "matrix"
        size  = 6
        entry = "sum(H.entry[i, k]*H.inv[k, j], k in 1..6)"
        [check.growth]
        vars  = "d in 1.."
        claim = "Sizes.spectral_radius == d^2 + 1"
        [check.definite]
        vars  = "t in [0, 1]"
        claim = "A.eig[1] > 0.3"
        [check.checkerboard]
        vars  = ["r in 1..6", "c in 1..6"]
        claim = "(-1)^(r + c)*H.inv[r, c] >= 36"
        [check.trace]
        claim = "abs(sum(H.eig[k], k in 1..6) - H.trace) < 1e-20 and Square.frobenius^2 == 6"
        [check.beyond]
        vars   = "k in 1..7"
        claim  = "H.eig[k] > 0"
        expect = "undefined"
    "#;
    Project::new(spec).run("check spec.toml").exits(0);
}

#[test]
fn what_does_not_exist_is_not_proved() {
    let run = |keys: &str, claim: &str| {
        Project::new(&format!("[object.A]\nkind = 'matrix'\n{keys}\n[check.a]\nclaim = '{claim}'"))
            .run("check spec.toml")
    };
    run("size = 5\nentry = 'i + j'", "0*A.inv[1, 1] == 0").exits(1).prints("undefined");
    run("size = 5\nentry = 'pi*(i + j)'", "0*A.inv[1, 1] == 0").exits(3).prints("not shown to be invertible");
    run("rows = [[1, '1/0'], [0, 1]]", "A.trace == 2").exits(1).prints("undefined");
    run("rows = [[1, 2], [3, 4]]", "A.eig[1] < 9").exits(2).complains("needs a symmetric matrix");
    run("rows = [[1, 2], [3, 4]]\nsymmetrize = true", "A.eig[1] < 0").exits(0);
    run("rows = [[1, 'pi'], ['e', 4]]", "A.eig[1] < 9").exits(3);
    run("rows = [[1, 2], [3]]", "A.det < 9").exits(2).complains("row 2 is not a list of 2");
    run("size = 2\nentries = [[1, 1, 5], [1, 1, 6]]", "A.det < 9").exits(2).complains("listed twice");
    run("rows = [[1, 2]]", "A.det < 9").exits(2).complains("no quantity `det`");
}

#[test]
fn altered_evidence_is_rejected() {
    let verify = |rows: &Value, claim: &str, bits: u32, bound: Value| {
        let statement = json!({"objects": {"A": {"kind": "matrix", "rows": rows}}, "claim": claim});
        let project = Project::new("");
        let exhibit = json!({"object": "A", "evidence": {"bits": bits, "bounds": [bound]}});
        let argument = json!({"shows": "truth", "objects": [exhibit], "proof": []});
        let theorems = ["Sylvester's law of inertia", "Kahan's residual theorem", "the Perron-Frobenius theorem"];
        let source = json!({"file": "", "check": "a"});
        let certificate = json!({
            "format": 1, "source": source, "statement": statement, "verdict": "proved", "theorems": theorems,
            "argument": argument,
        });
        project.write("a.json", certificate.to_string());
        project.run("verify a.json")
    };
    // Its eigenvalues are 1, 1 and 4.
    let a = json!([["2", "1", "1"], ["1", "2", "1"], ["1", "1", "2"]]);
    for bits in [53, 128] {
        for (target, right, wrong) in [
            (json!({"eig": 2}), ["1", "1"], [["4", "4"], ["2", "5"], ["0", "1/2"]]),
            (json!({"eig": 3}), ["3", "5"], [["1", "1"], ["5", "3"], ["5", "6"]]),
            (json!({"sv": 1}), ["4", "4"], [["-4", "-4"], ["1", "1"], ["0", "3"]]),
            (json!("spectral_radius"), ["4", "4"], [["1", "1"], ["5", "5"], ["2", "3"]]),
            (json!("det"), ["3", "5"], [["5", "6"], ["0", "0"], ["-5", "-3"]]),
            (json!({"inv": [1, 2]}), ["-1/4", "-1/4"], [["0", "1"], ["1/4", "1/4"], ["-1", "-1/2"]]),
            (json!({"exp": [1, 2]}), ["17", "18"], [["17", "17"], ["18", "19"], ["pi", "99"]]),
        ] {
            verify(&a, "0 == 0", bits, json!([target, right[0], right[1]])).exits(0);
            for [lo, hi] in wrong {
                verify(&a, "0 == 0", bits, json!([target, lo, hi])).exits(4);
            }
        }
        verify(&a, "0 == 0", bits, json!([{"eig": 4}, "0", "9"])).exits(4).complains("no such");
        let skewed = json!([["2", "5", "1"], ["1", "2", "1"], ["1", "1", "2"]]);
        verify(&skewed, "0 == 0", bits, json!([{"eig": 3}, "-99", "99"])).exits(4).complains("not symmetric");
    }
    for bits in [0, 1 << 30] {
        verify(&a, "0 == 0", bits, json!(["det", "3", "5"])).exits(4);
    }
}

fn npy(header: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{header:117}\n");
    b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(header.bytes()).chain(data).collect()
}

#[test]
fn files_are_read_exactly_and_go_into_the_certificate() {
    let check = |contents: &[u8], claim: &str| {
        let project = Project::new("");
        project.write("data/a", contents);
        assert_true(&project, "file = 'data/a'", &[claim]);
        std::fs::remove_file(project.path("data/a")).unwrap();
        project.run("verify kept").exits(0);
    };
    let sparse = "%%MatrixMarket matrix coordinate real symmetric\r\n% a\r\n\r\n9 9 2\r\n 1 1 .1\r\n3  2 -2.5D+01\r\n";
    check(sparse.as_bytes(), "A.entry[1, 1] == 1/10 and A.entry[2, 3] == -25 and A.rank == 3");
    check(b"%%MatrixMarket matrix array integer general\n2 2\n1\n2\n3\n4\n", "A.entry[1, 2] == 3");
    check(b"%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n", "A.entry[2, 3] == -3");
    check(b"%%MatrixMarket matrix coordinate pattern general\n2 3 2\n1 3\n1 3\n", "A.entry[1, 3] == 2");
    let floats = [0.1f32, 2.0, 3.0, 4.0, 5.0, 6.0].into_iter().flat_map(f32::to_be_bytes);
    let header = "{'descr': '>f4', 'fortran_order': True, 'shape': (2, 3), }";
    check(&npy(header, floats), "A.entry[1, 1] == 13421773/2^27 and A.entry[1, 2] == 3");
    let header = "{'descr': '<i8', 'fortran_order': False, 'shape': (1, 2), }";
    check(&npy(header, [i64::MAX, -1].into_iter().flat_map(i64::to_le_bytes)), "A.norm_inf == 2^63");
}

#[test]
fn a_bad_file_is_named_with_its_flaw() {
    let spec = "[object.A]\nkind = 'matrix'\nfile = 'a'\n[check.a]\nclaim = 'A.norm2 >= 0'\n[check.b]\nclaim = '1 > 0'";
    let project = Project::new(spec);
    project.run("check spec.toml --only b").exits(0);
    let floats = "{'descr': '<f8', 'fortran_order': False, 'shape': (1, 1), }";
    let market = |rest: &str| format!("%%MatrixMarket matrix {rest}").into_bytes();
    for (contents, flaw) in [
        (npy(floats, f64::NAN.to_le_bytes()), "row 1, column 1 is not finite"),
        (npy(floats, [0]), "cut short"),
        (npy(&floats.replace("f8", "c8"), [0; 8]), "dtype"),
        (market("coordinate real general\n2 2 2\n1 1 1\n"), "has 1 entries, where its header promises 2"),
        (market("coordinate real general\n2 2 1\n0 1 1\n"), "line 3 is outside"),
        (market("coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n"), "mirror image"),
        (market("coordinate complex general\n1 1 1\n1 1 1 1\n"), "`complex`"),
        (market("array real general\n1 1\nnan\n"), "`nan` in line 3"),
        (market("array real general\n99999 99999\n"), "1 to 2000"),
        (market("array\n1 1\n1\n"), "does not start like"),
    ] {
        project.write("a", contents);
        let document = project.run("check spec.toml --format json").exits(2).json();
        assert!(document["errors"][0]["message"].as_str().unwrap().contains(flaw), "{document}");
        assert_eq!(document["errors"][0]["line"], 3);
    }
}
