//! The code for one target.

use crate::c_type::Struct;
use crate::text::cc_name;
use crate::{Error, Kernel};
use launch_config_arch::Cc;
use std::fmt;
use std::sync::{Arc, OnceLock};
#[cfg(feature = "compiled")]
use {
    crate::fatbin::{Entry, Payload},
    crate::{cubin, ptx},
};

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
    /// In a lock, the path of its source, and the structs of that.
    pub(crate) source: Option<(String, Arc<[Struct]>)>,
    /// In a fatbin, the bytes that `kernels` is read from.
    #[cfg(feature = "compiled")]
    payload: Option<Payload>,
    kernels: OnceLock<Result<Vec<Kernel>, Error>>,
}

impl Image {
    pub(crate) fn new(kind: ImageKind, target: Option<Cc>, kernels: Vec<Kernel>) -> Image {
        Image {
            kind,
            target,
            unit: 0,
            source: None,
            #[cfg(feature = "compiled")]
            payload: None,
            kernels: Ok(kernels).into(),
        }
    }

    /// In a lock, what it was compiled from: a file, or a Rust string as `src/blur.rs::BLUR`.
    pub fn source(&self) -> Option<&str> {
        self.source.as_ref().map(|(path, _)| path.as_str())
    }

    /// In a lock that is read whole, the structs of its source.
    #[doc(hidden)]
    pub fn structs(&self) -> &[Struct] {
        self.source.as_ref().map_or(&[], |(_, structs)| structs)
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
        #[cfg(feature = "compiled")]
        if let Some(payload) = &self.payload {
            self.kernels.get_or_init(|| match (self.kind, payload.decompress()?) {
                (ImageKind::Cubin, bytes) => Ok(cubin::read(&bytes)?.1),
                (_, bytes) => Ok(ptx::kernels_of(&ptx::parse_ptx(&bytes)?)?.1),
            });
        }
        self.kernels.get().map_or(Ok(&[]), |read| read.as_deref().map_err(Error::clone))
    }

    /// Whether it has been decompressed.
    #[doc(hidden)]
    pub fn is_unpacked(&self) -> bool {
        self.kernels.get().is_some()
    }

    #[cfg(feature = "compiled")]
    pub(crate) fn packed(Entry { is_ptx, cc, unit, payload }: Entry) -> Image {
        let kind = if is_ptx { ImageKind::Ptx } else { ImageKind::Cubin };
        Image { kind, target: Some(cc), unit, source: None, payload: Some(payload), kernels: OnceLock::new() }
    }
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = if self.kind == ImageKind::Ptx { "compute" } else { "sm" };
        f.pad(&self.target.map_or("unnamed".into(), |cc| cc_name(prefix, cc)))
    }
}
