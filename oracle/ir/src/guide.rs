//! Lets a caller watch how lanes part and meet, and choose what contended accesses see.
//!
//! A wave that reaches a steered access asks for a plan and waits until it is the first that is
//! due. Its lanes then go one by one, and the guide may replace the word in memory before and after
//! each. Whether the outcome is a legal execution is for the guide to establish.

use wavesmith_device::{AccessOp, LaneMask, Place, Semantics, Site, WaveId, Word};

/// A steered access of one wave, of at most eight bytes a lane.
#[derive(Clone, Debug)]
pub struct Request {
    /// Who makes it.
    pub wave: WaveId,
    /// Where in the program.
    pub site: Site,
    /// What it does.
    pub op: AccessOp,
    /// How it synchronises.
    pub semantics: Semantics,
    /// Its bytes.
    pub size: usize,
    /// The bytes of each element, which are fewer for a vector.
    pub element_size: usize,
    /// The lanes that reach global memory or LDS, in ascending order.
    pub turns: Vec<Turn>,
}

/// One lane's part in a [`Request`].
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    /// The lane.
    pub lane: u8,
    /// The first byte that it touches.
    pub place: Place,
    /// What it stores, combines with or compares with; zero for a load.
    pub operand: Word,
}

/// What [`crate::Kernel::execute_guided`] consults. By default it changes nothing.
pub trait Guide {
    /// Whether to steer an access of this kind.
    fn steers(&self, _site: Site, _op: AccessOp, _semantics: Semantics) -> bool {
        false
    }

    /// When the access is due. Whatever is not steered is due at 0.
    fn plan(&mut self, _request: &Request) -> u64 {
        0
    }

    /// What the lane of the turn at `index` is to find in memory, which holds `held`.
    fn before(&mut self, _request: &Request, _index: usize, held: Word) -> Word {
        held
    }

    /// What memory is to hold now that the lane has `left` this.
    fn after(&mut self, _request: &Request, _index: usize, left: Word) -> Word {
        left
    }

    /// A branch sends `lanes` one way, and other lanes another.
    fn split(&mut self, _wave: WaveId, _site: Site, _lanes: LaneMask) {}

    /// `lanes` execute an operation whose result depends on which lanes take part.
    fn wave_operation(&mut self, _wave: WaveId, _lanes: LaneMask) {}
}
