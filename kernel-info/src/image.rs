//! The code for one target.

use crate::c_type::Struct;
use crate::text::cc_name;
use crate::{Error, Kernel};
use launch_config_arch::Cc;
use std::fmt;
use std::panic::UnwindSafe;
use std::sync::{Arc, LazyLock};

type Kernels = Result<Vec<Kernel>, Error>;

/// What an [`Image`] is made of.
///
/// ```
/// # use launch_config_kernel_info::{ImageKind, KernelFile};
/// let file = KernelFile::from_bytes(".version 8.0 .target sm_75".into())?;
/// assert_eq!(file.images()[0].kind(), ImageKind::Ptx);
/// # Ok::<(), launch_config_kernel_info::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageKind {
    /// Machine code.
    Cubin,
    /// PTX, which the driver compiles when it loads it.
    Ptx,
    /// What ptxas, nvlink or cuobjdump printed about machine code.
    Log,
    /// What `launch-config prepare` recorded about the machine code of one source.
    Lock,
}

/// The code for one target. It is shown as nvcc names it: `sm_86`, or `compute_86` for PTX.
///
/// ```
/// # use launch_config_kernel_info::KernelFile;
/// let file = KernelFile::from_bytes(".version 8.0 .target sm_90a .entry idle() { ret; }".into())?;
/// let image = &file.images()[0];
/// assert_eq!((image.to_string().as_str(), image.cc().major()), ("compute_90a", 9));
/// assert_eq!(image.kernels()?[0].name(), "idle");
/// # Ok::<(), launch_config_kernel_info::Error>(())
/// ```
#[derive(Debug)]
pub struct Image {
    kind: ImageKind,
    /// `None` in a log that does not name it.
    pub(crate) target: Option<Cc>,
    /// Which fatbin of the file holds it. The driver picks one image from each.
    pub(crate) unit: usize,
    pub(crate) source: Option<String>,
    pub(crate) structs: Arc<[Struct]>,
    kernels: LazyLock<Kernels, Box<dyn FnOnce() -> Kernels + Send + UnwindSafe>>,
}

impl Image {
    /// `read` is called when the kernels are first asked for.
    pub(crate) fn new(
        kind: ImageKind,
        target: Option<Cc>,
        read: impl FnOnce() -> Kernels + Send + UnwindSafe + 'static,
    ) -> Image {
        Image {
            kind,
            target,
            unit: 0,
            source: None,
            structs: Arc::default(),
            kernels: LazyLock::new(Box::new(read)),
        }
    }

    /// In a lock, what it was compiled from: a file, or a Rust string as `src/blur.rs::BLUR`.
    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    /// In a lock that is read whole, the structs of its source.
    #[doc(hidden)]
    pub fn structs(&self) -> &[Struct] {
        &self.structs
    }

    /// What it is made of.
    pub fn kind(&self) -> ImageKind {
        self.kind
    }

    /// The capability that it was compiled for. It is 0.0 in a log that does not name it, and such an image is
    /// taken to be for whichever capability is asked for.
    pub fn cc(&self) -> Cc {
        self.target.unwrap_or(Cc::new(0, 0))
    }

    /// Its kernels. The first call decompresses the image, which can have at most 2 GiB.
    pub fn kernels(&self) -> Result<&[Kernel], Error> {
        self.kernels.as_deref().map_err(Error::clone)
    }
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = if self.kind == ImageKind::Ptx { "compute" } else { "sm" };
        f.pad(&self.target.map_or("unnamed".into(), |cc| cc_name(prefix, cc)))
    }
}
