/* A load from either of two arrays sees what the same thread stored in one of them. */
#include "check.h"

#define N 300
#define STEPS 17

static void advance(int n, int steps, int odd_one, const int *given, int *state)
{
#pragma acc parallel loop copyin(given[0:n * steps]) copy(state[0:n])
    for (int i = 0; i < n; i++)
        for (int step = 0; step < steps; step++)
            state[i] = ((step != odd_one ? state[i] : given[step * n + i]) + state[i]) % 97;
}

int main(void)
{
    static int given[N * STEPS], state[N];
    for (int i = 0; i < N * STEPS; i++) given[i] = i % 11;
    for (int i = 0; i < N; i++) state[i] = i;
    advance(N, STEPS, 5, given, state);
    for (int i = 0; i < N; i++) {
        int expected = i;
        for (int step = 0; step < STEPS; step++)
            expected = ((step != 5 ? expected : given[step * N + i]) + expected) % 97;
        CHECK(state[i] == expected);
    }
    return 0;
}
