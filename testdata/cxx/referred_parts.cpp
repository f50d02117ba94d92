// A structure that is on the device in parts may be reached through a member of a present object.
#include "check.h"

struct Mesh {
    double positions[8];
    double spacing;
};

struct Solver {
    Mesh &mesh;
    double *values;

    void step() {
#pragma acc data copyin(this, mesh.positions[0:8]) copy(values[0:8])
#pragma acc parallel loop present(this)
        for (int i = 0; i < 8; i++) values[i] += mesh.positions[i] * mesh.spacing;
    }
};

int main() {
    Mesh mesh{{0, 1, 2, 3}, 2};
    double values[8] = {};
    Solver{mesh, values}.step();
    CHECK(values[3] == 6);
}
