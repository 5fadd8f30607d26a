//! Shaders for fused elementwise code and its reductions.

use super::Scratch;
use super::shader::{BUSY_THREADS, LONGEST_LOOP, Shader, distance};
use crate::operator::graph::{Binary, Reduction, Unary};
use crate::operator::plan::{Access, Instruction, Kernel, Work};

/// The terms that one thread adds, unless there are threads to spare or too many terms.
const SHORT_LOOP: usize = 64;

pub fn plain(kernel: &Kernel, code: &[Instruction]) -> Shader {
    let mut shader = Shader::with_threads(&kernel.inputs, &kernel.output, kernel.output.count());
    let statements = statements(&mut shader, code, |input| distance(&kernel.inputs[input], "thread"));
    shader.body += &format!("{statements}{} = value;", shader.output(&distance(&kernel.output, "thread")));
    shader
}

/// Each thread reduces a share of one result's terms. If there are several shares, later shaders reduce those.
pub fn reduced(kernel: &Kernel, code: &[Instruction], reduction: Reduction, scratch: &mut Scratch) -> Vec<Shader> {
    let is_kept = |axis: usize| kernel.output.axes[axis].stride > 0;
    let (results, terms) = (kernel.output.only(is_kept).count(), kernel.output.only(|axis| !is_kept(axis)).count());
    let shares = terms.div_ceil(SHORT_LOOP).min(BUSY_THREADS.div_ceil(results)).max(terms.div_ceil(LONGEST_LOOP));
    let output = if shares == 1 { kernel.output.clone() } else { scratch.take(&[shares, results]) };
    let mut shader = Shader::with_threads(&kernel.inputs, &output, shares * results);
    let statements = statements(&mut shader, code, |input| {
        let input = &kernel.inputs[input];
        format!(
            "{} + {}",
            distance(&input.only(is_kept), "result"),
            distance(&input.only(|axis| !is_kept(axis)), "term")
        )
    });
    // Neighbouring threads read neighbouring entries.
    let numbering = match kernel.output.merged().axes.last() {
        Some(axis) if axis.stride == 0 => format!("let share = thread % {shares}u; let result = thread/{shares}u;"),
        _ => format!("let share = thread/{results}u; let result = thread % {results}u;"),
    };
    let (start, joined) = match reduction {
        Reduction::Sum => ("0.0", "total + value"),
        Reduction::Max => ("-3.4028234e38", "max(total, value)"),
    };
    shader.body += &format!(
        "{numbering}
        var total = {start};
        for (var term = share; term < {terms}u; term += {shares}u) {{ {statements} total = {joined}; }}
        {} = total;",
        shader.output(&format!("share*{results}u + result"))
    );
    let rest = if shares == 1 { Vec::new() } else { joined_shares(output, &kernel.output, reduction, scratch) };
    [shader].into_iter().chain(rest).collect()
}

/// Reduces `[shares, results]` to the contiguous entries at which `output` starts.
pub fn joined_shares(shares: Access, output: &Access, reduction: Reduction, scratch: &mut Scratch) -> Vec<Shader> {
    let shape = [shares.axes[0].size, shares.axes[1].size];
    let output = Access::contiguous(output.buffer, output.offset, &[1, shape[1]]).broadcast(&shape);
    let code = [Instruction::Load(0)];
    let kernel = Kernel { work: Work::Map(code.into(), Some(reduction)), inputs: vec![shares], output };
    reduced(&kernel, &code, reduction, scratch)
}

/// Statements that leave the code's result in `value`.
fn statements(shader: &mut Shader, code: &[Instruction], distance: impl Fn(usize) -> String) -> String {
    shader.declarations += include_str!("functions.wgsl");
    let expression = |instruction: &Instruction| match *instruction {
        Instruction::Load(input) => shader.entry(input, &distance(input)),
        Instruction::Constant(value) => format!("{:e}f", (value as f32).clamp(f32::MIN, f32::MAX)),
        Instruction::Unary(function, x) => match function {
            Unary::Exp => format!("exp(v{x})"),
            Unary::Ln => format!("log(v{x})"),
            Unary::Sqrt => format!("sqrt(v{x})"),
            Unary::Sin => format!("sin(reduced_angle(v{x}))"),
            Unary::Cos => format!("cos(reduced_angle(v{x}))"),
            Unary::Tanh => format!("safe_tanh(v{x})"),
            Unary::Sigmoid => format!("1.0/(1.0 + exp(min(-v{x}, 80.0)))"),
            Unary::Gelu => format!("v{x}*distribution(v{x})"),
            Unary::GeluSlope => format!("distribution(v{x}) + v{x}*density(v{x})"),
        },
        Instruction::Binary(function, x, y) => match function {
            Binary::Add => format!("v{x} + v{y}"),
            Binary::Subtract => format!("v{x} - v{y}"),
            Binary::Multiply => format!("v{x}*v{y}"),
            Binary::Divide => format!("v{x}/v{y}"),
            Binary::Gate => format!("select(v{y}, 0.0, v{x} <= 0.0)"),
        },
    };
    let lines = code.iter().enumerate().map(|(k, instruction)| format!("let v{k} = {};\n", expression(instruction)));
    format!("{}let value = v{};\n", String::from_iter(lines), code.len() - 1)
}
