//! The REPL's comma commands.

use super::repl::Repl;
use crate::fault::{Cause, Fault, Result};

pub struct Command {
    pub name: &'static str,
    /// What must follow the name, such as `EXPR`. In brackets, it may be left out.
    pub usage: &'static str,
    pub help: &'static str,
    /// It gets the text after the name.
    run: fn(&mut Repl, &str) -> Result<()>,
}

macro_rules! commands {
    ($($name:literal, $usage:literal, $help:literal => $run:expr;)*) => {
        &[$(Command { name: $name, usage: $usage, help: $help, run: $run }),*]
    };
}

pub static COMMANDS: &[Command] = commands! {
    "help", "", "List these commands" => help;
    "quit", "", "Leave, as Ctrl-D does" => |_, _| Err(Fault::of(Cause::Exit(0), ""));
};

/// Carries out `line`, which is a command without its comma.
pub fn obey(repl: &mut Repl, line: &str) -> Result<()> {
    let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let command = COMMANDS.iter().find(|command| command.name == name).ok_or_else(|| {
        Fault::new(format!("there is no command ,{name}")).help(",help lists the commands")
    })?;
    (command.run)(repl, argument.trim())
}

fn help(repl: &mut Repl, _: &str) -> Result<()> {
    COMMANDS.iter().try_for_each(|Command { name, usage, help, .. }| {
        repl.say(&format!("{:18}{help}", format!(",{name} {usage}")))
    })
}
