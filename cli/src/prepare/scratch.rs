//! The folder for the compilers' files. It is removed at the end of the run, and when the run is interrupted.

use signal_hook::consts::{SIGINT, SIGTERM};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{fs, io, thread};
use tempfile::TempDir;

pub struct Scratch {
    dir: TempDir,
    watch: Arc<Watch>,
}

struct Watch {
    dir: PathBuf,
    /// The signal that has come, or 0.
    signal: Arc<AtomicUsize>,
    /// Held during what an interrupt must not cut short.
    busy: Mutex<()>,
}

impl Scratch {
    pub fn new() -> Result<Scratch, String> {
        let new = || {
            let signal = Arc::default();
            for kind in [SIGINT, SIGTERM] {
                signal_hook::flag::register_usize(kind, Arc::clone(&signal), kind as usize)?;
            }
            let dir = tempfile::tempdir_in(std::path::absolute(std::env::temp_dir())?)?;
            let watch = Arc::new(Watch { dir: dir.path().into(), signal, busy: Mutex::new(()) });
            let in_thread = watch.clone();
            // NVRTC cannot be interrupted, so the workers cannot be left to notice.
            thread::Builder::new().spawn(move || {
                loop {
                    in_thread.unless_interrupted(|| ());
                    thread::sleep(Duration::from_millis(20));
                }
            })?;
            Ok(Scratch { dir, watch })
        };
        new().map_err(|error: io::Error| format!("cannot make a temporary folder: {error}"))
    }

    pub fn folder(&self) -> io::Result<TempDir> {
        self.uninterrupted(|| tempfile::tempdir_in(self.dir.path()))
    }

    /// Does all of the work or, after an interrupt, ends the process.
    pub fn uninterrupted<T>(&self, work: impl FnOnce() -> T) -> T {
        self.watch.unless_interrupted(work)
    }
}

impl Watch {
    fn unless_interrupted<T>(&self, work: impl FnOnce() -> T) -> T {
        let _busy = self.busy.lock().unwrap_or_else(PoisonError::into_inner);
        let signal @ 1.. = self.signal.load(SeqCst) as i32 else { return work() };
        // A compiler that is still running may add a file while the folder is emptied.
        _ = (0..10).any(|_| fs::remove_dir_all(&self.dir).is_ok());
        _ = signal_hook::low_level::emulate_default_handler(signal);
        std::process::exit(128 + signal)
    }
}
