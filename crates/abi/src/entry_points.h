/* The runtime's entry points. None returns on failure: it names the site and ends the program.
   On a target that shares the host's memory, the data and queue calls do nothing. */

/* Every object of an executable or library registers before any of them calls `start`. */
void accc_rt_register(accc_unit *unit);
void accc_rt_start(accc_unit *unit);

/* The one ACCC_TARGET_ bit that this process uses, and perhaps ACCC_HAS_HOST_REGIONS. */
unsigned accc_rt_target(const accc_site *site);

/* Bracket a compute construct's launches. `begin` sets each item's `device` and `allocation`. `end`
   reads no item, and on ACCC_QUEUE_SYNC returns once the work is done, except as below. */
void accc_rt_compute_begin(const accc_site *site, accc_item *items, unsigned count, long queue);
void accc_rt_compute_end(const accc_site *site, accc_item *items, unsigned count, long queue);

/* Nonzero if neighbouring compute constructs, with these items between them, may run as one: their
   data is present, and nothing watches each by itself. It then foretells `device` and `allocation`. */
int accc_rt_may_fuse(const accc_site *site, accc_item *items, unsigned count);

/* Bracket host code that cannot observe the device or the time. In between, a synchronous
   directive need wait only for what it brings to the host. They nest on each thread, and the
   outermost `end` waits. */
void accc_rt_defer_begin(void);
void accc_rt_defer_end(void);

/* A `data` construct. The runtime keeps a copy of the items, on a stack for each thread. */
void accc_rt_data_begin(const accc_site *site, accc_item *items, unsigned count, long queue);
void accc_rt_data_end(void);

void accc_rt_enter_data(const accc_site *site, accc_item *items, unsigned count, long queue);
/* Implicit items are `declare` data whose life ends: they leave every device. */
void accc_rt_exit_data(const accc_site *site, accc_item *items, unsigned count, long queue);
void accc_rt_update(const accc_site *site, accc_item *items, unsigned count, long queue);

/* Keeps static variables on every device, from its next use on. Each has a key, or zero, and
   a field that describes it. */
void accc_rt_declare(const accc_site *site, accc_item *items, unsigned count, const unsigned long *keys,
                     const accc_field *fields);

/* The device address of a table that gives, for each key, its variable's device address; or zero. */
long accc_rt_directory(void);
/* The same for the CPU, one key at a time. */
void *accc_rt_look_up(long key);
/* From now on, `accc_rt_directory` first calls this, which lists a Fortran file's variables. */
void accc_rt_add_publisher(void (*publisher)(void));

/* `host_data`: sets the `device` of items with ACCC_ACTION_FIND. One that is absent is an error,
   unless it is empty or has ACCC_FLAG_IF_PRESENT; then it gets its `base`. */
void accc_rt_use_device(const accc_site *site, accc_item *items, unsigned count, long queue);

/* Makes `queue` (the host, for ACCC_QUEUE_SYNC) wait for the listed queues; with none, for all. */
void accc_rt_wait(const accc_site *site, const long *queues, unsigned count, long queue);

/* The kernel to launch with these arguments: `kernel`, or a copy that has some sizes as constants.
   `work` counts the launch's short inner iterations. `history` is the runtime's own, and null at first. */
accc_kernel *accc_rt_specialise(accc_kernel *kernel, void **history, const accc_size *sizes, unsigned count,
                                const void *arguments, double work);

/* `arguments` are the kernel's parameters, laid out as a C struct that starts with an accc_header;
   they are copied at the call. It stands between `compute_begin` and `compute_end`. `traffic` is
   for a profile: the bytes that the kernel must read and write, or zero if they are not known.
   The result is the number of blocks launched, which NV_ACC_GANGLIMIT may lower. */
unsigned accc_rt_launch(accc_kernel *kernel, accc_geometry geometry, const void *arguments,
                        unsigned long bytes, unsigned long traffic, long queue);

/* Scratch device memory for the next launch on this queue: ACCC_WORKSPACE_HEADER bytes of zeros,
   then `bytes` more, aligned to 256. */
void *accc_rt_workspace(const accc_site *site, unsigned long bytes, long queue);

/* How many multiprocessors the device has. */
unsigned accc_rt_multiprocessors(const accc_site *site);

/* How many of the kernel's blocks of this size the device runs at once; zero if it cannot tell. */
unsigned accc_rt_resident_blocks(accc_kernel *kernel, unsigned threads);

/* Waits for the queue, then reads a scalar that the stub needs in order to go on. */
void accc_rt_fetch(const accc_site *site, const char *name, void *host, const void *device,
                   unsigned long bytes, long queue);

/* Comes before a region that may store to the integer or pointer at `host`. */
void accc_rt_will_store(const accc_site *site, const void *host, unsigned is_pointer);

/* The same, with ACCC_STORES_ bits, for anywhere in the array or record at `base`. It comes after
   the region's own fetches. */
void accc_rt_will_store_within(const accc_site *site, const void *base, unsigned stores);

/* If a region has done so since the last update, waits for the queue and reads the device's integer
   into `value`. `uses` has `count` pairs: the bases of two sections that are tested, or that of an
   implicit one and a null. A store that only may have reached the integer counts only if one of
   those is absent, or a pair lies in one mapping. */
void accc_rt_fetch_latest(const accc_site *site, const char *name, const void *host, void *value,
                          unsigned long bytes, const void *const *uses, unsigned count, long queue);

/* The same for a pointer, for which `value` gets the host's address of the device's target. Zero if
   that has none. */
int accc_rt_fetch_pointer(const accc_site *site, const char *name, const void *host, void *value, long queue);

/* Nonzero if two sections of host memory share no byte, on any target. With a null `second`:
   if no two rows that `first` reaches through pointers do. */
int accc_rt_disjoint(const accc_item *first, const accc_item *second);

/* Bracket a compute construct that runs on the CPU, for the profiling interface. */
void accc_rt_cpu_begin(const accc_site *site, long queue);
void accc_rt_cpu_end(void);

/* Straight after `compute_begin`: null, unless the host is to run this region on a copy of the
   device's data. `obstacle` is null, or says why it cannot. The launches follow, if they are wanted;
   then `begin`, the region's code for the CPU, `end`, and `compute_end`. */
const accc_hostrun *accc_rt_host_run_prepare(const accc_detour *detour, const accc_item *items,
                                             void *const *loose, const char *obstacle);
void accc_rt_host_run_begin(void);
void accc_rt_host_run_end(void);

/* Nonzero while the host repeats a region that the device has run. */
int accc_rt_host_run_is_repeat(void);

/* Ends the program with this error. */
void accc_rt_fail(const accc_site *site, const char *message);

/* A region that was to be compared runs on the CPU alone. */
void accc_rt_cannot_compare(void);

/* Bracket one that has the CPU as its device, with its items that have `capture` or `always`. */
void accc_rt_shared_begin(const accc_site *site, const accc_item *items, unsigned count);
void accc_rt_shared_end(const accc_site *site);

/* How many threads a region may use on the CPU; zero leaves it to OpenMP. */
unsigned accc_rt_cpu_threads(void);

/* Under -acc=check: a region reads this host scalar, in the order of `queue`. */
void accc_rt_check_value(const accc_site *site, const void *host, unsigned long bytes, long queue);
