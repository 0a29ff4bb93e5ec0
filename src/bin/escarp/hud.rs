//! The numbers over the picture, which the window and `bench` both draw.

use escarp::geo::{LatLon, Time};
use escarp::glam::{DVec3, Vec2};
use escarp::gpu::FrameTimings;
use escarp::render::{Pick, Quality, Text, TextStyle};

/// Timings are averaged over this long, and stand still meanwhile so that they can be read.
const SECONDS_SHOWN: f64 = 0.5;

pub const MARGIN: f32 = 16.0;
pub const PADDING: f32 = 14.0;
pub const LETTER_HEIGHT: f32 = 11.0;
pub const LINE_HEIGHT: f32 = 20.0;
pub const BACKING: [u8; 4] = [10, 14, 20, 150];
pub const BRIGHT: [u8; 4] = [255; 4];
pub const DIM: [u8; 4] = [205, 214, 224, 255];

pub const WIDTH: f32 = 190.0;
const BIG_HEIGHT: f32 = 40.0;
const GROUP_GAP: f32 = 9.0;
const UNMEASURED: &str = "--";

/// What is known of a frame before it is drawn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Readings {
    /// How long the frame before took.
    pub frame_seconds: f64,
    /// Metres a second.
    pub speed: f64,
    /// Metres.
    pub height: f64,
    /// Shows the speed in big digits too.
    pub is_driving: bool,
    /// What a window has chosen.
    pub quality: Option<Quality>,
    pub render_scale: Option<f32>,
    pub shows_timings: bool,
    /// Where a window's camera is, and its true heading in degrees.
    pub camera: Option<(Position, f64)>,
    pub clock: Option<Time>,
    /// The ground under the cursor.
    pub pointed_at: Option<(Position, Pick)>,
}

/// A point of the world, and its place if the map says where it lies.
pub type Position = (DVec3, Option<LatLon>);

#[derive(Default)]
struct Totals {
    frames: u32,
    seconds: f64,
    /// The GPU reports a frame or two late, so its frames are counted apart.
    gpu_frames: u32,
    triangles: u64,
    pass_ms: Vec<(&'static str, f64)>,
}

#[derive(Default)]
pub struct Hud {
    gathering: Totals,
    shown: Option<Totals>,
}

impl Hud {
    /// Counts a frame that the GPU has finished.
    pub fn record(&mut self, timings: &FrameTimings) {
        let totals = &mut self.gathering;
        totals.gpu_frames += 1;
        for pass in &timings.passes {
            totals.triangles += pass.triangles;
            let Some(ms) = pass.gpu_ms else { continue };
            match totals.pass_ms.iter_mut().find(|(name, _)| *name == pass.name) {
                Some((_, total)) => *total += ms,
                None => totals.pass_ms.push((pass.name, ms)),
            }
        }
    }

