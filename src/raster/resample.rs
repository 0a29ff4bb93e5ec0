//! A dataset's values at places between its pixels, from the coarsest level that is fine enough.

use glam::DVec2;

use super::{Dataset, Level, MapError, Pixel};

/// An overview's size is rounded, so its pixels may be a little wider than they are meant to be.
const LEEWAY: f64 = 1.1;
/// A place this near a pixel is on it.
const ON_A_PIXEL: f64 = 1e-6;

/// The pixels along one axis that make one value, and their weights.
#[derive(Clone, Copy)]
struct Taps {
    at: [u32; 4],
    weights: [f32; 4],
}

impl Taps {
    fn is_exact(&self) -> bool {
        self.at[0] == self.at[3]
    }

    fn nearest(&self) -> usize {
        self.at[if self.weights[1] >= self.weights[2] { 1 } else { 2 }] as usize
    }

    fn sum<P: Pixel>(&self, pixel: impl Fn(usize) -> P) -> P {
        let part = |tap: usize| pixel(self.at[tap] as usize) * self.weights[tap];
        (part(0) + part(1)) + (part(2) + part(3))
    }
}

/// The level to read for values that are `step` of the dataset's own pixels apart.
pub fn level_for(levels: &[Level], step: DVec2) -> usize {
    levels.iter().rposition(|level| level.step.cmple(step.abs() * LEEWAY).all()).unwrap_or(0)
}

/// The pixels to read along one axis, and each place's taps, which count among those.
fn plan(
    level: &Level,
    axis: usize,
    step: f64,
    places: impl Iterator<Item = f64>,
) -> (Vec<u32>, Vec<Taps>) {
    // Places that are far apart need no more pixels between them than near ones.
    let stride = f64::from(1_u32 << ((step.abs() / level.step[axis]) as u32).max(1).ilog2());
    let last = f64::from(level.size[axis] - 1);
    let taps_at = |place: f64| {
        let place = ((place - level.first[axis]) / level.step[axis]).clamp(0.0, last);
        if (place - place.round()).abs() < ON_A_PIXEL {
            return Taps { at: [place.round() as u32; 4], weights: [0.0, 1.0, 0.0, 0.0] };
        }
        let before = (place / stride).floor() * stride;
        let pixel = |tap: f64| (before + tap * stride).clamp(0.0, last) as u32;
        let share = ((place - before) / stride.min(last - before)) as f32;
        if level.step[axis] == 1.0 {
            let at = [0.0, 0.0, 1.0, 1.0].map(pixel);
            return Taps { at, weights: [0.0, 1.0 - share, share, 0.0] };
        }
        // An overview is blurred already, and a straight line would wear its ridges down further.
        Taps { at: [-1.0, 0.0, 1.0, 2.0].map(pixel), weights: catmull_rom(share) }
    };
    let mut all: Vec<Taps> = places.map(taps_at).collect();
    let mut pixels: Vec<u32> = all.iter().flat_map(|taps| taps.at).collect();
    pixels.sort_unstable();
    pixels.dedup();
    for taps in &mut all {
        taps.at = taps.at.map(|pixel| pixels.partition_point(|&other| other < pixel) as u32);
    }
    (pixels, all)
}

/// The weights of four values in a row, for a place that is a share of the way from the second to the third.
pub fn catmull_rom(share: f32) -> [f32; 4] {
    let (rest, bend) = (1.0 - share, 0.5 * share * (1.0 - share));
    [
        -bend * rest,
        rest + bend * (2.0 - 3.0 * share),
        share + bend * (3.0 * share - 1.0),
        -bend * share,
    ]
}

/// The values where some columns and rows cross. Beside a void, the nearest pixel stands alone.
pub fn at_crossings<P: Pixel>(
    data: &dyn Dataset<P>,
    places: [&[f64]; 2],
    step: DVec2,
) -> Result<Vec<P>, MapError> {
    let number = level_for(data.levels(), step);
    let [(columns, across), (rows, down)] = [0, 1]
        .map(|axis| plan(&data.levels()[number], axis, step[axis], places[axis].iter().copied()));
    let pixels = data.pick(number, &columns, &rows)?;
    let is_as_picked = |all: &[Taps]| all.iter().zip(0..).all(|(taps, own)| taps.at == [own; 4]);
    if is_as_picked(&across) && is_as_picked(&down) {
        return Ok(pixels);
    }
    let row_of = |row: usize| &pixels[row * columns.len()..][..columns.len()];
    let (mut values, mut mixed) = (Vec::with_capacity(across.len() * down.len()), Vec::new());
    for taps in &down {
        let (nearest, [a, b, c, d]) =
            (row_of(taps.nearest()), taps.at.map(|row| row_of(row as usize)));
        let [first, second, third, fourth] = taps.weights;
        mixed.clear();
        mixed.extend(
            (a.iter().zip(b).zip(c.iter().zip(d)))
                .map(|((&a, &b), (&c, &d))| (a * first + b * second) + (c * third + d * fourth)),
        );
        values.extend(across.iter().map(|taps| {
            let value =
                if taps.is_exact() { mixed[taps.nearest()] } else { taps.sum(|at| mixed[at]) };
            if value.is_void() { nearest[taps.nearest()] } else { value }
        }));
    }
    Ok(values)
}

/// The values at places that lie in no order, about `step` apart.
pub fn at_places<P: Pixel>(
    data: &dyn Dataset<P>,
    places: &[DVec2],
    step: DVec2,
) -> Result<Vec<P>, MapError> {
    if places.is_empty() {
        return Ok(Vec::new());
    }
    let number = level_for(data.levels(), step);
    let [(columns, across), (rows, down)] = [0, 1].map(|axis| {
        plan(&data.levels()[number], axis, step[axis], places.iter().map(|it| it[axis]))
    });
    let pixels = data.pick(number, &columns, &rows)?;
    let pixel = |column: usize, row: usize| pixels[row * columns.len() + column];
    let value = |(across, down): (&Taps, &Taps)| {
        let value = down.sum(|row| across.sum(|column| pixel(column, row)));
        if value.is_void() { pixel(across.nearest(), down.nearest()) } else { value }
    };
    Ok(across.iter().zip(&down).map(value).collect())
}
