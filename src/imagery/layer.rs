//! Reprojects one source of imagery onto a map's grid.

use glam::{DVec2, UVec2, Vec4};

use super::Imagery;
use crate::geo::Georeference;
use crate::raster::{MapError, MapFault, Pixel, Window, squares};

/// Places are projected at every so many texels, and in between wherever a straight line would miss by
/// this share of a texel.
const PROJECTED_EVERY: u32 = 16;
const STRAIGHT_ENOUGH: f64 = 0.05;
/// No more pixels than this along a side are read at once. Beside a seam, a tile's lie at both ends of the source.
const WIDEST_READ: f64 = 768.0;

/// One source as it lies on one map.
pub(super) struct Layer {
    imagery: Imagery,
    map_size: DVec2,
    /// The map's, if both say where they lie. Otherwise the layer is stretched over the map.
    map: Option<Georeference>,
    is_same_system: bool,
    /// The corners of the part of the map that it covers, and the map's cells in one of its pixels.
    pub footprint: [DVec2; 2],
    pub pixel: DVec2,
}

/// What must be read for some texels.
pub(super) struct Plan {
    /// Each texel's place in the source, in the steps of the windows' level; NaN where it has none.
    places: Vec<DVec2>,
    /// How far to each side of that its colour is taken, if it is a mean.
    spread: Option<f64>,
    pub windows: Vec<Window>,
}

impl Layer {
    pub fn new(
        imagery: &Imagery,
        map_size: UVec2,
        map: Option<&Georeference>,
    ) -> Result<Self, MapError> {
        let grids = map.zip(imagery.georeference());
        let mut layer = Self {
            imagery: imagery.clone(),
            map_size: map_size.as_dvec2(),
            map: grids.map(|(map, _)| map.clone()),
            is_same_system: grids.is_some_and(|(map, own)| {
                map.crs.agrees_with(&own.crs, map.coordinates(map.middle()))
            }),
            footprint: [DVec2::ZERO; 2],
            pixel: DVec2::ONE,
        };
        (layer.footprint, layer.pixel) = layer.find_footprint().ok_or_else(|| {
            let span = |grid: &Georeference| {
                grid.bounds().map_or("no known place".into(), |it| it.to_string())
            };
            let (own, map) = (span(layer.grid()), map.map(span).unwrap_or_default());
            MapFault::NeedsOption(format!(
                "this imagery lies nowhere on the map: it spans {own}, and the map {map}"
            ))
            .in_file(&imagery.0.name)
        })?;
        Ok(layer)
    }

    pub fn imagery(&self) -> &Imagery {
        &self.imagery
    }

    pub fn is_stretched(&self) -> bool {
        self.map.is_none()
    }

    fn grid(&self) -> &Georeference {
        &self.imagery.0.overviews.mosaic.grid
    }

    fn carry(&self, from: &Georeference, to: &Georeference, cell: DVec2) -> Option<DVec2> {
        if self.is_same_system {
            Some(to.cell_at(from.coordinates(cell)))
        } else {
            to.cell_of(from.place_of(cell)?)
        }
    }

    /// From the map's columns and rows to its own.
    fn pixel_at(&self, cell: DVec2) -> Option<DVec2> {
        match &self.map {
            Some(map) => self.carry(map, self.grid(), cell),
            None => Some((cell + 0.5) / self.map_size * self.grid().size.as_dvec2() - 0.5),
        }
    }

    fn find_footprint(&self) -> Option<([DVec2; 2], DVec2)> {
        let (start, end) = (DVec2::splat(-0.5), self.map_size - 0.5);
        let own = self.grid();
        let Some(map) = &self.map else {
            return Some(([start, end], self.map_size / own.size.as_dvec2()));
        };
        // A projection sends places that are far outside it anywhere, so each must also come back.
        let on_map = |pixel: DVec2| {
            let cell = self.carry(own, map, pixel)?;
            (map.contains(cell) && self.pixel_at(cell)?.distance(pixel) < 1.0).then_some(cell)
        };
        let covered =
            map.outline().filter(|&cell| self.pixel_at(cell).is_some_and(|it| own.contains(it)));
        let cells: Vec<_> =
            own.outline().chain([own.middle()]).filter_map(on_map).chain(covered).collect();
        let (low, high) =
            (cells.iter().copied().reduce(DVec2::min)?, cells.iter().copied().reduce(DVec2::max)?);
        // Not the very middle, where two maps of the world may have their seam.
        let middle = low.lerp(high, 0.49);
        let pixels = |way: DVec2| {
            Some(self.pixel_at(middle + way * 0.01)?.distance(self.pixel_at(middle)?) * 100.0)
        };
        let pixel = DVec2::new(pixels(DVec2::X)?, pixels(DVec2::Y)?).recip();
        // The outlines may cross between their points.
        let slack = (own.size.max_element() as f64 * pixel).min(self.map_size) / 32.0;
        pixel.is_finite().then_some(([(low - slack).max(start), (high + slack).min(end)], pixel))
    }

