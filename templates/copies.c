/* cc -O3 -mavx2 -o copies copies.c && ./copies BYTES [read]
   GB/s by (dst - src) % 4096; "read" reads dst after each call.  */
#include <immintrin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void stream(__m256i *d, __m256i *s, size_t n, int pages) {
  __m256i v[16]; /* As in glibc, all loads come first.  */
  for (; n; n -= pages * 4096, d += pages * 128, s += pages * 128)
    for (int column = 0; column < 128; column += 4) {
      for (int i = 0; i < 4 * pages; i++)
        v[i] = _mm256_loadu_si256(s + i / 4 * 128 + column + i % 4);
      for (int i = 0; i < 4 * pages; i++)
        _mm256_stream_si256(d + i / 4 * 128 + column + i % 4, v[i]);
    }
  _mm_sfence();
}

static double rate(int way, void *d, void *s, size_t n, int read) {
  size_t calls = 1 + (4 << 20) / n;
  struct timespec a, b;
  if (way >= 3) n -= n % (4096 << (way - 3));
  clock_gettime(CLOCK_MONOTONIC, &a);
  for (size_t call = 0; call < calls; call++) {
    void *to = d, *from = s, *left = (void *)n;
    if (way == 0) memset(d, 1, n);
    if (way == 1) memcpy(d, s, n);
    if (way == 2) __asm__ volatile("rep movsb"
      : "+D"(to), "+S"(from), "+c"(left) : : "memory");
    if (way >= 3) stream(d, s, n, 1 << (way - 3));
    __asm__ volatile("" : : "r"(d) : "memory");
    for (size_t i = 0; read && i < n; i += 64)
      (void)((volatile char *)d)[i];
  }
  clock_gettime(CLOCK_MONOTONIC, &b);
  return calls * n
    / ((b.tv_sec - a.tv_sec) * 1e9 + b.tv_nsec - a.tv_nsec);
}

int main(int argc, char **argv) {
  size_t n = argc > 1 ? strtoul(argv[1], NULL, 0) : 0;
  size_t room = (n / 4096 + 2) * 4096;
  char *d = n - 1 < 1ul << 40 ? aligned_alloc(4096, 2 * room) : NULL;
  if (!d) return fputs("usage: copies BYTES [read]\n", stderr), 2;
  char *s = (char *)memset(d, 1, 2 * room) + room + 4096;
  puts("distance  memset  memcpy   movsb  1 page 2 pages 4 pages");
  for (int *at = (int[]){0, 16, 320, 2064, -1}; *at >= 0; at++) {
    double best[6] = {0};
    for (int turn = 0; turn < 9 * 6; turn++) {
      double r = rate(turn % 6, d, s - *at, n, argc > 2);
      if (r > best[turn % 6]) best[turn % 6] = r;
    }
    printf("%8d%8.1f%8.1f%8.1f%8.1f%8.1f%8.1f\n", *at, best[0],
           best[1], best[2], best[3], best[4], best[5]);
  }
}
