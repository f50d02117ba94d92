// A sum of products, tiled through shared memory and registers: for each batch, row and column,
//     finish(batch, row, column, start(batch, row, column) + Σ left(batch, row, k) * right(batch, column, k))
// with the terms added in the order of k. A block has 256 threads.
#pragma once

enum : unsigned { accc_tile = 128, accc_tile_pitch = accc_tile + 4 };

// A warp holds 32 x 64 sums, laid out as the matrix units want them: 2 x 8 pieces of 16 x 8, of
// each of which a lane has four. These give the place in the tile of a thread's `sum`-th sum.
ACCC_INLINE unsigned accc_sum_row(unsigned sum)
{
    return threadIdx.x / 32 % 4 * 32 + sum / 32 * 16 + sum / 2 % 2 * 8 + threadIdx.x % 32 / 4;
}

ACCC_INLINE unsigned accc_sum_column(unsigned sum)
{
    return threadIdx.x / 128 * 64 + sum / 4 % 8 * 8 + threadIdx.x % 4 * 2 + sum % 2;
}

template <class T, unsigned Step>
ACCC_INLINE void accc_multiply_slices(T (&sums)[64], const T (&left)[Step][accc_tile_pitch],
                                      const T (&right)[Step][accc_tile_pitch])
{
#if __CUDA_ARCH__ >= 900
    if constexpr (sizeof(T) == 8) {
        static_assert(Step == 8, "one instruction takes the whole slice");
        unsigned k = threadIdx.x % 4, column = threadIdx.x / 128 * 64 + threadIdx.x % 32 / 4;
        ACCC_UNROLL
        for (unsigned first = 0; first < 64; first += 4) {
            unsigned row = accc_sum_row(first), piece = column + first / 4 % 8 * 8;
            asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
                "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                : "+d"(sums[first]), "+d"(sums[first + 1]), "+d"(sums[first + 2]), "+d"(sums[first + 3])
                : "d"(left[k][row]), "d"(left[k][row + 8]), "d"(left[k + 4][row]),
                  "d"(left[k + 4][row + 8]), "d"(right[k][piece]), "d"(right[k + 4][piece]));
        }
        return;
    }
#endif
    ACCC_UNROLL
    for (unsigned k = 0; k < Step; k++) {
        ACCC_UNROLL
        for (unsigned sum = 0; sum < 64; sum++)
            sums[sum] += left[k][accc_sum_row(sum)] * right[k][accc_sum_column(sum)];
    }
}

// One thread's part of a slice of an operand, on its way from global to shared memory.
// Neighbouring threads take neighbours in memory, along the depth or across it.
template <class T, unsigned Step, bool AlongDepth> struct accc_slice_part {
    static constexpr unsigned count = accc_tile * Step / 256;
    T values[count];

    ACCC_MEMBER static unsigned depth_of(unsigned part)
    {
        return AlongDepth ? threadIdx.x % Step : threadIdx.x / accc_tile + part * (256 / accc_tile);
    }

    ACCC_MEMBER static unsigned place_of(unsigned part)
    {
        return AlongDepth ? threadIdx.x / Step + part * (256 / Step) : threadIdx.x % accc_tile;
    }

    // Places past the edge repeat the last one; their sums are never used.
    template <class Operand>
    ACCC_MEMBER void load(Operand &operand, unsigned batch, unsigned first, unsigned places,
                          unsigned start, unsigned depth)
    {
        ACCC_UNROLL
        for (unsigned part = 0; part < count; part++) {
            unsigned k = start + depth_of(part), place = accc_min(first + place_of(part), places - 1);
            values[part] = k < depth ? operand(batch, place, k) : T(0);
        }
    }

    ACCC_MEMBER void store(T (&slice)[Step][accc_tile_pitch])
    {
        ACCC_UNROLL
        for (unsigned part = 0; part < count; part++)
            slice[depth_of(part)][place_of(part)] = values[part];
    }
};

// Visits a thread's sums in memory, so that the user's code is not compiled 64 times.
template <class T, class Visit>
ACCC_INLINE void accc_each_sum(T (&sums)[64], unsigned row, unsigned rows, unsigned column,
                               unsigned columns, Visit visit)
{
    constexpr unsigned group = 8;
    ACCC_NO_UNROLL
    for (unsigned first = 0; first < 64; first += group) {
        ACCC_UNROLL
        for (unsigned sum = first; sum < first + group; sum++)
            if (row + accc_sum_row(sum) < rows && column + accc_sum_column(sum) < columns)
                visit(row + accc_sum_row(sum), column + accc_sum_column(sum), sums[sum]);
    }
}

template <class T, bool LeftAlongDepth, bool RightAlongDepth, class Left, class Right, class Start,
          class Finish>
ACCC_INLINE void accc_contract(unsigned batches, unsigned rows, unsigned columns, unsigned depth,
                               Left left, Right right, Start start, Finish finish)
{
    constexpr unsigned step = 64 / sizeof(T);
    alignas(16) __shared__ T slices[2][2][step][accc_tile_pitch];
    unsigned long across = (columns + accc_tile - 1) / accc_tile;
    unsigned long in_batch = (rows + accc_tile - 1) / accc_tile * across;
    ACCC_NO_UNROLL
    for (unsigned long tile = blockIdx.x; tile < batches * in_batch; tile += gridDim.x) {
        unsigned batch = tile / in_batch;
        unsigned row = tile % in_batch / across * accc_tile, column = tile % across * accc_tile;
        accc_slice_part<T, step, LeftAlongDepth> left_part;
        accc_slice_part<T, step, RightAlongDepth> right_part;
        left_part.load(left, batch, row, rows, 0, depth);
        right_part.load(right, batch, column, columns, 0, depth);

        T spilled[64] = {}, sums[64];
        accc_each_sum(spilled, row, rows, column, columns,
                      [&](unsigned i, unsigned j, T &sum) { sum = start(batch, i, j); });
        ACCC_UNROLL
        for (unsigned sum = 0; sum < 64; sum++)
            sums[sum] = spilled[sum];

        // The next slice is on its way while this one is multiplied.
        ACCC_NO_UNROLL
        for (unsigned k = 0; k < depth; k += step) {
            auto &slice = slices[k / step % 2];
            left_part.store(slice[0]);
            right_part.store(slice[1]);
            accc_block_sync();
            left_part.load(left, batch, row, rows, k + step, depth);
            right_part.load(right, batch, column, columns, k + step, depth);
            accc_multiply_slices(sums, slice[0], slice[1]);
        }
        accc_block_sync();

        ACCC_UNROLL
        for (unsigned sum = 0; sum < 64; sum++)
            spilled[sum] = sums[sum];
        accc_each_sum(spilled, row, rows, column, columns,
                      [&](unsigned i, unsigned j, T &sum) { finish(batch, i, j, sum); });
    }
}
