//! Raw memory: blocks from the allocator, and the old generation that is made of them.

use super::{Limit, Value};
use std::alloc::{self, Layout};
use std::collections::VecDeque;

/// Words in one chunk of the old generation, until that is `ROOMY`. Later chunks are big enough
/// for large pages.
const CHUNK: usize = 1 << 15;
const BIG_CHUNK: usize = 1 << 21;
const ROOMY: usize = 1 << 18;
/// An object of this many words gets a block of its own, and is never copied.
pub(super) const LARGE: usize = CHUNK / 16;
/// Every block can be read and written this many words past its end, so that frames can be copied
/// so many words at a time.
pub(super) const OVERREAD: usize = 4;

pub(super) struct Block {
    pub start: *mut Value,
    pub words: usize,
}

impl Block {
    fn layout(words: usize) -> Option<Layout> {
        Layout::array::<Value>(words.checked_add(OVERREAD)?).ok()
    }

    pub fn try_new(words: usize) -> Result<Block, Limit> {
        let layout = Block::layout(words).ok_or(Limit::Memory)?;
        // SAFETY: the layout is not empty, thanks to `OVERREAD`.
        let start = unsafe { alloc::alloc(layout) }.cast::<Value>();
        if start.is_null() { Err(Limit::Memory) } else { Ok(Block { start, words }) }
    }

    /// For the few blocks of fixed, modest size, which fail only where `Box::new` would.
    #[inline(never)]
    pub fn new(words: usize) -> Block {
        Block::try_new(words)
            .unwrap_or_else(|_| alloc::handle_alloc_error(Layout::new::<[Value; CHUNK]>()))
    }

    /// For a block that is likely to be filled.
    pub fn prefer_large_pages(&self) {
        crate::platform::prefer_large_pages(self.start.cast(), self.words * 8);
    }

    /// The bytes of small objects that it takes as a chunk, whatever gap they leave at its end.
    fn sure_room(&self) -> usize {
        (self.words - LARGE) * 8
    }

    pub fn end(&self) -> *mut Value {
        self.start.wrapping_add(self.words)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let layout = Block::layout(self.words).expect("it was allocated with this layout");
        // SAFETY: `try_new` allocated `start` with this same layout.
        unsafe { alloc::dealloc(self.start.cast(), layout) }
    }
}

pub(super) struct Chunk {
    pub block: Block,
    /// Where its objects end. For the last chunk, that is `Space::next` instead.
    pub filled: *mut Value,
}

/// The old generation's small objects, packed into chunks in order of arrival.
pub(super) struct Space {
    pub chunks: Vec<Chunk>,
    pub next: *mut Value,
    end: *mut Value,
    /// The words of all the chunks but the last.
    full_words: usize,
    /// Whether the memory cap is so high that a few half-empty big chunks are nothing beside it.
    pub may_be_roomy: bool,
    /// Empty chunks, set aside so that a collection cannot fail half-way. The first is used first.
    pub spare: VecDeque<Block>,
}

impl Space {
    pub fn new() -> Space {
        let nowhere = std::ptr::null_mut();
        Space {
            chunks: Vec::new(),
            next: nowhere,
            end: nowhere,
            full_words: 0,
            may_be_roomy: false,
            spare: VecDeque::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        let last = self.chunks.last().map_or(0, |last| self.next.addr() - last.block.start.addr());
        self.full_words * 8 + last
    }

    /// A chunk to follow those in use, and `spare` bytes more.
    fn new_chunk(&self, spare: usize) -> Result<Block, Limit> {
        let is_roomy = self.may_be_roomy && self.full_words + spare / 8 >= ROOMY;
        let block = Block::try_new(if is_roomy { BIG_CHUNK } else { CHUNK })?;
        block.prefer_large_pages();
        Ok(block)
    }

    pub fn set_aside(&mut self, bytes: usize) -> Result<(), Limit> {
        let mut room = 0;
        let mut spare = self.spare.iter();
        while room <= bytes
            && let Some(block) = spare.next()
        {
            room += block.sure_room();
        }
        while room <= bytes {
            let block = self.new_chunk(room)?;
            room += block.sure_room();
            self.spare.push_back(block);
        }
        Ok(())
    }

    pub fn keep_spare(&mut self, bytes: usize) {
        let mut room = 0;
        self.spare.retain(|block| {
            room += block.sure_room();
            room - block.sure_room() <= bytes
        });
    }

    /// Room for an object of fewer than `LARGE` words.
    #[inline(always)]
    pub fn allocate(&mut self, words: usize) -> *mut Value {
        if self.next.wrapping_add(words) > self.end {
            self.open_chunk();
        }
        let start = self.next;
        self.next = start.wrapping_add(words);
        start
    }

    #[cold]
    fn open_chunk(&mut self) {
        if let Some(last) = self.chunks.last_mut() {
            last.filled = self.next;
            self.full_words += last.block.words;
        }
        let block = self
            .spare
            .pop_front()
            .or_else(|| self.new_chunk(0).ok())
            .unwrap_or_else(|| Block::new(CHUNK));
        (self.next, self.end) = (block.start, block.end());
        self.chunks.push(Chunk { filled: block.start, block });
    }

    /// Empties the space, and returns the chunks that it had.
    pub fn take_chunks(&mut self) -> Vec<Chunk> {
        (self.next, self.end) = (std::ptr::null_mut(), std::ptr::null_mut());
        self.full_words = 0;
        std::mem::take(&mut self.chunks)
    }
}
