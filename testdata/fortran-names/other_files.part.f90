module kinds
  use iso_fortran_env, only: real64
  implicit none
  integer, parameter :: wp = real64, ik = selected_int_kind(range(1) + 1)
end module

module fields
  use kinds
  implicit none
  private
  public :: wp, ik
  integer(ik), public, parameter :: big = -5000000000_ik
  real(wp), public, parameter :: third = -1 / 3.0_wp, least = tiny(1.0_wp)
  real, public, parameter :: tenth = 0.1
  complex, public, parameter :: turn = (0, -1.5)
  logical, public, parameter :: yes = .true.
  character(*), public, parameter :: title = "it's (open"
  real(wp), public, allocatable :: u(:, :)
  real(wp), public :: edge(-1:2), scale
  integer, public :: shared(3)
  common /block/ shared
  real :: hidden = 7
end module

module renamed
  use fields, only: velocity => u
end module
