//! Changing the map that the window shows.

use anyhow::Result;
use escarp::gpu::Canvas;
use winit::window::Window;

use super::Viewer;
use super::loading::{self, Loaded, Loading};
use super::pointer::Pointer;
use super::visit::Visit;
use crate::stage;

impl Viewer<'_> {
    /// Starts on a map that was dropped or saved again, and puts up one that is ready.
    pub(super) fn change_map(&mut self, canvas: &Canvas, window: &Window) -> Result<()> {
        if !self.dropped.is_empty() {
            let settings = loading::for_dropped(&self.given, std::mem::take(&mut self.dropped));
            self.cancel_loading();
            self.loading = Some(Loading::start(settings, false));
        } else if let (None, Some(visit)) = (&self.loading, &self.visit)
            && visit.map.watch.has_changed()
        {
            self.loading = Some(Loading::start(visit.map.settings.clone(), true));
        }
        let Some(mut loading) = self.loading.take() else { return Ok(()) };
        match loading.poll(
            canvas,
            self.governor.quality,
            self.visit.as_ref().map(|visit| &visit.map.scene),
        )? {
            Some(map) => self.put_up(map, loading.is_reload, window)?,
            None => self.loading = Some(loading),
        }
        Ok(())
    }

    pub(super) fn cancel_loading(&mut self) {
        self.cancelled.retain(|thread| !thread.is_finished());
        self.cancelled.extend(self.loading.take().and_then(Loading::cancel));
    }

    fn put_up(&mut self, map: Loaded, is_reload: bool, window: &Window) -> Result<()> {
        let (name, mut assumed) = (loading::name(&map.settings), map.stage.assumed.clone());
        let is_bounded = map.renderer.is_detail_bounded();
        if let Some(visit) = self.visit.as_mut().filter(|_| is_reload) {
            assumed.retain(|assumption| !visit.map.stage.assumed.contains(assumption));
            visit.reload(map);
            self.notices.tell(format!("Reloaded {name}"));
        } else {
            (self.visit, self.pointer) = (Some(Visit::new(map)?), Pointer::at(self.pointer.cursor));
            self.stop_recording();
            window.set_title(&format!("escarp - {name}"));
            self.notices.tell(format!("Opened {name}"));
        }
        assumed.iter().for_each(|assumption| self.notices.tell(format!("assumed: {assumption}")));
        if is_bounded {
            self.notices.tell(stage::BOUNDED_DETAIL.into());
        }
        Ok(())
    }
}
