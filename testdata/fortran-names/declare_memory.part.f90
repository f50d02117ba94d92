subroutine resize(n)
  use state, only: f => field
  integer :: n
  if (n < 0) go to 10
10 if (allocated(f)) deallocate (f)
  if (n > 0) allocate (f(n))
end subroutine
