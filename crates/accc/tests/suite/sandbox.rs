//! A folder for one test, and the programs run in it.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use libtest_mimic::Failed;
use tempfile::{NamedTempFile, TempDir};
use wait_timeout::ChildExt;

pub type Outcome<T = ()> = Result<T, Failed>;

/// Only a hang should reach it.
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// The repository, which a prebuilt suite is told at run time.
pub fn root() -> PathBuf {
    let built_in = || {
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .ancestors()
            .nth(2)
            .unwrap()
            .to_owned()
    };
    env::var_os("ACCC_TEST_ROOT").map_or_else(built_in, PathBuf::from)
}

/// `accc`, `accfc` or `accxx`.
pub fn driver(name: &str) -> PathBuf {
    match env::var_os("ACCC_PREBUILT") {
        Some(folder) => Path::new(&folder).join(name),
        None => Path::new(env!("CARGO_BIN_EXE_accc")).with_file_name(name),
    }
}

/// Whether this machine can run what is built for a target.
pub fn can_run(target: &str) -> bool {
    target != "gpu" || env::var_os("ACCC_TEST_GPU").is_some()
}

pub fn require(holds: bool, complaint: impl FnOnce() -> String) -> Outcome {
    if holds {
        Ok(())
    } else {
        Err(complaint().into())
    }
}

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Outcome<Self> {
        Ok(Self(tempfile::tempdir()?))
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, text: impl AsRef<[u8]>) -> Outcome {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap())?;
        Ok(fs::write(path, text)?)
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Outcome<String> {
        Ok(String::from_utf8_lossy(&fs::read(self.path(name))?).into_owned())
    }

    pub fn lacks(&self, name: &str) -> Outcome {
        require(!self.path(name).exists(), || {
            format!("{name} was left behind")
        })
    }

    /// A program that starts in the folder, with none of the caller's OpenACC settings.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("ACC_") || text.contains("_ACC_") {
                command.env_remove(&name);
            }
        }
        // Tests share the cores, so an idle thread must not spin.
        command.env("OMP_WAIT_POLICY", "passive").env("LC_ALL", "C");
        command
    }

    /// A line such as `accc -c a.c` or `./a.out`, split at spaces.
    pub fn line(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = self.command(match words.next().unwrap() {
            name @ ("accc" | "accfc" | "accxx") => driver(name),
            name if name.contains('/') => self.path(name),
            name => name.into(),
        });
        command.args(words);
        command
    }

    /// `./program`, made to use one of its targets.
    pub fn program_on(&self, target: &str) -> Command {
        let mut command = self.line("./program");
        command.env("ACC_DEVICE_TYPE", target);
        command
    }

    pub fn run(&self, line: &str) -> Outcome<Finished> {
        self.line(line).finish()
    }
}

pub trait Finish {
    /// Runs to the end, within the time limit.
    fn finish(&mut self) -> Outcome<Finished>;
}

impl Finish for Command {
    fn finish(&mut self) -> Outcome<Finished> {
        let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
        self.stdin(Stdio::null())
            .stdout(File::create(&stdout)?)
            .stderr(File::create(&stderr)?);
        let mut child = self
            .spawn()
            .map_err(|reason| format!("{self:?}: {reason}"))?;
        let Some(status) = child.wait_timeout(TIME_LIMIT)? else {
            child.kill()?;
            child.wait()?;
            return Err(format!("{self:?} ran for more than {TIME_LIMIT:?}").into());
        };
        let text = |file| fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Finished {
            command: format!("{self:?}"),
            status,
            stdout: text(&stdout)?,
            stderr: text(&stderr)?,
        })
    }
}

pub struct Finished {
    command: String,
    status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn expect(self, holds: impl FnOnce(&Self) -> bool, what: &str) -> Outcome<Self> {
        require(holds(&self), || {
            let Self {
                command,
                status,
                stdout,
                stderr,
            } = &self;
            format!("expected {what}\n{command}\n{status}\n{stdout}{stderr}")
        })?;
        Ok(self)
    }

    pub fn succeeds(self) -> Outcome<Self> {
        self.expect(|run| run.status.success(), "success")
    }

    pub fn succeeds_quietly(self) -> Outcome<Self> {
        self.succeeds()?
            .expect(|run| run.stderr.is_empty(), "nothing on stderr")
    }

    pub fn fails(self) -> Outcome<Self> {
        self.expect(|run| !run.status.success(), "failure")
    }

    /// An orderly refusal by the compiler: no crash and no internal error.
    pub fn refuses(self) -> Outcome<Self> {
        self.expect(|run| run.status.code() == Some(1), "exit status 1")?
            .never_says("internal error")
    }

    pub fn says(self, text: &str) -> Outcome<Self> {
        self.expect(
            |run| run.stderr.contains(text),
            &format!("`{text}` on stderr"),
        )
    }

    pub fn says_in_one_line(self, text: &str) -> Outcome<Self> {
        self.says(text)?
            .expect(|run| run.stderr.lines().count() == 1, "one line on stderr")
    }

    pub fn never_says(self, text: &str) -> Outcome<Self> {
        self.expect(
            |run| !run.stderr.contains(text),
            &format!("no `{text}` on stderr"),
        )
    }

    pub fn prints(self, text: &str) -> Outcome<Self> {
        self.expect(
            |run| run.stdout.contains(text),
            &format!("`{text}` on stdout"),
        )
    }
}
