! The OpenACC runtime routines, for Fortran of either source form.
      include 'accc_openacc.inc'

      interface acc_on_device
        function accc_acc_on_device(dev_type) bind(c)
          integer(4), value :: dev_type
          logical(4) :: accc_acc_on_device
        end function
      end interface
      interface acc_async_test
        function accc_f_async_test(wait_arg) bind(c)
          type(*), dimension(..), intent(in) :: wait_arg
          logical(4) :: accc_f_async_test
        end function
      end interface
      interface acc_async_test_all
        function accc_acc_async_test_all() bind(c)
          logical(4) :: accc_acc_async_test_all
        end function
      end interface
      interface acc_is_present
        function accc_f_is_present(a, len) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), intent(in), optional :: len
          logical(4) :: accc_f_is_present
        end function
      end interface
