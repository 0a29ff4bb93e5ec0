//! Keeps the squares of `terrain::shade` round the eye, in one texture, without stalling a window.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{DVec2, I64Vec2, UVec2, Vec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use crate::gpu::{Gpu, Patch, Texture};
use crate::heights::Landscape;
use crate::render::chunks::Eye;
use crate::render::{Quality, RenderError};
use crate::terrain::shade::{self, Plan, Square};
use crate::terrain::{Ground, VIEW_CELLS, Workers};

/// A square is read out to this share of its side from the eye. It reaches 7/16 when it is
/// current; the rest lets it lag behind a moving camera.
const REACH: f64 = 0.38;

/// Texels that are kept for a camera that comes back, in bytes.
const RECENT_BYTES: usize = 32 << 20;

/// A square as the texture holds it.
type Picture = (Plan, Arc<Vec<[u8; 4]>>);

pub struct Shade {
    pub texture: Texture,
    ground: Arc<Ground>,
    landscape: Landscape,
    side: u32,
    finest: u32,
    coarsest: u32,
    /// What the texture holds, the largest first.
    shown: Vec<Plan>,
    /// The last that were built, which the next are partly made from.
    squares: Vec<Arc<Square>>,
    /// The most recently shown is first.
    recent: VecDeque<Picture>,
    /// The finest square that still lies round the eye, counted from the finest of all.
    first_usable: u32,
    worker: Workers<(Vec<Arc<Square>>, Vec<Picture>)>,
}

impl Shade {
    pub fn new(
        gpu: &Gpu,
        ground: &Arc<Ground>,
        landscape: &Landscape,
        quality: Quality,
    ) -> Result<Self, RenderError> {
        // A map's heights cost nearly nothing to fetch; the endless world's must be made.
        let side: u32 = if ground.last.is_some() { 512 } else { 256 };
        let side = if quality == Quality::High { 2 * side } else { side };
        // The largest square holds all of a map wherever the eye is.
        let cells = ground.last.map_or(VIEW_CELLS / REACH, |last| last.max_element() as f64 * 1.15);
        let side = side.min((cells as u32).next_power_of_two().max(64));
        let coarsest = ((cells / f64::from(side)).ceil() as u32).next_power_of_two().ilog2();
        let most_squares = (gpu.info().max_image_side / (side + 1)).min(9);
        let finest = (coarsest + 1).saturating_sub(most_squares);
        let size = UVec2::new(side, (side + 1) * (coarsest - finest + 1));
        Ok(Self {
            texture: Texture::blank(gpu, "shade", size, 1)?,
            ground: ground.clone(),
            landscape: landscape.clone(),
            side,
            finest,
            coarsest,
            shown: Vec::new(),
            squares: Vec::new(),
            recent: VecDeque::new(),
            first_usable: 0,
            worker: Workers::new(),
        })
    }

    pub fn is_streaming(&self) -> bool {
        self.worker.busy() > 0
    }

