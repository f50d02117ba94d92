// Shares a loop nest's iterations, numbered from zero, among threads. Each is right on any grid.
#pragma once

#include "accc_bricks.h"

// For a kernel with a long, unrolled loop: registers count for more than blocks.
#define ACCC_STAGED_BOUNDS 256, 3
// For rows that gather: more warps hide the waits, and only the copy for other team sizes spills.
#define ACCC_GATHER_BOUNDS 256, 5
// For a long loop of special functions: 16 warps of 128 registers.
#define ACCC_COLUMN_BOUNDS 256, 2

// Takes the fastest remaining loop's iteration off a flat number.
template <class Number> static __device__ __forceinline__ Number accc_take(Number &flat, long count)
{
    Number rest;
    if (sizeof(Number) == 4 || ((flat | count) >> 32) == 0)
        rest = (unsigned)flat / (unsigned)count;
    else
        rest = flat / (Number)count;
    Number taken = flat - rest * (Number)count;
    flat = rest;
    return taken;
}

// The value of an `int` index in a loop that may span more than 2^31 values. A 32-bit iteration
// number is below 2^31, so with a unit step signed arithmetic is exact, and the compiler gains by it.
template <bool UnitStep, class Number>
static __device__ __forceinline__ int accc_int_index(int start, Number iteration, int step)
{
    if constexpr (UnitStep && sizeof(Number) == 4)
        return start + (int)iteration * step;
    else
        return (int)((unsigned)start + (unsigned)iteration * (unsigned)step);
}

static __device__ __forceinline__ unsigned long accc_team_number()
{
    return (unsigned long)blockIdx.x * blockDim.y + threadIdx.y;
}

static __device__ __forceinline__ unsigned long accc_thread_number()
{
    return accc_team_number() * blockDim.x + threadIdx.x;
}

// A local's place in the workspace, given the start of all its copies and the size of one.
template <class T> static __device__ __forceinline__ T *accc_teams_own(char *copies, long bytes)
{
    return (T *)(copies + accc_team_number() * bytes);
}

// A team's part of its block's shared memory.
template <unsigned Bytes> struct alignas(16) accc_team_room {
    char bytes[Bytes];
};

template <class T, class Room> static __device__ __forceinline__ T *accc_in_room(Room *rooms, unsigned start)
{
    return (T *)(rooms[threadIdx.y].bytes + start);
}

template <class T> static __device__ __forceinline__ T *accc_threads_own(char *copies, long bytes)
{
    return (T *)(copies + accc_thread_number() * bytes);
}

// Its elements are a warp apart, so that the warp's accesses coalesce.
template <class T> static __device__ __forceinline__ T *accc_interleaved(char *copies, long bytes)
{
    unsigned lane = threadIdx.x % accc_warp_size;
    return (T *)(copies + (accc_thread_number() - lane) * bytes) + lane;
}

template <class Iteration>
static __device__ __forceinline__ void accc_stride(unsigned long first, unsigned long end,
                                                   unsigned long stride, Iteration &iteration)
{
    ACCC_NO_UNROLL
    for (unsigned long flat = first; flat < end; flat += stride)
        iteration(flat);
}

// Every other large launch starts from the far end, where its predecessor left data in the cache.
template <class Number> static __device__ __forceinline__ Number accc_turn(bool is_reversed, Number number, Number count)
{
    return is_reversed ? count - 1 - number : number;
}

template <class Iteration>
static __device__ __forceinline__ void accc_over_threads(bool is_reversed, unsigned long total, Iteration iteration)
{
    unsigned long block = accc_turn(is_reversed, blockIdx.x, gridDim.x);
    accc_stride(block * blockDim.x + threadIdx.x, total, (unsigned long)gridDim.x * blockDim.x, iteration);
}

// Unlike the others, this needs a thread for every iteration, in this launch or the next ones.
template <class Iteration>
static __device__ __forceinline__ void accc_over_grid(bool is_reversed, unsigned first_block, unsigned long total,
                                                      Iteration iteration)
{
    unsigned long block = first_block + accc_turn(is_reversed, blockIdx.x, gridDim.x);
    unsigned long flat = block * blockDim.x + threadIdx.x;
    if (flat < total)
        iteration(flat);
}

