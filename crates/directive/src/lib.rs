//! OpenACC directives and clauses, for every language.
