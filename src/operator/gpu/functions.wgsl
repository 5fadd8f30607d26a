// The normal density and distribution function: Abramowitz and Stegun's 26.2.17.
fn density(x: f32) -> f32 {
    return 0.3989423*exp(-0.5*min(x*x, 200.0));
}

fn distribution(x: f32) -> f32 {
    let t = 1.0/(1.0 + 0.2316419*abs(x));
    let tail = density(x)*t*((((1.3302744*t - 1.8212559)*t + 1.7814779)*t - 0.35656378)*t + 0.31938153);
    return select(tail, 1.0 - tail, x > 0.0);
}

// Some drivers give NaN for the tanh of a large number.
fn safe_tanh(x: f32) -> f32 {
    return tanh(clamp(x, -10.0, 10.0));
}

// WGSL's sine and cosine are accurate only on [-pi, pi]. The first part of 2 pi has few bits, so its multiples are exact.
fn reduced_angle(x: f32) -> f32 {
    let turns = round(x*0.15915494);
    return fma(turns, -0.0019353072, fma(turns, -6.28125, x));
}
