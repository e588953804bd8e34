/* Prints which way memcpy and memset take at each size in the variable SIZES.
 *
 * It is built without the usual start-up code, which would tie it to the glibc that it was built
 * with. A read-only page inside the destination stops each call at its first store there. */

#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, BEFORE_THE_TRAP = 1024 };

static sigjmp_buf stopped;
static const unsigned char *volatile instruction;

static void on_fault(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    instruction = (const unsigned char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    siglongjmp(stopped, 1);
}

static const char *way_of(const unsigned char *code) {
    while (*code == 0x66 || (*code & 0xf0) == 0x40) {
        code++;
    }
    if (code[0] == 0xf3 && (code[1] == 0xa4 || code[1] == 0xaa)) {
        return "Rep";
    }
    /* SSE, then the two forms of VEX, then EVEX. */
    int prefix = *code == 0xc5 ? 2 : *code == 0xc4 ? 3 : *code == 0x62 ? 4 : 1;
    return code[prefix] == 0xe7 || code[prefix] == 0x2b ? "NonTemporal" : "Vector";
}

static char *pages(size_t size) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *start = mmap(NULL, size + 2 * PAGE, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (start == MAP_FAILED) {
        _exit(1);
    }
    return start;
}

static void trace(size_t size) {
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    void *(*volatile fill)(void *, int, size_t) = memset;
    char *from = pages(size), *to = pages(size);
    mprotect(to + PAGE, PAGE, PROT_READ);
    /* Half a page apart, every loop runs forwards. */
    if (!sigsetjmp(stopped, 1)) {
        copy(to + PAGE - BEFORE_THE_TRAP, from + PAGE / 2 - BEFORE_THE_TRAP, size);
        _exit(1);
    }
    printf("%s ", way_of(instruction));
    if (!sigsetjmp(stopped, 1)) {
        fill(to + PAGE - BEFORE_THE_TRAP, 1, size);
        _exit(1);
    }
    printf("%s\n", way_of(instruction));
    munmap(from, size + 2 * PAGE);
    munmap(to, size + 2 * PAGE);
}

__attribute__((force_align_arg_pointer)) void trace_each(void) {
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    /* Each size ends with a space. Newer headers would bind strtoul to a version of its own. */
    size_t size = 0;
    for (const char *at = getenv("SIZES"); at && *at; at++) {
        if (*at == ' ') {
            trace(size);
            size = 0;
        } else {
            size = 10 * size + (size_t)(*at - '0');
        }
    }
    fflush(stdout);
    _exit(0);
}
