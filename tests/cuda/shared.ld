/* Gathers the static variables of functions, which are their __shared__ memory, so that threads.c can
 * poison it. A section attribute cannot do this: GCC ignores one in a template. */
SECTIONS
{
    .shared_memory : {
        HIDDEN(stand_in_shared_start = .);
        *(.bss._ZZ*)
        HIDDEN(stand_in_shared_end = .);
    }
}
INSERT BEFORE .bss;
