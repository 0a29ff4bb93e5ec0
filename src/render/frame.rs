//! The frame, top to bottom. The window, `render` and `bench` all record it with this code.

use glam::Vec3;

use super::caches::Geometry;
use super::caches::baked::Baked;
use super::caches::history::Take;
use super::caches::scenery::Scenery;
use super::caches::shadow_map::ShadowMap;
use super::eye::Eye;
use super::overlays::Overlays;
use super::passes::Passes;
use super::uniforms::Bands;
use super::{RenderOptions, Scene};
use crate::gpu::{Frame, Result};
use crate::landscape::Layer;

/// What shows where nothing is drawn: the basic look's sky.
pub const BACKGROUND: [f32; 3] = [0.55, 0.7, 0.9];

/// All that one frame's passes read.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    pub scene: &'a Scene,
    pub options: &'a RenderOptions,
    pub eye: &'a Eye,
    pub geometry: &'a Geometry,
    /// `None` in the basic look.
    pub scenery: Option<&'a Scenery>,
    pub bands: Bands,
    pub has_casters: bool,
    /// As the eye sees it. By night it is the way to the moon.
    pub to_sun: Vec3,
    pub take: Take,
}

pub fn record(
    frame: &mut Frame,
    shot: &Shot,
    passes: &Passes,
    overlays: &Overlays,
    own_passes: impl FnOnce(&mut Frame) -> Result<()>,
) -> Result<()> {
    let Shot { scene, geometry: Geometry { chunks, routes, .. }, take, .. } = shot;
    let routes = passes.routes.as_ref().zip(routes.as_ref().filter(|it| !it.draws.is_empty()));

    // The GPU chooses the plants, rocks and models that the later passes draw.
    if passes.has_instances() && !take.is_repeat {
        frame.compute("cull", |pass| passes.cull(pass, shot))?;
    }
    let uniforms = shot.uniforms();
    frame.uniforms(&uniforms.shifted(take.jitter))?;
    if !take.is_repeat {
        record_inputs(frame, shot, passes, routes.is_some())?;
    }
    if passes.sky.is_some() || passes.post.is_some() {
        frame.skip_clear();
    }
    if let Some(post) = &passes.post {
        // High quality keeps linear light of any brightness, for the passes after it to work on.
        frame.draw_into("world", &post.world, |frame| record_world(frame, shot, passes))?;
        // A plain mean of such samples would leave bright edges jagged.
        post.resolve.iter().try_for_each(|resolve| resolve.record(frame))?;
        // Nooks, and the ground under things, see less of the sky.
        post.occlusion.iter().try_for_each(|occlusion| occlusion.record(frame))?;
        // Earlier frames fill in between this one's samples, and average its noise away.
        post.temporal.iter().try_for_each(|temporal| temporal.record(frame, take))?;
        // Small copies of the picture say how bright it is, and spread its glow.
        post.smaller.iter().flatten().try_for_each(|smaller| smaller.record(frame))?;
        post.exposure.iter().try_for_each(|exposure| exposure.record(frame))?;
        post.bloom.iter().try_for_each(|bloom| bloom.record(frame))?;
        // From light to what a screen can show.
        frame.pass("tone-map", |pass| post.tone_map.draw(pass))?;
        // What follows is drawn over the finished picture, and must hold still.
        frame.uniforms(&uniforms)?;
    } else {
        // The others write finished colours as they go, which saves a pass over every pixel.
        record_world(frame, shot, passes)?;
    }

    // The walls under a map's edge are no part of the landscape, and take none of its light or haze.
    if !chunks.rims().is_empty() {
        frame.pass("rim", |pass| passes.rim.draw(pass, shot))?;
    }
    // Routes are marks on the picture, and keep their colours in any light.
    if let Some((lines, routes)) = routes {
        frame.pass("routes", |pass| lines.draw(pass, shot, routes))?;
    }
    // A program's own passes get the canvas's format, and the world's depth to test against.
    own_passes(frame)?;
    // The flare is in the lens, and so in front of everything.
    if let (Some(flare), Some(scenery)) = (&overlays.flare, shot.scenery) {
        frame.pass("flare", |pass| {
            flare.draw(pass, scenery.lighting.sun_colour(), scene.flare_blend)
        })?;
    }
    // Text is last, so that nothing tints it.
    if let Some(captions) = overlays.captions() {
        frame.pass("captions", |pass| captions.draw(pass))?;
    }
    if let Some(digits) = &overlays.digits {
        frame.pass("digits", |pass| digits.draw(pass, &scene.text))?;
    }
    Ok(())
}

