//! Keeps `shaders/spirv/` in step with the GLSL beside it.
//!
//! The SPIR-V ships with the crate, because building shaderc takes minutes. A checksum ties each
//! file to the text it was made from: a stale one is compiled again with the `compile-shaders`
//! feature, and stops the build without it.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CHECKSUMS: &str = "shaders/spirv/checksums.txt";

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    if let Err(error) = refresh() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn refresh() -> Result<()> {
    let recorded = fs::read_to_string(CHECKSUMS).unwrap_or_default();
    let mut current = Vec::new();
    for source in sources()? {
        let name = source.file_name().unwrap_or_default().to_string_lossy();
        let output = format!("shaders/spirv/{name}.spv");
        let text = with_includes(&source)?;
        let checksum = |spirv: &[u8]| {
            format!("{:08x} {name}", crc32fast::hash(&[text.as_bytes(), spirv].concat()))
        };
        let mut line = checksum(&fs::read(&output).unwrap_or_default());
        let stale = !recorded.lines().any(|known| known == line);
        if stale || cfg!(feature = "compile-shaders") {
            let spirv = compile(&source)?;
            if stale {
                fs::write(&output, &spirv)?;
                line = checksum(&spirv);
            }
        }
        current.push(line);
    }
    if cfg!(feature = "compile-shaders") && !recorded.lines().eq(&current) {
        fs::write(CHECKSUMS, current.join("\n") + "\n")?;
    }
    Ok(())
}

fn sources() -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for folder in ["shaders", "shaders/examples", "shaders/bench", "shaders/tests"] {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path
                .extension()
                .is_some_and(|stage| ["vert", "frag", "comp"].iter().any(|known| stage == *known))
            {
                found.push(path);
            }
        }
    }
    found.sort();
    Ok(found)
}

fn include_path(name: &str) -> PathBuf {
    Path::new("shaders/include").join(name)
}

/// All the text that a shader depends on, with the same line ends on every system.
fn with_includes(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    text.lines()
        .map(|line| match line.strip_prefix("#include ") {
            Some(name) => with_includes(&include_path(name.trim().trim_matches('"'))),
            None => Ok(format!("{line}\n")),
        })
        .collect()
}

#[cfg(feature = "compile-shaders")]
fn compile(path: &Path) -> Result<Vec<u8>> {
    use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

    // Not optimised: drivers do that anyway, and reflection needs the names that it would strip.
    let mut options = CompileOptions::new()?;
    options.set_warnings_as_errors();
    options.set_include_callback(|name, _, _, _| {
        let path = include_path(name);
        let content = fs::read_to_string(&path).map_err(|error| error.to_string())?;
        Ok(ResolvedInclude { resolved_name: path.display().to_string(), content })
    });
    let kind = match path.extension().and_then(|stage| stage.to_str()) {
        Some("vert") => ShaderKind::Vertex,
        Some("frag") => ShaderKind::Fragment,
        _ => ShaderKind::Compute,
    };
    // 1.3 replaces the way that a workgroup's size is given. It also turns `discard` into a demotion,
    // which keeps the pixel running.
    let version =
        if kind == ShaderKind::Compute { EnvVersion::Vulkan1_3 } else { EnvVersion::Vulkan1_2 };
    options.set_target_env(TargetEnv::Vulkan, version as u32);
    let (text, name) = (fs::read_to_string(path)?, path.display().to_string());
    let spirv = Compiler::new()?.compile_into_spirv(&text, kind, &name, "main", Some(&options))?;
    Ok(spirv.as_binary_u8().to_vec())
}

#[cfg(not(feature = "compile-shaders"))]
fn compile(path: &Path) -> Result<Vec<u8>> {
    Err(format!(
        "{} has changed since its SPIR-V was made: build once with `--features compile-shaders`",
        path.display()
    )
    .into())
}
