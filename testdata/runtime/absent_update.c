// targets: device
// fails: absent_update.c:6: in main: variable 'weights
int main(void)
{
    double weights[8];
    #pragma acc update self(weights[0:4])
    return 0;
}
