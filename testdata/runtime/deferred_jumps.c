// No jump leaves a span open or enters one, so a later construct still waits.
// targets: device
// env: NV_ACC_NOTIFY=4
// stderr: function=alone line=
#include "check.h"

static int count;

static void step(void)
{
    #pragma acc serial present(count)
    count++;
}

static void alone(void)
{
    #pragma acc serial present(count)
    count += 100;
}

static void jumps(int way)
{
    switch (way) {
    case 0:
        step();
        step();
        step();
    case 1:
        for (int i = 0; i < 2; i++)
            step();
        break;
    case 2:
        goto inside;
    }
    for (int i = 0; i < 3; i++) {
        fflush(stdout);
        step();
        if (i == 0)
            continue;
        step();
        if (way == 3)
            break;
        step();
        if (way == 4)
            return;
        step();
        if (way == 5)
            goto out;
        step();
    }
    step();
inside:
    step();
    step();
out:;
}

int main(void)
{
    #pragma acc data copy(count)
    {
        for (int way = 0; way < 6; way++)
            jumps(way);
        fflush(stdout);
        alone();
        fflush(stdout);
        step();
    }
    CHECK(count == 19 + 16 + 2 + 6 + 4 + 5 + 101);
    return 0;
}
