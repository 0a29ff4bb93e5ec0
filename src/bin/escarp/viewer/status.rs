//! What the window says of its state: the mode, the work under way and the HUD's readings.

use escarp::glam::DVec3;
use escarp::gpu::Canvas;
use escarp::physics::Mode;
use escarp::render::{Look, Text};

use super::loading::Loading;
use super::recording::Recording;
use super::visit::Visit;
use super::{Viewer, notices};
use crate::hud::Readings;

impl Viewer<'_> {
    /// Follows the mode itself and not the key, since water or a new map can change it too.
    pub(super) fn announce_mode(&mut self) {
        let mode = self.visit.as_ref().map_or(Mode::Fly, Visit::mode);
        if std::mem::replace(&mut self.announced_mode, mode) != mode {
            self.notices.status(match mode {
                Mode::Fly => "Flying",
                Mode::Walk => "Walking: Space jumps, and Shift runs",
                Mode::Drive => "Driving: Space is the handbrake, and Shift the boost",
            });
        }
    }

    /// `built` is the share of the terrain that this frame is waiting for, if it is.
    pub(super) fn write_words(&mut self, text: &mut Text, canvas: &Canvas, built: Option<f32>) {
        let building = built.map(|share| format!("Building the view: {:.0}%", share * 100.0));
        let recording = self.recording.as_ref().map(Recording::progress);
        let stream = self.visit.as_ref().and_then(|visit| visit.map.stage.stream.as_ref());
        let streaming = stream.and_then(|map| self.stream_watch.describe(map, &mut self.notices));
        let loading = self.loading.as_ref().map(Loading::progress);
        let fault = self.visit.as_ref().and_then(|visit| visit.map.renderer.imagery_fault());
        let imagery = fault.map(|fault| format!("Trying again for some imagery: {fault}"));
        let ongoing: Vec<_> =
            [loading, recording, building, streaming, imagery].into_iter().flatten().collect();
        self.notices.write(text, canvas.size(), &ongoing);
        if self.shows_help {
            notices::write_help(text);
        } else if self.shows_hud {
            notices::write_hint(text);
        }
    }

    pub(super) fn readings(&self, frame_seconds: f64) -> Option<Readings> {
        let visit = self.visit.as_ref()?;
        let (terrain, camera) = (&visit.map.stage.terrain, &visit.map.scene.camera);
        let position = |point| (point, terrain.place_of(point));
        // Looking straight down, it heads for the top of the picture.
        let heading = terrain.frame_at(camera.position).heading_of(DVec3::Y.cross(camera.side()));
        Some(Readings {
            frame_seconds,
            speed: visit.speed,
            height: camera.position.y,
            is_driving: visit.mode() == Mode::Drive,
            quality: (self.given.look == Look::Full).then_some(self.governor.quality),
            render_scale: Some(self.governor.scale),
            shows_timings: self.shows_timings,
            camera: Some((position(camera.position), heading)),
            clock: visit.clock,
            pointed_at: self
                .pointed_at()
                .filter(|_| !self.shows_help)
                .map(|it| (position(it.point), it)),
        })
    }
}
