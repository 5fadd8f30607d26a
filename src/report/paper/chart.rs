//! Series of values against one parameter.

use maud::{Markup, html};

use super::frame::{Figure, LEFT, RIGHT, Scale, TOP};

const BOTTOM: f64 = 264.0;
/// Okabe and Ito's colours, each with a dash pattern so that they also differ in print.
#[rustfmt::skip]
pub(super) const STYLES: [(&str, &str); 8] = [
    ("#0072b2", "none"), ("#d55e00", "7 3"), ("#009e73", "2 3"), ("#cc79a7", "9 3 2 3"),
    ("#e69f00", "12 4"), ("#56b4e9", "4 4"), ("#000000", "1 4"), ("#777777", "8 2 2 2 2 2"),
];
/// A longer series is drawn without dots.
const MAX_DOTS: usize = 40;

pub(super) struct Series {
    pub name: String,
    /// The parameter, and the ends of an interval around the value there.
    pub points: Vec<(f64, [f64; 2])>,
}

/// The scale that holds the values with a margin. It is logarithmic if they are positive and span over `ratio`.
fn scale(label: &str, values: &[f64], ratio: f64, pixels: [f64; 2]) -> Option<Scale> {
    let (least, most) = (values.iter().copied().reduce(f64::min)?, values.iter().copied().reduce(f64::max)?);
    let logarithmic = least > 0.0 && most / least > ratio;
    let ends = if logarithmic {
        let margin = most.powf(0.04) / least.powf(0.04);
        [least / margin, most * margin]
    } else {
        let size = least.abs().max(most.abs());
        let margin = if size == 0.0 { 1.0 } else { (0.04 * (most - least)).max(1e-4 * size) };
        [least - margin, most + margin]
    };
    let is_whole = values.iter().all(|value| value.fract() == 0.0);
    let is_drawable = (ends[1] - ends[0]).is_normal() && !(logarithmic && ends[0] == 0.0);
    is_drawable.then(|| Scale { label: label.into(), logarithmic, ends, pixels, is_whole })
}

/// `None` unless some series has two points.
pub(super) fn chart(mut caption: String, x_label: &str, y_label: &str, mut series: Vec<Series>) -> Option<Figure> {
    series.retain(|series| !series.points.is_empty());
    series.iter().find(|series| series.points.len() > 1)?;
    if series.len() > STYLES.len() {
        caption += &format!(" These are the first {} of {} series.", STYLES.len(), series.len());
        series.truncate(STYLES.len());
    }
    series.iter_mut().for_each(|series| series.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
    let points = || series.iter().flat_map(|series| &series.points);
    let mut xs: Vec<_> = points().map(|point| point.0).collect();
    xs.sort_by(f64::total_cmp);
    // Evenly spaced values get a linear axis, however small the first is.
    let is_crowded = xs[(xs.len() - 1) / 2] - xs[0] < (xs[xs.len() - 1] - xs[0]) / 4.0;
    let x = scale(x_label, &xs, if is_crowded { 15.0 } else { f64::INFINITY }, [LEFT, RIGHT])?;
    let y = scale(y_label, &points().flat_map(|point| point.1).collect::<Vec<_>>(), 50.0, [BOTTOM, TOP])?;
    let line = |path: String, (colour, dashes): (&str, &str)| {
        html! { path d=(path) fill="none" stroke=(colour) stroke-width="1.8" stroke-dasharray=(dashes) {} }
    };
    let drawn = |(Series { points, .. }, style): (&Series, (&str, &str))| -> Markup {
        let middle = |[lower, upper]: [f64; 2]| y.at(lower.midpoint(upper));
        let path: Vec<_> = points.iter().map(|(at, ends)| format!("{} {}", x.at(*at), middle(*ends))).collect();
        html! {
            g.series fill=(style.0) {
                (line(format!("M{}", path.join("L")), style))
                @for (at, ends) in points {
                    @if y.at(ends[0]) - y.at(ends[1]) >= 1.0 {
                        path d={ "M" (x.at(*at)) " " (y.at(ends[0]) + 0.01) "V" (y.at(ends[1]) - 0.01) } stroke=(style.0) {}
                    }
                    @if points.len() <= MAX_DOTS { circle cx=(x.at(*at)) cy=(middle(*ends)) r="2.8" {} }
                }
            }
        }
    };
    let marks = html! { @for pair in series.iter().zip(STYLES) { (drawn(pair)) } };
    let named = series.iter().zip(STYLES).filter(|(series, _)| !series.name.is_empty());
    let legend = named.map(|(series, style)| (line("M-12 0H12".into(), style), series.name.clone())).collect();
    Some(Figure { caption, x, y: Some(y), bottom: BOTTOM, marks, legend })
}
