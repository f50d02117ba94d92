! The OpenACC runtime routines. The module holds only interfaces, so it has no object to link.
!
! Data arguments are assumed-rank targets, so that a strided section arrives as itself and not as
! a temporary copy. A length may be an integer of 4 or 8 bytes.
module openacc
  use, intrinsic :: iso_c_binding, only: c_int, c_size_t
  implicit none
  private :: c_int, c_size_t

  integer, parameter :: acc_device_kind = c_int
  integer, parameter :: acc_device_property_kind = c_int
  integer, parameter :: acc_handle_kind = c_int

  integer(acc_device_kind), parameter :: acc_device_none = 0
  integer(acc_device_kind), parameter :: acc_device_default = 1
  integer(acc_device_kind), parameter :: acc_device_host = 2
  integer(acc_device_kind), parameter :: acc_device_not_host = 3
  integer(acc_device_kind), parameter :: acc_device_nvidia = 4
  integer(acc_device_kind), parameter :: acc_device_emulated = 5

  integer(acc_device_property_kind), parameter :: acc_property_memory = 1
  integer(acc_device_property_kind), parameter :: acc_property_free_memory = 2
  integer(acc_device_property_kind), parameter :: acc_property_shared_memory_support = 3

  integer(acc_handle_kind), parameter :: acc_async_noval = -1
  integer(acc_handle_kind), parameter :: acc_async_sync = -2
  integer(acc_handle_kind), parameter :: acc_async_default = -3

  ! Devices.
  interface
    function acc_get_num_devices(dev_type) &
        bind(c, name="accc_acc_get_num_devices")
      import
      integer(c_int), value :: dev_type
      integer(c_int) :: acc_get_num_devices
    end function
    function acc_get_device_type() &
        bind(c, name="accc_acc_get_device_type")
      import
      integer(c_int) :: acc_get_device_type
    end function
    function acc_get_device_num(dev_type) &
        bind(c, name="accc_acc_get_device_num")
      import
      integer(c_int), value :: dev_type
      integer(c_int) :: acc_get_device_num
    end function
    function acc_get_property(dev_num, dev_type, property) &
        bind(c, name="accc_acc_get_property")
      import
      integer(c_int), value :: dev_num, dev_type, property
      integer(c_size_t) :: acc_get_property
    end function
    function acc_on_device(dev_type) &
        bind(c, name="accc_acc_on_device")
      import
      integer(c_int), value :: dev_type
      logical :: acc_on_device
    end function
    subroutine acc_set_device_type(dev_type) &
        bind(c, name="accc_acc_set_device_type")
      import
      integer(c_int), value :: dev_type
    end subroutine
    subroutine acc_init(dev_type) &
        bind(c, name="accc_acc_init")
      import
      integer(c_int), value :: dev_type
    end subroutine
    subroutine acc_shutdown(dev_type) &
        bind(c, name="accc_acc_shutdown")
      import
      integer(c_int), value :: dev_type
    end subroutine
    subroutine acc_set_device_num(dev_num, dev_type) &
        bind(c, name="accc_acc_set_device_num")
      import
      integer(c_int), value :: dev_num, dev_type
    end subroutine
  end interface

  ! Queues.
  interface
    function acc_async_test(wait_arg) &
        bind(c, name="accc_acc_async_test")
      import
      integer(c_int), value :: wait_arg
      logical :: acc_async_test
    end function
    function acc_async_test_all() &
        bind(c, name="accc_acc_async_test_all")
      import
      logical :: acc_async_test_all
    end function
    function acc_get_default_async() &
        bind(c, name="accc_acc_get_default_async")
      import
      integer(c_int) :: acc_get_default_async
    end function
    subroutine acc_wait(wait_arg) &
        bind(c, name="accc_acc_wait")
      import
      integer(c_int), value :: wait_arg
    end subroutine
    subroutine acc_wait_async(wait_arg, async_arg) &
        bind(c, name="accc_acc_wait_async")
      import
      integer(c_int), value :: wait_arg, async_arg
    end subroutine
    subroutine acc_wait_all() &
        bind(c, name="accc_acc_wait_all")
    end subroutine
    subroutine acc_wait_all_async(async_arg) &
        bind(c, name="accc_acc_wait_all_async")
      import
      integer(c_int), value :: async_arg
    end subroutine
    subroutine acc_set_default_async(async_arg) &
        bind(c, name="accc_acc_set_default_async")
      import
      integer(c_int), value :: async_arg
    end subroutine
  end interface

  ! Data.
  interface
    function acc_is_present(a, len) &
        bind(c, name="accc_fortran_is_present")
      import
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in), optional :: len
      logical :: acc_is_present
    end function
    subroutine acc_copyin(a, len) &
        bind(c, name="accc_fortran_copyin")
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in), optional :: len
    end subroutine
    subroutine acc_create(a, len) &
        bind(c, name="accc_fortran_create")
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in), optional :: len
    end subroutine
    subroutine acc_copyout(a, len) &
        bind(c, name="accc_fortran_copyout")
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in), optional :: len
    end subroutine
    subroutine acc_copyout_finalize(a, len) &
        bind(c, name="accc_fortran_copyout_finalize")
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in), optional :: len
    end subroutine
    subroutine acc_delete(a, len) &
        bind(c, name="accc_fortran_delete")
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in), optional :: len
    end subroutine
    subroutine acc_delete_finalize(a, len) &
        bind(c, name="accc_fortran_delete_finalize")
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in), optional :: len
    end subroutine
    subroutine acc_update_device(a, len) &
        bind(c, name="accc_fortran_update_device")
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in), optional :: len
    end subroutine
    subroutine acc_update_self(a, len) &
        bind(c, name="accc_fortran_update_self")
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in), optional :: len
    end subroutine
  end interface

  interface acc_copyin_async
    subroutine accc_copyin_whole(a, async_arg) &
        bind(c, name="accc_fortran_copyin_whole")
      import
      type(*), dimension(..), target :: a
      integer(c_int), value :: async_arg
    end subroutine
    subroutine accc_copyin_sized(a, len, async_arg) &
        bind(c, name="accc_fortran_copyin_sized")
      import
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in) :: len
      integer(c_int), value :: async_arg
    end subroutine
  end interface

  interface acc_create_async
    subroutine accc_create_whole(a, async_arg) &
        bind(c, name="accc_fortran_create_whole")
      import
      type(*), dimension(..), target :: a
      integer(c_int), value :: async_arg
    end subroutine
    subroutine accc_create_sized(a, len, async_arg) &
        bind(c, name="accc_fortran_create_sized")
      import
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in) :: len
      integer(c_int), value :: async_arg
    end subroutine
  end interface

  interface acc_copyout_async
    subroutine accc_copyout_whole(a, async_arg) &
        bind(c, name="accc_fortran_copyout_whole")
      import
      type(*), dimension(..), target :: a
      integer(c_int), value :: async_arg
    end subroutine
    subroutine accc_copyout_sized(a, len, async_arg) &
        bind(c, name="accc_fortran_copyout_sized")
      import
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in) :: len
      integer(c_int), value :: async_arg
    end subroutine
  end interface

  interface acc_copyout_finalize_async
    subroutine accc_copyout_finalize_whole(a, async_arg) &
        bind(c, name="accc_fortran_copyout_finalize_whole")
      import
      type(*), dimension(..), target :: a
      integer(c_int), value :: async_arg
    end subroutine
    subroutine accc_copyout_finalize_sized(a, len, async_arg) &
        bind(c, name="accc_fortran_copyout_finalize_sized")
      import
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in) :: len
      integer(c_int), value :: async_arg
    end subroutine
  end interface

  interface acc_delete_async
    subroutine accc_delete_whole(a, async_arg) &
        bind(c, name="accc_fortran_delete_whole")
      import
      type(*), dimension(..), target :: a
      integer(c_int), value :: async_arg
    end subroutine
    subroutine accc_delete_sized(a, len, async_arg) &
        bind(c, name="accc_fortran_delete_sized")
      import
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in) :: len
      integer(c_int), value :: async_arg
    end subroutine
  end interface

  interface acc_delete_finalize_async
    subroutine accc_delete_finalize_whole(a, async_arg) &
        bind(c, name="accc_fortran_delete_finalize_whole")
      import
      type(*), dimension(..), target :: a
      integer(c_int), value :: async_arg
    end subroutine
    subroutine accc_delete_finalize_sized(a, len, async_arg) &
        bind(c, name="accc_fortran_delete_finalize_sized")
      import
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in) :: len
      integer(c_int), value :: async_arg
    end subroutine
  end interface

  interface acc_update_device_async
    subroutine accc_update_device_whole(a, async_arg) &
        bind(c, name="accc_fortran_update_device_whole")
      import
      type(*), dimension(..), target :: a
      integer(c_int), value :: async_arg
    end subroutine
    subroutine accc_update_device_sized(a, len, async_arg) &
        bind(c, name="accc_fortran_update_device_sized")
      import
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in) :: len
      integer(c_int), value :: async_arg
    end subroutine
  end interface

  interface acc_update_self_async
    subroutine accc_update_self_whole(a, async_arg) &
        bind(c, name="accc_fortran_update_self_whole")
      import
      type(*), dimension(..), target :: a
      integer(c_int), value :: async_arg
    end subroutine
    subroutine accc_update_self_sized(a, len, async_arg) &
        bind(c, name="accc_fortran_update_self_sized")
      import
      type(*), dimension(..), target :: a
      type(*), dimension(..), intent(in) :: len
      integer(c_int), value :: async_arg
    end subroutine
  end interface

  ! Older spellings.
  interface acc_pcopyin
    procedure acc_copyin
  end interface
  interface acc_present_or_copyin
    procedure acc_copyin
  end interface
  interface acc_pcreate
    procedure acc_create
  end interface
  interface acc_present_or_create
    procedure acc_create
  end interface
  interface acc_async_wait
    procedure acc_wait
  end interface
  interface acc_async_wait_all
    procedure acc_wait_all
  end interface
end module openacc
