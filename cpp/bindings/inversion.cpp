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
py::array imposed(const Array<Code>& array, const Array<std::uint8_t>& given, const Pattern& pattern, Border border,
                  const Execution& execution) {
  const ImageBatch<const Code> codes = image_batch(array);
  const ImageBatch<const std::uint8_t> guesses = image_batch(given);
  return filled<std::uint8_t>(guesses.count, {guesses.height, guesses.width}, execution,
                              [&](ImageBatch<std::uint8_t> out) {
                                for (Index row = 0; row < out.count * out.height; ++row) {
                                  const std::uint8_t* from = guesses.row(row / out.height, row % out.height);
                                  for (Index x = 0; x < out.width; ++x)
                                    out.data[row * out.width + x] = from[x * guesses.pixel_stride];
                                }
                                impose_codes(codes, pattern, out, {border, execution});
                              });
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
  module.def("impose_codes", &imposed<Code>, arg("codes").noconvert(), arg("guesses").noconvert(), arg("pattern"),
             arg("border"), arg("execution"));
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
