//! Words over the picture: passing messages and the help.

use std::time::{Duration, Instant};

use escarp::glam::{UVec2, Vec2};
use escarp::render::{Text, TextStyle};

use super::keys::HELP;
use crate::hud::{BACKING, BRIGHT, DIM, LETTER_HEIGHT, LINE_HEIGHT, MARGIN, PADDING, WIDTH};
use crate::note;

const MOST_SHOWN: usize = 6;
/// A message stays for the first, and the second for each of its letters.
const GLANCE: Duration = Duration::from_millis(2500);
const READING: Duration = Duration::from_millis(70);
/// Text is laid out in pixels of a picture this high.
const PICTURE_HEIGHT: f32 = 720.0;
const GAP: f32 = 8.0;
const WARNING: [u8; 4] = [255, 196, 120, 255];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A setting's new state, which replaces the one before.
    Status,
    News,
    Fault,
}

struct Notice {
    words: String,
    kind: Kind,
    until: Instant,
}

#[derive(Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    /// Shows a setting's new state.
    pub fn status(&mut self, words: impl Into<String>) {
        self.0.retain(|notice| notice.kind != Kind::Status);
        self.show(words.into(), Kind::Status);
    }

    /// Shows a message, and prints it too.
    pub fn tell(&mut self, words: String) {
        note!("{words}");
        self.show(words, Kind::News);
    }

    /// Shows and prints a failure that the window outlives.
    pub fn complain(&mut self, error: &anyhow::Error) {
        note!("escarp: {error:#}");
        self.show(format!("{error:#}"), Kind::Fault);
    }

    fn show(&mut self, words: String, kind: Kind) {
        let until = Instant::now() + GLANCE + READING * words.len() as u32;
        self.0.retain(|notice| notice.words != words);
        self.0.push(Notice { words, kind, until });
    }

    /// Stacks the messages at the bottom left, the newest lowest, over work that is `ongoing`.
    pub fn write(&mut self, text: &mut Text, size: UVec2, ongoing: &[String]) {
        self.0.retain(|notice| notice.until > Instant::now());
        let colour = |kind| if kind == Kind::Fault { WARNING } else { BRIGHT };
        let notices = self.0.iter().map(|notice| (&notice.words, colour(notice.kind)));
        let all = notices.chain(ongoing.iter().map(|words| (words, BRIGHT)));

        // The speedometer has the other corner.
        let picture_width = PICTURE_HEIGHT * size.x as f32 / size.y as f32;
        let room = picture_width - WIDTH - 3.0 * MARGIN - 2.0 * PADDING;
        let mut bottom = -MARGIN;
        for (words, colour) in all.rev().take(MOST_SHOWN) {
            let lines = wrap(words, room);
            bottom -= write_card(text, &lines, Vec2::Y, Vec2::new(MARGIN, bottom), colour) + GAP;
        }
    }
}

pub fn write_hint(text: &mut Text) {
    write_card(text, &["H for help".into()], Vec2::X, Vec2::new(-MARGIN, MARGIN), DIM);
}

pub fn write_help(text: &mut Text) {
    let rows = || HELP.iter().copied().flatten();
    let keys_width = widest(rows().map(|row| row.0)) + 2.0 * PADDING;
    let width = keys_width + widest(rows().map(|row| row.1)) + 2.0 * PADDING;
    let height = block_height(rows().count()) + GAP * (HELP.len() - 1) as f32 + 2.0 * PADDING;
    let corner = Vec2::new(-MARGIN - width, MARGIN);
    text.panel(width, TextStyle { height, ..letters(Vec2::X, corner, BACKING) });

    let mut place = corner + PADDING;
    for group in HELP {
        for (keys, effect) in *group {
            text.write(keys, letters(Vec2::X, place, BRIGHT));
            text.write(effect, letters(Vec2::X, place + Vec2::X * keys_width, DIM));
            place.y += LINE_HEIGHT;
        }
        place.y += GAP;
    }
}

/// Writes lines on a backing whose corner nearest to `anchor` is at `offset`. Returns its height.
fn write_card(
    text: &mut Text,
    lines: &[String],
    anchor: Vec2,
    offset: Vec2,
    colour: [u8; 4],
) -> f32 {
    let inset = Vec2::new(PADDING, GAP + 1.0);
    let width = widest(lines.iter().map(String::as_str));
    let size = Vec2::new(width, block_height(lines.len())) + 2.0 * inset;
    let corner = offset - anchor * size;
    text.panel(size.x, TextStyle { height: size.y, ..letters(anchor, corner, BACKING) });
    for (row, line) in lines.iter().enumerate() {
        let place = corner + inset + Vec2::Y * row as f32 * LINE_HEIGHT;
        text.write(line, letters(anchor, place, colour));
    }
    size.y
}

fn letters(anchor: Vec2, offset: Vec2, colour: [u8; 4]) -> TextStyle {
    TextStyle { anchor, offset, height: LETTER_HEIGHT, align: 0.0, colour }
}

fn block_height(lines: usize) -> f32 {
    LETTER_HEIGHT + LINE_HEIGHT * lines.saturating_sub(1) as f32
}

fn widest<'a>(lines: impl IntoIterator<Item = &'a str>) -> f32 {
    let style = letters(Vec2::ZERO, Vec2::ZERO, BRIGHT);
    lines.into_iter().map(|line| Text::default().write(line, style)).fold(0.0, f32::max)
}

/// Letters differ in width, so lines are measured, not counted.
fn wrap(words: &str, room: f32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words.split_whitespace() {
        match lines.last_mut() {
            Some(line) if widest([format!("{line} {word}").as_str()]) <= room => {
                line.extend([" ", word]);
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}
