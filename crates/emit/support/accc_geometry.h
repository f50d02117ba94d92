/* Chooses a launch's grid from trip counts, where a negative count means that it is not known. */
#pragma once

#include "accc_bricks.h"

enum {
    ACCC_BLOCK = 256,
    ACCC_WARP = 32,
    /* As in accc_contraction.cuh. */
    ACCC_TILE_THREADS = 128,
    /* Blocks of ACCC_BLOCK threads that fill one multiprocessor. */
    ACCC_RESIDENT = 8,
    /* Enough waves of blocks that the last, partial one hardly counts. */
    ACCC_WAVES = 4,
    /* With more shared memory than this for each thread, fewer are resident. */
    ACCC_ROOM_FOR_THREAD = 112,
    /* The driver takes this much more for each block. */
    ACCC_ROOM_FOR_BLOCK = 1024,
    /* What accc_grid_reduce needs for each block and result. */
    ACCC_PARTIAL_BYTES = 32,
};

/* Private arrays may take this much before the launch gets fewer threads. */
#define ACCC_SCRATCH_BUDGET (1l << 30)

unsigned long accc_acc_get_memory(void), accc_acc_get_free_memory(void);

/* Storage for one local, for each thread or each team. */
typedef struct {
    long bytes;
    int per_team;
    char *base;
} accc_scratch;

static inline long accc_divide_up(long count, long size) { return (count + size - 1) / size; }

static inline long accc_power_of_two(long at_least, long at_most)
{
    long power = 1;
    while (power < at_least && power < at_most)
        power *= 2;
    return power;
}

/* Blocks that end by combining what they found should be few; `waves` then says how many times
   over they may fill the card. It is zero otherwise. */
static inline unsigned accc_blocks(long wanted, long multiprocessors, int waves)
{
    long enough = multiprocessors * ACCC_RESIDENT * (waves ? waves : ACCC_WAVES);
    if (wanted < 0 || (waves && wanted > enough))
        return enough;
    return accc_max(1l, accc_min(wanted, 0x7fffffffl));
}

static inline accc_geometry accc_for_threads(const accc_site *site, long iterations, int per_thread,
                                             int waves)
{
    long multiprocessors = accc_rt_multiprocessors(site), lanes = ACCC_BLOCK;
    if (iterations < 0)
        return (accc_geometry){accc_blocks(-1, multiprocessors, waves), lanes, 1};
    /* A few long iterations run best on as many multiprocessors as they can reach. */
    if (per_thread == 1)
        while (lanes > ACCC_WARP && iterations < lanes * multiprocessors * 2)
            lanes /= 2;
    /* Several iterations a thread pay once the card is full, and sooner where blocks must combine. */
    long resident = multiprocessors * ACCC_RESIDENT * ACCC_BLOCK;
    if (iterations <= (waves ? resident / 4 : resident * 2))
        per_thread = 1;
    long blocks = accc_divide_up(iterations, lanes * per_thread);
    return (accc_geometry){accc_blocks(blocks, multiprocessors, waves), lanes, 1};
}

/* Where accc_blocks has limited a grid, its blocks all take alike, so a last wave that leaves most of
   the card idle takes as long as a full one. How many fit depends on the kernel's registers. */
static inline void accc_drop_partial_wave(const accc_site *site, accc_geometry *grid, int waves, accc_kernel *kernel)
{
    if (grid->blocks != accc_blocks(-1, accc_rt_multiprocessors(site), waves))
        return;
    unsigned wave = accc_rt_resident_blocks(kernel, grid->lanes * grid->teams);
    if (wave && grid->blocks > wave)
        grid->blocks -= grid->blocks % wave;
}

/* Takes those that were launched off the grid. */
static inline int accc_blocks_remain(accc_geometry *grid, unsigned *first_block, unsigned launched)
{
    *first_block += launched;
    return (grid->blocks -= launched) != 0;
}

/* Fits a grid from accc_for_threads to a nest's bricks. */
static inline accc_bricks accc_fit_bricks(accc_geometry *grid, int waves, long layers, long rows, long places,
                                          int per_thread, const void *anchor, unsigned bytes)
{
    int is_deep = (double)layers * rows * places > (double)grid->blocks * grid->lanes;
    accc_bricks bricks = accc_bricks_of(layers, rows, places, is_deep ? per_thread : 1, (unsigned long)anchor, bytes);
    if (bricks.blocks && !(waves && is_deep))
        grid->blocks = bricks.blocks;
    return bricks;
}

