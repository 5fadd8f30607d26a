//! The frame that every shader shares: bindings, offsets and the numbering of threads.

use crate::operator::plan::Access;

/// Mesa's software driver silently ends a thread's loops after 65535 rounds in all, so no shader comes near that.
pub const LONGEST_LOOP: usize = 8192;

/// Enough threads to occupy a large GPU.
pub const BUSY_THREADS: usize = 1 << 17;

const WIDEST_GRID: usize = 65535;

pub struct Shader {
    /// The inputs, and then the output.
    accesses: Vec<Access>,
    groups: usize,
    group_size: usize,
    /// Integers that the body reads from `table`.
    pub table: Vec<u32>,
    pub declarations: String,
    /// It sees `group`, `lane` (the thread's number in its group) and `thread`.
    pub body: String,
}

impl Shader {
    pub fn new(inputs: &[Access], output: &Access, groups: usize, group_size: usize) -> Shader {
        let accesses = inputs.iter().chain([output]).cloned().collect();
        Shader { accesses, groups, group_size, table: Vec::new(), declarations: String::new(), body: String::new() }
    }

    /// Threads that do not cooperate.
    pub fn with_threads(inputs: &[Access], output: &Access, threads: usize) -> Shader {
        let group_size = threads.next_power_of_two().clamp(32, 256);
        let shader = Shader::new(inputs, output, threads.div_ceil(group_size), group_size);
        Shader { body: format!("if thread >= {threads}u {{ return; }}\n"), ..shader }
    }

    /// An entry of the access at this position, by its distance from the first entry.
    pub fn entry(&self, access: usize, distance: &str) -> String {
        let binding = self.buffers().iter().position(|&buffer| buffer == self.accesses[access].buffer);
        format!("b{}[offsets[{}][{}] + {distance}]", binding.expect("a bound buffer"), access / 4, access % 4)
    }

    pub fn output(&self, distance: &str) -> String {
        self.entry(self.accesses.len() - 1, distance)
    }

    /// In the order of their bindings, without repeats.
    pub fn buffers(&self) -> Vec<usize> {
        indexmap::IndexSet::<usize>::from_iter(self.accesses.iter().map(|access| access.buffer)).into_iter().collect()
    }

    /// They are not in the source, so that one pipeline serves many layers.
    pub fn offsets(&self) -> [u32; 8] {
        std::array::from_fn(|position| self.accesses.get(position).map_or(0, |access| access.offset as u32))
    }

    pub fn grid(&self) -> [u32; 2] {
        let rows = self.groups.div_ceil(WIDEST_GRID);
        [self.groups.div_ceil(rows) as u32, rows as u32]
    }

    pub fn source(&self) -> String {
        let Shader { groups, group_size, declarations, body, .. } = self;
        let (buffers, written) = (self.buffers(), self.accesses[self.accesses.len() - 1].buffer);
        let mut bindings = vec!["var<uniform> offsets: array<vec4<u32>, 2>".to_owned()];
        for (number, &buffer) in buffers.iter().enumerate() {
            let mode = if buffer == written { "read_write" } else { "read" };
            bindings.push(format!("var<storage, {mode}> b{number}: array<f32>"));
        }
        bindings.extend((!self.table.is_empty()).then(|| "var<storage, read> table: array<u32>".into()));
        let declare = |(number, binding)| format!("@group(0) @binding({number}) {binding};\n");
        let bindings: String = bindings.iter().enumerate().map(declare).collect();
        let width = self.grid()[0];
        format!(
            "{bindings}{declarations}
            @compute @workgroup_size({group_size})
            fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {{
                let group = id.y*{width}u + id.x;
                if group >= {groups}u {{ return; }}
                let thread = group*{group_size}u + lane;
                {body}
            }}"
        )
    }
}

/// The distance from an access's first entry to the one whose row-major index is the variable `index`.
pub fn distance(access: &Access, index: &str) -> String {
    let (mut terms, mut inner) = (vec!["0u".to_owned()], 1);
    for (number, axis) in access.merged().axes.iter().enumerate().rev() {
        if axis.stride > 0 {
            let wrap = if number == 0 { String::new() } else { format!(" % {}u", axis.size) };
            terms.push(format!("({index}/{inner}u{wrap})*{}u", axis.stride));
        }
        inner *= axis.size;
    }
    terms.join(" + ")
}
