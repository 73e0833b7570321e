#include "bindings.hpp"

PYBIND11_MODULE(_core, module) {
  module.doc() = "The compiled core of lbpcore. It is private: use the package's functions.";
  module.attr("__version__") = LBPCORE_VERSION;
  lbpcore::bindings::bind_execution(module);
  lbpcore::bindings::bind_lbp(module);
  lbpcore::bindings::bind_histogram(module);
  lbpcore::bindings::bind_distance(module);
  lbpcore::bindings::bind_metrics(module);
  lbpcore::bindings::bind_learning(module);
  lbpcore::bindings::bind_kmeans(module);
  lbpcore::bindings::bind_inversion(module);
  lbpcore::bindings::bind_faces(module);
  lbpcore::bindings::bind_verdict(module);
  lbpcore::bindings::bind_numbers(module);
}
