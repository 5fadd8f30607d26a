//! Runs fused elementwise code a block at a time, so that each instruction is one vector loop over the first cache.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::Real;
use crate::operator::graph::{Binary, Reduction, Unary};
use crate::operator::plan::{Access, Axis, Instruction, Kernel};

const BLOCK: usize = 512;

/// The entries that are worth a thread's while.
const TASK: usize = 64 * BLOCK;

/// An input of `None` lies in the output's buffer.
pub fn run<T: Real>(
    kernel: &Kernel,
    code: &[Instruction],
    reduction: Option<Reduction>,
    inputs: &[Option<&[T]>],
    output: &mut [T],
    threaded: bool,
) {
    let accesses: Vec<Access> = kernel.inputs.iter().map(Access::merged).collect();
    let (target, count) = (kernel.output.merged(), kernel.output.count());
    if let Some(reduction) = reduction {
        let results = kernel.output.only(|axis| kernel.output.axes[axis].stride > 0).count();
        output[target.offset..][..results].fill(T::of(if reduction == Reduction::Sum {
            0.0
        } else {
            f64::NEG_INFINITY
        }));
    }
    let part = |range, output: &mut [T], skipped| {
        Arch::new().dispatch(Part {
            code,
            reduction,
            accesses: &accesses,
            inputs,
            target: &target,
            output,
            skipped,
            range,
        });
    };
    let is_other_or_same = |(input, access): (&Option<_>, &Access)| input.is_some() || *access == target;
    if threaded && count > TASK && target.is_contiguous() && inputs.iter().zip(&accesses).all(is_other_or_same) {
        let tasks = output[target.offset..][..count].par_chunks_mut(TASK).enumerate();
        tasks.for_each(|(task, output)| {
            part(task * TASK..task * TASK + output.len(), output, target.offset + task * TASK)
        });
    } else {
        part(0..count, output, 0);
    }
}

/// The work on a range of row-major indices.
struct Part<'a, T> {
    code: &'a [Instruction],
    reduction: Option<Reduction>,
    accesses: &'a [Access],
    inputs: &'a [Option<&'a [T]>],
    target: &'a Access,
    /// The output's buffer, without its first `skipped` entries.
    output: &'a mut [T],
    skipped: usize,
    range: Range<usize>,
}

impl<T: Real> WithSimd for Part<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Part { code, reduction, accesses, inputs, target, output, skipped, range } = self;
        let width = BLOCK.min(range.len());
        let mut registers = vec![T::default(); code.len() * width];
        // An instruction's value where it can be read in place, and otherwise it is in its register.
        let mut in_place: Vec<Option<&[T]>> = vec![None; code.len()];
        let repeats: Vec<bool> = accesses.iter().map(repeats_each_block).collect();
        let last = code.len() - 1;
        let is_computed = matches!(code[last], Instruction::Unary(..) | Instruction::Binary(..));
        let writes_directly = is_computed && reduction.is_none() && target.is_contiguous();
        for start in range.clone().step_by(BLOCK) {
            let (block, is_first) = (start..range.end.min(start + BLOCK), start == range.start);
            for (position, instruction) in code.iter().enumerate() {
                let (earlier, own) = registers.split_at_mut(position * width);
                let register = &mut own[..block.len()];
                let operand = |k: usize| in_place[k].unwrap_or(&earlier[k * width..][..block.len()]);
                match *instruction {
                    Instruction::Constant(_) if !is_first => {}
                    Instruction::Constant(value) => register.fill(T::of(value)),
                    Instruction::Load(input) => match (inputs[input], &accesses[input]) {
                        (Some(source), Access { offset, axes, .. }) if matches!(axes[..], [Axis { stride: 1, .. }]) => {
                            in_place[position] = Some(&source[offset + start..][..block.len()]);
                        }
                        (Some(_), _) if repeats[input] && !is_first => {}
                        (Some(source), access) => load(register, source, 0, access, block.clone()),
                        (None, access) => load(register, output, skipped, access, block.clone()),
                    },
                    computation => {
                        let results = match writes_directly && position == last {
                            true => &mut output[target.offset + start - skipped..][..block.len()],
                            false => register,
                        };
                        match computation {
                            Instruction::Unary(function, x) => unary(function, results, operand(x)),
                            Instruction::Binary(function, x, y) => binary(function, results, operand(x), operand(y)),
                            _ => unreachable!("loads and constants are handled above"),
                        }
                    }
                }
            }
            let values = in_place[last].unwrap_or(&registers[last * width..][..block.len()]);
            match reduction {
                None if writes_directly => {}
                None => store(output, skipped, target, block, values),
                Some(Reduction::Sum) => accumulate(output, target, block, values, |a, b| a + b),
                Some(Reduction::Max) => accumulate(output, target, block, values, |a, b| if b > a { b } else { a }),
            }
        }
    }
}

/// Whether every block reads the same values, as from a bias.
fn repeats_each_block(access: &Access) -> bool {
    access.axes[0].stride == 0 && BLOCK.is_multiple_of(access.count() / access.axes[0].size)
}

