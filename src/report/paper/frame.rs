//! What all figures share: scales, axes, a legend and the SVG element.

use maud::{Markup, html};

use crate::wording::plain;

const WIDTH: f64 = 480.0;
/// The plotting area is between these, and from `TOP` down.
pub(super) const LEFT: f64 = 68.0;
pub(super) const RIGHT: f64 = 460.0;
pub(super) const TOP: f64 = 14.0;
const LINE_HEIGHT: f64 = 18.0;
pub(super) const INK: &str = "#1c2128";

/// A linear or logarithmic map from values to coordinates.
pub(super) struct Scale {
    pub label: String,
    pub logarithmic: bool,
    /// Ascending and distinct.
    pub ends: [f64; 2],
    pub pixels: [f64; 2],
    /// Whether only whole numbers get a tick.
    pub is_whole: bool,
}

impl Scale {
    fn warped(&self, value: f64) -> f64 {
        if self.logarithmic { value.log10() } else { value }
    }

    pub fn at(&self, value: f64) -> f64 {
        let [from, to] = self.ends.map(|end| self.warped(end));
        let pixel = self.pixels[0] + (self.warped(value) - from) / (to - from) * (self.pixels[1] - self.pixels[0]);
        (pixel * 100.0).round() / 100.0
    }

    /// Round values between the ends, with their labels.
    fn ticks(&self) -> Vec<(f64, String)> {
        let [from, to] = self.ends;
        let decades = self.warped(to) - self.warped(from);
        let texts: Vec<String> = if self.logarithmic && decades >= 1.0 {
            let leading: &[u8] = if decades < 2.5 { &[1, 2, 5] } else { &[1] };
            let stride = (decades / 7.0).ceil() as i32;
            let powers = (from.log10().floor() as i32..=to.log10().ceil() as i32).filter(|power| power % stride == 0);
            powers.flat_map(|power| leading.iter().map(move |digit| format!("{digit}e{power}"))).collect()
        } else {
            let least = ((to - from) / 6.0).max(if self.is_whole { 1.0 } else { 0.0 });
            let power = least.log10().floor();
            let digit = [1.0, 2.0, 5.0].into_iter().find(|digit| digit * 10f64.powf(power) >= least).unwrap_or(10.0);
            let first = (from / (digit * 10f64.powf(power))).floor();
            (0..9).map(|step| format!("{}e{power}", (first + f64::from(step)) * digit)).collect()
        };
        let label = |value: f64| match value.abs() {
            0.0 => "0".into(),
            size if (1e-3..1e5).contains(&size) => value.to_string(),
            _ => format!("{value:e}"),
        };
        let values = texts.iter().filter_map(|text| text.parse().ok()).filter(|value| (from..=to).contains(value));
        values.map(|value| (value, label(value).replace('-', "−"))).collect()
    }
}

pub(super) struct Figure {
    pub caption: String,
    pub x: Scale,
    /// A strip has none.
    pub y: Option<Scale>,
    pub bottom: f64,
    pub marks: Markup,
    /// Each symbol is drawn around the origin.
    pub legend: Vec<(Markup, String)>,
}

/// A label that fits in about this many characters.
pub(super) fn clipped(text: &str, length: usize) -> String {
    match plain(text) {
        text if text.chars().count() > length => text.chars().take(length - 1).chain(['…']).collect(),
        text => text,
    }
}

impl Figure {
    /// `colophon` goes into the description, after the caption.
    pub fn svg(&self, colophon: &str) -> Markup {
        let Figure { caption, x, y, bottom, marks, legend } = self;
        let legend_top = bottom + 58.0;
        let height = legend_top + LINE_HEIGHT * legend.len() as f64 - 6.0;
        html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (WIDTH) " " (height) } width=(WIDTH) height=(height)
                role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill=(INK) {
                title { (plain(caption)) }
                @if !colophon.is_empty() { desc { (plain(colophon)) } }
                rect width=(WIDTH) height=(height) fill="#fff" {}
                @for (value, label) in x.ticks() {
                    path d={ "M" (x.at(value)) " " (bottom) "v5" } stroke=(INK) {}
                    text x=(x.at(value)) y=(bottom + 19.0) text-anchor="middle" { (label) }
                }
                text x=(LEFT.midpoint(RIGHT)) y=(bottom + 37.0) text-anchor="middle" { (clipped(&x.label, 56)) }
                @if let Some(y) = y {
                    @for (value, label) in y.ticks() {
                        path d={ "M" (LEFT - 5.0) " " (y.at(value)) "H" (RIGHT) }
                            stroke=(if value == 0.0 { "#8c959f" } else { "#e1e5ea" }) {}
                        text x=(LEFT - 7.0) y=(y.at(value) + 4.0) text-anchor="end" { (label) }
                    }
                    text transform={ "translate(13 " (TOP.midpoint(*bottom)) ") rotate(-90)" }
                        text-anchor="middle" { (clipped(&y.label, 36)) }
                }
                (marks)
                rect x=(LEFT) y=(TOP) width=(RIGHT - LEFT) height=(bottom - TOP) fill="none" stroke=(INK) {}
                @for (position, (symbol, label)) in legend.iter().enumerate() {
                    g transform={ "translate(" (LEFT + 12.0) " " (legend_top + LINE_HEIGHT * position as f64) ")" } {
                        (symbol)
                        text x="20" y="4.5" { (clipped(label, 56)) }
                    }
                }
            }
        }
    }
}
