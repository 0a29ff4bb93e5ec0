//! Overlays in one map's own metres.

use std::sync::Arc;

use glam::DVec2;
use rayon::prelude::*;

use super::strips::{Run, StripTree};
use super::{Line, Overlay};
use crate::geo::{Bounds, Chart, LatLon, wrapped};
use crate::heights::Terrain;

/// Each overlay's own colour, in turn.
const COLOURS: [[u8; 3]; 4] = [[226, 32, 44], [24, 98, 230], [176, 40, 200], [245, 130, 10]];
/// In pixels of a picture 720 high.
const LINE_WIDTH: f32 = 3.0;
const WIDTHS: (f32, f32) = (0.5, 40.0);
const DOT_WIDTH: f32 = 7.0;
/// A segment is cut into pieces of this many degrees before it is projected, but into no more than so many.
const LONGEST_PIECE: f64 = 0.05;
const MOST_PIECES: f64 = 256.0;
/// Places further than this many degrees off the map aren't projected, since they could land anywhere.
const MARGIN: f64 = 2.0;

#[derive(Clone, Copy)]
pub struct Style {
    pub colour: [u8; 3],
    pub width: f32,
}

pub struct Laid {
    /// A run's number is its style's.
    pub lines: StripTree,
    pub line_styles: Vec<Style>,
    /// A dot's number counts through the marks of all overlays.
    pub dots: StripTree,
    overlays: Vec<Arc<Overlay>>,
}

impl Laid {
    /// An error is the whole message.
    pub fn new(overlays: &[Arc<Overlay>], terrain: &Terrain) -> Result<Self, String> {
        let known =
            terrain.chart().and_then(|chart| Some((&**chart, chart.georeference.bounds()?)));
        let (chart, bounds) = known.ok_or("an overlay needs a map that says where it lies")?;
        let projector = Projector { chart, bounds };
        let (mut lines, mut line_styles, mut dots, mut marks) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for (number, overlay) in overlays.iter().enumerate() {
            let (first_line, first_dot, first_style) = (lines.len(), dots.len(), line_styles.len());
            lines.par_extend(overlay.lines.par_iter().enumerate().flat_map_iter(
                |(index, line)| {
                    projector
                        .runs(line)
                        .into_iter()
                        .map(move |run| (run, (first_style + index) as u32))
                },
            ));
            line_styles.extend(overlay.lines.iter().map(|line| {
                Style {
                    colour: line.colour.unwrap_or(COLOURS[number % COLOURS.len()]),
                    width: line
                        .width
                        .filter(|it| it.is_finite())
                        .unwrap_or(LINE_WIDTH)
                        .clamp(WIDTHS.0, WIDTHS.1),
                }
            }));
            dots.par_extend(overlay.marks.par_iter().enumerate().filter_map(|(index, mark)| {
                Some((vec![projector.point_of(mark.place)?], (marks + index) as u32))
            }));
            marks += overlay.marks.len();
            if !lines[first_line..]
                .iter()
                .chain(&dots[first_dot..])
                .any(|run| projector.touches_map(run))
            {
                return Err(misses(overlay, bounds));
            }
        }
        let [lines, dots] = [lines, dots].map(|runs| StripTree::new(runs, chart.extent()));
        Ok(Self { lines, line_styles, dots, overlays: overlays.to_vec() })
    }

    /// A dot's name and style.
    pub fn mark(&self, number: u32) -> (&str, Style) {
        let mut index = number as usize;
        for (overlay, usual) in self.overlays.iter().zip(COLOURS.iter().cycle()) {
            match overlay.marks.get(index) {
                Some(mark) => {
                    return (
                        &mark.name,
                        Style { colour: mark.colour.unwrap_or(*usual), width: DOT_WIDTH },
                    );
                }
                None => index -= overlay.marks.len(),
            }
        }
        unreachable!("only marks get numbers")
    }
}

fn misses(overlay: &Overlay, bounds: Bounds) -> String {
    let places = overlay.lines.iter().flat_map(|line| &line.places);
    let first = places.chain(overlay.marks.iter().map(|mark| &mark.place)).next();
    let start = first.map_or("it is empty".into(), |place| format!("it starts at {place}"));
    format!("{} lies nowhere on the map: {start}, and the map spans {bounds}", overlay.name)
}

struct Projector<'a> {
    chart: &'a Chart,
    bounds: Bounds,
}

impl Projector<'_> {
    fn point_of(&self, place: LatLon) -> Option<DVec2> {
        let Bounds { north, south, west, east } = self.bounds;
        let half_width = (if east < west { east + 360.0 } else { east } - west) / 2.0;
        let is_near = (south - MARGIN..=north + MARGIN).contains(&place.latitude)
            && wrapped(place.longitude - west - half_width, 0.0).abs() <= half_width + MARGIN;
        let mut point = self.chart.point_of(is_near.then_some(place)?)?;
        // The outer half of an outer cell isn't drawn, and a pole may lie there.
        if self.chart.georeference.contains(point / self.chart.cell) {
            let inside = point.clamp(DVec2::ZERO, self.chart.extent());
            point = if self.chart.turn().is_some() { inside.with_x(point.x) } else { inside };
        }
        Some(self.chart.turn().map_or(point, |turn| point.with_x(point.x.rem_euclid(turn))))
    }

    fn touches_map(&self, (points, _): &Run) -> bool {
        let slack = self.chart.cell / 2.0;
        let touches = |a: &DVec2, b: &DVec2| {
            (a.max(*b).cmpge(-slack) & a.min(*b).cmple(self.chart.extent() + slack)).all()
        };
        touches(&points[0], &points[0]) || points.windows(2).any(|ends| touches(&ends[0], &ends[1]))
    }

    /// A line's points, in as many runs as leaving the map, or crossing a globe's seam, cuts it into.
    fn runs(&self, line: &Line) -> Vec<Vec<DVec2>> {
        let pieces = line.places.par_windows(2).flat_map_iter(|ends| {
            let [from, to] = [ends[0], ends[1]].map(|it| DVec2::new(it.longitude, it.latitude));

            let count =
                ((to - from).abs().max_element() / LONGEST_PIECE).ceil().clamp(1.0, MOST_PIECES);
            (1..=count as u32).map(move |step| from.lerp(to, f64::from(step) / count))
        });
        let places =
            pieces.map(|DVec2 { x: longitude, y: latitude }| LatLon { latitude, longitude });
        let all = line.places.first().copied().into_par_iter().chain(places);
        let mut runs: Vec<Vec<DVec2>> = vec![Vec::new()];
        for point in all.map(|place| self.point_of(place)).collect::<Vec<_>>() {
            let run = runs.last_mut().expect("there is always one");
            match (run.last().copied(), point) {
                (Some(last), Some(point)) if self.chart.nearest(point, last) != point => {
                    run.push(self.chart.nearest(point, last));
                    runs.push(vec![self.chart.nearest(last, point), point]);
                }
                (_, Some(point)) => run.push(point),
                (Some(_), None) => runs.push(Vec::new()),
                (None, None) => {}
            }
        }
        runs.retain(|run| !run.is_empty());
        runs
    }
}
