// What bounds a staged transfer on this machine: the link, and the host's own copying.
#include <thread>
#include <vector>

#include "../bench.cuh"
#include "costs.h"

static void copy_on_host(char *to, const char *from, long bytes, int threads)
{
    std::vector<std::thread> crew;
    for (long share = bytes / threads, first = 0; first < bytes; first += share)
        crew.emplace_back([=] { memcpy(to + first, from + first, share); });
    for (std::thread &thread : crew)
        thread.join();
}

int main()
{
    const long call = 64L << 20, most = 1L << 30;
    char *pinned, *ordinary = (char *)largest_array(most), *device = device_array<char>(call);
    CHECK(cudaMallocHost(&pinned, most));
    MEASURE("floor: pinned upload", call, CHECK(cudaMemcpy(device, pinned, call, cudaMemcpyDefault)));
    MEASURE("floor: pinned download", call, CHECK(cudaMemcpy(pinned, device, call, cudaMemcpyDefault)));
    MEASURE("floor: pinning and unpinning", call,
            (cudaHostRegister(ordinary, call, cudaHostRegisterDefault), cudaHostUnregister(ordinary)));
    MEASURE("floor: 8 threads copy", most, copy_on_host(pinned, ordinary, most, 8));
    MEASURE("floor: 16 threads copy", most, copy_on_host(pinned, ordinary, most, 16));
}
