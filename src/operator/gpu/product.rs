//! The shader for batched matrix products: a group computes a tile from workgroup memory, 4×4 entries to a thread.

use super::Scratch;
use super::map::joined_shares;
use super::shader::{BUSY_THREADS, LONGEST_LOOP, Shader, distance};
use crate::operator::graph::Reduction;
use crate::operator::plan::{Axis, Kernel};

/// The most terms of a sum that are in workgroup memory at once.
const DEPTH: usize = 16;

/// A product with few entries and long sums, such as a weight's gradient, is split in shares of at least this length.
const SHORTEST_SHARE: usize = 256;

pub fn shaders(kernel: &Kernel, scratch: &mut Scratch) -> Vec<Shader> {
    let (left_starts, [rows, left_terms]) = kernel.inputs[0].matrices();
    let (right_starts, [right_terms, columns]) = kernel.inputs[1].matrices();
    let (m, n, terms, batch) = (rows.size, columns.size, left_terms.size, left_starts.count());
    // A tile's sides, in fours.
    let fours = |size: usize| size.div_ceil(4).next_power_of_two();
    let across = fours(n).min(if m <= 32 { 32 } else { 16 });
    let down = fours(m).min(256 / across).min(32);
    let (group_size, depth) = (down * across, DEPTH.min(terms));
    let (tiles_down, tiles_across) = (m.div_ceil(4 * down), n.div_ceil(4 * across));
    let tiles = batch * tiles_down * tiles_across;
    let wanted = BUSY_THREADS.div_ceil(tiles * group_size).min(terms / SHORTEST_SHARE);
    let length = terms.div_ceil(wanted.max(terms.div_ceil(LONGEST_LOOP))).next_multiple_of(depth);
    let (shares, count) = (terms.div_ceil(length), kernel.output.count());
    let output = if shares == 1 { kernel.output.clone() } else { scratch.take(&[shares, count]) };

    let mut shader = Shader::new(&kernel.inputs, &output, tiles * shares, group_size);
    // The spare column keeps the threads that fill a tile out of each other's memory banks.
    shader.declarations = format!(
        "var<workgroup> left: array<array<vec4<f32>, {}>, {depth}>;
        var<workgroup> right: array<array<vec4<f32>, {}>, {depth}>;",
        down + 1,
        across + 1
    );
    let fill = |input: usize, tile: &str, side: usize, outer: Axis, inner: Axis| {
        // Neighbouring threads read neighbouring entries.
        let numbering = match inner.stride {
            1 => format!("let k = item % {depth}u; let four = item/{depth}u;"),
            _ => format!("let k = item/{side}u; let four = item % {side}u;"),
        };
        // An index past the side repeats the last one, and its results are never stored.
        let entries = [0, 1, 2, 3].map(|j| {
            let index = format!("min({tile}_first + 4u*four + {j}u, {}u)", outer.size - 1);
            shader.entry(input, &format!("{tile}_start + {index}*{}u + (step + k)*{}u", outer.stride, inner.stride))
        });
        format!(
            "for (var item = lane; item < {}u; item += {group_size}u) {{
                {numbering}
                var values = vec4<f32>();
                if step + k < {terms}u {{ values = vec4({}); }}
                {tile}[k][four] = values;
            }}",
            depth * side,
            entries.join(", ")
        )
    };
    let fills = fill(0, "left", down, rows, left_terms) + &fill(1, "right", across, columns, right_terms);
    let store = |entry: usize| {
        let (i, j) = (entry / 4, entry % 4);
        let place = shader.output(&format!("share*{count}u + (matrix*{m}u + row + {i}u)*{n}u + column + {j}u"));
        format!("if row + {i}u < {m}u && column + {j}u < {n}u {{ {place} = sum{i}[{j}]; }}\n")
    };
    shader.body = format!(
        "let share = group/{tiles}u;
        let matrix = group % {tiles}u/{per_matrix}u;
        let left_first = group/{tiles_across}u % {tiles_down}u*4u*{down}u;
        let right_first = group % {tiles_across}u*4u*{across}u;
        let left_start = {left_start};
        let right_start = {right_start};
        var sum0 = vec4<f32>(); var sum1 = vec4<f32>(); var sum2 = vec4<f32>(); var sum3 = vec4<f32>();
        for (var step = share*{length}u; step < min((share + 1u)*{length}u, {terms}u); step += {depth}u) {{
            {fills}
            workgroupBarrier();
            for (var k = 0u; k < {depth}u; k++) {{
                let a = left[k][lane/{across}u];
                let b = right[k][lane % {across}u];
                sum0 += a.x*b; sum1 += a.y*b; sum2 += a.z*b; sum3 += a.w*b;
            }}
            workgroupBarrier();
        }}
        let row = left_first + lane/{across}u*4u;
        let column = right_first + lane % {across}u*4u;
        {stores}",
        per_matrix = tiles_down * tiles_across,
        left_start = distance(&left_starts, "matrix"),
        right_start = distance(&right_starts, "matrix"),
        stores = String::from_iter((0..16).map(store)),
    );
    let rest = if shares == 1 { Vec::new() } else { joined_shares(output, &kernel.output, Reduction::Sum, scratch) };
    [shader].into_iter().chain(rest).collect()
}
