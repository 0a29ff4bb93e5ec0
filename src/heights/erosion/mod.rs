//! Ground that is made finer one level at a time: each is the one above, interpolated by [`grid`], plus an
//! [`octave`] of gullies and crags. The endless world is built in this way, and so is a map's invented relief.

pub mod grid;
pub mod layer;
pub mod noise;
pub mod octave;
mod stripes;
