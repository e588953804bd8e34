// Makes system calls that a tracer can break, and prints what came back. Alone, and under a sampler
// that changes nothing, that is "whole" for a transfer and "timed out" for a wait.
//
//   calls WHAT...
//
// The word `signals` starts a child that sends an ignored signal every few milliseconds, and
// `thread` a second thread that sleeps.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// The data repeats at a prime, so a byte that is lost or sent twice shows in all that follow.
enum { PRIME = 251, BYTES = PRIME * 16384, CHUNK = PRIME * 256, WAIT_MS = 150 };

static char pattern[BYTES], received[BYTES];
static const char *what;
static int ends[2], source, garbled;

static void need(int holds, const char *step) {
    if (!holds) {
        perror(step);
        exit(1);
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int is(const char *name) { return strcmp(what, name) == 0; }

static void send_ignored_signals(void) {
    pid_t parent = getpid();
    if (fork() != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == parent && usleep(3000) == 0) kill(parent, SIGWINCH);
    _exit(0);
}

static void *sleep_for_ever(void *unused) {
    (void)unused;
    for (;;) pause();
    return NULL;
}

static void drain(void) {
    static char chunk[CHUNK];
    size_t at = 0;
    for (ssize_t count; (count = read(ends[0], chunk, CHUNK)) > 0; at += (size_t)count) {
        garbled |= memcmp(chunk, pattern + at % PRIME, (size_t)count) != 0;
    }
}

static void feed(void) {
    while (send(ends[0], pattern, CHUNK, MSG_NOSIGNAL) == CHUNK) {}
}

// The peer is a process, since among threads ptrace cannot hide every ignored signal.
static pid_t start_peer(void (*work)(void)) {
    pid_t peer = fork();
    need(peer >= 0, "fork");
    if (peer == 0) {
        close(ends[1]);
        work();
        _exit(garbled);
    }
    close(ends[0]);
    return peer;
}

// Compilers rely on a call leaving its arguments in their registers.
static ssize_t write_and_keep_registers(int fd) {
    const char *buffer = pattern;
    long result = SYS_write, descriptor = fd, len = BYTES;
    __asm__ volatile("syscall"
                     : "+a"(result), "+D"(descriptor), "+S"(buffer), "+d"(len)
                     :
                     : "rcx", "r11", "memory");
    // cppcheck-suppress knownConditionTrueFalse ; it does not see that the assembly may change them
    garbled |= descriptor != fd || buffer != pattern || len != BYTES;
    return result;
}

static ssize_t transfer_once(void) {
    char *data = what[0] == 'r' ? received : pattern;
    struct iovec parts[] = {{data, 1000}, {data, 0}, {data + 1000, BYTES / 2},
                            {data + 1000 + BYTES / 2, BYTES / 2 - 1000}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 4};
    off_t from = 0, to = 0;
    if (is("write")) return write_and_keep_registers(ends[1]);
    if (is("writev")) return writev(ends[1], parts, 4);
    if (is("send")) return send(ends[1], data, BYTES, 0);
    if (is("sendmsg")) return sendmsg(ends[1], &message, 0);
    if (is("sendfile")) return sendfile(ends[1], source, &from, BYTES);
    if (is("recv")) return recv(ends[1], data, BYTES, MSG_WAITALL);
    if (is("recvmsg")) return recvmsg(ends[1], &message, MSG_WAITALL);
    if (is("copy_file_range")) return copy_file_range(source, &from, ends[1], &to, BYTES, 0);
    if (is("getrandom")) return getrandom(received, BYTES, 0);
    return read(ends[1], received, BYTES);
}

static const char *transfer(void) {
    int receives = strncmp(what, "recv", 4) == 0, has_peer = what[0] == 'w' || what[0] == 's';
    garbled = 0;
    if (what[0] == 'w') {
        need(pipe(ends) == 0, "pipe");
    } else if (receives || has_peer) {
        need(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "socketpair");
    } else {
        ends[1] = is("zeros") ? open("/dev/zero", O_RDONLY) : memfd_create("target", 0);
    }
    pid_t peer = 0;
    if (receives) peer = start_peer(feed);
    if (has_peer) peer = start_peer(drain);
    int cut = 0;
    for (double end = now() + 0.12; now() < end;) {
        cut |= transfer_once() != BYTES;
        if (receives) garbled |= memcmp(received, pattern, BYTES) != 0;
    }
    close(ends[1]);
    int status = 0;
    if (peer) need(waitpid(peer, &status, 0) == peer, "waitpid");
    garbled |= status != 0;
    return cut ? "cut" : garbled ? "garbled" : "whole";
}

static int new_ring(struct io_uring_params *parameters) {
    return (int)syscall(SYS_io_uring_setup, 8, parameters);
}

// Submits a timer and waits for it, in one call.
static const char *submit_and_wait(void) {
    struct io_uring_params layout = {0};
    int ring = new_ring(&layout);
    if (ring < 0) return "not available";
    char *queues = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
    void *entries = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);
    volatile unsigned *words = (void *)queues;
    struct __kernel_timespec moment = {0, 100000};
    for (double end = now() + 0.3; now() < end;) {
        for (double busy = now() + 5e-5; now() < busy;) {}
        *(struct io_uring_sqe *)entries =
            (struct io_uring_sqe){.opcode = IORING_OP_TIMEOUT, .addr = (uintptr_t)&moment, .len = 1};
        __sync_fetch_and_add(&words[layout.sq_off.tail / 4], 1);
        long submitted = syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0);
        if (submitted != 1 || words[layout.cq_off.head / 4] == words[layout.cq_off.tail / 4]) {
            return "cut";
        }
        words[layout.cq_off.head / 4]++;
    }
    return "whole";
}