// `iteration(flat, lanes)` runs on the first `lanes` lanes of a warp together. A last warp with few
// would be slow to fetch for itself, so it takes over half of the warp before.
template <class Iteration>
static __device__ __forceinline__ void accc_over_warps(bool is_reversed, unsigned long total, Iteration iteration)
{
    constexpr unsigned half = accc_warp_size / 2;
    unsigned long whole = total / accc_warp_size * accc_warp_size;
    unsigned rest = total - whole, moved = whole && rest && rest < half ? half : 0;
    accc_over_threads(is_reversed, rest ? whole + accc_warp_size : whole, [&](unsigned long flat) {
        bool is_last = flat >= whole, is_before_last = !is_last && flat + accc_warp_size >= whole;
        unsigned lanes = is_last ? rest + moved : accc_warp_size - (is_before_last ? moved : 0);
        if (accc_warp_lane() < lanes)
            iteration(is_last ? flat - moved : flat, lanes);
    });
}

// A loop whose `Values` the warp's lanes fetch between them, some iterations ahead.
template <class Values, class Fetch, class Step>
static __device__ __forceinline__ void accc_staged(unsigned lanes, unsigned count, Fetch fetch, Step step)
{
    struct alignas(sizeof(Values) % 16 == 0 || sizeof(Values) == 12 ? 16 : alignof(Values)) Entry {
        Values values;
    };
    constexpr unsigned batch = (64 + sizeof(Entry) - 1) / sizeof(Entry), room = batch * accc_warp_size;
    // Neighbouring entries of any size can then be read with wide loads.
    alignas(16) __shared__ Entry buffers[256 / accc_warp_size][room];
    Entry *buffer = buffers[threadIdx.x / accc_warp_size];
    unsigned mask = accc_whole_warp >> (accc_warp_size - lanes);
    ACCC_NO_UNROLL
    for (unsigned first = 0; first < count; first += room) {
        unsigned length = accc_min(count - first, room);
        accc_warp_sync(mask);
        ACCC_NO_UNROLL
        for (unsigned next = accc_warp_lane(); next < length; next += batch * lanes) {
            Entry fetched[batch];
            ACCC_UNROLL
            for (unsigned part = 0; part < batch; part++)
                fetched[part] = {fetch(first + accc_min(next + part * lanes, length - 1))};
            ACCC_UNROLL
            for (unsigned part = 0; part < batch; part++)
                if (next + part * lanes < length)
                    buffer[next + part * lanes] = fetched[part];
        }
        accc_warp_sync(mask);
        ACCC_UNROLL_BY(16)
        for (unsigned next = 0; next < length; next++) {
            Entry entry = buffer[next];
            step(first + next, entry.values);
        }
    }
}

// The elements of a 32-byte sector, and how many of them come before the `anchor`.
template <class T> constexpr unsigned accc_sector = sizeof(T) >= 4 && 32 % sizeof(T) == 0 ? 32 / sizeof(T) : 1;

template <class T> static __device__ __forceinline__ unsigned accc_lead(const T *anchor)
{
    return (unsigned long)anchor / sizeof(T) % accc_sector<T>;
}

// With more iterations than threads, a block takes whole tiles, the first after `head` iterations.
// `whole(first)` does one with no test between a thread's iterations, so that their loads are in flight together.
template <unsigned PerThread, class Iteration, class Whole>
static __device__ __forceinline__ void accc_over_tiles(bool is_reversed, bool may_tile, unsigned head,
                                                       unsigned long total, Iteration iteration, Whole whole)
{
    constexpr unsigned block = 256, tile = block * PerThread;
    unsigned long threads = (unsigned long)gridDim.x * blockDim.x;
    bool has_tiles = PerThread > 1 && may_tile && total > threads && total < (1ul << 31) && blockDim.x == block;
    unsigned tiles = has_tiles ? ((unsigned)total - head) / tile : 0;
    // The remainder goes first, so that the main loop need not keep its values in registers.
    accc_over_threads(is_reversed, total - tiles * tile,
                      [&](unsigned long flat) { iteration(flat < head ? flat : flat + tiles * tile); });
    if constexpr (PerThread > 1) {
        ACCC_NO_UNROLL
        for (unsigned next = blockIdx.x; next < tiles; next += gridDim.x)
            whole(head + accc_turn(is_reversed, next, tiles) * tile);
    }
}

// A thread's iterations are a block apart, and the tiles start at a sector.
template <unsigned PerThread, class T, class Iteration>
static __device__ __forceinline__ void accc_over_runs(bool is_reversed, const T *anchor, unsigned long total,
                                                      Iteration iteration)
{
    accc_over_tiles<PerThread>(is_reversed, true, -accc_lead(anchor) % accc_sector<T>, total, iteration, [&](auto first) {
        ACCC_UNROLL
        for (unsigned part = 0; part < PerThread; part++)
            iteration(first + threadIdx.x + part * 256);
    });
}

