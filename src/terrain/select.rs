//! One walk down the quadtree, front to back: what to draw, and what is still to be built.

use std::sync::Arc;

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

use super::Detail;
use super::cache::{Built, Cache, EVERY_SAMPLE, Grade, MeshId, STAND_IN};
use super::ground::{Ground, VIEW_CELLS};
use super::horizon::{Horizon, Sighting};
use super::jobs::Job;
use super::mesh::{Mesh, Recipe};
use super::node::{Node, PAGE_STEPS, Side};
use super::outline::Outline;
use super::page::Page;
use super::view::{Frustum, View};

/// The most pixels that one texel of lighting may span.
const PIXELS_PER_TEXEL: f32 = 2.0;
/// A node is split when it is nearer than this many of its sides. The upper end bounds the number
/// of pages in view on very large screens.
const SPLIT_DISTANCES: (f32, f32) = (2.0, 7.0);
/// A coarse page serves while it lies within this share of the tolerance of the true surface.
const PAGE_SHARE: f32 = 0.7;
/// Tolerances are powers of two to this fineness. More means fewer triangles but more meshing.
const GRADES_PER_DOUBLING: f32 = 2.0;
/// In cells. Below this, only rounding is left to chase.
const FINEST_TOLERANCE: f32 = 1.0 / 2048.0;
/// Cells along a stand-in's side.
const STAND_IN_STEPS: i32 = 8;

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
    pub tile: TileRef,
    /// From the eye to its nearest point, in metres.
    pub distance: f32,
    pub lowest: f32,
    pub highest: f32,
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

pub struct Walk<'a> {
    ground: &'a Ground,
    cache: &'a mut Cache,
    view: &'a View,
    detail: &'a Detail,
    frustum: Frustum,
    horizon: Option<Horizon>,
    split_distance: f32,
    /// Whether to draw something coarser where a mesh is missing.
    makes_do: bool,
    chunks: Vec<Chunk>,
    jobs: Vec<Job>,
}

/// A node is split when it is nearer than this many of its sides.
fn split_distance(focal_length: f32) -> f32 {
    (focal_length / (PAGE_STEPS as f32 * PIXELS_PER_TEXEL))
        .clamp(SPLIT_DISTANCES.0, SPLIT_DISTANCES.1)
}

impl<'a> Walk<'a> {
    pub fn run(
        ground: &'a Ground,
        cache: &'a mut Cache,
        view: &'a View,
        detail: &'a Detail,
        makes_do: bool,
    ) -> (Vec<Chunk>, Vec<Job>) {
        let mut walk = Self {
            ground,
            cache,
            view,
            detail,
            frustum: Frustum::of(view.to_clip),
            horizon: detail.occlusion_culling.then(Horizon::new),
            split_distance: split_distance(view.focal_length),
            makes_do,
            chunks: Vec::new(),
            jobs: Vec::new(),
        };
        for root in ground.roots((view.eye.xz() / ground.cell).as_i64vec2()) {
            walk.visit(root, Inherited { page: None, tile: None, wants_tile: true });
        }
        walk.hang_skirts();
        (walk.chunks, walk.jobs)
    }

    /// A node's box relative to the eye.
    fn bounds(&self, node: Node, outline: &Outline, error: f32) -> (Vec3, Vec3) {
        let corner = |cell: DVec2, height: f32| {
            let place = cell * self.ground.cell;
            (glam::DVec3::new(place.x, height.into(), place.y) - self.view.eye).as_vec3()
        };
        let (first, last) = (node.origin(), node.origin() + self.ground.extent(node));
        (
            corner(first.as_dvec2(), outline.lowest - error),
            corner(last.as_dvec2(), outline.highest + error),
        )
    }

    fn tolerance_at(&self, distance: f32) -> f32 {
        self.detail.pixel_error * distance / self.view.focal_length
    }

