//! Searching: the solutions that a script gives its host, and the alternatives that a host gives back.

use super::run::{evaluate, resume};
use super::{Context, Engine, ErrorKind, FromScheme, IntoScheme, Result, Value, function};
use std::marker::PhantomData;
use std::rc::Rc;

/// The lazy iterator of [`Engine::solutions`]. An error in the search ends it.
#[must_use = "nothing runs until a solution is asked for"]
pub struct Solutions<'engine, T> {
    engine: &'engine mut Engine,
    next: Option<Step>,
    item: PhantomData<fn() -> T>,
}

enum Step {
    Start(String),
    Retry,
    Resume,
}

impl Engine {
    /// Each value that the last form of `code` can have, found one at a time.
    ///
    /// ```
    /// let mut engine = ambit::Engine::new();
    /// let squares = engine.solutions::<u64>("(square (an-integer-starting-from 1))");
    /// assert_eq!(squares.take(3).collect::<Result<Vec<_>, _>>()?, [1, 4, 9]);
    /// # Ok::<(), ambit::Error>(())
    /// ```
    pub fn solutions<T: FromScheme>(&mut self, code: &str) -> Solutions<'_, T> {
        Solutions { engine: self, next: Some(Step::Start(code.into())), item: PhantomData }
    }
}

impl<T: FromScheme> Iterator for Solutions<'_, T> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        let step = self.next.take()?;
        let found = self.engine.metered(|vm| {
            vm.collecting(|vm| match step {
                Step::Start(code) => evaluate(vm, &code).map(Some),
                Step::Retry => vm.open_search().map(|open| vm.retry(&open)).transpose(),
                Step::Resume => resume(vm).map(Some),
            })
        });
        match found.transpose()? {
            Ok(value) => {
                self.next = Some(Step::Retry);
                Some(self.engine.convert(value))
            }
            Err(error) if error.kind() == ErrorKind::Exhausted => None,
            Err(error) => Some(Err(error)),
        }
    }
}

impl<T> Solutions<'_, T> {
    /// Lets a search that has reached the step limit go on where it stopped, and says if it can.
    pub fn resume(&mut self) -> bool {
        if self.next.is_none() && self.engine.vm.is_suspended() {
            self.next = Some(Step::Resume);
        }
        self.next.is_some()
    }
}

/// A function's result that is a choice, as `amb` is. The iterator is advanced once each time
/// that the search comes back, so it may be endless.
///
/// ```
/// use ambit::{Alternatives, Engine};
///
/// let mut engine = Engine::new();
/// engine.register_fn("a-multiple-of", |n: u64| Alternatives((1..).map(move |k| k * n)));
/// let first: u64 = engine.eval("(let ((n (a-multiple-of 7))) (require (> n 30)) n)")?;
/// assert_eq!(first, 35);
/// # Ok::<(), ambit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Alternatives<I>(pub I);

impl<I> IntoScheme for Alternatives<I>
where
    I: IntoIterator<Item: IntoScheme, IntoIter: Send + 'static>,
{
    fn into_scheme<'c>(self, context: &mut Context<'c>) -> Result<Value<'c>> {
        let mut items = self.0.into_iter();
        let next = function::native("%next", move |context, _| context.list(items.next()));
        let next = context.vm.heap.external(Rc::new(next));
        context.alternatives = Some(next);
        Ok(context.view(next))
    }
}
