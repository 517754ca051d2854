//! The call stack, and the heap segments that continuations are made of.
//!
//! A frame is its return address, then its registers: register 0 holds the running closure and
//! the arguments follow. A return address points at a [`ReturnPoint`], which gives the size and
//! the live registers of the frame that it returns to.
//!
//! A capture moves the stack's frames into an immutable segment, linked to the segments below.
//! The stack's bottom frame always returns to the VM's underflow code, which copies a bounded
//! piece back. So capture and jump take amortised constant time, and overflow is just a capture.
//!
//! Every `unsafe` block here relies on the compiler's side of that bargain: a frame has at most
//! `MAX_REGISTERS` registers, its return points describe it truly, and their code is kept alive
//! by tracing them. The VM keeps each frame pointer at or below `limit`, one frame apart at most.

use super::space::{Block, OVERREAD};
use super::value::OBJECT;
use super::{Heap, Kind, Object, Ref, Tracer, Value};
use std::cell::Cell;
use std::hint::assert_unchecked;
use std::mem::MaybeUninit;

pub const MAX_REGISTERS: usize = u16::MAX as usize;
const STACK_WORDS: usize = 1 << 18;
/// In stress mode the stack is tiny, so that overflow is tested and each collection stays cheap.
const STRESSED_STACK_WORDS: usize = 1 << 7;
/// A return into a segment with more than `DEEP` words left copies back about `PIECE` of them.
const DEEP: usize = 1024;
const PIECE: usize = 256;
const TRIMMED_SEGMENTS: usize = 8;
/// A segment's fields are the `Frames` below it and its serial, then its own words.
const LINK: usize = 3;
const SERIAL: usize = 2;

/// What the collector needs to know of a frame that is waiting at some point in its code.
#[repr(C)]
pub struct FrameInfo {
    /// The mark of the code.
    pub mark: Ref<Cell<bool>>,
    /// One bit for each register, set if it holds a value that will be read again.
    pub live: Box<[u64]>,
    /// The registers of the arguments, among the first 64. A backtrace reads them, live or not.
    pub arguments: u64,
    pub canary: super::Canary,
}

impl FrameInfo {
    pub fn with_registers(mark: Ref<Cell<bool>>, registers: std::ops::Range<usize>) -> FrameInfo {
        let mut live = vec![0; registers.end.div_ceil(64)];
        registers.for_each(|register| live[register / 64] |= 1 << (register % 64));
        FrameInfo { mark, live: live.into(), arguments: 0, canary: super::Canary::ALIVE }
    }

    pub fn is_live(&self, register: usize) -> bool {
        self.live.get(register / 64).is_some_and(|word| word >> (register % 64) & 1 == 1)
    }

    pub fn registers(&self) -> impl Iterator<Item = usize> {
        (0..self.live.len() * 64).filter(|&register| self.is_live(register))
    }
}

/// The layout of the instruction that follows each call.
#[repr(C)]
pub struct ReturnPoint {
    _opcode: u16,
    /// The register that receives the result.
    pub dst: u16,
    /// The distance from this frame's register 0 to its callee's.
    pub size: u16,
    pub info: Ref<FrameInfo>,
}

/// A pointer to register 0 of a frame, on the stack or (to read only) in a segment.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Frame(*mut Value);

impl Frame {
    #[inline(always)]
    pub fn get(self, register: usize) -> Value {
        // SAFETY: see the module's note. Compiled code reads only registers that it has written.
        unsafe { self.0.add(register).read() }
    }

    #[inline(always)]
    pub fn set(self, register: usize, value: Value) {
        // SAFETY: see the module's note.
        unsafe { self.0.add(register).write(value) }
    }

    /// Registers 1 to `count`. The slice is good until a register is next written.
    #[inline(always)]
    pub fn arguments<'a>(self, count: usize) -> &'a [Value] {
        // SAFETY: see the module's note. The caller wrote `count` arguments.
        unsafe { std::slice::from_raw_parts(self.0.add(1), count) }
    }

    /// The frame whose register 0 is this frame's `register`.
    #[inline(always)]
    pub fn above(self, register: usize) -> Frame {
        Frame(self.0.wrapping_add(register))
    }

