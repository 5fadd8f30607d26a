//! Fixed-point solvers. The iterates stay on the device; the host sees a few numbers for each sample and step.

use faer::Mat;
use faer::linalg::solvers::Solve;
use serde::{Deserialize, Serialize};

use super::Result;
use super::device::Executable;
use super::graph::Tensor;
use super::settings::Size;
use super::workspace::{Residuals, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    Iteration,
    Anderson,
    Broyden,
}

/// Each sample's result is its iterate of least residual, and so does not depend on the rest of its batch.
#[derive(Clone, Copy, Debug)]
pub struct Solver {
    pub method: Method,
    /// The most evaluations of the map.
    pub steps: Size,
    /// A sample is done when ‖f(z) − z‖ ≤ tolerance·‖f(z)‖.
    pub tolerance: f64,
}

/// The iterates that Anderson's method combines, and the updates after which Broyden's restarts.
const MEMORY: usize = 5;

/// Anderson's least squares are regularised by this share of their diagonal.
const RIDGE: f64 = 1e-4;

pub struct Loop {
    solver: Solver,
    start: Box<dyn Executable>,
    /// Evaluates the map, and sets `norms` to ‖f(z) − z‖² for each sample and then ‖f(z)‖².
    evaluate: Box<dyn Executable>,
    norms: Tensor,
    /// Keeps the samples at which `improved` is 1.
    keep: Box<dyn Executable>,
    improved: Tensor,
    update: Update,
    finish: Box<dyn Executable>,
}

enum Update {
    /// The first step's program, and then those that the later ones take in turn.
    Cycle(Box<dyn Executable>, Vec<Box<dyn Executable>>),
    Anderson(Anderson),
}

/// `[samples, entries]` rows to `[samples, 1]`.
fn dot(a: &Tensor, b: &Tensor) -> Tensor {
    (a * b).sum([1])
}

impl Loop {
    pub fn compile(workspace: &mut Workspace, solver: Solver, state: &Tensor, image: &Tensor) -> Result<Loop> {
        let samples = state.shape()[0];
        let rows = [samples, state.count() / samples];
        let (mapped, best) = (Tensor::variable(state.shape()), Tensor::variable(&rows));
        let (norms, improved) = (Tensor::variable(&[2 * samples, 1]), Tensor::variable(&[samples, 1]));
        let (z, f) = (state.reshape(&rows), mapped.reshape(&rows));
        let residual = &f - &z;
        let measure = norms.assign(Tensor::concatenate(&[dot(&residual, &residual), dot(&f, &f)], 0));
        let evaluate = workspace.sequence(&[&[mapped.assign(image.clone())], &[measure]])?;
        let update = match solver.method {
            Method::Iteration => {
                let mut step = || workspace.sequence(&[&[state.assign(mapped.clone())]]);
                Update::Cycle(step()?, vec![step()?])
            }
            Method::Anderson => Update::Anderson(Anderson::compile(workspace, state, &f, &residual)?),
            Method::Broyden => broyden(workspace, state, &residual)?,
        };
        let zero = Tensor::constant(&[], 0.0);
        Ok(Loop {
            solver,
            start: workspace.sequence(&[&[state.assign(zero)]])?,
            evaluate,
            keep: workspace.sequence(&[&[best.assign(improved.gate(&z) + (1.0 - &improved).gate(&best))]])?,
            finish: workspace.sequence(&[&[state.assign(best.reshape(state.shape()))]])?,
            norms,
            improved,
            update,
        })
    }

    pub fn run(&self, workspace: &Workspace) -> Result<Residuals> {
        let samples = self.improved.count();
        let (mut least, mut residuals) = (vec![f64::INFINITY; samples], Vec::new());
        let mut gram = vec![[[0.0; MEMORY]; MEMORY]; samples];
        let is_done = |residual: &f64| *residual <= self.solver.tolerance;
        self.start.run();
        for step in 0..self.solver.steps.get() {
            self.evaluate.run();
            let norms = workspace.read(&self.norms)?;
            let relative = |k: usize| if norms[k] == 0.0 { 0.0 } else { (norms[k] / norms[samples + k]).sqrt() };
            let mut improved = vec![0.0; samples];
            for (k, least) in least.iter_mut().enumerate() {
                if step == 0 || (relative(k) < *least && !is_done(least)) {
                    (*least, improved[k]) = (relative(k), 1.0);
                }
            }
            residuals.push((0..samples).map(relative).collect());
            workspace.write(&self.improved, &improved);
            self.keep.run();
            if least.iter().all(is_done) {
                break;
            }
            match &self.update {
                Update::Cycle(first, _) if step == 0 => first.run(),
                Update::Cycle(_, later) => later[(step - 1) % later.len()].run(),
                Update::Anderson(anderson) => anderson.step(workspace, step, &mut gram)?,
            }
        }
        self.finish.run();
        Ok(residuals)
    }
}

