//! The figures of a witness: on a line the graph of each function and the course of the iterates, or else the plane.

use maud::{Markup, html};

use super::chart::{STYLES, Series, chart};
use super::frame::{Figure, INK, LEFT, RIGHT, Scale, TOP};
use super::sketch::{Function, Place, Sample, Set, Sketch};
use crate::wording::plain;

const BOTTOM: f64 = 304.0;
/// The length of a tangent, and of the longest arrow.
const STROKE: f64 = 36.0;
const GREY: &str = "#6e7781";
const FILLS: [&str; 3] = [GREY, STYLES[4].0, STYLES[5].0];

pub(super) fn figures(subject: &str, sketch: &Sketch) -> Vec<Figure> {
    if sketch.is_planar {
        return plane(subject, sketch).into_iter().collect();
    }
    let graphs = sketch.functions.iter().filter_map(|function| graph(subject, sketch, function));
    graphs.chain(course(subject, sketch)).collect()
}

/// Two scales that hold the places with a margin.
struct Canvas {
    x: Scale,
    y: Scale,
}

impl Canvas {
    /// If `is_true_to_scale`, a unit is as long on one axis as on the other.
    fn new(labels: [&str; 2], places: &[Place], is_true_to_scale: bool) -> Option<Canvas> {
        let extent = |side: usize| {
            let values = || places.iter().map(|place| place[side]);
            let (least, most) = (values().reduce(f64::min)?, values().reduce(f64::max)?);
            Some((least.midpoint(most), most - least))
        };
        let (extents, lengths) = ([extent(0)?, extent(1)?], [RIGHT - LEFT, BOTTOM - TOP]);
        let units = [0, 1].map(|side| extents[side].1 / (lengths[side] - 2.0 * STROKE - 8.0));
        let scale = |side: usize, pixels| {
            let unit = if is_true_to_scale { units[0].max(units[1]) } else { units[side] };
            let middle = extents[side].0;
            let half =
                if unit > 0.0 { unit * lengths[side] / 2.0 } else { (1.0 + middle.abs()) * lengths[side] / 400.0 };
            let ends = [middle - half, middle + half];
            let scale = Scale { label: labels[side].into(), logarithmic: false, ends, pixels, is_whole: false };
            (ends[1] - ends[0]).is_normal().then_some(scale)
        };
        Some(Canvas { x: scale(0, [LEFT, RIGHT])?, y: scale(1, [BOTTOM, TOP])? })
    }

    fn at(&self, [x, y]: Place) -> Place {
        [self.x.at(x), self.y.at(y)]
    }

    /// A direction in pixels.
    fn along(&self, [x, y]: Place) -> Place {
        let rate = |scale: &Scale| (scale.pixels[1] - scale.pixels[0]) / (scale.ends[1] - scale.ends[0]);
        [x * rate(&self.x), y * rate(&self.y)]
    }

    fn path(&self, places: impl IntoIterator<Item = Place>) -> String {
        let corners = places.into_iter().map(|place| self.at(place)).map(|[x, y]| format!("{x} {y}"));
        format!("M{}", Vec::from_iter(corners).join("L"))
    }

    /// The iterates, and the named points. `lifted` says where a point is drawn.
    fn figure(
        self,
        caption: String,
        sketch: &Sketch,
        lifted: impl Fn(Place) -> Option<Place>,
        beneath: Markup,
        mut legend: Vec<(Markup, String)>,
    ) -> Figure {
        let (mut iterates, mut labels) = (Vec::new(), Vec::<(Place, String)>::new());
        let mut label = |at: Place, text: String| {
            let is_near = |(other, _): &&mut (Place, String)| (other[0] - at[0]).abs() + (other[1] - at[1]).abs() < 6.0;
            match labels.iter_mut().find(is_near) {
                Some((_, known)) => *known += &format!(", {text}"),
                None => labels.push((at, text)),
            }
        };
        for (name, at) in &sketch.points {
            lifted(*at).into_iter().for_each(|at| label(self.at(at), name.clone()));
        }
        for ((name, path), (colour, dashes)) in sketch.paths.iter().zip(STYLES) {
            let path = Vec::from_iter(path.iter().filter_map(|(index, at)| Some((index, lifted(*at)?))));
            let Some((first, last)) = path.first().zip(path.last()).filter(|_| path.len() > 1) else { continue };
            [first, last].into_iter().for_each(|(index, at)| label(self.at(*at), format!("{name}[{index}]")));
            let line = |path: String| {
                html! { path d=(path) fill="none" stroke=(colour) stroke-width="1.8" stroke-dasharray=(dashes) {} }
            };
            legend.push((line("M-12 0H12".into()), format!("{name}[{}] to {name}[{}], in order", first.0, last.0)));
            iterates.push(html! {
                g.iterates fill=(colour) {
                    (line(self.path(path.iter().map(|(_, at)| *at))))
                    @for [x, y] in path.iter().map(|(_, at)| self.at(*at)) { circle cx=(x) cy=(y) r="2.8" {} }
                }
            });
        }
        let marks = html! {
            (beneath)
            @for path in iterates { (path) }
            @for ([x, y], text) in labels {
                @let is_left = x < LEFT.midpoint(RIGHT);
                circle cx=(x) cy=(y) r="5" fill="none" stroke=(INK) {}
                g transform={ "translate(" (x + if is_left { 8.0 } else { -8.0 }) " " (y - 8.0) ")" }
                    text-anchor=(if is_left { "start" } else { "end" }) {
                    // A halo, since not every viewer knows `paint-order`.
                    text stroke="#fff" stroke-width="3" aria-hidden="true" { (plain(&text)) }
                    text { (plain(&text)) }
                }
            }
        };
        Figure { caption, x: self.x, y: Some(self.y), bottom: BOTTOM, marks, legend }
    }
}

