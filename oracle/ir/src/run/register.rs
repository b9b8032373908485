//! A scalar for each lane of a wave, in the cheapest of three forms: one value that many lanes
//! share, a bare `u64` for each lane, or a whole [`Value`] for the rare lane that needs one.

use wavesmith_device::LaneMask;
use wavesmith_gpu::MAX_LANES;

use crate::arith::Value;

pub(super) type Lanes = [u64; MAX_LANES];

#[derive(Clone, Debug)]
pub(super) struct Register {
    shared: Value,
    /// The lanes that hold `shared`.
    sharing: LaneMask,
    /// The lanes that hold their entry of `values`. All others hold their entry of `bits`.
    special: LaneMask,
    bits: Option<Box<Lanes>>,
    values: Option<Box<[Value; MAX_LANES]>>,
}

impl Default for Register {
    #[inline]
    fn default() -> Self {
        Self::uniform(Value::exact(0))
    }
}

impl Register {
    #[inline]
    pub fn uniform(shared: Value) -> Self {
        Self { shared, sharing: LaneMask::ALL, special: LaneMask::NONE, bits: None, values: None }
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Value {
        match (&self.bits, &self.values) {
            (_, Some(values)) if self.special.contains(lane) => values[lane],
            (Some(bits), _) if !self.sharing.contains(lane) => Value::exact(bits[lane].into()),
            _ => self.shared,
        }
    }

    /// The value of `lanes`, if they are known to agree.
    #[inline]
    pub fn common(&self, lanes: LaneMask) -> Option<&Value> {
        (lanes & !self.sharing).is_empty().then_some(&self.shared)
    }

    /// The lanes that a `u64` cannot describe.
    #[inline]
    pub fn not_plain(&self) -> LaneMask {
        if self.shared.is_plain() { self.special } else { self.special | self.sharing }
    }

    /// The bits of those of `lanes` that are plain.
    #[inline]
    pub fn plain(&self, lanes: LaneMask) -> Lanes {
        match &self.bits {
            Some(bits) if self.common(lanes).is_none() => {
                let mut bits = **bits;
                (lanes & self.sharing).iter().for_each(|it| bits[it] = self.shared.bits as u64);
                bits
            }
            _ => [self.shared.bits as u64; MAX_LANES],
        }
    }

    /// Gives `lanes` the plain form, for the caller to fill in.
    #[inline]
    pub fn make_plain(&mut self, lanes: LaneMask) -> &mut Lanes {
        self.sharing &= !lanes;
        self.special &= !lanes;
        self.bits.get_or_insert_with(|| Box::new([0; MAX_LANES]))
    }

    #[inline]
    pub fn set(&mut self, lane: usize, value: Value) {
        let only = LaneMask::only(lane);
        if value.is_plain() {
            self.make_plain(only)[lane] = value.bits as u64;
        } else {
            self.set_special(lane, value);
        }
    }

    fn set_special(&mut self, lane: usize, value: Value) {
        let only = LaneMask::only(lane);
        if self.sharing.is_empty() || self.shared == value {
            self.shared = value;
            self.sharing |= only;
            self.special &= !only;
        } else {
            self.sharing &= !only;
            self.special |= only;
            self.values.get_or_insert_with(|| Box::new([value; MAX_LANES]))[lane] = value;
        }
    }

    /// Gives all of `lanes` one value. The other `live` lanes keep theirs.
    #[inline]
    pub fn fill(&mut self, Active { lanes, live }: Active, value: Value) {
        let others = self.sharing & live & !lanes;
        if !others.is_empty() && self.shared != value {
            return self.fill_beside(lanes, others, value);
        }
        self.shared = value;
        self.sharing |= lanes;
        self.special &= !lanes;
    }

    /// The lanes that run now are more likely to be read soon, so they take the shared form.
    fn fill_beside(&mut self, lanes: LaneMask, others: LaneMask, value: Value) {
        let old = std::mem::replace(&mut self.shared, value);
        if old.is_plain() {
            let bits = self.make_plain(others);
            others.iter().for_each(|lane| bits[lane] = old.bits as u64);
        } else {
            let values = self.values.get_or_insert_with(|| Box::new([old; MAX_LANES]));
            others.iter().for_each(|lane| values[lane] = old);
            self.special |= others;
        }
        self.sharing = self.sharing & !others | lanes;
        self.special &= !lanes;
    }

    pub fn copy_from(&mut self, source: &Self, active: Active) {
        if let Some(&value) = source.common(active.lanes) {
            return self.fill(active, value);
        }
        let not_plain = source.not_plain() & active.lanes;
        let (from, to) = (source.plain(active.lanes), self.make_plain(active.lanes));
        if active.lanes == active.live {
            *to = from;
        } else {
            active.lanes.iter().for_each(|lane| to[lane] = from[lane]);
        }
        not_plain.iter().for_each(|lane| self.set(lane, source.get(lane)));
    }
}

/// The lanes that an operation runs in, among the lanes whose values still matter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Active {
    pub lanes: LaneMask,
    pub live: LaneMask,
}

impl Active {
    pub fn only(self, lanes: LaneMask) -> Self {
        Self { lanes, ..self }
    }
}
