//! What a key, a click or the wheel does at once.

use std::path::Path;

use escarp::gpu::Blend;
use escarp::physics::BodyShape;
use escarp::window::Flow;
use winit::event::MouseButton;
use winit::window::{Fullscreen, Window};

use super::keys::Command;
use super::recording::Recording;
use super::{Viewer, saving};

impl Viewer {
    pub(super) fn obey(&mut self, command: Command, window: &Window) -> Flow {
        match (command, &mut self.visit) {
            (Command::Escape, _) if self.mouse.let_go(window) => {}
            (Command::Escape, _) => return Flow::Exit,
            (Command::Help, _) => self.shows_help ^= true,
            (Command::Hud, _) => self.shows_hud ^= true,
            (Command::FullScreen, _) => {
                let is_windowed = window.fullscreen().is_none();
                window.set_fullscreen(is_windowed.then_some(Fullscreen::Borderless(None)));
            }
            (_, None) => {}
            (Command::NextMode, Some(visit)) => self.notices.status(visit.next_mode()),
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
            (Command::Screenshot, _) => self.wants_screenshot = true,
            (Command::Record, Some(visit)) if self.recording.is_none() => {
                self.recording = Some(Recording::start(visit.map.scene.camera));
            }
            (Command::Record, _) => self.stop_recording(),
            (Command::PrintView, Some(visit)) => self.notices.tell(visit.view_options()),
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
            self.save("flight", "json", |path| recording.flight.write(path));
        }
    }

    pub(super) fn save(
        &mut self,
        stem: &str,
        extension: &str,
        write: impl FnOnce(&Path) -> anyhow::Result<()>,
    ) {
        match saving::under_new_name(stem, extension, write) {
            Ok(path) => self.notices.tell(format!("Saved {}", path.display())),
            Err(error) => self.notices.complain(&error),
        }
    }
}
