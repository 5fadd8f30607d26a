//! The spectral convolution. With few modes kept, the Fourier transform along an axis is one small matrix product,
//! which suits a grid of any size.

use std::f64::consts::TAU;

use super::layers::grid;
use crate::operator::graph::Tensor;
use crate::operator::parameters::{Parameters, Start};
use crate::operator::{ModelError, Result};

impl Parameters {
    /// A complex `[in, out, modes..]` array with one or two axes of modes, as `[rows, columns, 2·in, out]`.
    pub fn spectral(
        &mut self,
        name: &str,
        channels: [usize; 2],
        modes: &[usize],
        complex: bool,
        start: Start,
    ) -> Tensor {
        let shape = [&channels, modes, &[2]].concat();
        let order = Vec::from_iter((2..shape.len()).chain([0, 1]));
        let columns = modes[modes.len() - 1];
        let rows = modes.iter().product::<usize>() / columns;
        self.permuted(name, &shape, complex, &order, start).reshape(&[rows, columns, 2 * channels[0], channels[1]])
    }
}

/// Refuses a grid that cannot tell the modes apart. In one dimension there is one row.
pub fn check_modes(grid: &[usize], rows: usize, columns: usize) -> Result<()> {
    match *grid {
        [width] if columns <= width / 2 + 1 => Ok(()),
        [height, width] if rows <= height && columns <= width / 2 + 1 => Ok(()),
        _ => Err(ModelError::new(format!("a grid of {grid:?} points, with its padding, is smaller than the modes"))
            .with_help("use a finer grid, or fewer `modes`")
            .at("modes")),
    }
}

/// cos and sin of 2π·frequency·index/size.
fn wave(frequency: isize, index: usize, size: usize) -> [f64; 2] {
    let (sin, cos) = (TAU * (frequency * index as isize).rem_euclid(size as isize) as f64 / size as f64).sin_cos();
    [cos, sin]
}

fn matrix(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Tensor {
    Tensor::data(&[rows, columns], (0..rows * columns).map(|index| entry(index / columns, index % columns)))
}

/// Multiplies each kept mode of `v` by its matrix, and drops the others.
///
/// The weights are blocks of rows of modes. Row r acts on the frequency `frequencies[r]` along the first axis of a
/// plane grid, and writes to that frequency plus `shift`. The columns are the frequencies 0, 1, ... of the last axis.
pub fn convolution(v: &Tensor, weights: &[Tensor], frequencies: &[isize], shift: isize) -> Tensor {
    let (batch, channels, sizes) = (v.shape()[0], v.features(), grid(v));
    let (height, width) = if let [height, width] = *sizes { (height, width) } else { (1, sizes[0]) };
    let (rows, columns, outputs) = (frequencies.len(), weights[0].shape()[1], weights[0].features());
    // The complex transform along the first axis, on interleaved real and imaginary parts.
    let rotation = |frequency: isize, index: usize, to: usize, from: usize| {
        let [cos, sin] = wave(frequency, index, height);
        [[cos, -sin], [sin, cos]][to % 2][from % 2]
    };

    let analysis = matrix(2 * columns, width, |l, x| wave(-((l % columns) as isize), x, width)[l / columns]);
    let mut spectrum = analysis.matmul(v).reshape(&[batch, 2 * height, columns * channels]);
    if sizes.len() == 2 {
        spectrum = matrix(2 * rows, 2 * height, |k, y| rotation(-frequencies[k / 2], y / 2, k, y)).matmul(&spectrum);
    }

    // (a + ib)(p + iq) has the parts [a, −b]·[p, q] and [b, a]·[p, q].
    let modes = spectrum.reshape(&[batch, rows, 2, columns, channels]).permute(&[1, 3, 0, 2, 4]);
    let (a, b) = (modes.slice(3, 0..1), modes.slice(3, 1..2));
    let real_form = Tensor::concatenate(&[a.clone(), -&b, b, a], 3).reshape(&[rows, columns, 2 * batch, 2 * channels]);
    let mut done = 0;
    let mut mix = |block: &Tensor| {
        done += block.shape()[0];
        let mixed = real_form.slice(0, done - block.shape()[0]..done).matmul(block);
        mixed.reshape(&[block.shape()[0], columns, batch, 2, outputs]).permute(&[2, 0, 3, 1, 4])
    };
    let mixed = Tensor::concatenate(&Vec::from_iter(weights.iter().map(&mut mix)), 1);

    let mut spectrum = mixed.reshape(&[batch, 2 * rows, columns * outputs]);
    if sizes.len() == 2 {
        spectrum =
            matrix(2 * height, 2 * rows, |y, k| rotation(frequencies[k / 2] + shift, y / 2, y, k)).matmul(&spectrum);
    }
    // A column stands for its conjugate too, unless it is its own.
    let synthesis = matrix(width, 2 * columns, |x, l| {
        let copies = if (2 * (l % columns)).is_multiple_of(width) { 1.0 } else { 2.0 };
        copies * wave(-((l % columns) as isize), x, width)[l / columns] / (height * width) as f64
    });
    synthesis.matmul(&spectrum.reshape(&[&v.shape()[..v.rank() - 2], &[2 * columns, outputs]].concat()))
}

/// The convolution of the original FNO: `weights1` for the lowest rows, and in a plane `weights2` for the negative ones.
pub fn corner_convolution(parameters: &mut Parameters, name: &str, v: &Tensor, modes: &[usize]) -> Result<Tensor> {
    let rows = if let [rows, _] = *modes { rows as isize } else { 0 };
    check_modes(grid(v), 2 * rows as usize, modes[modes.len() - 1])?;
    let (channels, start) = ([v.features(); 2], Start::Uniform(0.0, (v.features() as f64).powi(-2)));
    let block = |k| parameters.spectral(&format!("{name}.weights{k}"), channels, modes, true, start.clone());
    let frequencies = Vec::from_iter((0..rows.max(1)).chain(-rows..0));
    Ok(convolution(v, &Vec::from_iter((1..=modes.len()).map(block)), &frequencies, 0))
}
