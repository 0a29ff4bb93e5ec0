//! A mosaic's coarse levels. Where the files have none of their own, a sheet of one may take a great
//! many blocks to read, so it is built when it is first wanted, and kept in the store.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use glam::UVec2;

use super::memo::Memo;
use super::mosaic::Mosaic;
use super::store::{Key, Store};
use super::threads::lock;
use super::{MapError, Pixel, Window, squares};

const SQUARE_SHEET: UVec2 = UVec2::splat(256);
/// A strip can only be decoded whole, so a sheet takes much of it at once.
const WIDE_SHEET: UVec2 = UVec2::new(4096, 64);
/// Finer levels would fill the store, and are read for few places at a time.
const FINEST_KEPT: u32 = 3;
/// In pixels decoded: what isn't worth keeping, and what is too much for one step.
const CHEAP: f64 = 1.5e6;
const SLOW: f64 = 48e6;
/// A sheet is made from the four finer ones if they take less than this many times its work.
const NEARLY_FREE: f64 = 1.5;
const MEMORY: usize = 24 << 20;

/// How a sheet is come by. It depends on the files alone, so the pixels never depend on the store.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// Only the part that is wanted is read.
    Direct,
    /// It is read whole, and held in memory for a while.
    Held,
    /// It is read whole, and kept in the store.
    Kept,
    /// It is made from the finer sheets, and kept in the store.
    FromFiner,
}

pub struct Overviews<P> {
    pub mosaic: Mosaic<P>,
    /// Differs if the mosaic's pixels may.
    stamp: Key,
    store: Arc<Store>,
    sheet_size: UVec2,
    sheets: Memo<Window, Vec<P>>,
    /// The sheets that are known to have been built, and the work that they stand for.
    built: Mutex<(HashSet<Window>, f64)>,
    all_work: f64,
}

impl<P: Pixel> Overviews<P> {
    pub fn new(mosaic: Mosaic<P>, stamp: Key, store: Arc<Store>) -> Self {
        Self {
            sheet_size: if mosaic.widest_block() > WIDE_SHEET.x / 2 {
                WIDE_SHEET
            } else {
                SQUARE_SHEET
            },
            all_work: mosaic.cost(mosaic.whole(FINEST_KEPT)),
            sheets: Memo::new(MEMORY, |pixels| size_of_val(&pixels[..])),
            built: Mutex::default(),
            mosaic,
            stamp,
            store,
        }
    }

    /// A size of window in which all of the finest level is best read.
    pub fn reading_size(&self) -> UVec2 {
        if self.sheet_size == WIDE_SHEET { UVec2::new(1 << 15, 32) } else { UVec2::splat(1024) }
    }

    /// Whether a window can be read in a moment, even with nothing in the store.
    pub fn is_quick(&self, window: Window) -> bool {
        self.sheets_under(window).map(|sheet| self.mosaic.cost(sheet)).sum::<f64>() <= SLOW
    }

    /// About what share of the building has been done.
    pub fn progress(&self) -> f32 {
        (lock(&self.built).1 / self.all_work).min(0.99) as f32
    }

    pub fn read(&self, window: Window) -> Result<Vec<P>, MapError> {
        if self.sheets_under(window).all(|sheet| self.way(sheet) == Way::Direct) {
            return self.mosaic.read(window);
        }
        let mut pixels = vec![P::VOID; window.area()];
        for sheet in self.sheets_under(window) {
            match (self.way(sheet), sheet.intersection(window)) {
                (Way::Direct, Some(part)) => {
                    part.copy(&self.mosaic.read(part)?, window, &mut pixels)
                }
                _ => sheet.copy(&self.sheet(sheet)?, window, &mut pixels),
            }
        }
        Ok(pixels)
    }

    /// A sheet that is quick to [`build`](Self::build), and brings the time nearer when `window` is
    /// quick to read; `None` if it is already. Threads that give different `turn`s get different ones.
    pub fn next_step(&self, window: Window, turn: usize) -> Option<Window> {
        self.sheets_under(window).find_map(|sheet| self.missing_under(sheet, turn))
    }

    pub fn build(&self, sheet: Window) -> Result<(), MapError> {
        self.sheet(sheet).map(drop)
    }

    fn missing_under(&self, sheet: Window, turn: usize) -> Option<Window> {
        if self.way(sheet) != Way::FromFiner || self.is_built(sheet) {
            return None;
        }
        let mut finer: Vec<_> = self.finer(sheet).collect();
        let count = finer.len();
        finer.rotate_left(turn % count);
        let is_missing = |&it: &Window| self.way(it) != Way::Direct && !self.is_built(it);
        let missing = finer.into_iter().find(is_missing)?;
        Some(self.missing_under(missing, turn / count).unwrap_or(missing))
    }

