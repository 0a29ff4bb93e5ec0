//! The terrain shadow clipmap: shadows out to the horizon, and how hollow and how wooded the land is,
//! in nested squares round the eye. Each square is twice as wide and as coarse as the one inside it,
//! as in Tanner, Migdal and Jones, "The Clipmap: A Virtual Mipmap" (1998).

mod land;
mod sweep;

use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2, UVec2, Vec2, Vec3};
use rayon::prelude::*;

use crate::geo::LocalFrame;
use crate::heights::{Region, Shortfall};
use crate::landscape::Landscape;
use crate::terrain::to_level;
use crate::terrain::{BuildError, Ground};
use land::Land;

/// The soft edge's width, as an angle from what casts the shadow.
const PENUMBRA: f32 = 0.03;

/// What one square is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub region: Region,
    /// On curved ground, it is in the body's space.
    pub to_sun: Vec3,
    /// The landscape's, whose forests end at the shore.
    pub water_level: f32,
    /// How many of this square and the larger ones make do with what a streamed map has in memory.
    pub missing: u32,
}

impl Plan {
    pub fn is_draft(&self) -> bool {
        self.missing > 0
    }

    /// Whether the samples for a square are in memory. If not, they are asked for.
    pub fn request(ground: &Ground, region: Region) -> bool {
        ground.terrain.source().request(Land::source_of(region))
    }
}

pub struct Square {
    pub plan: Plan,
    land: Arc<Land>,
    /// For each sample: the shadow's height, and how far off what casts it is.
    shadows: Vec<Vec2>,
}

/// Builds squares from the largest down, and keeps those of `old` that still serve.
pub fn build(
    ground: &Ground,
    landscape: &Landscape,
    plans: &[Plan],
    old: &[Arc<Square>],
) -> Result<Vec<Arc<Square>>, BuildError> {
    let with_region = |plan: &Plan| {
        old.iter().find(|square| Plan { to_sun: plan.to_sun, ..square.plan } == *plan)
    };
    let surveyed: Vec<_> = plans
        .par_iter()
        .map(|plan| {
            with_region(plan)
                .is_none()
                .then(|| Land::new(ground, landscape, plan.region, !plan.is_draft()))
        })
        .collect();
    surveyed.iter().flatten().try_for_each(|land| Shortfall::check(&land.shortfall))?;
    let mut squares: Vec<Arc<Square>> = Vec::new();
    for (plan, land) in plans.iter().zip(surveyed) {
        let larger = squares.last().map(|square| &**square);
        let land = match (land, with_region(plan)) {
            (Some(land), _) => Arc::new(land.within(plan.region, larger)),
            (None, Some(same)) if same.plan != *plan => same.land.clone(),
            (None, same) => {
                squares.extend(same.cloned());
                continue;
            }
        };
        let shadows = sweep::sweep(ground, plan, &land.heights, larger);
        squares.push(Arc::new(Square { plan: *plan, land, shadows }));
    }
    Ok(squares)
}

/// The frame at the middle of as much of a region as is on the map.
fn frame_of(ground: &Ground, region: Region) -> LocalFrame {
    let middle = (region.origin + region.size.as_i64vec2() / 2) << region.level;
    let point = middle.as_dvec2() * ground.cell;
    ground.frame_at(ground.terrain.on_map(DVec3::new(point.x, 0.0, point.y)))
}

/// True metres between a region's samples.
fn step(ground: &Ground, region: Region) -> Vec2 {
    (ground.cell * frame_of(ground, region).stretch() * f64::from(1 << region.level)).as_vec2()
}

impl Square {
    /// Where the next smaller square starts in this one, in its own samples.
    fn start_of(&self, smaller: Region) -> I64Vec2 {
        smaller.origin - 2 * self.plan.region.origin
    }

    /// Red is the share of the sun that shows, green the hollowness, blue how lush it is, and alpha
    /// how warm.
    ///
    /// A sample's texel is its column and row modulo the side, so a shader needn't know where the
    /// square is. The first row is repeated at the end, for filtering across the wrap.
    pub fn texels(&self, ground: &Ground) -> Vec<[u8; 4]> {
        let (region, land) = (self.plan.region, &self.land);
        let side = region.size.x as usize;
        let softness = 0.25 * step(ground, region).max_element();
        let shift = region.origin.rem_euclid(I64Vec2::splat(side as i64)).as_usizevec2();
        let mut texels = Vec::with_capacity(side * (side + 1));
        for row in 0..=side {
            let first = (row + side - shift.y) % side * side;
            for run in [first + side - shift.x..first + side, first..first + side - shift.x] {
                let shadows = self.shadows[run.clone()].iter().zip(&land.heights[run.clone()]);
                let cover = land.hollow[run.clone()].iter().zip(&land.forest[run]);
                texels.extend(shadows.zip(cover).map(|((shadow, height), (hollow, &forest))| {
                    let sun = 1.0 - (shadow.x - height) / (PENUMBRA * shadow.y + softness);
                    to_level(sun) | to_level(0.5 + 0.5 * hollow) << 8 | u32::from(forest) << 16
                }));
            }
        }
        texels.into_iter().map(u32::to_le_bytes).collect()
    }
}

/// A square of `side` samples about a place given in cells. It moves in eighths of its side.
pub fn region_about(place: DVec2, level: u32, side: u32) -> Region {
    let stride = f64::from(side / 8);
    let centre = (place / f64::from(1 << level) / stride).round() * stride;
    Region { level, origin: centre.as_i64vec2() - i64::from(side / 2), size: UVec2::splat(side) }
}
