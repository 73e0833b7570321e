#include "support/cpu.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "support/check.hpp"

#if defined(LBPCORE_X86) && defined(_MSC_VER)
#include <intrin.h>
#endif

namespace lbpcore {
namespace {

constexpr std::array<const char*, 3> level_names{"baseline", "avx2", "avx512"};

#ifndef LBPCORE_X86
int supported_level() { return 0; }
bool avx_missing() { return false; }
#elif defined(_MSC_VER)
int supported_level() {
  const auto has = [](unsigned long long bits, unsigned long long wanted) { return (bits & wanted) == wanted; };
  int basic[4];
  int extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  const bool fma_xsave_avx = has(basic[2], 1 << 12 | 1 << 27 | 1 << 28);
  if (!fma_xsave_avx || !has(_xgetbv(0), 0x06) || !has(extended[1], 1 << 5)) return 0;
  const bool f_dq_bw_vl = has(extended[1], 1U << 16 | 1U << 17 | 1U << 30 | 1U << 31);
  return f_dq_bw_vl && has(extended[2], 1 << 11) && has(_xgetbv(0), 0xe6) ? 2 : 1;
}

bool avx_missing() {
  constexpr int xsave_and_avx = 1 << 27 | 1 << 28;
  int basic[4];
  __cpuid(basic, 1);
  return (basic[2] & xsave_and_avx) != xsave_and_avx || (_xgetbv(0) & 0x06) != 0x06;
}
#else
bool avx_missing() {
  __builtin_cpu_init();
  return !__builtin_cpu_supports("avx");
}

int supported_level() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 0;
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512vnni");
  return avx512 ? 2 : 1;
}
#endif

int choose_level() {
  const char* setting = std::getenv("LBPCORE_SIMD");
  const std::string_view wanted = setting == nullptr ? "" : setting;
  if (wanted.empty()) return supported_level();
  const auto named = std::find(level_names.begin(), level_names.end(), wanted);
  require(named != level_names.end(), "LBPCORE_SIMD=", wanted, " must be baseline, avx2 or avx512");
  return std::min(supported_level(), static_cast<int>(named - level_names.begin()));
}

int level() {
  static const int chosen = choose_level();
  return chosen;
}

}  // namespace

const char* simd_level() { return level_names[level()]; }

bool lacks_avx() { return avx_missing(); }

#ifdef LBPCORE_X86
bool lacks_avx2() { return supported_level() == 0; }
#else
bool lacks_avx2() { return false; }
#endif

#ifdef LBPCORE_X86
#define LBPCORE_TABLE(name) \
  (level() == 2 ? kernels::avx512::name : level() == 1 ? kernels::avx2::name : kernels::baseline::name)
#else
#define LBPCORE_TABLE(name) (level(), kernels::baseline::name)
#endif

const kernels::ImageKernels& image_kernels() { return LBPCORE_TABLE(image_table); }
const kernels::MatrixKernels& matrix_kernels() { return LBPCORE_TABLE(matrix_table); }
const kernels::AllSearchKernels& all_search_kernels() { return LBPCORE_TABLE(search_table); }

}  // namespace lbpcore
