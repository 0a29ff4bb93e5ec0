//! Keeps a selection while it holds. For a window, it has the next one made on another thread.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::selection::look_ahead;
use super::{
    BuildError, Changes, Detail, Ground, Quadtree, Scope, Selection, Slack, TileStyle, Workers,
};

pub struct Selector {
    /// What has been built and dropped. The caller removes what it has dealt with.
    pub changes: Changes,
    tree: Arc<Mutex<Quadtree>>,
    walker: Workers<Selection>,
    selection: Option<Arc<Selection>>,
    /// The one before, which takes a while to free. The walker does that.
    spent: Option<Arc<Selection>>,
    detail: Detail,
    /// What was asked for in this frame, and in the one before.
    scopes: [Option<Scope>; 2],
}

impl Selector {
    pub fn new(
        ground: Arc<Ground>,
        detail: Detail,
        style: TileStyle,
        tile_slots: u32,
    ) -> Result<Self, BuildError> {
        Ok(Self {
            changes: Changes::default(),
            tree: Arc::new(Mutex::new(Quadtree::new(ground, detail, style, tile_slots)?)),
            walker: Workers::new(),
            selection: None,
            spent: None,
            detail,
            scopes: [None; 2],
        })
    }

    pub fn set_detail(&mut self, detail: Detail) -> Result<(), BuildError> {
        if self.detail != detail {
            self.collect(true)?;
            (lock(&self.tree).detail, self.detail, self.selection) = (detail, detail, None);
        }
        Ok(())
    }

    /// Whether anything is still being built.
    pub fn is_streaming(&self) -> bool {
        self.selection.as_ref().is_some_and(|selection| !selection.is_complete)
    }

    /// The chunks to draw. With `wait` they are at least as fine as was asked for; without it they
    /// are the best that is ready.
    pub fn select(&mut self, scope: &Scope, wait: bool) -> Result<Arc<Selection>, BuildError> {
        self.scopes = [Some(*scope), self.scopes[0]];
        for waits_for_walker in [wait, true] {
            self.collect(waits_for_walker)?;
            if let Some(kept) = &self.selection
                && kept.holds_for(scope, self.scopes[1].as_ref())
                && (kept.was_awaited || !wait)
            {
                return Ok(kept.clone());
            }
        }
        let (scope, slack) = self.ahead().unwrap_or((*scope, Slack::default()));
        let selection = lock(&self.tree).select(scope, slack, wait);
        self.keep(selection)
    }

    /// Starts on the selection that a later frame will need. Call it once a frame is submitted.
    pub fn prepare_next(&mut self) {
        let (Some(kept), [Some(scope), last]) = (&self.selection, self.scopes) else { return };
        let last = last.unwrap_or(scope);
        let is_wanted = !kept.is_complete || kept.is_running_out(&scope.view, &last.view);
        let next = if scope == last { Some((scope, Slack::default())) } else { self.ahead() };
        if let Some((scope, slack)) = next.filter(|_| is_wanted && self.walker.busy() == 0) {
            let (tree, spent) = (self.tree.clone(), self.spent.take());
            self.walker.start_at_once(move || {
                drop(spent);
                lock(&tree).select(scope, slack, false)
            });
        }
    }

    /// Works toward what [`Self::select`] would wait for. Returns about what share of it is built,
    /// which is 1 only when all is.
    pub fn build_until(&mut self, scope: &Scope, deadline: Instant) -> Result<f32, BuildError> {
        self.collect(true)?;
        // Its meshes may be evicted.
        self.selection = None;
        let mut tree = lock(&self.tree);
        let share = tree.build_until(scope, deadline);
        self.changes.append(&mut tree.cache.changes);
        share
    }

    fn ahead(&self) -> Option<(Scope, Slack)> {
        let (scope, last) = self.scopes[0].zip(self.scopes[1])?;
        look_ahead(&scope, &last, self.selection.as_ref()?.room_under(scope.view.eye)?)
    }

    fn collect(&mut self, wait: bool) -> Result<(), BuildError> {
        self.walker
            .collect(wait)
            .transpose()
            .map_or(Ok(()), |selection| self.keep(selection).map(drop))
    }

    fn keep(
        &mut self,
        selection: Result<Selection, BuildError>,
    ) -> Result<Arc<Selection>, BuildError> {
        self.changes.append(&mut lock(&self.tree).cache.changes);
        self.spent = self.selection.take();
        Ok(self.selection.insert(Arc::new(selection?)).clone())
    }
}

fn lock(tree: &Mutex<Quadtree>) -> MutexGuard<'_, Quadtree> {
    tree.lock().unwrap_or_else(PoisonError::into_inner)
}
