//! `escarp devices`.

use std::io::{self, Write};

pub fn run() -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    for (rank, device) in escarp::gpu::devices()?.iter().enumerate() {
        let standing = match &device.unusable {
            Some(reason) => format!("unusable: {reason}"),
            None if rank == 0 => "the default".into(),
            None => "usable".into(),
        };
        let has = |has: bool| if has { "yes" } else { "no" };
        writeln!(out, "{}: {} ({standing})", device.index, device.name)?;
        writeln!(out, "   {:?}, Vulkan {}, driver {}", device.kind, device.vulkan, device.driver)?;
        writeln!(
            out,
            "   timestamps: {}; pipeline statistics: {}; wireframe: {}; largest picture: {}",
            has(device.has_timestamps),
            has(device.has_statistics),
            has(device.has_wireframe),
            device.max_image_side
        )?;
    }
    Ok(())
}
