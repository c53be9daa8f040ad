//! Graphs that can be launched. A captured launch has had its effect at once, so launching the graph adds nothing.

use crate::device::Object;
use crate::{Status, call, require, status};

#[unsafe(no_mangle)]
extern "C" fn cuGraphInstantiateWithFlags(launchable: &mut usize, graph: usize, _flags: u64) -> Status {
    call("cuGraphInstantiateWithFlags", |device| {
        require(matches!(device.objects.get(&graph), Some(Object::Graph)), status::INVALID_VALUE)?;
        *launchable = device.create(Object::Graph);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphLaunch(_launchable: usize, stream: usize) -> Status {
    call("cuGraphLaunch", |device| device.on_stream(stream))
}

#[unsafe(no_mangle)]
extern "C" fn cuGraphExecDestroy(launchable: usize) -> Status {
    call("cuGraphExecDestroy", |device| device.destroy(launchable))
}