/* What a team's loops mostly do: as `Rows` in the compiler. */
typedef enum { ACCC_ROWS_STREAM, ACCC_ROWS_GATHER, ACCC_ROWS_UPDATE } accc_rows;

/* Short rows share a warp, since combining the lanes' results costs as much as an iteration. */
static inline long accc_fewest_lanes(long inner, accc_rows rows)
{
    if (inner < 0)
        return rows == ACCC_ROWS_GATHER ? ACCC_ROW_LANES / 2 : ACCC_ROW_LANES;
    return rows == ACCC_ROWS_UPDATE ? accc_min(inner, 128l) : accc_min(inner / 4, (long)ACCC_WARP);
}

/* A team gets enough lanes to fill the card and to coalesce, but no more than its loops can use.
   Each has `room` bytes of shared memory, of which a block has enough for `rooms`. */
static inline accc_geometry accc_for_teams(const accc_site *site, long teams, long inner, int waves,
                                           accc_rows rows, long room, long rooms)
{
    long multiprocessors = accc_rt_multiprocessors(site);
    long threads = 2 * multiprocessors * ACCC_RESIDENT * ACCC_BLOCK;
    long lanes = accc_max(accc_fewest_lanes(inner, rows), teams < 0 ? 128 : threads / (teams + 1));
    lanes = accc_max(lanes, (room + (rooms == 1) * ACCC_ROOM_FOR_BLOCK) / ACCC_ROOM_FOR_THREAD);
    lanes = accc_power_of_two(inner < 0 ? lanes : accc_min(lanes, inner), ACCC_BLOCK);
    long in_block = lanes > ACCC_WARP ? 1 : 128 / lanes;
    if (room && in_block > rooms) {
        in_block = rooms;
        lanes = accc_max(lanes, ACCC_WARP / rooms);
    }
    long blocks = teams < 0 ? -1 : accc_divide_up(teams, in_block);
    return (accc_geometry){accc_blocks(blocks, multiprocessors, waves), lanes, in_block};
}

/* A block for each gang. Lowering asks for one lane where more would be wrong. */
static inline accc_geometry accc_for_gangs(const accc_site *site, long gangs, long inner)
{
    long lanes = inner < 0 ? 128 : inner <= 1 ? 1 : accc_power_of_two(accc_max(inner, (long)ACCC_WARP), ACCC_BLOCK);
    return (accc_geometry){accc_blocks(gangs, accc_rt_multiprocessors(site), 0), lanes, 1};
}

/* How many blocks get private arrays. Past the budget, each multiprocessor gets at most 512
   threads, and only from memory that is clearly to spare. */
static inline long accc_blocks_with_room(const accc_site *site, const accc_geometry *geometry, long in_block)
{
    long threads = accc_rt_multiprocessors(site) * ACCC_RESIDENT * ACCC_BLOCK / 4;
    long wanted = accc_min(threads / (geometry->lanes * geometry->teams), (long)geometry->blocks);
    long blocks = ACCC_SCRATCH_BUDGET / in_block;
    if (blocks < wanted) {
        long spare = accc_min(accc_acc_get_memory() / 16, accc_acc_get_free_memory() / 2);
        blocks = accc_max(blocks, accc_min(wanted, spare / in_block));
    }
    return accc_max(1l, blocks);
}

/* Lays out the launch's workspace: reductions' partials, then each local's storage. */
static inline char *accc_reserve(const accc_site *site, accc_geometry *geometry, int may_shrink,
                                 int results, accc_scratch *scratch, int count, long queue)
{
    long owners[2] = {(long)geometry->lanes * geometry->teams, geometry->teams}, in_block = 0;
    for (int i = 0; i < count; i++) {
        scratch[i].bytes = accc_divide_up(accc_max(scratch[i].bytes, 1l), 16) * 16;
        in_block += scratch[i].bytes * owners[scratch[i].per_team];
    }
    if (may_shrink && in_block > ACCC_SCRATCH_BUDGET / geometry->blocks)
        geometry->blocks = accc_blocks_with_room(site, geometry, in_block);
    long partials = (long)results * ACCC_PARTIAL_BYTES * geometry->blocks;
    char *workspace = accc_rt_workspace(site, partials + in_block * geometry->blocks, queue);
    char *next = workspace + ACCC_WORKSPACE_HEADER + partials;
    for (int i = 0; i < count; i++) {
        scratch[i].base = next;
        next += scratch[i].bytes * owners[scratch[i].per_team] * geometry->blocks;
    }
    return workspace;
}
