//! One walk down the quadtree, front to back: what to draw, and what is still to be built.

mod chunk;
mod footprint;
mod lod;
mod skirts;

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Detail;
use super::cache::{Built, Cache, Entry, Lod, PLACEHOLDER};
use super::curve::Anchors;
use super::ground::{Ground, VIEW_CELLS};
use super::horizon::{Horizon, Sighting};
use super::jobs::Job;
use super::mesh::{Mesh, Recipe};
use super::node::{Node, Side};
use super::outline::Outline;
use super::page::{APRON, Page};
use super::view::{Scope, Slack, View, Visibility};
use crate::geo::LocalFrame;
pub use chunk::{Chunk, TileRef};
use footprint::Footprint;
use lod::LodRule;
use skirts::Skirts;

/// Cells along a placeholder's side. A streamed map's may stay up for long, and so is finer.
const PLACEHOLDER_STEPS: i32 = 8;
const STREAMED_PLACEHOLDER_STEPS: i32 = 16;
/// A mesh stays up while its children are built, unless it is this many times too coarse.
const STALEST: f32 = 8.0;

/// What a node takes over from its ancestors.
#[derive(Clone, Copy)]
struct Inherited<'a> {
    page: Option<(&'a Arc<Page>, &'a Outline)>,
    tile: Option<TileRef>,
    /// Whether the node is near enough to deserve lighting of its own.
    wants_tile: bool,
    /// Whether an ancestor has found that all of the ground under it can be followed.
    is_affordable: bool,
}

/// A node as it stands to the eye. Until it is loaded, the page and outline are its parent's.
struct Located<'a> {
    node: Node,
    page: &'a Page,
    outline: &'a Outline,
    footprint: Footprint,
    /// Its box relative to the eye, and the distance to that, in true metres.
    low: Vec3,
    high: Vec3,
    distance: f32,
    /// How far its mesh may lie from the true surface, in metres.
    tolerance: f32,
}

impl Located<'_> {
    /// The distance at which it would look as large if the map were true to scale.
    fn seeming_distance(&self) -> f32 {
        self.distance / self.footprint.stretch()
    }

    /// The heights that its true surface may span.
    fn heights(&self) -> (f32, f32) {
        (self.outline.lowest - self.page.error, self.outline.highest + self.page.error)
    }
}

pub struct Walk<'a> {
    ground: &'a Ground,
    cache: &'a mut Cache,
    view: &'a View,
    frame: LocalFrame,
    detail: &'a Detail,
    /// How far the eye may stray, in metres.
    slack: f32,
    least_top: f32,
    mirror: Option<f32>,
    lod_rule: LodRule,
    sight: Visibility,
    horizon: Option<Horizon>,
    skirts: Skirts<'a>,
    /// Whether to draw something coarser where a mesh is missing.
    allows_fallback: bool,
    chunks: Vec<Chunk>,
    jobs: Vec<Job>,
}

