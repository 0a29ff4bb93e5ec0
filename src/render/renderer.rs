//! The renderer: its settings, and the order in which a frame is got ready.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DVec2, UVec2};

use super::caches::Geometry;
use super::caches::incoming::Incoming;
use super::caches::pictures::Pictures;
use super::caches::scenery::Scenery;
use super::checks::{check, check_camera, check_placement, require};
use super::eye::Eye;
use super::factory::Variant;
use super::frame::{self, Shot};
use super::overlays::Overlays;
use super::passes::Passes;
use super::uniforms::Bands;
use super::{Feature, Look, Pick, Quality, RenderError, RenderOptions, Scene};
use crate::Camera;
use crate::gpu::{self, Canvas, Frame, Gpu};
use crate::heights::{MapError, Placement, Terrain};
use crate::terrain::Selection;

/// Where the CPU's time for one frame went. Waiting for an earlier frame is in none of these.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameCost {
    /// Choosing and culling chunks, and waiting for them if the scene asks for that.
    pub select: Duration,
    /// Staging new chunks and lighting.
    pub upload: Duration,
    /// Recording the passes.
    pub record: Duration,
}

/// What the scenery and the passes were made for. They are made again when it changes.
#[derive(PartialEq)]
struct Setup {
    quality: Quality,
    without: Vec<Feature>,
    has_water: bool,
    variant: Variant,
}

/// Draws one terrain. Its setters take effect in the next frame, and none of them blanks it.
pub struct Renderer {
    gpu: Gpu,
    options: RenderOptions,
    /// What is wanted, and whether building it has yet to begin.
    terrain: Terrain,
    is_terrain_new: bool,
    incoming: Option<Incoming>,
    pictures: Pictures,
    geometry: Geometry,
    /// `None` in the basic look.
    scenery: Option<Scenery>,
    passes: Passes,
    setup: Setup,
    overlays: Overlays,
}

impl Renderer {
    /// Prepares to draw to this canvas, or to any on its GPU with as many samples.
    pub fn new(
        canvas: &Canvas,
        terrain: &Terrain,
        options: &RenderOptions,
    ) -> Result<Self, RenderError> {
        let gpu = canvas.gpu().clone();
        check(terrain, options)?;
        let (texture, options) = (options.texture.as_ref(), options.without_pictures()?);
        let pictures = Pictures::new(&gpu, &options, texture)?;
        let geometry = Geometry::new(&gpu, terrain, &options)?;
        let variant = Variant {
            mirrored: terrain.placement().is_mirrored(),
            is_curved: terrain.is_curved(),
            ..Default::default()
        };
        let scenery = scenery(&gpu, &geometry, &pictures, &options)?;
        Ok(Self {
            passes: passes(canvas, (&geometry, scenery.as_ref()), &pictures, &options, variant)?,
            setup: Setup::of(&options, variant),
            terrain: terrain.clone(),
            is_terrain_new: false,
            incoming: None,
            overlays: Overlays::default(),
            gpu,
            options,
            pictures,
            geometry,
            scenery,
        })
    }

    /// How it draws now. The texture is left out, and the drape is the first of the imagery.
    pub fn options(&self) -> &RenderOptions {
        &self.options
    }

    /// Changes the heights, say to [`Terrain::exaggerated`] ones. Frames that don't wait for the
    /// terrain show the old one until the new one can fill the picture.
    pub fn set_terrain(&mut self, terrain: &Terrain) -> Result<(), RenderError> {
        check(terrain, &self.options)?;
        (self.terrain, self.is_terrain_new) = (terrain.clone(), true);
        Ok(())
    }

    /// Moves, turns or mirrors the terrain, which costs nothing. Another size is built as a new
    /// terrain is.
    pub fn set_placement(&mut self, placement: Placement) -> Result<(), RenderError> {
        check_placement(placement)?;
        let placed = self.terrain.clone().placed(placement);
        self.is_terrain_new |= !is_same_shape(&placed, &self.terrain);
        self.terrain = placed;
        Ok(())
    }

    /// Raises, lowers or drains the water. Woods follow the new shore as they are planted again.
    pub fn set_water_level(&mut self, water_level: Option<f32>) -> Result<(), RenderError> {
        self.set_options(RenderOptions { water_level, ..self.options.clone() })
    }

