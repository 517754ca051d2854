//! `--mark`: marks students' files against a sheet, on all cores, and writes the table as CSV.

use super::submission::{Marks, Sheet, total};
use super::terminal::Terminal;
use crate::fault::{Cause, Fault, Result};
use crate::heap::Limit;
use crate::port::failure;
use crate::session::lesson::Lesson;
use crate::session::read_named;
use crate::vm::Vm;
use indicatif::{ProgressBar, ProgressStyle};
use std::collections::HashSet;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Marking {
    pub sheet: PathBuf,
    pub files: Vec<PathBuf>,
    pub feedback: Option<PathBuf>,
    /// For the unseen inputs, which are the same for every student.
    pub seed: u64,
}

pub fn mark(vm: &mut Vm, terminal: &Terminal, marking: &Marking) -> Result<()> {
    let Marking { files, feedback, .. } = marking;
    let lesson = Lesson::parse(&read_named(vm, &marking.sheet)?)?;
    let sheet = Sheet::new(vm, &lesson, marking.seed)?;
    if let Some(folder) = feedback {
        std::fs::create_dir_all(folder)
            .map_err(|it| failure("make", &folder.to_string_lossy(), &it))?;
    }
    let all = mark_all(vm, &sheet, files)?;

    let names = lesson.exercises().map(|(_, exercise)| text_cell(&exercise.name));
    let mut table = format!("file,{},total\n", names.collect::<Vec<_>>().join(","));
    for (file, marks) in files.iter().zip(&all) {
        let cells: String = marks.points.iter().map(|points| format!(",{points}")).collect();
        table +=
            &format!("{}{cells},{}\n", text_cell(&file.to_string_lossy()), total(&marks.points));
    }
    terminal.write(vm, &table)?;

    let unread = all.iter().filter_map(|marks| marks.unread.as_ref());
    let unread =
        unread.inspect(|message| _ = writeln!(super::streams::stderr(), "{message}")).count();
    if let Some(folder) = feedback {
        for (name, marks) in feedback_names(files).iter().zip(&all) {
            let path = folder.join(name);
            std::fs::write(&path, &marks.feedback)
                .map_err(|it| failure("write", &path.to_string_lossy(), &it))?;
        }
    }
    if unread == 0 { Ok(()) } else { Err(Fault::of(Cause::Exit(1), "")) }
}

/// Ctrl-C stops it once the files that are under way are done.
fn mark_all(vm: &Vm, sheet: &Sheet, files: &[PathBuf]) -> Result<Vec<Marks>> {
    let style = ProgressStyle::with_template("marking {wide_bar} {pos}/{len}, {eta} left");
    let bar = ProgressBar::new(files.len() as u64).with_style(style.expect("it is well formed"));
    let (next, interrupt) = (AtomicUsize::new(0), &*vm.heap.meter.interrupt);
    let all: Vec<_> = files.iter().map(|_| OnceLock::new()).collect();
    let work = || {
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && index < files.len()
            && !interrupt.load(Ordering::Relaxed)
        {
            all[index].get_or_init(|| sheet.mark(&files[index]));
            bar.inc(1);
        }
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| (0..cores.min(files.len())).for_each(|_| _ = scope.spawn(work)));
    bar.finish_and_clear();
    all.into_iter().map(|marks| marks.into_inner().ok_or(Limit::Interrupt.into())).collect()
}

/// A cell that a spreadsheet takes as text. An apostrophe keeps it from being a formula, and quotes
/// from being split at a separator of any locale.
fn text_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let guard = if is_formula || text.starts_with(char::is_control) { "'" } else { "" };
    match text.contains([',', ';', '\t', '"', '\n', '\r']) {
        true => format!("\"{guard}{}\"", text.replace('"', "\"\"")),
        false => format!("{guard}{text}"),
    }
}

/// A name of its own for each file: its path below the folder that holds them all.
fn feedback_names(files: &[PathBuf]) -> Vec<String> {
    let holds_all = |folder: &&Path| files.iter().all(|file| file.starts_with(folder));
    let folder = files[0].ancestors().skip(1).find(holds_all).unwrap_or(Path::new(""));
    let mut taken = HashSet::new();
    let name = |file: &PathBuf| {
        let parts = file.strip_prefix(folder).unwrap_or(file).components();
        let parts = parts.filter(|part| matches!(part, Component::Normal(_)));
        let mut name = Vec::from_iter(parts.map(|it| it.as_os_str().to_string_lossy())).join("-");
        while !taken.insert(name.to_lowercase()) {
            name.push('_');
        }
        name + ".txt"
    };
    files.iter().map(name).collect()
}
