//! Emits the kernels of a list of assignments, with a buffer of its own for every intermediate result.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Access, Assignment, Instruction, Kernel, Work, fusion};
use crate::operator::graph::{Id, Op, Reduction, Tensor, ancestors};

/// What an access's `buffer` stands for until memory is assigned.
pub enum Slot {
    /// The memory of a node whose value is known. The access's offset is from the node's start.
    Known(Tensor),
    Temporary(usize),
}

#[derive(Default)]
pub struct Lowering {
    pub kernels: Vec<Kernel>,
    pub slots: Vec<Slot>,
    accesses: FxHashMap<Id, Access>,
    inlined: FxHashSet<Id>,
}

impl Lowering {
    /// Appends assignments that take effect together. A target may be read only by its own value.
    pub fn add(&mut self, assignments: &[Assignment], is_known: impl Fn(&Tensor) -> bool) {
        let nodes = ancestors(assignments.iter().map(|assignment| &assignment.value), &is_known);
        self.inlined = fusion::inlined(&nodes, assignments, &is_known);
        self.accesses.clear();
        for node in &nodes {
            if !self.inlined.contains(&node.id()) {
                let access = if is_known(node) { self.slot(Slot::Known(node.clone()), node) } else { self.lower(node) };
                self.accesses.insert(node.id(), access);
            }
            // As early as possible, to free what the value was made from.
            for Assignment { target, .. } in assignments.iter().filter(|each| each.value.id() == node.id()) {
                let output = self.slot(Slot::Known(target.clone()), target);
                self.map(node, output, None);
            }
        }
    }

    fn slot(&mut self, slot: Slot, node: &Tensor) -> Access {
        self.slots.push(slot);
        Access::contiguous(self.slots.len() - 1, 0, node.shape())
    }

    fn temporary(&mut self, node: &Tensor) -> Access {
        self.slot(Slot::Temporary(node.count()), node)
    }

    fn lower(&mut self, node: &Tensor) -> Access {
        let (args, shape) = (node.args(), node.shape());
        let first = || &self.accesses[&args[0].id()];
        match node.op() {
            Op::Detach => first().clone(),
            Op::Permute(order) => first().permuted(order),
            Op::Slice(start) => first().block(start, shape),
            // What is read many times is worth reading in order.
            Op::Broadcast => {
                let is_in_order =
                    |access: &Access| access.count() == access.merged().axes[0].size || access.inner_stride() <= 1;
                self.operand(&args[0], is_in_order).broadcast(shape)
            }
            Op::Reshape => {
                first().reshaped(shape).unwrap_or_else(|| Access::contiguous(self.copy(&args[0]).buffer, 0, shape))
            }
            _ => {
                let output = self.temporary(node);
                self.compute(node, output.clone());
                output
            }
        }
    }

    fn compute(&mut self, node: &Tensor, output: Access) {
        let args = node.args();
        let (work, inputs) = match node.op() {
            Op::Reduce(reduction) => return self.map(&args[0], output.broadcast(args[0].shape()), Some(*reduction)),
            Op::Assemble(starts) => {
                if args.iter().map(Tensor::count).sum::<usize>() < node.count() {
                    self.map(&Tensor::constant(node.shape(), 0.0), output.clone(), None);
                }
                let parts = args.iter().zip(starts);
                return parts.for_each(|(part, start)| self.map(part, output.block(start, part.shape()), None));
            }
            Op::Product => {
                let is_dense = |access: &Access| {
                    let [rows, columns] = access.matrices().1;
                    [(rows, columns), (columns, rows)].iter().any(|(inner, outer)| {
                        (inner.stride == 1 || inner.size == 1) && (outer.stride >= inner.size || outer.size == 1)
                    })
                };
                (Work::Product, args.iter().map(|arg| self.operand(arg, is_dense)).collect())
            }
            Op::Sparse(matrix) => (Work::Sparse(matrix.clone()), vec![self.operand(&args[0], Access::is_contiguous)]),
            Op::Scan(dag) => {
                self.map(&args[0], output.clone(), None);
                (Work::Scan(dag.clone()), vec![self.operand(&args[1], Access::is_contiguous)])
            }
            _ => return self.map(node, output, None),
        };
        self.kernels.push(Kernel { work, inputs, output });
    }

    /// The node where it lies if that `will_do`, and otherwise a copy.
    fn operand(&mut self, node: &Tensor, will_do: impl Fn(&Access) -> bool) -> Access {
        Some(self.accesses[&node.id()].clone()).filter(will_do).unwrap_or_else(|| self.copy(node))
    }

    fn copy(&mut self, node: &Tensor) -> Access {
        let copy = self.temporary(node);
        self.map(node, copy.clone(), None);
        self.accesses.insert(node.id(), copy.clone());
        copy
    }

    fn map(&mut self, value: &Tensor, output: Access, reduction: Option<Reduction>) {
        let nodes = ancestors([value], |node| self.accesses.contains_key(&node.id()));
        let position = |arg: &Tensor| nodes.partition_point(|node| node.id() < arg.id());
        let mut inputs = Vec::new();
        let instruction = |node: &Tensor| match (self.accesses.get(&node.id()), node.op(), node.args()) {
            (Some(access), ..) => {
                inputs.push(access.clone());
                Instruction::Load(inputs.len() - 1)
            }
            (_, Op::Constant(value), _) => Instruction::Constant(*value),
            (_, Op::Unary(function), [x]) => Instruction::Unary(*function, position(x)),
            (_, Op::Binary(function), [x, y]) => Instruction::Binary(*function, position(x), position(y)),
            _ => unreachable!("only elementwise nodes are inlined"),
        };
        let code = nodes.iter().map(instruction).collect();
        self.kernels.push(Kernel { work: Work::Map(code, reduction), inputs, output });
    }
}
