//! What can go wrong, each with its remedy.

use std::path::PathBuf;

use ash::vk;

/// The result of a call that involves the GPU.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Vulkan is not installed, or finds no driver.
    #[error(
        "no Vulkan driver was found ({0}); install your GPU's driver, or Mesa's software one \
         (Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers; macOS: the Vulkan SDK)"
    )]
    NoDriver(String),
    /// No device can do the job, or the one asked for can't.
    #[error("{0}")]
    NoDevice(String),
    /// Validation was asked for and can't be had.
    #[error(
        "the Vulkan validation layer is missing; install the Vulkan SDK \
         (Debian and Ubuntu: apt install vulkan-validationlayers)"
    )]
    NoValidationLayer,
    /// The driver has given up on the device.
    #[error("the GPU was lost, through a driver reset or a time-out; start again")]
    DeviceLost,
    /// The GPU's or the system's memory ran out.
    #[error("out of GPU memory; close other programs, or ask for a smaller size or fewer samples")]
    OutOfMemory,
    /// The device lacks a feature, or a limit was passed.
    #[error("this device can't do it: {0}")]
    Unsupported(String),
    /// The bytes are not a usable SPIR-V module.
    #[error("bad shader: {0}")]
    Shader(String),
    /// A vertex declaration contradicts itself.
    #[error("bad vertex declaration: {0}")]
    Declaration(String),
    /// What a pipeline provides differs from what its shaders expect.
    #[error("{0}")]
    Mismatch(String),
    /// An index or a range reaches past its buffer.
    #[error("out of bounds: {0}")]
    OutOfBounds(String),
    /// A call came in the wrong order, or with a resource that doesn't belong to it.
    #[error("{0}")]
    Misuse(String),
    /// A picture could not be saved.
    #[error("can't write {path}: {cause}")]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// Any other failure that the driver reports.
    #[error("the Vulkan driver failed: {0}")]
    Driver(String),
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Self::OutOfMemory
            }
            vk::Result::ERROR_SURFACE_LOST_KHR => {
                Self::Driver("it lost the window, or the connection to the display".into())
            }
            other => Self::Driver(format!("{other} ({other:?})")),
        }
    }
}

impl From<gpu_allocator::AllocationError> for Error {
    fn from(error: gpu_allocator::AllocationError) -> Self {
        match error {
            gpu_allocator::AllocationError::OutOfMemory => Self::OutOfMemory,
            other => Self::Driver(other.to_string()),
        }
    }
}

/// Returns the given kind of error, with a formatted message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        if !$condition {
            return Err($crate::gpu::Error::$kind(format!($($message)+)));
        }
    };
}
pub(super) use require;