impl<'a> Walk<'a> {
    pub fn run(
        ground: &'a Ground,
        cache: &'a mut Cache,
        (scope, slack): (&'a Scope, Slack),
        detail: &'a Detail,
        allows_fallback: bool,
    ) -> (Vec<Chunk>, Vec<Job>) {
        let (view, frame) = (&scope.view, ground.frame_at(scope.view.eye));
        let slack = slack.in_frame(&frame);
        let mut walk = Self {
            ground,
            cache,
            view,
            detail,
            slack: slack.metres,
            least_top: scope.least_top,
            mirror: scope.mirror(),
            lod_rule: LodRule::new(ground, view, detail),
            sight: Visibility::new(scope, slack),
            horizon: detail.occlusion_culling.then(Horizon::new),
            skirts: Skirts::new(ground, (view, &frame), slack, detail),
            frame,
            allows_fallback,
            chunks: Vec::new(),
            jobs: Vec::new(),
        };
        for root in ground.roots((view.eye.xz() / ground.cell).floor().as_i64vec2()) {
            walk.visit(
                root,
                Inherited { page: None, tile: None, wants_tile: true, is_affordable: false },
            );
        }
        walk.chunks.iter_mut().for_each(|chunk| walk.skirts.hang(chunk, walk.cache));
        (walk.chunks, walk.jobs)
    }

    /// Returns false if some of the node is drawn by a placeholder, or not at all.
    fn visit(&mut self, node: Node, from: Inherited) -> bool {
        let entry = self.entry(node, from);
        let (loaded, slot, last_drawn) = (entry.loaded.clone(), entry.tile, entry.last_drawn);
        let own = loaded.as_ref().map(|(page, outline)| (page, &**outline));
        let Some((page, outline)) = own.or(from.page) else {
            return self.visit_unknown(node, from);
        };
        // A root's tile lights all that has no other, so it must be there before the camera turns.
        if slot.is_none() && node.level == self.ground.root_level {
            self.jobs.push(Job::Tile(node));
        }

        let at = self.locate(node, page, outline);
        if self.is_out_of_sight(&at) {
            return true;
        }
        if own.is_none() {
            self.jobs.push(Job::Page(node));
            self.placeholder(&at, from.tile);
            return false;
        }
        let is_sliver = at.footprint.is_sliver();
        let is_near = self.lod_rule.is_near(&at) && !is_sliver;
        let envelope =
            (!is_near && !from.is_affordable).then(|| self.lod_rule.envelope(&at)).flatten();
        let is_too_coarse = envelope.is_none() && self.lod_rule.is_page_too_coarse(&at);
        let is_misfit = at.footprint.must_split(at.tolerance);
        let splits = node.level > 0 && (is_near || (is_too_coarse || is_misfit) && !is_sliver);
        let sighting = if splits { None } else { self.sighting(&at) };
        if sighting.as_ref().is_some_and(|seen| self.is_behind_horizon(&at, seen)) {
            return true;
        }

        let passed_on = Inherited {
            page: own,
            tile: self.light(node, slot, from, is_near),
            wants_tile: from.wants_tile && is_near,
            // Only a survey knows what lies under a page.
            is_affordable: !is_near && self.ground.is_surveyed(),
        };
        if splits {
            self.draw_split(&at, passed_on, last_drawn)
        } else {
            let wanted = envelope.unwrap_or_else(|| self.lod_rule.recipe(&at));
            self.draw_whole(&at, wanted, passed_on, sighting.as_ref())
        }
    }

    /// Asks for a node that nothing is known of. A streamed map's coarse levels may take minutes to
    /// build, so a window goes on to the ground that is near the eye without them.
    fn visit_unknown(&mut self, node: Node, from: Inherited) -> bool {
        let (footprint, eye) = (self.footprint(node), self.view.eye.y as f32);
        let Ground { lowest, highest, .. } = *self.ground;
        let (low, high) = footprint.true_box(lowest, highest);
        let goes_on = self.allows_fallback && self.ground.is_streamed();
        // Its heights are only estimated, so they count for the distance but not for the view.
        let (any_low, any_high) = footprint.true_box(lowest.min(eye), highest.max(eye));
        if goes_on && node.level < self.ground.root_level && !self.sight.may_see(any_low, any_high)
        {
            return true;
        }
        self.jobs.push(Job::Page(node));
        let is_near = self
            .lod_rule
            .is_near_at(node, Vec3::ZERO.clamp(low, high).length() / footprint.stretch());
        if goes_on && is_near && !footprint.is_sliver() && node.sample_level() > 0 {
            self.visit_children(node, from);
        }
        false
    }

    fn footprint(&mut self, node: Node) -> Footprint {
        let charted = self.frame.tangent().and_then(|it| Some((it, self.ground.terrain.curve()?)));
        let curve = charted.map(|(tangent, chart)| {
            let anchors = &mut self.cache.touch(node).anchors;
            (
                tangent,
                anchors
                    .get_or_insert_with(|| Arc::new(Anchors::new(self.ground, chart, node)))
                    .clone(),
            )
        });
        Footprint::new(self.ground, node, self.view.eye, curve)
    }

    /// A node's entry, marked as used. A small node is loaded on the spot, from its parent's page.
    fn entry(&mut self, node: Node, from: Inherited) -> &Entry {
        if !node.has_page()
            && self.cache.touch(node).loaded.is_none()
            && let Some((page, _)) = from.page
        {
            self.cache.add_page(node, page.clone(), Outline::of(page.grid(self.ground, node)));
        }
        self.cache.touch(node)
    }

    fn locate<'p>(&mut self, node: Node, page: &'p Page, outline: &'p Outline) -> Located<'p> {
        let footprint = self.footprint(node);
        let (low, high) =
            footprint.true_box(outline.lowest - page.error, outline.highest + page.error);
        let nearest = Vec3::ZERO.clamp(low, high);
        let nearest = nearest - nearest.clamp_length_max(self.slack);
        let (distance, tolerance) = (nearest.length(), self.lod_rule.tolerance_at(nearest));
        Located { node, page, outline, footprint, low, high, distance, tolerance }
    }

    fn is_out_of_sight(&self, at: &Located) -> bool {
        // The drawn surface may stand a little out of the true one's box.
        let (lowest, highest) = at.heights();
        let top = (highest + at.page.deepest + at.tolerance).max(self.least_top);
        let lowest = lowest - at.tolerance;
        let (low, high) = at.footprint.capped_box(lowest, top);
        let is_mirrored_in_view = |level: f32| {
            let (low, high) =
                at.footprint.true_box(2.0 * level - top, level.min(2.0 * level - lowest));
            top > level && self.sight.may_see(low, high)
        };
        let is_in_view = self.sight.may_see(low, high)
            || self.mirror.is_some_and(is_mirrored_in_view)
            || self.may_see_rim(at);
        let is_round_the_back = self.frame.tangent().is_some_and(|tangent| {
            self.ground.turn.is_some()
                && at.footprint.is_round_the_back(tangent, (self.ground.lowest, top), self.slack)
        });
        let reach = (VIEW_CELLS * self.ground.cell.min_element()) as f32 + self.slack;
        self.ground.last.is_none() && Vec2::ZERO.clamp(low.xz(), high.xz()).length() > reach
            || self.detail.frustum_culling && !is_in_view
            || self.horizon.as_ref().is_some_and(|horizon| {
                is_round_the_back
                    || at.footprint.is_steady() && horizon.hides_box(low.xz(), high.xz(), high.y)
            })
    }

    /// The wall under a map's edge reaches far below its node's box.
    fn may_see_rim(&self, at: &Located) -> bool {
        let has_rim =
            |side| self.skirts.has_rim(at.node, side) && self.skirts.faces_eye(at.node, side);
        self.ground.last.is_some() && Side::ALL.into_iter().any(has_rim) && {
            let (foot, top) = at.footprint.true_box(self.ground.base(), at.heights().1);
            self.sight.may_see(foot, top)
        }
    }

    fn sighting(&self, at: &Located) -> Option<Sighting> {
        self.horizon.as_ref().filter(|_| at.footprint.is_steady())?;
        let shares =
            (1 << at.page.node.sample_level()) as f32 / self.ground.extent(at.node).as_vec2();
        Sighting::of(at.outline, (at.low.xz(), at.high.xz()), shares, |u, v| {
            at.footprint.along(u, v)
        })
    }

    fn is_behind_horizon(&self, at: &Located, seen: &Sighting) -> bool {
        let lift = at.page.error + at.page.deepest - self.view.eye.y as f32;
        let tops = at.outline.tops.map(|row| row.map(|top| top.max(self.least_top) + lift));
        self.horizon.as_ref().is_some_and(|horizon| horizon.hides_blocks(seen, &tops))
    }

    /// The tile to light a node with. Asks for its own, if it deserves one and has none.
    fn light(
        &mut self,
        node: Node,
        slot: Option<u32>,
        from: Inherited,
        is_near: bool,
    ) -> Option<TileRef> {
        if !from.wants_tile {
            return from.tile;
        }
        // A node that splits in a window needs a tile too, to light its children's placeholders.
        let is_used = self.allows_fallback || !is_near || node.sample_level() == 0;
        if slot.is_none() && is_used && node.has_page() && node.level < self.ground.root_level {
            self.jobs.push(Job::Tile(node));
        }
        slot.map(|slot| TileRef { slot, node }).or(from.tile)
    }

    /// Draws a node's children. While they are not ready, it keeps the mesh that it last showed.
    fn draw_split(
        &mut self,
        at: &Located,
        from: Inherited,
        last_drawn: Option<(u64, Built)>,
    ) -> bool {
        let start = self.chunks.len();
        let is_ready = self.visit_children(at.node, from);
        let kept = last_drawn.filter(|&(frame, built)| {
            let is_fair = built.lod != PLACEHOLDER && built.error <= STALEST * at.tolerance;
            !is_ready && self.allows_fallback && frame + 1 == self.cache.frame && is_fair
        });
        let Some((_, built)) = kept else { return is_ready };
        for child in self.chunks.drain(start..) {
            self.cache.touch(child.node).last_drawn = None;
        }
        self.draw(at, built, from.tile);
        true
    }

    /// Draws a node as one chunk. With no mesh yet, it keeps its children or gets a placeholder.
    fn draw_whole(
        &mut self,
        at: &Located,
        wanted: (Lod, Recipe),
        from: Inherited,
        sighting: Option<&Sighting>,
    ) -> bool {
        let (best, shrinkage) = (self.best_mesh(at, wanted), self.occluder_shrinkage(at));
        // A node that falls back on its children would hide them, and a placeholder may lie lower.
        if let (Some(horizon), Some(seen)) = (&mut self.horizon, sighting)
            && (best.is_some() || !self.allows_fallback)
            && let Some(shrinkage) = shrinkage
        {
            let error = best.map_or(0.0, |built| built.error).max(at.page.error + at.tolerance);
            horizon.raise(seen, at.outline, -error - shrinkage - self.view.eye.y as f32);
        }
        match best {
            Some(built) => self.draw(at, built, from.tile),
            None if self.allows_fallback && self.has_meshed_child(at.node) => {
                return self.visit_children(at.node, from);
            }
            None => self.placeholder(at, from.tile),
        }
        best.is_some()
    }

    /// How far to lower a node's ground, for what it then hides to be hidden from all within the slack:
    /// Wonka, Wimmer and Schmalstieg, "Visibility Preprocessing with Occluder Fusion" (2000).
    /// `None` if the slack reaches past the samples whose slope is known.
    fn occluder_shrinkage(&self, at: &Located) -> Option<f32> {
        let known = (APRON << at.node.sample_level()) as f64 * self.ground.cell.min_element();
        (f64::from(self.slack) < known)
            .then(|| self.slack * (1.0 + at.page.steepest.powi(2)).sqrt())
    }

    /// The mesh that is nearest to the wanted LOD. Asks for that LOD, if it is another.
    fn best_mesh(&mut self, at: &Located, (lod, recipe): (Lod, Recipe)) -> Option<Built> {
        let meshes = self.cache.touch(at.node).meshes.iter().copied();
        let best = (meshes.filter(|built| built.lod != PLACEHOLDER))
            .min_by_key(|built| built.lod.abs_diff(lod));
        if best.is_none_or(|built| built.lod != lod) {
            self.jobs.push(Job::Mesh(at.node, lod, recipe));
        }
        best
    }

    fn visit_children(&mut self, node: Node, from: Inherited) -> bool {
        let middle = (node.origin() + node.cells() / 2).as_dvec2() * self.ground.cell;
        let nearest =
            self.ground.eye_beside(node, self.view.eye.xz()).cmpge(middle).bitmask() as usize;
        let children = [0, 1, 2, 3].map(|turn| node.child(nearest ^ turn));
        let on_map = children.into_iter().filter(|&child| self.ground.contains(child));
        on_map.fold(true, |is_ready, child| self.visit(child, from) & is_ready)
    }

    fn has_meshed_child(&self, node: Node) -> bool {
        let was_just_drawn = |child: Node| {
            let drawn = self.cache.drawn_in(self.cache.frame - 1, child);
            drawn.is_some_and(|built| built.lod != PLACEHOLDER)
        };
        node.level > 0 && node.children().into_iter().any(was_just_drawn)
    }

    fn placeholder(&mut self, at: &Located, tile: Option<TileRef>) {
        if !self.allows_fallback {
            return;
        }
        let meshes = &self.cache.touch(at.node).meshes;
        let made = meshes.iter().find(|built| built.lod == PLACEHOLDER).copied();
        let built = made.unwrap_or_else(|| {
            let steps = at.page.grid(self.ground, at.node).last.max_element();
            let wanted = if self.ground.is_streamed() {
                STREAMED_PLACEHOLDER_STEPS
            } else {
                PLACEHOLDER_STEPS
            };
            let recipe = Recipe::Regular { spacing: (steps / wanted).max(1) };
            let mesh = Mesh::build(self.ground, at.page, at.node, recipe);
            self.cache.add_mesh(at.node, PLACEHOLDER, at.heights().1 - at.heights().0, mesh)
        });
        self.draw(at, built, tile);
    }

    fn draw(&mut self, at: &Located, built: Built, tile: Option<TileRef>) {
        let Some(tile) = tile else { return };
        self.cache.touch(at.node).last_drawn = Some((self.cache.frame, built));
        if built.error > at.page.error + at.tolerance {
            self.skirts.note_makeshift(at.node, built.error);
        }
        let (low, high) = at.footprint.flat_box(at.heights().0, at.heights().1);
        self.chunks.push(Chunk {
            node: at.node,
            mesh: built.id,
            is_placeholder: built.lod == PLACEHOLDER,
            is_bounded: built.is_envelope(),
            tile,
            anchors: at.footprint.curved.as_ref().map(|curved| curved.anchors.clone()),
            distance: (Vec3::ZERO.clamp(low, high).length() - self.slack).max(0.0),
            true_distance: at.distance,
            seeming_distance: at.seeming_distance(),
            lowest: at.heights().0,
            highest: at.heights().1,
            hole_height: (at.page.has_holes())
                .then(|| at.outline.lowest.midpoint(at.outline.highest)),
            skirts: [false; 4],
            skirt_depth: 0.0,
            rims: [false; 4],
        });
    }
}
