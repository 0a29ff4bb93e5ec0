//! A file for each pass. A look is a choice of these, and of the terrain's shader.

pub mod bake;
mod bloom;
pub mod captions;
pub mod clouds;
pub mod compaction;
pub mod cull;
pub mod digits;
mod effect;
mod exposure;
pub mod flare;
pub mod grass;
mod ground_depth;
mod impostors;
pub mod model_pipelines;
pub mod models;
mod occlusion;
mod post;
mod reflection;
pub mod rim;
pub mod routes;
pub mod sky;
pub mod temporal;
pub mod terrain;
mod tree_rows;
pub mod trees;
mod water;

use glam::{UVec2, Vec2};

use super::caches::Geometry;
use super::caches::history::Past;
use super::caches::pictures::{Colouring, Pictures};
use super::caches::scenery::Scenery;
use super::caches::shadow_map::ShadowMap;
use super::eye::Eye;
use super::factory::{PipelineFactory, Variant};
use super::frame::Shot;
use super::{Feature, RenderOptions, Scene};
use crate::gpu::{Canvas, Pass, Result};
use crate::landscape::Layer;
use crate::terrain::Selection;
use bake::Bake;
use clouds::Clouds;
use cull::CullView;
use grass::Grass;
use ground_depth::GroundDepth;
use impostors::Impostors;
use model_pipelines::{ModelPipelines, Style};
use models::{Models, PlainModels};
use post::Post;
use reflection::Reflection;
use rim::Rim;
use routes::RoutesPass;
use sky::Sky;
use terrain::TerrainPass;
use terrain::baked::BakedTerrain;
use terrain::basic::Basic;
use terrain::live::Live;
use trees::Trees;
use water::Water;

/// How bodies, trees and rocks are lit.
enum ModelShading {
    Plain(PlainModels),
    Lit(ModelPipelines),
}

/// The passes that draw the world. Those that a look or an option leaves out are `None`.
pub struct Passes {
    pub bake: Option<Bake>,
    pub casters: Option<ModelPipelines>,
    reflection: Option<Reflection>,
    /// One for each of the scenery's layers.
    trees: Vec<Trees>,
    pub grass: Option<Grass>,
    models: Models,
    shading: ModelShading,
    pub terrain: TerrainPass,
    pub sky: Option<Sky>,
    pub water: Option<Water>,
    pub clouds: Option<Clouds>,
    pub ground_depth: Option<GroundDepth>,
    pub post: Option<Post>,
    pub past: Past,
    pub rim: Rim,
    pub routes: Option<RoutesPass>,
    /// The canvas's size when the targets were last made.
    size: UVec2,
}

impl Passes {
    pub fn basic(
        canvas: &Canvas,
        geometry: &Geometry,
        pictures: &Pictures,
        variant: Variant,
    ) -> Result<Self> {
        let ground_depth =
            geometry.routes.as_ref().map(|_| GroundDepth::new(canvas, variant)).transpose()?;
        Ok(Self {
            bake: None,
            clouds: None,
            casters: None,
            reflection: None,
            trees: Vec::new(),
            grass: None,
            models: Models::new(canvas.gpu())?,
            shading: ModelShading::Plain(PlainModels::new(canvas)?),
            terrain: TerrainPass::Basic(Basic::new(canvas, geometry, pictures, variant)?),
            sky: None,
            water: None,
            post: None,
            past: Past::default(),
            rim: Rim::new(canvas, variant)?,
            routes: routes(canvas, geometry, ground_depth.as_ref(), variant)?,
            ground_depth,
            size: canvas.size(),
        })
    }

    pub fn full(
        canvas: &Canvas,
        (geometry, scenery): (&Geometry, &Scenery),
        colouring: Colouring,
        options: &RenderOptions,
        variant: Variant,
    ) -> Result<Self> {
        let (gpu, Scenery { lighting, baked, props, scale, .. }) = (canvas.gpu(), scenery);
        let has_sky = options.has(Feature::Sky);
        let post = options.is_high().then(|| Post::new(canvas, options)).transpose()?;
        let (target, bindings) = (post.as_ref().map(|post| &post.world), &lighting.bindings);
        let factory = PipelineFactory {
            canvas,
            target,
            bindings,
            options,
            colouring,
            ground: &geometry.ground,
            variant,
            is_reflected: false,
        };
        let casting = PipelineFactory {
            target: Some(&scenery.shadow_map.target),
            bindings: &lighting.caster_bindings,
            ..factory
        };
        let has_grass = options.is_high()
            && options.has(Feature::Grass)
            && colouring == Colouring::Materials
            && Grass::can_grow_on(&geometry.ground, *scale);
        let has_clouds = factory.has_clouds() && has_sky;
        let needs_depth = has_clouds || geometry.routes.is_some();
        let ground_depth = needs_depth.then(|| GroundDepth::new(canvas, variant)).transpose()?;
        let clouds = ground_depth
            .as_ref()
            .filter(|_| has_clouds)
            .map(|it| Clouds::new(factory, lighting, it));
        let impostors = (options.is_high() && !props.is_empty())
            .then(|| Impostors::new(gpu, lighting))
            .transpose()?;
        let impostors = impostors.as_ref();
        let mut passes = Self {
            bake: baked.as_ref().map(|baked| Bake::new(factory, baked)).transpose()?,
            casters: options
                .has(Feature::Shadows)
                .then(|| ModelPipelines::casting(casting, impostors))
                .transpose()?,
            reflection: options
                .draws_reflections()
                .then(|| Reflection::new(factory, impostors))
                .transpose()?,
            trees: props
                .iter()
                .map(|props| Trees::new(gpu, props, options.quality))
                .collect::<Result<_>>()?,
            grass: has_grass.then(|| Grass::new(factory, &geometry.chunks, *scale)).transpose()?,
            models: Models::new(gpu)?,
            shading: ModelShading::Lit(ModelPipelines::lit(factory, impostors)?),
            terrain: match baked {
                Some(baked) => TerrainPass::Baked(BakedTerrain::new(factory, lighting, baked)?),
                None => TerrainPass::Live(Live::new(factory)?),
            },
            sky: has_sky.then(|| Sky::new(factory)).transpose()?,
            water: options
                .drawn_water_level()
                .map(|_| Water::new(factory, lighting))
                .transpose()?,
            rim: Rim::new(canvas, variant)?,
            routes: routes(canvas, geometry, ground_depth.as_ref(), variant)?,
            clouds: clouds.transpose()?,
            ground_depth,
            size: canvas.size(),
            post,
            past: Past::default(),
        };
        passes.fit_reflection(canvas, scenery)?;
        Ok(passes)
    }

