int returns(int n)
{
#pragma acc serial
    if (n) return 1; // error: `return` jumps out of a `serial` region
    return 0;
}

void breaks(int n)
{
#pragma acc parallel loop
    for (int i = 0; i < n; i++) continue;
    while (n)
#pragma acc data copy(n)
        break; // error: `break` jumps out of a `data` region
}

void enters(int n)
{
    goto inside; // error: `goto` jumps into a `kernels` region
#pragma acc kernels
    { inside: n++; }
}

void switches(int n)
{
    switch (n) {
#pragma acc data copy(n)
        { case 1: n++; } // error: `switch` jumps into a `data` region
    }
}
