//! The keys of an elliptic object.

use super::ellipticity::{check_ellipticity, signs};
use crate::formula::Term;
use crate::formula::elaborate::Locals;
use crate::kernel::object::{Reader, coordinates};
use crate::kernel::{Field, StatementError};
use crate::number::Signs;

const MAX_DIMENSION: i64 = 1000;

type Pairs = Vec<[Term; 2]>;

pub struct Elliptic {
    pub(super) coordinates: Vec<Term>,
    /// The two ends along each axis, or `None` for a polygon.
    pub(super) sides: Option<Pairs>,
    pub(super) a: Diffusion,
    pub(super) c: Term,
    pub(super) f: Option<Term>,
}

pub(super) enum Diffusion {
    Diagonal(Vec<Term>),
    Rows(Vec<Vec<Term>>),
}

/// A problem in one dimension, in the variable `x` from `lo` to `hi`.
pub(super) struct Segment {
    pub x: Term,
    pub lo: Term,
    pub hi: Term,
    pub a: Term,
    pub c: Term,
    /// Zero if there is none.
    pub f: Term,
}

impl Elliptic {
    pub(super) fn read(reader: &mut Reader) -> Result<Elliptic, StatementError> {
        let (dimension, sides) = read_domain(reader)?;
        let coordinates = coordinates(dimension);
        let locals = Locals::with_coordinates(&coordinates);
        let a = read_diffusion(reader, dimension, &locals)?;
        let mut optional =
            |key| reader.field(key, &[]).is_some().then(|| reader.formula(key, &[], &locals)).transpose();
        let (c, f) = (optional("c")?.unwrap_or_else(Term::zero), optional("f")?);
        let object = Elliptic { coordinates, sides, a, c, f };
        check_ellipticity(&object).map_err(|message| {
            StatementError::new(reader.place("a", &[]), message)
                .with_help("`a` must be symmetric and positive definite on the whole domain, its boundary included")
        })?;
        Ok(object)
    }

    pub(super) fn segment(&self) -> Option<Segment> {
        let ([x], [[lo, hi]]) = (&self.coordinates[..], self.sides.as_deref()?) else { return None };
        let a = match &self.a {
            Diffusion::Diagonal(entries) => &entries[0],
            Diffusion::Rows(rows) => &rows[0][0],
        };
        let f = self.f.clone().unwrap_or_else(Term::zero);
        Some(Segment { x: x.clone(), lo: lo.clone(), hi: hi.clone(), a: a.clone(), c: self.c.clone(), f })
    }
}

fn list_length(reader: &Reader, key: &str, path: &[usize]) -> Option<usize> {
    match reader.field(key, path)? {
        Field::List(entries) => Some(entries.len()),
        Field::Text(_) => None,
    }
}

/// A list of at least `least` pairs of formulas.
fn read_pairs(reader: &mut Reader, key: &str, least: usize, shape: &str) -> Result<Pairs, StatementError> {
    let misshapen =
        |reader: &Reader, path: &[usize]| StatementError::new(reader.place(key, path), format!("`{key}` is {shape}"));
    let count = list_length(reader, key, &[]).filter(|&count| count >= least).ok_or_else(|| misshapen(reader, &[]))?;
    let pair = |index| match list_length(reader, key, &[index]) {
        Some(2) => {
            let mut entry = |end| reader.formula(key, &[index, end], &Locals::default());
            Ok([entry(0)?, entry(1)?])
        }
        _ => Err(misshapen(reader, &[index])),
    };
    (0..count).map(pair).collect()
}

/// The dimension, and the sides unless the domain is a polygon.
fn read_domain(reader: &mut Reader) -> Result<(usize, Option<Pairs>), StatementError> {
    let [has_dim, has_box, has_polygon] = ["dim", "box", "polygon"].map(|key| reader.field(key, &[]).is_some());
    let refuse = |reader: &Reader, key, path: &[usize], message: String| {
        Err(StatementError::new(reader.place(key, path), message))
    };
    let stated = match has_dim.then(|| reader.formula("dim", &[], &Locals::default())).transpose()? {
        Some(term) => match term.as_small_integer() {
            Some(dimension @ 1..=MAX_DIMENSION) => Some(dimension as usize),
            _ => return refuse(reader, "dim", &[], format!("`dim` is an integer from 1 to {MAX_DIMENSION}")),
        },
        None => None,
    };
    let (dimension, sides) = match (stated, has_box, has_polygon) {
        (_, true, true) => {
            return refuse(reader, "polygon", &[], "the domain is a `box` or a `polygon`, not both".into());
        }
        (_, false, true) => {
            read_pairs(reader, "polygon", 3, "a list of at least three corners, such as [[0, 0], [1, 0], [0, 1]]")?;
            (2, None)
        }
        (_, true, false) => {
            let sides = read_pairs(reader, "box", 1, "a list of the two ends along each axis, such as [[0, 1]]")?;
            let is_empty =
                |[lo, hi]: &[Term; 2]| signs(&(hi - lo)).is_some_and(|signs| signs.within(Signs::NON_POSITIVE));
            if let Some(axis) = sides.iter().position(is_empty) {
                let [lo, hi] = &sides[axis];
                return refuse(
                    reader,
                    "box",
                    &[axis],
                    format!("this side is empty or reversed: {lo} is not below {hi}"),
                );
            }
            (sides.len(), Some(sides))
        }
        (Some(dimension), ..) => (dimension, Some(vec![[Term::zero(), Term::one()]; dimension])),
        (None, ..) => return refuse(reader, "dim", &[], "an elliptic object needs `dim`, `box` or `polygon`".into()),
    };
    match stated {
        Some(stated) if stated != dimension => {
            refuse(reader, "dim", &[], format!("`dim` is {stated}, but the domain has dimension {dimension}"))
        }
        _ => Ok((dimension, sides)),
    }
}

fn read_diffusion(reader: &mut Reader, dimension: usize, locals: &Locals) -> Result<Diffusion, StatementError> {
    let axes = 0..dimension;
    let require_length = |reader: &Reader, path: &[usize]| match list_length(reader, "a", path) {
        Some(length) if length == dimension => Ok(()),
        _ => Err(StatementError::new(
            reader.place("a", path),
            format!("expected a list of {dimension}, one for each axis"),
        )
        .with_help("`a` is one formula, a list for the diagonal, or a list of rows")),
    };
    if reader.field("a", &[]).is_none() {
        return Ok(Diffusion::Diagonal(vec![Term::one(); dimension]));
    }
    if list_length(reader, "a", &[]).is_none() {
        let entry = |axis: usize| reader.formula("a", &[], &locals.with("i", Term::number(axis + 1)));
        return axes.map(entry).collect::<Result<_, _>>().map(Diffusion::Diagonal);
    }
    require_length(reader, &[])?;
    if list_length(reader, "a", &[0]).is_none() {
        return axes
            .map(|axis| reader.formula("a", &[axis], locals))
            .collect::<Result<_, _>>()
            .map(Diffusion::Diagonal);
    }
    let row = |i: usize| {
        require_length(reader, &[i])?;
        (0..dimension).map(|j| reader.formula("a", &[i, j], locals)).collect()
    };
    axes.map(row).collect::<Result<_, _>>().map(Diffusion::Rows)
}
