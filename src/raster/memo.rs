//! Keeps what was costly to make, within a budget. The least recently used goes first.

use std::hash::Hash;
use std::sync::{Arc, Mutex};

use lru::LruCache;

use super::threads::lock;

/// However large they are, this many are kept: a place may lie where four blocks meet.
const FEWEST: usize = 6;

/// Values with their sizes in bytes.
pub struct Budgeted<K, V> {
    values: LruCache<K, (V, usize)>,
    bytes: usize,
    budget: usize,
}

impl<K: Hash + Eq, V: Clone> Budgeted<K, V> {
    pub fn new(budget: usize) -> Self {
        Self { values: LruCache::unbounded(), bytes: 0, budget }
    }

    pub fn get(&mut self, key: &K) -> Option<V> {
        self.values.get(key).map(|(value, _)| value.clone())
    }

    pub fn put(&mut self, key: K, value: V, bytes: usize) {
        let bytes = bytes + 2 * size_of::<(K, V, [usize; 4])>();
        self.bytes += bytes;
        self.bytes -= self.values.put(key, (value, bytes)).map_or(0, |(_, old)| old);
        while self.bytes > self.budget && self.values.len() > FEWEST {
            self.bytes -= self.values.pop_lru().map_or(0, |(_, (_, old))| old);
        }
    }
}

/// Locked while its value is being made.
type Slot<V> = Arc<Mutex<Option<Arc<V>>>>;

/// Makes each value once, however many threads ask for it at a time.
pub struct Memo<K, V> {
    slots: Mutex<Budgeted<K, Slot<V>>>,
    bytes_of: fn(&V) -> usize,
}

impl<K: Hash + Eq + Copy, V> Memo<K, V> {
    pub fn new(budget: usize, bytes_of: fn(&V) -> usize) -> Self {
        Self { slots: Mutex::new(Budgeted::new(budget)), bytes_of }
    }

    /// A failure isn't kept.
    pub fn get<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<Arc<V>, E> {
        let mut slots = lock(&self.slots);
        let slot = slots.get(&key).unwrap_or_else(|| {
            let slot = Slot::default();
            slots.put(key, slot.clone(), 0);
            slot
        });
        drop(slots);
        let mut value = lock(&slot);
        if let Some(made) = &*value {
            return Ok(made.clone());
        }
        let made = value.insert(Arc::new(make()?));
        lock(&self.slots).put(key, slot.clone(), (self.bytes_of)(made));
        Ok(made.clone())
    }
}
