//! Shaders for sparse products and scans. A thread follows one feature, so none writes where another does.

use super::shader::{LONGEST_LOOP, Shader};
use crate::operator::graph::{Dag, SparseMatrix};
use crate::operator::plan::Kernel;

pub fn product(kernel: &Kernel, SparseMatrix(matrix): &SparseMatrix) -> Shader {
    let (rows, columns, features) = (matrix.rows(), matrix.cols(), kernel.output.axes[2].size);
    let mut shader = Shader::with_threads(&kernel.inputs, &kernel.output, kernel.output.count());
    // Where each row's entries start in the table, and then each entry's column and value.
    shader.table.extend(matrix.proper_indptr().iter().map(|start| rows as u32 + 1 + 2 * start));
    let entries = matrix.indices().iter().zip(matrix.data());
    shader.table.extend(entries.flat_map(|(&column, &value)| [column, (value as f32).to_bits()]));
    shader.body += &format!(
        "let row = thread/{features}u % {rows}u;
        let start = thread/{features}u/{rows}u*{columns}u*{features}u + thread % {features}u;
        var total = 0.0;
        for (var entry = table[row]; entry < table[row + 1u]; entry += 2u) {{
            total += bitcast<f32>(table[entry + 1u])*{};
        }}
        {} = total;",
        shader.entry(0, &format!("start + table[entry]*{features}u")),
        shader.output("thread")
    );
    shader
}

pub fn scan(kernel: &Kernel, dag: &Dag) -> Vec<Shader> {
    let [batch, vertices, features] = [0, 1, 2].map(|axis| kernel.output.axes[axis].size);
    let stretch = |steps: &[[u32; 3]]| {
        let mut shader = Shader::with_threads(&kernel.inputs, &kernel.output, batch * features);
        shader.table = steps.concat();
        shader.body += &format!(
            "let sample = thread/{features}u;
            let start = sample*{vertices}u*{features}u + thread % {features}u;
            for (var step = 0u; step < arrayLength(&table); step += 3u) {{ {} += {}*{}; }}",
            shader.output(&format!("start + table[step + 1u]*{features}u")),
            shader.entry(0, &format!("sample*{}u + table[step + 2u]", dag.steps.len())),
            shader.output(&format!("start + table[step]*{features}u")),
        );
        shader
    };
    dag.steps.chunks(LONGEST_LOOP).map(stretch).collect()
}
