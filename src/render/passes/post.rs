//! High quality's float picture of the world, and the chain of passes that takes it to the canvas.

use super::bloom::{bloom, shrink};
use super::effect::{Effect, EffectDesc, Filtering};
use super::exposure::exposure;
use super::occlusion::occlusion;
use super::temporal::Temporal;
use crate::gpu::{Canvas, Result, Start, Target, TargetDepth, TargetDesc, TextureFormat};
use crate::render::{Feature, RenderOptions};

/// The light that the tone curve takes to the basic look's sky.
const PLAIN_SKY: [f32; 4] = [0.2603, 0.4883, 1.5613, 0.0];

pub struct Post {
    /// Linear light with each of its samples, and depth.
    pub world: Target,
    /// If there are several samples.
    pub resolve: Option<Filtering>,
    pub occlusion: Option<Filtering>,
    pub temporal: Option<Temporal>,
    /// If either of the next two needs them.
    pub smaller: Option<[Filtering; 3]>,
    pub exposure: Option<Filtering>,
    pub bloom: Option<Filtering>,
    pub tone_map: Effect,
}

impl Post {
    pub fn new(canvas: &Canvas, options: &RenderOptions) -> Result<Self> {
        let (size, samples) = (canvas.size(), canvas.samples());
        let world = TargetDesc {
            name: "light",
            size,
            colours: &[TextureFormat::Rgba16Float],
            depth: TargetDepth::Texture(TextureFormat::Depth32),
            samples,
            keep_samples: true,
            // With a sky, the world's passes cover every pixel.
            start: if options.has(Feature::Sky) {
                Start::Covered
            } else {
                Start::Cleared(PLAIN_SKY)
            },
        };
        let world = Target::new(canvas.gpu(), &world)?;
        let resolve = EffectDesc {
            name: "resolve-light",
            shader: spirv!("resolve.frag"),
            specialization: &[("SAMPLES", samples.cast_signed().into())],
            sources: &[world.texture()],
            depth: None,
        };
        let resolve = (samples > 1).then(|| Filtering::new(canvas, size, resolve)).transpose()?;
        let (light, depth) =
            (resolve.as_ref().map_or(world.texture(), Filtering::texture), &world.textures()[1]);
        let occlusion = options
            .has(Feature::AmbientOcclusion)
            .then(|| occlusion(canvas, light, depth))
            .transpose()?;
        let light = occlusion.as_ref().map_or(light, Filtering::texture);
        let temporal = options
            .has(Feature::TemporalAa)
            .then(|| Temporal::new(canvas, light, depth))
            .transpose()?;
        let light = temporal.as_ref().map_or(light, Temporal::texture);

        let [adapts, blooms] = [Feature::Exposure, Feature::Bloom].map(|it| options.has(it));
        let smaller = (adapts || blooms).then(|| shrink(canvas, light)).transpose()?;
        let exposure = smaller
            .as_ref()
            .filter(|_| adapts)
            .map(|it| exposure(canvas, it[2].texture()))
            .transpose()?;
        let bloom = smaller.as_ref().filter(|_| blooms).map(|it| bloom(canvas, it)).transpose()?;
        // Any texture fills the binding of what is turned off.
        let [gain, glow] =
            [&exposure, &bloom].map(|it| it.as_ref().map_or(light, Filtering::texture));
        let tone_map = EffectDesc {
            name: "tone-map",
            shader: spirv!("tone_map.frag"),
            specialization: &[
                ("ADAPTS", adapts.into()),
                ("BLOOMS", blooms.into()),
                ("SHARPENS", temporal.is_some().into()),
            ],
            sources: &[light, gain, glow],
            depth: Some(depth),
        };
        let tone_map = Effect::new(canvas, None, tone_map)?;
        Ok(Self { world, resolve, occlusion, temporal, smaller, exposure, bloom, tone_map })
    }
}
