//! Dense matrix products, by faer.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use super::Real;
use super::routine::{Inputs, Registers, Routine, Window};
use crate::operator::plan::{Access, Axis, Code, Instruction, Product};

pub struct Products {
    pub rows: usize,
    pub columns: usize,
    terms: Vec<(f64, [Factor; 2])>,
}

enum Factor {
    /// Where each matrix starts, and its rows and columns, along one of which it is contiguous.
    Dense { offset: usize, starts: Access, axes: [Axis; 2] },
    /// It is written out before it is multiplied.
    Packed { routine: Routine, shape: [usize; 2] },
}

impl Factor {
    fn new(code: &Code, shape @ [_, rows, columns]: [usize; 3]) -> Factor {
        if let [Instruction::Load(access)] = &code.0[..]
            && let Some([starts, down, across]) = access.separated(shape)
            && down.axes.len() <= 1
            && across.axes.len() <= 1
            && let axes @ [down, across] = [down.inner(), across.inner()]
            && [(down, across), (across, down)].iter().any(|(inner, outer)| is_contiguous(*inner, *outer))
        {
            return Factor::Dense { offset: access.offset, starts, axes };
        }
        Factor::Packed { routine: Routine::of_operand(code, &Access::indices(&shape), None), shape: [rows, columns] }
    }

    /// Some rows of the matrix with this number, or else all.
    fn matrix<'a, T: Real>(
        &self,
        (number, rows): (usize, Option<Range<usize>>),
        inputs: Inputs<'a, T>,
        packed: &'a mut Vec<T>,
        registers: &mut Registers<T>,
    ) -> MatRef<'a, T> {
        match self {
            &Factor::Dense { offset, ref starts, axes: [down, across] } => {
                let rows = rows.unwrap_or(0..down.size);
                let entries = inputs[starts.buffer].expect("a factor is not written");
                let entries = &entries[offset + starts.position(number) + rows.start * down.stride..];
                if is_contiguous(across, down) {
                    MatRef::from_row_major_slice_with_stride(entries, rows.len(), across.size, down.stride.max(across.size))
                } else {
                    MatRef::from_column_major_slice_with_stride(entries, rows.len(), across.size, across.stride.max(rows.len()))
                }
            }
            &Factor::Packed { ref routine, shape: [height, width] } => {
                let rows = rows.unwrap_or(0..height);
                let range = (number * height + rows.start) * width..(number * height + rows.end) * width;
                let entries = super::first(packed, range.len());
                routine.run(range.clone(), &[], inputs, &mut [Window { entries, skipped: range.start }], registers);
                MatRef::from_row_major_slice(&packed[..range.len()], rows.len(), width)
            }
        }
    }
}

fn is_contiguous(inner: Axis, outer: Axis) -> bool {
    inner.stride == 1 && (outer.stride >= inner.size || outer.size == 1)
}

impl Products {
    pub fn new(product: &Product) -> Products {
        let terms = product.terms.iter().map(|term| {
            let [left, right] = product.shapes(term);
            (term.scale, [Factor::new(&term.left, left), Factor::new(&term.right, right)])
        });
        Products { rows: product.rows, columns: product.columns, terms: terms.collect() }
    }

    /// Computes as many rows as fill `results`, from the one with this number among those of all the matrices.
    pub fn compute<T: Real>(
        &self,
        mut row: usize,
        mut results: &mut [T],
        inputs: Inputs<T>,
        [first, second]: &mut [Vec<T>; 2],
        registers: &mut Registers<T>,
    ) {
        while !results.is_empty() {
            let (number, start) = (row / self.rows, row % self.rows);
            let rows = (self.rows - start).min(results.len() / self.columns);
            let (own, rest) = results.split_at_mut(rows * self.columns);
            for (k, (scale, [left, right])) in self.terms.iter().enumerate() {
                let left = left.matrix((number, Some(start..start + rows)), inputs, first, registers);
                let right = right.matrix((number, None), inputs, second, registers);
                // faer writes columns fastest, and the transpose of the output has contiguous columns.
                let transposed = MatMut::from_column_major_slice_mut(own, self.columns, rows);
                let accumulation = if k == 0 { Accum::Replace } else { Accum::Add };
                matmul(transposed, accumulation, right.transpose(), left.transpose(), T::of(*scale), Par::Seq);
            }
            (row, results) = (row + rows, rest);
        }
    }
}