    fn resize(
        &mut self,
        canvas: &Canvas,
        scenery: Option<&Scenery>,
        options: &RenderOptions,
    ) -> Result<()> {
        if let Some(post) = &mut self.post {
            (*post, self.past) = (Post::new(canvas, options)?, Past::default());
        }
        if let Some(ground) = &mut self.ground_depth {
            ground.resize(canvas)?;
            self.routes.iter_mut().try_for_each(|routes| routes.rebind(canvas.gpu(), ground))?;
            if let (Some(clouds), Some(scenery)) = (&mut self.clouds, scenery) {
                clouds.rebind(canvas.gpu(), &scenery.lighting, ground)?;
            }
        }
        scenery.map_or(Ok(()), |scenery| self.fit_reflection(canvas, scenery))?;
        self.size = canvas.size();
        Ok(())
    }

    fn fit_reflection(&mut self, canvas: &Canvas, scenery: &Scenery) -> Result<()> {
        if let (Some(reflection), Some(water)) = (&mut self.reflection, &mut self.water) {
            reflection.resize(canvas.gpu(), canvas.size())?;
            water.show_reflection(canvas.gpu(), &scenery.lighting, reflection)?;
        }
        Ok(())
    }

    /// Gives each pass what it is to draw in this frame.
    pub fn update(
        &mut self,
        canvas: &Canvas,
        (scene, eye, selection): (&Scene, &Eye, &Selection),
        (geometry, scenery): (&Geometry, Option<&Scenery>),
        options: &RenderOptions,
    ) -> Result<()> {
        let position = geometry.ground.terrain.wrapped_point(scene.camera.position);
        self.models.update(&scene.models, position, eye.frame.bend())?;
        if self.size != canvas.size() {
            self.resize(canvas, scenery, options)?;
        }
        let Some(scenery) = scenery else { return Ok(()) };
        for (trees, props) in self.trees.iter_mut().zip(&scenery.props) {
            trees.update(props, scenery.landscape.scale, eye.view.focal_length)?;
        }
        if let (Some(water), Some(level)) = (&mut self.water, geometry.water_level(options)) {
            water.update(&geometry.chunks, level);
        }
        self.grass.iter_mut().try_for_each(|grass| grass.update(selection, geometry))
    }

    /// Whether anything may fall on the shadow map, if the sun is up.
    pub fn may_cast(&self) -> bool {
        self.casters.is_some()
            && (!self.models.is_empty() || self.trees.iter().any(Trees::may_cast))
    }

    /// The reflection, if this frame needs it drawn.
    pub fn reflection(&self) -> Option<&Reflection> {
        self.reflection.as_ref().filter(|_| self.water.as_ref().is_some_and(Water::is_in_view))
    }

    pub fn has_layer(&self, layer: Layer) -> bool {
        self.trees.iter().any(|trees| trees.layer == layer)
    }

    pub fn draw_layer(&self, pass: &mut Pass, layer: Layer) -> Result<()> {
        match (self.trees.iter().find(|trees| trees.layer == layer), &self.shading) {
            (Some(trees), ModelShading::Lit(pipelines)) => {
                trees.draw(pass, CullView::Eye, pipelines)
            }
            _ => Ok(()),
        }
    }

    pub fn draw_shadows(
        &self,
        pass: &mut Pass,
        map: &ShadowMap,
        casters: &ModelPipelines,
    ) -> Result<()> {
        (0..map.count()).try_for_each(|cascade| {
            let (corner, size) = map.square(cascade);
            pass.scissor(corner, size);
            self.draw_instances(pass, CullView::Sun(cascade), casters)
        })
    }

    pub fn draw_models(&self, pass: &mut Pass, shot: &Shot) -> Result<()> {
        match &self.shading {
            ModelShading::Plain(plain) => plain.set(pass, shot)?,
            ModelShading::Lit(pipelines) => {
                pipelines.set(pass, Style::Body, CullView::Eye, Vec2::ZERO)?
            }
        }
        self.models.draw(pass, CullView::Eye)
    }

    /// Trees, rocks and models, as the water or the sun sees them.
    pub fn draw_instances(
        &self,
        pass: &mut Pass,
        from: CullView,
        pipelines: &ModelPipelines,
    ) -> Result<()> {
        self.trees.iter().try_for_each(|trees| trees.draw(pass, from, pipelines))?;
        if !self.models.is_empty() {
            pipelines.set(pass, Style::Body, from, Vec2::ZERO)?;
        }
        self.models.draw(pass, from)
    }
}

fn routes(
    canvas: &Canvas,
    geometry: &Geometry,
    ground: Option<&GroundDepth>,
    variant: Variant,
) -> Result<Option<RoutesPass>> {
    geometry
        .routes
        .as_ref()
        .and(ground)
        .map(|ground| RoutesPass::new(canvas, ground, variant))
        .transpose()
}
