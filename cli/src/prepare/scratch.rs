//! The folder for the compilers' files. It is removed at the end of the run, and when the run is interrupted.

use signal_hook::consts::{SIGINT, SIGTERM};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::{fs, io, thread, time::Duration};

#[derive(Clone)]
pub struct Scratch {
    pub dir: Arc<Path>,
    /// The signal that has come, or 0.
    signal: Arc<AtomicUsize>,
}

impl Scratch {
    /// The folder lasts as long as the guard.
    pub fn new() -> io::Result<(Scratch, tempfile::TempDir)> {
        let guard = tempfile::tempdir_in(std::path::absolute(std::env::temp_dir())?)?;
        let scratch = Scratch { dir: guard.path().into(), signal: Arc::default() };
        for kind in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(kind, scratch.signal.clone(), kind as usize)?;
        }
        // NVRTC cannot be interrupted, so the workers cannot be left to notice.
        let watched = scratch.clone();
        thread::Builder::new().spawn(move || {
            loop {
                watched.end_if_interrupted();
                thread::sleep(Duration::from_millis(20));
            }
        })?;
        Ok((scratch, guard))
    }

    pub fn end_if_interrupted(&self) {
        if let signal @ 1.. = self.signal.load(SeqCst) as i32 {
            // A compiler that is still running may add a file while the folder is emptied.
            _ = (0..10).any(|_| fs::remove_dir_all(&self.dir).is_ok());
            _ = signal_hook::low_level::emulate_default_handler(signal);
            std::process::exit(128 + signal)
        }
    }
}
