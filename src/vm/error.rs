//! Errors at run time: whom to blame, where to point, and the way to a handler.
//!
//! An error points at the user's own code. If it arises inside the library, it takes the name of
//! the procedure that the user called, and points at that call.

use super::{At, Vm};
use crate::expand::blame;
use crate::fault::{Cause, Fault, Result, condition};
use crate::heap::{External, Kind, Value};
use std::rc::Rc;

/// The characters that are kept of a message that is not a string, and so may have no end.
const LONGEST_OTHER_MESSAGE: usize = 1_000;

/// What an error object keeps of its fault, besides the message and the irritants.
pub struct StoredFault(pub Fault);

impl External for StoredFault {
    fn describe(&self) -> String {
        "details".into()
    }

    fn bytes(&self) -> usize {
        512 + self.0.message.capacity()
    }
}

impl Vm {
    /// Raises `fault`, which the procedure `callee` gave.
    pub(super) fn raise_from(&mut self, callee: Value, fault: Fault, at: At) -> At {
        let fault = self.attribute(fault, self.procedure_name(callee), callee);
        self.raise(fault, at)
    }

    /// Raises `fault`, which a builtin that the code at `at` names gave.
    pub(super) fn raise_from_instruction(&mut self, fault: Fault, at: At) -> At {
        let own = self.sites(at).next().filter(|site| !site.proto.unit().is_library);
        let native = own.and_then(|site| site.builtin.as_ref()).map(|builtin| builtin.native);
        let fault = match (native, own) {
            (Some(native), _)
                if self.native(native).is_some_and(|it| !it.name.starts_with('%')) =>
            {
                self.attribute(fault, self.procedure_name(native), native)
            }
            // A record's procedure that was not inlined.
            (_, Some(site)) if site.inlined.is_empty() && site.expr.source.span.is_none() => {
                let name = site.proto.name().unwrap_or("procedure");
                let usage = format!("it is called as {}", site.proto.lambda.signature(name));
                let mut fault =
                    self.attribute(fault, site.proto.name().map(str::to_string), Value::FALSE);
                if let Cause::Argument = fault.cause {
                    fault.help.get_or_insert(usage);
                }
                fault
            }
            _ => {
                let (name, procedure) = self.culprit(at).unzip();
                self.attribute(fault, name, procedure.unwrap_or(Value::FALSE))
            }
        };
        self.raise(fault, at)
    }

    /// Puts the name of the procedure `callee` in front of the message of its fault.
    pub(super) fn attribute(&self, mut fault: Fault, name: Option<String>, callee: Value) -> Fault {
        let is_own = fault.span.is_none()
            && !matches!(fault.cause, Cause::Raised | Cause::Fail | Cause::Exit(_) | Cause::Syntax);
        let is_new = |name: &String| !name.starts_with('%') && !fault.procedures.contains(name);
        if let Some(name) = name.filter(|name| is_own && is_new(name)) {
            fault.message = format!("{name}: {}", fault.message);
            fault.procedures.push(name);
        }
        if matches!(fault.cause, Cause::Argument) && fault.help.is_none() {
            fault.help =
                self.signature(callee).map(|signature| format!("it is called as {signature}"));
        }
        fault
    }

    /// The error for a call of something that is no procedure, or does not take `count` arguments.
    pub(super) fn refuse_call(&mut self, at: At, count: usize) -> At {
        let callee = at.fp.get(0);
        let site = self.sites(at).next();
        if self.is_procedure(callee) {
            let fault = self.miscounted(callee, count);
            return self
                .raise(fault.unwrap_or_else(|| Fault::new("this procedure has no clauses")), at);
        }
        if let Some(fault) = site.and_then(|site| self.unbound_at(site, &site.expr)) {
            return self.raise(fault, at);
        }
        let fault = Fault::wrong_type("a procedure to call", callee);
        match site.filter(|site| !site.proto.unit().is_library) {
            Some(site) => {
                let help = self.why_not_callable(&site.expr);
                self.raise(help.into_iter().fold(fault, Fault::help), at)
            }
            None => self.raise_from_instruction(fault, at),
        }
    }

    /// `(%raise-error message irritants)`.
    pub(super) fn raise_error(&mut self, at: At) -> At {
        let message = at.fp.get(1);
        let most = if message.as_string().is_some() { usize::MAX } else { LONGEST_OTHER_MESSAGE };
        let mut fault = Fault::new(self.displayed(message, most));
        fault.irritants = at.fp.get(2).items().collect();
        self.raise(fault, at)
    }

    /// `(%uncaught object)`: ends the run, since no handler is left to take `object`.
    pub(super) fn uncaught(&mut self, at: At) -> At {
        let raised = at.fp.get(1);
        let stored = raised.as_object(Kind::Condition).and_then(|error| {
            let mut fault =
                self.heap.as_external::<StoredFault>(error.get(condition::DETAILS))?.0.clone();
            let irritants = error.get(condition::IRRITANTS);
            fault.irritants = irritants.items().take(irritants.list_len().unwrap_or(1)).collect();
            Some(fault)
        });
        self.raise(
            stored.unwrap_or_else(|| {
                Fault::of(Cause::Raised, "nothing caught the raise of").with(raised)
            }),
            at,
        )
    }

    /// Hands `fault` to the current handler, in place of the frame `at`, or ends the run with it.
    #[cold]
    #[inline(never)]
    pub(super) fn raise(&mut self, mut fault: Fault, at: At) -> At {
        if let Cause::Fail = fault.cause {
            return self.fail(at);
        }
        if fault.span.is_none()
            && let Some(call) = self.user_call(at)
        {
            fault = blame(fault, &call.source);
        }
        let raiser = if self.must_decide_before(&fault) { "%raise-settled" } else { "raise" };
        if fault.cause.ends_the_run() || (raiser == "raise" && self.handler().is_none()) {
            self.add_backtrace(&mut fault, at);
            return self.halt(Err(fault));
        }
        match self.error_object(fault) {
            Ok(error) => self.tail_call_library(at, raiser, &[error]),
            Err(fault) => self.halt(Err(fault)),
        }
    }

    fn error_object(&mut self, mut fault: Fault) -> Result<Value> {
        let irritants = std::mem::take(&mut fault.irritants);
        if let (Cause::Raised, &[raised]) = (&fault.cause, &irritants[..]) {
            return Ok(raised);
        }
        let (message, irritants) = (self.heap.string(&fault.message)?, self.heap.list(&irritants));
        let details = self.heap.external(Rc::new(StoredFault(fault)));
        Ok(self.heap.tuple(Kind::Condition, [message, irritants, details]).into())
    }
}
