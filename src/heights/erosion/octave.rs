//! One octave of detail, steered by the shape of the coarser ground.

use wide::f32x4;

use super::grid::{LANES, Window};
use super::layer::Layer;
use super::stripes::{Pattern, Stripes, cosine};

/// How strongly each process works at one level, as a height in sample spacings.
pub struct Octave {
    /// Furrows and spurs that run downhill.
    gullies: f32,
    /// Raises the lines of ridges and deepens those of hollows, which interpolation rounds off.
    sharpening: f32,
    /// Lumps on bare rock, and teeth along ridges.
    crags: f32,
    /// Cliff bands across bare rock.
    ledges: f32,
    /// Gentle unevenness of rugged ground, which also makes shores wind.
    swells: f32,
    /// The same everywhere. It would dam a plain, unless it is slight or comes before the drainage is solved.
    rolls: f32,
    /// Sediment heaped against the foot of slopes.
    fans: f32,
}

/// The fields of an [`Octave`], in order, for each level from 0.
const OCTAVES: [[f32; 7]; 12] = [
    [0.12, 0.24, 0.55, 0.10, 0.0, 0.025, 0.0],
    [0.14, 0.28, 0.55, 0.13, 0.0, 0.025, 0.0],
    [0.18, 0.32, 0.55, 0.15, 0.0, 0.030, 0.0],
    [0.24, 0.36, 0.50, 0.14, 0.0, 0.040, 0.0],
    [0.30, 0.42, 0.46, 0.10, 0.025, 0.035, 0.06],
    [0.36, 0.46, 0.44, 0.04, 0.060, 0.022, 0.15],
    [0.42, 0.50, 0.44, 0.0, 0.085, 0.014, 0.30],
    [0.47, 0.50, 0.42, 0.0, 0.085, 0.008, 0.36],
    [0.52, 0.48, 0.40, 0.0, 0.060, 0.004, 0.24],
    [0.54, 0.42, 0.32, 0.0, 0.0, 0.065, 0.0],
    [0.48, 0.26, 0.14, 0.0, 0.0, 0.030, 0.0],
    [0.20, 0.08, 0.0, 0.0, 0.0, 0.008, 0.0],
];

/// The coarsest level that is eroded.
pub const FIRST_LEVEL: u32 = OCTAVES.len() as u32 - 1;

/// Adds an octave over the aligned `window`, whose samples are `spacing` apart. `smooth` covers `window.bordered()`.
pub fn erode(seed: u64, octave: &Octave, spacing: f32, window: Window, smooth: &Layer) -> Layer {
    let stripes = Stripes::new(seed, window);
    let stride = window.bordered().width;
    let mut layer = Layer::with_capacity(window.area());
    let (mut shapes, mut patterns) = (Vec::new(), Vec::new());
    for row in 0..window.height {
        let start = |group: usize| (row + 1) * stride + 1 + group * LANES;
        let groups = 0..window.width / LANES;
        shapes.clear();
        shapes.extend(
            groups.clone().map(|group| Shape::at(&smooth.rock, start(group), stride, spacing)),
        );
        patterns.clear();
        patterns.extend(groups.clone().map(|group| stripes.at(group, row, shapes[group].contour)));
        for group in groups {
            let fields = [&smooth.rock, &smooth.sediment, &smooth.ruggedness];
            let fields = fields.map(|field| load(field, start(group)));
            let [rock, sediment, ruggedness] =
                octave.apply(fields, &shapes[group], &patterns[group], spacing);
            layer.rock.extend_from_slice(rock.as_array());
            layer.sediment.extend_from_slice(sediment.as_array());
            layer.ruggedness.extend_from_slice(ruggedness.as_array());
        }
    }
    layer
}

impl Octave {
    pub fn of(level: u32) -> Self {
        let [gullies, sharpening, crags, ledges, swells, rolls, fans] = OCTAVES[level as usize];
        Self { gullies, sharpening, crags, ledges, swells, rolls, fans }
    }

    /// The same for a map, whose plains must stay level, and whose survey has smoothed its gullies and crags.
    pub fn for_map(level: u32) -> Self {
        // The finest levels are what breaks a cliff's outline into ledges.
        let (usual, near) = (Self::of(level), if level < 3 { 1.0 } else { 0.0 });
        Self {
            swells: 0.0,
            rolls: 0.0,
            gullies: 1.6 * usual.gullies,
            crags: (1.15 + 0.65 * near) * usual.crags,
            ledges: (1.0 + 1.3 * near) * usual.ledges,
            ..usual
        }
    }

