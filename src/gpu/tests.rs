//! What the public API can't bring about: missing barriers, failing drivers and other GPUs' limits.

use std::sync::{Arc, Mutex};

use ::image::RgbaImage;
use ash::vk;
use glam::{Mat4, UVec2, Vec3, Vec4};
use gpu_allocator::MemoryLocation;

use super::adapter::Adapter;
use super::barrier::Use;
use super::device::Device;
use super::instance::Instance;
use super::memory::RawBuffer;
use super::queue::faults;
use super::*;

crate::block! {
    struct Push {
        transform: Mat4,
    }
}

/// The layer may crash if one device opens while another is used: Vulkan-ValidationLayers#4391.
static TURN: Mutex<()> = Mutex::new(());

/// Runs a test on a device whose description has been altered, and returns what validation said.
fn messages(alter: impl FnOnce(&mut Adapter), test: impl FnOnce(&Gpu)) -> Vec<String> {
    let _turn = TURN.lock();
    let log = ValidationLog::default();
    let instance = Arc::new(Instance::new(Some(log.clone()), &[]).unwrap());
    let mut adapter = Adapter::choose(&instance, None, &|_, _| true).unwrap();
    alter(&mut adapter);
    let gpu = Gpu::on(Device::new(instance, adapter, false).unwrap());
    let device = Arc::downgrade(&gpu.device);
    test(&gpu);
    faults::plan(None);
    drop(gpu);
    // Every object and allocation holds the device.
    assert_eq!(device.strong_count(), 0, "something was leaked");
    log.take()
}

fn validated(alter: impl FnOnce(&mut Adapter), test: impl FnOnce(&Gpu)) {
    assert_eq!(messages(alter, test), [""; 0]);
}

fn canvas(gpu: &Gpu) -> Result<Canvas> {
    let size = UVec2::splat(8);
    Canvas::new(gpu, CanvasOptions { size, samples: 4, keep_depth: true, ..Default::default() })
}

fn description() -> PipelineDesc<'static> {
    PipelineDesc {
        vertex_shader: include_bytes!("../../shaders/spirv/coloured.vert.spv"),
        fragment_shader: include_bytes!("../../shaders/spirv/coloured.frag.spv"),
        declaration: Declaration::of::<PositionColour>(),
        ..Default::default()
    }
}

/// A triangle that covers its target.
fn cover(depth: f32, colour: [u8; 4]) -> [PositionColour; 3] {
    [(-1.0, -1.0), (3.0, -1.0), (-1.0, 3.0)]
        .map(|(x, y)| PositionColour { position: Vec3::new(x, y, depth), colour })
}

/// Makes one of every resource, draws three white frames and reads the last.
fn exercise(gpu: &Gpu) -> Result<()> {
    let mut canvas = canvas(gpu)?;
    let push = Push { transform: Mat4::IDENTITY };
    let uniforms = UniformBuffer::new(gpu, &push)?;
    let texture = Texture::new(gpu, "texture", &RgbaImage::new(4, 4))?;
    let sampler = Sampler::repeating(Filter::Trilinear);
    let bindings =
        Bindings::new(gpu, &[Binding::uniforms(&uniforms), Binding::texture(&texture, sampler)])?;
    let desc = PipelineDesc { bindings: Some(&bindings), ..description() };
    let pipeline = Pipeline::new(&canvas, &desc)?;
    let indices = IndexBuffer::new(gpu, &[0u16, 1, 2])?;
    for _ in 0..3 {
        uniforms.write(&push)?;
        canvas.draw([0.0; 3], |frame| {
            frame.pass("triangle", |pass| {
                pass.pipeline(&pipeline)?;
                pass.push(&push)?;
                pass.vertex_slice(0, &cover(0.5, [255; 4]))?;
                pass.index_buffer(&indices)?;
                pass.draw_indexed(0..3, 0..1)
            })
        })?;
    }
    assert!(canvas.read_colour()?.iter().all(|&byte| byte == 255));
    canvas.finish()
}

/// Fails the first call that can, then the second, and so on until the work gets through.
fn fail_everywhere(fault: vk::Result, check: impl Fn(&Gpu, Error)) -> usize {
    let gets_through = |&successes: &usize| {
        let mut is_done = false;
        validated(
            |_| {},
            |gpu| {
                faults::plan(Some((fault, successes)));
                let outcome = exercise(gpu);
                faults::plan(None);
                is_done = outcome.map_err(|error| check(gpu, error)).is_ok();
            },
        );
        is_done
    };
    (0..100).find(gets_through).expect("the work never got through")
}

#[test]
fn validation_notices_a_missing_barrier() {
    let fill_twice = |with_barrier: bool| {
        let test = |gpu: &Gpu| {
            let (usage, place) = (vk::BufferUsageFlags::TRANSFER_DST, MemoryLocation::GpuOnly);
            let buffer = Arc::new(RawBuffer::new(&gpu.device, "twice", 16, usage, place).unwrap());
            let mut commands = gpu.begin().unwrap();
            commands.copy_to_buffer(&[1; 16], &buffer, 0).unwrap();
            if with_barrier {
                commands.buffer_barrier(&[Use::CopyTarget], &[Use::CopyTarget]);
            }
            commands.copy_to_buffer(&[2; 16], &buffer, 0).unwrap();
            gpu.submit(commands, &[], &[]).unwrap();
        };
        messages(|_| {}, test).concat()
    };
    assert_eq!(fill_twice(true), "");
    let said = fill_twice(false);
    assert!(said.contains("WRITE_AFTER_WRITE"), "{said}");
}

