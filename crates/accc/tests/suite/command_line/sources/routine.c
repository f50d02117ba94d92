#pragma acc routine seq
int twice(int x);

int main(void)
{
    int a[4];
    #pragma acc parallel loop copyout(a)
    for (int i = 0; i < 4; i++)
        a[i] = twice(i);
    return a[3] != 6;
}
