#pragma once

// Compiler flags that would give wrong answers in silence stop the build instead.

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "atl relies on NaN and infinity, which -ffast-math and -Ofast assume away: add -fno-finite-math-only"
#endif

#if defined(__ELF__) && defined(__x86_64__)

#if defined(__AVX512F__)
#define ATL_BUILT_FOR built_for_avx512
#elif defined(__AVX2__) && defined(__FMA__)
#define ATL_BUILT_FOR built_for_avx2_with_fma
#elif defined(__AVX2__)
#define ATL_BUILT_FOR built_for_avx2
#elif defined(__AVX__)
#define ATL_BUILT_FOR built_for_avx
#else
#define ATL_BUILT_FOR built_for_sse
#endif

namespace atl::detail {

// The layouts of atl's and Eigen's types follow the vector width, but their names do not, so a linker would
// mix their code. It keeps one copy of this function for each width in use, and two copies clash in the
// label.
[[gnu::used, gnu::noinline]] inline void ATL_BUILT_FOR() {
  __asm__(
      ".globl atl_needs_the_same_march_flag_in_every_file\n"
      "atl_needs_the_same_march_flag_in_every_file:");
}

}  // namespace atl::detail

#undef ATL_BUILT_FOR
#endif
