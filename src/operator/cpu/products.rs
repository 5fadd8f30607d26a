//! Dense and sparse matrix products, and scans.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::Real;
use crate::operator::graph::{Dag, SparseMatrix};
use crate::operator::plan::{Axis, Kernel};

/// The multiplications that are worth sharing among threads.
const THREADED_WORK: usize = 1 << 20;

pub fn dense<T: Real>(kernel: &Kernel, [left, right]: [&[T]; 2], output: &mut [T], threaded: bool) {
    let ((left_starts, left_axes), (right_starts, right_axes)) =
        (kernel.inputs[0].matrices(), kernel.inputs[1].matrices());
    let (rows, columns) = (left_axes[0].size, right_axes[1].size);
    let multiply = |(index, output): (usize, &mut [T]), threads| {
        let left = matrix(&left[left_starts.position(index)..], left_axes);
        let right = matrix(&right[right_starts.position(index)..], right_axes);
        // faer writes columns fastest, and the transpose of the output has contiguous columns.
        let transposed = MatMut::from_column_major_slice_mut(output, columns, rows);
        matmul(transposed, Accum::Replace, right.transpose(), left.transpose(), T::of(1.0), threads);
    };
    let output = &mut output[kernel.output.offset..][..kernel.output.count()];
    if !threaded || output.len() * left_axes[1].size < THREADED_WORK {
        output.chunks_mut(rows * columns).enumerate().for_each(|product| multiply(product, Par::Seq));
    } else if left_starts.count() == 1 {
        multiply((0, output), Par::rayon(0));
    } else {
        output.par_chunks_mut(rows * columns).enumerate().for_each(|product| multiply(product, Par::Seq));
    }
}

fn matrix<T>(entries: &[T], [rows, columns]: [Axis; 2]) -> MatRef<'_, T> {
    if columns.stride == 1 || columns.size == 1 {
        MatRef::from_row_major_slice_with_stride(entries, rows.size, columns.size, rows.stride.max(columns.size))
    } else {
        MatRef::from_column_major_slice_with_stride(entries, rows.size, columns.size, columns.stride.max(rows.size))
    }
}

pub fn sparse<T: Real>(kernel: &Kernel, SparseMatrix(matrix): &SparseMatrix, input: &[T], output: &mut [T]) {
    let features = kernel.output.axes[2].size;
    let inputs = input[kernel.inputs[0].offset..].chunks(matrix.cols() * features);
    let outputs = output[kernel.output.offset..][..kernel.output.count()].chunks_mut(matrix.rows() * features);
    for (input, output) in inputs.zip(outputs) {
        for (row, sums) in matrix.outer_iterator().zip(output.chunks_mut(features)) {
            sums.fill(T::of(0.0));
            for (column, &weight) in row.iter() {
                add_multiple(sums, T::of(weight), &input[column * features..][..features]);
            }
        }
    }
}

pub fn scan<T: Real>(kernel: &Kernel, dag: &Dag, weights: &[T], output: &mut [T]) {
    let (vertices, features) = (kernel.output.axes[1].size, kernel.output.axes[2].size);
    let states = output[kernel.output.offset..][..kernel.output.count()].chunks_mut(vertices * features);
    for (weights, states) in weights[kernel.inputs[0].offset..].chunks(dag.steps.len()).zip(states) {
        for &[from, to, edge] in &dag.steps {
            let ranges = [from, to].map(|vertex| vertex as usize * features..(vertex as usize + 1) * features);
            let [from, to] = states.get_disjoint_mut(ranges).expect("an edge joins two vertices");
            add_multiple(to, weights[edge as usize], from);
        }
    }
}

fn add_multiple<T: Real>(sums: &mut [T], weight: T, values: &[T]) {
    sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += weight * value);
}
