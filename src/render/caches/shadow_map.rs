//! The shadows of bodies and near trees: their depth, as the sun sees it.

use glam::{DMat3, DVec3, Mat4, UVec2};

use crate::geo::LocalFrame;
use crate::gpu::{Gpu, Result, Target, TargetDepth, TargetDesc, TextureFormat};
use crate::render::{Quality, Scene};

/// How far along the light the map reaches each way, in radii.
const DEPTH: f64 = 3.0;
/// How far ahead of the eye its centre is, likewise.
const LEAD: f32 = 0.75;

pub struct ShadowMap {
    pub target: Target,
    /// From the world, relative to the eye.
    pub to_clip: Mat4,
    /// Of the ball that it covers.
    pub radius: f32,
    smallest_radius: f32,
    quality: Quality,
}

impl ShadowMap {
    /// `scale` is the metres of the world to one true-scale metre.
    pub fn new(gpu: &Gpu, quality: Quality, scale: f32) -> Result<Self> {
        let (side, radius) = match quality {
            Quality::Fast => (1024, 90.0 * scale),
            Quality::High => (4096, 180.0 * scale),
        };
        let (size, depth) = (UVec2::splat(side), TargetDepth::Texture(TextureFormat::Depth16));
        let target = Target::new(
            gpu,
            &TargetDesc { name: "shadow map", size, depth, ..Default::default() },
        )?;
        Ok(Self { target, to_clip: Mat4::IDENTITY, radius, smallest_radius: radius, quality })
    }

    /// A texel's width in metres.
    pub fn texel(&self) -> f32 {
        2.0 * self.radius / self.target.size().x as f32
    }

    /// How far from the eye its shadows may fall.
    pub fn reach(&self) -> f32 {
        (1.0 + LEAD) * self.radius
    }

    /// Covers a ball ahead of the camera, which is `altitude` over the ground.
    pub fn aim(&mut self, scene: &Scene, (frame, fixed_sun): (&LocalFrame, DVec3), altitude: f32) {
        // What is seen from higher up is further off. At fast quality, trees cast only when near.
        let grows = self.quality == Quality::High || !scene.models.is_empty();
        let wanted = if grows { 3.0 * altitude.min(1e9) / self.smallest_radius } else { 1.0 };
        self.radius = self.smallest_radius * wanted.max(1.0).log2().ceil().exp2();

        // Over curved ground it is fixed to the body, since the eye's own frame turns as it goes.
        let (eye, to_fixed) =
            frame.tangent().map_or((scene.camera.position, DMat3::IDENTITY), |it| {
                (it.eye_on_body(), it.to_view.transpose())
            });
        let centre = eye + to_fixed * scene.camera.forward() * f64::from(LEAD * self.radius);
        let toward = fixed_sun.normalize();
        let across = DVec3::Y.cross(toward).normalize_or(DVec3::X);
        let to_light = DMat3::from_cols(across, toward.cross(across), toward).transpose();
        // The map moves by whole texels, so that shadows don't swim.
        let texel = f64::from(self.texel());
        let snapped = (to_light * centre / texel).round() * texel;
        let scale = DVec3::new(1.0, 1.0, 0.5 / DEPTH) / f64::from(self.radius);
        let offset = (to_light * eye - snapped) * scale + DVec3::Z * 0.5;
        self.to_clip = Mat4::from_mat3_translation(
            (DMat3::from_diagonal(scale) * to_light * to_fixed).as_mat3(),
            offset.as_vec3(),
        );
    }
}
