// A clash that needs `i == k` is only possible, so a bare `loop` stays parallel.
// no-minfo: dependence of distance
#include "check.h"

enum { N = 40 };
static int distance[N][N];

int main(void)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            distance[i][j] = i == j ? 0 : j == (i + 1) % N ? 1 : 1000;
    #pragma acc parallel
    #pragma acc loop seq
    for (int k = 0; k < N; k++)
        #pragma acc loop
        for (int i = 0; i < N; i++)
            #pragma acc loop
            for (int j = 0; j < N; j++) {
                int through = distance[i][k] + distance[k][j];
                distance[i][j] = through < distance[i][j] ? through : distance[i][j];
            }
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            CHECK(distance[i][j] == (j - i + N) % N);
    return 0;
}
