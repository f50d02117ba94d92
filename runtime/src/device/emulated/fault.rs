//! The ways in which an emulated kernel fails.

use std::fmt;

#[derive(Debug)]
pub enum Fault {
    /// An address outside the device's memory.
    HostAddress(usize),
    /// An address in the device's memory that no allocation holds.
    Unallocated(usize),
    Signal {
        signal: i32,
        address: usize,
    },
    Deadlock,
    Other(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::HostAddress(address) => {
                write!(out, "illegal address {address:#x}: it is not device memory")
            }
            Self::Unallocated(address) => write!(
                out,
                "illegal address {address:#x}: it is outside every device allocation"
            ),
            Self::Signal {
                signal: libc::SIGFPE,
                ..
            } => out.write_str("an integer division by zero, or one that overflows"),
            Self::Signal {
                signal: libc::SIGILL,
                ..
            } => out.write_str("illegal instruction"),
            Self::Signal { address, .. } => {
                write!(out, "illegal address {address:#x}, or a stack overflow")
            }
            Self::Deadlock => {
                out.write_str("deadlock: a thread waits at a barrier that others never reach")
            }
            Self::Other(message) => out.write_str(message),
        }
    }
}
