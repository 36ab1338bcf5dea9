# Tests each interop header whose library is found. CTest lists the others as disabled.
# CCCL_ROOT and DLPACK_ROOT, in the environment, name installations to prefer to the system's.

# These test types and addresses, and no kernel that the suite does not.
string(REPLACE "-O1" "-O0" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Makes the target weft_test_NAME, which the manual's examples ask for with `needs=NAME`.
function(add_outside_library name)
  add_library(weft_test_${name} INTERFACE)
  target_include_directories(weft_test_${name} SYSTEM INTERFACE ${ARGN})
endfunction()

function(find_outside_library name header root)
  find_path(folder_of_${name} ${header} HINTS ENV ${root} PATH_SUFFIXES include include/cccl cccl eigen3 NO_CACHE)
  if(folder_of_${name})
    add_outside_library(${name} "${folder_of_${name}}")
  endif()
endfunction()

add_outside_library(kokkos)
find_outside_library(eigen Eigen/Sparse Eigen3_ROOT)
find_outside_library(dlpack dlpack/dlpack.h DLPACK_ROOT)
if(WEFT_HAS_CUDA)
  # nvcc has both.
  add_outside_library(thrust)
  add_outside_library(mdspan)
  set(backend cuda)
else()
  find_outside_library(thrust thrust/device_vector.h CCCL_ROOT)
  find_outside_library(mdspan cuda/std/mdspan CCCL_ROOT)
  if(TARGET weft_test_thrust)
    target_compile_definitions(weft_test_thrust INTERFACE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
  endif()
  set(backend cpu)
endif()

# Adds the headers that match these patterns to weft_headers.
function(check_headers)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/")
  file(GLOB found CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${ARGN})
  list(TRANSFORM found REPLACE "^include/weft/" "")
  foreach(header IN LISTS found)
    file(CONFIGURE OUTPUT "headers/${header}.cpp" CONTENT "#include <weft/${header}>\n")
    target_sources(weft_headers PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cpp")
  endforeach()
endfunction()

check_headers(detail/interop/borrow.hpp detail/interop/elements.hpp detail/interop/lend.hpp)
set(sources "")
set(libraries "")
foreach(name kokkos thrust eigen mdspan dlpack)
  set(target_for_${name} weft_test_${name} PARENT_SCOPE)
  if(NOT TARGET weft_test_${name})
    add_test(NAME interop.${name} COMMAND "${CMAKE_COMMAND}" -E false)
    set_tests_properties(interop.${name} PROPERTIES DISABLED ON)
    continue()
  endif()
  file(GLOB found CONFIGURE_DEPENDS ${name}*.cpp)
  list(APPEND sources ${found})
  list(APPEND libraries weft_test_${name})
  check_headers(include/weft/interop/${name}.hpp detail/interop/${name}_*.hpp)
  if(NOT WEFT_HAS_CUDA)
    weft_add_misuse_test(interop.misuse_of_${name} misuse/${name}.cpp weft_test_${name})
  endif()
endforeach()

if(WEFT_HAS_CUDA)
  list(APPEND sources cuda_errors.cpp)
endif()

target_link_libraries(weft_headers PRIVATE ${libraries})
weft_add_test_program(interop ${backend} ${sources})
target_link_libraries(test_interop PRIVATE ${libraries})
weft_run_files(interop test_interop "")
if(WEFT_HAS_CUDA)
  set_tests_properties(interop.cuda_errors PROPERTIES RUN_SERIAL ON)  # it fills the GPU
endif()
