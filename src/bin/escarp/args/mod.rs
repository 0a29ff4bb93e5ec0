//! The options that several commands share. They become `Settings` before anything is opened.

pub mod draw;
pub mod map;
pub mod stray_command;
pub mod sweep;
