//! The OpenACC runtime that compiled programs link.
