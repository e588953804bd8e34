// Does things that a careless profiler disturbs, and prints what it noticed.
//
//   bystander WHAT [COMMAND...]
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t handled;

static void count(int signal) {
    (void)signal;
    handled++;
}

static void spin(int steps) {
    for (int step = 0; step < steps; step++) __asm__ volatile("");
}

// One read that asks Linux to wait for 100 bytes. They come in pieces, each followed by a signal
// that is ignored. Under a tracer the first signal would end the read.
static void reads_whole(void) {
    enum { PIECE = 10, WANTED = 100 };
    int ends[2], wanted = WANTED;
    char bytes[WANTED] = {0};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) exit(1);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVLOWAT, &wanted, sizeof wanted);
    if (fork() == 0) {
        for (int sent = 0; sent < WANTED && write(ends[1], bytes, PIECE) == PIECE; sent += PIECE) {
            usleep(10000);
            kill(getppid(), SIGWINCH);
        }
        _exit(0);
    }
    printf("%zd bytes\n", read(ends[0], bytes, WANTED));
    wait(NULL);
}

// Says when it is ready, waits for the first SIGINT or SIGTERM, and lingers for any second one.
static void counts_signals(void) {
    signal(SIGINT, count);
    signal(SIGTERM, count);
    fprintf(stderr, "ready %d\n", getpid());
    while (!handled) spin(1000);
    usleep(500000);
    printf("%d handled\n", handled);
}

static void *execute(void *command) {
    char **words = command;
    execvp(words[0], words);
    exit(127);
}

int main(int argc, char **argv) {
    const char *what = argc > 1 ? argv[1] : "";
    if (strcmp(what, "reads-whole") == 0) reads_whole();
    if (strcmp(what, "counts-signals") == 0) counts_signals();
    if (strcmp(what, "exec-from-thread") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, execute, argv + 2);
        pause();
    }
    return 0;
}
