//! The shadows of bodies and near trees: their depth, as the sun sees it.

use glam::{DMat3, DVec3, Mat4, UVec2, Vec3};

use crate::gpu::{Cull, Gpu, Pass, Pipeline, PipelineDesc, Result, Texture};
use crate::render::models::Models;

/// How far along the light the map reaches each way, in radii.
const DEPTH: f64 = 3.0;

crate::block! {
    pub struct CasterPush {
        to_clip: Mat4,
    }
}

pub struct ShadowMap {
    pub texture: Texture,
    pipeline: Pipeline,
    /// From the world, relative to the eye.
    pub to_clip: Mat4,
    /// Of the ball that it covers.
    pub radius: f32,
}

impl ShadowMap {
    pub fn new(gpu: &Gpu, side: u32) -> Result<Self> {
        let texture = Texture::depth_target(gpu, "shadow map", UVec2::splat(side))?;
        let desc = PipelineDesc {
            name: "shadow casters",
            vertex_shader: spirv!("caster.vert"),
            fragment_shader: spirv!("caster.frag"),
            // Foliage is open at the back, and blocks light from either side.
            cull: Cull::None,
            ..Models::describe()
        };
        let pipeline = Pipeline::for_texture(gpu, &texture, &desc)?;
        Ok(Self { texture, pipeline, to_clip: Mat4::IDENTITY, radius: 0.0 })
    }

    /// Covers a ball about `centre`. The map moves by whole texels, so that shadows don't swim.
    pub fn aim(&mut self, eye: DVec3, centre: DVec3, radius: f32, to_sun: Vec3) {
        let toward = to_sun.as_dvec3().normalize();
        let across = DVec3::Y.cross(toward).normalize_or(DVec3::X);
        let to_light = DMat3::from_cols(across, toward.cross(across), toward).transpose();
        let texel = 2.0 * f64::from(radius) / f64::from(self.texture.size().x);
        let snapped = (to_light * centre / texel).round() * texel;
        let scale = DVec3::new(1.0, 1.0, 0.5 / DEPTH) / f64::from(radius);
        let offset = (to_light * eye - snapped) * scale + DVec3::Z * 0.5;
        self.to_clip = Mat4::from_mat3_translation(
            (DMat3::from_diagonal(scale) * to_light).as_mat3(),
            offset.as_vec3(),
        );
        self.radius = radius;
    }

    /// Whether something of this size, at a place relative to the eye, may fall on the map.
    pub fn covers(&self, place: Vec3, size: f32) -> bool {
        let clip = self.to_clip.transform_point3(place);
        clip.truncate().length() < 1.0 + size / self.radius && (0.0..1.0).contains(&clip.z)
    }

    /// Sets the pipeline that casters are then drawn with.
    pub fn begin(&self, pass: &mut Pass) -> Result<()> {
        pass.pipeline(&self.pipeline)?;
        pass.push(&CasterPush { to_clip: self.to_clip })
    }
}
