// Nests that are large enough for the tiled matrix product, and look like one, but are not.
// no-minfo: Matrix product
#include "check.h"

#define N 256
#define K 16

static float a[N * K], b[K * N], c[N * N], last[N * N];
static struct {
    float terms[N * N];
} layers[K];

int main(void)
{
    for (int i = 0; i < N * K; i++)
        a[i] = i % 7, b[i] = i % 5;

    #pragma acc parallel loop collapse(2)
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            float sum = 0, factor;
            #pragma acc loop seq
            for (int k = 0; k < K; k++) {
                factor = a[i * K + k];
                sum += factor * b[k * N + j];
            }
            c[i * N + j] = sum;
            last[i * N + j] = factor;
        }

    #pragma acc parallel loop collapse(2)
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            #pragma acc loop seq
            for (int k = 0; k < K; k++)
                layers[k].terms[i * N + j] += a[i * K + k] * b[k * N + j];

    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            float sum = 0;
            for (int k = 0; k < K; k++) {
                CHECK(layers[k].terms[i * N + j] == a[i * K + k] * b[k * N + j]);
                sum += layers[k].terms[i * N + j];
            }
            CHECK(c[i * N + j] == sum && last[i * N + j] == a[i * K + K - 1]);
        }
    return 0;
}
