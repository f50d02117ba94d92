! fails: a queue or a device number must be an integer
include 'openacc_lib.h'
call acc_wait(1.5)
end
