//! What the free cursor does: a drag pans or orbits, the wheel zooms, and a double click flies there.

use std::time::{Duration, Instant};

use escarp::glam::{DVec2, DVec3};
use escarp::physics::Mode;
use escarp::render::Pick;
use winit::event::MouseButton;
use winit::window::Window;

use super::Viewer;
use super::navigation::{self, Approach};

/// A click is single once no other has come for this long.
const DOUBLE_CLICK: Duration = Duration::from_millis(350);
/// A button that is down becomes a drag once the cursor has gone this many pixels.
const LEAST_DRAG: f64 = 4.0;

#[derive(Default)]
pub struct Pointer {
    /// In the window's pixels, while it is in the window.
    pub cursor: Option<DVec2>,
    press: Option<Press>,
    /// When and where the last click ended, if it may yet be half of a double one.
    clicked: Option<(Instant, DVec2)>,
}

struct Press {
    button: MouseButton,
    ground: DVec3,
    /// Where it went down, and once it is a drag where it last was.
    cursor: DVec2,
    is_drag: bool,
}

impl Pointer {
    /// With no button down.
    pub fn at(cursor: Option<DVec2>) -> Self {
        Self { cursor, ..Self::default() }
    }
}

impl Viewer<'_> {
    /// The ground under the cursor, or in the middle of the picture while the mouse is held.
    pub(super) fn pointed_at(&self) -> Option<Pick> {
        let (map, size) = (&self.visit.as_ref()?.map, self.window_size);
        let pixel =
            if self.mouse.is_held() { size.as_dvec2() / 2.0 } else { self.pointer.cursor? };
        map.renderer.pick(&map.scene.camera, size, pixel)
    }

    /// The ground that the cursor can move the camera by.
    fn handle(&self) -> Option<DVec3> {
        let is_free = !self.mouse.is_held() && self.visit.as_ref()?.mode() == Mode::Fly;
        self.pointed_at().filter(|_| is_free).map(|pick| pick.point)
    }

    pub(super) fn press(&mut self, button: MouseButton, window: &Window) {
        let is_second = self.pointer.clicked.take().is_some() && button == MouseButton::Left;
        match (self.handle().zip(self.pointer.cursor), &mut self.visit) {
            (Some((ground, _)), Some(visit)) if is_second => {
                visit.approach = Some(Approach::new(ground))
            }
            (Some((ground, cursor)), Some(visit)) => {
                (self.pointer.press, visit.approach) =
                    (Some(Press { button, ground, cursor, is_drag: false }), None);
            }
            _ => self.click(button, window),
        }
    }

    pub(super) fn release(&mut self, button: MouseButton, window: &Window) {
        match self.pointer.press.take_if(|press| press.button == button) {
            None | Some(Press { is_drag: true, .. }) => {}
            Some(press) if button == MouseButton::Left => {
                self.pointer.clicked = Some((Instant::now(), press.cursor))
            }
            Some(_) => self.click(button, window),
        }
    }

    /// Call once a frame, and whenever the user `goes_on` to something else.
    pub(super) fn settle_click(&mut self, goes_on: bool, window: &Window) {
        if self
            .pointer
            .clicked
            .take_if(|(when, _)| goes_on || when.elapsed() > DOUBLE_CLICK)
            .is_some()
        {
            self.click(MouseButton::Left, window);
        }
    }

    pub(super) fn move_cursor(&mut self, cursor: DVec2, window: &Window) {
        self.pointer.cursor = Some(cursor);
        self.settle_click(
            self.pointer.clicked.is_some_and(|(_, at)| at.distance(cursor) > 2.0 * LEAST_DRAG),
            window,
        );
        let (Some(press), Some(visit)) = (&mut self.pointer.press, &mut self.visit) else { return };
        press.is_drag |= cursor.distance(press.cursor) >= LEAST_DRAG;
        if press.is_drag {
            let (terrain, camera, size) =
                (&visit.map.stage.terrain, &mut visit.map.scene.camera, self.window_size);
            let drag = (cursor - std::mem::replace(&mut press.cursor, cursor)) / f64::from(size.y);
            match press.button {
                MouseButton::Left => navigation::pan(terrain, camera, press.ground, size, cursor),
                _ => navigation::orbit(terrain, camera, press.ground, drag),
            }
        }
    }

    pub(super) fn turn_wheel(&mut self, notches: f64) {
        match (self.handle(), &mut self.visit) {
            (Some(ground), Some(visit)) => {
                navigation::zoom(
                    &visit.map.stage.terrain,
                    &mut visit.map.scene.camera,
                    ground,
                    notches,
                );
            }
            _ => self.scroll(notches),
        }
    }
}
