//! What a thread remembers of the places that it logged from.

use crate::encode::pairs::KeySet;
use crate::text::Block;

/// The encoder's id, and two more numbers that no other place has, such as static addresses.
pub(super) type Identity = (u64, usize, usize);

/// A place has one slot, and takes it from whichever other had it.
pub(super) struct Cache<T, const N: usize>([(Identity, T); N]);

impl<T, const N: usize> Cache<T, N> {
    #[inline(always)]
    pub(super) fn get(&mut self, identity: Identity, make: impl FnOnce() -> T) -> &mut T {
        #[cold]
        #[inline(never)]
        fn fill<T>(slot: &mut (Identity, T), identity: Identity, make: impl FnOnce() -> T) {
            *slot = (identity, make());
        }

        let slot = &mut self.0[(identity.0 as usize + (identity.1 ^ identity.2) / 8) % N];
        if slot.0 != identity {
            fill(slot, identity, make);
        }
        &mut slot.1
    }
}

/// A call to `emit`.
#[derive(Clone, Copy)]
pub(super) struct TypedSite {
    /// The caller and the message, unless they are too long.
    pub(super) text: Option<Block<112>>,
    /// How many fields, from the first, are ordinary and surely not in the context...
    pub(super) simple: usize,
    /// ...as of this [`keys_serial`](crate::encode::Context).
    pub(super) keys_serial: usize,
}

impl TypedSite {
    pub(super) const UNKNOWN: Self = Self { text: None, simple: 0, keys_serial: usize::MAX };
}

/// The callsite of a plain event that the quick path can write.
#[derive(Clone, Copy)]
pub(super) struct PlainSite {
    pub(super) keys: KeySet,
    pub(super) has_message: bool,
    /// The logger's name, with the event's target.
    pub(super) name: Block<96>,
    pub(super) caller: Block<64>,
}

pub(crate) struct Caches {
    pub(super) typed: Cache<TypedSite, 64>,
    pub(super) plain: Cache<Option<PlainSite>, 32>,
}

impl Caches {
    pub(crate) fn new() -> Self {
        Self {
            typed: Cache([((0, 0, 0), TypedSite::UNKNOWN); _]),
            plain: Cache([((0, 0, 0), None); _]),
        }
    }
}
