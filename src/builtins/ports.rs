//! Making, testing and closing ports, and finding the one that a builtin is to use.

use super::system::permit;
use crate::fault::{Fault, Result};
use crate::heap::{Bytes, Str, Value};
use crate::port::{Content, Input, InputPort, Output, OutputPort, Status};
use crate::vm::{Argument, Vm, arguments, builtins};
use std::rc::Rc;

/// The keys that `scheme/lib/ports.scm` gives the parameters of the current ports.
const CURRENT_INPUT: usize = 0;
const CURRENT_OUTPUT: usize = 1;

#[derive(Clone, Copy)]
pub struct AnyPort(Value);

arguments! {
    AnyPort, "a port", |vm, value| carries(vm, value, Content::Either).then_some(AnyPort(value));
    Rc<InputPort>, "an input port", |vm, value| vm.heap.as_external(value);
    Rc<OutputPort>, "an output port", |vm, value| vm.heap.as_external(value);
}

/// `port`, or else the current input port, if `content` can be read from it.
pub fn input(vm: &Vm, port: Option<Value>, content: Content) -> Result<Rc<InputPort>> {
    let value = port.or_else(|| vm.current_port(CURRENT_INPUT));
    let port = match value {
        Some(value) => Argument::check(vm, value)?,
        None => vm.world.ports.stdin().clone(),
    };
    let port = match &vm.world.ports.rehearsal {
        Some(rehearsal) if Rc::ptr_eq(&port, vm.world.ports.stdin()) => rehearsal.stdin.clone(),
        _ => port,
    };
    check_usable(&port.borrow().status, content, value)?;
    Ok(port)
}

/// `port`, or else the current output port, if `content` can be written to it.
pub fn output(vm: &Vm, port: Option<Value>, content: Content) -> Result<Rc<OutputPort>> {
    let value = port.or_else(|| vm.current_port(CURRENT_OUTPUT));
    let port = match value {
        Some(value) => Argument::check(vm, value)?,
        None => vm.world.ports.stdout().clone(),
    };
    check_usable(&port.borrow().status, content, value)?;
    match &vm.world.ports.rehearsal {
        Some(rehearsal) if port.borrow().contents().is_none() => Ok(rehearsal.sink.clone()),
        _ => Ok(port),
    }
}

#[inline(always)]
fn check_usable(status: &Status, content: Content, port: Option<Value>) -> Result<()> {
    match port {
        _ if !status.is_open => Err(closed(status)),
        Some(port) if !status.content.admits(content) => Err(Fault::wrong_type(
            if content == Content::Text { "a textual port" } else { "a binary port" },
            port,
        )),
        _ => Ok(()),
    }
}

#[cold]
fn closed(status: &Status) -> Fault {
    Fault::new(format!("the port {:?} is closed", status.name))
}

/// Whether `value` is a port that can carry `content`.
fn carries(vm: &Vm, value: Value, content: Content) -> bool {
    let input = vm.heap.as_external::<InputPort>(value).map(|port| port.borrow().status.content);
    let output =
        || vm.heap.as_external::<OutputPort>(value).map(|port| port.borrow().status.content);
    input.or_else(output).is_some_and(|carried| carried.admits(content))
}

pub fn open_file_for_input(vm: &mut Vm, path: Str, content: Content) -> Result<Value> {
    permit(vm, "files")?;
    let port = vm.world.ports.open_input(&path.text(), content)?;
    Ok(vm.heap.external(port))
}

fn open_file_for_output(vm: &mut Vm, path: Str, content: Content) -> Result<Value> {
    permit(vm, "files")?;
    let port = vm.world.ports.open_output(&path.text(), content)?;
    Ok(vm.heap.external(port))
}

/// What `convert` makes of all that was written to `port`, which keeps its `content` in memory.
fn contents(
    vm: &mut Vm,
    port: Value,
    content: Content,
    convert: fn(&mut Vm, &[u8]) -> Result<Value>,
) -> Result<Value> {
    let output = <Rc<OutputPort>>::check(vm, port)?;
    let output = output.borrow();
    match output.contents() {
        Some(bytes) if output.status.content == content => convert(vm, bytes),
        _ if content == Content::Text => Err(Fault::wrong_type("a string port", port)),
        _ => Err(Fault::wrong_type("a bytevector port", port)),
    }
}

