//! Chooses the names and the credits that a picture carries, and where they go.

use glam::{DVec3, UVec2, Vec2, Vec3Swizzles, Vec4Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::RenderOptions;
use super::caches::routes::{Named, Routes};
use super::eye::Eye;
use super::passes::captions::Caption;
use crate::imagery::Imagery;
use crate::terrain::Selection;

/// In pixels of a picture 720 high.
const NAME_HEIGHT: f32 = 15.0;
const CREDIT_HEIGHT: f32 = 13.0;
const DOT_RADIUS: f32 = 5.0;
const MARGIN: f32 = 4.0;
/// Longer texts are cut, in characters.
const LONGEST_NAME: usize = 48;
const LONGEST_CREDITS: usize = 600;
/// A name is shown if the eye can see this many pixels above its dot, all but this share of the way.
const LIFT: f64 = 5.0;
const SAME_GROUND: f64 = 0.01;
/// Rays that one frame may cast to find that out, in a window and otherwise.
const MOST_RAYS: (u32, u32) = (12, 600);
/// After this many names have been tried, only one more is in each patch of the picture of this size.
const FREE_TRIES: u32 = 300;
const PATCH: Vec2 = Vec2::new(48.0, 24.0);
/// A window trusts an answer for this many frames.
const TRUSTED_FOR: u64 = 12;

/// The picture's pixels in one of a picture 720 high. What is drawn in those is never made smaller.
pub fn pixel_scale(size: UVec2) -> f32 {
    (size.y as f32 / 720.0).max(1.0)
}

#[derive(Default)]
pub struct Annotations {
    /// Each with its top left corner.
    pub captions: Vec<(Caption, Vec2)>,
    /// The corners of what is taken.
    taken: Vec<[Vec2; 2]>,
    /// Whether each mark was in sight, and in which frame.
    sightings: FxHashMap<u32, (bool, u64)>,
    frame: u64,
}

impl Annotations {
    /// Starts a frame with its credits, in the bottom right corner.
    pub fn start(&mut self, size: UVec2, options: &RenderOptions) {
        self.captions.clear();
        self.taken.clear();
        self.frame += 1;
        let mut credits: Vec<&str> = Vec::new();
        for credit in options
            .credits
            .iter()
            .map(String::as_str)
            .chain(options.imagery.iter().filter_map(Imagery::credit))
        {
            credits.extend((!credits.contains(&credit)).then_some(credit));
        }
        let (height, margin) =
            ((CREDIT_HEIGHT * pixel_scale(size)) as u32, MARGIN * pixel_scale(size));
        let mut lines: Vec<Caption> = Vec::new();
        for word in shortened(&credits.join(" · "), LONGEST_CREDITS).split_whitespace() {
            let longer =
                lines.last().map(|line| Caption { text: format!("{} {word}", line.text), height });
            match longer.filter(|line| line.size().x as f32 + 2.0 * margin <= size.x as f32) {
                Some(line) => *lines.last_mut().expect("it was made from the last") = line,
                None => lines.push(Caption { text: word.into(), height }),
            }
        }
        for (row, line) in lines.into_iter().rev().enumerate() {
            let corner = size.as_vec2()
                - margin
                - line.size().as_vec2()
                - Vec2::Y * (row as u32 * height) as f32;
            self.taken.push([corner, corner + line.size().as_vec2()]);
            self.captions.push((line, corner));
        }
    }

    /// Adds each name that is in sight and has room, the earliest in its file first. No dot lies below `floor`.
    pub fn add_names(
        &mut self,
        size: UVec2,
        routes: &Routes,
        (eye, selection): (&Eye, &Selection),
        floor: f32,
        wait: bool,
    ) {
        let (scale, mut rays) = (pixel_scale(size), if wait { MOST_RAYS.1 } else { MOST_RAYS.0 });
        let frame = self.frame;
        self.sightings.retain(|_, (_, seen)| !wait && *seen + 10 * TRUSTED_FOR > frame);
        let (mut tries, mut tried) = (0, FxHashSet::default());
        for named in &routes.named {
            let offset = offset_of(named, eye, floor);
            let clip = eye.view.to_clip * offset.as_vec3().extend(1.0);
            let dot = (clip.xy() / clip.w * Vec2::new(0.5, -0.5) + 0.5) * size.as_vec2();
            let round_dot = [dot - DOT_RADIUS * scale, dot + DOT_RADIUS * scale];
            let is_in_picture = clip.xy().abs().max_element() < clip.w;
            let is_tried = is_in_picture
                && (tried.insert((dot / PATCH / scale).as_uvec2()) || tries < FREE_TRIES);
            tries += u32::from(is_tried);
            if !is_tried || !self.has_room(size, round_dot) {
                continue;
            }
            let text = shortened(routes.laid.mark(named.number).0, LONGEST_NAME);
            let caption = Caption { text, height: (NAME_HEIGHT * scale) as u32 };
            let half = caption.size().as_vec2() / 2.0;
            let sides = [Vec2::NEG_Y, Vec2::X, Vec2::NEG_X, Vec2::Y]
                .map(|way| dot + way * (half + DOT_RADIUS * scale));
            let Some(middle) =
                sides.into_iter().find(|&it| self.has_room(size, [it - half, it + half]))
            else {
                continue;
            };
            let known = self.sightings.get(&named.number);
            if rays > 0 && known.is_none_or(|(_, seen)| seen + TRUSTED_FOR < frame) {
                let lift = offset.length() * LIFT * f64::from(scale / eye.view.focal_length);
                let (way, distance) = (offset + DVec3::Y * lift).normalize_and_length();
                let hit = selection.pages.cast_ray(
                    &eye.frame,
                    way,
                    distance * (1.0 - SAME_GROUND),
                    f32::MIN,
                );
                self.sightings.insert(named.number, (hit.is_none(), frame));
                rays -= 1;
            }
            if self.sightings.get(&named.number).is_some_and(|(is_in_sight, _)| *is_in_sight) {
                self.taken.extend([[middle - half, middle + half], round_dot]);
                self.captions.push((caption, middle - half));
            }
        }
    }

    fn has_room(&self, size: UVec2, [low, high]: [Vec2; 2]) -> bool {
        let overlaps = |other: &[Vec2; 2]| (low.cmplt(other[1]) & high.cmpgt(other[0])).all();
        (low.cmpge(Vec2::ZERO) & high.cmple(size.as_vec2())).all()
            && !self.taken.iter().any(overlaps)
    }
}

fn offset_of(named: &Named, eye: &Eye, floor: f32) -> DVec3 {
    let height = named.point.y.max(floor.into());
    match eye.frame.tangent().zip(named.foot) {
        Some((tangent, foot)) => tangent.raised(tangent.seen_foot(foot), height),
        None => named.point.xz().extend(height).xzy() - eye.view.eye,
    }
}

fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}
