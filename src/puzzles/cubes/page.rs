//! A run of lines that have been taken from a port.
//!
//! Backtracking may return into the middle of a fold, and a port cannot go back. So a fold keeps
//! its lines in a list of pages, whose front the collector frees once nothing can return to it.

const MAX_LINES: usize = 256;
const USUAL_BYTES: usize = 128 * MAX_LINES;

pub struct Page {
    /// What messages call the port.
    pub file: String,
    pub first_line: usize,
    /// Whether it takes no more lines, since the next is on another page or there is none.
    pub is_closed: bool,
    /// It never grows past its capacity, so `bytes` stays true.
    text: String,
    ends: Vec<usize>,
}

impl Page {
    pub fn new(file: String, first_line: usize, least_bytes: usize) -> Page {
        let text = String::with_capacity(least_bytes.max(USUAL_BYTES));
        Page { file, first_line, is_closed: false, text, ends: Vec::with_capacity(MAX_LINES) }
    }

    /// What it counts for against the memory cap: twice its size, like Scheme's own data, so that
    /// dead pages are collected as soon.
    pub fn bytes(&self) -> usize {
        2 * (self.file.len() + self.text.capacity() + size_of::<[usize; MAX_LINES]>())
    }

    pub fn line(&self, index: usize) -> Option<&str> {
        let end = *self.ends.get(index)?;
        Some(&self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..end])
    }

    /// Adds `line`, or if there is no room, returns the next page with it.
    pub fn add(&mut self, line: &str) -> Option<Page> {
        if self.ends.len() == MAX_LINES || self.text.len() + line.len() > self.text.capacity() {
            let mut next =
                Page::new(self.file.clone(), self.first_line + self.ends.len(), line.len());
            next.add(line);
            return Some(next);
        }
        self.text += line;
        self.ends.push(self.text.len());
        None
    }
}
