//! A file as a list of images.

use crate::Error;
use crate::image::{Image, ImageKind};
use crate::lock::{Lock, Source};
use std::sync::Arc;

/// A file with compiled kernels in it, or a log about them. It can have at most 8 GiB.
///
/// Opening it only lists its [`Image`]s. Each is decompressed when its kernels are first asked for.
///
/// ```no_run
/// let file = launch_config_kernel_info::KernelFile::open("kernels.fatbin")?;
/// for image in file.images() {
///     println!("{image}: {} kernels", image.kernels()?.len());
/// }
/// # Ok::<(), launch_config_kernel_info::Error>(())
/// ```
#[derive(Debug)]
pub struct KernelFile {
    pub(crate) images: Vec<Image>,
    pub(crate) is_module: bool,
}

impl KernelFile {
    /// Some sources of a lock. With a `name`, only the kernels that it may stand for are read.
    #[doc(hidden)]
    pub fn of_lock(lock: &Lock, sources: &[&Source], name: Option<&str>) -> Result<KernelFile, Error> {
        let mut images = Vec::new();
        for (unit, source) in sources.iter().enumerate() {
            let structs = Arc::<[_]>::from(if name.is_none() { lock.structs(source)? } else { Vec::new() });
            for (&cc, kernels) in source.ccs.iter().zip(lock.kernels(source, name)?) {
                let mut image = Image::new(ImageKind::Lock, Some(cc), || Ok(kernels));
                (image.unit, image.source, image.structs) =
                    (unit, Some(source.path.clone()), structs.clone());
                images.push(image);
            }
        }
        if images.is_empty() {
            Err(Error::damaged("lock", "it has no source"))
        } else {
            Ok(KernelFile { images, is_module: false })
        }
    }

    /// The code for each target, in the file's order. There is at least one.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// Whether the driver can load these very bytes as a module.
    pub fn is_module(&self) -> bool {
        self.is_module
    }
}
