/* Under -gpu=mem:unified kernels use static data, stacks and the heap in place. */
#include <openacc.h>
#include <pthread.h>
#include <stdlib.h>

#include "check.h"

#define N 3000

static double table[N];
static const int primes[4] = {2, 3, 5, 7};
static int count;
static double gain = 1;
#pragma acc declare create(gain)

struct link { struct link *next; double *values; };

#pragma acc routine seq
static double amplified(double x) { return gain * x; }

/* Nothing tells the extent of what these pointers reach. */
static void add_to_all(struct link *first, const int *order)
{
    #pragma acc parallel loop
    for (int i = 0; i < N; i++)
        for (struct link *link = first; link; link = link->next)
            link->values[order[i]] += amplified(primes[i % 4]);
}

static void *follow_pointers(void *shared)
{
    double local[N] = {0}, *heap = calloc(N, sizeof *heap);
    int order[N];
    for (int i = 0; i < N; i++)
        order[i] = N - 1 - i;
    struct link last = {0, shared}, middle = {&last, heap}, first = {&middle, local};
    add_to_all(&first, order);
    for (int i = 0; i < N; i++)
        CHECK(local[order[i]] == gain * primes[i % 4] && heap[i] == local[i]);
    free(heap);
    return 0;
}

static void clauses_move_nothing(void)
{
    double local[N], sum = 0;
    #pragma acc data create(local) copyin(table) copy(sum)
    {
        for (int i = 0; i < N; i++)
            local[i] = i;
        #pragma acc parallel loop present(local, table) reduction(+:sum)
        for (int i = 0; i < N; i++)
            sum += table[i] = 2 * local[i];
        CHECK(table[7] == 14 && sum == N * (N - 1.0));
    }
    CHECK(acc_is_present(local, sizeof local) && acc_deviceptr(table) == table);
}

static void async_work_keeps_its_scalars(void)
{
    double sum = 0;
    for (count = 1; count <= 5; count++) {
        #pragma acc parallel loop async
        for (int i = 0; i < count; i++)
            table[i] = i == count - 1 ? 100 * count : table[i] + 1;
    }
    for (int step = 0; step < 5; step++) {
        #pragma acc kernels async
        table[step] += step;
    }
    #pragma acc parallel loop reduction(+:sum) async
    for (int i = 0; i < 5; i++)
        sum += table[i];
    #pragma acc kernels async
    table[5] = sum;
    #pragma acc wait
    for (int i = 0; i < 5; i++)
        CHECK(table[i] == 100 * (i + 1) + 4);
    CHECK(table[5] == 1520 && table[6] == 12);
}

static void scalars_see_stores_through_pointers(void)
{
    double scalar = 0;
    static struct link holder;
    holder.values = &scalar;
    #pragma acc serial async(1)
    holder.next = 0, *holder.values = 2;
    #pragma acc kernels async(1)
    table[0] = scalar;
    #pragma acc wait
    CHECK(table[0] == 2);
}

static void the_api_copies_in_place(void)
{
    double local[2] = {1, 2}, *device = acc_malloc(sizeof local);
    acc_memcpy_to_device(acc_copyin(table, sizeof local), local, sizeof local);
    acc_memcpy_device(device, acc_deviceptr(table + 1), sizeof *table);
    acc_memcpy_device(acc_deviceptr(local), device, sizeof *table);
    CHECK(table[0] == 1 && local[0] == 2);
    acc_free(device);
}

static void use_every_kind_of_memory(void)
{
#ifndef __NVCOMPILER_GPU_UNIFIED_MEM
#error the mode has no macro
#endif
    gain = 3;
    /* The main thread has yet to meet a directive. */
    double mains[N] = {0};
    pthread_t first;
    CHECK(!pthread_create(&first, 0, follow_pointers, mains) && !pthread_join(first, 0));
    CHECK(mains[N - 1] == 3 * 2);
    follow_pointers(table);
    /* Each thread gets the stack of the one before. */
    for (int round = 0; round < 3; round++) {
        pthread_t thread;
        CHECK(!pthread_create(&thread, 0, follow_pointers, table) && !pthread_join(thread, 0));
    }
    CHECK(table[N - 1] == 4 * 3 * 2);
    clauses_move_nothing();
    CHECK(system("true") == 0);
    async_work_keeps_its_scalars();
    scalars_see_stores_through_pointers();
    the_api_copies_in_place();
}
