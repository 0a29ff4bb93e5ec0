//! The physical devices: what each can do, and which to use.

use std::ffi::{CStr, FromBytesUntilNulError};

use ash::vk;

use super::instance::{Instance, offers};
use super::{Error, Result};

/// What sort of processor a device is, the fastest sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    /// A graphics card.
    Discrete,
    /// A GPU that shares the processor's memory.
    Integrated,
    /// A virtual machine's GPU, or one of unknown kind.
    Other,
    /// A rasteriser that runs on the processor.
    Software,
}

/// One Vulkan device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its number, for [`GpuOptions::device`](super::GpuOptions::device).
    pub index: usize,
    /// The product's name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// The Vulkan version that it implements.
    pub vulkan: String,
    /// What sort of processor it is.
    pub kind: DeviceKind,
    /// Why it can't be used, if it can't.
    pub unusable: Option<String>,
    /// Whether it can time passes.
    pub has_timestamps: bool,
    /// Whether it can count vertices, primitives and shader runs.
    pub has_statistics: bool,
    /// Whether it can draw triangles as outlines.
    pub has_wireframe: bool,
    /// The longest side of a texture or a canvas.
    pub max_image_side: u32,
    /// A faster sort of device that was left for this one because it can't be used, and why.
    pub passed_over: Option<String>,
}

/// Every device, in the order of preference.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    let adapters = Adapter::all(&Instance::new(None, &[])?, &|_, _| true)?;
    Ok(adapters.into_iter().map(|adapter| adapter.info).collect())
}

/// Says whether a device's queue family can show pictures where they are wanted.
pub(super) type CanPresent<'a> = &'a dyn Fn(vk::PhysicalDevice, u32) -> bool;

pub(super) struct Adapter {
    pub raw: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub queue_family: u32,
    pub timestamp_bits: u32,
    /// The most bytes that one buffer or image may hold.
    pub largest_resource: u64,
    pub limits: vk::PhysicalDeviceLimits,
    pub features: vk::PhysicalDeviceFeatures,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub pipeline_cache_uuid: [u8; vk::UUID_SIZE],
    /// Whether it is Vulkan built on another API, as MoltenVK is on Metal.
    pub is_portability: bool,
}

impl Adapter {
    /// A bit for each type of memory that has a property.
    pub fn memory_types(&self, property: vk::MemoryPropertyFlags) -> u32 {
        let types = self.memory.memory_types_as_slice().iter().enumerate();
        types.map(|(bit, kind)| u32::from(kind.property_flags.contains(property)) << bit).sum()
    }

    /// Whether one command can issue a whole list of draws, each with its own first instance.
    pub fn has_multi_draw(&self) -> bool {
        self.features.multi_draw_indirect & self.features.draw_indirect_first_instance == vk::TRUE
    }

    pub fn choose(
        instance: &Instance,
        wanted: Option<usize>,
        can_present: CanPresent,
    ) -> Result<Self> {
        let mut all = Self::all(instance, can_present)?;
        let wanted = wanted.unwrap_or(all[0].info.index);
        let fault = match all.iter().position(|adapter| adapter.info.index == wanted) {
            None => format!("there is no device {wanted}"),
            Some(place) => match &all[place].info.unusable {
                Some(reason) => format!("{}: {reason}", all[place].info.name),
                None => return Ok(all.swap_remove(place)),
            },
        };
        let usable = all.iter().map(|adapter| &adapter.info).filter(|it| it.unusable.is_none());
        let choices: Vec<_> = usable.map(|it| format!("{} ({})", it.index, it.name)).collect();
        Err(Error::NoDevice(match choices.is_empty() {
            true => fault,
            false => format!("{fault}; choose device {}", choices.join(" or ")),
        }))
    }

