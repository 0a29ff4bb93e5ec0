//! Reads a map and builds its first view on other threads, while the window keeps drawing.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};
use escarp::gpu::{Canvas, CanvasOptions};
use escarp::heights::Heightmap;
use escarp::render::{Renderer, Scene};

use super::is_affordable;
use super::watch::Watch;
use crate::app::draw_args::DrawArgs;
use crate::app::map_args::MapArgs;
use crate::app::stage::Stage;

/// What to open, and how to draw it.
#[derive(Clone)]
pub struct Request {
    pub map: MapArgs,
    pub draw: DrawArgs,
}

impl Request {
    /// Options that were given with one map would misread or misplace another.
    pub fn for_dropped(&self, paths: Vec<PathBuf>) -> Self {
        let mut request = self.clone();
        if !self.map.paths.is_empty() {
            request.map = MapArgs::default();
            (request.draw.drape, request.draw.water) = (None, None);
        }
        (request.map.paths, request.draw.eye, request.draw.target) = (paths, None, None);
        request
    }

    /// A few words for the title bar and for messages.
    pub fn name(&self) -> String {
        match self.map.paths.as_slice() {
            [] => format!("endless world {}", self.draw.seed),
            [path] => path.file_name().unwrap_or(path.as_os_str()).display().to_string(),
            tiles => format!("{} tiles", tiles.len()),
        }
    }
}

/// A map whose renderer has the first view's terrain ready.
pub struct Loaded {
    pub request: Request,
    pub stage: Stage,
    pub watch: Watch,
    pub scene: Scene,
    pub renderer: Renderer,
}

pub struct Loading {
    request: Request,
    /// Whether this is the map that is already up.
    pub is_reload: bool,
    percent: Arc<AtomicU32>,
    reading: Option<JoinHandle<Result<(Stage, Watch)>>>,
    read: Option<(Stage, Watch)>,
    building: Option<JoinHandle<Result<Loaded>>>,
}

impl Loading {
    pub fn start(request: Request, is_reload: bool) -> Self {
        let percent = Arc::new(AtomicU32::new(0));
        let reading = thread::spawn({
            let (request, percent) = (request.clone(), percent.clone());
            move || read(&request, &percent)
        });
        Self { request, is_reload, percent, reading: Some(reading), read: None, building: None }
    }

    /// Whether the files are still being read. It fails if they could not be.
    pub fn is_reading(&mut self) -> Result<bool> {
        if let Some(read) = outcome(&mut self.reading)? {
            self.read = Some(read);
        }
        Ok(self.reading.is_some())
    }

    /// Call each frame. A reload is built for the scene that is `showing`.
    pub fn poll(&mut self, canvas: &Canvas, showing: Option<&Scene>) -> Result<Option<Loaded>> {
        self.is_reading()?;
        if let Some((stage, watch)) = self.read.take() {
            let request = self.request.clone();
            let scene = match showing.filter(|_| self.is_reload) {
                Some(scene) => scene.clone(),
                None => stage.scene(&request.draw)?,
            };
            let (gpu, size, samples) = (canvas.gpu().clone(), canvas.size(), canvas.samples());
            self.building = Some(thread::spawn(move || {
                // One unseen frame waits for the terrain, so that no seen one has to.
                let options = CanvasOptions { size, samples, ..Default::default() };
                let mut unseen = Canvas::new(&gpu, options)?;
                let options = request.draw.render_options(is_affordable(gpu.info()))?;
                let mut renderer = stage.renderer(&unseen, options)?;
                renderer.draw(&mut unseen, &Scene { wait_for_terrain: true, ..scene.clone() })?;
                Ok(Loaded { request, stage, watch, scene, renderer })
            }));
        }
        outcome(&mut self.building)
    }

    pub fn progress(&self) -> String {
        let name = self.request.name();
        match self.reading {
            Some(_) => format!("Reading {name}: {}%", self.percent.load(Relaxed)),
            None => format!("Building {name}"),
        }
    }
}

impl Drop for Loading {
    /// The process must not end while a thread is inside the driver. Reading may be abandoned.
    fn drop(&mut self) {
        drop(self.building.take().map(JoinHandle::join));
    }
}

fn read(Request { map, draw }: &Request, percent: &AtomicU32) -> Result<(Stage, Watch)> {
    let mut watch = Watch::new(&map.paths);
    let show = |share: f32| percent.store((share * 100.0) as u32, Relaxed);
    let stage = Stage::read(map, draw, |map| {
        Ok(Heightmap::open_with_progress(&map.paths, &map.options(), &show)?)
    })?;
    watch.keep_only(&stage.files);
    Ok((stage, watch))
}

/// What a thread made, if it has just finished.
fn outcome<T>(thread: &mut Option<JoinHandle<Result<T>>>) -> Result<Option<T>> {
    let Some(finished) = thread.take_if(|thread| thread.is_finished()) else { return Ok(None) };
    finished
        .join()
        .map_err(|_| anyhow!("an internal error stopped the map from opening"))?
        .map(Some)
}