    /// Returns false if some of the node is drawn by a stand-in, or not at all.
    fn visit(&mut self, node: Node, mut from: Inherited) -> bool {
        if !node.has_page()
            && self.cache.touch(node).loaded.is_none()
            && let Some((page, _)) = from.page
        {
            self.cache.add_page(node, page.clone(), Outline::of(page.grid(self.ground, node)));
        }
        let entry = self.cache.touch(node);
        let (loaded, tile, was_drawn) = (entry.loaded.clone(), entry.tile, entry.last_drawn);
        let Some((page, outline)) =
            loaded.as_ref().map(|(page, outline)| (page, &**outline)).or(from.page)
        else {
            self.jobs.push(Job::Page(node));
            return false;
        };

        let (low, high) = self.bounds(node, outline, page.error);
        let distance = Vec3::ZERO.clamp(low, high).length();
        // The drawn surface may stand this far out of the true one's box.
        let slack = Vec3::Y * self.tolerance_at(distance);
        if self.is_out_of_sight(low - slack, high + slack) {
            return true;
        }
        let chunk = Chunk {
            node,
            mesh: 0,
            tile: TileRef { slot: 0, node },
            distance,
            lowest: outline.lowest - page.error,
            highest: outline.highest + page.error,
            skirts: [false; 4],
            skirt_depth: 0.0,
            rims: [false; 4],
        };
        if loaded.is_none() {
            self.jobs.push(Job::Page(node));
            self.stand_in(chunk, page, from.tile);
            return false;
        }

        let side = node.cells() as f32 * self.ground.cell.max_element() as f32;
        let is_near = distance < self.split_distance * side;
        let is_too_coarse = page.error > self.tolerance_at(distance) * PAGE_SHARE;
        let splits = node.level > 0 && (is_near || is_too_coarse);
        let step = (self.ground.cell * f64::from(1 << page.node.sample_level())).as_vec2();
        let sighting = (self.horizon.as_ref())
            .filter(|_| !splits)
            .and_then(|_| Sighting::of(outline, low.xz(), high.xz(), step));
        if let (Some(horizon), Some(seen)) = (&self.horizon, &sighting)
            && horizon.hides_blocks(seen, outline, page.error - self.view.eye.y as f32)
        {
            return true;
        }

        // A node that splits in a window needs a tile too, to light its children's stand-ins.
        let needs_tile = node.has_page()
            && from.wants_tile
            && (self.makes_do || !is_near || node.sample_level() == 0);
        match tile.filter(|_| from.wants_tile) {
            Some(slot) => from.tile = Some(TileRef { slot, node }),
            None if needs_tile || from.tile.is_none() && node.level == self.ground.root_level => {
                self.jobs.push(Job::Tile(node));
            }
            None => {}
        }
        let passed_on = Inherited {
            page: Some((page, outline)),
            tile: from.tile,
            wants_tile: from.wants_tile && is_near,
        };
        let just_drawn =
            was_drawn.filter(|&(frame, _)| frame + 1 == self.cache.frame && self.makes_do);

        if splits {
            let start = self.chunks.len();
            let is_ready = self.visit_children(node, passed_on);
            let Some((_, built)) = just_drawn.filter(|_| !is_ready) else { return is_ready };
            for child in self.chunks.split_off(start) {
                self.cache.touch(child.node).last_drawn = None;
            }
            self.draw(chunk, built, from.tile);
            return true;
        }

        let (grade, recipe) = self.recipe(distance);
        let meshes = &self.cache.touch(node).meshes;
        let best = meshes
            .iter()
            .filter(|built| built.grade != STAND_IN)
            .min_by_key(|built| built.grade.abs_diff(grade))
            .copied();
        if best.is_none_or(|built| built.grade != grade) {
            self.jobs.push(Job::Mesh(node, grade, recipe));
        }
        if let (Some(horizon), Some(seen)) = (&mut self.horizon, &sighting) {
            let error = best.map_or(0.0, |built| built.error).max(page.error + slack.y);
            // Deferred for a node that falls back on its children, which it would hide.
            if best.is_some() || !self.makes_do {
                horizon.raise(seen, outline, -error - self.view.eye.y as f32);
            }
        }
        match best {
            Some(built) => self.draw(chunk, built, from.tile),
            None if self.makes_do && self.has_meshed_child(node) => {
                return self.visit_children(node, passed_on);
            }
            None => {
                self.stand_in(chunk, page, from.tile);
            }
        }
        best.is_some()
    }

    fn is_out_of_sight(&self, low: Vec3, high: Vec3) -> bool {
        let reach = (VIEW_CELLS * self.ground.cell.min_element()) as f32;
        self.ground.last.is_none() && Vec2::ZERO.clamp(low.xz(), high.xz()).length() > reach
            || self.detail.frustum_culling && !self.frustum.may_see(low, high)
            || self
                .horizon
                .as_ref()
                .is_some_and(|horizon| horizon.hides_box(low.xz(), high.xz(), high.y))
    }

