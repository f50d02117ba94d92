// A fault that shows at a later wait is blamed on its kernel.
// targets: device
// fails: kernel_fault.c:8: in main: kernel fault
int main(void)
{
    int *nowhere[1] = {0};
    #pragma acc serial copyin(nowhere) async(1)
    { int *p = nowhere[0]; *p = 1; }
    #pragma acc wait
    return 0;
}
