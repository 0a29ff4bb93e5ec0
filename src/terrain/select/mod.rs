//! One walk down the quadtree, front to back: what to draw, and what is still to be built.

mod fineness;
mod skirts;

use std::sync::Arc;

use glam::{DVec3, I64Vec2, Vec2, Vec3, Vec3Swizzles};

use super::Detail;
use super::cache::{Built, Cache, Entry, MeshId, STAND_IN};
use super::ground::{Ground, VIEW_CELLS};
use super::horizon::{Horizon, Sighting};
use super::jobs::Job;
use super::mesh::{Mesh, Recipe};
use super::node::{Node, Side};
use super::outline::Outline;
use super::page::Page;
use super::view::{Frustum, View};
use fineness::Fineness;
use skirts::Skirts;

/// Cells along a stand-in's side.
const STAND_IN_STEPS: i32 = 8;
/// A mesh stays up while its children are built, unless it is this many times too coarse.
const STALEST: f32 = 8.0;

/// Where a chunk's lighting is.
#[derive(Clone, Copy, Debug)]
pub struct TileRef {
    pub slot: u32,
    pub node: Node,
}

/// One chunk to draw.
#[derive(Clone, Copy, Debug)]
pub struct Chunk {
    pub node: Node,
    pub mesh: MeshId,
    /// Whether that mesh is a few triangles, shown until a real one is ready.
    pub is_stand_in: bool,
    pub tile: TileRef,
    /// From the eye to its nearest point, in metres.
    pub distance: f32,
    pub lowest: f32,
    /// Its middle height, if it may have holes.
    pub hole_height: Option<f32>,
    /// The sides that need their skirt, and how far it must hang.
    pub skirts: [bool; 4],
    pub skirt_depth: f32,
    /// The sides that are the map's edge and face the eye.
    pub rims: [bool; 4],
}

/// What a node takes over from its ancestors.
#[derive(Clone, Copy)]
struct Inherited<'a> {
    page: Option<(&'a Arc<Page>, &'a Outline)>,
    tile: Option<TileRef>,
    /// Whether the node is near enough to deserve lighting of its own.
    wants_tile: bool,
}

/// A node as it stands to the eye. Until it is loaded, the page and outline are its parent's.
struct Located<'a> {
    node: Node,
    page: &'a Page,
    outline: &'a Outline,
    /// Its box, relative to the eye.
    low: Vec3,
    high: Vec3,
    distance: f32,
    /// How far its mesh may lie from the true surface, in metres.
    tolerance: f32,
}

pub struct Walk<'a> {
    ground: &'a Ground,
    cache: &'a mut Cache,
    view: &'a View,
    detail: &'a Detail,
    /// A chunk's water is drawn with it, so it is in sight if its water is.
    water_level: f32,
    fineness: Fineness,
    frustum: Frustum,
    horizon: Option<Horizon>,
    skirts: Skirts<'a>,
    /// Whether to draw something coarser where a mesh is missing.
    makes_do: bool,
    chunks: Vec<Chunk>,
    jobs: Vec<Job>,
}

impl<'a> Walk<'a> {
    pub fn run(
        ground: &'a Ground,
        cache: &'a mut Cache,
        view: &'a View,
        detail: &'a Detail,
        water_level: f32,
        makes_do: bool,
    ) -> (Vec<Chunk>, Vec<Job>) {
        let mut walk = Self {
            ground,
            cache,
            view,
            detail,
            water_level,
            fineness: Fineness::new(ground, view, detail),
            frustum: Frustum::of(view.to_clip),
            horizon: detail.occlusion_culling.then(Horizon::new),
            skirts: Skirts::new(ground, view, detail),
            makes_do,
            chunks: Vec::new(),
            jobs: Vec::new(),
        };
        for root in ground.roots((view.eye.xz() / ground.cell).floor().as_i64vec2()) {
            walk.visit(root, Inherited { page: None, tile: None, wants_tile: true });
        }
        walk.chunks.iter_mut().for_each(|chunk| walk.skirts.hang(chunk, walk.cache));
        (walk.chunks, walk.jobs)
    }

