//! Image loads, stores and atomics. A texel is written by one thread, or by atomics alone.

use super::{Builder, Feature, Position, unsigned};
use crate::capability::atomic_operations;
use crate::syntax::{
    AtomicOp, Block, ChannelMask, Expr, Family, Id, Image, ImageId, Op, Order, Scalar, Stmt,
    Target, TexelRef, Update,
};

const MOST_IMAGES: usize = 4;

/// Who may touch an image's texels.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    /// Any thread reads any texel, and none writes.
    Read,
    /// Each thread has one texel.
    Owned,
    /// One atomic statement updates any texel.
    Contended,
}

#[derive(Clone, Copy)]
pub(super) struct Surface {
    id: ImageId,
    used: Use,
}

impl Builder<'_> {
    pub(super) fn image_access(&mut self, at: Position) -> Block {
        let (used, stores) = self.dice.pick(&[
            (Use::Read, false),
            (Use::Owned, true),
            (Use::Owned, false),
            (Use::Owned, true),
        ]);
        let surface = self.surface(used, false);
        let texel = self.texel(surface, at);
        let ty = self.kernel[surface.id].element;
        let width =
            if self.palette.language.is_bare() { 4 } else { self.kernel[surface.id].channels };
        let all = (1 << width) - 1;
        let channels =
            ChannelMask(if self.dice.one_in(4) { all } else { self.dice.range(1..=all) } as u8);
        let chosen = channels.channels();
        vec![if stores {
            Stmt::ImageStore {
                texel,
                channels,
                values: chosen.map(|_| self.operand(ty, at)).collect(),
            }
        } else {
            // An unread channel lets the compiler shrink the mask.
            let result =
                |_| if self.dice.one_in(4) { self.new_variable(ty) } else { self.receiver(ty, at) };
            Stmt::ImageLoad { texel, channels, results: chosen.map(result).collect() }
        }]
    }

    pub(super) fn image_atomic(&mut self, at: Position) -> Block {
        let contended = self.sometimes(Feature::Contention, 2);
        let logged = contended && at.once && self.dice.one_in(2);
        let surface = self.surface(if contended { Use::Contended } else { Use::Owned }, true);
        let image = &self.kernel[surface.id];
        let ty = image.element;
        let commutes = |op| {
            use Update::{Add, And, Max, Min, Or, Sub, Xor};
            matches!(op, AtomicOp::Update(Add | Sub | And | Or | Xor | Min | Max, _))
        };
        let compare = AtomicOp::CompareExchange { weak: false, failure: Order::Relaxed };
        let ops = atomic_operations(Family::Hip).chain([compare]);
        let ops = ops.filter(|&op| image.has_atomic(op) && (!contended || logged || commutes(op)));
        let Some(op) = self.dice.pick_any(ops) else { return Block::new() };
        let texel = self.texel(surface, at);
        let operands = self.atomic_operands(op, ty, at);
        let result = match (contended, logged) {
            (true, true) => Some(Target::at(self.result_slot(ty))),
            (false, _) if !self.dice.one_in(3) => Some(Target::Variable(self.receiver(ty, at))),
            _ => None,
        };
        vec![Stmt::ImageAtomic { texel, op, operands, result }]
    }

    fn surface(&mut self, used: Use, for_atomics: bool) -> Surface {
        let fitting = self.images.iter().filter(|surface| {
            let image = &self.kernel[surface.id];
            let has_atomics = image.channels == 1 && image.element.is_integer();
            surface.used == used && used != Use::Contended && (has_atomics || !for_atomics)
        });
        if let Some(&existing) = self.dice.pick_any(fitting)
            && (self.images.len() >= MOST_IMAGES || !self.dice.one_in(3))
        {
            return existing;
        }
        let texels = match used {
            Use::Read => 64,
            Use::Owned => self.kernel.grid.threads(),
            Use::Contended => 8,
        };
        let width = self.dice.pick(&[texels, texels / 2, texels / 8]);
        let extent = if width == texels { vec![texels] } else { vec![width, texels / width] };
        let (channels, element) = match for_atomics {
            true => (1, self.dice.pick(&[Scalar::U32, Scalar::I32])),
            false => (
                self.dice.pick(&[4, 2, 1]),
                self.dice.pick(&[Scalar::F32, Scalar::U32, Scalar::I32]),
            ),
        };
        let surface = Surface { id: ImageId(self.kernel.images.len() as u16), used };
        self.kernel.images.push(Image {
            extent,
            channels,
            element,
            contended: used == Use::Contended,
        });
        self.images.push(surface);
        surface
    }

    fn texel(&mut self, surface: Surface, at: Position) -> TexelRef {
        let thread = Expr::Id(Id::Global);
        let coordinates = match (surface.used, self.kernel[surface.id].extent.clone().as_slice()) {
            (Use::Owned, &[width, _]) => [Op::Remainder, Op::Divide]
                .map(|op| thread.clone().with(op, unsigned(width)))
                .into(),
            (Use::Owned, _) => vec![thread],
            (_, extent) => {
                let anywhere = |&size| {
                    let demand = at.demand(self.any_spread(), 0);
                    self.below(size, demand)
                };
                extent.iter().map(anywhere).collect()
            }
        };
        TexelRef { image: surface.id, coordinates }
    }
}