// Neighbours that one instruction loads or stores.
template <class T, unsigned Count = 4> struct alignas(Count * sizeof(T)) accc_packet {
    T values[Count];
};

template <class T> static __device__ __forceinline__ accc_packet<T> &accc_packet_at(T *first)
{
    accc_check_bytes(first, sizeof(accc_packet<T>));
    return *(accc_packet<T> *)first;
}

// How many elements on all these arrays start a packet, and the first a sector; or -1 if they never do.
template <class First, class... Rest> static __device__ __forceinline__ int accc_packet_head(First *first, Rest *...rest)
{
    unsigned head = -(unsigned long)first / sizeof(First) % 8;
    bool fits = (unsigned long)(first + head) % sizeof(accc_packet<First>) == 0;
    return (fits & ... & ((unsigned long)(rest + head) % sizeof(accc_packet<Rest>) == 0)) ? head : -1;
}

// `packet(flat)` does the four iterations from `flat` on. `head(0)` is the arrays' accc_packet_head.
template <unsigned PerThread, class Head, class Packet, class Iteration>
static __device__ __forceinline__ void accc_over_packets(bool is_reversed, unsigned long total, Head head,
                                                         Packet packet, Iteration iteration)
{
    int first_packet = head(0u);
    accc_over_tiles<PerThread>(is_reversed, first_packet >= 0, first_packet, total, iteration,
                               [&](auto first) { packet(first + threadIdx.x * PerThread); });
}

template <class Iteration>
static __device__ __forceinline__ void accc_over_teams(bool is_reversed, unsigned long total, Iteration iteration)
{
    unsigned long block = accc_turn(is_reversed, blockIdx.x, gridDim.x);
    accc_stride(block * blockDim.y + threadIdx.y, total, (unsigned long)gridDim.x * blockDim.y, iteration);
}

// For rows of unknown length, which mostly get this many `Lanes` and have little to do. A copy of the
// code that knows its team's size spends far less on masks, shuffles and strides. With `IsOnce`, each
// row should have a team.
template <bool HasCopy, unsigned Lanes, bool IsOnce, class Iteration>
static __device__ __forceinline__ void accc_over_rows(bool is_reversed, unsigned long total, Iteration iteration)
{
    if constexpr (HasCopy && !ACCC_EMULATED)
        if (blockDim.x == Lanes && total < (1ul << 31) && (!IsOnce || (unsigned long)gridDim.x * blockDim.y >= total)) {
            if constexpr (!IsOnce)
                return accc_over_teams(is_reversed, total, [&](unsigned row) { iteration(row); });
            unsigned row = accc_turn(is_reversed, blockIdx.x, gridDim.x) * blockDim.y + threadIdx.y;
            if (row < (unsigned)total)
                iteration(row);
            return;
        }
    accc_over_teams(is_reversed, total, iteration);
}

template <unsigned PerLane, class Iteration>
static __device__ __forceinline__ void accc_over_lanes(unsigned long total, Iteration iteration)
{
    unsigned long flat = threadIdx.x;
    if constexpr (PerLane > 1) {
        ACCC_NO_UNROLL
        for (; flat + (PerLane - 1) * blockDim.x < total; flat += PerLane * blockDim.x) {
            ACCC_UNROLL
            for (unsigned part = 0; part < PerLane; part++)
                iteration(flat + part * blockDim.x);
        }
    }
    accc_stride(flat, total, blockDim.x, iteration);
}

static __device__ __forceinline__ unsigned accc_take(unsigned &flat, const accc_divisor &divisor)
{
    unsigned rest = ((unsigned)((unsigned long)flat * divisor.multiplier >> 32) + flat) >> divisor.shift;
    unsigned taken = flat - rest * divisor.size;
    flat = rest;
    return taken;
}

// A thread's first iteration in a brick, and how many layers it has from there.
struct accc_pile {
    unsigned layer, row, place, depth;
};

