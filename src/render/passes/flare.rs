//! The lens flare: 17 sprites on the line from the sun through the centre of the picture.

use glam::{UVec2, Vec2, Vec3, Vec4Swizzles};
use image::RgbaImage;

use crate::Camera;
use crate::gpu::{
    Binding, Bindings, Blend, Canvas, Declaration, Depth, Filter, Gpu, Pass, Pipeline,
    PipelineDesc, Rate, Result, Sampler, Texture, Topology,
};

/// The tiles of `assets/flare.png`.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Sun,
    Glow,
    Streaks,
    Circle,
    Ring,
    Halo,
    Lens,
}

/// Kind; place, from the centre (0) to the sun (1); width over the picture's height; tint.
const SPRITES: [(Kind, f32, f32, [f32; 3]); 17] = [
    (Kind::Glow, 1.0, 0.9, [0.2, 0.18, 0.155]),
    (Kind::Streaks, 1.0, 0.62, [0.3, 0.29, 0.27]),
    (Kind::Sun, 1.0, 0.13, [0.9, 0.88, 0.82]),
    (Kind::Halo, 1.0, 0.46, [0.05, 0.045, 0.04]),
    (Kind::Lens, 1.2, 0.07, [0.09, 0.06, 0.03]),
    (Kind::Circle, 0.74, 0.035, [0.14, 0.10, 0.05]),
    (Kind::Lens, 0.58, 0.1, [0.05, 0.08, 0.06]),
    (Kind::Circle, 0.46, 0.022, [0.12, 0.16, 0.10]),
    (Kind::Ring, 0.3, 0.13, [0.05, 0.06, 0.09]),
    (Kind::Lens, 0.14, 0.05, [0.12, 0.08, 0.04]),
    (Kind::Circle, -0.08, 0.018, [0.20, 0.18, 0.22]),
    (Kind::Lens, -0.24, 0.085, [0.05, 0.11, 0.08]),
    (Kind::Lens, -0.4, 0.17, [0.04, 0.055, 0.10]),
    (Kind::Circle, -0.47, 0.045, [0.15, 0.08, 0.05]),
    (Kind::Ring, -0.66, 0.26, [0.055, 0.045, 0.07]),
    (Kind::Lens, -0.8, 0.12, [0.09, 0.065, 0.03]),
    (Kind::Halo, -1.0, 0.5, [0.05, 0.05, 0.055]),
];

crate::vertex! {
    struct Sprite {
        /// Centre and half size, in clip space.
        rectangle: [f32; 4] => Float4 as Position,
        colour: Vec3 => Float3 as Colour,
        tile: u32 => UInt as TexCoord,
        /// In clip space too.
        sun: Vec2 => Float2 as Position[1],
    }
}

/// The classic lens flare.
#[derive(Debug)]
pub struct Flare {
    additive: Pipeline,
    alpha: Pipeline,
    sprites: Texture,
    /// The depths that hide it, and one texel that hides nothing.
    depths: Texture,
    open_sky: Texture,
    bindings: Bindings,
    /// `None` before the first update, which settles at once.
    intensity: Option<f32>,
    /// In clip space; `None` behind the camera.
    sun: Option<Vec2>,
}

impl Flare {
    /// Makes its pipelines.
    pub fn new(canvas: &Canvas) -> Result<Self> {
        let sprites = Texture::new(canvas.gpu(), "flare sprites", &picture!("flare.png"))?;
        let open_sky = Texture::new(canvas.gpu(), "open sky", &RgbaImage::new(1, 1))?;
        let bindings = bindings(canvas.gpu(), &sprites, &open_sky)?;
        let create = |name, blend| {
            let desc = PipelineDesc {
                name,
                vertex_shader: spirv!("flare.vert"),
                fragment_shader: spirv!("flare.frag"),
                declaration: Declaration::default().and::<Sprite>(Rate::Instance),
                bindings: Some(&bindings),
                topology: Topology::TriangleStrip,
                depth: Depth::Ignore,
                blend,
                ..Default::default()
            };
            Pipeline::new(canvas, &desc)
        };
        let (additive, alpha) =
            (create("additive flare", Blend::Additive)?, create("alpha flare", Blend::Alpha)?);
        Ok(Self {
            additive,
            alpha,
            sprites,
            depths: open_sky.clone(),
            open_sky,
            bindings,
            intensity: None,
            sun: None,
        })
    }

