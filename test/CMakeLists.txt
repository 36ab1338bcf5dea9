set(WEFT_MATRICES "${PROJECT_SOURCE_DIR}/../shared/matrices" CACHE PATH "Real matrices to test with, if present")
if(DEFINED ENV{WEFT_MATRICES})
  set(WEFT_MATRICES "$ENV{WEFT_MATRICES}")
endif()

set(WEFT_PYTHON python3 CACHE STRING "A Python with NumPy and SciPy, for their answers and their files")
if(DEFINED ENV{WEFT_PYTHON})
  set_property(CACHE WEFT_PYTHON PROPERTY VALUE "$ENV{WEFT_PYTHON}")
endif()

# A Python that was asked for by name must work. Otherwise its tests run where they can.
function(weft_python_has result import)
  execute_process(COMMAND "${WEFT_PYTHON}" -c "${import}" RESULT_VARIABLE fails OUTPUT_QUIET ERROR_QUIET)
  if(fails AND WEFT_PYTHON STREQUAL "python3")
    set(${result} OFF PARENT_SCOPE)
  else()
    set(${result} ON PARENT_SCOPE)
  endif()
endfunction()

find_package(Catch2 REQUIRED)
add_library(weft_test_support INTERFACE)
target_include_directories(weft_test_support INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(weft_test_support INTERFACE WEFT_MATRICES="${WEFT_MATRICES}")
target_link_libraries(weft_test_support INTERFACE weft::weft weft_own_settings Catch2::Catch2)

# Tests spend longer compiling than running. The examples and the benchmark check results at full optimization.
string(REPLACE "-O3" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

add_library(weft_test_main STATIC support/main.cpp)
target_compile_features(weft_test_main PRIVATE cxx_std_20)
target_link_libraries(weft_test_main PRIVATE Catch2::Catch2)

# Most of a small file's compile time goes to the headers and to kernels that its neighbours have too. With few
# cores, files are therefore compiled in batches, so their helpers need names of their own.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(batch_size 14)
if(cores GREATER 8)
  set(batch_size 1)
endif()

# One CTest test for each source file of a program, or for those that are listed, with these environment variables.
function(weft_run_files name program environment)
  set(sources ${ARGN})
  if(NOT sources)
    get_target_property(sources ${program} SOURCES)
  endif()
  foreach(source IN LISTS sources)
    get_filename_component(file ${source} NAME_WE)
    add_test(NAME ${name}.${file} COMMAND ${program} --filenames-as-tags --warn NoAssertions "[#${file}]")
    set_tests_properties(${name}.${file} PROPERTIES FAIL_REGULAR_EXPRESSION "No tests ran" ENVIRONMENT "${environment}")
    if(file STREQUAL "large" OR (file MATCHES "^real_(files|matrices|answers)" AND NOT IS_DIRECTORY "${WEFT_MATRICES}"))
      set_tests_properties(${name}.${file} PROPERTIES DISABLED ON)
    endif()
  endforeach()
endfunction()

# These have flags that must reach all of weft, so they also test it header-only.
set(header_only_groups sanitized)

function(weft_add_test_program group backend)
  add_executable(test_${group} ${ARGN})
  if(NOT group IN_LIST header_only_groups)
    target_link_libraries(test_${group} PRIVATE weft::compiled)
  endif()
  target_link_libraries(test_${group} PRIVATE weft_test_support weft_test_main)
  target_compile_definitions(test_${group} PRIVATE WEFT_TEST_ON_${backend})
  set_target_properties(test_${group} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${batch_size})
  if(backend STREQUAL "opencl")
    target_link_libraries(test_${group} PRIVATE weft::opencl ${CMAKE_DL_LIBS})
  endif()
endfunction()

# For the programs of many files, which all start with this header. nvcc has no precompiled headers.
function(weft_precompile program)
  if(NOT WEFT_HAS_CUDA)
    target_precompile_headers(${program} PRIVATE support/backend.hpp)
  endif()
endfunction()

function(weft_add_suite backend)
  weft_add_test_program(${backend} ${backend} ${ARGN})
  weft_run_files(${backend} test_${backend} "")
endfunction()

file(GLOB kernel_tests CONFIGURE_DEPENDS kernels/*.cpp)
file(GLOB suite CONFIGURE_DEPENDS kernels/*.cpp arrays/*.cpp ops/*.cpp fusion/*.cpp)
file(GLOB pattern_tests CONFIGURE_DEPENDS patterns/*.cpp)
file(GLOB sparse_tests CONFIGURE_DEPENDS sparse/*.cpp solve/*.cpp)
list(APPEND kernel_tests ${pattern_tests})
list(APPEND suite ${pattern_tests} ${sparse_tests})
file(GLOB host_tests CONFIGURE_DEPENDS host/*.cpp optimize/*.cpp)

# These two use whole namespaces.
set_source_files_properties(host/names.cpp host/explain.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

weft_add_suite(host ${host_tests})
# Optimizing them would take a quarter of the whole run, so only CI does, and only the kernels' own tests.
set(interface_tests ${suite})
list(REMOVE_ITEM interface_tests ${kernel_tests})
weft_add_suite(cpu ${interface_tests} counts/kokkos_tools.cpp)
weft_add_test_program(cpu_kernels cpu ${kernel_tests})
weft_run_files(cpu test_cpu_kernels "")
weft_run_files(cpu_without_caches test_cpu_kernels WEFT_TEST_WITHOUT_CACHES=1)
weft_precompile(test_cpu)
weft_precompile(test_cpu_kernels)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_compile_options(test_cpu PRIVATE -O0)
  target_compile_options(test_cpu_kernels PRIVATE $<$<NOT:$<BOOL:${WEFT_ALL_TESTS}>>:-O0>)
endif()
weft_add_test_program(optimized cpu ops/rounding.cpp)
target_compile_options(test_optimized PRIVATE -O3)
weft_run_files(optimized test_optimized "")
if(WEFT_HAS_CUDA)
  weft_add_suite(cuda ${suite} counts/kokkos_tools.cpp)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND WEFT_ALL_TESTS)
  weft_add_suite(simulated_gpu ${kernel_tests})
endif()
if(WEFT_HAS_OPENCL AND WEFT_ALL_TESTS)
  # Offload must not hide the generated kernels, nor one shape of them the other.
  weft_add_test_program(opencl opencl ${suite} counts/opencl_calls.cpp)
  weft_precompile(test_opencl)
  target_compile_options(test_opencl PRIVATE -O0)  # the driver optimizes its kernels

  # PoCL takes a third of its time to optimize programs, which pays only with much data. The tests of rounding
  # are about what an optimizer may do, as the random programs are.
  set(optimized_tests ${suite})
  list(FILTER optimized_tests INCLUDE REGEX
       "/(real_|long_|large_|matrix_|sparse_products|hubs|huge_shapes|streaming|siblings|rounding|layouts|order)")
  function(weft_run_on_opencl name environment)
    foreach(source IN LISTS ARGN)
      set(own "${environment};POCL_WORK_GROUP_METHOD=loops")
      if(NOT source IN_LIST optimized_tests)
        list(APPEND own POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable)
      endif()
      weft_run_files(${name} test_opencl "${own}" ${source})
    endforeach()
  endfunction()

  # A GPU's kernels get the tests of the skeletons, and of the operations that have routines or forms of their own.
  set(gpu_tests ${suite} counts/opencl_calls.cpp)
  list(FILTER gpu_tests INCLUDE REGEX
       "(kernels|patterns|counts)/[a-z_]*[.]cpp$|/(order|contractions|statistics|half_floats|user_operations|rounding|range)[.]")
  weft_run_on_opencl(opencl_gpu_kernels "WEFT_OPENCL_KERNELS=gpu;WEFT_OPENCL_CPU_OFFLOAD=0" ${gpu_tests})
  weft_run_on_opencl(opencl_cpu_kernels "WEFT_OPENCL_KERNELS=cpu;WEFT_OPENCL_CPU_OFFLOAD=0" ${suite} counts/opencl_calls.cpp)
  weft_run_on_opencl(opencl_offload WEFT_OPENCL_CPU_OFFLOAD=1 ${suite} counts/opencl_calls.cpp)
endif()
if(WEFT_HAS_OPENCL)
  file(GLOB device_tests CONFIGURE_DEPENDS opencl/*.cpp)
  weft_add_test_program(opencl_devices opencl ${device_tests})
  target_compile_options(test_opencl_devices PRIVATE -O0)
  weft_run_files(opencl_devices test_opencl_devices "")

  find_program(WEFT_OCLGRIND oclgrind)
  foreach(shape gpu cpu)
    add_test(NAME oclgrind.${shape}_kernels COMMAND "${WEFT_OCLGRIND}" --data-races
             $<TARGET_FILE:test_opencl_devices> --filenames-as-tags "[#small_sizes]")
    # It reports to the error stream, and leaves the exit code alone.
    set_tests_properties(oclgrind.${shape}_kernels PROPERTIES
                         ENVIRONMENT WEFT_OPENCL_KERNELS=${shape} DISABLED $<NOT:$<BOOL:${WEFT_OCLGRIND}>>
                         FAIL_REGULAR_EXPRESSION "Kernel:;Oclgrind;OCLGRIND;No tests ran")
  endforeach()
endif()

# The suite runs as WEFT_WITH_MKL is set. These have MKL either way: on cpu, and offloaded.
function(weft_add_mkl_tests backend)
  weft_add_test_program(mkl_${backend} ${backend} mkl/bare_products.cpp)
  target_link_libraries(test_mkl_${backend} PRIVATE weft_mkl ${CMAKE_DL_LIBS})
  target_compile_definitions(test_mkl_${backend} PRIVATE WEFT_WITH_MKL)
  weft_run_files(mkl_${backend} test_mkl_${backend} "WEFT_OPENCL_CPU_OFFLOAD=1")
endfunction()

if(TARGET weft_mkl)
  weft_add_mkl_tests(cpu)
  weft_run_files(mkl_ilp64 test_mkl_cpu "MKL_INTERFACE_LAYER=ILP64")
  if(WEFT_HAS_OPENCL AND NOT WEFT_HAS_CUDA)
    weft_add_mkl_tests(opencl)
  endif()
endif()

# Whole programs, for what happens at their start and end. They must be silent.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/programs" programs/*.cpp)
list(TRANSFORM programs REPLACE "[.]cpp$" "")
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(mallinfo2 malloc.h WEFT_HAS_MALLINFO2)
if(NOT WEFT_HAS_MALLINFO2 OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")  # a sanitizer has a heap of its own
  list(REMOVE_ITEM programs steady_memory capped_memory)
endif()
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(REMOVE_ITEM programs processes)
endif()
if(NOT WEFT_HAS_OPENCL)
  list(REMOVE_ITEM programs queued_at_exit second_process no_opencl_device)
endif()
foreach(name IN LISTS programs)
  add_executable(${name} programs/${name}.cpp)
  target_link_libraries(${name} PRIVATE weft_all_backends weft::compiled)
  add_test(NAME program.${name} COMMAND ${name})
  set_tests_properties(program.${name} PROPERTIES FAIL_REGULAR_EXPRESSION ".")
endforeach()

if(WEFT_HAS_OPENCL)
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/no_vendors")
  set_tests_properties(program.no_opencl_device PROPERTIES
                       ENVIRONMENT "OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/no_vendors"
                       ENVIRONMENT_MODIFICATION "OCL_ICD_FILENAMES=unset:")
endif()

# The lines of `source` that end in a comment must each fail to compile, with that sentence. One compilation checks
# them all. Further arguments go to misuse/Check.cmake.
function(weft_add_misuse_test test source library)
  string(MAKE_C_IDENTIFIER ${test} target)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${target} PRIVATE weft::compiled ${library})
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # hides it from clang-tidy
  add_test(NAME ${test} COMMAND "${CMAKE_COMMAND}" "-DBUILD=${CMAKE_BINARY_DIR}" -DTARGET=${target}
                                "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${source}" ${ARGN}
                                -P "${PROJECT_SOURCE_DIR}/test/misuse/Check.cmake")
  set_tests_properties(${test} PROPERTIES RESOURCE_LOCK build_folder)
endfunction()

if(NOT WEFT_HAS_CUDA)
  add_subdirectory(misuse)
endif()

# Each library header on its own. scripts/check-headers runs this target's commands.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     ../include/*.hpp ../detail/*.hpp ../backends/*.hpp)
list(TRANSFORM headers REPLACE "^include/weft/" "")
list(FILTER headers EXCLUDE REGEX interop/)  # interop/CMakeLists.txt adds those whose library it finds
if(NOT WEFT_HAS_OPENCL)
  list(FILTER headers EXCLUDE REGEX "opencl|offload")
endif()
if(NOT WEFT_HAS_MPI)
  list(FILTER headers EXCLUDE REGEX "(^|/)mpi[/.]")
endif()
if(NOT TARGET weft_mkl)
  list(FILTER headers EXCLUDE REGEX mkl)
endif()
add_library(weft_headers OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(weft_headers PRIVATE weft_all_backends $<TARGET_NAME_IF_EXISTS:weft_mkl>
                                           $<TARGET_NAME_IF_EXISTS:weft::mpi>)
target_compile_options(weft_headers PRIVATE -O0 -Werror)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT "headers/${header}.cpp" CONTENT "#include <weft/${header}>\n")
  target_sources(weft_headers PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cpp")
  # One without definitions of its own needs none of the others', nor what only those include.
  file(STRINGS "${PROJECT_SOURCE_DIR}/include/weft/${header}" needs_definitions
       REGEX "WEFT_DEFINITIONS|WEFT_OUT_OF_LINE|Kokkos::")
  if(NOT needs_definitions)
    set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cpp"
                                PROPERTIES COMPILE_DEFINITIONS WEFT_COMPILED)
  endif()
endforeach()

include(Sanitized.cmake)
if(WEFT_HAS_MPI)
  add_subdirectory(mpi)
endif()
add_subdirectory(differential)
add_subdirectory(files)
add_subdirectory(interop)
add_subdirectory(docs)
if(WEFT_HAS_ZLIB AND NOT WEFT_HAS_CUDA)
  add_subdirectory(fuzz)
endif()
