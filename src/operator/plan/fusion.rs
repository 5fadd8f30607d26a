//! Decides which elementwise nodes are computed inside the kernels that use them, and so never touch memory.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Assignment;
use crate::operator::graph::{Id, Op, Tensor};

/// Every GPU can bind this many buffers beside an output.
const MOST_INPUTS: usize = 7;

/// A kernel that can evaluate an expression: the node that it stores, and which part of it.
type Consumer = (Id, usize);

/// `nodes` are all that the assignments need, in order. Those that are `known` have a value in memory.
pub fn inlined(nodes: &[Tensor], assignments: &[Assignment], is_known: impl Fn(&Tensor) -> bool) -> FxHashSet<Id> {
    let mut consumers: FxHashMap<Id, BTreeSet<Consumer>> = FxHashMap::default();
    for Assignment { target, value } in assignments {
        consumers.entry(value.id()).or_default().insert((target.id(), 0));
    }
    let (mut inlined, mut stored) = (FxHashSet::default(), FxHashSet::default());
    for node in nodes.iter().rev().filter(|node| !is_known(node)) {
        let own = consumers.remove(&node.id()).unwrap_or_default();
        let is_inlined = node.is_elementwise() && !stored.contains(&node.id()) && (own.len() == 1 || is_cheap(node));
        inlined.extend(is_inlined.then_some(node.id()));
        for (part, arg) in node.args().iter().enumerate() {
            let theirs = consumers.entry(arg.id()).or_default();
            match node.op() {
                _ if is_inlined => theirs.extend(&own),
                Op::Unary(_) | Op::Binary(_) | Op::Reduce(_) => theirs.extend([(node.id(), 0)]),
                Op::Assemble(_) => theirs.extend([(node.id(), part)]),
                Op::Scan(_) if part == 0 => theirs.extend([(node.id(), 0)]),
                _ => stored.extend([arg.id()]),
            }
        }
    }
    limit_inputs(nodes, &mut inlined);
    inlined
}

/// Whether computing it again reads no more memory than loading it would: a constant, or a bias added to a product.
fn is_cheap(node: &Tensor) -> bool {
    let is_small = |arg: &&Tensor| matches!(arg.op(), Op::Constant(_) | Op::Broadcast);
    let large: Vec<&Tensor> = node.args().iter().filter(|arg| !is_small(arg)).collect();
    !matches!(node.op(), Op::Unary(_)) && large.len() <= 1 && large.iter().all(|arg| !arg.is_elementwise())
}

fn limit_inputs(nodes: &[Tensor], inlined: &mut FxHashSet<Id>) {
    let mut inputs: FxHashMap<Id, BTreeSet<Id>> = FxHashMap::default();
    for node in nodes.iter().filter(|node| node.is_elementwise()) {
        loop {
            let of = |arg: &Tensor| match inlined.contains(&arg.id()) {
                true => inputs[&arg.id()].clone(),
                false => BTreeSet::from([arg.id()]),
            };
            let all: BTreeSet<Id> = node.args().iter().flat_map(of).collect();
            match node.args().iter().max_by_key(|arg| of(arg).len()) {
                Some(widest) if all.len() > MOST_INPUTS => inlined.remove(&widest.id()),
                _ => {
                    inputs.insert(node.id(), all);
                    break;
                }
            };
        }
    }
}
