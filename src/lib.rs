//! A terrain renderer on raw Vulkan, and a reference for explicit pipelines and vertex declarations.
//!
//! In reading order:
//!
//! | module | feature | what it does |
//! | --- | --- | --- |
//! | [`gpu`] | | Vulkan made safe: devices, buffers, declarations, pipelines, frames |
//! | [`Camera`] | | the Quake camera |
//! | [`geo`] | `terrain` | coordinate systems, where a map lies on its planet, and the sun |
//! | `raster` (private) | `terrain` | files, archives, tile pyramids and URLs, read block by block |
//! | [`heights`] | `terrain` | maps, arrays, functions and the endless world |
//! | [`imagery`] | `terrain` | photos and scanned maps, in their true place on a map |
//! | [`overlay`] | `terrain` | routes and named points, from GPX and GeoJSON |
//! | `terrain` (private) | `terrain` | the quadtree: meshing, detail, culling, streaming |
//! | [`landscape`] | `terrain` | what covers the ground: snow, forests, rocks, its shadows |
//! | [`render`] | `terrain` | the frame, and a file for each of its passes |
//! | [`physics`] | `physics` | bodies, a walker and a car, on rapier |
//! | [`window`] | `window` | a window with a canvas in it |
//! | [`demo`] | `window` | a window or a PNG, as the examples have |
//!
//! Data flows one way: raster → heights → terrain and landscape → render → gpu, and heights → physics →
//! [`Model`]s → render. The world is right-handed, with y up, in metres. Positions are `f64`, and the GPU sees
//! them as `f32` relative to the camera.
//!
//! # A map to a picture
//!
//! This needs `default-features = false, features = ["terrain"]`, or the defaults. For the same in
//! a window, see `examples/custom_pass.rs`.
//!
//! ```no_run
//! # #[cfg(feature = "terrain")] {
//! use escarp::Camera;
//! use escarp::glam::DVec3;
//! use escarp::gpu::{Canvas, CanvasOptions, Gpu, GpuOptions};
//! use escarp::heights::{Heightmap, MapOptions, Terrain};
//! use escarp::render::{RenderOptions, Renderer, Scene};
//!
//! let terrain = Terrain::new(Heightmap::open(&["dem.tif"], &MapOptions::default())?);
//! let (low, high) = terrain.bounding_box().expect("a map has edges");
//! let camera = Camera::looking_at(high + DVec3::Y * (high.x - low.x) / 2.0, low.midpoint(high));
//!
//! let gpu = Gpu::new(&GpuOptions::default())?;
//! let mut canvas = Canvas::new(&gpu, CanvasOptions { samples: 4, ..Default::default() })?;
//! let mut renderer = Renderer::new(&canvas, &terrain, &RenderOptions::default())?;
//! renderer.draw(&mut canvas, &Scene::new(camera))?;
//! canvas.save_png("dem.png")?;
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs, missing_debug_implementations)]

mod camera;
#[cfg(feature = "window")]
pub mod demo;
#[cfg(feature = "terrain")]
pub mod geo;
pub mod gpu;
#[cfg(feature = "terrain")]
pub mod heights;
#[cfg(feature = "terrain")]
pub mod imagery;
#[cfg(feature = "terrain")]
pub mod landscape;
mod mipmap;
#[cfg(feature = "terrain")]
mod model;
mod output;
#[cfg(feature = "terrain")]
pub mod overlay;
#[cfg(feature = "physics")]
pub mod physics;
mod picture;
#[cfg(feature = "terrain")]
mod raster;
#[cfg(feature = "terrain")]
pub mod render;
#[cfg(feature = "terrain")]
mod terrain;
#[cfg(feature = "window")]
pub mod window;

pub use camera::Camera;
#[cfg(feature = "terrain")]
pub use model::{Model, Shape};
pub use output::{destination, write_whole};
pub use picture::{has_png_mark, is_own_png, write_png};
#[cfg(feature = "window")]
pub use winit;
pub use {ash, bytemuck, glam, half, image};

/// The guide's code is compiled with the documentation's.
#[cfg(all(doctest, feature = "terrain"))]
#[doc = include_str!("../docs/vertex-declarations.md")]
#[doc = include_str!("../docs/vulkan-layer.md")]
#[doc = include_str!("../docs/anatomy-of-a-frame.md")]
#[doc = include_str!("../docs/heightmaps.md")]
#[doc = include_str!("../docs/large-maps.md")]
#[doc = include_str!("../docs/places.md")]
#[cfg_attr(feature = "physics", doc = include_str!("../docs/physics.md"))]
struct Guide;
