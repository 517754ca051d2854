//! The host's functions, and the values that the host keeps.

use super::{At, Vm};
use crate::fault::Result;
use crate::heap::{External, Heap, Limit, MAX_REGISTERS, Root, Value};
use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub type HostCall = dyn FnMut(&mut Vm, &[Value]) -> Result<Reply> + Send;

/// A procedure that the host registered.
pub struct HostFunction {
    pub name: String,
    /// How it is called, if the host said.
    pub signature: Option<String>,
    pub least: usize,
    /// `usize::MAX` if it takes any number.
    pub most: usize,
    /// It never calls back into Scheme, so it is never borrowed twice.
    pub call: RefCell<Box<HostCall>>,
}

pub enum Reply {
    Value(Value),
    /// A procedure that gives a list of the next alternative, or else the empty list.
    Alternatives(Value),
    /// It found no room, and may be called again after a collection.
    Starved,
}

impl External for HostFunction {
    fn describe(&self) -> String {
        format!("procedure {}", self.name)
    }
}

impl Vm {
    /// Calls `host`, which is in the frame `at` and accepts `args`.
    pub(super) fn call_host(&mut self, at: At, host: &HostFunction, args: &[Value]) -> At {
        let count = args.len();
        let mut reply = host.call.borrow_mut()(self, args);
        if let Ok(Reply::Starved) = reply
            && count < MAX_REGISTERS
            && self.collect_for_retry(at, count)
        {
            reply = host.call.borrow_mut()(self, at.fp.arguments(count));
        }
        match reply {
            Ok(Reply::Value(value)) => Vm::give_back(at.fp, value),
            Ok(Reply::Alternatives(next)) => self.tail_call_library(at, "%an-offer-of", &[next]),
            Ok(Reply::Starved) => self.raise_from(at.fp.get(0), Limit::Memory.into(), at),
            // A library's private function has no name that the user would know.
            Err(fault) if host.name.starts_with('%') => self.raise_from_instruction(fault, at),
            Err(fault) => self.raise_from(at.fp.get(0), fault, at),
        }
    }
}

/// The slots whose tickets have been dropped. Its address identifies the engine.
#[derive(Default)]
struct Returned(Mutex<Vec<usize>>);

impl Returned {
    fn slots(&self) -> MutexGuard<'_, Vec<usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A claim on a kept value. It shares no `Rc` with its engine, so it may go to any thread.
pub struct Ticket {
    engine: Arc<Returned>,
    slot: usize,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.engine.slots().push(self.slot);
    }
}

/// The values that the host holds tickets for.
#[derive(Default)]
pub struct Kept {
    roots: Vec<Option<Root>>,
    vacant: Vec<usize>,
    returned: Arc<Returned>,
}

impl Kept {
    pub fn keep(&mut self, heap: &mut Heap, value: Value) -> Ticket {
        self.release();
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.roots.push(None);
            self.roots.len() - 1
        });
        self.roots[slot] = Some(heap.root(value));
        Ticket { engine: self.returned.clone(), slot }
    }

    /// `None` if `ticket` is another engine's.
    pub fn get(&self, ticket: &Ticket) -> Option<Value> {
        let is_ours = Arc::ptr_eq(&ticket.engine, &self.returned);
        is_ours.then(|| self.roots[ticket.slot].as_ref())?.map(|root| root.get())
    }

    /// Lets go of the values whose tickets have been dropped.
    pub fn release(&mut self) {
        for slot in self.returned.slots().drain(..) {
            self.roots[slot] = None;
            self.vacant.push(slot);
        }
    }
}
