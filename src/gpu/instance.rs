//! The Vulkan instance, and the validation layer's messages.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use ash::{ext, khr, vk};

use super::owned::lock;
use super::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// With NVIDIA's driver 580, something below us asks for this function in the wrong way whenever a device opens.
const NOT_OUR_CALL: &str = "grab vkGetPhysicalDeviceVideoEncodeQualityLevelPropertiesKHR";

/// Held to make or destroy an instance or a device, and to name an object. The loader does each of
/// those through one list for the whole process, which it doesn't lock: Vulkan-Loader#200 and #2018.
pub(super) fn lock_loader() -> MutexGuard<'static, ()> {
    static LOADER: Mutex<()> = Mutex::new(());
    lock(&LOADER)
}

/// Collects the validation layer's errors and warnings. It outlives the [`Gpu`](super::Gpu), so
/// it also hears of objects that are leaked at the end.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

impl ValidationLog {
    /// Removes and returns the messages so far.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.0))
    }
}

pub(super) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    pub has_debug_names: bool,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// The callback points into this.
    _log: Option<ValidationLog>,
}

impl Instance {
    pub fn new(log: Option<ValidationLog>, surface_extensions: &[*const c_char]) -> Result<Self> {
        keep_drivers_loaded();
        let loader = lock_loader();
        let entry = load_vulkan()?;
        // SAFETY: a query with no arguments to get wrong.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;

        let mut extensions = surface_extensions.to_vec();
        let mut enable_if_offered = |name: &'static CStr| {
            let found = offers(&offered, name);
            extensions.extend(found.then_some(name.as_ptr()));
            found
        };
        let has_debug_names = enable_if_offered(ext::debug_utils::NAME);
        // Without this flag the loader hides MoltenVK.
        let flags = match enable_if_offered(khr::portability_enumeration::NAME) {
            true => vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR,
            false => vk::InstanceCreateFlags::empty(),
        };

        let application =
            vk::ApplicationInfo::default().engine_name(c"escarp").api_version(vk::API_VERSION_1_3);
        let mut info =
            vk::InstanceCreateInfo::default().flags(flags).application_info(&application);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&[
            vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION,
        ]);
        if log.is_some() {
            extensions.push(ext::validation_features::NAME.as_ptr());
            info = info.enabled_layer_names(&layers).push_next(&mut checks);
        }
        // SAFETY: every pointer in the description is to a local or a static string.
        let raw =
            unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) }
                .map_err(|error| match error {
                    vk::Result::ERROR_LAYER_NOT_PRESENT => Error::NoValidationLayer,
                    vk::Result::ERROR_EXTENSION_NOT_PRESENT if !surface_extensions.is_empty() => {
                        Error::NoDriver("none can draw to this kind of window".into())
                    }
                    other => Error::NoDriver(other.to_string()),
                })?;
        drop(loader);

        let mut instance = Self { entry, raw, has_debug_names, messenger: None, _log: log.clone() };
        instance.messenger = log.map(|log| instance.listen(&log)).transpose()?;
        Ok(instance)
    }

    fn listen(&self, log: &ValidationLog) -> Result<vk::DebugUtilsMessengerEXT> {
        use vk::{
            DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind,
        };
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(record_message))
            .user_data(Arc::as_ptr(&log.0).cast_mut().cast());
        // SAFETY: `self` holds the log for as long as the messenger exists.
        Ok(unsafe { self.debug_utils().create_debug_utils_messenger(&info, None) }?)
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _loader = lock_loader();
        // SAFETY: devices and surfaces hold the instance, so they are gone by now.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

/// NVIDIA's driver can be loaded only about thirty times in one process, and is then no longer found. So a
/// program that goes on making instances keeps a spare one for ever, and with it the drivers.
fn keep_drivers_loaded() {
    static MADE: AtomicU32 = AtomicU32::new(0);
    if MADE.fetch_add(1, Ordering::Relaxed) == 4 {
        std::mem::forget(Instance::new(None, &[]));
    }
}

fn load_vulkan() -> Result<ash::Entry> {
    // Where the Vulkan SDK and Homebrew put the loader. macOS searches neither folder.
    let unsearched: &[&str] = match cfg!(target_os = "macos") {
        true => &["/usr/local/lib/libvulkan.dylib", "/opt/homebrew/lib/libvulkan.dylib"],
        false => &[],
    };
    // SAFETY: the system's Vulkan loader is trusted, and the `Entry` keeps it loaded.
    unsafe {
        ash::Entry::load().or_else(|error| {
            let found = unsearched.iter().find_map(|path| ash::Entry::load_from(path).ok());
            found.ok_or_else(|| Error::NoDriver(error.to_string()))
        })
    }
}

pub(super) fn offers(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

unsafe extern "system" fn record_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `listen` gave it.
    let (message, log) =
        unsafe { ((*data).message_as_c_str(), &*log.cast::<Mutex<Vec<String>>>()) };
    let message = message.unwrap_or_default().to_string_lossy();
    if !message.contains(NOT_OUR_CALL) {
        lock(log).push(message.into_owned());
    }
    vk::FALSE
}
