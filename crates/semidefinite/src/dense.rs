//! What the solver needs of faer. Nothing is threaded, so that results do not depend on the number of threads.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, MatMut, Par};

pub type Matrix = faer::Mat<f64>;

pub fn product(a: &Matrix, b: &Matrix) -> Matrix {
    let mut product = Matrix::zeros(a.nrows(), b.ncols());
    matmul(&mut product, Accum::Replace, a, b, 1.0, Par::Seq);
    product
}

/// `a + scale*b`.
pub fn plus(a: &Matrix, scale: f64, b: &Matrix) -> Matrix {
    Matrix::from_fn(a.nrows(), a.ncols(), |row, column| a[(row, column)] + scale * b[(row, column)])
}

pub fn shifted(mut matrix: Matrix, shift: f64) -> Matrix {
    (0..matrix.nrows()).for_each(|index| matrix[(index, index)] += shift);
    matrix
}

pub fn symmetric_part(matrix: &Matrix) -> Matrix {
    Matrix::from_fn(matrix.nrows(), matrix.ncols(), |row, column| 0.5 * (matrix[(row, column)] + matrix[(column, row)]))
}

/// The sum of the products of the entries.
pub fn dot(a: &Matrix, b: &Matrix) -> f64 {
    (0..a.ncols())
        .flat_map(|column| a.col_as_slice(column).iter().zip(b.col_as_slice(column)))
        .map(|(x, y)| x * y)
        .sum()
}

/// The Cholesky factor, in the lower triangle.
pub struct Factor(Matrix);

impl Factor {
    /// `None` unless the matrix is positive definite. Only its lower triangle is read.
    pub fn of(mut matrix: Matrix) -> Option<Factor> {
        let mut memory = MemBuffer::new(cholesky_in_place_scratch::<f64>(matrix.nrows(), Par::Seq, Default::default()));
        cholesky_in_place(
            matrix.as_mut(),
            Default::default(),
            Par::Seq,
            MemStack::new(&mut memory),
            Default::default(),
        )
        .ok()?;
        Some(Factor(matrix))
    }

    pub fn solve(&self, mut right: MatMut<'_, f64>) {
        solve_lower_triangular_in_place(self.0.as_ref(), right.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(self.0.transpose(), right, Par::Seq);
    }

    pub fn solved(&self, mut right: Vec<f64>) -> Vec<f64> {
        let size = right.len();
        self.solve(MatMut::from_column_major_slice_mut(&mut right, size, 1));
        right
    }

    /// The factor of a matrix that rounding may have made indefinite, with its diagonal raised as little as it takes.
    pub fn nearly(matrix: &Matrix) -> Option<Factor> {
        [1e-15, 1e-13, 1e-11, 1e-8].into_iter().find_map(|share| {
            let mut raised = matrix.clone();
            (0..matrix.nrows()).for_each(|index| raised[(index, index)] *= 1.0 + share);
            Factor::of(raised)
        })
    }

    pub fn inverse(&self) -> Matrix {
        let mut inverse = Matrix::identity(self.0.nrows(), self.0.nrows());
        self.solve(inverse.as_mut());
        symmetric_part(&inverse)
    }
}
