// targets: device
// fails: out_of_memory.c:6: in main: out of device memory: 'vast
int main(void)
{
    char *vast = (char *)(1L << 50);
    #pragma acc enter data create(vast[0:1L << 44])
    return 0;
}
