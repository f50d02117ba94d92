/* Under -mcmodel=medium, `ld -r` makes a section named LARGE_COMMON. The final link then puts the
   big common blocks there, and gives them no memory. */
SECTIONS { .lbss 0 : { *(.lbss) *(LARGE_COMMON) } } INSERT AFTER .bss;