    #[inline(always)]
    pub fn return_point(self) -> Ref<ReturnPoint> {
        // SAFETY: see the module's note. Every frame is given a return address when it is made.
        Ref::from_address(unsafe { self.0.sub(1).read() }.0)
    }

    #[inline(always)]
    pub fn set_return_point(self, point: Ref<ReturnPoint>) {
        // SAFETY: see the module's note.
        unsafe { self.0.sub(1).write(Value(point.as_ptr() as u64)) }
    }

    /// The frame that this one returns to. The bottom frame's is itself.
    #[inline(always)]
    pub fn caller(self) -> Frame {
        Frame(self.0.wrapping_sub(usize::from(self.return_point().size)))
    }
}

/// Captured frames: the first `top` words of `segment`, and all that it links to.
#[derive(Clone, Copy, PartialEq)]
pub struct Frames {
    pub segment: Value,
    /// A fixnum.
    pub top: Value,
}

impl Frames {
    pub const NONE: Frames = Frames { segment: Value::NIL, top: Value::fixnum(0) };

    /// The segment, its bottom frame, and the place of the callee that its top frame waits for.
    #[inline(always)]
    fn open(self) -> Option<(Object, Frame, Frame)> {
        (!self.segment.is_nil()).then(|| {
            let segment = Object(self.segment.0.wrapping_sub(OBJECT) as *mut Value);
            let bottom = Frame(segment.slot(LINK));
            // A fixnum is scaled by four, and a word is eight bytes.
            (segment, bottom, Frame(bottom.0.wrapping_byte_add(self.top.0 as usize * 2)))
        })
    }

    /// When the innermost segment was captured: later than every segment below it. A trimmed copy
    /// has the serial of its original, so this says which frames they are.
    pub fn serial(self) -> i64 {
        self.open().map_or(0, |(segment, ..)| segment.get(SERIAL).assume_fixnum())
    }

    /// Whether these frames return through `tail`, or are it.
    pub fn has_tail(mut self, tail: Frames) -> bool {
        while let Some((segment, bottom, _)) = self.open().filter(|_| self.serial() > tail.serial())
        {
            self = Frames::below(segment, bottom, bottom);
        }
        self.serial() == tail.serial() && self.top.as_index() >= tail.top.as_index()
    }

    /// These frames, under a copy of the `words` of frames that start at `bottom`.
    #[inline(always)]
    fn extended(self, heap: &mut Heap, bottom: Frame, words: usize, serial: i64) -> Frames {
        let header = Kind::Segment.header(LINK + words);
        let segment = heap.build(
            1 + LINK + words,
            #[inline(always)]
            move |start| {
                // SAFETY: there is room for the header, the link and `words` more. The copy may
                // overrun into free memory only, as the segment is the newest object in its block.
                unsafe {
                    let link = [header, self.segment, self.top, Value::fixnum(serial)];
                    start.cast::<[Value; 1 + LINK]>().write(link);
                    copy_words(bottom.0, start.add(1 + LINK), words);
                }
                Object(start)
            },
        );
        Frames { segment: segment.into(), top: words.into() }
    }

    fn trimmed(self, heap: &mut Heap, segments: usize) -> Frames {
        let words = self.top.as_index();
        let Some((segment, bottom, _)) = self.open().filter(|_| segments > 0 && words <= DEEP)
        else {
            return self;
        };
        let link = Frames::below(segment, bottom, bottom);
        match link.trimmed(heap, segments - 1) {
            same if same == link && LINK + words == segment.len() => self,
            lower => lower.extended(heap, bottom, words, self.serial()),
        }
    }

    /// What is left of `segment` below `frame`.
    #[inline(always)]
    fn below(segment: Object, bottom: Frame, frame: Frame) -> Frames {
        if frame == bottom {
            // SAFETY: every segment starts with its link.
            unsafe { Frames { segment: segment.field(0), top: segment.field(1) } }
        } else {
            Frames {
                segment: segment.into(),
                top: Value((frame.0.addr() - bottom.0.addr()) as u64 / 2),
            }
        }
    }
}

