/* Times memcpy, rep movsb and three loops of non-temporal stores, by
   the distance (dst - src) % 4096.  It needs nothing but glibc and an
   x86-64 CPU with AVX2.

     cc -O2 -o copies copies.c && ./copies [BYTES...]

   The default sizes are 16 KiB, where glibc may use rep movsb, and
   256 MiB, which is above its non_temporal_threshold on most CPUs.
   A slow window shows as a column that falls in the middle rows.  */

#include <cpuid.h>
#include <gnu/libc-version.h>
#include <immintrin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PAGE = 4096, VECTORS_A_PAGE = PAGE / 32, TURNS = 5 };
enum way { MEMCPY, REP_MOVSB, ONE_PAGE, TWO_PAGES, FOUR_PAGES, WAYS };

/* rep movsb is slow at 1 to 31 on Zen 2 and 3, and at 1 to 15 on Zen 4.
   On Zen 3, glibc's loop takes four pages at 16 and two at 320.  */
static const int distances[] = {0, 8, 16, 320, 2064};

/* Copies 128 bytes from each of some pages in turn.  As in glibc, all
   of a turn's loads come before its stores.  */
__attribute__((target("avx2"), always_inline)) static inline void
stream(__m256i *dst, const __m256i *src, size_t size, int pages) {
  __m256i held[16];
  for (size_t done = 0; done < size / 32; done += pages * VECTORS_A_PAGE)
    for (size_t at = done; at < done + VECTORS_A_PAGE; at += 4) {
#pragma GCC unroll 16
      for (int i = 0; i < 4 * pages; i++)
        held[i] = _mm256_loadu_si256(src + at + i / 4 * VECTORS_A_PAGE + i % 4);
#pragma GCC unroll 16
      for (int i = 0; i < 4 * pages; i++)
        _mm256_stream_si256(dst + at + i / 4 * VECTORS_A_PAGE + i % 4, held[i]);
    }
  _mm_sfence();
}

__attribute__((target("avx2"), noinline)) static void
copy(enum way way, void *dst, const void *src, size_t size) {
  if (way == MEMCPY) memcpy(dst, src, size);
  if (way == ONE_PAGE) stream(dst, src, size, 1);
  if (way == TWO_PAGES) stream(dst, src, size, 2);
  if (way == FOUR_PAGES) stream(dst, src, size, 4);
  if (way == REP_MOVSB)
    __asm__ volatile("rep movsb" : "+D"(dst), "+S"(src), "+c"(size) : : "memory");
}

static double gb_per_second(enum way way, void *dst, const void *src, size_t size) {
  size_t calls = 1 + (4 << 20) / size;
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (size_t call = 0; call < calls; call++)
    copy(way, dst, src, size);
  clock_gettime(CLOCK_MONOTONIC, &end);
  return calls * size / ((end.tv_sec - start.tv_sec) * 1e9 + end.tv_nsec - start.tv_nsec);
}

static void print_table(size_t size) {
  char *dst = aligned_alloc(PAGE, 2 * size + PAGE);
  if (!dst) {
    fprintf(stderr, "copies: no memory for two buffers of %zu bytes\n", size);
    exit(1);
  }
  memset(dst, 1, 2 * size + PAGE);
  printf("\n%zu KiB, in GB/s, the best of %d turns:\n", size >> 10, TURNS);
  puts("(dst-src)%4096   memcpy  rep movsb   1 page  2 pages  4 pages");
  for (size_t row = 0; row < sizeof distances / sizeof *distances; row++) {
    const char *src = dst + size + PAGE - distances[row];
    double best[WAYS] = {0};
    for (int turn = 0; turn < TURNS; turn++)
      for (enum way way = 0; way < WAYS; way++) {
        double rate = gb_per_second(way, dst, src, size);
        if (rate > best[way]) best[way] = rate;
      }
    printf("%14d%9.1f%11.1f%9.1f%9.1f%9.1f\n", distances[row], best[MEMCPY],
           best[REP_MOVSB], best[ONE_PAGE], best[TWO_PAGES], best[FOUR_PAGES]);
  }
  free(dst);
}

static void print_machine(void) {
  unsigned brand[13] = {0}, id, unused;
  for (int i = 0; i < 3; i++)
    __cpuid(0x80000002 + i, brand[4 * i], brand[4 * i + 1], brand[4 * i + 2], brand[4 * i + 3]);
  __cpuid(1, id, unused, unused, unused);
  printf("%s\nfamily %02Xh, model %02Xh, stepping %u; glibc %s\n", (char *)brand,
         (id >> 8 & 15) + (id >> 20 & 255), (id >> 12 & 240) | (id >> 4 & 15), id & 15,
         gnu_get_libc_version());
}

static size_t parse_size(const char *text) {
  char *end;
  size_t size = strtoul(text, &end, 0);
  if (*end || size == 0 || size % (4 * PAGE) || size >> 40) {
    fprintf(stderr, "copies: '%s' is not a size in bytes that is a multiple of %d\n", text, 4 * PAGE);
    exit(2);
  }
  return size;
}

int main(int argc, char **argv) {
  if (!__builtin_cpu_supports("avx2")) {
    fputs("copies: this CPU has no AVX2\n", stderr);
    return 1;
  }
  print_machine();
  if (argc == 1) {
    print_table(16 << 10);
    print_table(256 << 20);
  }
  for (int i = 1; i < argc; i++)
    print_table(parse_size(argv[i]));
}
