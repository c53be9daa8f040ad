//! Streams, events, graphs and memory.

use crate::device::Object;
use crate::{Device, Status, call, does_nothing, require, status};

fn create(name: &'static str, handle: &mut usize, object: Object) -> Status {
    call(name, |device| {
        *handle = device.create(object);
        Ok(())
    })
}

fn order(name: &'static str, stream: usize, event: usize) -> Status {
    if does_nothing() {
        return status::SUCCESS;
    }
    call(name, |device| {
        device.this_call().event = event;
        device.on_stream(stream)?;
        require(matches!(device.objects.get(&event), Some(Object::Event)), status::INVALID_HANDLE)
    })
}

pub(crate) fn memory(device: &mut Device, address: usize, len: usize) -> Result<&mut [u8], Status> {
    match device.objects.range_mut(..=address).next_back() {
        Some((start, Object::Memory(bytes))) => {
            bytes.get_mut(address - start..address - start + len).ok_or(status::INVALID_VALUE)
        }
        _ => Err(status::INVALID_VALUE),
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamCreate(stream: &mut usize, _flags: u32) -> Status {
    create("cuStreamCreate", stream, Object::Stream)
}

#[unsafe(no_mangle)]
extern "C" fn cuEventCreate(event: &mut usize, _flags: u32) -> Status {
    create("cuEventCreate", event, Object::Event)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAlloc_v2(address: &mut usize, len: usize) -> Status {
    create("cuMemAlloc", address, Object::Memory(vec![0xAA; len]))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocManaged(address: &mut usize, _len: usize, _flags: u32) -> Status {
    create("cuMemAllocManaged", address, Object::UnifiedMemory)
}

/// Knows only `CU_POINTER_ATTRIBUTE_IS_MANAGED`.
#[unsafe(no_mangle)]
extern "C" fn cuPointerGetAttributes(
    count: u32,
    attribute: &u32,
    answer: &mut &mut u32,
    address: usize,
) -> Status {
    call("cuPointerGetAttributes", |device| {
        **answer =
            matches!(device.objects.range(..=address).next_back(), Some((_, Object::UnifiedMemory))).into();
        require((count, *attribute) == (1, 8), status::INVALID_VALUE)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuEventSynchronize(_event: usize) -> Status {
    call("cuEventSynchronize", |_| Ok(()))
}

macro_rules! destructors {
    ($($function:ident $name:literal,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $function(handle: usize) -> Status {
            call($name, |device| device.destroy(handle))
        }
    )*};
}

destructors! {
    cuStreamDestroy_v2 "cuStreamDestroy",
    cuEventDestroy_v2 "cuEventDestroy",
    cuMemFree_v2 "cuMemFree",
    cuGraphDestroy "cuGraphDestroy",
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamSynchronize(stream: usize) -> Status {
    call("cuStreamSynchronize", |device| device.on_stream(stream))
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamWaitEvent(stream: usize, event: usize, _flags: u32) -> Status {
    order("cuStreamWaitEvent", stream, event)
}

#[unsafe(no_mangle)]
extern "C" fn cuEventRecord(event: usize, stream: usize) -> Status {
    order("cuEventRecord", stream, event)
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamBeginCapture_v2(stream: usize, _mode: u32) -> Status {
    call("cuStreamBeginCapture", |device| {
        device.capturing = Some(stream);
        device.on_stream(stream)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuStreamEndCapture(stream: usize, graph: &mut usize) -> Status {
    call("cuStreamEndCapture", |device| {
        require(device.capturing.take() == Some(stream), status::INVALID_VALUE)?;
        *graph = device.create(Object::Graph);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemsetD8Async(address: usize, value: u8, len: usize, _stream: usize) -> Status {
    call("cuMemsetD8Async", |device| memory(device, address, len).map(|bytes| bytes.fill(value)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyHtoDAsync_v2(
    address: usize,
    host: *const u8,
    len: usize,
    _stream: usize,
) -> Status {
    // SAFETY: the caller's buffer has `len` bytes.
    let host = unsafe { std::slice::from_raw_parts(host, len) };
    call("cuMemcpyHtoDAsync", |device| memory(device, address, len).map(|bytes| bytes.copy_from_slice(host)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemcpyDtoHAsync_v2(
    host: *mut u8,
    address: usize,
    len: usize,
    _stream: usize,
) -> Status {
    call("cuMemcpyDtoHAsync", |device| {
        // SAFETY: the caller's buffer has `len` bytes.
        memory(device, address, len).map(|bytes| unsafe { host.copy_from(bytes.as_ptr(), len) })
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpyDtoDAsync_v2(to: usize, from: usize, len: usize, _stream: usize) -> Status {
    call("cuMemcpyDtoDAsync", |device| {
        let bytes = memory(device, from, len)?.to_vec();
        memory(device, to, len).map(|place| place.copy_from_slice(&bytes))
    })
}
