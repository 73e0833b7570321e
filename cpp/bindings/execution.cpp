#include "bindings.hpp"

namespace lbpcore::bindings {
namespace {

/// Each report checks for Ctrl-C, and passes new progress on to `callback` unless that is None.
Execution make_execution(int threads, Index max_bytes, py::handle callback) {
  // A bare handle can be copied without the GIL. The Python object that owns this Execution keeps it alive.
  const auto progress = [callback, last = Index{-1}](Index done, Index total) mutable {
    const py::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (callback.is_none()) return;
    if (done > 0 && done != last) callback(done, total);
    last = done;
  };
  return {threads, max_bytes, progress};
}

}  // namespace

void bind_execution(py::module_& module) {
  py::class_<Execution>(module, "Execution").def(py::init(&make_execution), py::keep_alive<1, 4>());
  module.def("default_threads", &default_threads);
  module.def("has_openmp", &has_openmp);
  module.def("simd_level", &simd_level);
  module.def("lacks_avx", &lacks_avx);
  module.def("lacks_avx2", &lacks_avx2);
  py::class_<SampleShape>(module, "SampleShape").def(py::init<Index, Index, Index, bool>());
  py::class_<MemoryNeeds>(module, "MemoryNeeds")
      .def_readonly("whole", &MemoryNeeds::whole)
      .def_readonly("model", &MemoryNeeds::model)
      .def_readonly("per_row", &MemoryNeeds::per_row);
  module.def("require_memory", &require_memory);
}

}  // namespace lbpcore::bindings
