//! Turns a graph into kernels: fuses elementwise work, and resolves views to strides.

mod access;
mod fusion;
mod lower;

use std::sync::Arc;

pub use access::{Access, Axis};
pub use lower::{Lowering, Slot};

use super::graph::{Binary, Dag, Reduction, SparseMatrix, Tensor, Unary};

/// Stores `value` in the variable `target`.
#[derive(Clone)]
pub struct Assignment {
    pub target: Tensor,
    pub value: Tensor,
}

impl Tensor {
    pub fn assign(&self, value: Tensor) -> Assignment {
        Assignment { target: self.clone(), value: value.broadcast(self.shape()) }
    }
}

pub struct Kernel {
    pub work: Work,
    pub inputs: Vec<Access>,
    /// Only a `Map` or a `Scan` reads the buffer that it writes, and only a plain `Map` writes with gaps.
    pub output: Access,
}

pub enum Work {
    /// Evaluates the code at each index of the shape that all the accesses share, and stores its last value. With a
    /// reduction, the output has stride 0 on the reduced axes.
    Map(Vec<Instruction>, Option<Reduction>),
    /// Each matrix has stride 1 along one of its two axes.
    Product,
    /// The input is contiguous.
    Sparse(Arc<SparseMatrix>),
    /// Works in place on the output. The input holds the weights, and is contiguous.
    Scan(Arc<Dag>),
}

/// Operands are the positions of earlier instructions.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    /// The input at this position.
    Load(usize),
    Constant(f64),
    Unary(Unary, usize),
    Binary(Binary, usize, usize),
}
