call fill<<<1, 32>>>(a) ! error: CUDA Fortran's kernel launch
end
