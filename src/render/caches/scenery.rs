//! What the full look keeps between frames, besides the chunks.

use glam::{DVec3, FloatExt};

use super::Geometry;
use super::baked::{BakeInputs, Baked};
use super::clipmap::Clipmap;
use super::lighting::Lighting;
use super::pictures::{Colouring, Pictures};
use super::props::Props;
use super::shadow_map::ShadowMap;
use crate::gpu::Gpu;
use crate::landscape::{Landscape, Layer};
use crate::render::eye::Eye;
use crate::render::{Feature, RenderError, RenderOptions, Scene, atmosphere};
use crate::terrain::{Ground, Selection};

/// Haze loses the sun's glow as a disc of this many radians goes behind the ground.
const GLOW_RADIUS: f32 = 0.05;
/// Over curved ground the sun rises and sinks with every move. The sky follows in steps of this much in the
/// sine of its elevation, a twentieth of a degree.
const SUN_STEP: f32 = 1.0 / 1024.0;
/// That sine, for the light that a planet is seen by from space.
const SUN_IN_SPACE: f32 = 0.7;

pub struct Scenery {
    pub landscape: Landscape,
    /// Metres of the world to one true-scale metre.
    pub scale: f32,
    pub lighting: Lighting,
    pub clipmap: Clipmap,
    pub shadow_map: ShadowMap,
    pub baked: Option<Baked>,
    /// One for each layer that is drawn, the nearest first.
    pub props: Vec<Props>,
    /// From 0 to 1: how far the sun stands clear of the ground, seen from the eye.
    pub eye_in_sun: f32,
    /// What the landscape was made for.
    water_level: Option<f32>,
}

impl Scenery {
    pub fn new(
        gpu: &Gpu,
        geometry: &Geometry,
        pictures: &Pictures,
        options: &RenderOptions,
    ) -> Result<Self, RenderError> {
        let (ground, quality, water_level) =
            (&geometry.ground, options.quality, options.water_level);
        let landscape = Landscape::with_cover(&ground.terrain, water_level, options.cover);
        let scale = landscape.scale * ground.height_scale;
        let clipmap = Clipmap::new(gpu, ground, &landscape, quality)?;
        let shadow_map = ShadowMap::new(gpu, quality, scale)?;
        let shadows = shadow_map.target.texture();
        // A baked texel can't hold the light both for the natural ground and for a picture over it.
        let bakes = !options.is_high()
            && options.has(Feature::Baking)
            && pictures.colouring != Colouring::PartialDrape;
        let has_trees = options.has(Feature::Trees);
        let layers = [
            (Layer::Undergrowth, options.has_at_high(Feature::Undergrowth) && has_trees),
            (Layer::Trees, has_trees),
            (Layer::Groves, options.has_at_high(Feature::FarTrees) && has_trees),
        ];
        let layers =
            layers.into_iter().filter(|it| it.1 && pictures.colouring == Colouring::Materials);
        Ok(Self {
            lighting: Lighting::new(gpu, options, (pictures, geometry), &clipmap.texture, shadows)?,
            baked: bakes.then(|| Baked::new(gpu)).transpose()?,
            props: layers
                .map(|(layer, _)| Props::new(gpu, &landscape, layer, quality))
                .collect::<Result<_, _>>()?,
            eye_in_sun: 1.0,
            landscape,
            scale,
            clipmap,
            shadow_map,
            water_level,
        })
    }

    pub fn is_streaming(&self) -> bool {
        self.clipmap.is_streaming()
            || self.props.iter().any(Props::is_streaming)
            || self.baked.as_ref().is_some_and(Baked::is_streaming)
    }

    /// The way to what casts the shadows, from the sun's: by night, that is a full moon.
    pub fn light_from(&self, ground: &Ground, eye: &Eye, fixed_sun: DVec3) -> DVec3 {
        let has_moon = !self.landscape.is_airless && !atmosphere::is_seen_from_space(ground);
        if has_moon && eye.to_sun(fixed_sun).y < atmosphere::NIGHTFALL {
            -fixed_sun
        } else {
            fixed_sun
        }
    }

    /// Brings the light, and all that stands near the eye, up to date.
    pub fn update(
        &mut self,
        scene: &Scene,
        (eye, selection, fixed_sun): (&Eye, &Selection, DVec3),
        Geometry { ground, placement, .. }: &Geometry,
        options: &RenderOptions,
    ) -> Result<(), RenderError> {
        if std::mem::replace(&mut self.water_level, options.water_level) != options.water_level {
            self.landscape =
                Landscape::with_cover(&ground.terrain, options.water_level, options.cover);
            self.clipmap.set_landscape(&self.landscape);
            self.props.iter_mut().for_each(|props| props.set_landscape(&self.landscape));
        }
        let (to_sun, wait) = (eye.to_sun(fixed_sun), scene.wait_for_terrain);
        let fixed_light = self.light_from(ground, eye, fixed_sun);
        let (sun_in_ground, chunks) = (eye.in_ground(eye.to_sun(fixed_light)), &selection.chunks);
        let nearest = chunks.iter().map(|chunk| chunk.distance).fold(f32::INFINITY, f32::min);
        let sun_height = match eye.frame.tangent() {
            Some(_) => {
                (to_sun.y.lerp(SUN_IN_SPACE, atmosphere::aloft(ground, &eye.frame)) / SUN_STEP)
                    .round()
                    * SUN_STEP
            }
            None => to_sun.y,
        };
        let steady_sun = eye.in_ground(fixed_light.as_vec3());
        self.lighting.set_sun(sun_height, fixed_light != fixed_sun)?;
        self.clipmap.update(eye, nearest, steady_sun, wait)?;
        self.shadow_map.aim(
            scene,
            (&eye.frame, fixed_light),
            selection.pages.altitude(eye.view.eye).unwrap_or(nearest),
        );
        self.eye_in_sun = selection.pages.visible_share(&eye.frame, sun_in_ground, GLOW_RADIUS, 1);
        for props in &mut self.props {
            let cast_reach = match props.layer {
                Layer::Trees => 1.2 * self.shadow_map.reach(1),
                Layer::Undergrowth => 20.0 * self.scale,
                Layer::Groves => 0.0,
            };
            props.update(selection, placement.scale.abs(), cast_reach, wait)?;
        }
        if let Some(baked) = &mut self.baked {
            let inputs = BakeInputs {
                ground,
                clipmap: &self.clipmap,
                to_sun: steady_sun,
                sun_height,
                water_level: self.landscape.water_level,
                focal_length: eye.view.focal_length,
                zoom: eye.view.zoom(),
                scale: self.scale,
                wait,
            };
            if !baked.plan(chunks, &inputs) {
                let remedy = "too many chunks are in view to bake; raise the pixel error";
                return Err(RenderError::Invalid(remedy));
            }
        }
        Ok(())
    }
}