    /// At least one, the best first.
    fn all(instance: &Instance, can_present: CanPresent) -> Result<Vec<Self>> {
        // SAFETY: a query on a live instance.
        let raw = unsafe { instance.raw.enumerate_physical_devices() }.unwrap_or_default();
        if raw.is_empty() {
            return Err(Error::NoDriver("the loader lists no device".into()));
        }
        let describe = |(index, raw)| Self::describe(&instance.raw, index, raw, can_present);
        let mut all: Vec<_> = raw.into_iter().enumerate().map(describe).collect();
        all.sort_by_key(|adapter| (adapter.info.unusable.is_some(), adapter.info.kind));
        all[0].info.passed_over =
            all.iter().find(|other| other.info.kind < all[0].info.kind).and_then(
                |Self { info, .. }| Some(format!("{}: {}", info.name, info.unusable.as_ref()?)),
            );
        Ok(all)
    }

    fn describe(
        instance: &ash::Instance,
        index: usize,
        raw: vk::PhysicalDevice,
        can_present: CanPresent,
    ) -> Self {
        // SAFETY: queries on a device that this instance listed.
        let (properties, features, families, memory, extensions) = unsafe {
            (
                instance.get_physical_device_properties(raw),
                instance.get_physical_device_features(raw),
                instance.get_physical_device_queue_family_properties(raw),
                instance.get_physical_device_memory_properties(raw),
                instance.enumerate_device_extension_properties(raw).unwrap_or_default(),
            )
        };
        let version = properties.api_version;
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut allocations = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut buffers = vk::PhysicalDeviceMaintenance4Properties::default();
        if version >= vk::API_VERSION_1_2 {
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
            if version >= vk::API_VERSION_1_3 {
                chain = chain.push_next(&mut allocations).push_next(&mut buffers);
            }
            // SAFETY: each struct is part of the version that the device has.
            unsafe { instance.get_physical_device_properties2(raw, &mut chain) };
        }
        let queue = (0..).zip(&families).find(|&(family, properties)| {
            properties.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                && can_present(raw, family)
        });
        let timestamp_bits = queue.map_or(0, |(_, family)| family.timestamp_valid_bits);
        // Vulkan 1.3 guarantees dynamic rendering and synchronization2, which is all that we need.
        let unusable = if version < vk::API_VERSION_1_3 {
            Some("it lacks Vulkan 1.3, which a newer driver may add")
        } else {
            queue.is_none().then_some("it has no queue that can draw to this display")
        };
        let text = |name: Result<&CStr, FromBytesUntilNulError>| {
            name.unwrap_or_default().to_string_lossy().into_owned()
        };
        let limits = properties.limits;
        let info = DeviceInfo {
            index,
            name: text(properties.device_name_as_c_str()),
            driver: [driver.driver_name_as_c_str(), driver.driver_info_as_c_str()]
                .map(text)
                .join(" "),
            vulkan: format!(
                "{}.{}",
                vk::api_version_major(version),
                vk::api_version_minor(version)
            ),
            kind: match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
                vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
                vk::PhysicalDeviceType::CPU => DeviceKind::Software,
                _ => DeviceKind::Other,
            },
            unusable: unusable.map(String::from),
            has_timestamps: timestamp_bits > 0,
            has_statistics: features.pipeline_statistics_query == vk::TRUE,
            has_wireframe: features.fill_mode_non_solid == vk::TRUE,
            max_image_side: (limits.max_image_dimension2_d)
                .min(limits.max_framebuffer_width)
                .min(limits.max_framebuffer_height),
            passed_over: None,
        };
        let queue_family = queue.map_or(0, |(family, _)| family);
        let largest_resource = allocations.max_memory_allocation_size.min(buffers.max_buffer_size);
        Self {
            raw,
            info,
            queue_family,
            timestamp_bits,
            largest_resource,
            limits,
            features,
            memory,
            pipeline_cache_uuid: properties.pipeline_cache_uuid,
            is_portability: offers(&extensions, ash::khr::portability_subset::NAME),
        }
    }
}
