//! The Trace Event format, which Perfetto opens: a process for each run, with three tracks.
//!
//! Lengths are measured, and so is each frame's start. The GPU's clock is not tied to the CPU's,
//! so stages are laid end to end from the start of their frame, and its passes after them.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use crate::bench::report::Report;
use crate::outputs::Kind;

const OPENING: &str = r#"{"displayTimeUnit":"ms","traceEvents":["#;

/// Other programs' traces open in the same way, but have no such first track.
pub const RUNS: Kind = Kind {
    name: "a trace",
    is_own: |_, start| {
        let track = r#"{"name":"Frames"},"name":"thread_name","ph":"M","pid":1,"tid":1001}"#;
        start.starts_with(OPENING.as_bytes()) && super::contains(start, track)
    },
};

#[derive(Clone, Copy)]
enum Track {
    Frames,
    Cpu,
    Gpu,
}

/// Something that took time. Times are in microseconds.
#[derive(Serialize)]
#[serde(tag = "ph", rename = "X")]
struct Slice<'a> {
    name: &'a str,
    pid: u32,
    tid: u32,
    ts: f64,
    dur: f64,
    args: &'a Value,
}

/// The items of a JSON array, a line each.
struct Events<'a> {
    out: &'a mut dyn Write,
    separator: &'static str,
}

impl Events<'_> {
    fn add(&mut self, event: impl Serialize) -> io::Result<()> {
        let separator = std::mem::replace(&mut self.separator, ",");
        write!(self.out, "{separator}\n{}", serde_json::to_string(&event)?)
    }
}

pub fn runs(out: &mut dyn Write, runs: &[Report]) -> io::Result<()> {
    out.write_all(OPENING.as_bytes())?;
    let mut events = Events { out, separator: "" };
    (1..).zip(runs).try_for_each(|(pid, run)| add_run(&mut events, pid, run))?;
    writeln!(out, "\n]}}")
}

fn add_run(events: &mut Events, pid: u32, run: &Report) -> io::Result<()> {
    // Viewers take thread ids to be unique across processes, as an operating system's are.
    let tid = |track: Track| pid * 1000 + 1 + track as u32;
    let name = format!("{} on {}", run.title(), run.device.name);
    events.add(json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": name}}))?;
    for (track, name) in [(Track::Frames, "Frames"), (Track::Cpu, "CPU"), (Track::Gpu, "GPU")] {
        events.add(json!({
            "ph": "M", "name": "thread_name", "pid": pid, "tid": tid(track), "args": {"name": name},
        }))?;
    }

    // Slices on a track must not overlap, even by rounding, so times are whole nanoseconds.
    let nanoseconds = |ms: f64| (ms * 1e6) as u64;
    let mut free_at = [0; 3];
    let mut slice = |track: Track, name: &str, earliest: u64, ms: f64, args: &Value| {
        let (start, length) = (earliest.max(free_at[track as usize]), nanoseconds(ms));
        free_at[track as usize] = start + length;
        let (ts, dur) = (start as f64 / 1e3, length as f64 / 1e3);
        events.add(Slice { name, pid, tid: tid(track), ts, dur, args }).map(|()| start + length)
    };
    for (index, frame) in run.frames.iter().enumerate() {
        let mut time = nanoseconds(frame.start_ms);
        let facts = json!({
            "frame": index, "round": frame.round,
            "triangles": frame.triangles, "draws": frame.draws,
        });
        slice(Track::Frames, "frame", time, frame.ms, &facts)?;
        let owner = json!({"frame": index});
        for (track, parts) in [(Track::Cpu, &frame.cpu_ms), (Track::Gpu, &frame.gpu_ms)] {
            for (name, ms) in parts {
                time = slice(track, name, time, *ms, &owner)?;
            }
        }
    }
    Ok(())
}
