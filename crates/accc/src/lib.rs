//! An OpenACC compiler for C and Fortran.
