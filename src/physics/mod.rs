//! Balls, boxes, a walker and a car on a terrain. The only module that knows rapier.
//!
//! ```
//! use escarp::glam::DVec3;
//! use escarp::heights::Terrain;
//! use escarp::physics::{Controls, World};
//!
//! fn after_a_second(terrain: Terrain, eye: DVec3, forward: DVec3) -> Vec<escarp::Model> {
//!     let mut world = World::new(terrain);
//!     world.drop_bodies(100, eye, forward).unwrap();
//!     for _ in 0..60 {
//!         world.advance(1.0 / 60.0, &Controls::default());
//!     }
//!     world.models().collect()
//! }
//! ```

// In reading order: `world` is the API, `space` keeps rapier's origins near the bodies, `ground`
// and `tile` put colliders under them, and `seams` hides the joins.
mod car;
mod chase;
mod floating;
mod ground;
mod landing;
mod player;
mod props;
mod seams;
mod space;
mod tile;
mod walker;
mod world;

pub use ground::Obstacle;
pub use player::{Controls, Mode, Viewpoint};
pub use props::{BodyError, BodyShape};
pub use world::World;

/// Seconds in one step.
const STEP: f32 = 1.0 / 60.0;
/// Metres a second squared.
const GRAVITY: f32 = 9.81;
