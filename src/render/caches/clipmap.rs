//! Keeps the squares of the terrain shadow clipmap round the eye, in one texture, without stalling a window.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{DVec2, I64Vec2, UVec2, Vec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use crate::gpu::{Gpu, Texture, TextureDesc, TextureUpdate};
use crate::heights::Region;
use crate::landscape::Landscape;
use crate::landscape::shadows::{self, Plan, Square};
use crate::render::eye::Eye;
use crate::render::{Quality, RenderError};
use crate::terrain::{BuildError, Ground, VIEW_CELLS, Workers};

/// A square is read out to this share of its side from the eye. It reaches 7/16 when it is
/// current; the rest lets it lag behind a moving camera.
const REACH: f64 = 0.38;

/// Texels that are kept for a camera that comes back, in bytes.
const RECENT_BYTES: usize = 32 << 20;

/// A square as the texture holds it.
type Picture = (Plan, Arc<Vec<[u8; 4]>>);

pub struct Clipmap {
    pub texture: Texture,
    /// What the squares lie round, relative to the eye. Through a long lens it is where the usual
    /// one would have to stand for the same picture.
    pub centre: Vec3,
    ground: Arc<Ground>,
    landscape: Landscape,
    side: u32,
    finest: u32,
    coarsest: u32,
    /// What the texture holds, the largest first.
    shown: Vec<Plan>,
    /// What it is to hold. A window uploads one of these in each frame.
    coming: Vec<Picture>,
    /// The last that were built, which the next are partly made from.
    squares: Vec<Arc<Square>>,
    /// The most recently shown is first.
    recent: VecDeque<Picture>,
    /// The finest square that still lies round the eye, counted from the finest of all.
    first_usable: u32,
    worker: Workers<(Vec<Arc<Square>>, Vec<Picture>)>,
}

impl Clipmap {
    pub fn new(
        gpu: &Gpu,
        ground: &Arc<Ground>,
        landscape: &Landscape,
        quality: Quality,
    ) -> Result<Self, RenderError> {
        // A held map's heights cost nearly nothing to fetch; any others must be read or made.
        let side: u32 = if ground.is_held() { 512 } else { 256 };
        let side = if quality == Quality::High { 2 * side } else { side };
        // The largest square holds all of a map wherever the eye is.
        let cells = ground.last.map_or(VIEW_CELLS / REACH, |last| last.max_element() as f64 * 1.15);
        let side = side.min((cells as u32).next_power_of_two().max(64));
        let coarsest = ((cells / f64::from(side)).ceil() as u32).next_power_of_two().ilog2();
        let most_squares = (gpu.info().max_image_side / (side + 1))
            .min(if ground.is_streamed() && !ground.is_held() { 18 } else { 9 });
        // Invented relief costs as much to shade as to make, so its finest levels are left out.
        let finest = (coarsest + 1)
            .saturating_sub(most_squares)
            .max(coarsest.min(2 * u32::from(ground.terrain.has_relief())));
        let size = UVec2::new(side, (side + 1) * (coarsest - finest + 1));
        Ok(Self {
            texture: Texture::blank(
                gpu,
                &TextureDesc { name: "clipmap", size, ..Default::default() },
            )?,
            centre: Vec3::ZERO,
            ground: ground.clone(),
            landscape: landscape.clone(),
            side,
            finest,
            coarsest,
            shown: Vec::new(),
            coming: Vec::new(),
            squares: Vec::new(),
            recent: VecDeque::new(),
            first_usable: 0,
            worker: Workers::new(),
        })
    }

    /// Takes the same landscape with its water at another level.
    pub fn set_landscape(&mut self, landscape: &Landscape) {
        self.landscape = landscape.clone();
    }

    pub fn is_streaming(&self) -> bool {
        self.is_building() || self.shown.iter().any(|plan| plan.is_draft())
    }

    fn is_building(&self) -> bool {
        self.worker.busy() > 0 || !self.coming.is_empty()
    }

    /// `nearest` is the distance to the nearest ground in view, in metres.
    pub fn update(
        &mut self,
        eye: &Eye,
        nearest: f32,
        to_sun: Vec3,
        wait: bool,
    ) -> Result<(), RenderError> {
        // There must be something to draw with, but a draft will do.
        let (may_draft, wait) = (!wait, wait || self.shown.is_empty());
        self.collect(wait, may_draft)?;
        let (forward, zoom) = (eye.view.to_clip.row(3).truncate(), eye.view.zoom());
        let advance = if nearest.is_finite() { nearest - nearest / zoom } else { 0.0 };
        self.centre = forward * advance;
        let place = (eye.view.eye + self.centre.as_dvec3()).xz() / self.ground.cell;
        let mut plans = self.plans(place, nearest - advance, to_sun);
        let mut missing = 0;
        for plan in &mut plans {
            missing += u32::from(!self.is_at_hand(plan.region) && may_draft);
            plan.missing = missing;
        }
        if !self.shown.starts_with(&plans) && !self.is_building() {
            let remembered = |plan: &Plan| self.recent.iter().find(|old| old.0 == *plan).cloned();
            let known: Vec<_> = plans.iter().map(remembered).collect();
            if let Some(pictures) = known.iter().cloned().collect() {
                self.coming = pictures;
                self.show(wait)?;
            } else {
                self.build(plans, known, wait);
                self.collect(wait, may_draft)?;
            }
        }
        self.first_usable = self.finest_level_round(place) - self.finest;
        Ok(())
    }

