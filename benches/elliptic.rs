//! Enclosed eigenvalues on boxes, on one thread: beside an unverified Galerkin solve, and as the dimension grows.
//!
//! `benches/polygon.py` times a polygon beside SciPy.

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use faer::{Mat, Par, Side};
use lemmacheck::Checker;
use serde_json::Value;

const ROUNDS: usize = 41;
const SUM: &str = "P.eig[1] + P.eig[2] + P.eig[3] + P.eig[4] + P.eig[5] + P.eig[6]";

fn checker() -> Checker {
    Checker::new().jobs(NonZeroUsize::MIN)
}

/// The least time of each piece of work, in milliseconds. They take turns, so that they meet the same load.
fn race<const N: usize>(rounds: usize, work: [&dyn Fn(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (best, work) in best.iter_mut().zip(work) {
            let start = Instant::now();
            work();
            *best = best.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    best
}

/// The Galerkin pencil of `-laplacian + 1 + 30xy + 10x^2` in `length^2` integrated Legendre polynomials, reduced to
/// one symmetric matrix.
fn galerkin(length: usize) -> Mat<f64> {
    // In the orthonormal Legendre polynomials on [0, 1]: multiplication by x, and functions with orthonormal slopes.
    let step = |n: usize| 0.5 * n as f64 / ((4 * n * n - 1) as f64).sqrt();
    let x = Mat::from_fn(length + 3, length + 3, |i, j| match i.abs_diff(j) {
        0 => 0.5,
        1 => step(i.max(j)),
        _ => 0.0,
    });
    let basis = Mat::from_fn(length, length + 3, |n, k| {
        let size = 0.5 / (((2 * n + 3) * (2 * k + 1)) as f64).sqrt();
        f64::from(i8::from(k == n + 2) - i8::from(k == n)) * size
    });
    let moved = &basis * &x;
    let (mass, first, second) = (&basis * basis.transpose(), &moved * basis.transpose(), &moved * moved.transpose());
    let slopes = Mat::<f64>::identity(length, length);
    let along_x = &slopes + &mass + 10.0 * second;
    let mut energy = along_x.kron(&mass) + mass.kron(&slopes) + 30.0 * first.kron(&first);
    let factor = mass.kron(&mass).llt(Side::Lower).expect("a mass matrix is positive definite");
    factor.L().solve_lower_triangular_in_place(energy.as_mut());
    factor.L().solve_lower_triangular_in_place(energy.as_mut().transpose_mut());
    energy
}

fn spec(folder: &Path, name: &str, keys: &str, claim: &str) -> PathBuf {
    let path = folder.join(format!("{name}.toml"));
    let text = format!("[object.P]\nkind = 'elliptic'\n{keys}\n[check.sum]\nclaim = '{claim}'\n");
    std::fs::write(&path, text).expect("the folder is writable");
    path
}

/// Encloses the first six eigenvalues, refining until their sum has nine digits.
fn enclose(spec: &Path) -> String {
    checker().eval(spec, SUM, 12).unwrap_or_else(|_| panic!("the spec is valid")).remove(0).value
}

fn plane(folder: &Path) {
    let path =
        spec(folder, "plane", "dim = 2\nc = '1 + 30*x1*x2 + 10*x1^2'", &format!("abs({SUM} - 461.838306575) < 4e-7"));
    let out = folder.join("certificates");
    assert!(checker().out(&out).check([&path]).is_success());
    let file = walkdir::WalkDir::new(&out).into_iter().flatten().find(|entry| entry.file_name() == "sum.json");
    let text = std::fs::read_to_string(file.expect("there is a certificate").path()).expect("it is readable");
    let certificate: Value = serde_json::from_str(&text).expect("it is JSON");
    let block = &certificate["argument"]["objects"][0]["evidence"]["eig"]["box"]["blocks"][0];
    let numbers = |list: &Value| Vec::from_iter(list.as_array().into_iter().flatten().filter_map(Value::as_f64));
    let length = numbers(&block["modes"]["shape"]).into_iter().fold(f64::INFINITY, f64::min) as usize;
    let bounds = block["bounds"].as_object().into_iter().flatten().map(|(_, ends)| numbers(ends));
    // The bounds leave out the constant 1 of `c`.
    let widest = bounds.map(|ends| (ends[1] - ends[0]) / (ends[0] + 1.0)).fold(0.0, f64::max);
    let sum: f64 = galerkin(length).self_adjoint_eigenvalues(Side::Lower).expect("it converges")[..6].iter().sum();

    let [pairs, values, enclosed, checked, replayed] = race(
        ROUNDS,
        [
            &|| drop(black_box(galerkin(length).self_adjoint_eigen(Side::Lower))),
            &|| drop(black_box(galerkin(length).self_adjoint_eigenvalues(Side::Lower))),
            &|| drop(black_box(enclose(&path))),
            &|| assert!(checker().check([&path]).is_success()),
            &|| assert!(checker().verify([&out]).is_success()),
        ],
    );
    println!("Six eigenvalues on the square, {length} x {length} basis, best of {ROUNDS}");
    println!("Galerkin, unverified  {pairs:7.2} ms  sum {sum:.9}; {values:.2} ms without the vectors");
    println!("eval    {enclosed:7.2} ms  {:.1} x  sum {}, widest {widest:.2e}", enclosed / pairs, enclose(&path));
    println!("check   {checked:7.2} ms  {:.1} x", checked / pairs);
    println!("verify  {replayed:7.2} ms  {:.1} x", replayed / pairs);
}

/// Every axis has its own `c`, so no work is shared between them.
fn separable(folder: &Path) {
    let [small, large] = [10, 100].map(|d| {
        let c = format!("1 + sum(j*x[j]^2, j in 1..{d})");
        spec(folder, &format!("separable{d}"), &format!("dim = {d}\na = '1 + 0.3*sin(pi*x[i])'\nc = '{c}'"), "0 < 1")
    });
    let [ten, hundred] = race(ROUNDS / 4, [&|| drop(black_box(enclose(&small))), &|| drop(black_box(enclose(&large)))]);
    println!("\nSix eigenvalues, separable, best of {}", ROUNDS / 4);
    println!("d = 10   {ten:7.1} ms          sum {}", enclose(&small));
    println!("d = 100  {hundred:7.1} ms  {:4.1} x  sum {}", hundred / ten, enclose(&large));
}

fn main() {
    faer::set_global_parallelism(Par::Seq);
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    plane(folder.path());
    separable(folder.path());
}
