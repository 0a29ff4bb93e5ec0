//! What a key, a click or the wheel does at once.

use std::path::PathBuf;

use escarp::glam::DVec3;
use escarp::gpu::Blend;
use escarp::heights::Terrain;
use escarp::physics::BodyShape;
use escarp::render::{Look, Scene, Sun};
use escarp::window::Flow;
use winit::event::MouseButton;
use winit::window::{Fullscreen, Window};

use super::Viewer;
use super::keys::Command;
use super::recording::Recording;
use crate::place::SIGHT;

/// The options that give this view again, in the window or in `render`.
fn view_options(scene: &Scene, terrain: &Terrain) -> String {
    let (camera, sun) = (&scene.camera, scene.sun_at_camera(terrain));
    // A tenth of the nearest distance that is drawn, and finer still through a long lens.
    let finest = f64::from(camera.near) / 10.0 * f64::from(camera.fov / 45.0).min(1.0);
    let decimals = (-finest.log10() - 1e-3).ceil() as usize;

    let [eye, target] =
        [camera.position, terrain.frame_at(camera.position).point_at(camera.forward() * SIGHT)]
            .map(|DVec3 { x, y, z }| format!("{x:.decimals$},{y:.decimals$},{z:.decimals$}"));
    let (Sun { azimuth, elevation }, fov) = (sun, camera.fov);
    format!("--eye {eye} --target {target} --sun {azimuth:.2},{elevation:.2} --fov {fov}")
}

impl Viewer<'_> {
    pub(super) fn obey(&mut self, command: Command, window: &Window) -> Flow {
        match (command, &mut self.visit) {
            (Command::Escape, _) if self.mouse.let_go(window) => {}
            (Command::Escape, _) => return Flow::Exit,
            (Command::Help, _) => self.shows_help ^= true,
            (Command::Hud, _) => self.shows_hud ^= true,
            (Command::Timings, _) => {
                (self.shows_hud, self.shows_timings) =
                    (true, !(self.shows_timings && self.shows_hud))
            }
            (Command::FullScreen, _) => {
                let is_windowed = window.fullscreen().is_none();
                window.set_fullscreen(is_windowed.then_some(Fullscreen::Borderless(None)));
            }
            (_, None) => {}
            (Command::NextMode, Some(visit)) => {
                if let Err(refusal) = visit.next_mode() {
                    self.notices.tell(refusal.into());
                }
            }
            (Command::Wireframe, Some(visit)) if self.has_wireframe => {
                visit.map.scene.wireframe ^= true;
            }
            (Command::Wireframe, _) => self.notices.status("This device can't draw a wireframe"),
            (Command::ChunkColours, Some(visit)) => visit.map.scene.chunk_colours ^= true,
            (Command::FlareBlend, Some(visit)) => {
                let (blend, name) = match visit.map.scene.flare_blend {
                    Blend::Additive => (Blend::Alpha, "alpha"),
                    _ => (Blend::Additive, "additive"),
                };
                visit.map.scene.flare_blend = blend;
                self.notices.status(format!("The flare's blend is {name}"));
            }
            (Command::Quality, _) if self.given.look == Look::Basic => {
                self.notices.status("The basic look has only one quality");
            }
            (Command::Quality, _) => self.notices.tell(self.governor.next_quality().into()),
            (Command::Screenshot, _) => self.wants_screenshot = true,
            (Command::Record, Some(visit)) if self.recording.is_none() => {
                match Recording::start(visit.map.scene.camera, &visit.map.stage.terrain) {
                    Ok(recording) => self.recording = Some(recording),
                    Err(error) => self.notices.complain(&error),
                }
            }
            (Command::Record, _) => self.stop_recording(),
            (Command::PrintView, Some(visit)) => {
                self.notices.tell(view_options(&visit.map.scene, &visit.map.stage.terrain))
            }
        }
        Flow::Continue
    }

    pub(super) fn click(&mut self, button: MouseButton, window: &Window) {
        let shape = match button {
            MouseButton::Left => BodyShape::Ball,
            MouseButton::Right => BodyShape::Box,
            _ => return,
        };
        if self.mouse.take_hold(window) {
            self.notices.status("Esc frees the mouse");
        } else if let Some(Err(error)) = self.visit.as_mut().map(|visit| visit.throw(shape)) {
            self.notices.complain(&error);
        }
    }

    pub(super) fn scroll(&mut self, notches: f64) {
        if let Some(visit) = &mut self.visit {
            let km_per_hour = visit.change_speed(notches) * 3.6;
            let decimals = if km_per_hour < 10.0 { 2 } else { 0 };
            self.notices.status(format!("Flying speed: {km_per_hour:.decimals$} km/h"));
        }
    }

    pub(super) fn stop_recording(&mut self) {
        if let Some(recording) = self.recording.take() {
            self.announce(recording.finish());
        }
    }

    pub(super) fn announce(&mut self, saved: anyhow::Result<PathBuf>) {
        match saved {
            Ok(path) => self.notices.tell(format!("Saved {}", path.display())),
            Err(error) => self.notices.complain(&error),
        }
    }
}
