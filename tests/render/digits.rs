//! Where the digits' ink falls.

use escarp::glam::{UVec2, Vec2};
use escarp::gpu::{Canvas, Gpu};
use escarp::render::{Digits, Text, TextStyle};

use crate::rig::{canvas, on_gpu};

struct Page(Canvas, Digits);

/// What was written in white on black, in pixels.
struct Ink {
    /// What `Text::write` returned.
    width: f32,
    first: Vec2,
    last: Vec2,
    brightest: u8,
}

impl Page {
    fn new(gpu: &Gpu, width: u32, height: u32) -> Self {
        let canvas = canvas(gpu, UVec2::new(width, height));
        let digits = Digits::new(&canvas).unwrap();
        Self(canvas, digits)
    }

    fn write(&mut self, words: &str, style: TextStyle) -> Ink {
        let mut text = Text::default();
        let width = text.write(words, style);
        let Self(canvas, digits) = self;
        canvas
            .draw([0.0; 3], |frame| frame.pass("digits", |pass| digits.draw(pass, &text)))
            .unwrap();
        let picture = canvas.read_colour().unwrap();
        let brightest = picture.pixels().map(|pixel| pixel[0]).max().unwrap();
        let inked = picture.enumerate_pixels().filter(|(.., pixel)| pixel[0] > brightest / 2);
        let (first, last) = (inked.map(|(x, y, _)| UVec2::new(x, y).as_vec2()))
            .fold((Vec2::MAX, Vec2::MIN), |(first, last), at| (first.min(at), last.max(at + 1.0)));
        Ink { width, first, last, brightest }
    }
}

fn centred() -> TextStyle {
    TextStyle { anchor: Vec2::splat(0.5), align: 0.5, ..Default::default() }
}

#[test]
fn the_ink_fills_the_width_that_is_returned_wherever_it_is_aligned() {
    on_gpu(|gpu| {
        let mut page = Page::new(gpu, 800, 720);
        for (words, align) in [("0123456789", 0.0), ("808", 0.5), ("-4.5", 0.5), ("20:48", 1.0)] {
            let ink = page.write(words, TextStyle { align, ..centred() });
            let start = 400.0 - ink.width * align;
            for margin in [ink.first.x - start, start + ink.width - ink.last.x] {
                assert!((-0.5..7.0).contains(&margin), "{words} has a margin of {margin}");
            }
            assert!((ink.first.y - 360.0).abs() <= 1.0 && (ink.last.y - 408.0).abs() <= 1.0);
        }
    });
}

#[test]
fn minus_point_and_colon_have_their_own_shapes() {
    on_gpu(|gpu| {
        let mut page = Page::new(gpu, 100, 720);
        let [minus, point, colon, eight] =
            ["-", ".", ":", "8"].map(|sign| page.write(sign, centred()));
        let [minus_size, point_size, colon_size] =
            [&minus, &point, &colon].map(|ink| ink.last - ink.first);
        assert!(minus_size.x > 1.5 * minus_size.y && minus.first.y > 372.0 && minus.last.y < 398.0);
        assert!(point_size.max_element() < 14.0 && (point.last.y - 408.0).abs() <= 1.0);
        assert!(colon_size.y > 2.0 * colon_size.x && point.width < eight.width);
    });
}

#[test]
fn alpha_fades_the_ink() {
    on_gpu(|gpu| {
        let mut page = Page::new(gpu, 100, 720);
        for alpha in [0, 100, 255] {
            let ink = page.write("8", TextStyle { colour: [255, 255, 255, alpha], ..centred() });
            assert!(ink.brightest.abs_diff(alpha) <= 1);
        }
    });
}

#[test]
fn digits_scale_with_the_height_of_the_picture_and_never_stretch() {
    on_gpu(|gpu| {
        let [usual, wide, half] = [(300, 720), (1200, 720), (300, 360)].map(|(width, height)| {
            let ink = Page::new(gpu, width, height).write("2048", centred());
            ink.last - ink.first
        });
        assert!(
            wide.abs_diff_eq(usual, 1.0) && half.abs_diff_eq(usual / 2.0, 1.5),
            "{usual} {wide} {half}"
        );
    });
}
