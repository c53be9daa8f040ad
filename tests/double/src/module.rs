//! Modules, and the attributes of their functions.

use crate::device::Object;
use crate::{DRIVER, Device, Function, Status, call, call_on, kernels, require, status};
use std::ffi::{CStr, c_char};
use std::io::Write;

/// The driver is given no length, so an image must tell its own.
unsafe fn image_len(image: *const u8) -> usize {
    // SAFETY: each format has a header that is as long as what is read of it here; PTX ends in a NUL.
    unsafe {
        let wide = |offset| image.add(offset).cast::<usize>().read_unaligned();
        let narrow = |offset| usize::from(image.add(offset).cast::<u16>().read_unaligned());
        match *image {
            0x50 => narrow(6) + wide(8),
            0x7F => (wide(32) + narrow(54) * narrow(56)).max(wide(40) + narrow(58) * narrow(60)),
            _ => CStr::from_ptr(image.cast()).count_bytes(),
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleLoadData(module: &mut usize, image: *const u8) -> Status {
    // SAFETY: the caller passes a whole image.
    let image = unsafe { std::slice::from_raw_parts(image, image_len(image)) };
    load("cuModuleLoadData", module, image)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleLoad(module: &mut usize, path: *const c_char) -> Status {
    // SAFETY: the caller passes a C string.
    let path = unsafe { CStr::from_ptr(path) }.to_string_lossy();
    load("cuModuleLoad", module, &std::fs::read(&*path).unwrap_or_default())
}

/// Knows only the options `CU_JIT_ERROR_LOG_BUFFER` and its size, in that order.
#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleLoadDataEx(
    module: &mut usize,
    image: *const u8,
    count: u32,
    options: &[u32; 2],
    &[log, log_len]: &[*mut u8; 2],
) -> Status {
    if (count, options) != (2, &[5, 6]) {
        return status::INVALID_VALUE;
    }
    // SAFETY: the caller passes a whole image, and a buffer of that size.
    let (image, mut log) = unsafe {
        (
            std::slice::from_raw_parts(image, image_len(image)),
            std::slice::from_raw_parts_mut(log, log_len.addr()),
        )
    };
    if let Some(line) = String::from_utf8_lossy(image).lines().position(|line| line.contains(MISTAKE)) {
        _ = write!(
            log,
            "ptxas application ptx input, line {}; error   : Not a name of any known instruction: '{MISTAKE}'\n\
            ptxas fatal   : Ptx assembly aborted due to errors\0",
            line + 1
        );
    }
    load("cuModuleLoadDataEx", module, image)
}

/// The one mistake that the double finds in PTX.
const MISTAKE: &str = "no_such_instruction";

fn load(name: &'static str, module: &mut usize, image: &[u8]) -> Status {
    call(name, |device| {
        if !image.starts_with(b"\x50\xed\x55\xba") && !image.starts_with(b"\x7fELF") {
            let text = String::from_utf8_lossy(image);
            let number_after = |mark: &str| {
                let rest = text.split_once(mark)?.1.replace('.', "");
                rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok()
            };
            let (version, (major, minor)) =
                (number_after(".version ").ok_or(status::INVALID_IMAGE)?, device.driver.1);
            require(version <= major * 10 + minor, status::UNSUPPORTED_PTX_VERSION)?;
            require(
                number_after(".target sm_") <= Some(device.limits.major * 10 + device.limits.minor),
                status::INVALID_PTX,
            )?;
            require(!text.contains(MISTAKE), status::INVALID_PTX)?;
        }
        device.images.push(image.into());
        *module = device.create(Object::Module(device.images.len() - 1));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuModuleUnload(module: usize) -> Status {
    call("cuModuleUnload", |device| {
        device.objects.retain(|_, object| !matches!(object, Object::Function(owner, _) if *owner == module));
        device.destroy(module)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleGetFunction(handle: &mut usize, module: usize, name: *const c_char) -> Status {
    // SAFETY: the caller passes a C string.
    let name = unsafe { CStr::from_ptr(name) };
    // cudarc does not make the module's context current for this call.
    on_owner("cuModuleGetFunction", module, |device| {
        function_of(device, module, name).map(|found| *handle = found)
    })
}

fn function_of(device: &mut Device, module: usize, name: &CStr) -> Result<usize, Status> {
    let Some(&Object::Module(image)) = device.objects.get(&module) else {
        return Err(status::INVALID_HANDLE);
    };
    let is_it = |object: &Object| matches!(object, Object::Function(owner, function) if *owner == module && *function.name == *name);
    match device.objects.iter().find(|(_, object)| is_it(object)) {
        Some((&handle, _)) => Ok(handle),
        None => Ok(device.create(Object::Function(module, find(device, image, name)?))),
    }
}

/// Lists the kernels that a test has given the device, and not the module's own.
#[unsafe(no_mangle)]
extern "C" fn cuModuleGetFunctionCount(count: &mut u32, module: usize) -> Status {
    on_owner("cuModuleGetFunctionCount", module, |device| {
        *count = device.functions.len() as u32;
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleEnumerateFunctions(handles: *mut usize, count: u32, module: usize) -> Status {
    // SAFETY: the caller's array has `count` elements.
    let handles = unsafe { std::slice::from_raw_parts_mut(handles, count as usize) };
    on_owner("cuModuleEnumerateFunctions", module, |device| {
        for (handle, function) in handles.iter_mut().zip(device.functions.clone()) {
            *handle = function_of(device, module, &function.name)?;
        }
        Ok(())
    })
}

/// Runs a call on the device that owns the handle, whichever context is current.
fn on_owner(
    name: &'static str,
    handle: usize,
    body: impl FnOnce(&mut Device) -> Result<(), Status>,
) -> Status {
    let owner = DRIVER
        .devices
        .lock()
        .ok()
        .and_then(|all| all.iter().position(|device| device.objects.contains_key(&handle)));
    call_on(owner.unwrap_or(usize::MAX), name, body)
}

fn find(device: &Device, image: usize, name: &CStr) -> Result<Function, Status> {
    match device.functions.iter().find(|function| *function.name == *name) {
        Some(function) => Ok(function.clone()),
        None => kernels::find(&device.images[image], &name.to_string_lossy(), &device.limits),
    }
}

/// The numbers here and below are those of `CUfunction_attribute`.
#[unsafe(no_mangle)]
extern "C" fn cuFuncGetAttribute(value: &mut u32, attribute: u32, function: usize) -> Status {
    call("cuFuncGetAttribute", |device| {
        let has_modes = device.driver.0 >= 13050;
        let (limits, function) = (device.limits, device.function(function)?);
        *value = match attribute {
            0 => limits.threads_with_regs(function).min(function.launch_bounds.unwrap_or(1024)),
            1 => function.static_smem,
            4 => function.regs,
            5 => function.virtual_arch.unwrap_or(limits.major * 10 + limits.minor),
            8 => function.opt_in(),
            9 => function.carveout.unwrap_or(-1) as u32,
            10 => (function.needs_cluster || function.required_cluster.is_some()).into(),
            axis @ 11..=13 => function.required_cluster.map_or(0, |cluster| cluster[axis as usize - 11]),
            17 if has_modes => function.smem_mode,
            _ => return Err(status::INVALID_VALUE),
        };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncSetAttribute(function: usize, attribute: u32, value: i32) -> Status {
    call("cuFuncSetAttribute", |device| {
        let (limits, function) = (device.limits, device.function(function)?);
        match attribute {
            8 if (0..=limits.smem_per_block_optin as i32 - function.static_smem as i32).contains(&value) => {
                function.opted_in_smem = Some(value as u32);
            }
            9 if (-1..=100).contains(&value) => function.carveout = Some(value),
            17 if (0..=4).contains(&value) => function.smem_mode = value as u32,
            14 if limits.major >= 9 => function.allows_large_clusters = value != 0,
            _ => return Err(status::INVALID_VALUE),
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncGetParamInfo(
    function: usize,
    index: usize,
    offset: &mut usize,
    size: &mut usize,
) -> Status {
    on_owner("cuFuncGetParamInfo", function, |device| {
        let sizes = &device.function(function)?.param_sizes;
        *size = *sizes.get(index).ok_or(status::INVALID_VALUE)?;
        *offset = sizes[..index].iter().sum();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncGetParamCount(function: usize, count: &mut usize) -> Status {
    on_owner("cuFuncGetParamCount", function, |device| {
        device.function(function).map(|function| *count = function.param_sizes.len())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncGetName(name: &mut *const c_char, function: usize) -> Status {
    on_owner("cuFuncGetName", function, |device| {
        device.function(function).map(|function| *name = function.name.as_ptr())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    blocks: &mut u32,
    function: usize,
    threads: u32,
    smem: usize,
    _flags: u32,
) -> Status {
    call("cuOccupancyMaxActiveBlocksPerMultiprocessor", |device| {
        require(threads > 0, status::INVALID_VALUE)?;
        let limits = device.limits;
        *blocks = limits.blocks_per_sm(device.function(function)?, threads, smem as u32);
        Ok(())
    })
}
