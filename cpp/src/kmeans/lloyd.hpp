/// Lloyd's loop, for samples in memory and in blocks.
#pragma once

#include "lbpcore/kmeans.hpp"
#include "support/check.hpp"

namespace lbpcore {

/// What one assignment and update did.
struct LloydStep {
  double squared_moves;  ///< Of all the centroids.
  double mean_variance;  ///< Of the samples' columns, which is the scale of the tolerance.
};

inline void check_stopping(const KmeansOptions& options) {
  require(options.max_iterations >= 1, "max_iter=", options.max_iterations, " must be at least 1");
  require(options.tolerance >= 0, "tol=", options.tolerance, " must be at least 0");
}

/// Calls `step` until the centroids settle or the iterations run out, and returns the number of calls.
/// Each iteration adds `progress_unit` to the job's progress, and so does each that is not needed.
template <typename Step>
Index iterate_lloyd(const KmeansOptions& options, Job& job, Index progress_unit, Step step) {
  Index iterations = 0;
  for (bool done = false; !done;) {
    const LloydStep last = step();
    ++iterations;
    done = last.squared_moves <= options.tolerance * last.mean_variance || iterations == options.max_iterations;
    job.advance(progress_unit * (done ? options.max_iterations - iterations + 1 : 1));
    job.checkpoint();
  }
  return iterations;
}

}  // namespace lbpcore
