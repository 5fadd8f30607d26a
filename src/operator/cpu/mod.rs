//! The CPU back end: faer's matrix product, and vectorised elementwise code.

mod map;
mod products;
mod real;

use std::marker::PhantomData;
use std::sync::{Arc, RwLock};
use std::time::Instant;

use real::Real;

use super::device::{Buffer, Device, Executable};
use super::plan::{Kernel, Work};
use super::profile::Recorder;
use super::{ModelError, Result};

#[derive(Default)]
pub struct Cpu<T>(PhantomData<T>, Arc<Recorder>);

const UNPOISONED: &str = "no kernel has panicked";

fn entries<T: Real>(buffer: &Buffer) -> &RwLock<Vec<T>> {
    buffer.contents()
}

impl<T: Real> Device for Cpu<T> {
    fn name(&self) -> String {
        format!("cpu (f{})", 8 * size_of::<T>())
    }

    fn buffer_limit(&self) -> Option<usize> {
        None
    }

    fn allocate(&self, count: usize) -> Result<Buffer> {
        let mut values = Vec::new();
        values.try_reserve_exact(count).map_err(|_| {
            ModelError::new(format!("a tensor of {count} numbers does not fit in memory"))
                .with_help("use a smaller model or grid")
        })?;
        values.resize(count, T::of(0.0));
        Ok(Buffer(Arc::new(RwLock::new(values))))
    }

    fn write(&self, buffer: &Buffer, offset: usize, values: &[f64]) {
        let mut entries = entries(buffer).write().expect(UNPOISONED);
        entries[offset..][..values.len()].iter_mut().zip(values).for_each(|(entry, &value)| *entry = T::of(value));
    }

    fn write_f32(&self, buffer: &Buffer, offset: usize, values: &[f32]) {
        let mut entries = entries(buffer).write().expect(UNPOISONED);
        entries[offset..][..values.len()].iter_mut().zip(values).for_each(|(entry, &x)| *entry = T::of(x.into()));
    }

    fn recorder(&self) -> &Recorder {
        &self.1
    }

    fn read(&self, buffer: &Buffer, offset: usize, count: usize) -> Result<Vec<f64>> {
        Ok(entries::<T>(buffer).read().expect(UNPOISONED)[offset..][..count].iter().map(|&x| x.into()).collect())
    }

    fn load(&self, kernels: Vec<Kernel>, buffers: Vec<Buffer>, beside_others: bool) -> Result<Box<dyn Executable>> {
        let recorder = self.1.clone();
        Ok(Box::new(CpuProgram::<T> { kernels, buffers, threaded: !beside_others, recorder, real: PhantomData }))
    }
}

struct CpuProgram<T> {
    kernels: Vec<Kernel>,
    buffers: Vec<Buffer>,
    threaded: bool,
    recorder: Arc<Recorder>,
    real: PhantomData<T>,
}

impl<T: Real> Executable for CpuProgram<T> {
    fn run(&self) {
        for kernel in &self.kernels {
            let start = self.recorder.is_on().then(Instant::now);
            let entries = |buffer: usize| entries::<T>(&self.buffers[buffer]);
            let others = kernel.inputs.iter().map(|input| Some(input.buffer).filter(|&b| b != kernel.output.buffer));
            let guards: Vec<_> = others.map(|buffer| Some(entries(buffer?).read().expect(UNPOISONED))).collect();
            // `None` stands for the output's own buffer.
            let inputs: Vec<Option<&[T]>> = guards.iter().map(|guard| Some(&guard.as_ref()?[..])).collect();
            let output = &mut entries(kernel.output.buffer).write().expect(UNPOISONED)[..];
            let input = |position: usize| inputs[position].expect("a buffer other than the output's");
            match &kernel.work {
                Work::Map(code, reduction) => map::run(kernel, code, *reduction, &inputs, output, self.threaded),
                Work::Product => products::dense(kernel, [input(0), input(1)], output, self.threaded),
                Work::Sparse(matrix) => products::sparse(kernel, matrix, input(0), output),
                Work::Scan(dag) => products::scan(kernel, dag, input(0), output),
            }
            if let Some(start) = start {
                let entries: usize = kernel.inputs.iter().chain([&kernel.output]).map(|access| access.count()).sum();
                self.recorder.add("kernel".into(), entries * size_of::<T>(), Some(start.elapsed().as_secs_f64()));
            }
        }
    }
}
