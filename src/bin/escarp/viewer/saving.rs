//! Screenshots and flights, saved in the working folder under names that are not taken.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};
use escarp::gpu::Canvas;

use crate::pictures;

/// Makes `STEM-0001.EXTENSION`, or the next number that is free.
pub fn new_file(stem: &str, extension: &str) -> Result<(PathBuf, File)> {
    let mut number = 1;
    loop {
        let path = PathBuf::from(format!("{stem}-{number:04}.{extension}"));
        // Making the file claims its name, even against another window.
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            file => return Ok((path, file.context("can't save in the working folder")?)),
        }
    }
}

pub fn screenshot(canvas: &Canvas) -> Result<PathBuf> {
    let (path, _) = new_file("escarp", "png")?;
    pictures::save_colour(canvas, &path).inspect_err(|_| drop(fs::remove_file(&path)))?;
    Ok(path)
}
