// Async work, results, updates, reused memory and other threads all come after deferred work.
#include <pthread.h>
#include "check.h"

enum { N = 100 };
static int a[N];

static void twice(void)
{
    #pragma acc parallel loop present(a)
    for (int i = 0; i < N; i++)
        a[i] *= 2;
}

static void increment_async(void)
{
    #pragma acc parallel loop present(a) async(1)
    for (int i = 0; i < N; i++)
        a[i]++;
    #pragma acc update self(a) async(1)
    #pragma acc wait(1)
}

static void *other_thread(void *unused)
{
    increment_async();
    return unused;
}

int main(void)
{
    int b[N], sum = 0, seen[3];
    for (int i = 0; i < N; i++)
        a[i] = 1;
    #pragma acc enter data copyin(a)
    twice();
    increment_async();
    seen[0] = a[0];
    twice();
    #pragma acc parallel loop reduction(+:sum) present(a)
    for (int i = 0; i < N; i++)
        sum += a[i];
    seen[1] = sum;
    for (int t = 1; t <= 3; t++) {
        for (int i = 0; i < N; i++)
            b[i] = t;
        #pragma acc parallel loop copyin(b) present(a)
        for (int i = 0; i < N; i++)
            a[i] += b[i];
    }
    #pragma acc update self(a)
    seen[2] = a[N - 1];
    for (int t = 0; t < 5001; t++) {
        #pragma acc serial present(a)
        a[0] = -a[0];
    }
    CHECK(seen[0] == 3 && seen[1] == 6 * N && seen[2] == 12);

    pthread_t thread;
    CHECK(pthread_create(&thread, 0, other_thread, 0) == 0 && pthread_join(thread, 0) == 0);
    CHECK(a[0] == -11 && a[1] == 13);
    return 0;
}
