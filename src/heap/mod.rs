//! Values, the objects that they point to, and the collector.
//!
//! Allocation never collects: when the nursery is full it asks the VM to stop at its next safe
//! point, and meanwhile makes objects in the old generation. So a builtin roots nothing.
//!
//! Invariant: each pointer from outside the nursery into it is either in `remembered`, or in an
//! old object that the collector has not scanned yet. `store` is the one function that keeps it.

mod fixed;
mod gc;
mod list;
mod make;
mod meter;
mod object;
mod record;
mod root;
mod space;
mod stack;
mod symbol;
pub mod table;
mod value;

pub use fixed::{Canary, Fixed, Ref};
pub use gc::Tracer;
pub use list::SHORT_LIST;
pub use meter::{Limit, Meter};
pub use object::{Bytes, Closure, Kind, Object, Pair, Str};
pub(crate) use record::record;
pub use record::{Field, Record};
pub use root::{Code, External, Root, Slot};
pub use stack::{Frame, FrameInfo, Frames, MAX_REGISTERS, ReturnPoint, Stack};
pub use symbol::Symbol;
pub use value::{Tag, Value};

use root::WeakMap;
use space::{Block, LARGE, Space};
use std::rc::Rc;

/// The nursery's size in words. It starts small enough for the cache, and grows while much of
/// what it holds survives.
const NURSERY_MIN: usize = 1 << 15;
const NURSERY_MAX: usize = 1 << 20;
/// Room past the nursery's limit for what is allocated on the way to a safe point.
const NURSERY_SLACK: usize = 1 << 13;
const NURSERY_BYTES: usize = (NURSERY_MAX + NURSERY_SLACK) * 8;
const REMEMBERED_MAX: usize = 1 << 16;

pub const DEFAULT_MEMORY_CAP: usize = 2 << 30;

pub struct Heap {
    next: *mut Value,
    limit: *mut Value,
    nursery: Block,
    nursery_words: usize,
    pub meter: Meter,
    remembered: Vec<*mut Value>,

    old: Space,
    /// The chunk and address up to which the old generation has been scanned.
    scanned: (usize, *mut Value),
    large: Vec<Block>,
    /// A few that the last full collection found dead. Fresh memory costs more to touch than to fill.
    spare_large: Vec<Block>,
    unscanned_large: Vec<Object>,
    /// The bytes of large objects and of everything that `charge` was told of.
    unmoving_bytes: usize,
    /// A collection is a full one once `footprint` passes this.
    full_at: usize,
    /// About the bytes that a minor collection has lately copied, and that the last full one did.
    promoted: usize,
    found_alive: usize,
    cap: usize,
    /// Room past the cap for a heap that a run has left full: see `allow_recovery`.
    grace: usize,
    /// Whether `fit` allows twice the cap, for work that cannot be done again after a collection.
    pub may_overdraw: bool,
    wants_collection: bool,
    /// In stress mode, the minor collections left before the next full one.
    stress: Option<usize>,

    symbols: symbol::Symbols,
    roots: Vec<Root>,
    code: Vec<Rc<dyn Code>>,
    externals: Vec<Option<Rc<dyn External>>>,
    vacant_externals: Vec<usize>,
    /// Each `Kind::External` object, with its index in `externals`. They are in order of age, so
    /// that a minor collection looks only at those past `watched_old`.
    watched: Vec<(Value, usize)>,
    watched_old: usize,
    identities: WeakMap,
    last_identity: u64,
}

impl Heap {
    /// A heap that holds at most `cap` bytes. With `AMBIT_GC_STRESS` set in the environment, it
    /// collects at every safe point.
    pub fn new(cap: usize) -> Heap {
        let nursery = Block::new(NURSERY_BYTES / 8);
        let mut heap = Heap {
            next: nursery.start,
            limit: nursery.start.wrapping_add(NURSERY_MIN),
            nursery,
            nursery_words: NURSERY_MIN,
            meter: Meter::default(),
            remembered: Vec::new(),
            old: Space::new(),
            scanned: (0, std::ptr::null_mut()),
            large: Vec::new(),
            spare_large: Vec::new(),
            unscanned_large: Vec::new(),
            unmoving_bytes: 0,
            full_at: 0,
            promoted: 0,
            found_alive: gc::FULL_OVERHEAD,
            cap: cap.min(usize::MAX / 4),
            grace: 0,
            may_overdraw: false,
            wants_collection: false,
            stress: std::env::var_os("AMBIT_GC_STRESS").map(|_| 0),
            symbols: symbol::Symbols::default(),
            roots: Vec::new(),
            code: Vec::new(),
            externals: Vec::new(),
            vacant_externals: Vec::new(),
            watched: Vec::new(),
            watched_old: 0,
            identities: WeakMap::default(),
            last_identity: 1,
        };
        heap.plan_full_collection();
        heap
    }

    pub fn cap(&self) -> usize {
        self.cap
    }

    pub fn set_cap(&mut self, cap: usize) {
        (self.cap, self.grace) = (cap.min(usize::MAX / 4), 0);
        self.plan_full_collection();
        self.charge(0);
    }

    pub fn is_stressed(&self) -> bool {
        self.stress.is_some()
    }

    /// The bytes that count against the cap: a small object counts twice, for its copy.
    pub fn footprint(&self) -> usize {
        2 * (self.old.bytes() + self.nursery_words * 8) + self.unmoving_bytes
    }

