//! The process's memory in MiB, where the system tells it as Linux does.

pub fn resident_mb() -> Option<f64> {
    status("VmRSS:")
}

pub fn peak_resident_mb() -> Option<f64> {
    status("VmHWM:")
}

fn status(key: &str) -> Option<f64> {
    let text = std::fs::read_to_string("/proc/self/status").ok()?;
    let value = text.lines().find_map(|line| line.strip_prefix(key))?;
    Some(value.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}
