//! Mistakes that must stop the compiler, with a message that names the field.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// None, if it is no folder.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path())
}

/// Checks a snippet against the library that Cargo has just built, and returns each error's first
/// line. The quoted source is left out, since that would name the field whatever we said.
fn errors(snippet: &str) -> Vec<String> {
    // Cargo gives each build of each package a folder: `build/PACKAGE/HASH/out`.
    let test = std::env::current_exe().unwrap();
    let builds = entries(test.ancestors().nth(4).unwrap()).flat_map(|package| entries(&package));
    let folders = Vec::from_iter(builds.map(|build| build.join("out")));
    let is_library = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("libescarp-") && name.ends_with(".rlib")
    };
    let library = (folders.iter().flat_map(|folder| entries(folder)))
        .filter(is_library)
        .max_by_key(|path| path.metadata().unwrap().modified().unwrap())
        .expect("the library is built beside its tests")
        .with_extension("rmeta");
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("snippet.rs");
    fs::write(&source, format!("#![forbid(unsafe_code)]\n{snippet}")).unwrap();
    let output = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "--error-format=short"])
        .arg(format!("--extern=escarp={}", library.display()))
        .args(folders.iter().map(|folder| format!("-Ldependency={}", folder.display())))
        .arg(format!("--out-dir={}", folder.path().display()))
        .arg(source)
        .output()
        .unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    said.lines().filter(|line| line.contains("error")).map(String::from).collect()
}

fn vertex(fields: &str) -> Vec<String> {
    errors(&format!("escarp::vertex! {{ pub struct Mine {{ {fields} }} }}"))
}

#[track_caller]
fn assert_says(errors: Vec<String>, message: &str) {
    assert!(errors.first().is_some_and(|first| first.contains(message)), "{errors:#?}");
}

#[test]
fn a_right_vertex_compiles_where_unsafe_is_forbidden() {
    let fields = "place: [f32; 3] => Float3 as Position, tint: [u8; 4] => Colour as Colour[1]";
    assert_eq!(vertex(fields), [""; 0]);
}

#[test]
fn a_format_of_the_wrong_size() {
    let fields = "place: [f32; 3] => Float3 as Position, uv: [f32; 2] => Float3 as TexCoord";
    assert_says(vertex(fields), "the format Float3 doesn't fit field `uv: [f32; 2]` of `Mine`");
}

#[test]
fn a_format_of_the_right_size_and_the_wrong_kind_of_number() {
    let fields = "bones: [u32; 4] => Float4 as BlendIndices";
    assert_says(vertex(fields), "the format Float4 doesn't fit field `bones: [u32; 4]`");
}

#[test]
fn padding_between_fields() {
    let fields =
        "tint: [u8; 4] => Colour as Colour, model: escarp::glam::Mat4 => Matrix4 as Transform";
    assert_says(vertex(fields), "hidden padding after field `tint` of `Mine`");
}

#[test]
fn padding_at_the_end_of_a_block() {
    let block = "escarp::block! { pub struct Mine { scale: f32, flag: u8 } }";
    assert_says(errors(block), "hidden padding after field `flag` of `Mine`");
}

#[test]
fn a_field_that_is_not_plain_numbers() {
    let block = "escarp::block! { pub struct Mine { is_lit: bool } }";
    assert_says(errors(block), "a vertex or a block can't hold a `bool`");
}
