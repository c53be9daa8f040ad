//! Keeps parsed files. The compiler runs all of a crate's attributes in one process, and an editor keeps its
//! process for hours. An expansion is the same with or without this cache.

use launch_config_kernel_info::Error;
use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// Sorted by path. Each has the stamp that its file had when it was read. A map would cost more to compile.
pub struct FileCache<T>(Mutex<Vec<(PathBuf, u64, Arc<T>)>>);

impl<T> FileCache<T> {
    pub const fn new() -> Self {
        FileCache(Mutex::new(Vec::new()))
    }

    /// What `read` makes of the file as it is now.
    pub fn get(&self, path: &Path, read: &dyn Fn() -> Result<T, Error>) -> Result<Arc<T>, Error> {
        let (stamp, mut files) =
            (stamp(&path.metadata()?), self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let place = files.binary_search_by(|(known, ..)| known.as_os_str().cmp(path.as_os_str()));
        let (Ok(index) | Err(index)) = place;
        match place {
            Ok(_) if files[index].1 == stamp => {}
            Ok(_) => files[index] = (path.into(), stamp, Arc::new(read()?)),
            Err(_) => files.insert(index, (path.into(), stamp, Arc::new(read()?))),
        }
        Ok(files[index].2.clone())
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
