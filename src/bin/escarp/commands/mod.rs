//! The commands that need no window and time nothing.

pub mod devices;
pub mod export;
pub mod info;
pub mod render;
