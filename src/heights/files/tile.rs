//! One file of a joined map, as heights with NaN for its voids.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use glam::UVec2;

use super::blocks::Blocks;
use super::format::{self, Opened};
use super::header::Header;
use super::{MapError, MapFault, MapOptions};
use crate::heights::grid::{Samples, with_samples};
use crate::heights::voids::{CONTEXT, Marks};
use crate::raster::location::Location;
use crate::raster::memo::Memo;
use crate::raster::planes::{Decoded, levels};
use crate::raster::store::Key;
use crate::raster::threads::lock;

use crate::raster::{Dataset, Level};

const BLOCK_MEMORY: usize = 40 << 20;
const FILE_MEMORY: usize = 96 << 20;

/// What all of a map's tiles use.
pub(super) struct Shared {
    pub options: MapOptions,
    /// What reading has had to assume so far.
    pub assumed: Mutex<BTreeSet<String>>,
    blocks: Decoded,
    /// Of the files that can only be read whole.
    files: Memo<Key, Samples>,
}

impl Shared {
    pub fn new(options: &MapOptions) -> Arc<Self> {
        Arc::new(Self {
            options: options.clone(),
            assumed: Mutex::default(),
            blocks: Memo::new(BLOCK_MEMORY, |values| size_of_val(&values[..])),
            files: Memo::new(FILE_MEMORY, |samples| {
                with_samples!(samples, |values| size_of_val(&values[..]))
            }),
        })
    }
}

pub(super) struct Tile {
    pub file: Location,
    pub header: Header,
    /// Whether its values are turned into metres, as they must be beside a tile that stores others.
    pub gives_metres: bool,
    /// `None` if it is read whole.
    blocks: Option<Blocks>,
    levels: Vec<Level>,
    marks: Marks,
    shared: Arc<Shared>,
}

impl Tile {
    /// With `keeps_header`, one that took all of the file to learn is kept in the store.
    pub fn open(
        file: &Location,
        shared: &Arc<Shared>,
        keeps_header: bool,
    ) -> Result<Self, MapFault> {
        // A sidecar may change while its file doesn't.
        let key = || {
            let sidecars =
                ["prj", "aux.xml", "tfw"].map(|extension| Some(file.beside(extension)?.stamp));
            Key::of((file.stamp, sidecars, shared.options.of_reading()))
        };
        let is_costly = file.is_packed() && file.extension() != "hgt" || file.extension() == "xyz";
        let keeps_header = keeps_header && is_costly;
        let kept =
            keeps_header.then(|| serde_json::from_slice(&file.store.get(key())?).ok()).flatten();
        if let Some(header) =
            kept.map_or_else(|| format::header_alone(file, &shared.options), |it| Ok(Some(it)))?
        {
            return Ok(Self::new(file, header, shared));
        }
        let tile = Self::of(file, format::open(file, &shared.options, &|_| {})?, shared)?;

        if keeps_header && tile.blocks.is_none() {
            file.store.put(key(), &serde_json::to_vec(&tile.header).unwrap_or_default());
        }
        Ok(tile)
    }

    pub fn of(file: &Location, opened: Opened, shared: &Arc<Shared>) -> Result<Self, MapFault> {
        let mut tile = Self::new(file, opened.header().clone(), shared);
        match opened {
            Opened::Blocks(blocks) if !blocks.images[0].samples.file.is_costly_to_open() => {
                tile.levels = levels(&blocks.images, blocks.has_picked_overviews(&shared.blocks)?);
                tile.blocks = Some(blocks);
            }
            Opened::Blocks(_) => {}
            Opened::Whole(raster) => {
                drop(shared.files.get(file.stamp, || Ok::<_, MapFault>(raster.samples)))
            }
        }
        Ok(tile)
    }

