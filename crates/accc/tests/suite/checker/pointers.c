#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 8 };
void use(double value);

static double scale;
#pragma acc declare create(scale)

struct field { double *old, *new; };

#pragma acc routine seq
static void count_down(struct field *field, int i)
{
    field->old[i] = i; // fault: stale-device-read #pragma acc exit data detach(field->old)
    if (i > 0) count_down(field, i - 1);
}

static void swapped(void)
{
    struct field field = {calloc(N, sizeof(double)), calloc(N, sizeof(double))};
    #pragma acc enter data copyin(field, field.old[0:N], field.new[0:N])
    double *spare = field.old;
    field.old = field.new; // clash
    field.new = spare;
    #pragma acc serial present(field)
    // The loop makes the kernel itself read the pointer.
    for (struct field *each = &field; each != &field + 1; each++)
        count_down(each, N - 1);
}

static void addresses(void)
{
    double *a = calloc(N, sizeof *a), *device;
    #pragma acc data copyin(a[0:N])
    {
        device = acc_deviceptr(a);
        use(device[2]); // fault: outside-mapping through a device pointer
    }
    #pragma acc parallel loop deviceptr(device)
    for (int i = 0; i < N; i++)
        device[i] = i; // fault: outside-mapping which has left the device
}

int main(void)
{
    double product;
    scale = 2;
    #pragma acc serial copyout(product)
    product = 3 * scale; // fault: stale-device-read before its first directive, the host
    swapped();
    addresses();
    puts("finished");
}
