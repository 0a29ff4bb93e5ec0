//! Runs each example under validation, in a process of its own, and looks at its picture.
//!
//! The examples are compiled into this program, so it never runs a stale build of one.

use std::collections::HashSet;
use std::path::Path;
use std::process::{Command, ExitCode};

#[path = "../examples/classic_terrain.rs"]
mod classic_terrain;
#[path = "../examples/cull_modes.rs"]
mod cull_modes;
#[path = "../examples/custom_pass.rs"]
mod custom_pass;
#[path = "../examples/custom_vertex.rs"]
mod custom_vertex;
#[path = "../examples/instancing.rs"]
mod instancing;
#[path = "../examples/primitives.rs"]
mod primitives;

/// Tells a copy of this program which example to be.
const CHOICE: &str = "ESCARP_EXAMPLE";

struct Example {
    name: &'static str,
    main: fn() -> ExitCode,
    /// A colour that only the example's own drawing has.
    is_its_own: fn([u8; 3]) -> bool,
}

const EXAMPLES: [Example; 6] = [
    Example { name: "custom_vertex", main: custom_vertex::main, is_its_own: is_warm },
    Example { name: "primitives", main: primitives::main, is_its_own: is_warm },
    Example { name: "instancing", main: instancing::main, is_its_own: is_warm },
    Example { name: "cull_modes", main: cull_modes::main, is_its_own: is_warm },
    Example { name: "classic_terrain", main: classic_terrain::main, is_its_own: is_green },
    Example { name: "custom_pass", main: custom_pass::main, is_its_own: is_warm },
];

fn is_warm([red, green, blue]: [u8; 3]) -> bool {
    red > 190 && red > green && red - 90 > blue
}

fn is_green([red, green, blue]: [u8; 3]) -> bool {
    green > red && green > blue
}

fn main() -> ExitCode {
    if let Ok(name) = std::env::var(CHOICE) {
        return (EXAMPLES.iter().find(|example| example.name == name).unwrap().main)();
    }
    let run = |name: &str, path: &Path| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let output = command.env(CHOICE, name).arg(path).arg("--validate").output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    for Example { name, is_its_own, .. } in EXAMPLES {
        let path = folder.join(name).with_extension("png");
        let (succeeded, complaints) = run(name, &path);
        assert!(succeeded, "{complaints}");
        let picture = escarp::image::open(&path).unwrap().into_rgb8();
        let colours: HashSet<_> = picture.pixels().collect();
        let own = picture.pixels().filter(|pixel| is_its_own(pixel.0)).count();
        assert!(colours.len() > 200 && own > 1000, "{name} is amiss: see {}", path.display());
        println!("example {name} ... ok");
    }
    for (path, cause) in [("--help", "[OUT.png]"), ("missing/out.png", "can't write")] {
        let (succeeded, complaints) = run("custom_vertex", &folder.join(path));
        assert!(!succeeded && complaints.contains(cause), "{complaints}");
    }
    ExitCode::SUCCESS
}
