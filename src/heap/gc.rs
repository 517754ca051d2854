//! The collector: precise, copying and generational, with Cheney's scan in place of recursion.
//!
//! A minor collection moves the nursery's survivors into the old generation. A full one copies
//! the old generation too, but only marks large objects, symbols and code.
//!
//! Every `unsafe` block here relies on the heap being well formed: each pointer reached from a
//! root leads to a whole object, and the old generation is a gapless run of objects, in which a
//! header cannot be mistaken for the car of a pair.

use super::root::{EXTERNAL_BYTES, IDENTITY_BYTES, ROOT_BYTES, discard};
use super::space::{Block, LARGE};
use super::value::{FORWARDED, HEADER, PAIR};
use super::{Closure, FrameInfo, Heap, Kind, Limit, NURSERY_MAX, NURSERY_MIN, Object, Ref, Value};
use std::mem::MaybeUninit;
use std::rc::Rc;

const MARK: u64 = 1 << 16;
/// The footprint below which no full collection is worth its cost.
const FULL_AT_LEAST: usize = 8 << 20;
const ROOMY_CAP: usize = 512 << 20;
/// What any full collection costs, in bytes that could be copied meanwhile.
pub(super) const FULL_OVERHEAD: usize = 128 << 10;

/// Shows the collector the values that the VM holds.
pub struct Tracer<'heap> {
    heap: &'heap mut Heap,
    full: bool,
    pub(super) stack_words: usize,
}

impl Tracer<'_> {
    #[inline(always)]
    pub fn value(&mut self, value: &mut Value) {
        if if self.full { value.is_pointer() } else { self.heap.is_young(*value) } {
            *value = self.evacuate(*value);
        } else if self.full
            && let Some(index) = value.symbol_index()
        {
            self.heap.symbols.mark(index);
        }
    }

    pub fn is_full(&self) -> bool {
        self.full
    }

    /// Keeps the code that `info` belongs to.
    #[inline(always)]
    pub(super) fn code(&mut self, info: Ref<FrameInfo>) {
        if self.full {
            info.mark.set(true);
        }
    }

    #[inline(always)]
    pub(super) fn slot(&mut self, slot: *mut Value) {
        // SAFETY: callers pass a field of a live object, a root's slot or a live register.
        self.value(unsafe { &mut *slot });
    }

    /// Empties `slot` if it points at what this collection may move or free.
    #[inline(always)]
    pub(super) fn weak_slot(&mut self, slot: *mut Value) {
        // SAFETY: the caller passes the register of an argument, which was written by the call.
        let value = unsafe { &mut *slot };
        if if self.full { value.is_pointer() } else { self.heap.is_young(*value) } {
            *value = Value::ABSENT;
        } else {
            self.value(value);
        }
    }

    #[inline(always)]
    fn evacuate(&mut self, value: Value) -> Value {
        let (from, tag) = ((value.0 & !7) as *mut Value, value.0 & 7);
        // SAFETY: see the module's note. The copy gets as many words as the original has.
        unsafe {
            let first = from.read();
            if tag == PAIR {
                let second = from.add(1).read();
                if first.0 == FORWARDED {
                    return second;
                }
                let to = self.heap.old.allocate(2);
                let moved = Value(to as u64 + PAIR);
                to.cast::<[Value; 2]>().write([first, second]);
                from.cast::<[Value; 2]>().write([Value(FORWARDED), moved]);
                return moved;
            }
            if first.0 & 0xff != HEADER {
                return first;
            }
            let object = Object(from);
            let words = object.kind().words(object.len());
            if words >= LARGE {
                if first.0 & MARK == 0 {
                    from.write(Value(first.0 | MARK));
                    self.heap.unscanned_large.push(object);
                }
                return value;
            }
            let to = self.heap.old.allocate(words);
            if words <= 16 {
                // Too few to be worth a call.
                let (from, to) =
                    (from.cast::<MaybeUninit<Value>>(), to.cast::<MaybeUninit<Value>>());
                (0..words).for_each(|index| to.add(index).write(from.add(index).read_volatile()));
            } else {
                from.copy_to_nonoverlapping(to, words);
            }
            from.write(Value(to as u64 + tag));
            from.read()
        }
    }

    /// Traces the fields of the object at `start`, and returns its size in words.
    #[inline(always)]
    fn scan_object(&mut self, start: *mut Value) -> usize {
        // SAFETY: see the module's note.
        if unsafe { start.read() }.0 & 0xff != HEADER {
            self.slot(start);
            self.slot(start.wrapping_add(1));
            return 2;
        }
        let object = Object(start);
        let (kind, len) = (object.kind(), object.len());
        if kind == Kind::Segment {
            self.segment(object);
        } else if kind.holds_values() {
            for index in 0..len {
                self.slot(object.slot(index));
            }
            if kind == Kind::Closure {
                self.code(Closure(start).code::<FrameInfo>());
            }
        }
        kind.words(len)
    }

    /// Scans old objects until none is left that has not been scanned.
    fn drain(&mut self) {
        let (mut index, mut at) = self.heap.scanned;
        loop {
            let old = &self.heap.old;
            if let Some(chunk) = old.chunks.get(index) {
                if at.is_null() {
                    at = chunk.block.start;
                }
                let last = index + 1 == old.chunks.len();
                let end = if last { old.next } else { chunk.filled };
                if at < end {
                    while at < end {
                        at = at.wrapping_add(self.scan_object(at));
                    }
                    continue;
                } else if !last {
                    (index, at) = (index + 1, std::ptr::null_mut());
                    continue;
                }
            }
            let Some(large) = self.heap.unscanned_large.pop() else { break };
            self.scan_object(large.0);
        }
        self.heap.scanned = (index, at);
    }
}

