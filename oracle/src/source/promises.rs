//! Finds where a run breaks a promise that its IR makes about memory. The interpreter does not hold
//! code to these, but a compiler may rely on them.

use std::collections::HashSet;

use wavesmith_device::{AccessOp, Binding, Execution, Fault, Place, Site};
use wavesmith_ir::{Kernel, ParameterKind};

use super::{Scenario, Undefined};

/// The first load that passes the end of its object. Memory lets it read some padding, because a
/// compiler may widen a load, but the source has no such right.
pub(super) fn load_past_end(execution: &Execution) -> Option<Undefined> {
    execution.trace.accesses().find_map(|(event, access)| {
        let size = access.size as usize;
        let is_past_end = |at| {
            execution
                .memory
                .segment(at)
                .is_some_and(|(it, offset)| offset + size > it.bytes().len())
        };
        let mut places = access.lanes.iter().map(|it| it.place);
        let place = places.find(|&it| matches!(it, Place::Global(at) if is_past_end(at)))?;
        let detail = format!("{}, in {}", Fault::out_of_bounds(place, size), event.wave);
        Some(Undefined { detail, sites: vec![event.site] })
    })
}

/// The first access that breaks a promise.
pub(super) fn broken(
    kernel: &Kernel,
    scenario: &Scenario,
    execution: &Execution,
) -> Option<Undefined> {
    let is_constant = |site: &Site| {
        let text = kernel.text(*site);
        let pointer = text.split(", ").find(|it| it.starts_with("ptr "));
        ["load", "store"].contains(&kernel.operation(*site))
            && (text.contains("!invariant.load")
                || pointer.is_some_and(|it| it.starts_with("ptr addrspace(4)")))
    };
    let constant_sites =
        HashSet::<_>::from_iter(execution.visited.iter().copied().filter(is_constant));
    let header = kernel.header();
    let denials =
        Vec::from_iter(kernel.parameters().iter().enumerate().filter_map(|(index, parameter)| {
            let is_pointer = parameter.kind == ParameterKind::Pointer;
            let (Binding::Buffer(_) | Binding::Struct { .. }) = execution.bindings[index] else {
                return None;
            };
            let start = *execution.bindings[index].outputs().first().filter(|_| is_pointer)?;
            let attributes = &header.parameters[index].attributes;
            let denial =
                ["readnone", "readonly", "writeonly"].into_iter().find(|it| attributes.has(it));
            Some((
                start,
                denial.or((parameter.ty == "ptr addrspace(4)").then_some("addrspace(4)"))?,
            ))
        }));
    if constant_sites.is_empty() && denials.is_empty() {
        return None;
    }
    let accesses = || {
        execution.trace.accesses().flat_map(|(event, access)| {
            access.lanes.iter().filter_map(move |lane| match lane.place {
                Place::Global(at) if execution.is_argument(at) => {
                    Some((event.site, access, at..at + u64::from(access.size)))
                }
                _ => None,
            })
        })
    };
    let constant = accesses().filter(|(site, ..)| constant_sites.contains(site));
    let constant = HashSet::<u64>::from_iter(constant.flat_map(|(.., bytes)| bytes));
    accesses().find_map(|(site, access, bytes)| {
        let (reads, writes) = (access.op != AccessOp::Store, access.op != AccessOp::Load);
        let start = bytes.start - execution.memory.segment(bytes.start)?.1 as u64;
        let promise = match denials.iter().find(|it| it.0 == start).map(|it| it.1) {
            Some("writeonly") if !reads => return None,
            Some(denial) if writes || ["readnone", "writeonly"].contains(&denial) => {
                format!("its parameter is `{denial}`")
            }
            _ if writes
                && !constant.is_empty()
                && bytes.clone().any(|it| constant.contains(&it)) =>
            {
                "it is accessed as constant memory".into()
            }
            _ => return None,
        };
        let name = scenario.name_of(Place::Global(bytes.start), execution);
        let detail =
            format!("{name} is {}, although {promise}", if writes { "written" } else { "read" });
        Some(Undefined { detail, sites: vec![site] })
    })
}
