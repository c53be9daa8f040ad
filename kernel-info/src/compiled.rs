//! The readers of all but a lock. This file tells a file's kind by its content, and lists its images.

mod bytes;
mod cubin;
#[cfg(feature = "prepare")]
pub(crate) mod debug_info;
#[cfg(feature = "prepare")]
mod dwarf;
mod fatbin;
mod log;
pub(crate) mod ptx;

use crate::lock::Lock;
use crate::lock::source::HEADER;
use crate::{Error, Image, ImageKind, KernelFile, text};
use launch_config_ptx::syntax::Module;
use object::read::archive::ArchiveFile;
use object::{FileKind, Object, ObjectSection};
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
        if file.metadata()?.len() > MAX_FILE_BYTES {
            Err(FILE_TOO_LARGE)
        } else {
            KernelFile::from_reader(file)
        }
    }

    /// Reads a stream, such as a piped build log, to its end.
    pub fn from_reader(mut reader: impl Read) -> Result<KernelFile, Error> {
        let mut bytes = Vec::new();
        // In steps, so that a large file of another kind is refused without being read whole.
        for len in [HEAD_BYTES, LOG_PREAMBLE_BYTES, MAX_FILE_BYTES] {
            reader.by_ref().take(len + 1 - bytes.len() as u64).read_to_end(&mut bytes)?;
            if bytes.len() as u64 <= len {
                return KernelFile::from_bytes(bytes);
            } else if len < MAX_FILE_BYTES && is_foreign(&bytes) {
                return Err(Error::Foreign);
            }
        }
        Err(FILE_TOO_LARGE)
    }

    /// Takes the content of a file.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<KernelFile, Error> {
        let file = Arc::new(bytes);
        let single = |kind, (cc, kernels)| vec![Image::new(kind, Some(cc), || Ok(kernels))];
        let (images, is_module) = if file.is_empty() {
            return Err(Error::Empty);
        } else if cubin::is_cubin(&file) {
            (single(ImageKind::Cubin, cubin::read(&file)?), true)
        } else if fatbin::is_fatbin(&file) {
            let images = fatbin::images(&file, &[&file])?;
            // The driver reads only the first of several fatbins in a row.
            let is_one = images.iter().all(|image| image.unit == 0);
            (images, is_one)
        } else if let Ok(kind) = FileKind::parse(&file[..]) {
            match fatbin_sections(kind, &file).map_err(|error| Error::damaged("host file", error))?[..] {
                [] => return Err(Error::NoDeviceCode),
                ref sections => (fatbin::images(&file, sections)?, false),
            }
        } else {
            let text = text::decode(&file);
            if Module::is_ptx(&text) {
                let read = ptx::kernels_of(&ptx::parse_ptx(&file)?)?;
                (single(ImageKind::Ptx, read), text.as_bytes() == file.as_slice())
            } else if is_lock(&text) {
                let lock = Lock::parse(text.into_owned())?;
                return KernelFile::of_lock(&lock, &Vec::from_iter(lock.sources()), None);
            } else {
                (log::images(&text)?, false)
            }
        };
        Ok(KernelFile { images, is_module })
    }
}

/// Whether the start of a file shows that it is of no kind that can be read.
fn is_foreign(start: &[u8]) -> bool {
    if fatbin::is_fatbin(start) || FileKind::parse(start).is_ok() {
        return false;
    }
    let text = text::decode(start);
    // Random bytes have about one control character in ten, which is more than any text has.
    let is_odd = |c: &char| c.is_ascii_control() && !c.is_ascii_whitespace() && *c != '\x1b';
    let is_binary = || text.chars().filter(is_odd).count() > text.chars().count() / 32;
    let is_known = Module::is_ptx(&text) || is_lock(&text) || log::has_a_mark(&text);
    !is_known && (start.len() as u64 > LOG_PREAMBLE_BYTES || is_binary())
}

fn is_lock(text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(['#', '<']));
    text.starts_with(HEADER)
        || (first.is_some_and(|line| line.starts_with("version")) && text.contains("\n[[source"))
}

/// The sections with fatbins in a host object, archive or shared library.
fn fatbin_sections(kind: FileKind, bytes: &[u8]) -> object::Result<Vec<&[u8]>> {
    // Linked code first: the figures of relocatable code leave out what it calls. PE keeps eight letters.
    const NAMES: [&str; 4] = [".nv_fatbin", ".nv_fatb", "__nv_relfatbin", "__nv_rel"];
    let (mut objects, mut sections) = (vec![bytes], Vec::new());
    if kind == FileKind::Archive {
        objects = ArchiveFile::parse(bytes)?.members().map(|it| it?.data(bytes)).collect::<Result<_, _>>()?;
    }
    // An rlib, for one, also holds metadata.
    for bytes in objects.into_iter().filter(|&bytes| FileKind::parse(bytes).is_ok()) {
        let object = object::File::parse(bytes)?;
        let named = |name| object.sections().filter(move |section| section.name() == Ok(name));
        sections.extend(NAMES.into_iter().flat_map(named).map(|section| section.data()));
    }
    sections.into_iter().collect()
}
