//! Multiplies vectors and matrices out, by linearity and adjoints alone. Matrices never commute.
//!
//! A term's expansion is defined and equal to it wherever it is defined and the equations that were given hold. Where
//! a part has no normal form, it is left as it is.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::algebra::{Algebra, Fraction, Knowledge, Obstacle, optional, rewritable};
use super::evaluate::NoEnvironment;
use super::{Exhausted, Fold, General, Meter, Op, Sort, Space, Spatial, Symbol, Term};
use crate::number::{Binary, Rational, Signs};

/// A product of letters, each an atom or the transpose of one. The empty word is the identity.
pub type Word = Vec<Term>;
/// A linear combination of words, with no zero coefficient.
pub type Form = BTreeMap<Word, Fraction>;

const MAX_WORD: usize = 2048;
/// A space of a higher dimension is not written in coordinates.
const MAX_COORDINATES: u32 = 64;

pub struct Expansion<'m> {
    meter: &'m Meter,
    /// Empty, so that the result depends on no hypothesis but the equations.
    knowledge: Knowledge,
    /// Whether matrices of a small fixed size are written as combinations of basis vectors.
    coordinates: bool,
    /// What the equations put in place of atoms, and of longer or transposed words.
    values: FxHashMap<Term, Term>,
    assumed: Vec<Term>,
    rules: Vec<(Word, Form)>,
    /// The atoms whose values are being expanded. Inside its own value, an atom stays.
    active: FxHashSet<Term>,
    terms: FxHashMap<Term, Term>,
    forms: FxHashMap<Term, Form>,
}

fn transposed(word: &[Term]) -> Word {
    word.iter().rev().map(Term::transposed).collect()
}

fn single(word: Word) -> Form {
    Form::from([(word, Fraction::one())])
}

/// The product of the letters, of which there is at least one.
pub fn product(word: &[Term]) -> Option<Term> {
    word.iter().rev().cloned().reduce(|rest, letter| letter * rest)
}

/// A form as a term of the same sort as `like`.
pub fn combination(form: &Form, like: &Term) -> Term {
    let identity = || Term::identity(like.sort().square().unwrap_or(Space::Line));
    let parts = form.iter().map(|(word, coefficient)| coefficient.to_term() * product(word).unwrap_or_else(identity));
    if form.is_empty() { like.zero_like() } else { Term::sum(parts) }
}

/// Whether the words are made of distinct basis vectors, and so are independent.
fn is_explicit(form: &Form) -> bool {
    let is_basis =
        |letter: &Term| letter.as_spatial() == Some(Spatial::Basis) && letter.args()[0].as_number().is_some();
    form.keys()
        .all(|word| !word.is_empty() && word.iter().all(|letter| is_basis(letter) || is_basis(&letter.transposed())))
}

impl<'m> Expansion<'m> {
    pub fn new(coordinates: bool, meter: &'m Meter) -> Self {
        let (knowledge, values, assumed, rules, active, terms, forms) = Default::default();
        Expansion { meter, knowledge, coordinates, values, assumed, rules, active, terms, forms }
    }

