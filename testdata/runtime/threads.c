// Host threads share the runtime, each with data regions of its own.
// flags: -lpthread
#include <pthread.h>
#include <openacc.h>
#include <stdlib.h>
#include "check.h"

enum { THREADS = 4, N = 200 };
static int shared[N];

static void *work(void *argument)
{
    int queue = (int)(long)argument, own[N] = {0};
    #pragma acc data copy(own) copyin(shared)
    for (int step = 0; step < 20; step++) {
        long sum = 0;
        #pragma acc parallel loop async(queue)
        for (int i = 0; i < N; i++)
            own[i] += shared[i];
        #pragma acc parallel loop reduction(+:sum) wait(queue)
        for (int i = 0; i < N; i++)
            sum += own[i];
        CHECK(sum == (step + 1L) * N * (N - 1) / 2);
    }
    CHECK(own[N - 1] == 20 * (N - 1));
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < N; i++)
        shared[i] = i;
    for (long t = 0; t < THREADS; t++)
        CHECK(pthread_create(&threads[t], NULL, work, (void *)t) == 0);
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    CHECK(!acc_is_present(shared, 1) || acc_get_device_type() == acc_device_host);
    return 0;
}
