// A sum of products, tiled through shared memory and registers: for each batch, row and column,
//     finish(batch, row, column, start(batch, row, column) + Σ left(batch, row, k) * right(batch, column, k))
// with the terms added in the order of k. A block has 256 threads.
#pragma once

// Two blocks a multiprocessor, so that one multiplies while the other loads.
#define ACCC_TILE_BOUNDS 256, 2

enum : unsigned { accc_tile_rows = 128, accc_tile_columns = 64, accc_sums = 32 };

// The padding keeps a warp's reads in different banks.
template <class T, unsigned Step, unsigned Places> using accc_slice = T[Step][Places + 4];

// A warp holds 32 x 32 sums, laid out as the matrix units want them: 2 x 4 pieces of 16 x 8, of
// each of which a lane has four. These give the place in the tile of a thread's `sum`-th sum.
ACCC_INLINE unsigned accc_sum_row(unsigned sum)
{
    return threadIdx.x / 32 % 4 * 32 + sum / 16 * 16 + sum / 2 % 2 * 8 + threadIdx.x % 32 / 4;
}

ACCC_INLINE unsigned accc_sum_column(unsigned sum)
{
    return threadIdx.x / 128 * 32 + sum / 4 % 4 * 8 + threadIdx.x % 4 * 2 + sum % 2;
}

template <class T, unsigned Step>
ACCC_INLINE void accc_multiply_slices(T (&sums)[accc_sums], const accc_slice<T, Step, accc_tile_rows> &left,
                                      const accc_slice<T, Step, accc_tile_columns> &right)
{
#if __CUDA_ARCH__ >= 900
    if constexpr (sizeof(T) == 8) {
        static_assert(Step == 8, "one instruction takes the whole slice");
        unsigned k = threadIdx.x % 4, column = threadIdx.x / 128 * 32 + threadIdx.x % 32 / 4;
        ACCC_UNROLL
        for (unsigned first = 0; first < accc_sums; first += 4) {
            unsigned row = accc_sum_row(first), piece = column + first / 4 % 4 * 8;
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
        for (unsigned sum = 0; sum < accc_sums; sum++)
            sums[sum] += left[k][accc_sum_row(sum)] * right[k][accc_sum_column(sum)];
    }
}

// One thread's part of a slice of an operand, on its way from global to shared memory.
// Neighbouring threads take neighbours in memory, along the depth or across it.
template <class T, unsigned Step, unsigned Places, bool AlongDepth> struct accc_slice_part {
    static constexpr unsigned count = Places * Step / 256;
    T values[count];

    ACCC_MEMBER static unsigned depth_of(unsigned part)
    {
        return AlongDepth ? threadIdx.x % Step : threadIdx.x / Places + part * (256 / Places);
    }

    ACCC_MEMBER static unsigned place_of(unsigned part)
    {
        return AlongDepth ? threadIdx.x / Step + part * (256 / Step) : threadIdx.x % Places;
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

    ACCC_MEMBER void store(accc_slice<T, Step, Places> &slice)
    {
        ACCC_UNROLL
        for (unsigned part = 0; part < count; part++)
            slice[depth_of(part)][place_of(part)] = values[part];
    }
};

// Visits a thread's sums in memory, so that the user's code is not compiled once for each.
template <class T, class Visit>
ACCC_INLINE void accc_each_sum(T (&sums)[accc_sums], unsigned row, unsigned rows, unsigned column,
                               unsigned columns, Visit visit)
{
    constexpr unsigned group = 8;
    ACCC_NO_UNROLL
    for (unsigned first = 0; first < accc_sums; first += group) {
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
    alignas(16) __shared__ accc_slice<T, step, accc_tile_rows> left_slices[2];
    alignas(16) __shared__ accc_slice<T, step, accc_tile_columns> right_slices[2];
    unsigned long across = (columns + accc_tile_columns - 1) / accc_tile_columns;
    unsigned long in_batch = (rows + accc_tile_rows - 1) / accc_tile_rows * across;
    ACCC_NO_UNROLL
    for (unsigned long tile = blockIdx.x; tile < batches * in_batch; tile += gridDim.x) {
        unsigned batch = tile / in_batch;
        unsigned row = tile % in_batch / across * accc_tile_rows;
        unsigned column = tile % across * accc_tile_columns;
        accc_slice_part<T, step, accc_tile_rows, LeftAlongDepth> left_part;
        accc_slice_part<T, step, accc_tile_columns, RightAlongDepth> right_part;
        left_part.load(left, batch, row, rows, 0, depth);
        right_part.load(right, batch, column, columns, 0, depth);

        T spilled[accc_sums] = {}, sums[accc_sums];
        accc_each_sum(spilled, row, rows, column, columns,
                      [&](unsigned i, unsigned j, T &sum) { sum = start(batch, i, j); });
        ACCC_UNROLL
        for (unsigned sum = 0; sum < accc_sums; sum++)
            sums[sum] = spilled[sum];

        // The next slice is on its way while this one is multiplied.
        ACCC_NO_UNROLL
        for (unsigned k = 0; k < depth; k += step) {
            unsigned turn = k / step % 2;
            left_part.store(left_slices[turn]);
            right_part.store(right_slices[turn]);
            accc_block_sync();
            left_part.load(left, batch, row, rows, k + step, depth);
            right_part.load(right, batch, column, columns, k + step, depth);
            accc_multiply_slices(sums, left_slices[turn], right_slices[turn]);
        }
        accc_block_sync();

        ACCC_UNROLL
        for (unsigned sum = 0; sum < accc_sums; sum++)
            spilled[sum] = sums[sum];
        accc_each_sum(spilled, row, rows, column, columns,
                      [&](unsigned i, unsigned j, T &sum) { finish(batch, i, j, sum); });
    }
}
