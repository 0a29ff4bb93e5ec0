//! The scenes with no terrain: one pass, the same in every frame, to answer one question.

use std::f32::consts::TAU;
use std::time::Instant;

use anyhow::Result;
use escarp::Camera;
use escarp::glam::{DVec3, Vec2, Vec3};
use escarp::gpu::{self, Blend, Canvas, Pass};
use escarp::render::{Digits, Flare, Text, TextStyle};
use serde_json::{Value, json};

use super::hills::{self, Hills, Method};
use crate::bench::workload::{Stages, Workload};

pub const FRAMES: usize = 4;
const BACKGROUND: [f32; 3] = [0.05, 0.08, 0.14];
const FLARES: u32 = 16;
const COLUMNS: u32 = 10;
const ROWS: u32 = 40;

#[derive(Clone, Copy)]
pub enum Subject {
    Flares(Blend),
    Digits,
    Hills(Method),
}

type Draw = Box<dyn FnMut(&mut Pass) -> gpu::Result<()>>;

pub struct SinglePass {
    name: &'static str,
    /// How much of it is drawn.
    amount: (&'static str, u32),
    draw: Draw,
}

impl SinglePass {
    pub fn new(canvas: &Canvas, subject: Subject) -> Result<Self> {
        let (name, amount, draw): (_, _, Draw) = match subject {
            Subject::Flares(blend) => {
                let mut flare = Flare::new(canvas)?;
                ("flare", ("flares", FLARES), Box::new(move |pass| flares(pass, &mut flare, blend)))
            }
            Subject::Digits => {
                let digits = Digits::new(canvas)?;
                let draw = move |pass: &mut Pass| digits.draw(pass, &numbers());
                ("digits", ("numbers", COLUMNS * ROWS), Box::new(draw))
            }
            Subject::Hills(method) => {
                let hills = Hills::new(canvas, method)?;
                (
                    "hills",
                    ("cells", hills::CELLS),
                    Box::new(move |pass| hills.draw(pass, &camera())),
                )
            }
        };
        Ok(Self { name, amount, draw })
    }
}

impl Workload for SinglePass {
    fn frames(&self) -> usize {
        FRAMES
    }

    fn draw(&mut self, canvas: &mut Canvas, _frame: usize) -> Result<Stages> {
        let mut stages = Stages::default();
        canvas.draw(BACKGROUND, |frame| {
            let start = Instant::now();
            frame.pass(self.name, &mut self.draw)?;
            stages.drawing.record = start.elapsed();
            Ok(())
        })?;
        Ok(stages)
    }

    fn camera(&self) -> Camera {
        camera()
    }

    fn settings(&self) -> Result<Vec<(&'static str, Value)>> {
        Ok(vec![(self.amount.0, json!(self.amount.1))])
    }
}

/// Low enough that the hills' far slopes face away.
fn camera() -> Camera {
    Camera::looking_at(DVec3::new(0.3, 0.75, 1.9), DVec3::new(0.0, 0.0, 0.1))
}

/// A ring of suns, each with its flare.
fn flares(pass: &mut Pass, flare: &mut Flare, blend: Blend) -> gpu::Result<()> {
    const UNTIL_SETTLED: f32 = 60.0;
    // Blended by alpha, each sprite dims those under it.
    let brightness = if blend == Blend::Alpha { 8.0 } else { 0.5 };
    let camera = Camera::looking_at(DVec3::ZERO, DVec3::NEG_Z);
    (0..FLARES).try_for_each(|number| {
        let place = Vec2::from_angle(TAU * number as f32 / FLARES as f32) * Vec2::new(0.4, 0.25);
        flare.update(&camera, pass.size(), place.extend(-1.0).normalize(), UNTIL_SETTLED, || 1.0);
        flare.draw(pass, Vec3::splat(brightness), blend)
    })
}

/// A page of ten-digit numbers, laid out anew as a HUD's are.
fn numbers() -> Text {
    let mut text = Text::default();
    for index in 0..COLUMNS * ROWS {
        let (column, row) = ((index % COLUMNS) as f32, (index / COLUMNS) as f32);
        let anchor = Vec2::new((column + 0.5) / COLUMNS as f32, (row + 0.15) / ROWS as f32);
        let style = TextStyle { anchor, height: 13.0, align: 0.5, ..Default::default() };
        text.write(format_args!("{:010}", index.wrapping_mul(2_654_435_761)), style);
    }
    text
}
