//! Message passing: one wave writes a payload and releases a flag; another awaits the flag and
//! reads the payload. The two need not share an address space, or a group.

use super::atomic::Spelling;
use super::memory::plus;
use super::value::lane_in_wave;
use super::{Builder, Divergent, Feature, Position, unsigned};
use crate::syntax::{
    Array, AtomicOp, Block, Contents, Expr, Family, Id, LANES, Op, Order, Scalar, Scope, Space,
    Stmt, Update, Yield,
};

/// Which wave writes the message, and which reads it.
struct Channel {
    /// The id by which `writer` and `reader` number waves.
    id: Id,
    writer: u32,
    reader: u32,
    /// Whether each lane sends to the lane of the same number, or the first lane to all.
    lane_to_lane: bool,
}

impl Channel {
    fn scope(&self) -> Scope {
        if self.id == Id::Item { Scope::Workgroup } else { Scope::Agent }
    }

    fn in_wave(&self, wave: u32) -> Expr {
        Expr::Id(self.id).with(Op::Divide, unsigned(LANES)).with(Op::Equal, unsigned(wave))
    }

    fn sends(&self) -> Expr {
        match self.lane_to_lane {
            true => self.in_wave(self.writer),
            false => Expr::Id(self.id).with(Op::Equal, unsigned(self.writer * LANES)),
        }
    }

    /// The length of a payload or flag array, and the running thread's index into it.
    fn slots(&self, space: Space, groups: u32) -> (u32, Expr) {
        let (each, index) =
            if self.lane_to_lane { (LANES, lane_in_wave()) } else { (1, unsigned(0)) };
        if self.id == Id::Global || space == Space::Lds || groups == 1 {
            return (each, index);
        }
        (each * groups, plus(Expr::Id(Id::Group).with(Op::Multiply, unsigned(each)), index))
    }
}

impl Builder<'_> {
    pub(super) fn message(&mut self, at: Position) -> Block {
        let Some(channel) = self.channel() else { return Block::new() };
        let mut space = |contents| match channel.id {
            Id::Item => self.shared_space(contents),
            _ => Space::Global(contents),
        };
        let (payload_space, mut flag_space) = (space(Contents::Any), space(Contents::Zero));
        // Ordering is hardest to keep between two address spaces.
        if channel.id == Id::Item
            && payload_space != Space::Lds
            && self.permits(Feature::Lds)
            && self.rng.one_in(2)
        {
            flag_space = Space::Lds;
        }
        let groups = self.kernel.grid.groups;

        let ty = self.any_type();
        let (len, index) = channel.slots(payload_space, groups);
        let payload = self.new_array(Array::new(payload_space, ty, len));
        let payload = payload.at(index);

        let flag_type = self.type_where(Scalar::is_integer);
        let (len, index) = channel.slots(flag_space, groups);
        let flag = self.contended_array(flag_type, flag_space, Contents::Zero, len).at(index);
        let (Some(signal), Some(wait)) = (
            self.signal(&flag, flag_type, flag_space, channel.scope()),
            self.wait(&flag, flag_type, flag_space, channel.scope()),
        ) else {
            return Block::new();
        };

        let write = Stmt::store(payload.clone(), self.operand(ty, at.under(Divergent)));
        let read = Stmt::assign(self.define(ty, Divergent), payload.load());
        let mut halves = vec![
            Stmt::when(channel.sends(), [vec![write], signal].concat()),
            Stmt::when(channel.in_wave(channel.reader), [wait, vec![read]].concat()),
        ];
        halves.rotate_left(self.rng.below(2) as usize);
        halves
    }

    fn channel(&mut self) -> Option<Channel> {
        let grid = self.kernel.grid;
        let in_grid = if grid.has_full_waves() { grid.threads() / LANES } else { 0 };
        let ids = [(Id::Item, grid.block / LANES), (Id::Global, in_grid)];
        let (id, waves) = self.rng.pick_any(ids.into_iter().filter(|&(_, waves)| waves > 1))?;
        let writer = self.rng.below(waves);
        let reader = (writer + self.rng.range(1..=waves - 1)) % waves;
        Some(Channel { id, writer, reader, lane_to_lane: self.rng.one_in(2) })
    }

    /// Sets the flag, releasing by the atomic's own order or by a fence before it.
    fn signal(&mut self, flag: &Expr, ty: Scalar, space: Space, scope: Scope) -> Option<Block> {
        use Update::{Add, Exchange, Max, Or, Xor};
        let sets = |it: Spelling| {
            matches!(it.op, AtomicOp::Store | AtomicOp::Update(Add | Or | Xor | Max | Exchange, _))
        };
        let spelling = self.spelling(ty, &[space], sets)?;
        let atomic = self.atomic(spelling, flag.clone(), vec![Expr::whole(ty, 1)], scope);
        let releases = !matches!(atomic.order, Order::Relaxed | Order::Acquire);
        let fence = (!releases).then(|| self.fence_of(Order::Release, scope));
        Some(fence.into_iter().chain([Stmt::Atomic { atomic, result: None }]).collect())
    }

    /// Awaits the flag, acquiring by the atomic's own order or by a fence after it.
    fn wait(&mut self, flag: &Expr, ty: Scalar, space: Space, scope: Scope) -> Option<Block> {
        use Update::{Add, Max, Or};
        let reads = |it: Spelling| match it.op {
            AtomicOp::Load => true,
            op => {
                (it.family == Family::Hip || !it.family.is_builtin())
                    && matches!(op, AtomicOp::Update(Add | Or | Max, Yield::Old))
            }
        };
        let spelling = self.spelling(ty, &[space], reads)?;
        // The optimiser makes a load of an update that it can see changes nothing.
        let zero = match self.rng.one_in(3) {
            true => Expr::whole(ty, 0),
            false => Expr::Array(self.input_array(Contents::Zero, ty)).load(),
        };
        let operands = vec![zero; spelling.op.operand_count()];
        let atomic = self.atomic(spelling, flag.clone(), operands, scope);
        let acquires = !matches!(atomic.order, Order::Relaxed | Order::Release);
        let fence = (!acquires).then(|| self.fence_of(Order::Acquire, scope));
        Some([Stmt::Await(atomic)].into_iter().chain(fence).collect())
    }

    fn fence_of(&mut self, least: Order, scope: Scope) -> Stmt {
        let order = self.rng.pick(&[least, least, Order::AcqRel, Order::SeqCst]);
        self.fence(order, scope)
    }
}
