//! Finds the fatbins in a host object, archive or shared library.

use crate::Error;
use object::read::archive::ArchiveFile;
use object::{FileKind, Object, ObjectSection};

/// Linked code first: the figures of relocatable code leave out what it calls. PE keeps eight letters.
const SECTIONS: [&str; 4] = [".nv_fatbin", ".nv_fatb", "__nv_relfatbin", "__nv_rel"];

pub(crate) fn is_host_file(bytes: &[u8]) -> bool {
    FileKind::parse(bytes).is_ok()
}

/// `None` if `bytes` is no host file.
pub(crate) fn fatbin_sections(bytes: &[u8]) -> Option<Result<Vec<&[u8]>, Error>> {
    let found = match FileKind::parse(bytes).ok()? {
        FileKind::Archive => in_archive(bytes),
        _ => in_object(bytes),
    };
    Some(match found {
        Ok(sections) if sections.is_empty() => Err(Error::NoDeviceCode),
        Ok(sections) => Ok(sections),
        Err(error) => Err(Error::damaged("host file", error)),
    })
}

fn in_archive(bytes: &[u8]) -> object::Result<Vec<&[u8]>> {
    let mut sections = Vec::new();
    for member in ArchiveFile::parse(bytes)?.members() {
        let data = member?.data(bytes)?;
        // An rlib, for one, also holds metadata.
        if FileKind::parse(data).is_ok() {
            sections.extend(in_object(data)?);
        }
    }
    Ok(sections)
}

fn in_object(bytes: &[u8]) -> object::Result<Vec<&[u8]>> {
    let object = object::File::parse(bytes)?;
    let named = |name| object.sections().filter(move |section| section.name() == Ok(name));
    SECTIONS.into_iter().flat_map(named).map(|section| section.data()).collect()
}