// Gives the error with which the wait ended, or 0 if that is how it should time out.
static int wait_once(void) {
    const struct timespec timeout = {0, WAIT_MS * 1000000L};
    if (is("epoll_wait")) {
        struct epoll_event event;
        return epoll_wait(epoll_create1(0), &event, 1, WAIT_MS) == 0 ? 0 : errno;
    }
    int expected = EAGAIN;
    if (is("sigtimedwait")) {
        sigset_t none;
        sigemptyset(&none);
        sigtimedwait(&none, NULL, &timeout);
    } else if (is("semtimedop")) {
        int set = semget(IPC_PRIVATE, 1, 0600);
        semtimedop(set, &(struct sembuf){.sem_op = -1}, 1, &timeout);
        int error = errno;
        semctl(set, 0, IPC_RMID);
        errno = error;
    } else if (is("socket_timeout")) {
        const struct timeval patience = {0, WAIT_MS * 1000L + 10000};
        need(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "socketpair");
        setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
        recv(ends[0], received, 1, 0);
    } else {
        struct io_uring_getevents_arg extra = {.ts = (uintptr_t)&timeout};
        int ring = new_ring(&(struct io_uring_params){0});
        if (ring < 0) return ENOSYS;
        unsigned flags = IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG;
        syscall(SYS_io_uring_enter, ring, 0, 1, flags, &extra, sizeof extra);
        expected = ETIME;
    }
    return errno == expected ? 0 : errno;
}

// A timeout that starts anew with each signal never comes, and then the alarm ends the program.
static const char *timed_wait(void) {
    double start = now();
    alarm(30);
    int error = wait_once();
    alarm(0);
    if (error != 0) return error == ENOSYS ? "not available" : strerror(error);
    return now() - start < WAIT_MS / 1000.0 ? "early" : "timed out";
}

// One write to standard output, which blocks until the test starts to read.
static const char *blocked_write(void) {
    fprintf(stderr, "ready %d\n", getpid());
    ssize_t count = write_and_keep_registers(STDOUT_FILENO);
    fprintf(stderr, "%s\n", count != BYTES ? "cut" : garbled ? "garbled" : "whole");
    exit(0);
}

static const char *try_one(void) {
    if (is("blocked_write")) return blocked_write();
    if (is("io_uring_submit")) return submit_and_wait();
    if (is("fallocate")) return fallocate(memfd_create("large", 0), 0, 0, 64 << 20) ? "cut" : "whole";
    if (strstr(what, "wait") || strstr(what, "time")) return timed_wait();
    return transfer();
}

int main(int argc, char **argv) {
    for (size_t at = 0; at < BYTES; at++) pattern[at] = (char)(at % PRIME);
    source = memfd_create("source", 0);
    need(write(source, pattern, BYTES) == BYTES, "source");
    for (int index = 1; index < argc; index++) {
        what = argv[index];
        if (is("signals")) {
            send_ignored_signals();
        } else if (is("thread")) {
            pthread_t sleeper;
            need(pthread_create(&sleeper, NULL, sleep_for_ever, NULL) == 0, "thread");
        } else {
            printf("%s: %s\n", what, try_one());
        }
    }
    return 0;
}
