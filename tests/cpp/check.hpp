/// What the C++ tests share.
#pragma once

#include <cstdio>
#include <random>

#include "lbpcore/eigen.hpp"
#include "lbpcore/lbpcore.hpp"

inline int passed = 0;
inline int failed = 0;

inline void check(bool condition, const char* behaviour) {
  ++(condition ? passed : failed);
  if (!condition) std::printf("FAILED: %s\n", behaviour);
}

template <typename Exception, typename Call>
bool throws(const Call& call) {
  try {
    call();
  } catch (const Exception&) {
    return true;
  }
  return false;
}

template <typename Scalar>
lbpcore::RowMatrix<Scalar> gaussian(lbpcore::Index rows, lbpcore::Index cols) {
  std::mt19937 random(rows);
  std::normal_distribution<Scalar> normal;
  return lbpcore::RowMatrix<Scalar>::NullaryExpr(rows, cols, [&] { return normal(random); });
}

void check_applications();
void check_searches();
void check_textures();
