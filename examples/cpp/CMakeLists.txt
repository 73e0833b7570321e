cmake_minimum_required(VERSION 3.20)
project(lbpcore_examples LANGUAGES CXX)

if(NOT TARGET lbpcore::lbpcore)
  find_package(lbpcore REQUIRED)
endif()
foreach(example 01_codes_and_atoms 02_clusters 03_inversion 04_face_verdict)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE lbpcore::lbpcore)
endforeach()
# A program that is shipped would carry the model, or embed its bytes.
configure_file(${lbpcore_FACE_MODEL} verifier.lbpface COPYONLY)
