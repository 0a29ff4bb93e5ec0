//! The shadows of all that stands on the ground: its depth as the sun sees it, in squares of one texture that
//! each reach further than the last. Engel, "Cascaded Shadow Maps" (2006), held still as in Valient, "Stable
//! Rendering of Cascaded Shadow Maps" (2008).

use glam::{DMat3, DVec3, Mat4, UVec2, Vec4};

use crate::geo::LocalFrame;
use crate::gpu::{Gpu, Result, Target, TargetDepth, TargetDesc, TextureFormat};
use crate::render::{Quality, Scene};

pub const MOST_CASCADES: usize = 4;
/// How far ahead of the eye a cascade's centre is, in its radii.
const LEAD: f32 = 0.75;

pub struct ShadowMap {
    pub target: Target,
    /// Turns the world so that z points at the sun.
    pub to_light: Mat4,
    /// From there to the unit ball that each cascade covers: an offset, and a factor in w. Those that
    /// it lacks are 0.
    pub cascades: [Vec4; MOST_CASCADES],
    /// Their least radii in true-scale metres, and the world's metres to one of those.
    radii: &'static [f32],
    scale: f32,
}

impl ShadowMap {
    pub fn new(gpu: &Gpu, quality: Quality, scale: f32) -> Result<Self> {
        let (side, radii): (_, &[f32]) = match quality {
            Quality::Fast => (1024, &[90.0]),
            Quality::High => (3072, &[16.0, 72.0, 360.0, 1800.0]),
        };
        let (size, depth) = (UVec2::splat(side), TargetDepth::Texture(TextureFormat::Depth16));
        let target = Target::new(
            gpu,
            &TargetDesc { name: "shadow map", size, depth, ..Default::default() },
        )?;
        Ok(Self { target, to_light: Mat4::IDENTITY, cascades: Default::default(), radii, scale })
    }

    pub fn count(&self) -> usize {
        self.radii.len()
    }

    /// A cascade's corner and its size, in texels.
    pub fn square(&self, cascade: usize) -> (UVec2, UVec2) {
        let size = self.target.size() / self.count().isqrt() as u32;
        (UVec2::new(cascade as u32 % 2, cascade as u32 / 2) * size, size)
    }

    /// A texel's width in its cascade's radii.
    pub fn texel(&self) -> f32 {
        2.0 / self.square(0).1.x as f32
    }

    /// How far from the eye a cascade's shadows may fall.
    pub fn reach(&self, cascade: usize) -> f32 {
        (1.0 + LEAD) / self.cascades[cascade.min(self.count() - 1)].w
    }

    /// Covers balls ahead of the camera, which is `altitude` over the ground.
    pub fn aim(&mut self, scene: &Scene, (frame, fixed_sun): (&LocalFrame, DVec3), altitude: f32) {
        // Over curved ground it is fixed to the body, since the eye's own frame turns as it goes.
        let (eye, to_fixed) =
            frame.tangent().map_or((scene.camera.position, DMat3::IDENTITY), |it| {
                (it.eye_on_body(), it.to_view.transpose())
            });
        let toward = fixed_sun.normalize();
        let across = DVec3::Y.cross(toward).normalize_or(DVec3::X);
        let to_light = DMat3::from_cols(across, toward.cross(across), toward).transpose();
        self.to_light = Mat4::from_mat3((to_light * to_fixed).as_mat3());

        // What is seen from higher up is further off. A lone cascade follows only for bodies, and trees cast when near.
        let mut wanted = altitude.min(1e9)
            * match self.count() {
                1 => 3.0 * f32::from(!scene.models.is_empty()),
                _ => 0.7,
            };
        let texel = f64::from(self.texel());
        for (cascade, least) in self.cascades.iter_mut().zip(self.radii) {
            let least = least * self.scale;
            let radius = least * (wanted / least).max(1.0).log2().ceil().exp2();
            let centre = eye + to_fixed * scene.camera.forward() * f64::from(LEAD * radius);
            // It moves by whole texels, so that shadows don't swim.
            let snapped = (to_light * centre / f64::from(radius) / texel).round() * texel;
            *cascade =
                (to_light * eye / f64::from(radius) - snapped).as_vec3().extend(radius.recip());
            wanted = 1.5 * radius;
        }
    }
}
