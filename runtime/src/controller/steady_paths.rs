//! Finds the paths that change in nearly every write, in a fixed amount of memory.

use crate::{LogValue, Shape, ValueWriter};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem;
use std::sync::Arc;

/// How many paths are followed, and so can be named.
const FOLLOWED: usize = 16;

/// A path is followed once it has changed twice in a row, and a longer run takes the place of a
/// shorter one. So paths that change once, or come and go, do not crowd it out, however many.
#[derive(Default)]
pub(super) struct SteadyPaths {
    followed: [Option<Followed>; FOLLOWED],
    last_write: Runs,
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
            let cells = Runs::cells(path);
            let run = write_before.get(cells) + 1;
            self.last_write.raise(cells, run);
            if let Some(known) = self.followed.iter_mut().flatten().find(|it| it.path == *path) {
                known.history |= 1;
            } else if run > 1 {
                self.follow(path, run);
            }
        }
    }

    /// Takes a free slot, or that of the path which has gone longest without a change, or else
    /// that of one which has changed fewer times than `run`.
    fn follow(&mut self, path: &Arc<str>, run: u32) {
        let history = |slot: &Option<Followed>| slot.as_ref().map_or(0, |it| it.history);
        // A path that changed one write ago may be yet to come in this one.
        let gives_way =
            |history: u64| history.trailing_zeros() > 1 || (history | 1).count_ones() < run;
        let weak = self.followed.iter_mut().filter(|slot| gives_way(history(slot)));
        if let Some(slot) = weak.max_by_key(|slot| history(slot).trailing_zeros()) {
            *slot = Some(Followed { path: Arc::clone(path), history: (1 << run) - 1 });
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

/// In how many writes in a row each path has changed, up to three. It is a count-min sketch of
/// two-bit cells, so now and then it says too many.
#[derive(Default)]
struct Runs([u64; 32]);

/// The word and the shift of each cell that stands for a path.
type Cells = [(usize, u64); 3];

impl Runs {
    const MOST: u64 = 0b11;

    /// They are the same in every process.
    fn cells(path: &str) -> Cells {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(path);
        [hash, hash >> 16, hash >> 32].map(|hash| ((hash / 32 % 32) as usize, hash % 32 * 2))
    }

    fn cell(&self, (word, shift): (usize, u64)) -> u64 {
        self.0[word] >> shift & Self::MOST
    }

    fn get(&self, cells: Cells) -> u32 {
        cells.map(|cell| self.cell(cell)).into_iter().fold(Self::MOST, u64::min) as u32
    }

    fn raise(&mut self, cells: Cells, run: u32) {
        for (word, shift) in cells {
            let more = u64::from(run).min(Self::MOST).saturating_sub(self.cell((word, shift)));
            self.0[word] += more << shift;
        }
    }
}
