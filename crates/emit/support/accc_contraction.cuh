// A sum of products, tiled through shared memory and registers: for each batch, row and column,
//     finish(batch, row, column, start(batch, row, column) + Σ left(batch, row, k) * right(batch, column, k))
// with the terms added in the order of k. A tile with no corner that is `wanted(batch, row, column)` is left out.
// Each sum has the depths of its `reach(batch, row, column)`, whose ends lie on straight lines.
#pragma once

// Several blocks a multiprocessor, so that some multiply while another loads. There are registers
// for a fourth if no operand passes through them.
#define ACCC_TILE_BOUNDS accc_tile_threads, 3
#define ACCC_COPIED_TILE_BOUNDS accc_tile_threads, (__CUDA_ARCH__ >= 900 ? 4 : 3)

// A block is 2 x 2 warps. Larger tiles are no faster on large products, and slower on small ones.
enum : unsigned { accc_tile_threads = 128, accc_tile_side = 64, accc_band = 16 };
enum : unsigned { accc_sums = accc_tile_side * accc_tile_side / accc_tile_threads, accc_step = 16 };

struct accc_reach {
    int first, end;

    ACCC_MEMBER bool holds(int k) const { return first <= k && k < end; }
};

// Some depths of one operand. Doubles lie as they do in global memory. The padding keeps a warp's
// reads in different banks.
template <class T, bool AlongDepth> struct alignas(16) accc_slice {
    enum : bool { is_by_place = AlongDepth && sizeof(T) == 8 };
    T values[is_by_place ? accc_tile_side : accc_step][(is_by_place ? accc_step : accc_tile_side) + 4];

    ACCC_MEMBER T &at(unsigned k, unsigned place) { return is_by_place ? values[place][k] : values[k][place]; }
};

// The places in the tile of a thread's sums, which come in fours. For doubles these are the 2 x 2
// that the matrix units give a lane; for floats, a row's neighbours, which one instruction loads.
template <class T> ACCC_INLINE unsigned accc_sum_row(unsigned sum)
{
    unsigned group = threadIdx.x % 32 / 4, first = threadIdx.x / 32 % 2 * (accc_tile_side / 2);
    if constexpr (sizeof(T) == 8)
        return first + sum / 16 * 16 + group + sum / 2 % 2 * 8;
    return first + group * 4 + sum / 8;
}

template <class T> ACCC_INLINE unsigned accc_sum_column(unsigned sum)
{
    unsigned member = threadIdx.x % 4, first = threadIdx.x / 64 * 32;
    if constexpr (sizeof(T) == 8)
        return first + sum / 4 % 4 * 8 + member * 2 + sum % 2;
    return first + sum / 4 % 2 * 16 + member * 4 + sum % 4;
}

template <class T, class Left, class Right>
ACCC_INLINE void accc_multiply_slices(T (&sums)[accc_sums], Left &left, Right &right)
{
#if __CUDA_ARCH__ >= 900
    if constexpr (sizeof(T) == 8) {
        ACCC_UNROLL
        for (unsigned start = 0; start < accc_step; start += 4) {
            unsigned k = start + threadIdx.x % 4;
            ACCC_UNROLL
            for (unsigned sum = 0; sum < accc_sums; sum += 4) {
                unsigned row = accc_sum_row<T>(sum);
                unsigned column = threadIdx.x / 64 * 32 + sum / 4 % 4 * 8 + threadIdx.x % 32 / 4;
                asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                    : "+d"(sums[sum]), "+d"(sums[sum + 1]), "+d"(sums[sum + 2]), "+d"(sums[sum + 3])
                    : "d"(left.at(k, row)), "d"(left.at(k, row + 8)), "d"(right.at(k, column)));
            }
        }
        return;
    }
#endif
    ACCC_UNROLL
    for (unsigned k = 0; k < accc_step; k++) {
        ACCC_UNROLL
        for (unsigned sum = 0; sum < accc_sums; sum++)
            sums[sum] += left.at(k, accc_sum_row<T>(sum)) * right.at(k, accc_sum_column<T>(sum));
    }
}

