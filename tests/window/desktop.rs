//! An X server with a window manager, and a user at it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use escarp::image::RgbImage;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConnectionExt as _, EventMask, ImageFormat, MapState, PropMode,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::{Process, wait_for, wait_until};

pub const SCREEN: (u32, u32) = (640, 480);

pub struct Desktop {
    pub display: String,
    x: RustConnection,
    _programs: [Process; 2],
}

impl Desktop {
    pub fn start() -> Self {
        let screen = format!("{}x{}x24", SCREEN.0, SCREEN.1);
        let mut server = Process::start(
            Command::new("Xvfb")
                .args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", &screen])
                .stdout(Stdio::piped())
                .stderr(Stdio::null()),
        );
        // It picks a free display, and prints the number when it is ready.
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        let display = format!(":{}", number.expect("Xvfb ended at once").unwrap());

        let home = tempfile::tempdir().unwrap();
        let ready = home.path().join("ready");
        let manager = Process::start(
            Command::new("openbox")
                .args(["--sm-disable", "--startup", &format!("touch '{}'", ready.display())])
                .env("DISPLAY", &display)
                .env("XDG_CONFIG_HOME", home.path())
                .env("XDG_CACHE_HOME", home.path())
                .stdout(Stdio::null())
                .stderr(Stdio::null()),
        );
        wait_until("openbox", || ready.exists());
        let (x, _) = RustConnection::connect(Some(&display)).unwrap();
        Self { display, x, _programs: [manager, server] }
    }

    /// Runs `xdotool`, and returns what it printed.
    pub fn xdotool(&self, words: &str) -> String {
        let mut command = Command::new("xdotool");
        let output = command.args(words.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("scripts/test installs xdotool").stdout).unwrap()
    }

    pub fn find(&self, criterion: &str) -> Option<Window> {
        let found = self.xdotool(&format!("search --onlyvisible {criterion}"));
        found.lines().next()?.parse().ok()
    }

    pub fn focus(&self, window: Window) {
        wait_until("the focus", || {
            self.xdotool(&format!("windowactivate {window}"));
            self.x.get_input_focus().unwrap().reply().unwrap().focus == window
        });
    }

    pub fn is_shown(&self, window: Window) -> bool {
        let attributes = self.x.get_window_attributes(window).unwrap().reply().unwrap();
        attributes.map_state == MapState::VIEWABLE
    }

    pub fn size(&self, window: Window) -> (u32, u32) {
        let geometry = self.x.get_geometry(window).unwrap().reply().unwrap();
        (geometry.width.into(), geometry.height.into())
    }

    /// What the screen shows of a window.
    pub fn picture(&self, window: Window) -> RgbImage {
        wait_for("the window to be on the screen", || {
            let (width, height) = self.size(window);
            let (columns, rows) = (width as u16, height as u16);
            let request = self.x.get_image(ImageFormat::Z_PIXMAP, window, 0, 0, columns, rows, !0);
            let bgrx = request.unwrap().reply().ok()?.data;
            let rgb = bgrx.chunks(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0]]);
            RgbImage::from_raw(width, height, rgb.collect())
        })
    }

    fn create_window(&self) -> Window {
        let (window, root) = (self.x.generate_id().unwrap(), self.x.setup().roots[0].root);
        let (class, extras) = (WindowClass::INPUT_OUTPUT, Default::default());
        self.x.create_window(0, window, root, 0, 0, 20, 20, 0, class, 0, &extras).unwrap();
        window
    }

    pub fn open_other_window(&self) -> Window {
        let window = self.create_window();
        self.x.map_window(window).unwrap().check().unwrap();
        window
    }

    /// Does what a file manager does: the XDND protocol.
    pub fn drop_file(&self, path: &Path, target: Window) {
        let atom =
            |name: &str| self.x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        // It is never shown, or the window manager could give it the focus at any later moment.
        let (source, list) = (self.create_window(), atom("text/uri-list"));
        let send = |name: &str, data: [u32; 5]| {
            let message = ClientMessageEvent::new(32, target, atom(name), data);
            self.x.send_event(false, target, EventMask::NO_EVENT, message).unwrap().check().unwrap()
        };
        self.x.set_selection_owner(source, atom("XdndSelection"), 0u32).unwrap();
        send("XdndEnter", [source, 5 << 24, list, 0, 0]);
        send("XdndPosition", [source, 0, 0, 0, atom("XdndActionCopy")]);
        let asked =
            wait_for("the file to be asked for", || match self.x.poll_for_event().unwrap() {
                Some(Event::SelectionRequest(request)) => Some(request),
                _ => None,
            });
        let uri = format!("file://{}\r\n", path.display());
        self.x
            .change_property8(PropMode::REPLACE, target, asked.property, list, uri.as_bytes())
            .unwrap();
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time: asked.time,
            requestor: target,
            selection: asked.selection,
            target: list,
            property: asked.property,
        };
        self.x.send_event(false, target, EventMask::NO_EVENT, answer).unwrap();
        send("XdndDrop", [source, 0, 0, 0, 0]);
        self.focus(target);
    }
}
