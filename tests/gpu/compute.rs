//! Compute pipelines, storage, and draws whose arguments a shader writes.

use escarp::glam::{UVec3, Vec3, Vec4};

use super::*;

escarp::block! {
    struct Particle { place: Vec3, mass: f32 }
}

escarp::block! {
    struct Wind { wind: Vec4 }
}

const SHADER: &[u8] = spirv!("test_compute.comp");

struct Swarm {
    particles: StorageBuffer<Particle>,
    masses: Texture,
    arguments: StorageBuffer<DrawIndexed>,
}

impl Swarm {
    fn new(gpu: &Gpu) -> Result<Self> {
        let particles = [1.0, 2.0, 4.0, 8.0].map(|mass| Particle { place: Vec3::Y, mass });
        let masses = TextureDesc { size: UVec2::new(4, 1), storage: true, ..Default::default() };
        let draw = DrawIndexed { index_count: 3, ..Default::default() };
        Ok(Self {
            particles: StorageBuffer::new(gpu, "particles", &particles)?,
            masses: Texture::blank(gpu, &masses)?,
            arguments: StorageBuffer::new(gpu, "arguments", &[draw])?,
        })
    }

    fn by_name(&self) -> [(&str, Binding); 3] {
        [
            ("Arguments", Binding::words(&self.arguments)),
            ("Particles", Binding::storage(&self.particles)),
            ("masses", Binding::storage_image(&self.masses)),
        ]
    }

    fn pipeline(&self, gpu: &Gpu, specialization: &[(&str, Constant)]) -> Result<ComputePipeline> {
        let bindings = Some(&Bindings::named(gpu, SHADER, &self.by_name())?);
        ComputePipeline::new(
            gpu,
            &ComputeDesc { name: "swarm", shader: SHADER, specialization, bindings },
        )
    }
}

fn blow(pass: &mut ComputePass, pipeline: &ComputePipeline, wind: Vec4) -> Result<()> {
    pass.pipeline(pipeline)?;
    pass.uniforms(&Wind { wind })?;
    pass.dispatch(UVec3::ONE)
}

#[test]
fn dispatches_see_their_own_uniforms_and_what_came_before_a_barrier() {
    validated(|gpu| {
        let swarm = Swarm::new(gpu)?;
        let pipeline = swarm.pipeline(gpu, &[("REPEATS", 4u32.into())])?;
        swarm.particles.write([(3, &[Particle { place: Vec3::ZERO, mass: 16.0 }][..])])?;
        gpu.compute(|pass| {
            blow(pass, &pipeline, Vec4::X)?;
            pass.barrier();
            blow(pass, &pipeline, Vec4::Z * 2.0)
        })?;
        let places: Vec<_> = swarm.particles.read()?.iter().map(|it| it.place.to_array()).collect();
        assert_eq!(places, [[8.0, 1.0, 16.0], [4.0, 1.0, 8.0], [2.0, 1.0, 4.0], [0.5, 0.0, 1.0]]);
        assert_eq!(swarm.masses.read()?, [[1; 4], [2; 4], [4; 4], [16; 4]].concat());
        Ok(())
    });
}

#[test]
fn a_shader_decides_how_many_instances_are_drawn_and_they_are_counted() {
    on_canvas(|canvas| {
        let gpu = &canvas.gpu().clone();
        let swarm = Swarm::new(gpu)?;
        let (compute, indices) = (swarm.pipeline(gpu, &[])?, IndexBuffer::new(gpu, &[0u16, 1, 2])?);
        let adding = PipelineDesc { blend: Blend::Additive, depth: Depth::Ignore, ..coloured() };
        let pipeline = Pipeline::new(canvas, &adding)?;
        let vertices = StorageBuffer::new(gpu, "vertices", &cover([20, 0, 0, 255], 0.5))?;
        canvas.draw([0.0; 3], |frame| {
            frame.compute("count", |pass| blow(pass, &compute, Vec4::ZERO))?;
            frame.pass("draw", |pass| {
                pass.pipeline(&pipeline)?;
                pass.push(&IDENTITY)?;
                pass.vertex_storage(0, &vertices, 0)?;
                pass.index_buffer(&indices)?;
                // SAFETY: the shader changes only the instance count.
                unsafe {
                    assert_fails!(
                        pass.draw_indexed_indirect(&swarm.arguments, 0..2),
                        OutOfBounds,
                        "0..2"
                    );
                    pass.draw_indexed_indirect(&swarm.arguments, 0..1)
                }
            })?;
            assert_fails!(frame.compute("late", |_| Ok(())), Misuse, "`late` must come before");
            assert_fails!(vertices.write([(0, &cover(RED, 0.5)[..])]), Misuse, "vertices");
            Ok(())
        })?;
        assert_filled(&canvas.read_colour()?, [60, 0, 0, 255]);
        let passes = canvas.finish_oldest()?.unwrap().passes;
        assert_eq!(passes.iter().map(|pass| pass.triangles).sum::<u64>(), 3);
        Ok(())
    });
}

#[test]
fn names_and_layouts_that_the_shader_does_not_have_are_refused() {
    escarp::block! {
        struct Swapped { mass: f32, place: Vec3 }
    }
    validated(|gpu| {
        let swarm = Swarm::new(gpu)?;
        assert_fails!(swarm.pipeline(gpu, &[("REPEAT", 1u32.into())]), Mismatch, "`REPEAT`");
        assert_fails!(swarm.pipeline(gpu, &[("REPEATS", 1.0.into())]), Mismatch, "`REPEATS`");
        let misnamed = [("particle", Binding::storage(&swarm.particles))];
        assert_fails!(Bindings::named(gpu, SHADER, &misnamed), Mismatch, "`particle`", "Particles");

        let mut swapped = swarm.by_name();
        swapped[1].1 = Binding::storage(&StorageBuffer::<Swapped>::blank(gpu, "swapped", 4)?);
        let bindings = Some(&Bindings::named(gpu, SHADER, &swapped)?);
        let desc = ComputeDesc { shader: SHADER, bindings, ..Default::default() };
        assert_fails!(ComputePipeline::new(gpu, &desc), Mismatch, "Particle.place");

        let pipeline = swarm.pipeline(gpu, &[])?;
        let unset =
            gpu.compute(|pass| pass.pipeline(&pipeline).and_then(|()| pass.dispatch(UVec3::ONE)));
        assert_fails!(unset, Misuse, "call `uniforms`");
        Ok(())
    });
}

#[test]
fn a_pipeline_cache_is_written_and_a_damaged_one_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let run = || {
        validated(|gpu| {
            gpu.keep_pipelines_in(folder.path())?;
            Swarm::new(gpu)?.pipeline(gpu, &[]).map(drop)
        });
        let files: Vec<_> =
            std::fs::read_dir(folder.path()).unwrap().map(|it| it.unwrap().path()).collect();
        assert_eq!(files.len(), 1);
        (files[0].clone(), std::fs::read(&files[0]).unwrap())
    };
    let (path, first) = run();
    // Vulkan's header: its own length, and its version.
    assert_eq!(first[..8], [32, 0, 0, 0, 1, 0, 0, 0]);
    std::fs::write(path, vec![0xA5; first.len()]).unwrap();
    assert_eq!(run().1[..32], first[..32]);
}
