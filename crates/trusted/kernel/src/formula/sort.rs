//! The sorts of terms.
//!
//! Numbers, vectors and matrices are one family: bounded linear maps between real Hilbert spaces. A vector is a map
//! from the real line, and a number is a map from the line to itself. So what holds for operators between any spaces
//! holds for vectors and numbers too.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use rustc_hash::FxHashMap;

/// A real Hilbert space other than {0}. One of finite dimension comes with an orthonormal basis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Line,
    /// Of this dimension, which is not 0.
    Fixed(u32),
    /// Any space. A goal is about all of them, and a hypothesis may fix the dimension.
    Named(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Condition,
    /// Into the first space, from the second.
    Matrix(Space, Space),
    /// The arguments, which are matrices, and then the result, which is no function. Or else a set of such functions,
    /// each defined at every point, for `all` to range over.
    Function(Arc<[Sort]>),
}

/// Spaces in place of named ones. A name that is not listed stays.
#[derive(Clone, Debug, Default)]
pub struct Renaming(pub FxHashMap<u32, Space>);

impl Sort {
    pub const NUMBER: Sort = Sort::Matrix(Space::Line, Space::Line);

    pub fn vector(space: Space) -> Sort {
        Sort::Matrix(space, Space::Line)
    }

    pub fn function(arguments: &[Sort], result: Sort) -> Option<Sort> {
        let is_matrix = |sort: &Sort| matches!(sort, Sort::Matrix(..));
        let is_simple = !arguments.is_empty() && arguments.iter().all(is_matrix) && result.signature().is_none();
        let is_set = matches!((arguments, &result), ([Sort::Function(parts)], Sort::Condition) if parts.len() == 2 && parts.iter().all(is_matrix));
        (is_simple || is_set).then(|| Sort::Function(arguments.iter().cloned().chain([result]).collect()))
    }

    /// Whether it is that of a set of functions. Only a formula has it, and never a variable.
    pub fn is_higher(&self) -> bool {
        matches!(self.signature(), Some(([Sort::Function(_)], _)))
    }

    /// A function's arguments and result.
    pub fn signature(&self) -> Option<(&[Sort], &Sort)> {
        let Sort::Function(parts) = self else { return None };
        parts.split_last().map(|(result, arguments)| (arguments, result))
    }

    /// The spaces of the rows and of the columns.
    pub fn spaces(&self) -> Option<(Space, Space)> {
        if let Sort::Matrix(rows, columns) = self { Some((*rows, *columns)) } else { None }
    }

    /// The space of a square matrix.
    pub fn square(&self) -> Option<Space> {
        self.spaces().filter(|(rows, columns)| rows == columns).map(|(space, _)| space)
    }

    /// The space of a vector. For a number that is the line.
    pub fn column(&self) -> Option<Space> {
        self.spaces().filter(|(_, columns)| *columns == Space::Line).map(|(space, _)| space)
    }
}

impl Renaming {
    pub fn space(&self, space: Space) -> Space {
        if let Space::Named(name) = space { *self.0.get(&name).unwrap_or(&space) } else { space }
    }

    pub fn sort(&self, sort: &Sort) -> Sort {
        match sort {
            Sort::Condition => Sort::Condition,
            Sort::Matrix(rows, columns) => Sort::Matrix(self.space(*rows), self.space(*columns)),
            Sort::Function(parts) => Sort::Function(parts.iter().map(|part| self.sort(part)).collect()),
        }
    }

    /// Adds what it takes to turn `pattern` into `sort`, and says whether that is possible.
    pub fn unify(&mut self, pattern: &Sort, sort: &Sort) -> bool {
        match (pattern, sort) {
            (Sort::Matrix(a, b), Sort::Matrix(c, d)) => [(a, c), (b, d)].into_iter().all(|pair| match pair {
                (Space::Named(name), space) => self.0.entry(*name).or_insert(*space) == space,
                (fixed, space) => fixed == space,
            }),
            (Sort::Function(a), Sort::Function(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| self.unify(a, b))
            }
            _ => pattern == sort,
        }
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Space::Line => f.write_str("R"),
            Space::Fixed(dimension) => write!(f, "R{dimension}"),
            Space::Named(name) => write!(f, "H{name}"),
        }
    }
}

impl FromStr for Space {
    type Err = ();

    fn from_str(text: &str) -> Result<Space, ()> {
        match text.split_at_checked(1).ok_or(())? {
            ("R", "") => Ok(Space::Line),
            ("R", dimension) => dimension.parse().ok().filter(|dimension| *dimension > 0).map(Space::Fixed).ok_or(()),
            ("H", name) => name.parse().map(Space::Named).map_err(drop),
            _ => Err(()),
        }
    }
}

/// As certificates spell it: `H1` is a vector, `H1*R3` a matrix, and `H1>?` a set of vectors.
/// `R>R?` is a set of functions.
impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Sort::Condition => f.write_str("?"),
            Sort::Matrix(rows, Space::Line) => rows.fmt(f),
            Sort::Matrix(rows, columns) => write!(f, "{rows}*{columns}"),
            Sort::Function(parts) if self.is_higher() => write!(f, "{}?", parts[0]),
            Sort::Function(parts) => f.write_str(&Vec::from_iter(parts.iter().map(Sort::to_string)).join(">")),
        }
    }
}

impl FromStr for Sort {
    type Err = ();

    fn from_str(text: &str) -> Result<Sort, ()> {
        if let Some(member) = text.strip_suffix('?').filter(|rest| rest.ends_with(char::is_alphanumeric)) {
            return Sort::function(&[member.parse()?], Sort::Condition).filter(Sort::is_higher).ok_or(());
        } else if let Some((arguments, result)) = text.rsplit_once('>') {
            let arguments: Vec<Sort> = arguments.split('>').map(str::parse).collect::<Result<_, _>>()?;
            return Sort::function(&arguments, result.parse()?).ok_or(());
        }
        let (rows, columns) = text.split_once('*').unwrap_or((text, "R"));
        if text == "?" { Ok(Sort::Condition) } else { Ok(Sort::Matrix(rows.parse()?, columns.parse()?)) }
    }
}
