//! Random statements with a parameter `m`, which are true for one value of it and fail for another close by.
//!
//! Their truth follows from how they are built, and from nothing that the program computes.

use super::Dice;

/// A statement's texts, and the two values of `m`.
#[derive(Debug)]
pub struct Twins {
    pub vars: Vec<String>,
    pub claim: String,
    pub holds_at: String,
    pub fails_at: String,
    /// It fails by having no value at some point, and is not false at any.
    pub undefined: bool,
}

pub const SEQUENCES: [&str; 9] = [
    "halving[0] = 1",
    "halving[k+1] = halving[k]/2",
    "F[0] = 0",
    "F[1] = 1",
    "F[k+2] = F[k+1] + F[k]",
    "newton[0] = 2",
    "newton[k+1] = (newton[k] + 2/newton[k])/2",
    "t[1] = 1",
    "t[k+1] = (1 + sqrt(1 + 4*t[k]^2))/2",
];

/// Formulas that are defined for all real `A` and `B`.
const TOTAL: &str = "A + B; A - B; A*B; A/(1 + B^2); A^2; A^3; -A; abs(A); floor(A); ceil(A); sign(A); relu(A); \
    min(A, B); max(A, B); mod(A, 3/2); if(A < B, A, 1 - B); sqrt(abs(A)); abs(A)^(2/3); (1 + A^2)^sin(B); exp(A); \
    ln(1 + A^2); log2(1 + abs(A)); log(2 + sin(A), 2 + B^2); xlogy(A^2, A^2); sin(A); cos(A); sin(pi*A); tan(sin(A)); \
    cot(2 + cos(A)); asin(sin(A)); acos(tanh(A)); atan(A); sinh(A); cosh(A); tanh(A); sigmoid(A); softplus(A); erf(A); \
    erfc(A); Q(A); Phi(A); phi(A); expm1(A); asinh(A); acosh(1 + A^2); atanh(sin(A)/2); gamma(2 + sin(A)); \
    gamma(sin(A)/3 - 3/2); lgamma(1 + A^2); gammaq(3/2, A^2); binom(A, 3); binom(4 + sin(A), 2 + cos(B)); \
    sum(A^j/j, j in 1..3); prod(A + j, j in 0..2)";

/// Formulas that are 0 for all real `A` and `B`.
const IDENTITIES: &str = "sin(A)^2 + cos(A)^2 - 1; sin(A + B) - sin(A)*cos(B) - cos(A)*sin(B); exp(A + B) - exp(A)*exp(B); \
    tanh(A) - 2*sigmoid(2*A) + 1; erf(A) + erfc(A) - 1; Q(A) + Q(-A) - 1; max(A, B) + min(A, B) - A - B; \
    gamma(2 + A^2) - (1 + A^2)*gamma(1 + A^2); floor(A) + ceil(-A); sqrt(A^2) - abs(A); ln(exp(A)) - A; \
    (A + B)^3 - A^3 - B^3 - 3*A*B*(A + B); cos(atan(A))*sqrt(1 + A^2) - 1; gammaq(1, A^2) - exp(-A^2)";

/// `range | gap`: the gap is not negative on the range, and is 0 somewhere in it.
const ATTAINED: &str = "R | exp(X) - 1 - X; (0, inf) | X - 1 - ln(X); [0, inf) | X - sin(X); R | cos(X) - 1 + X^2/2; \
    [0, 1] | 1/4 - X*(1 - X); [0, inf) | 1/e - X*exp(-X); [0, 3] | xlogy(X, X) + 1/e; [0, 1.5] | tan(X) - X; \
    [0, 1] | asin(X) - X; [0, 1] | pi*X/2 - asin(X); [-1, 1] | acos(X); [0, inf) | X - tanh(X); R | cosh(X) - 1; \
    R | 1/4 - diff(sigmoid(X), X); [0, inf) | exp(-X^2/2)/2 - Q(X); [0, inf) | exp(-X^2) - erfc(X); \
    [0, 2] | 2*X/sqrt(pi) - erf(X); [1, 2] | 1 - gamma(X); [2, 9] | lgamma(X); [0, 5] | 1 - gammaq(5/2, X); \
    [0, 4] | 6 - binom(4, X); (0, inf) | X + 1/X - 2; [0, 4] | (1 + X)/2 - sqrt(X); R | (X^2 - 2)^2; \
    [3, 4] | 1 + cos(X); [1/2, 3] | X - floor(X); [0, 7] | 1 - sin(5*X); (0, 3] | X^X - exp(-1/e); \
    [-1, 1] | 1 - (32*X^6 - 48*X^4 + 18*X^2 - 1)^2; R | ln(2) + relu(X) - softplus(X); \
    [0, 2] | X - integral(exp(-s^2), s in [0, X]); [0, 4] | 2 - integral(sin(s), s in [0, X]); \
    [0, 1] | integral(abs(s - X), s in [0, 1]) - 1/4; [0, 1] | 5 - sum(X^j, j in 0..4); \
    Z | X^2 - X; 0.. | 2^X - X - 1; 4.. | 2^X - X^2; 1.. | X! - 2^(X - 1); 0..300 | mod(X^2 + 1, 101); Z | 1 + cos(pi*X); \
    1.. | 2 - 1/X - sum(1/j^2, j in 1..X); 1.. | 1 + ln(X) - sum(1/j, j in 1..X); 1.. | t[X] - (X + 1)/2; \
    0.. | sum(j, j in 1..X) - X*(X + 1)/2; 1.. | binom(2*X, X) - 4^X/(2*sqrt(X)); 1.. | F[X] - X + 1; \
    1.. | 1/sqrt(3*X + 1) - prod(1 - 1/(2*j), j in 1..X); 1.. | 2^ceil(log2(X)) - X; 0..1000 | (X - 617)^2";

