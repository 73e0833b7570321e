#include <array>
#include <string>
#include <string_view>

#include "bindings.hpp"

namespace lbpcore::bindings {
namespace {

/// Histograms repeat a few values, so Python converts each word once, and the result is remembered.
class NumberReader {
 public:
  /// The numbers between commas and white space, of which there may be at most `most`.
  py::array_t<double> read(std::string_view text, Index most) {
    py::array_t<double> numbers(std::min<Index>(most, static_cast<Index>(text.size()) / 2 + 1));
    double* out = numbers.mutable_data();
    const Index room = numbers.size();
    Index count = 0;
    const auto separates = [](char letter) { return letter == ',' || (letter > 0 && letter <= ' '); };
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (separates(text[at])) continue;
      const std::size_t first = at;
      std::uint32_t hash = 0;
      for (; at < text.size() && !separates(text[at]); ++at) hash = 33 * hash + static_cast<unsigned char>(text[at]);
      if (count == room) throw py::value_error("a matrix has too many numbers");
      out[count++] = value_of(text.substr(first, at - first), known_[hash % known_.size()]);
    }
    numbers.resize({count}, false);
    return numbers;
  }

 private:
  struct Known {
    std::string word;
    double value = 0;
  };

  static double value_of(std::string_view word, Known& known) {
    if (known.word == word) return known.value;
    std::string own(word.substr(0, 100));
    char* end = nullptr;
    const double value = PyOS_string_to_double(own.c_str(), &end, nullptr);
    if (static_cast<std::size_t>(end - own.c_str()) != word.size()) {
      PyErr_Clear();
      throw py::value_error("a matrix has something that is not a number");
    }
    known = {std::move(own), value};
    return value;
  }

  std::array<Known, 4093> known_;
};

}  // namespace

void bind_numbers(py::module_& module) {
  py::class_<NumberReader>(module, "NumberReader").def(py::init()).def("read", &NumberReader::read);
}

}  // namespace lbpcore::bindings
