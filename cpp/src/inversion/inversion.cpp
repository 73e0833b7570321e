#include "lbpcore/inversion.hpp"

#include <optional>

#include "inversion/envelope.hpp"
#include "inversion/relaxation.hpp"
#include "support/check.hpp"

namespace lbpcore {

ImageSize inverted_size(ImageSize codes, const Pattern& pattern, Border border) {
  const Reach lost = border == Border::valid ? pattern.reach() : Reach{};
  return {codes.height + 2 * Index{lost.dy}, codes.width + 2 * Index{lost.dx}};
}

namespace {

/// `first_guess(links, image, crew)` gives the levels that are then moved until their codes agree.
template <typename Code, typename Guess>
void invert_from(const Guess& first_guess, ImageBatch<const Code> codes, const Pattern& pattern,
                 ImageBatch<std::uint8_t> images, const LbpOptions& options) {
  require(!pattern.is_for_volumes(), "the codes of a volume cannot be inverted");
  require(pattern.mapping() == Mapping::raw,
          "mapped codes do not say which neighbours were brighter; only raw codes "
          "can be inverted");
  check_code_bytes(pattern, sizeof(Code));
  check_plain(codes, "codes");
  const Canvas canvas{inverted_size({codes.height, codes.width}, pattern, options.border), pattern.reach()};
  const Index height = canvas.size.height;
  const Index width = canvas.size.width;
  require(images.count == codes.count && images.height == height && images.width == width && images.pixel_stride == 1,
          "the output must be ", codes.count, " images of ", height, "x", width, " with contiguous rows");
  const Index pixels = height * width;
  Job job(options.execution, codes.count * pixels);
  if (codes.count == 0 || pixels == 0) return;

  require(canvas.places() < 1 << 30, "a glyph of ", height, "x", width, " is past the limit of 2^30 pixels");
  const bool shared = pixels >= (codes.count < job.threads() ? 1 << 17 : 1 << 21);
  const Index at_once = shared ? 1 : std::min<Index>(codes.count, job.threads());
  require_memory(static_cast<double>(at_once * canvas.places()) * (40 + pattern.bits()), "inverting these codes",
                 options.execution);
  const Crew crew{job, shared};
  std::vector<std::optional<Links>> workers(job.threads());
  const auto invert_one = [&](Index image, int worker) {
    Links& links = workers[worker] ? *workers[worker] : workers[worker].emplace(canvas, pattern, options.border);
    links.read(codes, image);
    Buffer<float> levels = first_guess(links, image, crew);
    if (!links.whole_pixels() || !satisfy_exactly(links, levels, crew)) polish(links, levels, crew);
    for (Index y = 0; y < height; ++y) {
      std::transform(&levels[canvas.at(y, 0)], &levels[canvas.at(y, 0)] + width, images.row(image, y),
                     [](float level) { return static_cast<std::uint8_t>(nearest_level(level)); });
    }
    job.advance(pixels);
  };
  job.for_each(codes.count, invert_one, !shared);
  job.report();
}

}  // namespace

template <typename Code>
void invert(ImageBatch<const Code> codes, const Pattern& pattern, ImageBatch<std::uint8_t> images,
            const LbpOptions& options) {
  const auto relaxed = [](const Links& links, Index /*image*/, const Crew& crew) { return relax(links, crew); };
  invert_from(relaxed, codes, pattern, images, options);
}

template <typename Code>
void impose_codes(ImageBatch<const Code> codes, const Pattern& pattern, ImageBatch<std::uint8_t> images,
                  const LbpOptions& options) {
  const auto given = [&](const Links& links, Index image, const Crew& /*crew*/) {
    const Canvas& canvas = links.canvas();
    Buffer<float> levels = canvas.plane(0.0F);
    for (Index y = 0; y < images.height; ++y) std::copy_n(images.row(image, y), images.width, &levels[canvas.at(y, 0)]);
    return levels;
  };
  invert_from(given, codes, pattern, images, options);
}

template void invert(ImageBatch<const std::uint8_t>, const Pattern&, ImageBatch<std::uint8_t>, const LbpOptions&);
template void invert(ImageBatch<const std::uint16_t>, const Pattern&, ImageBatch<std::uint8_t>, const LbpOptions&);
template void invert(ImageBatch<const std::uint32_t>, const Pattern&, ImageBatch<std::uint8_t>, const LbpOptions&);
template void invert(ImageBatch<const std::uint64_t>, const Pattern&, ImageBatch<std::uint8_t>, const LbpOptions&);
template void impose_codes(ImageBatch<const std::uint8_t>, const Pattern&, ImageBatch<std::uint8_t>, const LbpOptions&);
template void impose_codes(ImageBatch<const std::uint16_t>, const Pattern&, ImageBatch<std::uint8_t>,
                           const LbpOptions&);
template void impose_codes(ImageBatch<const std::uint32_t>, const Pattern&, ImageBatch<std::uint8_t>,
                           const LbpOptions&);
template void impose_codes(ImageBatch<const std::uint64_t>, const Pattern&, ImageBatch<std::uint8_t>,
                           const LbpOptions&);

}  // namespace lbpcore
