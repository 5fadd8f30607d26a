//! The GPU back end: a WGSL shader written for each kernel's shapes, run through wgpu.
//!
//! Runs are only recorded. They are submitted together when the host next writes or reads.

mod map;
mod product;
mod reduction;
mod shader;
mod site;
mod sparse;
mod tiling;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use shader::{Limits, Shader};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, ComputePipeline};

use super::device::{Buffer, Device, Executable};
use super::plan::{Stage, Target};
use super::{ModelError, Result};

const BYTES: u64 = size_of::<f32>() as u64;

pub struct Gpu {
    name: String,
    queue: Arc<Queue>,
    /// By their source, which layers of the same shape share.
    pipelines: Mutex<FxHashMap<String, ComputePipeline>>,
}

struct Queue {
    device: wgpu::Device,
    queue: wgpu::Queue,
    recorded: Mutex<Option<wgpu::CommandEncoder>>,
    /// The first thing that went wrong on the device.
    fault: Arc<OnceLock<String>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    fn record(&self, commands: impl FnOnce(&mut wgpu::CommandEncoder)) {
        commands(locked(&self.recorded).get_or_insert_with(|| self.device.create_command_encoder(&Default::default())));
    }

    fn submit(&self) {
        if let Some(encoder) = locked(&self.recorded).take() {
            self.queue.submit([encoder.finish()]);
        }
    }

    fn check(&self) -> Result<()> {
        let Some(fault) = self.fault.get() else { return Ok(()) };
        Err(ModelError::new(format!("the GPU failed: {fault}")).with_help("use a smaller batch, or `--device cpu`"))
    }

    fn buffer(&self, count: usize, usage: BufferUsages) -> wgpu::Buffer {
        let size = count as u64 * BYTES;
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    fn filled(&self, words: &[u32], usage: BufferUsages) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(words);
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }
}

impl Gpu {
    pub fn open(accept_software: bool) -> std::result::Result<Gpu, String> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::Instance::new(descriptor.with_env());
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| "no adapter was found")?;
        let info = adapter.get_info();
        let is_software = info.device_type == wgpu::DeviceType::Cpu;
        if is_software && !accept_software {
            return Err("the only adapter is software".into());
        }
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(|e| e.to_string())?;
        let fault = Arc::new(OnceLock::new());
        let first_fault = fault.clone();
        device.on_uncaptured_error(Arc::new(move |error| _ = first_fault.set(error.to_string())));
        Ok(Gpu {
            name: format!("wgpu: {} ({}{})", info.name, info.backend, if is_software { ", software" } else { "" }),
            queue: Arc::new(Queue { device, queue, recorded: Mutex::default(), fault }),
            pipelines: Mutex::default(),
        })
    }

    fn limits(&self) -> Limits {
        let limits = self.queue.device.limits();
        Limits { buffers: limits.max_storage_buffers_per_shader_stage.min(64) as usize - 1, workgroup_bytes: limits.max_compute_workgroup_storage_size as usize }
    }

    fn pipeline(&self, source: String) -> ComputePipeline {
        let device = &self.queue.device;
        let compile = |source: &String| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: None,
                module: &module,
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        };
        locked(&self.pipelines).entry(source).or_insert_with_key(compile).clone()
    }

    fn dispatch(&self, shader: &Shader, buffers: &[Buffer]) -> Dispatch {
        let pipeline = self.pipeline(shader.source());
        let mut bound = vec![self.queue.filled(&shader.offsets(), BufferUsages::UNIFORM)];
        bound.extend(shader.buffers().iter().map(|&buffer| buffers[buffer].contents::<wgpu::Buffer>().clone()));
        bound.extend((!shader.table.is_empty()).then(|| self.queue.filled(&shader.table, BufferUsages::STORAGE)));
        let entry =
            |(binding, buffer)| wgpu::BindGroupEntry { binding, resource: wgpu::Buffer::as_entire_binding(buffer) };
        let entries: Vec<_> = (0..).zip(&bound).map(entry).collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let bindings =
            self.queue.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        Dispatch { pipeline, bindings, grid: shader.grid() }
    }
}

impl Device for Gpu {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn buffer_limit(&self) -> Option<usize> {
        let limits = self.queue.device.limits();
        // Shaders index with 32 bits.
        Some((limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) / BYTES).min(1 << 30) as usize)
    }

    fn target(&self) -> Target {
        Target::Gpu { most_buffers: self.limits().buffers }
    }

    fn allocate(&self, count: usize) -> Result<Buffer> {
        if let Some(limit) = self.buffer_limit().filter(|&limit| count > limit) {
            let message = format!("a tensor of {count} numbers is beyond the limit of {limit} on {}", self.name);
            return Err(ModelError::new(message).with_help("use a smaller model or grid, or `--device cpu`"));
        }
        let buffer = self.queue.buffer(count.next_multiple_of(4), BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
        self.queue.check().map(|()| Buffer(Arc::new(buffer)))
    }

    fn write(&self, buffer: &Buffer, offset: usize, values: &[f64]) {
        // A write takes effect before the next submission, so what was recorded earlier must go first.
        self.queue.submit();
        let values: Vec<f32> = values.iter().map(|&value| value as f32).collect();
        self.queue.queue.write_buffer(buffer.contents(), offset as u64 * BYTES, bytemuck::cast_slice(&values));
    }

    fn read(&self, buffer: &Buffer, offset: usize, count: usize) -> Result<Vec<f64>> {
        let queue = &self.queue;
        let staging = queue.buffer(count, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let start = offset as u64 * BYTES;
        queue.record(|encoder| encoder.copy_buffer_to_buffer(buffer.contents(), start, &staging, 0, staging.size()));
        queue.submit();
        queue.check()?;
        staging.map_async(wgpu::MapMode::Read, .., |_| ());
        let lost = |cause: &dyn std::fmt::Display| ModelError::new(format!("the GPU stopped answering: {cause}"));
        queue.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| lost(&error))?;
        let bytes = staging.get_mapped_range(..).map_err(|error| lost(&error))?;
        Ok(bytemuck::cast_slice::<u8, f32>(&bytes).iter().map(|&value| value.into()).collect())
    }

    fn load(&self, stages: Vec<Stage>, buffers: Vec<Buffer>, _: bool) -> Result<Box<dyn Executable>> {
        let shaders = shader::shaders(&stages, self.limits());
        if crate::operator::knob("SHOW",0)>0 { for s in &shaders { eprintln!("{:8.1} MB {}", s.bytes as f64/1e6, s.label()); } eprintln!("{} dispatches {} MB", shaders.len(), shaders.iter().map(|s| s.bytes).sum::<usize>()/1000000); }
        let dispatches = shaders.iter().map(|shader| self.dispatch(shader, &buffers)).collect();
        self.queue.check()?;
        Ok(Box::new(GpuProgram { queue: self.queue.clone(), dispatches }))
    }
}

struct Dispatch {
    pipeline: ComputePipeline,
    bindings: wgpu::BindGroup,
    grid: [u32; 2],
}

struct GpuProgram {
    queue: Arc<Queue>,
    dispatches: Vec<Dispatch>,
}

impl Executable for GpuProgram {
    fn run(&self) {
        self.queue.record(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for Dispatch { pipeline, bindings, grid } in &self.dispatches {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, bindings, &[]);
                pass.dispatch_workgroups(grid[0], grid[1], 1);
            }
        });
    }
}
