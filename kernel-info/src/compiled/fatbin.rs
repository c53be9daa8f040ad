//! Fatbins: a header, then one entry for each target.
//!
//! NVIDIA does not document the layout. The offsets here were found by comparing what nvcc writes with
//! what cuobjdump lists.

use super::bytes::{split, u16_at, u32_at, u64_at};
use super::{cubin, ptx};
use crate::{Error, Image, ImageKind};
use launch_config_arch::Cc;
use launch_config_arch::check::Suffix;
use ruzstd::decoding::StreamingDecoder;
use std::borrow::Cow;
use std::fmt;
use std::io::Read;
use std::sync::Arc;

const MAGIC: u32 = 0xba55_ed50;
const MIN_ENTRY_HEADER: usize = 64;
/// An image is one translation unit for one target: megabytes, or tens of them.
const MAX_IMAGE_BYTES: u64 = 2 << 30;
/// One byte of LZ4 stands for at most this many.
const MAX_LZ4_RATIO: u64 = 255;

const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;
const SPECIFIC: u64 = 0x10_0000;
const FAMILY: u64 = 0x20_0000;

pub(crate) fn is_fatbin(bytes: &[u8]) -> bool {
    u32_at(bytes, 0) == Some(MAGIC)
}

/// The entries of all fatbins in `sections`, which are parts of `file`.
pub(crate) fn images(file: &Arc<Vec<u8>>, sections: &[&[u8]]) -> Result<Vec<Image>, Error> {
    let (mut found, mut unit) = (Vec::new(), 0);
    for mut rest in sections.iter().copied() {
        // A linker pads between fatbins.
        while let Some(start) = rest.iter().position(|&byte| byte != 0) {
            let mut entries;
            (entries, rest) =
                container(&rest[start..]).ok_or_else(|| damaged("a header promises more than there is"))?;
            while !entries.is_empty() {
                let next;
                (next, entries) =
                    entry(file, entries, unit).ok_or_else(|| damaged("an entry runs past its end"))?;
                found.extend(next);
            }
            unit += 1;
        }
    }
    if found.is_empty() { Err(damaged("it has neither a cubin nor PTX")) } else { Ok(found) }
}

/// The entries of the fatbin at the start of `bytes`, and what follows it.
fn container(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let header_len = u16_at(bytes, 6).filter(|&len| is_fatbin(bytes) && len >= 16)?;
    split(split(bytes, header_len.into())?.1, u64_at(bytes, 8)?)
}

/// The entry at the start of `bytes`, and what follows it.
fn entry<'a>(file: &Arc<Vec<u8>>, bytes: &'a [u8], unit: usize) -> Option<(Option<Image>, &'a [u8])> {
    let (header, rest) =
        split(bytes, u32_at(bytes, 4)?.into()).filter(|(header, _)| header.len() >= MIN_ENTRY_HEADER)?;
    let (mut data, rest) = split(rest, u64_at(header, 8)?)?;
    let kind = match u16_at(header, 0)? {
        1 => ImageKind::Ptx,
        2 => ImageKind::Cubin,
        // Input for link-time optimisation, which the driver does not load by itself.
        _ => return Some((None, rest)),
    };
    let flags = u64_at(header, 40)?;
    if flags & (LZ4 | ZSTD) != 0 {
        data = split(data, u32_at(header, 16)?.into())?.0;
    }
    let suffix = match flags & (SPECIFIC | FAMILY) {
        0 => Suffix::None,
        FAMILY => Suffix::Family,
        _ => Suffix::Specific,
    };
    let start = data.as_ptr().addr().checked_sub(file.as_ptr().addr())?;
    let (file, range, full_len) = (file.clone(), start..start + data.len(), u64_at(header, 56)?);
    let read = move || match (kind, decompress(&file[range], flags, full_len)?) {
        (ImageKind::Cubin, bytes) => Ok(cubin::read(&bytes)?.1),
        (_, bytes) => Ok(ptx::kernels_of(&ptx::parse_ptx(&bytes)?)?.1),
    };
    let mut image = Image::new(kind, Some(Cc::from_sm(u32_at(header, 28)?).with_suffix(suffix)), read);
    image.unit = unit;
    Some((Some(image), rest))
}

fn decompress(data: &[u8], flags: u64, full_len: u64) -> Result<Cow<'_, [u8]>, Error> {
    let mut bytes = Vec::new();
    if flags & (LZ4 | ZSTD) == 0 {
        return Ok(data.into());
    } else if full_len > MAX_IMAGE_BYTES {
        return Err(Error::TooLarge { what: "a decompressed image", limit: MAX_IMAGE_BYTES });
    } else if flags & ZSTD != 0 {
        // Memory grows with what is really there, not with what the header claims.
        let decoder = StreamingDecoder::new(data).map_err(damaged)?;
        decoder.take(full_len + 1).read_to_end(&mut bytes).map_err(damaged)?;
    } else if full_len <= data.len() as u64 * MAX_LZ4_RATIO {
        bytes = vec![0; full_len as usize];
        let len = lz4_flex::block::decompress_into(data, &mut bytes).map_err(damaged)?;
        bytes.truncate(len);
    }
    let is_whole = bytes.len() as u64 == full_len;
    is_whole.then(|| bytes.into()).ok_or_else(|| damaged("an entry has another size than its header says"))
}

fn damaged(detail: impl fmt::Display) -> Error {
    Error::damaged("fatbin", detail)
}
