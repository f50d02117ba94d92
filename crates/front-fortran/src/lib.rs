//! The Fortran front end.