/// Each frame with the point at which it waits, innermost first.
impl Iterator for Frames {
    type Item = (Frame, Ref<ReturnPoint>);

    fn next(&mut self) -> Option<Self::Item> {
        let (segment, bottom, callee) = self.open()?;
        *self = Frames::below(segment, bottom, callee.caller());
        Some((callee.caller(), callee.return_point()))
    }
}

#[inline(always)]
fn distance(low: Frame, high: Frame) -> usize {
    (high.0 as usize - low.0 as usize) / 8
}

pub struct Stack {
    pub bottom: Frame,
    /// A call that makes a frame above this has overflowed.
    pub limit: Frame,
    /// What the bottom frame returns to.
    pub below: Frames,
    serial: i64,
    _memory: Block,
}

impl Stack {
    /// `underflow` is the bottom frame's return point, and has size zero.
    pub fn new(heap: &Heap, underflow: Ref<ReturnPoint>) -> Stack {
        // A frame at the limit may be of the largest size, and so may the arguments of its call.
        let memory = Block::new(1 + STACK_WORDS + 2 * MAX_REGISTERS + 2);
        let bottom = Frame(memory.start).above(1);
        bottom.set_return_point(underflow);
        let words = if heap.is_stressed() { STRESSED_STACK_WORDS } else { STACK_WORDS };
        Stack {
            bottom,
            limit: bottom.above(words),
            below: Frames::NONE,
            serial: 0,
            _memory: memory,
        }
    }

    /// A number above the serial of every segment so far, and below those to come.
    #[inline(always)]
    pub fn next_serial(&mut self) -> i64 {
        self.serial += 1;
        self.serial
    }

    /// Moves the frames under `frame` into the heap, so that `below` is all of its continuation.
    /// `frame` itself stays where it is: `lower` it, or abandon it.
    #[inline(always)]
    pub fn capture(&mut self, heap: &mut Heap, frame: Frame) -> Frames {
        let words = distance(self.bottom, frame);
        if words > 0 {
            let serial = self.next_serial();
            self.below = self.below.extended(heap, self.bottom, words, serial);
        }
        self.below
    }

    /// `capture`, if the nursery has room for that and then for `more` words.
    #[inline(always)]
    pub fn capture_in_nursery(
        &mut self,
        heap: &mut Heap,
        frame: Frame,
        more: usize,
    ) -> Option<Frames> {
        let words = 1 + LINK + distance(self.bottom, frame);
        if !heap.has_room(words + more) {
            return None;
        }
        // SAFETY: there is room for both, and a capture takes no more than `words`.
        unsafe {
            assert_unchecked(heap.has_room(words));
            let frames = self.capture(heap, frame);
            assert_unchecked(heap.has_room(more));
            Some(frames)
        }
    }

    /// Frames that have returned stay in their segment, and would keep what they held alive, such
    /// as the head of a stream. So before a collection the nearest segments are copied without them.
    pub fn trim(&mut self, heap: &mut Heap) {
        self.below = self.below.trimmed(heap, TRIMMED_SEGMENTS);
    }

    /// After a capture, moves the first `registers` of `frame` to the bottom of the stack.
    pub fn lower(&mut self, frame: Frame, registers: usize) -> Frame {
        // SAFETY: both frames are on the stack.
        unsafe { frame.0.copy_to(self.bottom.0, registers) };
        self.bottom
    }

    /// Replaces the stack with the top frame of `frames`, which is then the bottom frame, and
    /// returns the point at which it waits. `None` if there are no frames.
    #[inline(always)]
    pub fn reinstate(&mut self, frames: Frames) -> Option<Ref<ReturnPoint>> {
        let (segment, bottom, callee) = frames.open()?;
        let (point, frame) = (callee.return_point(), callee.caller());
        let (to, words) = (self.bottom.0, usize::from(point.size));
        self.below = Frames::below(segment, bottom, frame);
        // SAFETY: the frame is so many words of the segment, and the stack has room for it.
        unsafe { copy_words(frame.0, to, words) };
        Some(point)
    }

