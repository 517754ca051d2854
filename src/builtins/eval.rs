//! The natives behind `eval`, `load` and `macroexpand`. Those that may expand a macro or load a
//! library are called through `%detach`.

use crate::expand::{Env, Expander, Global, Host, Script, Syntax};
use crate::fault::Result;
use crate::heap::{Frames, Str, Value};
use crate::vm::{Event, Program, Vm, arguments, builtins};
use std::rc::Rc;

arguments! {
    Rc<Env>, "an environment", |vm, value| vm.heap.as_external(value);
    Rc<Global>, "a variable", |vm, value| vm.heap.as_external(value);
    Rc<Program>, "a program", |vm, value| vm.heap.as_external(value);
}

fn syntax(vm: &mut Vm, datum: Value) -> Result<Syntax> {
    Syntax::from_value(&mut vm.heap, datum, None)
}

builtins! {
    library = "(scheme base)";

    /// Returns the list of features that `cond-expand` knows.
    "features" => fn features(vm) {
        let names: Vec<_> = crate::expand::features().map(|name| vm.heap.intern(name)).collect();
        Ok(vm.heap.list(&names))
    }

    library = "(scheme repl)";

    /// Returns the environment that scripts and the REPL run in.
    "interaction-environment" => fn interaction_environment(vm) { Ok(vm.heap.external(vm.names.interaction.clone())) }

    library = "(ambit base)";

    /// Returns `form` as a procedure of no arguments.
    "%compile" => fn compile(vm, form: Value, env: Rc<Env>) {
        let (expr, _) = Script::new(vec![syntax(vm, form)?], &env).expand(vm, 0)?;
        vm.thunk(expr)
    }

    /// Returns whether the top-level `variable` has a value.
    "%defined?" => fn is_defined(_, variable: Rc<Global>) { Ok((variable.slot.get() != Value::ABSENT).into()) }

    /// Returns a list of the file, the line and the text that made `procedure`, or else an empty one.
    "%source-of" => fn source_of(vm, procedure: Value) {
        let span = Vm::clauses(procedure).first().and_then(|it| it.lambda.source.span.clone());
        let Some(span) = span else { return Ok(Value::NIL) };
        let (file, text) = (vm.heap.string(&span.source.name)?, vm.heap.string(span.text())?);
        Ok(vm.heap.list(&[file, span.position().0.into(), text]))
    }

    /// Returns an environment of the import sets in the list `sets`.
    "%environment" => fn environment(vm, sets: Value) {
        let sets = syntax(vm, sets)?;
        let env = Expander::new(vm).environment(&sets)?;
        Ok(vm.heap.external(env))
    }

    /// Returns the names that the library `name` exports.
    "%library-exports" => fn library_exports(vm, name: Value) {
        let name = syntax(vm, name)?;
        let exports = Expander::new(vm).exports(&name)?;
        Ok(vm.heap.list(&exports.iter().map(|(name, _)| name.value()).collect::<Vec<_>>()))
    }

    /// Expands the macro use `form`: just `once`, or until it is none.
    "%macroexpand" => fn macroexpand(vm, form: Value, once: Value) {
        let (mut form, env, once) = (syntax(vm, form)?, vm.names.interaction.clone(), once.is_true());
        let mut expander = Expander::new(vm);
        while let Some(expansion) = expander.expand_once(&form, &env)? {
            form = expansion;
            if once {
                break;
            }
        }
        drop(expander);
        form.to_value(&mut vm.heap)
    }

    /// Returns the program in the file at `path`.
    "%read-program" => fn read_program(vm, path: Str, env: Rc<Env>) {
        let source = vm.read_source(&crate::platform::path_of(&path.text()))?;
        let script = Script::read(&mut vm.heap, source, &env, false);
        Ok(vm.heap.external(Program::new(script, false)))
    }

    /// Returns whether `program` has a form at `index`, or a mistake in its text there.
    "%has-form?" => fn has_form(_, program: Rc<Program>, index: usize) {
        Ok((index < program.script.forms.len() + usize::from(program.script.unreadable.is_some())).into())
    }

    /// Returns whether a later `(amb)` may ask the form at `index` for another solution.
    "%retried?" => fn is_retried(_, program: Rc<Program>, index: usize) { Ok(program.script.is_retried(index).into()) }

    /// Returns a pair of the form at `index`, as a procedure, and whether it defines anything.
    "%compile-form" => fn compile_form(vm, program: Rc<Program>, index: usize) {
        if let (None, Some(fault)) = (program.script.forms.get(index), &program.script.unreadable) {
            return Err(fault.clone());
        }
        let (thunk, defines) = program.form(vm, index)?;
        if vm.is_watched() {
            let (code, script) = (Vm::clauses(thunk)[0].get(), &program.script.forms[..]);
            vm.tell(Event::Form { code, script, index }, None, Frames::NONE);
        }
        Ok(vm.heap.cons(thunk, defines.into()))
    }
}