    fn new(file: &Location, header: Header, shared: &Arc<Shared>) -> Self {
        let (levels, marks) = (vec![Level::finest(header.size, header.size)], header.marks(0.0));
        Self {
            file: file.clone(),
            header,
            gives_metres: false,
            blocks: None,
            levels,
            marks,
            shared: shared.clone(),
        }
    }

    /// Differs if its heights or their place may.
    pub fn stamp(&self) -> Key {
        let images = self.blocks.iter().flat_map(|blocks| &blocks.images);
        let planes = images.flat_map(|image| std::iter::once(&image.samples).chain(&image.mask));
        let stamps: Vec<_> = planes.map(|plane| plane.file.stamp).collect();
        let Header { values, no_data, georeference, .. } = &self.header;
        let place = georeference
            .as_ref()
            .map(|it| (it.to_coordinates.to_cols_array().map(f64::to_bits), it.crs.to_string()));
        let marks: &[u8] = bytemuck::cast_slice(no_data);
        Key::of((
            self.file.stamp,
            stamps,
            place,
            marks,
            <[f64; 2]>::from(values.stated()).map(f64::to_bits),
        ))
    }

    /// The file's own values.
    fn stored(
        &self,
        level: usize,
        (columns, rows): (&[u32], &[u32]),
    ) -> Result<Vec<f32>, MapFault> {
        if let Some(blocks) = &self.blocks {
            return blocks.pick(level, (columns, rows), &self.shared.blocks);
        }
        let samples = self.shared.files.get(self.file.stamp, || {
            let raster = format::open(&self.file, &self.shared.options, &|_| {})?.read(&|_| {})?;
            if raster.header.size == self.header.size {
                Ok(raster.samples)
            } else {
                Err(MapFault::Changed)
            }
        })?;
        let (width, bias) = (self.header.size.x as usize, self.header.values.bias as f32);
        let mut picked = Vec::with_capacity(columns.len() * rows.len());
        with_samples!(&*samples, |values| {
            for row in rows.iter().map(|&row| &values[row as usize * width..][..width]) {
                picked.extend(
                    columns.iter().map(|&column| Into::<f32>::into(row[column as usize]) - bias),
                );
            }
        });
        Ok(picked)
    }
}

impl Dataset<f32> for Tile {
    fn levels(&self) -> &[Level] {
        &self.levels
    }

    fn pick(&self, level: usize, columns: &[u32], rows: &[u32]) -> Result<Vec<f32>, MapError> {
        // Voids are told by what is round them.
        let size = self.levels[level].size;
        let [(all_columns, left), (all_rows, top)] =
            [(columns, size.x), (rows, size.y)].map(with_context);
        let stored = self.stored(level, (&all_columns, &all_rows));
        let mut values = stored.map_err(|fault| fault.in_file(&self.file.name))?;
        let found = self
            .marks
            .unify(UVec2::new(all_columns.len() as u32, all_rows.len() as u32), &mut values);
        if !found.assumed.is_empty() {
            lock(&self.shared.assumed).extend(found.assumed);
        }
        for row in 0..rows.len() {
            let start = (top + row) * all_columns.len() + left;
            values.copy_within(start..start + columns.len(), row * columns.len());
        }
        values.truncate(columns.len() * rows.len());
        if self.gives_metres {
            let (scale, offset) = self.header.values.stated();
            values
                .iter_mut()
                .for_each(|value| *value = (f64::from(*value) * scale + offset) as f32);
        }
        Ok(values)
    }
}

/// Some lines with a few more at each end, and how many come first.
fn with_context((lines, count): (&[u32], u32)) -> (Vec<u32>, usize) {
    let (first, last) = (lines[0], lines[lines.len() - 1]);
    // Where lines are far apart, more would cost as many blocks again.
    let more = if last - first < 2 * lines.len() as u32 { CONTEXT } else { 0 };
    let before = first.saturating_sub(more)..first;
    let all =
        before.clone().chain(lines.iter().copied()).chain(last + 1..count.min(last + 1 + more));
    (all.collect(), before.len())
}