template <bool HasRows> static __device__ __forceinline__ accc_pile accc_pile_in(const accc_bricks &bricks, unsigned block)
{
    unsigned flat = block * ACCC_BRICK_THREADS + threadIdx.x, row = 0, place;
    if constexpr (HasRows) {
        unsigned within = threadIdx.x & ((1u << bricks.patch_bits) - 1);
        flat >>= bricks.patch_bits;
        place = (accc_take(flat, bricks.across) << bricks.width_bits) + (within & ((1u << bricks.width_bits) - 1));
        row = (accc_take(flat, bricks.down) << (bricks.patch_bits - bricks.width_bits)) + (within >> bricks.width_bits);
    } else {
        place = accc_take(flat, bricks.across);
    }
    unsigned layer = flat * bricks.depth;
    bool is_inside = place - bricks.lead < bricks.places && row < bricks.rows && layer < bricks.layers;
    return {layer, row, place - bricks.lead, is_inside ? accc_min(bricks.depth, bricks.layers - layer) : 0};
}

// For a nest of several loops: `iteration(layer, row, place)` gets the slowest loop's iteration, a
// flat number for the middle ones, and the fastest's. A thread takes one place in successive layers,
// so a stencil finds its neighbours in registers. With `IsOnce`, each brick should have a block.
// Bricks that were cut for other trip counts, or another grid, are not used.
// `together(layer, row, place)` does the iterations of PerThread layers.
template <unsigned PerThread, bool HasRows, bool IsOnce, class Together, class Iteration>
static __device__ __forceinline__ void accc_over_piles(bool is_reversed, const accc_bricks &bricks, unsigned long layers,
                                                       unsigned long rows, unsigned long places, Together together,
                                                       Iteration iteration)
{
    bool fits = (IsOnce ? bricks.blocks == gridDim.x : bricks.blocks != 0) &&
                ((layers ^ bricks.layers) | (rows ^ bricks.rows) | (places ^ bricks.places)) == 0;
    bool is_deep = PerThread > 1 && fits && bricks.depth == PerThread;
    // What is left over goes first, so that the main part need not keep its values in registers.
    if (!is_deep || blockIdx.x < bricks.blocks - bricks.first_shallow) {
        unsigned long total = layers * rows * places, first = is_deep ? bricks.first_shallow : 0;
        unsigned long blocks = (fits ? bricks.blocks : (total + ACCC_BRICK_THREADS - 1) / ACCC_BRICK_THREADS) - first;
        ACCC_NO_UNROLL
        for (unsigned long next = blockIdx.x; next < blocks; next += gridDim.x) {
            unsigned long block = first + accc_turn(is_reversed, next, blocks), layer, row, place;
            unsigned depth;
            if (fits) {
                accc_pile pile = accc_pile_in<HasRows>(bricks, block);
                layer = pile.layer, row = pile.row, place = pile.place;
                depth = is_deep ? pile.depth % PerThread : pile.depth;
            } else {
                layer = block * ACCC_BRICK_THREADS + threadIdx.x;
                depth = layer < total;
                place = accc_take(layer, places), row = HasRows ? accc_take(layer, rows) : 0;
            }
            ACCC_NO_UNROLL
            for (; depth; depth--)
                iteration(layer++, row, place);
        }
    }
    if constexpr (PerThread > 1) {
        auto whole = [&](unsigned block) {
            accc_pile pile = accc_pile_in<HasRows>(bricks, accc_turn(is_reversed, block, bricks.blocks));
            if (pile.depth == PerThread)
                together(pile.layer, pile.row, pile.place);
        };
        if constexpr (IsOnce) {
            if (is_deep)
                whole(blockIdx.x);
        } else {
            // Blocks that run together take neighbouring bricks, so that the launch passes through memory once.
            constexpr unsigned wave = 1024;
            unsigned turns = is_deep ? (bricks.blocks + gridDim.x - 1) / gridDim.x : 0, first = blockIdx.x / wave * wave;
            unsigned abreast = accc_min(wave, gridDim.x - first), end = accc_min(bricks.blocks, (first + abreast) * turns);
            ACCC_NO_UNROLL
            for (unsigned block = first * turns + blockIdx.x % wave; block < end; block += abreast)
                whole(block);
        }
    }
}

template <unsigned PerThread, bool HasRows, bool IsOnce, class Iteration>
static __device__ __forceinline__ void accc_over_layers(bool is_reversed, const accc_bricks &bricks,
                                                        unsigned long layers, unsigned long rows,
                                                        unsigned long places, Iteration iteration)
{
    auto together = [&](unsigned layer, unsigned row, unsigned place) {
        ACCC_UNROLL
        for (unsigned part = 0; part < PerThread; part++)
            iteration(layer + part, row, place);
    };
    accc_over_piles<PerThread, HasRows, IsOnce>(is_reversed, bricks, layers, rows, places, together, iteration);
}

