//! Finds where the lanes of an access to a buffer go.

use rustc_hash::FxHashSet;
use wavesmith_device::{
    Access, BufferOffset, BufferResource, Execution, LaneAccess, LaneMask, Place, Site, Stop,
};

use super::{Interpreter, Result};
use crate::Kernel;
use crate::arith::Value;
use crate::program::{BufferAddress, BufferSpan, BufferUser, Slot};

/// The first `s.buffer.load` of memory that the kernel also writes. LLVM takes that memory to be
/// constant, so the load may give either value.
pub(super) fn changed_scalar_load(kernel: &Kernel, execution: &Execution) -> Option<Site> {
    let is_scalar = |site| kernel.operation(site) == "llvm.amdgcn.s.buffer.load";
    execution.executed().find(|&it| is_scalar(it))?;
    let bytes = |access: &Access, lane: &LaneAccess| match lane.place {
        Place::Global(start) => start..start + u64::from(access.size),
        _ => 0..0,
    };
    let mut written = FxHashSet::default();
    for (_, access) in execution.trace.accesses() {
        let writes = access.lanes.iter().filter(|it| it.left.is_some());
        written.extend(writes.flat_map(|it| bytes(access, it)));
    }
    let mut loads = execution.trace.accesses().filter(|(event, _)| is_scalar(event.site));
    let (event, _) = loads.find(|(_, access)| {
        access.lanes.iter().flat_map(|it| bytes(access, it)).any(|it| written.contains(&it))
    })?;
    Some(event.site)
}

impl Interpreter<'_> {
    pub fn buffer_operands(
        &self,
        resource: Slot,
        address: BufferAddress,
        lane: usize,
    ) -> Result<(BufferResource, BufferOffset)> {
        let read = |slot| self.decide(self.frame.get(slot).get(lane), "a buffer address");
        let at = BufferOffset {
            index: address.index.map(read).transpose()?.map(|it| it as u32),
            offset: read(address.offset)? as u64 + u64::from(address.immediate),
            scalar_offset: read(address.scalar_offset)? as u32,
        };
        Ok((BufferResource { bits: read(resource)?, generation: self.generation }, at))
    }

    pub fn locate_in_buffer(
        &mut self,
        [pointer, in_range]: [Slot; 2],
        span: &BufferSpan,
    ) -> Result<(), Stop> {
        for lane in self.frame.active.lanes.iter() {
            let (resource, at) = self.buffer_operands(span.resource, span.address, lane)?;
            let address = resource.locate(at, span.size)?;
            let unsupported = |what: &str| Err(Stop::Unsupported(what.into()));
            match (span.user, address) {
                (BufferUser::ScalarLoad, _)
                    if address.is_none()
                        || address != resource.locate_scalar(at.offset)
                        || !span.size.is_multiple_of(4) =>
                {
                    return unsupported("scalar buffer load that is misaligned or out of range");
                }
                (BufferUser::Store, None) => self.dropped_stores |= LaneMask::only(lane),
                // The optimiser may forward the stored value, which the hardware has dropped.
                (BufferUser::Load, None) if self.dropped_stores.contains(lane) => {
                    return unsupported("load after a store, both out of a fat pointer's range");
                }
                _ => {}
            }
            self.frame.get_mut(pointer).set(lane, Value::exact(address.unwrap_or(0).into()));
            self.frame.get_mut(in_range).set(lane, Value::exact(address.is_some().into()));
        }
        Ok(())
    }
}