builtins! {
    library = "(scheme base)";

    /// Tells whether `value` is a port.
    "port?" => fn is_port(vm, value: Value) {
        Ok(carries(vm, value, Content::Either).into())
    }

    /// Tells whether `value` is a port that carries characters.
    "textual-port?" => fn is_textual_port(vm, value: Value) {
        Ok(carries(vm, value, Content::Text).into())
    }

    /// Tells whether `value` is a port that carries bytes.
    "binary-port?" => fn is_binary_port(vm, value: Value) {
        Ok(carries(vm, value, Content::Binary).into())
    }

    /// Tells whether `value` is an input port.
    "input-port?" => fn is_input_port(vm, value: Value) {
        Ok(vm.heap.as_external::<InputPort>(value).is_some().into())
    }

    /// Tells whether `value` is an output port.
    "output-port?" => fn is_output_port(vm, value: Value) {
        Ok(vm.heap.as_external::<OutputPort>(value).is_some().into())
    }

    /// Tells whether `port` can still be read from.
    "input-port-open?" => fn is_input_port_open(vm, port: AnyPort) {
        let input = vm.heap.as_external::<InputPort>(port.0);
        Ok(input.is_some_and(|port| port.borrow().status.is_open).into())
    }

    /// Tells whether `port` can still be written to.
    "output-port-open?" => fn is_output_port_open(vm, port: AnyPort) {
        let output = vm.heap.as_external::<OutputPort>(port.0);
        Ok(output.is_some_and(|port| port.borrow().status.is_open).into())
    }

    /// Closes `port`, unless it is closed already.
    "close-port" => fn close_port(vm, port: AnyPort) {
        match vm.heap.as_external(port.0) {
            Some(input) => close_input_port(vm, input),
            None => close_output_port(vm, Argument::check(vm, port.0)?),
        }
    }

    /// Closes the input port `port`, unless it is closed already.
    "close-input-port" => fn close_input_port(_, port: Rc<InputPort>) {
        port.borrow_mut().close();
        Ok(Value::UNSPECIFIED)
    }

    /// Writes out what waits in `port`, and closes it, unless it is closed already.
    "close-output-port" => fn close_output_port(_, port: Rc<OutputPort>) {
        port.borrow_mut().close()?;
        Ok(Value::UNSPECIFIED)
    }

    /// Returns a port that reads the characters of `string`.
    "open-input-string" => fn open_input_string(vm, string: Str) {
        vm.heap.fit(string.chars().iter().map(|c| c.len_utf8()).sum())?;
        vm.heap.tick(string.chars().len() / 8)?;
        Ok(vm.heap.external(Rc::new(InputPort::new(Input::of_text(string.text())))))
    }

    /// Returns a port that reads the bytes of `bytevector`.
    "open-input-bytevector" => fn open_input_bytevector(vm, bytevector: Bytes) {
        vm.heap.fit(bytevector.bytes().len())?;
        vm.heap.tick(bytevector.bytes().len() / 8)?;
        Ok(vm.heap.external(Rc::new(InputPort::new(Input::of_bytes(bytevector.bytes().into())))))
    }

    /// Returns a port that gathers characters for `get-output-string`.
    "open-output-string" => fn open_output_string(vm) {
        Ok(vm.heap.external(Rc::new(OutputPort::new(Output::in_memory(Content::Text)))))
    }

    /// Returns a port that gathers bytes for `get-output-bytevector`.
    "open-output-bytevector" => fn open_output_bytevector(vm) {
        Ok(vm.heap.external(Rc::new(OutputPort::new(Output::in_memory(Content::Binary)))))
    }

    /// Returns all that has been written to the string port `port`.
    "get-output-string" => fn get_output_string(vm, port: Value) {
        contents(vm, port, Content::Text, |vm, bytes| Ok(vm.heap.string(&String::from_utf8_lossy(bytes))?))
    }

    /// Returns all that has been written to the bytevector port `port`.
    "get-output-bytevector" => fn get_output_bytevector(vm, port: Value) {
        contents(vm, port, Content::Binary, |vm, bytes| Ok(vm.heap.bytes(bytes)?))
    }

    /// Returns the standard input, output or error port, for the descriptor 0, 1 or 2.
    "%standard-port" => fn standard_port(vm, descriptor: usize) {
        Ok(match descriptor {
            0 => vm.heap.external(vm.world.ports.stdin().clone()),
            1 => vm.heap.external(vm.world.ports.stdout().clone()),
            _ => vm.heap.external(vm.world.ports.stderr().clone()),
        })
    }

    library = "(scheme file)";

    /// Returns a port that reads the text file at `path`: UTF-8, or UTF-16 with a byte-order mark.
    "open-input-file" => fn open_input_file(vm, path: Str) {
        open_file_for_input(vm, path, Content::Text)
    }

    /// Returns a port that reads the bytes of the file at `path`.
    "open-binary-input-file" => fn open_binary_input_file(vm, path: Str) {
        open_file_for_input(vm, path, Content::Binary)
    }

    /// Returns a port that writes text, as UTF-8, to a new or emptied file at `path`.
    "open-output-file" => fn open_output_file(vm, path: Str) {
        open_file_for_output(vm, path, Content::Text)
    }

    /// Returns a port that writes bytes to a new or emptied file at `path`.
    "open-binary-output-file" => fn open_binary_output_file(vm, path: Str) {
        open_file_for_output(vm, path, Content::Binary)
    }
}