// For depths that only some of the tile's sums have. A zero factor would not do, beside an infinite one.
template <class T, class Left, class Right, class Holds>
ACCC_INLINE void accc_multiply_ragged(T (&sums)[accc_sums], Left &left, Right &right, Holds holds)
{
    ACCC_NO_UNROLL
    for (unsigned k = 0; k < accc_step; k++) {
        ACCC_UNROLL
        for (unsigned sum = 0; sum < accc_sums; sum++) {
            unsigned row = accc_sum_row<T>(sum), column = accc_sum_column<T>(sum);
            T more = sums[sum] + left.at(k, row) * right.at(k, column);
            sums[sum] = holds(row, column, k) ? more : sums[sum];
        }
    }
}

// Depths past the end arrive as +0 on both sides. Only a product of -0 leaves every sum as it is.
template <class T, bool AlongDepth> ACCC_INLINE void accc_negate_padding(accc_slice<T, AlongDepth> &slice, unsigned depth)
{
    ACCC_NO_UNROLL
    for (unsigned k = depth + threadIdx.x / accc_tile_side; k < accc_step; k += accc_tile_threads / accc_tile_side)
        slice.at(k, threadIdx.x % accc_tile_side) = T(-0.0);
    accc_block_sync();
}

// An operand gives its value, or its address if it is an array's element and the next one follows.
template <class T> ACCC_INLINE T accc_operand_value(T value) { return value; }
template <class T> ACCC_INLINE T accc_operand_value(T *address) { return ACCC_AT(address, 0); }

// One thread's part of an operand's slice, on its way from global to shared memory.
// Neighbouring threads take neighbours in memory, along the depth or across it.
template <class T, bool AlongDepth, bool Divides, class Operand> struct accc_feed {
    using Slice = accc_slice<T, AlongDepth>;
    static constexpr unsigned count = accc_tile_side * accc_step / accc_tile_threads, eighths = accc_step / 8;
    Operand &operand;
    unsigned batch, first, places, depth;
    T values[count];

#if __CUDA_ARCH__ >= 900
    static constexpr bool is_copied = accc_same<decltype(operand(0, 0, 0)), double *>::value;

    // Copies pairs of neighbours, with one instruction each unless they are unaligned or past an edge.
    ACCC_MEMBER void copy(unsigned start, Slice &slice)
    {
        constexpr unsigned pairs = (AlongDepth ? accc_step : accc_tile_side) / 2, lines = accc_tile_threads / pairs;
        unsigned along = threadIdx.x % pairs * 2, line = threadIdx.x / pairs, low_bits = 0;
        unsigned to = __cvta_generic_to_shared(&slice.values[line][along]), pitch = lines * sizeof slice.values[0];
        const T *from[count / 2];
        ACCC_UNROLL
        for (unsigned part = 0; part < count / 2; part++) {
            unsigned across = line + part * lines;
            from[part] = AlongDepth ? operand(batch, accc_min(first + across, places - 1), start + along)
                                    : operand(batch, first + along, accc_min(start + across, depth - 1));
            low_bits |= (unsigned long)from[part];
        }
        if (low_bits % 16 == 0 && start + accc_step <= depth && (AlongDepth || first + along + 1 < places)) {
            ACCC_UNROLL
            for (unsigned part = 0; part < count / 2; part++)
                asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to + part * pitch), "l"(from[part]) : "memory");
            return;
        }
        ACCC_UNROLL
        for (unsigned part = 0; part < count; part++) {
            unsigned second = part % 2, k = start + (AlongDepth ? along + second : line + part / 2 * lines);
            bool is_inside = k < depth && (AlongDepth || first + along + second < places);
            // What is not read arrives as zero.
            asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(to + part / 2 * pitch + second * 8),
                         "l"(from[part / 2] + second), "r"(is_inside ? 8 : 0) : "memory");
        }
    }
