// `default(present)` copies no rows of a vector of vectors.
// targets: device
// fails: is not present on the device
#include <vector>

int main() {
    std::vector<std::vector<double>> rows(4, std::vector<double>(4));
#pragma acc enter data copyin(rows[0:4])
#pragma acc parallel loop default(present)
    for (int i = 0; i < 4; i++) rows[i][0] += 1;
}
