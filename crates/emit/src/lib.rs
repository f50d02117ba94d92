//! Prints CUDA kernels, multicore C and launch stubs.
