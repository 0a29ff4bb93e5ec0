//! Holds every uniform and push-constant struct against the shaders, with no driver.

use super::passes::{
    bake, captions, clouds, compaction, cull, digits, grass, model_pipelines, models, rim, routes,
    sky, temporal, terrain, trees,
};
use super::uniforms;
use crate::gpu::{Block, Result, Shader};

fn checker<T: Block>() -> (&'static str, fn(&Shader) -> Result<()>) {
    (T::NAME, Shader::check_block::<T>)
}

#[test]
fn every_block_in_every_shader_matches_its_struct() {
    let structs = [
        checker::<bake::BakePush>(),
        checker::<compaction::ScanPush>(),
        checker::<cull::CullUniforms>(),
        checker::<digits::DigitsPush>(),
        checker::<grass::GrassPush>(),
        checker::<grass::SodsPush>(),
        checker::<sky::SkyPush>(),
        checker::<terrain::basic::BasicPush>(),
        checker::<trees::TreesPush>(),
        checker::<trees::TreeRows>(),
        checker::<temporal::TemporalPush>(),
        checker::<model_pipelines::ModelPush>(),
        checker::<uniforms::FrameUniforms>(),
        checker::<models::ModelsPush>(),
        checker::<models::PlainModelPush>(),
        checker::<rim::RimPush>(),
        checker::<clouds::CloudsPush>(),
        checker::<routes::RoutesPush>(),
        checker::<captions::CaptionsPush>(),
    ];
    let mut unused: Vec<_> = structs.iter().map(|(name, _)| *name).collect();
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    for source in std::fs::read_dir(&folder)
        .unwrap()
        .map(Result::unwrap)
        .filter(|entry| entry.path().is_file())
    {
        let path = folder.join("spirv").join(source.file_name()).with_added_extension("spv");
        let shader = Shader::new(&std::fs::read(&path).unwrap()).unwrap();
        for block in shader.block_names() {
            let (_, check) = structs
                .iter()
                .find(|(name, _)| *name == block)
                .unwrap_or_else(|| panic!("no struct for {block}"));
            check(&shader).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
            unused.retain(|name| *name != block);
        }
    }
    assert_eq!(unused, [""; 0]);
}
