//! Devices and contexts.

use crate::{CURRENT, DRIVER, Device, Limits, Status, call, call_on, does_nothing, status};
use std::ffi::c_char;

#[unsafe(no_mangle)]
extern "C" fn cuInit(_flags: u32) -> Status {
    // A program that knows nothing of the double cannot plug a device in.
    if let (Ok(cc), 0) = (std::env::var("CUDA_DOUBLE_CC"), device_count()) {
        DRIVER.devices.lock().iter_mut().for_each(|devices| devices.push(Device::new(Limits::of(&cc), 82)));
    }
    if device_count() == 0 { status::NO_DEVICE } else { status::SUCCESS }
}

fn device_count() -> usize {
    DRIVER.devices.lock().map_or(0, |devices| devices.len())
}

#[unsafe(no_mangle)]
extern "C" fn cuGetErrorString(_error: Status, text: &mut *const c_char) -> Status {
    *text = c"an error of the driver double".as_ptr();
    status::SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn cuDriverGetVersion(version: &mut u32) -> Status {
    // This call needs no context.
    call_on(CURRENT.get().saturating_sub(1), "cuDriverGetVersion", |device| {
        *version = device.driver.0;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGet(device: &mut u32, ordinal: u32) -> Status {
    *device = ordinal;
    call_on(ordinal as usize, "cuDeviceGet", |_| Ok(()))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuDeviceGetName(name: *mut c_char, len: u32, device: u32) -> Status {
    let text = c"Driver Double";
    // SAFETY: the caller's buffer has `len` bytes.
    unsafe { name.copy_from(text.as_ptr(), (text.count_bytes() + 1).min(len as usize)) };
    call_on(device as usize, "cuDeviceGetName", |_| Ok(()))
}

/// The numbers are those of `CUdevice_attribute`.
#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetAttribute(value: &mut u32, attribute: u32, device: u32) -> Status {
    call_on(device as usize, "cuDeviceGetAttribute", |device| {
        let limits = device.limits;
        *value = match attribute {
            1..=3 => 1024,
            4 => 64,
            5 => i32::MAX as u32,
            6 | 7 => 65535,
            8 => 48 * 1024,
            10 => 32,
            12 => limits.regs_per_block,
            16 => device.sms,
            39 => limits.threads_per_sm,
            75 => limits.major,
            76 => limits.minor,
            81 => limits.smem_per_sm,
            82 => limits.regs_per_sm,
            83 | 89 => 1,
            95 => device.is_cooperative.into(),
            97 => limits.smem_per_block_optin,
            106 => limits.blocks_per_sm,
            111 => limits.smem_reserved_per_block,
            // No memory pools, so cudarc allocates with `cuMemAlloc`.
            115 => 0,
            _ => return Err(status::INVALID_VALUE),
        };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuDevicePrimaryCtxRetain(context: &mut usize, device: u32) -> Status {
    *context = device as usize + 1;
    call_on(device as usize, "cuDevicePrimaryCtxRetain", |device| {
        device.references += 1;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuDevicePrimaryCtxRelease_v2(device: u32) -> Status {
    call_on(device as usize, "cuDevicePrimaryCtxRelease", |device| {
        device.references = device.references.checked_sub(1).ok_or(status::INVALID_CONTEXT)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxGetCurrent(context: &mut usize) -> Status {
    *context = CURRENT.get();
    if *context == 0 || does_nothing() { status::SUCCESS } else { call("cuCtxGetCurrent", |_| Ok(())) }
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxSetCurrent(context: usize) -> Status {
    CURRENT.set(context);
    if context == 0 { status::SUCCESS } else { call("cuCtxSetCurrent", |_| Ok(())) }
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxGetDevice(device: &mut u32) -> Status {
    *device = CURRENT.get().saturating_sub(1) as u32;
    call("cuCtxGetDevice", |_| Ok(()))
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxSynchronize() -> Status {
    call("cuCtxSynchronize", |_| Ok(()))
}