#endif

    ACCC_MEMBER static unsigned depth_of(unsigned part)
    {
        if (!AlongDepth)
            return threadIdx.x / accc_tile_side + part * (accc_tile_threads / accc_tile_side);
        if (Slice::is_by_place && !Divides)
            return threadIdx.x % accc_step;
        return threadIdx.x % 4 + threadIdx.x / 16 % 2 * 4 + part % eighths * 8;
    }

    ACCC_MEMBER static unsigned place_of(unsigned part)
    {
        if (!AlongDepth)
            return threadIdx.x % accc_tile_side;
        if (Slice::is_by_place && !Divides)
            return threadIdx.x / accc_step + part * (accc_tile_threads / accc_step);
        return threadIdx.x / 4 % 4 + threadIdx.x / 32 * 4 + part / eighths * (accc_tile_threads / 8);
    }

    // Places past the edge repeat the last one; their sums are never used.
    ACCC_MEMBER void send(unsigned start, Slice &slice)
    {
#if __CUDA_ARCH__ >= 900
        if constexpr (is_copied)
            return start < depth ? copy(start, slice) : void();
#endif
        ACCC_UNROLL
        for (unsigned part = 0; part < count; part++) {
            unsigned k = start + depth_of(part), place = accc_min(first + place_of(part), places - 1);
            // An operand that divides, to split its numbers among several loops, is always evaluated:
            // the compiler moves no division out of a branch.
            if constexpr (Divides) {
                T value = accc_operand_value(operand(batch, place, accc_min(k, depth - 1)));
                values[part] = k < depth ? value : T(0);
            } else {
                values[part] = k < depth ? accc_operand_value(operand(batch, place, k)) : T(0);
            }
        }
    }

    ACCC_MEMBER void receive(Slice &slice)
    {
#if __CUDA_ARCH__ >= 900
        if constexpr (is_copied) {
            asm volatile("cp.async.wait_all;" ::: "memory");
            return;
        }
#endif
        ACCC_UNROLL
        for (unsigned part = 0; part < count; part++)
            slice.at(depth_of(part), place_of(part)) = values[part];
    }
};

// A tile's sums pass through shared memory at their start and their end. So a warp takes neighbours
// in a row, and the user's code is not compiled once for each of a thread's sums.
template <class T> struct alignas(16) accc_tile {
    enum : unsigned { warps = accc_tile_threads / accc_warp_size, halves = accc_tile_side / accc_warp_size, group = 8 };
    T values[accc_tile_side][accc_tile_side + 4];

    // `visit(row, column, sum)` gets a copy, so that a group's loads are in flight together.
    template <bool Changes, class Visit>
    ACCC_MEMBER void each(unsigned row, unsigned rows, unsigned column, unsigned columns, Visit visit)
    {
        ACCC_NO_UNROLL
        for (unsigned first = threadIdx.x / accc_warp_size; first < accc_tile_side; first += group / halves * warps) {
            auto i = [&](unsigned part) { return first + part / halves * warps; };
            auto j = [](unsigned part) { return threadIdx.x % accc_warp_size + part % halves * accc_warp_size; };
            T held[group];
            ACCC_UNROLL
            for (unsigned part = 0; part < group; part++) {
                held[part] = Changes ? T(0) : values[i(part)][j(part)];
                if (row + i(part) < rows && column + j(part) < columns)
                    visit(row + i(part), column + j(part), held[part]);
            }
            ACCC_UNROLL
            for (unsigned part = 0; Changes && part < group; part++)
                values[i(part)][j(part)] = held[part];
        }
        accc_block_sync();
    }

    template <bool ToRegisters> ACCC_MEMBER void trade(T (&sums)[accc_sums])
    {
        ACCC_UNROLL
        for (unsigned sum = 0; sum < accc_sums; sum++) {
            T &value = values[accc_sum_row<T>(sum)][accc_sum_column<T>(sum)];
            ToRegisters ? sums[sum] = value : value = sums[sum];
        }
        accc_block_sync();
    }
};

