//! One band of one of a file's images, read as floats; and a TIFF's images with their masks.

use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::layout::{Band, Layout};
use super::location::Location;
use super::memo::Memo;
use super::store::Key;
use super::tiff::Tiff;
use super::words::Number;
use super::{Level, MapFault, pick_from_blocks};

/// Decoded blocks, by their plane and their place in it.
pub type Decoded = Memo<(Key, UVec2), Vec<f32>>;

pub struct Image {
    pub samples: Plane,
    /// It is zero where there is no data.
    pub mask: Option<Plane>,
}

/// One band of one image.
#[derive(Clone)]
pub struct Plane {
    pub file: Location,
    pub layout: Arc<Layout>,
    pub band: usize,
}

/// Evaluates an expression with a function from a sample's bits to its value.
macro_rules! with_float_converter {
    ($words:expr, |$convert:ident| $body:expr) => {{
        let unused_bits = 64 - $words.bits;
        match ($words.number, $words.bits) {
            (Number::Unsigned, ..=32) => {
                let $convert = |bits: u64| bits as u32 as f32;
                $body
            }
            (Number::Unsigned, _) => {
                let $convert = |bits: u64| bits as f32;
                $body
            }
            (Number::Signed, 16) => {
                let $convert = |bits: u64| f32::from(bits as i16);
                $body
            }
            (Number::Signed, _) => {
                let $convert =
                    move |bits: u64| ((bits << unused_bits) as i64 >> unused_bits) as f32;
                $body
            }
            (Number::Float, 16) => {
                let $convert = |bits: u64| half::f16::from_bits(bits as u16).to_f32_const();
                $body
            }
            (Number::Float, 32) => {
                let $convert = |bits: u64| f32::from_bits(bits as u32);
                $body
            }
            (Number::Float, _) => {
                let $convert = |bits: u64| f64::from_bits(bits) as f32;
                $body
            }
        }
    }};
}

pub(crate) use with_float_converter;

impl Plane {
    /// A server is asked for many rows at once.
    fn is_addressable(&self) -> bool {
        self.layout.is_addressable() && !self.file.is_remote()
    }

    /// Its values where some columns and rows cross.
    pub fn pick(
        &self,
        lines: (&[u32], &[u32]),
        absent: f32,
        decoded: &Decoded,
    ) -> Result<Vec<f32>, MapFault> {
        let (layout, key) = (
            &self.layout,
            Key::of((self.file.stamp, &self.layout.blocks[0], self.layout.size, self.band)),
        );
        with_float_converter!(layout.words, |convert| {
            let band = Band { number: self.band, absent, convert };
            if self.is_addressable() {
                return layout.read_scattered(&self.file.open()?, &band, lines);
            }
            pick_from_blocks(layout.piece_size(), lines, |index| {
                decoded.get((key, index), || layout.read_piece(&self.file.open()?, &band, index))
            })
        })
    }
}

/// Those of a file's images. An overview that `is_picked` holds some of the finest samples, not their means.
pub fn levels(images: &[Image], is_picked: bool) -> Vec<Level> {
    let level = |Image { samples, .. }: &Image| {
        let step = images[0].samples.layout.size.as_dvec2() / samples.layout.size.as_dvec2();
        let block =
            if samples.is_addressable() { UVec2::ZERO } else { samples.layout.piece_size() };
        let first = if is_picked { DVec2::ZERO } else { (step - 1.0) / 2.0 };
        Level { size: samples.layout.size, first, step, block }
    };
    images.iter().map(level).collect()
}

/// The image and its overviews, each with its mask, whether they are in the file or beside it.
pub fn images(file: &Location, tiff: &mut Tiff) -> Result<Vec<Image>, MapFault> {
    let planes = |file: &Location, layouts: Vec<Layout>| -> Vec<Plane> {
        let plane = |layout| Plane { file: file.clone(), layout: Arc::new(layout), band: 0 };
        layouts.into_iter().map(plane).collect()
    };
    let [mut all, mut masks] =
        [&mut tiff.images, &mut tiff.masks].map(|it| planes(file, std::mem::take(it)));
    // Overviews only save time, so any that can't be read are done without.
    if let Some(beside) = file.beside("ovr").filter(|it| all.len() == 1 && !it.is_older_than(file))
        && let Ok(overviews) = beside.open().and_then(Tiff::read)
    {
        all.extend(planes(&beside, overviews.images));
        masks.extend(planes(&beside, overviews.masks));
    }
    masks.extend(mask_beside(file)?);
    let (finest, has_alpha) = (all[0].layout.clone(), tiff.has_alpha && all[0].layout.bands > 1);
    let mask_of = |samples: &Plane| {
        let alpha = has_alpha.then(|| Plane { band: finest.bands - 1, ..samples.clone() });
        masks.iter().find(|mask| mask.layout.size == samples.layout.size).cloned().or(alpha)
    };
    let mut images: Vec<_> =
        all.into_iter().map(|it| Image { mask: mask_of(&it), samples: it }).collect();
    let mut overviews = images.split_off(1);
    overviews.retain(|Image { samples, mask }| {
        let is_alike =
            samples.layout.bands == finest.bands && mask.is_some() == images[0].mask.is_some();
        is_alike && samples.layout.size.cmplt(finest.size).all()
    });
    overviews.sort_by_key(|image| std::cmp::Reverse(image.samples.layout.size.x));
    images.append(&mut overviews);
    Ok(images)
}

/// The images of GDAL's `.msk`, which is a TIFF.
pub fn mask_beside(file: &Location) -> Result<Vec<Plane>, MapFault> {
    let Some(beside) = file.beside("msk") else { return Ok(Vec::new()) };
    let tiff = beside.open().and_then(Tiff::read);
    let tiff = tiff.map_err(|fault| MapFault::NeedsOption(format!("its .msk file: {fault}")))?;
    let plane = |layout| Plane { file: beside.clone(), layout: Arc::new(layout), band: 0 };
    Ok(tiff.images.into_iter().map(plane).collect())
}
