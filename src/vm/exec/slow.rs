//! The cases of instructions that their handlers leave out.

use crate::compile::{Control, Op, Operand, Proto, Site, Traced};
use crate::fault::{Fault, Result};
use crate::heap::{Ref, ReturnPoint, Value};
use crate::vm::unknown::{is_unknown, objection};
use crate::vm::{At, Vm};

/// The sites of the instructions that were slow lately, since finding one takes a search.
pub struct RecentSites([Option<Ref<Site>>; 64]);

impl Default for RecentSites {
    fn default() -> RecentSites {
        RecentSites([None; 64])
    }
}

impl RecentSites {
    fn find(&mut self, ip: Ref<Op>) -> Ref<Site> {
        let recent = &mut self.0[ip.as_ptr() as usize / size_of::<Op>() % 64];
        match *recent {
            Some(site) if site.op == ip => site,
            _ => *recent
                .insert(Ref::to(Site::at(ip).expect("an instruction that can fail has a site"))),
        }
    }
}

impl Vm {
    #[inline(never)]
    pub fn slow_instruction(&mut self, at: At) -> At {
        let done = match *at.ip {
            Op::Load { .. } | Op::Unbox { .. } | Op::UnboxFree { .. } => {
                let site = self.links.recent.find(at.ip);
                Err(self.undefined(&site))
            }
            Op::Define { src, global } => {
                self.define(&global, at.fp.get(src.0.into()));
                Ok(at.next().next())
            }
            Op::Underflow {}
                if let (value, Some((fp, point))) = (at.fp.get(0), self.stack.underflow()) =>
            {
                Ok(Vm::resume(fp, point, value))
            }
            Op::Underflow {} if self.must_settle(at.fp.get(0)) => {
                Ok(self.tail_call_library(at, "%settled", &[at.fp.get(0)]))
            }
            Op::Underflow {} => Ok(self.return_from_prompt(at.fp.get(0))),
            Op::Compile { proto } => self.start(proto, at),
            Op::Switch { .. } | Op::Operands { .. } | Op::Verdict { .. } => {
                let site = self.links.recent.find(at.ip);
                Ok(self.probe(at, &site))
            }
            Op::Reenter {} => self.reenter(at),
            Op::Control { which: Control::ChooseAfterExhaustion } => {
                Ok(self.choose_after_exhaustion(at))
            }
            Op::Control { which: Control::EndDetour } => self.end_detour(at),
            Op::Control { which: Control::Detach } => Ok(self.detach(at)),
            Op::Control { which: Control::GoOn } => Ok(self.go_on(at)),
            Op::Control { which: Control::OpenCollector } => Ok(self.open_collector(at)),
            Op::Control { which: Control::Prompt } => Ok(self.call_with_prompt(at)),
            Op::Control { which: Control::Resume } => Ok(self.resume_piece(at)),
            Op::Control { which: Control::Suspend } => self.suspend_piece(at),
            Op::Control { which: Control::RaiseError } => Ok(self.raise_error(at)),
            Op::Control { which: Control::Received } => Ok(self.received(at)),
            Op::Control { which: Control::Stop } => Ok(self.stop(at)),
            Op::Control { which: Control::Switch } => Ok(self.offer_switch(at)),
            Op::Control { which: Control::Uncaught } => Ok(self.uncaught(at)),
            _ => return self.call_builtin_instead(at),
        };
        done.unwrap_or_else(|fault| self.raise(fault, at))
    }

    /// The `Loop` at `at` has used up a slice of steps.
    pub fn pause_at_back_edge(&mut self, at: At) -> At {
        let Op::Loop { to, site } = *at.ip else { unreachable!("its handler matched it") };
        self.pause_in_loop(at.after(to), site)
    }

    /// A call has come to a procedure that has no entry.
    fn start(&mut self, proto: Ref<Proto>, at: At) -> Result<At> {
        if proto.traced.get() == Traced::Now
            && let Some(detour) = self.enter_traced(proto, at)?
        {
            return Ok(detour);
        }
        Ok(At { ip: proto.get().start(self)?, ..at })
    }

    /// Does what the instruction of a primitive stands for, by calling the builtin itself.
    fn call_builtin_instead(&mut self, at: At) -> At {
        let site = self.links.recent.find(at.ip);
        let builtin = site.builtin.as_ref().expect("only a primitive has other cases");
        let mut args = [Value::FALSE; 4];
        for (arg, operand) in args.iter_mut().zip(builtin.operands.iter()) {
            *arg = match *operand {
                Operand::Register(register) => at.fp.get(register.into()),
                Operand::Immediate(value) => value,
                Operand::Slot(slot) => slot.get().get(),
            };
        }
        let native = self.native(builtin.native).expect("a primitive is a native");
        let args = &args[..builtin.operands.len()];
        if self.is_wary() && (self.might_mistake(at) || args.iter().copied().any(is_unknown)) {
            return self.call_for_instruction(at, builtin.native, args);
        }
        match (native.call)(self, args) {
            Ok(value) => {
                let write = |register: u16| at.fp.set(register.into(), value);
                At { ip: builtin.outcome.follow(at.ip, value, write), ..at }
            }
            Err(fault) if objection(&fault).is_some() => {
                self.call_for_instruction(at, builtin.native, args)
            }
            Err(fault) => self.raise_from_instruction(fault, at),
        }
    }

    pub fn redefined() -> Fault {
        Fault::new("this call cannot go on, since a name that it uses was redefined")
    }

    /// Carries a frame that has returned into outdated code over to the current code.
    fn reenter(&mut self, At { ip, fp }: At) -> Result<At> {
        let old = ip.offset(-(size_of::<Op>() as isize)).cast::<ReturnPoint>();
        let (site, value) = (Site::of(old), fp.get(old.dst.into()));
        let code = site.proto.code(self)?;
        let Some(twin) = code.return_point(site.expr) else { return Ok(Vm::give_back(fp, value)) };
        if twin.info.registers().any(|register| !site.info.is_live(register)) {
            return Err(Vm::redefined());
        }
        Ok(Vm::resume(fp, twin.op.cast(), value))
    }
}