    #[inline(always)]
    pub fn is_deep_below(&self) -> bool {
        Value::from(DEEP).is_before(self.below.top)
    }

    /// Refills the empty stack from `below`, and returns its top frame and where that waits.
    pub fn underflow(&mut self) -> Option<(Frame, Ref<ReturnPoint>)> {
        if !self.is_deep_below() {
            return Some((self.bottom, self.reinstate(self.below)?));
        }
        let (segment, bottom, callee) = self.below.open()?;
        let mut lowest = callee.caller();
        let piece = PIECE.min(distance(self.bottom, self.limit));
        while lowest > bottom && distance(lowest.caller(), callee) < piece {
            lowest = lowest.caller();
        }
        // SAFETY: these are whole frames of the segment: one alone, or fewer than `piece` words.
        unsafe { copy_words(lowest.0, self.bottom.0, distance(lowest, callee)) };
        self.below = Frames::below(segment, bottom, lowest);
        Some((self.bottom.above(distance(lowest, callee.caller())), callee.return_point()))
    }

    /// The frames that `frame` returns to, innermost first, with the points at which they wait.
    pub fn callers(
        &self,
        mut frame: Frame,
    ) -> impl Iterator<Item = (Frame, Ref<ReturnPoint>)> + use<> {
        let bottom = self.bottom;
        let on_stack = std::iter::from_fn(move || {
            let point = (frame > bottom).then(|| frame.return_point())?;
            frame = frame.caller();
            Some((frame, point))
        });
        on_stack.chain(self.below)
    }
}

/// Copies `words`, and up to `OVERREAD` more: a frame then needs a turn or two, and no call.
///
/// # Safety
/// Both ranges are that long, their first `words` do not overlap, and nothing of worth follows `words` in `to`.
#[inline(always)]
unsafe fn copy_words(from: *const Value, to: *mut Value, words: usize) {
    let (from, to) = (from.cast::<MaybeUninit<Value>>(), to.cast::<MaybeUninit<Value>>());
    let mut done = 0;
    loop {
        // Word by word, since a wider load would stall on the stores that just filled these. It is
        // spelt out, since a build for size unrolls no loop.
        // SAFETY: the caller's promise. Dead registers may be uninitialised, hence `MaybeUninit`.
        unsafe {
            let copy = |index| to.add(done + index).write(from.add(done + index).read_volatile());
            let _: [(); OVERREAD] = [copy(0), copy(1), copy(2), copy(3)];
        }
        done += OVERREAD;
        if done >= words {
            break;
        }
    }
}

impl Tracer<'_> {
    /// Traces the live registers of one frame. An argument that is not live keeps no object alive,
    /// so it is forgotten if its object may move.
    #[inline(always)]
    pub fn frame(&mut self, frame: Frame, info: &FrameInfo) {
        self.code(Ref::to(info));
        // Plain loops: this runs for every frame of a deep recursion.
        let mut spent = info.arguments & !info.live.first().unwrap_or(&0);
        while spent != 0 {
            self.weak_slot(frame.above(spent.trailing_zeros() as usize).0);
            spent &= spent - 1;
        }
        for (index, &word) in info.live.iter().enumerate() {
            let mut unvisited = word;
            while unvisited != 0 {
                self.slot(frame.above(index * 64 + unvisited.trailing_zeros() as usize).0);
                unvisited &= unvisited - 1;
            }
        }
    }

    /// Traces every frame that `frame` returns to.
    pub fn stack(&mut self, stack: &mut Stack, frame: Frame) {
        self.stack_words = distance(stack.bottom, frame);
        self.callers(stack.bottom, frame);
        self.value(&mut stack.below.segment);
    }

    pub(super) fn segment(&mut self, segment: Object) {
        let bottom = Frame(segment.slot(LINK));
        self.slot(segment.slot(0));
        self.callers(bottom, bottom.above(segment.len() - LINK));
    }

    fn callers(&mut self, bottom: Frame, mut frame: Frame) {
        while frame > bottom {
            let info = frame.return_point().info;
            frame = frame.caller();
            self.frame(frame, &info);
        }
    }
}
