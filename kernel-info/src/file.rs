//! A file as a list of images, and a kernel by name in the code that the driver would load.

use crate::kernel::own_name;
use crate::lock::{Lock, Source};
use crate::{Error, Image, ImageKind, Kernel};
use launch_config_arch::Cc;
use launch_config_arch::check::{Target, similar};
use std::collections::BTreeSet;
use std::sync::Arc;

const NAMES_LISTED: usize = 8;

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
        let file = (!images.is_empty()).then_some(KernelFile { images, is_module: false });
        file.ok_or_else(|| Error::damaged("lock", "it has no source"))
    }

    /// The code for each target, in the file's order. There is at least one.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// Whether the driver can load these very bytes as a module.
    pub fn is_module(&self) -> bool {
        self.is_module
    }

    /// The kernel that would run on `cc`. Only the images that the driver would load are read.
    ///
    /// `name` is the symbol, or a C++ name as short as stays unique: `fill`, `ops::fill<float>`, or the
    /// same with its parameter types.
    ///
    /// ```
    /// # use launch_config_kernel_info::KernelFile;
    /// let ptx = ".version 8.0 .target sm_75 .entry _Z4fillPi(.param .u64 out) { ret; }";
    /// let file = KernelFile::from_bytes(ptx.into())?;
    /// let cc = launch_config_arch::Arch::find("8.6").unwrap().cc();
    /// assert_eq!(file.find("fill", cc)?.name(), "_Z4fillPi");
    /// # Ok::<(), launch_config_kernel_info::Error>(())
    /// ```
    pub fn find(&self, name: &str, cc: Cc) -> Result<&Kernel, Error> {
        by_name(&self.loaded_on(cc)?, name, Some(cc))
    }

    /// The kernels that would run on `cc` and that match a pattern.
    #[doc(hidden)]
    pub fn family(&self, pattern: &str, cc: Cc) -> Result<Vec<&Kernel>, Error> {
        Ok(kernels_in(self.loaded_on(cc)?)?.into_iter().filter(|kernel| kernel.matches(pattern)).collect())
    }

    /// The images that the driver would load on `cc`.
    #[doc(hidden)]
    pub fn loaded_on(&self, cc: Cc) -> Result<Vec<&Image>, Error> {
        let mut loaded = Vec::new();
        for unit in self.images().chunk_by(|a, b| a.unit == b.unit) {
            let best = unit.iter().filter_map(|image| preference(image, cc)).max();
            let is_loaded =
                |image: &&Image| image.target.is_none() || (best.is_some() && preference(image, cc) == best);
            loaded.extend(unit.iter().filter(is_loaded));
        }
        if loaded.is_empty() {
            let all = BTreeSet::from_iter(self.images().iter().map(|image| (image.cc(), image.to_string())));
            return Err(Error::NoCodeFor { cc, available: all.into_iter().map(|(_, name)| name).collect() });
        }
        Ok(loaded)
    }

    /// The kernel on each of `ccs`, or if that is empty on each capability that it was compiled for.
    #[doc(hidden)]
    pub fn find_for(&self, name: &str, ccs: &[Cc]) -> Result<Vec<(Target, &Kernel)>, Error> {
        let ccs = if ccs.is_empty() { self.targets(name)? } else { ccs.into() };
        let find = |cc: Cc| {
            let target = Target::parse(&cc.to_string()).map_err(|_| Error::UnknownTarget { cc })?;
            self.find(name, cc).map(|kernel| (target.with(kernel.compiled(cc)), kernel))
        };
        ccs.into_iter().map(find).collect()
    }

    /// The symbols of all kernels, each once.
    #[doc(hidden)]
    pub fn symbols(&self) -> Result<BTreeSet<&str>, Error> {
        Ok(kernels_in(self.images())?.into_iter().map(Kernel::name).collect())
    }

    /// The capabilities that a kernel was compiled for, in ascending order.
    ///
    /// ```
    /// # use launch_config_kernel_info::KernelFile;
    /// let file = KernelFile::from_bytes(".version 8.0 .target sm_75 .entry idle() { ret; }".into())?;
    /// assert_eq!(file.targets("idle")?[0].to_string(), "7.5");
    /// # Ok::<(), launch_config_kernel_info::Error>(())
    /// ```
    pub fn targets(&self, name: &str) -> Result<Vec<Cc>, Error> {
        // PTX is slow to read, and is not needed for a capability that has machine code.
        let mut images = Vec::from_iter(self.images());
        images.sort_by_key(|image| image.kind() == ImageKind::Ptx);
        let mut targets = BTreeSet::new();
        for &image in &images {
            if !targets.contains(&image.cc()) && !matching(&[image], name)?.is_empty() {
                targets.insert(image.target.ok_or(Error::UnnamedTarget)?);
            }
        }
        if targets.is_empty() {
            by_name(&images, name, None)?;
        }
        Ok(Vec::from_iter(targets))
    }
}

