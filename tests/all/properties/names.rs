//! Renaming a bound name, or writing a `let` out, never changes a verdict. Either may only turn it into a refusal.
//!
//! Few names go round, so binders often meet a definition that uses theirs.

use super::{Dice, seeds};
use crate::project::Project;

/// `j` is swept, `k` is a `let`, and `e` is built in.
const NAMES: [&str; 3] = ["j", "k", "e"];
const LETS: usize = 3;

#[derive(Clone)]
enum Formula {
    Number(usize),
    Name(&'static str),
    /// One of the definitions before this one.
    Let(usize),
    Binary(&'static str, Box<[Formula; 2]>),
    /// The form, the name that it binds, and its body.
    Binder(usize, &'static str, Box<Formula>),
}

fn formula(dice: &mut Dice, depth: usize, lets: usize) -> Formula {
    match dice.below(if depth == 0 { 4 } else { 9 }) {
        0 => Formula::Number(1 + dice.below(3)),
        2 | 3 if lets > 0 => Formula::Let(dice.below(lets)),
        1..=3 => Formula::Name(dice.pick(&NAMES)),
        4 | 5 => Formula::Binary(dice.pick(&["+", "-", "*"]), [(); 2].map(|()| formula(dice, depth - 1, lets)).into()),
        _ => Formula::Binder(dice.below(4), dice.pick(&NAMES), formula(dice, depth - 1, lets).into()),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    AsItIs,
    /// Each binder gets a name of its own.
    Renamed,
    /// Each `let` is replaced by its text, as a reader would do it.
    Inlined,
}

struct Writer<'a> {
    style: Style,
    lets: &'a [Formula],
    /// The functions and sequences that the binders have needed.
    entries: Vec<String>,
    binders: usize,
}

impl Writer<'_> {
    /// `bound` has each name in scope, with how it is written.
    fn write(&mut self, formula: &Formula, bound: &[(&'static str, String)]) -> String {
        match formula {
            Formula::Number(value) => value.to_string(),
            Formula::Name(name) => {
                let written = bound.iter().rev().find(|(known, _)| known == name).map_or(*name, |(_, written)| written);
                format!("floor({written})")
            }
            Formula::Let(index) if self.style == Style::Inlined => self.write(&self.lets[*index], bound),
            Formula::Let(index) => format!("c{index}"),
            Formula::Binary(symbol, sides) => {
                format!("({} {symbol} {})", self.write(&sides[0], bound), self.write(&sides[1], bound))
            }
            Formula::Binder(form, name, body) => {
                self.binders += 1;
                let number = self.binders;
                let own = if self.style == Style::Renamed { format!("b{number}") } else { name.to_string() };
                // The body of a definition sees none of the names that are bound where it is used.
                let outer = if *form < 2 { bound } else { &[] };
                let body = self.write(body, &[outer, &[(*name, own.clone())]].concat());
                match form {
                    0 => format!("sum({body}, {own} in 3..4)"),
                    1 => format!("prod({body}, {own} in 3..3)"),
                    2 => {
                        self.entries.push(format!("g{number}({own}) = {body}"));
                        format!("g{number}(4)")
                    }
                    _ => {
                        self.entries.push(format!("t{number}[3] = 0"));
                        self.entries.push(format!("t{number}[{own} + 1] = t{number}[{own}] + {body}"));
                        format!("t{number}[5]")
                    }
                }
            }
        }
    }
}

/// Verdicts that pin the value down modulo 7, or `None` if the spec is refused as reading two ways. Also the spec.
fn verdicts(lets: &[Formula], value: &Formula, style: Style) -> (Option<Vec<String>>, String) {
    let mut writer = Writer { style, lets, entries: vec!["k = 7".into()], binders: 0 };
    let value = writer.write(value, &[]);
    for (index, body) in lets.iter().enumerate().filter(|_| style != Style::Inlined) {
        let body = writer.write(body, &[]);
        writer.entries.push(format!("c{index} = {body}"));
    }
    let check = "[check.a]\nsweep = ['j in {11}', 'r in 1..6']";
    let spec = format!("{check}\nlet = {:?}\nclaim = 'mod({value}, 7) < r'", writer.entries);
    let document = Project::new(&spec).run("check spec.toml --format json").json();
    if let Some(error) = document["errors"].get(0) {
        assert!(error["message"].as_str().unwrap().contains("reads two ways"), "{error}\n{spec}");
        return (None, spec);
    }
    let results = document["results"].as_array().unwrap().iter();
    (Some(results.map(|result| result["verdict"].as_str().unwrap().to_owned()).collect()), spec)
}

#[test]
fn renaming_and_inlining_keep_the_verdict() {
    let (mut refused, mut compared) = (0, 0);
    for seed in seeds(150) {
        let dice = &mut Dice::new(seed);
        let lets = Vec::from_iter((0..LETS).map(|earlier| formula(dice, 1, earlier)));
        let value = formula(dice, 3, LETS);
        let (renamed, spec) = verdicts(&lets, &value, Style::Renamed);
        assert!(renamed.as_ref().is_some_and(|verdicts| !verdicts.contains(&"undecided".into())), "{spec}");
        let (given, spec) = verdicts(&lets, &value, Style::AsItIs);
        if given.is_none() {
            refused += 1;
            continue;
        }
        compared += 1;
        assert_eq!(given, renamed, "{spec}");
        let (inlined, other) = verdicts(&lets, &value, Style::Inlined);
        assert_eq!(given, inlined, "{spec}\n{other}");
    }
    assert!(refused >= 15 && compared >= 50, "{refused} refused, and {compared} compared");
}
