/// The kernels for pixels and codes.
#pragma once

#include <type_traits>

#include "kernels/arguments.hpp"
#include "kernels/inversion/inversion_table.hpp"

namespace lbpcore::kernels {

/// The type behind an untyped pointer. `pairs` is a pixel and the next as two 16-bit integers.
enum class Number : std::uint8_t { u8, u16, u32, u64, f32, f64, pairs };

template <typename T>
constexpr Number number_of = std::is_floating_point_v<T> ? (sizeof(T) == 4 ? Number::f32 : Number::f64)
                                                         : static_cast<Number>(sizeof(T) / 2 - sizeof(T) / 8);

/// How a neighbour is compared with the centre.
enum class Arithmetic : std::uint8_t { whole_pixels, fixed_point, skimage, opencv };

/// What becomes of the comparisons. The last four are scikit-image's alone.
enum class Labelling : std::uint8_t {
  raw,
  uniform,
  rotation_uniform,
  rotation_rank,
  count,
  least_rotation,
  wrapped,
  wrapped_rotation,
  variance
};

/// Fixed-point weights are multiples of 1 / this.
constexpr int weight_unit = 1 << 14;

/// A neighbour at (dy, dx), and the rows, columns and slices of the pixels around it.
struct Sample {
  int top;
  int left;
  int bottom;
  int right;
  float weights[8];  ///< Top left, top right, bottom left and bottom right; in the front slice, then in the back one.
  double dy;
  double dx;
  int front = 0;
  int back = 0;
};

/// A rectangle of pixels whose neighbours can all be read, as can whole vectors at the end of each row.
template <typename Pixel>
struct Pixels {
  const Pixel* data;
  Index stride;
  Index height;
  Index width;
  /// The same rectangle in the image, of which `data` may be a copy. The row that is `lookahead` below the one
  /// being coded is prefetched.
  const Pixel* source;
  Index source_stride;
  Index lookahead;
  Index slice_stride;
};

/// A tile whose neighbours are whole pixels.
template <typename Pixel>
struct LbpTile {
  Pixels<Pixel> pixels;
  const Sample* samples;  ///< Least significant bit first.
  int bits;
  bool window;  ///< Whether the pattern reaches just one pixel each way.
  void* codes;  ///< Of the smallest unsigned type that has `bits` bits.
  Index code_stride;
};

/// A tile whose neighbours are interpolated, with its pixels in the type that the arithmetic works in.
struct SampleTile {
  Arithmetic arithmetic;
  Number type;
  const void* data;
  Index stride;
  Index height;
  Index width;
  const Sample* samples;
  int bits;
  // scikit-image's fractions depend on the position in the image.
  Index first_row;
  const double* column_fractions;  ///< A row for each sample, padded to `max_lanes`.
  Index slice_stride;
};

/// What a variant makes of each pixel's neighbours.
enum class Rule : std::uint8_t {
  ternary,     ///< Two codes: the differences of at least `threshold`, and those of at most its negative.
  completed,   ///< Two codes: the differences of at least 0, and those whose magnitude is at least `threshold`.
  extended,    ///< Two codes: the neighbours that reach their mean, and those that reach the same one of `inner`.
  variance,    ///< The usual code, and the neighbours' variance as `reals` or, by `edges`, as `levels`.
  magnitudes,  ///< In `reals`, the sum of the differences' magnitudes.
};

/// For integer pixels, differences and all that comes of them are in units of 1 / `weight_unit`. No output has gaps
/// between its rows, and each may be written for a vector beyond its end.
struct VariantTile {
  Rule rule;
  SampleTile ring;
  SampleTile inner;
  double threshold;   ///< The tile's own type holds it exactly.
  const void* edges;  ///< These and `reals` are floats, unless the pixels are doubles.
  int edge_count;
  void* codes[2];
  std::uint8_t* levels;
  void* reals;
};

/// Of some values, without those that are not finite.
struct Summary {
  double count;
  double sum;
  double lowest;
  double highest;
};

/// The side of the largest median filter.
constexpr int most_median_side = 9;

constexpr Index ssim_window = 7;

template <typename Pixel>
struct PixelKernels {
  void (*code_tile)(const LbpTile<Pixel>& tile);
  /// Converts to `pairs`, `f32` or `f64`.
  void (*widen)(const Rows<Pixel>& rows, Number type, void* out, Index stride);
  /// Copies every `step`-th pixel.
  void (*gather)(const Pixel* from, Index step, Index count, Pixel* to);
  /// The sum of squared differences, for pixels times `unit`.
  double (*squared_error)(const Pixel* a, const Pixel* b, Index count, double unit);
  /// The sum of the SSIM of every whole window, where `unit` brings white to 1.
  double (*similarity)(const Rows<Pixel>& a, const Rows<Pixel>& b, double unit);
  /// The median of the square around each pixel. It may write a vector beyond each row.
  void (*median)(const Rows<Pixel>& rows, int side, Pixel* out, Index stride);
  /// 1 for each pixel of at least `level`, and else 0, without gaps between rows.
  void (*reach_level)(const Rows<Pixel>& rows, Pixel level, std::uint8_t* out);
  /// Adds the pixels where `mask` is not 0. Without a mask it adds all, and they must be finite.
  void (*summarise)(const Rows<Pixel>& rows, const std::uint8_t* mask, Index mask_stride, Summary& summary);
};

template <typename Code>
struct CodeKernels {
  /// Replaces codes by their labels, and may change up to four vectors after them. `ranks` is for `rotation_rank`.
  void (*relabel)(Code* codes, Index count, int bits, Labelling labelling, const std::uint64_t* ranks);
  /// Converts labels to an unsigned type, or by way of a signed 32-bit integer to `f64`.
  void (*convert)(const Rows<Code>& rows, Number type, void* out, Index stride);
  /// Adds to `counts` the labels where `mask` is not 0, or all if it is null.
  void (*tally)(const Rows<Code>& labels, const std::uint8_t* mask, Index mask_stride, std::uint32_t* counts,
                Index bins);
  /// The bins of a joint histogram: first * `first_step` + second * `second_step` + level.
  void (*join)(const Code* first, int first_step, const Code* second, int second_step, const std::uint8_t* levels,
               Index count, std::uint16_t* out);
};

struct ImageKernels : PixelKernels<std::uint8_t>,
                      PixelKernels<std::uint16_t>,
                      PixelKernels<float>,
                      PixelKernels<double>,
                      CodeKernels<std::uint8_t>,
                      CodeKernels<std::uint16_t>,
                      CodeKernels<std::uint32_t>,
                      CodeKernels<std::uint64_t>,
                      InversionKernels {
  void (*code_samples)(const SampleTile& tile, void* codes, Index stride);
  void (*variance)(const SampleTile& tile, double* out, Index stride);
  void (*code_variant)(const VariantTile& tile);
  /// For each of `count` windows in a row, adds the next row of `entering` to `sums`, takes the next of `leaving` from
  /// them, and writes them times the next of `factors`. A stride of 0 repeats a row.
  void (*slide_window)(std::int32_t* sums, const Rows<std::int32_t>& entering, const Rows<std::int32_t>& leaving,
                       const float* factors, float* out, Index stride);
  std::uint64_t (*sum_counts)(const std::uint32_t* counts, Index bins, bool squared);
  void (*scale_counts)(const std::uint32_t* counts, Index bins, double factor, bool take_root, float* out);
  /// Adds 65536 times the image's value at each (x, y). Those have 32 bits of fraction, of which the top 8 are used.
  /// The edge repeats.
  void (*add_bilinear)(const Rows<std::uint8_t>& image, const Index* xs, const Index* ys, Index count,
                       std::uint32_t* sums);
};

}  // namespace lbpcore::kernels
