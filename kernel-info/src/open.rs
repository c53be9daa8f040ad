//! Tells a file's kind by its content, and lists its images.

use crate::file::KernelFile;
use crate::image::{Image, ImageKind};
use crate::lock::{self, Lock};
use crate::{Error, cubin, fatbin, host, log, ptx, text};
use launch_config_arch::Cc;
use launch_config_ptx::syntax::Module;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// A shared library with device code has trouble linking past 2 GiB.
const MAX_FILE_BYTES: u64 = 8 << 30;
/// The start of a file, which tells its kind.
const HEAD_BYTES: u64 = 64 << 10;
/// Any text could be the start of a build log. One that names no kernel within these bytes is taken for none.
const LOG_PREAMBLE_BYTES: u64 = 64 << 20;
const FILE_TOO_LARGE: Error = Error::TooLarge { what: "the file", limit: MAX_FILE_BYTES };

impl KernelFile {
    /// Reads the file at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<KernelFile, Error> {
        let file = File::open(path)?;
        match file.metadata()?.len() {
            len if len > MAX_FILE_BYTES => Err(FILE_TOO_LARGE),
            len => KernelFile::read(file, len),
        }
    }

    /// Reads a stream, such as a piped build log, to its end.
    pub fn from_reader(reader: impl Read) -> Result<KernelFile, Error> {
        KernelFile::read(reader, 0)
    }

    /// Reads in three steps, so that a large file of another kind is refused without being read whole.
    fn read(mut reader: impl Read, expected_len: u64) -> Result<KernelFile, Error> {
        let mut bytes = Vec::new();
        let mut has_more_than = |len: u64, bytes: &mut Vec<u8>| {
            reader.by_ref().take(len + 1 - bytes.len() as u64).read_to_end(bytes)?;
            Ok::<_, Error>(bytes.len() as u64 > len)
        };
        if has_more_than(HEAD_BYTES, &mut bytes)? {
            if !(cubin::is_cubin(&bytes) || fatbin::is_fatbin(&bytes) || host::is_host_file(&bytes)) {
                let head = text::decode(&bytes).into_owned();
                let may_be_foreign =
                    !Module::is_ptx(&head) && !lock::is_lock(&head) && !log::has_a_mark(&head);
                if may_be_foreign
                    && (text::is_binary(&head)
                        || (has_more_than(LOG_PREAMBLE_BYTES, &mut bytes)?
                            && !log::has_a_mark(&text::decode(&bytes))))
                {
                    return Err(Error::Foreign);
                }
            }
            let rest = usize::try_from(expected_len).unwrap_or(0).saturating_sub(bytes.len());
            bytes.try_reserve_exact(rest).map_err(std::io::Error::from)?;
            if has_more_than(MAX_FILE_BYTES, &mut bytes)? {
                return Err(FILE_TOO_LARGE);
            }
        }
        KernelFile::from_bytes(bytes)
    }

    /// Takes the content of a file.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<KernelFile, Error> {
        if bytes.is_empty() {
            return Err(Error::Empty);
        }
        let file = Arc::new(bytes);
        let single = |kind, cc: Cc, kernels| vec![Image::new(kind, Some(cc), kernels)];
        let packed = |sections: &[&[u8]]| {
            Ok::<_, Error>(Vec::from_iter(fatbin::entries(&file, sections)?.into_iter().map(Image::packed)))
        };
        let (images, is_module) = if cubin::is_cubin(&file) {
            let (cc, kernels) = cubin::read(&file)?;
            (single(ImageKind::Cubin, cc, kernels), true)
        } else if fatbin::is_fatbin(&file) {
            let images = packed(&[&file])?;
            // The driver reads only the first of several fatbins in a row.
            let is_one = images.iter().all(|image| image.unit == 0);
            (images, is_one)
        } else if let Some(sections) = host::fatbin_sections(&file) {
            (packed(&sections?)?, false)
        } else {
            let text = text::decode(&file);
            if Module::is_ptx(&text) {
                let (cc, kernels) = ptx::kernels_of(&ptx::parse_ptx(&file)?)?;
                (single(ImageKind::Ptx, cc, kernels), text.as_bytes() == file.as_slice())
            } else if lock::is_lock(&text) {
                let lock = Lock::parse(text.into_owned())?;
                return KernelFile::of_lock(&lock, &Vec::from_iter(lock.sources()), None);
            } else {
                (log::images(&text)?, false)
            }
        };
        Ok(KernelFile { images, is_module })
    }
}
