! Components of every kind, with and without their parents on the device.
module shapes
  use iso_c_binding, only: c_ptr
  implicit none
  type point
    integer(1) :: tag = 7
    real(8) :: x = 0, y = 0
  contains
    procedure :: length
    procedure, private :: plus
    generic :: operator(+) => plus
  end type
  type, extends(point) :: mass
    character(3) :: name
    real :: weight(0:1)
  end type
  type row
    character(:), allocatable :: label
    class(point), allocatable :: anything
    type(c_ptr) :: handle
    real(16) :: wide
    procedure(length), pointer, nopass :: measure
    real, allocatable :: v(:, :)
    real, pointer :: p(:) => null()
    type(row), pointer :: next => null()
    integer :: n
  end type
  type mesh
    integer :: n, fixed(4)
    real, allocatable :: u(:)
    type(row), allocatable :: rows(:)
  contains
    procedure :: double
  end type
  type(point), parameter :: east = point(x=1)
contains
  elemental real(8) function length(self)
    class(point), intent(in) :: self
    length = hypot(self%x, self%y)
  end function
  elemental type(point) function plus(a, b)
    class(point), intent(in) :: a, b
    plus%x = a%x + b%x
    plus%y = a%y + b%y
  end function
  subroutine double(self)
    class(mesh) :: self
    integer :: i
    !$acc parallel loop present(self%u)
    do i = 1, self%n
      self%u(i) = 2 * self%u(i)
    end do
  end subroutine
  real function at(m, i)
    type(mesh) :: m
    integer :: i
    at = m%u(i) + m%n
  end function
end module

program derived_types
  use shapes
  implicit none
  call plain_records()
  call without_parent()
  call deep_copy()
  call overlapping_paths()
contains
  subroutine plain_records()
    type(mass) :: bodies(50)
    type(point) :: t, sums(50)
    real(8) :: lengths(50)
    integer :: i
    bodies%name = 'abc'
    !$acc parallel loop private(t)
    do i = 1, 50
      t = point(1_1, 3 * i, y=4 * i)
      t%tag = 2
      bodies(i)%point = t
      bodies(i)%weight = [i, -i]
      lengths(i) = bodies(i)%length()
      sums(i) = t + east
    end do
    !$acc kernels
    bodies%y = bodies%x + bodies%weight(1)
    !$acc end kernels
    do i = 1, 50
      if (abs(lengths(i) - 5 * i) > 2 * spacing(5d0 * i) .or. bodies(i)%y /= 2 * i .or. bodies(i)%tag /= 2) error stop 1
      if (sums(i)%x /= 3 * i + 1 .or. sums(i)%tag /= 7 .or. bodies(i)%name /= 'abc') error stop 2
    end do
  end subroutine

  subroutine without_parent()
    type(mesh) :: m, never_allocated
    integer :: i, k
    m%n = 20
    m%u = [(real(i), i=1, 20)]
    allocate (m%rows(2))
    allocate (m%rows(2)%v(-1:1, 2))
    k = 2
    !$acc data copy(m%u) copyout(m%rows(k)%v, m%fixed)
    call m%double()
    !$acc kernels
    m%rows(k)%v(:, :) = m%u(3)
    m%fixed = m%n
    if (allocated(never_allocated%rows)) m%u(1) = never_allocated%rows(k)%v(1, 1) + never_allocated%rows(k)%n
    !$acc end kernels
    !$acc end data
    if (m%u(1) /= 2 .or. m%u(20) /= 40 .or. any(m%rows(2)%v /= 6) .or. any(m%fixed /= 20)) error stop 3
    !$acc serial
    m%n = m%n + 1
    !$acc end serial
    if (m%n /= 21) error stop 4
  end subroutine

  subroutine deep_copy()
    type(mesh) :: m
    real, target :: pool(12)
    real :: got(3)
    integer :: i, j
    pool = [(real(i), i=1, 12)]
    m%n = 3
    allocate (m%rows(3))
    m%rows%n = [1, 2, 3]
    !$acc enter data copyin(m, m%rows, pool)
    ! These are allocated after their parents were copied, so attaching must bring their bounds.
    m%u = [10, 20, 30]
    !$acc enter data copyin(m%u)
    do i = 1, 3
      allocate (m%rows(i)%v(0:i, 2:3), source=0.0)
      m%rows(i)%p => pool(i::3)
      !$acc enter data copyin(m%rows(i)%v, m%rows(i)%p)
    end do
    !$acc parallel loop present(m) copyout(got)
    do i = 1, m%n
      do j = 0, m%rows(i)%n
        m%rows(i)%v(j, 3) = m%rows(i)%p(j + 1) + size(m%rows(i)%v)
      end do
      got(i) = at(m, i) + merge(100, 0, associated(m%rows(i)%next))
    end do
    do i = 1, 3
      !$acc exit data copyout(m%rows(i)%v) delete(m%rows(i)%p)
      if (any(m%rows(i)%v(:, 3) /= [(i + 3 * j + 2 * (i + 1), j=0, i)])) error stop 5
    end do
    !$acc exit data delete(m%u, m%rows, m, pool)
    if (any(got /= [13, 23, 33])) error stop 6
  end subroutine

  subroutine overlapping_paths()
    type(mesh) :: levels(2)
    integer :: i, old, new
    levels(1)%u = [(1.0, i=1, 300)]
    levels(2)%u = levels(1)%u
    old = 1
    do new = 2, 1, -1
      !$acc kernels
      do i = 2, 300
        levels(new)%u(i) = levels(old)%u(i - 1) + 1
      end do
      !$acc end kernels
    end do
    if (levels(2)%u(300) /= 2 .or. levels(1)%u(300) /= 300) error stop 7
  end subroutine
end program
