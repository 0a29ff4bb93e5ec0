//! The Trace Event format, which Perfetto opens: a process for each run, with three tracks.
//!
//! Lengths are measured, and so is each frame's start. The GPU's clock is not tied to the CPU's,
//! so stages are laid end to end from the start of their frame, and its passes after them.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::bench::report::Report;

#[derive(Clone, Copy)]
enum Track {
    Frames,
    Cpu,
    Gpu,
}

pub fn runs(out: &mut dyn Write, runs: &[Report]) -> io::Result<()> {
    let mut separator = "";
    write!(out, r#"{{"displayTimeUnit":"ms","traceEvents":["#)?;
    for (process, run) in (1..).zip(runs) {
        events(process, run, |event| {
            write!(out, "{}\n{event}", std::mem::replace(&mut separator, ","))
        })?;
    }
    writeln!(out, "\n]}}")
}

fn events(pid: u32, run: &Report, mut emit: impl FnMut(Value) -> io::Result<()>) -> io::Result<()> {
    // Viewers take thread ids to be unique across processes, as an operating system's are.
    let tid = |track: Track| pid * 1000 + 1 + track as u32;
    let name = format!("{} on {}", run.title(), run.device.name);
    emit(json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": name}}))?;
    for (track, name) in [(Track::Frames, "Frames"), (Track::Cpu, "CPU"), (Track::Gpu, "GPU")] {
        emit(json!({
            "ph": "M", "name": "thread_name", "pid": pid, "tid": tid(track), "args": {"name": name},
        }))?;
    }

    // Slices on a track must not overlap, even by rounding, so times are whole nanoseconds.
    let nanoseconds = |ms: f64| (ms * 1e6) as u64;
    let mut free_at = [0; 3];
    let mut slice = |track: Track, name: &str, earliest: u64, ms: f64, args: Value| {
        let (start, length) = (earliest.max(free_at[track as usize]), nanoseconds(ms));
        free_at[track as usize] = start + length;
        emit(json!({
            "ph": "X", "name": name, "pid": pid, "tid": tid(track),
            "ts": start as f64 / 1e3, "dur": length as f64 / 1e3, "args": args,
        }))
        .map(|()| start + length)
    };
    for (index, frame) in run.frames.iter().enumerate() {
        let mut time = nanoseconds(frame.start_ms);
        let facts = json!({
            "frame": index, "round": frame.round,
            "triangles": frame.triangles, "draws": frame.draws,
        });
        slice(Track::Frames, "frame", time, frame.ms, facts)?;
        for (track, parts) in [(Track::Cpu, &frame.cpu_ms), (Track::Gpu, &frame.gpu_ms)] {
            for (name, ms) in parts {
                time = slice(track, name, time, *ms, json!({"frame": index}))?;
            }
        }
    }
    Ok(())
}