    /// The fields of a [`Layer`] at four samples, after this octave.
    #[inline]
    fn apply(
        &self,
        fields: [f32x4; 3],
        shape: &Shape,
        pattern: &Pattern,
        spacing: f32,
    ) -> [f32x4; 3] {
        let [rock, sediment, ruggedness] = fields;
        let ruggedness = unit(ruggedness);
        let (&Shape { slope, crease, .. }, &Pattern { stripe, bump }) = (shape, pattern);

        // Gullies fade on flat ground, where downhill has no direction, and leave older creases whole.
        let gullies = stripe * slope / (slope + 0.06) * (1.0 - crease.abs() * 0.9) * self.gullies;
        let crest = crease.fast_max(f32x4::ZERO);
        let summit = crest * unit(1.0 - slope * 2.0);
        let sharpening = (crease + summit * 0.5) * self.sharpening;
        let bare = unit((slope - 0.45) * 2.0) * ruggedness;
        let crags = bump * (bare * 0.7 + crest * ruggedness * 1.8) * self.crags;
        // The sediment's height tilts the strata.
        let stratum = cosine((rock + sediment * 2.0) * (0.15 / spacing) + bump * 0.5);
        let ledges = stratum * bare * self.ledges;
        let swells = bump * (self.swells * ruggedness + self.rolls);
        let carving = (gullies + sharpening + crags + ledges) * ruggedness + swells;

        let exposure = unit((rock - sediment) * (0.3 / spacing) + 0.6);
        let fans = exposure * exposure * (3.0 - 2.0 * exposure) * slope * self.fans;
        let deposit = swells + fans + gullies * ruggedness * 0.04;

        // Ridges and steep faces grow craggier, and hollows and gentle slopes smoother.
        let weathering = (bump * 0.3 + crease * 0.5 + (slope - 0.5) * 0.3) * (1.0 - ruggedness);
        [rock + carving * spacing, sediment + deposit * spacing, ruggedness * (1.0 + weathering)]
    }
}

/// The form of the ground round four samples.
struct Shape {
    slope: f32x4,
    /// The unit direction in which the ground is level.
    contour: [f32x4; 2],
    /// Near 1 on the line of a ridge and -1 on that of a hollow, falling to 0 a few samples away.
    crease: f32x4,
}

impl Shape {
    /// The diagonal neighbours are weighted so that no direction is favoured.
    #[inline]
    fn at(heights: &[f32], centre: usize, stride: usize, spacing: f32) -> Self {
        let here = load(heights, centre);
        let row = |middle: usize| {
            let row = &heights[middle - 1..][..LANES + 2];
            (load(row, 0) - here, load(row, 1) - here, load(row, 2) - here)
        };
        let ((nw, n, ne), (w, _, e), (sw, s, se)) =
            (row(centre - stride), row(centre), row(centre + stride));
        let scale = 1.0 / (12.0 * spacing);
        let dx = ((e - w) * 4.0 + (ne - nw) + (se - sw)) * scale;
        let dy = ((s - n) * 4.0 + (sw - nw) + (se - ne)) * scale;
        let corners = nw + ne + sw + se;
        let dxx = ((e + w) * 8.0 - (n + s) * 4.0 + corners * 2.0) * scale;
        let dyy = ((n + s) * 8.0 - (e + w) * 4.0 + corners * 2.0) * scale;
        let dxy = ((nw + se) - (ne + sw)) * (3.0 * scale);

        // Slope across the bend, over the bend, is the distance to where that slope is zero.
        let (across_x, across_y) = (dxx * dx + dxy * dy, dxy * dx + dyy * dy);
        let across = across_x * across_x + across_y * across_y;
        let bend = dxx * dxx + dyy * dyy + dxy * dxy * 2.0;
        let steepness = dx * dx + dy * dy + 1e-8;
        let near = bend * bend * 2.0;
        let far = across + steepness * bend * 0.04 + 1e-12;
        let convexity = -(dxx + dyy);
        let crease = near * convexity / ((near + far) * (convexity.abs() + 0.08));

        let slope = steepness.sqrt();
        let inverse = 1.0 / slope;
        Self { slope, contour: [-dy * inverse, dx * inverse], crease }
    }
}

#[inline]
fn load(field: &[f32], start: usize) -> f32x4 {
    let lanes = &field[start..start + LANES];
    f32x4::from_array([lanes[0], lanes[1], lanes[2], lanes[3]])
}

/// Clamped between 0 and 1.
#[inline]
pub fn unit(value: f32x4) -> f32x4 {
    value.fast_max(f32x4::ZERO).fast_min(f32x4::ONE)
}