/// Takes z = Σ αᵢ·f(zᵢ) over the last few iterates, where α minimises ‖Σ αᵢ·(f(zᵢ) − zᵢ)‖ with Σ αᵢ = 1.
struct Anderson {
    /// For each place in the history: stores the iterate there, and sets `products` to its row of the Gram matrix.
    record: Vec<Box<dyn Executable>>,
    products: Tensor,
    combine: Box<dyn Executable>,
    coefficients: Tensor,
}

impl Anderson {
    fn compile(workspace: &mut Workspace, state: &Tensor, f: &Tensor, residual: &Tensor) -> Result<Anderson> {
        let history = || [(); MEMORY].map(|()| Tensor::variable(f.shape()));
        let (images, residuals) = (history(), history());
        let [products, coefficients] = [(); 2].map(|()| Tensor::variable(&[f.shape()[0], MEMORY]));
        let mut record = Vec::new();
        for (image, newest) in images.iter().zip(&residuals) {
            let row = Tensor::concatenate(&residuals.each_ref().map(|other| dot(newest, other)), 1);
            let stores = [image.assign(f.clone()), newest.assign(residual.clone())];
            record.push(workspace.sequence(&[&stores, &[products.assign(row)]])?);
        }
        // The gate keeps out what an earlier solve left in the places that are not in use yet.
        let term =
            |k: usize| coefficients.slice(1, k..k + 1).square().gate(&(coefficients.slice(1, k..k + 1) * &images[k]));
        let next = (1..MEMORY).fold(term(0), |sum, k| sum + term(k));
        let combine = workspace.sequence(&[&[state.assign(next.reshape(state.shape()))]])?;
        Ok(Anderson { record, products, combine, coefficients })
    }

    fn step(&self, workspace: &Workspace, step: usize, grams: &mut [[[f64; MEMORY]; MEMORY]]) -> Result<()> {
        let (newest, used) = (step % MEMORY, MEMORY.min(step + 1));
        self.record[newest].run();
        let mut coefficients = Vec::new();
        for (gram, row) in grams.iter_mut().zip(workspace.read(&self.products)?.chunks(MEMORY)) {
            (0..used).for_each(|k| (gram[newest][k], gram[k][newest]) = (row[k], row[k]));
            let matrix = Mat::from_fn(used, used, |i, j| gram[i][j] * if i == j { 1.0 + RIDGE } else { 1.0 });
            let solution = matrix.partial_piv_lu().solve(Mat::<f64>::ones(used, 1));
            let total = solution.sum();
            coefficients.extend((0..MEMORY).map(|k| match total.is_normal() {
                true if k < used => solution[(k, 0)] / total,
                true => 0.0,
                false => f64::from(k == newest),
            }));
        }
        workspace.write(&self.coefficients, &coefficients);
        self.combine.run();
        Ok(())
    }
}

/// Broyden's "good" method on g(z) = f(z) − z, with the inverse Jacobian H = −I + Σ uᵢvᵢᵀ and the step Δz = −Hg.
fn broyden(workspace: &mut Workspace, state: &Tensor, residual: &Tensor) -> Result<Update> {
    let row = || Tensor::variable(residual.shape());
    let (previous, step, [us, vs]) = (row(), row(), [(); 2].map(|()| [(); MEMORY].map(|()| row())));
    let apply = |left: &[Tensor], right: &[Tensor], x: &Tensor| {
        left.iter().zip(right).fold(-x, |sum, (left, right)| sum + left * dot(right, x))
    };
    let mut with_rank = |rank: usize| {
        let mut update = Vec::new();
        if let Some(k) = rank.checked_sub(1) {
            let (change, v) = (residual - &previous, apply(&vs[..k], &us[..k], &step));
            let scale = dot(&v, &change);
            let u = scale.square().gate(&((&step - apply(&us[..k], &vs[..k], &change)) / &scale));
            update = vec![us[k].assign(u), vs[k].assign(v)];
        }
        workspace.sequence(&[
            &update,
            &[previous.assign(residual.clone())],
            &[step.assign(-apply(&us[..rank], &vs[..rank], &previous))],
            &[state.assign(state + step.reshape(state.shape()))],
        ])
    };
    Ok(Update::Cycle(with_rank(0)?, (1..=MEMORY).map(with_rank).collect::<Result<_>>()?))
}
