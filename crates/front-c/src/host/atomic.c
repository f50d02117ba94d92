{
  __auto_type __accc_target = &(@TARGET@);
  __typeof__((__typeof__(*__accc_target))0) __accc_old, __accc_new;
  @OPERANDS@
  __atomic_load(__accc_target, &__accc_old, 5);
  if (@CHANGES@)
    do
      __accc_new = @NEW@;
    while (!__atomic_compare_exchange(__accc_target, &__accc_old, &__accc_new, 0, 5, 5));
  @CAPTURE@;
}