    /// Changes [`RenderOptions::pixel_error`].
    pub fn set_pixel_error(&mut self, pixel_error: f32) -> Result<(), RenderError> {
        self.set_options(RenderOptions { pixel_error, ..self.options.clone() })
    }

    /// Changes the quality. The next frame makes new pipelines and shadows, and keeps the chunks.
    pub fn set_quality(&mut self, quality: Quality) {
        self.options.quality = quality;
    }

    /// Turns a feature on or off, which costs as much as a change of quality.
    pub fn set_feature(&mut self, feature: Feature, on: bool) {
        if self.options.has(feature) != on {
            self.options.without.retain(|&known| known != feature);
            self.options.without.extend((!on).then_some(feature));
            self.is_terrain_new |=
                matches!(feature, Feature::AdaptiveMeshes | Feature::Thinning | Feature::Relief);
        }
    }

    fn set_options(&mut self, options: RenderOptions) -> Result<(), RenderError> {
        check(&self.terrain, &options)?;
        self.options = options;
        Ok(())
    }

    /// Whether finer terrain is on its way.
    pub fn is_streaming(&self) -> bool {
        self.is_terrain_new
            || self.incoming.is_some()
            || self.geometry.tree.is_streaming()
            || self.geometry.imagery.as_ref().is_some_and(|imagery| imagery.is_streaming())
            || self.scenery.as_ref().is_some_and(Scenery::is_streaming)
    }

    /// Why some of the imagery in view can't be read, if frames don't wait for it. It is tried again.
    pub fn imagery_fault(&self) -> Option<Arc<MapError>> {
        self.geometry.imagery.as_ref()?.fault()
    }

    /// The ground or the water at a point of a picture, in pixels from its top left corner. It goes by the
    /// last frame's chunks, and so is as exact as they are, and never waits.
    pub fn pick(&self, camera: &Camera, size: UVec2, pixel: DVec2) -> Option<Pick> {
        self.geometry.pick(camera, (size, pixel), self.geometry.water_level(&self.options))
    }

    /// Whether some ground in the last frame was too rough for the pixel error to be kept at a cost
    /// that its pixels justify. The top of such ground is drawn, as one smooth sheet.
    pub fn is_detail_bounded(&self) -> bool {
        self.geometry.chunks.visible().iter().any(|chunk| chunk.is_bounded)
    }

    /// Spends about `patience` at most on the terrain that a frame would wait for, so that you can
    /// show progress or give up. Returns the share that is built, which is 1 only when all is.
    pub fn build_view(
        &mut self,
        canvas: &Canvas,
        camera: &Camera,
        patience: Duration,
    ) -> Result<f32, RenderError> {
        self.settle(canvas, camera, self.setup.variant, true)?;
        let scope = self.geometry.scope(&self.geometry.eye(camera, canvas.size()), &self.options);
        Ok(self.geometry.tree.build_until(&scope, Instant::now() + patience)?)
    }

    /// Takes in the terrain that has been built for a view and starts on more, as a frame that doesn't
    /// wait would, but draws nothing. Call it until [`is_streaming`](Self::is_streaming) is false.
    pub fn stream_view(&mut self, canvas: &Canvas, camera: &Camera) -> Result<(), RenderError> {
        self.settle(canvas, camera, self.setup.variant, false)?;
        let scope = self.geometry.scope(&self.geometry.eye(camera, canvas.size()), &self.options);
        self.geometry.tree.select(&scope, false)?;
        self.geometry.tree.prepare_next();
        Ok(())
    }

    /// Draws a frame.
    pub fn draw(&mut self, canvas: &mut Canvas, scene: &Scene) -> Result<FrameCost, RenderError> {
        self.draw_with(canvas, scene, |_| Ok(()))
    }

