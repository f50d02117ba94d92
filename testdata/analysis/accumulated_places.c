// A fixed place in memory that a loop only adds to is a reduction, unless another name reaches it.
// minfo: Generating implicit reduction(+:sum)
// minfo: Generating implicit reduction(max:state)
// no-minfo: dependence of sum->
// no-minfo: dependence of state->
// minfo: Loop carried dependence of running->
#include <math.h>
#include "check.h"

enum { N = 900, M = 30 };
typedef struct { double energy, peak; int count, n; } State;

static void add(int n, const double *terms, double *sum)
{
    #pragma acc kernels
    for (int i = 0; i < n; i++)
        *sum += terms[i];
}

static void gather(State *state, const double *terms)
{
    #pragma acc kernels
    for (int i = 0; i < state->n / M; i++)
        for (int j = 0; j < M; j++) {
            state->energy += terms[i * M + j];
            state->peak = fmax(state->peak, terms[i * M + j]);
            if (terms[i * M + j] > 1)
                state->count++;
        }
}

static void scan(double *running, double *terms)
{
    #pragma acc kernels
    for (int i = 0; i < N; i++) {
        *running += terms[i];
        terms[i] = *running;
    }
}

int main(void)
{
    static double terms[N];
    double sum = 5, running = 0;
    State state = {1, 0, 0, N};
    for (int i = 0; i < N; i++)
        terms[i] = i % 3;
    add(0, terms, 0);
    add(N, terms, &sum);
    CHECK(sum == N + 5);
    gather(&state, terms);
    CHECK(state.energy == N + 1 && state.peak == 2 && state.count == N / 3);
    scan(&running, terms);
    CHECK(running == N && terms[5] == 6);

    for (int i = 0; i < N; i++)
        terms[i] = 1;
    add(N, terms, terms + 10);
    CHECK(terms[10] == 22 + N - 11);
    return 0;
}
