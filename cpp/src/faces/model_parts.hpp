/// The parts of a face model, as views of its named arrays. The Python layer's classes of the same names hold those.
#pragma once

#include "faces/model_arrays.hpp"
#include "lbpcore/face_template.hpp"
#include "lbpcore/verdict.hpp"

namespace lbpcore {

Landmarker landmarker_in(const ModelArrays& arrays, const std::string& prefix);
FaceDescriptor descriptor_in(const ModelArrays& arrays);
FaceProjection projection_in(const ModelArrays& arrays);
Calibration calibration_in(const ModelArrays& arrays);

}  // namespace lbpcore
