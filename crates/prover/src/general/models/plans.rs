//! The sizes and families of the models to try, and their order.

use kernel::Claim;
use kernel::formula::{Op, Term};

use crate::general::lowering::{MAX_WRITTEN, has_large_matrix, size};
use crate::general::{distinct, is_fold, parts};

/// How the elements of a sequence, or the entries of a long vector, are given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// The first few are free, and the rest are 0.
    ThenZero,
    /// The first few are free, and the rest are equal.
    ThenConstant,
    /// All are equal. A function is half the squared length, a map is the identity, and a set is a point.
    Constant,
    /// The first few are free, and each vector lies on an axis of its own.
    Sparse,
    /// A recurrence that is assumed as an inequality holds as an equation.
    Extreme,
    Geometric,
    /// Like a negative power of the index.
    Harmonic,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub(super) dimension: u32,
    /// The one space, if any, whose dimension is larger by 1.
    pub(super) wider: Option<usize>,
    /// How far the other integers lie above their least values. If there are two, the last integer takes the second.
    pub(super) lengths: [i64; 2],
    /// The last sequence may have a family of its own.
    pub(super) families: [Family; 2],
    pub(super) is_diagonal: bool,
}

impl Plan {
    /// The dimension, or the length if that is larger.
    pub fn size(&self) -> i64 {
        self.lengths[0].max(self.dimension.into())
    }

    /// Every size up to this one has been tried before.
    pub fn tried_below(&self) -> i64 {
        self.size().min(3) - i64::from(self.size() <= 3)
    }

    pub fn halfway_from(&self, smaller: i64) -> Option<Plan> {
        let size = Some(smaller.midpoint(self.size())).filter(|size| *size > smaller)?;
        Some(match self.size() == self.lengths[0] {
            true => Plan { lengths: self.lengths.map(|length| length.min(size)), ..self.clone() },
            false => Plan { dimension: size as u32, ..self.clone() },
        })
    }
}

pub fn is_shortened(claim: &Claim) -> bool {
    has_large_matrix(claim.variables.iter().map(|variable| &variable.term))
}

/// The plans for each level of effort, the smallest first. Plans that make no difference to the claim are left out.
pub fn plans(claim: &Claim, level: usize) -> Vec<Plan> {
    use Family::*;
    let sorts = || claim.variables.iter().map(|variable| variable.term.sort());
    let sequences = sorts().filter(|sort| sort.signature().is_some()).count();
    let has_matrices = sorts().any(|sort| sort.spaces().is_some() && sort.column().is_none());
    let counts_entries = parts(&claim.hypotheses, is_fold(kernel::formula::Fold::Sum))
        .iter()
        .filter_map(Term::opened)
        .any(|(_, body)| {
            *body.op() == Op::If && !parts([&body.args()[0]], |test| test.as_equation().is_some()).is_empty()
        });
    let has_classes = !parts(&claim.hypotheses, |known| known.as_property().is_some()).is_empty();
    let is_dimension = |variable: &Term| {
        claim.spaces.iter().any(|space| space.dimension.as_ref().is_some_and(|size| size.contains(variable)))
    };
    let integers =
        claim.variables.iter().filter(|variable| variable.term.is_integer() && !is_dimension(&variable.term)).count();
    let (dimensions, lengths): (&[u32], &[i64]) = match level {
        0 => (&[1, 2, 3, 256], &[0, 1, 2, 3, 40]),
        1 => (&[1, 2, 3, 4, 16, 1024, 20_000], &[0, 1, 2, 3, 5, 12, 200]),
        _ => (&[1, 2, 3, 4, 6, 8, 32, 2000, 1_000_000], &[0, 1, 2, 4, 8, 24, 100, 2000]),
    };
    let mut plans = Vec::new();
    for (&dimension, &length) in
        dimensions.iter().flat_map(|dimension| lengths.iter().map(move |length| (dimension, length)))
    {
        let (dimension, length) = (
            if claim.spaces.is_empty() && !is_shortened(claim) { 1 } else { dimension },
            if integers > 0 { length } else { 0 },
        );
        let is_wide = dimension as usize > MAX_WRITTEN
            || (!has_matrices && sorts().filter_map(|sort| size(sort.column()?)).any(|size| size > MAX_WRITTEN));
        let is_long = length > 5 || is_wide;
        let families: &[[Family; 2]] = match (sequences, is_long) {
            (0, _) if !is_wide && counts_entries && dimension <= 3 => &[[ThenZero; 2], [Sparse; 2]],
            (0, _) if !is_wide => &[[ThenZero; 2]],
            (2.., false) if has_classes && length == 0 => {
                &[[Constant; 2], [ThenZero; 2], [ThenConstant; 2], [ThenConstant, ThenZero], [Geometric; 2]]
            }
            (_, false) => &[
                [ThenZero; 2],
                [ThenConstant; 2],
                [ThenConstant, ThenZero],
                [Extreme, ThenZero],
                [Extreme, ThenConstant],
                [Geometric; 2],
            ],
            (0, true) => &[[ThenConstant; 2], [Harmonic; 2], [Geometric; 2]],
            (_, true) => {
                &[[ThenConstant; 2], [Extreme, ThenConstant], [Geometric; 2], [Harmonic; 2], [Extreme, Harmonic]]
            }
        };
        if (has_matrices && dimension > 3) || (dimension > 2 && length > 3 && integers > 0) {
            continue;
        }
        for (families, is_diagonal, last) in families.iter().flat_map(|families| {
            [(true, length), (false, length), (true, 0), (true, length + 1)]
                .map(|(is_diagonal, last)| (families, is_diagonal, last))
        }) {
            let unequal = if claim.spaces.len() > 1 && dimension <= 2 { claim.spaces.len().min(3) } else { 0 };
            plans.extend([None].into_iter().chain((0..unequal).map(Some)).map(|wider| Plan {
                dimension,
                wider,
                lengths: [length, if integers > 1 { last } else { length }],
                families: [families[0], families[usize::from(sequences > 1)]],
                is_diagonal: is_diagonal && has_matrices && (dimension > 1 || claim.spaces.is_empty()),
            }));
        }
    }
    plans.sort_by_key(|plan| (i64::from(plan.dimension.min(5)) + plan.lengths[0].min(5), plan.wider.is_some()));
    distinct(plans)
}