/// Where an object that this collection may have moved is now, or `None` if it is dead.
fn survivor(value: Value) -> Option<Value> {
    let from = (value.0 & !7) as *mut Value;
    // SAFETY: the space that `value` points into has not been freed yet.
    let first = unsafe { from.read() };
    match value.as_pair() {
        Some(pair) => (first.0 == FORWARDED).then(|| pair.cdr()),
        None if first.0 & 0xff != HEADER => Some(first),
        None => (first.0 & MARK != 0).then_some(value),
    }
}

impl Heap {
    pub fn wants_collection(&self) -> bool {
        self.wants_collection || self.is_stressed()
    }

    /// Collects, in full if `full` says so or if it is time to. `trace` shows every value that is
    /// not in a `Root`. After an error the heap is still sound, but too much of it is alive.
    pub fn collect(&mut self, full: bool, trace: impl FnOnce(&mut Tracer)) -> Result<(), Limit> {
        // A dead old object keeps all that it was given: one cell of a stream keeps the whole rest.
        // So where minor collections copy more than was last found alive, a full one is cheaper.
        let full_is_cheaper = self.promoted / 2 > self.found_alive;
        let full =
            full || full_is_cheaper || self.footprint() > self.full_at || self.stress == Some(0);
        let young_bytes = self.next as usize - self.nursery.start as usize;
        self.old.set_aside(young_bytes + if full { self.old.bytes() } else { 0 })?;
        if full {
            self.collect_all(trace);
        } else {
            self.collect_young(trace);
        }
        if let Some(countdown) = &mut self.stress {
            *countdown = if full {
                64 + (self.old.bytes() + self.unmoving_bytes) / 256
            } else {
                *countdown - 1
            };
            // SAFETY: these words are the nursery's, and dead. A stale pointer now fails loudly.
            unsafe { self.nursery.start.write_bytes(0x09, young_bytes / 8) };
            // What has been emptied is freed too, so that a memory checker sees any use of it.
            self.nursery = Block::new(self.nursery.words);
            if full {
                self.old.spare.clear();
                self.spare_large.clear();
            }
        }
        self.next = self.nursery.start;
        self.limit = self.next.wrapping_add(self.nursery_words);
        self.wants_collection = false;
        // Stopping short of the cap keeps a heap that is nearly full from collecting without end.
        if full { self.fit(self.cap / 16) } else { Ok(()) }
    }