#[test]
fn a_list_of_draws_is_one_command_or_one_each_and_gives_the_same_picture() {
    for (has_multi_draw, commands) in [(vk::TRUE, 1), (vk::FALSE, 2)] {
        let test = |gpu: &Gpu| {
            let mut canvas = canvas(gpu).unwrap();
            let pipeline = Pipeline::new(&canvas, &description()).unwrap();
            let mut pool = MeshPool::new(gpu, 1024);
            let draws = [(0.5, 200), (0.2, 100)].map(|(depth, level)| {
                pool.add(&cover(depth, [level; 4]), &[0, 1, 2]).unwrap().draw(0..3, 0..1)
            });
            let drawn = canvas.draw([0.0; 3], |frame| {
                frame.pass("list", |pass| {
                    pass.pipeline(&pipeline)?;
                    pass.push(&Push { transform: Mat4::IDENTITY })?;
                    pass.draw_pooled(&pool, &draws)
                })
            });
            drawn.unwrap();
            let list = canvas.finish_oldest().unwrap().unwrap().passes.remove(1);
            assert_eq!((list.draws, list.triangles), (commands, 2));
            assert_eq!(canvas.read_colour().unwrap()[(0, 0)][0], 200);
        };
        validated(|adapter| adapter.features.multi_draw_indirect = has_multi_draw, test);
    }
}

#[test]
fn on_metal_the_passes_of_a_rendering_are_timed_as_one() {
    let _turn = TURN.lock();
    let log = ValidationLog::default();
    let instance = Arc::new(Instance::new(Some(log.clone()), &[]).unwrap());
    let adapter = Adapter::choose(&instance, None, &|_, _| true).unwrap();
    let mut device = Device::new(instance, adapter, false).unwrap();
    Arc::get_mut(&mut device).unwrap().adapter.is_portability = true;
    let gpu = Gpu::on(device);
    let mut canvas = canvas(&gpu).unwrap();
    let target =
        Target::new(&gpu, &TargetDesc { colours: &[TextureFormat::Rgba8], ..Default::default() })
            .unwrap();
    let drawn = canvas.draw([0.0; 3], |frame| {
        frame.pass_into("alone", &target, |_| Ok(()))?;
        frame.pass("shared", |_| Ok(()))
    });
    drawn.unwrap();
    let passes = canvas.finish_oldest().unwrap().unwrap().passes;
    let timed = passes.iter().filter(|pass| pass.gpu_ms.is_some()).map(|pass| pass.name);
    assert_eq!(Vec::from_iter(timed), ["alone", "canvas", "resolve"]);
    assert_eq!(log.take(), [""; 0]);
}

#[test]
fn any_allocation_may_fail_and_the_gpu_is_still_usable() {
    let places = fail_everywhere(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, |gpu, error| {
        assert!(matches!(error, Error::OutOfMemory), "{error}");
        exercise(gpu).unwrap();
    });
    assert!(places >= 10, "{places}");
}

#[test]
fn the_device_may_be_lost_at_any_submission_or_wait() {
    let places = fail_everywhere(vk::Result::ERROR_DEVICE_LOST, |_, error| {
        assert!(matches!(error, Error::DeviceLost), "{error}");
    });
    assert!(places >= 8, "{places}");
}

#[test]
fn nothing_is_drawn_once_uploads_have_gone_missing() {
    let test = |gpu: &Gpu| {
        faults::plan(Some((vk::Result::ERROR_OUT_OF_HOST_MEMORY, 0)));
        assert!(matches!(exercise(gpu), Err(Error::OutOfMemory)));
        faults::plan(None);
        assert!(matches!(exercise(gpu), Err(Error::DeviceLost)));
    };
    validated(|_| {}, test);
}

#[test]
fn a_format_that_the_device_lacks_names_the_field_the_input_and_the_fix() {
    let test = |gpu: &Gpu| {
        let canvas = canvas(gpu).unwrap();
        faults::plan(Some((vk::Result::ERROR_FORMAT_NOT_SUPPORTED, 1)));
        let Err(Error::Unsupported(message)) = Pipeline::new(&canvas, &description()) else {
            panic!("the format was accepted");
        };
        let expected = "field `colour` as Colour for shader input `colour`; use UPacked1010102";
        assert!(message.contains(expected), "{message}");
    };
    validated(|_| {}, test);
}

#[test]
fn limits_of_the_largest_u32_do_not_overflow() {
    let unlimited = |adapter: &mut Adapter| {
        adapter.limits.max_vertex_input_attribute_offset = u32::MAX;
        adapter.limits.max_vertex_input_binding_stride = u32::MAX;
        adapter.limits.max_uniform_buffer_range = u32::MAX;
        adapter.largest_resource = u64::MAX;
    };
    validated(unlimited, |gpu| exercise(gpu).unwrap());
}

#[test]
fn a_lesser_device_refuses_what_is_over_its_limits() {
    fn is_refused<T>(outcome: Result<T>) -> bool {
        matches!(outcome, Err(Error::Unsupported(_)))
    }
    crate::block! {
        struct Large {
            values: [Vec4; 5],
        }
    }
    let lesser = |adapter: &mut Adapter| {
        adapter.largest_resource = 1 << 20;
        adapter.limits.max_uniform_buffer_range = 64;
        adapter.limits.max_draw_indexed_index_value = 1;
        adapter.info.has_wireframe = false;
    };
    validated(lesser, |gpu| {
        assert!(is_refused(VertexBuffer::from_bytes(gpu, &vec![0; 2 << 20], 4)));
        assert!(is_refused(Canvas::new(gpu, CanvasOptions::default())));
        assert!(is_refused(UniformBuffer::new(gpu, &Large { values: [Vec4::ZERO; 5] })));
        let outlines = PipelineDesc { wireframe: true, ..description() };
        assert!(is_refused(Pipeline::new(&canvas(gpu).unwrap(), &outlines)));
        assert!(is_refused(exercise(gpu)));
    });
}
