//! Puts the types from debug information together with the sizes from the machine code.

use launch_config_kernel_info::Kernel;
use launch_config_kernel_info::internal::{CType, Param};

/// Debug information leaves out a struct of more bytes than this, if the kernel never reads it.
const ALWAYS_DESCRIBED: u64 = 128;

/// The parameters of a kernel. The machine code has the last word on sizes, and a type that disagrees with it is
/// recorded by its size. `instances` gives the parameters of the other instances of the kernel's template.
pub(super) fn params<'a>(
    kernel: &Kernel,
    sizes: &[u32],
    types: &[Param],
    instances: &dyn Fn() -> Vec<&'a [Param]>,
) -> Option<Vec<Param>> {
    let sizes = Vec::from_iter(sizes.iter().map(|&size| u64::from(size)));
    let described =
        if types.len() == sizes.len() { types.iter().map(Some).collect() } else { with_gaps(types, &sizes)? };
    let from_an_instance = |index: usize| {
        // The same place and size could hold another type, unless the kernel's own C++ name has this struct too.
        let own = kernel.demangled()?.split_off(kernel.short_name().len());
        let is_it = |param: &&Param| match &param.ty {
            CType::Struct(name, size) => {
                *size == sizes[index] && own.split([',', ' ', '(', ')', ':']).any(|word| word == name)
            }
            _ => false,
        };
        let instances = instances().into_iter().filter(|params| params.len() == sizes.len());
        instances.map(|params| &params[index]).find(is_it)
    };
    let param = |(index, (described, &size)): (usize, (Option<&Param>, &u64))| match described
        .or_else(|| from_an_instance(index))
    {
        Some(param) if param.ty.size() == size => param.clone(),
        Some(param) => Param { ty: CType::Bytes(size), ..param.clone() },
        None => Param::unnamed(format!("a struct of {size} bytes"), CType::Bytes(size)),
    };
    Some(described.into_iter().zip(&sizes).enumerate().map(param).collect())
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
