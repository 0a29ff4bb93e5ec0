//! A window with a [`Canvas`] in it, and the loop that keeps it drawn.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::UVec2;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::{DeviceEvent, DeviceId, KeyEvent, StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use crate::gpu::{self, Canvas, CanvasOptions, DeviceInfo, GpuOptions};

/// How often a window that is not being drawn asks again. Not every desktop says when it can be
/// seen, and Windows drops a request that is made while its system menu is open (winit#4608).
const NAP: Duration = Duration::from_millis(250);

/// There is no display to show a window on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NoDisplay {
    /// No window could be opened, for this reason.
    #[error(
        "can't open a window ({0}); run this on a desktop, with DISPLAY or WAYLAND_DISPLAY set"
    )]
    Missing(String),
    /// The display went away while the window was open.
    #[error("the connection to the display was lost; start again")]
    Lost,
}

/// Whether to carry on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Keep the window open.
    Continue,
    /// Close it.
    Exit,
}

/// What runs in a window. A closure that draws to a canvas is one.
pub trait App<E> {
    /// Draws one frame. On Wayland, call [`Window::pre_present_notify`] just before drawing with
    /// vsync, or a hidden window waits inside the driver and hears no events.
    fn frame(&mut self, canvas: &mut Canvas, window: &Window) -> Result<Flow, E>;

    /// Hears of keys, buttons and the like. By default, Esc closes the window.
    fn event(&mut self, event: &WindowEvent, _window: &Window) -> Result<Flow, E> {
        Ok(match event {
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key: Key::Named(NamedKey::Escape), .. },
                ..
            } => Flow::Exit,
            _ => Flow::Continue,
        })
    }

    /// Hears of the mouse's own movement, which doesn't stop at the screen's edge.
    fn device_event(&mut self, _event: &DeviceEvent) {}
}

impl<E, F: FnMut(&mut Canvas) -> Result<(), E>> App<E> for F {
    fn frame(&mut self, canvas: &mut Canvas, _: &Window) -> Result<Flow, E> {
        self(canvas).map(|()| Flow::Continue)
    }
}

/// How to open a window.
pub struct WindowOptions<'a> {
    /// What its title bar says.
    pub title: &'a str,
    /// In pixels; by default 1280 x 720, times the display's scale.
    pub size: Option<UVec2>,
    /// Which GPU, and whether to validate.
    pub gpu: GpuOptions,
    /// The canvas that suits the device which was chosen. Its size is replaced by the window's.
    pub canvas: &'a dyn Fn(&DeviceInfo) -> CanvasOptions,
}

impl Default for WindowOptions<'_> {
    fn default() -> Self {
        Self {
            title: "escarp",
            size: None,
            gpu: GpuOptions::default(),
            canvas: &|_| CanvasOptions::default(),
        }
    }
}

impl fmt::Debug for WindowOptions<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("WindowOptions")
            .field("title", &self.title)
            .field("size", &self.size)
            .field("gpu", &self.gpu)
            .finish_non_exhaustive()
    }
}

/// Opens a window, makes an app for its canvas, and runs it until it exits, fails or is closed.
/// A process can do this once, on its main thread.
pub fn run<E, A>(
    options: WindowOptions,
    create: impl FnOnce(&mut Canvas) -> Result<A, E>,
) -> Result<(), E>
where
    E: From<NoDisplay> + From<gpu::Error>,
    A: App<E>,
{
    let event_loop = EventLoop::new().map_err(no_display)?;
    let mut runner = Runner { options, create: Some(create), open: None, outcome: Ok(()) };
    event_loop.run_app(&mut runner).map_err(|_| NoDisplay::Lost)?;
    runner.outcome
}

/// winit puts its own source file's path before the cause.
fn no_display(error: impl ToString) -> NoDisplay {
    NoDisplay::Missing(error.to_string().rsplit(": ").next().unwrap_or_default().into())
}

struct Open<A> {
    app: A,
    canvas: Canvas,
    window: Arc<Window>,
    is_hidden: bool,
}

struct Runner<'a, E, A, C> {
    options: WindowOptions<'a>,
    create: Option<C>,
    open: Option<Open<A>>,
    outcome: Result<(), E>,
}

fn pixels(window: &Window) -> UVec2 {
    UVec2::from_array(window.inner_size().into())
}

impl<E, A, C> Runner<'_, E, A, C>
where
    E: From<NoDisplay> + From<gpu::Error>,
    A: App<E>,
    C: FnOnce(&mut Canvas) -> Result<A, E>,
{
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<Flow, E> {
        let Some(create) = self.create.take() else { return Ok(Flow::Continue) };
        let size: Size = match self.options.size {
            Some(size) => PhysicalSize::new(size.x, size.y).into(),
            None => LogicalSize::new(1280, 720).into(),
        };
        let attributes =
            Window::default_attributes().with_title(self.options.title).with_inner_size(size);
        let window = Arc::new(event_loop.create_window(attributes).map_err(no_display)?);
        let size = pixels(&window).max(UVec2::ONE);
        let suited = |device: &DeviceInfo| CanvasOptions { size, ..(self.options.canvas)(device) };
        let mut canvas = Canvas::for_window(window.clone(), &self.options.gpu, suited)?;
        window.request_redraw();
        self.open = Some(Open { app: create(&mut canvas)?, canvas, window, is_hidden: false });
        Ok(Flow::Continue)
    }

    fn handle(&mut self, event: WindowEvent) -> Result<Flow, E> {
        let Some(Open { app, canvas, window, is_hidden }) = &mut self.open else {
            return Ok(Flow::Continue);
        };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return Ok(Flow::Exit),
            WindowEvent::RedrawRequested => {
                let size = pixels(window);
                if *is_hidden || size.min_element() == 0 || window.is_minimized() == Some(true) {
                    return Ok(Flow::Continue);
                }
                canvas.resize(size)?;
                window.request_redraw();
                let flow = app.frame(canvas, window)?;
                // Waiting here, and not in the next frame, lets that one see the latest input.
                canvas.wait_until_ready()?;
                return Ok(flow);
            }
            WindowEvent::Occluded(hidden) => {
                *is_hidden = hidden;
                window.request_redraw();
            }
            WindowEvent::Resized(_) => window.request_redraw(),
            _ => {}
        }
        app.event(&event, window)
    }

    fn conclude(&mut self, result: Result<Flow, E>, event_loop: &ActiveEventLoop) {
        if !matches!(result, Ok(Flow::Continue)) {
            // The surface must go while the display's connection is still open.
            self.open = None;
            self.outcome = result.map(drop);
            event_loop.exit();
        }
    }
}

impl<E, A, C> ApplicationHandler for Runner<'_, E, A, C>
where
    E: From<NoDisplay> + From<gpu::Error>,
    A: App<E>,
    C: FnOnce(&mut Canvas) -> Result<A, E>,
{
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let result = self.open(event_loop);
        self.conclude(result, event_loop);
    }

    fn new_events(&mut self, _: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(open)) = (cause, &self.open) {
            open.window.request_redraw();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        // Other events must not put the deadline off.
        if !matches!(event_loop.control_flow(), ControlFlow::WaitUntil(due) if due > Instant::now())
        {
            event_loop.set_control_flow(ControlFlow::wait_duration(NAP));
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let result = self.handle(event);
        self.conclude(result, event_loop);
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let Some(open) = &mut self.open {
            open.app.device_event(&event);
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}
