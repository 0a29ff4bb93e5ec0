//! A renderer on a small canvas, and what it drew.

use escarp::Camera;
use escarp::glam::{DVec2, DVec3, UVec2, dvec3};
use escarp::gpu::{Canvas, CanvasOptions, Gpu};
use escarp::heights::Terrain;
use escarp::image::{Pixel, RgbaImage};
use escarp::render::{Look, RenderOptions, Renderer, Scene};

use crate::validation::validated;

pub const SIZE: UVec2 = UVec2::new(192, 128);

pub fn on_gpu(test: impl FnOnce(&Gpu)) {
    validated(|gpu| {
        test(gpu);
        Ok(())
    });
}

pub fn canvas(gpu: &Gpu, size: UVec2) -> Canvas {
    Canvas::new(gpu, CanvasOptions { size, keep_depth: true, ..Default::default() }).unwrap()
}

pub fn basic() -> RenderOptions {
    RenderOptions { look: Look::Basic, ..Default::default() }
}

pub fn exact() -> RenderOptions {
    RenderOptions { pixel_error: 0.0, ..basic() }
}

/// A camera some metres over the ground, which looks a little down along a compass heading.
pub fn standing(terrain: &Terrain, place: DVec2, over: f64, degrees: f64) -> Camera {
    let eye = dvec3(place.x, terrain.height_at(place.x, place.y).unwrap() + over, place.y);
    let (east, north) = degrees.to_radians().sin_cos();
    Camera::looking_at(eye, eye + dvec3(east, -0.15, -north))
}

pub fn looking_down(eye: DVec3) -> Camera {
    Camera::looking_at(eye, eye - DVec3::Y)
}

pub struct Rig {
    pub canvas: Canvas,
    pub renderer: Renderer,
}

impl Rig {
    pub fn new(gpu: &Gpu, terrain: &Terrain, options: &RenderOptions) -> Self {
        Self::on(canvas(gpu, SIZE), terrain, options)
    }

    pub fn on(canvas: Canvas, terrain: &Terrain, options: &RenderOptions) -> Self {
        Self { renderer: Renderer::new(&canvas, terrain, options).unwrap(), canvas }
    }

    pub fn shoot(&mut self, camera: Camera) -> Shot {
        self.draw(&Scene::new(camera))
    }

    /// Draws whatever is ready, as a window does.
    pub fn stream(&mut self, camera: Camera) -> Shot {
        self.draw(&Scene { wait_for_terrain: false, ..Scene::new(camera) })
    }

    pub fn draw(&mut self, scene: &Scene) -> Shot {
        self.renderer.draw(&mut self.canvas, scene).unwrap();
        self.canvas.finish().unwrap();
        let passes = self.canvas.take_timings().pop().unwrap().passes;
        let depths = self.canvas.read_depth().unwrap().into_iter();
        Shot {
            camera: scene.camera,
            colour: self.canvas.read_colour().unwrap(),
            depths: depths.map(|depth| f64::from(scene.camera.near / depth)).collect(),
            triangles: passes.iter().map(|pass| pass.triangles).sum(),
            commands: passes.iter().map(|pass| pass.draws).sum(),
            passes: passes.iter().map(|pass| pass.name).collect(),
        }
    }
}

pub struct Shot {
    pub camera: Camera,
    pub colour: RgbaImage,
    /// Metres along the camera's axis; infinite for sky.
    pub depths: Vec<f64>,
    pub triangles: u64,
    pub commands: u32,
    pub passes: Vec<&'static str>,
}

impl Shot {
    pub fn focal_length(&self) -> f64 {
        f64::from(self.colour.height()) / 2.0 / f64::from(self.camera.fov / 2.0).to_radians().tan()
    }

    fn centre(&self) -> DVec2 {
        UVec2::from(self.colour.dimensions()).as_dvec2() / 2.0
    }

    /// Each pixel's unit direction, and the distance along it to what was drawn.
    pub fn rays(&self) -> impl Iterator<Item = (DVec3, f64)> {
        let (forward, side, up) = (self.camera.forward(), self.camera.side(), self.camera.up());
        let (centre, focal_length) = (self.centre(), self.focal_length());
        self.colour.enumerate_pixels().zip(&self.depths).map(move |((x, y, _), depth)| {
            let offset = (UVec2::new(x, y).as_dvec2() + 0.5 - centre) / focal_length;
            let way = forward + side * offset.x - up * offset.y;
            (way.normalize(), depth * way.length())
        })
    }

    /// The place in the world of each pixel that is not sky.
    pub fn points(&self) -> impl Iterator<Item = DVec3> {
        let drawn = self.rays().filter(|(_, distance)| distance.is_finite());
        drawn.map(|(way, distance)| self.camera.position + way * distance)
    }

    /// The colour with which a place in the world was drawn.
    pub fn colour_at(&self, place: DVec3) -> [u8; 3] {
        let way = place - self.camera.position;
        let offset = DVec2::new(way.dot(self.camera.side()), -way.dot(self.camera.up()));
        let pixel = self.centre() + offset * self.focal_length() / way.dot(self.camera.forward());
        self.colour.get_pixel(pixel.x as u32, pixel.y as u32).to_rgb().0
    }

    #[track_caller]
    pub fn assert_colour(&self, place: DVec3, expected: [u8; 3]) {
        let found = self.colour_at(place);
        let is_near = found.iter().zip(expected).all(|(found, wanted)| found.abs_diff(wanted) <= 3);
        assert!(is_near, "{found:?} at {place} is not {expected:?}");
    }

    /// The share of the pixels in which some channel differs by more than `levels`.
    pub fn share_unlike(&self, other: &Self, levels: u8) -> f64 {
        let pairs = self.colour.pixels().zip(other.colour.pixels());
        let unlike = pairs.filter(|(a, b)| (0..3).any(|n| a[n].abs_diff(b[n]) > levels));
        unlike.count() as f64 / self.depths.len() as f64
    }

    /// Asserts that the depths are those of exact rays, but for a few pixels on silhouettes.
    #[track_caller]
    pub fn assert_exact(&self, terrain: &Terrain) {
        let (mut hits, mut wrong) = (0, 0);
        // A stride with no factor in common with the width reaches every column.
        for (way, drawn) in self.rays().step_by(5) {
            let hit = terrain.cast_ray(self.camera.position, way, f64::INFINITY);
            hits += usize::from(hit.is_some());
            let is_right = hit.map_or(drawn.is_infinite(), |hit| {
                (drawn / hit.distance - 1.0).abs() * hit.normal.dot(way).abs() < 3e-4
            });
            wrong += usize::from(!is_right);
        }
        assert!(hits > 500 && wrong * 200 < hits, "{wrong} wrong pixels, of {hits} on the ground");
    }
}
