//! Terms inside proofs, as postfix text: `'x 1 + exp` is `exp(x + 1)`.
//! `docs/reference/certificates.md` gives the grammar.
//!
//! Unlike the formula language, this has no scopes and keeps sharing. Decoding checks that the term is well formed.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::binder::{Member, Read, Recurrence, captures_variables};
use super::display::{
    BINARY_NAMES, FOLD_NAMES, PLAIN_NAMES, RELATION_NAMES, UNARY_NAMES, name_in, named_in, plain_name,
};
use super::general::{SPATIAL_NAMES, SYMBOL_NAMES, bodies_fit, sort_of};
use super::{General, MAX_DEPTH, Op, Sort, Term};
use crate::number::{Integer, Rational, Unary};

/// Indices and lags of sequences stay far from overflow.
pub(super) const MAX_SEQUENCE_OFFSET: i64 = 1 << 20;
const MAX_NUMBER_LENGTH: usize = 1 << 20;

#[derive(Default)]
struct Encoder {
    tokens: Vec<String>,
    /// The position of the token that completed each compound term.
    written: FxHashMap<Term, usize>,
}

impl Encoder {
    fn write(&mut self, term: &Term) {
        if let Some(position) = self.written.get(term) {
            return self.tokens.push(format!("@{position}"));
        }
        term.args().iter().for_each(|arg| self.write(arg));
        let count = term.args().len();
        let token = match term.op() {
            Op::Number(value) => value.to_string(),
            Op::Variable { name, integer } => format!("{}{name}", if *integer { "%" } else { "'" }),
            Op::Quantity { object, name } => format!("quantity:{count}:{object}:{name}"),
            Op::Fold(fold, body) => {
                self.write(body);
                format!("{}:{count}", name_in(&FOLD_NAMES, fold))
            }
            Op::Element(system, wanted) => {
                system.bodies().for_each(|body| self.write(body));
                let members: Vec<String> = system.members.iter().map(encode_member).collect();
                format!("element:{count}:{wanted}:{}", members.join(":"))
            }
            Op::General(general) => match general {
                General::Variable { name, sort, total } => {
                    format!("{}:{sort}:{name}", if *total { "var" } else { "partial" })
                }
                General::Parameter(index, sort) => format!("parameter:{sort}:{index}"),
                General::Lambda(sort, body) => {
                    self.write(body);
                    format!("lambda:{sort}:{count}")
                }
                General::Property(name) => format!("property:{name}:{count}"),
                General::Extension(name) => format!("extension:{name}:{count}"),
                General::Zero(..) => format!("zero:{}", term.sort()),
                General::In(space, _) => format!("{}:{space}:{count}", plain_name(term.op())),
                General::Symbol(_) => format!("{}:{count}", plain_name(term.op())),
            },
            Op::Defined => "defined:1".into(),
            op => plain_name(op),
        };
        if count > 0 {
            self.written.insert(term.clone(), self.tokens.len());
        }
        self.tokens.push(token);
    }
}

fn encode_member(member: &Member) -> String {
    let reads: String = member.reads.iter().map(|read| format!(",{},{}", read.member, read.lag)).collect();
    format!("{},{},{}{reads}", member.name, member.first, member.bases.len())
}

#[derive(Default)]
struct Decoder {
    stack: Vec<Term>,
    made: Vec<Term>,
}

impl Decoder {
    fn pop(&mut self, count: usize) -> Option<Vec<Term>> {
        Some(self.stack.split_off(self.stack.len().checked_sub(count)?))
    }

    /// An operation on the last `count` terms. One with a body is kept as it stands.
    fn applied(&mut self, op: Op, count: usize) -> Option<Term> {
        let args = self.pop(count).filter(|args| sort_of(&op, args).is_some() && bodies_fit(&op, args))?;
        if op.bodies().is_empty() {
            return Some(Term::apply(op, args));
        }
        // A function that captured another could double in size with each token when it is applied.
        let is_plain = matches!(op, Op::Element(..)) || captures_variables(&op, &args);
        Some(Term::intern(op, args)).filter(|term| is_plain || !term.is_general())
    }

