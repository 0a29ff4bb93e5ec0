//! Overlays' lines and dots, cut up by chunk and laid on each one's own samples. So they lie on the
//! ground at every level of detail, and are as finely drawn as it is.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::gpu::{Gpu, MeshPool, PooledDraw, PooledMesh};
use crate::heights::Terrain;
use crate::overlay::Overlay;
use crate::overlay::laid::{Laid, Style};
use crate::render::RenderError;
use crate::terrain::{Chunk, Ground, Node, Selection};

/// In pixels: how far a line may stray, and how near each other dots may be before one stands for all.
const LINE_TOLERANCE: f32 = 0.7;
const DOT_TOLERANCE: f32 = 7.0;
/// The finest tolerance, as a share of the chunk's side.
const FINEST: f32 = 1.0 / 16384.0;
/// A mesh's indices have 16 bits.
const SEGMENTS_A_MESH: usize = (1 << 14) - 1;
const QUAD: [u16; 6] = [0, 1, 2, 2, 1, 3];
/// No more dots or names than these could be told apart on one chunk.
const DOTS_A_CHUNK: usize = 512;
const NAMES_A_CHUNK: usize = 48;
/// Pieces are kept for this many selections after the last that drew them.
const KEPT_FOR: u64 = 16;

crate::vertex! {
    /// One corner of the rectangle round a segment.
    pub struct RouteVertex {
        /// In cells from the chunk's corner, with the height as y.
        from: Vec3 => Float3 as Position,
        to: Vec3 => Float3 as Position[2],
        corner_and_width: Vec2 => Float2 as TexCoord,
        colour: [u8; 4] => Colour as Colour,
    }
}

/// A dot that has a name.
#[derive(Clone, Copy)]
pub struct Named {
    pub number: u32,
    /// In ground space, and its foot in the body's space if the ground is curved.
    pub point: DVec3,
    pub foot: Option<DVec3>,
}

/// All that lies on one chunk.
struct Piece {
    /// Each with its number of indices.
    meshes: Vec<(PooledMesh, u32)>,
    named: Vec<Named>,
    last_drawn: u64,
}

/// A node, the cells between the samples that it is laid on, and the power of two that a pixel is in metres.
type Key = (Node, u32, i32);

pub struct Routes {
    pub laid: Laid,
    pub pool: MeshPool<RouteVertex>,
    /// Each is an instance of its chunk.
    pub draws: Vec<PooledDraw>,
    /// By number.
    pub named: Vec<Named>,
    pieces: FxHashMap<Key, Piece>,
    shown: Option<u64>,
}

impl Routes {
    pub fn new(
        gpu: &Gpu,
        terrain: &Terrain,
        overlays: &[Arc<Overlay>],
    ) -> Result<Self, RenderError> {
        let laid = Laid::new(overlays, terrain).map_err(RenderError::Overlay)?;
        let (draws, named, pieces) = Default::default();
        Ok(Self { laid, pool: MeshPool::new(gpu, 4 << 20), draws, named, pieces, shown: None })
    }

    pub fn update(&mut self, selection: &Selection, ground: &Ground) -> Result<(), RenderError> {
        if self.shown == Some(selection.number) {
            return Ok(());
        }
        let key = |chunk: &Chunk| {
            let side = chunk.node.cells() as f32 * ground.cell.max_element() as f32;
            let pixel =
                (chunk.seeming_distance / selection.scope.view.focal_length).max(side * FINEST);
            let step = selection.pages.surface_of(chunk.node).map_or(0.0, |(step, _)| step);
            (chunk.node, step as u32, pixel.log2().floor() as i32)
        };
        let keys: Vec<Key> = selection.chunks.iter().map(key).collect();
        let missing = Vec::from_iter(keys.iter().filter(|key| !self.pieces.contains_key(key)));
        let cut: Vec<_> =
            missing.par_iter().map(|key| cut(&self.laid, selection, ground, **key)).collect();
        for (&key, (vertices, named)) in missing.into_iter().zip(cut) {
            let add = |vertices: &[RouteVertex]| {
                let firsts = (0..vertices.len() as u16).step_by(4);
                let indices =
                    Vec::from_iter(firsts.flat_map(|first| QUAD.map(|corner| first + corner)));
                Ok((self.pool.add(vertices, &indices)?, indices.len() as u32))
            };
            let meshes =
                vertices.chunks(4 * SEGMENTS_A_MESH).map(add).collect::<crate::gpu::Result<_>>()?;
            self.pieces.insert(key, Piece { meshes, named, last_drawn: 0 });
        }
        self.draws.clear();
        self.named.clear();
        // The furthest first, since there is no depth test between lines.
        for (key, chunk) in keys.iter().zip(0..keys.len() as u32).rev() {
            let Some(piece) = self.pieces.get_mut(key) else { continue };
            piece.last_drawn = selection.number;
            self.draws.extend(
                piece.meshes.iter().map(|(mesh, count)| mesh.draw(0..*count, chunk..chunk + 1)),
            );
            self.named.extend(&piece.named);
        }
        self.named.sort_unstable_by_key(|named| named.number);
        let stale =
            self.pieces.extract_if(|_, piece| piece.last_drawn + KEPT_FOR < selection.number);
        stale.flat_map(|(_, piece)| piece.meshes).for_each(|(mesh, _)| self.pool.remove(mesh));
        self.shown = Some(selection.number);
        Ok(())
    }
}

