/* The pipe suite's five steps as a plain loop of the same system calls, to compare the client with.
 * Prints each step's median MB/s over nine interleaved samples. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { BUFFER = 256 << 10, HUGE_PAGE = 2 << 20, ORDINARY_DISTANCE = 2064, ROUNDS = 9 };
enum step { WRITE_READ, VMSPLICE, SPLICE, HUGE_PAGES, BUSY_POLL, STEPS };

struct stream {
  enum step step;
  int ends[2], writer_cpu;
  unsigned flags;
  size_t bytes;
  char *source;
};

static void pin(int cpu) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(cpu, &only);
  if (sched_setaffinity(0, sizeof only, &only)) abort();
}

static size_t moved(ssize_t count) {
  if (count <= 0 && errno != EAGAIN) abort();
  return count < 0 ? 0 : count;
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

static void *fill(void *argument) {
  const struct stream *it = argument;
  pin(it->writer_cpu);
  for (size_t sent = 0; sent < it->bytes;) {
    struct iovec rest = {it->source + sent % BUFFER, BUFFER - sent % BUFFER};
    sent += moved(it->step == WRITE_READ ? write(it->ends[1], rest.iov_base, rest.iov_len)
                                         : vmsplice(it->ends[1], &rest, 1, it->flags));
  }
  return NULL;
}

static double sample(struct stream *it, char *room, int null) {
  pthread_t writer;
  if (pipe(it->ends)) abort();
  if (it->step != WRITE_READ && fcntl(it->ends[1], F_SETPIPE_SZ, BUFFER) < 0) abort();
  if (pthread_create(&writer, NULL, fill, it)) abort();
  size_t received = 0, untimed = 0;
  double start = 0;
  while (received < it->bytes) {
    size_t at = received % BUFFER;
    received += moved(it->step >= SPLICE ? splice(it->ends[0], NULL, null, NULL, BUFFER, it->flags)
                                         : read(it->ends[0], room + at, BUFFER - at));
    if (!untimed) untimed = received, start = seconds();
  }
  double rate = (it->bytes - untimed) / (seconds() - start) / 1e6;
  pthread_join(writer, NULL);
  close(it->ends[0]);
  close(it->ends[1]);
  return rate;
}

static char *buffer(int advice) {
  char *pages = aligned_alloc(HUGE_PAGE, HUGE_PAGE);
  if (!pages) abort();
  madvise(pages, HUGE_PAGE, advice);
  return memset(pages, 1, HUGE_PAGE);
}

static int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

int main(void) {
  char *small = buffer(MADV_NOHUGEPAGE), *huge = buffer(MADV_HUGEPAGE), *room = buffer(MADV_NOHUGEPAGE);
  int null = open("/dev/null", O_WRONLY);
  double rates[STEPS][ROUNDS];
  pin(0);
  for (int round = 0; round < ROUNDS; round++) {
    for (enum step step = 0; step < STEPS; step++) {
      struct stream it = {.step = step, .writer_cpu = 1, .source = step >= HUGE_PAGES ? huge : small};
      it.flags = step == BUSY_POLL ? SPLICE_F_NONBLOCK : 0;
      it.bytes = (size_t)(step >= SPLICE ? 512 : 64) << 20;
      rates[step][round] = sample(&it, room + ORDINARY_DISTANCE, null);
    }
  }
  for (enum step step = 0; step < STEPS; step++) {
    qsort(rates[step], ROUNDS, sizeof rates[step][0], ascending);
    printf("%.0f\n", rates[step][ROUNDS / 2]);
  }
  return 0;
}
