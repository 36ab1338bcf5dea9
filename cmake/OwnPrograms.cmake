# Settings for the tests, examples and benchmark. None of them reaches a user's targets.

option(WEFT_WARNINGS_AS_ERRORS "Fail on a warning in weft's own programs" OFF)
option(WEFT_NATIVE "Build weft's own programs for this machine's processor" ON)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Kokkos sends CUDA builds to nvcc through a launcher of its own, which does not work around another.
find_program(WEFT_CCACHE ccache)
if(WEFT_CCACHE AND NOT WEFT_HAS_CUDA AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${WEFT_CCACHE}")
endif()

add_library(weft_own_settings INTERFACE)
target_compile_options(weft_own_settings INTERFACE -Wall -Wextra)
if(NOT WEFT_HAS_CUDA)
  # The host code that nvcc generates trips these.
  target_compile_options(weft_own_settings INTERFACE -Wpedantic -Wshadow -Wconversion)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # It sees an overlap in its own std::string, wherever it happens to inline a concatenation.
  target_compile_options(weft_own_settings INTERFACE -Wno-restrict)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  # It takes a vector that is filled lane by lane for unset.
  target_compile_options(weft_own_settings INTERFACE -Wno-maybe-uninitialized)
endif()
if(WEFT_WARNINGS_AS_ERRORS)
  target_compile_options(weft_own_settings INTERFACE -Werror)
endif()

include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native WEFT_COMPILER_HAS_NATIVE)
if(WEFT_NATIVE AND WEFT_COMPILER_HAS_NATIVE)
  target_compile_options(weft_own_settings INTERFACE -march=native)
endif()

# Tested, and a peer in the benchmark, even where the library does not use it.
weft_find_mkl()

target_link_libraries(weft_compiled_code PRIVATE weft_own_settings)
set_target_properties(weft_compiled_code PROPERTIES CXX_EXTENSIONS OFF CXX_COMPILER_LAUNCHER "${CMAKE_CXX_COMPILER_LAUNCHER}")

if(WEFT_HAS_MPI)
  include("${CMAKE_CURRENT_LIST_DIR}/MpiTests.cmake")
endif()

# weft with every back end that was found, header-only.
add_library(weft_all_backends INTERFACE)
target_link_libraries(weft_all_backends INTERFACE weft::weft weft_own_settings)
if(WEFT_HAS_OPENCL)
  target_link_libraries(weft_all_backends INTERFACE weft::opencl)
  target_compile_definitions(weft_all_backends INTERFACE WEFT_HAS_OPENCL)
endif()