fn kernels_in<'a>(images: impl IntoIterator<Item = &'a Image>) -> Result<Vec<&'a Kernel>, Error> {
    let kernels = images.into_iter().map(Image::kernels).collect::<Result<Vec<_>, _>>()?;
    Ok(kernels.into_iter().flatten().collect())
}

/// `None` if the driver cannot load the image on `cc`. It takes machine code before PTX, and the newer
/// before the older.
fn preference(image: &Image, cc: Cc) -> Option<(bool, Cc)> {
    let (built, is_machine_code) = (image.target?, image.kind() != ImageKind::Ptx);
    let loads = match image.kind() {
        ImageKind::Ptx => built.ptx_loads_on(cc),
        // The user compiles anew for each device, so one target's figures say nothing about another's.
        ImageKind::Lock => built.sm() == cc.sm(),
        _ => built.cubin_loads_on(cc),
    };
    loads.then_some((is_machine_code, built))
}

fn by_name<'a>(images: &[&'a Image], name: &str, cc: Option<Cc>) -> Result<&'a Kernel, Error> {
    match matching(images, name)?.as_slice() {
        [] => Err(Error::UnknownKernel { name: name.into(), cc, near: near_names(images, name)? }),
        [first, rest @ ..] if rest.iter().all(|other| other.name() == first.name()) => Ok(first),
        several => {
            let names = BTreeSet::from_iter(several.iter().filter_map(|kernel| kernel.demangled()));
            let candidates = names.into_iter().take(NAMES_LISTED).collect();
            Err(Error::AmbiguousKernel { name: name.into(), candidates })
        }
    }
}

/// The kernel with this symbol, or else those that this C++ name fits best.
fn matching<'a>(images: &[&'a Image], name: &str) -> Result<Vec<&'a Kernel>, Error> {
    let mut all = Vec::new();
    for image in images {
        let kernels = image.kernels()?;
        // Later images need not be decompressed.
        if let Some(kernel) = kernels.iter().find(|kernel| kernel.name() == name && kernel.is_final()) {
            return Ok(vec![kernel]);
        }
        all.extend(kernels);
    }
    if let Some(unlinked) = all.iter().find(|kernel| kernel.name() == name) {
        return Ok(vec![unlinked]);
    }
    let own_name = own_name(name);
    all.retain(|kernel| kernel.name().contains(&own_name));
    let best = all.iter().filter_map(|kernel| fit(kernel, name)).max();
    all.retain(|kernel| best.is_some() && fit(kernel, name) == best);
    // An archive can hold a kernel both before and after the device link, and only the later figures are final.
    all.sort_by_key(|kernel| !kernel.is_final());
    Ok(all)
}

/// `Some(true)` if `name` is the kernel's C++ name from its outermost namespace on.
fn fit(kernel: &Kernel, name: &str) -> Option<bool> {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let (name, full) = (squeezed(name.strip_prefix("void ").unwrap_or(name)), squeezed(&kernel.demangled()?));
    let path_end = full.find('<').unwrap_or(full.len()).min(squeezed(&kernel.short_name()).len());
    let mut starts =
        [0].into_iter().chain(full.match_indices("::").map(|(at, _)| at + 2).filter(|&at| at < path_end));
    let fits_at = |&start: &usize| {
        full[start..].strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['<', '(']))
    };
    starts.find(fits_at).map(|start| start == 0)
}

/// Likely slips first, then names that hold this one. A small file lists all it has.
fn near_names(images: &[&Image], name: &str) -> Result<Vec<String>, Error> {
    let closeness = |known: &str| {
        let own_name = known.split('<').next().and_then(|path| path.rsplit(':').next()).unwrap_or(known);
        let slip = similar::distance(name, known).or(similar::distance(name, own_name));
        slip.or((known.contains(name) || name.contains(known)).then_some(usize::MAX))
    };
    let names = BTreeSet::from_iter(kernels_in(images.iter().copied())?.into_iter().map(Kernel::short_name));
    let near = BTreeSet::from_iter(names.iter().filter_map(|known| Some((closeness(known)?, known))));
    Ok(match near.is_empty() && names.len() <= NAMES_LISTED {
        true => Vec::from_iter(names),
        false => near.into_iter().take(NAMES_LISTED).map(|(_, known)| known.clone()).collect(),
    })
}