    /// The places in the source of a rectangle of texels, whose places on the map `cell_of` gives,
    /// and how many pixels apart they are.
    fn project(&self, size: UVec2, cell_of: impl Fn(DVec2) -> DVec2) -> (Vec<DVec2>, f64) {
        let every = f64::from(PROJECTED_EVERY);
        let exact = |texel: DVec2| self.pixel_at(cell_of(texel)).unwrap_or(DVec2::NAN);
        let lattice =
            Window { level: 0, origin: UVec2::ZERO, size: (size - 1) / PROJECTED_EVERY + 2 };
        let knots = Vec::from_iter(
            squares(UVec2::ZERO, lattice.size - 1).map(|it| exact(it.as_dvec2() * every)),
        );
        let (mut places, mut steps) =
            (vec![DVec2::NAN; size.element_product() as usize], Vec::new());
        for square in squares(UVec2::ZERO, lattice.size - 2) {
            let [a, b, c, d] = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
                .map(|way| knots[lattice.index_of(square + way)]);
            let between = |share: DVec2| a.lerp(b, share.x).lerp(c.lerp(d, share.x), share.y);
            let (first, trial) = (square * PROJECTED_EVERY, DVec2::splat(0.4));
            let place = exact(first.as_dvec2() + trial * every);
            let spans = DVec2::from(DVec2::AXES.map(|way| {
                exact(first.as_dvec2() + trial * every + way * 0.01).distance(place) * 100.0
            }));
            let step = spans.min_element().max(spans.max_element() / 2.0);
            steps.extend(step.is_finite().then_some(step));
            let is_straight = between(trial).distance(place) <= STRAIGHT_ENOUGH * step;
            for texel in squares(first, (first + PROJECTED_EVERY).min(size) - 1) {
                places[(texel.y * size.x + texel.x) as usize] = match is_straight {
                    true => between((texel - first).as_dvec2() / every),
                    false => exact(texel.as_dvec2()),
                };
            }
        }
        steps.sort_by(f64::total_cmp);
        (places, steps.get(steps.len() / 2).copied().unwrap_or(1.0))
    }

    pub fn plan(&self, size: UVec2, cell_of: impl Fn(DVec2) -> DVec2) -> Plan {
        let ((mut places, step), grid) = (self.project(size, cell_of), self.grid());
        // Without overviews, a coarse level is only some of the pixels, and a mean of four shimmers less.
        let is_mean = step > 1.5 && !self.imagery.0.has_overviews;
        let level = ((step * if is_mean { 0.67 } else { 1.1 }) as u32)
            .clamp(1, grid.size.max_element())
            .ilog2();
        let (spacing, whole) = (f64::from(1 << level), Window::whole(grid.size, level));
        for place in &mut places {
            let is_inside = self.is_stretched() || grid.contains(*place);
            *place = if is_inside {
                (*place / spacing).clamp(DVec2::ZERO, (whole.size - 1).as_dvec2())
            } else {
                DVec2::NAN
            };
        }
        let mut boxes: Vec<[DVec2; 2]> = Vec::new();
        for &place in places.iter().filter(|place| place.is_finite()) {
            let grown = |[low, high]: [DVec2; 2]| [low.min(place), high.max(place)];
            let has_room = |[low, high]: [DVec2; 2]| (high - low).max_element() <= WIDEST_READ;
            match boxes.iter_mut().find(|it| has_room(grown(**it))) {
                Some(known) => *known = grown(*known),
                None => boxes.push([place; 2]),
            }
        }
        let window = |[low, high]: [DVec2; 2]| {
            let (origin, end) = ((low - 1.0).as_uvec2(), (high.as_uvec2() + 3).min(whole.size));
            Window { level, origin, size: end - origin }
        };
        let spread = is_mean.then(|| (step / spacing / 4.0).min(1.0));
        Plan { places, spread, windows: boxes.into_iter().map(window).collect() }
    }

    /// Lays its colours over those of the texels that were planned for.
    pub fn paint(
        &self,
        Plan { mut places, spread, windows }: Plan,
        colours: &mut [Vec4],
    ) -> Result<(), MapError> {
        for window in windows {
            let mut pixels = self.imagery.0.overviews.read(window)?;
            pixels.iter_mut().filter(|pixel| pixel.is_void()).for_each(|pixel| *pixel = Vec4::ZERO);
            let (first, last) = (window.origin.as_dvec2(), (window.end() - 1).as_dvec2());
            let sample = |place: DVec2| {
                let place = place.clamp(first, last);
                let (corner, share) =
                    (place.as_uvec2(), (place - place.as_uvec2().as_dvec2()).as_vec2());
                let at = |way: UVec2| pixels[window.index_of((corner + way).min(window.end() - 1))];
                let row = |down: UVec2| at(down).lerp(at(down + UVec2::X), share.x);
                row(UVec2::ZERO).lerp(row(UVec2::Y), share.y)
            };
            let is_here = |place: &DVec2| (place.cmpge(first) & place.cmple(last)).all();
            for (colour, place) in colours.iter_mut().zip(&mut places).filter(|(_, it)| is_here(it))
            {
                let place = std::mem::replace(place, DVec2::NAN);
                let mean = |spread: f64| {
                    let ways =
                        [DVec2::ONE, DVec2::NEG_ONE, DVec2::ONE.perp(), DVec2::NEG_ONE.perp()];
                    ways.map(|way| sample(place + way * spread)).iter().sum::<Vec4>() / 4.0
                };
                let own = spread.map_or_else(|| sample(place), mean).clamp(Vec4::ZERO, Vec4::ONE);
                *colour = own + *colour * (1.0 - own.w);
            }
        }
        Ok(())
    }
}
