// env: ACC_DEVICE_TYPE=abacus
// fails: ACC_DEVICE_TYPE=abacus names no target
int main(void)
{
    int x = 0;
    #pragma acc serial copy(x)
    x = 1;
    return 0;
}