template <class T, bool LeftAlongDepth, bool RightAlongDepth, bool Divides, bool IsRagged, class Wanted, class Reach,
          class Left, class Right, class Start, class Finish>
ACCC_INLINE void accc_contract(unsigned batches, unsigned rows, unsigned columns, Wanted wanted, Reach reach,
                               Left left, Right right, Start start, Finish finish)
{
    __shared__ union {
        struct {
            accc_slice<T, LeftAlongDepth> left[2];
            accc_slice<T, RightAlongDepth> right[2];
        } slices;
        accc_tile<T> tile;
    } shared;
    auto &left_slices = shared.slices.left;
    auto &right_slices = shared.slices.right;
    unsigned long across = (columns + accc_tile_side - 1) / accc_tile_side;
    unsigned long down = (rows + accc_tile_side - 1) / accc_tile_side, in_batch = down * across;
    ACCC_NO_UNROLL
    for (unsigned long tile = blockIdx.x; tile < batches * in_batch; tile += gridDim.x) {
        unsigned batch = tile / in_batch;
        // Tiles go down bands of rows, so that those which run together share their operands in the cache.
        unsigned long within = tile % in_batch, band = within / (across * accc_band) * accc_band;
        unsigned tall = accc_min((unsigned long)accc_band, down - band), in_band = within - band * across;
        unsigned row = (band + in_band % tall) * accc_tile_side, column = in_band / tall * accc_tile_side;
        unsigned last_row = accc_min(row + accc_tile_side, rows) - 1;
        unsigned last_column = accc_min(column + accc_tile_side, columns) - 1;
        if (!wanted(batch, row, column) && !wanted(batch, row, last_column) && !wanted(batch, last_row, column) &&
            !wanted(batch, last_row, last_column))
            continue;
        // Each end moves with the rows or with the columns, so two corners have its extremes.
        accc_reach near = reach(batch, row, column), far = reach(batch, last_row, last_column);
        accc_reach of_any = {accc_min(near.first, far.first), accc_max(near.end, far.end)};
        accc_reach of_all = {accc_max(near.first, far.first), accc_min(near.end, far.end)};
        unsigned depth = of_any.end;
        accc_feed<T, LeftAlongDepth, Divides, Left> left_feed{left, batch, row, rows, depth};
        accc_feed<T, RightAlongDepth, Divides, Right> right_feed{right, batch, column, columns, depth};

        T sums[accc_sums];
        shared.tile.template each<true>(row, rows, column, columns,
                                        [&](unsigned i, unsigned j, T &sum) { sum = start(batch, i, j); });
        shared.tile.template trade<true>(sums);

        // The next slice is on its way while this one is multiplied.
        auto send = [&](unsigned k, unsigned turn) {
            left_feed.send(k, left_slices[turn]);
            right_feed.send(k, right_slices[turn]);
        };
        if (of_any.first < of_any.end)
            send(of_any.first, 0);
        ACCC_NO_UNROLL
        for (unsigned k = of_any.first, turn = 0; k < depth; k += accc_step, turn ^= 1) {
            left_feed.receive(left_slices[turn]);
            right_feed.receive(right_slices[turn]);
            accc_block_sync();
            if (!IsRagged && depth - k < accc_step)
                accc_negate_padding(left_slices[turn], depth - k);
            send(k + accc_step, turn ^ 1);
            if constexpr (IsRagged)
                if (!of_all.holds(k) || k + accc_step > (unsigned)of_all.end) {
                    accc_multiply_ragged(sums, left_slices[turn], right_slices[turn], [&](unsigned i, unsigned j, unsigned ahead) {
                        return reach(batch, accc_min(row + i, last_row), accc_min(column + j, last_column)).holds(k + ahead);
                    });
                    continue;
                }
            accc_multiply_slices(sums, left_slices[turn], right_slices[turn]);
        }
        accc_block_sync();

        shared.tile.template trade<false>(sums);
        shared.tile.template each<false>(row, rows, column, columns,
                                         [&](unsigned i, unsigned j, T &sum) { finish(batch, i, j, sum); });
    }
}
