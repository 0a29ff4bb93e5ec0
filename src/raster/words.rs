//! How the samples of one uncompressed row are written.

const INTEGER_PREDICTOR: u16 = 2;
const FLOAT_PREDICTOR: u16 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy)]
pub struct Words {
    pub number: Number,
    pub bits: u32,
    pub is_big_endian: bool,
    /// The bands in a row: all of them, or one if each has its own blocks.
    pub interleaved: usize,
    /// As TIFF numbers them.
    pub predictor: u16,
}

impl Words {
    pub fn new(number: Number, bits: u32, is_big_endian: bool) -> Self {
        Self { number, bits, is_big_endian, interleaved: 1, predictor: 1 }
    }

    pub fn is_supported(self) -> bool {
        match self.number {
            Number::Float => matches!(self.bits, 16 | 32 | 64),
            _ => matches!(self.bits, 1..=32 | 64),
        }
    }

    /// The largest value of an integer type.
    pub fn white(self) -> f64 {
        f64::from(self.bits - u32::from(self.number == Number::Signed)).exp2() - 1.0
    }

    pub fn bytes_in(self, columns: u32) -> u64 {
        (u64::from(columns) * self.interleaved as u64 * u64::from(self.bits)).div_ceil(8)
    }

    /// Whether each sample has bytes of its own, and doesn't depend on the one before.
    pub fn are_whole_bytes(self) -> bool {
        self.bits.is_multiple_of(8)
            && !matches!(self.predictor, INTEGER_PREDICTOR | FLOAT_PREDICTOR)
    }

    /// Fills `row` from one band, with `convert` applied to each sample's bits. It spoils `bytes`.
    pub fn unpack<T>(
        &self,
        bytes: &mut [u8],
        band: usize,
        row: &mut [T],
        convert: impl Fn(u64) -> T,
    ) {
        let band = band % self.interleaved;
        match self.bits {
            8 => self.unpack_words::<1, T>(bytes, band, row, convert),
            16 => self.unpack_words::<2, T>(bytes, band, row, convert),
            32 => self.unpack_words::<4, T>(bytes, band, row, convert),
            64 => self.unpack_words::<8, T>(bytes, band, row, convert),
            // Other depths are packed with the most significant bit first.
            bits => {
                // GDAL packs 24 bits like that too, and libtiff then swaps them for a big-endian file.
                if bits == 24 && self.is_big_endian {
                    bytes.as_chunks_mut::<3>().0.iter_mut().for_each(|word| word.reverse());
                }
                let bit = |index: usize| u64::from(bytes[index / 8] >> (7 - index % 8) & 1);
                let starts = (0..).map(|column| (column * self.interleaved + band) * bits as usize);
                let word = |start| {
                    (start..start + bits as usize).fold(0, |word, index| word << 1 | bit(index))
                };
                store(row, starts.map(word), convert);
            }
        }
    }

    fn unpack_words<const BYTES: usize, T>(
        &self,
        bytes: &mut [u8],
        band: usize,
        row: &mut [T],
        convert: impl Fn(u64) -> T,
    ) {
        if self.predictor == FLOAT_PREDICTOR {
            sum_bytes(bytes, self.interleaved);
            let length = bytes.len() / BYTES;
            let planes: [&[u8]; BYTES] =
                std::array::from_fn(|plane| &bytes[plane * length..][..length]);
            let word = |index: usize| {
                planes.iter().fold(0, |word, plane| word << 8 | u64::from(plane[index]))
            };
            return store(
                row,
                (0..row.len()).map(|column| word(column * self.interleaved + band)),
                convert,
            );
        }
        let is_big_endian = self.is_big_endian;
        let word = move |bytes: &[u8; BYTES]| {
            let mut wide = [0; 8];
            wide[..BYTES].copy_from_slice(bytes);
            if is_big_endian {
                u64::from_be_bytes(wide) >> (64 - 8 * BYTES)
            } else {
                u64::from_le_bytes(wide)
            }
        };
        let words = bytes.as_chunks().0;
        let of_band = words[band..].iter().step_by(self.interleaved).map(word);
        match (self.predictor, self.interleaved) {
            (INTEGER_PREDICTOR, _) => {
                store(row, running_sum(of_band), |sum| convert(sum & u64::MAX >> (64 - 8 * BYTES)))
            }
            // The common case, without a stride, so that it is vectorised.
            (_, 1) => store(row, words.iter().map(word), convert),
            _ => store(row, of_band, convert),
        }
    }
}

fn store<T>(row: &mut [T], words: impl Iterator<Item = u64>, convert: impl Fn(u64) -> T) {
    row.iter_mut().zip(words).for_each(|(value, word)| *value = convert(word));
}

/// Predictor 2: each value was stored as its difference from the one a pixel before. The sums
/// may carry beyond the sample's bits.
fn running_sum(differences: impl Iterator<Item = u64>) -> impl Iterator<Item = u64> {
    let mut sum = 0_u64;
    differences.map(move |difference| {
        sum = sum.wrapping_add(difference);
        sum
    })
}

/// Predictor 3: the row's bytes were grouped by significance, and then stored as differences.
fn sum_bytes(row: &mut [u8], bands: usize) {
    for band in 0..bands {
        let mut sum = 0_u8;
        for byte in row[band..].iter_mut().step_by(bands) {
            sum = sum.wrapping_add(*byte);
            *byte = sum;
        }
    }
}
