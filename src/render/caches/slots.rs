//! Shares out one texture among squares of many sizes. The least recently used make way.

use std::hash::Hash;

use etagere::{Allocation, AtlasAllocator, size2};
use glam::UVec2;
use rustc_hash::FxHashMap;

pub struct Slot<T> {
    /// What was last drawn into it.
    pub contents: Option<T>,
    allocation: Allocation,
    last_used: u64,
}

impl<T> Slot<T> {
    /// In texels.
    pub fn corner(&self) -> UVec2 {
        UVec2::from(self.allocation.rectangle.min.to_u32().to_array())
    }
}

/// A key is a name, and the square's side.
pub struct Slots<K, T> {
    space: AtlasAllocator,
    taken: FxHashMap<(K, u32), Slot<T>>,
    round: u64,
}

impl<K: Copy + Eq + Hash, T> Slots<K, T> {
    pub fn new(side: u32) -> Self {
        let space = AtlasAllocator::new(size2(side as i32, side as i32));
        Self { space, taken: FxHashMap::default(), round: 0 }
    }

    /// Gives each key a slot, and lets those that have one keep it if it can. False if they don't fit.
    pub fn reserve(&mut self, keys: &[(K, u32)]) -> bool {
        self.round += 1;
        self.fit_in(keys) || {
            // The free space may be in pieces that are too small.
            self.taken.clear();
            self.space.clear();
            self.fit_in(keys)
        }
    }

    /// # Panics
    /// Unless the key has just been reserved.
    pub fn get(&mut self, key: (K, u32)) -> &mut Slot<T> {
        self.taken.get_mut(&key).expect("the key was reserved")
    }

    fn fit_in(&mut self, keys: &[(K, u32)]) -> bool {
        let mut missing = Vec::new();
        for key in keys {
            match self.taken.get_mut(key) {
                Some(slot) => slot.last_used = self.round,
                None => missing.push(*key),
            }
        }
        let mut idle = None;
        for key @ (_, side) in missing {
            let allocation = loop {
                if let Some(found) = self.space.allocate(size2(side as i32, side as i32)) {
                    break found;
                }
                let oldest = idle.get_or_insert_with(|| self.idle_keys()).pop();
                let Some(slot) = oldest.and_then(|key| self.taken.remove(&key)) else {
                    return false;
                };
                self.space.deallocate(slot.allocation.id);
            };
            self.taken.insert(key, Slot { contents: None, allocation, last_used: self.round });
        }
        true
    }

    /// The longest idle is last.
    fn idle_keys(&self) -> Vec<(K, u32)> {
        let mut idle: Vec<_> =
            self.taken.iter().filter(|(_, slot)| slot.last_used < self.round).collect();
        idle.sort_by_key(|(_, slot)| std::cmp::Reverse(slot.last_used));
        idle.into_iter().map(|(key, _)| *key).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn the_longest_idle_makes_way() {
        let mut slots = Slots::new(64);
        for name in [0, 1, 2, 3, 0, 4] {
            assert!(slots.reserve(&[(name, 32)]));
            slots.get((name, 32)).contents = Some(name);
        }
        assert!(slots.reserve(&[0, 2, 3, 4].map(|name| (name, 32))));
        assert!([0, 2, 3, 4].iter().all(|&name| slots.get((name, 32)).contents == Some(name)));
        assert!(!slots.reserve(&[0, 1, 2, 3, 4].map(|name| (name, 32))));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn no_slot_is_drawn_over_while_it_claims_its_contents(
            rounds in prop::collection::vec(prop::collection::btree_set((0..9u32, 3..6u32), 0..8), 1..30),
        ) {
            let (mut slots, mut texels) = (Slots::new(128), [[(0, 0); 128]; 128]);
            for round in rounds {
                let keys: Vec<_> = round.into_iter().map(|(name, power)| (name, 1 << power)).collect();
                prop_assert!(slots.reserve(&keys));
                for key @ (_, side) in keys {
                    let slot = slots.get(key);
                    let ([x, y], side) = (slot.corner().as_usizevec2().into(), side as usize);
                    let was_drawn = slot.contents.replace(()).is_some();
                    for texel in texels[y..y + side].iter_mut().flat_map(|row| &mut row[x..x + side]) {
                        prop_assert!(std::mem::replace(texel, key) == key || !was_drawn);
                    }
                }
            }
        }
    }
}
