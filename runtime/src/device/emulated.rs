//! A device made of the host's own memory and cores.

use super::{Device, Error, Result};

pub fn open() -> Result<Box<dyn Device>> {
    Err(Error::Other("this build has no emulated device".to_owned()))
}
