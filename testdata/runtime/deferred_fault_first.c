// A deferred kernel's fault is reported, and not the error of a directive after it.
// targets: device
// fails: deferred_fault_first.c:8: in main: kernel fault
int main(void)
{
    int *nowhere[1] = {0}, absent[4];
    #pragma acc serial copyin(nowhere)
    { int *p = nowhere[0]; *p = 1; }
    #pragma acc serial present(absent)
    absent[0] = 1;
    return 0;
}