/// The same for gaps that are positive, and come as close to 0 as one likes.
const APPROACHED: &str = "R | exp(X); (0, inf) | 1/X; R | pi/2 - atan(X); R | 1 - tanh(X); R | Q(X); R | 1 - erf(X); \
    R | sigmoid(X); (0, 1] | 1 - sin(X)/X; (0, 1) | X*(1 - X); [0, 1) | sqrt(1 - X^2); (0, 1] | 1/(1 - ln(X)); \
    [3, inf) | 1/ln(ln(X)); (0, 1] | 1/gamma(X); [0, 2] | 1 + floor(X) - X; [0, inf) | sqrt(X^2 + 1) - X; \
    (0, 1] | (exp(X) - 1)/X - 1; [1, inf) | lgamma(X) - (X - 1/2)*ln(X) + X - ln(2*pi)/2; \
    [0, inf) | 1 - integral(exp(-s), s in [0, X]); 1.. | e - (1 + 1/X)^X; 0.. | halving[X]; 0.. | newton[X]^2 - 2; \
    1.. | 1 - sum(1/(j*(j + 1)), j in 1..X); 0.. | 2 - sum(1/2^j, j in 0..X); 1.. | pi^2/6 - sum(1/j^2, j in 1..X); \
    2.. | prod(1 - 1/j^2, j in 2..X) - 1/2; 1.. | X!/X^X; 1.. | 1 + sin(X)";

/// Functions of `A` with values in [0, 1], which are 1 at 0.
const SPIKES: &str =
    "exp(-A^2); relu(1 - abs(A)); 1/(1 + A^2); if(A == 0, 1, 0); 1/cosh(A); erfc(abs(A)); floor(1/(1 + A^2))";

/// Functions of a gap `A` that are continuous, 0 at 0 and positive beyond. `B` is any number.
const DISGUISES: &str = "A; A; A; A; A; A; 3*A; sqrt(A); A^2; tanh(A); erf(A); expm1(A); log1p(A); min(A, 1); A/(1 + A); \
    A*(2 + sin(B)); A*sigmoid(B); A/(1 + B^2)";

/// Functions that increase strictly on (0, 2).
const RISING: &str = "A; A^3; sqrt(A); -1/A; ln(A); exp(A); sinh(A); cosh(A); tanh(A); atan(A); erf(A); Phi(A); -erfc(A); \
    sigmoid(A); sin(A/2); -cos(A); tan(A/2); asin(A/2); -acos(A/2); gamma(A + 2); lgamma(A + 2); -gammaq(2, A); \
    binom(A + 2, 2); A + floor(A); 2^A; log(A, 3); integral(exp(-s^2), s in [0, A])";

/// Formulas that have a value for `A` in (0, 1), and none at 0. `X` is the variable.
const POLES: &str = "1/A; A/A; ln(A); ln(A^2); A^-2; cot(A); tan(pi/2 + A); gamma(A); lgamma(A - 3); 0^(-floor(1 - A)); \
    log(2, 1 + A); xlogy(1, A); atanh(1 - A); diff(abs(A), X); diff(sqrt(A), X); diff(floor(A), X); mod(1, A); \
    gammaq(A, 1); sum(1/(A + j), j in -2..0); integral(1/s, s in [A, 1])";

const POINTS: &str = "1/3; 1/2; 1; 0.7; 5/4; 0.123456789; sqrt(2); pi/4; 1/e";

/// A formula whose infimum over its variables is 0.
struct Gap {
    vars: Vec<String>,
    formula: String,
    attained: bool,
}

fn fill(form: &str, letter: char, with: &str) -> String {
    form.replace(letter, &format!("({with})"))
}

