/* `atomic` outside any region is atomic among the host's threads. */
// flags: -pthread
#include "check.h"
#include <complex.h>
#include <pthread.h>

enum { THREADS = 4, ROUNDS = 20000 };
static volatile int count;
static long double wide;
static double complex turn;
static char bytes[THREADS * ROUNDS], *cursor = bytes;

static void *work(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        char *mine;
#pragma acc atomic
        count++;
#pragma acc atomic
        wide += 0.5;
#pragma acc atomic
        turn = turn + I;
#pragma acc atomic capture
        mine = cursor++;
        *mine = 1;
    }
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, work, NULL) == 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    CHECK(count == THREADS * ROUNDS && 2 * wide == count && cimag(turn) == count);
    for (int i = 0; i < count; i++) CHECK(bytes[i]);
    return 0;
}
