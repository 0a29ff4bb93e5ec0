//! A GPU that is watched by the validation layer.

use std::cell::Cell;
use std::sync::Mutex;

use escarp::gpu::{Gpu, GpuOptions, Result, ValidationLog};

/// The layer may crash if one device opens while another thread uses its own: Vulkan-ValidationLayers#4391.
static TURN: Mutex<()> = Mutex::new(());

thread_local!(static HAS_TURN: Cell<bool> = const { Cell::new(false) });

/// Fails on any error, and on any message of the validation layer up to the device's end.
pub fn validated(test: impl FnOnce(&Gpu) -> Result<()>) {
    // A test that opens a second GPU has its turn already.
    let turn = (!HAS_TURN.replace(true)).then(|| TURN.lock());
    let log = ValidationLog::default();
    let gpu = Gpu::new(&GpuOptions { validation: Some(log.clone()), device: None }).unwrap();
    let outcome = test(&gpu);
    HAS_TURN.set(turn.is_none());
    drop(gpu);
    assert_eq!(log.take(), [""; 0]);
    outcome.unwrap();
}
