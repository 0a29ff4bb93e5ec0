//! Compiled pipelines, kept on disk so that the next start needn't compile them again.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use ash::vk;

use super::device::Device;
use super::{Gpu, Result};

/// A file that has grown past this, with the pipelines of old builds, is started afresh.
const MOST_BYTES: usize = 32 << 20;

pub(super) struct PipelineCache {
    raw: vk::PipelineCache,
    path: PathBuf,
    /// Of what was read, so that a cache which has gained nothing isn't written again.
    length: usize,
}

impl Gpu {
    /// Takes pipelines from a file in this folder, and writes it when the GPU closes. A file that is
    /// missing, damaged or can't be written only costs time. A second call does nothing.
    pub fn keep_pipelines_in(&self, folder: &Path) -> Result<()> {
        let device = &self.device;
        let mut cache = device.pipeline_cache.write().unwrap_or_else(PoisonError::into_inner);
        if cache.is_none() {
            let driver = u128::from_be_bytes(device.adapter.pipeline_cache_uuid);
            let name = crc32fast::hash(self.info().name.as_bytes());
            let path = folder.join(format!("pipelines-{driver:032x}-{name:08x}.bin"));
            let file = fs::read(&path).unwrap_or_default();
            // Drivers check whose the data is, but may crash on data that is damaged.
            let data = file.split_last_chunk().and_then(|(data, checksum)| {
                let is_sound = crc32fast::hash(data).to_le_bytes() == *checksum;
                (is_sound && data.len() <= MOST_BYTES).then_some(data)
            });
            let data = data.unwrap_or_default();
            let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
            // SAFETY: the data is empty, or is what a driver gave us.
            let raw = unsafe { device.raw.create_pipeline_cache(&info, None) }?;
            *cache = Some(PipelineCache { raw, path, length: data.len() });
        }
        Ok(())
    }
}

impl Device {
    /// Null if pipelines aren't kept. It lasts as long as the device.
    pub(super) fn pipeline_cache(&self) -> vk::PipelineCache {
        let cache = self.pipeline_cache.read().unwrap_or_else(PoisonError::into_inner);
        cache.as_ref().map(|cache| cache.raw).unwrap_or_default()
    }

    pub(super) fn close_pipeline_cache(&mut self) {
        let cache = self.pipeline_cache.get_mut().unwrap_or_else(PoisonError::into_inner);
        let Some(PipelineCache { raw, path, length }) = cache.take() else { return };
        // SAFETY: nothing else has the device any more.
        let data = unsafe {
            let data = self.raw.get_pipeline_cache_data(raw);
            self.raw.destroy_pipeline_cache(raw, None);
            data
        };
        if let Some(data) = data.ok().filter(|data| data.len() != length) {
            let _ = fs::create_dir_all(path.with_file_name("")).and_then(|()| {
                crate::write_whole(&path, |file| {
                    file.write_all(&data)?;
                    file.write_all(&crc32fast::hash(&data).to_le_bytes())
                })
            });
        }
    }
}