    fn token(&mut self, token: &str) -> Option<Term> {
        let rest = token.get(1..).unwrap_or_default();
        let fields: Vec<&str> = token.split(':').collect();
        match (token.chars().next()?, fields.as_slice()) {
            ('@', _) => self.made.get(rest.parse::<usize>().ok()?).cloned(),
            // Names with `#` are reserved for fresh variables.
            (sort @ ('\'' | '%'), _) => (!rest.contains('#')).then(|| Term::variable(rest, sort == '%')),
            ('$', _) => Some(Term::intern(Op::Parameter(rest.parse().ok()?), Vec::new())),
            ('0'..='9' | '-', _) if token != "-" => decode_number(token).map(Term::number),
            (_, ["quantity", count, object, name]) => {
                self.applied(Op::Quantity { object: (*object).into(), name: (*name).into() }, count.parse().ok()?)
            }
            (_, ["element", count, wanted, members @ ..]) => {
                self.element(count.parse().ok()?, wanted.parse().ok()?, members)
            }
            (_, [kind @ ("var" | "partial"), sort, name]) if !name.contains('#') => {
                let variable =
                    General::Variable { name: (*name).into(), sort: sort.parse().ok()?, total: *kind == "var" };
                self.applied(Op::General(variable), 0)
            }
            (_, ["parameter", sort, index]) => {
                self.applied(Op::General(General::Parameter(index.parse().ok()?, sort.parse().ok()?)), 0)
            }
            (_, ["lambda", sort, count]) => {
                let lambda = General::Lambda(sort.parse().ok()?, self.stack.pop()?);
                self.applied(Op::General(lambda), count.parse().ok()?)
            }
            // The bare `defined` of format 1 is written out again, which repeats the conditions on the arguments.
            (_, ["defined", "1"]) => {
                let args = self.pop(1).filter(|args| sort_of(&Op::Defined, args).is_some())?;
                // Only what has no formula for its domain may stand inside.
                let whole = args[0].defined();
                Some(Term::intern(Op::Defined, args)).filter(|opaque| whole.contains(opaque))
            }
            (_, ["property", name, count]) => Term::property(name, &Vec::from_iter(&self.pop(count.parse().ok()?)?)),
            (_, ["extension", name, count]) => Term::extension(name, self.pop(count.parse().ok()?)?),
            (_, ["zero", sort]) => {
                let (rows, columns) = sort.parse::<Sort>().ok()?.spaces()?;
                self.applied(Op::General(General::Zero(rows, columns)), 0)
            }
            (_, [name, space, count]) => self.applied(
                Op::General(General::In(space.parse().ok()?, named_in(&SPATIAL_NAMES, name)?)),
                count.parse().ok()?,
            ),
            (_, [name, count]) => {
                let op = match named_in(&SYMBOL_NAMES, name) {
                    Some(symbol) => Op::General(General::Symbol(symbol)),
                    None => Op::Fold(named_in(&FOLD_NAMES, name)?, self.stack.pop()?),
                };
                self.applied(op, count.parse().ok()?)
            }
            _ => self.operation(token),
        }
    }

    fn operation(&mut self, token: &str) -> Option<Term> {
        let op = (PLAIN_NAMES.iter().find(|(name, _)| *name == token).map(|(_, op)| op.clone()))
            .or_else(|| named_in(&UNARY_NAMES, token).map(Op::Unary))
            .or_else(|| named_in(&BINARY_NAMES, token).map(Op::Binary))
            .or_else(|| named_in(&RELATION_NAMES, token).map(Op::Compare))
            .or_else(|| Some(Op::Unary(Unary::Polygamma(token.strip_prefix("polygamma")?.parse().ok()?))))?;
        let count = match op {
            Op::Pi | Op::Undefined | Op::Unknown | Op::Truth(_) => 0,
            Op::Neg | Op::Unary(_) | Op::IsInteger | Op::Defined | Op::Not | Op::Holds => 1,
            Op::If => 3,
            _ => 2,
        };
        self.applied(op, count)
    }

    fn element(&mut self, count: usize, wanted: usize, headers: &[&str]) -> Option<Term> {
        let mut members = Vec::new();
        for (position, header) in headers.iter().enumerate().rev() {
            let (name, numbers) = header.split_once(',')?;
            let small =
                |text: &str| text.parse::<i64>().ok().filter(|n| n.unsigned_abs() <= MAX_SEQUENCE_OFFSET as u64);
            let numbers: Vec<i64> = numbers.split(',').map(small).collect::<Option<_>>()?;
            let [first, bases, reads @ ..] = numbers.as_slice() else { return None };
            let read = |pair: &[i64]| {
                let read = Read { member: usize::try_from(pair[0]).ok()?, lag: u32::try_from(*pair.get(1)?).ok()? };
                (read.member < if read.lag == 0 { position } else { headers.len() }).then_some(read)
            };
            let reads: Vec<Read> = reads.chunks(2).map(read).collect::<Option<_>>()?;
            let (step, bases) = (self.stack.pop()?, self.pop(usize::try_from(*bases).ok()?)?);
            members.insert(0, Member { name: name.into(), first: *first, bases, step, reads });
        }
        self.applied(Op::Element(Arc::new(Recurrence { members }), wanted), count)
    }
}

fn decode_number(token: &str) -> Option<Rational> {
    let (numerator, denominator) = token.split_once('/').unwrap_or((token, "1"));
    let integer = |text: &str| text.parse::<Integer>().ok().filter(|_| text.len() <= MAX_NUMBER_LENGTH);
    let denominator = integer(denominator).filter(|value| *value > Integer::ZERO)?;
    Some(Rational::from_parts_signed(integer(numerator)?, denominator))
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum MalformedTerm {
    #[error("malformed term at `{0}`")]
    At(String),
    #[error("malformed term: it is not one complete formula")]
    Incomplete,
}

impl Term {
    pub fn encode(&self) -> String {
        let mut encoder = Encoder::default();
        encoder.write(self);
        encoder.tokens.join(" ")
    }

    pub fn decode(text: &str) -> Result<Term, MalformedTerm> {
        let mut decoder = Decoder::default();
        for token in text.split(' ') {
            let term = decoder.token(token).filter(|term| term.depth() <= MAX_DEPTH && term.has_few_binders());
            let term = term.ok_or_else(|| MalformedTerm::At(token[..token.floor_char_boundary(40)].into()))?;
            decoder.made.push(term.clone());
            decoder.stack.push(term);
        }
        match decoder.stack.as_slice() {
            [term] if term.is_spellable() => Ok(term.clone()),
            _ => Err(MalformedTerm::Incomplete),
        }
    }
}

impl Serialize for Term {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.encode())
    }
}

impl<'de> Deserialize<'de> for Term {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Term, D::Error> {
        Term::decode(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
