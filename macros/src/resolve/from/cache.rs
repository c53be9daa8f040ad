//! Keeps parsed files. The compiler runs all of a crate's attributes in one process, and an editor keeps its
//! process for hours. An expansion is the same with or without this cache.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub struct FileCache<T>(Mutex<BTreeMap<PathBuf, (u64, Arc<T>)>>);

impl<T> FileCache<T> {
    pub const fn new() -> Self {
        FileCache(Mutex::new(BTreeMap::new()))
    }

    /// What `read` makes of the file as it is now.
    pub fn get<E: From<io::Error>>(
        &self,
        path: &Path,
        read: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let (stamp, mut files) =
            (stamp(&path.metadata()?), self.0.lock().unwrap_or_else(PoisonError::into_inner));
        match files.get(path) {
            Some((known, file)) if *known == stamp => Ok(file.clone()),
            _ => {
                let file = Arc::new(read()?);
                files.insert(path.into(), (stamp, file.clone()));
                Ok(file)
            }
        }
    }
}

/// Changes when the file does, even if a tool has put its time of modification back.
fn stamp(metadata: &Metadata) -> u64 {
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
