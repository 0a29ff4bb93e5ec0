//! A terrain that is being built while the one before it is still drawn.

use std::time::Instant;

use glam::UVec2;

use super::Geometry;
use crate::Camera;
use crate::gpu::Gpu;
use crate::heights::Terrain;
use crate::render::{RenderError, RenderOptions};
use crate::terrain::{Scope, Workers};

pub struct Incoming {
    survey: Workers<Result<Geometry, RenderError>>,
    /// With the view that it is being built for. A moving camera's would never be finished.
    surveyed: Option<(Geometry, Scope)>,
}

impl Incoming {
    pub fn start(gpu: &Gpu, terrain: &Terrain, options: &RenderOptions) -> Self {
        let (gpu, terrain, options) = (gpu.clone(), terrain.clone(), options.clone());
        let mut survey = Workers::new();
        survey.start(false, move || Ok(Geometry::new(&gpu, &terrain, &options)));
        Self { survey, surveyed: None }
    }

    /// Returns it once it can fill the picture. It never waits.
    pub fn poll(
        &mut self,
        camera: &Camera,
        size: UVec2,
        options: &RenderOptions,
    ) -> Result<Option<Geometry>, RenderError> {
        if let Some(geometry) = self.survey.collect(false)?.transpose()? {
            let scope = geometry.scope(&geometry.eye(camera, size), options);
            self.surveyed = Some((geometry, scope));
        }
        let Some((geometry, scope)) = &mut self.surveyed else { return Ok(None) };
        // A streamed map's samples may be long in coming, so it is shown as soon as it can be at all.
        let is_ready = match geometry.ground.is_streamed() {
            true => {
                let selection = geometry.tree.select(scope, false)?;
                geometry.tree.prepare_next();
                !geometry.tree.is_streaming() || !selection.chunks.is_empty()
            }
            false => geometry.tree.build_until(scope, Instant::now())? == 1.0,
        };
        geometry.chunks.upload(&mut geometry.tree.changes)?;
        Ok(self.surveyed.take_if(|_| is_ready).map(|(geometry, _)| geometry))
    }
}