    /// Lets whatever is in a picture's depth hide it too, such as a tree.
    pub(in crate::render) fn look_through(
        &mut self,
        gpu: &Gpu,
        depths: Option<&Texture>,
    ) -> Result<()> {
        let depths = depths.unwrap_or(&self.open_sky);
        if depths.raw() != self.depths.raw() {
            (self.bindings, self.depths) = (bindings(gpu, &self.sprites, depths)?, depths.clone());
        }
        Ok(())
    }

    /// Lets time pass. `visible_share` is asked, only if it matters, how much of the sun shows.
    pub fn update(
        &mut self,
        camera: &Camera,
        size: UVec2,
        to_sun: Vec3,
        seconds: f32,
        visible_share: impl FnOnce() -> f32,
    ) {
        let clip = camera.relative_to_clip(size) * to_sun.extend(0.0);
        self.sun = (clip.w > 0.0).then(|| clip.xy() / clip.w);
        let strength = self.sun.map_or(0.0, |sun| strength(sun, size));
        let target = if strength > 0.0 { strength * visible_share() } else { 0.0 };
        self.intensity =
            Some(self.intensity.map_or(target, |intensity| ease(intensity, target, seconds)));
    }

    /// How strong it is now, from 0 to 1.
    pub fn intensity(&self) -> f32 {
        self.intensity.unwrap_or(0.0)
    }

    /// Draws it, additively unless `blend` is [`Blend::Alpha`].
    pub fn draw(&self, pass: &mut Pass, sun_colour: Vec3, blend: Blend) -> Result<()> {
        let intensity = self.intensity();
        let Some(sun) = self.sun.filter(|_| intensity > 1.0 / 512.0) else { return Ok(()) };
        let aspect = pass.size().x as f32 / pass.size().y as f32;
        let sprites = SPRITES.map(|(kind, place, width, tint)| Sprite {
            rectangle: (sun * place).extend(width / aspect).extend(width).into(),
            colour: Vec3::from(tint)
                * sun_colour
                * intensity.powi(if matches!(kind, Kind::Sun | Kind::Glow) { 1 } else { 2 }),
            tile: kind as u32,
            sun,
        });
        pass.pipeline(if blend == Blend::Alpha { &self.alpha } else { &self.additive })?;
        pass.bindings(&self.bindings)?;
        pass.vertex_slice(0, &sprites)?;
        pass.draw(0..4, 0..sprites.len() as u32)
    }
}

fn bindings(gpu: &Gpu, sprites: &Texture, depths: &Texture) -> Result<Bindings> {
    let filtered = Binding::texture(sprites, Sampler::clamped(Filter::Bilinear));
    Bindings::new(gpu, &[filtered, Binding::texture(depths, Sampler::clamped(Filter::Nearest))])
}

/// Full within height / 1.75 of the centre, in any direction, and gone at twice that.
fn strength(sun: Vec2, size: UVec2) -> f32 {
    let pixels = (sun * size.as_vec2() / 2.0).length();
    (2.0 - pixels / (size.y as f32 / 1.75)).clamp(0.0, 1.0)
}

/// A tenth of the way each 1/60 s, at any frame rate.
fn ease(value: f32, target: f32, seconds: f32) -> f32 {
    target + (value - target) * 0.9f32.powf(seconds.max(0.0) * 60.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_fades_alike_on_all_four_sides() {
        for way in [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y] {
            let size = UVec2::new(1400, 700);
            let at = |pixels: f32| strength(way * pixels * 2.0 / size.as_vec2(), size);
            assert!(
                (Vec3::new(at(400.0), at(600.0), at(800.0)) - Vec3::new(1.0, 0.5, 0.0)).length()
                    < 1e-5
            );
        }
    }

    #[test]
    fn easing_takes_a_tenth_a_tick_at_any_frame_rate() {
        assert!((ease(0.0, 1.0, 1.0 / 60.0) - 0.1).abs() < 1e-6);
        let in_small_steps = (0..24).fold(0.0, |value, _| ease(value, 1.0, 1.0 / 240.0));
        assert!((in_small_steps - ease(0.0, 1.0, 0.1)).abs() < 1e-5);
    }
}