// For a nest that reads along one of its two fastest loops and writes along the other. A block takes
// a square of 32 x 32 iterations. `whole(plane, top, left)` does one that is inside the nest; in the
// others a warp takes 8 x 4 iterations, so that both reads and writes use whole sectors.
enum : unsigned { accc_square_side = 32, accc_square_pitch = 256 / accc_square_side };

static __device__ __forceinline__ unsigned accc_patch_x() { return threadIdx.x / 32 % 4 * 8 + threadIdx.x % 8; }
static __device__ __forceinline__ unsigned accc_patch_y() { return threadIdx.x / 128 * 16 + threadIdx.x / 8 % 4; }

template <class Iteration, class Whole>
static __device__ __forceinline__ void accc_each_square(bool is_reversed, unsigned long planes, unsigned long height,
                                                        unsigned long width, Iteration iteration, Whole whole)
{
    constexpr unsigned side = accc_square_side;
    unsigned long total = planes * height * width;
    if (width < side || height < side || total >= (1ul << 31) || blockDim.x != 256)
        return accc_over_threads(is_reversed, total, [&](unsigned long flat) {
            unsigned long x = accc_take(flat, width), y = accc_take(flat, height);
            iteration(flat, y, x);
        });
    unsigned across = (width + side - 1) / side, down = (height + side - 1) / side;
    ACCC_NO_UNROLL
    for (unsigned square = blockIdx.x; square < (unsigned)planes * across * down; square += gridDim.x) {
        unsigned plane = accc_turn(is_reversed, square, (unsigned)planes * across * down);
        unsigned left = accc_take(plane, across) * side, top = accc_take(plane, down) * side;
        if (left + side <= (unsigned)width && top + side <= (unsigned)height) {
            whole(plane, top, left);
        } else if (unsigned x = left + accc_patch_x(); x < (unsigned)width) {
            ACCC_NO_UNROLL
            for (unsigned part = 0, y = top + accc_patch_y(); part < 4 && y < (unsigned)height; part++, y += 4)
                iteration(plane, y, x);
        }
    }
}

template <class Iteration>
static __device__ __forceinline__ void accc_over_squares(bool is_reversed, unsigned long planes,
                                                         unsigned long height, unsigned long width, Iteration iteration)
{
    accc_each_square(is_reversed, planes, height, width, iteration, [&](unsigned plane, unsigned top, unsigned left) {
        ACCC_UNROLL
        for (unsigned part = 0; part < 16; part += 4)
            iteration(plane, top + accc_patch_y() + part, left + accc_patch_x());
    });
}

// The block reads a square's elements down its columns, and each thread gets those of its own iterations.
template <class T, class Load>
static __device__ __forceinline__ accc_packet<T> accc_turned(unsigned plane, unsigned y, unsigned x, Load load)
{
    __shared__ T square[accc_square_side][accc_square_side + 1];
    unsigned lane = threadIdx.x % accc_square_side, line = threadIdx.x / accc_square_side;
    accc_packet<T> packet;
    ACCC_UNROLL
    for (unsigned part = 0; part < 4; part++)
        packet.values[part] = load(plane, y - line + lane, x - lane + line + part * accc_square_pitch);
    accc_block_sync();
    ACCC_UNROLL
    for (unsigned part = 0; part < 4; part++)
        square[line + part * accc_square_pitch][lane] = packet.values[part];
    accc_block_sync();
    ACCC_UNROLL
    for (unsigned part = 0; part < 4; part++)
        packet.values[part] = square[lane][line + part * accc_square_pitch];
    return packet;
}

// `packet(plane, y, x)` does four iterations, accc_square_pitch apart along y, with accc_turned.
template <unsigned PerThread, class Packet, class Iteration>
static __device__ __forceinline__ void accc_over_turned(bool is_reversed, unsigned long planes, unsigned long height,
                                                        unsigned long width, Packet packet, Iteration iteration)
{
    if constexpr (PerThread == 1)
        accc_over_squares(is_reversed, planes, height, width, iteration);
    else
        accc_each_square(is_reversed, planes, height, width, iteration, [&](unsigned plane, unsigned top, unsigned left) {
            packet(plane, top + threadIdx.x / accc_square_side, left + threadIdx.x % accc_square_side);
        });
}
