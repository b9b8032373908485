//! Records the atomics on each contended element, to work out what holds in every order of them.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use wavesmith_device::{Certainty, Location, Place, WaveId, Word, locate};
use wavesmith_generator::syntax::{AtomicOp, Scalar, Update};

use crate::effect::Effect;
use crate::float;

/// One lane's atomic on a contended element.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contender {
    pub(crate) wave: WaveId,
    pub(crate) lane: usize,
    pub(crate) effect: Effect,
    /// Its place in the trace.
    pub(crate) event: usize,
    /// The global address that ends up holding what it gave.
    pub(crate) log: Option<u64>,
}

/// The atomics on one element between two plain stores.
#[derive(Clone, Debug)]
pub(crate) struct Round {
    pub(crate) place: Place,
    pub(crate) initial: Word,
    pub(crate) contenders: Vec<Contender>,
    /// Whether nothing has been stored to the element since.
    pub(crate) is_last: bool,
    commutes: bool,
    pub(crate) sum: Sum,
}

/// Names a contender, so that its log can be added later.
#[derive(Clone, Copy)]
pub(crate) struct ContenderId {
    round: usize,
    contender: usize,
}

#[derive(Default)]
pub(crate) struct Contention {
    pub(crate) rounds: Vec<Round>,
    current: FxHashMap<Location, usize>,
    logs: FxHashMap<u64, ContenderId>,
    /// The waves that await each element, with the number of signals that each waits for.
    watchers: BTreeMap<Location, FxHashSet<(WaveId, u8)>>,
}

impl Contention {
    /// Adds an atomic that saw `old`, and tells whether every order so far leaves the same value.
    pub(crate) fn enter(
        &mut self,
        place: Place,
        old: Word,
        contender: Contender,
    ) -> (ContenderId, bool) {
        let ty = contender.effect.element.ty;
        let index = *self.current.entry(locate(contender.wave, place)).or_insert_with(|| {
            let sum = Sum::starting_at(ty, old);
            self.rounds.push(Round {
                place,
                initial: old,
                contenders: Vec::new(),
                is_last: true,
                commutes: true,
                sum,
            });
            self.rounds.len() - 1
        });
        let round = &mut self.rounds[index];
        let writes = |it: &&Contender| it.effect.op != AtomicOp::Load;
        if let Some(first) = round.contenders.iter().find(writes).filter(|_| writes(&&contender)) {
            round.commutes &= commute(&first.effect, &contender.effect);
        }
        round.sum.add(&contender.effect);
        round.contenders.push(contender);
        let id = ContenderId { round: index, contender: round.contenders.len() - 1 };
        (id, id.contender == 0 || round.commutes && round.sum.is_exact())
    }

    /// Notes that a contender's result was stored at `slot`.
    pub(crate) fn log(&mut self, id: ContenderId, slot: Place) {
        if let Place::Global(address) = slot {
            self.overwrite(address);
            self.rounds[id.round].contenders[id.contender].log = Some(address);
            self.logs.insert(address, id);
        }
    }

    /// Notes a write to `address`, which destroys any result that was logged there.
    pub(crate) fn overwrite(&mut self, address: u64) {
        if let Some(id) = self.logs.remove(&address) {
            self.rounds[id.round].contenders[id.contender].log = None;
        }
    }

    /// Notes a plain store to a contended element.
    pub(crate) fn restart(&mut self, wave: WaveId, place: Place) {
        if let Some(round) = self.current.remove(&locate(wave, place)) {
            self.rounds[round].is_last = false;
        }
    }

    /// Notes that `wave` awaits some `signals` on an element.
    pub(crate) fn watch(&mut self, wave: WaveId, place: Place, signals: u8) {
        self.watchers.entry(locate(wave, place)).or_default().insert((wave, signals));
    }

    pub(crate) fn is_watched(&self, place: Place) -> bool {
        self.watchers.keys().any(|&(_, watched)| watched == place)
    }

    /// Whether each await ends only after all the operations on its element, which are other waves'.
    /// Lanes of one wave cannot wait for each other, and a choice of signals would make the ordering a
    /// matter of luck.
    pub(crate) fn awaits_are_determined(&self) -> bool {
        let adds_one = |Contender { effect, .. }: &Contender| {
            matches!(effect.op, AtomicOp::Update(Update::Add, _))
                && effect.operands[0] == Word::exact(1)
        };
        self.watchers.iter().all(|(key, watchers)| {
            let Some(round) = self.current.get(key).map(|&it| &self.rounds[it]) else {
                return false;
            };
            let signals = &round.contenders;
            self.rounds.iter().all(|it| it.place != round.place || it.is_last)
                && round.initial == Word::exact(0)
                && (signals.len() == 1 || signals.iter().all(adds_one))
                && watchers.iter().all(|&(wave, count)| {
                    signals.len() == count.into() && signals.iter().all(|it| it.wave != wave)
                })
        })
    }
}

fn commute(a: &Effect, b: &Effect) -> bool {
    use Update::{Add, And, Max, Min, Or, Sub, Xor};
    match (a.op, b.op) {
        (AtomicOp::Update(Add | Sub, _), AtomicOp::Update(Add | Sub, _)) => true,
        (AtomicOp::Update(x, _), AtomicOp::Update(y, _)) => {
            x == y && matches!(x, And | Or | Xor | Min | Max)
        }
        _ => false,
    }
}

/// Bounds the terms of a floating-point sum. Every partial sum is exact if all terms are multiples
/// of one normal unit, and their magnitudes add up to few enough units for the significand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sum {
    ty: Scalar,
    unit: f64,
    total: f64,
    from_negative_zero: bool,
    is_sum: bool,
    regroups: bool,
}

impl Sum {
    fn starting_at(ty: Scalar, initial: Word) -> Self {
        let from_negative_zero = initial.bits == ty.sign_bit();
        let mut sum = Self {
            ty,
            unit: f64::INFINITY,
            total: 0.0,
            from_negative_zero,
            is_sum: false,
            regroups: true,
        };
        sum.term(initial);
        sum
    }

    fn add(&mut self, effect: &Effect) {
        if let AtomicOp::Update(update @ (Update::Add | Update::Sub), _) = effect.op {
            self.is_sum = self.ty.is_float();
            // (-0 - 1) - -1 is +0, but -0 - (1 + -1) is -0.
            self.regroups &= !(update == Update::Sub && self.from_negative_zero);
            self.term(effect.operands[0]);
        }
    }

    fn term(&mut self, word: Word) {
        let magnitude = self.ty.decode(word.bits).abs();
        self.regroups &= matches!(word.certainty, Certainty::Exact | Certainty::AnyNan);
        if magnitude.is_finite() && magnitude != 0.0 {
            self.unit = self.unit.min(float::lowest_bit(magnitude));
            self.total += magnitude;
        }
    }

    /// Whether no order or grouping of the terms rounds.
    pub(crate) fn is_exact(&self) -> bool {
        let smallest_normal = self.ty.decode(1 << self.ty.fraction_bits());
        let stays_finite = self.ty.decode(float::encode(self.ty, self.total).bits).is_finite();
        let fits =
            self.total < self.unit * f64::from(2u32).powi(self.ty.fraction_bits() as i32 + 1);
        !self.is_sum || self.regroups && self.unit >= smallest_normal && fits && stays_finite
    }
}