    fn visit_children(&mut self, node: Node, from: Inherited) -> bool {
        let middle = (node.origin() + node.cells() / 2).as_dvec2() * self.ground.cell;
        let nearest = self.view.eye.xz().cmpge(middle).bitmask() as usize;
        let children = [0, 1, 2, 3].map(|turn| node.child(nearest ^ turn));
        let on_map = children.into_iter().filter(|&child| self.ground.contains(child));
        on_map.fold(true, |is_ready, child| self.visit(child, from) & is_ready)
    }

    fn has_meshed_child(&self, node: Node) -> bool {
        let was_just_drawn = |child: &Node| {
            let drawn = self.cache.entries.get(child).and_then(|entry| entry.last_drawn);
            drawn.is_some_and(|(frame, built)| {
                frame + 1 == self.cache.frame && built.grade != STAND_IN
            })
        };
        node.level > 0 && node.children().iter().any(was_just_drawn)
    }

    fn recipe(&self, distance: f32) -> (Grade, Recipe) {
        if self.detail.pixel_error == 0.0 || !self.detail.adaptive_meshes {
            return (EVERY_SAMPLE, Recipe::Regular { spacing: 1 });
        }
        let cell = self.ground.cell.min_element() as f32;
        let wanted = (self.tolerance_at(distance) / cell).max(FINEST_TOLERANCE);
        let grade = (wanted.log2() * GRADES_PER_DOUBLING).floor();
        let tolerance = (grade / GRADES_PER_DOUBLING).exp2() * cell;
        (grade as Grade, Recipe::Adaptive { tolerance, thinned: self.detail.thinning })
    }

    /// `page` may be an ancestor's.
    fn stand_in(&mut self, chunk: Chunk, page: &Page, tile: Option<TileRef>) {
        if self.makes_do {
            let node = chunk.node;
            let made =
                self.cache.touch(node).meshes.iter().find(|built| built.grade == STAND_IN).copied();
            let built = made.unwrap_or_else(|| {
                let spacing =
                    (page.grid(self.ground, node).last.max_element() / STAND_IN_STEPS).max(1);
                let mesh = Mesh::build(self.ground, page, node, Recipe::Regular { spacing });
                self.cache.add_mesh(node, STAND_IN, (chunk.highest - chunk.lowest) / 2.0, mesh)
            });
            self.draw(chunk, built, tile);
        }
    }

    fn draw(&mut self, chunk: Chunk, built: Built, tile: Option<TileRef>) {
        if let Some(tile) = tile {
            self.cache.touch(chunk.node).last_drawn = Some((self.cache.frame, built));
            self.chunks.push(Chunk { mesh: built.id, tile, skirt_depth: built.error, ..chunk });
        }
    }

    /// A crack shows only where the further chunk's edge stands above the nearer one's. So a
    /// skirt is needed only on a side that faces the eye, and only if the two meshes differ.
    fn hang_skirts(&mut self) {
        let drawn = |node: Node| {
            let (frame, built) = self.cache.entries.get(&node)?.last_drawn?;
            (frame == self.cache.frame).then_some(built)
        };
        let eye = self.view.eye.xz() / self.ground.cell;
        for chunk in &mut self.chunks {
            let (node, own_error) = (chunk.node, chunk.skirt_depth);
            let own_grade = drawn(node).map(|built| built.grade).filter(|&grade| grade != STAND_IN);
            let (first, last) =
                (node.origin().as_dvec2(), (node.origin() + self.ground.extent(node)).as_dvec2());
            let faces_eye = [eye.y < first.y, eye.x > last.x, eye.y > last.y, eye.x < first.x];
            // A finer neighbour is not looked up. It is nearer, so its error is smaller.
            let mut other_error = own_error;
            for side in Side::ALL.into_iter().filter(|&side| faces_eye[side as usize]) {
                let beside = node.neighbour(side);
                if !self.ground.contains(beside) {
                    chunk.rims[side as usize] = true;
                } else if !self.detail.skirt_culling
                    || own_grade.is_none()
                    || drawn(beside).map(|built| built.grade) != own_grade
                {
                    chunk.skirts[side as usize] = true;
                    let coarser = std::iter::successors(Some(beside), |node| Some(node.parent()))
                        .take(4)
                        .find_map(drawn);
                    other_error = other_error.max(coarser.map_or(0.0, |built| built.error));
                }
            }
            // Even exact meshes of two sizes can leave pinholes, which a pixel's depth covers.
            chunk.skirt_depth = own_error + other_error + chunk.distance / self.view.focal_length;
        }
    }
}