fn dot([x, y]: Place) -> Markup {
    html! { circle cx=(x) cy=(y) r="2.4" fill=(GREY) {} }
}

fn stroke(path: String, colour: &str) -> Markup {
    html! { path d=(path) fill="none" stroke=(colour) stroke-width="1.3" {} }
}

fn length([x, y]: Place) -> f64 {
    (x * x + y * y).sqrt()
}

fn graph(subject: &str, sketch: &Sketch, Function { name, samples, graph, .. }: &Function) -> Option<Figure> {
    let on_graph = |sample: &Sample| [sample.at[0], sample.value[0]];
    let places = Vec::from_iter(samples.iter().map(on_graph).chain(graph.iter().copied()));
    let canvas = Canvas::new(["point", name], &places, false)?;
    let tangent = |sample: &Sample| {
        let ([x, y], along) = (canvas.at(on_graph(sample)), canvas.along([1.0, sample.slope?[0]]));
        let [dx, dy] = along.map(|part| part * STROKE / length(along));
        dy.is_finite().then(|| format!("M{:.2} {:.2}l{dx:.2} {dy:.2}", x - dx / 2.0, y - dy / 2.0))
    };
    let tangents = String::from_iter(samples.iter().filter(|_| graph.is_empty()).filter_map(tangent));
    let marks = html! {
        @if !graph.is_empty() { g.graph { (stroke(canvas.path(graph.iter().copied()), GREY)) } }
        @if !tangents.is_empty() { g.slopes { (stroke(tangents.clone(), GREY)) } }
        @for sample in samples { (dot(canvas.at(on_graph(sample)))) }
    };
    let caption = match graph.is_empty() {
        true => {
            format!("{subject}: the witness {name} at the points of its table. A theorem extends it to all others.")
        }
        false => format!("{subject}: the graph of the witness {name}."),
    };
    let slopes = (html! { (stroke("M-12 4l24 -8".into(), GREY)) (dot([0.0; 2])) }, "a value with its slope".into());
    let lifted = |at: Place| samples.iter().find(|sample| sample.at == at).map(on_graph);
    Some(canvas.figure(caption, sketch, lifted, marks, Vec::from_iter((!tangents.is_empty()).then_some(slopes))))
}

/// The iterates on a line against their index, between the ends of each set.
fn course(subject: &str, sketch: &Sketch) -> Option<Figure> {
    let indices = || sketch.paths.iter().flat_map(|(_, path)| path).map(|(index, _)| *index as f64);
    let ends = [indices().reduce(f64::min)?, indices().reduce(f64::max)?];
    let series = |(name, path): &(String, Vec<(i64, Place)>)| Series {
        name: format!("{name}[k]"),
        points: path.iter().map(|(index, at)| (*index as f64, [at[0]; 2])).collect(),
    };
    let mut all = Vec::from_iter(sketch.paths.iter().map(series));
    for (name, set) in &sketch.sets {
        let values = || corners(set).into_iter().map(|corner| corner[0]);
        for (end, value) in [("lower", values().reduce(f64::min)?), ("upper", values().reduce(f64::max)?)] {
            let points = ends.map(|index| (index, [value; 2])).into();
            all.push(Series { name: format!("the {end} end of {name}"), points });
        }
    }
    chart(format!("{subject}: the iterates of the witness against their index."), "k", "point", all)
}