    /// `nearest` is the distance to the nearest ground in view, in metres.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        eye: &Eye,
        nearest: f32,
        to_sun: Vec3,
        wait: bool,
    ) -> Result<(), RenderError> {
        let wait = wait || self.shown.is_empty();
        self.collect(gpu, wait)?;
        let place = eye.view.eye.xz() / self.ground.cell;
        let plans = self.plans(place, nearest, to_sun);
        if !self.shown.starts_with(&plans) && !self.is_streaming() {
            let remembered = |plan: &Plan| self.recent.iter().find(|old| old.0 == *plan).cloned();
            let known: Vec<_> = plans.iter().map(remembered).collect();
            if let Some(pictures) = known.iter().cloned().collect() {
                self.show(gpu, pictures)?;
            } else {
                self.build(plans, known, wait);
                self.collect(gpu, wait)?;
            }
        }
        self.first_usable = self.finest_level_round(place) - self.finest;
        Ok(())
    }

    /// The squares that hold any ground in view, the largest first. `place` is in cells.
    fn plans(&self, place: DVec2, nearest: f32, to_sun: Vec3) -> Vec<Plan> {
        let plan =
            |centre, level| Plan { region: shade::region_about(centre, level, self.side), to_sun };
        let middle = self.ground.last.map_or(place, |last| last.as_dvec2() / 2.0);
        let finer = (self.finest..self.coarsest)
            .rev()
            .take_while(|&level| {
                self.reach(level) * self.ground.cell.max_element() > nearest.into()
            })
            .map(|level| plan(place, level));
        std::iter::once(plan(middle, self.coarsest)).chain(finer).collect()
    }

    fn build(&mut self, plans: Vec<Plan>, known: Vec<Option<Picture>>, wait: bool) {
        let (ground, landscape) = (self.ground.clone(), self.landscape.clone());
        let old = self.squares.clone();
        self.worker.start(wait, move || {
            let squares = shade::build(&ground, &landscape, &plans, &old);
            let pictures = squares.par_iter().zip(known).map(|(square, known)| {
                known.unwrap_or_else(|| (square.plan, Arc::new(square.texels(&ground))))
            });
            let pictures = pictures.collect();
            (squares, pictures)
        });
    }

    /// `place` is in cells.
    fn finest_level_round(&self, place: DVec2) -> u32 {
        let regions = self.shown.iter().skip(1).map(|plan| plan.region);
        let covering = regions.take_while(|region| {
            let centre = ((region.origin + i64::from(self.side / 2)) << region.level).as_dvec2();
            (centre - place).abs().max_element() + self.reach(region.level)
                <= f64::from(self.side << region.level) / 2.0
        });
        covering.last().map_or(self.coarsest, |region| region.level)
    }

    /// The sun that the texture was made for, in ground space.
    pub fn to_sun(&self) -> Vec3 {
        self.shown.first().map_or(Vec3::ZERO, |plan| plan.to_sun)
    }

    /// The finest square that reaches this many metres from the eye.
    pub fn square_at(&self, away: f32) -> u32 {
        let wanted = (away / self.nearest_reach()).log2().ceil() as u32;
        wanted.clamp(self.first_usable, self.coarsest - self.finest)
    }

    /// The finest square's, in metres.
    fn nearest_reach(&self) -> f32 {
        (self.reach(self.finest) * self.ground.cell.min_element()) as f32
    }

    fn collect(&mut self, gpu: &Gpu, wait: bool) -> Result<(), RenderError> {
        if let Some((squares, pictures)) = self.worker.collect(wait)? {
            self.squares = squares;
            self.show(gpu, pictures)?;
        }
        Ok(())
    }

    fn show(&mut self, gpu: &Gpu, pictures: Vec<Picture>) -> Result<(), RenderError> {
        let size = UVec2::new(self.side, self.side + 1);
        let changed = pictures.iter().filter(|(plan, _)| !self.shown.contains(plan));
        let patches = changed.map(|(plan, texels)| Patch {
            mip_level: 0,
            origin: UVec2::new(0, (plan.region.level - self.finest) * size.y),
            size,
            bytes: texels.as_flattened(),
        });
        self.texture.write(gpu, patches)?;
        self.shown = pictures.iter().map(|(plan, _)| *plan).collect();

        self.recent.retain(|(plan, _)| !self.shown.contains(plan));
        pictures.into_iter().for_each(|picture| self.recent.push_front(picture));
        let room = RECENT_BYTES / (4 * size.element_product() as usize);
        self.recent.truncate(room.max(self.shown.len()));
        Ok(())
    }

    /// In cells.
    fn reach(&self, level: u32) -> f64 {
        REACH * f64::from(self.side << level)
    }

    /// `shade_place` and `shade_layout` of `shaders/include/shade.glsl`.
    pub fn uniforms(&self, eye: &Eye) -> (Vec4, Vec4) {
        let place = eye.view.eye.xz() / self.ground.cell;
        let period = I64Vec2::splat(i64::from(self.side) << self.coarsest);
        let wrapped: DVec2 = eye.cell.rem_euclid(period).as_dvec2() + (place - eye.cell.as_dvec2());
        let per_cell = f64::from(self.side << self.finest).recip();
        (
            (wrapped * per_cell)
                .extend(per_cell / self.ground.cell.x)
                .extend(per_cell / self.ground.cell.y)
                .as_vec4(),
            Vec4::new(
                self.nearest_reach().recip(),
                self.first_usable as f32,
                (self.coarsest - self.finest) as f32,
                0.5 / self.side as f32,
            ),
        )
    }
}
