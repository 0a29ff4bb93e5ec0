//! What is drawn over the finished picture: the flare, names and credits, and the digits.

use glam::DVec3;

use super::annotations::Annotations;
use super::caches::Geometry;
use super::eye::Eye;
use super::passes::captions::Captions;
use super::passes::sky::SUN_RADIUS;
use super::{Digits, Feature, Flare, Look, RenderOptions, Scene};
use crate::gpu::{Canvas, Result, Texture};
use crate::terrain::Selection;

/// The flare fades by as many steps as this, as the sun goes behind an upright edge.
const SUN_SLICES: u32 = 5;

/// Each is made when it is first needed.
#[derive(Default)]
pub struct Overlays {
    pub flare: Option<Flare>,
    pub digits: Option<Digits>,
    captions: Option<Captions>,
    annotations: Annotations,
    /// The last frame's clock.
    seconds: f64,
}

impl Overlays {
    /// `depths` are the world's, if they can be read.
    pub fn update_flare(
        &mut self,
        canvas: &Canvas,
        (scene, options): (&Scene, &RenderOptions),
        (eye, selection, fixed_sun): (&Eye, &Selection, DVec3),
        depths: Option<&Texture>,
    ) -> Result<()> {
        let elapsed = scene.seconds - std::mem::replace(&mut self.seconds, scene.seconds);
        if options.look != Look::Full || !options.has(Feature::Flare) {
            self.flare = None;
        } else if self.flare.is_none() {
            self.flare = Some(Flare::new(canvas)?);
        }
        if let Some(flare) = &mut self.flare {
            flare.look_through(canvas.gpu(), depths)?;
            let (pages, to_sun) = (&selection.pages, eye.to_sun(fixed_sun));
            let visible_share =
                || pages.visible_share(&eye.frame, eye.in_ground(to_sun), SUN_RADIUS, SUN_SLICES);
            flare.update(&scene.camera, canvas.size(), to_sun, elapsed as f32, visible_share);
        }
        Ok(())
    }

    pub fn update_text(
        &mut self,
        canvas: &Canvas,
        (scene, options): (&Scene, &RenderOptions),
        seen: (&Eye, &Selection),
        geometry: &Geometry,
    ) -> Result<()> {
        self.annotations.start(canvas.size(), options);
        if let Some(routes) = &geometry.routes {
            let floor = geometry.water_level(options).unwrap_or(f32::MIN);
            self.annotations.add_names(canvas.size(), routes, seen, floor, scene.wait_for_terrain);
        }
        if !self.annotations.captions.is_empty() {
            let captions = self.captions.take().filter(|captions| captions.suits(canvas));
            let captions = captions.map_or_else(|| Captions::new(canvas), Ok)?;
            self.captions.insert(captions).update(&self.annotations.captions)?;
        }
        if !options.has(Feature::Digits) {
            self.digits = None;
        } else if self.digits.is_none() && !scene.text.is_empty() {
            self.digits = Some(Digits::new(canvas)?);
        }
        Ok(())
    }

    /// If this frame has any.
    pub fn captions(&self) -> Option<&Captions> {
        self.captions.as_ref().filter(|_| !self.annotations.captions.is_empty())
    }
}
