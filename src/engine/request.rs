//! What a function can ask of the engine in place of giving a result: a call, or a wait.

use super::function::{self, panicked};
use super::{Context, Error, FromScheme, Handle, IntoScheme, Result, Value};
use crate::vm::{HostCall, Reply, Vm};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::task::Poll;

type Make = dyn for<'c> FnOnce(&mut Context<'c>) -> Result<Value<'c>> + Send;

/// A function's result that has the engine do something first: call a procedure, or wait.
///
/// The function has returned by then. So the procedure runs on the engine's own stack, where it may
/// use `call/cc`, `amb` and `raise`, and a script that waits holds no thread.
///
/// ```
/// use ambit::{Engine, Handle, Request};
///
/// let mut engine = Engine::new();
/// engine.register_fn("doubled", |f: Handle, n: i64| Request::call_then(&f, (n,), |m: i64| 2 * m));
/// let all: Vec<i64> = engine.eval("(all-solutions (doubled (lambda (n) (amb n (- n))) 4))")?;
/// assert_eq!(all, [8, -8]);
/// # Ok::<(), ambit::Error>(())
/// ```
#[must_use = "a request does nothing until a function returns it"]
pub struct Request(Box<Make>);

/// What a suspended run waits for.
pub(super) enum Awaited {
    /// The host's answer to this message.
    Answer(Handle),
    Future(Pending),
}

pub(super) type Pending = Pin<Box<dyn Future<Output = Request> + Send>>;

impl Request {
    fn new(
        make: impl for<'c> FnOnce(&mut Context<'c>) -> Result<Value<'c>> + Send + 'static,
    ) -> Request {
        Request(Box::new(make))
    }

    /// Just gives `result`, for a function that only sometimes has more to ask.
    pub fn value(result: impl IntoScheme + Send + 'static) -> Request {
        Request::new(|context| context.make(result))
    }

    /// Calls `procedure` on `args`, as [`Engine::call`](super::Engine::call) takes them. It is a
    /// tail call: its result is the function's.
    pub fn call(procedure: &Handle, args: impl IntoScheme + Send + 'static) -> Request {
        Request::calling(procedure, args, None)
    }

    /// Calls `procedure` on `args`, and then `next` on its result. What `next` returns is the
    /// function's result, and may be another request.
    ///
    /// A procedure may return never, or many times, so `next` is a `Fn`. These do not compile:
    ///
    /// ```compile_fail,E0507
    /// # use ambit::{Engine, Handle, Request};
    /// Engine::new().register_fn("used-up", |f: Handle, text: String| {
    ///     Request::call_then(&f, (), move |_: ()| text)
    /// });
    /// ```
    ///
    /// ```compile_fail,E0521
    /// # use ambit::{Engine, Handle, Request};
    /// Engine::new().register_fn("still-borrowed", |total: &u32, f: Handle| {
    ///     Request::call_then(&f, (), move |n: u32| total + n)
    /// });
    /// ```
    pub fn call_then<T: FromScheme, Out: IntoScheme>(
        procedure: &Handle,
        args: impl IntoScheme + Send + 'static,
        next: impl Fn(T) -> Out + Send + 'static,
    ) -> Request {
        Request::calling(procedure, args, Some(continuation(next)))
    }

    /// Calls `procedure` on each of `items`, as `map` does, and then `next` on all the results.
    pub fn map_then<T: FromScheme, Out: IntoScheme>(
        procedure: &Handle,
        items: Vec<impl IntoScheme + Send + 'static>,
        next: impl Fn(Vec<T>) -> Out + Send + 'static,
    ) -> Request {
        let args = (procedure.clone(), items);
        Request::new(|context| {
            let procedure = context.vm.library("map").map_err(Error::plain)?;
            let (args, then) = (context.make(args)?, Some(continuation(next)));
            context.stand_in_for_call(context.view(procedure), args, then)
        })
    }

    fn calling(
        procedure: &Handle,
        args: impl IntoScheme + Send + 'static,
        then: Option<Box<HostCall>>,
    ) -> Request {
        let procedure = procedure.clone();
        Request::new(|context| {
            let (procedure, args) = (context.make(procedure)?, context.arguments(args)?);
            context.stand_in_for_call(procedure, args, then)
        })
    }

    /// Suspends the [`Task`](super::Task) that called the function, and gives the host `message`.
    /// The function's result is what the host [answers](super::Task::answer).
    pub fn suspend(message: impl IntoScheme + Send + 'static) -> Request {
        Request::new(|context| {
            let message = context.make(message)?;
            let message = Handle::new(context.vm, context.plain(message)?);
            Ok(context.stand_in(Reply::Suspend(Box::new(Awaited::Answer(message)))))
        })
    }

    /// Suspends the run until `future` is ready. Its output is the function's result, and may be
    /// another request. The run must be a task, or async.
    pub fn wait(future: impl Future<Output: IntoScheme + Send> + Send + 'static) -> Request {
        let future: Pending = Box::pin(async {
            let mut future = pin!(future);
            let poll = |waker: &mut std::task::Context| {
                catch_unwind(AssertUnwindSafe(|| future.as_mut().poll(waker).map(Ok)))
                    .unwrap_or_else(|payload| Poll::Ready(Err(Error::plain(panicked(&*payload)))))
            };
            Request::value(std::future::poll_fn(poll).await)
        });
        Request::new(|context| {
            Ok(context.stand_in(Reply::Suspend(Box::new(Awaited::Future(future)))))
        })
    }
}

fn continuation<T: FromScheme, Out: IntoScheme>(
    next: impl Fn(T) -> Out + Send + 'static,
) -> Box<HostCall> {
    Box::new(move |vm: &mut Vm, args: &[_]| {
        function::call(vm, args, &mut |context, args| {
            next(context.get(args[0])?).into_scheme(context)
        })
    })
}

impl<'c> Context<'c> {
    fn stand_in_for_call(
        &mut self,
        procedure: Value<'c>,
        args: Value<'c>,
        then: Option<Box<HostCall>>,
    ) -> Result<Value<'c>> {
        let (procedure, args) = (procedure.raw, self.plain(args)?);
        Ok(self.stand_in(Reply::Call { procedure, args, then }))
    }
}

impl IntoScheme for Request {
    fn into_scheme<'c>(self, context: &mut Context<'c>) -> Result<Value<'c>> {
        (self.0)(context)
    }
}

impl std::fmt::Debug for Request {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Request").finish_non_exhaustive()
    }
}
