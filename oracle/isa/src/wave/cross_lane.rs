//! The vector ALU instructions that move data between lanes, or between a lane and a scalar.

use wavesmith_device::Stop;
use wavesmith_gpu::WaveSize;

use super::bits::Bits;
use super::dpp::ROW;
use super::{Wavefront, unsupported};
use crate::instruction::{Instruction, Span};
use crate::math::insert;
use crate::table::CrossLane;

impl Wavefront<'_> {
    pub(super) fn cross_lane(&mut self, it: &Instruction, kind: CrossLane) -> Result<(), Stop> {
        let Some(result) = it.result.span() else { return Ok(()) };
        let (registers, [source, selector, ..]) = (&mut self.registers, it.sources);
        let (exec, size) = (registers.exec(), self.dispatch.shape.wave);
        match (kind, source.span()) {
            (CrossLane::ReadFirstLane, Some(source)) => {
                // With no lane active the hardware reads lane 0, for code that no lane depends on.
                let idle = Bits::known(registers.lane(source, 0).value);
                let bits = exec.first().map_or(idle, |lane| registers.lane(source, lane));
                registers.set_scalars(result, bits);
            }
            (CrossLane::ReadLane, Some(source)) => {
                let lane =
                    |version| registers.uniform(selector).get(version) as usize % size.lanes();
                let bits = Bits::from_versions(|version| {
                    registers.lane(source, lane(version)).get(version)
                });
                registers.set_scalars(result, bits);
            }
            (CrossLane::WriteLane, _) => {
                let lane = registers.uniform(selector).value as usize % size.lanes();
                registers.set_lane(result, lane, registers.uniform(source));
            }
            (CrossLane::Swap, Some(source)) => {
                let [first, second] = [result, source].map(|it| registers.row(it.first).clone());
                registers.row_mut(result.first).copy_from(exec, &second);
                registers.row_mut(source.first).copy_from(exec, &first);
            }
            (CrossLane::SwapRows(row), Some(source)) => {
                // The manual does not say what a lane gets from an inactive partner.
                if exec.iter().any(|lane| !exec.contains(lane ^ row)) {
                    return Err(unsupported(it, "an inactive lane"));
                }
                for even in exec.iter().filter(|lane| lane & row == 0) {
                    let [ours, theirs] =
                        [registers.lane(source, even), registers.lane(result, even + row)];
                    registers.set_lane(source, even, theirs);
                    registers.set_lane(result, even + row, ours);
                }
            }
            (CrossLane::SwapHalves, Some(source)) => {
                let [from, to] = [0, 3].map(|at| 16 * u32::from(it.alu.op_sel.has(at)));
                for lane in exec.iter() {
                    let [first, second] = [source, result].map(|it| registers.lane(it, lane));
                    registers.set_lane(
                        result,
                        lane,
                        second.zip(first, |old, new| insert(old, to, 16, new >> from)),
                    );
                    let kept = registers.lane(source, lane);
                    registers.set_lane(
                        source,
                        lane,
                        kept.zip(second, |old, new| insert(old, from, 16, new >> to)),
                    );
                }
            }
            (CrossLane::OtherHalf, Some(source)) if size == WaveSize::Wave64 => {
                let row = registers.row(source.first).clone();
                exec.iter().for_each(|lane| registers.set_lane(result, lane, row.lane(lane ^ 32)));
            }
            (CrossLane::PermuteRow { crosses, .. }, Some(source)) => {
                self.permute_row(it, crosses, [result, source])
            }
            _ => {}
        }
        Ok(())
    }

    /// The two bits of `op_sel` say what `fi` and `bound_ctrl` say in DPP.
    fn permute_row(&mut self, it: &Instruction, crosses: bool, [result, source]: [Span; 2]) {
        let (registers, [_, low, high, _]) = (&self.registers, it.sources);
        let (exec, mut permuted) = (registers.exec(), registers.row(result.first).clone());
        for lane in exec.iter() {
            let selector = match low.span().filter(|it| it.is_vector()) {
                Some(own) => registers.lane(own, lane),
                None => registers
                    .uniform(low)
                    .join(registers.uniform(high))
                    .map(|it| it >> (4 * (lane % ROW))),
            };
            let row = (lane / ROW * ROW) ^ if crosses { ROW } else { 0 };
            let bits =
                Bits::from_versions(|version| match row + selector.get(version) as usize % ROW {
                    from if exec.contains(from) || it.alu.op_sel.has(0) => {
                        registers.lane(source, from).get(version)
                    }
                    _ if it.alu.op_sel.has(1) => 0,
                    _ => registers.lane(result, lane).get(version),
                });
            permuted.set_lane(lane, bits);
        }
        *self.registers.row_mut(result.first) = permuted;
    }
}
