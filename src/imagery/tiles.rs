//! All layers of imagery as one vast picture on a map's grid, made a tile at a time.

use glam::{DVec2, IVec2, UVec2, Vec4};
use image::RgbaImage;

use super::Imagery;
use super::layer::{Layer, Plan};
use crate::heights::Terrain;
use crate::mipmap::halve;
use crate::raster::loader::Work;
use crate::raster::{MapError, Window};

/// In texels, as in `shaders/include/imagery.glsl`.
pub const TILE_SIDE: u32 = 128;
const BORDER: u32 = 4;
pub const TILE_PITCH: u32 = TILE_SIDE + 2 * BORDER;
/// The most texels along a side. Twice as many still fit a shader's integers.
const MOST_SIDE: f64 = (1 << 29) as f64;
/// Reprojected pixels fall between texels, and need this many each to stay sharp.
const TEXELS_A_PIXEL: f64 = 2.0;

/// A tile's two mip levels, with colours multiplied by their opacity; `None` if it is all transparent.
pub type Tile = Option<[RgbaImage; 2]>;

/// A tile is known by a window of one sample, which is counted in tiles.
pub struct Tiles {
    layers: Vec<Layer>,
    /// Of the finest level.
    pub size: UVec2,
    /// The level that is one tile.
    pub top: u32,
    /// The map's columns and rows that it spans, and its source's metres between them.
    cells: DVec2,
    cell: DVec2,
    is_round: bool,
}

impl Tiles {
    /// Later layers lie on top.
    pub fn new(layers: &[Imagery], terrain: &Terrain) -> Result<Self, MapError> {
        let (source, map) = (terrain.source(), terrain.georeference());
        let map_size = map.map(|it| it.size).or(source.size()).unwrap_or(UVec2::ONE);
        let layers: Vec<_> =
            layers.iter().map(|it| Layer::new(it, map_size, map)).collect::<Result<_, _>>()?;
        let columns_round = terrain.curve().and_then(|chart| chart.columns_round);
        let cells = map_size.with_x(columns_round.unwrap_or(map_size.x)).as_dvec2();
        let texel =
            |layer: &Layer| layer.pixel / if layer.is_stretched() { 1.0 } else { TEXELS_A_PIXEL };
        let finest = layers.iter().map(texel).fold(cells, DVec2::min);
        let size = (cells / finest).round().min(DVec2::splat(MOST_SIDE)).as_uvec2();
        Ok(Self {
            top: size.max_element().div_ceil(TILE_SIDE).next_power_of_two().ilog2(),
            cell: terrain.chart().map_or(source.cell_size(), |chart| chart.cell),
            is_round: columns_round.is_some(),
            layers,
            size,
            cells,
        })
    }

    pub fn is_remote(&self) -> bool {
        self.layers.iter().any(|layer| layer.imagery().0.is_remote)
    }

    /// The finest texels in one of the source's metres.
    pub fn per_metre(&self) -> DVec2 {
        self.size.as_dvec2() / (self.cells * self.cell)
    }

    /// From the source's metres. The picture starts half a cell before the first sample.
    pub fn texel_at(&self, point: DVec2) -> DVec2 {
        (point + self.cell / 2.0) * self.per_metre()
    }

    fn cell_at(&self, texel: DVec2) -> DVec2 {
        texel / self.size.as_dvec2() * self.cells - 0.5
    }

    fn layers_on(&self, tile: Window) -> impl Iterator<Item = &Layer> {
        let first = (tile.origin * TILE_SIDE).as_dvec2() - f64::from(BORDER);
        let [low, high] = [first, first + f64::from(TILE_PITCH)]
            .map(|it| self.cell_at(it * f64::from(1 << tile.level)));
        self.layers
            .iter()
            .filter(move |it| (it.footprint[0].cmple(high) & it.footprint[1].cmpge(low)).all())
    }

    /// False if a tile is sure to be transparent.
    pub fn may_cover(&self, tile: Window) -> bool {
        self.layers_on(tile).next().is_some()
    }

    /// The first and the last of a tile's texels, border and all, that lie on the map, from its own corner.
    fn on_map(&self, tile: Window) -> [IVec2; 2] {
        let corner = (tile.origin * TILE_SIDE).as_ivec2() - BORDER as i32;
        let all = [IVec2::ZERO, IVec2::splat(TILE_PITCH as i32 - 1)];
        let ends = [-corner, ((self.size - 1) >> tile.level).as_ivec2() - corner];
        [0, 1].map(|end| {
            let texel = ends[end].clamp(all[0], all[1]);
            if self.is_round { texel.with_x(all[end].x) } else { texel }
        })
    }

    fn plans(&self, tile: Window) -> impl Iterator<Item = (&Layer, Plan)> {
        let [first, last] = self.on_map(tile);
        let corner =
            (tile.origin * TILE_SIDE).as_dvec2() + (first - BORDER as i32).as_dvec2() + 0.5;
        let cell_of = move |texel: DVec2| {
            let mut texel = (corner + texel) * f64::from(1 << tile.level);
            if self.is_round {
                texel.x = texel.x.rem_euclid(self.size.x.into());
            }
            self.cell_at(texel)
        };
        self.layers_on(tile)
            .map(move |layer| (layer, layer.plan((last - first + 1).as_uvec2(), cell_of)))
    }
}

impl Work for Tiles {
    type Block = Tile;
    /// A sheet of one source's overviews.
    type Step = (Imagery, Window);

    fn next_step(&self, tile: Window, turn: usize) -> Option<Self::Step> {
        self.layers.iter().find(|layer| !layer.imagery().0.has_overviews)?;
        self.plans(tile).find_map(|(layer, plan)| {
            let overviews = &layer.imagery().0.overviews;
            let sheet =
                plan.windows.iter().find_map(|&window| overviews.next_step(window, turn))?;
            Some((layer.imagery().clone(), sheet))
        })
    }

    fn take_step(&self, (imagery, sheet): Self::Step) -> Result<(), MapError> {
        imagery.0.overviews.build(sheet)
    }

    fn make(&self, tile: Window) -> Result<Tile, MapError> {
        let [first, last] = self.on_map(tile);
        let size = last - first + 1;
        let mut colours = vec![Vec4::ZERO; size.element_product() as usize];
        self.plans(tile).try_for_each(|(layer, plan)| layer.paint(plan, &mut colours))?;
        // Beyond the map's edge the last texel repeats, for the filter to read.
        let picture = RgbaImage::from_fn(TILE_PITCH, TILE_PITCH, |x, y| {
            let at = UVec2::new(x, y).as_ivec2().clamp(first, last) - first;
            let levels = colours[(at.y * size.x + at.x) as usize] * 255.0 + 0.5;
            levels.to_array().map(|level| level as u8).into()
        });
        let smaller = halve(&picture);
        Ok(picture.pixels().any(|texel| texel[3] > 0).then_some([picture, smaller]))
    }

    fn bytes(tile: &Tile) -> usize {
        256 + tile.iter().flatten().map(|level| level.len()).sum::<usize>()
    }
}
