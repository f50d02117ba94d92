! triples: two of NWChem's CCSD(T) kernels: a six-index result, one short summed index, operands interleaved.
include '../more/support.inc'

module triples_kernels
  implicit none
contains
  subroutine doubles(nh, np, t2h, v2h, t2p, v2p, t3)
    integer, intent(in) :: nh, np
    real(8), intent(in) :: t2h(nh, np, np, nh), v2h(nh, nh, np, nh), t2p(np, np, nh, nh), v2p(np, nh, np, np)
    real(8), intent(inout) :: t3(nh, nh, nh, np, np, np)
    integer :: h1, h2, h3, h7, p4, p5, p6, p7
    !$acc parallel loop collapse(6) present(t2h, v2h, t3)
    do p4 = 1, np
    do p5 = 1, np
    do p6 = 1, np
    do h1 = 1, nh
    do h2 = 1, nh
    do h3 = 1, nh
      !$acc loop seq
      do h7 = 1, nh
        t3(h3, h2, h1, p6, p5, p4) = t3(h3, h2, h1, p6, p5, p4) - t2h(h7, p4, p5, h1) * v2h(h3, h2, p6, h7)
      end do
    end do
    end do
    end do
    end do
    end do
    end do
    !$acc parallel loop collapse(6) present(t2p, v2p, t3)
    do p4 = 1, np
    do p5 = 1, np
    do p6 = 1, np
    do h1 = 1, nh
    do h2 = 1, nh
    do h3 = 1, nh
      !$acc loop seq
      do p7 = 1, np
        t3(h3, h2, h1, p6, p5, p4) = t3(h3, h2, h1, p6, p5, p4) + t2p(p7, p4, h1, h2) * v2p(p7, h3, p6, p5)
      end do
    end do
    end do
    end do
    end do
    end do
    end do
  end subroutine doubles
end module triples_kernels

program triples
  use support
  use triples_kernels
  implicit none
  real(8), allocatable, dimension(:) :: t2h, v2h, t2p, v2p, t3
  real(8) :: t(runs), start
  integer :: nh, np, run, s, steps

  nh = merge(3, 14, small_case()); np = merge(5, 22, small_case()); steps = merge(1, 12, small_case())
  allocate (t2h(nh**2 * np**2), v2h(nh**3 * np), t2p(nh**2 * np**2), v2p(nh * np**3), t3(nh**3 * np**3), source=0d0)
  call fill(t2h, size(t2h), 1, -1d0, 1d0)
  call fill(v2h, size(v2h), 2, -1d0, 1d0)
  call fill(t2p, size(t2p), 3, -1d0, 1d0)
  call fill(v2p, size(v2p), 4, -1d0, 1d0)

  !$acc data copyin(t2h, v2h, t2p, v2p) copy(t3)
  do run = 1, runs
    start = now()
    do s = 1, steps
      call doubles(nh, np, t2h, v2h, t2p, v2p, t3)
    end do
    !$acc wait
    t(run) = now() - start
  end do
  !$acc end data

  call report('triples', t, checksum(t3, size(t3), 1))
end program triples
