//! Keeps parsed files. The compiler runs all of a crate's attributes in one process, and an editor keeps its
//! process for hours. An expansion is the same with or without this cache.

use crate::Error;
use std::collections::BTreeMap;
use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// For each file, the stamp that it had when it was read, and what was made of it.
#[derive(Debug)]
pub struct FileCache<T>(Mutex<BTreeMap<PathBuf, (u64, Arc<T>)>>);

impl<T> FileCache<T> {
    #[allow(clippy::new_without_default)] // Only a `static` holds one.
    pub const fn new() -> Self {
        FileCache(Mutex::new(BTreeMap::new()))
    }

    /// What `read` makes of the file as it is now.
    pub fn get(&self, path: &Path, read: &dyn Fn() -> Result<T, Error>) -> Result<Arc<T>, Error> {
        let stamp = stamp(&path.metadata()?);
        let mut files = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if files.get(path).is_none_or(|(known, _)| *known != stamp) {
            files.insert(path.into(), (stamp, Arc::new(read()?)));
        }
        Ok(files[path].1.clone())
    }
}

/// Changes when the file does, even if a tool has put its time of modification back.
pub fn stamp(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = metadata.created().ok();
    let mut hasher = DefaultHasher::new();
    (metadata.len(), metadata.modified().ok(), identity).hash(&mut hasher);
    hasher.finish()
}
