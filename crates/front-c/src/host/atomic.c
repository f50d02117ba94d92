{
  extern void GOMP_atomic_start(void), GOMP_atomic_end(void);
  __auto_type __accc_target = &(@TARGET@);
  __typeof__((__typeof__(*__accc_target))0) __accc_old, __accc_new;
  @OPERANDS@
  __builtin_choose_expr(
      sizeof __accc_old <= 8,
      __extension__({
        __atomic_load(__accc_target, &__accc_old, 5);
        @COMPARE_AND_SWAP@
      }),
      __extension__({
        GOMP_atomic_start();
        __accc_old = *__accc_target;
        @STORE@
        GOMP_atomic_end();
      }));
  @CAPTURE@;
}