    pub fn algebra(&mut self) -> Algebra<'_> {
        Algebra::new(&mut self.knowledge, &NoEnvironment, self.meter)
    }

    /// From now on, takes the branches of vectors and matrices on which the condition is true.
    pub fn assume(&mut self, condition: &Term) -> Result<(), Exhausted> {
        let expanded = self.term(condition)?;
        self.assumed.push(expanded);
        (self.terms, self.forms) = Default::default();
        Ok(())
    }

    /// From now on, puts `right` in place of `left`, if that is one atom or one word. They must be defined and equal.
    pub fn learn(&mut self, left: &Term, right: &Term) -> Result<(), Obstacle> {
        let is_atom = |term: &Term| {
            term.is_opaque()
                && !matches!(term.op(), Op::Neg | Op::Add | Op::Sub | Op::Mul)
                && term.arguments_of(Symbol::Transpose).is_none()
        };
        let atom = if left.is_number() {
            self.term(left)?
        } else if is_atom(left) {
            self.with_expanded_args(left)?
        } else {
            left.clone()
        };
        if is_atom(&atom) {
            self.values.insert(atom, right.clone());
        } else if !left.is_number() {
            let own = self.form(left)?;
            self.add_rule(&own, right)?;
            // An equation between matrices also holds between their transposes.
            if let [(word, coefficient)] = Vec::from_iter(own).as_slice() {
                let flipped = self.rewritten(transposed(word))?;
                if let Some(size) =
                    coefficient.as_constant().filter(|_| flipped.keys().all(|own| own.len() == word.len()))
                {
                    self.add_rule(&flipped, &(Term::number(Rational::ONE / size) * right.transposed()))?;
                }
            }
        }
        (self.terms, self.forms) = Default::default();
        Ok(())
    }

    /// Reads an equation as a rule, if its left side is a constant multiple of a word.
    fn add_rule(&mut self, left: &Form, right: &Term) -> Result<(), Obstacle> {
        let right = self.form(right)?;
        if let [(word, coefficient)] = Vec::from_iter(left)[..]
            && let Some(size) = coefficient.as_constant().filter(|_| !word.is_empty() && *left != right)
        {
            let solved = right.into_iter().map(|(word, own)| (word, own.scaled(&(Rational::ONE / &size))));
            self.rules.push((word.clone(), solved.collect()));
            (self.terms, self.forms) = Default::default();
        }
        Ok(())
    }

    /// The expansion of a term of any sort.
    pub fn term(&mut self, term: &Term) -> Result<Term, Exhausted> {
        if !term.is_general() || term.is_uncertain() {
            return Ok(term.clone());
        } else if let Some(known) = self.terms.get(term) {
            return Ok(known.clone());
        }
        self.meter.charge(200)?;
        let expanded = optional(self.term_by_operation(term))?.unwrap_or_else(|| term.clone());
        self.terms.insert(term.clone(), expanded.clone());
        Ok(expanded)
    }

    /// The normal form of a number's expansion.
    pub fn fraction(&mut self, number: &Term) -> Result<Fraction, Obstacle> {
        let expanded = self.term(number)?;
        Ok(Fraction::clone(&*self.algebra().normal(&expanded)?))
    }

    fn canonical(&mut self, term: &Term) -> Result<Term, Exhausted> {
        let simple = if term.is_number() { optional(self.fraction(term))? } else { None };
        simple.map_or_else(|| self.term(term), |fraction| Ok(fraction.to_term()))
    }

    fn term_by_operation(&mut self, term: &Term) -> Result<Term, Obstacle> {
        Ok(match (term.op(), term.args()) {
            _ if term.sort().signature().is_some() => term.clone(),
            _ if !term.is_number() && !term.is_condition() => combination(&self.form(term)?, term),
            (Op::Holds, [inner]) => self.term(&inner.defined().and(inner))?,
            (Op::If, [_, then, otherwise]) if *otherwise.op() == Op::Undefined => self.term(then)?,
            (Op::General(General::Symbol(Symbol::Same)), [a, b]) => match self.form(&(a - b))? {
                form if is_explicit(&form) => {
                    Term::all(form.values().map(|entry| entry.to_term().has_sign(Signs::ZERO)))
                }
                form => combination(&form, a).same(&a.zero_like()),
            },
            (Op::Defined, [inner]) if inner.arguments_of(Symbol::Gradient).is_some() => term.clone(),
            (Op::Defined, [inner]) if inner.is_opaque() && !matches!(inner.op(), Op::Fold(..) | Op::If) => {
                let arguments = Term::all(rewritable(inner).map(|position| inner.args()[position].defined()));
                self.term(&arguments)?.and(&self.with_expanded_args(inner)?.defined())
            }
            // These can tell where their parts are defined.
            _ if term.is_condition() && (term.is_opaque() || *term.op() == Op::Defined) => term.clone(),
            (Op::General(General::Symbol(Symbol::Dot)), [a, b]) => {
                let (a, b) = (self.form(&a.transposed())?, self.form(b)?);
                self.times(&a, &b)?.get([].as_slice()).map_or_else(Term::zero, Fraction::to_term)
            }
            (Op::Binary(Binary::Pow), [base, exponent])
                if let Some(even @ 2..) = exponent.as_small_integer()
                    && even % 2 == 0 =>
            {
                let base = self.term(base)?;
                self.even_power(&base, even)?
            }
            (Op::General(General::Symbol(Symbol::Norm)), [a]) => self.norm(a)?,
            (Op::General(General::Symbol(Symbol::Trace)), [a]) => self.trace(a)?,
            _ if term.is_opaque() => {
                let atom = self.with_expanded_args(term)?;
                self.number(atom)?
            }
            (_, args) => term.with_args(args.iter().map(|arg| self.term(arg)).collect::<Result<_, _>>()?),
        })
    }

    /// An opaque term with its arguments, and the body of a fold, in normal form.
    fn with_expanded_args(&mut self, term: &Term) -> Result<Term, Exhausted> {
        let mut args = term.args().to_vec();
        if let (Op::Fold(fold @ (Fold::Sum | Fold::Product | Fold::Maximum | Fold::Integral), _), Some((bound, body))) =
            (term.op(), term.opened())
        {
            return Ok(Term::fold(
                *fold,
                &bound,
                &self.canonical(&args[0])?,
                &self.canonical(&args[1])?,
                &self.canonical(&body)?,
            ));
        }
        for position in rewritable(term) {
            args[position] = self.canonical(&args[position])?;
        }
        Ok(term.with_args(args))
    }

    /// What `expand` makes of the atom's value, if an equation gives one.
    fn value<T, E>(&mut self, atom: &Term, expand: fn(&mut Self, &Term) -> Result<T, E>) -> Result<Option<T>, E> {
        let Some(value) = self.values.get(atom).cloned().filter(|_| self.active.insert(atom.clone())) else {
            return Ok(None);
        };
        let expanded = expand(self, &value);
        self.active.remove(atom);
        expanded.map(Some)
    }

    fn number(&mut self, atom: Term) -> Result<Term, Exhausted> {
        Ok(self.value(&atom, Self::term)?.unwrap_or(atom))
    }

    /// The power of a product, in which a vector's norm gives way to its inner product with itself.
    fn even_power(&mut self, base: &Term, exponent: i64) -> Result<Term, Exhausted> {
        self.meter.charge(200)?;
        Ok(match (base.op(), base.args()) {
            (Op::Mul | Op::Binary(Binary::Div), [a, b]) if base.is_general() => {
                base.with_args(vec![self.even_power(a, exponent)?, self.even_power(b, exponent)?])
            }
            (Op::General(General::Symbol(Symbol::Norm)), [v]) if v.sort().column().is_some() => {
                self.term(&v.dot(v))?.powi(exponent / 2)
            }
            _ => base.powi(exponent),
        })
    }

    fn norm(&mut self, matrix: &Term) -> Result<Term, Obstacle> {
        let mut form = self.form(matrix)?;
        let is_written_out = |word: &Word| matches!(&word[..], [letter] if letter.as_spatial().is_some());
        let mut size = Term::one();
        let count = form.len();
        match form.values_mut().next() {
            None => return Ok(Term::zero()),
            Some(only) if count == 1 => size = std::mem::replace(only, Fraction::one()).to_term().abs(),
            Some(first) if first.numerator.leading_coefficient() < Rational::ZERO => {
                form.values_mut().for_each(|coefficient| *coefficient = coefficient.negated());
            }
            Some(_) => {}
        }
        let inner = combination(&form, matrix);
        Ok(size
            * match () {
                _ if inner.as_spatial() == Some(Spatial::Identity) => Term::one(),
                _ if inner.sort().column().is_some() && form.keys().all(is_written_out) => {
                    self.term(&inner.dot(&inner))?.sqrt()
                }
                _ => self.number(inner.norm())?,
            })
    }

    /// The trace is linear, and the same for a product's rotations and transpose.
    fn trace(&mut self, matrix: &Term) -> Result<Term, Obstacle> {
        let space = matrix.sort().square().ok_or(Obstacle::NoNormalForm)?;
        let starts_in = |word: &Word, space| word[0].sort().spaces().is_some_and(|(rows, _)| rows == space);
        let mut parts = Vec::new();
        for (word, coefficient) in self.form(matrix)? {
            let flipped = self.rewritten(transposed(&word))?;
            let is_word = flipped.values().eq([&Fraction::one()]);
            self.meter.charge(20 * (word.len() * word.len()) as u64)?;
            let words = [&word].into_iter().chain(flipped.keys().filter(|_| is_word));
            let rotations = words.flat_map(|word| (0..word.len()).map(|at| [&word[at..], &word[..at]].concat()));
            let through =
                |space| rotations.clone().filter(|word| starts_in(word, space)).min().and_then(|word| product(&word));
            let trace = match (through(Space::Line), through(space)) {
                (Some(number), _) => self.term(&number)?,
                (None, Some(least)) => self.number(Term::symbol(Symbol::Trace, &[&least]))?,
                (None, None) => self.term(&Term::dimension(space))?,
            };
            parts.push(coefficient.to_term() * trace);
        }
        Ok(Term::sum(parts))
    }

    /// A vector or a matrix as a combination of words.
    pub fn form(&mut self, term: &Term) -> Result<Form, Obstacle> {
        if let Some(known) = self.forms.get(term) {
            self.meter.charge(50 * known.len() as u64)?;
            return Ok(known.clone());
        }
        self.meter.charge(200)?;
        let form = match (term.op(), term.args()) {
            _ if term.is_uncertain() => return Err(Obstacle::NoNormalForm),
            _ if term.is_number() => {
                let value = self.fraction(term)?;
                Form::from_iter((!value.is_zero()).then_some((Word::new(), value)))
            }
            (Op::Neg, [a]) => self.form(&(Term::number(-1) * a))?,
            (Op::Sub, [a, b]) => self.form(&(a + -b))?,
            (Op::Add, [a, b]) => {
                let mut sum = self.form(a)?;
                self.form(b)?.into_iter().try_for_each(|(word, coefficient)| self.add(&mut sum, word, &coefficient))?;
                sum
            }
            (Op::Mul, [a, b]) => {
                let (a, b) = (self.form(a)?, self.form(b)?);
                self.times(&a, &b)?
            }
            (Op::General(General::Symbol(Symbol::Transpose)), [a]) => {
                let flipped = self.form(a)?.into_iter().map(|(word, coefficient)| (transposed(&word), coefficient));
                self.times(&flipped.collect(), &single(Word::new()))?
            }
            (Op::General(General::Zero(..)), _) => Form::new(),
            (Op::If, [condition, then, otherwise]) if let Some(truth) = self.truth(condition)? => {
                self.form(if truth { then } else { otherwise })?
            }
            (Op::Fold(..), [lower, upper, ..]) if self.truth(&upper.at_least(lower))? == Some(false) => Form::new(),
            _ => match self.with_expanded_args(term)? {
                folded
                    if std::mem::discriminant(folded.op()) != std::mem::discriminant(term.op())
                        || (matches!(term.op(), Op::General(_)) && folded.op() != term.op()) =>
                {
                    self.form(&folded)?
                }
                atom => self.value(&atom, Self::form)?.map_or_else(|| self.letter(&atom), Ok)?,
            },
        };
        self.forms.insert(term.clone(), form.clone());
        Ok(form)
    }

    fn truth(&mut self, condition: &Term) -> Result<Option<bool>, Exhausted> {
        let expanded = self.term(condition)?;
        let assumed = [(true, &expanded), (false, &expanded.not())]
            .into_iter()
            .find(|(_, side)| self.assumed.contains(side))
            .map(|(truth, _)| truth);
        Ok(assumed.or(self.algebra().truth(&expanded)?))
    }

    /// An atom. In coordinates it is the sum of `(e_i^T M e_j) e_i e_j^T`.
    fn letter(&mut self, atom: &Term) -> Result<Form, Obstacle> {
        let word = Word::from_iter((atom.as_spatial() != Some(Spatial::Identity)).then(|| atom.clone()));
        let basis = |space| match space {
            Space::Line => Some(vec![Word::new()]),
            Space::Fixed(size @ ..=MAX_COORDINATES) => {
                Some((1..=size).map(|i| vec![Term::basis(space, &Term::number(i))]).collect())
            }
            _ => None,
        };
        let bases = atom.sort().spaces().and_then(|(rows, columns)| basis(rows).zip(basis(columns)));
        let Some((rows, columns)) = bases.filter(|_| self.coordinates) else {
            return self.times(&single(word), &single(Word::new()));
        };
        let mut form = Form::new();
        for (row, column) in rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column))) {
            let entry = self.times(&single([transposed(row), word.clone()].concat()), &single(column.clone()))?;
            entry
                .values()
                .try_for_each(|entry| self.add(&mut form, [row.clone(), transposed(column)].concat(), entry))?;
        }
        Ok(form)
    }

    fn add(&mut self, sum: &mut Form, word: Word, coefficient: &Fraction) -> Result<(), Obstacle> {
        let total = self.algebra().add(&sum.remove(&word).unwrap_or_default(), coefficient)?;
        sum.extend((!total.is_zero()).then_some((word, total)));
        Ok(())
    }

    /// The product of two forms. Each part of a word that leads from the line back to it becomes a coefficient.
    pub fn times(&mut self, a: &Form, b: &Form) -> Result<Form, Obstacle> {
        let ends = |letter: &Term| letter.sort().spaces().unwrap_or((Space::Line, Space::Line));
        let mut sum = Form::new();
        for ((left, x), (right, y)) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))) {
            let outer = self.algebra().multiply(x, y)?;
            for (mut word, inner) in self.rewritten([&left[..], right].concat())? {
                let mut coefficient = self.algebra().multiply(&outer, &inner)?;
                while let Some(start) = word.iter().position(|letter| ends(letter).0 == Space::Line)
                    && let Some(length) = word[start..].iter().position(|letter| ends(letter).1 == Space::Line)
                {
                    let number = self.inner_product(word.drain(start..=start + length).collect())?;
                    coefficient = self.algebra().multiply(&coefficient, &number)?;
                }
                self.add(&mut sum, word, &coefficient)?;
            }
        }
        Ok(sum)
    }

    /// The word with the rules applied until none fits.
    fn rewritten(&mut self, word: Word) -> Result<Form, Obstacle> {
        let (mut done, mut pending) = (Form::new(), vec![(word, Fraction::one())]);
        while let Some((word, coefficient)) = pending.pop() {
            self.meter.charge(100 + 10 * (word.len() * (1 + self.rules.len())) as u64)?;
            if word.len() > MAX_WORD {
                return Err(Obstacle::NoNormalForm);
            }
            let fitting = |(left, right): &(Word, Form)| {
                word.windows(left.len()).position(|part| part == left).map(|at| (at, left.len(), right.clone()))
            };
            let Some((at, length, right)) = self.rules.iter().find_map(fitting) else {
                self.add(&mut done, word, &coefficient)?;
                continue;
            };
            for (middle, factor) in right {
                pending.push((
                    [&word[..at], &middle, &word[at + length..]].concat(),
                    self.algebra().multiply(&coefficient, &factor)?,
                ));
            }
        }
        Ok(done)
    }

    /// A word from the line to the line. It equals its transpose, and the lesser of the two stands for both.
    fn inner_product(&mut self, mut word: Word) -> Result<Fraction, Obstacle> {
        let left = word[0].transposed();
        if let ([_, right], Some(first), Some(second)) = (&word[..], left.as_spatial(), word[1].as_spatial()) {
            let (a, b) = (&left.args()[0], &right.args()[0]);
            return self.fraction(&match (first, second) {
                (Spatial::Basis, Spatial::Basis) => a.equals(b).choose(&Term::one(), &Term::zero()),
                (Spatial::Basis, _) => b.at(a),
                (_, Spatial::Basis) => a.at(b),
                _ => {
                    let (index, space) = (Term::fresh(true), left.sort().column().ok_or(Obstacle::NoNormalForm)?);
                    Term::fold(Fold::Sum, &index, &Term::one(), &Term::dimension(space), &(a.at(&index) * b.at(&index)))
                }
            });
        }
        let mut scale = Rational::ONE;
        if let [(flipped, factor)] = Vec::from_iter(&self.rewritten(transposed(&word))?)[..]
            && let Some(factor) = factor.as_constant().filter(|_| flipped.len() == word.len())
        {
            if *flipped == word && factor != scale {
                return Ok(Fraction::default());
            } else if *flipped < word {
                (word, scale) = (flipped.clone(), factor);
            }
        }
        let atom = product(&word).filter(|atom| *atom.sort() == Sort::NUMBER).ok_or(Obstacle::NoNormalForm)?;
        let value = self.number(atom)?;
        Ok(self.algebra().normal(&value)?.scaled(&scale))
    }
}