impl Dice {
    fn entry(&mut self, table: &'static str) -> &'static str {
        self.pick(&table.split(';').collect::<Vec<_>>()).trim()
    }

    fn tiny(&mut self) -> String {
        format!("1e-{}", self.pick(&[1, 2, 3, 6, 9, 12, 15, 16, 17, 20, 25, 30, 30]))
    }

    /// A formula in `x` that is defined everywhere.
    fn total(&mut self, x: &str, depth: usize) -> String {
        if depth == 0 {
            return self.pick(&[x, x, x, x, "2", "-1/3", "pi"]).into();
        }
        let (form, first, second) = (self.entry(TOTAL), self.total(x, depth - 1), self.total(x, 0));
        fill(&fill(form, 'A', &first), 'B', &second)
    }

    fn gap(&mut self, x: &str) -> Gap {
        let (depth, point) = (self.below(3), self.entry(POINTS));
        let around = self.pick(&["R", "[0, 2]", "(0, inf)", "[-3, 3/2)"]);
        let (range, formula, attained) = match self.below(10) {
            kind @ 0..6 => {
                let (range, gap) = self.entry(if kind < 4 { ATTAINED } else { APPROACHED }).split_once(" | ").unwrap();
                (range, gap.replace('X', x), kind < 4)
            }
            6 => {
                let f = self.total("X", depth);
                let difference = format!("{} - ({})", f.replace('X', x), fill(&f, 'X', point));
                (around, fill(self.pick(&["A^2", "abs(A)"]), 'A', &difference), true)
            }
            7 => {
                let (first, second) = (self.total(x, depth / 2), self.total(x, 0));
                let zero = fill(&fill(self.entry(IDENTITIES), 'A', &first), 'B', &second);
                (around, fill(self.pick(&["A", "-A"]), 'A', &zero), true)
            }
            _ => {
                let scaled = format!("({x} - {point})/{}", self.tiny());
                (around, format!("1 - {}", fill(self.entry(SPIKES), 'A', &scaled)), true)
            }
        };
        let formula = fill(&fill(self.entry(DISGUISES), 'A', &formula), 'B', &self.total(x, 1));
        Gap { vars: vec![format!("{x} in {range}")], formula, attained }
    }

    /// One gap, or two in different variables, against the margin `m`.
    fn bound(&mut self) -> Twins {
        let mut gap = self.gap("x");
        if self.below(5) == 0 {
            let other = self.gap("y");
            let formula = fill(&fill(self.pick(&["A + B", "max(A, B)"]), 'A', &gap.formula), 'B', &other.formula);
            gap = Gap { vars: [gap.vars, other.vars].concat(), formula, attained: gap.attained && other.attained };
        }
        let (strict, tiny) = (self.below(3) == 0, self.tiny());
        let zero_fails = strict && gap.attained;
        let holds_at = if zero_fails || self.below(3) == 0 { format!("-{tiny}") } else { "0".into() };
        let form = self.pick(&["A >= m", "A >= m", "-A <= -m", "A + B >= B + m", "not A < m", "A >= m or B > B"]);
        let form =
            if strict { form.replace(" < ", " ≤ ").replace(">=", ">").replace("<=", "<") } else { form.into() };
        let claim = fill(&fill(&form, 'A', &gap.formula), 'B', &self.total("x", 1));
        Twins {
            vars: gap.vars,
            claim,
            holds_at,
            fails_at: if zero_fails { "0".into() } else { tiny },
            undefined: false,
        }
    }

    /// A claim that holds just above a point and fails at it, on a range that begins at `m` below the point.
    fn edge(&mut self, undefined: bool) -> Twins {
        let (point, tiny, open) = (self.entry(POINTS), self.tiny(), self.below(2) == 0);
        let (claim, last) = if undefined {
            let pole = fill(self.entry(POLES), 'A', &format!("x - {point}")).replace('X', "x");
            (fill(self.pick(&["0*A == 0", "A^2 >= 0", "atan(A) < 2", "A == A", "A > 0 or 1 > 0"]), 'A', &pole), "1/2")
        } else {
            let rising = self.entry(RISING);
            (format!("{} > {}", fill(rising, 'A', "x"), fill(rising, 'A', point)), "1/4")
        };
        let vars = vec![format!("x in {}{point} - m, {point} + {last}]", if open { '(' } else { '[' })];
        let (holds_at, fails_at) = if open { ("0".into(), tiny) } else { (format!("-{tiny}"), "0".into()) };
        Twins { vars, claim, holds_at, fails_at, undefined }
    }
}

impl Twins {
    pub fn new(seed: u64) -> Twins {
        let mut dice = Dice::new(seed);
        match dice.below(8) {
            0 => dice.edge(true),
            1 => dice.edge(false),
            _ => dice.bound(),
        }
    }
}

/// The variables of a gap, and its formula.
pub fn gap_with_infimum_zero(seed: u64) -> (Vec<String>, String) {
    let gap = Dice::new(seed).gap("x");
    (gap.vars, gap.formula)
}
