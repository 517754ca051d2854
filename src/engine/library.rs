//! Registering a library.

use super::function::{native, typed};
use super::{Context, Engine, Function, Result, Value};
use crate::expand::{HostLibrary, Member};
use crate::vm::HostFunction;
use std::rc::Rc;

/// Rust functions and Scheme definitions that scripts can `import`.
///
/// Its Scheme is not read until a script uses the library. A name that starts with `%` is not
/// exported. The REPL's help shows each `doc`.
///
/// ```
/// use ambit::{Engine, Library};
///
/// let library = Library::new("(shop prices)")
///     .function("(with-tax cents)", "Adds the tax.", |cents: u32| u64::from(cents) * 6 / 5)
///     .source("(define (total prices) (apply + (map with-tax prices)))")
///     .export("total", "Returns the sum of `prices`, with tax.");
/// let mut engine = Engine::new();
/// engine.register_library(library);
/// assert_eq!(engine.eval::<u32>("(import (shop prices)) (total '(100 50))")?, 180);
/// # Ok::<(), ambit::Error>(())
/// ```
#[must_use]
pub struct Library {
    name: String,
    is_visible: bool,
    source: String,
    /// Each with its name and its doc.
    members: Vec<(String, String, Option<HostFunction>)>,
}

impl Library {
    /// An empty library, named as `import` will name it.
    pub fn new(name: &str) -> Library {
        let words: Vec<_> = name.split(['(', ')']).flat_map(str::split_whitespace).collect();
        let name = format!("({})", words.join(" "));
        Library { name, is_visible: false, source: String::new(), members: Vec::new() }
    }

    /// Lets scripts use its names without an import, where they mean nothing else yet. A script
    /// may still redefine them.
    pub fn visible(self) -> Library {
        Library { is_visible: true, ..self }
    }

    /// Adds a function, as [`Engine::register_fn`] takes one.
    pub fn function<Shape>(self, name: &str, doc: &str, function: impl Function<Shape>) -> Library {
        self.with(doc, typed(name, function))
    }

    /// Adds a function, as [`Engine::register_native`] takes one.
    pub fn native<F>(self, signature: &str, doc: &str, function: F) -> Library
    where
        F: for<'c> FnMut(&mut Context<'c>, &[Value<'c>]) -> Result<Value<'c>> + Send + 'static,
    {
        self.with(doc, native(signature, function))
    }

    /// Adds Scheme forms, which see the built-in names and this library's functions. An error
    /// inside them points at the script's call.
    pub fn source(mut self, code: &str) -> Library {
        self.source.extend([code, "\n"]);
        self
    }

    /// Exports a variable or a macro that the source defines.
    pub fn export(mut self, name: &str, doc: &str) -> Library {
        self.members.push((name.into(), doc.into(), None));
        self
    }

    fn with(mut self, doc: &str, function: HostFunction) -> Library {
        self.members.push((function.name.clone(), doc.into(), Some(function)));
        self
    }
}

impl Engine {
    /// Adds `library`, in place of any other of its name for the imports that follow.
    pub fn register_library(&mut self, library: Library) -> &mut Self {
        let Library { name, is_visible, source, members } = library;
        let members = members.into_iter().map(|(name, doc, function)| Member {
            name,
            doc,
            function: function.map(|function| Rc::new(function) as _),
        });
        let members = members.collect();
        self.vm.names.add_library(HostLibrary { name, is_visible, source, members });
        self
    }
}