    /// Checks that `bytes` more of small objects or scratch memory fit under the cap. A builtin
    /// calls this before it has any effect, since the VM may collect and call the builtin again.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> Result<(), Limit> {
        if bytes < LARGE * 8 {
            return Ok(());
        }
        self.fit(bytes.saturating_mul(2))?;
        self.old.set_aside(bytes)
    }

    /// Checks that `bytes` more of memory that is never copied fit under the cap.
    pub fn fit(&self, bytes: usize) -> Result<(), Limit> {
        let total = self.footprint().saturating_add(bytes) >> u8::from(self.may_overdraw);
        if total > self.cap + self.grace { Err(Limit::Memory) } else { Ok(()) }
    }

    /// Counts `bytes` that a Rust object has just taken, until the next full collection measures
    /// such objects again.
    pub fn charge(&mut self, bytes: usize) {
        self.unmoving_bytes += bytes;
        if self.footprint() > self.full_at {
            self.request_collection();
        }
    }

    /// See `Meter::tick`. A builtin whose time grows with its input calls this as it goes.
    #[inline(always)]
    pub fn tick(&mut self, work: usize) -> Result<(), Limit> {
        self.meter.tick(work)
    }

    fn request_collection(&mut self) {
        self.wants_collection = true;
        self.meter.stop_soon();
    }

    #[inline(always)]
    fn in_nursery(&self, address: u64) -> bool {
        address.wrapping_sub(self.nursery.start as u64) < NURSERY_BYTES as u64
    }

    #[inline(always)]
    fn is_young(&self, value: Value) -> bool {
        self.in_nursery(value.0) && value.is_pointer()
    }

    /// Whether storing `value` anywhere surely leaves nothing to remember.
    #[inline(always)]
    pub fn is_settled(&self, value: Value) -> bool {
        !self.in_nursery(value.0)
    }

    /// The same for a place that holds `old`. If that is young, the place is remembered already.
    #[inline(always)]
    pub fn replaces_plainly(&self, old: Value, value: Value) -> bool {
        self.is_settled(value) || self.is_young(old)
    }

    /// Whether the nursery can take an object of `words` as it is.
    #[inline(always)]
    pub fn has_room(&self, words: usize) -> bool {
        self.next.wrapping_add(words) <= self.limit && words < LARGE
    }

    /// Writes `value` into a field of a live object or into a `Slot`.
    #[inline(always)]
    fn store(&mut self, slot: *mut Value, value: Value) {
        // SAFETY: each caller derives `slot` from a live object or slot, within its length.
        let old = unsafe { slot.replace(value) };
        if !self.replaces_plainly(old, value) && !self.in_nursery(slot as u64) {
            self.remember(slot);
        }
    }

    #[inline(never)]
    fn remember(&mut self, slot: *mut Value) {
        self.remembered.push(slot);
        if self.remembered.len() >= REMEMBERED_MAX {
            self.request_collection();
        }
    }

    /// Has `fill` write all of a new object of `words`, and gives its result. If the nursery is
    /// full, all of that happens out of line, so that the caller need keep nothing across a call.
    #[inline(always)]
    fn build<T>(&mut self, words: usize, fill: impl FnOnce(*mut Value) -> T) -> T {
        #[cold]
        #[inline(never)]
        fn slowly<T>(heap: &mut Heap, words: usize, fill: impl FnOnce(*mut Value) -> T) -> T {
            fill(if words < LARGE {
                heap.allocate(words)
            } else {
                heap.add_large(Block::new(words))
            })
        }
        if !self.has_room(words) {
            return slowly(self, words, fill);
        }
        let start = self.next;
        self.next = start.wrapping_add(words);
        fill(start)
    }

    /// Room for fewer than `LARGE` words, which the caller fills before the next collection.
    #[inline(always)]
    fn allocate(&mut self, words: usize) -> *mut Value {
        let start = self.next;
        let end = start.wrapping_add(words);
        if end > self.limit {
            return self.allocate_past_limit(words);
        }
        self.next = end;
        start
    }

    #[cold]
    #[inline(never)]
    fn allocate_past_limit(&mut self, words: usize) -> *mut Value {
        self.request_collection();
        self.limit = self.nursery.start.wrapping_add(self.nursery_words + NURSERY_SLACK);
        if self.next.wrapping_add(words) > self.limit {
            return self.old.allocate(words);
        }
        self.allocate(words)
    }

    /// An object of any size, whose elements the caller fills before the next collection.
    #[inline(always)]
    fn allocate_object(&mut self, kind: Kind, len: usize) -> Result<Object, Limit> {
        let words = kind.words(len.min(usize::MAX - 1)).min(usize::MAX / 8);
        let start = if words < LARGE { self.allocate(words) } else { self.allocate_large(words)? };
        // SAFETY: `start` has room for the header.
        unsafe { start.write(kind.header(len)) };
        Ok(Object(start))
    }

    #[inline(never)]
    fn allocate_large(&mut self, words: usize) -> Result<*mut Value, Limit> {
        self.fit(words * 8)?;
        self.tick(words / 8)?;
        let suits = |block: &mut Block| (words..words + words / 4).contains(&block.words);
        let block = self.spare_large.pop_if(suits).map_or_else(|| Block::try_new(words), Ok)?;
        Ok(self.add_large(block))
    }

    #[inline(never)]
    fn add_large(&mut self, block: Block) -> *mut Value {
        let start = block.start;
        block.prefer_large_pages();
        self.unscanned_large.push(Object(start));
        self.charge(block.words * 8);
        self.large.push(block);
        // Spare chunks are not counted, so they give way as the cap comes near.
        if self.footprint() > self.cap / 2 {
            self.old.keep_spare(self.cap.saturating_sub(self.footprint()) + self.old.bytes());
        }
        start
    }
}