/// What the world's passes read.
fn record_inputs(frame: &mut Frame, shot: &Shot, passes: &Passes, has_routes: bool) -> Result<()> {
    // At fast quality a chunk is shaded once, and not in every frame.
    if let (Some(bake), Some(baked)) =
        (&passes.bake, shot.baked().filter(|it| it.due().next().is_some()))
    {
        frame.pass_into("bake", &baked.atlas, |pass| {
            bake.draw(pass, &shot.geometry.chunks, baked)
        })?;
    }
    // Plants, rocks and bodies as the sun sees them. The ground's own shadows are in the clipmap.
    if let (Some(casters), Some(map)) = (&passes.casters, shot.shadow_map()) {
        frame.pass_into("shadows", &map.target, |pass| passes.draw_shadows(pass, map, casters))?;
    }
    // The world upside down, for the water to show.
    if let Some(mirror) = passes.reflection() {
        frame.pass_into("reflection", &mirror.target, |pass| mirror.draw(pass, shot, passes))?;
    }
    // The bare ground is all that may hide a route, and it ends the rays through clouds.
    let needs_depth = has_routes || passes.clouds.is_some() && shot.ground_meets_clouds();
    if let Some(ground) = passes.ground_depth.as_ref().filter(|_| needs_depth) {
        frame.pass_into("ground-depth", &ground.target, |pass| ground.draw(pass, shot))?;
    }
    Ok(())
}

fn record_world(frame: &mut Frame, shot: &Shot, passes: &Passes) -> Result<()> {
    // What stands on the ground comes first, so that the ground that it hides is never shaded.
    for (name, layer) in
        [("trees", Layer::Trees), ("undergrowth", Layer::Undergrowth), ("far-trees", Layer::Groves)]
    {
        if passes.has_layer(layer) {
            frame.pass(name, |pass| passes.draw_layer(pass, layer))?;
        }
    }
    // Grass is smaller than trees, and gains more from being hidden than from hiding.
    if let Some(grass) = &passes.grass {
        frame.pass("grass", |pass| grass.draw(pass))?;
    }
    // Bodies and the car, as physics has placed them.
    frame.pass("models", |pass| passes.draw_models(pass, shot))?;
    // Indexed strips, front to back, so that hills hide what is behind them before it is shaded.
    frame.pass("terrain", |pass| passes.terrain.draw(pass, shot))?;
    // The sky is costly, and by now the depth test keeps it to where it shows.
    if let Some(sky) = &passes.sky {
        frame.pass("sky", |pass| sky.draw(pass))?;
    }
    // Water is blended, so all that lies under it must be there already.
    if let Some(water) = &passes.water {
        frame.pass("water", |pass| water.draw(pass, &shot.geometry.chunks))?;
    }
    // Clouds are blended too, and may lie in front of any of it.
    if let Some(clouds) = &passes.clouds {
        frame.pass("clouds", |pass| clouds.draw(pass, shot))?;
    }
    Ok(())
}

impl Shot<'_> {
    pub fn baked(&self) -> Option<&Baked> {
        self.scenery?.baked.as_ref()
    }

    /// The shadow map, if this frame draws it.
    pub fn shadow_map(&self) -> Option<&ShadowMap> {
        self.scenery.filter(|_| self.has_casters).map(|scenery| &scenery.shadow_map)
    }
}
