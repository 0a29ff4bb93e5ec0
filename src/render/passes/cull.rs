//! The compute pass that places and culls trees, rocks, grass and models, for all views at once.

use glam::{Mat4, Vec4};

use super::Passes;
use super::compaction::Phase;
use crate::gpu::{ComputePass, Result};
use crate::render::caches::shadow_map::MOST_CASCADES;
use crate::render::frame::Shot;
use crate::terrain::Frustum;

/// Where instances are seen from. Each has bins of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum CullView {
    Eye,
    Water,
    /// One of the shadow map's cascades.
    Sun(usize),
}

impl CullView {
    /// As `is_in_view` in `views.glsl` takes it.
    pub fn number(self) -> usize {
        match self {
            Self::Eye => 0,
            Self::Water => 1,
            Self::Sun(cascade) => 2 + cascade,
        }
    }
}

crate::block! {
    /// `shaders/include/views.glsl` says what each member is.
    pub struct CullUniforms {
        to_depths: Mat4,
        to_light: Mat4,
        cascades: [Vec4; MOST_CASCADES],
        mirror: Vec4,
        stretch: Vec4,
        drop: f32,
        unused: [f32; 3],
    }
}

impl Passes {
    pub fn has_instances(&self) -> bool {
        !self.models.is_empty()
            || self.trees.iter().any(|trees| !trees.is_empty())
            || self.grass.as_ref().is_some_and(|grass| !grass.is_empty())
    }

    pub fn cull(&self, pass: &mut ComputePass, shot: &Shot) -> Result<()> {
        let (eye, shadow_map) = (shot.eye, shot.shadow_map());
        let mirror_level = self.reflection().and(shot.geometry.mirror_level(shot.options));
        let mirror = |level: f32| eye.ground_to_world.y_axis.extend(level - eye.view.eye.y as f32);
        pass.uniforms(&CullUniforms {
            to_depths: Frustum::of(eye.relative_to_clip).to_depths(),
            to_light: shadow_map.map_or(Mat4::ZERO, |map| map.to_light),
            mirror: mirror_level.map_or(Vec4::ZERO, mirror),
            cascades: shadow_map.map(|map| map.cascades).unwrap_or_default(),
            stretch: eye.frame.bend().stretch.to_cols_array().into(),
            drop: eye.frame.bend().drop,
            unused: [0.0; 3],
        })?;
        // All kinds share each barrier.
        for phase in [Phase::Count, Phase::Scan, Phase::Write] {
            if phase != Phase::Count {
                pass.barrier();
            }
            self.trees.iter().try_for_each(|trees| trees.cull(pass, phase, shot))?;
            self.grass.iter().try_for_each(|grass| grass.cull(pass, phase, eye))?;
            self.models.cull(pass, phase)?;
        }
        Ok(())
    }
}
