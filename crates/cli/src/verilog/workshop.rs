//! A temporary folder with copies of a design's files, and Yosys at work on them.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::stored;

const MOST_BYTES: u64 = 1 << 30;
const MOST_FILES: usize = 10_000;
const COPY: &str = "source-";
const INCLUDE: &str = "`include";
/// Yosys takes a stray byte above ASCII for the end of the file. So an empty module of this name, and a
/// number, closes each source, and shows that it was read to its end.
const END: &str = "blindgate$end";

const NO_YOSYS: &str = "Verilog needs Yosys, and `yosys` is not on the PATH; install it with `apt install yosys` or `brew install yosys`, or from https://github.com/YosysHQ/yosys";

pub struct Workshop {
    folder: TempDir,
    /// Each file as the user would name it, and its true path. Those that others include come last.
    files: Vec<(PathBuf, PathBuf)>,
    sources: usize,
}

impl Workshop {
    pub fn new(sources: &[&Path]) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        // The design may be private.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("blindgate-").tempdir_in(std::path::absolute(env::temp_dir())?);
        let folder = folder.context("cannot make a temporary folder for Yosys")?;
        let mut workshop = Self { folder, files: Vec::new(), sources: 0 };
        sources.iter().try_for_each(|path| workshop.number(path).map(drop))?;
        workshop.sources = workshop.files.len();
        let mut next = 0;
        while let Some((path, _)) = workshop.files.get(next).cloned() {
            // Decoding drops a byte-order mark, after which Yosys would find no module.
            let mut text =
                workshop.with_includes_copied(&stored::read_text(&path, MOST_BYTES)?, &path)?;
            if next < workshop.sources {
                // The guard is for a source that another includes.
                text += &format!(
                    "\n`ifndef BLINDGATE_END_{next}\n`define BLINDGATE_END_{next}\nmodule {END}{next}; endmodule\n`endif\n"
                );
            }
            workshop.add(&copy_name(next), &text)?;
            next += 1;
        }
        Ok(workshop)
    }

    pub fn circuit(&self) -> &Path {
        &self.files[0].0
    }

    /// Writes a file, and gives its path in quotes.
    pub fn add(&self, name: &str, text: &str) -> Result<String> {
        fs::write(self.folder.path().join(name), text)
            .context("cannot write a temporary file for Yosys")?;
        Ok(format!("\"{}\"", self.path_of(name)))
    }

    fn path_of(&self, name: &str) -> String {
        self.folder.path().join(name).to_string_lossy().into_owned()
    }

    /// The number of a file's copy.
    fn number(&mut self, path: &Path) -> Result<usize> {
        let real = path.canonicalize().with_context(|| format!("cannot read {path:?}"))?;
        if let Some(known) = self.files.iter().position(|(_, other)| *other == real) {
            return Ok(known);
        }
        ensure!(self.files.len() < MOST_FILES, "the design passes the limit of {MOST_FILES} files");
        self.files.push((path.to_owned(), real));
        Ok(self.files.len() - 1)
    }

    /// Points each include at a copy. Yosys reports a file that is missing, unless the line is switched off.
    fn with_includes_copied(&mut self, text: &str, path: &Path) -> Result<String> {
        let mut parts = text.split(INCLUDE);
        let mut changed = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let named = part
                .trim_start_matches([' ', '\t'])
                .strip_prefix('"')
                .and_then(|rest| rest.split_once('"'));
            let found = named.and_then(|(name, rest)| {
                let folders = [path.parent(), self.circuit().parent(), Some(Path::new(""))];
                Some((
                    folders
                        .into_iter()
                        .flatten()
                        .map(|folder| folder.join(name))
                        .find(|file| file.is_file())?,
                    rest,
                ))
            });
            changed += INCLUDE;
            match found {
                Some((file, rest)) => {
                    let copy = copy_name(self.number(&file)?);
                    changed += &format!(" \"{}\"{rest}", self.path_of(&copy));
                }
                None => changed += part,
            }
        }
        Ok(changed)
    }

    /// The modules that are not ours, if every source was read to its end.
    pub fn users_modules<'a>(&self, mut names: Vec<&'a str>) -> Result<Vec<&'a str>> {
        for (number, (path, _)) in self.files[..self.sources].iter().enumerate() {
            ensure!(
                names.contains(&&*format!("{END}{number}")),
                "Yosys stopped before the end of {path:?}; look for an open comment or `ifdef, or a character outside ASCII that is not in a comment"
            );
        }
        names.retain(|name| !name.starts_with(END));
        Ok(names)
    }

    /// Reads the sources with these options and runs the script. Gives the design as JSON, and the warnings.
    pub fn yosys(&self, options: &str, script: &str) -> Result<(Vec<u8>, Vec<String>)> {
        let read = |number: usize, path: &Path| {
            let system = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("sv"));
            let dialect = if system { "-sv" } else { "" };
            format!(
                "read_verilog -noblackbox {dialect} {options} \"{}\"\n",
                self.path_of(&copy_name(number))
            )
        };
        // The circuit comes last, after the packages and macros that it may use.
        let order = (1..self.sources).chain([0]);
        let reads: String = order.map(|number| read(number, &self.files[number].0)).collect();
        let json = self.path_of("design.json");
        self.add("script.ys", &format!("{reads}{script}\nwrite_json \"{json}\"\n"))?;

        let mut yosys = Command::new("yosys");
        yosys
            .args(["-q", "-W", "^Latch inferred", "-s", &self.path_of("script.ys")])
            .stdin(Stdio::null());
        // `$readmemh` looks in the current folder.
        yosys.current_dir(std::path::absolute(self.circuit())?.parent().unwrap_or(Path::new(".")));
        let output = match yosys.output() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => bail!(NO_YOSYS),
            output => output.context("cannot run yosys")?,
        };
        let mut messages = self.messages(&String::from_utf8_lossy(&output.stderr));
        if !output.status.success() {
            // A failed check names its causes in the warnings before it.
            let last = messages.pop().unwrap_or_else(|| output.status.to_string());
            messages.truncate(super::MOST_WARNINGS);
            messages.push(last);
            bail!("Yosys cannot synthesise {:?}: {}", self.circuit(), messages.join(" "));
        }
        Ok((fs::read(json).context("cannot read what Yosys wrote")?, messages))
    }

    /// One line for each warning or error.
    fn messages(&self, log: &str) -> Vec<String> {
        let mut messages = Vec::<String>::new();
        for line in log.lines().filter(|line| !line.trim().is_empty() && !line.contains("-W regex"))
        {
            let text =
                self.with_users_names(line.trim()).replace("Warning: ", "").replace("ERROR: ", "");
            match messages.last_mut().filter(|_| line.starts_with(' ')) {
                Some(last) => *last += &format!(" {text}"),
                None => messages.push(text),
            }
        }
        messages
    }

    fn with_users_names(&self, line: &str) -> String {
        let line = line.replace(&format!("{}:0", self.path_of("wrapper.v")), "--param");
        let stem = self.path_of(COPY);
        let mut parts = line.split(&stem);
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let copy = part.split_once(".v").and_then(|(number, rest)| {
                Some(format!(
                    "{}{rest}",
                    self.files.get(number.parse::<usize>().ok()?)?.0.display()
                ))
            });
            text += copy.as_deref().unwrap_or(part);
        }
        text
    }
}

fn copy_name(number: usize) -> String {
    format!("{COPY}{number}.v")
}
