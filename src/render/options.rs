//! How to draw: what a renderer is made with, and its setters change.

use std::sync::Arc;

use image::RgbaImage;

use crate::heights::MapError;
use crate::imagery::Imagery;
use crate::landscape::Cover;
use crate::overlay::Overlay;
use crate::terrain::Detail;

/// How the world is shaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Look {
    /// Sky, haze, shadows, materials, water, trees and the lens flare.
    #[default]
    Full,
    /// The classic one: a texture times (0.3 + n·l), on a plain sky.
    Basic,
}

/// How much the full look may cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quality {
    /// Quick enough for a software rasteriser.
    Fast,
    /// Finer ground and shadows, clouds, reflections, grass, and trees further out.
    #[default]
    High,
}

macro_rules! features {
    ($($variant:ident = $name:literal: $about:literal,)*) => {
        /// A pass or an optimisation that can be turned off, to see or to time what it does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Feature {$(
            #[doc = $about]
            $variant,
        )*}

        impl Feature {
            /// All of them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name on the command line.
            pub fn name(self) -> &'static str {
                match self {$(Self::$variant => $name,)*}
            }

            /// What it is, in a few words.
            pub fn about(self) -> &'static str {
                match self {$(Self::$variant => $about,)*}
            }
        }
    };
}

features! {
    Flare = "flare": "The lens flare",
    Digits = "digits": "The digits and text",
    Sky = "sky": "The sky and the sun's disc",
    Clouds = "clouds": "Clouds",
    Haze = "haze": "Haze with distance",
    Shadows = "shadows": "The shadows of the ground, of bodies and of trees",
    SkyLight = "sky-light": "Less light from the sky in valleys",
    GroundDetail = "ground-detail": "The ground's textures and bumps",
    Relief = "relief": "Invented gullies and crags between a coarse map's samples",
    AmbientOcclusion = "ambient-occlusion": "Less light in nooks and under things, at high quality",
    BounceLight = "bounce-light": "The light that sunlit slopes throw into shade",
    Water = "water": "Rivers, lakes and the sea",
    Reflections = "reflections": "Mountains, trees and clouds in the water",
    Trees = "trees": "Trees and rocks",
    FarTrees = "far-trees": "Trees out to the horizon, at high quality",
    Undergrowth = "undergrowth": "Shrubs, ferns, stones and dead wood, at high quality",
    Wind = "wind": "The swaying of trees",
    Grass = "grass": "Blades of grass, and pebbles",
    TemporalAa = "temporal-aa": "Anti-aliasing over several frames, at high quality",
    Exposure = "exposure": "Lifting a dim picture, at high quality",
    Bloom = "bloom": "The glow round what is bright, at high quality",
    Baking = "baking": "Shading each chunk once and keeping the result, at fast quality",
    FrustumCulling = "frustum-culling": "Skipping chunks outside the view",
    OcclusionCulling = "occlusion-culling": "Skipping chunks behind nearer ground",
    SkirtCulling = "skirt-culling": "Skipping skirts between chunks that meet exactly",
    FrontToBack = "front-to-back": "Drawing the nearest chunks first",
    AdaptiveMeshes = "adaptive-meshes": "Triangles that follow the ground, in place of a grid",
    Thinning = "thinning": "Turning edges and removing vertices after meshing",
    FarShading = "far-shading": "Not reading textures where they are too far off to show",
    VertexLighting = "vertex-lighting": "Lighting the basic look's nearest chunks by their vertices",
}

/// How to draw a terrain.
#[derive(Clone, Debug)]
pub struct RenderOptions {
    /// How the world is shaded.
    pub look: Look,
    /// How much the full look may cost.
    pub quality: Quality,
    /// How far the drawn surface may lie from the true one, in pixels. Nearly all of it lies within
    /// half of that. 0 draws every sample, of a map that has up to 8193 x 8193.
    pub pixel_error: f32,
    /// What to leave out.
    pub without: Vec<Feature>,
    /// A ground texture, which repeats every 30 cells.
    pub texture: Option<RgbaImage>,
    /// A picture laid once over a finite terrain, in place of any texture. The natural ground shows
    /// where it is transparent.
    pub drape: Option<RgbaImage>,
    /// Pictures of any size, each in its true place and over those before it. The natural ground shows
    /// where they end. One that misses the terrain is refused.
    pub imagery: Vec<Imagery>,
    /// Routes and named points, on a terrain that says where it lies. One that misses it is refused.
    pub overlays: Vec<Arc<Overlay>>,
    /// Written in the picture's corner, with the imagery's own.
    pub credits: Vec<String>,
    /// The height of the sea in the full look, in the source's own metres. Without one, a terrain's own
    /// rivers and lakes are dry too.
    pub water_level: Option<f32>,
    /// What covers the ground in the full look.
    pub cover: Cover,
    /// Bytes of chunks to keep, on the GPU and off it. It is raised to a quarter more than one
    /// frame needs.
    pub chunk_budget: usize,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self {
            look: Look::default(),
            quality: Quality::default(),
            pixel_error: 2.2,
            without: Vec::new(),
            texture: None,
            drape: None,
            imagery: Vec::new(),
            overlays: Vec::new(),
            credits: Vec::new(),
            water_level: None,
            cover: Cover::default(),
            chunk_budget: 192 << 20,
        }
    }
}

impl RenderOptions {
    /// Whether a feature is on.
    pub fn has(&self, feature: Feature) -> bool {
        !self.without.contains(&feature)
    }

    /// Whether a kind of plant is drawn. A picture of the user's own shows its own.
    pub fn grows(&self, plant: Feature) -> bool {
        self.look == Look::Full && self.has(plant) && self.texture.is_none() && !self.is_draped()
    }

    pub(super) fn is_draped(&self) -> bool {
        self.drape.is_some() || !self.imagery.is_empty()
    }

    pub(super) fn drawn_water_level(&self) -> Option<f32> {
        self.water_level.filter(|_| self.look == Look::Full && self.has(Feature::Water))
    }

    pub(super) fn is_high(&self) -> bool {
        (self.look, self.quality) == (Look::Full, Quality::High)
    }

    pub(super) fn has_at_high(&self, feature: Feature) -> bool {
        self.is_high() && self.has(feature)
    }

    pub(super) fn draws_reflections(&self) -> bool {
        self.is_high() && self.has(Feature::Reflections) && self.drawn_water_level().is_some()
    }

    /// The same with no texture, and with the drape as the first of the imagery.
    pub(super) fn without_pictures(&self) -> Result<Self, MapError> {
        let drape = self.drape.clone().map(Imagery::from_picture).transpose()?;
        Ok(Self {
            texture: None,
            drape: None,
            imagery: drape.into_iter().chain(self.imagery.clone()).collect(),
            overlays: self.overlays.clone(),
            credits: self.credits.clone(),
            without: self.without.clone(),
            ..*self
        })
    }

    pub(super) fn detail(&self) -> Detail {
        Detail {
            pixel_error: self.pixel_error,
            budget_bytes: self.chunk_budget,
            frustum_culling: self.has(Feature::FrustumCulling),
            occlusion_culling: self.has(Feature::OcclusionCulling),
            skirt_culling: self.has(Feature::SkirtCulling),
            adaptive_meshes: self.has(Feature::AdaptiveMeshes),
            thinning: self.has(Feature::Thinning),
        }
    }
}