    /// Draws a frame with passes of your own, which come after the world and before the flare.
    pub fn draw_with(
        &mut self,
        canvas: &mut Canvas,
        scene: &Scene,
        own_passes: impl FnOnce(&mut Frame) -> gpu::Result<()>,
    ) -> Result<FrameCost, RenderError> {
        require(
            scene.sun.direction().is_finite() && scene.seconds.is_finite(),
            "the sun's angles and the clock must be finite",
        )?;
        let start = Instant::now();
        let wireframe = scene.wireframe && self.gpu.info().has_wireframe;
        let variant =
            Variant { wireframe, chunk_colours: scene.chunk_colours, ..self.setup.variant };
        self.settle(canvas, &scene.camera, variant, scene.wait_for_terrain)?;
        let eye = self.geometry.eye(&scene.camera, canvas.size());
        let mut cost = FrameCost { select: start.elapsed(), ..Default::default() };
        let mut selection = self.show_terrain(&eye, scene.wait_for_terrain, &mut cost)?;
        // Only the chunks say which water is in view, and so which others it mirrors.
        if self.geometry.follow_mirror(&eye, &self.options) && scene.wait_for_terrain {
            selection = self.show_terrain(&eye, true, &mut cost)?;
        }

        let start = Instant::now();
        let (geometry, options) = (&mut self.geometry, &self.options);
        if let Some(imagery) = &mut geometry.imagery {
            imagery.update(&selection, &geometry.ground, scene.wait_for_terrain)?;
        }
        geometry
            .routes
            .iter_mut()
            .try_for_each(|routes| routes.update(&selection, &geometry.ground))?;
        let fixed_sun = scene.fixed_sun(&geometry.ground.terrain);
        let light =
            self.scenery.as_ref().map(|it| it.light_from(&geometry.ground, &eye, fixed_sun));
        let to_sun = eye.to_sun(light.unwrap_or(fixed_sun));
        if let Some(scenery) = &mut self.scenery {
            scenery.update(scene, (&eye, &selection, fixed_sun), geometry, options)?;
        }
        self.passes.update(
            canvas,
            (scene, &eye, &selection),
            (geometry, self.scenery.as_ref()),
            options,
        )?;
        let depths = self.passes.post.as_ref().map(|post| &post.world.textures()[1]);
        self.overlays.update_flare(
            canvas,
            (scene, options),
            (&eye, &selection, fixed_sun),
            depths,
        )?;
        self.overlays.update_text(canvas, (scene, options), (&eye, &selection), geometry)?;
        cost.upload += start.elapsed();

        let takes =
            self.passes.past.plan(&self.gpu, (&eye, canvas.size()), scene.history, &self.options);
        let (geometry, scenery, options) = (&self.geometry, self.scenery.as_ref(), &self.options);
        let has_casters = self.passes.may_cast() && to_sun.y > 0.0;
        let bands = scenery.map(|it| Bands::new(it, &geometry.ground, &eye, options, has_casters));
        let bands = bands.unwrap_or_default();
        let mut own_passes = Some(own_passes);
        for (number, &take) in takes.iter().enumerate() {
            let shot = Shot {
                scene,
                options,
                eye: &eye,
                geometry,
                scenery,
                bands,
                has_casters,
                to_sun,
                take,
            };
            let own = own_passes.take_if(|_| number + 1 == takes.len());
            canvas.draw(frame::BACKGROUND, |frame| {
                let start = Instant::now();
                frame::record(frame, &shot, &self.passes, &self.overlays, |frame| {
                    own.map_or(Ok(()), |own| own(frame))
                })?;
                cost.record += start.elapsed();
                Ok(())
            })?;
        }
        if let Some(baked) = self.scenery.as_mut().and_then(|scenery| scenery.baked.as_mut()) {
            baked.confirm();
        }
        if !scene.wait_for_terrain {
            let start = Instant::now();
            self.geometry.tree.prepare_next();
            cost.select += start.elapsed();
        }
        Ok(cost)
    }

    /// Chooses the chunks for a view, and uploads those that are new.
    fn show_terrain(
        &mut self,
        eye: &Eye,
        wait: bool,
        cost: &mut FrameCost,
    ) -> Result<Arc<Selection>, RenderError> {
        let (start, geometry) = (Instant::now(), &mut self.geometry);
        let selection = geometry.tree.select(&geometry.scope(eye, &self.options), wait)?;
        cost.select += start.elapsed();

        let start = Instant::now();
        geometry.chunks.upload(&mut geometry.tree.changes)?;
        geometry.chunks.show(&selection, &geometry.ground, eye);
        cost.upload += start.elapsed();
        Ok(selection)
    }

