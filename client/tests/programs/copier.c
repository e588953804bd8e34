// Spends a chosen part of its CPU time copying at a chosen distance, and prints the true part,
// then the bytes that it copied in each second of the wall clock.
//
//   copier HOW DISTANCE PERCENT SECONDS [BYTES [THREADS [SLEEPERS]]]
//
// It ends once it has used SECONDS of CPU time. With PERCENT 0 it never copies.
// Its file is in memory, unless COPIER_FOLDER names a folder for it.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, MOST_THREADS = 64 };
// Not a multiple of the page size, so that a tool that ignores the file offset goes wrong.
enum { FILE_OFFSET = 1000 };

static const char *how;
static size_t distance, bytes = 32768;
static double part, seconds_each;

struct worker {
    pthread_t thread;
    char *source, *destination;
    int file, ends[2];
    double copying, copied;
};

static void need(int holds, const char *what) {
    if (!holds) {
        perror(what);
        exit(1);
    }
}

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int is(const char *name) { return strcmp(how, name) == 0; }

static char *touched_pages(void) {
    size_t len = bytes + 3 * PAGE;
    char *pages = mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    need(pages != MAP_FAILED, "mmap");
    return memset(pages, 1, len);
}

static void moved(ssize_t count) { need(count == (ssize_t)bytes, how); }

static void copy_memory(const struct worker *worker) {
    char *to = worker->destination + distance;
    const char *from = worker->source;
    size_t count = is("movsq") ? bytes / 8 : bytes;
    if (is("movsq")) {
        __asm__ volatile("rep movsq" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
    } else if (is("movsb")) {
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
    } else {
        memcpy(to, from, count);
        __asm__ volatile("" : : "r"(to) : "memory");
    }
}

static void copy_with_file(const struct worker *worker) {
    int file = worker->file;
    char *in = worker->destination + FILE_OFFSET + distance;
    char *out = worker->source + PAGE + FILE_OFFSET - distance;
    // The first buffer is short and elsewhere, so the distance is the second one's alone.
    struct iovec ins[] = {{worker->source + 2000, 8}, {in + 8, bytes - 8}};
    struct iovec outs[] = {{worker->destination + 2000, 8}, {out + 8, bytes - 8}};
    if (how[0] != 'p') need(lseek(file, FILE_OFFSET, SEEK_SET) == FILE_OFFSET, "lseek");

    if (is("read")) moved(read(file, in, bytes));
    if (is("pread")) moved(pread(file, in, bytes, FILE_OFFSET));
    if (is("readv")) moved(readv(file, ins, 2));
    if (is("preadv")) moved(preadv(file, ins, 2, FILE_OFFSET));
    if (is("write")) moved(write(file, out, bytes));
    if (is("pwrite")) moved(pwrite(file, out, bytes, FILE_OFFSET));
    if (is("writev")) moved(writev(file, outs, 2));
    if (is("pwritev")) moved(pwritev(file, outs, 2, FILE_OFFSET));
}

// Both calls are at the distance.
static void copy_through(const struct worker *worker) {
    moved(write(worker->ends[1], worker->source + PAGE - distance, bytes));
    moved(read(worker->ends[0], worker->destination + distance, bytes));
}

// The tests look for this name and the next in stacks.
__attribute__((noinline)) void copy_a_batch(const struct worker *worker, size_t copies) {
    int through = is("pipe") || is("socket"), in_memory = how[0] == 'm';
    for (size_t done = 0; done < copies; done++) {
        if (through) {
            copy_through(worker);
        } else if (in_memory) {
            copy_memory(worker);
        } else {
            copy_with_file(worker);
        }
    }
}

__attribute__((noinline)) void *work(void *argument) {
    struct worker *worker = argument;
    unsigned seed = 1;
    // Reading the clock is a system call, and takes time of its own. A program that only
    // copies has no parts to mix, so it can do that rarely.
    size_t batch_bytes = part < 1 ? 256 << 10 : 4 << 20;
    double start = seconds_on(CLOCK_THREAD_CPUTIME_ID), now = start;
    while (now - start < seconds_each) {
        size_t length = 1 + (size_t)rand_r(&seed) % 8;
        int copies = worker->copying < part * (now - start);
        if (copies) {
            size_t count = 1 + length * batch_bytes / bytes;
            copy_a_batch(worker, count);
            worker->copied += (double)(count * bytes);
        } else {
            for (size_t step = 0; step < length * 200000; step++) __asm__ volatile("");
        }
        double before = now;
        now = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        if (copies) worker->copying += now - before;
    }
    return NULL;
}

static void *sleep_for_ever(void *unused) {
    (void)unused;
    for (;;) pause();
    return NULL;
}

static void prepare(struct worker *worker) {
    worker->source = touched_pages();
    worker->destination = touched_pages();
    if (is("socket")) {
        need(socketpair(AF_UNIX, SOCK_STREAM, 0, worker->ends) == 0, "socketpair");
    } else if (is("pipe")) {
        need(pipe(worker->ends) == 0, "pipe");
    } else if (how[0] != 'm') {
        const char *folder = getenv("COPIER_FOLDER");
        worker->file = folder ? open(folder, O_TMPFILE | O_RDWR, 0600) : memfd_create("copier", 0);
        need(write(worker->file, worker->source, bytes + PAGE) > 0, "file");
    }
}

int main(int argc, char **argv) {
    if (argc < 5) return 2;
    how = argv[1];
    distance = strtoul(argv[2], NULL, 10);
    part = atof(argv[3]) / 100;
    if (argc > 5) bytes = strtoul(argv[5], NULL, 10);
    int threads = argc > 6 ? atoi(argv[6]) : 1, sleepers = argc > 7 ? atoi(argv[7]) : 0;
    if (threads < 1 || threads > MOST_THREADS) return 2;
    seconds_each = atof(argv[4]) / threads;

    static struct worker workers[MOST_THREADS];
    for (int index = 0; index < sleepers; index++) {
        pthread_t sleeper;
        need(pthread_create(&sleeper, NULL, sleep_for_ever, NULL) == 0, "pthread_create");
    }
    double start = seconds_on(CLOCK_MONOTONIC);
    for (int index = 0; index < threads; index++) {
        prepare(&workers[index]);
        need(pthread_create(&workers[index].thread, NULL, work, &workers[index]) == 0, "thread");
    }
    double copying = 0, copied = 0;
    for (int index = 0; index < threads; index++) {
        pthread_join(workers[index].thread, NULL);
        copying += workers[index].copying;
        copied += workers[index].copied;
    }
    double rate = copied / (seconds_on(CLOCK_MONOTONIC) - start);
    printf("%.4f %.0f\n", copying / seconds_on(CLOCK_PROCESS_CPUTIME_ID), rate);
    return 0;
}
