/* cmocka, behind the headers that it needs first. */
#ifndef KS_TESTS_UNIT_H
#define KS_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#endif