    fn is_built(&self, sheet: Window) -> bool {
        if lock(&self.built).0.contains(&sheet) {
            return true;
        }
        let is_stored = self.store.has(self.key(sheet));
        if is_stored {
            self.count(sheet, true);
        }
        is_stored
    }

    /// `is_work` is false if the work has been counted with the finer sheets.
    fn count(&self, sheet: Window, is_work: bool) {
        let shift = sheet.level - FINEST_KEPT;
        let under =
            Window { level: FINEST_KEPT, origin: sheet.origin << shift, size: sheet.size << shift };
        let (sheets, work) = &mut *lock(&self.built);
        if sheets.insert(sheet) && is_work {
            // Blocks that reach past its edges are counted with the sheets there.
            let overlap = self.mosaic.cost(under);
            *work += overlap.min(under.area() as f64 * f64::from(1 << (2 * FINEST_KEPT)));
        }
    }

    fn key(&self, sheet: Window) -> Key {
        Key::of((self.stamp, sheet))
    }

    fn sheets_under(&self, window: Window) -> impl Iterator<Item = Window> + use<P> {
        let (size, whole) = (self.sheet_size, self.mosaic.whole(window.level));
        squares(window.origin / size, (window.end() - 1) / size).filter_map(move |index| {
            Window { origin: index * size, size, ..whole }.intersection(whole)
        })
    }

    fn finer(&self, sheet: Window) -> impl Iterator<Item = Window> + use<P> {
        let last = self.mosaic.whole(sheet.level - 1).size - 1;
        let (origin, end) = ((2 * sheet.origin).min(last), (2 * sheet.end() - 2).min(last) + 1);
        self.sheets_under(Window { level: sheet.level - 1, origin, size: end - origin })
    }

    fn way(&self, sheet: Window) -> Way {
        let cost = self.mosaic.cost(sheet);
        let is_cheap = cost <= CHEAP && (self.sheet_size == SQUARE_SHEET || cost == 0.0);
        let finer_cost = || self.finer(sheet).map(|it| self.mosaic.cost(it)).sum::<f64>();
        match sheet.level {
            _ if is_cheap => Way::Direct,
            ..FINEST_KEPT => Way::Held,
            FINEST_KEPT => Way::Kept,
            _ if cost > SLOW || finer_cost() < NEARLY_FREE * cost => Way::FromFiner,
            _ => Way::Kept,
        }
    }

    fn sheet(&self, sheet: Window) -> Result<Arc<Vec<P>>, MapError> {
        self.sheets.get(sheet, || {
            let way = self.way(sheet);
            if matches!(way, Way::Direct | Way::Held) {
                return self.mosaic.read(sheet);
            }
            let stored = self.stored(sheet);
            let is_work = stored.is_some() || way == Way::Kept;
            let pixels = match stored {
                Some(pixels) => pixels,
                None => {
                    let pixels = if way == Way::Kept {
                        self.mosaic.read(sheet)?
                    } else {
                        self.halve(sheet)?
                    };
                    if let Ok(packed) = zstd::bulk::compress(bytemuck::cast_slice(&pixels), 1) {
                        self.store.put(self.key(sheet), &packed);
                    }
                    pixels
                }
            };
            self.count(sheet, is_work);
            Ok(pixels)
        })
    }

    fn stored(&self, sheet: Window) -> Option<Vec<P>> {
        let (packed, mut pixels) = (self.store.get(self.key(sheet))?, vec![P::VOID; sheet.area()]);
        let length =
            zstd::bulk::decompress_to_buffer(&packed, bytemuck::cast_slice_mut(&mut pixels));
        (length.ok()? == size_of_val(&pixels[..])).then_some(pixels)
    }

    /// Takes every other sample of the finer sheets.
    fn halve(&self, sheet: Window) -> Result<Vec<P>, MapError> {
        let last = self.mosaic.whole(sheet.level - 1).size - 1;
        let mut pixels = vec![P::VOID; sheet.area()];
        for finer in self.finer(sheet).filter(|&finer| !self.mosaic.is_empty_in(finer)) {
            let values = self.sheet(finer)?;
            for (pixel, sample) in pixels.iter_mut().zip(squares(sheet.origin, sheet.end() - 1)) {
                let under = (2 * sample).min(last);
                if under.cmpge(finer.origin).all() && under.cmplt(finer.end()).all() {
                    *pixel = values[finer.index_of(under)];
                }
            }
        }
        Ok(pixels)
    }
}
