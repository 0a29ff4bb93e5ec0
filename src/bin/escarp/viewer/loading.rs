//! Reads a map and builds its first view on other threads, while the window keeps drawing.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use escarp::gpu::{Canvas, CanvasOptions};
use escarp::heights::{Map, without_secrets};
use escarp::render::{Quality, RenderOptions, Renderer, Scene};

use super::watch::Watch;
use crate::settings::Settings;
use crate::stage::Stage;

/// How often building looks whether it is still wanted.
const CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// A streamed map is put up after this long, with whatever has come.
const STREAMING_PATIENCE: Duration = Duration::from_millis(1200);

/// The settings for a map that was dropped on the window. Options that were given with one map would
/// misread or misplace another.
pub fn for_dropped(given: &Settings, paths: Vec<PathBuf>) -> Settings {
    let mut settings = given.clone();
    if !given.map.paths.is_empty() {
        (settings.map, settings.drape, settings.water) =
            (given.map.without_map(), Vec::new(), None);
        settings.overlay.clear();
    }
    (settings.map.paths, settings.eye, settings.target) = (paths, None, None);
    (settings.standpoint, settings.time) = Default::default();
    settings
}

/// A few words for the title bar and for messages.
pub fn name(settings: &Settings) -> String {
    match settings.map.paths.as_slice() {
        [] => format!("endless world {}", settings.seed),
        [path] => {
            // A template's last parts are no name.
            let path = without_secrets(path);
            let named =
                path.ancestors().find(|it| !it.to_string_lossy().contains('{')).unwrap_or(&path);
            named.file_name().unwrap_or(path.as_os_str()).display().to_string()
        }
        tiles => format!("{} tiles", tiles.len()),
    }
}

/// A map whose renderer has the first view's terrain ready.
pub struct Loaded {
    pub settings: Settings,
    pub stage: Stage,
    pub watch: Watch,
    pub scene: Scene,
    pub renderer: Renderer,
}

pub struct Loading {
    settings: Settings,
    /// Whether this is the map that is already up.
    pub is_reload: bool,
    percent: Arc<AtomicU32>,
    is_cancelled: Arc<AtomicBool>,
    reading: Option<JoinHandle<Result<(Stage, Watch)>>>,
    read: Option<(Stage, Watch)>,
    building: Option<JoinHandle<Result<Loaded>>>,
}

impl Loading {
    pub fn start(settings: Settings, is_reload: bool) -> Self {
        let percent = Arc::new(AtomicU32::new(0));
        let reading = thread::spawn({
            let (settings, percent) = (settings.clone(), percent.clone());
            move || read(&settings, &percent)
        });
        Self {
            settings,
            is_reload,
            percent,
            is_cancelled: Arc::default(),
            reading: Some(reading),
            read: None,
            building: None,
        }
    }

    /// Whether the files are still being read. It fails if they could not be.
    pub fn is_reading(&mut self) -> Result<bool> {
        if let Some(read) = outcome(&mut self.reading)? {
            self.read = Some(read);
        }
        Ok(self.reading.is_some())
    }

    /// Call each frame. A reload is built for the scene that is `showing`.
    pub fn poll(
        &mut self,
        canvas: &Canvas,
        quality: Quality,
        showing: Option<&Scene>,
    ) -> Result<Option<Loaded>> {
        self.is_reading()?;
        if let Some((stage, watch)) = self.read.take() {
            let settings = self.settings.clone();
            let scene = match showing.filter(|_| self.is_reload) {
                Some(scene) => scene.clone(),
                None => stage.scene(&settings)?,
            };
            let (gpu, size, samples) = (canvas.gpu().clone(), canvas.size(), canvas.samples());
            let (percent, is_cancelled) = (self.percent.clone(), self.is_cancelled.clone());
            percent.store(0, Relaxed);
            self.building = Some(thread::spawn(move || {
                // One unseen frame waits for the terrain, so that no seen one has to.
                let options = CanvasOptions { size, samples, ..Default::default() };
                let mut unseen = Canvas::new(&gpu, options)?;
                let options = RenderOptions { quality, ..stage.render_options(&settings, true)? };
                let mut renderer = stage.renderer(&unseen, options)?;
                let start = Instant::now();
                loop {
                    ensure!(!is_cancelled.load(Relaxed), "cancelled");
                    if stage.stream.is_some() {
                        renderer.stream_view(&unseen, &scene.camera)?;
                        if !renderer.is_streaming() || start.elapsed() > STREAMING_PATIENCE {
                            break;
                        }
                        thread::sleep(Duration::from_millis(4));
                    } else {
                        match renderer.build_view(&unseen, &scene.camera, CHECK_INTERVAL)? {
                            1.0.. => break,
                            share => percent.store((share * 100.0) as u32, Relaxed),
                        }
                    }
                }
                let wait_for_terrain = stage.stream.is_none() && settings.drape.is_empty();
                renderer.draw(&mut unseen, &Scene { wait_for_terrain, ..scene.clone() })?;
                Ok(Loaded { settings, stage, watch, scene, renderer })
            }));
        }
        outcome(&mut self.building)
    }

    pub fn progress(&self) -> String {
        let activity = if self.reading.is_some() { "Reading" } else { "Building" };
        format!("{activity} {}: {}%", name(&self.settings), self.percent.load(Relaxed))
    }

    /// Returns the thread that may still be inside the driver. Reading is simply abandoned.
    pub fn cancel(self) -> Option<JoinHandle<Result<Loaded>>> {
        self.is_cancelled.store(true, Relaxed);
        self.building
    }
}

fn read(settings: &Settings, percent: &AtomicU32) -> Result<(Stage, Watch)> {
    let watch = Watch::new(&settings.map.paths);
    let show = |share: f32| percent.store((share * 100.0) as u32, Relaxed);
    let mut stage = Stage::read(settings, |map| Ok(Map::open(&map.paths, &map.options, &show)?))?;
    // From here on, the window's own thread asks for heights.
    stage.terrain = stage.terrain.without_waiting();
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
