//! A row for each frame of each run.

use std::io::{self, Write};

use crate::bench::report::{self, PipelineStatistics, Report, Timer};
use crate::outputs::Kind;

const FIRST_COLUMNS: &str = "scene,variant,device,driver,frame,round,start_ms,triangles,draws";

pub const RUNS: Kind = Kind {
    name: "a table of frames",
    is_own: |_, start| start.starts_with(FIRST_COLUMNS.as_bytes()),
};

pub fn runs(out: &mut dyn Write, runs: &[Report]) -> io::Result<()> {
    let timers = report::merge(runs.iter().map(Report::timers));
    let counted = report::names(runs.iter().flat_map(|run| &run.frames).map(|f| &f.pipeline));
    let counters = PipelineStatistics::default().counters().map(|(name, _)| name);

    let mut csv = csv::Writer::from_writer(out);
    let mut header: Vec<String> = FIRST_COLUMNS.split(',').map(String::from).collect();
    header.extend(timers.iter().map(|timer| match timer {
        Timer::Frame => "ms".into(),
        _ => format!("{timer}_ms").replace(' ', "_"),
    }));
    header.extend(counted.iter().flat_map(|pass| counters.map(|name| format!("{name}_{pass}"))));
    csv.write_record(header)?;

    for run in runs {
        let variant = run.variant.as_deref().unwrap_or_default();
        let names = [&run.scene, variant, &run.device.name, &run.device.driver].map(as_text);
        for (index, frame) in run.frames.iter().enumerate() {
            let mut row = names.to_vec();
            row.extend([index.to_string(), frame.round.to_string(), time(frame.start_ms)]);
            row.extend([frame.triangles, frame.draws].map(|count| count.to_string()));
            row.extend(timers.iter().map(|timer| timer.of(frame).map(time).unwrap_or_default()));
            for pass in &counted {
                let counts = report::find(&frame.pipeline, pass)
                    .map(|statistics| statistics.counters().map(|(_, count)| count.to_string()));
                row.extend(counts.unwrap_or_default());
            }
            csv.write_record(row)?;
        }
    }
    csv.flush()
}

fn time(ms: f64) -> String {
    format!("{ms:.6}")
}

/// A leading apostrophe keeps a spreadsheet from running a name as a formula.
fn as_text(name: &str) -> String {
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{name}", if is_formula { "'" } else { "" })
}
