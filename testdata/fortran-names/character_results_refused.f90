program character_results_refused
  implicit none
  character(8) :: s
  !$acc serial
  s = deferred()    ! error: whose result is allocatable or a pointer
  s = shrinking(3)
  !$acc end serial
contains
  function deferred()
    character(:), allocatable :: deferred
    deferred = 'a'
  end function

  recursive function shrinking(n) result(text)
    integer, intent(in) :: n
    character(n) :: text
    text = 'a'
    if (n > 1) text = 'b' // shrinking(n - 1)    ! error: characters of varying size
  end function
end program
