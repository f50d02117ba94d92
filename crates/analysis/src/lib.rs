//! Dependences, scalar roles and implicit data.
