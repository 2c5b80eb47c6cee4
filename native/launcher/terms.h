/* What the launcher and the runner must agree on. */
#ifndef KS_LAUNCHER_TERMS_H
#define KS_LAUNCHER_TERMS_H

enum { LAUNCHER_MOST_BUFFERS = 32 };

/* Its exit code after a whole run. A kernel that calls exit hardly gives this one. */
enum { LAUNCHER_FINISHED = 86 };

/* Before a kernel runs under any tool, such a line is printed for each buffer. It goes on with the
 * buffer's name, bytes and address. */
#define KS_BUFFER_LINE "ksweep: the buffer "

#endif
