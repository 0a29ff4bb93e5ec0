//! Which species, if any, a square of the ground holds, and how tall it is in true-scale metres.

use super::Species;
use crate::heights::Water;

/// Broadleaves end about this far below the tree line.
const CONIFER_BELT: f32 = 920.0;
/// Dwarf shrubs go this far above it.
const SHRUB_BELT: f32 = 250.0;
/// Water that is faster than this many metres a second runs between boulders.
const TORRENT: f32 = 1.4;

/// What a place is like. Heights are true-scale metres.
pub(super) struct Habitat {
    /// From 0 to 1: the share that is forest, the share that could be, and how much of a desert it is.
    pub forest: f32,
    pub fertility: f32,
    pub aridity: f32,
    /// Its [`Water::nearness`].
    pub waterside: f32,
    /// The speed of that water, in metres a second.
    pub current: f32,
    /// Below 0 the land round about is open.
    pub woodland: f32,
    pub slope: f32,
    pub below_tree_line: f32,
    pub is_under_snow: bool,
    pub is_under_water: bool,
    pub is_airless: bool,
}

/// The random numbers that belong to a square, from 0 to 1.
pub(super) struct Lots {
    pub luck: f32,
    pub size: f32,
    pub leaning: f32,
}

impl Habitat {
    /// From 0 to 1: how much of the ground is bare, for cold or for drought.
    fn barrenness(&self) -> f32 {
        (-self.below_tree_line / 500.0).clamp(0.0, 1.0).max(0.4 * self.aridity)
    }

    /// `stand` is smooth noise from about -1 to 1, which keeps each species together.
    pub fn tree(&self, lots: Lots, stand: impl Fn() -> f32) -> Option<(Species, f32)> {
        // A few trees stray into the open, in loose groups, wherever a forest could grow.
        let is_stray = || {
            lots.luck < 0.06 * self.fertility
                && lots.luck < self.fertility * (0.003 + 0.2 * stand().powi(4))
        };
        if lots.luck < self.forest * self.forest * 0.9 || is_stray() {
            let lowness = self.below_tree_line - CONIFER_BELT + 900.0 * (lots.leaning - 0.5);
            // Pines and birches are the first onto poor and open ground.
            let is_pioneer = stand() + 0.5 * (lots.luck - self.forest) + 2.0 * self.aridity > 0.05;
            return Some(match (lowness > self.woodland * 900.0, is_pioneer) {
                (true, false) => (Species::Oak, 9.0 + 8.0 * lots.size),
                (true, true) => (Species::Birch, 9.0 + 8.0 * lots.size),
                (false, false) => (Species::Spruce, 11.0 + 12.0 * lots.size),
                (false, true) => (Species::Pine, 11.0 + 12.0 * lots.size),
            });
        }
        if self.waterside > Water::GRAVEL_ENDS && lots.luck < 0.2 * (self.current - TORRENT) {
            return Some((Species::Boulder, 0.7 + 1.6 * lots.size.powi(2)));
        }
        let is_bare = !self.is_under_snow && !self.is_under_water && self.slope < 0.7;
        (is_bare && 1.0 - lots.luck < 0.006 + (0.06 + 0.3 * self.barrenness()) * self.slope)
            .then(|| (Species::Boulder, 0.5 + 2.4 * lots.size.powi(4)))
    }

    /// `clump` is like a tree's `stand`, but smaller.
    pub fn undergrowth(&self, Lots { luck, size, .. }: Lots, clump: f32) -> Option<(Species, f32)> {
        if self.is_under_snow || self.is_under_water || self.slope > 0.8 {
            return None;
        }
        let (thick, thin) =
            ((0.5 + 1.6 * clump).clamp(0.0, 1.0), (0.3 - 1.6 * clump).clamp(0.0, 1.0));
        let shade = (2.0 * self.forest - 0.8).clamp(0.0, 1.0);
        let edge = 4.0 * self.forest * (1.0 - self.forest);
        let alive =
            f32::from(!self.is_airless) * (1.0 + self.below_tree_line / SHRUB_BELT).clamp(0.0, 1.0);
        let barren = self.barrenness();
        // A bank is stony by the water, and thick with bushes behind that.
        let shingle = ((self.waterside - Water::GRAVEL_ENDS) * 6.0).clamp(0.0, 1.0);
        let (alive, damp) = (alive * (1.0 - shingle), self.waterside.powi(3));
        let scrub = thin * (0.05 * shade + 0.1 * edge + 0.014 + 0.12 * barren + 0.8 * damp)
            + 0.04 * self.aridity;
        let stony = (0.012 + 0.2 * shingle + 0.05 * self.slope + barren * (0.2 + 1.3 * self.slope))
            * (0.3 + thick);
        let chances = [
            (Species::Stones, stony, 0.1 + 0.4 * size.powi(3)),
            (
                Species::Shrub,
                alive * scrub,
                (0.7 + 1.7 * size * size) * (1.0 - 0.5 * barren * (1.0 - self.aridity)),
            ),
            (Species::Fern, 0.5 * shade * thick, 0.45 + 0.45 * size),
            (Species::Sapling, 0.012 * (shade + edge), 0.9 + 1.5 * size),
            (Species::Log, 0.008 * shade, 1.0 + 1.4 * size),
        ];
        let mut left = luck;
        chances.into_iter().find_map(|(species, chance, height)| {
            left -= chance;
            (left < 0.0).then_some((species, height))
        })
    }
}
