// halo: three streams, with the faces in the same malloc'd buffers.
#include "../bench.cuh"

__device__ int row(int n, int e) { int m = n + 2; return ((e / (n * n) * m + e / n % n + 1) * m + e % n + 1) * m; }

__device__ void point(int m, int p, const double *__restrict__ u, double *__restrict__ v)
{
    v[p] = 0.94 * u[p] + 0.01 * (u[p - 1] + u[p + 1] + u[p - m] + u[p + m] + u[p - m * m] + u[p + m * m]);
}

__global__ void interior(int n, const double *__restrict__ u, double *__restrict__ v)
{
    int i = blockIdx.x * 32 + threadIdx.x + 2, j = blockIdx.y * 8 + threadIdx.y + 1, m = n + 2;
    int k = blockIdx.z % n + 1, f = blockIdx.z / n;
    if (i < n && j <= n)
        point(m, ((f * m + k) * m + j) * m + i, u, v);
}

__global__ void edges(int n, int face, const double *__restrict__ u, double *__restrict__ v)
{
    int e = blockIdx.x * THREADS + threadIdx.x;
    if (e < 2 * face)
        point(n + 2, row(n, e / 2) + (e & 1 ? n : 1), u, v);
}

__global__ void pack(int n, int face, int i, const double *u, double *buffer)
{
    int e = blockIdx.x * THREADS + threadIdx.x;
    if (e < face)
        buffer[e] = u[row(n, e) + i];
}

__global__ void unpack(int n, int face, int i, const double *buffer, double *u)
{
    int e = blockIdx.x * THREADS + threadIdx.x;
    if (e < face)
        u[row(n, e) + i] = buffer[e];
}

int main(int argc, char **argv)
{
    int small = bench_small(argc, argv), n = small ? 9 : 144, nf = 5, steps = small ? 2 : 30;
    int size = nf * (n + 2) * (n + 2) * (n + 2), face = nf * n * n, blocks = ceil_div(face, THREADS);
    size_t bytes = face * sizeof(double);
    double *h = host_array<double>(size), t[BENCH_RUNS];
    double *send = host_array<double>(2 * face), *recv = host_array<double>(2 * face);
    bench_fill(h, size, 1, -1.0, 1.0);
    double *u = device_copy(h, size), *v = device_copy(h, size);
    double *d_send = device_array<double>(2 * face), *d_recv = device_array<double>(2 * face);
    cudaStream_t q[3];
    cudaEvent_t unpacked;
    for (auto &s : q)
        CHECK(cudaStreamCreate(&s));
    CHECK(cudaEventCreateWithFlags(&unpacked, cudaEventDisableTiming));
    for (int run = 0; run < BENCH_RUNS; run++) {
        double start = synced_now();
        for (int step = 0; step < steps; step++) {
            for (int s = 0; s < 2; s++) {
                pack<<<blocks, THREADS, 0, q[s]>>>(n, face, s ? n : 1, u, d_send + s * face);
                CHECK(cudaMemcpyAsync(send + s * face, d_send + s * face, bytes, cudaMemcpyDeviceToHost, q[s]));
            }
            interior<<<dim3(ceil_div(n - 2, 32), ceil_div(n, 8), n * nf), dim3(32, 8), 0, q[2]>>>(n, u, v);
            for (int s = 0; s < 2; s++) {
                CHECK(cudaStreamSynchronize(q[s]));
                memcpy(recv + s * face, send + s * face, bytes);
                CHECK(cudaMemcpyAsync(d_recv + s * face, recv + s * face, bytes, cudaMemcpyHostToDevice, q[s]));
                unpack<<<blocks, THREADS, 0, q[s]>>>(n, face, s ? 0 : n + 1, d_recv + s * face, u);
            }
            CHECK(cudaEventRecord(unpacked, q[1]));
            CHECK(cudaStreamWaitEvent(q[0], unpacked));
            edges<<<ceil_div(2 * face, THREADS), THREADS, 0, q[0]>>>(n, face, u, v);
            CHECK(cudaDeviceSynchronize());
            std::swap(u, v);
        }
        t[run] = synced_now() - start;
    }
    to_host(h, u, size);
    bench_report("halo", t, bench_check(h, size, 1));
}