/// The stretches of a block along the last axis: their places in the block, and where they start in the buffer.
struct Runs<'a> {
    access: &'a Access,
    inner: Axis,
    outer: Axis,
    block: Range<usize>,
    done: usize,
    column: usize,
    row: usize,
    row_start: usize,
}

#[inline(always)]
fn runs(access: &Access, block: Range<usize>) -> Runs<'_> {
    let (&inner, rest) = access.axes.split_last().expect("a merged access has an axis");
    let outer = rest.last().copied().unwrap_or(Axis { size: 1, stride: 0 });
    let (column, row) = (block.start % inner.size, block.start / inner.size % outer.size);
    Runs { access, inner, outer, done: 0, column, row, row_start: access.position(block.start - column), block }
}

impl Iterator for Runs<'_> {
    type Item = (Range<usize>, usize);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let length = (self.inner.size - self.column).min(self.block.len() - self.done);
        if length == 0 {
            return None;
        }
        if self.row == self.outer.size {
            (self.row, self.row_start) = (0, self.access.position(self.block.start + self.done));
        }
        let run = (self.done..self.done + length, self.row_start + self.column * self.inner.stride);
        (self.done, self.column) = (self.done + length, 0);
        (self.row, self.row_start) = (self.row + 1, self.row_start + self.outer.stride);
        Some(run)
    }
}

#[inline(always)]
fn load<T: Real>(register: &mut [T], source: &[T], skipped: usize, access: &Access, block: Range<usize>) {
    let stride = access.inner_stride();
    for (run, position) in runs(access, block) {
        let (values, source) = (&mut register[run], &source[position - skipped..]);
        match stride {
            0 => values.fill(source[0]),
            1 => values.copy_from_slice(&source[..values.len()]),
            _ => values.iter_mut().zip(source.iter().step_by(stride)).for_each(|(value, &entry)| *value = entry),
        }
    }
}

#[inline(always)]
fn store<T: Real>(output: &mut [T], skipped: usize, access: &Access, block: Range<usize>, values: &[T]) {
    let stride = access.inner_stride();
    for (run, position) in runs(access, block) {
        let (values, output) = (&values[run], &mut output[position - skipped..]);
        match stride {
            1 => output[..values.len()].copy_from_slice(values),
            _ => output.iter_mut().step_by(stride).zip(values).for_each(|(entry, &value)| *entry = value),
        }
    }
}

/// The results are contiguous, so the last axis has stride 1 unless it is reduced.
#[inline(always)]
fn accumulate<T: Real>(output: &mut [T], access: &Access, block: Range<usize>, values: &[T], join: impl Fn(T, T) -> T) {
    for (run, position) in runs(access, block) {
        if access.inner_stride() == 1 {
            for (entry, &value) in output[position..].iter_mut().zip(&values[run]) {
                *entry = join(*entry, value);
            }
            continue;
        }
        let (groups, rest) = values[run].as_chunks::<16>();
        let mut total = output[position];
        if let [first, groups @ ..] = groups {
            let mut lanes = *first;
            for group in groups {
                lanes = std::array::from_fn(|lane| join(lanes[lane], group[lane]));
            }
            total = join(total, lanes[1..].iter().copied().fold(lanes[0], &join));
        }
        output[position] = rest.iter().copied().fold(total, &join);
    }
}

#[inline(always)]
fn unary<T: Real>(function: Unary, results: &mut [T], arguments: &[T]) {
    macro_rules! each {
        ($x:ident => $value:expr) => {
            for (result, &$x) in results.iter_mut().zip(arguments) {
                *result = $value;
            }
        };
    }
    let (zero, one) = (T::of(0.0), T::of(1.0));
    match function {
        Unary::Exp => each!(x => x.exponential()),
        Unary::Ln => each!(x => T::of(f64::ln(x.into()))),
        Unary::Sqrt => each!(x => x.root()),
        Unary::Sin => each!(x => x.sine(0)),
        Unary::Cos => each!(x => x.sine(1)),
        Unary::Tanh => each!(x => x.hyperbolic_tangent()),
        Unary::Sigmoid => each!(x => one / (one + (zero - x).exponential())),
        Unary::Gelu => each!(x => x * x.normal().0),
        Unary::GeluSlope => each!(x => {
            let (distribution, density) = x.normal();
            distribution + x * density
        }),
    }
}

#[inline(always)]
fn binary<T: Real>(function: Binary, results: &mut [T], left: &[T], right: &[T]) {
    macro_rules! each {
        ($x:ident, $y:ident => $value:expr) => {
            for ((result, &$x), &$y) in results.iter_mut().zip(left).zip(right) {
                *result = $value;
            }
        };
    }
    match function {
        Binary::Add => each!(x, y => x + y),
        Binary::Subtract => each!(x, y => x - y),
        Binary::Multiply => each!(x, y => x * y),
        Binary::Divide => each!(x, y => x / y),
        Binary::Gate => each!(x, y => if x <= T::of(0.0) { T::of(0.0) } else { y }),
    }
}
