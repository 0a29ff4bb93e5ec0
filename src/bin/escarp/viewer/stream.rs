//! Says how a streamed map is coming along.

use std::time::Duration;

use escarp::heights::StreamedMap;

use super::notices::Notices;

/// A wait is mentioned after the first of these, and a screenshot stops waiting after the second.
const NOTICEABLE: Duration = Duration::from_secs(2);
const HOPELESS: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct StreamWatch {
    has_complained: bool,
}

impl StreamWatch {
    /// A line on what is going on, if anything is worth one. A fault is printed when it begins.
    pub fn describe(&mut self, map: &StreamedMap, notices: &mut Notices) -> Option<String> {
        let status = map.status();
        if let Some(fault) = status.fault {
            if !std::mem::replace(&mut self.has_complained, true) {
                notices.complain(&fault.into());
            }
            return Some(
                "Some of the map can't be read; showing what there is, and trying again".into(),
            );
        }
        if status.longest_wait.is_none() && std::mem::take(&mut self.has_complained) {
            notices.tell("All of the map that is in view has been read".into());
        }
        let wait = status.longest_wait.filter(|&wait| wait > NOTICEABLE);
        (status.overviews.map(|share| format!("Building overviews: {:.0}%", share * 100.0)))
            .or(wait.map(|wait| format!("Waiting for more of the map: {} s", wait.as_secs())))
    }
}

/// Whether what is missing is unlikely to come soon.
pub fn is_held_up(map: &StreamedMap) -> bool {
    let status = map.status();
    status.fault.is_some() || status.overviews.is_some() || status.longest_wait > Some(HOPELESS)
}
