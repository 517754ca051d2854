//! The files that code imports or includes: where they are looked for, and reading them.

use super::library::name_parts;
use super::script::read_forms;
use crate::expand::{Expander, Syntax, malformed, operands};
use crate::fault::{Cause, Fault, Result};
use crate::platform;
use std::path::{Path, PathBuf};

const MAX_INCLUDES: usize = 200;

fn file_of(form: &Syntax) -> Option<&Path> {
    form.span.as_ref()?.source.path.as_deref()
}

/// The folder in which the file `a/b.sld`, which holds the library `name`, is `(a b)`.
pub fn root_of_library(name: &Syntax) -> Option<PathBuf> {
    let (parts, file) = (name_parts(name).ok()?, file_of(name)?);
    let mut spellings = [file.to_path_buf(), platform::identity(file)].into_iter();
    let file = spellings.find(|it| it.with_extension("").ends_with(parts.join("/")))?;
    file.ancestors().nth(parts.len()).map(Path::to_path_buf)
}

impl Expander<'_> {
    /// The folder of the file that `form` is in, and that of the file that it is a link to. Code that
    /// is in no file, as from `eval`, has those of the programs so far, and then the current one.
    pub fn folders_of(&self, form: &Syntax) -> Vec<PathBuf> {
        let (own, programs) = (file_of(form), self.names.program_files.borrow());
        let files = own.map_or(programs.iter().map(PathBuf::as_path).collect(), |it| vec![it]);
        let files = files.into_iter().flat_map(|it| [it.to_path_buf(), platform::identity(it)]);
        let folders = files.filter_map(|it| it.parent().map(Path::to_path_buf));
        folders.chain(own.is_none().then(PathBuf::new)).collect()
    }

    pub fn file_beside(&self, form: &Syntax, name: &str) -> Option<PathBuf> {
        let folders = if self.host.is_sandboxed() { Vec::new() } else { self.folders_of(form) };
        folders.iter().map(|folder| folder.join(name)).find(|path| platform::is_file(path))
    }

    /// Notes the file of a program's `form`, for `folders_of`.
    pub fn note_file(&self, form: &Syntax) {
        let mut files = self.names.program_files.borrow_mut();
        let is_new = |file: &&Path| !files.iter().any(|it| it.as_os_str() == file.as_os_str());
        if let Some(file) = file_of(form).filter(is_new) {
            files.push(file.to_path_buf());
        }
    }

    /// Does `work`, whose imports look in `roots` too.
    pub fn with_roots<T>(
        &mut self,
        roots: impl IntoIterator<Item = PathBuf>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.names.import_roots.borrow().len();
        self.names.import_roots.borrow_mut().extend(roots);
        let result = work(self);
        self.names.import_roots.borrow_mut().truncate(outer);
        result
    }

    pub fn library_file(&mut self, name: &Syntax) -> Result<Option<PathBuf>> {
        let parts = name_parts(name)?;
        if self.host.is_sandboxed() {
            return Ok(None);
        }
        // From `a/b.sld`, the library `(a c)` is found beside the folder `a`.
        let mut folders = self.names.import_roots.borrow().clone();
        folders.extend(self.folders_of(name));
        folders.extend(self.names.search_path.borrow().iter().cloned());
        let files = ["/", "."].map(|separator| parts.join(separator) + ".sld");
        Ok(folders
            .iter()
            .flat_map(|folder| files.iter().map(|file| folder.join(file)))
            .find(|path| platform::is_file(path)))
    }

    /// Does `work`, to the end of which any `include` that it makes counts as open.
    pub fn including<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.includes;
        let result = work(self);
        self.includes = outer;
        result
    }

    pub fn include(&mut self, form: &Syntax, fold_case: bool) -> Result<Vec<Syntax>> {
        let mut forms = Vec::new();
        for file in operands(form)? {
            let name = file.string().ok_or_else(|| malformed(file))?;
            let path = self.file_beside(file, &name).unwrap_or_else(|| name.into());
            if self.includes >= MAX_INCLUDES {
                let message = format!("the limit of {MAX_INCLUDES} nested includes was reached");
                return Err(Fault::of(Cause::TooLarge, message)
                    .at(file.span.clone())
                    .help("does this file include itself?"));
            }
            self.read_file(&path, fold_case, &mut forms)
                .map_err(|fault| fault.at(file.span.clone()))?;
        }
        self.includes += 1;
        Ok(forms)
    }

    pub fn read_file(
        &mut self,
        path: &Path,
        fold_case: bool,
        forms: &mut Vec<Syntax>,
    ) -> Result<()> {
        let source = self.host.read_source(path)?;
        self.spend(source.text.len())?;

        let fold_case = fold_case || self.names.interaction.folds_case.get();
        read_forms(self.host.heap(), source, fold_case, forms)
    }
}
