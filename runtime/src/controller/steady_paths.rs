//! Finds the paths that change in nearly every write, in a fixed amount of memory.

use crate::{LogValue, Shape, ValueWriter};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem;
use std::sync::Arc;

/// How many paths are followed, and so can be named.
const FOLLOWED: usize = 16;

/// A path is followed once it has changed twice in a row, so that those which change only once,
/// however many, do not crowd it out.
#[derive(Default)]
pub(super) struct SteadyPaths {
    followed: [Option<Followed>; FOLLOWED],
    last_write: Bloom,
}

struct Followed {
    path: Arc<str>,
    /// A bit for each write, the latest lowest, that is set if the path changed.
    history: u64,
}

impl SteadyPaths {
    /// Notes the paths of one write.
    pub(super) fn note<'p>(&mut self, paths: impl Iterator<Item = &'p Arc<str>>) {
        let write_before = mem::take(&mut self.last_write);
        self.followed.iter_mut().flatten().for_each(|followed| followed.history <<= 1);
        for path in paths {
            let bits = Bloom::bits(path);
            self.last_write.insert(bits);
            if let Some(known) = self.followed.iter_mut().flatten().find(|it| it.path == *path) {
                known.history |= 1;
            } else if write_before.may_have(bits) {
                self.follow(path);
            }
        }
    }

    /// Takes a free slot, or that of the path which has gone longest without a change.
    fn follow(&mut self, path: &Arc<str>) {
        let writes_ago = |slot: &Option<Followed>| {
            slot.as_ref().map_or(u32::MAX, |followed| followed.history.trailing_zeros())
        };
        // A path that changed one write ago may be yet to come in this one.
        let stale = self.followed.iter_mut().filter(|slot| writes_ago(slot) > 1);
        if let Some(slot) = stale.max_by_key(|slot| writes_ago(slot)) {
            *slot = Some(Followed { path: Arc::clone(path), history: 0b11 });
        }
    }

    /// The paths that changed in four fifths of the latest `writes`, of which 64 at most count.
    pub(super) fn of(&self, writes: usize) -> PathList {
        let writes = writes.clamp(1, u64::BITS as usize) as u32;
        let is_steady = |followed: &&Followed| {
            5 * (followed.history << (u64::BITS - writes)).count_ones() >= 4 * writes
        };
        let steady = |slot: &Option<Followed>| Some(slot.as_ref().filter(is_steady)?.path.clone());
        let mut paths = self.followed.each_ref().map(steady);
        paths.sort_unstable();
        PathList(paths)
    }
}

/// A sorted list that can leave the lock without allocating.
pub(super) struct PathList([Option<Arc<str>>; FOLLOWED]);

impl LogValue for PathList {
    fn log_value(&self, out: ValueWriter<'_>) {
        out.list(self.0.iter().flatten());
    }

    fn log_shape() -> Shape {
        Shape::list::<str>()
    }
}

/// A set of paths that now and then claims one it was not given.
#[derive(Default)]
struct Bloom([u64; 32]);

impl Bloom {
    /// The words and masks that stand for a path. They are the same in every run.
    fn bits(path: &str) -> [(usize, u64); 3] {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(path);
        [hash, hash >> 16, hash >> 32].map(|hash| ((hash / 64 % 32) as usize, 1 << (hash % 64)))
    }

    fn insert(&mut self, bits: [(usize, u64); 3]) {
        bits.into_iter().for_each(|(word, mask)| self.0[word] |= mask);
    }

    fn may_have(&self, bits: [(usize, u64); 3]) -> bool {
        bits.into_iter().all(|(word, mask)| self.0[word] & mask != 0)
    }
}
