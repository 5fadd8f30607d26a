//! The kernel's handling of random terms agrees with their meaning in a model.

use lemmacheck_kernel::formula::expansion::Expansion;
use lemmacheck_kernel::formula::{Meter, Term};
use lemmacheck_kernel::{Problem, Statement, library};

use crate::draw::Draw;
use crate::model::Model;
use crate::seeds::seeds;

/// The letters `N`, `V`, `M` and `C` stand for a number, a vector, a matrix and a condition. Each has its leaves and
/// its compound forms.
const GRAMMAR: [(char, &str, &str); 4] = [
    (
        'N',
        "t; n; 2; f(n); x[n]; A[1, n]",
        "(N + N); (N*N); (1/N); dot(V, V); norm(V); norm(V)^2; norm(M); trace(M); (V)[1]; if(C, N, N); \
         sum(N*f(k), k in 1..n); max(dot(V, k*y), k in 1..n); norm(V, 1); norm(V)^3; dot(M*M*V, V); trace(M*M*M)",
    ),
    ('V', "x; y; A[n]", "(V + V); (V - V); (N*V); (M*V); (M*V); if(C, V, V); sum(k*V, k in 1..n)"),
    (
        'M',
        "A; B; (A^0)",
        "(M + M); (M - M); (M*M); (M*M); (N*M); transpose(M); transpose(M*M); outer(V, V); inv(A); inv(A - B); (A^n); exp(B); if(C, M, M)",
    ),
    ('C', "t > 0; n >= 1", "N <= N; V == V; M == M; (C and C); (C or C); all(k*N >= 0, k in 1..n); defined(M)"),
];

fn formula(letter: char, depth: u32, draw: &mut Draw) -> String {
    let Some((_, leaves, forms)) = GRAMMAR.iter().find(|(known, ..)| *known == letter) else { return letter.into() };
    let choices = if depth == 0 || draw.below(5) == 0 { leaves } else { forms };
    draw.pick(choices.split("; ")).unwrap().chars().map(|part| formula(part, depth.saturating_sub(1), draw)).collect()
}

fn problem(size: &str) -> Problem {
    let (vectors, matrices) = (format!("x, y in R^{size}"), format!("A, B in R^({size}, {size})"));
    let vars = ["d in 1..", "n in Z", "t in R", "f: R -> partial(R)", &vectors, &matrices].map(String::from).into();
    library::parse(&Statement { vars, claim: "t > 0".into(), ..Default::default() }).unwrap()
}

/// Gives each of some random terms, with its text and some models, to a test. The dimension is open or 2.
fn for_terms(mut test: impl FnMut(&str, &Term, &[Model])) {
    for seed in seeds(4) {
        let (mut draw, problem) = (Draw::new(seed), problem(if seed % 2 == 0 { "d" } else { "2" }));
        let models = Vec::from_iter((0..12).map(|_| draw.model(problem.claim())));
        for (letter, ..) in GRAMMAR.iter().cycle().take(200) {
            let text = formula(*letter, 3, &mut draw);
            test(&text, &problem.formula(&text).unwrap_or_else(|error| panic!("{text}: {error:?}")), &models);
        }
    }
}

#[test]
fn the_condition_of_definedness_holds_just_where_there_is_a_value() {
    let mut outcomes = [0; 2];
    for_terms(|text, term, models| {
        let defined = term.defined();
        for model in models {
            let has_value = model.value(term).is_some();
            assert_eq!(model.value(&defined).map(|value| value.truth()), Some(has_value), "{text} in {model:?}");
            outcomes[usize::from(has_value)] += 1;
        }
    });
    assert!(outcomes.iter().all(|count| *count > 500), "{outcomes:?}");
}

#[test]
fn an_expansion_has_the_value_of_its_term() {
    let mut compared = 0;
    for_terms(|text, term, models| {
        for coordinates in [false, true] {
            let Ok(expanded) = Expansion::new(coordinates, &Meter::new(1 << 22, None)).term(term) else { continue };
            for model in models.iter().filter(|_| expanded != *term) {
                let Some(value) = model.value(term) else { continue };
                let other = model.value(&expanded).unwrap_or_else(|| panic!("{text} loses its value in {model:?}"));
                let agree = match term.is_condition() {
                    true => value.truth() == other.truth(),
                    false => (value.matrix() - other.matrix()).amax() <= 1e-6 * (1.0 + value.matrix().amax()),
                };
                assert!(agree, "{text} is {value:?}, and {expanded} is {other:?}, in {model:?}");
                compared += 1;
            }
        }
    });
    assert!(compared > 2000, "{compared}");
}

#[test]
fn a_term_and_its_definedness_are_read_back_from_their_encoding() {
    let round_trip = |term: &Term| {
        for term in [term.clone(), term.defined(), term.defined().defined()] {
            assert_eq!(Term::decode(&term.encode()), Ok(term));
        }
    };
    for_terms(|_, term, _| {
        round_trip(term);
        // The same inside a function of each variable that can be an argument.
        for variable in term.variables() {
            let bodies = [term.clone(), term.defined()].into_iter();
            bodies.filter_map(|body| Term::lambda(std::slice::from_ref(&variable), &body)).for_each(|f| round_trip(&f));
        }
    });
    for fact in library::FACTS.iter().chain(&*library::DEFINITIONS).chain(&*library::EXTENSIONS) {
        let claim = fact.problem().claim();
        claim.hypotheses.iter().chain([&claim.conclusion]).for_each(round_trip);
    }
}