    fn collect_young(&mut self, trace: impl FnOnce(&mut Tracer)) {
        let before = self.old.bytes();
        let mut remembered = std::mem::take(&mut self.remembered);
        let mut tracer = Tracer { heap: self, full: false, stack_words: 0 };
        trace(&mut tracer);
        remembered.drain(..).for_each(|slot| tracer.slot(slot));
        tracer.drain();
        let stack_words = tracer.stack_words;
        self.remembered = remembered;
        self.sweep_weak(false);

        self.promoted = self.old.bytes() - before;
        // The stack is scanned at every collection, so a deep one calls for fewer of them too.
        let survived = self.promoted / 8 + stack_words;
        if survived > self.nursery_words / 32 {
            let most = NURSERY_MAX.min(self.cap / 256).max(NURSERY_MIN);
            self.nursery_words = (self.nursery_words * 2).min(most);
            if self.nursery_words == NURSERY_MAX / 4 {
                self.nursery.prefer_large_pages();
            }
        } else if survived < self.nursery_words / 512 {
            self.nursery_words = (self.nursery_words / 2).max(NURSERY_MIN);
        }
    }

    fn collect_all(&mut self, trace: impl FnOnce(&mut Tracer)) {
        let from_space = self.old.take_chunks();
        self.scanned = (0, std::ptr::null_mut());
        self.remembered.clear();
        self.unscanned_large.clear();
        let mut roots = std::mem::take(&mut self.roots);
        roots.retain(|root| Rc::strong_count(&root.0) > 1);

        let mut tracer = Tracer { heap: self, full: true, stack_words: 0 };
        trace(&mut tracer);
        roots.iter().for_each(|root| tracer.slot(root.0.value.as_ptr()));
        tracer.drain();
        self.roots = roots;

        self.sweep_weak(true);
        self.sweep_large();
        self.code.retain(|code| code.mark().replace(false) || Rc::strong_count(code) > 1);
        self.unmoving_bytes = self.symbols.sweep()
            + self.roots.len() * ROOT_BYTES
            + self.identities.len() * IDENTITY_BYTES
            + self.watched.len() * EXTERNAL_BYTES
            + self.large.iter().map(|block| block.words * 8).sum::<usize>()
            + self.code.iter().map(|code| code.bytes()).sum::<usize>()
            + self.externals.iter().flatten().map(|object| object.bytes()).sum::<usize>();

        self.found_alive = self.old.bytes() + self.unmoving_bytes + FULL_OVERHEAD;
        self.promoted -= self.promoted / 8;
        self.plan_full_collection();
        // Memory that has been touched is the cheapest, for growth and then for the next copy.
        from_space.into_iter().rev().for_each(|chunk| self.old.spare.push_front(chunk.block));
        let growth = self.full_at.saturating_sub(self.footprint()) / 2;
        self.old.keep_spare(growth + self.old.bytes().min(self.cap / 16));
    }

    fn sweep_large(&mut self) {
        let dead = self.large.extract_if(.., |block| {
            // SAFETY: a large block starts with its object's header.
            let header = unsafe { &mut (*block.start).0 };
            std::mem::replace(header, *header & !MARK) & MARK == 0
        });
        let mut room = FULL_AT_LEAST.min(self.cap / 16);
        let fits = |block: &Block| room.checked_sub(block.words * 8).map(|it| room = it).is_some();
        self.spare_large = dead.filter(fits).collect();
    }

    fn sweep_weak(&mut self, full: bool) {
        self.identities.sweep(full, survivor);
        for (object, index) in self.watched.split_off(if full { 0 } else { self.watched_old }) {
            // An object that was made while the nursery was full is old from the start.
            match if full || self.is_young(object) { survivor(object) } else { Some(object) } {
                Some(object) => self.watched.push((object, index)),
                None => {
                    discard(self.externals[index].take());
                    self.vacant_externals.push(index);
                }
            }
        }
        self.watched_old = self.watched.len();
    }

    pub(super) fn plan_full_collection(&mut self) {
        if self.footprint() + self.cap / 16 <= self.cap {
            self.grace = 0;
        }
        self.old.may_be_roomy = self.cap >= ROOMY_CAP;
        let most = self.cap + self.grace - self.cap / 32;
        self.full_at = (self.footprint() * 3).max(FULL_AT_LEAST).min(most);
    }

    /// Gives a heap that is full of live data a little room, for the code that lets go of it.
    pub fn allow_recovery(&mut self) {
        const ROOM: usize = 1 << 20;
        let needed = self.footprint() + self.cap / 16 + ROOM;
        self.grace = needed.saturating_sub(self.cap).min(self.cap);
        self.plan_full_collection();
    }
}