    /// Makes what the setters have asked for. A failure leaves all as it was.
    fn settle(
        &mut self,
        canvas: &Canvas,
        camera: &Camera,
        variant: Variant,
        wait: bool,
    ) -> Result<(), RenderError> {
        require(*canvas.gpu() == self.gpu, "this canvas is on another GPU than the renderer")?;
        check_camera(camera)?;
        let arrived = self.arrival(canvas, camera, wait)?;
        let (geometry, wanted) =
            (arrived.as_ref().unwrap_or(&self.geometry), self.terrain.placement());
        // A terrain of another size stays where it was until it is replaced.
        let is_resized = !is_same_shape(&geometry.ground.terrain, &self.terrain);
        let placement = if is_resized { geometry.placement } else { wanted };
        let setup = Setup::of(
            &self.options,
            Variant {
                mirrored: placement.is_mirrored(),
                is_curved: geometry.ground.terrain.is_curved(),
                ..variant
            },
        );

        if arrived.is_some() || setup != self.setup {
            let (pictures, options, variant) = (&self.pictures, &self.options, setup.variant);
            let is_kept = arrived.is_none() && Setup::of(options, self.setup.variant) == self.setup;
            let new = if is_kept { None } else { scenery(&self.gpu, geometry, pictures, options)? };
            let caches = (geometry, new.as_ref().or(self.scenery.as_ref()));
            self.passes = passes(canvas, caches, pictures, options, variant)?;
            (self.scenery, self.setup) = (new.or(self.scenery.take()), setup);
        }
        if let Some(geometry) = arrived {
            self.geometry = geometry;
        }
        self.geometry.placement = placement;
        // The pixel error was checked against the new terrain, and may be too fine for the old.
        if self.incoming.is_none() && !self.is_terrain_new {
            self.geometry.tree.set_detail(self.options.detail())?;
        }
        Ok(())
    }

    /// A new terrain that is ready to take the place of the one that is drawn.
    fn arrival(
        &mut self,
        canvas: &Canvas,
        camera: &Camera,
        wait: bool,
    ) -> Result<Option<Geometry>, RenderError> {
        if wait && (self.is_terrain_new || self.incoming.is_some()) {
            let geometry = Geometry::new(&self.gpu, &self.terrain, &self.options)?;
            (self.incoming, self.is_terrain_new) = (None, false);
            return Ok(Some(geometry));
        }
        // One that is under way is finished first, or a slider that is dragged would show nothing.
        if self.incoming.is_none() && std::mem::take(&mut self.is_terrain_new) {
            self.incoming = Some(Incoming::start(&self.gpu, &self.terrain, &self.options));
        }
        let Some(mut incoming) = self.incoming.take() else { return Ok(None) };
        let arrived = incoming.poll(camera, canvas.size(), &self.options)?;
        self.incoming = arrived.is_none().then_some(incoming);
        Ok(arrived)
    }
}

impl Setup {
    fn of(options: &RenderOptions, variant: Variant) -> Self {
        let (without, has_water) = (options.without.clone(), options.water_level.is_some());
        Self { quality: options.quality, without, has_water, variant }
    }
}

/// Whether two placements of a terrain can share their chunks.
fn is_same_shape(a: &Terrain, b: &Terrain) -> bool {
    a.placement().scale.abs() == b.placement().scale.abs() && a.is_curved() == b.is_curved()
}

fn scenery(
    gpu: &Gpu,
    geometry: &Geometry,
    pictures: &Pictures,
    options: &RenderOptions,
) -> Result<Option<Scenery>, RenderError> {
    (options.look == Look::Full).then(|| Scenery::new(gpu, geometry, pictures, options)).transpose()
}

fn passes(
    canvas: &Canvas,
    (geometry, scenery): (&Geometry, Option<&Scenery>),
    pictures: &Pictures,
    options: &RenderOptions,
    variant: Variant,
) -> gpu::Result<Passes> {
    match scenery {
        Some(scenery) => {
            Passes::full(canvas, (geometry, scenery), pictures.colouring, options, variant)
        }
        None => Passes::basic(canvas, geometry, pictures, variant),
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Renderer").field("options", &self.options).finish_non_exhaustive()
    }
}