/// Points whose bounding box is that of the set. For a hull, they go around it.
fn corners(set: &Set) -> Vec<Place> {
    let mut points = match set {
        Set::Ball([x, y], radius) => return vec![[x - radius, y - radius], [x + radius, y + radius]],
        Set::Hull(points) => points.clone(),
    };
    points.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    let chain = |points: &mut dyn Iterator<Item = &Place>| {
        let mut chain: Vec<Place> = Vec::new();
        for next in points {
            while let [.., a, b] = chain[..]
                && (b[0] - a[0]) * (next[1] - a[1]) <= (b[1] - a[1]) * (next[0] - a[0])
            {
                chain.pop();
            }
            chain.push(*next);
        }
        chain
    };
    [chain(&mut points.iter()), chain(&mut points.iter().rev())].concat()
}

/// An arrow in pixels.
fn arrow([x, y]: Place, along @ [dx, dy]: Place) -> Option<String> {
    let [u, v] = along.map(|part| part * 5.0 / length(along));
    let barb = |side: f64| format!("M{:.2} {:.2}l{:.2} {:.2}", x + dx, y + dy, side * v - u, -side * u - v);
    (length(along) >= 1.0).then(|| format!("M{x} {y}l{dx:.2} {dy:.2}{}{}", barb(0.5), barb(-0.5)))
}

fn plane(subject: &str, sketch: &Sketch) -> Option<Figure> {
    let mut places = Vec::from_iter(sketch.points.iter().map(|(_, at)| *at));
    places.extend(sketch.paths.iter().flat_map(|(_, path)| path).map(|(_, at)| *at));
    places.extend(sketch.functions.iter().flat_map(|function| &function.samples).map(|sample| sample.at));
    places.extend(sketch.sets.iter().flat_map(|(_, set)| corners(set)));
    let canvas = Canvas::new(["first entry", "second entry"], &places, true)?;
    let (mut marks, mut legend) = (Vec::new(), Vec::new());
    for ((name, set), fill) in sketch.sets.iter().zip(FILLS.into_iter().cycle()) {
        let shaded = |shape: Markup| {
            html! { g.set fill=(fill) fill-opacity="0.25" stroke=(fill) stroke-linecap="round" { (shape) } }
        };
        marks.push(shaded(match set {
            Set::Ball(centre, radius) => {
                let ([x, y], radius) = (canvas.at(*centre), canvas.along([*radius, 0.0])[0].max(3.0));
                html! { circle cx=(x) cy=(y) r=(format!("{radius:.2}")) {} }
            }
            Set::Hull(_) => html! { path d={ (canvas.path(corners(set))) "Z" } {} },
        }));
        legend.push((shaded(html! { rect x="-12" y="-6" width="24" height="12" {} }), name.clone()));
    }
    let colours = [GREY, STYLES[2].0, STYLES[3].0].into_iter().cycle();
    for (&Function { ref name, ref samples, is_map, .. }, colour) in sketch.functions.iter().zip(colours) {
        let direction = |sample: &Sample| Some(canvas.along(if is_map { sample.value } else { sample.slope? }));
        let longest = samples.iter().filter_map(direction).map(length).fold(0.0, f64::max);
        let drawn = |own: &Sample| arrow(canvas.at(own.at), direction(own)?.map(|part| part * STROKE / longest));
        let arrows = String::from_iter(samples.iter().filter_map(drawn));
        marks.push(html! { @for sample in samples { (dot(canvas.at(sample.at))) } });
        if !arrows.is_empty() {
            marks.push(html! { g.slopes { (stroke(arrows, colour)) } });
            let meaning = format!("the {} of {name}, scaled alike", if is_map { "values" } else { "slopes" });
            legend.push((stroke(arrow([-12.0, 0.0], [24.0, 0.0])?, colour), meaning));
        }
    }
    let caption = format!("{subject}: the witness in the plane.");
    Some(canvas.figure(caption, sketch, Some, html! { @for mark in marks { (mark) } }, legend))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hull_leaves_out_the_points_inside() {
        let around = corners(&Set::Hull(vec![[1.0, 1.0], [0.0, 3.0], [3.0, 0.0], [0.0, 0.0]]));
        assert_eq!(around, [[0.0, 0.0], [3.0, 0.0], [3.0, 0.0], [0.0, 3.0], [0.0, 0.0]]);
    }
}
