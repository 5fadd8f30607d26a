//! The multilayer perceptron, with its gradient and Laplacian carried forwards through the layers.

use super::layers::Activation;
use crate::operator::graph::{Tensor, gradients};
use crate::operator::parameters::{Parameters, Start};

/// Its weights are named as in a `Sequential` of linear maps and activations.
pub struct Perceptron {
    /// The number of outputs of each layer.
    pub sizes: Vec<usize>,
    pub activation: Activation,
    /// Scales the first layer's starting weights, to suit a target that oscillates.
    pub first_scale: f64,
}

/// A scalar function at `[points, dimension]` points.
pub struct Jet {
    /// `[points, 1]`.
    pub value: Tensor,
    /// `[points, dimension]`.
    pub gradient: Tensor,
    /// Σ aᵢ·∂ᵢ², `[points, 1]`.
    pub laplacian: Tensor,
}

impl Perceptron {
    /// The weights as `[inputs, outputs]`, and the biases. They start so that a layer keeps its input's variance.
    fn layer(&self, parameters: &mut Parameters, layer: usize, inputs: usize) -> (Tensor, Tensor) {
        let (outputs, is_first) = (self.sizes[layer], layer == 0);
        let gain = if is_first { self.first_scale } else { 1.0 };
        let bound = gain * (3.0 / inputs as f64).sqrt();
        let weight =
            parameters.real(&format!("{}.weight", 2 * layer), &[outputs, inputs], Start::Uniform(-bound, bound));
        let start = if is_first { Start::Uniform(-gain, gain) } else { Start::linear(inputs) };
        (weight.transpose(), parameters.real(&format!("{}.bias", 2 * layer), &[outputs], start))
    }

    pub fn apply(&self, parameters: &mut Parameters, x: &Tensor) -> Tensor {
        (0..self.sizes.len()).fold(x.clone(), |z, layer| {
            let (weight, bias) = self.layer(parameters, layer, z.features());
            (if layer == 0 { z } else { self.activation.of(&z) }).matmul(&weight) + bias
        })
    }

    /// `diffusion` holds the aᵢ, and broadcasts to the shape of `x`. The last layer has one output.
    pub fn jet(&self, parameters: &mut Parameters, x: &Tensor, diffusion: &Tensor) -> Jet {
        let (points, dimension) = (x.shape()[0], x.features());
        let diffusion = diffusion.broadcast(x.shape()).reshape(&[points, dimension, 1]);
        let (weight, bias) = self.layer(parameters, 0, dimension);
        let mut z = x.matmul(&weight) + bias;
        let mut jacobian = weight.broadcast(&[points, dimension, z.features()]);
        let mut laplacian = Tensor::constant(z.shape(), 0.0);
        for layer in 1..self.sizes.len() {
            let derivative = |y: &Tensor| {
                let found = gradients(y, &Tensor::constant(&[], 1.0), std::slice::from_ref(&z)).remove(0);
                found.unwrap_or_else(|| Tensor::constant(z.shape(), 0.0))
            };
            let y = self.activation.of(&z);
            let slope = derivative(&y);
            let squares = (jacobian.square() * &diffusion).sum([1]).reshape(z.shape());
            let (weight, bias) = self.layer(parameters, layer, z.features());
            laplacian = (&slope * laplacian + derivative(&slope) * squares).matmul(&weight);
            jacobian = (slope.reshape(&[points, 1, z.features()]) * jacobian).matmul(&weight);
            z = y.matmul(&weight) + bias;
        }
        Jet { value: z, gradient: jacobian.reshape(&[points, dimension]), laplacian }
    }
}
