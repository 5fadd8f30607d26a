//! Where the entries of a tensor lie in a buffer.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub size: usize,
    pub stride: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    pub buffer: usize,
    pub offset: usize,
    pub axes: Vec<Axis>,
}

impl Access {
    pub fn contiguous(buffer: usize, offset: usize, shape: &[usize]) -> Access {
        Access { buffer, offset, axes: row_major(shape, 1) }
    }

    pub fn count(&self) -> usize {
        self.axes.iter().fold(1, |count, axis| count.saturating_mul(axis.size))
    }

    /// The same walk on the fewest axes, of which there is at least one.
    pub fn merged(&self) -> Access {
        let mut axes: Vec<Axis> = Vec::new();
        for &axis in self.axes.iter().filter(|axis| axis.size > 1) {
            match axes.last_mut() {
                Some(outer) if outer.stride == axis.stride.saturating_mul(axis.size) => {
                    *outer = Axis { size: outer.size.saturating_mul(axis.size), stride: axis.stride };
                }
                _ => axes.push(axis),
            }
        }
        axes.extend(axes.is_empty().then_some(Axis { size: 1, stride: 1 }));
        Access { axes, ..*self }
    }

    pub fn is_contiguous(&self) -> bool {
        matches!(self.merged().axes[..], [Axis { stride: 1, .. }])
    }

    /// The stride of the last axis that has several entries.
    pub fn inner_stride(&self) -> usize {
        self.axes.iter().rfind(|axis| axis.size > 1).map_or(1, |axis| axis.stride)
    }

    /// Where the entry with this row-major index lies.
    pub fn position(&self, mut index: usize) -> usize {
        let mut position = self.offset;
        for axis in self.axes.iter().rev() {
            position += index % axis.size * axis.stride;
            index /= axis.size;
        }
        position
    }

    /// Only the axes whose number passes the test.
    pub fn only(&self, keep: impl Fn(usize) -> bool) -> Access {
        Access { axes: (0..self.axes.len()).filter(|&axis| keep(axis)).map(|axis| self.axes[axis]).collect(), ..*self }
    }

    /// Where each matrix of a batch starts, and the rows and columns of one.
    pub fn matrices(&self) -> (Access, [Axis; 2]) {
        let (batch, matrix) = self.axes.split_last_chunk().expect("a matrix");
        (Access { axes: batch.into(), ..*self }.merged(), *matrix)
    }

    pub(super) fn block(&self, start: &[usize], shape: &[usize]) -> Access {
        let offset = self.offset + start.iter().zip(&self.axes).map(|(index, axis)| index * axis.stride).sum::<usize>();
        let axes = shape.iter().zip(&self.axes).map(|(&size, &axis)| Axis { size, ..axis }).collect();
        Access { buffer: self.buffer, offset, axes }
    }

    pub fn broadcast(&self, shape: &[usize]) -> Access {
        let repeated =
            |(&size, axis): (&usize, &Axis)| Axis { size, stride: if axis.size == 1 { 0 } else { axis.stride } };
        Access { axes: shape.iter().zip(&self.axes).map(repeated).collect(), ..*self }
    }

    pub fn permuted(&self, order: &[usize]) -> Access {
        Access { axes: order.iter().map(|&axis| self.axes[axis]).collect(), ..*self }
    }

    /// `None` if strides cannot express it: that is, unless the new axes subdivide the merged ones.
    pub(super) fn reshaped(&self, shape: &[usize]) -> Option<Access> {
        let (mut axes, mut rest) = (Vec::new(), shape);
        for merged in self.merged().axes {
            let taken = (0..=rest.len()).rev().find(|&n| crate::operator::graph::count(&rest[..n]) == merged.size)?;
            axes.extend(row_major(&rest[..taken], merged.stride));
            rest = &rest[taken..];
        }
        Some(Access { axes, ..*self })
    }
}

fn row_major(shape: &[usize], mut stride: usize) -> Vec<Axis> {
    let mut axes = Vec::new();
    for &size in shape.iter().rev() {
        axes.insert(0, Axis { size, stride });
        stride = stride.saturating_mul(size);
    }
    axes
}
