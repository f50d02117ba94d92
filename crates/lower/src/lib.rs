//! Maps analysed regions onto GPU threads and CPU cores.
