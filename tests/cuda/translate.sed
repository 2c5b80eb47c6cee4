# Rewrites, in a whole preprocessed program, what no macro can turn into C++. No line moves.

# `extern __shared__ T name[];` becomes a pointer to the launch's dynamic shared memory.
s/@shared@(\s+(volatile\s+)?)extern\b/extern\1@shared@/g
s/\bextern(\s+(volatile\s+)?)@shared@([^;[]*\W)(\w+)\s*\[\s*\]([^;]*);/\1\3(*const \&\4)\5 = stand_in::dynamic_shared();/g

# Threads take turns, so any other __shared__ variable is a static one.
s/\bstatic(\s+(volatile\s+)?)@shared@/static\1/g
s/@shared@(\s+static\b)?/static/g

# Launch bounds may depend on template arguments, so they become the size of a symbol in the kernel's
# body, for limits.awk. A declaration without a body loses them.
s/@bounds([^@]*)@([^{;]*)\{/\2{ STAND_IN_BOUNDS(\1)/g
s/@bounds[^@]*@//g
