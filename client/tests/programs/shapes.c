// Programs of shapes that are easy to misjudge. Each runs for SECONDS of CPU time.
//
//   shapes varying|leaderless|forked|in-turns SECONDS
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, BYTES = 32768 };

static _Alignas(PAGE) char source[BYTES], destination[BYTES + PAGE];
static double seconds;

__attribute__((noinline)) void append(size_t distance) {
    char *to = destination + distance;
    const char *from = source;
    size_t count = BYTES;
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
}

// At every distance from `first` to `last` in turn.
static void copy_at(size_t first, size_t last) {
    memset(source, 1, BYTES);
    fprintf(stderr, "ready %d\n", getpid());
    while ((double)clock() / CLOCKS_PER_SEC < seconds) {
        for (size_t turn = 0; turn < 512; turn++) append(first + turn % (last - first + 1));
    }
}

static void *outlive_the_leader(void *unused) {
    (void)unused;
    copy_at(16, 16);
    exit(0);
}

// Two processes wake each other through pipes. Like the copier, it prints a share and a rate.
static int take_turns(void) {
    int there[2], back[2];
    char byte = 0;
    if (pipe(there) != 0 || pipe(back) != 0) return 1;
    if (fork() == 0) {
        close(there[1]);
        while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1) {}
        return 0;
    }
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    long turns = 0;
    while (++turns % 256 || (double)clock() / CLOCKS_PER_SEC < seconds) {
        if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1) return 1;
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    double elapsed = (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
    printf("0 %.0f\n", (double)turns / elapsed);
    close(there[1]);
    return wait(NULL) < 0;
}

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    seconds = atof(argv[2]);
    if (strcmp(argv[1], "in-turns") == 0) return take_turns();
    if (strcmp(argv[1], "varying") == 0) copy_at(0, 63);
    if (strcmp(argv[1], "leaderless") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, outlive_the_leader, NULL);
        pthread_exit(NULL);
    }
    if (strcmp(argv[1], "forked") == 0 && fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        copy_at(16, 16);
    }
    wait(NULL);
    return 0;
}