fn cut(
    laid: &Laid,
    selection: &Selection,
    ground: &Ground,
    (node, _, power): Key,
) -> (Vec<RouteVertex>, Vec<Named>) {
    let (mut vertices, mut named, pixel) = (Vec::new(), Vec::new(), (power as f32).exp2());
    let Some((step, height_at)) = selection.pages.surface_of(node) else {
        return (vertices, named);
    };
    let (cell, origin, extent) = (
        ground.terrain.source().cell_size(),
        node.origin().as_dvec2(),
        ground.extent(node).as_dvec2(),
    );
    let rectangle = [origin * cell, (origin + extent) * cell];
    let in_source = |pixels: f32| f64::from(pixels * pixel) * (cell / ground.cell).min_element();
    let mut add = |from: Vec3, to: Vec3, Style { colour: [red, green, blue], width }: Style| {
        let corner = |corner: f32| RouteVertex {
            from,
            to,
            corner_and_width: Vec2::new(corner, width),
            colour: [red, green, blue, 255],
        };
        vertices.extend([0.0, 1.0, 2.0, 3.0].map(corner));
    };
    let mut points = Vec::new();
    laid.lines.visit(rectangle, in_source(LINE_TOLERANCE), &mut |ends, style| {
        let Some([from, to]) = clipped(ends.map(|end| end / cell - origin), extent) else { return };
        points.splice(
            ..,
            crossings(from / step, to / step).map(|share| {
                let place = from.lerp(to, share);
                place.extend(height_at(place).unwrap_or(f32::NAN)).xzy()
            }),
        );
        for run in points.split(|point| point.is_nan()).filter(|run| run.len() > 1) {
            simplify(run, LINE_TOLERANCE * pixel, &mut |from, to| {
                add(from, to, laid.line_styles[style as usize])
            });
        }
    });
    let dots_within = |doublings: i32| {
        let (mut dots, tolerance) = (Vec::new(), in_source(DOT_TOLERANCE * 2_f32.powi(doublings)));
        laid.dots.visit(rectangle, tolerance, &mut |[point, _], number| {
            dots.extend(
                clipped([point / cell - origin; 2], extent)
                    .map(|[place, _]| (point, place, number)),
            );
        });
        dots
    };
    for (point, place, number) in
        (0..).map(dots_within).find(|it| it.len() <= DOTS_A_CHUNK).unwrap_or_default()
    {
        let (Some(height), (name, style)) = (height_at(place), laid.mark(number)) else { continue };
        add(place.extend(height).xzy(), place.extend(height).xzy(), style);
        let point = (point / cell * ground.cell).extend(height.into()).xzy();
        named.extend((!name.is_empty()).then_some(Named { number, point, foot: None }));
    }
    named.sort_unstable_by_key(|named| named.number);
    named.truncate(NAMES_A_CHUNK);
    named.iter_mut().for_each(|it| {
        it.foot = ground.terrain.curve().and_then(|chart| chart.foot(it.point.xz()))
    });
    (vertices, named)
}

/// The part of a segment between the origin and a corner, by Liang and Barsky's method.
fn clipped([from, to]: [DVec2; 2], extent: DVec2) -> Option<[Vec2; 2]> {
    let (mut start, mut end, way) = (0.0_f64, 1.0_f64, to - from);
    for axis in 0..2 {
        if way[axis] != 0.0 {
            let [a, b] = [0.0, extent[axis]].map(|edge| (edge - from[axis]) / way[axis]);
            (start, end) = (start.max(a.min(b)), end.min(a.max(b)));
        } else if !(0.0..=extent[axis]).contains(&from[axis]) {
            return None;
        }
    }
    (start <= end).then(|| {
        [start, end].map(|share| (from + way * share).clamp(DVec2::ZERO, extent).as_vec2())
    })
}

/// The shares of a segment at its ends and where it crosses the edge of a triangle, in order. Edges lie
/// where the column, the row or their sum is whole.
fn crossings(from: Vec2, to: Vec2) -> impl Iterator<Item = f32> {
    let mut shares = vec![0.0, 1.0];
    for (start, end) in [(from.x, to.x), (from.y, to.y), (from.element_sum(), to.element_sum())] {
        let lines = start.min(end) as i32 + 1..start.max(end).ceil() as i32;
        shares.extend(lines.map(|line| (line as f32 - start) / (end - start)));
    }
    shares.sort_unstable_by(f32::total_cmp);
    shares.into_iter()
}

/// Douglas and Peucker's method, for the heights along a straight line.
fn simplify(points: &[Vec3], tolerance: f32, segment: &mut impl FnMut(Vec3, Vec3)) {
    let (first, last) = (points[0], points[points.len() - 1]);
    let rise = (last.y - first.y) / first.xz().distance(last.xz()).max(f32::MIN_POSITIVE);
    let error = |index: usize| {
        (points[index].y - first.y - rise * points[index].xz().distance(first.xz())).abs()
    };
    match (1..points.len() - 1).max_by(|&a, &b| error(a).total_cmp(&error(b))) {
        Some(worst) if error(worst) > tolerance => {
            simplify(&points[..=worst], tolerance, segment);
            simplify(&points[worst..], tolerance, segment);
        }
        _ => segment(first, last),
    }
}
