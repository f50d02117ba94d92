//! The OpenACC runtime that compiled programs link.

pub mod device;