    /// Returns false if some of the node is drawn by a stand-in, or not at all.
    fn visit(&mut self, node: Node, from: Inherited) -> bool {
        let entry = self.entry(node, from);
        let (loaded, slot, last_drawn) = (entry.loaded.clone(), entry.tile, entry.last_drawn);
        let own = loaded.as_ref().map(|(page, outline)| (page, &**outline));
        let Some((page, outline)) = own.or(from.page) else {
            self.jobs.push(Job::Page(node));
            return false;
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
            self.stand_in(&at, from.tile);
            return false;
        }
        let is_near = self.fineness.is_near(&at);
        let splits = node.level > 0 && (is_near || self.fineness.is_page_too_coarse(&at));
        let sighting = if splits { None } else { self.sight(&at) };
        if sighting.as_ref().is_some_and(|seen| self.is_behind_horizon(&at, seen)) {
            return true;
        }

        let passed_on = Inherited {
            page: own,
            tile: self.light(node, slot, from, is_near),
            wants_tile: from.wants_tile && is_near,
        };
        if splits {
            self.draw_split(&at, passed_on, last_drawn)
        } else {
            self.draw_whole(&at, passed_on, sighting.as_ref())
        }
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

    fn locate<'p>(&self, node: Node, page: &'p Page, outline: &'p Outline) -> Located<'p> {
        let corner = |cell: I64Vec2, height: f32| {
            let place = cell.as_dvec2() * self.ground.cell;
            (DVec3::new(place.x, height.into(), place.y) - self.view.eye).as_vec3()
        };
        let low = corner(node.origin(), outline.lowest - page.error);
        let high = corner(node.origin() + self.ground.extent(node), outline.highest + page.error);
        let nearest = Vec3::ZERO.clamp(low, high);
        let (distance, tolerance) = (nearest.length(), self.fineness.tolerance_at(nearest));
        Located { node, page, outline, low, high, distance, tolerance }
    }

    fn is_out_of_sight(&self, at: &Located) -> bool {
        // The drawn surface may stand a little out of the true one's box.
        let (low, high) = (at.low - Vec3::Y * at.tolerance, at.high + Vec3::Y * at.tolerance);
        let water = self.water_level - self.view.eye.y as f32;
        let high = high.with_y(high.y.max(water));
        let is_in_view = self.frustum.may_see(low, high)
            || self.detail.reflections && self.frustum.may_see_reflected(low, high, water)
            || self.may_see_rim(at);
        let reach = (VIEW_CELLS * self.ground.cell.min_element()) as f32;
        self.ground.last.is_none() && Vec2::ZERO.clamp(low.xz(), high.xz()).length() > reach
            || self.detail.frustum_culling && !is_in_view
            || (self.horizon.as_ref())
                .is_some_and(|horizon| horizon.hides_box(low.xz(), high.xz(), high.y))
    }

    /// The wall under a map's edge reaches far below its node's box.
    fn may_see_rim(&self, at: &Located) -> bool {
        let Some(last) = self.ground.last else { return false };
        let has_rim = |side: Side| {
            self.skirts.faces_eye(at.node, side) && !self.ground.contains(at.node.neighbour(side))
        };
        let below_any_wall =
            f64::from(self.ground.lowest) - (last.as_dvec2() * self.ground.cell).max_element();
        let foot = at.low.with_y((below_any_wall - self.view.eye.y) as f32);
        self.frustum.may_see(foot, at.high) && Side::ALL.into_iter().any(has_rim)
    }

    fn sight(&self, at: &Located) -> Option<Sighting> {
        self.horizon.as_ref()?;
        let step = self.ground.cell * f64::from(1 << at.page.node.sample_level());
        Sighting::of(at.outline, at.low.xz(), at.high.xz(), step.as_vec2())
    }

    fn is_behind_horizon(&self, at: &Located, seen: &Sighting) -> bool {
        let lift = at.page.error - self.view.eye.y as f32;
        let tops = at.outline.tops.map(|row| row.map(|top| top.max(self.water_level) + lift));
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
        // A node that splits in a window needs a tile too, to light its children's stand-ins.
        let is_used = self.makes_do || !is_near || node.sample_level() == 0;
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
            let is_fair = built.grade != STAND_IN && built.error <= STALEST * at.tolerance;
            !is_ready && self.makes_do && frame + 1 == self.cache.frame && is_fair
        });
        let Some((_, built)) = kept else { return is_ready };
        for child in self.chunks.drain(start..) {
            self.cache.touch(child.node).last_drawn = None;
        }
        self.draw(at, built, from.tile);
        true
    }

    /// Draws a node as one chunk. With no mesh yet, it keeps its children or gets a stand-in.
    fn draw_whole(&mut self, at: &Located, from: Inherited, sighting: Option<&Sighting>) -> bool {
        let best = self.best_mesh(at);
        // A node that falls back on its children would hide them, and a stand-in may lie lower.
        if let (Some(horizon), Some(seen)) = (&mut self.horizon, sighting)
            && (best.is_some() || !self.makes_do)
        {
            let error = best.map_or(0.0, |built| built.error).max(at.page.error + at.tolerance);
            horizon.raise(seen, at.outline, -error - self.view.eye.y as f32);
        }
        match best {
            Some(built) => self.draw(at, built, from.tile),
            None if self.makes_do && self.has_meshed_child(at.node) => {
                return self.visit_children(at.node, from);
            }
            None => self.stand_in(at, from.tile),
        }
        best.is_some()
    }

    /// The mesh that is nearest to the wanted grade. Asks for that grade, if it is another.
    fn best_mesh(&mut self, at: &Located) -> Option<Built> {
        let (grade, recipe) = self.fineness.recipe(at);
        let meshes = self.cache.touch(at.node).meshes.iter().copied();
        let best = (meshes.filter(|built| built.grade != STAND_IN))
            .min_by_key(|built| built.grade.abs_diff(grade));
        if best.is_none_or(|built| built.grade != grade) {
            self.jobs.push(Job::Mesh(at.node, grade, recipe));
        }
        best
    }

    fn visit_children(&mut self, node: Node, from: Inherited) -> bool {
        let middle = (node.origin() + node.cells() / 2).as_dvec2() * self.ground.cell;
        let nearest = self.view.eye.xz().cmpge(middle).bitmask() as usize;
        let children = [0, 1, 2, 3].map(|turn| node.child(nearest ^ turn));
        let on_map = children.into_iter().filter(|&child| self.ground.contains(child));
        on_map.fold(true, |is_ready, child| self.visit(child, from) & is_ready)
    }

    fn has_meshed_child(&self, node: Node) -> bool {
        let was_just_drawn = |child: Node| {
            let drawn = self.cache.drawn_in(self.cache.frame - 1, child);
            drawn.is_some_and(|built| built.grade != STAND_IN)
        };
        node.level > 0 && node.children().into_iter().any(was_just_drawn)
    }

    fn stand_in(&mut self, at: &Located, tile: Option<TileRef>) {
        if !self.makes_do {
            return;
        }
        let meshes = &self.cache.touch(at.node).meshes;
        let made = meshes.iter().find(|built| built.grade == STAND_IN).copied();
        let built = made.unwrap_or_else(|| {
            let steps = at.page.grid(self.ground, at.node).last.max_element();
            let recipe = Recipe::Regular { spacing: (steps / STAND_IN_STEPS).max(1) };
            let mesh = Mesh::build(self.ground, at.page, at.node, recipe);
            self.cache.add_mesh(at.node, STAND_IN, at.high.y - at.low.y, mesh)
        });
        self.draw(at, built, tile);
    }

    fn draw(&mut self, at: &Located, built: Built, tile: Option<TileRef>) {
        let Some(tile) = tile else { return };
        self.cache.touch(at.node).last_drawn = Some((self.cache.frame, built));
        if built.error > at.page.error + at.tolerance {
            self.skirts.note_makeshift(at.node, built.error);
        }
        self.chunks.push(Chunk {
            node: at.node,
            mesh: built.id,
            is_stand_in: built.grade == STAND_IN,
            tile,
            distance: at.distance,
            lowest: at.outline.lowest - at.page.error,
            hole_height: (at.page.has_holes())
                .then(|| at.outline.lowest.midpoint(at.outline.highest)),
            skirts: [false; 4],
            skirt_depth: 0.0,
            rims: [false; 4],
        });
    }
}
