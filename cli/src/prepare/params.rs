//! Puts the types from debug information together with the sizes from the machine code.

use launch_config_arch::check::Compiled;
use launch_config_kernel_info::Kernel;
use launch_config_kernel_info::internal::{CType, DebugInfo, Param};

/// Debug information leaves out a struct of more bytes than this, if the kernel never reads it.
const ALWAYS_DESCRIBED: u64 = 128;

/// The parameters of a kernel. The machine code has the last word on sizes, and a type that disagrees with it is
/// recorded by its size.
pub fn params(kernel: &Kernel, sizes: &[u32], types: &[Param], all: &DebugInfo) -> Option<Vec<Param>> {
    let sizes = Vec::from_iter(sizes.iter().map(|&size| u64::from(size)));
    let described: Vec<_> =
        if types.len() == sizes.len() { types.iter().map(Some).collect() } else { with_gaps(types, &sizes)? };
    let param = |(index, &size): (usize, &u64)| match described[index]
        .or_else(|| borrowed(kernel, &sizes, index, all))
    {
        Some(param) if param.ty.size() == size => param.clone(),
        Some(param) => Param { ty: CType::Bytes(size), ..param.clone() },
        None => Param::unnamed(format!("a struct of {size} bytes"), CType::Bytes(size)),
    };
    Some(sizes.iter().enumerate().map(param).collect())
}

/// The struct that another instance of the kernel's template has as this parameter.
fn borrowed<'a>(kernel: &Kernel, sizes: &[u64], index: usize, all: &'a DebugInfo) -> Option<&'a Param> {
    let template = |kernel: &Kernel| Some(kernel.short_name().split_once('<')?.0.to_owned());
    let (own, signature) = (template(kernel)?, kernel.demangled()?.split_off(kernel.short_name().len()));
    all.kernels.iter().find_map(|(symbol, params)| {
        let param = params.get(index).filter(|_| params.len() == sizes.len())?;
        let CType::Struct(name, size) = &param.ty else { return None };
        // The same place and size could hold another type, unless the kernel's own C++ name has this struct too.
        let is_it =
            *size == sizes[index] && signature.split([',', ' ', '(', ')', ':']).any(|word| word == name);
        (is_it && template(&Kernel::new(symbol, Compiled::default()))? == own).then_some(param)
    })
}

/// The type for each size, with `None` for a large struct that has been left out or could have been.
fn with_gaps<'a>(types: &'a [Param], sizes: &[u64]) -> Option<Vec<Option<&'a Param>>> {
    let (mut small, large): (Vec<_>, Vec<_>) =
        types.iter().partition(|param| param.ty.size() <= ALWAYS_DESCRIBED);
    small.reverse();
    let mut found = Vec::new();
    for (index, &size) in sizes.iter().enumerate() {
        if size <= ALWAYS_DESCRIBED {
            found.push(Some(small.pop().filter(|param| param.ty.size() == size)?));
        } else {
            let count = |sizes: &[u64]| sizes.iter().filter(|&&other| other == size).count();
            let alike = Vec::from_iter(large.iter().filter(|param| param.ty.size() == size));
            found.push((alike.len() == count(sizes)).then(|| *alike[count(&sizes[..index])]));
        }
    }
    small.is_empty().then_some(found)
}
