// Does things that a careless tracer disturbs, and prints what it noticed.
//
//   bystander WHAT [COMMAND...]
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t handled;

static void count(int signal) {
    (void)signal;
    handled++;
}

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int has_time_left(void) { return seconds_on(CLOCK_PROCESS_CPUTIME_ID) < 0.3; }

static void spin(int steps) {
    for (int step = 0; step < steps; step++) __asm__ volatile("");
}

static int wait_for_nothing(int epoll, int milliseconds) {
    struct epoll_event event;
    return epoll_wait(epoll, &event, 1, milliseconds);
}

// Very short waits, so that it is often found running just as it goes to sleep.
static void waits(void) {
    int failed = 0, early = 0;
    sigset_t none;
    sigemptyset(&none);
    const struct timespec moment = {0, 1};
    int epoll = epoll_create1(0);
    prctl(PR_SET_TIMERSLACK, 1);
    for (int round = 0; has_time_left(); round++) {
        failed += sigtimedwait(&none, NULL, &moment) < 0 && errno == EINTR;
        if (round % 64) continue;
        double start = seconds_on(CLOCK_MONOTONIC);
        failed += wait_for_nothing(epoll, 1) < 0;
        early += seconds_on(CLOCK_MONOTONIC) - start < 0.001;
    }
    printf("%d failed, %d early\n", failed, early);
}

// One wait, during which a child keeps sending SIGWINCH.
static void wait_under_signals(void) {
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        for (int sent = 0; sent < 1000; sent++) {
            usleep(20000);
            kill(parent, SIGWINCH);
        }
        _exit(0);
    }
    double start = seconds_on(CLOCK_MONOTONIC);
    int result = wait_for_nothing(epoll_create1(0), 300);
    const char *outcome = result < 0 ? strerror(errno) : "timed out";
    int early = result == 0 && seconds_on(CLOCK_MONOTONIC) - start < 0.3;
    int late = waitpid(child, NULL, WNOHANG) == child;
    if (!late) kill(child, SIGKILL);
    printf("%s%s%s\n", outcome, early ? " early" : "", late ? " late" : "");
}

static void signals_itself(void) {
    signal(SIGUSR1, count);
    for (int sent = 0; sent < 1000; sent++) {
        kill(getpid(), SIGUSR1);
        spin(100000);
    }
    printf("%d handled\n", handled);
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

static void *sleeper(void *wakes) {
    struct rusage usage;
    wait_for_nothing(epoll_create1(0), 600);
    getrusage(RUSAGE_THREAD, &usage);
    *(long *)wakes = usage.ru_nvcsw;
    return NULL;
}

static void sleeps_beside_work(void) {
    pthread_t thread;
    long wakes = 0;
    pthread_create(&thread, NULL, sleeper, &wakes);
    while (has_time_left()) spin(100000);
    pthread_join(thread, NULL);
    printf("%ld\n", wakes);
}

static void *execute(void *command) {
    char **words = command;
    execvp(words[0], words);
    exit(127);
}

int main(int argc, char **argv) {
    const char *what = argc > 1 ? argv[1] : "";
    if (strcmp(what, "waits") == 0) waits();
    if (strcmp(what, "handled-signals") == 0) {
        signal(SIGWINCH, count);
        wait_under_signals();
    }
    if (strcmp(what, "signals-itself") == 0) signals_itself();
    if (strcmp(what, "counts-signals") == 0) counts_signals();
    if (strcmp(what, "sleeps-beside-work") == 0) sleeps_beside_work();
    if (strcmp(what, "exec-from-thread") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, execute, argv + 2);
        pause();
    }
    return 0;
}
