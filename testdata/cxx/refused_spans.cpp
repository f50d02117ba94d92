// A span that a region assigns cannot bring its new value back.
// flags: -std=c++20
#include <span>

double read_afterwards(std::span<double> rest) {
#pragma acc serial
    rest = rest.subspan(1); // error: assigns the span `rest`, which may be read after it
    return rest[0];
}

void read_in_the_next_turn(std::span<double> rest) {
    for (int turn = 0; turn < 2; turn++) {
#pragma acc serial
        {
            rest[0] = turn; // error: assigns the span `rest`
            rest = rest.subspan(1);
        }
    }
}

struct Reader {
    std::span<double> rest;

    void skip() {
#pragma acc serial
        rest = rest.subspan(1); // error: assigns the span `rest`
    }
};
