#include "bindings.hpp"

namespace lbpcore::bindings {
namespace {

template <typename Code>
py::array invert_codes(const Array<Code>& array, const Pattern& pattern, Border border, const Execution& execution) {
  const ImageBatch<const Code> codes = image_batch(array);
  return filled<std::uint8_t>(codes.count, inverted_size({codes.height, codes.width}, pattern, border), execution,
                              [&](ImageBatch<std::uint8_t> out) { invert(codes, pattern, out, {border, execution}); });
}

template <typename Code>
Pattern recover(const Array<Code>& array, const Execution& execution) {
  const ImageBatch<const Code> codes = image_batch(array);
  return without_gil([&] { return recover_pattern(codes, execution); });
}

template <typename Code>
void bind_code(py::module_& module) {
  using py::arg;
  module.def("invert", &invert_codes<Code>, arg("codes").noconvert(), arg("pattern"), arg("border"), arg("execution"));
  if constexpr (sizeof(Code) != 2)
    module.def("recover_pattern", &recover<Code>, arg("codes").noconvert(), arg("execution"));
}

}  // namespace

void bind_inversion(py::module_& module) {
  bind_code<std::uint8_t>(module);
  bind_code<std::uint16_t>(module);
  bind_code<std::uint32_t>(module);
  bind_code<std::uint64_t>(module);
}

}  // namespace lbpcore::bindings
