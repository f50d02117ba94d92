! flags: -Mcuda
! targets: device
program devices
  use cudafor
  use accel_lib
  implicit none
  type(cudaDeviceProp) :: properties
  integer(cuda_count_kind) :: free, total
  integer :: count, device, status, a(10), i
  if (cudaGetDeviceCount(count) /= cudaSuccess .or. count < 1) stop 1
  if (cudaSetDevice(count) /= cudaErrorInvalidDevice) stop 2
  if (cudaGetErrorString(cudaGetLastError()) == 'no error') stop 3
  if (cudaSetDevice(count - 1) /= cudaSuccess) stop 4
  status = cudaGetDevice(device)
  if (device /= count - 1 .or. device /= acc_get_device_num(acc_device_nvidia)) stop 5
  status = cudaGetDeviceProperties(properties, device)
  if (properties%name == '' .or. properties%multiProcessorCount < 1) stop 6
  status = cudaMemGetInfo(free, total)
  if (total /= properties%totalGlobalMem .or. total /= acc_get_memory() .or. free > total) stop 7
  a = 0
  !$acc parallel loop copyout(a) async(1)
  do i = 1, 10
    a(i) = max(i, 2)
  end do
  status = cudaDeviceSynchronize()
  if (sum(a) /= 56 .or. cudaGetLastError() /= cudaSuccess) stop 8
end program
