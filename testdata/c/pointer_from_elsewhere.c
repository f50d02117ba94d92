// A pointer that another file made may lead to a scalar or a member that the region also names.
// with: pointer_from_elsewhere.part.c
#include "check.h"

struct state {
    double scale;
};

extern int level;
int *level_address(void);
double *scale_address(struct state *state);

static void raise_level(int *number, int *seen) {
#pragma acc kernels copy(level, seen[0 : 4])
    {
        *number = level + 5;
        for (int i = 0; i < 4; i++)
            seen[i] = level;
    }
}

static void rescale(struct state *state, double *factor, double *seen) {
#pragma acc serial present(state[0 : 1]) copy(seen[0 : 4])
    for (int i = 0; i < 4; i++) {
        *factor = 2 * state->scale;
        seen[i] = state->scale;
    }
}

int main(void) {
    int other = 0, levels[4];
    raise_level(&other, levels);
    CHECK(other == 5 && levels[3] == 0);
    raise_level(level_address(), levels);
    CHECK(level == 5 && levels[3] == 5);

    struct state state = {1};
    double scales[4];
#pragma acc data copy(state)
    rescale(&state, scale_address(&state), scales);
    CHECK(state.scale == 16 && scales[0] == 2 && scales[3] == 16);
}
