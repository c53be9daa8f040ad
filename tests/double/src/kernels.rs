//! The kernels of the examples and the fixtures, as their sources and `ptxas -v` describe them. The double reads
//! no compiled file, so it cannot share a mistake with the readers.

use crate::{Function, Limits, Status, require, status};

/// The kernel of this name in a module, or why the driver would not find it.
pub(crate) fn find(image: &[u8], name: &str, limits: &Limits) -> Result<Function, Status> {
    let sm = limits.major * 10 + limits.minor;
    match std::str::from_utf8(image) {
        Ok(ptx) => require(ptx.contains(&format!(".entry {name}(")), status::NOT_FOUND)?,
        // The only binaries that tests load are the fatbins, with sm_86, sm_90 and compute_90.
        Err(_) => require(sm >= 86 && sm != 87, status::NO_BINARY_FOR_GPU)?,
    }
    let with = |param_sizes: &[usize]| Function::new(name, param_sizes);
    Ok(match name {
        "saxpy" => Function { regs: 10, ..with(&[4, 8, 8, 4]) },
        "scale_f32" => with(&[8, 4, 4]),
        "blur" => with(&[8, 8, 4, 4]),
        "matmul" => Function { launch_bounds: Some(1024), ..with(&[8, 8, 8, 4]) },
        "normalize" | "reduce" => with(&[8, 8, 4]),
        "reverse" => Function { regs: 10, static_smem: 2000, launch_bounds: Some(128), ..with(&[8]) },
        "hungry" => Function { regs: 72, ..with(&[8, 4]) },
        "_ZN3ops5clearEPi" => Function { regs: if sm < 90 { 6 } else { 8 }, ..with(&[8]) },
        "exact" => Function { static_smem: 320, required_block: Some([16, 8, 1]), ..with(&[8, 2]) },
        "counts_clusters" => Function {
            required_block: Some([128, 1, 1]),
            required_cluster: Some([2, 1, 1]),
            counts_clusters: true,
            ..with(&[8])
        },
        _ => {
            return std::str::from_utf8(image)
                .ok()
                .and_then(|ptx| declared(ptx, name))
                .ok_or(status::NOT_FOUND);
        }
    })
}

/// Any other kernel, with the parameters that its PTX declares.
fn declared(ptx: &str, name: &str) -> Option<Function> {
    let list = ptx.split_once(&format!(".entry {name}("))?.1.split_once(')')?.0;
    let size = |param: &str| {
        let bits = param
            .split(['.', ' '])
            .find_map(|word| word.strip_prefix(['b', 'f', 's', 'u'])?.parse::<usize>().ok());
        let count = param.split(['[', ']']).nth(1).map_or(Ok(1), str::parse::<usize>);
        Some(bits? / 8 * count.ok()?)
    };
    let sizes = list.split_terminator(',').filter(|param| !param.trim().is_empty()).map(size);
    Some(Function::new(name, &sizes.collect::<Option<Vec<_>>>()?))
}