    /// Counts a frame and adds the HUD to its text.
    pub fn write(&mut self, text: &mut Text, readings: &Readings) {
        self.gathering.frames += 1;
        self.gathering.seconds += readings.frame_seconds;
        if self.gathering.seconds >= SECONDS_SHOWN && self.gathering.gpu_frames > 0 {
            self.shown = Some(std::mem::take(&mut self.gathering));
        }
        let totals = self.shown.as_ref().unwrap_or(&self.gathering);
        // A replay has no clock, so that its pictures are always the same.
        let seconds = (totals.seconds > 0.0).then(|| totals.seconds / f64::from(totals.frames));
        let triangles = totals.triangles.checked_div(totals.gpu_frames.into());
        let gpu_frames = f64::from(totals.gpu_frames.max(1));
        let km_per_hour = readings.speed.abs() * 3.6;

        let in_ms = |ms: f64| format!("{ms:.*} ms", if ms < 10.0 { 2 } else { 1 });
        let all_ms = totals.pass_ms.iter().map(|&(_, ms)| ms).reduce(|sum, ms| sum + ms);
        let gpu_ms = all_ms.map(|ms| ("GPU", ms)).into_iter().chain(totals.pass_ms.clone());
        let quality = readings.quality.map(|it| ("quality", format!("{it:?}").to_lowercase()));
        let scale = readings.render_scale.map(|it| ("scale", format!("{:.0}%", it * 100.0)));
        let groups = [
            vec![
                ("frame", seconds.map_or(UNMEASURED.into(), |seconds| in_ms(seconds * 1e3))),
                ("triangles", triangles.map_or(UNMEASURED.into(), in_threes)),
                ("speed", format!("{km_per_hour:.0} km/h")),
                ("altitude", format!("{} m", readings.height.round() as i64)),
            ],
            whereabouts(readings),
            quality.into_iter().chain(scale).collect(),
            gpu_ms
                .filter(|_| readings.shows_timings)
                .map(|(name, ms)| (name, in_ms(ms / gpu_frames)))
                .collect(),
        ];
        write_table(text, seconds.map(f64::recip), &groups);
        readings
            .pointed_at
            .into_iter()
            .for_each(|(position, pick)| write_pointed_at(text, position, pick));
        if readings.is_driving {
            write_speedometer(text, km_per_hour);
        }
    }
}

fn coordinates((point, place): Position) -> [(&'static str, String); 2] {
    match place {
        Some(it) => [
            ("latitude", format!("{:.5}", it.latitude)),
            ("longitude", format!("{:.5}", it.longitude)),
        ],
        None => [("x", format!("{:.1} m", point.x)), ("z", format!("{:.1} m", point.z))],
    }
}

/// At the top right, under the hint.
fn write_pointed_at(
    text: &mut Text,
    position: Position,
    Pick { height, distance, slope, .. }: Pick,
) {
    const TOP: f32 = 36.0;
    let distance = if distance < 1e4 {
        format!("{distance:.0} m")
    } else {
        format!("{:.1} km", distance / 1e3)
    };
    let facts = [
        ("height", format!("{height:.1} m")),
        ("slope", format!("{slope:.0} deg")),
        ("distance", distance),
    ];
    let rows = Vec::from_iter(
        [("That ground", String::new())].into_iter().chain(coordinates(position)).chain(facts),
    );
    let at = |x: f32, y: f32, align: f32, colour| TextStyle {
        anchor: Vec2::X,
        offset: Vec2::new(x - WIDTH - MARGIN, MARGIN + TOP + y),
        height: LETTER_HEIGHT,
        align,
        colour,
    };
    let height = 2.0 * PADDING + LETTER_HEIGHT + (rows.len() - 1) as f32 * LINE_HEIGHT;
    text.panel(WIDTH, TextStyle { height, ..at(0.0, 0.0, 0.0, BACKING) });
    for (row, (label, value)) in rows.into_iter().enumerate() {
        let top = PADDING + row as f32 * LINE_HEIGHT;
        text.write(label, at(PADDING, top, 0.0, if row == 0 { BRIGHT } else { DIM }));
        text.write(value, at(WIDTH - PADDING, top, 1.0, BRIGHT));
    }
}

fn whereabouts(readings: &Readings) -> Vec<(&'static str, String)> {
    let place = readings.camera.into_iter().flat_map(|(position, heading)| {
        coordinates(position)
            .into_iter()
            .chain([("heading", format!("{:.0}", heading.round() % 360.0))])
    });
    let clock = readings.clock.into_iter().flat_map(|clock| {
        [("date", clock.format("%F").to_string()), ("time", clock.format("%R %:z").to_string())]
    });
    place.chain(clock).collect()
}

fn write_table(text: &mut Text, frames_a_second: Option<f64>, groups: &[Vec<(&str, String)>]) {
    let groups = groups.iter().filter(|rows| !rows.is_empty());
    let rows_height: f32 =
        groups.clone().map(|rows| GROUP_GAP + rows.len() as f32 * LINE_HEIGHT).sum();
    let at = |x: f32, y: f32, height: f32, colour| TextStyle {
        offset: Vec2::new(x, y) + MARGIN,
        height,
        colour,
        ..Default::default()
    };
    text.panel(WIDTH, at(0.0, 0.0, 2.0 * PADDING + BIG_HEIGHT + rows_height, BACKING));

    let big = frames_a_second
        .map_or(UNMEASURED.into(), |rate| format!("{rate:.*}", usize::from(rate < 9.95)));
    let width = text.write(big, at(PADDING, PADDING, BIG_HEIGHT, BRIGHT));
    let mut top = PADDING + BIG_HEIGHT - LETTER_HEIGHT;
    text.write("fps", at(PADDING + width + 6.0, top, LETTER_HEIGHT, DIM));

    for rows in groups {
        top += GROUP_GAP;
        for (label, value) in rows {
            top += LINE_HEIGHT;
            text.write(label, at(PADDING, top, LETTER_HEIGHT, DIM));
            let style = at(WIDTH - PADDING, top, LETTER_HEIGHT, BRIGHT);
            text.write(value, TextStyle { align: 1.0, ..style });
        }
    }
}

fn write_speedometer(text: &mut Text, km_per_hour: f64) {
    const DIGITS: f32 = 64.0;
    let at = |inset: f32, above: f32, height: f32, colour| TextStyle {
        anchor: Vec2::ONE,
        offset: -Vec2::new(inset, above + height) - MARGIN,
        height,
        align: 1.0,
        colour,
    };
    text.panel(WIDTH, at(0.0, 0.0, 2.0 * PADDING + DIGITS + LINE_HEIGHT, BACKING));
    text.write(format!("{km_per_hour:.0}"), at(PADDING, PADDING + LINE_HEIGHT, DIGITS, BRIGHT));
    text.write("km/h", at(PADDING, PADDING, LETTER_HEIGHT, DIM));
}

/// 1234567 becomes `1,234,567`.
fn in_threes(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}
