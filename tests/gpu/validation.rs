//! A GPU that is watched by the validation layer.

use escarp::gpu::{Gpu, GpuOptions, Result, ValidationLog};

/// Fails on any error, and on any message of the validation layer up to the device's end.
pub fn validated(test: impl FnOnce(&Gpu) -> Result<()>) {
    let log = ValidationLog::default();
    let gpu = Gpu::new(&GpuOptions { validation: Some(log.clone()), device: None }).unwrap();
    let outcome = test(&gpu);
    drop(gpu);
    assert_eq!(log.take(), [""; 0]);
    outcome.unwrap();
}
