//! Source on its way to the VM: reading it, expanding it, and running it form by form.

use super::Vm;
use crate::expand::{Expr, Host, Namespace, Script, Syntax};
use crate::fault::{Cause, Fault, Result};
use crate::heap::{External, Heap, Root, Value};
use crate::source::Source;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

/// A script as the library's `%run` drives it.
pub struct Program {
    pub script: Script,
    /// Whether to keep each form's code even when no backtracking can come back to it.
    pub keeps_code: bool,
    compiled: RefCell<FxHashMap<usize, (Root, bool)>>,
}

impl Program {
    pub fn new(script: Script, keeps_code: bool) -> Rc<Program> {
        Rc::new(Program { script, keeps_code, compiled: RefCell::default() })
    }

    /// The form at `index` as a procedure of no arguments, and whether it defines anything.
    pub fn form(&self, vm: &mut Vm, index: usize) -> Result<(Value, bool)> {
        if let Some((thunk, defines)) = self.compiled.borrow().get(&index) {
            return Ok((thunk.get(), *defines));
        }
        let (expr, defines) = self.script.expand(vm, index)?;
        let thunk = vm.thunk(expr)?;
        Vm::clauses(thunk)[0].keeps_frame.set(true);
        if self.keeps_code || vm.has_open_choice() {
            self.compiled.borrow_mut().insert(index, (vm.heap.root(thunk), defines));
        }
        Ok((thunk, defines))
    }
}

impl External for Program {
    fn describe(&self) -> String {
        "program".into()
    }

    fn bytes(&self) -> usize {
        let text = |form: &Syntax| form.span.as_ref().map_or(64, |span| span.range().len());
        self.script.forms.iter().map(text).sum::<usize>() * 16
    }
}

impl Vm {
    /// Runs `program` form by form, and gives the last one's value, with its choices left open.
    pub fn run(&mut self, program: Rc<Program>) -> Result<Value> {
        let (driver, program) = (self.library("%run")?, self.heap.external(program));
        self.call(driver, &[program])
    }

    /// The most bytes that a source may have. Its syntax takes many times the room of its text.
    pub fn longest_source(&self) -> usize {
        (self.heap.cap() / 32).min(u32::MAX as usize / 2)
    }

    pub fn decode_source(
        &self,
        name: &str,
        path: Option<PathBuf>,
        bytes: &[u8],
    ) -> Result<Arc<Source>> {
        let most = self.longest_source();
        if bytes.len() > most {
            let message = format!("{name} is over the size limit for source, {most} bytes");
            return Err(Fault::of(Cause::TooLarge, message)
                .help("that is 1/32 of the memory limit, which --max-memory SIZE changes"));
        }
        crate::reader::decode(name, path, bytes)
    }
}

impl Host for Vm {
    fn heap(&mut self) -> &mut Heap {
        &mut self.heap
    }

    fn names(&self) -> Rc<Namespace> {
        self.names.clone()
    }

    fn is_sandboxed(&self) -> bool {
        self.sandboxed
    }

    fn read_source(&mut self, path: &Path) -> Result<Arc<Source>> {
        use std::io::Read;
        let name = path.display().to_string();
        let admitted = self
            .world
            .admit_source
            .as_ref()
            .filter(|_| self.sandboxed)
            .and_then(|admit| admit(path));
        let path = admitted.as_deref().unwrap_or(path);
        if self.sandboxed && admitted.is_none() {
            return Err(Fault::of(
                Cause::File,
                format!("the sandbox does not allow reading {name}"),
            ));
        }
        let (mut bytes, wanted) = (Vec::new(), self.longest_source() as u64 + 1);
        crate::platform::open(path)
            .and_then(|file| file.take(wanted).read_to_end(&mut bytes))
            .map_err(|error| crate::port::failure("read", &name, &error))?;
        self.decode_source(&name, Some(path.to_path_buf()), &bytes)
    }

    fn show(&mut self, form: &Syntax) -> String {
        form.to_value(&mut self.heap)
            .map_or_else(|_| "...".into(), |value| self.written(value, 120))
    }

    fn evaluate(&mut self, expr: Expr) -> Result<Value> {
        let thunk = self.thunk(expr)?;
        self.call_nested(thunk, &[])
    }

    fn run_script(&mut self, script: Script) -> Result<()> {
        let (driver, program) = (self.library("%run")?, Program::new(script, false));
        let program = self.heap.external(program);
        self.call_nested(driver, &[program]).map(drop)
    }

    fn apply(&mut self, procedure: Value, args: &[Value]) -> Result<Value> {
        self.call_nested(procedure, args)
    }
}