    /// Whether a square can be had without waiting for a streamed map.
    fn is_at_hand(&self, region: Region) -> bool {
        let is_it = |plan: &Plan| plan.region == region && !plan.is_draft();
        self.squares.iter().any(|square| is_it(&square.plan)) || Plan::request(&self.ground, region)
    }

    /// The squares that hold any ground in view, the largest first. `place` is in cells.
    fn plans(&self, place: DVec2, nearest: f32, to_sun: Vec3) -> Vec<Plan> {
        let plan = |centre, level| Plan {
            region: shadows::region_about(centre, level, self.side),
            to_sun,
            water_level: self.landscape.water_level,
            missing: 0,
        };
        let middle = self.ground.last.map_or(place, |last| last.as_dvec2() / 2.0);
        let middle = if self.ground.turn.is_some() { middle.with_x(place.x) } else { middle };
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
            let squares = shadows::build(&ground, &landscape, &plans, &old)?;
            let pictures = squares.par_iter().zip(known).map(|(square, known)| {
                known.unwrap_or_else(|| (square.plan, Arc::new(square.texels(&ground))))
            });
            let pictures = pictures.collect();
            Ok((squares, pictures))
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

    /// The sun and the water that the texture was made for, unless it is only a draft.
    pub fn made_for(&self) -> Option<(Vec3, f32)> {
        self.shown
            .last()
            .filter(|plan| !plan.is_draft())
            .map(|plan| (plan.to_sun, plan.water_level))
    }

    /// The finest square that reaches all that is in view this many metres from the eye.
    pub fn square_at(&self, away: f32, zoom: f32) -> u32 {
        let away = away.min(away - self.centre.length() + 2.0 * away / zoom);
        let wanted = (away / self.nearest_reach()).log2().ceil() as u32;
        wanted.clamp(self.first_usable, self.coarsest - self.finest)
    }

    /// The finest square's, in metres.
    fn nearest_reach(&self) -> f32 {
        (self.reach(self.finest) * self.ground.cell.min_element()) as f32
    }

    fn collect(&mut self, wait: bool, may_draft: bool) -> Result<(), RenderError> {
        match self.worker.collect(wait) {
            Ok(Some((squares, pictures))) => (self.squares, self.coming) = (squares, pictures),
            // Its samples left memory, and then failed to come again. The next plan is a draft.
            Err(BuildError::Unreadable(_)) if may_draft => {}
            outcome => drop(outcome?),
        }
        self.show(wait)
    }

    /// Uploads the coming squares that differ from those shown, the largest first.
    fn show(&mut self, all: bool) -> Result<(), RenderError> {
        let size = UVec2::new(self.side, self.side + 1);
        let mut has_uploaded = false;
        for (number, (plan, texels)) in self.coming.iter().enumerate() {
            if self.shown.get(number) != Some(plan) {
                if std::mem::replace(&mut has_uploaded, true) && !all {
                    return Ok(());
                }
                let origin = UVec2::new(0, (plan.region.level - self.finest) * size.y);
                self.texture.write([TextureUpdate::rectangle(origin, size, texels)])?;
                self.shown.splice(number..self.shown.len().min(number + 1), [*plan]);
            }
        }
        let pictures = std::mem::take(&mut self.coming);
        if !pictures.is_empty() {
            self.shown.truncate(pictures.len());
            self.remember(pictures, size);
        }
        Ok(())
    }

    fn remember(&mut self, pictures: Vec<Picture>, size: UVec2) {
        self.recent.retain(|(plan, _)| !self.shown.contains(plan));
        pictures.into_iter().for_each(|picture| self.recent.push_front(picture));
        let room = RECENT_BYTES / (4 * size.element_product() as usize);
        self.recent.truncate(room.max(self.shown.len()));
    }

    /// In cells.
    fn reach(&self, level: u32) -> f64 {
        REACH * f64::from(self.side << level)
    }

    /// `clipmap_place` and `clipmap_layout` of `shaders/include/shadows.glsl`.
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
