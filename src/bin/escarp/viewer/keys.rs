//! What each key does. Keys are known by their place, so W, A, S and D suit any layout.

use std::collections::HashSet;

use winit::event::KeyEvent;
use winit::keyboard::KeyCode::{self, *};
use winit::keyboard::{Key, NamedKey, PhysicalKey};

/// What the help shows, in groups.
pub const HELP: &[&[(&str, &str)]] = &[
    &[
        ("W A S D, arrows", "move, or steer"),
        ("Q, Z", "fly up, down"),
        ("Shift", "fast"),
        ("Space", "jump, or handbrake"),
        ("Tab", "fly, walk or drive"),
    ],
    &[
        ("Left, right drag", "pan, orbit"),
        ("Wheel", "zoom"),
        ("Double click", "fly there"),
        ("Click", "look with the mouse, and then:"),
        ("Left, right button", "throw a ball, a box"),
        ("Wheel", "flying speed"),
    ],
    &[
        ("[ ]", "move the sun"),
        ("1, G", "numbers, GPU timings"),
        ("2", "wireframe"),
        ("3", "chunk colours"),
        ("4", "the flare's blend"),
        ("5", "quality"),
    ],
    &[
        ("P", "save a screenshot"),
        ("R", "record a flight"),
        ("V", "print this view's options"),
        ("F", "full screen"),
        ("H", "this help"),
        ("Esc", "free the mouse, then quit"),
    ],
];

/// What happens once, when a key goes down.
#[derive(Clone, Copy)]
pub enum Command {
    Escape,
    NextMode,
    Help,
    Hud,
    Timings,
    Wireframe,
    ChunkColours,
    FlareBlend,
    Quality,
    Screenshot,
    Record,
    PrintView,
    FullScreen,
}

/// What the held keys ask for. Each number is -1, 0 or 1.
pub struct Wishes {
    pub forward: f32,
    pub right: f32,
    pub up: f32,
    pub later: f32,
    pub fast: bool,
    pub jump: bool,
}

#[derive(Default)]
pub struct Keys {
    held: HashSet<KeyCode>,
    /// Pressed since the last frame, so that a tap within one slow frame still counts.
    tapped: HashSet<KeyCode>,
}

impl Keys {
    pub fn hear(&mut self, event: &KeyEvent) -> Option<Command> {
        let PhysicalKey::Code(code) = event.physical_key else { return None };
        if !event.state.is_pressed() {
            self.held.remove(&code);
            return None;
        }
        // Alt+Tab and the like are meant for the desktop.
        let is_chord = self.is_down(&[AltLeft, AltRight, SuperLeft, SuperRight]);
        if event.repeat || is_chord {
            return None;
        }
        self.held.insert(code);
        self.tapped.insert(code);
        Some(match code {
            _ if event.logical_key == Key::Named(NamedKey::Escape) => Command::Escape,
            Tab => Command::NextMode,
            KeyH | F1 => Command::Help,
            Digit1 => Command::Hud,
            KeyG => Command::Timings,
            Digit2 => Command::Wireframe,
            Digit3 => Command::ChunkColours,
            Digit4 => Command::FlareBlend,
            Digit5 => Command::Quality,
            KeyP | F12 => Command::Screenshot,
            KeyR => Command::Record,
            KeyV => Command::PrintView,
            KeyF | F11 => Command::FullScreen,
            _ => return None,
        })
    }

    /// Call once a frame.
    pub fn take_wishes(&mut self) -> Wishes {
        let axis = |more: &[KeyCode], less: &[KeyCode]| {
            f32::from(self.is_down(more)) - f32::from(self.is_down(less))
        };
        let wishes = Wishes {
            forward: axis(&[KeyW, ArrowUp], &[KeyS, ArrowDown]),
            right: axis(&[KeyD, ArrowRight], &[KeyA, ArrowLeft]),
            up: axis(&[KeyQ], &[KeyZ]),
            later: axis(&[BracketRight], &[BracketLeft]),
            fast: self.is_down(&[ShiftLeft, ShiftRight]),
            jump: self.is_down(&[Space]),
        };
        self.tapped.clear();
        wishes
    }

    fn is_down(&self, codes: &[KeyCode]) -> bool {
        codes.iter().any(|code| self.held.contains(code) || self.tapped.contains(code))
    }
}
