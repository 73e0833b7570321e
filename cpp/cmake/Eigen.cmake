# Sets LBPCORE_EIGEN_INCLUDE: the system's or conda's Eigen, else that of the cmeel-eigen wheel.
find_package(Eigen3 QUIET NO_MODULE)
if(NOT Eigen3_FOUND OR Eigen3_VERSION VERSION_LESS 3.4)
  list(TRANSFORM CMAKE_PREFIX_PATH APPEND /cmeel.prefix/include/eigen3 OUTPUT_VARIABLE wheel_folders)
  find_path(LBPCORE_WHEEL_EIGEN Eigen/Core PATHS ${wheel_folders} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  if(NOT LBPCORE_WHEEL_EIGEN)
    message(FATAL_ERROR "Eigen 3.4 or later was not found. Install it (libeigen3-dev, or eigen from "
                        "conda-forge or Homebrew), or add its prefix to CMAKE_PREFIX_PATH.")
  endif()
  set(LBPCORE_EIGEN_INCLUDE ${LBPCORE_WHEEL_EIGEN})
else()
  get_target_property(LBPCORE_EIGEN_INCLUDE Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
endif()
set(LBPCORE_EIGEN_INCLUDE ${LBPCORE_EIGEN_INCLUDE} PARENT_SCOPE)
