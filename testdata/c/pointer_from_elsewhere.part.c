struct state {
    double scale;
};

int level;

int *level_address(void) { return &level; }
double *scale_address(struct state *state) { return &state->scale; }
