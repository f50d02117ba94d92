# Joins the host code of a file with no directives, so that its object links without the runtime.
# That code calls these entry points only if `accc_f_is_linked` gives an address.

	.weak accc_f_look_for, accc_f_take_back, accc_f_note_copy, accc_f_end_copies
	.weak accc_f_lend, accc_f_lend_, accc_f_lend__

	.text
	.type accc_f_is_linked, @function
accc_f_is_linked:
	mov accc_f_look_for@GOTPCREL(%rip), %rax
	ret
