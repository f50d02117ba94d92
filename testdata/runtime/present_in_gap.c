// The second section lies within the first one's span, but the device has none of its elements.
// targets: device
// fails: present_in_gap.c:8: in main: variable 'grid[1:2][4:2]' is only partially present
int main(void)
{
    double grid[8][8] = {{0}};
    #pragma acc enter data copyin(grid[0:8][0:2])
    #pragma acc enter data copyin(grid[1:2][4:2])
    return 0;
}
